import csv
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import openpyxl
import pytest
from helpers import assert_near, assert_share, result_of
from hypothesis import assume, given
from hypothesis import strategies as st
from slot_rules import Stage, logged

import casino
from casino.exact import par_sheet, totals
from casino.games.catalogue import load_game
from casino.games.counting.returns import Returns

SMALL = {
    "kind": "reels",
    "rows": 1,
    "strips": [["a", "s", "b", "b"], ["a", "s", "b", "b"]],
    "lines": [[1, 1]],
    "pays": {"a": {2: 4}},
    "scatter": {"symbol": "s", "pays": {2: 1}},
}


def assert_matches(game, bet, spins):
    """`spins` holds the credits of each combination of stops."""
    cost = bet.denominator
    chances = {
        Fraction(credits, cost): Fraction(n, len(spins))
        for credits, n in Counter(spins.values()).items()
    }
    mean, returns = sum(amount * chance for amount, chance in chances.items()), game.returns(bet)
    assert returns.before_free_spins == chances
    assert (bet.rtp, returns.hit_rate) == (mean, 1 - chances.get(0, 0))
    assert returns.variance == sum(
        (amount - mean) ** 2 * chance for amount, chance in chances.items()
    )
    for stops, credits in spins.items():
        assert bet.returns[result_of(game, logged(stops))] == credits


@pytest.mark.long
@given(
    st.lists(
        st.dictionaries(st.sampled_from(["a", "b", "c", "a+c"]), st.integers(1, 3), min_size=1),
        min_size=3,
        max_size=3,
    ),
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(["a", "b", "c", "ab", "any"]), min_size=3, max_size=3),
            st.tuples(*[st.integers(0, 30)] * 2),
        ),
        min_size=1,
        max_size=5,
    ),
)
def test_one_line_machines_against_brute_force(weights, patterns):
    assume(set("abc") <= set("".join(stop for reel in weights for stop in reel)))
    listed = [{"match": match, "pays": pays} for match, pays in patterns]
    machine = {"kind": "reels", "strips": weights, "groups": {"ab": ["a", "b"]}, "patterns": listed}
    game = load_game(machine | {"pay_best": True})
    strips = [list(Counter(reel).elements()) for reel in weights]

    def credits(stops, coin):
        shown = [strip[stop] for strip, stop in zip(strips, stops, strict=True)]
        return max(
            pays[coin]
            * all(
                want == "any" or bool(set(want) & set(seen))
                for want, seen in zip(match, shown, strict=True)
            )
            for match, pays in patterns
        )

    for coin, bet in enumerate(game.bets):
        assert_matches(
            game, bet, {s: credits(s, coin) for s in product(*map(range, map(len, strips)))}
        )


def test_more_lines_than_a_mask_has_bits():
    strips = [list("abwcs"), list("bacw"), list("wabc"), list("cab")]
    machine = {
        **SMALL,
        "rows": 3,
        "strips": strips,
        "lines": list(product((1, 2, 3), repeat=4)),
        "cost": 81,
        "pays": {"a": {3: 5, 4: 9}, "b": {4: 7}},
        "wild": [{"symbol": "w", "multiplier": 2}],
        "scatter": [SMALL["scatter"]],
        "direction": "left",
        "wild_multipliers": "highest",
    }
    game, cycle = load_game(machine), Stage(machine, False).cycle()
    assert_matches(game, game.bets[0], {stops: won * 81 for stops, (won, _) in cycle.items()})


def test_free_spins_that_cannot_retrigger_against_brute_force():
    game = load_game({**SMALL, "free_spins": {"scatters": 2, "spins": 2, "multiplier": 3}})
    one = [4, 1] + [0] * 14  # the credits of the 16 spins; the second triggers
    wins = [base + 3 * (a + b) * (base == 1) for base, a, b in product(one, repeat=3)]
    chances = {total: Fraction(count, 16**3) for total, count in Counter(wins).items()}
    returns, brute = game.returns(game.bets[0]), Returns(1, chances)
    assert (returns.mean, returns.variance, returns.hit_rate) == (
        brute.mean,
        brute.variance,
        brute.hit_rate,
    )
    assert returns.skewness == pytest.approx(brute.skewness)
    thirds = load_game(
        {**SMALL, "cost": 3, "scatter": {"symbol": "s"}, "free_spins": {"scatters": 2, "spins": 2}}
    )
    won = [
        4 * (a == 0) + 4 * ((b == 0) + (c == 0)) * (a == 1)
        for a, b, c in product(range(16), repeat=3)
    ]
    lost_to_rounding = [
        sum(cents * credits % 3 / 3 for credits in won) / 16**3 for cents in range(3)
    ]
    assert thirds.returns(thirds.bets[0]).breakage == pytest.approx(lost_to_rounding)
    assert totals.below(returns, 9, 9)[0] == pytest.approx(totals.below(brute, 9, 9)[0])


@pytest.mark.parametrize("spins", [1, 3, 8])
def test_retriggering_free_spins_against_a_closed_form(spins):
    # Every free spin pays 2 x 5 credits, so a feature pays 10 times the size of a branching
    # process.
    free_strips = [list("bs"), list("s" + "a" * 31)]
    game = load_game(
        {
            "kind": "reels",
            "rows": 2,
            "strips": [list("saaaaaaa"), list("saaa")],
            "cost": 1,
            "lines": [[1, 1], [2, 2]],
            "pays": {"b": {1: 5}},
            "scatter": {"symbol": "s"},
            "free_spins": {
                "scatters": 2,
                "spins": spins,
                "multiplier": 2,
                "retrigger": True,
                "strips": free_strips,
            },
        }
    )
    trigger, retrigger = Fraction(2, 8) * Fraction(2, 4), Fraction(2, 32)
    offspring, offspring_variance = spins * retrigger, spins**2 * retrigger * (1 - retrigger)
    size, size_variance = spins / (1 - offspring), spins * offspring_variance / (1 - offspring) ** 3
    returns = game.returns(game.bets[0])
    assert game.feature_length == size
    assert returns.mean == game.bets[0].rtp == 10 * trigger * size
    assert returns.variance == 100 * (trigger * (size_variance + size**2) - (trigger * size) ** 2)
    assert returns.hit_rate == trigger
    _, chances = returns.total_chances(1, 20_000)
    third = sum(
        chance * (10 * at - float(returns.mean)) ** 3 for at, chance in enumerate(chances[:900])
    )
    assert returns.skewness == pytest.approx(third / returns.sd**3, rel=1e-3)


@pytest.mark.parametrize("plays", [20_000, 2_000_000])
def test_real_spins_with_features_that_may_pay_nothing(plays):
    feature = {"scatters": 2, "spins": 5, "multiplier": 2, "retrigger": True}
    odds = casino.odds(
        {**SMALL, "scatter": {"symbol": "s"}, "free_spins": feature}, simulate=plays, seed=3
    )
    exact, seen = odds.bets["spin"], odds.simulated.bets["spin"]
    assert_near(seen.edge, exact.edge, exact.sd**2, plays)
    assert_share(seen.hit_rate * plays, plays, exact.hit_rate)


@pytest.mark.parametrize("name", ["orchard", "lighthouse"])
def test_the_built_in_machines_return_between_90_and_97_percent(name):
    assert all(0.9 <= bet.rtp <= 0.97 for bet in casino.odds(name).bets.values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pays": {"aa": {2: 4}}}, "'aa' is on no reel; did you mean 'a'"),
        ({"lines": [[1, 2]]}, "row 2 is outside the window"),
        ({"lines": [[1]]}, "one row for each of the 2 reels"),
        ({"free_spins": {"scatters": 2, "spins": 16, "retrigger": True}}, "retrigger without end"),
        ({"free_spins": {"scatters": 3, "spins": 1}}, "never shows 3 scatters"),
        ({"lines": "ways"}, "give its 'cost'"),
    ],
)
def test_a_faulty_machine_is_refused(change, message):
    with pytest.raises(casino.ScenarioError, match=message):
        casino.odds(SMALL | change)


@pytest.mark.parametrize("name", ["orchard", "lighthouse", "classic_slots"])
def test_a_par_sheet_adds_up(name, cli):
    assert (
        cli("odds", name, "--par", "par.xlsx").status
        == cli("odds", name, "--par", "par.csv").status
        == 0
    )
    book, game = openpyxl.load_workbook("par.xlsx"), load_game(name)
    for bet in game.bets:
        rows = [row for row in book["Combinations"].values if row[0] == bet.name]
        figures = {row[1]: row[2] for row in book["Summary"].values if row[0] == bet.name}
        assert (
            sum(row[7] for row in rows)
            == pytest.approx(float(bet.rtp))
            == figures["Return to player"]
        )
        assert sum(row[8] for row in rows) == pytest.approx(1)
        if name == "lighthouse":
            assert sum(
                v for k, v in figures.items() if k.startswith("Return from")
            ) == pytest.approx(float(bet.rtp))
            assert (
                prod(list(book["Symbol counts"].values)[-1][2:])
                == figures["Cycle (combinations of stops)"]
            )
    bands = list(book["Volatility"].values)[1:6]
    assert "Do not trust" in bands[0][4] and not bands[-1][4]
    with open("par.csv", encoding="utf-8-sig") as file:
        assert set(book.sheetnames) <= {row[0] for row in csv.reader(file)}


def test_volatility_against_published_examples(reference):
    hits = {0: 28111, 2: 2455, 5: 1536, 10: 559, 50: 99, 200: 7, 400: 1}
    sd = Returns(1, {back: Fraction(count, 32768) for back, count in hits.items()}).sd
    assert par_sheet.volatility_index(sd) == pytest.approx(
        reference["slot volatility index, Kilby example"]
    )
    for plays in (1000, 100000):
        low, high = par_sheet.band(0.926, 6.349285, plays)
        assert high - low == pytest.approx(
            reference[f"slot band full width, {plays} plays"], rel=1e-4
        )

"""Games as students invent them, and their answers in dollars."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import comb, perm
from pathlib import Path

import pytest
from helpers import GAMES, assert_near, assert_share, one_table
from hypothesis import given
from hypothesis import strategies as st

import casino
from casino.figures import odds_chart
from casino.figures.average_chart import running_totals
from casino.games.cards import poker

LOSE = {"when": "other", "pays": "lose"}


def chance_of(when, simulate=0, **draw):
    cases = [{"when": when, "pays": "1 to 1"}, LOSE]
    return casino.odds({"kind": "draws", "draw": {**draw, "cases": cases}}).bets["play"].hit_rate


def outcomes(plays=20_000, **game):
    """The exact chances, once real draws have agreed with them."""
    odds = casino.odds({"kind": "draws", **game}, simulate=plays, seed=1)
    for outcome, chance in odds.outcomes.items():
        if chance * plays > 20:
            assert_share(odds.simulated.outcomes[outcome], plays, chance)
    return odds.outcomes


def test_the_fair_booth():
    odds = casino.odds(GAMES / "fair_booth.game.yaml", target_edge="10%")
    assert (odds.bets["play"].edge, odds.stake["bets"]["play"]["mean"]) == (
        Fraction(7, 40),
        "-7/20",
    )
    assert odds.target_edge["prize"] == "23" and "must pay $23" in repr(odds)


@pytest.mark.parametrize(
    ("take", "counts"),
    [
        (5, [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40]),
        (3, [16440, 3744, 0, 52, 720, 1096, 0, 0, 48]),
    ],
)
def test_the_published_poker_counts(take, counts):
    found = outcomes(bag="cards", draw={"take": take, "score": "hand", "cases": [LOSE]})
    assert [found.get(hand, 0) * comb(52, take) for hand in poker.HANDS] == counts


def test_a_hand_from_what_is_left_has_the_odds_of_a_full_deck():
    flush = {"take": 3, "score": "hand", "cases": [{"when": "flush", "pays": "1 to 1"}, LOSE]}
    game = {"kind": "draws", "bag": "cards", "draw": {"cases": [{"when": "other", "draw": flush}]}}
    assert casino.odds(game).bets["play"].hit_rate == Fraction(1096, 22100)


@given(st.lists(st.integers(1, 3), min_size=2, max_size=3), st.integers(1, 4), st.booleans())
def test_the_most_alike_against_brute_force(copies, take, replace):
    items = [f"i{at}" for at, count in enumerate(copies) for _ in range(count)]
    take = take if replace else min(take, len(items))
    draws = list(product(items, repeat=take) if replace else permutations(items, take))
    seen = Counter(str(max(Counter(draw).values())) for draw in draws)
    found = outcomes(
        0, bag=items, replace=replace, draw={"take": take, "score": "same", "cases": [LOSE]}
    )
    assert found == {most: Fraction(times, len(draws)) for most, times in seen.items()}


@pytest.mark.parametrize(
    ("when", "draw", "chance"),
    [
        (">= 10", {"bag": "die", "take": 2, "score": "sum"}, "1/6"),
        (["under 4", "12 or more"], {"bag": "die", "take": 2, "score": "sum"}, "1/9"),
        ("!= 7", {"bag": "die", "take": 2, "score": "sum"}, "5/6"),
        ("\u201c>= 5\u201d", {"bag": "die"}, "1/3"),
        (["greater than 4", "<= 1"], {"bag": "die"}, "1/2"),
        (["one pair", "3 of a kind"], {"bag": "cards", "take": 3, "score": "hand"}, "3796/22100"),
        ("odd", {"bag": "1..9"}, "5/9"),
        ("even", {"bag": ["even", 2, 4, 5]}, "1/4"),  # an item's own name comes first
        (["even", "queen"], {"bag": "cards"}, "6/13"),
        (["face", "Hearts"], {"bag": "cards"}, "22/52"),
        (["queen of spades", "red ace", "10C", "2..3"], {"bag": "cards"}, "12/52"),
        (2, {"bag": "cards", "take": 2, "score": {"count": "black"}}, "25/102"),
        (2, {"bag": "cards", "take": 2, "score": "same"}, "1/17"),
        (3, {"bag": "coin", "take": 3, "score": {"count": "heads"}}, "1/8"),
        (5, {"bag": "die", "take": 5, "score": "same"}, "1/1296"),
        (2, {"bag": {"a": "1/3", "b": "1/6", "c": "50%"}, "take": 2, "score": "same"}, "14/36"),
        (
            "> 1",
            {"bag": "1..365", "take": 23, "replace": True, "score": "same"},
            1 - Fraction(perm(365, 23), 365**23),
        ),
    ],
)
def test_words_and_bags(when, draw, chance):
    assert chance_of(when, **draw) == Fraction(chance)


def test_craps_written_with_again():
    def point(number):
        ends = [{"when": number, "pays": "1 to 1"}, {"when": 7, "pays": "lose"}]
        roll = {"take": 2, "score": "sum", "cases": [*ends, {"when": "other", "again": True}]}
        return {"when": number, "draw": roll}

    cases = [{"when": [7, 11], "pays": "1 to 1"}, *map(point, (4, 5, 6, 8, 9, 10)), LOSE]
    found = outcomes(bag="die", draw={"take": 2, "score": "sum", "cases": cases})
    wins = [
        p
        for o, p in found.items()
        if o in ("7", "11") or len(set(o.split(", "))) < o.count(",") + 1
    ]
    assert sum(wins) == Fraction(244, 495)


def test_what_is_drawn_again_stays_out_unless_it_is_replaced():
    second = {"cases": [{"when": "x", "pays": "1 to 1"}, LOSE]}
    draw = {"cases": [{"when": "x", "again": True}, {"when": "other", "draw": second}]}
    # After the first y, an x is left in 2 of 3 draws if it came at once, or 1 of 2 after one x.
    exact = Fraction(1, 2) * Fraction(2, 3) + Fraction(1, 3) * Fraction(1, 2)
    assert outcomes(bag={"x": 2, "y": 2}, draw=draw)["y, x"] == exact
    assert outcomes(bag={"x": 2, "y": 2}, replace=True, draw=draw)["y, x"] == Fraction(1, 2)
    second |= {"replace": True, "take": 2, "score": {"count": "x"}, "cases": [LOSE]}
    left = {"cases": [{"when": "y", "draw": second}, LOSE]}
    assert outcomes(bag={"x": 2, "y": 2}, draw=left)["y, 2"] == Fraction(1, 2) * Fraction(4, 9)


def test_cards_are_drawn_again_for_several_reasons():
    again = [{"when": when, "again": True} for when in ("face", "black", "other")]
    cases = [{"when": "ace", "pays": "1 to 1"}, {"when": "hearts", "pays": "lose"}, *again]
    game = {"kind": "draws", "bag": "cards", "draw": {"cases": cases}}
    assert casino.odds(game).bets["play"].hit_rate == Fraction(4, 16)


def test_the_card_after_the_first_ace():
    after = {"cases": [{"when": "hearts", "pays": "1 to 1"}, LOSE]}
    draw = {"cases": [{"when": "ace", "draw": after}, {"when": "other", "again": True}]}
    found = outcomes(5000, bag="cards", draw=draw)
    assert found == {"A, hearts": Fraction(1, 4), "A, spades/diamonds/clubs": Fraction(3, 4)}


def test_cards_are_named_by_their_case():
    cases = [{"when": "ace", "pays": "5 to 1"}, {"when": "hearts", "pays": "push"}, LOSE]
    assert outcomes(2000, bag="cards", draw={"cases": cases})["A"] == Fraction(1, 13)
    cases = [{"when": "ace of spades", "pays": "1 to 1"}, LOSE]
    assert list(outcomes(0, bag="cards", draw={"cases": cases})) == ["AS", "not AS"]


def test_handfuls_drawn_again_against_brute_force():
    def played(order):
        at = next(at for at in range(0, 7, 2) if order[at] == order[at + 1])
        return f"{2 * (order[at] == 'r')}, {order[at + 2]}"

    last = {"cases": [{"when": "r", "pays": "1 to 1"}, LOSE]}
    cases = [{"when": 1, "again": True}, {"when": "other", "draw": last}]
    found = outcomes(
        bag={"r": 2, "b": 5}, draw={"take": 2, "score": {"count": "r"}, "cases": cases}
    )
    seen = Counter(map(played, permutations("rrbbbbb")))
    assert found == {name: Fraction(times, 5040) for name, times in seen.items()}


@pytest.mark.parametrize(
    ("take", "score", "when", "message"),
    [(3, "hand", "high_card", "too many ways"), (2, {"count": "red"}, 1, "can run out")],
)
def test_cards_that_cannot_be_drawn_again(take, score, when, message):
    draw = {"take": take, "score": score, "cases": [{"when": when, "again": True}, LOSE]}
    with pytest.raises(casino.ScenarioError, match=f"{message}.*stays out before 'again'"):
        casino.odds({"kind": "draws", "bag": "cards", "draw": draw})


@pytest.mark.parametrize(
    ("game", "case", "message"),
    [
        ({"bag": "die"}, {"pays": "$5"}, "needs the price of a play"),
        ({"bag": "die", "cost": 2}, {"pays": 5}, "write $5 for a prize"),
        ({"bag": "die", "cost": 0}, {}, "above zero"),
        ({"bag": "coin", "replace": False}, {}, "a coin is never used up"),
        ({"bag": {"a": "33%", "b": "33%", "c": "33%"}}, {}, "come to 99%"),
        ({"bag": "die"}, {"pays": None, "again": True}, "never ends"),
        ({"bag": [1, 2]}, {"pays": None, "again": True}, "never ends"),
        ({"bag": "die"}, {"again": True}, "either 'pays' or"),
        ({"bag": "deck"}, {"when": "hearts"}, "use 'bag: cards'"),
        ({"bag": "cards"}, {"when": "harts"}, "did you mean 'hearts'"),
        ({}, {}, "'bag' is missing"),
        ({"bag": "die"}, {"when": [">= 2", "<= 4"]}, "every number fits"),
        ({"bag": "die", "cost": 2}, {"pays": "-$2"}, "all that the player gets back"),
        ({"bag": "die", "cost": 2}, {"pays": "50c"}, "a prize such as $5"),
        ({"bag": "die"}, {"pays": "again"}, "'again: true' in place of 'pays'"),
    ],
)
def test_mistakes(game, case, message):
    with pytest.raises(casino.ScenarioError) as refusal:
        casino.odds({"kind": "draws", **game, "draw": {"cases": [LOSE | case]}})
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cost: $2", "cost:$2", "line 2: a colon needs a space after it: write 'cost: $2'"),
        ("kind", "```yaml\nkind", "line 1: ``` is not part of YAML"),
        ("when: 7", "when: doubles", "write 'score: same'"),
        ("when: 7", "when: 7 or 11", "a list such as [7, 11]"),
        ("pays: lose", "pays: 0", "Total"),
    ],
)
def test_files_as_students_type_them(old, new, message, cli):
    cases = "[{when: 7, pays: $5}, {when: other, pays: lose}]"
    text = f"kind: draws\ncost: $2\nbag: die\ndraw: {{take: 2, score: sum, cases: {cases}}}\n"
    Path("g.yaml").write_text(text.replace(old, new))
    finished = cli("odds", "g.yaml")
    assert message in finished.err + finished.out


def test_the_prime_game_as_a_student_hands_it_in(cli):
    shown = " ".join(cli("odds", "prime", "--stake", "$10").out.split())
    for text in ("+$50 3/169", "+$10 74/169", "-$10 92/169", "-$0.178", "$11.94"):
        assert text in shown
    assert shown.count(" lose ") == 1  # the outcomes that lose are one row


def test_a_stake_other_than_the_cost_says_that_prizes_grow_with_it(cli):
    booth = GAMES / "fair_booth.game.yaml"
    assert "every prize is multiplied by 5" in cli("odds", booth, "--stake", 10).out
    assert "multiplied" not in cli("odds", booth, "--stake", 2).out


def test_sixteen_prizes_are_plotted_in_dollars(monkeypatch, tmp_path):
    charts = []

    def save(chart, path):
        charts.append(chart)
        path.touch()

    monkeypatch.setattr(odds_chart, "save", save)
    monkeypatch.chdir(tmp_path)
    cases = [{"when": total, "pays": f"${total}"} for total in range(3, 19)]
    draw = {"take": 3, "score": "sum", "cases": cases}
    casino.odds({"kind": "draws", "cost": 11, "bag": "die", "draw": draw}, plot="p.png")
    assert charts[0].panels[-1].x_label == "Player's net result"


def test_a_stake_whose_payouts_round_down():
    found = casino.odds("baccarat", bet="banker", stake="0.30").stake["bets"]["banker"]
    assert [each["net"] for each in found["results"]] == [0.28, 0, -0.3]


def test_the_running_total_ends_at_the_simulated_one(cli):
    simulated = casino.odds("prime", simulate=50_000, seed=1).simulated
    plays, totals = running_totals(simulated, "favourite")
    assert (plays[-1], totals[-1]) == (
        50_000,
        pytest.approx(-50_000 * simulated.bets["favourite"].edge),
    )
    assert totals[0] in (-1, 1, 5)
    assert cli("odds", "prime", "--simulate", 1, "--plot-average", "a.png").status == 0
    assert Path("a.png").stat().st_size
    assert "add --simulate" in cli("odds", "prime", "--plot-average", "a.png").err


def test_a_python_game_with_a_loop_is_simulated(tmp_path):
    def rolls_to_a_six(chance):
        rolls = 1
        while chance.roll() != 6:
            rolls += 1
        return rolls

    game = casino.Game("wait", rolls_to_a_six, {"rolls": lambda rolls: f"{rolls} for 7"})
    plots = {"plot": tmp_path / "p.png", "plot_average": tmp_path / "a.png"}
    odds = casino.odds(game, simulate=30_000, seed=1, stake=7, **plots)
    assert odds.bets["rolls"].edge is None and "no exact figure" in repr(odds)
    assert_near(odds.simulated.bets["rolls"].edge, Fraction(1, 7), Fraction(30, 49), 30_000)
    assert_near(odds.stake["bets"]["rolls"]["estimated"]["mean"]["value"], -1, 30, 30_000)


@pytest.mark.long
def test_the_players_side_of_a_sweep(run):
    scenario = one_table("european_roulette", count=5, bankroll=20, stake=1, bets="red", rounds=80)
    results = run({**scenario, "sweep": {"players.p.stake": [1, 5]}}, replications=40)
    visits, groups = results.players(case=1), results.groups().loc[1, "p"]
    for level in (5, 25, 50, 75, 95):
        assert groups[f"end_{level}"] == visits.end_cents.quantile(level / 100, "lower") / 100
    shown = repr(results)
    assert "cannot choose players.p.stake" in shown and "players do best in case 0" in shown
    assert "Median rounds" in shown and "Median rounds" in results.report().read_text("utf-8")

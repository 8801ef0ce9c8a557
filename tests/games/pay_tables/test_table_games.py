from fractions import Fraction
from itertools import combinations
from math import comb

import pytest
from helpers import GAMES

import casino
from casino.exact.totals import below
from casino.games.catalogue import load_game
from casino.games.counting.branches import outcome_chances
from casino.games.pay_tables import baccarat as punto_banco

WHEELS = {1: "single_zero", 2: "double_zero", 3: "triple_zero"}
FAMILIES = {
    "straight": ["straight"],
    "split": ["split"],
    "street_or_trio": ["street"],
    "corner": ["corner"],
    "six_line": ["six_line"],
    "dozen_or_column": ["dozen", "column"],
    "even_money": ["red", "black", "odd", "even", "low", "high"],
}


def wheel(zeros, **more):
    return {"kind": "roulette", "wheel": WHEELS[zeros], **more}


def covered(game, bet):
    return {pocket for pocket, amount in zip(game.outcomes, bet.returns, strict=True) if amount}


@pytest.mark.parametrize("zeros", WHEELS)
def test_every_roulette_bet_has_the_published_edge(zeros, reference):
    game = load_game(wheel(zeros))
    for name, families in FAMILIES.items():
        edges = {bet.edge for family in families for bet in game.families[family]}
        assert edges == {reference[f"roulette {zeros}-zero {name}: house edge"]}


def test_roulette_special_cases(reference):
    european, american = (
        casino.odds("european_roulette").bets,
        casino.odds("american_roulette").bets,
    )
    assert european["top_line"].edge == reference["roulette 1-zero first four: house edge"]
    assert american["top_line"].edge == reference["roulette 2-zero top line: house edge"]
    assert american["straight"].sd == pytest.approx(reference["roulette 2-zero straight: SD"])
    assert american["red"].sd == pytest.approx(reference["roulette 2-zero even_money: SD"])
    french, half_back = (casino.odds(wheel(zeros, partage=True)).bets for zeros in (1, 2))
    assert french["red"].edge == reference["roulette la partage: house edge"]
    assert half_back["odd"].edge == reference["roulette Atlantic City half-back: house edge"]
    assert french["dozen"].edge == Fraction(1, 37)
    assert casino.odds(wheel(1, pays={"straight": "35 for 1"})).bets["straight"].edge == Fraction(
        2, 37
    )


def test_inside_bets_are_the_rectangles_of_the_layout():
    game = load_game("american_roulette")
    shapes = {
        "split": [(1, 2), (2, 1)],
        "street": [(1, 3)],
        "corner": [(2, 2)],
        "six_line": [(2, 3)],
    }
    for family, sizes in shapes.items():
        rectangles = {
            frozenset(
                str(3 * (row + r) + column + c + 1) for r in range(rows) for c in range(columns)
            )
            for rows, columns in sizes
            for row in range(13 - rows)
            for column in range(4 - columns)
        }
        pockets = {frozenset(covered(game, bet)) for bet in game.families[family]}
        assert {each for each in pockets if not each & {"0", "00"}} == rectangles


def test_outside_bets_share_out_the_numbers():
    game = load_game("european_roulette")
    pockets = {bet.name: set(map(int, covered(game, bet))) for bet in game.bets}
    # Odd numbers are red from 1 to 10 and from 19 to 28, and black elsewhere.
    assert pockets["red"] == {n for n in range(1, 37) if n % 2 == (n <= 10 or 19 <= n <= 28)}
    assert pockets["column:2"] == set(range(2, 37, 3))
    assert pockets["dozen:3"] == set(range(25, 37))
    for a, b in (("red", "black"), ("odd", "even"), ("low", "high")):
        assert sorted([*pockets[a], *pockets[b]]) == list(range(1, 37))


def test_naming_a_roulette_bet():
    game = load_game("american_roulette")
    assert [bet.name for bet in game.find_bets("Split:20-17")] == ["split:17-20"]
    assert covered(game, *game.find_bets("straight:00")) == {"00"}
    assert covered(game, *game.find_bets("straight:0")) == {"0"}
    with pytest.raises(ValueError, match="'17-21' is not a split"):
        game.find_bets("split:17-21")
    with pytest.raises(ValueError, match="no pocket '00'"):
        load_game("european_roulette").find_bets("straight:00")


def test_baccarat(reference):
    bets = casino.odds("baccarat").bets
    for name in ("banker", "player", "tie"):
        assert bets[name].edge == reference[f"baccarat {name}: house edge"]
        assert bets[name].top_chance == reference[f"baccarat P({name})"]
    assert (
        bets["player_pair"].edge
        == bets["banker_pair"].edge
        == reference["baccarat pair: house edge"]
    )


def test_sic_bo(reference):
    bets = casino.odds("sic_bo").bets
    names = {name: f"sic bo {name}" for name in ("small", "big", "odd", "even")}
    names |= {
        f"total:{t}": f"sic bo total {min(t, 21 - t)} or {max(t, 21 - t)}" for t in range(4, 18)
    }
    names |= {
        "triple": "sic bo specific triple",
        "any_triple": "sic bo any triple",
        "double": "sic bo specific double",
        "combination": "sic bo two-dice combination",
        "single": "chuck-a-luck / sic bo single number, triple pays 3",
    }
    for bet, name in names.items():
        assert bets[bet].edge == reference[f"{name}: house edge"]


def test_big_six(reference):
    bets = casino.odds("big_six").bets
    for name, net in {"one": 1, "two": 2, "five": 5, "ten": 10, "twenty": 20}.items():
        assert bets[name].edge == reference[f"Big Six {net} to 1: house edge"]
        assert bets[name].sd == pytest.approx(reference[f"Big Six {net} to 1: SD"])
    assert bets["joker"].edge == bets["logo"].edge == reference["Big Six 40 to 1: house edge"]


@pytest.mark.parametrize("source", ["keno", GAMES / "keno.game.yaml"])
def test_keno(source, reference):
    assert casino.odds(source).bets["play"].edge == reference["keno 4-spot: house edge"]


def test_keno_with_twenty_spots(reference):
    outcomes = casino.odds({"kind": "keno", "spots": 20, "pays": {0: "500 for 1"}}).outcomes
    for caught in range(9):
        assert outcomes[str(caught)] == reference[f"keno 20-spot catch {caught}"]


def test_the_house_is_ahead_after_a_hundred_primes(cli, reference):
    found = cli("odds", "prime", "--plays", 100, "--json").json["house_ahead"]["bets"]["favourite"]
    assert found == {
        "chance": pytest.approx(reference["prime game: P(dealer ahead after 100 plays)"]),
        "exact": True,
    }


@pytest.mark.parametrize("plays", [1, 2, 51, 1000])
def test_the_house_is_ahead_on_red_as_the_binomial_says(plays):
    game = load_game("american_roulette")
    ahead = sum(
        comb(plays, wins) * 9**wins * 10 ** (plays - wins) for wins in range((plays + 1) // 2)
    )
    found, is_exact = below(game.returns(*game.find_bets("red")), plays, stakes=plays)
    assert is_exact
    assert found == pytest.approx(ahead / 19**plays, abs=1e-7)


def test_an_approximation_is_called_one(cli):
    assert "(approximate)" in cli("odds", "european_roulette", "--plays", "1e12").out


def test_the_pay_for_a_target_edge_gives_that_edge(cli):
    found = cli("odds", "keno", "--target-edge", "10%", "--outcome", "3", "--json").json[
        "target_edge"
    ]
    pays = {2: "1 for 1", 3: found["pays"], 4: "112 for 1"}
    assert casino.odds({"kind": "keno", "pays": pays}).bets["play"].edge == Fraction(1, 10)
    red = cli("odds", "european_roulette", "--bet", "red", "--target-edge", "0", "--json").json
    assert red["target_edge"]["pays"] == "19/18 to 1"
    assert "no pay gives" in cli("odds", "keno", "--target-edge", "90%").err


def test_bags_against_brute_force():
    balls = [1, 1, 2, 3, 3, 3, 5]

    def rule(chance):
        bag = chance.bag(balls)
        return bag.take(2), bag.total(3)

    hands = [
        ((balls[a], balls[b]), sum(balls[at] for at in rest))
        for a, b in combinations(range(7), 2)
        for rest in combinations(set(range(7)) - {a, b}, 3)
    ]
    expected = {
        f"{a}-{b}-{total}": Fraction(hands.count(((a, b), total)), len(hands))
        for (a, b), total in hands
    }
    assert casino.odds(casino.Game("balls", rule, {"none": {}})).outcomes == expected


@pytest.mark.long
def test_baccarats_quick_count_is_that_of_its_rule_in_the_same_order():
    assert list(punto_banco.coup_chances().items()) == list(
        outcome_chances(punto_banco.rule).items()
    )

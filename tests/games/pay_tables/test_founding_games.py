from fractions import Fraction
from itertools import combinations

import pytest
from helpers import GAMES, assert_near, assert_share

import casino
from casino.core.money import scale
from casino.games.catalogue import load_game


def payout(game, bet, outcome, stake):
    (bet,) = game.find_bets(bet)
    return scale(stake, bet.returns[game.result_of(outcome)], bet.denominator)


@pytest.mark.parametrize("source", ["classic_slots", GAMES / "classic_slots.game.yaml"])
def test_classic_slots(source):
    odds = casino.odds(source)
    spin = odds.bets["spin"]
    assert (spin.rtp, spin.hit_rate) == (Fraction(47, 50), Fraction(189, 2000))
    assert spin.sd == pytest.approx(16.7441, abs=5e-5)
    assert odds.outcomes["250000"] == Fraction(1, 50000)
    assert payout(load_game(source), "spin", "40000", 100_00) == 40_000_00


def test_classic_roulette_pays_every_bet_on_every_pocket():
    game = load_game("classic_roulette")
    bets = {"low": (range(1, 19), 1100), "high": (range(19, 37), 1100)}
    bets |= {f"single:{n}": ([n], 4600) for n in range(37)}
    bets |= {f"double:{a}-{b}": ([a, b], 2800) for a, b in combinations(range(37), 2)}
    assert [bet.name for bet in game.bets] == list(bets)
    for bet, (covered, dollars) in zip(game.bets, bets.values(), strict=True):
        for pocket in range(37):
            after = 900_00 + scale(
                100_00, bet.returns[game.result_of(str(pocket))], bet.denominator
            )
            assert after == (dollars if pocket in covered else 900) * 100


def test_classic_roulette_edges(reference):
    edges = {name: bet.edge for name, bet in casino.odds("classic_roulette").bets.items()}
    assert edges["low"] == edges["high"] == Fraction(1, 37)
    assert edges["single"] == reference["classic roulette single: house edge"]
    assert edges["double"] == reference["classic roulette double: house edge"]
    assert sum(edges.values()) / 4 == reference["classic roulette mix: house edge"]


@pytest.mark.parametrize("source", ["prime", GAMES / "prime.game.yaml"])
def test_prime(source, reference):
    (bet,) = casino.odds(source).bets.values()
    assert bet.edge == Fraction(3, 169)
    assert bet.distribution == {0: Fraction(92, 169), 2: Fraction(74, 169), 6: Fraction(3, 169)}
    assert -10 * bet.edge == reference["prime game mean"]
    assert 10 * bet.sd == pytest.approx(reference["prime game SD"])


@pytest.mark.parametrize(
    ("outcome", "back"),
    [("A", 20), ("7", 20), ("9", 0), ("K-7", 60), ("J-5", 20), ("Q-A", 0), ("J-J", 0)],
)
def test_prime_outcomes(outcome, back):
    assert payout(load_game("prime"), "favourite:7", outcome, 10) == back


def test_bridge_points_and_slam(reference):
    odds = casino.odds("bridge")
    assert odds.outcomes == {str(n): reference[f"bridge partnership HCP = {n}"] for n in range(41)}
    assert odds.bets["slam"].edge == 1 - 136 * Fraction(3136424, 450680979)


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ({}, "bridge EITHER pair has 33+ HCP"),
        ({"points": 26, "pays": "2 to 1"}, "bridge EITHER pair has 26+ HCP"),
        ({"points": 37}, "bridge EITHER pair has 37+ HCP"),
        ({"side": "north_south"}, "bridge one named pair has 33+ HCP"),
    ],
)
def test_bridge_parameters(parameters, name, reference):
    assert casino.odds({"kind": "bridge", **parameters}).bets["slam"].hit_rate == reference[name]


def test_compiled_shuffles_give_the_exact_distribution():
    deals = 3_000_000
    odds = casino.odds("bridge", simulate=deals, seed=1)
    assert sum(odds.simulated.outcomes.values()) == deals
    for points in map(str, range(3, 38)):
        assert_share(odds.simulated.outcomes[points], deals, odds.outcomes[points])


def test_simulation_plays_the_rule_and_not_the_table():
    game = load_game("prime")
    game.weights = (10**9, *game.weights[1:])  # a table on which nearly every card is an ace
    aces = game.tally(5000, (1, 2, 3))[game.result_of("A")]
    assert_share(aces, 5000, 1 / 13)


def test_a_simulated_edge_comes_with_its_standard_error():
    simulated = casino.odds("prime", simulate=20_000, seed=2).simulated.bets["favourite"]
    assert simulated.se == pytest.approx(1.194035 / 20_000**0.5)
    assert_near(simulated.edge, Fraction(3, 169), 1.194035**2, 20_000)

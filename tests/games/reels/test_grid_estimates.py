"""The simulated return and prizes of a machine that is played on its cells, and its tuning."""

from fractions import Fraction

import numpy as np
import pytest
from slot_rules import brute_force
from small_machines import FEATURES, MIXED, SMALL, STRIPS

import casino
from casino.games.catalogue import load_game
from casino.games.reels.grid import estimating, scanning
from casino.scenario import prizes


@pytest.mark.long_after(1)
def test_intervals_are_judged_by_the_prizes_of_the_machine_itself(monkeypatch):
    monkeypatch.setattr(estimating, "RETURN_WORK", scanning.WORK_IN_PYTHON)
    monkeypatch.setattr(estimating, "PRIZES_SHARE", 1)
    definition = SMALL | FEATURES["sticky"] | {"direction": "left", "buy": 5}
    definition["strips"] = [list("awsb"), list("bsa"), list("asb")]
    totals, game = brute_force(definition, 20), load_game(definition)
    square = sum(won**2 * chance for won, chance in game.sampled_returns(game.bets[0]))
    # A spin and its feature are taken apart, which loses their small product.
    assert 0.7 < square / sum(won**2 * chance for won, chance in totals.items()) < 1.15
    bought = game.sampled_returns(game.named["buy"])
    assert sum(won * p for won, p in bought) == pytest.approx(game.named["buy"].rtp, rel=0.1)
    grand = {"kind": "prizes", "stake": 1, "prizes": {50_000: "1/1000000"}}
    game = load_game(definition | {"bonuses": {"symbol": "b", "count": 3, "game": grand}})
    assert 45_000 < max(prizes._nets(game, game.bets[0]))[0] < 100_000


@pytest.mark.long
def test_a_simulated_return_holds_the_counted_one(monkeypatch):
    monkeypatch.setattr(estimating, "RETURN_WORK", 10**7)
    game, runs = load_game(MIXED), 200
    first = sum(win.paid for win in game.first_windows("spin", False).values())
    for taken_out in (None, first):
        simulator = estimating.ReturnSimulator(game.stated, game.wheels, taken_out)
        sizes = simulator.plan(10**6)
        found = [simulator.simulate(sizes, str(seed)).bets for seed in range(runs)]
        for bet in game.bets:
            own = [each[bet.name] for each in found]
            assert sum(each["low"] <= bet.rtp <= each["high"] for each in own) >= 0.9 * runs
            values = np.array([each["value"] for each in own])
            assert abs(values.mean() - bet.rtp) < 4 * values.std() / runs**0.5


@pytest.mark.long
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["heights", "sticky"])
def test_tuning(name, monkeypatch):
    monkeypatch.setattr(estimating, "RETURN_WORK", 10**8)
    strips = [strip * 3 + list("axbxa") for strip in STRIPS]
    definition = SMALL | FEATURES[name] | {"strips": strips}
    definition |= {"max_win": 10**4} if name == "sticky" else {}
    uncapped = load_game(definition | {"max_win": None}).bets[0].rtp
    found = casino.tune(definition, f"{float(uncapped) * 90:.1f}%")
    truth = load_game(found.definition | {"max_win": None}).bets[0].rtp
    assert abs(truth - Fraction(found.target)) < 0.003
    assert ("simulated" in str(found)) == bool(found.estimated) == (name == "sticky")

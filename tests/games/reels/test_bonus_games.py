"""The games that can be a machine's bonus, and those that cannot."""

from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from helpers import assert_near, one_table, texts_of
from slot_rules import logged
from small_machines import PLAIN, VIDEO, with_bonus

import casino
from casino.auditing.run import audit
from casino.games.catalogue import load_game
from casino.games.reels import bonuses
from casino.games.reels.refereeing import ReelsReferee


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


PICK = """
import casino

def game(count: int):
    def rule(chance, player):
        offer = chance.roll(2 * count)
        return (offer if player.choose("keep", "swap") == "keep" else chance.roll(4)) - 1
    return casino.Game("pick", rule)
"""


def test_a_python_pick_is_given_the_count_played_at_its_best_and_stored_as_data(run, cli):
    Path("pick.py").write_text(PICK)
    Path("pick.yaml").write_text("kind: python\nfile: pick.py\n")
    for name in ("pick.py", "pick.yaml"):
        with pytest.raises(casino.ScenarioError, match="runs Python code"):
            load_game(with_bonus(name))
    game = load_game(with_bonus("pick.yaml"), allow_python=True)
    for count, weights in game.stated.bonuses[0].prizes.items():
        offers = range(1, 2 * count + 1)
        best = sum(max(offer, Fraction(5, 2)) for offer in offers) / len(offers)
        assert bonuses.mean_prize(weights) == best * game.cost
    target = str(round(game.bets[0].rtp, 4))
    casino.tune(with_bonus("pick.py"), target, out="tuned.yaml", allow_python=True)
    assert load_game("tuned.yaml").stated.bonuses == game.stated.bonuses
    scenario = one_table(with_bonus("pick.yaml"), rounds=200, stake=1)
    results = run(scenario, allow_python=True, log=0, engine="events")
    Path("pick.py").unlink()
    Path("pick.yaml").unlink()
    assert audit(results.path).fault is None
    again = cli("replay", results.path, "--replication", 0, "--json").json["out"]
    assert casino.load(again).wagers().outcome.astype(str).str.contains("; 3 c pay ").any()
    assert audit(Path(again)).fault is None


HOLD_AND_SPIN = """
import casino

def game(count: int):
    def rule(chance):
        empty, blanks = 15 - count, 0
        while empty and blanks < 3:
            chance.state(empty, blanks)
            new = chance.bag({0: 19, 1: 1}, replace=True).total(empty)
            empty, blanks = empty - new, 0 if new else blanks + 1
        coin = chance.bag({1: 10, 2: 5, 5: 3, 10: 1, 50: 1}, replace=True)
        return coin.total(15 - empty) + (0 if empty else 1000)
    return casino.Game("coins", rule, {"play": lambda won: f"{won} for 1"})
"""


@pytest.mark.long
def test_the_hold_and_spin_kind_agrees_with_one_in_python():
    Path("coins.py").write_text(HOLD_AND_SPIN)
    prizes = {1: 10, 2: 5, 5: 3, 10: 1, 50: 1}
    kind = {"kind": "hold_and_spin", "chance": "1/20", "prizes": prizes, "full": 1000}
    strips = {"strips": [list("ccccccaabx")] * 5, "rows": 3, "lines": [[2] * 5]}
    games = [load_game(with_bonus(each, 12, **strips), True) for each in (kind, "coins.py")]
    assert games[0].stated == games[1].stated
    assert float(load_game(kind).bets[0].rtp) == pytest.approx(40.985, abs=5e-4)


def test_a_machine_with_free_spins_is_a_bonus():
    inner = {**VIDEO, "buy": None, "free_spins": {"spins": {2: 2, 3: 3}, "multiplier": 2}}
    game, own = load_game(with_bonus(inner)), load_game(inner)
    weights, returns = game.stated.bonuses[0].prizes[3], own.returns(own.bets[0])
    squares = {prize**2: weight for prize, weight in weights.items()}
    assert bonuses.mean_prize(weights) / game.cost == returns.mean
    assert bonuses.mean_prize(squares) / game.cost**2 == returns.variance + returns.mean**2


@pytest.mark.parametrize("max_win", [2, 10_000])
def test_a_machine_with_free_spins_and_a_max_win_is_a_bonus(max_win):
    inner = VIDEO | {"buy": None, "bonuses": None, "max_win": max_win}
    inner["free_spins"] = {"spins": {2: 2}}
    spins, plain = Counter(), load_game(PLAIN).stated
    for stops in product(*(range(len(strip)) for strip in inner["strips"])):
        outcome = texts_of([logged(stops)])
        won = Fraction(int(ReelsReferee(plain).credits(outcome, "spin")[0]), 2)
        shown = [
            s[(at + row) % len(s)]
            for s, at in zip(inner["strips"], stops, strict=True)
            for row in (0, 1)
        ]
        spins[won, shown.count("s") >= 2] += Fraction(1, 8 * 8 * 7)
    due = Counter()
    for paid, first, second in product(spins, repeat=3):
        won = paid[0] + (first[0] + second[0] if paid[1] else 0)
        due[min(won, max_win)] += spins[paid] * spins[first] * spins[second]
    game = load_game(with_bonus(inner))
    weights = game.stated.bonuses[0].prizes[3]
    whole = sum(weights.values())
    assert {Fraction(won, game.cost): Fraction(n, whole) for won, n in weights.items()} == due


def test_a_small_hold_and_spin():
    kind = {"kind": "hold_and_spin", "cells": 2, "count": 1, "respins": 2, "chance": "1/3"}
    kind |= {"prizes": {"0.5": 1, 2: 0}, "full": 4}
    won = casino.odds(kind).bets["play"].distribution
    assert won == {Fraction(1, 2): Fraction(4, 9), 5: Fraction(5, 9)}
    odds = casino.odds(kind | {"cells": 6, "prizes": {1: 3, 4: 1}}, simulate=4000, seed=1)
    exact = odds.bets["play"]
    assert_near(odds.simulated.bets["play"].edge, exact.edge, exact.sd**2, 4000)


MEMORY = """
import casino

def rule(chance):
    chance.memory = chance.pick([0, 1 - chance.memory])
    return chance.memory

game = casino.Game("lamp", rule, {"play": {1: "2 for 1"}}, memory=0)
"""
COINS = "{kind: hold_and_spin, chance: 5%, cells: 4, prizes: "


@pytest.mark.parametrize(
    ("bonus", "cause"),
    [
        ("count: 3, game: craps", "its bets last"),
        ("count: 3, game: big_six", "it has several bets"),
        ("count: 3, game: red_dog", "may stake more"),
        ("count: 3, game: memory.py", "it has a memory"),
        ("count: 3, game: m.yaml", "cannot be its own bonus"),
        ("count: 5, game: keno", "can never start: the window shows at most 4 c"),
        ("count: 3, game: {3: keno, 5: keno}", "can never start"),
        ("count: 2, game: {3: keno}", "these games start at 3"),
        ("count: 3, game: {kind: prizes, stake: 1, prizes: {5: 0}}", "never pays"),
        (f"count: 3, game: {COINS}{{1: 0, 2: 0}}}}", "the weights are all zero"),
        (f"count: 3, game: {COINS.replace('4', '3')}{{1: 1}}}}", "do not fit in 3 cells"),
        ("count: 3, game: nowhere.yaml", "nowhere.yaml"),
    ],
)
def test_a_bonus_with_no_clear_meaning_is_refused_at_its_line(bonus, cause):
    Path("memory.py").write_text(MEMORY)
    lines = [f"{key}: {value}" for key, value in PLAIN.items()]
    Path("m.yaml").write_text("\n".join([*lines, "bonuses:", f"  - {{symbol: c, {bonus}}}"]))
    with pytest.raises(casino.ScenarioError, match=rf"m\.yaml, line 7: bonuses.*{cause}"):
        load_game("m.yaml", allow_python=True)

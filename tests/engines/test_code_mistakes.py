"""What a user's code says is never passed over: new amounts, waits, moves, and a rule's memory."""

import os
import random
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from helpers import one_table, played, rows_of, scripted, settled

import casino


def at_craps(behaviour, rounds, **table):
    return one_table("craps", table, behaviour=behaviour, rounds=rounds)


def in_turn(*requests):
    def behaviour(player):
        for request in requests:  # noqa: UP028
            yield request

    return behaviour


def moves(rows):
    return [(r["move"], r["bet"], r["stake_cents"] // 100) for r in rows["layouts"]]


def test_a_standing_bet_is_pressed_reduced_and_taken_down(monkeypatch):
    eights = in_turn(*({"place:8": cents} for cents in (1200, 1200, 2400, 2400, 2400, 600, 0)))
    rows = scripted(monkeypatch, at_craps(eights, 7), "2-2 2-3 2-3 4-4 2-3 2-3 4-4")
    assert settled(rows) == [(4, "place:8", 24, 52)]
    assert [(move, dollars) for move, _, dollars in moves(rows)] == [
        ("put_down", 12), ("take_down", 12), ("put_down", 24),
        ("put_down", 24), ("take_down", 24), ("put_down", 6), ("take_down", 6),
    ]  # fmt: skip


def test_a_bet_that_is_left_out_or_held_by_a_limit_stays(monkeypatch):
    requests = in_turn({"place:8": 6000}, {"place:8": 6000}, {}, {})
    rows = scripted(monkeypatch, at_craps(requests, 4, max_bet=30), "2-2 2-3 2-3 4-4")
    assert moves(rows) == [("put_down", "place:8", 30)]
    assert settled(rows) == [(4, "place:8", 30, 65)]


def test_a_pass_bet_cannot_be_changed(monkeypatch):
    requests = in_turn({"pass": 1000}, {"pass": 0}, {"pass": 5000})
    rows = scripted(monkeypatch, at_craps(requests, 3), "2-2 2-3 2-2")
    assert settled(rows) == [(3, "pass", 10, 20)]


def test_a_dont_bet_with_a_point_is_reduced_but_never_pressed(monkeypatch):
    requests = in_turn(*({"dont_pass": n, "dont_pass_odds": "max"} for n in (2000, 5000, 500, 500)))
    rows = scripted(monkeypatch, at_craps(requests, 4), "2-2 2-3 2-3 3-4")
    assert sorted(settled(rows)) == [(4, "dont_pass", 5, 10), (4, "dont_pass_odds", 30, 45)]
    # Against a 4 it wins two times in three, where it was worth 1 less the edge.
    given_up = 1500 * (Fraction(4, 3) - (1 - Fraction(3, 220)))
    (run,) = rows["runs"]
    assert run["expected_cents"] - run["theo_cents"] == pytest.approx(float(given_up))


def fidget(player):
    bets = ["dont_pass", "dont_come", "place:6", "buy:4", "hard:8", "pass", "field"]
    while True:
        chosen = {bet: player.random.choice([0, 500, 1200, 3001]) for bet in bets}
        chosen = {bet: cents for bet, cents in chosen.items() if player.random.random() < 0.6}
        for line in ("dont_pass", "dont_come", "pass"):
            if chosen.get(line):
                chosen[f"{line}_odds"] = player.random.choice([0, 600, 9000])
        if chosen.get("dont_come"):
            chosen["dont_come"] = {"stake": chosen["dont_come"], "most": 3}
        yield chosen


@pytest.mark.long_after(1)
@pytest.mark.parametrize("house", [{}, {"service": "20s"}])
def test_changed_bets_pass_the_audit(run, house):
    scenario = at_craps(fidget, 150, min_bet=5, max_total=200) | {"house": house}
    scenario["players"]["p"] |= {"count": 3, "buy_in": 60}
    results = run(scenario, replications=5, log="all")
    assert (results.layouts().move == "take_down").sum() > 1000
    assert casino.audit(results).fault is None


def regulator(floor):
    floor.record("left over", len(floor.shared))
    yield floor.wait("5min")
    floor.shared["cap"] = 100


def capped(player):
    while True:
        yield player.shared.get("cap", 1000)


def test_processes_and_behaviours_share_a_dict_for_one_replication():
    scenario = one_table("european_roulette", {"pace": "1min"}, behaviour=capped, rounds=20)
    rows = played("simpy_floor", scenario | {"processes": [regulator]}, range(3)).rows
    assert [row["handle_cents"] for row in rows["runs"]] == [5 * 1000 + 15 * 100] * 3
    assert [row["value"] for row in rows["records"]] == [0] * 3


def with_process(process):
    return one_table("european_roulette", rounds=200) | {"processes": [process], "duration": "2h"}


def forgets_a_wait(floor):
    floor.wait("3h")
    yield floor.wait("1h")


def forgets_in_a_loop(floor):
    floor.env.timeout(5)
    while True:
        yield floor.wait("1h")


def forgets_a_move(player):
    player.move("t")
    while True:
        yield 1000


@pytest.mark.parametrize("code", [forgets_a_wait, forgets_in_a_loop, forgets_a_move])
def test_what_is_made_and_never_yielded_is_an_error_at_its_line(code):
    scenario = with_process(code)
    if code is forgets_a_move:
        scenario = one_table("european_roulette", behaviour=code, rounds=3)
    line = code.__code__.co_firstlineno + 1
    said = rf"mistakes.py, line {line}: this \w+ was never .*, 0 ms after opening"
    with pytest.raises(casino.RunError, match=said):
        rows_of(scenario)


def test_a_forgotten_wait_is_dated_by_when_it_was_made():
    def forgets_later(floor):
        yield floor.wait("10min")
        floor.wait("5min")

    with pytest.raises(casino.RunError, match="at 00:10.*, 600,000 ms after opening"):
        rows_of(with_process(forgets_later))


def test_a_move_may_come_too_late_to_be_made():
    def restless(player):
        yield 1000
        yield player.move("t")

    assert len(rows_of(one_table("european_roulette", behaviour=restless, rounds=1))["wagers"]) == 1


def test_a_wait_may_be_kept_combined_polled_or_given_a_callback():
    def careful(floor):
        later, polled, never_reached = floor.wait("20min"), floor.wait("3min"), floor.wait("9h")
        floor.wait("1min").callbacks.append(lambda _: floor.record("called", 1))
        while not polled.processed:
            yield floor.wait("1min") | floor.wait("2min")
        yield later
        floor.record("later", floor.env.now / 60_000)
        yield floor.wait("8h")
        yield never_reached

    assert [row["value"] for row in rows_of(with_process(careful))["records"]] == [1, 20]


def odds_of(rule):
    return casino.odds(casino.Game("g", rule, {"spin": lambda won: f"{won} for 1"}))


@pytest.mark.parametrize("coins_needed", [2, 5, 10**6])
def test_a_rule_that_remembers_is_refused(coins_needed):
    meter = {"coins": 0}

    def collect():
        meter["coins"] += 1
        return 20 if meter["coins"] % coins_needed == 0 else 0

    with pytest.raises(casino.ScenarioError, match="remembers nothing between rounds"):
        odds_of(lambda chance: collect() if chance.roll(10) == 1 else 1)


OWN, OWN_NUMPY = random.Random(1), np.random.default_rng(1)


@pytest.mark.parametrize(
    "elsewhere",
    [
        lambda: random.random(),
        lambda: np.random.random(),
        lambda: OWN.random(),
        lambda: OWN_NUMPY.random(),
        lambda: np.random.default_rng().random(),
        lambda: int.from_bytes(os.urandom(6)) / 2**48,
    ],
)
def test_a_rule_that_draws_from_elsewhere_is_refused(elsewhere):
    with pytest.raises(casino.ScenarioError, match="all its randomness from `chance`"):
        odds_of(lambda chance: 10 if elsewhere() < 1e-9 else chance.roll(2) - 1)


def test_a_rule_may_keep_what_it_has_worked_out():
    known, half = {}, cache(lambda roll: roll // 2)

    def rule(chance):
        roll = chance.roll(4)
        return known.setdefault(roll, half(roll))

    assert odds_of(rule).bets["spin"].rtp == 1

"""Machines that play ahead on the calendar give the rows of SimPy, which plays spin by spin."""

import random
from collections import Counter

import pytest
from floors import GAMES
from helpers import one_table, played, prizes
from hypothesis import given, settings
from hypothesis import strategies as st

from casino.auditing.run import audit
from casino.engines.calendar import engine

MACHINES = GAMES | {
    "generous": prizes(x2="1/2", x9="1/50"),  # the house keeps reaching new lows
    "wild": prizes(x1="1/3", x60="1/100"),
    "thirds": {"kind": "prizes", "stake": 3, "prizes": {"1": "1/4", "7": "1/3"}},
}
BETS = {"french": "red", "orchard": "coins_3"}


def machine_floor(pick):
    """A floor of flat bettors at machines. On a brief one, most events share their instant."""
    is_brief = pick(True, False)
    tick_ms = 1 if is_brief else pick(20_000, 30_011)

    def ticks(*counts):
        return f"{pick(*counts) * tick_ms}ms"

    def by_clock(*values):
        if is_brief or pick(True, False):
            return values[0]
        return {"00:00": values[0], "00:40": pick(*values), "01:10": pick(*values)}

    tables = {}
    for name in "tuvw"[: pick(1, 2, 3, 4)]:
        game = pick("coin", "generous", "wild", "thirds", "video", "french", "orchard")
        tables[name] = {
            "game": game,
            "count": by_clock(pick(1, 3, 5), 2, 0, 6),
            "seats": pick(1, 2) if game == "french" else 1,
            "pace": ticks(1, 2, 2, 3, 4, 6),
            "min_bet": by_clock(0, 2, 7),
            "max_bet": by_clock(50, 7, 8),
            "jackpot": pick(None, None, "lucky", "top" if game == "wild" else None),
        }
    meters = {
        "lucky": {"seed": 40, "contribution": "3.3%", "chance": "1 in 150"},
        "top": {"seed": 5, "contribution": "10%", "won_by": "top_award"},
    }
    used = {table["jackpot"] for table in tables.values()}
    bets = {name: BETS.get(table["game"], "spin") for name, table in tables.items()}
    groups = {
        name: {
            "count": pick(0, 2, 7),
            "arrivals": pick("60/s", "200/s") if is_brief else pick("3/h", "12/h"),
            "table": list(tables),
            "then": pick(None, {pick(*tables): "60%", "leave": "40%"}),
            "at": {table: {"bets": bet} for table, bet in bets.items()},
            "bankroll": pick(40, 300, {"uniform": [20, 900]}),
            "stake": pick(3, 3, 6, "1.37", {"uniform": [1, 9]}, {"strategy": "paroli", "base": 3}),
            "buy_in": pick(None, 20),
            "rounds": pick(None, None, 7, 400),
            "stay": pick(ticks(30, 60, 700), {"exponential": ticks(50)}),
            "win_goal": pick(None, 50),
            "stop_loss": pick(None, None, 35),
            "patience": ticks(0, 5),
            "comps": pick(None, "20%"),
            "loss_rebate": pick(None, None, "10%"),
        }
        for name in "ab"[: pick(1, 2)]
    }
    return {
        "seed": pick(*range(1000)),
        "duration": "400ms" if is_brief else pick("150min", "4h"),
        "warm_up": pick("0s", "0s", "50ms" if is_brief else "1h"),
        "house": {
            "bankroll": pick(None, None, 100, 400),
            "cashiers": 1,
            "service": pick(None, ticks(1, 2), {"exponential": ticks(1)}),
        },
        "games": MACHINES,
        "jackpots": {name: meter for name, meter in meters.items() if name in used},
        "tables": tables,
        "players": groups,
    }


def with_secret_points(scenario, pick):
    """The same floor, on which most pits feed one of two jackpots that must hit."""
    meters = {
        "mini": {"seed": pick(0, 5), "contribution": "3.3%", "must_hit_by": pick("5.20", 8, 30)},
        "major": {"seed": 40, "meter": pick(40, 59), "contribution": "1/30", "must_hit_by": 60},
    }
    tables, pace = scenario["tables"], scenario["tables"]["t"]["pace"]
    for table in tables.values():
        table["jackpot"] = pick("mini", "mini", "major", table["jackpot"])
        table["pace"] = pick(pace, pace, table["pace"])  # only a meter of one pace is played ahead
    used = {table["jackpot"] for table in tables.values()}
    meters |= scenario["jackpots"]
    return scenario | {"jackpots": {name: keys for name, keys in meters.items() if name in used}}


def same_unlogged_rows(scenario, replications=range(2)):
    slow, fast = (
        played(name, scenario, replications, logged=False).results
        for name in ("simpy_floor", "calendar")
    )
    assert len(slow["runs"]) == len(replications)
    assert slow == fast
    return slow


@pytest.mark.long
@settings(max_examples=250)
@given(st.randoms(use_true_random=True), st.integers(0, 10**6))
def test_playing_ahead_gives_the_rows_of_any_floor_of_machines(chance, first):
    same_unlogged_rows(machine_floor(lambda *items: chance.choice(items)), range(first, first + 2))


@pytest.mark.long
@settings(max_examples=120)
@given(st.randoms(use_true_random=True), st.integers(0, 10**6))
def test_playing_ahead_gives_the_rows_of_any_floor_with_secret_points(chance, first):
    def pick(*items):
        return chance.choice(items)

    same_unlogged_rows(with_secret_points(machine_floor(pick), pick), range(first, first + 2))


@pytest.mark.long
@pytest.mark.parametrize("number", range(25))
def test_the_audit_passes_floors_with_secret_points(run, number):
    chance = random.Random(number)

    def pick(*items):
        return chance.choice(items)

    scenario = with_secret_points(machine_floor(pick), pick)
    assert audit(run(scenario, replications=4, engine="fast").path).fault is None


@pytest.mark.parametrize("game", ["tight", "generous"])
def test_the_spin_that_reaches_a_secret_point_cuts_its_stretch_short(game):
    """A winner reaches their goal and leaves. A tight machine keeps the house far from its low."""
    scenario = {
        "seed": 3,
        "duration": "3h",
        "games": MACHINES | {"tight": prizes(x1="1/4", x9="1/30")},
        "jackpots": {"j": {"seed": 200, "contribution": "3.3%", "must_hit_by": 260}},
        "tables": {"t": {"game": game, "count": 5, "pace": "9s", "jackpot": "j"}},
        "players": {"p": {"arrivals": "20/h", "bankroll": 900, "stake": 3, "win_goal": 120}},
    }
    assert all(run["jackpot_cents"] > 100_000 for run in same_unlogged_rows(scenario)["runs"])


@pytest.mark.long
def test_a_jackpot_a_ruin_and_a_new_limit_in_mid_stretch_leave_the_rows_alike():
    seen = Counter()
    for number in range(14):
        uniform = random.Random(number).random
        scenario = machine_floor(lambda *items, at=uniform: items[int(at() * len(items))])
        rows = same_unlogged_rows(scenario)
        seen["jackpot"] += any(run["jackpot_cents"] for run in rows["runs"])
        seen["ruin"] += any(run["house_broke"] for run in rows["runs"])
        seen["limit"] += any(isinstance(t["min_bet"], dict) for t in scenario["tables"].values())
    assert min(seen.values()) >= 2


@pytest.mark.parametrize(("logged", "spins"), [(False, 99), (True, 0)])
def test_all_but_the_last_spin_are_played_ahead_unless_they_are_logged(monkeypatch, logged, spins):
    floors, add_machines = [], engine._add_machines

    def add_and_watch(floor, ahead):
        add_machines(floor, ahead)
        floor.wins[:] = 0
        floors.append(floor)

    monkeypatch.setattr(engine, "_add_machines", add_and_watch)
    played("calendar", one_table(prizes(x3=1), rounds=100), range(1), logged)
    assert list(floors[0].wins).count(-2000) == spins


@pytest.mark.long_after(1)
@pytest.mark.parametrize("seed", range(12))
def test_a_house_that_is_well_ahead_and_then_falls_keeps_its_true_low(seed):
    """The machines lift the house clear of its low, and later a generous table pulls it down."""
    tables = {
        "a": {"game": "coin", "count": 3, "pace": "20s", "jackpot": "lucky"},
        "b": {"game": "tight", "count": 4, "pace": "30s"},
        "c": {"game": "gift", "opens": "03:00", "seats": 2, "pace": "70s"},
    }
    guests = {"bankroll": 10**5, "stake": 5}
    scenario = {
        "seed": seed,
        "duration": "7h",
        "house": {"bankroll": 900 if seed % 2 else None},
        "games": MACHINES | {"tight": prizes(x1="1/4", x9="1/30"), "gift": prizes(x20="1/2")},
        "jackpots": {"lucky": {"seed": 40, "contribution": "3.3%", "chance": "1 in 150"}},
        "tables": tables,
        "players": {
            "a": guests | {"table": "a", "count": 3},
            "b": guests | {"table": "b", "arrivals": "6/h", "stay": "40min"},
            "c": guests | {"table": "c", "count": 2},
        },
    }
    rows = same_unlogged_rows(scenario, range(1))
    assert sum(hour["win_cents"] for hour in rows["hours"] if hour["hour"] < 3) > 100_000
    assert rows["runs"][0]["lowest_cents"] < -50_000

"""The audit of floors that start full: honest ones, and faults in how their guests are placed."""

import re
from random import Random

import pandas as pd
import pytest
from floors import numbered_floor
from helpers import one_table, prizes, rewrite
from layout_floors import layout_floor
from week_floors import week_floor

from casino.auditing.run import audit
from casino.floor import visits
from casino.store import reading

logged_or_not = pytest.mark.parametrize("log", ["all", 0])
BUSY = one_table(
    "european_roulette", {"count": 2, "seats": 3}, count=2, arrivals="15/h", stay="30min",
    patience="10min", bankroll=400, buy_in=50, bets="red", loss_rebate="10%",
) | {"duration": "1h", "warm_up": "2h"}  # fmt: skip


def warmed_up(make, number):
    """A generated floor with a warm-up, and with meters that start above their seeds."""
    scenario, pick = make(number), Random(number)
    if any("arrivals" in group for group in scenario["players"].values()):
        is_brief = scenario["duration"].endswith("ms")
        scenario["warm_up"] = pick.choice(["7ms", "60ms"] if is_brief else ["10min", "1h", "3h"])
    for jackpot in scenario.get("jackpots", {}).values():
        jackpot["meter"] = pick.choice([20, "333.33"])
    return scenario


@pytest.mark.long
@pytest.mark.parametrize("make", [week_floor, layout_floor, numbered_floor])
@pytest.mark.parametrize("first", [100, 115])
def test_honest_floors_pass_with_a_log_and_without(run, monkeypatch, make, first):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 211)
    carried_over = 0
    for number in range(first, first + 15):
        results = run(warmed_up(make, number), seed=number, replications=2, engine="events")
        found = audit(results.path)
        assert found.fault is None, number
        assert (found.coverage.logged, found.coverage.unlogged) == (1, 1)
        carried_over += (pd.read_parquet(results.path / "players").arrived_ms < 0).sum()
    assert carried_over > 10


@logged_or_not
def test_machines_may_open_and_close_in_any_order(run, log):
    count = {"00:00": 6, "00:40": 2, "01:30": 5, "02:10": 1}
    scenario = one_table(prizes(x2="45%"), {"count": count}, arrivals="6/h", stay="20min")
    results = run(
        scenario | {"duration": "3h", "warm_up": "1h"}, replications=8, log=log, engine="events"
    )
    assert results.hours().query("hour == 2 and open_ms == 3_600_000").table.nunique() > 1
    assert audit(results.path).fault is None


def fault_after(run, table, change, log="all"):
    folder = run(BUSY, log=log, engine="events").path
    assert audit(folder).fault is None
    rewrite(folder, table, change)
    return audit(folder).fault or ""


PLACED = "event == 'arrive' and amount_cents > 0"


@pytest.mark.parametrize(
    ("table", "among", "column", "more", "fault"),
    [
        ("events", PLACED, "amount_cents", -1, "chips|buy-in|cashed out"),
        ("events", PLACED, "amount_cents", 1, "cashed out"),
        ("events", "event == 'arrive' and time_ms > 0", "amount_cents", 1, "does not fit"),
        ("players", "arrived_ms < 0", "start_cents", 1, "balance_cents is|rebate_cents is"),
        ("players", "player == 1", "arrived_ms", -3_600_000, "arrived later than"),
        ("players", "player == 0", "arrived_ms", -7_200_000, "before any warm-up"),
        ("players", "arrived_ms < 0 and rounds > 0", "waited_ms", 1, "waited_ms is"),
    ],
)
def test_a_guest_who_is_placed_wrongly(run, table, among, column, more, fault):
    def change(rows):
        rows.loc[rows.query(among).index[0], column] += more
        return rows

    assert re.search(fault, fault_after(run, table, change))


def test_a_guest_from_the_warm_up_must_be_there_at_the_start(run):
    def all_early(players):
        return players.assign(arrived_ms=-1)

    assert "arrived_ms is -1, but the events give" in fault_after(run, "players", all_early)


@logged_or_not
def test_they_are_not_counted_among_the_visits(run, monkeypatch, log):
    honest = visits.carry_on

    def counted(floor, player):
        honest(floor, player)
        floor.totals.visits += 1

    monkeypatch.setattr(visits, "carry_on", counted)
    assert "): visits is" in audit(run(BUSY, log=log, engine="events").path).fault


@pytest.mark.parametrize(
    ("field", "log", "fault"),
    [
        ("wallet", "all", "chips|buy-in|cashed out"),
        ("account.new_chips", "all", "drop_cents is"),
        ("visit.start_cents", "all", "balance_cents is"),
        ("visit.start_cents", 0, "win_cents at"),
        ("account.handle", 0, "handle_cents at"),
        ("account.correction", 0, "expected_cents is"),
        ("visit.rebate_cents", 0, "rebate_cents at"),
    ],
)
def test_what_leaks_from_the_warm_up_into_the_period(run, monkeypatch, field, log, fault):
    honest = visits.carry_on

    def leaky(floor, player):
        honest(floor, player)
        part, _, name = field.rpartition(".")
        record = getattr(player, part) if part else player
        setattr(record, name, getattr(record, name) + 100)

    monkeypatch.setattr(visits, "carry_on", leaky)
    assert re.search(fault, audit(run(BUSY, log=log, engine="events").path).fault)

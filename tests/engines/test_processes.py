import pytest
import simpy
from floors import numbered_floor
from helpers import one_table, played, rewrite
from week_floors import week_floor

import casino
from casino.scenario.loading import load_scenario

MINUTE, HOUR = 60_000, 3_600_000


def evening(table, seats=3, **top):
    table = {"seats": seats, "pace": "1min", "cost_per_hour": 40, "min_bet": 5, **table}
    scenario = one_table(
        "european_roulette", table, count=5, arrivals="20/h", stay="30min", patience="20min"
    )
    return scenario | {"seed": 1, "duration": "4h", **top}


@pytest.mark.parametrize("seats", [1, 3])
@pytest.mark.parametrize("counts", [(1, 4, 0, 2), (3, 1, 5, 2), (0, 2, 1, 3)])
def test_a_process_by_the_clock_gives_the_rows_of_that_schedule(counts, seats):
    minimums = 5, 25, 10, 50

    def by_the_clock(floor):
        for count, minimum in zip(counts, minimums, strict=True):
            floor.pits["t"].min_bet_cents, floor.pits["t"].count = 100 * minimum, count
            yield floor.env.timeout(HOUR)

    times = [f"0{hour}:00" for hour in range(4)]
    schedule = {
        "count": dict(zip(times, counts, strict=True)),
        "min_bet": dict(zip(times, minimums, strict=True)),
    }
    first, second = (
        played("simpy_floor", scenario).results
        for scenario in (
            evening(schedule, seats),
            evening({"count": counts[0]}, seats, processes=[by_the_clock]),
        )
    )
    assert len(first["wagers"]) > 200 and first == second


def watcher(floor, every_ms: int = MINUTE):
    for _ in range(300):
        floor.record("win", floor.win_cents)
        for name, pit in floor.pits.items():
            for figure in ("queue", "seated", "wagers", "win_cents"):
                floor.record(f"{name} {figure}", getattr(pit, figure))
        floor.random.random()
        yield floor.env.timeout(every_ms)


@pytest.mark.long
def test_a_process_that_only_watches_changes_nothing():
    for scenario in (*map(numbered_floor, range(1, 40, 2)), *map(week_floor, range(20))):
        every_ms = 1 if "ms" in str(scenario["duration"]) else MINUTE
        process = {"function": watcher, "every_ms": every_ms}
        if not all(pit.most_tables for pit in load_scenario(scenario).cases[0].pits):
            process["may_open"] = False  # or guests would wait for a pit that has no tables
        plain, watched = (
            played("simpy_floor", each, range(1)).results
            for each in (scenario, scenario | {"processes": process})
        )
        assert watched["records"] and plain == watched | {"records": []}


def test_the_view_is_true_at_every_instant(run):
    results = run(evening({"count": {"00:00": 0, "00:10": 2, "02:00": 1}}, processes=[watcher]))
    wagers, events = results.wagers(), results.events().query("player >= 0")
    seen = results.records().pivot(index="time_ms", columns="name", values="value")
    assert len(seen) == 240 and seen["t queue"].max() > 5
    for time, row in seen.iloc[1:].iterrows():
        settled = wagers[wagers.time_ms < time]
        latest = events[events.time_ms < time].groupby("player").event.last()
        win = (settled.stake_cents - settled.payout_cents).sum()
        assert (row["win"], row["t win_cents"], row["t wagers"]) == (win, win, len(settled))
        assert row["t queue"] == (latest == "queue").sum()
        assert row["t seated"] == latest.isin(["sit", "buy_in"]).sum()


def test_admitted_guests_leave_the_others_their_draws(run):
    def bus(floor):
        yield floor.wait("1h")
        floor.admit("p", 3)

    settings = {"players.p.bankroll": {"uniform": [100, 900]}}
    plain, more = (
        run(evening({}, **top), set=settings).players() for top in ({}, {"processes": bus})
    )
    invited = more.arrived_ms == HOUR
    assert invited.sum() == 3 and list(more.start_cents[~invited]) == list(plain.start_cents)


def test_processes_may_use_all_of_simpy(run):
    def repairs(floor):
        fitter = simpy.Resource(floor.env, 1)

        def repair():
            with fitter.request() as turn:
                yield turn
                yield floor.wait("20min") | floor.env.event()
            floor.record("mended", floor.env.now / MINUTE)

        yield floor.env.all_of([floor.env.process(repair()) for _ in range(20)])

    assert list(run(evening({}, processes=[repairs]), log=0).records().value) == list(
        range(20, 240, 20)
    )


@pytest.mark.long
def test_a_table_may_open_many_times_in_an_hour(run):
    def fidget(floor):
        while True:
            yield floor.wait("90s")
            floor.pits["t"].count = 3 - floor.pits["t"].count

    results = run(evening({"count": 1}, processes=[fidget]), replications=2)
    assert results.hours(replication=1).open_ms.sum() == 6 * HOUR and casino.audit(results).ok
    figures = results.tables().iloc[0]
    assert figures.win_per_unit_per_day == figures.win / 2
    with pytest.raises(casino.RunError, match="would overrule any roster"):
        casino.staff(evening({}, processes=[fidget]))


def test_the_audit_holds_bets_to_the_limits_that_a_process_set(run):
    def dearer(floor):
        yield floor.wait("1h")
        floor.pits["t"].min_bet_cents = 2000

    folder = run(evening({}, processes=[dearer])).path
    assert casino.audit(folder).ok
    rewrite(
        folder,
        "events",
        lambda rows: rows.assign(amount_cents=rows.amount_cents + (rows.event == "min_bet")),
    )
    assert "outside the table's limits" in casino.audit(folder).fault

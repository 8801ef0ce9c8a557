"""Guests who found their game closed, apart from those who found it full."""

import re

import pytest
from helpers import one_table, rewrite

from casino.auditing.run import audit
from casino.report.chapters import guests
from casino.store import reading

HOUR = 3_600_000


def late_table(**players):
    """One seat that is open for the middle two hours of four, and a dear one open throughout."""
    table = {"seats": 1, "opens": "01:00", "closes": "03:00", "min_bet": 5}
    guests = {"count": 0, "arrivals": "20/h", "stay": "15min", "patience": "10min", **players}
    scenario = one_table("prime", table, **guests) | {"duration": "4h"}
    scenario["tables"]["dear"] = {"game": "prime", "seats": 1, "min_bet": 100}
    scenario["players"]["p"]["table"] = ["t", "dear"]
    return scenario


@pytest.mark.parametrize("engine", ["events", "fast"])
def test_it_is_set_for_those_who_never_saw_their_table_open(run, monkeypatch, engine):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 37)
    results = run(late_table(), replications=6, engine=engine)
    visits, runs = results.players(), results.runs()
    closed = (visits.arrived_ms + 600_000 < HOUR) | (visits.arrived_ms >= 3 * HOUR)
    full = (visits.reason == "no_seat") & ~closed
    assert closed.any() and full.any() and visits.found_closed.equals(closed)
    assert (visits.reason[closed] == "no_seat").all()
    assert list(runs.found_closed) == list(closed.groupby(visits.replication).sum())
    assert len(results.players(found_closed=True)) == closed.sum()
    queues = results.queues().loc[0]
    assert (queues.found_closed, queues.found_full) == pytest.approx((closed.mean(), full.mean()))
    assert queues.turned_away == pytest.approx(closed.mean() + full.mean())
    assert re.search(
        rf"game full +{full.mean():.1%}.*\n.*game closed +{closed.mean():.1%}", repr(results)
    )
    assert guests.endings_by_group(results._facts.cases[0])["p"]["game closed"] == closed.sum()


def test_a_kind_with_no_tables_is_closed(run):
    results = run(one_table("prime", {"count": 0}, count=3, rounds=1))
    assert results.players().found_closed.all()
    assert re.search("game closed +all 3 visits", repr(results))


@pytest.mark.long_after(3)
@pytest.mark.parametrize(
    ("who", "fault"),
    [
        ("found_closed", "none of their tables was open"),
        ("reason == 'no_seat' and not found_closed", "one of their tables was open"),
        ("rounds > 0", "not as a turn-away"),
    ],
)
@pytest.mark.parametrize("log", ["all", 0])
def test_the_audit_finds_one_wrong_flag(run, who, fault, log):
    def flipped(visits):
        visits.loc[visits.query(who).index[-1], "found_closed"] ^= True
        return visits

    folder = run(late_table(), replications=2, log=log).path
    assert audit(folder).fault is None
    rewrite(folder, "players", flipped)
    assert fault in audit(folder).fault


def test_the_audit_allows_for_stakes_that_it_cannot_know(run):
    results = run(late_table(stake={"choice": {10: 1, 100: 1}}), replications=3)
    late = results.players(reason="no_seat").query(f"arrived_ms >= {3 * HOUR}")
    assert set(late.found_closed) == {True, False} and audit(results.path).fault is None


def test_the_audit_checks_the_count_and_that_all_parts_have_the_column(run):
    folder = run(late_table(), replications=2).path
    rewrite(folder, "runs", lambda runs: runs.assign(found_closed=runs.found_closed + 1))
    assert re.search(r"found_closed is \d+, but the visits give", audit(folder).fault)
    rewrite(folder, "runs", lambda runs: runs.drop(columns="found_closed"))
    assert "lacks the column found_closed" in audit(folder).fault

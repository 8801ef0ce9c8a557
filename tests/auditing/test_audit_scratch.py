"""Neither the size of a window nor keeping the arrays in files may change a verdict."""

import errno
import os
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from floors import numbered_floor
from helpers import one_table, rewrite
from layout_floors import layout_floor
from week_floors import week_floor

from casino.auditing import scratch
from casino.auditing.run import audit
from casino.store import reading

WINDOW = 3
MOVERS = one_table(
    "european_roulette", {"count": {"00:00": 2, "02:00": 1}, "seats": 3}, arrivals="6/h",
    stay="10min", bankroll=400, buy_in=50, bets="red", comps="20%", loss_rebate="10%",
    then={"t": 1, "leave": 1},
) | {"duration": "4h", "warm_up": "0s"}  # fmt: skip
del MOVERS["players"]["p"]["count"]
ALTERED = {
    "players": ["player", "arrived_ms", "sittings", "rounds", "end_cents", "comps_cents"],
    "hours": ["hour", "open_ms", "seat_ms", "rebate_cents", "comps_cents", "expected_cents"],
    "events": ["player", "time_ms", "amount_cents"],
    "runs": ["lowest_cents"],
}


@pytest.fixture
def fault_in(monkeypatch):
    """Audit a run as usual and then in tiny windows, and return the fault that both find."""

    def fault_in(folder):
        usual = audit(folder)
        with monkeypatch.context() as tiny:
            tiny.setattr(scratch, "WINDOW", WINDOW)
            tiny.setattr(scratch, "MOST_IN_MEMORY", 0)
            windowed = audit(folder)
        assert (windowed.fault, windowed.coverage) == (usual.fault, usual.coverage)
        return usual.fault

    monkeypatch.setattr(reading, "BLOCK_ROWS", 211)
    return fault_in


def altered(folder, table, column, value, where):
    """Return a copy of a run in which the rows that match the query have this expression."""
    copy = folder.with_name("altered")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(folder, copy)

    def change(rows):
        rows = rows.assign(**{column: rows[column].mask(rows.eval(where), rows.eval(value))})
        if (table, column) == ("players", "player"):  # else `person_id` would give it away at once
            rows["person_id"] = -1 - rows["player"]
        return rows

    rewrite(copy, table, change)
    return copy


@pytest.mark.long_after(1)
@pytest.mark.parametrize("number", range(200, 206))
@pytest.mark.parametrize("make", [week_floor, layout_floor, numbered_floor])
def test_generated_floors_get_the_same_verdicts(run, fault_in, make, number):
    folder = run(make(number), seed=number, replications=3, log=2, engine="events").path
    assert fault_in(folder) is None
    pick = Random(number)
    for table, columns in ALTERED.items():
        column, where = pick.choice(columns), f"index == {pick.randrange(2 * WINDOW)}"
        fault_in(altered(folder, table, column, f"{column} + 1", where))


@pytest.mark.long_after(1)
@pytest.mark.parametrize("at", [WINDOW - 1, WINDOW])  # the last of a window, and the next's first
@pytest.mark.parametrize(
    ("table", "column", "value", "key", "fault"),
    [
        ("players", "player", "player + 1", "player", "no visit has this player"),
        ("players", "player", "-1 - player", "player", "number is negative"),
        ("players", "player", "player + 2**50", "player", "rows are missing"),
        ("players", "sittings", "sittings + 2**50", "player", "do not show them sit down"),
        ("players", "end_cents", "end_cents + 1", "player", "end_cents is|rebate_cents is"),
        ("hours", "wagers", "wagers + 1", "hour", "wagers at"),
    ],
)
def test_a_fault_at_the_edge_of_a_window(run, fault_in, at, table, column, value, key, fault):
    folder = run(MOVERS, engine="events").path
    found = fault_in(altered(folder, table, column, value, f"{key} == {at}"))
    assert any(each in found for each in fault.split("|"))


def test_players_who_are_out_of_order_across_an_edge(run, fault_in):
    swapped, both = f"{2 * WINDOW - 1} - player", f"player in [{WINDOW - 1}, {WINDOW}]"
    folder = altered(run(MOVERS, engine="events").path, "players", "player", swapped, both)
    assert f"player {WINDOW - 1} arrived later" in fault_in(folder)


def test_a_visit_that_claims_too_few_sittings(run, fault_in):
    folder = run(MOVERS, engine="events").path
    assert pd.read_parquet(folder / "players").sittings.max() > WINDOW
    fewer = altered(folder, "players", "sittings", "sittings - 1", f"sittings > {WINDOW}")
    assert "do not show them sit down" in fault_in(fewer)


@pytest.mark.long_after(2)
@pytest.mark.parametrize("hour", [WINDOW - 1, WINDOW])
@pytest.mark.parametrize("log", [0, 1])
def test_an_hour_that_is_missing_at_an_edge(run, fault_in, log, hour):
    steady = one_table("european_roulette", rounds=3) | {"duration": "5h"}
    for scenario, fault in ((steady, "but that row is missing"), (MOVERS, "open_ms at|wagers at")):
        folder = run(scenario, log=log, engine="events").path
        rewrite(folder, "hours", lambda hours: hours[hours.hour != hour])
        found = fault_in(folder)
        assert f"hour {hour}" in found and any(each in found for each in fault.split("|"))


@pytest.mark.long_after(1)
@pytest.mark.parametrize("version", [1, 2, 3])
def test_runs_of_every_format(fault_in, version):
    assert fault_in(Path(__file__).parents[1] / "data" / f"run_format_{version}") is None


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_file_has_no_name_and_only_a_window_of_it_is_in_memory(tmp_path, monkeypatch):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    space, before = scratch.Scratch(), resident()
    numbers = space.zeros(4_000_000)
    for window in space.windows(len(numbers)):
        numbers[window] = window
    assert resident() - before < numbers.nbytes / 4
    assert numbers.sum() == 4_000_000 * 3_999_999 // 2 and not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reserves the room")
def test_a_full_disk_is_not_a_fault_of_the_run(run, cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    folder = run(MOVERS, engine="events").path
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    monkeypatch.setattr(os, "posix_fallocate", full)
    with pytest.raises(OSError, match="Set TMPDIR"):
        audit(folder)
    assert "TMPDIR" in cli("audit", folder).err

"""A run stored in format version 1. Every later release must open it whole, and never edits it."""

import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from helpers import DATA, same_rows

import casino

STORED = DATA / "run_format_1"
TABLES = ("wagers", "events", "players", "hours", "runs")
GOLDEN = pd.read_csv(DATA / "golden_log.csv", dtype={"outcome": str})


def test_it_opens_whole():
    results = casino.load(STORED)
    wagers = results.wagers().drop(columns="tables.wheel.min_bet")  # swept, and so not stored
    pd.testing.assert_frame_equal(wagers, GOLDEN.assign(initial_cents=GOLDEN.stake_cents))
    assert (
        len(results.runs()) == 6
        and results.hours().win_cents.sum() == results.runs().win_cents.sum()
    )
    assert round(100 * results.house_earnings().iloc[-1]) == results.runs().win_cents[0]


def test_its_seed_still_gives_the_golden_log(run):
    """Its list of pits then had equal weights."""
    weights = dict.fromkeys(["dice", "slots", "reels", "video", "cards"], 1)
    again = run(DATA / "format_1.yaml", seed=None, set={"players.regulars.table": weights})
    pd.testing.assert_frame_equal(again.wagers()[list(GOLDEN)], GOLDEN)
    for table in TABLES:
        old, new = (pd.read_parquet(folder / table) for folder in (STORED, again.path))
        assert list(new)[: len(old.columns)] == list(old)
        shared = old.columns.drop("engine", errors="ignore")
        pd.testing.assert_frame_equal(new[shared], old[shared], check_exact=True)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "command",
    [
        "audit",
        "report",
        "compare",
        "export --to mat",
        "export --to csv",
        "export --to xlsx",
        "replay --replication 2 --case 1 --no-report",
    ],
)
def test_every_command_works_on_it(cli, command):
    assert cli(*command.split(), shutil.copytree(STORED, "old")).status == 0


def test_it_does_without_found_closed():
    results = casino.load(STORED)
    for table in ("players", "runs"):
        stored = pd.read_parquet(STORED / table)
        pd.testing.assert_frame_equal(getattr(results, table)()[list(stored)], stored)
    assert results.rounds().empty and "outcome" in results.rounds() and results.layouts().empty
    assert "found_closed" not in next(results.batches("players"))
    assert "turned_away" in results.queues() and "found_closed" not in results.queues()
    assert "Turned away, game full or closed" in repr(results)
    with pytest.raises(casino.ScenarioError, match="players has no column 'found_closed'"):
        results.players(found_closed=True)


@pytest.mark.long
@pytest.mark.parametrize("lost", ["players/000000*", "runs/000003*", "hours/00000[012]*"])
def test_a_repair_keeps_its_columns(cli, lost):
    folder = Path(shutil.copytree(STORED, "old"))
    for part in folder.glob(lost):
        part.unlink()
    assert cli("run", DATA / "format_1.yaml", "--out", folder, "--resume").status == 0
    for table in TABLES:
        released = pq.read_schema(next((STORED / table).iterdir()))
        assert all(pq.read_schema(part) == released for part in (folder / table).iterdir())
    same_rows(folder, STORED, TABLES)
    assert {path.name for path in folder.iterdir() if path.is_dir()} <= {*TABLES, "figures"}
    assert cli("audit", folder).status == 0
    assert len(casino.load(folder).players(group="regulars", replication=[0, 2])) == 20


@pytest.mark.parametrize("stray", ["._000000-000000.parquet", ".DS_Store"])
def test_what_macos_leaves_in_a_table_is_ignored(cli, stray):
    folder = Path(shutil.copytree(STORED, "old"))
    for table in TABLES:
        (folder / table / stray).write_bytes(b"\0\5\26\7")
    pd.testing.assert_frame_equal(casino.load(folder).wagers()[list(GOLDEN)], GOLDEN)
    assert cli("audit", folder).status == 0

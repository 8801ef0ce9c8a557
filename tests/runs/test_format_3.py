"""A run stored in format version 3. Every later release must open it whole, and never edits it."""

import shutil

import pandas as pd
import pytest
from helpers import DATA

import casino

STORED = DATA / "run_format_3"
TABLES = ("wagers", "events", "players", "hours", "runs", "rounds", "layouts", "records")


@pytest.mark.parametrize("table", TABLES[:-1])
def test_it_opens_whole(table):
    stored = pd.read_parquet(STORED / table)
    assert len(stored)
    pd.testing.assert_frame_equal(getattr(casino.load(STORED), table)()[list(stored)], stored)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_its_seed_still_gives_its_rows(run):
    """Blackjack's theoretical win is a float, whose last digits may depend on the processor."""
    again = run(DATA / "format_3.yaml", seed=None, engine="events")
    for table in TABLES:
        old, new = (pd.read_parquet(folder / table) for folder in (STORED, again.path))
        pd.testing.assert_frame_equal(new[list(old)], old, rtol=1e-8)


@pytest.mark.parametrize(
    "command", ["audit", "report", "export --to csv", "replay --replication 0 --no-report"]
)
def test_every_command_works_on_it(cli, command):
    assert cli(*command.split(), shutil.copytree(STORED, "old")).status == 0


def test_it_has_what_is_new_in_its_format():
    hours, players = (pd.read_parquet(STORED / table) for table in ("hours", "players"))
    assert (players.arrived_ms < 0).any() and hours.hold.isna().any()
    assert hours.meter_cents.any() and hours.jackpot_cents.any()
    assert (hours.expected_cents != hours.theo_cents).any()
    assert (hours.expected_rebate_cents != hours.rebate_cents).any()

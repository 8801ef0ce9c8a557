"""Runs stored in formats 2 and 3. Every later release opens them whole, and never edits them."""

import shutil

import pandas as pd
import pytest
from helpers import DATA

import casino

TABLES = ("wagers", "events", "players", "hours", "runs", "rounds", "layouts", "records")


@pytest.fixture(params=[2, 3])
def version(request):
    return request.param


@pytest.fixture
def folder(version):
    return DATA / f"run_format_{version}"


@pytest.mark.long_after(5)
@pytest.mark.parametrize("table", TABLES[:-1])
def test_it_opens_whole(folder, table):
    stored = pd.read_parquet(folder / table)
    assert len(stored)
    pd.testing.assert_frame_equal(getattr(casino.load(folder), table)()[list(stored)], stored)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_its_seed_still_gives_its_rows(run, version, folder):
    """Blackjack's theoretical win is a float, whose last digits may depend on the processor."""
    again = run(DATA / f"format_{version}.yaml", seed=None, engine="events")
    for table in TABLES:
        old, new = (pd.read_parquet(each / table) for each in (folder, again.path))
        pd.testing.assert_frame_equal(new[list(old)], old, rtol=1e-8)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "command", ["audit", "report", "export --to csv", "replay --replication 0 --no-report"]
)
def test_every_command_works_on_it(cli, folder, command):
    assert cli(*command.split(), shutil.copytree(folder, "old")).status == 0


def test_the_run_in_format_3_has_what_is_new_in_it():
    hours, players = (
        pd.read_parquet(DATA / "run_format_3" / table) for table in ("hours", "players")
    )
    assert (players.arrived_ms < 0).any() and hours.hold.isna().any()
    assert hours.meter_cents.any() and hours.jackpot_cents.any()
    assert (hours.expected_cents != hours.theo_cents).any()
    assert (hours.expected_rebate_cents != hours.rebate_cents).any()

"""A run stored in format version 1. Every later release must open it whole, and never edits it."""

import shutil

import pandas as pd
import pytest
from helpers import DATA, same_rows

import casino

STORED = DATA / "run_format_1"
GOLDEN = pd.read_csv(DATA / "golden_log.csv", dtype={"outcome": str})


def test_it_opens_whole():
    results = casino.load(STORED)
    pd.testing.assert_frame_equal(results.wagers(), GOLDEN)
    assert (
        len(results.runs()) == 6
        and results.hours().win_cents.sum() == results.runs().win_cents.sum()
    )
    assert round(100 * results.house_earnings().iloc[-1]) == results.runs().win_cents[0]


def test_its_seed_still_gives_the_golden_log(run):
    again = run(DATA / "format_1.yaml", seed=None)
    pd.testing.assert_frame_equal(again.wagers(), GOLDEN)
    same_rows(again.path, STORED)


@pytest.mark.parametrize(
    "command",
    [
        "audit",
        "report",
        "compare",
        "export --to mat",
        "replay --replication 2 --case 1 --no-report",
    ],
)
def test_every_command_works_on_it(cli, command):
    assert cli(*command.split(), shutil.copytree(STORED, "old")).status == 0

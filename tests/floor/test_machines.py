"""Like machines get like play, and a list of pits is weighted by seats."""

import pandas as pd
import pytest
from floors import numbered_floor
from helpers import assert_share, played, prizes
from scipy.stats import chisquare
from week_floors import week_floor

from casino.engines import building


def two_banks(table, old=16, new=4, **players):
    return {
        "seed": 1,
        "duration": "20h",
        "games": {"reel": prizes(x2="45%")},
        "tables": {"old": {"game": "reel", "count": old}, "new": {"game": "reel", "count": new}},
        "players": {
            "p": {"arrivals": "30/h", "table": table, "bankroll": 200, "rounds": 1, **players}
        },
    }


def visits(scenario, replications=10):
    return pd.DataFrame(played("calendar", scenario, range(replications), False).rows["players"])


def test_every_machine_of_two_listed_banks_is_as_likely():
    counts = visits(two_banks(["old", "new"])).table.value_counts()
    assert len(counts) == 20
    assert chisquare(counts).pvalue > 1e-3


def test_stated_weights_are_for_whole_pits():
    tables = visits(two_banks({"old": 1, "new": 1})).table
    assert_share(tables.str.startswith("new").sum(), len(tables), 1 / 2)


def test_the_weights_follow_the_seats_that_are_open():
    found = visits(two_banks(["old", "new"], old={"00:00": 16, "10:00": 2}))
    for late, chance in ((False, 4 / 20), (True, 4 / 6)):
        tables = found[(found.arrived_ms >= 36_000_000) == late].table
        assert_share(tables.str.startswith("new").sum(), len(tables), chance)


@pytest.mark.long
def test_a_few_guests_at_the_opening_spread_too():
    counts = visits(two_banks("old", arrivals=None, count=2), 800).table.value_counts()
    assert len(counts) == 16
    assert chisquare(counts).pvalue > 1e-3


def without_machines(rows):
    def at_pit(row):
        return row | {"table": row["table"].partition("-")[0], "table_round": 0}

    return [list(map(at_pit, rows[table])) for table in ("wagers", "players")]


@pytest.mark.long
@pytest.mark.parametrize("make", [numbered_floor, week_floor])
def test_spreading_changes_no_wager_but_for_the_name_of_its_machine(monkeypatch, make):
    renamed = 0
    for number in range(60):
        spread = played("calendar", make(number)).rows
        with monkeypatch.context() as patch:
            patch.setattr(building, "_has_like_machines", lambda pit: False)
            in_order = played("calendar", make(number)).rows
        assert without_machines(spread) == without_machines(in_order), f"floor {number}"
        renamed += spread["wagers"] != in_order["wagers"]
    assert renamed >= 3

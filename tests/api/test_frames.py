"""The columns and tables that `Results` adds for an analyst, against plain pandas."""

import pytest
from helpers import one_table

import casino

FLOOR = {
    "opens": "Sun 22:30",
    "duration": "48h",
    "tables": {
        "wheels": {"game": "european_roulette", "count": 2, "pace": "10min"},
        "slots": {"game": "orchard", "count": 3, "pace": "5min"},
    },
    "players": {
        name: {
            "arrivals": "1/h",
            "table": table,
            "bankroll": 40,
            "stake": 5,
            "stay": "2h",
            "patience": 0,
            "comps": "10%",
        }
        for name, table in (("rollers", "wheels"), ("spinners", "slots"))
    },
    "sweep": {"tables.wheels.min_bet": [1, 2.5], "players.rollers.bets": ["red", "straight"]},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return casino.run(FLOOR, tmp_path_factory.mktemp("run"), seed=1, replications=3, workers=1)


def test_hours_have_the_pit_the_weekday_and_the_clock(results):
    hours = results.hours(case=0, replication=0, table="wheels-2")
    assert hours[["pit", "weekday", "clock"]].iloc[[0, 1, 2, 47]].to_numpy().tolist() == [
        ["wheels", "Sun", "22:30"],
        ["wheels", "Sun", "23:30"],
        ["wheels", "Mon", "00:30"],
        ["wheels", "Tue", "21:30"],
    ]
    chosen = results.hours(columns=["clock", "win_cents"], pit="slots", weekday="Sun")
    assert list(chosen) == ["clock", "win_cents"] and len(chosen) == 4 * 3 * 3 * 2
    with pytest.raises(casino.ScenarioError, match="did you mean 'slots'"):
        results.hours(pit="slot")


def test_runs_have_the_values_of_the_sweep(results):
    runs = results.runs(replication=0)
    assert runs["tables.wheels.min_bet"].tolist() == [1, 1, 2.5, 2.5]
    assert runs["players.rollers.bets"].tolist() == ["red", "straight"] * 2


def test_win_per_unit_per_day(results, run):
    won = results.hours(case=1).groupby("pit").win_cents.sum() / 100
    found = results.tables().loc[1].win_per_unit_per_day
    assert found.to_dict() == pytest.approx(
        {"wheels": won.wheels / 2 / 6, "slots": won.slots / 3 / 6}
    )
    night = run(one_table("orchard", {"count": 4}, rounds=9) | {"duration": "8h"}).tables().iloc[0]
    assert night.win_per_unit_per_day == night.win / 4


def test_results_by_group(results):
    visits = results.players().query("arrived_ms >= 0")  # the rest came during the warm-up
    visits = visits.assign(net=lambda v: (v.end_cents - v.start_cents) / 100)
    by_group, found = visits.groupby(["case", "group"]), results.groups()
    expected = {
        "visits": by_group.size() / 3,
        "mean_net": by_group.net.mean(),
        "sd_net": by_group.net.std(),
        "ahead": by_group.net.agg(lambda net: (net > 0).mean()),
        "broke": by_group.reason.agg(lambda reason: (reason == "broke").mean()),
        "turned_away": by_group.reason.agg(lambda reason: (reason == "no_seat").mean()),
        "median_rounds": by_group.rounds.median(),
        "mean_comps": by_group.comps_cents.mean() / 100,
    }
    for column, values in expected.items():
        assert found[column].to_dict() == pytest.approx(values.to_dict()), column
    rollers = found.xs("rollers", level="group")  # three days show too few of the spinners' prizes
    assert (rollers.mean_net_low < rollers.mean_net).all()
    assert (found.expected_net_low < found.expected_net).all()

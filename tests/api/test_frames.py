"""The columns and tables that `Results` adds for an analyst, against plain pandas."""

from fractions import Fraction

import pandas as pd
import pytest
from helpers import one_table
from scipy.io import loadmat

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


def test_a_group_without_comps_gets_none_beside_one_that_has_them(run):
    guests = FLOOR["players"] | {"spinners": FLOOR["players"]["spinners"] | {"comps": 0}}
    floor = {"duration": "8h", "tables": FLOOR["tables"], "players": guests}
    found = run(floor, replications=3).groups().loc[0]
    assert found.loc["spinners", ["mean_comps", "mean_comps_high"]].tolist() == [0, 0]
    assert found.mean_comps["rollers"] > 0


SWEEP = {
    "players.p.bankroll": ["$1,000", "$19.99"],
    "players.p.comps": [0, "12.5%"],
    "house.tax": ["1/3"],
    "players.p.rounds": [4],
    "players.p.stop_loss": ["50%", 15],
    "tables.t.pace": ["6s"],
}
NUMBERS = {
    "players.p.bankroll": [1000.0] * 4 + [19.99] * 4,
    "players.p.comps": [0, 0, 0.125, 0.125] * 2,
    "house.tax": [1 / 3] * 8,
    "players.p.rounds": [4] * 8,
    "players.p.stop_loss": ["50%", "15"] * 4,  # a share and an amount have no unit in common
    "tables.t.pace": ["6s"] * 8,
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    scenario = one_table("prime", stake=1) | {"sweep": SWEEP}
    return casino.run(scenario, tmp_path_factory.mktemp("swept"), seed=1, replications=2, workers=1)


def assert_swept(frame):
    for path, by_case in NUMBERS.items():
        expected = [by_case[int(case)] for case in frame["case"]]
        assert expected and list(frame[path]) == pytest.approx(expected), path


@pytest.mark.parametrize("method", ["runs", "summary", "tables", "groups", "queues", "compare"])
def test_swept_numbers_are_numbers(swept, method):
    frame = getattr(swept, method)().reset_index()
    assert_swept(frame)
    assert frame["players.p.rounds"].dtype == "int64" and frame["house.tax"].dtype == "float64"


def test_swept_numbers_in_the_log_and_the_audit(swept):
    for frame in (swept.players(), swept.hours(), swept.wagers(), casino.audit(swept).to_frame()):
        assert_swept(frame)


def test_a_caution_names_the_keyword_in_python(tmp_path):
    scenario = {
        "tables": {"w": {"game": "prime"}},
        "players": {"p": {"count": 1, "bankroll": 9, "stake": 1, "rounds": 2}},
    }
    results = casino.run(scenario | {"sweep": {"house.tax": [0, 0.1]}}, tmp_path, engine="events")
    assert results.summary().cautions[0].endswith("with precision='2%' or 'replications'.")
    assert results.compare().verdict.iloc[0].endswith("play more with precision='2%'")


@pytest.mark.long
def test_swept_numbers_in_exports(swept):
    folder = casino.export(swept, "csv")[0].parent
    (book,) = casino.export(swept, "xlsx")
    for name in ("summary", "runs", "players", "hours"):
        assert_swept(pd.read_csv(folder / f"{name}.csv"))
        assert_swept(pd.read_excel(book, name, dtype=object))
    runs = loadmat(casino.export(swept, "mat")[0], simplify_cells=True)["Runs"]
    assert_swept({"case": runs["case"], **{path: runs[path.replace(".", "_")] for path in SWEEP}})


def test_a_swept_value_filters_any_table_as_a_number_or_as_written(swept):
    for value in (0.125, "12.5%", Fraction(1, 8), [0.125]):
        assert set(swept.runs(**{"players.p.comps": value}).case) == {2, 3, 6, 7}
    assert set(swept.wagers(**{"players.p.bankroll": "$1,000"}).case) == {0, 1, 2, 3}
    assert_swept(swept.players(columns=["case", *SWEEP]))
    assert "house.tax" not in swept.players(columns=["case", "net_cents"])
    with pytest.raises(casino.ScenarioError, match="no row has the players.p.comps '12.5'"):
        swept.batches("runs", **{"players.p.comps": 12.5})


def test_a_players_net_is_the_sum_of_their_wagers(run):
    scenario = one_table("european_roulette", count=5, rounds=30, comps="10%", loss_rebate="20%")
    results = run(scenario, replications=3, log="all")
    wagers, players = results.wagers(), results.players()
    won = (wagers.payout_cents - wagers.stake_cents).groupby([wagers.replication, wagers.player])
    assert players.set_index(["replication", "player"]).net_cents.to_dict() == won.sum().to_dict()
    assert players.rebate_cents.any() and players.net_cents.dtype == "int64"
    assert results.players(columns=["net_cents"]).equals(players[["net_cents"]])
    assert pd.concat(results.batches("players"), ignore_index=True).equals(players)
    best = players.net_cents.max()
    assert (
        len(results.players(net_cents=best, columns="player")) == (players.net_cents == best).sum()
    )
    assert results.players(net_cents=1).empty

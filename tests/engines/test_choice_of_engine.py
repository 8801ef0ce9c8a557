import subprocess
import sys

import pytest
from helpers import one_table

from casino.batch.shards import plan_stretches
from casino.engines import costs
from casino.scenario.loading import given_settings, load_scenario
from casino.scenario.workload import workload


@pytest.mark.parametrize(
    ("name", "replications", "log", "workers", "is_cached", "expected"),
    [
        ("classic", 1, 1, 1, True, ["events"]),
        ("classic", 100, 100, 1, False, ["events"]),
        ("classic", 100, 100, 1, True, ["fast"]),
        ("classic", 100, 100, 16, True, ["events"]),
        ("classic", 20_000, 1, 2, False, ["events", "fast"]),
        ("saturday", 1000, 1, 2, False, ["fast", "fast"]),
    ],
)
def test_auto_picks_what_finishes_sooner(
    monkeypatch, name, replications, log, workers, is_cached, expected
):
    monkeypatch.setattr(costs, "is_cached", lambda kernel: is_cached)
    scenario = load_scenario(name, given_settings({"replications": replications}))
    stretches = plan_stretches(scenario, log, "auto", workers)
    assert [stretch.shard.engine for stretch in stretches] == expected


@pytest.mark.parametrize("name", ["classic", "friday_night", "saturday", "gamblers_ruin"])
def test_the_expected_work_is_of_the_right_size(run, name):
    expected = workload(load_scenario(name).cases[0])
    runs = run(name, replications=10, log=0, engine="fast").runs().query("case == 0")
    assert 0.8 < expected.visits / runs.visits.mean() < 1.25
    assert 0.7 < expected.wagers / runs.wagers.mean() < 1.4


def red(table=None, **players):
    return one_table("european_roulette", table, bets="red", **players)


@pytest.mark.parametrize(
    "scenario",
    [
        red(stake={"strategy": "martingale", "base": 2}),
        red(stake={"strategy": "martingale", "base": 1}, goal=1200),
        red(stake={"strategy": "dalembert", "base": 2}),
        red({"max_bet": 50}, stake={"strategy": "fibonacci", "base": 2}),
        red(stake={"strategy": "paroli", "base": 10}),
        red({"min_bet": 1}, stake={"strategy": "fraction", "share": "5%"}),
        red(bankroll={"lognormal": {"median": 100, "sigma": 1}}, stop_loss=150, rounds=300),
        one_table("classic_slots", {"min_bet": 1}, bankroll=100, stake=1, rounds=5000),
        red(count=200, patience="1h", stay="20min"),
        {**red(count=0, arrivals="50/h", stay="30min"), "duration": "10h"},
        {
            **red(arrivals={"00:00": "200/h", "01:00": "1/h"}, patience="5min", stay="30min"),
            "opens": "00:00",
            "duration": "24h",
        },
        {
            **red({"opens": "10:00", "closes": "12:00"}, arrivals="3/h", patience="0s", stay="1h"),
            "duration": "3d",
        },
    ],
)
def test_the_expected_wagers_follow_money_time_and_seats(run, scenario):
    wagers = run(scenario, replications=300, log=0, engine="fast").runs().wagers.mean()
    assert 2 / 3 < workload(load_scenario(scenario).cases[0]).wagers / wagers < 3 / 2


def test_the_expected_wagers_match_the_gamblers_ruin():
    fair = {"kind": "prizes", "stake": 1, "prizes": {2: "1/2"}}
    case = load_scenario(one_table(fair, bankroll=30, goal=100, stake=1)).cases[0]
    assert workload(case).wagers == pytest.approx(30 * 70, rel=1e-3)


@pytest.mark.parametrize("table", [{"min_bet": 50}, {"count": 0}])
def test_nobody_is_expected_to_play_where_they_cannot_sit(table):
    assert workload(load_scenario(red(table)).cases[0]) == (1, 0)


def test_only_the_games_in_the_scenario_are_compiled_and_the_user_is_told(tmp_path, monkeypatch):
    def errors(*arguments):
        command = [
            "casino",
            "run",
            *arguments,
            "--out",
            tmp_path / "run",
            "--overwrite",
            "--no-report",
        ]
        return subprocess.run(
            [sys.executable, "-m", *command], capture_output=True, text=True, check=True
        ).stderr

    def compiled():
        return {seal.parent.name.partition("-")[0] for seal in tmp_path.rglob("seal")}

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert "compiling" not in errors("classic") and not compiled()
    friday = "friday_night", "--replications", "2", "--engine", "fast"
    assert "compiling the fast engine" in errors(*friday)
    assert compiled() == {"play_calendar", "play_pay_table"}
    assert "compiling" not in errors(*friday)

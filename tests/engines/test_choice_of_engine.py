import subprocess
import sys

import pytest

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
    assert 1 / 3 < expected.wagers / runs.wagers.mean() < 4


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

import subprocess
import sys

import pytest

from casino.batch.shards import plan_job
from casino.engines import costs
from casino.scenario.loading import given_settings, load_scenario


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
    portions, _ = plan_job(scenario, log, "auto", workers)
    assert [portion.shard.engine for portion in portions] == expected


@pytest.mark.long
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
        return {seal.parent.name for seal in tmp_path.rglob("seal")}

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert "compiling" not in errors("classic") and not compiled()
    friday = "friday_night", "--replications", "2", "--engine", "fast"
    assert "compiling the fast engine" in errors(*friday)
    assert compiled() == {"play_calendar", "play_pay_table"}
    assert "compiling" not in errors(*friday)

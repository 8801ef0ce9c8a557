"""The command gives no traceback, however it is started and whoever listens."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import loky
import pytest
from helpers import one_table, same_rows

from casino.batch.shards import plan_job
from casino.scenario.loading import given_settings, load_scenario

CASINO = [sys.executable, "-m", "casino"]
SMALL = ["run", "classic", "--seed", "1", "--set", "players.*.rounds=5"]
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def command(*arguments, redirect="", **environment):
    shell = ["sh", "-c", f'"$@" {redirect}', "sh"] if redirect else []
    return subprocess.run(
        [*shell, *CASINO, *arguments],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.long
def test_a_run_gets_its_report_when_the_reader_has_left():
    process = subprocess.Popen(
        [*CASINO, *SMALL, "--out", "run"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    errors = process.stderr.read()
    assert process.wait() == 0 and b"Error" not in errors
    assert Path("run/report.html").exists()


@pytest.mark.long
@posix
@pytest.mark.parametrize("redirect", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_output_that_is_closed_from_the_start(cli, redirect):
    job = [*SMALL, "--replications", "4", "--workers", "2", "--no-report", "--out", "run"]
    finished = command(*job, redirect=redirect)
    assert finished.returncode == 0 and "Error" not in finished.stderr
    assert cli("audit", "run").status == 0


@linux
def test_output_to_a_full_disk_is_a_failure():
    finished = command("examples", redirect=">/dev/full")
    assert (finished.returncode, finished.stderr) == (1, "error: No space left on device\n")


@pytest.mark.long
@linux
def test_accents_in_an_ascii_locale(write):
    scenario = one_table("prime") | {"name": "Café", "duration": "1h"}
    scenario["players"] = {"Gäste": {"arrivals": "entrée.csv", "bankroll": 50, "stake": 5}}
    write("été.yaml", json.dumps(scenario))
    write("entrée.csv", "time,arrivals an hour\n00:00,10\n")
    finished = command("run", "été.yaml", "--set", "players.Gäste.rounds=3", **ASCII)
    assert finished.returncode == 0, finished.stderr
    (folder,) = Path("outputs").glob("Café-*")
    assert command("export", folder, "--to", "csv", **ASCII).returncode == 0
    assert (folder / "export" / "Gäste.csv").exists()
    program = f"import casino; casino.run({one_table('prime', rounds=3) | {'name': 'Olé'}!a})"
    subprocess.run([sys.executable, "-c", program], env=os.environ | ASCII, check=True)


def test_with_numba_switched_off_auto_plays_on_simpy(monkeypatch):
    scenario = load_scenario("classic", given_settings({"replications": 100_000}))
    for switch, engine in (("0", "fast"), ("1", "events")):
        monkeypatch.setenv("NUMBA_DISABLE_JIT", switch)
        assert plan_job(scenario, 0, "auto", 1)[0][0].shard.engine == engine


@pytest.mark.long
def test_with_numba_switched_off_what_needs_a_kernel_still_gets_it(cli):
    deals = ["odds", "bridge", "--simulate", "100000", "--seed", "1", "--json"]
    off = command(*deals, NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR=str(Path("cache").absolute()))
    assert json.loads(off.stdout) == cli(*deals).json
    job = [*SMALL, "--no-report", "--engine"]
    assert command(*job, "fast", "--out", "fast", NUMBA_DISABLE_JIT="1").returncode == 0
    cli(*job, "events", "--out", "events")
    same_rows("fast", "events")


@pytest.mark.long
def test_ctrl_c_waits_until_a_worker_has_started(cli, monkeypatch):
    submit, started = loky.ProcessPoolExecutor.submit, []

    def interrupted_submit(*arguments):
        # What Python does when one of a library's threads receives the signal.
        signal.getsignal(signal.SIGINT)(signal.SIGINT, None)
        started.append(submit(*arguments))
        return started[-1]

    monkeypatch.setattr(loky.ProcessPoolExecutor, "submit", interrupted_submit)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        finished = cli(*SMALL, "--replications", 4, "--workers", 2)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (finished.status, len(started)) == (130, 1) and "--resume" in finished.err

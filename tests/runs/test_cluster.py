"""A real Dask cluster on 127.0.0.1, whose workers each have a folder of their own."""

import os
import subprocess
import sys
import threading

import pytest
from distributed import LocalCluster
from helpers import same_rows
from test_faults import finished_parts, wait_for

import casino
from casino.batch import cluster, shards


@pytest.fixture
def scheduler():
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options
    ) as local:
        yield local


@pytest.fixture
def workers(scheduler, tmp_path):
    started = []
    for name in "ab":
        (home := tmp_path / name).mkdir()
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        options = (
            "--host 127.0.0.1 --dashboard-address 127.0.0.1:0 "
            "--no-dashboard --no-nanny --nthreads 1"
        )
        environment = os.environ | {"TMPDIR": str(home)}
        started.append(
            subprocess.Popen(
                command + options.split(), cwd=home, env=environment, stderr=subprocess.DEVNULL
            )
        )
    try:
        wait_for(lambda: len(scheduler.scheduler.workers) == 2)
        yield started
    finally:
        for worker in started:
            worker.kill()
            worker.wait()


def test_a_run_survives_a_killed_worker(scheduler, workers, run, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_S", 0.1)
    job = {"seed": 1, "replications": 3000, "log": 50}
    out, left_at_the_kill = tmp_path / "out", []

    def kill_one():
        wait_for(lambda: finished_parts(out))
        workers[0].kill()
        left_at_the_kill.append(not list(out.glob("runs/000020-*")))

    killer = threading.Thread(target=kill_one)
    killer.start()
    results = casino.run("classic", out, scheduler=scheduler.scheduler_address, **job)
    killer.join()
    assert left_at_the_kill == [True]
    same_rows(results.path, run("classic", **job).path)


def test_a_cluster_that_cannot_serve(scheduler, workers, run, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.1")
    with pytest.raises(casino.RunError, match="install version 0.1"):
        run("classic", scheduler=scheduler.scheduler_address)
    for worker in workers:
        worker.kill()
    wait_for(lambda: not scheduler.scheduler.workers)
    monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_S", 0.1)
    with pytest.raises(casino.RunError, match="no workers"):
        run("classic", scheduler=scheduler.scheduler_address)

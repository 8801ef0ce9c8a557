"""A real Dask cluster on 127.0.0.1, whose workers each have a folder of their own."""

import os
import subprocess
import sys
import threading

import pytest
from distributed import Client, LocalCluster
from helpers import one_table, same_rows
from test_faults import finished_parts, wait_for

import casino
from casino.batch import cluster, shards
from casino.store.folder import RunFolder

pytestmark = pytest.mark.outside


@pytest.fixture
def scheduler():
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options
    ) as local:
        yield local


@pytest.fixture
def start_worker(scheduler, tmp_path):
    started = []

    def start(name):
        (home := tmp_path / name).mkdir()
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        options = (
            "--host 127.0.0.1 --dashboard-address 127.0.0.1:0 "
            f"--no-dashboard --no-nanny --nthreads 1 --name {name}"
        )
        environment = os.environ | {"TMPDIR": str(home)}
        started.append(
            subprocess.Popen(
                command + options.split(), cwd=home, env=environment, stderr=subprocess.DEVNULL
            )
        )
        wait_for(lambda: len(scheduler.scheduler.workers) == len(started))
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        worker.wait()


@pytest.fixture
def workers(start_worker):
    return [start_worker(name) for name in "ab"]


def test_a_worker_that_joins_late_gets_work(scheduler, start_worker, run, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_S", 0.02)
    submit, publish = Client.submit, RunFolder.publish
    submitted, in_flight = [], []

    def counted_submit(client, *arguments, key):
        submitted.append(key)
        return submit(client, *arguments, key=key)

    def watched_publish(folder, *arguments):
        if not folder.finished:
            start_worker("late")
        in_flight.append(len(submitted) - len(folder.finished))
        publish(folder, *arguments)

    monkeypatch.setattr(Client, "submit", counted_submit)
    monkeypatch.setattr(RunFolder, "publish", watched_publish)
    start_worker("early")
    run("classic", replications=40, log="all", scheduler=scheduler.scheduler_address)
    assert (in_flight[0], max(in_flight)) == (2, 4)  # two shards for each thread
    with Client(scheduler.scheduler_address, set_as_default=False) as client:
        played = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(played) == 2 and all(played.values())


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


def test_a_scheduler_lost_between_shards(scheduler, start_worker, run, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_S", 0.02)
    monkeypatch.setattr(cluster, "CONNECT_S", 2)
    monkeypatch.setattr(RunFolder, "publish", lambda *_: scheduler.close())
    start_worker("a")
    with pytest.raises(casino.RunError, match="the cluster lost a shard"):
        run("classic", replications=40, log="all", scheduler=scheduler.scheduler_address)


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


def test_workers_need_no_file_of_a_users_code(scheduler, start_worker, run):
    def drifter(player):
        while True:
            yield int(player.random.integers(10_000, 20_000))

    start_worker("a")
    options = {"set": {"players.slot_players.behaviour": drifter, "players.*.rounds": 20}}
    here, there = (
        run("classic", replications=3, log="all", scheduler=address, **options)
        for address in (None, scheduler.scheduler_address)
    )
    same_rows(here.path, there.path)


def test_a_cluster_plays_the_pilot_too(scheduler, workers, run, monkeypatch):
    scenario = one_table(
        "american_roulette", stake={"choice": {10: 1, 30: 1}}, bets="red", rounds=1
    )
    here = run(scenario, precision="10%")
    monkeypatch.setattr("casino.batch.running.play_here", None)
    same_rows(here, run(scenario, precision="10%", scheduler=scheduler.scheduler_address))

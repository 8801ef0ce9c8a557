"""A long replication shows progress within itself, which never goes back or past the end."""

import re
from itertools import accumulate

import pytest
from helpers import one_table

from casino.batch import cluster, workers
from casino.batch.running import Watcher, run_scenario
from casino.cli import progress
from casino.engines.meter import Meter
from casino.options import RunOptions
from casino.scenario.loading import load_scenario


class Listener(Watcher):
    def __init__(self):
        self.ticks = []

    def tick(self, replications):
        self.ticks.append(replications)


def marathon(rounds, **players):
    return one_table("prime", {"pace": "1ms"}, bankroll=10**10, stake=1, rounds=rounds, **players)


def heard(tmp_path, scenario, **options):
    listener = Listener()
    run_scenario(RunOptions(scenario, tmp_path / "run", seed=1, **options), listener)
    assert min(listener.ticks) > 0
    return list(accumulate(listener.ticks))


@pytest.mark.long
@pytest.mark.parametrize(
    ("engine", "log", "rounds"),
    [("events", 0, 140_000), ("fast", 2, 140_000), ("fast", 0, 70_000_000)],
    ids=["simpy", "calendar", "windows"],
)
def test_every_engine_advances_evenly_within_a_replication(tmp_path, engine, log, rounds):
    done = heard(tmp_path, marathon(rounds), engine=engine, log=log, replications=2, workers=1)
    assert done[-1] == 2
    for quarter in range(8):
        assert any(quarter / 4 < each <= (quarter + 1) / 4 for each in done)


@pytest.mark.long
def test_workers_send_news_of_a_replication_under_way(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "NEWS_EVERY_S", 0.01)
    done = heard(tmp_path, marathon(150_000), engine="events", log=0, replications=2, workers=2)
    assert done[-1] == 2 and 0 < done[0] < 1


@pytest.mark.outside
def test_a_cluster_sends_news_too(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_await_some", lambda futures: [f for f in futures if f.done()])
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        address = local.scheduler_address
        done = heard(tmp_path, marathon(150_000), engine="events", log=0, scheduler=address)
    assert done[-1] == 1 and 0 < done[0] < 1


def test_play_far_beyond_the_estimate_still_advances_and_stays_short_of_the_end():
    ticks = []
    meter = Meter(load_scenario(marathon(1000)).cases[0], range(5, 6), False, ticks.append)
    for _ in range(500):
        meter.at(5, 0, 100)
    assert len(ticks) == 500 and min(ticks) > 0 and sum(ticks) < 1
    meter.at(6, 0, 0)
    assert sum(ticks) == 1


def test_the_clock_leads_when_guests_play_less_than_expected():
    ticks, case = [], load_scenario({**marathon(10**6), "duration": "4h"}).cases[0]
    Meter(case, range(1), False, ticks.append).at(0, 3_600_000, 1)
    assert ticks == [0.25]


@pytest.mark.long
def test_the_command_prints_the_share_of_one_replication(cli, monkeypatch):
    monkeypatch.setattr(progress, "LINE_EVERY_S", 0)
    rounds = "--set", "players.student.rounds=100000"
    finished = cli("run", "prime_marathon", *rounds, "--out", "day", "--no-report")
    replayed = cli("replay", "day", "--replication", "0", "--no-report")
    for errors in (finished.err, replayed.err):
        shares = [int(share) for share in re.findall(r"0 of 1 replications \((\d+)%\)", errors)]
        assert shares[-3:-1] == [32, 65] and "1 of 1 replications (100%)" in errors

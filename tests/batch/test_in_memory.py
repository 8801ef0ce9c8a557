import multiprocessing
import os
import time

import pytest
from helpers import one_table, prizes

from casino.batch import in_memory
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.core.errors import RunError
from casino.scenario.loading import load_scenario

SCENARIO = one_table(prizes(x2="2/5"), rounds=20) | {"seed": 1}


class Ticks(Watcher):
    done = 0

    def tick(self, done):
        self.done += done


def wins_and_process():
    class Wins(list):  # it is local, so that a worker gets the class itself and not its name
        def __init__(self, case, replications): ...

        def add(self, table, block):
            if table == "runs":
                self.extend(block["win_cents"].tolist())

        def result(self):
            return list(self), os.getpid()

    return Wins


def test_a_small_job_is_played_here_and_gives_the_rows_of_a_run(run, monkeypatch):
    monkeypatch.setattr(in_memory, "process_pool", None)
    monkeypatch.setattr(in_memory, "PIECE_S", 1e-9)
    scenario, watcher = load_scenario(SCENARIO), Ticks()
    with Trials("the test", watcher, planned=6) as trials:
        kept = trials.run(scenario, scenario.cases[0], range(2, 8))
    wins = [win for block in kept.column("runs", "win_cents", 0) for win in block]
    assert wins == run(SCENARIO, replications=8).runs().win_cents.tolist()[2:]
    assert watcher.done == 6


@pytest.mark.long
def test_all_trials_share_their_workers_and_a_worker_s_death_is_explained(run):
    (case,), watcher, pieces = load_scenario(SCENARIO).cases, Ticks(), []
    with Trials("the test", watcher, workers=2) as trials:
        for first in (0, 5, 10):
            pieces += trials.play(case, range(first, first + 5), wins_and_process())
        with pytest.raises(RunError, match=r"the test stopped because .* status 3"):
            list(trials.play(case, range(2), lambda case, replications: os._exit(3)))
    wins, processes = zip(*pieces, strict=True)
    assert [win for own in wins for win in own] == list(
        run(SCENARIO, replications=15).runs().win_cents
    )
    assert len(set(processes)) <= 2 and os.getpid() not in processes
    assert watcher.done == 15


@pytest.mark.long
def test_ctrl_c_ends_workers_that_would_play_on():
    class Impatient(Watcher):
        def tick(self, done):
            raise KeyboardInterrupt

    def stuck_after_the_first(case, replications):
        if replications.start:
            time.sleep(600)
        return reducer(case, replications)

    (case,), reducer, processes = load_scenario(SCENARIO).cases, wins_and_process(), set()
    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt), Trials("the test", Impatient(), workers=2) as trials:
        for _ in trials.play(case, range(2), stuck_after_the_first):
            processes |= set(multiprocessing.active_children()) - before
    assert processes and not any(process.is_alive() for process in processes)

"""Plays shards in this process, or in worker processes on this machine."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

from casino.batch.shards import Tick, play_shard
from casino.core.errors import RunError
from casino.scenario.model import Scenario
from casino.store.folder import RunFolder


def play_here(scenario: Scenario, folder: RunFolder, tick: Tick) -> None:
    for number in folder.pending:
        shard, staging = folder.manifest.shards[number], folder.new_staging()
        parts = play_shard(scenario.cases[shard.case], number, shard, staging, tick)
        folder.publish(number, staging, parts)


def play_on_workers(scenario: Scenario, folder: RunFolder, tick: Tick, workers: int) -> None:
    # Loky starts fresh interpreters, and unlike multiprocessing needs no `__main__` guard.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    pending, running = iter(folder.pending), dict[Any, Any]()
    try:
        while True:
            for number in islice(pending, 2 * workers - len(running)):
                shard, staging = folder.manifest.shards[number], folder.new_staging()
                with _ctrl_c_held():
                    future = pool.submit(
                        play_shard, scenario.cases[shard.case], number, shard, staging
                    )
                running[future] = number, staging
            if not running:
                return
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: future.exception() is not None):
                number, staging = running.pop(future)
                folder.publish(number, staging, future.result())
                tick(folder.manifest.shards[number].size)
    except BrokenExecutor:
        raise RunError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(kill_workers=bool(running))


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Workers started now inherit the hold, so Ctrl-C cannot break into their start-up."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()

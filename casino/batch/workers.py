"""Plays shards in this process, or in worker processes on this machine."""

from __future__ import annotations

import os
import pickle
import re
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, closing, contextmanager
from multiprocessing import resource_tracker
from pathlib import Path
from typing import TYPE_CHECKING

from casino.batch.dispatch import NEWS_EVERY_S, Played, WorkLost, dispatch, sending_news
from casino.batch.second_play import play_keeping_notes
from casino.batch.shards import play_shard
from casino.engines.rows import Tick
from casino.scenario.model import Case, Scenario
from casino.store.folder import RunFolder
from casino.store.manifest import Part, Shard
from casino.wording.keywords import ON_COMMAND_LINE

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

NEWS = "news"  # a file in a shard's staging folder: its replications done so far


def play_here(scenario: Scenario, folder: RunFolder, tick: Tick) -> None:
    for number in folder.pending:
        shard, staging = folder.manifest.shards[number], folder.new_staging()
        case = scenario.cases[shard.case]
        is_from_program = bool(case.codes) and not any(code.path for code in case.codes)
        play = play_keeping_notes if is_from_program and folder.manifest.is_lone else play_shard
        folder.publish(number, staging, play(case, number, shard, staging, tick))


def play_on_workers(scenario: Scenario, folder: RunFolder, tick: Tick, workers: int) -> None:
    try:
        with closing(_Processes(folder, workers)) as processes:
            dispatch(scenario, folder, tick, processes)
    except BrokenExecutor as error:
        raise WorkLost(cause_of_death(error)) from None


def cause_of_death(error: BrokenExecutor) -> str:
    """Say why a worker died. Loky tells that only within its message, as in `{SIGKILL(-9)}`."""
    found = re.search(r"\{(\w+)\((-?\d+)\)", str(error))
    if not found:
        return "a worker process died, perhaps for lack of memory"
    name, status = found.groups()
    if name == "SIGKILL":
        return "a worker process was killed (SIGKILL), perhaps for lack of memory"
    if name.startswith("SIG"):
        return f"a worker process was killed ({name})"
    return f"a worker process exited with status {status}"


def process_pool(count: int) -> ProcessPoolExecutor:
    # Loky starts fresh interpreters, and unlike multiprocessing needs no `__main__` guard.
    from loky import ProcessPoolExecutor

    # Otherwise each worker would have its own order for a set of names in a user's code.
    env = {"PYTHONHASHSEED": "0"}
    given = os.getpid(), ON_COMMAND_LINE.get()
    return ProcessPoolExecutor(count, initializer=_start_worker, initargs=given, env=env)


class _Processes:
    def __init__(self, folder: RunFolder, count: int) -> None:
        self._folder, self._count, self._pool = folder, count, process_pool(count)
        self._running: dict[Future[list[Part]], tuple[int, Path]] = {}

    def capacity(self) -> int:
        return self._count

    def submit(self, case: Case, number: int, shard: Shard) -> None:
        staging = self._folder.new_staging()
        # The pool would pickle it in another thread, and hide why some code cannot be sent.
        sent = pickle.dumps(case)
        with ctrl_c_held():
            future = self._pool.submit(_play_with_news, sent, number, shard, staging)
        self._running[future] = number, staging

    def collect(self) -> Iterator[Played]:
        done, _ = wait(self._running, NEWS_EVERY_S, return_when=FIRST_COMPLETED)
        # Failures come last, so that the shards which ended with them are kept.
        for future in sorted(done, key=lambda future: future.exception() is not None):
            yield *self._running.pop(future), future.result()

    def under_way(self) -> dict[int, float]:
        return {number: news_in(staging / NEWS) for number, staging in self._running.values()}

    def close(self) -> None:
        self._pool.shutdown(kill_workers=bool(self._running))


def _play_with_news(case: bytes, number: int, shard: Shard, staging: Path) -> list[Part]:
    return play_shard(pickle.loads(case), number, shard, staging, news_to(staging / NEWS))


def news_to(file: Path) -> Tick:
    """Return a tick for a worker, which keeps the replications done so far in this file."""
    return sending_news(lambda done: file.write_bytes(b"%.24f" % done))


def news_in(file: Path) -> float:
    # A file that is being written holds fewer digits, and so only understates.
    return float(file.read_bytes() or 0) if file.exists() else 0


def _start_worker(parent: int, is_on_command_line: bool) -> None:
    """Name options as the parent does, leave Ctrl-C to it, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    ON_COMMAND_LINE.set(is_on_command_line)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Put Ctrl-C off until the block ends, since a half-started pool cannot be shut down."""
    usual, pressed = signal.getsignal(signal.SIGINT), list[bool]()
    try:
        with ExitStack() as undo:
            # A KeyboardInterrupt can only come from a handler, in the main thread.
            if callable(usual) and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
                undo.callback(signal.signal, signal.SIGINT, usual)
            # Workers that are started meanwhile inherit the block. Windows has no such thing.
            if hasattr(signal, "pthread_sigmask"):
                resource_tracker.ensure_running()  # started later by loky, it would lift the block
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if pressed:
            signal.raise_signal(signal.SIGINT)

"""Plays shards on a dask.distributed cluster, which need share no folder with this machine."""

from __future__ import annotations

import pickle
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from casino.batch.shards import Tick, play_shard
from casino.core.errors import RunError, ScenarioError
from casino.core.version import __version__
from casino.scenario.model import Scenario
from casino.store.folder import RunFolder
from casino.store.manifest import Part, write_atomically

CONNECT_S, WAIT_FOR_WORKERS_S = 10, 60


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise ScenarioError(
            '--scheduler needs the extra "cluster": pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except ValueError as error:
        raise ScenarioError(f"{address!r} is not a scheduler's address: {error}") from None
    except OSError as error:
        raise RunError(f"cannot reach the scheduler at {address}: {error}") from None
    with client:
        yield client


def thread_count(client: Any) -> int:
    """Waits for workers, and checks them: one that lacks the package would hang, not fail."""
    deadline = time.monotonic() + WAIT_FOR_WORKERS_S
    while not (threads := client.nthreads()):
        if time.monotonic() > deadline:
            raise RunError(f"the cluster has had no workers for {WAIT_FOR_WORKERS_S} s")
        time.sleep(0.2)
    for worker, found in client.run(version, "casino-sim", on_error="return").items():
        if found != __version__ and not isinstance(found, OSError):  # that is a worker just lost
            has = f"has casino-sim {found}" if isinstance(found, str) else "lacks casino-sim"
            raise RunError(f"the worker at {worker} {has}; install version {__version__} there")
    return sum(threads.values())


def play_and_return(task: bytes) -> list[tuple[Part, bytes]]:
    case, number, shard = pickle.loads(task)
    with tempfile.TemporaryDirectory() as staging:
        parts = play_shard(case, number, shard, Path(staging))
        return [(part, Path(staging, part.path).read_bytes()) for part in parts]


def play_on_cluster(scenario: Scenario, folder: RunFolder, tick: Tick, client: Any) -> None:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    pending, running = iter(folder.pending), dict[Any, int]()
    fingerprint, threads = folder.manifest.fingerprint, thread_count(client)
    try:
        while True:
            for number in islice(pending, max(0, 2 * threads - len(running))):
                shard = folder.manifest.shards[number]
                # Dask gives the old result for a key that it has seen, so the key says everything.
                key = "-".join(map(str, ("casino", fingerprint, number, *shard)))
                task = pickle.dumps((scenario.cases[shard.case], number, shard))
                running[client.submit(play_and_return, task, key=key)] = number
            if not running:
                return
            if not (done := _await_some(running)):
                threads = thread_count(client)
            for future in done:
                with suppress(
                    TimeoutError
                ):  # its worker was just lost, and it is being played again
                    _publish(folder, running[future], future.result(timeout=WAIT_FOR_WORKERS_S))
                    tick(folder.manifest.shards[running.pop(future)].size)
    except (CancelledError, KilledWorker) as error:
        raise RunError(f"the cluster lost a shard: {error}") from None


def _await_some(futures: Iterable[Any]) -> list[Any]:
    """Those that are done, or after some seconds none. Dask's own `wait` needs a global client."""
    for _ in range(250):
        if done := [future for future in futures if future.done()]:
            break
        time.sleep(0.02)
    return done


def _publish(folder: RunFolder, number: int, files: list[tuple[Part, bytes]]) -> None:
    staging = folder.new_staging()
    for part, data in files:
        (staging / part.table).mkdir(exist_ok=True)
        write_atomically(staging / part.path, data)
    folder.publish(number, staging, [part for part, _ in files])

"""Plays shards on a dask.distributed cluster, which need share no folder with this machine."""

from __future__ import annotations

import hashlib
import pickle
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from casino.batch.dispatch import Played, WorkLost, dispatch, sending_news
from casino.batch.shards import play_shard
from casino.core.errors import RunError, ScenarioError
from casino.core.version import __version__
from casino.engines.rows import Tick
from casino.scenario.model import Case, Scenario
from casino.store.folder import RunFolder
from casino.store.manifest import Part, Shard, write_atomically
from casino.wording.keywords import ON_COMMAND_LINE, mention, naming_flags

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_S, WAIT_FOR_WORKERS_S = 10, 60
# A worker's threads would share `sys.modules` and `numpy.random`, so users' code takes turns.
_USERS_CODE = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator[Client]:
    try:
        from distributed import Client
    except ImportError:
        raise ScenarioError(
            f'{mention("scheduler")} needs the extra "cluster": pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except ValueError as error:
        raise ScenarioError(f"{address!r} is not a scheduler's address: {error}") from None
    except OSError as error:
        raise RunError(f"cannot reach the scheduler at {address}: {error}") from None
    with client:
        yield client


def thread_count(client: Client) -> int:
    """Wait for workers, and count their threads. Refuse one without this release, or it hangs."""
    deadline = time.monotonic() + WAIT_FOR_WORKERS_S
    while not (threads := client.nthreads()):
        if time.monotonic() > deadline:
            raise WorkLost(f"the cluster has had no workers for {WAIT_FOR_WORKERS_S} s")
        time.sleep(0.2)
    for worker, found in client.run(version, "casino-sim", on_error="return").items():
        if found != __version__ and not isinstance(found, OSError):  # that is a worker just lost
            has = f"has casino-sim {found}" if isinstance(found, str) else "lacks casino-sim"
            raise RunError(f"the worker at {worker} {has}; install version {__version__} there")
    return sum(threads.values())


def play_and_return(task: bytes, has_code: bool) -> list[tuple[Part, bytes]]:
    from distributed import get_worker

    with _USERS_CODE if has_code else nullcontext(), tempfile.TemporaryDirectory() as staging:
        case, number, shard, topic, is_on_command_line = pickle.loads(task)
        tick = sending_news(lambda done: get_worker().log_event(topic, (number, done)))
        with naming_flags(is_on_command_line):
            parts = play_shard(case, number, shard, Path(staging), tick)
        return [(part, Path(staging, part.path).read_bytes()) for part in parts]


def play_on_cluster(scenario: Scenario, folder: RunFolder, tick: Tick, client: Client) -> None:
    from distributed import KilledWorker

    try:
        dispatch(scenario, folder, tick, _Cluster(folder, client))
    except (CancelledError, KilledWorker) as error:
        raise WorkLost(f"the cluster lost a shard: {error}") from None


class _Cluster:
    def __init__(self, folder: RunFolder, client: Client) -> None:
        self._folder, self._client = folder, client
        self._fingerprint = folder.manifest.fingerprint
        self._checked: set[str] = set()
        self._running: dict[Future, int] = {}
        self._topic, self._news = f"casino-{self._fingerprint}", dict[int, float]()
        client.subscribe_topic(self._topic, lambda event: self._news.update([event[1]]))

    def capacity(self) -> int:
        try:
            threads = self._client.nthreads()
        except OSError as error:  # the scheduler is gone, and with it the shards under way
            raise CancelledError(f"cannot reach the scheduler: {error}") from None
        if threads and threads.keys() <= self._checked:  # a check calls on every worker
            return sum(threads.values())
        self._checked = set(threads)
        return thread_count(self._client)

    def submit(self, case: Case, number: int, shard: Shard) -> None:
        # Dask gives the old result for a key that it has seen, so the key says everything.
        key = "-".join(map(str, ("casino", self._fingerprint, number, *shard)))
        task = pickle.dumps((case, number, shard, self._topic, ON_COMMAND_LINE.get()))
        if case.codes:  # whose globals are not in the fingerprint
            key += f"-{hashlib.sha256(task).hexdigest()}"
        future = self._client.submit(play_and_return, task, bool(case.codes), key=key)
        self._running[future] = number

    def collect(self) -> Iterator[Played]:
        for future in _await_some(self._running):
            try:
                files = future.result(timeout=WAIT_FOR_WORKERS_S)
            except TimeoutError:  # its worker was just lost, and it is being played again
                continue
            staging = self._folder.new_staging()
            for part, data in files:
                (staging / part.table).mkdir(exist_ok=True)
                write_atomically(staging / part.path, data)
            yield self._running.pop(future), staging, [part for part, _ in files]

    def under_way(self) -> dict[int, float]:
        return {number: self._news.get(number, 0) for number in self._running.values()}


def _await_some(futures: Iterable[Future]) -> list[Future]:
    """Return those that are done, within a second. Dask's own `wait` needs a global client."""
    for _ in range(50):
        if done := [future for future in futures if future.done()]:
            break
        time.sleep(0.02)
    return done

"""Keeps workers supplied with shards, and publishes each shard as it comes back."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from casino.core.errors import RunError
from casino.engines.rows import Tick
from casino.scenario.model import Case, Scenario
from casino.store.folder import RunFolder
from casino.store.manifest import Part, Shard

Played = tuple[int, Path, list[Part]]  # a shard's number, its staging folder and its parts
NEWS_EVERY_S = 0.5


class WorkLost(RunError):
    """A worker or the cluster went away with a shard. The run can be resumed."""


class Workers(Protocol):
    def capacity(self) -> int:
        """Return how many shards can be played at once just now, which is at least one."""

    def submit(self, case: Case, number: int, shard: Shard) -> None: ...

    def collect(self) -> Iterator[Played]:
        """Wait a while, and yield any shards that have ended."""

    def under_way(self) -> Mapping[int, float]:
        """Return the replications done in each shard, by its last news. Late news does no harm."""


def sending_news(send: Callable[[float], object]) -> Tick:
    """Return a tick for a worker, which now and then sends the replications done so far."""
    done = due_at = 0.0

    def tick(replications: float) -> None:
        nonlocal done, due_at
        done += replications
        if time.monotonic() >= due_at:
            send(done)
            due_at = time.monotonic() + NEWS_EVERY_S

    return tick


def dispatch(scenario: Scenario, folder: RunFolder, tick: Tick, workers: Workers) -> None:
    pending, running, shards = deque(folder.pending), 0, folder.manifest.shards
    told = defaultdict[int, float](float)

    def tell(number: int, done: float) -> None:
        if done > told[number]:  # a lost worker's shard starts again
            tick(done - told[number])
            told[number] = done

    while pending or running:
        # Asked each time, as workers come and go. Twice as many, so that none waits for its next.
        most = 2 * workers.capacity()
        while pending and running < most:
            number = pending.popleft()
            workers.submit(scenario.cases[shards[number].case], number, shards[number])
            running += 1
        for number, staging, parts in workers.collect():
            folder.publish(number, staging, parts)
            tell(number, shards[number].size)
            running -= 1
        for number, done in workers.under_way().items():
            tell(number, done)

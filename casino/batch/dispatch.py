"""Keeps workers supplied with shards, and publishes each shard as it comes back."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from casino.batch.shards import Tick
from casino.scenario.model import Case, Scenario
from casino.store.folder import RunFolder
from casino.store.manifest import Part, Shard

Played = tuple[int, Path, list[Part]]  # a shard's number, its staging folder and its parts


class Workers(Protocol):
    def capacity(self) -> int:
        """How many shards can be played at once just now. At least one."""

    def submit(self, case: Case, number: int, shard: Shard) -> None: ...

    def collect(self) -> Iterator[Played]:
        """Waits for some shards to end. It may give up and give none."""


def dispatch(scenario: Scenario, folder: RunFolder, tick: Tick, workers: Workers) -> None:
    pending, running, shards = deque(folder.pending), 0, folder.manifest.shards
    while pending or running:
        # Asked each time, as workers come and go. Twice as many, so that none waits for its next.
        most = 2 * workers.capacity()
        while pending and running < most:
            number = pending.popleft()
            workers.submit(scenario.cases[shards[number].case], number, shards[number])
            running += 1
        for number, staging, parts in workers.collect():
            folder.publish(number, staging, parts)
            tick(shards[number].size)
            running -= 1

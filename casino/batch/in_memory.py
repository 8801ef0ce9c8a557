"""Plays cases in memory, for the commands that try many and write no run folder.

The replications are cut into pieces, and each piece is played into a reducer of its own. If a
reducer keeps its replications apart, no result depends on the pieces, the workers or the engine.
"""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import ExitStack
from itertools import pairwise
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np

from casino.batch.dispatch import NEWS_EVERY_S
from casino.batch.request import MOST_WORKERS
from casino.batch.shards import Portion, note_compiling, plan_job, play_rows
from casino.batch.watcher import Watcher
from casino.batch.workers import cause_of_death, ctrl_c_held, news_in, news_to, process_pool
from casino.core.errors import RunError
from casino.engines.rows import Sink, Tick
from casino.reading import values
from casino.reading.tree import option
from casino.scenario.model import Case, Scenario
from casino.store.manifest import Shard
from casino.store.reading import RunInMemory
from casino.store.tables import Block, block_rows, select
from casino.wording.keywords import mention

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

PIECE_S = 2.0
Reduced = TypeVar("Reduced", covariant=True)


class Reducer(Sink, Protocol[Reduced]):
    def result(self) -> Reduced:
        """Return what was made of the rows. It may be pickled, to come back from a worker."""


# It is given the case and a piece's replications. It may be pickled, to go to a worker.
NewReducer = Callable[[Case, range], Reducer[Reduced]]


class Trials(ExitStack):
    """A `with` block in which any number of cases are played, all on one set of workers.

    `planned` is about how many replications the whole job will play. Workers are started, and the
    fast engine is loaded, once that many, or those asked for so far, make it worthwhile. `job`
    names the work in an error. The watcher gets a tick for each replication, so the caller begins
    its progress. Leaving the block, as on Ctrl-C, ends the workers at once.
    """

    def __init__(
        self,
        job: str,
        watcher: Watcher,
        planned: int = 0,
        workers: int | None = None,
        engine: str = "auto",
    ) -> None:
        super().__init__()
        option("workers", workers, values.whole(1, MOST_WORKERS))
        self._job, self._watcher, self._planned, self._asked = job, watcher, planned, 0
        self._workers, self._engine, self._is_loaded = workers, engine, False
        self._pool: ProcessPoolExecutor | None = None

    def play(self, case: Case, replications: range, new: NewReducer[Reduced]) -> Iterator[Reduced]:
        """Yield each piece's result, in order of replication. Only a few are held at a time."""
        if not replications:
            return
        portion, workers = self._plan(case, len(replications))
        pieces = _cut(portion, replications, workers)
        if workers == 1 or len(pieces) == 1:
            yield from (_play(case, piece, new, self._watcher.tick) for piece in pieces)
            return
        try:
            yield from self._play_on_workers(case, deque(pieces), new, workers)
        except BrokenExecutor as error:
            raise RunError(
                f"{self._job} stopped because {cause_of_death(error)}. Nothing was written. "
                f"Repeat the command, with fewer {mention('workers')} if memory is short"
            ) from None

    def run(self, scenario: Scenario, case: Case, replications: range) -> RunInMemory:
        """Return all the rows of one of the scenario's cases, for the reducers of `analysis/`."""
        shard = Shard(case.number, replications.start, len(replications), self._engine, False)
        run = RunInMemory(scenario, shard)
        for blocks in self.play(case, replications, _KeptBlocks):
            for table, block in blocks:
                run.add(table, block)
        return run

    def _plan(self, case: Case, replications: int) -> tuple[Portion, int]:
        """Return the whole job, as if it were all of this case, and how many workers play it."""
        self._asked += replications
        job = Scenario(self._job, 0, max(self._planned, self._asked), True, (case,))
        engine = "fast" if self._is_loaded and not case.codes else self._engine
        (portion,), workers = plan_job(job, 0, engine, self._workers)
        if portion.shard.engine == "fast" and not self._is_loaded:
            note_compiling(job, [portion.shard._replace(case=0)], self._watcher)
            self._is_loaded = True
        return portion, workers

    def _play_on_workers(
        self, case: Case, waiting: deque[Shard], new: NewReducer[Reduced], workers: int
    ) -> Iterator[Reduced]:
        if not self._pool:
            self._news = Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
            self._workers, self._pool = workers, process_pool(workers)
            self.callback(self._pool.shutdown, kill_workers=True)
        # The pool would pickle it in another thread, and hide why some code cannot be sent.
        sent, trial = pickle.dumps(case), self._asked
        running: deque[tuple[Future[Reduced], int, Path]] = deque()
        finished = told = 0.0
        while waiting or running:
            while waiting and len(running) < 2 * workers:  # so that none waits for its next
                piece = waiting.popleft()
                news = self._news / f"{trial}-{piece.first}"
                with ctrl_c_held():
                    future = self._pool.submit(_play_with_news, sent, piece, new, news)
                running.append((future, piece.size, news))
            future, size, _ = running[0]
            if wait([future], NEWS_EVERY_S).done:
                running.popleft()
                finished += size
                yield future.result()
            if (done := finished + sum(news_in(news) for *_, news in running)) > told:
                self._watcher.tick(done - told)
                told = done


def _cut(job: Portion, replications: range, workers: int) -> list[Shard]:
    """Cut the replications into pieces of a few seconds at most, as many for each worker."""
    seconds = job.seconds * len(replications) / job.shard.size
    turns = ceil(seconds / workers / max(PIECE_S, job.least_shard_s))
    pieces = min(len(replications), workers * turns)
    cuts = (replications.start + len(replications) * at // pieces for at in range(pieces + 1))
    return [job.shard._replace(first=start, size=stop - start) for start, stop in pairwise(cuts)]


def _play(case: Case, piece: Shard, new: NewReducer[Reduced], tick: Tick) -> Reduced:
    reducer = new(case, piece.replications)
    play_rows(case, piece, reducer, tick)
    return reducer.result()


def _play_with_news(case: bytes, piece: Shard, new: NewReducer[Reduced], news: Path) -> Reduced:
    return _play(pickle.loads(case), piece, new, news_to(news))


class _KeptBlocks:
    """A reducer that copies every block, since a compiled engine uses its memory again."""

    def __init__(self, case: Case, replications: range) -> None:
        self._blocks: list[tuple[str, Block]] = []

    def add(self, table: str, block: Block) -> None:
        self._blocks.append((table, select(block, np.arange(block_rows(block)))))

    def result(self) -> list[tuple[str, Block]]:
        return self._blocks

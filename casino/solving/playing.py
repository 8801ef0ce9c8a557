"""Plays a subject wherever a search asks, and keeps only what its measure reads."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import isnan

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.means import means_of
from casino.analysis.trust import Measure
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.core.money import UNLIMITED
from casino.engines import costs
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case, Scenario
from casino.scenario.workload import workload
from casino.solving.measures import Columns, Target
from casino.solving.ranges import KeyRange
from casino.solving.subjects import Subject
from casino.store.filters import Filters, may_hold
from casino.store.manifest import Shard
from casino.store.reading import Run
from casino.store.tables import Block, block_rows, select

MOST_CELLS = 30_000_000  # rows times columns, that are held for one position
STATE_FACTOR = 3  # a hand of blackjack takes about so many times as long as a plain wager
WATCHED = 3  # replications, to see how much play the user's code makes
Rows = list[tuple[str, Block]]


class SubjectResponse:
    """A subject's measure at each position of the range."""

    def __init__(
        self,
        subject: Subject,
        key_range: KeyRange,
        target: Target,
        trials: Trials,
        watcher: Watcher,
    ) -> None:
        self.subject, self._range, self._target = subject, key_range, target
        self._trials, self._watcher = trials, watcher
        self._cases: dict[int, tuple[Case, ...]] = {}
        self._seconds: dict[int, float] = {}
        self._unchanged: tuple[range, Rows] = range(0), []
        self.measured: dict[tuple[int, range], Estimate] = {}
        self.rare_outcomes: dict[int, list[str]] = {}  # where they kept a figure from being given
        self.played = 0  # replications, in all

    def cases(self, position: int) -> tuple[Case, ...]:
        if position not in self._cases:
            self._cases[position] = self.subject.at(self._range, self._range.node(position))
        return self._cases[position]

    def shortfall(self, position: int, replications: range) -> Estimate:
        cases = self.cases(position)
        scenario = replace(self.subject.scenario, paired=True, cases=cases)
        run = _HeldRun(scenario, replications, [self._rows(case, replications) for case in cases])
        found = self.measured[position, replications] = self._target.estimate(run)
        if isnan(found.value) and self._target.yardstick.unit == "dollars":
            is_seen = self._target.name in ("win", "profit")
            measure = Measure.WIN if is_seen else Measure.EXPECTED_PROFIT
            trusts = (means_of(run, case.number).trust for case in cases)
            causes = (t.rare_outcomes(measure) for t in trusts if not t.of(measure).holds)
            self.rare_outcomes[position] = next(causes, [])
        return self._target.shortfall(found)

    def _rows(self, case: Case, replications: range) -> Rows:
        """Play a case. One that the key does not change is played once for all positions."""
        is_changed = case.number in self.subject.changed
        if not is_changed and self._unchanged[0] == replications:
            self._watcher.tick(len(replications))
            return self._unchanged[1]
        keeper = partial(_ColumnKeeper, self._target.yardstick.columns(case))
        rows = [each for piece in self._trials.play(case, replications, keeper) for each in piece]
        self.played += len(replications)
        if not is_changed:
            self._unchanged = replications, rows
        return rows

    def seconds(self, position: int) -> float:
        if position not in self._seconds:
            changed = (self.cases(position)[at] for at in self.subject.changed)
            self._seconds[position] = sum(map(self._replication_seconds, changed))
        return self._seconds[position]

    def _replication_seconds(self, case: Case) -> float:
        if not case.codes:
            return _seconds(case)
        # The user's code may admit guests or end visits, so only playing it shows how much is bet.
        self.begin("first look", WATCHED)
        keeper = partial(_ColumnKeeper, {"runs": "wagers visits"})
        runs = [b for piece in self._trials.play(case, range(WATCHED), keeper) for _, b in piece]
        wagers, visits = (
            sum(int(b[n].sum()) for b in runs) / WATCHED for n in ("wagers", "visits")
        )
        return wagers * costs.SIMPY_FLOOR.wager_s + (1 + visits) * costs.SIMPY_FLOOR.visit_s

    def most_replications(self, position: int) -> int:
        cells = 0.0
        for case in self.cases(position):
            hours = 1 if case.duration_ms == UNLIMITED else 1 + case.duration_ms // HOUR_MS
            rows = {"runs": 1, "hours": len(case.tables) * hours, "players": workload(case).visits}
            for table, columns in self._target.yardstick.columns(case).items():
                cells += max(1, rows[table]) * (1 + len(columns.split()))
        return int(MOST_CELLS / cells)

    def begin(self, stage: str, replications: int) -> None:
        total = replications * len(self.subject.cases)
        self._watcher.begin(0, total, f"replications of the {stage}")


def _seconds(case: Case) -> float:
    """Estimate the work of one replication, on the quickest compiled engine that can play it."""
    prices = costs.compiled_for(case, False)
    if any(game.has_state for game in case.games.values()):
        prices = prices._replace(wager_s=STATE_FACTOR * prices.wager_s)
    return costs.replication_seconds(case, prices, False)


class _ColumnKeeper:
    """A reducer that copies a few columns, since a compiled engine uses its memory again."""

    def __init__(self, columns: Columns, case: Case, replications: range) -> None:
        self._columns = columns
        self._rows: Rows = []

    def add(self, table: str, block: Block) -> None:
        if table in self._columns:
            kept = {name: block[name] for name in ["replication", *self._columns[table].split()]}
            self._rows.append((table, select(kept, np.arange(block_rows(kept)))))

    def result(self) -> Rows:
        return self._rows


class _HeldRun(Run):
    """The kept rows of the same replications of each case."""

    def __init__(self, scenario: Scenario, replications: range, rows: list[Rows]) -> None:
        self._scenario, self._rows = scenario, rows
        first, size = replications.start, len(replications)
        self.shards = [Shard(case.number, first, size, "auto", False) for case in scenario.cases]

    @property
    def scenario(self) -> Scenario:
        return self._scenario

    def _blocks(self, table: str, columns: list[str], filters: Filters) -> Iterator[Block]:
        for case, rows in enumerate(self._rows):
            if may_hold(filters.get("case"), case, case):
                blocks = (block for name, block in rows if name == table)
                yield from ({name: block[name] for name in columns} for block in blocks)

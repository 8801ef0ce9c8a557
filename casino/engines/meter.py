"""Tells how far an engine has got, within a replication too. It never touches a result."""

from __future__ import annotations

from functools import cached_property
from math import floor

from casino.engines.rows import Tick
from casino.scenario.model import Case
from casino.scenario.workload import workload

PARTS = 2**24  # of a replication. Floats add these exactly, so ticks sum to a whole number
TRUSTED = 0.9  # of the estimate. From here the meter slows down, as play may go on for longer
EVENTS_A_VISIT = 6


class Meter:
    """A measure of progress, which ticks. Its ticks are positive, and pass no replication's end."""

    def __init__(self, case: Case, replications: range, logged: bool, tick: Tick) -> None:
        self._case, self._logged, self._tick = case, logged, tick
        self._replication, self._share, self._rows = replications.start, 0.0, 0

    def at(self, replication: int, now_ms: int, rows: int) -> None:
        """Take the time, and how many rows (logged or not) were noted since the last call."""
        if replication > self._replication:
            self._tick(replication - self._replication - self._share)
            self._replication, self._share, self._rows = replication, 0.0, 0
            return
        self._rows += rows
        share = min(floor(self._estimate(now_ms) * PARTS), PARTS - 1) / PARTS
        if share > self._share:
            self._tick(share - self._share)
            self._share = share

    def _estimate(self, now_ms: int) -> float:
        """Go by the clock or the wagers, whichever is further on: guests may leave early."""
        by_clock = (self._case.warm_up_ms + now_ms) / self._case.played_ms
        by_rows = self._rows / self._expected_rows
        if by_rows > TRUSTED:
            by_rows = 1 - (1 - TRUSTED) ** 2 / (by_rows + 1 - 2 * TRUSTED)
        return max(by_clock, by_rows)

    @cached_property
    def _expected_rows(self) -> float:
        visits, wagers = workload(self._case)
        rows = 1 + wagers + visits * (1 + EVENTS_A_VISIT * self._logged)
        return rows * self._case.played_ms / self._case.duration_ms

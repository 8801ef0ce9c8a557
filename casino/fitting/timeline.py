"""Puts a floor's times, which count from its opening, into the hours of the clock."""

from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Floats, Ints
from casino.core.errors import ScenarioError
from casino.core.money import UNLIMITED
from casino.reading.values import HOUR_MS, HOURS_A_WEEK, WEEK_MS
from casino.scenario.model import Case


class Pieces(NamedTuple):
    """Spans of time, cut where the clock strikes. Each array has an entry for each piece."""

    span: Ints  # the position of the span that it is a part of
    hour: Ints
    share: Floats  # of its span


class Timeline:
    """The hours of the clock that a case's period touches. Hour 0 is the one in which it opens.

    Where whole weeks begin between two hours, their last minutes complete hour 0.
    """

    def __init__(self, case: Case) -> None:
        if case.duration_ms == UNLIMITED:
            raise ScenarioError("records go by the clock, so the scenario needs a 'duration'")
        self._duration_ms = case.duration_ms
        self.opens_at, self._past_ms = divmod(case.opening.week_ms, HOUR_MS)  # hour of the week
        is_whole_weeks = case.duration_ms % WEEK_MS == 0
        reach_ms = case.duration_ms if is_whole_weeks else self._past_ms + case.duration_ms
        self.hours = -(-reach_ms // HOUR_MS)
        self.weeks = -(-self.hours // HOURS_A_WEEK)

    def spread(self, began_ms: Ints, ended_ms: Ints) -> Pieces:
        """Cut these spans. One that has no length falls wholly in the hour in which it begins."""
        starts = began_ms + self._past_ms
        ends = np.maximum(ended_ms + self._past_ms, starts + 1)
        counts = (ends - 1) // HOUR_MS - starts // HOUR_MS + 1
        span = np.repeat(np.arange(len(counts)), counts)
        hour = starts[span] // HOUR_MS + np.arange(len(span)) - (counts.cumsum() - counts)[span]
        ms = np.minimum(ends[span], (hour + 1) * HOUR_MS) - np.maximum(starts[span], hour * HOUR_MS)
        return Pieces(span, hour % self.hours, ms / (ends - starts)[span])

    def spread_books(self, hours: Ints) -> Pieces:
        """Cut rows of `hours`. One has two pieces only if the floor opens between two hours."""
        return self.spread(hours * HOUR_MS, np.minimum((hours + 1) * HOUR_MS, self._duration_ms))

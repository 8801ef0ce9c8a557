"""Draws again the secret points of a jackpot that must hit, and checks its hits against them."""

from collections.abc import Iterator

import numpy as np

from casino.auditing.rows import Flags, Ints, Rows
from casino.core.errors import quote
from casino.core.streams import Stream
from casino.scenario.model import Case
from casino.scenario.pit_model import Progressive


class SecretPoints:
    def __init__(self, case: Case, jackpot: Progressive) -> None:
        assert jackpot.must_hit_by
        self._jackpot, self._limit = jackpot, jackpot.must_hit_by
        self._key = case.key(jackpot.name, "points")
        # Where the log has got to
        self._replication, self._point = -1, 0
        self._later: Iterator[int] = iter(())

    def _points_of(self, replication: int) -> Iterator[int]:
        stream, start = Stream(self._key, replication), self._jackpot.meter
        while True:
            yield start + 1 + stream.below(self._limit - start)
            start = self._jackpot.seed

    def check_wagers(self, wagers: Rows) -> None:
        """Check that, of the log's next wagers that feed it, just those win that reach a point."""
        meter, is_won = wagers["meter"], wagers["is_won"]
        point, name = self._follow(wagers["replication"], is_won), quote(self._jackpot.name)

        def fault(row: int) -> str:
            what = "was paid early" if is_won[row] else "was not paid when due"
            return (
                f"the jackpot {name} {what}: its meter stood at {meter[row]}, and its secret point "
                f"at {point[row]}"
            )

        wagers.require((is_won != (meter >= point), fault))

    def _follow(self, replications: Ints, is_won: Flags) -> Ints:
        """Return the point that is waiting at each of these wagers."""
        is_last = np.append(is_won[:-1] | (replications[1:] != replications[:-1]), True)
        lasts, points = np.flatnonzero(is_last), []
        for replication, wins in zip(replications[lasts].tolist(), is_won[lasts], strict=True):
            if replication != self._replication:
                self._replication, self._later = replication, self._points_of(replication)
                self._point = next(self._later)
            points.append(self._point)
            if wins:
                self._point = next(self._later)
        return np.repeat(points, np.diff(lasts, prepend=-1))

    def can_give(self, replication: int, paid: int, growth: int, most_put_on: int) -> bool:
        """Return whether any number of hits fits a replication's totals, in cents.

        Each prize lies between its point and the limit, and the meter closes short of the next.
        """
        at_close, least_paid = self._jackpot.meter + growth, 0
        for hits, point in enumerate(self._points_of(replication)):
            put_on = paid + growth - hits * self._jackpot.seed
            if paid <= hits * self._limit and at_close < point and put_on <= most_put_on:
                return True
            least_paid += point
            if least_paid > paid:
                break
        return False

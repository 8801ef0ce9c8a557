"""Who sat where and when, as the events tell it."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sums import Accounts, Timeline
from casino.core.tallies import distinct


class LoggedSittings:
    """Arrays by sitting, in order of visit and time. The last entry, -1, stands for none."""

    def __init__(self, plan: FloorPlan, columns: Ints) -> None:
        columns = columns[:, columns[0].argsort(kind="stable")]
        self.count = columns.shape[1]
        columns = np.column_stack([columns, [-1, 0, 0, -1, 0, 0]])
        self.visit, self.day, self.group, self.table, self.sat, self.stood = columns
        self.has_layout = plan.has_layout(self.group, self.table)

    def at(self, visit: Ints, time: Ints) -> Ints:
        """Return the visit's last sitting to have begun by then."""
        visits, positions = distinct(visit)
        first, end = (self.visit[:-1].searchsorted(visits + n)[positions] for n in (0, 1))
        # Each row's search is halved in step with the others. Most visits have few sittings.
        found, step = first - 1, 1 << int((end - first).max(initial=0)).bit_length()
        while step := step // 2:
            tried = np.minimum(found + step, end - 1)
            found += (self.sat[tried] <= time) * (tried - found)
        return np.where(found < first, -1, found)

    def numbered(self, visit: Ints, number: Ints) -> Ints:
        """Return the visit's sitting with this number, counted from 1."""
        return (self.visit[:-1].searchsorted(visit) + number - 1).clip(-1, self.count)

    def earlier(self, amounts: Ints) -> Ints:
        """Return for each sitting the sum of the amounts of those before it in its visit."""
        totals = np.zeros(self.visit.max() + 2, np.int64)
        return Accounts(self.visit + 1).post(totals, amounts) - amounts


class LastingRounds:
    """The least and the most rounds that players can have had at tables where bets last.

    Whoever sits down just as a round begins may miss it, and so may one who sees a cashier.
    """

    def __init__(self, plan: FloorPlan, batch: Batch, sittings: LoggedSittings) -> None:
        self._plan, self._sittings = plan, sittings
        # By sitting: the most and the least rounds that it missed, and those played by its end.
        counts = np.zeros((3, len(sittings.visit)), np.int64)
        own = np.flatnonzero(plan.bets_last[sittings.table[:-1]])
        at, sat = plan.table_day(sittings.day[own], sittings.table[own]), sittings.sat[own]
        for rows in batch.read("rounds", "counts"):
            tables = plan.table_day(rows["day"], plan.table_in(rows))
            order = tables.argsort(kind="stable")
            began, ended = (
                Timeline(tables[order], rows[n][order]) for n in ("began_ms", "time_ms")
            )
            bounds = (began, sat), (began, sat - 1), (ended, sittings.stood[own])
            for count, (timeline, time) in zip(counts, bounds, strict=True):
                count[own] += timeline.position(at, time) - tables[order].searchsorted(at)
        self._missed = counts[:2]
        self._whole = self._within(np.arange(len(sittings.visit)), counts[2])
        self._earlier = np.array(list(map(sittings.earlier, self._whole)))

    def _within(self, sitting: Ints, table_rounds: Ints) -> Ints:
        """Return the bounds on a sitting's rounds, once its table has played so many."""
        rounds = (table_rounds - self._missed[:, sitting]).clip(0)
        if self._plan.case.house.service:
            rounds[0] = 0
        return rounds

    def so_far(self, sitting: Ints, table_round: Ints) -> Ints:
        """Return the bounds on the visit's rounds, up to a wager whose `table_round` is right."""
        rounds = self._earlier.take(sitting, axis=1)
        own = np.flatnonzero(self._plan.bets_last[self._sittings.table[sitting]])
        rounds[:, own] += np.maximum(self._within(sitting[own], table_round[own]), [[1], [0]])
        return rounds

    def by_visit(self, visits: int) -> Ints:
        rounds = np.zeros((2, visits), np.int64)
        for sums, own in zip(rounds, self._whole, strict=True):
            np.add.at(sums, self._sittings.visit[:-1], own[:-1])
        return rounds

"""Who sat where and when, as the events tell it."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sums import Accounts, Timeline


class LoggedSittings:
    """Arrays by sitting, in order of visit and time. The last entry, -1, stands for none."""

    def __init__(self, plan: FloorPlan, columns: Ints) -> None:
        columns = columns[:, columns[0].argsort(kind="stable")]
        self._timeline = Timeline(columns[0], columns[4])
        self.count = columns.shape[1]
        columns = np.column_stack([columns, [-1, 0, 0, -1, 0, 0]])
        self.visit, self.day, self.group, self.table, self.sat, self.stood = columns
        self.has_layout = plan.has_layout(self.group, self.table)

    def at(self, visit: Ints, time: Ints) -> Ints:
        """Return the visit's last sitting to have begun by then."""
        return self._timeline.latest(visit, time)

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
        self._plan, self._sittings, blocks = plan, sittings, [np.zeros((3, 0), np.int64)]
        for rows in batch.read("rounds", "counts"):
            at = plan.table_day(rows["day"], plan.table_in(rows))
            blocks.append(np.array([at, rows["began_ms"], rows["time_ms"]]))
        columns = np.hstack(blocks)
        at, began, ended = columns[:, columns[0].argsort(kind="stable")]
        self._began, self._ended = Timeline(at, began), Timeline(at, ended)
        self._whole = self._within(np.arange(len(sittings.visit)), sittings.stood)
        self._earlier = np.array(list(map(sittings.earlier, self._whole)))

    def _within(self, sitting: Ints, until: Ints) -> Ints:
        seats = self._sittings
        at, sat = self._plan.table_day(seats.day[sitting], seats.table[sitting]), seats.sat[sitting]
        missed = np.array([self._began.position(at, sat), self._began.position(at, sat - 1)])
        rounds = (self._ended.position(at, until) - missed).clip(0)
        if self._plan.case.house.service:
            rounds[0] = 0
        return rounds

    def so_far(self, sitting: Ints, time: Ints) -> Ints:
        """Return the bounds on the visit's rounds, up to a wager that is settled then."""
        if not self._plan.bets_last.any():
            return np.zeros((2, len(sitting)), np.int64)
        rounds = self._within(sitting, time)
        lasts = self._plan.bets_last[self._sittings.table[sitting]]
        rounds[0, lasts] = rounds[0, lasts].clip(1)
        return self._earlier[:, sitting] + rounds

    def by_visit(self, visits: int) -> Ints:
        rounds = np.zeros((2, visits), np.int64)
        for sums, own in zip(rounds, self._whole, strict=True):
            np.add.at(sums, self._sittings.visit[:-1], own[:-1])
        return rounds

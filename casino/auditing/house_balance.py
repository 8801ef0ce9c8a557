"""Follows the house's balance through a log: its win, less the meters' growth and the rebates."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Ints
from casino.auditing.sittings import LoggedSittings
from casino.auditing.sums import Accounts
from casino.core.money import UNLIMITED


class HouseBalance:
    """Only the balance at the end of an instant counts.

    A guest who wins back part of a loss hands back part of a rebate. In the instant of that, the
    balance may be judged before or after it. So `lowest` and `broke_at` hold the least and the most
    that they can be, by day.
    """

    def __init__(self, plan: FloorPlan, batch: Batch, sittings: LoggedSittings) -> None:
        self._plan, self._sittings, self._scratch, days = plan, sittings, batch.scratch, batch.days
        self.lowest, self.broke_at = np.zeros((2, days), np.int64), np.full((2, days), UNLIMITED)
        self._balances = np.zeros(days, np.int64)
        self._last_instant = np.zeros((4, 0), np.int64)  # the next block may have more of it
        self._ended = 0  # sittings, whose rebates have been posted
        self._losses, self._rebates = batch.scratch.columns(2, len(sittings.first))  # by visit

    def add(self, day: Ints, time: Ints, kept: Ints, losses: Ints) -> None:
        """Post wagers in order, with each one's win less meters. `losses` is by sitting, so far."""
        wagers = np.array([day, time, kept, np.zeros_like(kept)])
        for rebates in self._rebates_before(day[-1], time[-1], losses):
            (days, times), (last_day, last_time) = wagers[:2], rebates[:2, -1]
            count = np.count_nonzero((days < last_day) | ((days == last_day) & (times < last_time)))
            postings, wagers = np.hstack([wagers[:, :count], rebates]), wagers[:, count:]
            self._post(postings[:, np.lexsort((postings[1], postings[0]))])
        self._post(wagers)

    def finish(self, losses: Ints) -> None:
        for rebates in self._rebates_before(UNLIMITED, 0, losses):
            self._post(rebates)
        self._judge(self._last_instant)

    def _rebates_before(self, day: int, time: int, losses: Ints) -> Iterator[Ints]:
        """Yield in order the postings of the further sittings that ended before that moment."""
        seats, posted = self._sittings, self._ended
        self._ended = bisect_left(
            seats.in_order_of_ending, (day, time), key=lambda at: (seats.day[at], seats.stood[at])
        )
        for window in self._scratch.windows(self._ended, start=posted):
            own = seats.in_order_of_ending[window]
            if len(own := own[self._plan.rebate[0, seats.group[own]] > 0]):
                accounts = Accounts(seats.visit[own])
                loss = accounts.post(self._losses, losses[own])
                paid = accounts.rise(self._rebates, self._plan.rebate_on(seats.group[own], loss))
                yield np.array([seats.day[own], seats.stood[own], -paid, (-paid).clip(0)])

    def _post(self, postings: Ints) -> None:
        """Judge postings that are in order, but for their last instant.

        A posting is a day, a time, a change in the balance, and how much of that is a rebate that
        was handed back.
        """
        instants = _by_instant(np.hstack([self._last_instant, postings]))
        self._judge(instants[:, :-1])
        self._last_instant = instants[:, -1:]

    def _judge(self, instants: Ints) -> None:
        day, time, change, handed_back = instants
        after = Accounts(day).post(self._balances, change)
        for at, balance in enumerate([after - handed_back, after]):
            np.minimum.at(self.lowest[at], day, balance)
            is_broke = balance < -self._plan.case.house.bankroll
            np.minimum.at(self.broke_at[at], day[is_broke], time[is_broke])


def _by_instant(postings: Ints) -> Ints:
    day, time = postings[:2]
    ends = np.flatnonzero((np.diff(day, append=-1) != 0) | (np.diff(time, append=-1) != 0))
    sums = np.diff(postings[2:].cumsum(axis=1).take(ends, axis=1), prepend=0)
    return np.vstack([day[ends], time[ends], sums])

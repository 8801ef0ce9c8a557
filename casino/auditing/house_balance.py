"""Follows the house's balance through a log: its win, less the meters' growth and the rebates."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Ints
from casino.auditing.sittings import LoggedSittings
from casino.auditing.sums import Accounts
from casino.core.money import UNLIMITED


class HouseBalance:
    """Only the balance at the end of an instant counts.

    A guest who wins back part of a loss hands back part of a rebate. In the instant of that, the
    balance may be judged before or after it. So `lowest` and `broke_at` hold the least and the most
    that they can be, by day.
    """

    def __init__(self, plan: FloorPlan, days: int, sittings: LoggedSittings) -> None:
        self._plan, self._sittings = plan, sittings
        self.lowest, self.broke_at = np.zeros((2, days), np.int64), np.full((2, days), UNLIMITED)
        self._balances = np.zeros(days, np.int64)
        self._last_instant = np.zeros((4, 0), np.int64)  # the next block may have more of it
        # The sittings that earn a rebate and have yet to end, each with its day and end, in order.
        earning = np.flatnonzero(plan.rebate[0, sittings.group[:-1]])
        seated = np.array([earning, sittings.day[earning], sittings.stood[earning]])
        self._seated = seated[:, np.lexsort((seated[2], seated[1]))]
        visits = sittings.visit.max() + 1 if len(earning) else 0
        self._losses, self._rebates = np.zeros((2, visits), np.int64)

    def add(self, day: Ints, time: Ints, kept: Ints, losses: Ints) -> None:
        """Post wagers in order, with each one's win less meters. `losses` is by sitting, so far."""
        _, days, ends = self._seated
        first, last = days.searchsorted([day[-1], day[-1] + 1])
        ended = first + ends[first:last].searchsorted(time[-1])
        postings = np.array([day, time, kept, np.zeros_like(kept)])
        instants = _by_instant(self._with_rebates(postings, ended, losses))
        self._judge(instants[:, :-1])
        self._last_instant = instants[:, -1:]

    def finish(self, losses: Ints) -> None:
        no_wagers = np.zeros((4, 0), np.int64)
        self._judge(_by_instant(self._with_rebates(no_wagers, self._seated.shape[1], losses)))

    def _with_rebates(self, postings: Ints, ended: int, losses: Ints) -> Ints:
        """Return the postings in order, joined by the last instant and so many sittings' rebates.

        A posting is a day, a time, a change in the balance, and how much of that is a rebate that
        was handed back.
        """
        postings = np.hstack([self._last_instant, postings])
        if not ended:
            return postings
        (own, day, time), self._seated = np.hsplit(self._seated, [ended])
        accounts = Accounts(self._sittings.visit[own])
        loss = accounts.post(self._losses, losses[own])
        paid = accounts.rise(self._rebates, self._plan.rebate_on(self._sittings.group[own], loss))
        postings = np.hstack([postings, [day, time, -paid, (-paid).clip(0)]])
        return postings[:, np.lexsort((postings[1], postings[0]))]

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

"""Follows each player's chips through the log, which gives the drop."""

import numpy as np

from casino.auditing.events import Events
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.guests import chips_bought
from casino.auditing.rows import Ints, Rows, never
from casino.auditing.sums import Accounts


class Chips:
    def __init__(self, plan: FloorPlan, events: Events) -> None:
        self._plan, self._events = plan, events
        self._purchases, self._held = events.purchases("drop"), np.zeros((4, 0), np.int64)
        self._bought, self._dropped = np.zeros((2, len(events.start)), np.int64)  # by visit

    def drop(self, wagers: Rows, visit: Ints, accounts: Accounts, bought_with: Ints) -> Ints:
        """Check each wager's chips, and return those bought since the player's last wager.

        `bought_with` are those bought to add to a bet, in this instant up to each wager.
        """
        bought = self._bought_before(wagers, visit) + bought_with
        drop, stake = accounts.rise(self._dropped, bought), wagers["stake_cents"]
        cash = self._events.start[visit] - self._events.chips_held[visit] - bought
        chips = wagers["balance_cents"] - wagers["payout_cents"] + stake - cash
        short = stake - (chips - drop)
        least, most = chips_bought(self._plan, self._events.group[visit], short, cash + drop)

        def wrong_purchase(row: int) -> str:
            due = f"{least[row]} to {most[row]}" if most[row] > least[row] else least[row]
            return f"the buy-in before it is {drop[row]} cents, but the stake called for {due}"

        is_alone = ~self._events.sittings.has_layout[wagers["sitting"]]  # `layouts` checks the rest
        is_for_it = is_alone & ~self._plan.may_buy_in_vain[self._events.group[visit]]
        wagers.require(
            never(is_alone & (stake > chips), "the player's chips do not cover the stake"),
            (is_for_it & ((drop < least) | (drop > most)), wrong_purchase),
        )
        return drop

    def _bought_before(self, wagers: Rows, visit: Ints) -> Ints:
        """Return all the chips that each wager's player had bought by then."""
        _, times, sittings, amounts = self._take(wagers["day"][-1], wagers["time_ms"][-1])
        visits = self._events.sittings.visit[sittings]
        # A round takes time, so chips bought in the instant that one ends are for the next.
        order = np.argsort(np.append(wagers["time_ms"], times), kind="stable")
        amounts = np.append(np.zeros_like(visit), amounts)
        bought = np.empty_like(amounts)
        bought[order] = Accounts(np.append(visit, visits)[order]).post(self._bought, amounts[order])
        return bought[: len(visit)]

    def _take(self, day: int, time: int) -> Ints:
        """Return the purchases before that moment which were not taken yet."""
        taken = []
        while True:
            days, times = self._held[:2]
            count = np.count_nonzero((days < day) | ((days == day) & (times < time)))
            taken.append(self._held[:, :count])
            self._held = self._held[:, count:]
            if self._held.size or (more := next(self._purchases, None)) is None:
                return np.hstack(taken)
            self._held = more

"""Follows each player's chips through the log, which gives the drop."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from casino.auditing.events import Events
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Ints, Row, Rows, never
from casino.auditing.scratch import Scratch
from casino.auditing.sums import Accounts
from casino.scenario.pit_model import Pit

Purchases = deque[tuple[int, int]]  # times and amounts


class Chips:
    def __init__(self, plan: FloorPlan, events: Events, scratch: Scratch) -> None:
        self._plan, self._events = plan, events
        self._purchases, self._held = events.purchases("drop"), np.zeros((4, 0), np.int64)
        self._bought, self._dropped = scratch.columns(2, events.visits)  # by visit

    def drop(self, wagers: Rows, visit: Ints, accounts: Accounts, bought_with: Ints) -> Ints:
        """Check each wager's chips, and return those bought since the player's last wager.

        `bought_with` are those bought to add to a bet, in this instant up to each wager.
        """
        bought = self._bought_before(wagers, visit) + bought_with
        drop, stake = accounts.rise(self._dropped, bought), wagers["stake_cents"]
        cash = self._events.start[visit] - self._events.chips_held[visit] - bought
        chips = wagers["balance_cents"] - wagers["payout_cents"] + stake - cash
        short = stake - (chips - drop)
        least, most = self._plan.chips_bought(self._events.group[visit], short, cash + drop)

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


@dataclass(slots=True)
class RoundBets:
    """What a player has on the layout for one round in which they put something down."""

    row: Row
    table_round: int
    cash: int  # before they bought chips for it
    bought: int
    chips: int
    total: int
    min_bet: int
    reserved: int = 0  # what they must hold beside the layout, as for a blind


class LayoutChips:
    """The chips of one sitting with a layout: what they buy, and what they have staked."""

    def __init__(
        self, plan: FloorPlan, pit: Pit, group: int, cash: int, chips: int, purchases: Purchases
    ) -> None:
        self._plan, self._pit, self._group = plan, pit, group
        self._cash, self._chips = cash, chips  # those on the layout count too
        self._bought_with = 0, 0  # the time of the latest wager, and the chips bought just then
        self.purchases = purchases  # those that are not yet counted
        self.betting: RoundBets | None = None

    def stake(
        self, row: Row, table_round: int, before_ms: int, already: int, cents: int, min_bet: int
    ) -> None:
        """Check a new bet against the chips bought by then, less what is `already` down."""
        if not self.betting or self.betting.table_round != table_round:
            self.end_betting()
            cash, bought = self._cash, self._buy(before_ms)
            self.betting = RoundBets(row, table_round, cash, bought, self._chips, already, min_bet)
        self.betting.total += cents
        total = self.betting.total
        row.require(cents > 0, "a bet of a layout has no stake")
        row.require(total <= self.betting.chips, "their chips do not cover the layout")
        row.require(total <= self._pit.max_total, "the layout's total is above the table's maximum")

    def reserve(self, row: Row, cents: int) -> None:
        """Check that they had this much more in chips as the round's bets went down."""
        assert self.betting
        self.betting.reserved += cents
        needed = self.betting.total + self.betting.reserved
        row.require(needed <= self.betting.chips, "their chips do not cover what the bets need")

    def end_betting(self) -> None:
        if not (betting := self.betting):
            return
        row, pit = betting.row, self._pit
        row.require(betting.total >= betting.min_bet, "the layout's total is below the minimum")
        # Which bets are allowed may change while a player is at the cashier.
        is_in_doubt = pit.game.bets_last and self._plan.case.house.service
        if betting.bought and not (is_in_doubt or self._plan.may_buy_in_vain[self._group]):
            short = betting.total + betting.reserved - (betting.chips - betting.bought)
            self._check_purchase(row, betting.bought, short, betting.cash)

    def settle(self, row: Row, time_ms: int, stake: int, payout: int) -> int:
        """Post a wager, and return the chips that were bought as it ended, to add to a bet."""
        self._buy(time_ms)
        bought = self._bought_with[1] if self._bought_with[0] == time_ms else 0
        if (short := stake - self._chips) > 0:
            is_bought = self.purchases and self.purchases[0][0] == time_ms
            can_buy_at_once = not self._plan.case.house.service
            row.require(is_bought and can_buy_at_once, "their chips do not cover the stake")
            _, amount = self.purchases.popleft()
            self._check_purchase(row, amount, short, self._cash)
            bought += amount
            self._count(amount)
        self._chips += payout - stake
        self._bought_with = time_ms, bought
        return bought

    def _buy(self, before_ms: int) -> int:
        bought = 0
        while self.purchases and self.purchases[0][0] < before_ms:
            bought += self.purchases.popleft()[1]
        if bought:
            self._count(bought)
        return bought

    def _count(self, bought: int) -> None:
        self._cash -= bought
        self._chips += bought

    def _check_purchase(self, row: Row, bought: int, short: int, cash: int) -> None:
        least, most = self._plan.chips_bought(*np.array([self._group, short, cash]))
        fault = f"they bought {bought} cents, but the bets called for {least}"
        row.require(least <= bought <= most, fault)

"""Follows the chips of one sitting with a layout: what they buy, and what they have staked."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.guests import chips_bought
from casino.auditing.rows import Row
from casino.scenario.model import Pit


@dataclass
class RoundBets:
    """What a player has on the layout for one round in which they put something down."""

    row: Row
    table_round: int
    cash: int  # before they bought chips for it
    bought: int
    chips: int
    total: int
    min_bet: int


class LayoutChips:
    def __init__(self, plan: FloorPlan, pit: Pit, group: int, cash: int, chips: int) -> None:
        self._plan, self._pit, self._group = plan, pit, group
        self._cash, self._chips = cash, chips  # those on the layout count too
        self._bought_with = 0, 0  # the time of the latest wager, and the chips bought just then
        self.purchases = deque[tuple[int, int]]()  # times and amounts that are not yet counted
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

    def end_betting(self) -> None:
        if not (betting := self.betting):
            return
        row, pit = betting.row, self._pit
        row.require(betting.total >= betting.min_bet, "the layout's total is below the minimum")
        # Which bets are allowed may change while a player is at the cashier.
        is_in_doubt = pit.game.bets_last and self._plan.case.house.service
        if betting.bought and not (is_in_doubt or self._plan.may_buy_in_vain[self._group]):
            short = betting.total - (betting.chips - betting.bought)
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
        self._count(bought)
        return bought

    def _count(self, bought: int) -> None:
        self._cash -= bought
        self._chips += bought

    def _check_purchase(self, row: Row, bought: int, short: int, cash: int) -> None:
        least, most = chips_bought(self._plan, *np.array([self._group, short, cash]))
        fault = f"they bought {bought} cents, but the bets called for {least}"
        row.require(least <= bought <= most, fault)

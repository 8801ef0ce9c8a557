"""Follows the chips of one sitting with a layout: what they buy, and what they have staked."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from casino.auditing.buy_ins import chips_bought
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Rows
from casino.scenario.model import Pit


class Row(NamedTuple):
    rows: Rows
    at: int

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise self.rows.fault(self.at, fault)


@dataclass
class Betting:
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
        self.betting: Betting | None = None

    def stake(
        self, row: Row, table_round: int, before_ms: int, already: int, cents: int, min_bet: int
    ) -> None:
        """`already` is on the layout from earlier rounds. Chips bought before then pay for it."""
        if not self.betting or self.betting.table_round != table_round:
            self.end_betting()
            cash, bought = self._cash, self._buy(before_ms)
            self.betting = Betting(row, table_round, cash, bought, self._chips, already, min_bet)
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
        # The point may change while a player is at the cashier, and with it what they can bet.
        is_in_doubt = pit.game.bets_last and self._plan.case.house.service
        if betting.bought and not (is_in_doubt or self._plan.may_buy_in_vain[self._group]):
            short = betting.total - (betting.chips - betting.bought)
            self._check_purchase(row, betting.bought, short, betting.cash)

    def settle(self, row: Row, time_ms: int, stake: int, payout: int) -> int:
        """Chips for a double or a split are bought as its round ends. Gives all of those."""
        self._buy(time_ms)
        bought = self._bought_with[1] if self._bought_with[0] == time_ms else 0
        if (short := stake - self._chips) > 0:
            is_bought = self.purchases and self.purchases[0][0] == time_ms
            row.require(
                is_bought and not self._plan.case.house.service,
                "their chips do not cover the stake",
            )
            self._check_purchase(row, self.purchases[0][1], short, self._cash)
            bought += self.purchases[0][1]
            self._count(self.purchases.popleft()[1])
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
        row.require(
            least <= bought <= most, f"they bought {bought} cents, but the bets called for {least}"
        )

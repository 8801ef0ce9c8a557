"""The house ledger: the one resource that every process shares, and the only place money moves."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import simpy

from casino.core.money import MAX_TURNOVER_CENTS, breakage_of, scale, too_much_money
from casino.core.random_values import draw
from casino.core.visits import chips_to_buy
from casino.engines.books import BREAKAGE, DROP
from casino.engines.floor.clock import REVIEW, Alarm
from casino.engines.floor.journal import Journal, pack_wager
from casino.engines.rows import BUY_IN, CASH_OUT
from casino.scenario.model import Case

if TYPE_CHECKING:
    from casino.engines.floor.player import Player

Process = Generator[simpy.Event, Any, None]


class Ledger:
    """A posting is atomic in simulated time, so it takes no lock. Only cashiers have a queue."""

    def __init__(
        self,
        env: simpy.Environment,
        case: Case,
        replication: int,
        journal: Journal | None,
        when_broke: Callable[[], None],
    ) -> None:
        self._env, self._case, self._replication = env, case, replication
        self._journal, self._when_broke = journal, when_broke
        if journal:
            self._wagers, self._outcomes = journal.packed["wagers"], journal.extras["wagers"]
        self._service = case.house.service
        self._cashiers = simpy.Resource(env, case.house.cashiers)
        self._review = Alarm(env)
        self._review_is_due = False
        self._turnover = 0
        self.win = self.lowest = 0
        self.is_broke = False
        self.has_service_time = self._service is not None

    def settle(self, player: Player, now: int, table_round: int, round_: tuple[int, str]) -> None:
        """Take the stake and hand back the payout. `now` may be ahead of SimPy's clock.

        Most wagers leave the table's book alone: `Player.write_up` enters them together.
        """
        offer, stake = player.offer, player.stake
        result, outcome = round_
        if returned := offer.returns[result]:
            payout = scale(stake, returned, offer.denominator)
            moved, gain = stake + payout, payout - stake
        else:
            payout, moved, gain = 0, stake, -stake
        balance = player.balance = player.balance + gain
        win = self.win = self.win - gain
        player.payout = payout
        player.rounds += 1
        player.handle += stake
        if offer.slot != player.usual_slot:  # where `write_up` will put this stake
            player.book[offer.slot] += stake
            player.book[player.usual_slot] -= stake
        if offer.denominator > 1:
            player.book[BREAKAGE] += breakage_of(stake, offer.denominator, offer.breakage)
        if player.bought:  # chips count as drop once they reach the table
            player.book[DROP] += player.bought
            moved += player.bought
            player.bought = 0
        turnover = self._turnover = self._turnover + moved
        if turnover > MAX_TURNOVER_CENTS:
            raise too_much_money(self._case.number, self._replication)
        if win < self.lowest and not self._review_is_due:
            self._review_is_due = True
            self._review.set(now - int(self._env.now), REVIEW).callbacks.append(
                self._review_balance
            )
        if journal := self._journal:
            self._wagers += pack_wager(
                self._replication, now, player.table, table_round, player.group, player.number,
                player.rounds, offer.code, stake, payout, balance, win,
            )  # fmt: skip
            self._outcomes.append(outcome)
            if len(self._outcomes) >= journal.flush_rows:
                journal.flush("wagers")

    def _review_balance(self, _: simpy.Event) -> None:
        """Only the balance at the end of an instant counts, whatever the order of postings."""
        self._review_is_due = False
        self.lowest = min(self.lowest, self.win)
        if self.win < -self._case.house.bankroll and not self.is_broke:
            self.is_broke = True
            self._when_broke()

    def sell_chips(self, player: Player, now: int) -> None:
        """Enough for the stake that the player has in mind."""
        shortfall = player.stake - (player.balance - player.wallet)
        chips = chips_to_buy(shortfall, player.buy_in, player.wallet)
        player.wallet -= chips
        player.bought += chips
        self.note(now, player.number, player.table, BUY_IN, chips)

    def cash_out(self, player: Player, now: int) -> None:
        self.note(now, player.number, player.table, CASH_OUT, player.balance - player.wallet)
        player.wallet = player.balance

    def wait_for_cashier(self, player: Player) -> Process:
        if self._service:
            joined = self._env.now
            with self._cashiers.request() as turn:
                yield turn
                yield self._env.timeout(draw(self._service, player.next_word()))
            player.cashier_ms += int(self._env.now - joined)

    def note(self, now: int, player: int, table: int, event: int, amount_cents: int = 0) -> None:
        if self._journal:
            self._journal.add("events", self._replication, now, player, table, event, amount_cents)

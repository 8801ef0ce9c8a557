"""A player's money and decisions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING

from casino.core.money import UNLIMITED
from casino.core.random_values import draw
from casino.core.strategies import FLAT, MARTINGALE, flat_stake, next_level, next_stake
from casino.core.streams import Stream, objects, word_limits
from casino.core.visits import (
    STREAM_USES,
    door_reason,
    least_stake,
    leaving_reason,
    lowest_balance,
    stake_unit,
)
from casino.engines.books import PAID, WAGERS, edges_of, slot_of
from casino.engines.rows import NO_TABLE
from casino.games.playable import Bet
from casino.scenario.model import Case, Choice, Group, Pit

if TYPE_CHECKING:
    from casino.engines.floor.ledger import Ledger


class Offer:
    """A bet, with its code in the log and the slot in a book that takes its handle."""

    __slots__ = ("breakage", "code", "denominator", "least_win", "returns", "slot")

    def __init__(self, bet: Bet, code: int, slot: int, breakage: list[int]) -> None:
        self.returns, self.denominator, self.least_win = bet.returns, bet.denominator, bet.least_win
        self.code, self.slot, self.breakage = code, slot, breakage


class Crowd:
    """What all the players of a group share, worked out once for every replication."""

    def __init__(self, case: Case, number: int, group: Group) -> None:
        self.number, self.group = number, group
        self.keys = {use: case.key(group.name, use) for use in STREAM_USES}
        codes = {name: code for code, name in enumerate(case.bets)}
        edges = edges_of(case)

        def offers(choice: Choice) -> list[Offer]:
            game = choice.pit.game.name
            return [
                Offer(
                    bet, codes[game, bet.name], slot_of(bet, edges), case.breakage[game, bet.name]
                )
                for bet, _ in choice.bets
            ]

        self.offers = {
            choice.pit.name: (word_limits([p for _, p in choice.bets]), objects(offers(choice)))
            for choice in group.choices
        }


class _Bettor:
    """The fields that every wager uses, kept side by side.

    A large floor outgrows the processor's cache, and then a wager costs as much as the memory
    that it touches. Python orders slots by name, so only a base class can keep these together.
    """

    __slots__ = (
        *("_flat_stake", "_goal", "_lowest", "_max_rounds", "_offers", "balance", "bought"),
        *("deadline_ms", "drawn", "due_ms", "earlier_rounds", "group", "handle", "needs_chips"),
        *("number", "offer", "payout", "rounds", "stake", "table", "usual_slot", "wallet"),
    )


class Player(_Bettor):
    """`balance` is all that the player has; `wallet` is the part that is not yet in chips."""

    __slots__ = (
        *("_base", "_booked", "_crowd", "_index", "_least", "_leaves_ms", "_ledger", "_level"),
        *("_most", "_replication", "_shares", "_stay_ms", "_stop_loss", "_strategy", "_unit"),
        *("_whole", "book", "buy_in", "cashier_ms", "draws", "draws_at_once", "next_word"),
        *("patience_ms", "start"),
    )
    offer: Offer
    book: list[int]
    draws: Iterator[tuple[int, str]]
    # These serve a one-seat table.
    drawn: list[tuple[int, str]]  # rounds drawn ahead, last first
    draws_at_once: int
    due_ms: int  # the end of the round under way
    earlier_rounds: int  # the table's, before this player came

    def __init__(
        self, ledger: Ledger, crowd: Crowd, replication: int, index: int, number: int
    ) -> None:
        self._ledger, self._crowd, self._replication, self._index = (
            ledger,
            crowd,
            replication,
            index,
        )
        self.number, self.group, self.table = number, crowd.number, NO_TABLE
        group = crowd.group
        self.next_word = self.stream("visit").words().__next__
        drawn = [draw(trait, self.next_word()) for trait in group.traits]
        self.start, self._base, self._goal, self._stop_loss = drawn[:4]
        self._stay_ms, self.buy_in, self.patience_ms = drawn[4:]
        self._strategy, self._max_rounds, self._whole = group.strategy, group.rounds, group.whole
        self.balance = self.wallet = self.start
        self.rounds = self.handle = self.stake = self.payout = self.bought = self.cashier_ms = 0
        self._level = 0
        self._booked = 0, 0, self.start
        self.needs_chips = False

    def stream(self, purpose: str) -> Stream:
        return Stream(self._crowd.keys[purpose], self._replication, self._index)

    def reason_to_avoid(self, pit: Pit) -> int:
        return door_reason(
            self._strategy, self._base, self.start, self._goal, self._stop_loss, self._max_rounds,
            self._stay_ms, pit.min_bet,
        )  # fmt: skip

    def sit(self, pit: Pit, table: int, book: list[int], now: int, closes_ms: int) -> None:
        self.table, self.book = table, book
        self._least, self._most = least_stake(self._strategy, self._base, pit.min_bet), pit.max_bet
        self._unit = stake_unit(self._base, self._least)
        is_flat = self._strategy == FLAT
        self._flat_stake = flat_stake(self._unit, self._least, self._most) if is_flat else UNLIMITED
        self._lowest = lowest_balance(self.start, self._least, self._stop_loss)
        self._leaves_ms = now + self._stay_ms
        self.deadline_ms = min(self._leaves_ms, closes_ms)
        limits, offers = self._crowd.offers[pit.name]
        self.offer, self.usual_slot = offers[0], offers[0].slot
        self._offers: Iterator[Offer] | None = (
            None if len(offers) == 1 else self.stream("bets").choices(limits, offers)
        )
        share: Sequence[int] = self._crowd.group.share
        self._shares: Iterator[int] = (
            repeat(share[1])
            if self._crowd.group.share.is_fixed
            else map(draw, repeat(tuple(share)), self.stream("shares").words())
        )

    def write_up(self) -> int:
        """Enter the wagers since the last call in the table's book, and give their number."""
        rounds, handle, balance = self._booked
        self._booked = self.rounds, self.handle, self.balance
        wagers, staked = self.rounds - rounds, self.handle - handle
        self.book[WAGERS] += wagers
        self.book[self.usual_slot] += staked
        self.book[PAID] += staked + self.balance - balance
        return wagers

    def plays_on(self, now: int) -> bool:
        return (
            self._lowest <= self.balance < self._goal
            and self.rounds < self._max_rounds
            and now < self.deadline_ms
        )

    def bet(self, now: int) -> bool:
        """Choose the next bet and stake. False if the player stops, or must first see a cashier."""
        if not self.plays_on(now):
            return False
        if self.needs_chips:  # back from the cashier, with the bet that they had in mind
            self.needs_chips = False
            return True
        if self._offers:
            self.offer = next(self._offers)
        balance = self.balance
        if balance - self.wallet >= self._flat_stake:
            self.stake = self._flat_stake
            return True
        strategy = self._strategy
        if strategy >= MARTINGALE:
            before = balance + self.stake - self.payout
            self._level = next_level(
                strategy, self._level, self.stake, self.payout, before, self._most
            )
        stake = self.stake = next_stake(
            strategy, self._unit, self._level, balance, self._least, self._most, next(self._shares),
            self._whole, self._goal, self.offer.least_win, self.offer.denominator,
        )  # fmt: skip
        if stake > balance - self.wallet:
            if self._ledger.has_service_time:
                self.needs_chips = True
                return False
            self._ledger.sell_chips(self, now)
        return True

    def reason_to_leave(self, now: int) -> int:
        return leaving_reason(
            self.balance, self._least, self._lowest, self._goal, self._max_rounds - self.rounds,
            self._leaves_ms - now,
        )  # fmt: skip

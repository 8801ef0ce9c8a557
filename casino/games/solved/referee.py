"""Settles the logged rounds of a solved game again, from their words and the stated rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from casino.games.counting.graph import END, SHARED, STATE
from casino.games.family import Bet
from casino.games.referee import LoggedWager, Settlement, TableReferee
from casino.games.solved.stated import MOST_SHARED, Payment, StatedGame


class _SeatRound(NamedTuple):
    memory: int  # as it began
    shared: list[list[str]]  # by pack
    payment: Payment


class SolvedReferee(TableReferee):
    """It also checks that seats saw the same shared cards, and that the memory was carried on."""

    hidden_luck = "The expected win at a game with raises depends on the money left to raise with."

    def __init__(self, stated: StatedGame, reach: Callable[[Bet], float]) -> None:
        self._stated, self._reach = stated, reach
        self._roots = {word: number for number, word in enumerate(stated.memories)}
        self._memory: int | None = None  # a table may start with any

    def shared_part(self, outcome: str) -> str:
        return outcome if self._stated.serves_all_seats else ""

    def luck_reach(self, bet: Bet) -> float:
        return self._reach(bet)

    def settle_round(self, wagers: Sequence[LoggedWager]) -> list[Settlement | None]:
        table: list[list[str]] = [[] for _ in self._stated.packs]
        payments: dict[int | None, Payment | None] = {}
        settlements = []
        for wager in wagers:
            seat = None if self._stated.serves_all_seats else wager.player
            if seat not in payments:
                payments[seat] = self._follow(wager.outcome, table)
            payment = payments[seat]
            settlements.append(self._settlement(wager.bet, payment) if payment else None)
        return settlements

    def _follow(self, outcome: str, table: list[list[str]]) -> Payment | None:
        """Return what a seat's round pays, if it fits the memory and the table's cards so far."""
        if not (played := self._read(outcome.split())):
            return None
        fits = self._memory in (None, played.memory)
        self._memory = played.payment.memory
        for known, cards in zip(table, played.shared, strict=True):
            both = min(len(known), len(cards), MOST_SHARED)
            fits = fits and known[:both] == cards[:both]
            known += cards[len(known) :]
        return played.payment if fits else None

    def _read(self, words: list[str]) -> _SeatRound | None:
        stated, rest = self._stated, iter(words)
        memory = self._roots.get(next(rest, "")) if stated.memories else 0
        if memory is None:
            return None
        shared: list[list[str]] = [[] for _ in stated.packs]
        node = stated.graph.nodes[stated.graph.roots[memory]]
        while node.kind is not END:
            word = node.items[0] if node.kind is STATE else next(rest, "")
            if node.kind is SHARED:
                word = word[1:-1] if word.startswith("[") and word.endswith("]") else ""
                shared[node.about].append(word)
            if word not in node.items:
                return None
            node = stated.graph.nodes[node.targets[node.items.index(word)]]
        return _SeatRound(memory, shared, node.about) if " ".join(rest) == node.about.text else None

    def _settlement(self, bet: Bet, payment: Payment) -> Settlement:
        number = self._stated.bets.index(bet.logged_name)
        staked = payment.staked if number == 0 else 1
        back, per = payment.returns[number].as_integer_ratio()
        return Settlement(back + (staked - 1) * per, per, staked)

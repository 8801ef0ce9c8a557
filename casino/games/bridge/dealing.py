"""Deals at random, and keeps the deals that meet a condition.

A hand is dealt only when the condition first asks about it, so most deals stop after one hand.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from casino.core.compiled.memory import Memory
from casino.core.errors import ScenarioError
from casino.core.streams import Stream, StreamKey, Words
from casino.games.bridge.cards import HAND_SIZE, LENGTHS, PACK, SEATS, Hands, count_table
from casino.games.bridge.kernels import add_counts, deal_cards
from casino.games.bridge.terms import SuitCount, Term, TermList

BLOCK = 50_000  # deals, which fit the processor's cache
OPERATORS: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply},
    **{"/": lambda a, b: (a - np.fmod(a, b)) // b, "%": np.fmod},  # as in C
    **{"==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal},
    **{">": np.greater, ">=": np.greater_equal},
    **{"and": np.logical_and, "or": np.logical_or, "not": np.logical_not, "?": np.where},
}


class Dealer:
    def __init__(self, terms: TermList, known: Hands, key: StreamKey) -> None:
        self.terms, self.known, self._key = terms, known, key
        self._stream, self._calls = Memory().copy(Stream()), count()
        self.tables = cache(_tables)
        self.shape_table = cache(_shape_table)
        self.used_by, self.conjuncts = cache(terms.used_by), cache(terms.conjuncts)

    def fill(self, seat: int, undealt: Words) -> Words:
        """Return the seat's hand in each deal, and take its cards out of `undealt`."""
        hands, wanted = np.empty_like(undealt), HAND_SIZE - self.known[seat].bit_count()
        if len(undealt) and int(undealt[0]).bit_count() == wanted:
            hands[:], undealt[:] = undealt, 0
        else:
            deal_cards(self._stream, self._key, next(self._calls), wanted, undealt, hands)
        return hands | self.known[seat] if self.known[seat] else hands


class Deals:
    def __init__(self, dealer: Dealer, size: int) -> None:
        self._dealer, self._undealt = dealer, np.full(size, PACK - sum(dealer.known))
        self._hands: dict[int, Words] = {}

    def __len__(self) -> int:
        return len(self._undealt)

    def hand(self, seat: int) -> Words:
        if seat not in self._hands:
            self._hands[seat] = self._dealer.fill(seat, self._undealt)
        return self._hands[seat]

    def whole(self) -> list[Hands]:
        return list(zip(*(self.hand(seat).tolist() for seat in range(len(SEATS))), strict=True))

    def keep(self, condition: int | None) -> Deals:
        if condition is None:
            return self
        for part in self._dealer.conjuncts(condition):
            kept = np.flatnonzero(self._value(part))
            self._undealt = self._undealt[kept]
            self._hands = {seat: hands[kept] for seat, hands in self._hands.items()}
        return self

    def values(self, root: int) -> Words:
        return self._value(root).astype(np.int64)

    def _value(self, root: int) -> Words:
        values: dict[int, Any] = {}
        faults: dict[int, Any] = {}  # where a term has divided by zero
        for at in self._dealer.used_by(root):
            term = self._dealer.terms[at]
            if not term.operands:
                values[at] = self._counted(term)
                continue
            operands = [values[each] for each in term.operands]
            if term.operator in ("+", "-", "*", "/", "%"):
                operands = [np.asarray(each, np.int64) for each in operands]
            if faults or term.operator in "/%":
                own = [faults.get(each, False) for each in term.operands]
                faults[at] = _faults(term.operator, operands, own)
            with np.errstate(divide="ignore"):
                values[at] = OPERATORS[term.operator](*operands)
        if len(self) and np.any(faults.get(root, False)):
            raise ScenarioError("the condition divides by zero on some deals")
        return np.broadcast_to(values[root], len(self))

    def _counted(self, term: Term) -> Words | int:
        if term.operator == "shape":
            lengths = ((SuitCount(term.number, suit, "length"), LENGTHS**suit) for suit in range(3))
            codes = self._counted(Term("sum", counts=tuple(lengths)))
            return self._dealer.shape_table(term).take(codes)
        if not term.counts:
            return term.number
        sums = np.full(len(self), term.number)
        for seat, table in self._dealer.tables(term.counts).items():
            add_counts(self.hand(seat), table, sums)
        return sums


def _faults(operator: str, operands: list[Any], faults: list[Any]) -> Any:
    """Return where a term divides by zero. As in C, an operand not needed does not count."""
    first = np.not_equal(operands[0], 0)
    if operator == "?":
        return faults[0] | np.where(first, faults[1], faults[2])
    if operator in ("and", "or"):
        return faults[0] | (faults[1] & (first == (operator == "and")))
    return faults[0] | faults[-1] | (operator in "/%" and np.equal(operands[1], 0))


def _tables(counts: tuple[tuple[SuitCount, int], ...]) -> dict[int, Words]:
    """Return, for each seat, what each holding of each suit adds."""
    tables: dict[int, Words] = {}
    for (seat, suit, name), times in counts:
        table = count_table(name)
        tables.setdefault(seat, np.zeros((4, len(table)), np.int32))[suit] += times * table
    return tables


def _shape_table(term: Term) -> Words:
    table = np.zeros(LENGTHS**3, bool)
    table[[a + LENGTHS * (b + LENGTHS * c) for a, b, c, _ in term.shapes]] = True
    return table

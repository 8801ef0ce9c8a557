"""Expressions about a deal, as one list in which each term follows those that it uses."""

from collections import Counter
from typing import NamedTuple

from casino.games.bridge.cards import count_table

MOST_VALUE = 2**31 - 1
MOST_TERMS = 5000
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
Shape = tuple[int, ...]  # a hand's length in each suit


class SuitCount(NamedTuple):
    seat: int
    suit: int
    name: str  # for `cards.count_table`


class Term(NamedTuple):
    """A `sum` is a number plus multiples of counts, and a `shape` asks about one seat.

    Any other term applies one of C's operators to earlier ones.
    """

    operator: str
    operands: tuple[int, ...] = ()
    number: int = 0  # of a sum; or the seat of a shape
    counts: tuple[tuple[SuitCount, int], ...] = ()
    shapes: frozenset[Shape] = frozenset()


def seats_in(terms: list[Term]) -> set[int]:
    shaped = {term.number for term in terms if term.operator == "shape"}
    return shaped | {count.seat for term in terms for count, _ in term.counts}


class TermList:
    """The terms of a script. A method that adds one returns its position, or raises ValueError."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self._sizes: list[int] = []
        self._positions: dict[Term, int] = {}

    def __getitem__(self, position: int) -> Term:
        return self.terms[position]

    def size(self, position: int) -> int:
        """Return a number that no value of the term is further from 0 than."""
        return self._sizes[position]

    def constant(self, position: int) -> int | None:
        """Return the term's value if it is a plain number, or else None."""
        term = self[position]
        return term.number if term.operator == "sum" and not term.counts else None

    def _add(self, term: Term, size: int) -> int:
        if term not in self._positions:
            if size > MOST_VALUE:
                raise ValueError(f"a value here could pass {MOST_VALUE:,}, the limit")
            if len(self.terms) == MOST_TERMS:
                raise ValueError(f"the condition is too long: the limit is {MOST_TERMS:,} terms")
            self._positions[term] = len(self.terms)
            self.terms.append(term)
            self._sizes.append(size)
        return self._positions[term]

    def sum(self, counts: dict[SuitCount, int], number: int = 0) -> int:
        kept = tuple(sorted((count, times) for count, times in counts.items() if times))
        size = sum(abs(times) * int(count_table(count.name).max()) for count, times in kept)
        return self._add(Term("sum", number=number, counts=kept), size + abs(number))

    def number(self, value: int) -> int:
        return self.sum({}, value)

    def shape(self, seat: int, shapes: frozenset[Shape]) -> int:
        return self._add(Term("shape", number=seat, shapes=shapes), 1)

    def apply(self, operator: str, *operands: int) -> int:
        """Add an operator's term. Sums merge, so that counting follows a pair's total as one."""
        terms, sizes = [self[at] for at in operands], [self._sizes[at] for at in operands]
        if operator in ("not", "and", "or") and (switch := self.constant(operands[0])) is not None:
            # What a switch turns off need not be counted, nor the hands that it names.
            if operator == "not":
                return self.number(int(not switch))
            if bool(switch) == (operator == "or"):
                return self.number(int(bool(switch)))
        if len(terms) == 2 and all(term.operator == "sum" for term in terms):
            left, right = terms
            if operator in ("+", "-"):
                return self._mix((left, 1), (right, 1 if operator == "+" else -1))
            if operator == "*" and not (left.counts and right.counts):
                scaled, factor = (left, right) if left.counts else (right, left)
                return self._mix((scaled, factor.number))
            if operator in COMPARISONS and left.counts and right.counts:
                return self.apply(operator, self.apply("-", *operands), self.number(0))
        if operator in ("+", "-"):
            size = sum(sizes)
        elif operator == "*":
            size = sizes[0] * sizes[1]
        elif operator in ("/", "%"):
            size = sizes[0]
        else:
            size = max(sizes[1:]) if operator == "?" else 1
        return self._add(Term(operator, operands), size)

    def _mix(self, *multiples: tuple[Term, int]) -> int:
        counts: Counter[SuitCount] = Counter()
        for term, factor in multiples:
            counts.update({count: times * factor for count, times in term.counts})
        return self.sum(counts, sum(term.number * factor for term, factor in multiples))

    def used_by(self, root: int) -> list[int]:
        """Return the terms that the root depends on, in order and ending with the root."""
        used = {root}
        for at in range(root, -1, -1):
            if at in used:
                used.update(self[at].operands)
        return sorted(used)

    def seats_of(self, root: int) -> set[int]:
        return seats_in([self[at] for at in self.used_by(root)])

    def conjuncts(self, root: int) -> list[int]:
        """Return the terms that must all hold, in the order in which they were written."""
        found: dict[int, None] = {}
        waiting = [root]
        while waiting:
            if (at := waiting.pop()) not in found:
                found[at] = None
                if self[at].operator == "and":
                    waiting += reversed(self[at].operands)
        return [at for at in found if self[at].operator != "and"]

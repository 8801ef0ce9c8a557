"""What is already known of an expression, when only some suits are dealt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from casino.core.streams import Words, stream_key, word_blocks
from casino.games.bridge.terms import MOST_VALUE, TermList


class Span(NamedTuple):
    """The least and the most that a term can come to, in each state."""

    low: Any
    high: Any

    @property
    def is_settled(self) -> Any:
        return np.equal(self.low, self.high)

    @property
    def truth(self) -> Span:
        if np.result_type(self.low, self.high) == np.bool_:
            return self
        is_true = np.greater(self.low, 0) | np.less(self.high, 0)
        return Span(is_true, np.not_equal(self.low, 0) | np.not_equal(self.high, 0))


class Bounds:
    """Finds the span of a root term from those of its *leaves*, the sums and shapes under it."""

    def __init__(self, terms: TermList, root: int) -> None:
        self._terms, self.root, self.used = terms, root, terms.used_by(root)
        self.leaves = [at for at in self.used if not terms[at].operands]
        words = word_blocks(stream_key(0, "bridge", "bounds"))(3 * len(self.used))
        self._salts = dict(zip(self.used, words.reshape(-1, 3), strict=True))
        # What a fingerprint gains for each 1 that is added to an open leaf.
        self.leaf_salts = np.array([self._salts[at][2] for at in self.leaves])

    def spans(self, leaves: Sequence[Span]) -> dict[int, Span]:
        spans = dict(zip(self.leaves, leaves, strict=True))
        for at in self.used:
            if operands := self._terms[at].operands:
                spans[at] = _apply(self._terms[at].operator, *(spans[each] for each in operands))
        return spans

    def fingerprints(self, leaves: Sequence[Span], so_far: Words) -> Words:
        """Return a key that is equal for states in which the rest of the question is the same.

        It takes in each settled term that still matters, and how each open leaf stands `so_far`.
        """
        spans, size = self.spans(leaves), so_far.shape[1]
        keys, matters = np.zeros(size, np.int64), {self.root: np.ones(size, bool)}
        sums = dict(zip(self.leaves, so_far, strict=True))
        for at in reversed(self.used):
            term, (settled, value, partial) = self._terms[at], self._salts[at]
            is_open = matters[at] & ~spans[at].is_settled
            keys += (matters[at] & ~is_open) * (settled + value * np.full(size, spans[at].low, int))
            if at in sums:
                keys += is_open * partial * sums[at]
            needs = [is_open] * len(term.operands)
            if term.operator == "?":
                is_true, may_be_true = spans[term.operands[0]].truth
                needs[1:] = is_open & may_be_true, is_open & ~is_true
            for operand, need in zip(term.operands, needs, strict=True):
                matters[operand] = matters.get(operand, False) | need
        return keys


def _apply(operator: str, a: Span, b: Any = None, c: Any = None) -> Span:
    if operator in ("and", "or"):
        join = np.logical_and if operator == "and" else np.logical_or
        return Span(*map(join, a.truth, b.truth))
    if operator == "not":
        return Span(~a.truth.high, ~a.truth.low)
    if operator == "?":
        is_true, may_be_true = a.truth
        low = np.where(may_be_true, np.minimum(b.low, c.low), c.low)
        high = np.where(may_be_true, np.maximum(b.high, c.high), c.high)
        return Span(np.where(is_true, b.low, low), np.where(is_true, b.high, high))
    if operator in (">", ">="):
        return _apply(operator.replace(">", "<"), b, a)
    if operator in ("<", "<="):
        less = np.less if operator == "<" else np.less_equal
        return Span(less(a.high, b.low), less(a.low, b.high))
    if operator in ("==", "!="):
        may_meet = np.less_equal(a.low, b.high) & np.less_equal(b.low, a.high)
        equal = Span(may_meet & a.is_settled & b.is_settled, may_meet)
        return equal if operator == "==" else _apply("not", equal)
    return _arithmetic(operator, *(np.asarray(end, np.int64) for end in (*a, *b)))


def _arithmetic(operator: str, a_low: Words, a_high: Words, b_low: Words, b_high: Words) -> Span:
    if operator == "+":
        return Span(a_low + b_low, a_high + b_high)
    if operator == "-":
        return Span(a_low - b_high, a_high - b_low)
    is_settled = (a_low == a_high) & (b_low == b_high)
    if operator == "*":
        value = a_low * b_low
    else:  # a division by zero never settles
        is_settled &= b_low != 0
        whole = abs(a_low) // np.maximum(abs(b_low), 1) * np.sign(a_low) * np.sign(b_low)
        value = whole if operator == "/" else a_low - whole * b_low
    return Span(np.where(is_settled, value, -MOST_VALUE), np.where(is_settled, value, MOST_VALUE))

"""Counts exactly the deals on which an expression has each value, for up to two unknown hands.

It deals one suit at a time. A *state* is how many cards the two hands have so far, and how each sum
and shape stands. One that settles the expression is counted at once, with all the ways to finish
the deal. The others are merged wherever what is left of the question is the same.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from copy import copy
from functools import cache
from math import ceil, comb
from typing import NamedTuple

import numpy as np

from casino.core.errors import ScenarioError
from casino.core.long_work import long_work
from casino.core.streams import Words, stream_key, word_blocks
from casino.core.tallies import added_up
from casino.games.bridge.bounds import Bounds, Span
from casino.games.bridge.cards import HAND_SIZE, LENGTHS, NEED_LENGTH, PACK, SEATS, WORTHS, Hands
from casino.games.bridge.splits import DealSeating, Splits, seating_for, split_suit
from casino.games.bridge.terms import Shape, SuitCount, Term, TermList, seats_in
from casino.games.family import TooLargeToCount

# Work is counted in units of about 15 ns. A step is paid for before it is taken, so a count that
# is too large is given up early.
QUICK_WORK = 3 * 10**8  # for a question, which random deals can answer instead
MOST_WORK = 6 * 10**9  # for a bet, which needs its exact chance
REHEARSAL_WORK = 10**8  # for each suit of the rehearsal that comes before a long count
PAIR_WORK = 1.5  # of merging one pair of a state and a split
CALL_WORK = 400  # of working out one term, however few the states
MOST_STATES = 2**22
CELLS_AT_ONCE = 2**21
LIMB_BITS = 21  # a count of deals is too large for one word, and is added up in three parts
CLUBS = 3
Groups = list[tuple[Splits, Words]]  # the splits of some lengths, and the states open to them
TOO_MUCH = "it asks about too many things at once"


class States(NamedTuple):
    taken: Words  # by hand and state
    sums: Words  # by leaf and state. A shape's is the code of its lengths so far
    ways: Words

    def where(self, rows: Words | slice) -> States:
        return States(self.taken[:, rows], self.sums[:, rows], self.ways[rows])


class Counted(NamedTuple):
    counts: Counter[int]  # by the root's value: a number in proportion to the deals
    work: int


def count_deals(terms: TermList, root: int, known: Hands, most_work: int) -> Counted:
    """Count the deals by the root's value. Raise `TooLargeToCount` beyond `most_work`."""
    bounds = Bounds(terms, root)
    for leaves in _restatements([terms[at] for at in bounds.leaves]):
        if seating := seating_for(seats_in(leaves), known):
            return Counting(bounds, leaves, seating, most_work).count()
    raise TooLargeToCount("it concerns more than two unknown hands")


class Counting:
    def __init__(
        self, bounds: Bounds, leaves: list[Term], seating: DealSeating, most_work: int
    ) -> None:
        self._bounds, self._seating = bounds, seating
        self._most_work, self._work = most_work, 0
        self._stride = 1  # a rehearsal plays only one of so many states
        self._leaves = _without_club_lengths(leaves)
        self._suits = [split_suit(suit, self._leaves, seating) for suit in range(4)]
        self._salts = word_blocks(stream_key(0, "bridge", "states"))(2)
        self._cards_left = (PACK - sum(seating.known)).bit_count()
        self._found: Counter[int] = Counter()
        adds = [np.concatenate([each.adds for each in suit.splits]) for suit in self._suits]
        ends = np.array([[own.min(axis=0), own.max(axis=0)] for own in adds])
        self._later = [ends[suit + 1 :].sum(axis=0) for suit in range(4)]  # what suits can yet add

    def count(self) -> Counted:
        firsts = [[leaf.number if leaf.operator == "sum" else 0] for leaf in self._leaves]
        states = States(np.zeros((2, 1), np.int64), np.array(firsts), np.ones(1, np.int64))
        needs_rehearsal = self._most_work > QUICK_WORK
        for suit in range(4):
            if needs_rehearsal and self._estimated_work(states, suit) > QUICK_WORK:
                copy(self)._rehearse(states, suit)
                needs_rehearsal = False
            states = self._step(states, suit)
        return Counted(+self._found, self._work)

    def _rehearse(self, states: States, first_suit: int) -> None:
        """Finish the count with a sample of the states, so as to give up within seconds.

        Each suit is charged for all the states that it was given. A sample leads to fewer states
        than the whole does, so a count that the rehearsal cannot afford is truly too large.
        """
        self._found = Counter()
        for suit in range(first_suit, 4):
            self._stride = max(1, ceil(self._estimated_work(states, suit) / REHEARSAL_WORK))
            states = self._step(states.where(slice(None, None, self._stride)), suit)

    def _estimated_work(self, states: States, suit: int) -> float:
        """Return the work of a suit, if every state is still open after any lengths."""
        splits = sum(len(each.ways) for each in self._suits[suit].splits)
        pair_work = PAIR_WORK if suit < CLUBS else len(self._bounds.used) / 4
        return len(states.ways) * (self._opening_work(suit) + splits * pair_work)

    def _opening_work(self, suit: int) -> float:
        """Return the work of trying one state with each of a suit's lengths."""
        return len(self._suits[suit].splits) * len(self._bounds.used) / 8

    def _step(self, states: States, suit: int) -> States:
        self._cards_left -= self._suits[suit].cards
        self._spend(len(states.ways) * self._stride * self._opening_work(suit))
        groups = [(each, self._open(states, suit, each)) for each in self._suits[suit].splits]
        pairs = sum(len(rows) * len(each.ways) for each, rows in groups)
        if suit == CLUBS:
            self._finish(states, groups, pairs)
            return states.where(slice(0))
        return self._merged(self._deal(states, suit, groups, pairs), suit)

    def _spend(self, work: float) -> None:
        self._work += int(work)
        if self._work > self._most_work:
            raise TooLargeToCount(TOO_MUCH)

    def _deal(self, states: States, suit: int, groups: Groups, pairs: int) -> States:
        """Return the states that are still open after a suit before the last."""
        from casino.games.bridge.kernels import SLOT, merge_pairs

        self._spend(pairs * self._stride * PAIR_WORK)
        room = min(pairs, MOST_STATES)
        table = np.zeros(SLOT << (2 * room - 1).bit_length(), np.int64)
        firsts = np.cumsum([0, *(len(each.ways) for each, _ in groups)])
        with long_work("splits of the cards counted", pairs) as tick:
            for (each, rows), first in zip(groups, firsts, strict=False):
                added = each.adds @ self._bounds.leaf_salts
                splits = np.column_stack([added, each.ways, first + np.arange(len(each.ways))])
                for part in self._parts(len(rows), len(each.ways)):
                    own = self._with_lengths(states.where(rows[part]), suit, each)
                    keys = self._keys(own, suit, self._still(suit, each))
                    ways = np.ascontiguousarray(own.ways)
                    room = merge_pairs(keys, ways, rows[part] * firsts[-1], splits, table, room)
                    if room < 0:
                        raise TooLargeToCount(TOO_MUCH)
                    tick(len(own.ways) * len(each.ways))
        _, ways, origins = table.reshape(-1, SLOT)[table[1::SLOT] > 0].T
        rows, split = np.divmod(origins, firsts[-1])
        after = []
        for (each, _), first, end in zip(groups, firsts, firsts[1:], strict=False):
            picked = np.flatnonzero((first <= split) & (split < end))
            own = self._with_lengths(states.where(rows[picked]), suit, each)
            after.append((own.taken, own.sums + each.adds[split[picked] - first].T, ways[picked]))
        return States(*(np.concatenate(parts, axis=-1) for parts in zip(*after, strict=True)))

    def _parts(self, states: int, width: int = 0) -> Iterator[slice]:
        size = max(1, CELLS_AT_ONCE // max(width // 4, len(self._bounds.used)))
        return (slice(first, first + size) for first in range(0, states, size))

    def _with_lengths(self, states: States, suit: int, splits: Splits) -> States:
        sums = states.sums.copy()
        for at, leaf in enumerate(self._leaves):
            if leaf.operator == "shape" and suit < CLUBS:
                codes = sums[at] * LENGTHS + splits.lengths[leaf.number]
                sums[at] = _shape_steps(leaf.shapes)[suit].usual[codes]
        return States(states.taken + np.array(splits.taken)[:, None], sums, states.ways)

    def _spans(self, states: States, suit: int, still: Words) -> list[Span]:
        """Return each leaf's span, given the least and the most that can `still` be added to it."""
        spans = []
        for leaf, sums, (low, high) in zip(self._leaves, states.sums, still.T, strict=True):
            if leaf.operator == "shape":
                step = _shape_steps(leaf.shapes)[min(suit, 2)]
                spans.append(Span(step.must[sums], step.may[sums]))
            elif leaf.counts:
                spans.append(Span(sums + low, sums + high))
            else:
                spans.append(Span(leaf.number, leaf.number))
        return spans

    def _still(self, suit: int, splits: Splits) -> Words:
        """Return the least and the most that these splits and later suits add to each leaf."""
        return self._later[suit] + [splits.adds.min(axis=0), splits.adds.max(axis=0)]

    def _keys(self, states: States, suit: int, still: Words) -> Words:
        """Return a key that is equal for states that can be merged."""
        left = self._bounds.fingerprints(self._spans(states, suit, still), states.sums)
        return self._salts @ states.taken + left

    def _open(self, states: States, suit: int, splits: Splits) -> Words:
        """Return the states that these lengths fit, less those that the lengths alone settle."""
        wanted = (np.array(self._seating.wanted) - splits.taken)[:, None] - states.taken
        rows = np.flatnonzero((wanted.min(axis=0) >= 0) & (wanted.sum(axis=0) <= self._cards_left))
        still = self._still(suit, splits)
        is_open = np.ones(len(rows), bool)
        for part in self._parts(len(rows)):
            own = self._with_lengths(states.where(rows[part]), suit, splits)
            is_open[part] = ~self._settle(own, self._spans(own, suit, still), splits.ways.sum())
        return rows[is_open]

    def _finish(self, states: States, groups: Groups, pairs: int) -> None:
        """Deal the last suit, which settles every state."""
        calls = sum(len(each.ways) for each, rows in groups if len(rows))
        self._spend((pairs * self._stride / 4 + calls * CALL_WORK) * len(self._bounds.used))
        with long_work("splits of the cards counted", pairs) as tick:
            for each, rows in groups:
                for part in self._parts(len(rows)):
                    own = self._with_lengths(states.where(rows[part]), CLUBS, each)
                    for adds, ways in zip(each.adds, each.ways, strict=True):
                        spans = self._spans(own, CLUBS, np.array([adds, adds]))
                        if not self._settle(own, spans, ways).all():
                            raise ScenarioError("the condition divides by zero on some deals")
                    tick(len(own.ways) * len(each.ways))

    def _settle(self, states: States, leaves: list[Span], times: int) -> np.ndarray:
        """Count the states in which the root is settled, and say which those are."""
        span, size = self._bounds.spans(leaves)[self._bounds.root], len(states.ways)
        is_settled = np.broadcast_to(span.is_settled, size)
        if len(rows := np.flatnonzero(is_settled)):
            values = np.broadcast_to(span.low, size)[rows].astype(np.int64)
            least, (one, two) = int(values.min()), states.taken[:, rows]
            keys = ((values - least) * LENGTHS + one) * LENGTHS + two
            limbs = states.ways[rows, None] >> LIMB_BITS * np.arange(3) & 2**LIMB_BITS - 1
            keys, _, sums = added_up(keys, limbs)
            for key, (low, middle, high) in zip(keys.tolist(), sums.tolist(), strict=True):
                ways = (low + (middle + (high << LIMB_BITS) << LIMB_BITS)) * int(times)
                value, taken = divmod(key, LENGTHS**2)
                self._found[value + least] += ways * self._endings(*divmod(taken, LENGTHS))
        return is_settled

    def _endings(self, one: int, two: int) -> int:
        """Return the ways to deal the cards that are left, if the hands have taken so many."""
        first, second = self._seating.wanted[0] - one, self._seating.wanted[1] - two
        return comb(self._cards_left, first) * comb(self._cards_left - first, second)

    def _merged(self, states: States, suit: int) -> States:
        if not len(states.ways):
            return states
        self._spend(len(states.ways) * (10 + len(self._bounds.used)))
        parts = map(states.where, self._parts(len(states.ways)))
        keys = np.concatenate([self._keys(part, suit, self._later[suit]) for part in parts])
        _, rows, ways = added_up(keys, states.ways)
        return states.where(rows)._replace(ways=ways)


def _restatements(leaves: list[Term]) -> Iterator[list[Term]]:
    """Yield the leaves, and then others of the same values, which may name fewer hands."""
    yield leaves
    for seat in range(len(SEATS)):
        yield [_without_seat(leaf, seat) for leaf in leaves]


def _without_seat(leaf: Term, seat: int) -> Term:
    """Count a hand's cards and points as the pack's less those of the other three hands.

    A hand that is counted together with it drops out too: East and West's points become 40 less
    North and South's. Losers and the like stay as they are, since their total varies.
    """
    counts, number = Counter(dict(leaf.counts)), leaf.number
    for count, times in leaf.counts:
        if count.seat == seat and count.name in WORTHS:
            number += times * sum(WORTHS[count.name].values())
            counts.subtract({count._replace(seat=each): times for each in range(len(SEATS))})
    return _with_counts(leaf, counts, number)


def _with_counts(leaf: Term, counts: Counter[SuitCount], number: int) -> Term:
    kept = tuple((count, times) for count, times in counts.items() if times)
    return leaf._replace(number=number, counts=kept)


def _without_club_lengths(leaves: list[Term]) -> list[Term]:
    """Count a hand's clubs as 13 less its other cards, if those are counted anyway.

    A question about lengths is then settled a suit sooner, before the states are most numerous.
    """
    measured = {c.suit for leaf in leaves for c, _ in leaf.counts if c.name in NEED_LENGTH}
    if len(measured) < 4 and not any(leaf.operator == "shape" for leaf in leaves):
        return leaves
    rewritten = []
    for leaf in leaves:
        counts, number = Counter(dict(leaf.counts)), leaf.number
        for count, times in leaf.counts:
            if count.name == "length" and count.suit == CLUBS:
                number += HAND_SIZE * times
                counts.subtract({count._replace(suit=suit): times for suit in range(4)})
        rewritten.append(_with_counts(leaf, counts, number))
    return rewritten


class ShapeStep(NamedTuple):
    """What is known of a hand's shape, by the code of its first lengths."""

    must: Words  # whether every way to go on gives one of the shapes
    may: Words
    usual: Words  # the first code that leaves the same ways open


@cache
def _shape_steps(shapes: frozenset[Shape]) -> list[ShapeStep]:
    """Return the steps after spades, hearts and diamonds. Clubs are what is left."""
    fits = np.zeros([LENGTHS] * 3, bool)
    for shape in shapes:
        fits[shape[:3]] = True
    kinds, steps = np.where(np.indices(fits.shape).sum(axis=0) <= HAND_SIZE, 1 + fits, 0), []
    for suits in (1, 2, 3):
        rest = kinds.reshape(LENGTHS**suits, -1)
        _, first, group = np.unique(rest, axis=0, return_index=True, return_inverse=True)
        may = (rest == 2).any(axis=1)
        steps.append(ShapeStep(may & (rest != 1).all(axis=1), may, first[group.ravel()]))
    return steps

"""The best hold of every deal under a pay table, and how often each final hand then comes."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import comb, lcm

import numpy as np
from numpy.typing import NDArray

from casino.core.kept import kept
from casino.core.streams import whole_weights
from casino.games.cards.poker import Numbers
from casino.games.video_poker.deals import HAND, HOLDS, DistinctDeals, all_deals, locate
from casino.games.video_poker.hands import NOTHING, deck_size, paid_as
from casino.games.video_poker.names import from_the_top

Listed = tuple[tuple[str, Fraction], ...]  # each hand and its pay, from the top
LARGEST_PAY = 10**12  # times the common number of `_draw_scales`, it fits in 64 bits
DEALS_AT_ONCE = 4096  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class HoldStrategy:
    deck: int  # its size
    holds: NDArray[np.uint8]  # for each of `all_deals`
    counts: dict[str, int]  # of each final hand, over all deals and their scaled draws

    def kept(self, cards: Numbers) -> NDArray[np.bool_]:
        """Return which cards to hold, in deals that are each a column of five."""
        deals, places = locate(cards, self.deck)
        return self.holds[deals] >> places & 1 == 1


def in_order(pays: Mapping[str, Fraction]) -> Listed:
    return tuple((hand, pays[hand]) for hand in from_the_top(pays))


def best_strategy(pays: Mapping[str, Fraction], wild: str) -> HoldStrategy:
    return _count(in_order(pays), wild)


@kept
def _count(listed: Listed, wild: str) -> HoldStrategy:
    return best_among(listed, wild, np.full(all_deals(deck_size(wild)).held.shape, True))


@kept
def second_choices(listed: Listed, wild: str, first: bytes) -> HoldStrategy:
    """Return each deal's best hold apart from the `first`, which are `HoldStrategy.holds`."""
    return best_among(listed, wild, np.array(HOLDS)[:, None] != np.frombuffer(first, np.uint8))


def best_among(listed: Listed, wild: str, allowed: NDArray[np.bool_]) -> HoldStrategy:
    """Return the best of the allowed holds, which have a row each, and a column for each deal."""
    deck, hands = deck_size(wild), [*dict(listed), NOTHING]
    deals, scales, (containing, worth) = all_deals(deck), _draw_scales(deck), _sums(listed, wild)
    holds, counts = [], np.zeros(len(hands), np.int64)
    for first in range(0, len(deals.copies), DEALS_AT_ONCE):
        block = slice(first, first + DEALS_AT_ONCE)
        held = deals.held[:, block].astype(np.intp)
        best, ways = _best_holds(held, allowed[:, block], worth, containing, scales)
        holds.append(best)
        counts += ways @ deals.copies[block]
    by_hand = dict(zip(hands, counts.tolist(), strict=True))
    return HoldStrategy(deck, np.concatenate(holds).astype(np.uint8), by_hand)


def hold_worths(listed: Listed, wild: str) -> Numbers:
    """Return a number in proportion to the mean return, for each hold of each deal."""
    deck = deck_size(wild)
    return _over_draws(all_deals(deck).held, _sums(listed, wild)[1], _draw_scales(deck))


def _sums(listed: Listed, wild: str) -> tuple[Numbers, Numbers]:
    """Return `_hands_containing` for a pay table, and the sum of those hands' whole pays."""
    deck, pays = deck_size(wild), dict(listed)
    deals = all_deals(deck)
    containing = _hands_containing(deals, deck, paid_as(deals.cards, pays, wild), len(pays) + 1)
    return containing, np.array([*whole_weights(pays.values()), 0]) @ containing


def _draw_scales(deck: int) -> Numbers:
    """Return a column that brings each hold's draws to a common number, so that holds compare."""
    draws = [comb(deck - HAND, HAND - hold.bit_count()) for hold in HOLDS]
    return np.array([[lcm(*draws) // each] for each in draws], np.int32)


def _best_holds(
    held: Numbers, allowed: NDArray[np.bool_], worth: Numbers, containing: Numbers, scales: Numbers
) -> tuple[Numbers, Numbers]:
    """Return each deal's best allowed hold, and the ways in which that makes each final hand.

    Of the holds that return the most, take those with the most cards, and of those the likeliest to
    make the top hand, then the next, and so on. Any still left have the same chance of every hand.
    """
    is_best = allowed.copy()

    def keep_highest(scores: Numbers) -> Numbers:
        scores = scores * is_best
        highest = scores.max(0)
        is_best[:] &= scores == highest
        return highest

    keep_highest(_over_draws(held, worth, scales))
    keep_highest(np.array([[hold.bit_count()] for hold in HOLDS], np.int8))
    ways = np.array([keep_highest(_over_draws(held, row, scales)) for row in containing])
    return is_best.argmax(0), ways


def _hands_containing(deals: DistinctDeals, deck: int, paid: Numbers, kinds: int) -> Numbers:
    """Return how many final hands of each kind contain each pattern of held cards."""
    patterns = int(deals.held.max()) + 1
    containing = np.zeros((kinds, patterns), np.int32)
    for size in range(HAND + 1):
        held = deals.held[[hold for hold in HOLDS if hold.bit_count() == size]]
        first, width = held.min(), held.max() - held.min() + 1
        cells = paid * width + (held - first)
        found = np.bincount(cells.ravel(), np.tile(deals.copies, len(held)), kinds * width)
        found = found.astype(np.int64).reshape(kinds, width)
        # That counts every set of a pattern, and each set lies in the same number of hands.
        sets = found.sum(0) // comb(deck - size, HAND - size)
        containing[:, first : first + width] = found // sets
    return containing


def _over_draws(held: Numbers, containing: Numbers, scales: Numbers) -> Numbers:
    """Turn a sum over the hands that contain the held cards into one over each hold's draws.

    A discard cannot come back, so the hands with one are taken out by inclusion and exclusion.
    """
    sums = containing.take(held)
    for card in range(HAND):
        halves = sums.reshape(1 << card, 2, -1)  # the holds without one card, and those with it
        halves[:, 0] -= halves[:, 1]
    sums *= scales
    return sums

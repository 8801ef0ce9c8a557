"""The strength of a poker hand from one deck: a number that is greater for a better hand.

Its highest bits are the hand's place in `HANDS` or `THREE_CARD_HANDS`. Then come the *main* ranks,
such as a pair's or the top of a straight, and last the kickers. The cards are a set from `sets.py`.
"""

import numpy as np

from casino.core.records import inlined, portable
from casino.core.tallies import loop_on
from casino.games.cards.poker import HANDS, THREE_CARD_HANDS
from casino.games.cards.sets import SUIT_BITS, Sets, count_of, ranks_held, suits_of

PLACE_SHIFT = 2 * SUIT_BITS
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(
    len(HANDS)
)
SHORT_FLUSH, SHORT_STRAIGHT, SHORT_TRIPS, SHORT_STRAIGHT_FLUSH = range(2, len(THREE_CARD_HANDS))


@inlined
def strength_from(place: int, main: int, kickers: int) -> int:
    return place << PLACE_SHIFT | main << SUIT_BITS | kickers


@inlined
def _highest(ranks: int, count: int) -> int:
    for _ in range(count_of(ranks) - count):
        ranks &= ranks - 1
    return ranks


@inlined
def _straight_top(ranks: int, length: int) -> int:
    """Return the top rank of the best straight among these ranks, or 0. An ace is high or low."""
    tops = ladder = ranks << 1 | ranks >> SUIT_BITS - 1
    for step in range(1, length):
        tops &= ladder << step
    return _highest(tops >> 1, 1)


@portable
def strength_of(cards: int) -> int:
    """Return the strength of the best five of up to seven cards, or of all if there are fewer."""
    once, twice, thrice, four_times = ranks_held(cards)
    for suited in suits_of(cards):
        if count_of(suited) >= 5:  # which leaves too few cards for a full house or four of a kind
            top = _straight_top(suited, 5)
            if top:
                return strength_from(STRAIGHT_FLUSH, top, 0)
            return strength_from(FLUSH, _highest(suited, 5), 0)
    if four_times:
        return strength_from(QUADS, four_times, _highest(once ^ four_times, 1))
    trips = _highest(thrice, 1)
    if trips and twice != trips:
        return strength_from(FULL_HOUSE, trips, _highest(twice ^ trips, 1))
    top = _straight_top(once, 5)
    if top:
        return strength_from(STRAIGHT, top, 0)
    if trips:
        return strength_from(TRIPS, trips, _highest(once ^ trips, 2))
    if count_of(twice) >= 2:
        pairs = _highest(twice, 2)
        return strength_from(TWO_PAIR, pairs, _highest(once ^ pairs, 1))
    if twice:
        return strength_from(PAIR, twice, _highest(once ^ twice, 3))
    return strength_from(HIGH_CARD, _highest(once, 5), 0)


@portable
def three_card_strength_of(cards: int) -> int:
    once, twice, thrice, _ = ranks_held(cards)
    if thrice:
        return strength_from(SHORT_TRIPS, thrice, 0)
    if twice:
        return strength_from(PAIR, twice, once ^ twice)
    top, is_flush = _straight_top(once, 3), max(suits_of(cards)) == once
    if top:
        return strength_from(SHORT_STRAIGHT_FLUSH if is_flush else SHORT_STRAIGHT, top, 0)
    return strength_from(SHORT_FLUSH if is_flush else HIGH_CARD, once, 0)


@inlined
def hand_strength(cards: int, is_three_card: bool) -> int:
    return three_card_strength_of(cards) if is_three_card else strength_of(cards)


def strengths_of(sets: Sets, is_three_card: bool = False, is_compiled: bool = False) -> Sets:
    """Return the strength of each set, in an array of the same shape."""
    if not is_compiled:
        found = [hand_strength(cards, is_three_card) for cards in sets.ravel().tolist()]
        return np.reshape(found, sets.shape)
    strengths = np.array(sets, np.int64, order="C")
    loop_on(turn_to_strengths, is_compiled=True)(strengths.ravel(), is_three_card)
    return strengths


def turn_to_strengths(sets: Sets, is_three_card: bool) -> None:
    for at in range(len(sets)):
        sets[at] = hand_strength(sets[at], is_three_card)

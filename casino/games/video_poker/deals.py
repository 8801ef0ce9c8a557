"""The deals that differ by more than their suits, and the 32 holds of each.

There are 134,459, or 150,891 with a joker. Each is a pattern of `cards/sets.py`, with the joker as
the bit above the four suits. A hold has a bit for each card of a pattern, from the lowest.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from casino.games.cards.deck import RANK_LETTERS_ACE_HIGH, SUIT_LETTERS, card_named
from casino.games.cards.poker import Numbers
from casino.games.cards.sets import (
    ONE_SUIT,
    SUIT_BITS,
    all_patterns,
    copies_of,
    pattern_of,
    single_cards,
)
from casino.games.video_poker.hands import JOKER

HAND = 5
HOLDS = range(1 << HAND)
# The card of each bit. A deck is shuffled from this order too, so seeded deals depend on it.
CARD_AT = np.array(
    [*(card_named(r + suit) for suit in SUIT_LETTERS for r in RANK_LETTERS_ACE_HIGH), JOKER]
)
BIT_OF = CARD_AT.argsort()


class DistinctDeals(NamedTuple):
    patterns: Numbers  # in rising order
    cards: Numbers  # five rows, with a column for each deal
    copies: Numbers  # how many real deals each stands for
    # A row for each hold: a number that is the same wherever the held cards have the same pattern.
    held: Numbers


@cache
def all_deals(deck: int) -> DistinctDeals:
    """Return the deals from a deck of so many cards, of which a 53rd is the joker."""
    by_size = [all_patterns(size, deck) for size in range(HAND + 1)]
    firsts = np.cumsum([0, *map(len, by_size)])
    patterns = by_size[HAND]
    singles = single_cards(patterns, HAND)
    held = np.empty((len(HOLDS), len(patterns)), np.int32)
    for hold in HOLDS:
        kept = singles[[at for at in range(HAND) if hold >> at & 1]]
        held[hold] = firsts[len(kept)] + by_size[len(kept)].searchsorted(pattern_of(kept.sum(0)))
    return DistinctDeals(
        patterns, CARD_AT[np.bitwise_count(singles - 1)], copies_of(patterns), held
    )


def locate(cards: Numbers, deck: int) -> tuple[Numbers, Numbers]:
    """Return the place in `all_deals` of each column of cards, and each card's bit in a hold."""
    bits = BIT_OF[cards]
    sets = (1 << bits).sum(0)
    # A pattern's cards are in order of the ranks that their suits hold, and the joker is last.
    ranks_held = sets >> bits // SUIT_BITS * SUIT_BITS & ONE_SUIT
    order = np.where(cards == JOKER, ONE_SUIT, ranks_held) * deck + bits
    return all_deals(deck).patterns.searchsorted(pattern_of(sets)), (order[:, None] > order).sum(1)

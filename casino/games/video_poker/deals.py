"""The deals that differ by more than their suits, and the 32 holds of each.

There are 134,459, or 150,891 with a joker. A set of cards is a number with 13 bits for each suit,
and above them one for the joker. Its *pattern* is that set with the suits sorted, so that sets
which differ only by the names of their suits have one pattern. A hold has a bit for each card of a
pattern, from the lowest.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from casino.games.cards.deck import RANK_LETTERS_ACE_HIGH, SUIT_LETTERS, card_named
from casino.games.cards.poker import Numbers
from casino.games.video_poker.hands import JOKER

HAND, SUIT_BITS = 5, 13
HOLDS = range(1 << HAND)
ONE_SUIT, JOKER_BIT = (1 << SUIT_BITS) - 1, 1 << 4 * SUIT_BITS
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


def suits_of(sets: Numbers) -> list[Numbers]:
    """Return the ranks that the sets hold in each suit, as bits."""
    return [(sets >> SUIT_BITS * suit & ONE_SUIT).astype(np.int16) for suit in range(4)]


def pattern_of(sets: Numbers) -> Numbers:
    suits = suits_of(sets)
    for a, b in (0, 1), (2, 3), (0, 2), (1, 3), (1, 2):  # sorts any four, far sooner than np.sort
        suits[a], suits[b] = np.minimum(suits[a], suits[b]), np.maximum(suits[a], suits[b])
    pattern = sets & JOKER_BIT
    for at, own in enumerate(suits):
        pattern |= own.astype(np.int64) << SUIT_BITS * at
    return pattern


def _with_one_more_card(patterns: Numbers, deck: int) -> Numbers:
    grown = patterns[:, None] | 1 << np.arange(deck)
    found = np.sort(pattern_of(grown[grown != patterns[:, None]]))
    return found[np.diff(found, prepend=0) > 0]


def _single_cards(sets: Numbers) -> Numbers:
    """Return each card of sets of five as a set of its own."""
    rows = []
    for _ in range(HAND):
        rows.append(sets & -sets)
        sets = sets - rows[-1]
    return np.array(rows)


def _copies(patterns: Numbers) -> Numbers:
    """Return the 24 ways to name the suits, less those that swap suits with the same ranks."""
    suits, copies = suits_of(patterns), np.full(len(patterns), 24)
    for at, ranks in enumerate(suits):
        copies //= 1 + sum(ranks == earlier for earlier in suits[:at])
    return copies


@cache
def all_deals(deck: int) -> DistinctDeals:
    """Return the deals from a deck of so many cards, of which a 53rd is the joker."""
    by_size: list[Numbers] = [np.zeros(1, np.int64)]
    for _ in range(HAND):
        by_size.append(_with_one_more_card(by_size[-1], deck))
    firsts = np.cumsum([0, *map(len, by_size)])
    patterns = by_size[HAND]
    singles = _single_cards(patterns)
    held = np.empty((len(HOLDS), len(patterns)), np.int32)
    for hold in HOLDS:
        kept = singles[[at for at in range(HAND) if hold >> at & 1]]
        held[hold] = firsts[len(kept)] + by_size[len(kept)].searchsorted(pattern_of(kept.sum(0)))
    return DistinctDeals(patterns, CARD_AT[np.bitwise_count(singles - 1)], _copies(patterns), held)


def locate(cards: Numbers, deck: int) -> tuple[Numbers, Numbers]:
    """Return the place in `all_deals` of each column of cards, and each card's bit in a hold."""
    bits = BIT_OF[cards]
    sets = (1 << bits).sum(0)
    # A pattern's cards are in order of the ranks that their suits hold, and the joker is last.
    ranks_held = sets >> bits // SUIT_BITS * SUIT_BITS & ONE_SUIT
    order = np.where(cards == JOKER, ONE_SUIT, ranks_held) * deck + bits
    return all_deals(deck).patterns.searchsorted(pattern_of(sets)), (order[:, None] > order).sum(1)

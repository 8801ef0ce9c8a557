"""Sets of cards as numbers, and the sets that differ by more than their suits.

A set has 13 bits for each suit, from the two up to the ace. Its *pattern* is that set with the
suits sorted, so that sets which differ only by the names of their suits have one pattern.
"""

from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from casino.core.records import inlined
from casino.games.cards.deck import CARDS, RANK_LETTERS_ACE_HIGH, SUIT_LETTERS

Sets = NDArray[Any]
OneOrMany = TypeVar("OneOrMany", int, Sets)
SUIT_BITS = 13
ONE_SUIT, WHOLE_DECK = (1 << SUIT_BITS) - 1, (1 << CARDS) - 1
# Times some ranks, this gives the cards of those ranks.
EVERY_SUIT = WHOLE_DECK // ONE_SUIT
BIT_NAMES = [rank + suit.lower() for suit in SUIT_LETTERS for rank in RANK_LETTERS_ACE_HIGH]


def rank_bit(letter: str) -> int:
    return 1 << RANK_LETTERS_ACE_HIGH.index(letter)


def names_in(cards: int) -> list[str]:
    """Return the names of a set's cards, from the highest rank down."""
    bits = []
    while cards:
        bits.append(cards.bit_length() - 1)
        cards ^= 1 << bits[-1]
    return [BIT_NAMES[bit] for bit in sorted(bits, key=lambda bit: (-(bit % SUIT_BITS), bit))]


@inlined
def count_of(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@inlined
def suits_of(cards: OneOrMany) -> tuple[OneOrMany, OneOrMany, OneOrMany, OneOrMany]:
    """Return the ranks that are held in each suit."""
    return (
        cards & ONE_SUIT,
        cards >> SUIT_BITS & ONE_SUIT,
        cards >> 2 * SUIT_BITS & ONE_SUIT,
        cards >> 3 * SUIT_BITS & ONE_SUIT,
    )


@inlined
def ranks_held(cards: OneOrMany) -> tuple[OneOrMany, OneOrMany, OneOrMany, OneOrMany]:
    """Return the ranks that are held at least once, twice, three times and four times."""
    a, b, c, d = suits_of(cards)
    twice = (a & b) | (c & d) | ((a | b) & (c | d))
    thrice = (a & b & (c | d)) | (c & d & (a | b))
    return a | b | c | d, twice, thrice, a & b & c & d


def single_cards(sets: Sets, size: int) -> Sets:
    """Return the cards of sets of this size as sets of one, in a row for each, lowest first."""
    rows = []
    for _ in range(size):
        rows.append(sets & -sets)
        sets = sets - rows[-1]
    return np.array(rows)


def all_sets(size: int) -> Sets:
    """Return every set of so many cards, in rising order."""
    sets = np.zeros(1, np.int64)
    for _ in range(size):
        sets = np.concatenate([sets[sets < 1 << top] | 1 << top for top in range(CARDS)])
    return sets


def pattern_of(sets: Sets) -> Sets:
    """Return each set's pattern. A bit above the four suits, as for a joker, stays as it is."""
    suits = [ranks.astype(np.int16) for ranks in suits_of(sets)]
    for a, b in (0, 1), (2, 3), (0, 2), (1, 3), (1, 2):  # sorts any four, far sooner than np.sort
        suits[a], suits[b] = np.minimum(suits[a], suits[b]), np.maximum(suits[a], suits[b])
    pattern = sets & ~WHOLE_DECK
    for at, own in enumerate(suits):
        pattern |= own.astype(np.int64) << SUIT_BITS * at
    return pattern


def with_one_more_card(sets: Sets, deck: int = CARDS) -> Sets:
    """Return a row for each of some sets of one size, with each missing card added in turn."""
    grown = sets[:, None] | 1 << np.arange(deck)
    return grown[grown != sets[:, None]].reshape(len(sets), -1)


@cache
def all_patterns(size: int, deck: int = CARDS) -> Sets:
    """Return the patterns of so many cards, in rising order. A 53rd card is the joker."""
    if not size:
        return np.zeros(1, np.int64)
    found = np.sort(pattern_of(with_one_more_card(all_patterns(size - 1, deck), deck)), axis=None)
    return found[np.diff(found, prepend=0) > 0]


def copies_of(patterns: Sets) -> Sets:
    """Return the 24 ways to name the suits, less those that swap suits with the same ranks."""
    suits, copies = suits_of(patterns), np.full(len(patterns), 24)
    for at, ranks in enumerate(suits):
        copies //= 1 + sum(ranks == earlier for earlier in suits[:at])
    return copies

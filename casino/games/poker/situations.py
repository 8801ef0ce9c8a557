"""Numbers the *situations* of a street, in each of which all deals have the same best play.

They form a grid. Each `Grouping` gives a row and a column their meaning:

- `POOLED`: a row is the pattern of all the cards seen, and there is one column.
- `BY_HAND`, `BY_BOARD`: a row is the pattern of the player's cards, or of the table's. A column is
  the other cards, with their suits named as in that pattern.
- `BY_FLUSH_SUIT`: once all five common cards show, a suit matters only if three of them have it. A
  row is the board, and a column the player's cards, each by its ranks in and out of that suit.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from casino.core.kept import kept
from casino.core.records import inlined, portable, record
from casino.games.cards.sets import (
    EVERY_SUIT,
    ONE_SUIT,
    SUIT_BITS,
    Sets,
    all_patterns,
    all_sets,
    copies_of,
    count_of,
    ranks_held,
    suits_of,
)
from casino.games.poker.variants import (
    BY_BOARD,
    BY_FLUSH_SUIT,
    BY_HAND,
    POOLED,
    Grouping,
    Street,
    Variant,
)

SITUATIONS_AT_ONCE = 250_000
# On the river a card's *sort* is its rank, plus 13 if it has the flush suit.
SORTS = 2 * SUIT_BITS


@record
class Numbering:
    grouping: Grouping
    rows: Sequence[int]  # the key of each, in rising order
    columns: Sequence[int]


@portable
def situation_of(numbering: Numbering, own: int, shown: int) -> int:
    """Return the number of the situation in which a player holds and sees these cards."""
    if numbering.grouping == POOLED:
        row, column = _with_suits_sorted(own | shown, 0)
    elif numbering.grouping == BY_HAND:
        row, column = _with_suits_sorted(own, shown)
    elif numbering.grouping == BY_BOARD:
        row, column = _with_suits_sorted(shown, own)
    else:
        suit = flush_suit(shown)
        row, column = river_key(shown, suit), river_key(own, suit)
    return _find(numbering.rows, row) * len(numbering.columns) + _find(numbering.columns, column)


@inlined
def _with_suits_sorted(first: int, other: int) -> tuple[int, int]:
    """Return the pattern of the first set, and the other set with its suits renamed alike."""
    (a, b, c, d), (e, f, g, h) = suits_of(first), suits_of(other)
    a, b, c, d = a << SUIT_BITS | e, b << SUIT_BITS | f, c << SUIT_BITS | g, d << SUIT_BITS | h
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    a, b, c, d = min(a, c), min(b, d), max(a, c), max(b, d)
    first = other = 0
    for both in d, max(b, c), min(b, c), a:
        first, other = first << SUIT_BITS | both >> SUIT_BITS, other << SUIT_BITS | both & ONE_SUIT
    return first, other


@inlined
def _find(keys: Sequence[int], key: int) -> int:
    at, left = 0, len(keys)
    while left > 1:
        half = left >> 1
        at = at + half if keys[at + half] <= key else at
        left -= half
    return at


@inlined
def flush_suit(board: int) -> int:
    """Return all 13 cards of the suit that three of five common cards have, or else 0."""
    for suit in range(4):
        cards = ONE_SUIT << SUIT_BITS * suit
        if count_of(board & cards) >= 3:
            return cards
    return 0


@inlined
def river_key(cards: int, suit: int) -> int:
    # Of five cards or two, the ranks that are held up to three times also tell any held four times.
    once, twice, thrice, _ = ranks_held(cards & ~suit)
    suited = ranks_held(cards & suit)[0]
    return ((once << SUIT_BITS | twice) << SUIT_BITS | thrice) << SUIT_BITS | suited


class RiverBoards(NamedTuple):
    """The rows of the river."""

    keys: Sets
    boards: Sets  # one of those that the row stands for
    suits: Sets  # its `flush_suit`
    copies: Sets
    of_pattern: Sets  # the row of each five-card pattern


@kept
def river_boards() -> RiverBoards:
    patterns = all_patterns(5)
    suits = list(map(flush_suit, patterns.tolist()))
    keys = list(map(river_key, patterns.tolist(), suits))
    found, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    copies = np.bincount(rows, copies_of(patterns)).astype(np.int64)
    return RiverBoards(found, patterns[firsts], np.array(suits)[firsts], copies, rows)


@cache
def river_holdings() -> tuple[Sets, Sets]:
    """Return the key of each column of the river, and the sorts of its two cards."""

    def card(sort: int, other_suit: int) -> int:
        return 1 << sort - SUIT_BITS if sort >= SUIT_BITS else 1 << sort + other_suit * SUIT_BITS

    sorts = {
        river_key(card(first, 1) | card(second, 2), ONE_SUIT): (first, second)
        for first, second in combinations_with_replacement(range(SORTS), 2)
        if first != second or first < SUIT_BITS
    }
    return np.array(sorted(sorts)), np.array([sorts[key] for key in sorted(sorts)])


def numbering_of(variant: Variant, street: Street) -> Numbering:
    if street.grouping == BY_FLUSH_SUIT:
        rows, columns = river_boards().keys, river_holdings()[0]
    elif street.grouping == BY_BOARD:
        rows, columns = all_patterns(street.shown), all_sets(variant.hole)
    elif street.grouping == BY_HAND:
        rows, columns = all_patterns(variant.hole), all_sets(street.shown)
    else:
        rows, columns = all_patterns(variant.hole + street.shown), all_sets(0)
    return Numbering(grouping=street.grouping, rows=rows, columns=columns)  # type: ignore[arg-type]


class Situations(NamedTuple):
    """Some rows of a grid, each situation with one of its deals. The arrays broadcast together."""

    rows: slice
    own: Sets  # where the cards are pooled, all that are seen
    shown: Sets
    ways: Sets  # how many deals it stands for, which is 0 if it cannot happen


def blocks_of(variant: Variant, street: Street) -> Iterator[Situations]:
    """Yield all the situations of a street, in order."""
    numbering = numbering_of(variant, street)
    columns, step = np.array([numbering.columns]), SITUATIONS_AT_ONCE // len(numbering.columns)
    for first in range(0, len(numbering.rows), step):
        rows = slice(first, first + step)
        if street.grouping == BY_FLUSH_SUIT:
            boards = river_boards()
            own, ways = holdings_from(unseen_by_sort(rows))
            yield Situations(rows, own, boards.boards[rows, None], ways * boards.copies[rows, None])
            continue
        patterns = np.array(numbering.rows[rows])[:, None]
        ways = np.where(patterns & columns, 0, copies_of(patterns[:, 0])[:, None])
        own, shown = (columns, patterns) if street.grouping == BY_BOARD else (patterns, columns)
        yield Situations(rows, own, shown, ways)


def unseen_by_sort(rows: slice) -> Sets:
    """Return the cards of each sort that are not on each of these boards of the river."""
    boards, of_rank = river_boards(), EVERY_SUIT << np.arange(SUIT_BITS)
    suits = boards.suits[rows, None]
    return np.hstack([of_rank & ~suits, of_rank & suits]) & ~boards.boards[rows, None]


def holdings_from(unseen: Sets) -> tuple[Sets, Sets]:
    """Return two of those cards for each column of the river, and in how many ways they come."""
    first_sort, second_sort = river_holdings()[1].T
    firsts = unseen[:, first_sort]
    seconds: Sets = unseen[:, second_sort] & ~(firsts & -firsts)
    ways = np.bitwise_count(firsts).astype(np.int64) * np.bitwise_count(seconds)
    ways[:, first_sort == second_sort] //= 2
    return (firsts & -firsts) | (seconds & -seconds), ways

"""How often so many cards make each hand, which is all that the odds of a side bet need."""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import numpy as np

from casino.core.kept import kept
from casino.games.cards.deck import CARDS
from casino.games.cards.sets import SUIT_BITS
from casino.games.cards.strength import hand_strength
from casino.games.poker.variants import SideBetRule


def ways_by_line(rule: SideBetRule) -> list[int]:
    """Return the deals that end on each line of the bet's pay table."""
    strengths, counts = zip(*_ways_by_strength(rule.cards).items(), strict=True)
    ways = np.zeros(len(rule.pays.lines), np.int64)
    np.add.at(ways, rule.pays.lines_of(np.array(strengths)), counts)
    return list(map(int, ways))


@kept
def _ways_by_strength(size: int) -> Counter[int]:
    """Count the hands with no flush by their ranks, and the flushes by the ranks in their suit."""
    found, flush_size = Counter[int](), min(size, 5)
    for ranks in combinations_with_replacement(range(SUIT_BITS), size):
        if ways := _ways_without_flush(tuple(sorted(map(ranks.count, set(ranks)))), flush_size):
            # Dealt to the suits in turn, like ranks get different suits, and there is no flush.
            cards = sum(1 << at % 4 * SUIT_BITS + rank for at, rank in enumerate(ranks))
            found[hand_strength(cards, size == 3)] += ways
    for suited in range(flush_size, size + 1):
        for ranks in combinations(range(SUIT_BITS), suited):
            strength = hand_strength(sum(1 << rank for rank in ranks), size == 3)
            found[strength] += 4 * comb(CARDS - SUIT_BITS, size - suited)
    return found


@cache
def _ways_without_flush(copies: tuple[int, ...], flush_size: int) -> int:
    """Return the ways to give suits to so many cards of each rank, and make no flush."""
    by_spades = np.ones(1, np.int64)
    for count in copies:
        by_spades = np.convolve(by_spades, [comb(3, count), comb(3, count - 1)])
    return prod(comb(4, count) for count in copies) - 4 * int(by_spades[flush_size:].sum())

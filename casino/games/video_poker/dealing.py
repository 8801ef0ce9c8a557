"""Real play: shuffle, deal, hold, draw, and have the referee read the hand."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

import numpy as np

from casino.core.streams import StreamKey, Words, word_blocks
from casino.core.tallies import block_sizes
from casino.games.cards.deck import ACE, CARDS, RANKS, TWO, rank_of, suit_of
from casino.games.cards.poker import Numbers
from casino.games.family import Tick
from casino.games.video_poker.deals import CARD_AT, HAND
from casino.games.video_poker.referee import Card, final_hand
from casino.games.video_poker.strategy import best_strategy

HANDS_AT_ONCE = 200_000


def play(
    pays: Mapping[str, Fraction], deuces_wild: bool, plays: int, key: StreamKey, tick: Tick
) -> Counter[str]:
    words, counts, strategy = word_blocks(key), Counter[str](), best_strategy(pays, deuces_wild)
    for size in block_sizes(plays, HANDS_AT_ONCE):
        tops = _shuffled_tops(size, words)
        dealt, stub = tops[:HAND], tops[HAND:]
        final = np.where(strategy.kept(dealt), dealt, stub)
        for cards, times in _alike(final, deuces_wild):
            counts[final_hand(cards, pays, deuces_wild)] += times
        tick(final.shape[1])
    return counts


def _shuffled_tops(count: int, words: Callable[[int], Words]) -> Numbers:
    """Return each shuffled deck's top ten cards as a column. The bias is below 52 / 2**64."""
    decks, each = np.tile(CARD_AT.astype(np.int8), (count, 1)), np.arange(count)
    picks = words(count * 2 * HAND).view(np.uint64).reshape(count, -1)
    for place in range(2 * HAND):
        at = place + (picks[:, place] % (CARDS - place)).astype(np.int64)
        decks[each, place], decks[each, at] = decks[each, at], decks[each, place]
    return decks[:, : 2 * HAND].T.astype(np.int64, order="C")


def _alike(hands: Numbers, deuces_wild: bool) -> Iterator[tuple[list[Card], int]]:
    """Yield one hand, and a count, for all that have the same ranks and are suited or not."""
    ranks, suits = np.divmod(hands, 4)
    is_wild = (ranks == TWO) & deuces_wild
    suited = np.where(is_wild, 4, suits).min(0) == np.where(is_wild, 0, suits).max(0)
    shapes = 2 * np.sort(ranks.T) @ len(RANKS) ** np.arange(HAND) + suited
    _, firsts, counts = np.unique(shapes, return_index=True, return_counts=True)
    for cards, times in zip(hands.T[firsts].tolist(), counts.tolist(), strict=True):
        yield [(14 if rank_of(c) == ACE else rank_of(c) + 1, suit_of(c)) for c in cards], times

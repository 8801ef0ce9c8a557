"""Real play: shuffle, deal, hold, draw, and have the referee read the hand."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

import numpy as np

from casino.core.streams import StreamKey, Words, word_blocks, word_limits
from casino.core.tallies import block_sizes
from casino.games.cards.deck import ACE, rank_of, suit_of
from casino.games.cards.poker import Numbers
from casino.games.family import Tick
from casino.games.video_poker.deals import CARD_AT, HAND
from casino.games.video_poker.hands import JOKER, WILD_RANKS
from casino.games.video_poker.referee import JOKER_CARD, Card, final_hand
from casino.games.video_poker.strategy import HoldStrategy

HANDS_AT_ONCE = 200_000


def play(
    pays: Mapping[str, Fraction],
    wild: str,
    first: HoldStrategy,
    second: HoldStrategy,
    mistakes: Fraction,
    plays: int,
    key: StreamKey,
    tick: Tick,
) -> Counter[str]:
    """Count the final hands of a player who makes their `second` hold on a share of the deals."""
    words, counts = word_blocks(key), Counter[str]()
    for size in block_sizes(plays, HANDS_AT_ONCE):
        tops = _shuffled_tops(size, first.deck, words)
        dealt, stub = tops[:HAND], tops[HAND:]
        held = first.kept(dealt)
        if mistakes:
            slips = words(size) <= word_limits([mistakes, 1 - mistakes])[0]
            held[:, slips] = second.kept(dealt[:, slips])
        final = np.where(held, dealt, stub)
        for cards, times in _alike(final, wild):
            counts[final_hand(cards, pays, wild)] += times
        tick(final.shape[1])
    return counts


def _shuffled_tops(count: int, deck: int, words: Callable[[int], Words]) -> Numbers:
    """Return each shuffled deck's top ten cards as a column. The bias is below 53 / 2**64."""
    decks, each = np.tile(CARD_AT[:deck].astype(np.int8), (count, 1)), np.arange(count)
    picks = words(count * 2 * HAND).view(np.uint64).reshape(count, -1)
    for place in range(2 * HAND):
        at = place + (picks[:, place] % (deck - place)).astype(np.int64)
        decks[each, place], decks[each, at] = decks[each, at], decks[each, place]
    return decks[:, : 2 * HAND].T.astype(np.int64, order="C")


def _alike(hands: Numbers, wild: str) -> Iterator[tuple[list[Card], int]]:
    """Yield one hand, and a count, for all that have the same ranks and are suited or not."""
    ranks, suits = np.divmod(hands, 4)
    is_wild = ranks == WILD_RANKS[wild]
    suited = np.where(is_wild, 4, suits).min(0) == np.where(is_wild, 0, suits).max(0)
    shapes = 2 * np.sort(ranks.T) @ (rank_of(JOKER) + 1) ** np.arange(HAND) + suited
    _, firsts, counts = np.unique(shapes, return_index=True, return_counts=True)
    for cards, times in zip(hands.T[firsts].tolist(), counts.tolist(), strict=True):
        yield list(map(_for_the_referee, cards)), times


def _for_the_referee(card: int) -> Card:
    if card == JOKER:
        return JOKER_CARD
    return 14 if rank_of(card) == ACE else rank_of(card) + 1, suit_of(card)

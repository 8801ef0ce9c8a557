"""The poker hands that three or five cards make. An ace is high or low in a straight."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import comb, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.games.cards.deck import ACE, RANKS, rank_of, suit_of

Numbers = NDArray[np.signedinteger[Any]]
# Both lists run from the lowest hand up. With three cards a straight is rarer than a flush.
HANDS = (
    *("high_card", "pair", "two_pair", "three_of_a_kind", "straight", "flush", "full_house"),
    *("four_of_a_kind", "straight_flush"),
)
THREE_CARD_HANDS = ("high_card", "pair", "flush", "straight", "three_of_a_kind", "straight_flush")


class PokerHands:
    """Many hands, read at once. The first axis of `cards` runs over the cards of one hand.

    `can_be` says, for each of `HANDS`, which of the hands can be read as it: a full house is a pair
    too. `of_rank` counts each hand's cards by rank, and leaves out its `wilds`.
    """

    def __init__(self, cards: Numbers, wild_rank: int | None = None) -> None:
        size, (ranks, suits) = len(cards), np.divmod(cards, 4)
        is_wild = np.zeros(cards.shape, bool) if wild_rank is None else ranks == wild_rank
        self.wilds = wilds = is_wild.sum(0)
        self.of_rank = np.array([((ranks == rank) & ~is_wild).sum(0, np.int8) for rank in RANKS])
        second, most = np.sort(self.of_rank, axis=0)[-2:]
        flush = np.any([((suits == suit) | is_wild).all(0) for suit in range(4)], axis=0)
        ladder = self.of_rank[[*RANKS, ACE]] > 0
        straights = [ladder[low : low + size].sum(0) + wilds == size for low in range(15 - size)]
        straight = np.any(straights, axis=0)
        self.most_alike, self.is_royal = most + wilds, straights[-1] & flush
        self.can_be = {
            "high_card": np.ones_like(flush),
            "pair": self.most_alike >= 2,
            "two_pair": np.minimum(most, 2) + np.minimum(second, 2) + wilds >= 4,
            "three_of_a_kind": self.most_alike >= 3,
            "straight": straight,
            "flush": flush,
            "full_house": np.minimum(most, 3) + np.minimum(second, 2) + wilds >= 5,
            "four_of_a_kind": self.most_alike >= 4,
            "straight_flush": straight & flush,
        }


@cache
def _best_hands(size: int, is_suited: bool) -> dict[tuple[int, ...], str]:
    """Return the highest hand that each rising list of ranks makes."""
    rank_lists = list(combinations_with_replacement(RANKS, size))
    cards = 4 * np.array(rank_lists).T
    if not is_suited:
        cards[0] += 1
    can_be, from_top = PokerHands(cards).can_be, (THREE_CARD_HANDS if size == 3 else HANDS)[::-1]
    places = np.argmax([can_be[hand] for hand in from_top], axis=0)
    return {ranks: from_top[at] for ranks, at in zip(rank_lists, places.tolist(), strict=True)}


def best_hand(cards: Sequence[int]) -> str:
    """Return the name of the highest hand that three or five cards make."""
    is_suited = len(set(map(suit_of, cards))) == 1
    return _best_hands(len(cards), is_suited)[tuple(sorted(map(rank_of, cards)))]


def hand_counts(cards: Collection[int], size: int) -> dict[str, int]:
    """Return the ways to deal each hand from some of one deck's cards, in the order of `HANDS`."""
    held, counts = Counter(map(rank_of, cards)), Counter[str]()
    suits = [{rank_of(card) for card in cards if suit_of(card) == suit} for suit in range(4)]
    for ranks, hand in _best_hands(size, is_suited=False).items():
        ways = prod(comb(held[rank], taken) for rank, taken in Counter(ranks).items())
        flushes = sum(len(suit.intersection(ranks)) == size for suit in suits)
        counts[hand] += ways - flushes
        counts[_best_hands(size, is_suited=True)[ranks]] += flushes
    return {hand: counts[hand] for hand in HANDS if counts[hand]}

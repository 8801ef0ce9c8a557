"""Which of a pay table's hands each of many five-card sets makes."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from casino.games.cards.deck import CARDS, TWO, rank_of
from casino.games.cards.poker import Numbers, PokerHands
from casino.games.video_poker.names import PAIRS, RankedFour, ranked_four

JOKER = CARDS  # the number after the last card's, which gives it a rank of its own
WILD_RANKS = {"none": None, "deuces": TWO, "joker": rank_of(JOKER)}  # by the key `wild`
NOTHING = "nothing"


def deck_size(wild: str) -> int:
    return CARDS + 1 if wild == "joker" else CARDS


def readings(cards: Numbers, listed: Iterable[str], wild: str) -> dict[str, NDArray[np.bool_]]:
    """Return, for at least the `listed` hands, whether each column of `cards` can be read as it."""
    hands = PokerHands(cards, WILD_RANKS[wild])
    can_be = hands.can_be | {
        "royal_flush": hands.is_royal & (hands.wilds == 0),
        "four_deuces": hands.wilds == 4,
        "wild_royal": hands.is_royal & (hands.wilds > 0),
        "five_of_a_kind": hands.most_alike == 5,
    }
    for hand in listed:
        if hand in PAIRS:
            can_be[hand] = hands.of_rank[list(PAIRS[hand])].max(0) + hands.wilds >= 2
        elif four := ranked_four(hand):
            can_be[hand] = _can_be_four(hands, four)
    return can_be


def _can_be_four(hands: PokerHands, four: RankedFour) -> NDArray[np.bool_]:
    of_rank, can_be = hands.of_rank, np.zeros(len(hands.wilds), bool)
    if not four.kickers:
        can_be |= of_rank[list(four.ranks)].max(0) + hands.wilds >= 4
        return can_be
    for rank, fifth in four.cases:
        can_be |= of_rank[rank] + np.minimum(of_rank[fifth], 1) + hands.wilds == 5
    return can_be


def paid_as(cards: Numbers, pays: Mapping[str, Fraction], wild: str) -> Numbers:
    """Return the place in `pays` of each column's best-paid reading, or `len(pays)` for none.

    Of readings that pay the same, the earlier in `pays` is taken.
    """
    can_be, hands = readings(cards, pays, wild), list(pays)
    by_pay = sorted(hands, key=lambda hand: -pays[hand])
    return np.select([can_be[hand] for hand in by_pay], list(map(hands.index, by_pay)), len(hands))

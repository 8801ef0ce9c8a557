"""The hands that a pay table can list, and which of them each of many five-card sets makes."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from casino.games.cards.deck import ACE, FOUR, JACK, KING, QUEEN, TWO
from casino.games.cards.poker import Numbers, PokerHands

# From the top. This order breaks ties and is that of the outcomes, so seeded runs depend on it.
HANDS = (
    "royal_flush",
    "four_deuces",
    "wild_royal",
    "five_of_a_kind",
    "straight_flush",
    "four_aces_with_2_to_4",
    "four_2_to_4_with_ace_to_4",
    "four_aces",
    "four_2_to_4",
    "four_of_a_kind",
    "full_house",
    "flush",
    "straight",
    "three_of_a_kind",
    "two_pair",
    "jacks_or_better",
)
WILD_HANDS = ("four_deuces", "wild_royal", "five_of_a_kind")
BONUS_HANDS = ("four_aces_with_2_to_4", "four_2_to_4_with_ace_to_4", "four_aces", "four_2_to_4")
NOTHING = "nothing"


def readings(cards: Numbers, deuces_wild: bool) -> dict[str, NDArray[np.bool_]]:
    """Return, for each of `HANDS`, whether each column of `cards` can be read as it."""
    hands = PokerHands(cards, TWO if deuces_wild else None)
    of_rank, wilds = hands.of_rank, hands.wilds
    low = of_rank[TWO : FOUR + 1]
    four_aces, four_low = of_rank[ACE] == 4, low.max(0) == 4
    return hands.can_be | {
        "royal_flush": hands.is_royal & (wilds == 0),
        "four_deuces": wilds == 4,
        "wild_royal": hands.is_royal & (wilds > 0),
        "five_of_a_kind": hands.most_alike == 5,
        "four_aces_with_2_to_4": four_aces & low.any(0),
        "four_2_to_4_with_ace_to_4": four_low & (low.sum(0) + of_rank[ACE] == 5),
        "four_aces": four_aces,
        "four_2_to_4": four_low,
        "jacks_or_better": of_rank[[JACK, QUEEN, KING, ACE]].max(0) + wilds >= 2,
    }


def paid_as(cards: Numbers, pays: Mapping[str, Fraction], deuces_wild: bool) -> Numbers:
    """Return the place in `pays` of each column's best-paid reading, or `len(pays)` for none.

    Of readings that pay the same, the earlier in `pays` is taken.
    """
    can_be, hands = readings(cards, deuces_wild), list(pays)
    by_pay = sorted(hands, key=lambda hand: -pays[hand])
    return np.select([can_be[hand] for hand in by_pay], list(map(hands.index, by_pay)), len(hands))

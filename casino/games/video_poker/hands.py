"""The hands that a pay table can list, and which of them each of many five-card sets makes."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from casino.games.video_poker.deals import HAND, RANKS, SUITS, Numbers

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
DEUCE, FOUR, TEN, JACK, ACE = 0, 2, 8, 9, 12
STRAIGHTS = [[ACE, *range(4)], *(list(range(low, low + HAND)) for low in range(TEN + 1))]


def readings(cards: Numbers, deuces_wild: bool) -> dict[str, NDArray[np.bool_]]:
    """For each hand, whether each column of `cards` can be read as it."""
    suits, ranks = np.divmod(cards, RANKS)
    is_natural = ranks != DEUCE if deuces_wild else np.full(ranks.shape, True)
    wilds = HAND - is_natural.sum(0)
    of_rank = np.array([((ranks == r) & is_natural).sum(0, np.int8) for r in range(RANKS)])
    second, most = np.sort(of_rank, axis=0)[-2:]
    flush = np.any([((suits == suit) | ~is_natural).all(0) for suit in range(SUITS)], axis=0)
    runs = [(of_rank[run] > 0).sum(0) + wilds == HAND for run in STRAIGHTS]
    straight, royal = np.any(runs, axis=0), runs[-1] & flush
    low = of_rank[: FOUR + 1]
    four_aces, four_low = of_rank[ACE] == 4, low.max(0) == 4
    return {
        "royal_flush": royal & (wilds == 0),
        "four_deuces": wilds == 4,
        "wild_royal": royal & (wilds > 0),
        "five_of_a_kind": most + wilds == 5,
        "straight_flush": straight & flush,
        "four_aces_with_2_to_4": four_aces & low.any(0),
        "four_2_to_4_with_ace_to_4": four_low & (low.sum(0) + of_rank[ACE] == HAND),
        "four_aces": four_aces,
        "four_2_to_4": four_low,
        "four_of_a_kind": most + wilds >= 4,
        "full_house": np.minimum(most, 3) + np.minimum(second, 2) + wilds >= 5,
        "flush": flush,
        "straight": straight,
        "three_of_a_kind": most + wilds >= 3,
        "two_pair": np.minimum(most, 2) + np.minimum(second, 2) + wilds >= 4,
        "jacks_or_better": of_rank[JACK:].max(0) + wilds >= 2,
    }


def paid_as(cards: Numbers, pays: Mapping[str, Fraction], deuces_wild: bool) -> Numbers:
    """The place in `pays` of each column's best-paid reading, or `len(pays)` if it has none.

    Of readings that pay the same, the earlier in `pays` is taken.
    """
    can_be, hands = readings(cards, deuces_wild), list(pays)
    by_pay = sorted(hands, key=lambda hand: -pays[hand])
    return np.select([can_be[hand] for hand in by_pay], list(map(hands.index, by_pay)), len(hands))

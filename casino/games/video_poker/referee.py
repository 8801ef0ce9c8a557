"""Reads one final hand as a person would. It shares nothing with the counting, which it checks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

JACK, ACE = 11, 14
Card = tuple[int, int]  # a rank from 2 to 14, and a suit


def final_hand(cards: Sequence[Card], pays: Mapping[str, Fraction], deuces_wild: bool) -> str:
    """Return the best-paid reading. Of those that pay the same, it is the earliest in `pays`."""
    naturals = sorted(card for card in cards if not (deuces_wild and card[0] == 2))
    found = _readings(tuple(rank for rank, _ in naturals), len({s for _, s in naturals}) == 1)
    return max((hand for hand in pays if hand in found), key=pays.__getitem__, default="nothing")


@cache
def _readings(naturals: tuple[int, ...], suited: bool) -> frozenset[str]:
    """Return every hand that the cards can make, trying each wild card as every rank."""
    wilds = 5 - len(naturals)
    found = {"four_deuces"} if wilds == 4 else set()
    for stand_ins in combinations_with_replacement(range(2, ACE + 1), wilds):
        found |= _plain_readings(tuple(sorted(naturals + stand_ins)), suited)
    if wilds and "royal_flush" in found:
        found = found - {"royal_flush"} | {"wild_royal"}
    return frozenset(found)


@cache
def _plain_readings(ranks: tuple[int, ...], suited: bool) -> frozenset[str]:
    groups = Counter(ranks).most_common()
    (main, copies), kicker = groups[0], groups[-1][0]
    pairs = [rank for rank, count in groups if count >= 2]
    straight = not pairs and (ranks[4] - ranks[0] == 4 or ranks == (2, 3, 4, 5, ACE))
    four_aces, four_low = copies == 4 and main == ACE, copies == 4 and main <= 4
    holds = {
        "royal_flush": straight and suited and ranks[0] == 10,
        "five_of_a_kind": copies == 5,
        "straight_flush": straight and suited,
        "four_aces_with_2_to_4": four_aces and kicker <= 4,
        "four_2_to_4_with_ace_to_4": four_low and kicker in (ACE, 2, 3, 4),
        "four_aces": four_aces,
        "four_2_to_4": four_low,
        "four_of_a_kind": copies >= 4,
        "full_house": copies == 3 and len(pairs) == 2,
        "flush": suited,
        "straight": straight,
        "three_of_a_kind": copies >= 3,
        "two_pair": len(pairs) == 2,
        "jacks_or_better": any(rank >= JACK for rank in pairs),
    }
    return frozenset(hand for hand, is_made in holds.items() if is_made)

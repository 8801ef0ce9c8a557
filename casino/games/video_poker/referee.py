"""Reads one final hand as a person would. It shares nothing with the counting, which it checks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

ACE = 14
Card = tuple[int, int]  # a rank from 2 to 14, and a suit
JOKER_CARD = (0, 0)
Ranks = tuple[int, ...]
# Both run from the two up.
PLURALS = (
    *("twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens"),
    *("jacks", "queens", "kings", "aces"),
)
SHORT_NAMES = (*map(str, range(2, 11)), "j", "q", "k", "ace")


def final_hand(cards: Sequence[Card], pays: Mapping[str, Fraction], wild: str) -> str:
    """Return the best-paid reading. Of those that pay the same, it is the earliest in `pays`."""
    naturals = [c for c in cards if c != JOKER_CARD and not (wild == "deuces" and c[0] == 2)]
    ranks = tuple(sorted(rank for rank, _ in naturals))
    found = _readings(ranks, len({suit for _, suit in naturals}) == 1)
    has_four = "four_of_a_kind" in found
    made = (hand for hand in pays if hand in found or (has_four and _is_ranked_four(hand, ranks)))
    return max(made, key=pays.__getitem__, default="nothing")


def _completions(naturals: Ranks) -> Iterator[Ranks]:
    """Yield the five ranks in order, trying each wild card as every rank."""
    for stand_ins in combinations_with_replacement(range(2, ACE + 1), 5 - len(naturals)):
        yield tuple(sorted(naturals + stand_ins))


@cache
def _readings(naturals: Ranks, suited: bool) -> frozenset[str]:
    """Return every hand that the cards can make, apart from the fours that are named by rank."""
    wilds = 5 - len(naturals)
    found = {"four_deuces"} if wilds == 4 else set()
    for ranks in _completions(naturals):
        found |= _plain_readings(ranks, suited)
    if wilds and "royal_flush" in found:
        found = found - {"royal_flush"} | {"wild_royal"}
    return frozenset(found)


@cache
def _plain_readings(ranks: Ranks, suited: bool) -> frozenset[str]:
    groups = Counter(ranks)
    copies, pairs = max(groups.values()), [rank for rank in groups if groups[rank] >= 2]
    straight = not pairs and (ranks[4] - ranks[0] == 4 or ranks == (2, 3, 4, 5, ACE))
    holds = {
        "royal_flush": straight and suited and ranks[0] == 10,
        "five_of_a_kind": copies == 5,
        "straight_flush": straight and suited,
        "four_of_a_kind": copies >= 4,
        "full_house": copies == 3 and len(pairs) == 2,
        "flush": suited,
        "straight": straight,
        "three_of_a_kind": copies >= 3,
        "two_pair": len(pairs) == 2,
    }
    for lowest, plural in enumerate(PLURALS, 2):
        holds[f"{plural}_or_better"] = any(rank >= lowest for rank in pairs)
    return frozenset(hand for hand, is_made in holds.items() if is_made)


def _is_ranked_four(hand: str, naturals: Ranks) -> bool:
    """Return whether the hand is one such as `four_aces_with_2_to_4`, and the cards can make it."""
    if not hand.startswith("four_") or hand in ("four_of_a_kind", "four_deuces"):
        return False
    four, _, fifth = hand.removeprefix("four_").partition("_with_")
    for ranks in _completions(naturals):
        (main, copies), *rest = Counter(ranks).most_common()
        has_fifth = not fifth or any(_is_among(rank, fifth) for rank, _ in rest)
        if copies >= 4 and _is_among(main, four) and has_fifth:
            return True
    return False


def _is_among(rank: int, text: str) -> bool:
    """Return whether text such as `aces`, `5` or `ace_to_4` takes in the rank."""
    if "_to_" not in text:
        return text in (PLURALS[rank - 2], SHORT_NAMES[rank - 2])
    low, high = (SHORT_NAMES.index(end) + 2 for end in text.split("_to_"))
    return (rank == ACE or rank <= high) if low == ACE else low <= rank <= high

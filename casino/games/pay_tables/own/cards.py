"""A pack with suits: the words for its cards, and its poker hands."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations_with_replacement, product
from math import comb, prod

from casino.core.names import fold

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = {"spades": "S", "hearts": "H", "diamonds": "D", "clubs": "C"}
PACK = [rank + suit for rank, suit in product(RANKS, SUITS.values())]
RANK_WORDS = {
    **{fold(rank): [rank] for rank in RANKS},
    **{"ace": ["A"], "jack": ["J"], "queen": ["Q"], "king": ["K"], "face": ["J", "Q", "K"]},
}
SUIT_WORDS = {**SUITS, "red": "HD", "black": "SC"}
WORDS = [*SUIT_WORDS, *RANK_WORDS]
# By how many cards each rank has, most first.
SETS = {(4, 1): "four_of_a_kind", (3, 2): "full_house", (3,): "three_of_a_kind", (2, 2): "two_pair"}
HANDS = (
    *("high_card", "pair", "two_pair", "three_of_a_kind", "straight", "flush", "full_house"),
    *("four_of_a_kind", "straight_flush"),
)
# The nearest name to some of these is that of another hand.
HAND_SPELLINGS = {
    "one_pair": "pair", "1_pair": "pair", "2_pair": "two_pair", "two_pairs": "two_pair",
    "3_of_a_kind": "three_of_a_kind", "4_of_a_kind": "four_of_a_kind",
}  # fmt: skip


def rank_of(card: str) -> str:
    return card[:-1]


def named(text: str) -> list[str]:
    """The cards that words such as `red`, `queen`, `red ace` or `queen of hearts` stand for."""
    ranks, suits, words = None, None, re.sub(r"[ _](of|cards?)\b", "", fold(text)).split()
    for word in words:
        forms = {word, word + "s", word.removesuffix("s")}
        if not ranks and (found := forms & RANK_WORDS.keys()):
            ranks = RANK_WORDS[found.pop()]
        elif not suits and (found := forms & SUIT_WORDS.keys()):
            suits = SUIT_WORDS[found.pop()]
        else:
            return []
    return [c for c in PACK if rank_of(c) in (ranks or RANKS) and c[-1] in (suits or "SHDC")]


def described(cards: Collection[str]) -> str:
    """Such as `hearts` or `J/Q/K of clubs`; or nothing, if they are not all such cards."""
    ranks = [rank for rank in RANKS if rank in map(rank_of, cards)]
    letters = "".join(suit for suit in SUITS.values() if any(card[-1] == suit for card in cards))
    if len(cards) < max(2, len(ranks) * len(letters)) or not set(cards) <= set(PACK):
        return ""
    suits = next((word for word, own in SUIT_WORDS.items() if own == letters), "")
    suits = suits or "/".join(word for word, own in SUITS.items() if own in letters)
    if len(letters) == len(SUITS):
        return "any card" if len(ranks) == len(RANKS) else "/".join(ranks)
    return suits if len(ranks) == len(RANKS) else f"{'/'.join(ranks)} of {suits}"


def hand_of(cards: Sequence[str]) -> str:
    return _hand(list(map(rank_of, cards)), len({card[-1] for card in cards}) == 1)


def _hand(ranks: Sequence[str], is_flush: bool) -> str:
    sizes = tuple(sorted(Counter(ranks).values(), reverse=True))
    if sizes[0] > 1:
        return SETS.get(sizes[:2]) or SETS.get(sizes[:1], "pair")
    ladder = (*RANKS, "A")
    if any(set(ladder[at : at + len(ranks)]) == set(ranks) for at in range(len(ladder))):
        return "straight_flush" if is_flush else "straight"
    return "flush" if is_flush else "high_card"


def hand_counts(pack: Collection[str], size: int) -> Counter[str]:
    """How many hands of each class these cards can make."""
    held, counts = Counter(map(rank_of, pack)), Counter[str]()
    for ranks in combinations_with_replacement(RANKS, size):
        hands = prod(comb(held[rank], taken) for rank, taken in Counter(ranks).items())
        suited = (all(rank + suit in pack for rank in ranks) for suit in SUITS.values())
        flushes = sum(suited) if len(set(ranks)) == size else 0
        counts[_hand(ranks, False)] += hands - flushes
        counts[_hand(ranks, True)] += flushes
    return Counter({hand: counts[hand] for hand in HANDS if counts[hand]})

"""Cards and hands as bits, and what can be counted in a holding.

A *holding* is one hand's cards in one suit: a bit for each rank, with the two lowest. A hand has 16
bits for each suit, with spades lowest.
"""

import re
from functools import cache

import numpy as np

from casino.core.errors import quote
from casino.core.streams import Words
from casino.games.bridge import evaluation
from casino.games.cards.deck import RANK_LETTERS_ACE_HIGH, SUIT_NAMES, in_letters

SEATS = ("north", "east", "south", "west")
RANKS = RANK_LETTERS_ACE_HIGH  # by their bits in a holding
SUIT_BITS, HAND_SIZE = 16, 13
LENGTHS = HAND_SIZE + 1  # that a holding can have
WHOLE_SUIT = 2 ** len(RANKS) - 1
PACK = sum(WHOLE_SUIT << SUIT_BITS * suit for suit in range(4))
Hands = tuple[int, ...]  # by seat
NO_CARDS: Hands = (0, 0, 0, 0)
# What each rank is worth. A rank by itself is the count of that one card.
WORTHS: dict[str, dict[str, int]] = {
    "length": dict.fromkeys(RANKS, 1),
    "hcp": evaluation.HONOUR_POINTS,
    "controls": {"A": 2, "K": 1},
    **{f"top{count}": dict.fromkeys(RANKS[-count:], 1) for count in range(2, 6)},
    **{rank: {rank: 1} for rank in RANKS},
}
LOSERS = "losers"
EVALUATIONS = {"quality": evaluation.quality, "cccc": evaluation.suit_value}
NEED_LENGTH = {"length", LOSERS, *EVALUATIONS}  # the counts in which small cards matter


@cache
def count_table(count: str) -> Words:
    """Return what each holding is worth in a count such as `hcp`."""
    if count in EVALUATIONS:
        return np.array([EVALUATIONS[count](_ranks(each)) for each in range(WHOLE_SUIT + 1)])
    holdings = np.arange(WHOLE_SUIT + 1)
    has = {rank: holdings >> at & 1 for at, rank in enumerate(RANKS)}
    if count != LOSERS:
        return np.sum([has[rank] * worth for rank, worth in WORTHS[count].items()], axis=0)
    # Of the first three rounds, those that the suit lasts for and that no top honour wins.
    length = count_table("length")
    return length.clip(0, 3) - has["A"] - (has["K"] & (length > 1)) - (has["Q"] & (length > 2))


def ranks_told_apart(count: str) -> str:
    if count in EVALUATIONS:
        return evaluation.TOLD_APART
    return {"length": "", LOSERS: "AKQ"}.get(count, "".join(WORTHS.get(count, ())))


def holding(hand: int, suit: int) -> int:
    return hand >> SUIT_BITS * suit & WHOLE_SUIT


def with_cards(hands: Hands, seat: int, suit: int, ranks: str) -> Hands:
    """Give the seat these ranks of a suit. Raise ValueError if it cannot have them."""
    hand = hands[seat]
    for rank in in_letters(ranks):
        if rank not in RANKS:
            cause = f"{quote(rank)} is not a rank: use A K Q J T and 9 to 2"
            if rank == "X":
                cause += "; name each small card, or leave it out to have it dealt"
            raise ValueError(cause)
        card = 1 << SUIT_BITS * suit + RANKS.index(rank)
        if card & (hand | sum(hands)):
            raise ValueError(f"the {rank} of {SUIT_NAMES[suit]} is given out twice")
        hand |= card
    if hand.bit_count() > HAND_SIZE:
        raise ValueError(f"{SEATS[seat]} is given more than {HAND_SIZE} cards")
    return (*hands[:seat], hand, *hands[seat + 1 :])


def with_hand(hands: Hands, seat: int, text: str) -> Hands:
    """Give the seat a hand that is written as in PBN. Raise ValueError if it cannot have it."""
    suits = re.sub(r"[\s-]", "", text).split(".") if "." in text else text.replace("-", ".").split()
    if len(suits) != len(SUIT_NAMES):
        raise ValueError(
            f"{quote(text)} is not a hand: write spades, hearts, diamonds and clubs with points "
            "between them, as in AQ542.KJ8.T32.K7"
        )
    for suit, ranks in enumerate(suits):
        hands = with_cards(hands, seat, suit, ranks.strip("."))
    return hands


def hand_text(hand: int) -> str:
    return ".".join(_ranks(holding(hand, suit)) for suit in range(len(SUIT_NAMES)))


def _ranks(held: int) -> str:
    return "".join(RANKS[at] for at in reversed(range(len(RANKS))) if held >> at & 1)

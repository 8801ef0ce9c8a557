"""A card is a number from 0 to 51: its rank, from the ace at 0, times 4, plus its suit."""

from casino.core.records import inlined

CARDS = 52
CARD_NAMES = [rank + suit for rank in "A23456789TJQK" for suit in "schd"]


@inlined
def rank_of(card: int) -> int:
    return card >> 2


@inlined
def suit_of(card: int) -> int:
    return card & 3


@inlined
def is_red(card: int) -> bool:
    return suit_of(card) >= 2


@inlined
def value_of(card: int) -> int:
    """An ace is 1."""
    return min(rank_of(card) + 1, 10)


@inlined
def hi_lo(card: int) -> int:
    value = value_of(card)
    return (2 <= value <= 6) - (value == 1 or value == 10)

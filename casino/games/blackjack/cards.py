"""A card is a number from 0 to 51: its suit times 13, plus its rank from the ace at 0."""

from casino.core.records import inlined

CARDS = 52
CARD_NAMES = [rank + suit for suit in "shdc" for rank in "A23456789TJQK"]
HEARTS, DIAMONDS = 1, 2


@inlined
def rank_of(card: int) -> int:
    return card % 13


@inlined
def suit_of(card: int) -> int:
    return card // 13


@inlined
def value_of(card: int) -> int:
    """An ace is 1."""
    return min(rank_of(card) + 1, 10)


@inlined
def hi_lo(card: int) -> int:
    value = value_of(card)
    return (2 <= value <= 6) - (value == 1 or value == 10)

"""What a card counts for at blackjack."""

from casino.core.records import inlined
from casino.games.cards.deck import rank_of


@inlined
def value_of(card: int) -> int:
    """Return the card's value, which is 1 for an ace."""
    return min(rank_of(card) + 1, 10)


@inlined
def best_total(hard: int, has_ace: bool) -> int:
    return hard + 10 if has_ace and hard <= 11 else hard


@inlined
def hi_lo(card: int) -> int:
    value = value_of(card)
    return (2 <= value <= 6) - (value == 1 or value == 10)

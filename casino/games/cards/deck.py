"""The 52 cards, and their names.

A card is a number from 0 to 51: its rank times 4, plus its suit. Ranks run from the ace at 0 to the
king at 12. The black suits, spades and clubs, are 0 and 1, and hearts and diamonds are 2 and 3.
"""

from casino.core.records import inlined

CARDS = 52
MOST_DECKS = 100  # in a shoe
ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING = RANKS = range(13)
RANK_LETTERS = "A23456789TJQK"
RANK_LETTERS_ACE_HIGH = RANK_LETTERS[TWO:] + RANK_LETTERS[ACE]
RANK_NAMES = (
    *("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king"),
)
RANK_INDICES = ("A", *range(2, 11), "J", "Q", "K")  # as printed in the corner of a card
# Suits are listed for people in this order, which is not that of their numbers.
SUIT_NAMES, SUIT_LETTERS = ("spades", "hearts", "diamonds", "clubs"), "SHDC"
CARD_NAMES = [rank + suit for rank in RANK_LETTERS for suit in "schd"]


@inlined
def rank_of(card: int) -> int:
    return card >> 2


@inlined
def suit_of(card: int) -> int:
    return card & 3


@inlined
def is_red(card: int) -> bool:
    return suit_of(card) >= 2


def in_letters(text: str) -> str:
    """Return the text of some ranks or cards in capitals, with T for each 10."""
    return text.upper().replace("10", "T")


def card_named(text: str) -> int:
    """Return the card that text such as `Th` or `10H` names. Raise ValueError if there is none."""
    return CARD_NAMES.index(in_letters(text).capitalize())

"""One table's shoe, and what each player has counted of it.

The shoe is shuffled as it is dealt: each card is a random one of those left. That gives every
order the same chance as a whole shuffle would, and no card has an identity before it is drawn.
"""

from __future__ import annotations

from casino.core.records import inlined, portable, record
from casino.core.streams import Stream
from casino.games.blackjack.cards import hi_lo, value_of
from casino.games.blackjack.state import BlackjackPlayer
from casino.games.cards.deck import CARDS


@record
class Shoe:
    cards: list[int]  # those dealt come first. It is empty for infinite decks
    cut: int  # it is shuffled once so many are dealt
    dealt: int = 0
    shuffles: int = 0
    # How many of each card, and of each value, are still to come. Both are empty where nobody
    # needs the luck of the cards.
    cards_left: list[int]
    values_left: list[int]
    drawn_from: int = CARDS  # the cards among which the last was drawn
    # Of the round under way
    first_dealt: int = 0
    first_shuffles: int = 0
    running_count: int = 0
    seen: int = 0


@portable
def bring_new_cards(shoe: Shoe) -> None:
    for at in range(len(shoe.cards)):
        shoe.cards[at] = at % CARDS
    shoe.dealt = 0
    _put_back_all(shoe)


@inlined
def is_tracked(shoe: Shoe) -> bool:
    return len(shoe.cards_left) > 0


@inlined
def _put_back_all(shoe: Shoe) -> None:
    decks = max(1, len(shoe.cards) // CARDS)  # infinite decks are one from which nothing is taken
    for card in range(len(shoe.cards_left)):
        shoe.cards_left[card] = decks
    for at in range(len(shoe.values_left)):
        shoe.values_left[at] = decks * (4 if at < 9 else 16)


@inlined
def _take_out(shoe: Shoe, card: int) -> None:
    if is_tracked(shoe):
        shoe.cards_left[card] -= 1
        shoe.values_left[value_of(card) - 1] -= 1


@inlined
def draw(shoe: Shoe, stream: Stream) -> int:
    """Take the next card from the shoe, face down."""
    cards = shoe.cards
    if not len(cards):
        return stream.below(CARDS)
    if shoe.dealt == len(cards):
        _shuffle_in_discards(shoe)
    shoe.drawn_from = len(cards) - shoe.dealt
    at = shoe.dealt + stream.below(shoe.drawn_from)
    card = cards[at]
    cards[at], cards[shoe.dealt] = cards[shoe.dealt], card
    shoe.dealt += 1
    _take_out(shoe, card)
    return card


@portable
def _shuffle_in_discards(shoe: Shoe) -> None:
    """Refill the shoe. The cards on the table stay out, unless they are all that there is."""
    cards, on_table = shoe.cards, shoe.dealt - shoe.first_dealt
    for at in range(on_table):
        cards[at], cards[shoe.first_dealt + at] = cards[shoe.first_dealt + at], cards[at]
    shoe.dealt, shoe.first_dealt = on_table % len(cards), 0
    shoe.shuffles += 1
    _put_back_all(shoe)
    for at in range(shoe.dealt):
        _take_out(shoe, cards[at])


@inlined
def show(shoe: Shoe, card: int) -> int:
    shoe.running_count += hi_lo(card)
    shoe.seen += 1
    return card


@inlined
def begin_round(shoe: Shoe, stream: Stream) -> None:
    shoe.running_count = shoe.seen = 0
    if not shoe.dealt and len(shoe.cards):
        draw(shoe, stream)  # the burnt card
    shoe.first_dealt, shoe.first_shuffles = shoe.dealt, shoe.shuffles


@inlined
def end_round(shoe: Shoe) -> None:
    if shoe.dealt >= shoe.cut or shoe.shuffles != shoe.first_shuffles:
        shoe.dealt = shoe.running_count = shoe.seen = 0
        shoe.shuffles += 1
        _put_back_all(shoe)


@inlined
def true_count(shoe: Shoe, player: BlackjackPlayer) -> int:
    """Return the running count over the decks that this player has not seen, rounded down."""
    if player.shuffles != shoe.shuffles:
        player.shuffles, player.running_count, player.seen = shoe.shuffles, 0, 0
    unseen = len(shoe.cards) - player.seen - shoe.seen
    return (player.running_count + shoe.running_count) * CARDS // unseen if unseen > 0 else 0


@inlined
def remember_round(shoe: Shoe, player: BlackjackPlayer) -> None:
    """Add the round to the player's count, after `end_round`. Their next stake goes by it."""
    player.advantage = true_count(shoe, player)
    player.running_count += shoe.running_count
    player.seen += shoe.seen

"""Each card's luck: what it makes a bet worth, less the mean of that over the cards left to draw.

Its mean is zero whatever has gone before. So the win less the luck keeps the win's mean, with the
cut card, counting and a short purse all in it, and has about a tenth of its spread. Each step here
must come straight after its card is drawn.
"""

from __future__ import annotations

from casino.core.records import inlined, portable
from casino.games.blackjack import worths
from casino.games.blackjack.cards import value_of
from casino.games.blackjack.shoe import Shoe, is_tracked
from casino.games.blackjack.side_bets import side_result
from casino.games.blackjack.state import BlackjackSpot
from casino.games.blackjack.worths import BUST, NATURAL, WORTH_PARTS
from casino.games.cards.deck import CARDS, rank_of, suit_of


@inlined
def weigh(shoe: Shoe, spot: BlackjackSpot, row: int, card: int, cents: int) -> None:
    """Add a card's luck on a bet of so many cents, by a row of the hand's table of worths."""
    if not is_tracked(shoe):
        return
    table, first = spot.payoff.strategy.worths, 10 * row
    drawn, lead = table[first + value_of(card) - 1], 0
    for at in range(10):
        lead += shoe.values_left[at] * (drawn - table[first + at])
    spot.luck += lead / (shoe.drawn_from * WORTH_PARTS) * cents


@inlined
def weigh_upcard(shoe: Shoe, spot: BlackjackSpot | None, up: int) -> None:
    while spot and is_tracked(shoe):
        first = spot.player_state.cards[0]
        if spot.payoff.side_bet:
            # Exchanging the suits makes the first card a spade.
            table, row, suit = spot.payoff.strategy.worths, rank_of(first) * CARDS, suit_of(first)
            drawn, lead = table[row + (up ^ suit)], 0
            for card in range(CARDS):
                lead += shoe.cards_left[card] * (drawn - table[row + (card ^ suit)])
            spot.luck += lead / (shoe.drawn_from * WORTH_PARTS) * spot.stake
        else:
            weigh(shoe, spot, worths.UPCARD + value_of(first) - 1, up, spot.stake)
        spot = spot.next


@portable
def weigh_side_bet(shoe: Shoe, spot: BlackjackSpot, up: int) -> None:
    """Add the luck of the player's second card, which settles a side bet."""
    if not is_tracked(shoe):
        return
    side_bet, back, cards = spot.payoff.side_bet, spot.payoff.returns, spot.player_state.cards
    drawn, lead = back[side_result(side_bet, cards[0], cards[1], up)], 0
    for card in range(CARDS):
        lead += shoe.cards_left[card] * (drawn - back[side_result(side_bet, cards[0], card, up)])
    spot.luck += lead / shoe.drawn_from * spot.stake


@inlined
def weigh_hole_card(shoe: Shoe, spot: BlackjackSpot, up: int, hole: int) -> None:
    cards = spot.player_state.cards
    first, second = value_of(cards[0]) - 1, value_of(cards[1]) - 1
    row = worths.HOLE_CARD + (first * 10 + second) * 10 + value_of(up) - 1
    weigh(shoe, spot, row, hole, spot.stake)


@inlined
def weigh_dealers_card(
    shoe: Shoe, spot: BlackjackSpot | None, hard: int, has_ace: bool, is_second: bool, card: int
) -> None:
    """Add the luck of a card that the dealer draws to this total, once all have finished."""
    if is_second:
        first_row = worths.DEALER_SECOND_CARD + (hard - 1) * worths.FINISH_COUNT
    else:
        dealer = worths.unfinished_number(hard, has_ace)
        first_row = worths.DEALER_LATER_CARD + dealer * worths.FINISH_COUNT
    while spot and is_tracked(shoe):
        player = spot.player_state
        if not spot.payoff.side_bet:
            for at in range(player.hands):
                if player.totals[at] < BUST:
                    row = first_row + player.totals[at] - NATURAL
                    weigh(shoe, spot, row, card, spot.stake * player.bets[at])
            if is_second and player.insurance:
                weigh(shoe, spot, worths.INSURANCE, card, player.insurance)
        spot = spot.next

"""The two side bets. Each is settled by the player's first two cards and the dealer's upcard."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import numpy as np

from casino.core.records import inlined
from casino.games.blackjack.house import INFINITE
from casino.games.cards.deck import CARDS, is_red, rank_of, suit_of
from casino.games.cards.poker import PokerHands
from casino.games.counting.returns import Returns

PERFECT_PAIRS, THREE_CARDS = 1, 2  # for `BlackjackPayoff.side_bet`
NAMES = {PERFECT_PAIRS: "perfect_pairs", THREE_CARDS: "21_plus_3"}
# What one unit gets back, by result.
RETURNS = {PERFECT_PAIRS: (0, 7, 13, 26), THREE_CARDS: (0, 10)}


# Whether 21+3 wins without a flush, by the ranks of its three cards.
_CAN_BE = PokerHands(4 * np.indices((13, 13, 13))).can_be
WINS_IN_MIXED_SUITS = _CAN_BE["straight"] | _CAN_BE["three_of_a_kind"]


@inlined
def side_result(side_bet: int, first: int, second: int, up: int) -> int:
    """Return the position in the bet's `RETURNS` of what these cards pay."""
    if side_bet == THREE_CARDS:
        is_flush = suit_of(first) == suit_of(second) == suit_of(up)
        return int(is_flush or WINS_IN_MIXED_SUITS[rank_of(first), rank_of(second), rank_of(up)])
    if rank_of(first) != rank_of(second):
        return 0
    # A pair pays more if it is of one colour, and more again if it is of one suit.
    return 1 + (is_red(first) == is_red(second)) + (first == second)


@cache
def side_returns(side_bet: int, decks: int) -> Returns:
    """Return the side bet's odds from a fresh shoe."""
    ways: Counter[int] = Counter()
    size = 2 if side_bet == PERFECT_PAIRS else 3
    for cards in combinations_with_replacement(range(CARDS), size):
        copies = [cards.count(card) for card in set(cards)]
        if decks == INFINITE:
            count = factorial(size) // prod(map(factorial, copies))
        else:
            count = prod(comb(decks, each) for each in copies)
        ways[RETURNS[side_bet][side_result(side_bet, cards[0], cards[1], cards[-1])]] += count
    return Returns(1, {back: Fraction(count, ways.total()) for back, count in (+ways).items()})

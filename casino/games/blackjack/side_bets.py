"""The two side bets. Each is settled by the player's first two cards and the dealer's upcard."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from math import comb, factorial, prod

from casino.core.records import inlined
from casino.games.blackjack.cards import CARDS, is_red, rank_of, suit_of
from casino.games.blackjack.house import INFINITE
from casino.games.counting.returns import Returns

PERFECT_PAIRS, THREE_CARDS = 1, 2  # for `Payoff.side_bet`
NAMES = {PERFECT_PAIRS: "perfect_pairs", THREE_CARDS: "21_plus_3"}
# What one unit gets back, by result.
RETURNS = {PERFECT_PAIRS: (0, 7, 13, 26), THREE_CARDS: (0, 10)}


@inlined
def side_result(side_bet: int, first: int, second: int, up: int) -> int:
    if side_bet == PERFECT_PAIRS:
        return _pair(first, second)
    return int(_is_flush(first, second, up) or _is_straight_or_trips(first, second, up))


@inlined
def _pair(first: int, second: int) -> int:
    """0 for none, 1 for one of mixed colours, 2 for one of one colour, 3 for one of one suit."""
    if rank_of(first) != rank_of(second):
        return 0
    return 1 + (is_red(first) == is_red(second)) + (first == second)


@inlined
def _is_flush(first: int, second: int, up: int) -> bool:
    return suit_of(first) == suit_of(second) == suit_of(up)


@inlined
def _is_straight_or_trips(first: int, second: int, up: int) -> bool:
    a, b, c = rank_of(first), rank_of(second), rank_of(up)
    low, high = min(a, b, c), max(a, b, c)
    middle = a + b + c - low - high
    is_ace_high = low == 0 and middle == 11 and high == 12
    return low == high or (middle == low + 1 and high == low + 2) or is_ace_high


@cache
def side_returns(side_bet: int, decks: int) -> Returns:
    """From a fresh shoe."""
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

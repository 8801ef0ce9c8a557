"""Every hand that a player can hold, and the exact chances of the cards that may follow it.

A hand is its count of each value, from the ace in column 0 to the tens in column 9.
"""

from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray

from casino.games.blackjack.cards import best_total
from casino.games.blackjack.house import INFINITE, HouseRules

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Counts = tuple[int, ...]
VALUES = np.arange(1, 11)
DECK = np.array([4] * 9 + [16])
# How the dealer ends: on 17 to 21, which are 0 to 4, or one of these.
NATURAL, BUST, ENDINGS = 5, 6, 7
NONE_LEFT = 1e-30  # stands in for 0 cards, whose logarithm is needed
# By total and dealer's ending: 1 for a win, 0 for a push and -1 for a loss.
OUTCOMES = np.sign(np.arange(22)[:, None] - np.arange(17, 17 + ENDINGS))
OUTCOMES[:, NATURAL], OUTCOMES[:, BUST] = -1, 1


def _plus(hand: Counts, value: int) -> Counts:
    return (*hand[: value - 1], hand[value - 1] + 1, *hand[value:])


def _hard_total(hand: Counts) -> int:
    return sum(value * count for value, count in enumerate(hand, 1))


class Hands:
    """All hands, numbered from the smallest. The number after the last stands for a bust."""

    def __init__(self) -> None:
        hands, children = list[Counts]([(0,) * 10]), []
        numbers = {hands[0]: 0}
        for hand in hands:  # which grows as it goes
            room = min(10, 21 - _hard_total(hand))
            for child in (next_ := [_plus(hand, value) for value in range(1, room + 1)]):
                if numbers.setdefault(child, len(hands)) == len(hands):
                    hands.append(child)
            children.append([numbers[child] for child in next_] + [-1] * (10 - room))
        self.counts, self.bust = np.array(hands), len(hands)
        self.children = np.array(children) % (self.bust + 1)  # by the value drawn
        hard = self.counts @ VALUES
        self.is_soft = (self.counts[:, 0] > 0) & (hard <= 11)
        self.totals = hard + 10 * self.is_soft


all_hands = cache(Hands)


def _dealers_draws(up: int, hits_soft_17: bool) -> tuple[Ints, Floats]:
    """Return each set of cards on which the dealer stands, and its orders by ending."""
    ended, going = Counter[tuple[Counts, int]](), Counter[Counts]({(0,) * 10: 1})
    while going:
        last, going = going, Counter()
        for drawn, orders in last.items():
            for value in range(1, 11):
                more = _plus(drawn, value)
                hard = up + _hard_total(more)
                total = best_total(hard, up == 1 or more[0] > 0)
                if total < 17 or (total == 17 and total > hard and hits_soft_17):
                    going[more] += orders
                elif total <= 21:
                    is_natural = total == 21 and sum(more) == 1
                    ended[more, NATURAL if is_natural else total - 17] += orders
    endings = np.zeros((len(ended), ENDINGS))
    endings[np.arange(len(ended)), [ending for _, ending in ended]] = list(ended.values())
    return np.array([drawn for drawn, _ in ended]), endings


@cache
def _factors(up: int, hits_soft_17: bool) -> tuple[Ints, Ints, Floats, Floats]:
    """Return each factor's column of the shoe and earlier draws, their matrix, and the endings.

    A set's chance has a factor for its first ace, its second ace and so on, and is divided by one
    for its first card, its second card and so on. As logarithms, that is a matrix product.
    """
    drawn, endings = _dealers_draws(up, hits_soft_17)
    drawn = np.column_stack([drawn, drawn.sum(axis=1)])
    columns, earlier = np.nonzero(drawn.max(axis=0)[:, None] > np.arange(21))
    signs = np.where(columns == 10, -1.0, 1.0)
    return columns, earlier, np.where(drawn[:, columns] > earlier, signs, 0.0).T, endings


class FreshShoe:
    """A fresh shoe, less the dealer's upcard and any cards of other split hands."""

    def __init__(
        self, rules: HouseRules, up: int, split_value: int = 1, split_cards: int = 0
    ) -> None:
        self._is_infinite, self._hands = rules.decks == INFINITE, all_hands()
        self._left = DECK * rules.decks
        self._left[up - 1] -= 1
        self._left[split_value - 1] -= split_cards
        self._columns, self._earlier, self._factors, self._endings = _factors(
            up, rules.hits_soft_17
        )
        self._dealer = np.full((self._hands.bust, ENDINGS), np.nan)

    def _left_after(self, hands: Ints) -> Ints:
        if self._is_infinite:
            return np.tile(DECK, (len(hands), 1))
        return (self._left - self._hands.counts[hands]).clip(0)

    def next_card(self, hands: Ints) -> Floats:
        """Return, for each hand, the chance of each value."""
        left = self._left_after(hands)
        return left / left.sum(axis=1, keepdims=True)

    def dealer(self, hands: Ints) -> Floats:
        """Return, for each hand, the chance of each of the dealer's endings before any peek."""
        if len(new := hands[np.isnan(self._dealer[hands, 0])]):
            left = self._left_after(new[:1] if self._is_infinite else new)
            left = np.column_stack([left, left.sum(axis=1)])[:, self._columns]
            logs = np.log((left if self._is_infinite else left - self._earlier).clip(NONE_LEFT))
            self._dealer[new] = np.exp(logs @ self._factors) @ self._endings
            self._dealer[new, BUST] = 1 - self._dealer[new].sum(axis=1)
        return self._dealer[hands]

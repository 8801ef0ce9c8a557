"""What a hand is worth after each card that can come next, for `luck` to weigh the card that does.

A worth is the mean net result, in parts of the initial bet. These are for infinite decks, and
pass over resplits, mistakes and the count. That is enough, since any table at all gives a luck
whose mean is zero. A better table would only leave less noise in the expected win.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, product

import numpy as np

from casino.core.records import inlined
from casino.games.blackjack.cards import best_total
from casino.games.blackjack.charts import (
    ACE,
    DOUBLE,
    HIT,
    SPLIT,
    STAND,
    SURRENDER,
    TEN,
    Chart,
    ChartPlay,
    ChartRow,
    total_row,
)
from casino.games.blackjack.hands import DECK, Floats
from casino.games.blackjack.house import HouseRules
from casino.games.blackjack.side_bets import RETURNS, side_result
from casino.games.cards.deck import CARDS

WORTH_PARTS = 2**16
VALUES = range(ACE, TEN + 1)
CHANCES = DECK / CARDS
# A finished hand is one of these, or else its total.
GAVE_UP, NATURAL, BUST = -1, -2, 22
FINISHES = range(NATURAL, BUST + 1)
# What the dealer holds as players act: the upcard, and the hole card or 0 if there is none yet.
HOLDINGS = list(product(VALUES, range(TEN + 1)))
UNFINISHED = list(product(range(21), (False, True)))  # a hard total, and whether there is an ace
HOLDING_COUNT, UNFINISHED_COUNT, FINISH_COUNT = len(HOLDINGS), len(UNFINISHED), len(FINISHES)

# The table has a row of ten worths, by the next card's value, for each moment of a round. These
# are the first rows for each kind of card.
FIRST_CARD, INSURANCE, UPCARD, SECOND_CARD, HOLE_CARD, SPLIT_CARD, HIT_CARD, DOUBLE_CARD = (
    accumulate([0, 1, 1, 10, 100, 1000, HOLDING_COUNT * 10, HOLDING_COUNT * UNFINISHED_COUNT])
)
DEALER_SECOND_CARD = DOUBLE_CARD + HOLDING_COUNT * UNFINISHED_COUNT
DEALER_LATER_CARD = DEALER_SECOND_CARD + 10 * FINISH_COUNT


@inlined
def holding_number(up: int, hole: int) -> int:
    """Return the position of the dealer's cards in `HOLDINGS`."""
    return (up - 1) * (TEN + 1) + hole


@inlined
def unfinished_number(hard: int, has_ace: bool) -> int:
    """Return the position of a hand in `UNFINISHED`."""
    return 2 * hard + has_ace


def hand_worths(rules: HouseRules, chart: Chart) -> Sequence[int]:
    """Return the whole table of worths, for a chart that has every play in every cell."""
    dealer = _Dealer(rules)
    player = _Player(rules, chart, dealer)
    # By first card, second card, upcard and hole card
    dealt = np.array([[player.dealt(a, b) for b in VALUES] for a in VALUES]).reshape(10, 10, 10, 11)
    by_second = dealt[..., 0].transpose(0, 2, 1)
    by_up = by_second @ CHANCES
    rows = [
        by_up @ CHANCES,
        [3 if value == TEN else 0 for value in VALUES],  # what insurance hands back
        by_up,
        by_second,
        dealt[..., 1:],
        _by_holding([player.after_split(first, card) for card in VALUES] for first in VALUES),
        _by_holding([player.playing_on(*after) for after in _hit(*hand)] for hand in UNFINISHED),
        _by_holding([2 * player.standing(*after) for after in _hit(*hand)] for hand in UNFINISHED),
        [np.transpose([dealer.with_hole(up, hole) for hole in VALUES]) for up in VALUES],
        [np.transpose([dealer.drawing(*after) for after in _hit(*hand)]) for hand in UNFINISHED],
    ]
    worths = np.concatenate([np.ravel(each) for each in rows])
    return array("i", np.rint(worths * WORTH_PARTS).astype(np.intc).tobytes())


def _hit(hard: int, has_ace: bool) -> list[tuple[int, bool]]:
    return [(hard + value, has_ace or value == ACE) for value in VALUES]


def _by_holding(worths: Iterable[list[Floats]]) -> Floats:
    return np.array(list(worths)).transpose(2, 0, 1)


class _Dealer:
    """Each method gives the worth of every one of `FINISHES` against the dealer's cards."""

    def __init__(self, rules: HouseRules) -> None:
        self._rules = rules
        self.drawing = cache(self._drawing)

    def with_hole(self, up: int, hole: int) -> Floats:
        if not hole:
            return CHANCES @ np.array([self.with_hole(up, value) for value in VALUES])
        if {up, hole} == {ACE, TEN}:
            return np.array([0.0 if finish == NATURAL else -1.0 for finish in FINISHES])
        return self.drawing(up + hole, ACE in (up, hole))

    def _drawing(self, hard: int, has_ace: bool) -> Floats:
        total = best_total(hard, has_ace)
        if total < 17 or (self._rules.hits_soft_17 and has_ace and hard == 7):
            return CHANCES @ np.array([self.drawing(*after) for after in _hit(hard, has_ace)])
        settled = {NATURAL: float(self._rules.natural_pays), GAVE_UP: -0.5, BUST: -1.0}
        to_beat = total if total <= 21 else 0
        return np.array([settled.get(finish, np.sign(finish - to_beat)) for finish in FINISHES])


class _Player:
    """Each method gives the worth of the player's cards against every one of `HOLDINGS`."""

    def __init__(self, rules: HouseRules, chart: Chart, dealer: _Dealer) -> None:
        self._rules, self._chart = rules, chart
        against = np.array([dealer.with_hole(*holding) for holding in HOLDINGS])
        self._finished: dict[int, Floats] = dict(zip(FINISHES, against.T, strict=True))
        self._ends_at_once = [rules.peeks and set(holding) == {ACE, TEN} for holding in HOLDINGS]
        self.playing_on, self.after_split = cache(self._playing_on), cache(self._after_split)

    def standing(self, hard: int, has_ace: bool) -> Floats:
        return self._finished[min(best_total(hard, has_ace), BUST)]

    def dealt(self, first: int, second: int) -> Floats:
        if {first, second} == {ACE, TEN}:
            return self._finished[NATURAL]
        hard, has_ace = first + second, ACE in (first, second)
        row, worths = total_row(hard, has_ace), self._choices(hard, has_ace, may_double=True)
        if self._rules.surrender:
            worths[SURRENDER] = self._finished[GAVE_UP]
        if first == second:
            row = ChartRow("pair", first)
        if first == second and self._rules.split_hands > 1:
            hands = np.array([self.after_split(first, card) for card in VALUES])
            worths[SPLIT] = 2 * CHANCES @ hands
        return np.where(self._ends_at_once, -1.0, self._by_chart(row, worths))

    def _after_split(self, first: int, second: int) -> Floats:
        hard, has_ace = first + second, ACE in (first, second)
        if first == ACE or best_total(hard, has_ace) == 21:
            return self.standing(hard, has_ace)
        worths = self._choices(hard, has_ace, self._rules.double_after_split)
        return self._by_chart(total_row(hard, has_ace), worths)

    def _playing_on(self, hard: int, has_ace: bool) -> Floats:
        if not 4 <= best_total(hard, has_ace) < 21 or hard < 2:
            return self.standing(hard, has_ace)  # or else it is no hand that anyone can hold
        return self._by_chart(
            total_row(hard, has_ace), self._choices(hard, has_ace, may_double=False)
        )

    def _choices(self, hard: int, has_ace: bool, may_double: bool) -> dict[ChartPlay, Floats]:
        hands = _hit(hard, has_ace)
        worths = {
            STAND: self.standing(hard, has_ace),
            HIT: CHANCES @ np.array([self.playing_on(*hand) for hand in hands]),
        }
        if may_double and self._rules.may_double(hard, has_ace):
            worths[DOUBLE] = 2 * CHANCES @ np.array([self.standing(*hand) for hand in hands])
        return worths

    def _by_chart(self, row: ChartRow, worths: dict[ChartPlay, Floats]) -> Floats:
        plays = {up: next(p for p in self._chart[row, up] if p in worths) for up in VALUES}
        return np.concatenate([worths[plays[up]].reshape(10, -1)[up - 1] for up in VALUES])


@cache
def side_bet_worths(side_bet: int) -> Sequence[int]:
    """Return a side bet's mean return, by the rank of a first card in spades and the upcard.

    The other suits are alike.
    """
    back = RETURNS[side_bet]
    totals = (
        sum(back[side_result(side_bet, first, second, up)] for second in range(CARDS))
        for first in range(0, CARDS, 4)
        for up in range(CARDS)
    )
    return [total * WORTH_PARTS // CARDS for total in totals]

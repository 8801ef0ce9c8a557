"""Charts: what a player does with each hand, against each card of the dealer's.

A cell lists plays in order of preference, and the first that is allowed is made. Cards go by their
value, with 1 for an ace.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from casino.games.blackjack.cards import best_total
from casino.games.blackjack.house import HouseRules

ACE, TEN = 1, 10
UPCARDS = (*range(2, 11), ACE)


class ChartPlay(IntEnum):
    STAND, HIT, DOUBLE, SPLIT, SURRENDER = range(5)


STAND, HIT, DOUBLE, SPLIT, SURRENDER = ChartPlay


class ChartRow(NamedTuple):
    kind: str  # hard, soft or pair
    number: int  # the total, or the value of each card of a pair

    def __str__(self) -> str:
        return f"{self.kind} {card_name(self.number) if self.kind == 'pair' else self.number}"

    @property
    def as_total(self) -> ChartRow:
        """Return the row that a pair belongs to if it is not split."""
        return total_row(2 * self.number, self.number == ACE) if self.kind == "pair" else self


# Nobody decides anything with 21.
ROWS = (
    *(ChartRow("hard", total) for total in range(4, 21)),
    *(ChartRow("soft", total) for total in range(12, 21)),
    *(ChartRow("pair", value) for value in UPCARDS),
)
Cell = tuple[ChartRow, int]  # and the upcard
Plays = tuple[ChartPlay, ...]
Chart = Mapping[Cell, Plays]


@cache
def total_row(hard: int, has_ace: bool) -> ChartRow:
    total = best_total(hard, has_ace)
    return ChartRow("soft" if total > hard else "hard", total)


def card_name(value: int) -> str:
    return "A" if value == ACE else str(value)


def filled_out(chart: Chart, ranked: Chart) -> dict[Cell, Plays]:
    """Return the chart with every play in every cell. Those it lacks follow as `ranked`."""
    return {
        (row, up): tuple(
            dict.fromkeys([*_with_fallback(chart, row, up), *ranked[row, up], *ChartPlay])
        )
        for row, up in ranked
    }


def _with_fallback(chart: Chart, row: ChartRow, up: int) -> Plays:
    plays = chart[row, up]
    return plays if {STAND, HIT} & set(plays) else (*plays, *chart[row.as_total, up])


def mimic_dealer(rules: HouseRules) -> Chart:
    def play(row: ChartRow) -> ChartPlay:
        is_short = row.number < 17 or (row == ChartRow("soft", 17) and rules.hits_soft_17)
        return HIT if is_short else STAND

    return {(row, up): (play(row.as_total),) for row in ROWS for up in UPCARDS}


def never_bust(basic: Chart) -> Chart:
    """Return basic strategy, changed so that it never draws to a hard 12 or more."""

    def plays(row: ChartRow, up: int) -> Plays:
        if row.as_total.kind == "soft" or row.as_total.number < 12:
            return basic[row, up]
        return (*(play for play in basic[row, up] if play in (SPLIT, SURRENDER)), STAND)

    return {cell: plays(*cell) for cell in basic}


# Hi-Lo's index plays, by hard total and upcard: from this true count up, and otherwise hit.
STANDS_FROM = {
    **{(16, TEN): 0, (15, TEN): 4, (16, 9): 5, (13, 2): -1, (13, 3): -2},
    **{(12, 2): 3, (12, 3): 2, (12, 4): 0, (12, 5): -2, (12, 6): -1},
}
DOUBLES_FROM = {(10, TEN): 4, (10, ACE): 4, (11, ACE): 1, (9, 2): 1, (9, 7): 3}
SPLITS_TENS_FROM = {5: 5, 6: 4}  # by upcard
INSURES_FROM, LOWEST_INDEX = 3, -3
INDEX_COUNTS = range(LOWEST_INDEX, 6)  # beyond these, no play changes


def with_index_plays(basic: Chart, true_count: int, rules: HouseRules) -> Chart:
    """Return the chart for a true count. A basic split or surrender still comes first."""

    def plays(row: ChartRow, up: int) -> Plays:
        first = tuple(play for play in basic[row, up] if play in (SPLIT, SURRENDER))
        kind, total = row.as_total
        if row == ChartRow("pair", TEN) and up in SPLITS_TENS_FROM:
            return (SPLIT, STAND) if true_count >= SPLITS_TENS_FROM[up] else (STAND,)
        if kind == "hard" and (total, up) in STANDS_FROM:
            return (*first, STAND if true_count >= STANDS_FROM[total, up] else HIT)
        # With no hole card, a natural would take the double too, and these indices do not hold.
        if kind == "hard" and (total, up) in DOUBLES_FROM and (rules.peeks or ACE < up < TEN):
            return (DOUBLE, HIT) if true_count >= DOUBLES_FROM[total, up] else (HIT,)
        return basic[row, up]

    return {cell: plays(*cell) for cell in basic}

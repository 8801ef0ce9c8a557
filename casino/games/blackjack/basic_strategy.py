"""Works out the best chart that goes by totals alone.

A cell serves many hands: hard 16 is 10-6, 9-7 and 4-5-7 too. Each counts by how often it is held,
which depends on the chart, so the chart is worked out a few times over.
"""

from typing import NamedTuple

import numpy as np

from casino.core.kept import kept
from casino.games.blackjack.charts import (
    DOUBLE,
    HIT,
    ROWS,
    SPLIT,
    STAND,
    SURRENDER,
    UPCARDS,
    Cell,
    Chart,
    ChartPlay,
    ChartRow,
    Plays,
)
from casino.games.blackjack.hands import NATURAL, OUTCOMES, Floats, all_hands
from casino.games.blackjack.house import HouseRules
from casino.games.blackjack.results import Against, OpeningHand, Split, allowed_plays, openings

PASSES = 3
TIE_BREAK = 1e-9  # the weight of hands that the chart never brings to a cell
# A row comes after all those that another card can lead to.
TOTALS = (
    *(ChartRow("hard", total) for total in range(20, 10, -1)),
    *(ChartRow("soft", total) for total in range(20, 11, -1)),
    *(ChartRow("hard", total) for total in range(10, 3, -1)),
)


class BasicStrategy(NamedTuple):
    chart: Chart  # each cell's play, and what to do where that is not allowed
    ranked: Chart  # all the plays that the rules can allow there, from the best


def basic_strategy(rules: HouseRules) -> BasicStrategy:
    return _worked_out(rules.with_usual_pay())


@kept
def _worked_out(rules: HouseRules) -> BasicStrategy:
    chart, ranked = dict[Cell, Plays](), dict[Cell, Plays]()
    for up in UPCARDS:
        column = _Column(rules, up)
        for _ in range(PASSES):
            column.choose_totals()
        column.choose_pairs()
        chart |= column.chart
        ranked |= column.ranked
    return BasicStrategy(chart, ranked)


class _Column:
    """One upcard. A play's worth is what one unit gets back, over the endings that count."""

    def __init__(self, rules: HouseRules, up: int) -> None:
        self._rules, self._up, hands = rules, up, all_hands()
        self.chart: dict[Cell, Plays] = {(row, up): (HIT,) for row in ROWS}
        self.ranked: dict[Cell, Plays] = {}
        player, every = self._player(), np.arange(hands.bust)
        self._shoe = player.shoe
        dealer, self._next = self._shoe.dealer(every), self._shoe.next_card(every)
        self._at_stake = dealer @ player.counted
        self._worth = np.zeros((len(ChartPlay), hands.bust))
        self._worth[STAND] = (dealer * (1 + OUTCOMES[hands.totals])).sum(axis=1)
        self._worth[DOUBLE] = 2 * self._after_a_card(every, self._worth[STAND]) - self._at_stake
        self._worth[SURRENDER] = (1 - dealer[:, NATURAL]) / 2
        self._openings = [each for each in openings(self._shoe) if not each.is_21]
        self._ever_held = self._held()

    def _player(self) -> Against:
        chart = {
            cell: tuple(dict.fromkeys([*plays, *ChartPlay])) for cell, plays in self.chart.items()
        }
        return Against(self._rules, chart, 0, self._up)

    def _after_a_card(self, hands: np.ndarray, worth: Floats) -> Floats:
        return (self._next[hands] * np.append(worth, 0)[all_hands().children[hands]]).sum(axis=1)

    def _held(self) -> Floats:
        """Return the chance of holding each hand of three cards or more, but for split hands."""
        hitting, player = np.zeros(all_hands().bust), self._player()
        for opening in self._openings:
            decision = player.decision(opening, is_split=False, has_room=False)
            hitting[opening.hand] = opening.chance * decision.get(HIT, 0)
        return player.reach(self._shoe, hitting)[0]

    def choose_totals(self) -> None:
        hands, worth = all_hands(), self._worth
        held, chosen = self._held() + TIE_BREAK * self._ever_held, worth[STAND].copy()
        for row in TOTALS:
            is_soft = row.kind == "soft"
            own = np.flatnonzero((hands.totals == row.number) & (hands.is_soft == is_soft))
            worth[HIT, own] = self._after_a_card(own, chosen)
            dealt = [each for each in self._openings if each.row.as_total == row]
            weights = [e.chance * (TIE_BREAK if e.first == e.second else 1) for e in dealt]
            first = self._first_worths(dealt, weights)
            later = worth[:, own] @ held[own]
            self._choose(row, first, {play: float(later[play]) for play in (STAND, HIT)})
            chosen[own] = worth[self.chart[row, self._up][-1], own]
        for row in (row for row in ROWS if row.kind == "pair"):
            self.chart[row, self._up] = self.chart[row.as_total, self._up]

    def _first_worths(
        self, dealt: list[OpeningHand], weights: list[float]
    ) -> dict[ChartPlay, float]:
        worths = self._worth[:, [each.hand for each in dealt]] @ np.array(weights)
        allowed = allowed_plays(self._rules, dealt[0], is_split=False, has_room=False)
        return {play: float(worths[play]) for play in sorted(allowed)}

    def _choose(
        self, row: ChartRow, first: dict[ChartPlay, float], later: dict[ChartPlay, float]
    ) -> None:
        """Fill a cell, from each play's worth on the first two cards and on later ones."""

        def best_with(fallback: ChartPlay) -> ChartPlay:
            others = (play for play in first if play not in later)
            return max([fallback, *others], key=first.__getitem__)

        fallback = max(
            later, key=lambda play: later[play] + first[best_with(play)] + TIE_BREAK * first[play]
        )
        self.chart[row, self._up] = tuple(dict.fromkeys([best_with(fallback), fallback]))
        self.ranked[row, self._up] = tuple(sorted(first, key=first.__getitem__, reverse=True))

    def choose_pairs(self) -> None:
        """Judge each split as two hands, since a resplit is worth making just when a split is."""
        player = self._player()
        for pair in (each for each in self._openings if each.first == each.second):
            first, cell = self._first_worths([pair], [1]), (pair.row, self._up)
            if self._rules.split_hands > 1:
                split_mean, _ = Split(player, pair.first).means(2)
                first[SPLIT] = split_mean + self._at_stake[pair.hand]
            self._choose(pair.row, first, {STAND: 0, HIT: 0})
            for plays in ((SPLIT,), (SURRENDER, SPLIT)):
                if self.ranked[cell][: len(plays)] == plays:  # it falls back on its total's row
                    self.chart[cell] = (*plays, *self.chart[pair.row.as_total, self._up])

"""The mean of a group's visit, calculated. A sample can miss the outcomes on which it rests."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from casino.core.kept import kept
from casino.exact.independence import check_play, limits_of, players_of
from casino.exact.refusal import NotExact
from casino.exact.walks import refining
from casino.exact.walks.cohorts import Players
from casino.exact.walks.limits import VisitLimits
from casino.exact.walks.random_values import Floats, Ints
from casino.exact.walks.refining import Solution
from casino.exact.walks.walk import Gauge
from casino.games.counting.returns import MOST_REMAINDERS
from casino.scenario.group_model import Group
from casino.scenario.model import Case

MOST_POINTS = 5000  # in `loss_by_round`


class Calculated(NamedTuple):
    """The truth is within `error` of `value`. The error is 0 where nothing was approximated."""

    value: float
    error: float = 0.0


Means = list[Calculated]  # by `Gauge`


class MeanVisit:
    """The means of one visit, with money in cents. Those who never play count as visits too."""

    def __init__(self, group: Group, players: Players, limits: VisitLimits, found: Means) -> None:
        self._group, self._players, self._limits = group, players, limits
        self.visits = limits.visits  # in a replication, on average
        self.pit = group.choices[0].pit.name
        self.loss = found[Gauge.LOSS]  # the player's, and so the house's win
        self.handle = found[Gauge.HANDLE]
        self.wagers = found[Gauge.WAGERS]

    @property
    def theo(self) -> Calculated:
        """Return the mean loss, with a wider error if a bet's rounding can only be estimated."""
        if any(bet.denominator > MOST_REMAINDERS for bet, _ in self._group.choices[0].bets):
            return Calculated(self.loss.value, self.loss.error + self.wagers.value / 2)
        return self.loss

    @property
    def comps(self) -> Calculated | None:
        """Return the mean comps, or None if a bet favours the player, and so earns none."""
        if not self._group.comps:
            return Calculated(0.0)
        if any(bet.edge < 0 for bet, _ in self._group.choices[0].bets):
            return None
        return _share_of(self.theo, float(self._group.comps))

    @cached_property
    def rebate(self) -> Calculated | None:
        """Return the mean rebate, from a calculation of its own that keeps each bankroll apart."""
        if not self._group.loss_rebate:
            return Calculated(0.0)
        found = _means(replace(self._players, follows_shortfall=True), self._limits)
        if not found:
            return None
        return _share_of(found[Gauge.SHORTFALL], float(self._group.loss_rebate))

    @cached_property
    def _losses(self) -> Floats:
        return _losses_by_round(self._players, self._limits)

    @property
    def rounds(self) -> Ints:
        """Return the rounds, from 0, after which `loss_by_round` is given."""
        last = len(self._losses) - 1
        return np.linspace(0, last, min(last, MOST_POINTS) + 1).round().astype(np.int64)

    @property
    def loss_by_round(self) -> Floats:
        """Return the mean loss so far. It ends at `loss`, unless some visits outlast `rounds`."""
        return self._losses[self.rounds]


def _share_of(whole: Calculated, share: float) -> Calculated:
    """Return a share of an amount, allowing for the floor's rounding it down to the cent."""
    rounding = min(0.5, max(0.0, share * whole.value) / 2)
    return Calculated(share * whole.value - rounding, share * whole.error + rounding)


@lru_cache(64)
def _solution(players: Players, limits: VisitLimits) -> Solution | None:
    with suppress(NotExact):
        return refining.solve(players, limits)
    return None


@kept
def _means(players: Players, limits: VisitLimits) -> Means | None:
    found = _solution(players, limits)
    return list(map(Calculated, found.figures.tolist(), found.errors.tolist())) if found else None


@kept
def _losses_by_round(players: Players, limits: VisitLimits) -> Floats:
    found = _solution(players, limits)
    assert found
    return found.by_round()[:, 0]


def mean_visit(case: Case, group: Group) -> MeanVisit | None:
    """Return the group's mean visit, or None if it cannot be calculated. Asking again is cheap."""
    try:
        check_play(case, group)
        limits, players = limits_of(case, group), players_of(case, group)
    except NotExact:
        return None
    found = _means(players, limits)
    return MeanVisit(group, players, limits, found) if found else None

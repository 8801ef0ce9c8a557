"""The mean of a group's visit, calculated. A sample can miss the outcomes on which it rests."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from casino.exact.independence import check_play, limits_of, players_of
from casino.exact.refusal import NotExact
from casino.exact.walks import refining
from casino.exact.walks.cohorts import Players
from casino.exact.walks.limits import Limits
from casino.exact.walks.random_values import Floats, Ints
from casino.exact.walks.refining import Solution
from casino.exact.walks.walk import Reading
from casino.games.counting.returns import MOST_REMAINDERS
from casino.scenario.model import Case, Group

MOST_POINTS = 5000  # in `loss_by_round`


class Calculated(NamedTuple):
    """The truth is within `error` of `value`. The error is 0 where nothing was approximated."""

    value: float
    error: float = 0.0


class MeanVisit:
    """Money is in cents, for one visit. Those who leave without playing count as visits too."""

    def __init__(self, group: Group, players: Players, limits: Limits, found: Solution) -> None:
        self._group, self._players, self._limits, self._found = group, players, limits, found
        self.visits = limits.visits  # in a replication, on average
        self.pit = group.choices[0].pit.name
        self.loss = _figure(found, Reading.LOSS)  # the player's, and so the house's win
        self.handle = _figure(found, Reading.HANDLE)
        self.wagers = _figure(found, Reading.WAGERS)

    @property
    def theo(self) -> Calculated:
        """It is the mean loss, but for a bet so finely divided that its rounding is estimated."""
        if any(bet.denominator > MOST_REMAINDERS for bet, _ in self._group.choices[0].bets):
            return Calculated(self.loss.value, self.loss.error + self.wagers.value / 2)
        return self.loss

    @property
    def comps(self) -> Calculated | None:
        """None where a bet favours the player, since a negative theoretical win earns none."""
        if not self._group.comps:
            return Calculated(0.0)
        if any(bet.edge < 0 for bet, _ in self._group.choices[0].bets):
            return None
        return _share_of(self.theo, float(self._group.comps))

    @cached_property
    def rebate(self) -> Calculated | None:
        """It takes a calculation of its own, which must keep each bankroll apart."""
        if not self._group.loss_rebate:
            return Calculated(0.0)
        found = _solution(replace(self._players, follows_shortfall=True), self._limits)
        if isinstance(found, str):
            return None
        return _share_of(_figure(found, Reading.SHORTFALL), float(self._group.loss_rebate))

    @cached_property
    def _losses(self) -> Floats:
        return self._found.by_round()[:, 0]

    @property
    def rounds(self) -> Ints:
        """The rounds after which `loss_by_round` is given. They start at 0."""
        last = len(self._losses) - 1
        return np.linspace(0, last, min(last, MOST_POINTS) + 1).round().astype(np.int64)

    @property
    def loss_by_round(self) -> Floats:
        """It ends at `loss`, unless visits have no limit and some outlast the rounds given."""
        return self._losses[self.rounds]


def _figure(found: Solution, reading: Reading) -> Calculated:
    return Calculated(float(found.figures[reading]), float(found.errors[reading]))


def _share_of(whole: Calculated, share: float) -> Calculated:
    """The floor rounds it down to the cent."""
    rounding = min(0.5, max(0.0, share * whole.value) / 2)
    return Calculated(share * whole.value - rounding, share * whole.error + rounding)


@lru_cache(64)
def _solution(players: Players, limits: Limits) -> Solution | str:
    try:
        return refining.solve(players, limits)
    except NotExact as refusal:
        return str(refusal)


def _mean_or_reason(case: Case, group: Group) -> MeanVisit | str:
    try:
        check_play(case, group)
        limits, players = limits_of(case, group), players_of(case, group)
    except NotExact as refusal:
        return str(refusal)
    found = _solution(players, limits)
    return found if isinstance(found, str) else MeanVisit(group, players, limits, found)


def mean_visit(case: Case, group: Group) -> MeanVisit | None:
    """None where it cannot be calculated. The work is remembered, so asking again is cheap."""
    found = _mean_or_reason(case, group)
    return None if isinstance(found, str) else found


def why_not(case: Case, group: Group) -> str:
    """Why `mean_visit` gives None, in words that can follow "because"; or else nothing."""
    found = _mean_or_reason(case, group)
    return found if isinstance(found, str) else ""

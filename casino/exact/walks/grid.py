"""The balances that stand for all others, where a walk can reach too many.

A balance between two points is shared between them so as to keep its mean. The points are closest
where a visit starts and ends, and a *resolution* of n sets them about 1/n of their distance from
there apart.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import gcd, log, log1p

import numpy as np

from casino.exact.walks.betting import Betting
from casino.exact.walks.cohorts import TOP, Cohort
from casino.exact.walks.random_values import Floats, Ints
from casino.floor.strategies import BOLD, FRACTION, PAROLI

SPAN = 4 * TOP  # each cohort's points lie in a stretch of this length
FEW_STARTS = 4
FAR = 4  # above all that matters the points thin out, and number this many times the resolution


class Grid:
    """A progression's points move down with the stakes that it has lost on the way to its level.

    So a run of losses leads from point to point, and never blurs how deep the pocket is.
    """

    def __init__(self, betting: Betting, cohorts: Sequence[Cohort], resolution: int) -> None:
        self._betting, self._cohorts = betting, cohorts
        self._points = np.concatenate(
            [at * SPAN + _points(betting, each, resolution) for at, each in enumerate(cohorts)]
        )
        self._lost = np.zeros((1, len(cohorts)), np.int64)  # by level and cohort

    def neighbours(self, cohorts: Ints, levels: Ints, balances: Floats) -> tuple[Floats, Floats]:
        """The points at or below, and above, each of these balances."""
        while len(self._lost) <= levels.max(initial=0):
            self._add_level()
        shifts = cohorts * SPAN + self._lost[levels, cohorts]
        above = self._points.searchsorted(balances.astype(np.int64) + shifts, "right")
        below, beyond = self._points[above - 1] - shifts, self._points[above] - shifts
        return below.astype(float), beyond.astype(float)

    def _add_level(self) -> None:
        lost = self._lost[-1]
        if self._betting.manner.strategy != PAROLI:  # which climbs by winning, and not far
            states = [(each.staking, len(self._lost) - 1, TOP) for each in self._cohorts]
            stakes = self._betting.round(states).handles.round().astype(np.int64)
            lost = np.minimum(lost + stakes, TOP)
        self._lost = np.vstack([self._lost, lost])


def _points(betting: Betting, cohort: Cohort, resolution: int) -> Ints:
    staking, starts = cohort.staking, cohort.starts.astype(np.int64)
    has_usual_stake = staking.strategy not in (FRACTION, BOLD)
    usual = betting.round([(staking, 0, TOP if has_usual_stake else cohort.lowest)], resolution)
    marks = {cohort.lowest, *(starts.tolist() if len(starts) <= FEW_STARTS else ())}
    if cohort.ceiling <= TOP:
        marks.add(cohort.ceiling)
    # The points at a mark are as far apart as if they were this far from it.
    if staking.strategy == FRACTION:
        margins = {mark: float(mark) for mark in marks}
    elif staking.strategy == BOLD:
        margins = dict.fromkeys(marks, min(cohort.ceiling, TOP) / 8)
    else:
        margins = dict.fromkeys(marks, 4 * max(float(usual.handles[0]), 1))
    wanted = _spaced(margins, float(starts.max()), resolution)
    # Most balances differ by whole steps, and a visit may end just as one is used up. Points off
    # those steps would blur that at every resolution alike, so that no comparison would show it.
    step = gcd(*map(int, usual.nets[0])) or 1
    limits = (limit for limit in (staking.least, staking.most) if limit <= TOP)
    small_step = gcd(step, int(np.gcd.reduce(starts)), *limits)
    origin = int(starts[cohort.chances.argmax()]) if len(starts) <= FEW_STARTS else cohort.lowest
    gaps, points = np.gradient(wanted), [np.array([0, SPAN - 1, *marks], float)]
    for size, larger in ((step, np.inf), (small_step, step), (1, small_step)):
        points.append(origin + np.round((wanted[gaps < larger] - origin) / size) * size)
    return np.unique(np.concatenate(points).astype(np.int64).clip(0, SPAN - 1))


def _spaced(margins: dict[int, float], richest: float, resolution: int) -> Floats:
    """Points that spread out from each mark, in rising order."""

    def away(mark: int, distance: float) -> Floats:
        count = log1p(distance / margins[mark]) * resolution
        return margins[mark] * np.expm1(np.arange(count) / resolution)

    parts, last = [], max(margins)
    for low, high in pairwise(sorted(margins)):
        half = (high - low + margins[high] - margins[low]) / 2
        parts += [low + away(low, half), high - away(high, high - low - half)]
    reach = max(richest, last) + margins[last]
    far = np.arange(FAR * resolution) / resolution
    growth = np.minimum(far * FAR / (FAR - far), log(SPAN))
    parts += [last + away(last, reach), last + reach * np.exp(growth)]
    return np.unique(np.concatenate(parts).clip(0, SPAN))

"""The balances that stand for all others, where a walk can reach too many.

A balance between two points is shared between them so as to keep its mean. The points are closest
where a visit starts and ends, and a *resolution* of n sets them about 1/n of their distance from
there apart.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import gcd, log, log1p

import numpy as np

from casino.exact.walks.betting import GroupBetting
from casino.exact.walks.cohorts import TOP, Cohort
from casino.exact.walks.random_values import Floats, Ints
from casino.floor.strategies import BOLD, FRACTION, PAROLI

SPAN = 4 * TOP  # each cohort's points lie in a stretch of this length
FEW_STARTS = 4
FAR = 4  # above all that matters the points thin out, and number this many times the resolution


class BalanceGrid:
    """The points of each cohort at each level of its strategy.

    A progression's points move down with the stakes that it has lost on the way to its level. So a
    run of losses leads from point to point, and never blurs how deep the pocket is.
    """

    def __init__(self, betting: GroupBetting, cohorts: Sequence[Cohort], resolution: int) -> None:
        self._betting, self._cohorts = betting, cohorts
        self._points = np.concatenate(
            [at * SPAN + _points(betting, each, resolution) for at, each in enumerate(cohorts)]
        )
        self._lost = np.zeros((1, len(cohorts)), np.int64)  # by level and cohort

    def neighbours(self, cohorts: Ints, levels: Ints, balances: Floats) -> tuple[Floats, Ints]:
        """Return the points at or below these balances, and those above, as two rows.

        Each comes with a number that no point of another cohort or level has.
        """
        while len(self._lost) <= levels.max(initial=0):
            self._add_level()
        shifts = cohorts * SPAN + self._lost[levels, cohorts]
        above = self._points.searchsorted(balances.astype(np.int64) + shifts, "right")
        both = np.stack([above - 1, above])
        return (self._points[both] - shifts).astype(float), both + levels * len(self._points)

    def _add_level(self) -> None:
        lost = self._lost[-1]
        if self._betting.policy.strategy != PAROLI:  # which climbs by winning, and not far
            states = [(each.staking, len(self._lost) - 1, TOP) for each in self._cohorts]
            stakes = self._betting.round(states).handles.round().astype(np.int64)
            lost = np.minimum(lost + stakes, TOP)
        self._lost = np.vstack([self._lost, lost])


def _points(betting: GroupBetting, cohort: Cohort, resolution: int) -> Ints:
    staking, starts = cohort.staking, cohort.starts
    has_usual_stake = staking.strategy not in (FRACTION, BOLD)
    usual = betting.round([(staking, 0, TOP if has_usual_stake else cohort.lowest)], resolution)
    marks = {cohort.lowest}
    if len(starts) <= FEW_STARTS:
        marks.update(map(int, starts))
    if cohort.ceiling <= TOP:
        marks.add(cohort.ceiling)
    # The points at a mark are as far apart as if they were this far from it.
    if staking.strategy == FRACTION:
        brinks = {cohort.ceiling, cohort.lowest} - {staking.least}
        margins = {mark: max(mark, 1) / (16 if mark in brinks else 1) for mark in marks}
    elif staking.strategy == BOLD:
        margins = dict.fromkeys(marks, min(cohort.ceiling, TOP) / 8)
    else:
        margins = dict.fromkeys(marks, 4 * max(float(usual.handles[0]), 1))
    wanted = _spaced(margins, float(starts.max()), resolution)
    gaps, is_free = np.gradient(wanted), np.zeros(len(wanted), bool)
    if staking.strategy == FRACTION:  # between the table's limits, it moves by no fixed step
        stakes = wanted * betting.policy.share.typical / staking.whole
        is_free = (2 * staking.least < stakes) & (stakes < staking.most)
    step = gcd(*map(int, usual.nets[0])) or 1
    stepped = _on_steps(cohort, step, wanted[~is_free], gaps[~is_free])
    points = np.concatenate([[0, SPAN - 1, *marks], wanted[is_free].round(), *stepped])
    return np.unique(points.astype(np.int64).clip(0, SPAN - 1))


def _on_steps(cohort: Cohort, step: int, wanted: Floats, gaps: Floats) -> Iterator[Floats]:
    """Yield the wanted points, moved onto the whole steps by which most balances differ.

    A visit may end just as a step is used up. Points off the steps would blur that at every
    resolution alike, so that no comparison of grids would show it.
    """

    def nearest(origin: int, size: int, widest_gap: float) -> Floats:
        return origin + np.round((wanted[gaps < widest_gap] - origin) / size) * size

    staking, starts = cohort.staking, cohort.starts.astype(np.int64)
    limits = [limit for limit in (staking.least, staking.most) if limit <= TOP]
    small_step = gcd(step, int(np.gcd.reduce(starts)), *limits)
    start = int(starts[cohort.chances.argmax()]) if len(starts) <= FEW_STARTS else cohort.lowest
    yield nearest(start, step, np.inf)
    yield nearest(start, small_step, step)
    yield nearest(start, 1, small_step)
    if staking.strategy in (FRACTION, BOLD) and staking.most <= TOP:
        yield nearest(start, max(staking.most, 1), staking.most)
    # A cent less than a whole number of steps from either end can mean a round less, or more.
    for end in (cohort.lowest, cohort.ceiling):
        if end <= TOP:
            brinks = nearest(end, step, step / 2)
            yield from (brinks, brinks - 1)


def _spaced(margins: dict[int, float], richest: float, resolution: int) -> Floats:
    """Return points that spread out from each mark, in rising order."""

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

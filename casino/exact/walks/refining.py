"""A visit's figures with their accuracy: exact if that is cheap, or else from ever finer grids."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from math import inf
from threading import Lock
from typing import NamedTuple

import numpy as np

from casino.core.money import UNLIMITED
from casino.exact.refusal import NotExact, never_ends, no_edge
from casino.exact.walks.betting import EXACT
from casino.exact.walks.cohorts import TOP, Cohorts, Players
from casino.exact.walks.limits import VisitLimits
from casino.exact.walks.random_values import Floats
from casino.exact.walks.walk import ENDINGS, BalanceWalk, Gauge, OutOfWork
from casino.floor.stopping import CLOSING, PLAYING, REASONS

# The figures of a visit are the first readings, and then the chance of each reason for leaving.
FIRST_ENDING = Gauge.BROKE
# Each is about twice the last. They share no factor, so their grids do not err alike.
RESOLUTIONS = 13, 27, 55, 109, 223, 449, 907, 1811, 3623, 7247
MOST_WORK, EXACT_WORK = 2e9, 1.2e8  # roughly nanoseconds
MANY_ROUNDS = 60_000  # a longer limit is tried only briefly, in case all have left long before it
# Errors, as shares of a figure. No grid is trusted further than the first.
LEAST_ERROR, CLOSE_ENOUGH, TOO_ROUGH = 2e-4, 1e-3, 0.25
SURE_RESOLUTION = 200  # coarser grids may all miss the same thing, so they are trusted less
SAMPLES, SAMPLE_SIZES = 8, (3, 5, 8, 13, 21, 34, 55, 89, 144, 233)
PILOT_COHORTS, PILOT_RESOLUTIONS = 4, (7, *RESOLUTIONS[:4])
STANDARD_ERRORS = 4.1  # Student's t for eight samples, at 99.5%
ROUNDS_DRAWN = 4096  # of a visit that has no limit


class Solution(NamedTuple):
    figures: Floats
    errors: Floats
    work: float
    # For 0, 1, 2... rounds: the mean loss so far, and the chance of playing on.
    by_round: Callable[[], Floats]

    @property
    def roughness(self) -> float:
        """Return the largest error, as a share of its figure or, for a chance, of certainty."""
        sizes = np.maximum(abs(self.figures), 1)
        sizes[Gauge.LOSS] = max(sizes[Gauge.LOSS], self.figures[Gauge.HANDLE] / 1000)
        sizes[[Gauge.ROUNDS, Gauge.WAGERS]] *= 5  # they matter less than the money
        return float((self.errors / sizes).max())


_LOCK = Lock()  # walks are shared, and change as they go


def solve(players: Players, limits: VisitLimits, exact_work: float = EXACT_WORK) -> Solution:
    """Return a visit's figures. Up to `exact_work` goes on following every balance, then grids."""
    most_work = MOST_WORK / 5 if MANY_ROUNDS < limits.most_rounds < UNLIMITED else MOST_WORK
    with _LOCK, np.errstate(over="ignore", invalid="ignore"):
        try:
            if cohorts := players.every_cohort():
                walks = _Walks(players, cohorts, _walks_of(players), limits)
                found = walks.solve(exact_work, most_work)
            else:
                found = _sampled(players, limits, 1.5 * most_work)
        except OutOfWork:
            raise NotExact("there are too many states and rounds") from None
    if not (abs(found.figures) < 1e30).all():
        raise NotExact("their mean winnings are too large to calculate with")
    if found.roughness > TOO_ROUGH:
        raise NotExact("there are too many states and rounds to calculate it closely enough")
    return found._replace(errors=found.errors + limits.chance_of_a_queue * _sizes(found.figures))


@lru_cache(4)
def _walks_of(players: Players) -> dict[int, BalanceWalk]:
    """Return the walks by resolution, shared by all cases in which only the limits differ."""
    return {}


def _sampled(players: Players, limits: VisitLimits, most_work: float) -> Solution:
    """Solve samples of the cohorts, which are too many to follow, and pool their figures.

    The samples' error is far larger than a grid's. So a small pilot measures the grid's, and the
    rest of the work goes on large samples, all on the pilot's last grid but one.
    """
    for size in SAMPLE_SIZES:  # some of a sample may never sit down
        pilot = _Walks(players, players.sample(size, seed=0), {}, limits)
        if len(pilot.cohorts.seated) >= PILOT_COHORTS:
            break
    pilot.check_that_visits_end()
    tried = pilot.refine(PILOT_RESOLUTIONS, most_work / 2, enough_work=most_work / 6)
    resolution, used = PILOT_RESOLUTIONS[len(tried) - 2], tried[-2]
    grid_errors = _grid_errors(*tried[-3:]) + abs(tried[-1].figures - used.figures)
    work_each = (most_work - sum(each.work for each in tried)) / SAMPLES
    work_a_cohort = used.work / max(1, len(pilot.cohorts.seated))
    sizes = [size for size in SAMPLE_SIZES if size * work_a_cohort <= work_each]
    # The largest is tried, and then a much smaller one, in case the pilot was unusually cheap.
    for size in sizes[::-2][:2]:
        with suppress(OutOfWork):
            samples = []
            for seed in range(SAMPLES):
                walks = _Walks(players, players.sample(size, seed), {}, limits)
                samples.append(walks.at(resolution, 1.5 * work_each))
            found = _pooled(samples, size)
            shares = grid_errors / np.maximum(_sizes(used.figures), 1)
            return found._replace(errors=found.errors + shares * _sizes(found.figures))
    raise OutOfWork


def _pooled(samples: list[Solution], size: int) -> Solution:
    # A sample's weights add up to 1 only on average.
    weights = np.array([each.figures[FIRST_ENDING:].sum() for each in samples])
    each_figures = np.array([each.figures for each in samples])
    figures = each_figures.sum(axis=0) / weights.sum()
    spread = (each_figures - np.outer(weights, figures)).std(axis=0, ddof=1) / weights.mean()
    errors = np.mean([each.errors for each in samples], axis=0)
    errors += STANDARD_ERRORS * spread / SAMPLES**0.5
    # A kind of player as rare as this may be in none of the samples.
    errors += _sizes(figures) / (size * SAMPLES)

    def by_round() -> Floats:
        courses = [each.by_round() for each in samples]
        longest = max(map(len, courses))
        padded = [np.pad(each, ((0, longest - len(each)), (0, 0)), "edge") for each in courses]
        return np.sum(padded, axis=0) / weights.sum()

    return Solution(figures, errors, sum(each.work for each in samples), by_round)


class _Walks(NamedTuple):
    """The walks of the same cohorts at different resolutions."""

    players: Players
    cohorts: Cohorts
    known: dict[int, BalanceWalk]
    limits: VisitLimits

    def solve(self, exact_work: float, most_work: float) -> Solution:
        self.check_that_visits_end()
        has_goals = all(each.ceiling <= TOP for each in self.cohorts.seated)
        is_bounded = has_goals or self.limits.most_rounds != UNLIMITED
        if exact_work and is_bounded and self.players.betting.can_be_exact:
            with suppress(OutOfWork):
                return self.at(EXACT, exact_work)
        tried = self.refine(RESOLUTIONS, most_work)
        errors = _grid_errors(*tried[-3:])
        if RESOLUTIONS[len(tried) - 1] < SURE_RESOLUTION:
            errors *= 2
        return tried[-1]._replace(errors=tried[-1].errors + errors)

    def refine(
        self, resolutions: Sequence[int], most_work: float, enough_work: float = inf
    ) -> list[Solution]:
        """Solve on three grids or more, until a finer one is not needed or would take too long."""
        tried: list[Solution] = []
        for resolution in resolutions:
            work = sum(each.work for each in tried)
            try:  # the first two must leave room for the third
                tried.append(self.at(resolution, (most_work - work) / max(1, 3 - len(tried))))
            except OutOfWork:
                if len(tried) < 3:
                    raise
                break
            if len(tried) >= 3:
                last = tried[-1]._replace(errors=_grid_errors(*tried[-3:]))
                next_work = last.work * max(1.5, last.work / max(tried[-2].work, 1))
                if work + last.work + next_work > min(most_work, enough_work):
                    break
                if resolution >= SURE_RESOLUTION and last.roughness < CLOSE_ENOUGH:
                    break
        return tried

    def check_that_visits_end(self) -> None:
        """Raise `NotExact` if a visit has no limit and no goal, and the house has no edge."""
        if self.limits.most_rounds != UNLIMITED:
            return
        for cohort in (each for each in self.cohorts.seated if each.ceiling > TOP):
            played = self.players.betting.round([(cohort.staking, 0, TOP)], RESOLUTIONS[0])
            if not played.nets.any():
                raise never_ends()
            if played.nets[0] @ played.chances > -1e-9 * played.handles[0]:
                raise no_edge()

    def at(self, resolution: int, most_work: float) -> Solution:
        """Return the solution at one resolution, with every error but that of the grid."""
        limits = self.limits
        # A walk that has every state at once would count its work by round differently.
        key = -1 - resolution if limits.most_rounds == UNLIMITED else resolution
        if key not in self.known:
            self.known[key] = BalanceWalk(self.players, self.cohorts, resolution)
        walk = self.known[key]
        if limits.most_rounds == UNLIMITED:
            totals, work = walk.whole_visit(most_work)
            figures = self._figures(totals)
            seated = sum(each.chances.sum() for each in self.cohorts.seated)
            if not abs(totals[FIRST_ENDING:].sum() - seated) < 1e-6:
                raise never_ends()
            errors = self.cohorts.error * _sizes(figures)
            return Solution(figures, errors, work, lambda: self._early_rounds(resolution))
        readings, work = walk.follow(limits.most_rounds + 1, most_work)
        figures = soonest = self._within_limits(readings, waits=False)
        course = _course(readings, limits)
        if limits.may_wait:
            figures = (soonest + self._within_limits(readings, waits=True)) / 2
            course = (course + _course(readings, limits, waits=True)) / 2
        errors = abs(figures - soonest) + self.cohorts.error * _sizes(figures)
        return Solution(figures, errors, work, lambda: course)

    def _within_limits(self, readings: Floats, waits: bool) -> Floats:
        going_on, stops = self.limits.chances(len(readings), waits)
        counted = readings * going_on[:, None]
        # If the house goes broke just as a limit is met, the floor names the limit.
        broke_it = np.append(0, readings[:, Gauge.HOUSE_BROKE])[:-1]
        counted[:, Gauge.HOUSE_BROKE] = broke_it * going_on
        figures = self._figures(counted.sum(axis=0))
        for reason, chances in stops.items():
            figures[FIRST_ENDING + reason] += (readings[:, Gauge.ROUNDS] + broke_it) @ chances
        return figures

    def _figures(self, totals: Floats) -> Floats:
        figures = np.zeros(FIRST_ENDING + len(REASONS))
        figures[:FIRST_ENDING] = totals[:FIRST_ENDING]
        figures[FIRST_ENDING:] = self.cohorts.at_the_door
        for reason, reading in ENDINGS.items():
            figures[FIRST_ENDING + (CLOSING if reason == PLAYING else reason)] += totals[reading]
        return figures

    def _early_rounds(self, resolution: int) -> Floats:
        """Return `by_round` for as much of a visit with no limit as a short time allows."""
        walk = BalanceWalk(self.players, self.cohorts, resolution)
        readings = np.zeros((0, len(Gauge)))
        with suppress(OutOfWork):
            for rounds in (ROUNDS_DRAWN >> halvings for halvings in range(10, -1, -1)):
                readings, _ = walk.follow(rounds, MOST_WORK / 4)
        return _course(readings, self.limits)


def _course(readings: Floats, limits: VisitLimits, waits: bool = False) -> Floats:
    counted = readings * limits.chances(len(readings), waits)[0][:, None]
    if not len(counted):
        return np.zeros((1, 2))
    losses = np.append(0, counted[:-1, Gauge.LOSS].cumsum())
    return np.column_stack([losses, counted[:, Gauge.ROUNDS]])


def _sizes(figures: Floats) -> Floats:
    """Return what a share of the players can add to each figure: for a chance, the whole share."""
    return np.append(abs(figures[:FIRST_ENDING]), figures[FIRST_ENDING:] > 0)


def _grid_errors(coarse: Solution, middle: Solution, fine: Solution) -> Floats:
    """Return the finest grid's errors. Each grid about halves them, but two may agree by luck."""
    last, earlier = abs(fine.figures - middle.figures), abs(middle.figures - coarse.figures)
    return np.maximum(4 * last, 2 * earlier) + LEAST_ERROR * _sizes(fine.figures)

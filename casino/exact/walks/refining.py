"""A visit's figures with their accuracy: exact if that is cheap, or else from ever finer grids."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from casino.core.money import UNLIMITED
from casino.exact.refusal import NotExact, never_ends, no_edge
from casino.exact.walks.betting import EXACT
from casino.exact.walks.cohorts import TOP, Cohorts, Players
from casino.exact.walks.limits import Limits
from casino.exact.walks.random_values import Floats
from casino.exact.walks.walk import ENDINGS, OutOfWork, Reading, Walk
from casino.floor.stopping import CLOSING, PLAYING, REASONS

# The figures of a visit are the first readings, and then the chance of each reason for leaving.
FIRST_ENDING = Reading.BROKE
# Each is about twice the last. They share no factor, so their grids do not err alike.
RESOLUTIONS = 13, 27, 55, 109, 223, 449, 907, 1811, 3623, 7247
MOST_WORK, EXACT_WORK = 2e9, 1.2e8  # roughly nanoseconds
MANY_ROUNDS = 60_000  # a longer limit is tried only briefly, in case all have left long before it
# Errors, as shares of a figure. No grid is trusted further than the first.
LEAST_ERROR, CLOSE_ENOUGH, TOO_ROUGH = 1e-4, 1e-3, 0.25
SURE_RESOLUTION = 200  # coarser grids may all miss the same thing, so they serve only at need
SAMPLES, SAMPLE_SIZES = 8, (8, 21, 55, 144)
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
        """The largest error, as a share of its figure or, for a chance, of certainty."""
        sizes = np.maximum(abs(self.figures), 1)
        sizes[Reading.LOSS] = max(sizes[Reading.LOSS], self.figures[Reading.HANDLE] / 1000)
        sizes[[Reading.ROUNDS, Reading.WAGERS]] *= 5  # they matter less than the money
        return float((self.errors / sizes).max())


_LOCK = Lock()  # walks are shared, and change as they go


def solve(players: Players, limits: Limits, exact_work: float = EXACT_WORK) -> Solution:
    """`exact_work` is what may be spent on following every balance, before a grid is tried."""
    most_work = MOST_WORK / 5 if MANY_ROUNDS < limits.most_rounds < UNLIMITED else MOST_WORK
    with _LOCK, np.errstate(over="ignore", invalid="ignore"):
        try:
            if cohorts := players.every_cohort():
                walks = _Walks(players, cohorts, _walks_of(players), limits)
                found = walks.solve(exact_work, most_work, CLOSE_ENOUGH)
            else:
                found = _sampled(players, limits, most_work)
        except OutOfWork:
            raise NotExact("there are too many states and rounds") from None
    if not (abs(found.figures) < 1e30).all():
        raise NotExact("their mean winnings are too large to calculate with")
    if found.roughness > TOO_ROUGH:
        raise NotExact("there are too many states and rounds to calculate it closely enough")
    return found._replace(errors=found.errors + limits.chance_of_a_queue * _sizes(found.figures))


@lru_cache(4)
def _walks_of(players: Players) -> dict[int, Walk]:
    """By resolution. The cases of a sweep share them, if only their limits differ."""
    return {}


def _sampled(players: Players, limits: Limits, most_work: float) -> Solution:
    """Takes larger samples of the cohorts for as long as the work allows."""
    found, work = None, 0.0
    for size in SAMPLE_SIZES:
        if found and (found.roughness < CLOSE_ENOUGH or work + 2.6 * found.work > most_work):
            break
        try:
            found = _from_samples(players, limits, size, (most_work - work) / SAMPLES)
        except OutOfWork:
            if not found:
                raise
            break
        work += found.work
    assert found
    return found


def _from_samples(players: Players, limits: Limits, size: int, work_each: float) -> Solution:
    samples, exact_work = [], work_each / 3
    for seed in range(SAMPLES):
        walks = _Walks(players, players.sample(size, seed), {}, limits)
        samples.append(walks.solve(exact_work, work_each, close_enough=0.3 / size))
        if samples[-1].errors.any():  # then the others would not be exact either
            exact_work = 0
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
    """Of the same cohorts, at different resolutions."""

    players: Players
    cohorts: Cohorts
    known: dict[int, Walk]
    limits: Limits

    def solve(self, exact_work: float, most_work: float, close_enough: float) -> Solution:
        is_bounded = self.limits.most_rounds != UNLIMITED or self._check_that_visits_end()
        if exact_work and is_bounded and self.players.betting.can_be_exact:
            with suppress(OutOfWork):
                return self._at(EXACT, exact_work)
        else:
            exact_work = 0
        tried: list[Solution] = []
        found, work = None, 0.0
        for resolution in RESOLUTIONS:
            is_sure = resolution > 2 * SURE_RESOLUTION or close_enough > CLOSE_ENOUGH
            if found and _is_done(found, tried, close_enough if is_sure else 0, most_work - work):
                break
            # Three grids are needed, so the first two must leave room for the third.
            room = (most_work - work) / max(1, 3 - len(tried))
            try:
                tried.append(self._at(resolution, room))
            except OutOfWork:
                break
            work += tried[-1].work
            if len(tried) >= 3:
                found = _with_grid_error(*tried[-3:])
        if not found:
            raise OutOfWork
        return found._replace(work=work + exact_work)

    def _check_that_visits_end(self) -> bool:
        """Of visits with no limit. Says whether a goal bounds every balance."""
        boundless = [each for each in self.cohorts.seated if each.ceiling > TOP]
        for cohort in boundless:
            played = self.players.betting.round([(cohort.staking, 0, TOP)], RESOLUTIONS[0])
            if not played.nets.any():
                raise never_ends()
            if played.nets[0] @ played.chances > -1e-9 * played.handles[0]:
                raise no_edge()
        return not boundless

    def _at(self, resolution: int, most_work: float) -> Solution:
        """Its errors are all but that of the grid."""
        limits = self.limits
        # A walk that has every state at once would count its work by round differently.
        key = -1 - resolution if limits.most_rounds == UNLIMITED else resolution
        if key not in self.known:
            self.known[key] = Walk(self.players, self.cohorts, resolution)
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
        broke_it = np.append(0, readings[:, Reading.HOUSE_BROKE])[:-1]
        counted[:, Reading.HOUSE_BROKE] = broke_it * going_on
        figures = self._figures(counted.sum(axis=0))
        for reason, chances in stops.items():
            figures[FIRST_ENDING + reason] += (readings[:, Reading.ROUNDS] + broke_it) @ chances
        return figures

    def _figures(self, totals: Floats) -> Floats:
        figures = np.zeros(FIRST_ENDING + len(REASONS))
        figures[:FIRST_ENDING] = totals[:FIRST_ENDING]
        figures[FIRST_ENDING:] = self.cohorts.at_the_door
        for reason, reading in ENDINGS.items():
            figures[FIRST_ENDING + (CLOSING if reason == PLAYING else reason)] += totals[reading]
        return figures

    def _early_rounds(self, resolution: int) -> Floats:
        """As many as a short time allows, of a visit with no limit."""
        walk, readings = Walk(self.players, self.cohorts, resolution), np.zeros((0, len(Reading)))
        with suppress(OutOfWork):
            for rounds in (ROUNDS_DRAWN >> halvings for halvings in range(10, -1, -1)):
                readings, _ = walk.follow(rounds, MOST_WORK / 4)
        return _course(readings, self.limits)


def _course(readings: Floats, limits: Limits, waits: bool = False) -> Floats:
    counted = readings * limits.chances(len(readings), waits)[0][:, None]
    if not len(counted):
        return np.zeros((1, 2))
    losses = np.append(0, counted[:-1, Reading.LOSS].cumsum())
    return np.column_stack([losses, counted[:, Reading.ROUNDS]])


def _is_done(found: Solution, tried: list[Solution], close_enough: float, work_left: float) -> bool:
    """Whether a finer grid is not needed, or would probably take too long."""
    grid_error = found._replace(errors=found.errors - tried[-1].errors)
    growth = max(1.5, tried[-1].work / max(tried[-2].work, 1))
    return grid_error.roughness < close_enough or growth * tried[-1].work > work_left


def _sizes(figures: Floats) -> Floats:
    """What a share of the players can add to each figure. For a chance, that is the whole share."""
    return np.append(abs(figures[:FIRST_ENDING]), figures[FIRST_ENDING:] > 0)


def _with_grid_error(coarse: Solution, middle: Solution, fine: Solution) -> Solution:
    """A finer grid at least halves the error, on average. Two may agree by luck; three seldom."""
    last, earlier = abs(fine.figures - middle.figures), abs(middle.figures - coarse.figures)
    errors = np.maximum(4 * last, 2 * earlier) + LEAST_ERROR * abs(fine.figures)
    return fine._replace(errors=fine.errors + errors)

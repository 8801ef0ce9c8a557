"""Whether a mean's interval can hold, given how often a run will see outcomes of each size.

Student's interval takes a total to be about normal, and its spread to show in the sample. Two
things spoil that. If the outcomes that a run does see are skewed, the interval is too narrow, so it
is stretched. If large outcomes may not come at all, it lies in the wrong place. It is then widened
by what they are worth or, if that is much, not given.
"""

from __future__ import annotations

from math import inf, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import TAIL, Estimate, Floats

# By power from 0 to 3, and by size from the largest down: the sum of that power of the outcomes,
# each times how often it comes. Those of independent kinds of play add up.
Outcomes = NDArray[np.float64]
SIZES, SIZES_A_DOUBLING, LARGEST_DOUBLING = 160, 2, 70

# These two keep the coverage above 92% for a Poisson count, which is the hardest case.
HARMLESS_SKEWNESS, STRETCH_PER_SKEWNESS = 0.25, 3.5
MOST_MISSES = 0.075  # the share of runs whose interval may miss the truth
SELDOM_MISSED = 3  # with so many due, only one run in twenty sees none
A_HANDFUL = 8  # of replications
MOST_ALLOWANCE = 0.1  # as a share of the figure
NO_SPREAD = 1e-5  # a spread that is this small a share of the figure is rounding error


def outcomes_of(amounts: Floats, rates: Floats) -> Outcomes:
    doublings = np.log2(np.maximum(abs(amounts), 1e-9))
    sizes = ((LARGEST_DOUBLING - doublings) * SIZES_A_DOUBLING).astype(int).clip(0, SIZES - 1)
    squares = amounts * amounts  # NumPy's power is many times slower
    powers = (1, amounts, squares, squares * amounts)
    return np.array([np.bincount(sizes, rates * power, SIZES) for power in powers])


class Judgement(NamedTuple):
    """What must be done to the usual interval of one mean."""

    holds: bool = True
    stretch: float = 1.0
    allowance: float = 0.0  # added at each end, for outcomes that the run may not have seen
    may_be_constant: bool = False  # the scenario explains why every replication could be the same
    size: float = 0.0  # about how large the mean is
    most: float = inf  # that it can be
    least: float = -inf

    def seen(self, estimate: Estimate) -> Estimate:
        """Return a mean of what was seen, with an interval only if one holds."""
        value, low, high = estimate
        if not self.holds or (estimate.has_no_width and not self.may_be_constant):
            return Estimate(value)
        if self.stretch != 1:
            low, high = value - (value - low) * self.stretch, value + (high - value) * self.stretch
        widened = Estimate(value, low - self.allowance, high + self.allowance)
        return widened.at_most(self.most).at_least(self.least)

    def expected(self, estimate: Estimate) -> Estimate:
        """Return an estimate of the true mean, or no figure at all if it cannot be trusted."""
        return self.seen(estimate) if self.holds else Estimate(nan)

    def per(self, units: float) -> Judgement:
        """Return the judgement of the same amount shared among so many visits, days or stakes."""
        if not units > 0:
            return self._replace(allowance=0.0, most=inf)
        return self._replace(
            allowance=self.allowance / units,
            size=self.size / units,
            most=self.most / units,
            least=self.least / units,
        )

    def in_step(self, value: float) -> Judgement:
        """Return the judgement of a figure that moves in proportion, as comps do with handle."""
        return self.per(self.size / abs(value) if value else 0)

    def beside(self, other: Judgement) -> Judgement:
        """Return the judgement of the sum or the difference of two figures."""
        return Judgement(
            self.holds and other.holds,
            max(self.stretch, other.stretch),
            self.allowance + other.allowance,
            self.may_be_constant and other.may_be_constant,
        )


def judge(outcomes: Outcomes, size: float, replications: int) -> Judgement:
    """Judge a mean of about `size`, from the outcomes of one replication.

    A single replication has no interval, and claims no more than what happened in it.
    """
    if replications < 2:
        return Judgement()
    if replications < A_HANDFUL and not judge(outcomes, size, A_HANDFUL).holds:
        return Judgement(False)  # an interval could hold only by being uselessly wide
    of_run = _largest_first(outcomes * replications)
    is_constant = outcomes[2].sum() <= (NO_SPREAD * size) ** 2
    stretch = 1.0 if is_constant else _stretch(of_run)
    if not is_constant and _chance_of_missing(of_run, stretch, replications) <= MOST_MISSES:
        return Judgement(True, stretch, size=size)
    # Twice their worth, since the outcomes are known only roughly.
    allowance = 2 * worth_of_the_unseen(outcomes, replications)
    if allowance > max(MOST_ALLOWANCE * size, 1e-3):
        return Judgement(False)
    return Judgement(True, stretch, allowance, may_be_constant=True, size=size)


def with_losing_runs(judgement: Judgement, runs: Outcomes, replications: int) -> Judgement:
    """Allow for the losing runs of a progression that are too long to have been seen.

    Each doubling of the stake adds as much to the mean handle as the one before, so nothing in a
    sample hints at those that are missing.
    """
    allowance = worth_of_the_unseen(runs, replications)
    if 2 * allowance > max(MOST_ALLOWANCE * judgement.size, 1e-3):
        return Judgement(False)
    return judgement._replace(allowance=max(judgement.allowance, allowance))


def worth_of_the_unseen(outcomes: Outcomes, replications: int) -> float:
    """Return how far the outcomes that a run may well miss move the mean of a replication."""
    due, totals, _, _ = _largest_first(outcomes * replications)
    return float(abs(totals.cumsum())[due.cumsum() < SELDOM_MISSED].max(initial=0)) / replications


def _largest_first(outcomes: Outcomes) -> Outcomes:
    return outcomes[:, outcomes[0] > 1e-30]


def _stretch(outcomes: Outcomes) -> float:
    """Return the stretch for the skewness of a run's total, less its largest due outcome."""
    due, _, squares, cubes = outcomes
    kept = np.clip((due.cumsum() - 1) / due, 0, 1)
    variance = kept @ squares
    skewness = float(abs(kept @ cubes) / variance**1.5) if variance > 1e-12 else 0.0
    return 1 + STRETCH_PER_SKEWNESS * max(0.0, min(1.0, skewness) - HARMLESS_SKEWNESS)


def _chance_of_missing(outcomes: Outcomes, stretch: float, replications: int) -> float:
    """Return how often the stretched interval misses the true mean.

    It takes each size in turn as the largest that a run sees. Such a run lacks the total of all
    larger outcomes, and its interval is as wide as this size and the smaller ones make it.
    """
    from scipy.special import ndtr, stdtrit

    due, totals, squares, _ = outcomes
    some_seen = -np.expm1(-due)
    is_largest = np.exp(-_sums_before(due)) * some_seen
    smaller = _sums_before(squares[::-1])[::-1]
    shift = totals * (1 / some_seen - 1) - _sums_before(totals)
    error = np.sqrt(smaller + squares / some_seen)
    noise = smaller + squares / some_seen * np.maximum(0, 1 - due * (1 / some_seen - 1))
    # The spread of a small sample is itself uncertain, which Student's wider quantile allows for.
    freedom = replications - 1
    student, normal = (float(stdtrit(each, 1 - TAIL)) for each in (freedom, 1e9))
    reach = stretch * student * error
    spread = np.sqrt(noise + 1e-30) * student / normal
    misses = ndtr((shift - reach) / spread) + ndtr((-shift - reach) / spread)
    return float(is_largest @ misses + np.exp(-due.sum()))


def _sums_before(values: Floats) -> Floats:
    return np.append(0, values.cumsum()[:-1])

"""Simulated figures with their 95% intervals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import hypot, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.store.tables import Block

TAIL = 0.025  # on each side
EXTREMES = 10
# Below this many values, one of them often gives half of the variance even with no heavy tail.
FEW_VALUES = 25
# A mean whose standard error is below this share of it has settled, whatever makes up the error.
SETTLED = 0.005
# Margins of error, as shares of a mean that cannot be negative.
CLOSELY_KNOWN, MOST_LOOSENESS = 0.1, 2
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# Each row's kind, and its measures. A measure of None counts the rows.
Measures = Sequence[NDArray[np.number | np.bool_] | None]
Measured = tuple[int | Ints, Measures]
LONG_RUN = 16  # rows of one cell in a row, on average, from which it pays to add up the run first


class Estimate(NamedTuple):
    """`low` and `high` are NaN where no interval holds, and `value` where it is not given."""

    value: float
    low: float = nan
    high: float = nan

    @property
    def has_interval(self) -> bool:
        return not (isnan(self.low) and isnan(self.high))

    @property
    def has_no_width(self) -> bool:
        """Return whether the values did not vary, but for rounding error."""
        return self.high - self.low <= 1e-7 * abs(self.value)

    def __neg__(self) -> Estimate:
        return Estimate(0 - self.value, 0 - self.high, 0 - self.low)

    def plus(self, amount: float) -> Estimate:
        return Estimate(*(each + amount for each in self))

    def less_independent(self, other: Estimate) -> Estimate:
        """Return it less an estimate that is independent of it. Either may be lopsided."""
        gap = self.value - other.value
        return Estimate(
            gap,
            gap - hypot(self.value - self.low, other.high - other.value),
            gap + hypot(self.high - self.value, other.value - other.low),
        )

    def times(self, factor: float) -> Estimate:
        """Return it in other units. The factor must not be negative."""
        return Estimate(*(each * factor for each in self))

    def among(self, intervals: int, freedom: float) -> Estimate:
        """Widen Student's interval by Bonferroni's rule, so that so many hold all together."""
        from scipy.special import stdtrit

        factor = float(stdtrit(freedom, 1 - TAIL / intervals) / stdtrit(freedom, 1 - TAIL))
        return Estimate(*(self.value + (each - self.value) * factor for each in self))

    def at_most(self, most: float) -> Estimate:
        return self._replace(high=max(most, self.value)) if self.high > most else self

    def at_least(self, least: float) -> Estimate:
        return self._replace(low=min(least, self.value)) if self.low < least else self

    def not_below_zero(self) -> Estimate:
        """Return the mean of amounts that cannot be negative, such as waits or visits.

        Where it is known only loosely, it comes from a few large amounts among many small ones. The
        truth may then lie further above it than below, so the high end is raised. Amounts that
        happened not to vary give no interval.
        """
        if self.has_no_width or not self.value > 0:
            return Estimate(self.value)
        margin = self.high - self.value
        looseness = min(MOST_LOOSENESS, max(0.0, margin / self.value - CLOSELY_KNOWN))
        return self._replace(high=self.high + margin * looseness).at_least(0)

    def without_bound(self) -> Estimate:
        """Drop the interval of a share of 0 or 1, which says only how few the replications were."""
        return Estimate(self.value) if self.value in (0, 1) else self


def around(value: float, standard_error: float, freedom: float) -> Estimate:
    if not freedom >= 1:
        return Estimate(value)
    from scipy.special import stdtrit

    margin = float(stdtrit(freedom, 1 - TAIL)) * standard_error
    return Estimate(value, value - margin, value + margin)


def proportion(hits: int, trials: int) -> Estimate:
    """Return the share of hits, with the exact interval of Clopper and Pearson."""
    if trials < 2:
        return Estimate(hits / trials if trials else nan)
    from scipy.special import betaincinv

    low = betaincinv(hits, trials - hits + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, trials - hits, 1 - TAIL) if hits < trials else 1
    return Estimate(hits / trials, float(low), float(high))


class Moments:
    """The mean and spread of values that come in blocks, and the few most extreme of them."""

    def __init__(self) -> None:
        self.count, self.mean, self._squares = 0, 0.0, 0.0
        self.extremes: Floats = np.zeros(0)

    def add(self, block: NDArray[np.number]) -> Moments:
        if not len(block):
            return self
        values = block.astype(float)
        self._merge(len(values), float(values.mean()), float(values.var()) * len(values))
        values = np.concatenate([values, self.extremes])
        if len(values) > 2 * EXTREMES:
            values.partition([EXTREMES, -EXTREMES])
            values = np.concatenate([values[:EXTREMES], values[-EXTREMES:]])
        self.extremes = values
        return self

    def _merge(self, count: int, mean: float, squares: float) -> None:
        total, gap = self.count + count, mean - self.mean
        self._squares += squares + gap**2 * self.count * count / total
        self.mean += gap * count / total
        self.count = total

    def pad(self, count: int) -> Moments:
        """Count as zeros the replications that had no rows."""
        if count > self.count:
            self._merge(count - self.count, 0.0, 0.0)
        return self

    @property
    def variance(self) -> float:
        return self._squares / (self.count - 1) if self.count > 1 else nan

    @property
    def estimate(self) -> Estimate:
        return around(self.mean, sqrt(self.variance / max(1, self.count)), self.count - 1)

    @property
    def z(self) -> float:
        """Return the mean in standard errors, or NaN if the spread is under a cent of rounding."""
        return self.mean / sqrt(self.variance / self.count) if self.variance > 1 else nan

    @property
    def dominance(self) -> Dominance | None:
        return heavy_tail([self], self.mean)


class Dominance(NamedTuple):
    few: int
    share: float


def dominance(largest: Floats, total: float, count: int) -> Dominance | None:
    """Return the fewest terms that make up over half of a variance, or None unless they are few."""
    if total <= 0 or count < 10:
        return None
    shares = np.cumsum(np.sort(largest)[::-1][: min(EXTREMES, 1 + count // 50)]) / total
    few = int(np.argmax(shares > 0.5))
    return Dominance(few + 1, min(1.0, float(shares[few]))) if shares[few] > 0.5 else None


def heavy_tail(samples: Sequence[Moments], mean: float) -> Dominance | None:
    """Return the few values, if any, that leave a mean or a difference of two means unsettled."""
    count, variance = samples[0].count, sum(sample.variance for sample in samples)
    if count < 2 or sqrt(variance / count) <= SETTLED * abs(mean):
        return None
    largest = np.concatenate([(sample.extremes - sample.mean) ** 2 for sample in samples])
    few = dominance(largest, variance * (count - 1), count)
    return few if few and (count >= FEW_VALUES or few.share > 0.75) else None


class Ratio:
    """One total over another. The interval takes replications, not rows, to be independent."""

    def __init__(self) -> None:
        self._sums, self._products = np.zeros(2), np.zeros((2, 2))

    def add(self, tops: Floats, bottoms: Floats) -> Ratio:
        pair = np.array([tops, bottoms], float)
        self._sums += pair.sum(axis=1)
        self._products += np.einsum("an,bn->ab", pair, pair)
        return self

    @property
    def bottom(self) -> float:
        return float(self._sums[1])

    def estimate(self, replications: int) -> Estimate:
        top, bottom = self._sums.tolist()
        if not bottom or replications < 2:
            return Estimate(top / bottom if bottom else nan)
        residual = np.array([1, -top / bottom])
        squares = max(0.0, float(residual @ self._products @ residual))
        error = sqrt(squares * replications / (replications - 1)) / bottom
        return around(top / bottom, error, replications - 1)

    def share(self, replications: int) -> Estimate:
        """Estimate a ratio from 0 to 1. It has an interval even if it never varied."""
        seen = self.estimate(replications)
        if seen.has_no_width:  # so many replications might have gone any way, and not been seen
            unseen = proportion(0, replications).high
            return Estimate(
                seen.value, seen.value * (1 - unseen), seen.value + (1 - seen.value) * unseen
            )
        rest = Estimate(1 - seen.value, 1 - seen.high, 1 - seen.low).not_below_zero()
        return (
            Estimate(seen.value, 1 - rest.high, seen.not_below_zero().high).at_least(0).at_most(1)
        )


def by_replication(
    blocks: Iterable[Block], kinds: int, measure: Callable[[Block], Measured]
) -> Iterator[Floats]:
    """Yield sums by measure, kind and replication. No replication is split between two arrays."""
    held, held_replication = None, -1
    for block in blocks:
        kind, measures = measure(block)
        replication = block["replication"]
        size = int(replication[-1] - replication[0]) + 1
        cells = replication - replication[0] + kind * size
        sums = _cell_sums(cells, measures, kinds * size).reshape(len(measures), kinds, size)
        if held is not None and held_replication == replication[0]:
            sums[..., :1] += held
        elif held is not None:
            yield held
        yield sums[..., :-1]
        held, held_replication = sums[..., -1:], replication[-1]
    if held is not None:
        yield held


def _cell_sums(cells: Ints, measures: Measures, count: int) -> Floats:
    """Return the sum of each measure in each of `count` cells, given the cell of each row."""
    starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))

    def sums(measure: NDArray[np.number | np.bool_] | None) -> NDArray[np.number]:
        # Floats are added row by row, since another order would round them differently.
        if measure is None or measure.dtype == float or len(cells) < LONG_RUN * len(starts):
            return np.bincount(cells, measure, count)
        return np.bincount(cells[starts], np.add.reduceat(measure, starts), count)

    return np.array(list(map(sums, measures)), float)

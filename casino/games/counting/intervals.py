"""The 95% interval of a mean that is simulated from wins with a heavy tail.

A sample that has missed some rare, large wins has both too low a mean and too small a spread, so
the usual interval misses mostly on one side. Here each end allows for the sample's skew, and for
one more result beyond all that it has seen on that side. This is the idea of Fay and Feuer's
interval for weighted counts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

Z = 1.96
BEYOND = 2  # the unseen result lies this many times as far from the mean as the furthest seen


class SimulatedFigure(TypedDict):
    """A figure that has no exact value, with the ends of its 95% interval."""

    value: float
    low: float
    high: float


@dataclass
class HeavySample:
    """The sums of independent results, none of which can lie further from zero than `bound`."""

    bound: float = inf
    size: int = 0
    sums: tuple[float, float, float] = 0.0, 0.0, 0.0  # of their first three powers
    least: float = inf
    most: float = -inf

    def add(self, results: NDArray[np.float64], times: NDArray[np.int64] | None = None) -> None:
        """Add each result once, or so many times."""
        weighted = results if times is None else results * times
        first, second, third = self.sums
        self.size += len(results) if times is None else int(times.sum())
        self.sums = (
            first + float(weighted.sum()),
            second + float((weighted * results).sum()),
            third + float((weighted * results * results).sum()),
        )
        self.least = min(self.least, float(results.min()))
        self.most = max(self.most, float(results.max()))

    @property
    def mean(self) -> float:
        return self.sums[0] / self.size

    @property
    def variance(self) -> float:
        return max(0.0, self.sums[1] / self.size - self.mean**2)

    @property
    def third_moment(self) -> float:
        """Return the mean cube of a result's distance from the mean."""
        return self.sums[2] / self.size - 3 * self.mean * self.variance - self.mean**3

    def unseen(self, side: int) -> float:
        """Return how far above the mean, or below it for a side of -1, a result may yet lie."""
        furthest = self.most if side > 0 else self.least
        return max(0, min(BEYOND * side * (furthest - self.mean), self.bound - side * self.mean))


def sample_of(counts: Iterable[tuple[float, int]], bound: float) -> HeavySample:
    """Return the sample in which each of some results came so many times."""
    sample, (results, times) = HeavySample(bound), zip(*counts, strict=True)
    sample.add(np.array(results, float), np.array(times))
    return sample


def mean_interval(
    parts: Sequence[tuple[float, HeavySample]], exact: float = 0.0
) -> SimulatedFigure:
    """Estimate a figure that is not negative: `exact`, plus each sample's mean times its weight."""
    value = exact + sum(weight * sample.mean for weight, sample in parts)
    variance = sum(weight**2 * sample.variance / sample.size for weight, sample in parts)
    third = sum(weight**3 * sample.third_moment / sample.size**2 for weight, sample in parts)

    def reach(side: int) -> float:
        # Each result's share of the truth is about exponential, with a third cumulant of 2.
        unseen = max(weight * sample.unseen(side) / sample.size for weight, sample in parts)
        if not (spread := sqrt(variance + unseen**2)):
            return 0.0
        skewness = 2 * (side * third + unseen**3) / spread**3
        return unseen + spread * (Z + (Z**2 - 1) * skewness / 6)  # by Cornish and Fisher

    return {"value": value, "low": max(0.0, value - reach(-1)), "high": value + reach(1)}


def margin_of(figure: SimulatedFigure) -> float:
    """Return the distance to the further end of the interval."""
    return max(figure["high"] - figure["value"], figure["value"] - figure["low"])

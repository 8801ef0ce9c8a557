"""The median number of rounds, from the generating function `G(z) = E[z ** rounds]`.

The chances of having left by each round are the coefficients of `G(z) / (1 - z)`, which a discrete
Fourier transform reads from a circle. Every point of the circle gives them exactly. The first few
points give them smoothed, which is enough to tell where to look, and is all that long visits get.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil, exp

import numpy as np

from casino.exact.chains.leaps import Complexes
from casino.exact.chains.stepping import HALF

Generating = Callable[[Complexes], Complexes]
MOST_WORK = 3e9  # roughly nanoseconds
# Later rounds wrap around the circle onto earlier ones, with a weight of exp(-damping).
EXACT_DAMPING, SMOOTH_DAMPING = 24, 12
FEW_POINTS = 48
AGREEMENT = 1e-4  # between two estimates, as a share


def median_of(
    generating: Generating, work: Callable[[float], float], mean: float
) -> tuple[int | None, bool]:
    """Return the median, if it can be afforded, and whether it is exact. `work` is one point's."""
    horizon, points, work_left = ceil(2 * mean) + 1, FEW_POINTS, MOST_WORK  # Markov's inequality
    estimate = None
    while True:
        whole = _Circle(horizon, EXACT_DAMPING)
        whole_work = whole.points * work(whole.radius)
        if whole_work <= work_left and (estimate is not None or whole.points <= 2 * points):
            median = whole.quantile(whole.terms(generating, whole.points), HALF)
            if median <= horizon:
                return median, True
            horizon, work_left = 2 * horizon, work_left - whole_work
            continue
        if estimate is not None:
            return estimate, False
        circle = _Circle(horizon, SMOOTH_DAMPING)
        if (work_left := work_left - points * work(circle.radius)) < 0:
            return None, False
        terms = circle.terms(generating, points)
        both = [circle.tapered(terms[:n]) for n in (points, points * 2 // 3)]
        fine, coarse = (circle.quantile(each, HALF) for each in both)
        # Too much smoothing turns any median into the mean, but it shows in the quartiles.
        quartiles = (circle.quantile(each, 0.25) for each in both)
        if fine > horizon:
            horizon *= 2
        elif fine < horizon / 4:
            horizon = max(2 * fine, horizon // 16) + 1
        elif gap(fine, coarse) > AGREEMENT or gap(*quartiles) > 20 * AGREEMENT:
            points *= 2
        else:
            estimate, horizon = fine, ceil(1.05 * fine) + 10


def gap(first: int, second: int) -> float:
    """Return how far two medians differ, as a share. One round is no more than rounding."""
    return max(0, abs(first - second) - 1) / max(first, second, 1)


class _Circle:
    """A circle of points that resolves the rounds up to `horizon`."""

    def __init__(self, horizon: int, damping: float) -> None:
        self.horizon, self.damping = horizon, damping
        self.size = 3 * horizon | 1
        self.points = self.size // 2 + 1  # the others mirror these
        self.radius = exp(-damping / self.size)

    def _logs(self, points: int) -> Complexes:
        return (2j * np.pi * np.arange(points, dtype=np.complex128) - self.damping) / self.size

    def terms(self, generating: Generating, points: int) -> Complexes:
        logs = self._logs(points)
        terms = generating(np.exp(logs)) / -np.expm1(logs) / self.size
        terms[1:] *= 2
        return terms

    def quantile(self, terms: Complexes, share: float) -> int:
        logs = self._logs(len(terms))

        def gone(rounds: int) -> float:
            return float(np.dot(terms, np.exp(-rounds * logs)).real)

        return bisect_left(range(self.horizon + 1), share, key=gone)

    def tapered(self, terms: Complexes) -> Complexes:
        """Smooth a series evenly to both sides, since one that is cut off sharply would ring."""
        logs = self._logs(len(terms))
        return terms * np.exp(30 * (logs / logs[-1].imag) ** 6)

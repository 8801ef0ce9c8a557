"""Where and when a walk that drifts down first falls below a line, however high it climbs first.

The walk moves by whole *cells*, and falls at most `depth` of them in a round. Each new low lies 1
to `depth` cells under the last, with chances (the *ladder*) that are the same at every height. So
nothing above the line needs a state. A chance is weighted by `z ** rounds`, which makes it the
generating function of the time taken; at `z = 1` it is the plain chance.
"""

from collections.abc import Mapping, Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.linalg import hankel

from casino.exact.refusal import NotExact

Complexes = NDArray[np.complex128]
DECAY = 32  # the terms of a series that are left out are below exp(-DECAY), or 1e-14


class Leaps:
    def __init__(self, steps: Mapping[int, float], heights: Sequence[int]) -> None:
        """Start walks at these `heights`, in cells above the lowest one that is in play."""
        self._steps, self._chances = np.array(list(steps)), np.array(list(steps.values()))
        self._heights, self._height_of = np.unique(np.array(heights, int), return_inverse=True)
        self.depth = -min(steps)

    def work(self, radius: float) -> float:
        """Return roughly the nanoseconds that `landings` takes for each `z` of this size."""
        if self.depth == 1:
            return 100 * len(self._heights) + 2000 * len(self._steps)
        renewals = (self._heights.max(initial=0) + 10_000.0) * (self.depth + 4) * 3
        return 200 * self._circle(radius)[1] + renewals + (len(self._heights) + 10) * self.depth**2

    def landings(self, zs: Complexes) -> Complexes:
        """Return chances by start, cells below the line (from 1), and `z`, all of one size."""
        if self.depth == 1:
            found = (self._one_down(zs) ** (self._heights[:, None] + 1))[:, None]
        else:
            found = np.stack([self._descend(ladder) for ladder in self._ladders(zs)], axis=-1)
        return found[self._height_of]

    def _one_down(self, zs: Complexes) -> Complexes:
        """Find the one root of `x = z * E[x ** (step + 1)]` in the unit disc by Newton's method."""
        if (zs == 1).all():
            return zs
        powers, x = self._steps[:, None] + 1, np.zeros_like(zs)
        for _ in range(100):
            slope = zs * (self._chances @ (powers * x ** np.maximum(powers - 1, 0)))
            mapped = zs * (self._chances @ x**powers)
            miss, better = abs(mapped - x).max(), x + (mapped - x) / (1 - slope)
            x = np.where(abs(better) < 1, better, mapped)
            if miss < 1e-14:
                return x
        raise NotExact("the house's edge is too small to calculate with")

    def _circle(self, radius: float) -> tuple[float, float]:
        """Return the log radius of a circle where `|z * E[x ** step]| < 1`, and its points."""
        tilts = np.geomspace(1e-9, 2, 300) / self.depth
        tilts = np.concatenate([-tilts, tilts])
        sizes = np.exp(np.minimum(np.outer(tilts, self._steps), 600)) @ self._chances
        fitting = tilts[radius * sizes < 1 - 1e-14]
        if len(fitting) < 2:
            return 0, inf
        return (fitting.max() + fitting.min()) / 2, 2 * DECAY / np.ptp(fitting)

    def _ladders(self, zs: Complexes) -> Complexes:
        """Use Spitzer's identity: `log(1 - ladder)` is the falling half of `log(1 - z * step)`."""
        tilt, points = self._circle(abs(zs[0]))
        size, falls = fft.next_fast_len(int(points)), np.arange(1, self.depth + 1)
        tilted = self._chances * np.exp(tilt * self._steps)
        step = fft.fft(np.bincount(self._steps % size, tilted, size))
        logs = fft.ifft(np.log(1 - zs[:, None] * step))[:, -falls] * np.exp(tilt * falls)
        series = np.ones((len(zs), self.depth + 1), complex)  # the exponential of `logs`
        for k in falls:
            series[:, k] = (falls[:k] * logs[:, :k] * series[:, k - 1 :: -1]).sum(axis=1) / k
        return -series[:, 1:]

    def _descend(self, ladder: Complexes) -> Complexes:
        """Go from one low to the next, until the last one above the line, and then one more."""
        from scipy.signal import lfilter  # slow to load, and whole stakes never need it

        start = np.zeros(self._heights.max(initial=0) + self.depth)
        start[self.depth - 1] = 1
        is_a_low = lfilter([1], np.append(1, -ladder), start)
        last_lows = self._heights[:, None] + np.arange(self.depth)[::-1]
        return is_a_low[last_lows] @ hankel(ladder)

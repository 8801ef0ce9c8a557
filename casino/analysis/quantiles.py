"""Exact quantiles of a stored column, in two passes and little memory."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import ceil, log, nan

import numpy as np

from casino.analysis.estimates import TAIL, Estimate, Ints
from casino.core.tallies import counts_of

Scan = Callable[[], Iterable[Ints]]
MANTISSA_BITS = 10
MIDDLE = 65 << MANTISSA_BITS


def _bins(values: Ints) -> Ints:
    """Return each value's bin. The bins are in order, and a thousandth as wide as their values."""
    leading_bits = np.abs(values).astype(float).view(np.int64) >> (52 - MANTISSA_BITS)
    return MIDDLE + np.sign(values) * (leading_bits - (1022 << MANTISSA_BITS))


def quantiles(scan: Scan, levels: Sequence[float]) -> dict[float, Estimate]:
    """Return, for each level, the least value that that share of the values does not exceed.

    The intervals hold for any distribution of independent values. An end is NaN where it lies
    beyond all the values seen.
    """
    counts = np.zeros(2 * MIDDLE, np.int64)
    for values in scan():
        np.add.at(counts, _bins(values), 1)
    ends = np.cumsum(counts)
    size = int(ends[-1])
    ranks = {level: _ranks(level, size) for level in levels}
    wanted = {rank for three in ranks.values() for rank in three if 1 <= rank <= size}
    bins = {rank: int(ends.searchsorted(rank)) for rank in wanted}
    is_wanted = np.zeros(len(counts), bool)
    is_wanted[list(bins.values())] = True
    kept: Counter[int] = Counter()
    for values in scan():
        kept.update(counts_of(values[is_wanted[_bins(values)]]))
    ordered = sorted(kept)
    kept_ends = np.cumsum([kept[value] for value in ordered])
    skipped = np.cumsum(np.where(is_wanted, 0, counts))
    values_at = {
        rank: ordered[kept_ends.searchsorted(rank - skipped[at])] for rank, at in bins.items()
    }
    return {
        level: Estimate(*(values_at.get(r, nan) for r in three)) for level, three in ranks.items()
    }


class QuantileSketch:
    """Quantiles in one pass. Each is a value that was seen, and is close to the true one.

    The gap is under a thousandth of its distance from 0 or from `usual`, whichever is nearer.
    """

    def __init__(self, usual: int = 0) -> None:
        self._usual = usual
        # The bins that have been seen, in order, with the count and the least value of each.
        self._bins, self._counts, self._least = np.zeros((3, 0), np.int64)

    def add(self, values: Ints) -> None:
        is_near = values > self._usual // 2
        bins = _bins(values - self._usual * is_near) + 2 * MIDDLE * is_near
        bins, values = np.append(self._bins, bins), np.append(self._least, values)
        first = int(bins.min())
        counts = np.bincount(bins - first)
        counts[self._bins - first] += self._counts - 1
        least = np.full(len(counts), values.max())
        np.minimum.at(least, bins - first, values)
        seen = np.flatnonzero(counts > 0)
        self._bins, self._counts, self._least = seen + first, counts[seen], least[seen]

    def at(self, level: float) -> float:
        ends = np.cumsum(self._counts)
        return int(self._least[ends.searchsorted(_rank(level, ends[-1]))]) if len(ends) else nan


def size_for_both_ends(level: float) -> int:
    """Return the fewest values that give both ends to the interval of a level of a half or more."""
    return ceil(log(TAIL) / log(level))


def _rank(level: float, size: int) -> int:
    return max(1, ceil(round(level * size, 6)))


def _ranks(level: float, size: int) -> tuple[int, int, int]:
    """Return the ranks, from 1, of the quantile and of the ends of its interval."""
    rank = _rank(level, size)
    if size < 2 or level in (0, 1):
        return rank, 0, 0
    from scipy.special import bdtr

    low, high = (
        bisect_left(range(size + 1), chance, key=lambda hits: bdtr(hits, size, level))
        for chance in (TAIL, 1 - TAIL)
    )
    return rank, low, high + 1

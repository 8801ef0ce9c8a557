"""The distribution of a `RandomValue`, for whole arrays at once."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from casino.core.money import MAX_CENTS
from casino.core.random_values import CHOICE, EXPONENTIAL, LOGNORMAL, RandomValue

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def _options(value: RandomValue) -> tuple[Floats, Floats]:
    """Return a choice's options in rising order, and the chance of each or less."""
    options, chances = np.array(sorted((value.chances(0) or {}).items())).T
    return options, chances.cumsum()


def quantiles(value: RandomValue, shares: Floats) -> Floats:
    """Return the draws that have these shares of all draws below them."""
    if value.distribution == CHOICE:
        options, totals = _options(value)
        return options[totals[:-1].searchsorted(shares)]
    if value.distribution == EXPONENTIAL:
        factors = -np.log1p(-shares)
    elif value.distribution == LOGNORMAL:
        factors = np.exp(value.sigma * ndtri(shares))
    else:
        return value.amount + np.minimum(shares * value.count // 1, value.count - 1) * value.step
    return _whole(value.amount * factors)


def chances_above(value: RandomValue, limits: Floats) -> Floats:
    """Return the chance that a draw is above each of these whole numbers."""
    if value.distribution == CHOICE:
        options, totals = _options(value)
        return np.append(1, 1 - totals / totals[-1])[options.searchsorted(limits, "right")]
    if value.distribution == EXPONENTIAL:
        chances = np.exp(-(limits + 0.5) / value.amount)
    elif value.distribution == LOGNORMAL:
        chances = ndtr(np.log(value.amount / (limits + 0.5)) / value.sigma)
    else:
        at_or_below = (limits - value.amount) // max(value.step, 1) + 1
        return 1 - at_or_below.clip(0, value.count) / value.count
    return np.where(limits < 1, 1.0, chances)


def weighted_draws(value: RandomValue, shares: Floats) -> tuple[Floats, Floats]:
    """Return draws and their weights, from evenly spread shares.

    A mean may rest on a few rich players, so rare values get more draws, and lighter ones.
    """
    if value.distribution == CHOICE:
        options, totals = _options(value)
        chances = np.diff(totals, prepend=0)
        drawn = (chances + 1 / len(options)) / 2
        picks = drawn.cumsum()[:-1].searchsorted(shares)
        return options[picks], (chances / drawn)[picks]
    if value.distribution == EXPONENTIAL:
        return quantiles(value, shares * (2 - shares) * (1 - 1e-15)), 2 * (1 - shares)
    if value.distribution == LOGNORMAL:
        plain, width = ndtri(shares.clip(1e-15, 1 - 1e-15)), 1.2 + value.sigma / 4
        scores = value.sigma / 2 + width * plain
        draws = _whole(value.amount * np.exp(value.sigma * scores.clip(max=value.sigma + 5.5)))
        return draws, width * np.exp((plain**2 - scores**2) / 2)
    return quantiles(value, shares), np.ones(len(shares))


def _whole(amounts: Floats) -> Floats:
    return np.floor(amounts + 0.5).clip(1, MAX_CENTS)


@lru_cache(100)
def representatives(value: RandomValue, count: int, most_listed: int) -> dict[int, float]:
    """Return each value's chance if they are few, or else `count` values to stand for them."""
    if chances := value.chances(max(count, most_listed)):
        return chances
    points, weights = np.polynomial.legendre.leggauss(count)
    draws, factors = weighted_draws(value, (points + 1) / 2)
    distinct, which = np.unique(draws.astype(np.int64), return_inverse=True)
    totals = np.bincount(which, weights * factors) / (weights @ factors)
    return dict(zip(distinct.tolist(), totals.tolist(), strict=True))

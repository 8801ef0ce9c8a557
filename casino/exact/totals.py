"""The chance that many flat bets hand back no more than some total, or no less.

The total's generating function is a power of one wager's. It is inverted on a circle that is chosen
to damp everything far from that total, so even a chance of one in a trillion keeps its digits.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import groupby
from math import ceil, exp, floor, gcd, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.games.counting.returns import Chances, Returns

MOST_POINTS = 2**23
SMOOTH_POINTS = 4096  # used where there would be more than the most
DAMPINGS = np.geomspace(1e-18, 60, 900)  # a step, as logarithms
WRAPPED = 28  # totals that wrap round the circle count for less than e to the minus this
SPARE = 7  # the digits, in powers of e, that are given up for a smaller circle
NEAR = 256
Series = NDArray[np.complex128]


class Tail(NamedTuple):
    chance: float
    is_exact: bool  # to about nine digits. Otherwise the steps between totals were smoothed over


def at_most(returns: Returns, plays: int, stakes: Fraction) -> Tail:
    """Return the chance that the plays hand back so many stakes in all, or fewer."""
    return _at_most(returns, plays, floor(stakes * returns.denominator))


def below(returns: Returns, plays: int, stakes: Fraction | int) -> Tail:
    return _at_most(returns, plays, ceil(stakes * returns.denominator) - 1)


def at_least(returns: Returns, plays: int, stakes: Fraction) -> Tail:
    """Return the complement of `below`, keeping the digits of a small chance."""
    return _at_most(returns.rescaled(0, -1), plays, -ceil(stakes * returns.denominator))


def _at_most(returns: Returns, plays: int, total: int) -> Tail:
    least, most = min(returns.amounts), max(returns.amounts)
    # Free spins take the total beyond one of these ends: the lower, if the returns are negated.
    free = returns.free_spin.amounts if returns.free_spin else [0]
    has_least, has_most = min(free) >= 0, max(free) <= 0
    if has_least and total < least * plays:
        return Tail(0.0, True)
    if has_most and total >= most * plays:
        return Tail(1.0, True)
    step = gcd(*(amount - least for amount in returns.amounts), *free) or 1
    wager = returns.rescaled(least, step)
    last = (total - least * plays) // step

    def log_power(transform: Callable[[Chances], Series]) -> Series:
        with np.errstate(divide="ignore"):
            logs = np.log(wager.generating(transform))
        return np.asarray(plays * logs.real + 1j * (plays * logs.imag))

    # Chernoff's bound on the answer, at each damping.
    with np.errstate(over="ignore", invalid="ignore"):
        logs = log_power(lambda chances: _sum_at(chances, -DAMPINGS.astype(complex))).real
    # Negated free spins have no generating function beyond some damping.
    bounds = np.where(np.isnan(logs), inf, logs + DAMPINGS * last)
    if (lowest := bounds.min()) < -745:  # too small for a float
        return Tail(0.0, True)
    margin = WRAPPED - lowest

    def reach(at: int) -> float:
        """Return how far from the total the circle must go, either way, with this damping."""
        lower = (bounds[at + 1 :] + margin) / (DAMPINGS[at + 1 :] - DAMPINGS[at])
        downwards = lower.min(initial=last + 1 if has_least else inf)
        return float(max(1, margin / DAMPINGS[at], downwards))

    at = min(np.flatnonzero(bounds <= lowest + SPARE).tolist(), key=reach)
    damping, points = float(DAMPINGS[at]), 1 << int(reach(at)).bit_length()

    is_exact = points <= MOST_POINTS
    turns = np.arange(points // 2 + 1 if is_exact else SMOOTH_POINTS) / points
    exponents = -damping - 2j * np.pi * turns

    def on_circle(chances: Chances) -> Series:
        if not is_exact:
            return _sum_at(chances, exponents)
        damped = [float(p) * exp(-damping * amount) for amount, p in chances.items()]
        cells = np.array([amount % points for amount in chances], np.int64)
        return np.fft.rfft(np.bincount(cells, damped, points))

    shift = damping * last + 2j * np.pi * (turns * (last % points) % 1)
    terms = (np.exp(log_power(on_circle) + shift - lowest) / -np.expm1(exponents)).real
    halves = 2 * terms.sum() - terms[0]  # the other half of the circle mirrors this one
    if is_exact:  # the halves meet at the last point too
        halves -= terms[-1]
    return Tail(min(1.0, max(0.0, float(f"{exp(lowest) * halves / points:.9g}"))), is_exact)


def _sum_at(chances: Chances, exponents: Series) -> Series:
    """Evaluate a generating function. Near amounts share exponentials, as a million may come."""
    total, near = np.zeros(len(exponents), complex), np.exp(np.outer(range(NEAR), exponents))
    for block, amounts in groupby(sorted(chances), lambda amount: amount // NEAR):
        weights = {amount % NEAR: float(chances[amount]) for amount in amounts}
        own = np.array(list(weights.values())) @ near[list(weights)]
        total += own * np.exp(exponents * (block * NEAR))
    return total

"""The chance that many flat bets hand back no more than some total.

The total's generating function is a power of one wager's. It is inverted on a circle that is chosen
to damp everything far from that total, so even a chance of one in a trillion keeps its digits.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from math import ceil, exp, floor, gcd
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
    """The chance that the plays hand back so many stakes in all, or fewer."""
    return _at_most(returns, plays, floor(stakes * returns.denominator))


def below(returns: Returns, plays: int, stakes: Fraction) -> Tail:
    return _at_most(returns, plays, ceil(stakes * returns.denominator) - 1)


def _at_most(returns: Returns, plays: int, total: int) -> Tail:
    least, most = min(returns.amounts), max(returns.amounts)
    if total < least * plays or (total >= most * plays and not returns.free_spin):
        return Tail(float(total >= least * plays), True)
    wager, step = _from_zero(returns, least)
    last = (total - least * plays) // step

    def log_power(transform: Callable[[Chances], Series]) -> Series:
        with np.errstate(divide="ignore"):
            logs = np.log(wager.generating(transform))
        return np.asarray(plays * logs.real + 1j * (plays * logs.imag))

    # Chernoff's bound on the answer, at each damping.
    bounds = (
        log_power(lambda chances: _sum_at(chances, -DAMPINGS.astype(complex))).real
        + DAMPINGS * last
    )
    if (lowest := bounds.min()) < -745:  # too small for a float
        return Tail(0.0, True)
    at = np.flatnonzero(bounds <= lowest + SPARE)[-1]
    damping, margin = float(DAMPINGS[at]), WRAPPED - lowest
    lower_reach = (bounds[at + 1 :] + margin) / (DAMPINGS[at + 1 :] - damping)
    points = 1 << int(max(margin / damping, lower_reach.min(initial=last + 1))).bit_length()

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
    halves = 2 * terms.sum() - terms[0] - terms[-1] * is_exact  # the other half mirrors this one
    return Tail(min(1.0, max(0.0, float(f"{exp(lowest) * halves / points:.9g}"))), is_exact)


def _from_zero(returns: Returns, least: int) -> tuple[Returns, int]:
    """The returns in steps above the least, and the size of a step."""
    spin = returns.free_spin
    free = spin.amounts if spin else []
    step = gcd(*(amount - least for amount in returns.amounts), *free) or 1

    def counted(each: Returns, start: int) -> Returns:
        parts = {
            spins: {(amount - start) // step: chance for amount, chance in part.items()}
            for spins, part in each.parts.items()
        }
        return Returns(each.denominator, parts.pop(0), parts)

    return replace(counted(returns, least), free_spin=spin and counted(spin, 0)), step


def _sum_at(chances: Chances, exponents: Series) -> Series:
    """A machine may have a million amounts, so those close together share their exponentials."""
    total, near = np.zeros(len(exponents), complex), np.exp(np.outer(range(NEAR), exponents))
    for block, amounts in groupby(sorted(chances), lambda amount: amount // NEAR):
        weights = {amount % NEAR: float(chances[amount]) for amount in amounts}
        own = np.array(list(weights.values())) @ near[list(weights)]
        total += own * np.exp(exponents * (block * NEAR))
    return total

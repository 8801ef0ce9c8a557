"""Roughly how many wagers a guest's money lasts, taking their balance as a Brownian motion."""

from functools import lru_cache
from math import erfc, exp, expm1, log, log2, pi, sqrt

import numpy as np

from casino.floor.strategies import BOLD, DALEMBERT, FIBONACCI, FRACTION, HI_LO, MARTINGALE, PAROLI
from casino.scenario.typical_guests import Walk

PAROLI_UNITS = 1.7  # its mean stake on even money: 1, 2 and 4 units in the ratio 4:2:1
# Fitted to runs on even money: the mean stake for each doubling that the guest has room for, and
# the rounds that it takes to gain one unit.
CHASERS = {MARTINGALE: (0.75, 2), FIBONACCI: (0.5, 5)}
FAIR = 1e-6  # a drift that is this small beside the swings


@lru_cache(10_000)  # the cases of a sweep have most guests in common
def mean_wagers(walk: Walk) -> float:
    """Return how many wagers the guest makes before their money, their goal or the time ends it."""
    return sum(chance * _mean_wagers(walk, most) for most, chance in walk.lengths if most)


def _mean_wagers(walk: Walk, most: float) -> float:
    nets, chances = np.array(walk.prizes.nets), np.array(walk.prizes.chances)
    stake = min(max(_flat_stake(walk), walk.least), walk.most, walk.to_lose)
    down, up = walk.to_lose / stake, walk.to_win / stake
    if walk.strategy in CHASERS and walk.most >= walk.to_lose:
        most = min(most, CHASERS[walk.strategy][1] * walk.to_win / walk.unit)
    # A prize too rare to expect in a visit, or the part of one beyond the goal, prolongs nothing.
    top = nets[min(len(nets) - 1, int(chances.cumsum().searchsorted(1 - 0.5 / most)))]
    steps = np.minimum(nets, max(1, min(top, up)))
    drift = walk.prizes.edge * walk.prizes.staked + float(chances @ (nets - steps))
    if walk.strategy == FRACTION and walk.least < stake < walk.most and walk.share * -nets[0] < 1:
        # Stakes follow the balance down to the table's minimum, so it is the logarithm that walks.
        logs = np.log1p(walk.share * steps)
        drift = walk.share * drift + float(chances @ (walk.share * steps - logs))
        lowest = max(walk.bankroll - walk.to_lose, walk.least / walk.share / 2)
        steps, down, up = logs, log(walk.bankroll / lowest), log(1 + walk.to_win / walk.bankroll)
    variance = max(1e-12, float(chances @ (steps - chances @ steps) ** 2))
    to_an_end = min(
        _time_to_one_end(down, drift, variance, most),
        _time_to_one_end(up, -drift, variance, most),
        _time_to_either_end(down, up, drift, variance),
    )
    return max(1, to_an_end)


def _flat_stake(walk: Walk) -> float:
    """Return the flat stake that would end the visit about as soon as the strategy does."""
    highest = min(walk.most, walk.to_lose)
    if walk.strategy == BOLD:
        return walk.to_win / max(walk.prizes.nets[-1], 1)
    if walk.strategy == FRACTION:
        return walk.share * walk.bankroll
    if walk.strategy in (PAROLI, HI_LO):  # a usual ramp comes to about as much
        return PAROLI_UNITS * walk.unit
    if walk.strategy == DALEMBERT:  # it climbs a unit at a time, for as long as money lasts
        return max(walk.unit, min(highest / 2, sqrt(walk.unit * walk.to_lose / 2)))
    if walk.strategy in CHASERS:
        return walk.unit * max(1, CHASERS[walk.strategy][0] * log2(highest / walk.unit))
    return walk.unit


def _time_to_either_end(down: float, up: float, drift: float, variance: float) -> float:
    """Return the mean length of the gambler's ruin. `drift` is downward."""
    if drift < 0:
        down, up, drift = up, down, -drift
    pull = 2 * drift / variance
    if pull * (down + up) < FAIR:
        return down * up / variance
    chance_up = exp(-pull * up) * expm1(-pull * down) / expm1(-pull * (down + up))
    return (down - chance_up * (down + up)) / drift


def _time_to_one_end(distance: float, drift: float, variance: float, most: float) -> float:
    """Return the mean of an inverse Gaussian time that is cut off at `most`."""
    spread = sqrt(variance * most)
    if abs(drift) * most < FAIR * spread:
        drift = FAIR * spread / most  # the formula divides by it
    short, far = (distance - drift * most) / spread, (distance + drift * most) / spread
    if far < 20:
        mirrored = exp(2 * drift * distance / variance) * _normal_tail(far)
    else:  # the same, where its two factors would overflow
        mirrored = exp(-short * short / 2) / (far * sqrt(2 * pi))
    goes_on = max(0, _normal_tail(-short) - mirrored)
    return min(most, most * goes_on + distance / drift * (_normal_tail(short) - mirrored))


def _normal_tail(z: float) -> float:
    return erfc(z / sqrt(2)) / 2

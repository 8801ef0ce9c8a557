"""A few guests who stand for a whole group in an estimate. Nothing here is random."""

from __future__ import annotations

from collections import Counter
from math import exp, log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.money import MAX_CENTS
from casino.core.random_values import EXPONENTIAL, LOGNORMAL, RandomValue
from casino.reading.values import DAY_MS
from casino.scenario.arrivals import expected_arrivals, periods
from casino.scenario.model import Group
from casino.scenario.visit_length import Purse

# A Korobov lattice: each trait takes every quantile once, and any two are evenly mixed.
GUESTS, STRIDE = 31, 12


class Guest(NamedTuple):
    arrives_ms: int
    stay_ms: int
    patience_ms: int
    purse: Purse


class Door:
    """A group's expected arrivals as time goes by."""

    def __init__(self, group: Group, duration_ms: int) -> None:
        day = list(periods(group.arrivals, DAY_MS))
        self._times = np.array([0, *(end for _, end, _ in day)], float)
        self._counts = np.cumsum([0, *((end - start) * float(rate) for start, end, rate in day)])
        self._duration_ms = duration_ms
        self.total = expected_arrivals(group.arrivals, duration_ms)

    def arrived_by(self, times_ms: NDArray[np.float64]) -> NDArray[np.float64]:
        days, rest = np.divmod(times_ms.clip(0, self._duration_ms), DAY_MS)
        return np.asarray(days * self._counts[-1] + np.interp(rest, self._times, self._counts))

    def time_ms(self, quantile: float) -> int:
        days, rest = divmod(quantile * self.total, self._counts[-1])
        return int(days * DAY_MS + np.interp(rest, self._counts, self._times))


def typical_guests(group: Group, door: Door) -> dict[Guest, float]:
    """Each with the number of people that they stand for."""
    guests = {guest: group.count * share for guest, share in _spread(group, None) if group.count}
    for guest, share in _spread(group, door) if door.total else ():
        guests[guest] = guests.get(guest, 0) + door.total * share
    return guests


def _spread(group: Group, door: Door | None) -> list[tuple[Guest, float]]:
    guests = Counter(_guest(group, door, number) for number in range(GUESTS))
    return [(guest, count / GUESTS) for guest, count in guests.items()]


def _guest(group: Group, door: Door | None, number: int) -> Guest:
    stay, bankroll, arrival, base, goal, stop_loss, patience = (
        (number * STRIDE**trait % GUESTS + 0.5) / GUESTS for trait in range(7)
    )
    traits = group.traits
    purse = Purse(
        group.strategy,
        _quantile(traits.bankroll, bankroll),
        _quantile(traits.base, base),
        min(1, group.share.typical / group.whole),  # it is drawn anew for each stake
        _quantile(traits.goal, goal),
        _quantile(traits.stop_loss, stop_loss),
    )
    arrives_ms = door.time_ms(arrival) if door else 0
    return Guest(
        arrives_ms, _quantile(traits.stay, stay), _quantile(traits.patience, patience), purse
    )


def _quantile(value: RandomValue, share: float) -> int:
    if value.distribution == EXPONENTIAL:
        return min(MAX_CENTS, round(-value.amount * log(1 - share)))
    if value.distribution == LOGNORMAL:
        return min(MAX_CENTS, round(value.amount * exp(value.sigma * NormalDist().inv_cdf(share))))
    if value.options:
        word = (share - 0.5) * 2**64
        return next(
            o for o, limit in zip(value.options, value.limits, strict=True) if word <= limit
        )
    return value.amount + int(share * value.count) * value.step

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
from casino.floor.stopping import lower_goal, margin_cents
from casino.scenario.arrivals import expected_arrivals
from casino.scenario.model import Choice, Group
from casino.scenario.visit_length import Purse

# A Korobov lattice: each trait takes every quantile once, and any two are evenly mixed.
GUESTS, STRIDE = 31, 12


class Guest(NamedTuple):
    arrives_ms: int
    patience_ms: int
    bankroll: int
    goal: int
    stop_loss: int
    priced_out_at: int
    # These differ from pit to pit, so they are quantiles.
    stay: float
    base: float

    def stay_ms(self, choice: Choice) -> int:
        return _quantile(choice.manner.stay, self.stay)

    def purse(self, choice: Choice) -> Purse:
        manner = choice.manner
        share = min(1, manner.share.typical / manner.whole)  # it is drawn anew for each stake
        base = _quantile(manner.base, self.base)
        return Purse(manner.strategy, self.bankroll, base, share, self.goal, self.stop_loss)


class Door:
    """A group's expected arrivals as time goes by."""

    def __init__(self, group: Group, duration_ms: int) -> None:
        self._period_ms = group.arrivals.period_ms if group.arrivals else 1
        spans = list(group.arrivals.spans(self._period_ms)) if group.arrivals else []
        self._times = np.array([0, *(end for _, end, _ in spans)], float)
        self._counts = np.cumsum([0, *((end - start) * float(rate) for start, end, rate in spans)])
        self._duration_ms = duration_ms
        self.total = expected_arrivals(group.arrivals, duration_ms)

    def arrived_by(self, times_ms: NDArray[np.float64]) -> NDArray[np.float64]:
        periods, rest = np.divmod(times_ms.clip(0, self._duration_ms), self._period_ms)
        return np.asarray(periods * self._counts[-1] + np.interp(rest, self._times, self._counts))

    def time_ms(self, quantile: float) -> int:
        periods, rest = divmod(quantile * self.total, self._counts[-1])
        return int(periods * self._period_ms + np.interp(rest, self._counts, self._times))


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
    stay, bankroll, arrival, base, goal, stop_loss, patience, multiple = (
        (number * STRIDE**trait % GUESTS + 0.5) / GUESTS for trait in range(8)
    )
    traits, manners = group.traits, [choice.manner for choice in group.choices]
    cents = _quantile(traits.bankroll, bankroll)
    gain = margin_cents(traits.win_goal, _quantile(traits.win_goal.amount, goal), cents)
    return Guest(
        door.time_ms(arrival) if door else 0,
        _quantile(traits.patience, patience),
        cents,
        lower_goal(_quantile(traits.goal, goal), cents, gain),
        margin_cents(traits.stop_loss, _quantile(traits.stop_loss.amount, stop_loss), cents),
        _quantile(traits.priced_out_at, multiple),
        # Where nothing is random, the guests come out alike, and are followed only once.
        0.5 if all(manner.stay.is_fixed for manner in manners) else stay,
        0.5 if all(manner.base.is_fixed for manner in manners) else base,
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

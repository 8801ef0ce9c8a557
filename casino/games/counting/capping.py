"""The returns of a wager that can win only so much."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from casino.games.counting.decimals import decimal
from casino.games.counting.returns import Chances, Returns

MOST_STEPS = 1_000_000  # between nothing and the cap
NOISE = 1e-17


@dataclass(frozen=True, kw_only=True)
class CappedReturns(Returns):
    """With free spins. `plain` is of the whole wager, in floats that are good to about 1e-15."""

    paid_spin: Returns
    uncapped: Returns = field(repr=False)

    @property
    def has_free_spins(self) -> bool:
        return True

    @cached_property
    def before_free_spins(self) -> dict[Fraction, Fraction]:
        return self.paid_spin.before_free_spins

    @cached_property
    def mean(self) -> Fraction:
        return decimal(self._moment(1, ()))

    @property
    def hit_rate_is_exact(self) -> bool:
        return self.uncapped.hit_rate_is_exact

    @cached_property
    def hit_rate(self) -> Fraction:
        return self.uncapped.hit_rate


def capped(returns: Returns, cap: int) -> Returns | None:
    """None if there are too many steps below the cap."""
    chances: Chances = defaultdict(Fraction)
    for part in returns.parts.values():
        for amount, chance in part.items():
            chances[min(amount, cap)] += chance
    paid_spin = Returns(returns.denominator, dict(chances))
    if not returns.free_spin:
        return paid_spin
    if not (found := returns.total_chances(1, Fraction(cap, returns.denominator), MOST_STEPS)):
        return None
    step, below = int(found[0] * returns.denominator), found[1]
    kept = np.flatnonzero(below > NOISE)
    whole = dict(zip((kept * step).tolist(), below[kept].tolist(), strict=True))
    whole[cap] = max(0.0, 1 - float(below[kept].sum()))
    return CappedReturns(returns.denominator, whole, paid_spin=paid_spin, uncapped=returns)

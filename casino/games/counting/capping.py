"""The returns of a wager that can win only so much."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from casino.games.counting.returns import Chances, Returns, approximate

MOST_STEPS = 1_000_000  # between nothing and the cap
NOISE = 1e-17
NEGLIGIBLE = 1e-10  # in the mean square of the return
RATES = np.geomspace(1e-7, 10, 300)  # a stake, for Chernoff's bound


@dataclass(frozen=True, kw_only=True)
class CappedReturns(Returns):
    """The odds of a capped wager with free spins. If the cap matters, `plain` is all of it."""

    cap: int
    paid_spin: Returns
    uncapped: Returns = field(repr=False)
    moments: Sequence[Fraction] = ()  # from the first, where the cap matters

    @property
    def has_free_spins(self) -> bool:
        return True

    @cached_property
    def before_free_spins(self) -> dict[Fraction, Fraction]:
        return self.paid_spin.before_free_spins

    def _moment(self, power: int, chain: Sequence[Fraction]) -> Fraction:
        whole = self.uncapped._moment(power, self.uncapped._chain_moments)
        return min(whole, self.moments[power - 1]) if self.moments else whole

    @cached_property
    def mean(self) -> Fraction:
        return approximate(self._moment(1, ()))

    def rescaled(self, zero: int, step: int) -> Returns:
        return (
            self.uncapped.rescaled(zero, step) if self.free_spin else super().rescaled(zero, step)
        )

    def generating(
        self, transform: Callable[[Chances], NDArray[np.complex128]]
    ) -> NDArray[np.complex128]:
        return self.uncapped.generating(transform) if self.free_spin else transform(self.plain)

    @property
    def hit_rate_is_exact(self) -> bool:
        return self.uncapped.hit_rate_is_exact

    @cached_property
    def hit_rate(self) -> Fraction:
        return self.uncapped.hit_rate


def capped(returns: Returns, cap: int) -> Returns | None:
    """Return the odds of a wager that wins at most `cap`, or None if it has too many steps."""
    per, chances = returns.denominator, defaultdict[int, Fraction](Fraction)
    for part in returns.parts.values():
        for amount, chance in part.items():
            chances[min(amount, cap)] += chance
    paid_spin, stakes = Returns(per, dict(chances)), cap / per
    if not returns.free_spin:
        return paid_spin
    reaching, wrapping = _tail_bounds(returns, [stakes, 3 * stakes])
    if (reaching * 2 * (stakes + 1 / RATES) / RATES).min() < NEGLIGIBLE:  # bounds what is cut off
        parts = returns.plain, returns.triggering, returns.free_spin
        return CappedReturns(per, *parts, cap=cap, paid_spin=paid_spin, uncapped=returns)
    # Damping magnifies rounding errors, so there is no more of it than the far tail needs.
    damping = float(np.clip(1e-16 / max(wrapping.min(), 1e-16), 1e-12, 1))
    if not (found := returns.total_chances(1, Fraction(cap, per), MOST_STEPS, damping)):
        return None
    step, below = int(found[0] * per), found[1]
    at_cap, sizes = np.clip(1 - below.sum(), 0, reaching.min()), np.arange(len(below)) * step / per
    moments = [Fraction(below @ sizes**power + at_cap * stakes**power) for power in (1, 2, 3)]
    kept = np.flatnonzero(below > NOISE)
    amounts, weights = [*(kept * step).tolist(), cap], np.append(below[kept], at_cap).tolist()
    whole = dict(zip(amounts, weights, strict=True))
    return CappedReturns(
        per, whole, cap=cap, paid_spin=paid_spin, uncapped=returns, moments=moments
    )


def _tail_bounds(returns: Returns, stakes: list[float]) -> NDArray[np.float64]:
    """Return upper bounds on the chance of winning so much or more, by amount and rate."""

    def transform(chances: Chances) -> NDArray[np.complex128]:
        sizes = np.array(list(chances), float) / returns.denominator
        weights = np.array(list(chances.values()), float)
        return np.array([weights @ np.exp(rate * sizes) for rate in RATES], complex)

    with np.errstate(all="ignore"):  # at high rates the sums run away, and give no bound
        logs = np.log(returns.generating(transform).real)
        return np.nan_to_num(np.exp(logs - np.outer(stakes, RATES)), nan=1e100).clip(max=1e100)

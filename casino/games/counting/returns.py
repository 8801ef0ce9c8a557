"""The exact distribution of what one wager hands back, per unit staked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import comb, gcd, lcm, sqrt

import numpy as np
from numpy.typing import NDArray

Chances = dict[int, Fraction]
MOST_CELLS = 4_000_000
MOST_REMAINDERS = 20_000


@dataclass(frozen=True)
class Returns:
    """Chances of `amount / denominator` stakes.

    The `triggering` amounts also win `spins` free spins. Each of those returns as `free_spin` does,
    and its own triggering amounts win as many again.
    """

    denominator: int
    plain: Chances
    triggering: Chances = field(default_factory=dict)
    free_spin: Returns | None = None
    spins: int = 0

    @classmethod
    def mixed(cls, parts: Sequence[Returns]) -> Returns:
        """The returns of one of several bets, equally likely."""
        if all(part == parts[0] for part in parts):
            return parts[0]
        denominator = lcm(*(part.denominator for part in parts))
        chances: Chances = defaultdict(Fraction)
        for part in parts:
            for amount, chance in part.plain.items():
                chances[amount * denominator // part.denominator] += chance / len(parts)
        return cls(denominator, dict(chances))

    @cached_property
    def before_free_spins(self) -> dict[Fraction, Fraction]:
        chances: dict[Fraction, Fraction] = defaultdict(Fraction)
        for amount, chance in sorted([*self.plain.items(), *self.triggering.items()]):
            chances[Fraction(amount, self.denominator)] += chance
        return dict(chances)

    @cached_property
    def mean(self) -> Fraction:
        return self._moment(1, self._feature_moments)

    @cached_property
    def variance(self) -> Fraction:
        return self._moment(2, self._feature_moments) - self.mean**2

    @property
    def skewness(self) -> float:
        third = (
            self._moment(3, self._feature_moments) - 3 * self.mean * self.variance - self.mean**3
        )
        return float(third) / self.sd**3 if self.variance else 0.0

    @property
    def sd(self) -> float:
        return sqrt(self.variance)

    @property
    def top(self) -> tuple[Fraction, Fraction]:
        """The most that one round returns before any free spins, and its chance."""
        return max(self.before_free_spins.items())

    @property
    def hit_rate_is_exact(self) -> bool:
        """If blank spins can retrigger, the chance of a blank feature is a polynomial's root."""
        return not (self.free_spin and self.triggering.get(0) and self.free_spin.triggering.get(0))

    @cached_property
    def hit_rate(self) -> Fraction:
        blank = self.plain.get(0, Fraction())
        if self.free_spin and self.triggering.get(0):
            ends, repeats = (part.get(0, Fraction()) for part in self.free_spin._parts)
            blank_spin = ends
            for _ in range(200 if repeats else 0):
                blank_spin = Fraction(
                    float(ends) + float(repeats) * float(blank_spin) ** self.spins
                )
            blank += self.triggering[0] * blank_spin**self.spins
        return 1 - blank if self.hit_rate_is_exact else (1 - blank).limit_denominator(10**12)

    @property
    def _parts(self) -> tuple[Chances, Chances]:
        return self.plain, self.triggering

    def _moment(self, power: int, feature: Sequence[Fraction]) -> Fraction:
        """The mean of a power of the return, given the means of the powers of a feature."""
        return _power_sum(self.plain, power) / self.denominator**power + sum(
            comb(power, own)
            * _power_sum(self.triggering, own)
            / self.denominator**own
            * feature[power - own]
            for own in range(power + 1)
        )

    @cached_property
    def _feature_moments(self) -> list[Fraction]:
        """The means of powers 0 to 3 of a whole feature's return, which is a branching process."""
        spin, n = self.free_spin, self.spins
        feature, one = [Fraction(1), *[Fraction()] * 3], [Fraction()] * 4
        if not spin:
            return feature
        for power in (1, 2, 3):
            # A power of a sum of n chains is n times one chain's, plus products of lower powers.
            # One chain's own equation holds it on both sides, and is solved for it here.
            feature[power] = [
                Fraction(),
                n * (n - 1) * one[1] ** 2,
                n * (n - 1) * (3 * one[1] * one[2] + (n - 2) * one[1] ** 3),
            ][power - 1]
            one[power] = spin._moment(power, feature) / (1 - n * _power_sum(spin.triggering, 0))
            feature[power] += n * one[power]
        return feature

    @cached_property
    def breakage(self) -> NDArray[np.float64]:
        """The cents that rounding a payout down gives the house on average, by the stake's
        remainder on division by the denominator. The last entry serves any larger remainder."""
        per = self.denominator
        if per > MOST_REMAINDERS:  # then a payout that is rounded at all loses about half a cent
            return np.array(
                [0, sum(float(p) for amount, p in self.plain.items() if amount % per) / 2]
            )

        def wrapped(chances: Chances) -> NDArray[np.number]:
            return np.bincount(
                np.array([amount % per for amount in chances], int),
                list(map(float, chances.values())),
                per,
            )

        chances = wrapped(self.plain)
        if self.free_spin:
            chances = np.fft.irfft(self.generating(lambda part: np.fft.rfft(wrapped(part))), per)
        rests, cents = np.arange(per), np.zeros(per)
        for amount in np.flatnonzero(chances > 1e-13).tolist():
            cents += chances[amount] * (rests * amount % per) / per
        return cents

    def generating(
        self, transform: Callable[[Chances], NDArray[np.complex128]]
    ) -> NDArray[np.complex128]:
        """A wager's generating function, at the points where `transform` gives a part's."""
        wager = transform(self.plain)
        if self.free_spin:
            ends, repeats = map(transform, self.free_spin._parts)
            spin, moving = ends.copy(), np.arange(len(ends))
            while len(moving):
                before = spin[moving]
                spin[moving] = ends[moving] + repeats[moving] * before**self.spins
                moving = moving[abs(spin[moving] - before) > 1e-15]
            wager += transform(self.triggering) * spin**self.spins
        return wager

    def total_chances(self, plays: int, stakes: int) -> tuple[Fraction, NDArray[np.float64]] | None:
        """A step, and the chance that `plays` wagers return each multiple of it below `stakes`.

        Good to about eight decimals. None if there would be too many steps.
        """
        parts = [*self._parts, *(self.free_spin._parts if self.free_spin else ())]
        step = gcd(*(amount for part in parts for amount in part)) or self.denominator
        cells = -(-stakes * self.denominator // step)
        if cells > MOST_CELLS:
            return None
        # Generating functions, on a circle small enough that larger totals do not wrap around.
        size = 1 << (3 * cells).bit_length()
        damping = 1e-11 ** (np.arange(cells) / size)

        def transform(chances: Chances) -> NDArray[np.complex128]:
            series = np.zeros(cells)
            for amount, chance in chances.items():
                if amount < cells * step:
                    series[amount // step] = chance
            return np.fft.rfft(series * damping, size)

        chances = np.fft.irfft(self.generating(transform) ** plays, size)[:cells] / damping
        return Fraction(step, self.denominator), chances


def _power_sum(chances: Chances, power: int) -> Fraction:
    return sum((chance * amount**power for amount, chance in chances.items()), Fraction())

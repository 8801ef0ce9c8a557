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


class Approximation(Fraction):
    """A figure that was worked out in floating point, and so is written as a decimal."""

    def __str__(self) -> str:
        return f"{float(self):.12f}"


def approximate(value: float | Fraction) -> Approximation:
    return Approximation(round(value * 10**12), 10**12)


def complement(value: Fraction) -> Fraction:
    return approximate(1 - value) if isinstance(value, Approximation) else 1 - value


@dataclass(frozen=True)
class Returns:
    """Chances of `amount / denominator` stakes.

    `triggering` has the amounts that also win free spins, by how many. Each of those returns as
    `free_spin` does, whose own triggering amounts win more.
    """

    denominator: int
    plain: Chances
    triggering: dict[int, Chances] = field(default_factory=dict)
    free_spin: Returns | None = None

    @classmethod
    def mixed(cls, parts: Sequence[Returns]) -> Returns:
        """Return the odds of one of several bets, which are equally likely."""
        if all(part == parts[0] for part in parts):
            return parts[0]
        denominator = lcm(*(part.denominator for part in parts))
        chances: Chances = defaultdict(Fraction)
        for part in parts:
            for amount, chance in part.plain.items():
                chances[amount * denominator // part.denominator] += chance / len(parts)
        return cls(denominator, dict(chances))

    @property
    def parts(self) -> dict[int, Chances]:
        """Return the chances of the amounts, by the free spins that come with them."""
        return {0: self.plain, **self.triggering}

    @property
    def amounts(self) -> list[int]:
        return [amount for part in self.parts.values() for amount in part]

    @property
    def has_free_spins(self) -> bool:
        return self.free_spin is not None

    @cached_property
    def before_free_spins(self) -> dict[Fraction, Fraction]:
        chances: dict[Fraction, Fraction] = defaultdict(Fraction)
        for amount, chance in sorted(pair for part in self.parts.values() for pair in part.items()):
            chances[Fraction(amount, self.denominator)] += chance
        return dict(chances)

    @cached_property
    def mean(self) -> Fraction:
        return self._moment(1, self._chain_moments)

    @cached_property
    def variance(self) -> Fraction:
        return self._moment(2, self._chain_moments) - self.mean**2

    @property
    def skewness(self) -> float:
        third = self._moment(3, self._chain_moments) - 3 * self.mean * self.variance - self.mean**3
        return float(third) / self.sd**3 if self.variance else 0.0

    @property
    def sd(self) -> float:
        return sqrt(self.variance)

    @property
    def top(self) -> tuple[Fraction, Fraction]:
        """Return the most that one round hands back before any free spins, and its chance."""
        return max(self.before_free_spins.items())

    @property
    def hit_rate_is_exact(self) -> bool:
        """Return False if blank spins can retrigger, as the rate is then a polynomial's root."""
        return not (self.free_spin and self._blanks and self.free_spin._blanks)

    @property
    def _blanks(self) -> dict[int, Fraction]:
        """Return the chance of winning each number of free spins, and nothing else."""
        return {spins: part[0] for spins, part in self.triggering.items() if part.get(0)}

    @cached_property
    def hit_rate(self) -> Fraction:
        # A bet that was raised can lose more than its stake, and so hand back less than nothing.
        blank = sum((chance for back, chance in self.plain.items() if back <= 0), Fraction())
        if self.free_spin and self._blanks:
            chain = self.free_spin._blank_chain
            blank += sum(chance * chain**spins for spins, chance in self._blanks.items())
        return 1 - blank if self.hit_rate_is_exact else (1 - blank).limit_denominator(10**12)

    @property
    def _blank_chain(self) -> Fraction:
        """Return the chance that this free spin pays nothing, and nor do all that it leads to."""
        ends = self.plain.get(0, Fraction())
        repeats = [(spins, float(chance)) for spins, chance in self._blanks.items()]
        before, chance = -1.0, float(ends)
        while repeats and chance > before:
            before, chance = chance, float(ends) + sum(p * chance**spins for spins, p in repeats)
        return Fraction(chance) if repeats else ends

    def _moment(self, power: int, chain: Sequence[Fraction]) -> Fraction:
        """Return the mean of a power of the return, given the `_chain_moments`."""
        moment = _power_sum(self.plain, power) / self.denominator**power
        for n, part in self.triggering.items():
            first, second, third = chain
            feature = [
                Fraction(1),
                n * first,
                n * second + n * (n - 1) * first**2,
                n * third + n * (n - 1) * (3 * first * second + (n - 2) * first**3),
            ]
            for own in range(power + 1):
                of_spin = _power_sum(part, own) / self.denominator**own
                moment += comb(power, own) * of_spin * feature[power - own]
        return moment

    @cached_property
    def _chain_moments(self) -> list[Fraction]:
        """Return the first three moments of a *chain*: a free spin with all that it leads to."""
        chain = [Fraction()] * 3
        if spin := self.free_spin:
            # Each moment's equation holds it on both sides, and is solved for it here.
            offspring = sum(n * _power_sum(part, 0) for n, part in spin.triggering.items())
            for power in (1, 2, 3):
                chain[power - 1] = spin._moment(power, chain) / (1 - offspring)
        return chain

    @cached_property
    def breakage(self) -> NDArray[np.float64]:
        """Return the mean cents that the house gains by rounding a payout down.

        They go by the stake's remainder on division by the denominator. The last entry serves any
        larger remainder.
        """
        per = self.denominator
        if per > MOST_REMAINDERS:  # then a payout that is rounded at all loses about half a cent
            rounded = sum(float(chance) for amount, chance in self.plain.items() if amount % per)
            return np.array([0, rounded / 2])

        def wrapped(chances: Chances) -> NDArray[np.number]:
            remainders = np.array([amount % per for amount in chances], int)
            return np.bincount(remainders, list(map(float, chances.values())), per)

        chances = wrapped(self.plain)
        if self.free_spin:
            chances = np.fft.irfft(self.generating(lambda part: np.fft.rfft(wrapped(part))), per)
        rests, cents = np.arange(per), np.zeros(per)
        for amount in np.flatnonzero(chances > 1e-13).tolist():
            cents += chances[amount] * (rests * amount % per) / per
        return cents

    def rescaled(self, zero: int, step: int) -> Returns:
        """Express the returns in steps from `zero`, and those of a free spin in steps from 0."""
        parts = {
            spins: {(amount - zero) // step: chance for amount, chance in part.items()}
            for spins, part in self.parts.items()
        }
        spin = self.free_spin and self.free_spin.rescaled(0, step)
        return Returns(self.denominator, parts.pop(0), parts, spin)

    def generating(
        self, transform: Callable[[Chances], NDArray[np.complex128]]
    ) -> NDArray[np.complex128]:
        """Return a wager's generating function, at the points where `transform` gives a part's."""
        wager = transform(self.plain)
        if self.free_spin:
            ends = transform(self.free_spin.plain)
            repeats = {n: transform(part) for n, part in self.free_spin.triggering.items()}
            chain, moving = ends.copy(), np.arange(len(ends))
            while repeats and len(moving):
                before = chain[moving]
                retriggered = sum(part[moving] * before**n for n, part in repeats.items())
                chain[moving] = ends[moving] + retriggered
                moving = moving[abs(chain[moving] - before) > 1e-15 * np.maximum(1, abs(before))]
            wager += sum(transform(part) * chain**n for n, part in self.triggering.items())
        return wager

    def total_chances(
        self,
        plays: int,
        stakes: int | Fraction,
        most_cells: int = MOST_CELLS,
        wrapped: float = 1e-11,
    ) -> tuple[Fraction, NDArray[np.float64]] | None:
        """Return a step, and the chance that `plays` wagers return each multiple below `stakes`.

        The chances are good to about eight decimals. Totals over three times as large leak in, with
        the weight `wrapped`. Return None if there would be too many steps.
        """
        step = gcd(*self.amounts, *(self.free_spin.amounts if self.free_spin else ()))
        step = step or self.denominator
        cells = -(-stakes * self.denominator // step)
        if cells > most_cells:
            return None
        # Generating functions, on a circle small enough that larger totals do not wrap around.
        size = 1 << (3 * cells).bit_length()
        damping = wrapped ** (np.arange(cells) / size)

        def transform(chances: Chances) -> NDArray[np.complex128]:
            series = np.zeros(cells)
            for amount, chance in chances.items():
                if amount < cells * step:
                    series[amount // step] = chance
            return np.fft.rfft(series * damping, size)

        chances = np.fft.irfft(self.generating(transform) ** plays, size)[:cells] / damping
        return Fraction(step, self.denominator), chances


@dataclass(frozen=True, kw_only=True)
class DrawnReturns(Returns):
    """The odds of a wager whose free spins all go by one draw, such as of their multiplier.

    Its parts pool all the cases. They give the chances of any one spin, but not those of a sum.
    """

    cases: Sequence[tuple[Fraction, Returns]] = field(repr=False)  # each with its chance

    def _moment(self, power: int, chain: Sequence[Fraction]) -> Fraction:
        moments = (p * case._moment(power, case._chain_moments) for p, case in self.cases)
        return sum(moments, Fraction())

    def rescaled(self, zero: int, step: int) -> Returns:
        return one_of([(chance, case.rescaled(zero, step)) for chance, case in self.cases])

    def generating(
        self, transform: Callable[[Chances], NDArray[np.complex128]]
    ) -> NDArray[np.complex128]:
        return np.asarray(sum(float(p) * case.generating(transform) for p, case in self.cases))


def one_of(cases: Sequence[tuple[Fraction, Returns]]) -> Returns:
    """Return the odds of a wager that is one of these, which differ only in their amounts."""
    if len(cases) == 1:
        return cases[0][1]
    pooled = _pooled(cases)
    parts = pooled.plain, pooled.triggering, pooled.free_spin
    return DrawnReturns(pooled.denominator, *parts, cases=cases)


def _pooled(cases: Sequence[tuple[Fraction, Returns]]) -> Returns:
    parts: dict[int, Chances] = {0: {}}
    for share, case in cases:
        for spins, part in case.parts.items():
            own = parts.setdefault(spins, {})
            for amount, chance in part.items():
                own[amount] = own.get(amount, 0) + share * chance
    free = [(share, case.free_spin) for share, case in cases if case.free_spin]
    return Returns(cases[0][1].denominator, parts.pop(0), parts, _pooled(free) if free else None)


def _power_sum(chances: Chances, power: int) -> Fraction:
    return Fraction(sum(chance * amount**power for amount, chance in chances.items()))

"""A value that may be random: whole cents, milliseconds or parts of a share."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from itertools import pairwise
from typing import Self

from casino.core.money import MAX_CENTS
from casino.core.records import inlined, portable
from casino.core.streams import below, unit_interval, word_limits

SIGMA_STEPS = 10**9  # sigma is rounded to nine decimals


class Distribution(IntEnum):
    FIXED, UNIFORM, EXPONENTIAL, LOGNORMAL, CHOICE = range(5)


FIXED, UNIFORM, EXPONENTIAL, LOGNORMAL, CHOICE = Distribution


@dataclass(frozen=True, slots=True)
class RandomValue:
    distribution: Distribution
    amount: int = 0  # the fixed value, the lowest uniform one, the mean or the median
    count: int = 1  # of uniform values
    step: int = 0  # between them
    sigma: float = 0.0
    options: Sequence[int] = ()
    limits: Sequence[int] = ()  # the options' `word_limits`

    @classmethod
    def fixed(cls, value: int) -> Self:
        return cls(FIXED, value)

    @classmethod
    def uniform(cls, low: int, high: int, step: int = 1) -> Self:
        return cls.fixed(low) if low == high else cls(UNIFORM, low, (high - low) // step + 1, step)

    @classmethod
    def exponential(cls, mean: int) -> Self:
        return cls(EXPONENTIAL, mean) if mean else cls.fixed(0)

    @classmethod
    def lognormal(cls, median: int, sigma: Fraction) -> Self:
        if not median or not sigma:
            return cls.fixed(median)
        return cls(LOGNORMAL, median, sigma=round(sigma * SIGMA_STEPS) / SIGMA_STEPS)

    @classmethod
    def choice(cls, weights: Mapping[int, Fraction]) -> Self:
        if len(weights) == 1:
            return cls.fixed(*weights)
        limits = word_limits(list(weights.values())).tolist()
        return cls(CHOICE, options=tuple(weights), limits=tuple(limits))

    @property
    def is_fixed(self) -> bool:
        return self.distribution == FIXED

    @property
    def span(self) -> tuple[int, int]:
        """Return the least and the most that a draw can be."""
        if self.distribution in (FIXED, UNIFORM):
            return self.amount, self.amount + (self.count - 1) * self.step
        return (min(self.options), max(self.options)) if self.options else (1, MAX_CENTS)

    @property
    def typical(self) -> int:
        return self.amount if self.distribution in (EXPONENTIAL, LOGNORMAL) else sum(self.span) // 2

    def chances(self, most: int) -> dict[int, float] | None:
        """Return the chance of each value, or None if there are more than `most` values."""
        if self.distribution in (FIXED, UNIFORM) and self.count <= most:
            return {self.amount + at * self.step: 1 / self.count for at in range(self.count)}
        if self.distribution == CHOICE:
            shares = ((high - low) / 2**64 for low, high in pairwise([-(2**63) - 1, *self.limits]))
            return dict(zip(self.options, shares, strict=True))
        return None


@inlined
def draw(value: RandomValue, word: int) -> int:
    if value.distribution == UNIFORM:
        return value.amount + below(word, value.count) * value.step
    return value.amount if value.distribution == FIXED else _draw_unevenly(value, word)


@portable
def _draw_unevenly(value: RandomValue, word: int) -> int:
    if value.distribution == CHOICE:
        at = 0
        while word > value.limits[at]:
            at += 1
        return value.options[at]
    if value.distribution == EXPONENTIAL:
        factor = -math.log(unit_interval(word))
    else:  # Box-Muller, on the two halves of the word
        radius = math.sqrt(-2 * math.log(((word >> 32 & 0xFFFF_FFFF) + 0.5) / 2**32))
        angle = 2 * math.pi * (word & 0xFFFF_FFFF) / 2**32
        factor = math.exp(value.sigma * radius * math.cos(angle))
    return max(1, int(min(value.amount * factor + 0.5, float(MAX_CENTS))))

"""A value that may be random, as a flat tuple of integers that both engines can draw from."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Self

from casino.core.money import MAX_CENTS
from casino.core.portable import Ints, portable
from casino.core.streams import below, unit_interval, word_limits

FIXED, UNIFORM, EXPONENTIAL, LOGNORMAL, CHOICE = range(5)
SIGMA_SCALE = 10**9


class RandomValue(tuple[int, ...]):
    """Whole cents, milliseconds or parts of a share: a kind, then that kind's parameters."""

    @classmethod
    def fixed(cls, value: int) -> Self:
        return cls((FIXED, value))

    @classmethod
    def uniform(cls, low: int, high: int, step: int = 1) -> Self:
        return (
            cls.fixed(low) if low == high else cls((UNIFORM, low, (high - low) // step + 1, step))
        )

    @classmethod
    def exponential(cls, mean: int) -> Self:
        return cls((EXPONENTIAL, mean)) if mean else cls.fixed(0)

    @classmethod
    def lognormal(cls, median: int, sigma: Fraction) -> Self:
        if not median or not sigma:
            return cls.fixed(median)
        return cls((LOGNORMAL, median, round(sigma * SIGMA_SCALE)))

    @classmethod
    def choice(cls, weights: Mapping[int, Fraction]) -> Self:
        if len(weights) == 1:
            return cls.fixed(*weights)
        pairs = zip(word_limits(list(weights.values())).tolist(), weights, strict=True)
        return cls((CHOICE, *(part for pair in pairs for part in pair)))

    @property
    def is_fixed(self) -> bool:
        return self[0] == FIXED

    @property
    def span(self) -> tuple[int, int]:
        """The least and the most that a draw can be."""
        if self[0] == UNIFORM:
            return self[1], self[1] + (self[2] - 1) * self[3]
        if self[0] == CHOICE:
            return min(self[2::2]), max(self[2::2])
        return (self[1], self[1]) if self.is_fixed else (1, MAX_CENTS)

    @property
    def typical(self) -> int:
        return self[1] if self[0] in (EXPONENTIAL, LOGNORMAL) else sum(self.span) // 2

    def chances(self, most: int) -> dict[int, float] | None:
        """The chance of each value, if there are at most `most` values."""
        if self[0] == UNIFORM and self[2] <= most:
            return {self[1] + at * self[3]: 1 / self[2] for at in range(self[2])}
        if self[0] == CHOICE:
            edges = [-(2**63) - 1, *self[1::2]]
            return {
                value: (edges[at + 1] - edges[at]) / 2**64 for at, value in enumerate(self[2::2])
            }
        return {self[1]: 1.0} if self.is_fixed else None


@portable
def draw(value: Ints, word: int) -> int:
    kind = value[0]
    if kind == FIXED:
        return value[1]
    if kind == UNIFORM:
        return value[1] + below(word, value[2]) * value[3]
    if kind == CHOICE:
        at = 1
        while word > value[at]:
            at += 2
        return value[at + 1]
    if kind == EXPONENTIAL:
        factor = -math.log(unit_interval(word))
    else:  # Box-Muller, on the two halves of the word
        radius = math.sqrt(-2 * math.log(((word >> 32 & 0xFFFF_FFFF) + 0.5) / 2**32))
        angle = 2 * math.pi * (word & 0xFFFF_FFFF) / 2**32
        factor = math.exp(value[2] / SIGMA_SCALE * radius * math.cos(angle))
    return max(1, int(min(value[1] * factor + 0.5, float(MAX_CENTS))))

"""Figures that are not exact fractions."""

from fractions import Fraction


class Approximation(Fraction):
    """A figure that was worked out in floating point, and so is written as a decimal."""

    def __str__(self) -> str:
        return f"{float(self):.12f}"


def approximate(value: float | Fraction) -> Approximation:
    return Approximation(round(value * 10**12), 10**12)


def complement(value: Fraction) -> Fraction:
    return approximate(1 - value) if isinstance(value, Approximation) else 1 - value

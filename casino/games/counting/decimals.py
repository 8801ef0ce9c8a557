"""Figures that are not exact fractions."""

from fractions import Fraction


class Decimal(Fraction):
    """A figure that was worked out in floating point, and so is written as a decimal."""

    def __str__(self) -> str:
        return f"{float(self):.12f}"


def decimal(value: float | Fraction) -> Decimal:
    return Decimal(round(value * 10**12), 10**12)


def complement(value: Fraction) -> Fraction:
    return decimal(1 - value) if isinstance(value, Decimal) else 1 - value

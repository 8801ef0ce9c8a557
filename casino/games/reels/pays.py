"""Pays as a machine's file gives them."""

from collections.abc import Iterable
from fractions import Fraction
from math import lcm

from casino.core.errors import quote
from casino.reading import limits, values

MOST_CREDITS = 10**12


def pay(text: str) -> Fraction:
    values.refuse_thousands_point(text, r"\d\d0")
    amount = values.decimal(text, "a pay, such as 25 or 0.4")
    if amount > MOST_CREDITS:
        raise ValueError(f"{quote(text)} is too large: the limit is {MOST_CREDITS:,}")
    if 10**limits.PAY_DECIMALS % amount.denominator:
        raise ValueError(f"{quote(text)} is too fine: the limit is {limits.PAY_DECIMALS} decimals")
    return amount


def parts_for(credits: Iterable[Fraction]) -> int:
    """Return the parts into which a credit must be split for all these to be whole."""
    return lcm(*(amount.denominator for amount in credits))

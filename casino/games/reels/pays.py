"""Reads pays in the finest parts of a credit, and finds the coarsest parts that serve as well."""

from collections.abc import Iterable
from math import gcd

from casino.core.errors import quote
from casino.reading import limits, values

MOST_CREDITS = 10**12
FINEST_PARTS: int = 10**limits.PAY_DECIMALS


def pay(text: str) -> int:
    values.refuse_thousands_point(text, r"\d\d0")
    amount = values.decimal(text, "a pay, such as 25 or 0.4")
    if amount > MOST_CREDITS:
        raise ValueError(f"{quote(text)} is too large: the limit is {MOST_CREDITS:,}")
    if FINEST_PARTS % amount.denominator:
        raise ValueError(f"{quote(text)} is too fine: the limit is {limits.PAY_DECIMALS} decimals")
    return int(amount * FINEST_PARTS)


def common_step(pays: Iterable[int]) -> int:
    """Return the largest number of finest parts that divides a credit and all these pays."""
    return gcd(FINEST_PARTS, *pays)

"""Estimates as people read them: two digits, so that none looks exact."""

from collections.abc import Sequence

COUNTS = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"), (1, ""))
SIZES = ((1e15, "PB"), (1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB"))
TIMES = ((365.25 * 86_400, "years"), (86_400, "days"), (3600, "h"), (60, "min"), (1, "s"))


def count(amount: float) -> str:
    return _in_units(round(amount), COUNTS, 1)


def size(byte_count: float) -> str:
    return _in_units(max(byte_count, 1000), SIZES, 1)


def time(seconds: float) -> str:
    return _in_units(max(round(seconds), 1), TIMES, 2)


def _in_units(amount: float, units: Sequence[tuple[float, str]], least: int) -> str:
    """Show an amount in the largest unit of which it has at least `least`."""
    unit, name = next((u for u in units if _two_digits(amount / u[0]) >= least), units[-1])
    return f"{_two_digits(amount / unit):,.1f}".removesuffix(".0") + f" {name}".rstrip()


def _two_digits(amount: float) -> float:
    return float(f"{amount:.2g}")

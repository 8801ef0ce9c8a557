"""Spells fitted numbers as a person would round them."""

from collections.abc import Mapping
from math import floor, log10

from casino.wording.amounts import number


def rounded(value: float) -> str:
    """Return a positive number to within about 1%, as in 7.3, 12.6, 48 or 1250."""
    return digits(round(value, 1 - floor(log10(value / 4))))


def digits(value: float) -> str:
    """Return a number without the commas at which YAML and CSV would split it."""
    return number(value).replace(",", "")


def lognormal(median: float, sigma: float, unit: str) -> object:
    text = rounded(median) + unit
    return {"lognormal": {"median": text, "sigma": digits(sigma)}} if sigma else text


def percentages(shares: Mapping[str, float]) -> dict[str, str]:
    """Return shares that add up to 100%, without any that round to nothing."""
    parts = {name: round(100 * share, 0 if share >= 0.1 else 1) for name, share in shares.items()}
    parts[max(parts, key=parts.__getitem__)] += 100 - sum(parts.values())
    return {name: f"{digits(part)}%" for name, part in parts.items() if part}


def stake_step(cents: float) -> int:
    """Return the step between the round stakes of about this size."""
    if cents >= 10_000:
        return int(10 ** (floor(log10(cents)) - 1))
    if cents >= 2000:
        return 500
    return 100 if cents >= 100 else 5


def round_stake(cents: float) -> int:
    step = stake_step(cents)
    return max(round(cents / step), 1) * step

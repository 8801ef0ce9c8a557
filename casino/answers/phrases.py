"""Estimates as people read them."""

from collections.abc import Callable, Iterable
from math import isnan, nan

from casino.analysis.estimates import Estimate
from casino.analysis.summary import Summary
from casino.wording.amounts import dollars, percent

Format = Callable[[float], str]
NOT_GIVEN = "n/a"
CUT_OFF = "more than the bankroll"


def share(value: float) -> str:
    return percent(value, 1)


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 or value == round(value) else f"{value:,.1f}"


def in_a_row(words: Iterable[str], most: int) -> str:
    """Return a phrase such as "a, b and c". After the first `most`, any several are counted."""
    *others, last = words
    if len(others) > most:
        others, last = others[:most], f"{len(others) - most + 1:,} more"
    return f"{', '.join(others)} and {last}" if others else last


def ranged(estimate: Estimate, show: Format = dollars) -> str:
    value, low, high = estimate
    if isnan(value):
        return NOT_GIVEN
    if not estimate.has_interval or (low <= high and show(low) == show(high)):
        return show(value)
    if isnan(low):
        return f"{show(value)} ({show(high)} or less)"
    if isnan(high):
        return f"{show(value)} ({show(low)} or more)"
    return f"{show(value)} ({show(low)} to {show(high)})"


def settled(seen: Estimate, summary: Summary) -> Estimate:
    """Return the mean that was seen, or NaN if it is a batch's and no interval holds for it."""
    return seen if seen.has_interval or summary.replications == 1 else Estimate(nan)


def is_unsettled(summary: Summary) -> bool:
    """Return whether the mean win that was seen may be far from the true one."""
    return summary.replications > 1 and bool(summary.rare_outcomes)


def share_of(estimate: Estimate, whole: str) -> str:
    """Put a share of `whole`, such as "5,400 visits", in words. None seen is not called 0%."""
    if estimate.value == 0:
        return f"none in {whole}"
    if estimate.value == 1:
        return "the only one" if whole.startswith("1 ") else f"all {whole}"
    return ranged(estimate, share)


def share_of_periods(estimate: Estimate, summary: Summary) -> str:
    return share_of(estimate, summary.period.counted(summary.replications))

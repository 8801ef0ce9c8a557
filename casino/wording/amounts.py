"""Money, shares and times as people read them."""

import math
from fractions import Fraction

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def dollars(cents: float) -> str:
    """Show an amount, in whole dollars from $1,000 up and wherever there are no cents."""
    if not math.isfinite(cents):
        return "n/a"
    size = abs(round(cents))
    whole = size >= 100_000 or size % 100 == 0
    text = f"${(size + 50) // 100:,}" if whole else f"${size / 100:,.2f}"
    return "-" + text if cents < 0 and size else text


def exact_dollars(cents: int | Fraction) -> str:
    """Show an amount to the cent, however large it is."""
    whole, rest = divmod(abs(round(cents)), 100)
    text = f"${whole:,}.{rest:02d}" if rest else f"${whole:,}"
    return "-" + text if cents < 0 else text


def percent(share: float | Fraction, digits: int = 2) -> str:
    """Show a percentage, never rounding a small share to 0% or a large one to 100%."""
    value = float(share) * 100
    if not math.isfinite(value):
        return "n/a"
    gap = min(abs(value), abs(100 - value))
    if 0 < value < 1e-7:
        return f"{value:.1e}%"
    if 1e-7 <= gap < 10**-digits:
        digits = 1 - math.floor(math.log10(gap))
    return f"{value:,.{digits}f}%"


def stated_percent(share: float) -> str:
    """Show a percentage that somebody chose, with just the digits that it has."""
    return f"{share * 100:.10g}%"


def one_in(chance: float | Fraction) -> str:
    if not chance:
        return "never"
    odds = float(1 / chance)
    return f"1 in {odds:,.0f}" if odds >= 1000 else f"1 in {odds:.4g}"


def number(value: float | Fraction) -> str:
    return f"{float(value):,.4f}".rstrip("0").rstrip(".")


def short_fraction(value: Fraction) -> str:
    """Return the fraction, or nothing if it is too long for a table."""
    return str(value) if len(str(value)) <= 13 else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def duration(ms: float) -> str:
    if not math.isfinite(ms):
        return "n/a"
    if ms < 60_000:
        return f"{ms / 1000:.3g} s"
    return f"{ms / 60_000:.1f} min" if ms < 7_200_000 else f"{ms / 3_600_000:,.1f} h"


def clock(ms: int) -> str:
    return f"{ms // 3_600_000 % 24:02d}:{ms // 60_000 % 60:02d}"


def exact_clock(ms: int) -> str:
    """Show a time of day, with the seconds if there are any."""
    seconds = ms // 1000 % 60
    return f"{clock(ms)}:{seconds:02d}" if seconds else clock(ms)


def weekday(week_ms: int) -> str:
    """Name the day of a time that is counted from Monday at 00:00."""
    return WEEKDAYS[week_ms // 86_400_000 % 7]

"""The spellings of numbers, money, chances, pays and times. Each parser raises ValueError."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from casino.core.errors import quote
from casino.core.money import MAX_CENTS
from casino.core.names import fold
from casino.reading import limits
from casino.wording.amounts import dollars

Number = TypeVar("Number", int, Fraction)
MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
WEEK_MS = 7 * DAY_MS
HOURS_A_WEEK = WEEK_MS // HOUR_MS
UNITS_MS = {
    "ms": 1,
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1000),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], MINUTE_MS),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], HOUR_MS),
    **dict.fromkeys(["d", "day", "days"], DAY_MS),
}
NUMBER = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[, '])\d{3}(?:(?P=mark)\d{3})*|\d+(?:_\d+)*)?"
    r"(?:\.(?P<decimals>\d*))?(?:e(?P<exponent>[+-]?\d+))?",
    re.ASCII,
)


def _plain(text: str) -> str:
    if len(text) > 3 * limits.NUMBER_DIGITS:
        raise ValueError(f"{quote(text)} is too long: the limit is {limits.NUMBER_DIGITS} digits")
    return " ".join(fold(text).replace("\u2212", "-").split())


def decimal(text: str, expected: str = "a number") -> Fraction:
    """Return a number that is not negative, exactly as it is written."""
    plain = _plain(text).removeprefix("+")
    match = NUMBER.fullmatch(plain.removeprefix("-"))
    if not match or not (match["whole"] or match["decimals"]):
        hint = "; write decimals with a point" if re.search(r"\d,\d", plain) else ""
        raise ValueError(f"{quote(text)} is not {expected}{hint}")
    if plain.startswith("-"):
        raise ValueError(f"{quote(text)} is negative")
    decimals, exponent = match["decimals"] or "", int(match["exponent"] or 0)
    digits = re.sub(r"\D", "", match["whole"] or "") + decimals
    if max(len(digits), abs(exponent)) > limits.NUMBER_DIGITS:
        size = "too small" if exponent < 0 else "too large"
        raise ValueError(f"{quote(text)} is {size}: the limit is {limits.NUMBER_DIGITS} digits")
    return int(digits) * Fraction(10) ** (exponent - len(decimals))


def refuse_thousands_point(text: str, decimals: str = r"\d00") -> None:
    """Raise ValueError for text such as 2.500, which in much of the world means 2,500."""
    if re.fullmatch(rf"[1-9]\d{{0,2}}\.{decimals}", text := text.strip()):
        raise ValueError(
            f"{quote(text)} is ambiguous: write {text.replace('.', '')} or {float(text):g}"
        )


def whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        refuse_thousands_point(text)
        value = decimal(text, "a whole number")
        if value.denominator != 1:
            raise ValueError(f"{quote(text)} is not a whole number")
        if value > most:
            raise ValueError(f"{quote(text)} is too large: the limit is {most:,}")
        if value < least:
            raise ValueError(f"{quote(text)} is too small: the least is {least:,}")
        return int(value)

    return parse


seed = whole(0, 10**limits.NUMBER_DIGITS - 1)


def money(text: str) -> int:
    """Return an amount of dollars in cents."""
    bare = re.sub(r"^(-?)\$ ?| ?\$$", r"\1", _plain(text))
    refuse_thousands_point(bare, r"\d\d0")
    cents = decimal(bare, "an amount of money, such as 100, 19.99 or $5,000") * 100
    if cents.denominator != 1:
        raise ValueError(f"{quote(text)} has a fraction of a cent")
    if cents > MAX_CENTS:
        raise ValueError(f"{quote(text)} is too large: the limit is {dollars(MAX_CENTS)}")
    return int(cents)


def ratio(text: str, expected: str = "a number, such as 3, 0.09, 9% or 1/37") -> Fraction:
    plain = _plain(text)
    if plain.endswith("%"):
        return decimal(plain[:-1], expected) / 100
    if len(sides := re.split(r"/| in ", plain, maxsplit=1)) == 1:
        return decimal(plain, expected)
    top, bottom = (decimal(side, expected) for side in sides)
    for side in sides:
        refuse_thousands_point(side)
    if not bottom:
        raise ValueError(f"{quote(text)} divides by zero")
    return top / bottom


def probability(text: str) -> Fraction:
    value = ratio(text, "a probability or share, such as 0.09, 9%, 1/37 or 1 in 50000")
    if value > 1:
        raise ValueError(f"{quote(text)} is above 1; for a percentage, add the % sign")
    return value


def signed(parse: Callable[[str], Number]) -> Callable[[str], Number]:
    """Return a parser like `parse` that also takes a minus sign."""
    return lambda text: -parse(text[1:]) if text.startswith("-") else parse(text)


def payback(text: str) -> Fraction:
    """Read a game's return, which may be above 100%."""
    share = ratio(text, "a return, such as 92%")
    if share > 1 and not re.search("[%/]", text):
        raise ValueError(f"{quote(text)} is ambiguous as a return; write it with a % sign")
    return share


def pays(text: str) -> Fraction:
    """Return what comes back for each unit staked, the stake included."""
    plain = _plain(text)
    if plain in ("push", "lose"):
        return Fraction(1 if plain == "push" else 0)
    match = re.fullmatch(r"(.+?)[ -]?(to|:|for)[ -]?(.+)", plain)
    if not match:
        ratio(plain, "pays, such as '35 to 1', '36 for 1', 'push' or 'lose'")
        raise ValueError(
            f"the bare number {quote(text)} is ambiguous as pays: write '{plain} to 1' if the "
            f"stake comes back as well, or '{plain} for 1' if it is included"
        )
    refuse_thousands_point(match[1])
    amount, per = ratio(match[1]), decimal(match[3])
    if not per:
        raise ValueError(f"{quote(text)} divides by zero")
    return amount / per if match[2] == "for" else amount / per + 1


def duration(text: str) -> int:
    """Return a duration to the nearest millisecond."""
    plain = _plain(text)
    if plain == "0":
        return 0
    parts = re.findall(r"([\d.,_]+(?:e[+-]?\d+)?) ?([a-z]+) ?", plain)
    written = "".join(amount + unit for amount, unit in parts)
    if not parts or written != plain.replace(" ", "") or any(u not in UNITS_MS for _, u in parts):
        raise ValueError(
            f"{quote(text)} is not a duration with a unit, such as 6s, 45min, 8h, 2d or 1h30min"
        )
    exact = sum(decimal(amount) * UNITS_MS[unit] for amount, unit in parts)
    if 0 < exact < 1:
        raise ValueError(f"{quote(text)} is shorter than the clock's step of 1ms")
    if exact > limits.DURATION_MS:
        raise ValueError(f"{quote(text)} is too long: the limit is 100 years")
    return round(exact)


def clock(text: str) -> int:
    """Return a time of day in milliseconds after midnight."""
    match = re.fullmatch(r"(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?([ap]m)?", _plain(text), re.ASCII)
    if match and (1 <= int(match[1]) <= 12 if match[4] else match[2]):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if half := match[4]:
            hour = hour % 12 + (12 if half == "pm" else 0)
        if (ms := hour * HOUR_MS + minute * MINUTE_MS + second * 1000) <= DAY_MS:
            return ms % DAY_MS
    raise ValueError(f"{quote(text)} is not a time of day, such as 18:00")


def rate(text: str) -> Fraction:
    """Return a rate in events per millisecond."""
    plain = _plain(text)
    if plain == "0":
        return Fraction(0)
    match = re.fullmatch(r"(.+?) ?(?:/|per) ?(.+)", plain)
    is_rate = (
        match and re.search(r"\d", match[1]) and (match[2] in UNITS_MS or match[2][0].isdigit())
    )
    if not match or not is_rate or not (period := UNITS_MS.get(match[2]) or duration(match[2])):
        raise ValueError(f"{quote(text)} is not a rate, such as 40/h")
    return decimal(match[1]) / period


def boolean(text: str) -> bool:
    plain = _plain(text)
    if plain not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError(f"{quote(text)} is not true or false")
    return plain in ("true", "yes", "on")


def name(text: str) -> str:
    if (
        not text.strip()
        or len(text) > limits.NAME_LENGTH
        or re.search("[\x00-\x1f\x7f-\x9f]", text)
    ):
        raise ValueError(
            f"{quote(text)} is not a name: use 1 to {limits.NAME_LENGTH} characters on one line"
        )
    return text.strip()

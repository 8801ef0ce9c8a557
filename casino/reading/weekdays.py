"""The spellings of weekdays, and of times that may name them. Each parser raises ValueError."""

import re
from typing import NamedTuple

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.reading import values
from casino.wording.amounts import WEEKDAYS

WEEKDAY = r"(?:(?:mon|tues?|wed(?:s|nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?)\b\.?"
RANGE, LIST = r" ?(?:[-\u2013\u2014]|\bto\b) ?", r" ?(?:[,&/+]|\band\b) ?"
DAYS = rf"{WEEKDAY}(?:(?:{RANGE}|{LIST}){WEEKDAY})*"


class Moment(NamedTuple):
    days: tuple[int, ...]  # Monday is 0. With none, it is every day
    clock_ms: int


def weekday(text: str) -> int:
    if not re.fullmatch(WEEKDAY, fold(text)):
        raise ValueError(f"unknown weekday {quote(text)}; {suggest(text[:3], WEEKDAYS)}")
    return WEEKDAYS.index(fold(text)[:3].title())


def days(text: str) -> tuple[int, ...]:
    """Read days such as `Fri`, `Mon-Thu` or `Tue, Sat-Sun`. A range may run past Sunday."""
    found: list[int] = []
    for part in re.split(LIST, text.strip(), flags=re.IGNORECASE):
        ends = list(map(weekday, re.split(RANGE, part, maxsplit=1, flags=re.IGNORECASE)))
        found += [(ends[0] + later) % 7 for later in range((ends[-1] - ends[0]) % 7 + 1)]
    return tuple(dict.fromkeys(found))


def moment(text: str) -> Moment:
    """Read a time such as `18:00`, `Fri 6pm` or `Mon-Thu 10:00`."""
    named, time = re.split(r"(?=\d)|$", text.strip(), maxsplit=1)
    if not re.search(r"[^\W\d]", named) or (not time and not re.fullmatch(DAYS, fold(named))):
        return Moment((), values.clock(text))
    if not time:
        raise ValueError(f"{quote(text)} needs a time of day too, as in {named} 18:00")
    clock_ms, days_later = values.clock(time), 1 if time.startswith("24") else 0
    return Moment(tuple((day + days_later) % 7 for day in days(named.strip(" ,"))), clock_ms)

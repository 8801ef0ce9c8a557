"""The spellings of times, days and dates in a sheet."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import values, weekdays
from casino.reading.sheets import SheetCell
from casino.reading.values import DAY_MS
from casino.reading.weekdays import DAYS, WEEKDAY

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
# "2025-05-03", "3 may 25", "03/05/2025" or "may 3, 2025".
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]{MONTH}[-/. ]\d{{2,4}}"
    rf"|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})"
)
DAY = rf"((?:{WEEKDAY},? ?)?{DATE}|{DAYS})"  # "sat 2025-05-03", "2025-05-03" or "mon-fri"
LEADING_DAY = re.compile(rf"{DAY}(?:,? |t|$)")
WHOLE_DAY = re.compile(rf"{DAY}(?:(?<=\d) 00:00:00)?")  # a workbook may give a date as its midnight
NUMERIC_DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y")
WORDED_DATES = ("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
EVERY_DAY = ("", "daily", "every day", "all", "all days")
# "19:00z", "7:00 pm est" or "19:00+01". After a minus, only seconds tell an offset from a range.
ZONE = re.compile(
    r":\d\d(\.\d+)?( ?[ap]m)? ?(z|(utc|gmt|[ecmp][sd]t|ces?t|bst)\b.*|\+\d\d?(:?\d\d)?)$"
    r"|:\d\d:\d\d(\.\d+)?-(0\d|1[0-2]):?\d\d$"
)
HAS_ZONE = "has a time zone or UTC offset; give the floor's local time without one"


class UnusableTime(ValueError):
    """The text is a time, but does not say which on the floor's clock."""


class RowPeriod(NamedTuple):
    """A row's time, counted from the midnight that begins its day. It may run into the next day."""

    day: str  # as written
    start_ms: int
    end_ms: int | None


class RowDay(NamedTuple):
    weekdays: tuple[int, ...]  # with none, it is every day
    date: date | None = None


def parse_period(text: str, bare_hours: bool = False) -> RowPeriod:
    """Read a time such as `19:00`, `7PM-8PM` or `2024-05-03 19:00`, or `19` if `bare_hours`."""
    plain = " ".join(text.casefold().split())
    day = LEADING_DAY.match(plain)
    try:
        start_ms, end_ms = _clocks(plain[day.end() :] if day else plain, bare_hours)
    except UnusableTime as error:
        raise UnusableTime(f"{quote(text)} {error}") from None
    except ValueError:
        if misspelt := re.fullmatch(r"([a-z]{3,9}) \d\d?:\d\d", plain):
            weekdays.weekday(misspelt[1])
        raise ValueError(f"{quote(text)} is not a time of day, such as 18:00") from None
    return RowPeriod(day[1] if day else "", start_ms, end_ms)


@lru_cache(maxsize=4096)  # a year of rows has only a day's times
def _clocks(text: str, bare_hours: bool) -> tuple[int, int | None]:
    if ZONE.search(text):
        raise UnusableTime(HAS_ZONE)
    ends = re.split(weekdays.RANGE, re.sub(r"([ap])\.m\.?", r"\1m", text), maxsplit=1)
    if len(ends) == 1:
        return _clock(ends[0], bare_hours), None
    start, end = ends
    end_ms = _clock(end, bare_hours)
    if start.endswith("m") or not end.endswith("m"):
        return _clock(start, bare_hours), end_ms
    start_ms = _clock(start + end[-2:], bare_hours)  # in "7-8pm", the start is PM too
    if start_ms > end_ms:
        raise UnusableTime("crosses noon or midnight, so both ends need AM or PM")
    return start_ms, end_ms


def _clock(text: str, bare_hours: bool) -> int:
    """Read one time of day, whose hours may count on past midnight, as in 25:00."""
    if bare_hours:
        text = re.sub(r"^(\d+)(\.0+| ?h)?$", r"\1:00", text)  # "19", "19.0" or "19h"
    text = re.sub(r"(:\d\d:\d\d)\.0+$", r"\1", text)  # "19:00:00.000"
    if late := re.fullmatch(r"(2[4-9]|3\d)(:[\d:]+)", text):
        return DAY_MS + values.clock(f"{int(late[1]) - 24}{late[2]}")
    return values.clock(text)


def is_time(cell: SheetCell) -> bool:
    try:
        parse_period(cell.value)
    except ValueError as error:
        return isinstance(error, UnusableTime)
    return True


def read_days(labels: dict[str, SheetCell]) -> list[dict[str, RowDay]]:
    """Return each meaning that the labels can have together: 03/05 may be in March or May."""
    meanings: list[dict[str, RowDay]] = []
    most_read = 0
    for date_format in NUMERIC_DATES + WORDED_DATES:
        days = {}
        try:
            for text in labels:
                days[text] = _day(text, date_format)
        except ValueError:
            most_read = max(most_read, len(days))
            continue
        if days not in meanings:
            meanings.append(days)
    if meanings:
        return meanings
    text, cell = list(labels.items())[most_read]  # the first that the best format fails on
    if not re.search(DATE, text):
        replace(cell, value=text).read(weekdays.days)  # which says what is wrong with the weekday
    raise cell.error(f"{quote(text)} is no date like those before it; write it as 2025-05-03")


def _day(text: str, date_format: str) -> RowDay:
    if not re.search(DATE, text):
        return RowDay(() if text in EVERY_DAY else weekdays.days(text))
    name, digits, _ = re.split(f"({DATE})", text, maxsplit=1)
    day = datetime.strptime(re.sub("[-/., ]+", " ", digits), date_format).date()
    if name and weekdays.weekday(name.strip(" ,")) != day.weekday():
        raise ValueError("the date is on another weekday")
    if "." in digits and date_format.startswith("%m"):
        raise ValueError("a date with points has the day first")
    return RowDay((day.weekday(),), day)

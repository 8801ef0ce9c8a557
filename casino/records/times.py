"""Reads an export's dates and times, as seconds on the floor's clock from the start of 1970."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from math import inf
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from casino.core.errors import quote
from casino.reading.sheets import words
from casino.reading.weekdays import WEEKDAY
from casino.records.cells import ExportColumn
from casino.records.stated import DAY_S, HOUR_S, MONTHLY, StatedExport, TimeRange
from casino.scenario.sheet_times import WORDED_DATES, parse_period

EPOCH = date(1970, 1, 1)
PARTS = (
    r"(?s)^(?P<day>.*?)(?:(?:^|[ ,t]+)(?P<clock>\d\d?:\d\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>z|[a-z]{3,4}|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?)?)?$"
)
CLEAR_DATES = ("%Y %m %d", *WORDED_DATES, "%d %B %y")
MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%b %y")
ORDERS = {"day_first": ("%d %m %Y", "%d %m %y"), "month_first": ("%m %d %Y", "%m %d %y")}
NEEDS_ORDER = r"^(\pL+,? )?\d\d?[-/. ]+\d\d?[-/. ]+\d{2,4}$"
SERIAL_DATE = re.compile(r"[3-6]\d{4}([.,]\d+)?")  # days since 1900, from 1982 to 2091
GAMING_DAY = re.compile(r"\b(gaming|business|audit|trading|accounting)\b")


class ExportTimes(NamedTuple):
    """The time of each row, which is NaN where a cell is empty."""

    days: np.ndarray  # the midnight of the date, as it is written
    clocks: np.ndarray  # the time after that midnight
    universal: np.ndarray | None  # in UTC, if the cells give their offsets
    has_clock: bool

    @property
    def seconds(self) -> np.ndarray:
        return self.days + self.clocks


def _date(text: str, formats: Sequence[str]) -> date | None:
    text = re.sub(rf"^{WEEKDAY}\b|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b", "", text.casefold())
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub("[-/., ]+", " ", text).strip())
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(text, each).date()
    return None


def parse_day(text: str) -> date:
    """Read a date that an option or a key gives, which must show its order by itself."""
    if not (day := _date(text.removesuffix(" 00:00:00"), CLEAR_DATES)):
        raise ValueError(f"{quote(text)} is not a date such as 2025-05-03 or 3 May 2025")
    return day


def parse_zone(text: str) -> ZoneInfo:
    try:
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{quote(text)} is not a time zone, such as America/Chicago") from None


def _midnight(day: date) -> int:
    return (day - EPOCH).days * DAY_S


def day_of(seconds: float) -> date:
    return EPOCH + timedelta(days=float(seconds) // DAY_S)


def as_datetimes(seconds: np.ndarray) -> np.ndarray:
    """Return times as NumPy's, in which NaN becomes NaT."""
    return np.round(seconds).astype("timedelta64[s]") + np.datetime64(0, "s")


def whole_days(first: date | None, last: date | None, day_starts_s: int) -> TimeRange:
    """Return the time from the start of one day to the end of another."""
    start_s = _midnight(first) + day_starts_s if first else -inf
    return TimeRange(start_s, _midnight(last) + DAY_S + day_starts_s if last else inf)


def read_times(export: StatedExport, *columns: list[ExportColumn]) -> list[ExportTimes]:
    """Read each time, from one column or from a date and a clock. All dates have one order."""
    parts = [_parts(each[0]) for each in columns]
    formats = [*CLEAR_DATES, *ORDERS[_order(export, [each["day"] for each in parts])]]
    if export.period_s == MONTHLY:
        formats += MONTHS

    def midnight(text: str) -> float:
        if SERIAL_DATE.fullmatch(text):
            raise ValueError(
                "has a number that looks like a spreadsheet's serial date. Format the column as "
                "dates, such as 2025-05-03 18:00, and export it again"
            )
        if not (day := _date(text, formats)) or not 1800 < day.year < 2200:
            raise ValueError(
                "has a cell that is no date or time like the others; write it as 2025-05-03 18:00"
            )
        return _midnight(day)

    found = []
    for part, (first, *others) in zip(parts, columns, strict=True):
        days = part["day"].read(midnight)
        if others:
            clocks = _separate_clocks(export, first, others[0])
            found.append(ExportTimes(days, clocks, None, has_clock=True))
        else:
            found.append(_with_own_clocks(export, days, part))
    return found


def _parts(column: ExportColumn) -> dict[str, ExportColumn]:
    """Split a column into parts that each have few distinct texts, however many rows there are."""
    plain = pc.replace_substring_regex(pc.utf8_lower(column.texts), "[\xa0\u202f ]+", " ")
    split = pc.extract_regex(plain, PARTS)
    texts = {name: split.field(name) for name in ("day", "second", "zone")}
    texts["clock"] = pc.binary_join_element_wise(split.field("clock"), split.field("half"), "")
    return {name: column.rewritten(each) for name, each in texts.items()}


def _order(export: StatedExport, columns: list[ExportColumn]) -> str:
    """Return whether the day or the month comes first. Refuse dates that leave it open."""
    columns = [column for column in columns if column.matches(NEEDS_ORDER).any()]
    if export.dates or not columns:
        return export.dates or "day_first"
    settle = export.to_write("dates: day_first", "dates: month_first")
    for column in columns:
        # A spreadsheet turns the dates that it can into its own, and may swap their day and month.
        if (is_own := column.matches(r"^\d{4}-")).any():
            cause = "mixes two ways of writing dates, so days and months may have been swapped"
            raise column.error(is_own[column.codes], f"{cause}. If they were not, {settle}")
    texts = [text for c in columns for text in c.texts.filter(c.matches(NEEDS_ORDER)).to_pylist()]
    if all("." in text for text in texts):
        return "day_first"
    read = {order: [_date(text, formats) for text in texts] for order, formats in ORDERS.items()}
    faults = {order: days.count(None) for order, days in read.items()}
    if not any(faults.values()) and read["day_first"] != read["month_first"]:
        text, one, other = next(
            each for each in zip(texts, *read.values(), strict=True) if each[1] != each[2]
        )
        column = next(column for column in columns if text in column.texts.to_pylist())
        raise column.error(
            column.codes == column.texts.index(text).as_py(),
            f"has dates whose order is unclear: {quote(text)} may be {one} or {other}; {settle}",
        )
    return min(faults, key=faults.__getitem__)


def _clock(text: str, bare_hours: bool = False) -> float:
    try:
        return parse_period(re.sub(r"(?<=:\d\d)[.,]\d+", "", text), bare_hours).start_ms / 1000
    except ValueError:
        raise ValueError("has a cell that is no local time of day, such as 18:00") from None


def _separate_clocks(export: StatedExport, dates: ExportColumn, times: ExportColumn) -> np.ndarray:
    clocks = times.read(partial(_clock, bare_hours=True))
    _refuse_half_days(times, clocks)
    if export.day_starts_s is None and GAMING_DAY.search(words(dates.title)):
        raise dates.error(
            np.isfinite(clocks),
            "seems to give the gaming day, which may run past midnight. To say when it begins, "
            + export.to_write("day_starts: 06:00"),
        )
    if export.kind != "ratings" and not export.time_is:
        is_last = clocks == DAY_S
        if is_last.any() and np.nanmin(clocks) > 0 and np.nanmax(clocks) == DAY_S:
            raise times.error(
                is_last,
                "counts the hours up to 24, so each may be named by its end; "
                + export.to_write("time_is: end", "time_is: start"),
            )
    if not (starts := export.day_starts_s):
        return clocks
    is_next_day = clocks <= starts if export.time_is == "end" else clocks < starts
    return clocks + DAY_S * is_next_day


def _refuse_half_days(column: ExportColumn, clocks: np.ndarray) -> None:
    hours = set(pd.unique(clocks[np.isfinite(clocks)] // HOUR_S))
    if hours == set(range(1, 13)) and not column.matches(r"m\.?$").any():
        cause = "has only the hours 1 to 12, with no AM or PM; export it on a 24-hour clock"
        raise column.error(np.isfinite(clocks), cause)


def _offset(text: str) -> float:
    if text in ("z", "utc", "gmt"):
        return 0
    if not (found := re.search(r"([+-])(\d\d):?(\d\d)?", text)):
        raise ValueError("names a time zone; give the floor's local time, or an offset like -05:00")
    return int(f"{found[1]}1") * (int(found[2]) * HOUR_S + int(found[3] or 0) * 60)


def _with_own_clocks(
    export: StatedExport, days: np.ndarray, part: dict[str, ExportColumn]
) -> ExportTimes:
    clocks = part["clock"].read(_clock)
    _refuse_half_days(part["clock"], clocks)
    has_clock = bool(np.isfinite(clocks).any())
    # A spreadsheet shows midnight as the date alone.
    clocks[np.isnan(clocks) & np.isfinite(days)] = 0
    clocks += np.nan_to_num(part["second"].read(float), copy=False)
    if not part["zone"].matches(".").any():
        return ExportTimes(days, clocks, None, has_clock)
    offsets = part["zone"].read(_offset)
    if not export.zone:
        raise part["zone"].error(
            np.isfinite(offsets),
            "has a time zone or UTC offset. To say which clock the floor keeps, "
            + export.to_write("time_zone: America/Chicago"),
        )
    if (is_bare := np.isnan(offsets) & np.isfinite(days)).any():
        raise part["zone"].error(is_bare, "has a UTC offset in some rows, but not in this one")
    universal = days + clocks - offsets
    local = pd.DatetimeIndex(as_datetimes(universal), tz="UTC").tz_convert(export.zone)
    seconds = _seconds(local.tz_localize(None))
    return ExportTimes(seconds - seconds % DAY_S, seconds % DAY_S, universal, has_clock)


def _seconds(times: pd.DatetimeIndex) -> np.ndarray:
    return np.asarray((times - pd.Timestamp(0)) / pd.Timedelta(seconds=1))


def elapsed(starts: np.ndarray, ends: np.ndarray, zone: ZoneInfo) -> np.ndarray:
    """Return the seconds that passed between local times, though the clocks changed.

    Where an hour came twice, this is the shortest time that is not negative.
    """

    def readings(seconds: np.ndarray) -> list[np.ndarray]:
        local = pd.DatetimeIndex(as_datetimes(seconds))
        placed = (
            local.tz_localize(zone, np.full(len(local), is_summer), nonexistent="shift_forward")
            for is_summer in (True, False)
        )
        return [_seconds(times.tz_convert(None)) for times in placed]

    lengths = np.array([end - start for start in readings(starts) for end in readings(ends)])
    shortest = np.where(lengths >= 0, lengths, inf).min(axis=0)
    return np.where(np.isfinite(shortest), shortest, lengths.max(axis=0))

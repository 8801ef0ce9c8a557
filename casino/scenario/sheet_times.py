"""The times in a sheet of arrivals: which columns hold them, and each row's period."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import values
from casino.reading.notes import warn
from casino.reading.sheets import Row, column_name, words
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS, HOUR_MS

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b\.?"
DATE = r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})"
DAY = re.compile(rf"({WEEKDAY},? ?{DATE}|{WEEKDAY}|{DATE})(?:,? |t|$)")
DAY_TITLE = re.compile(r"(week ?day|day|day of( the)? week|dow|date)")
END_TITLE = re.compile(r"\b(end(s|ed|ing)?|to|until|till|through|finish|stop|close[sd]?)\b")
START_TITLE = re.compile(r"\b(start(s|ing)?|from|begin(s|ning)?|opens?)\b")
TIME_TITLE = re.compile(
    r"\b(time|clock|hours?|hr|period|interval|slot|when|date|datetime|timestamp)\b"
)
LENGTH_TITLE = re.compile(
    r"stay|wait|duration|length|service|dwell|patience|between|gap|inter-? ?arr"
)
HOUR_TITLE = re.compile(r"(?!.*\b(per|an)\b|.*/).*\b(hours?|hr)\b")


class Period(NamedTuple):
    day: str
    start_ms: int
    end_ms: int | None


def parse_period(text: str, bare_hours: bool = False) -> Period:
    """Such as `19:00`, `7PM-8PM` or `2024-05-03 19:00`."""
    plain = " ".join(text.casefold().split())
    day = DAY.match(plain)
    ends = re.split(r" ?(?:[-\u2013\u2014]|\bto\b) ?", plain[day.end() if day else 0 :])
    half = re.search("[ap]m$", ends[-1])
    lacks_half = len(ends) == 2 and half and not ends[0].endswith("m")
    if half and lacks_half:
        ends[0] += half[0]
    with suppress(ValueError):
        clocks = [
            values.clock(f"{end}:00" if bare_hours and end.isdecimal() else end) for end in ends
        ]
        if len(clocks) == 1 or (len(clocks) == 2 and not (lacks_half and clocks[0] > clocks[1])):
            return Period(day[1] if day else "", clocks[0], clocks[1] if len(clocks) == 2 else None)
    raise ValueError(f"{quote(text)} is not a time of day, such as 18:00 or 18:00-19:00")


def is_time(cell: Node, title: Node | None = None) -> bool:
    try:
        parse_period(str(cell.value), bool(title and HOUR_TITLE.match(words(title))))
    except ValueError:
        return False
    return True


class Times:
    """`periods` has one for each row. `columns` are those that were used to find them."""

    def __init__(self, titles: Row, rows: list[Row], settled: bool) -> None:
        self._titles, self._rows, self._settled = titles, rows, settled
        self.columns: set[int] = set()
        timed = [
            at
            for at, title in enumerate(titles)
            if not LENGTH_TITLE.search(words(title))
            and any(is_time(row[at], title) for row in rows)
        ]
        # Whole numbers are hours only where no column shows a clock.
        timed = [at for at in timed if any(is_time(row[at]) for row in rows)] or timed
        if not timed:
            raise rows[0][0].error("no column holds times of day; title one 'time'")
        self.periods = self._with_days(self._read_periods(timed))
        self.start_column = min(self.columns & set(timed), key=self._says_end)

    def _says_end(self, at: int) -> bool:
        title = words(self._titles[at])
        return bool(END_TITLE.search(title)) and not START_TITLE.search(title)

    def _read(self, at: int) -> list[Period]:
        self.columns.add(at)
        bare_hours = bool(HOUR_TITLE.match(words(self._titles[at])))
        return gather(
            lambda row: row[at].read(lambda text: parse_period(text, bare_hours)), self._rows
        )

    def _read_periods(self, timed: list[int]) -> list[Period]:
        ends = [at for at in timed if self._says_end(at)]
        others = [at for at in timed if at not in ends]
        if not others:
            return self._ending_at(ends[0])
        named = [at for at in others if START_TITLE.search(words(self._titles[at]))]
        named = named or [at for at in others if TIME_TITLE.search(words(self._titles[at]))]
        start = (named or others)[0]
        periods = self._read(start)
        if (
            not ends
            and len(others) > 1
            and others[0] == start
            and self._could_end(periods, others[1])
        ):
            ends = [others[1]]
            if not self._settled:
                name = column_name(self._titles, ends[0])
                cause = f"{name} was read as the time at which each row ends; title it 'end' if so"
                warn(self._titles[ends[0]].where, cause)
        if ends:
            pairs = zip(periods, self._read(ends[0]), strict=True)
            periods = [period._replace(end_ms=end.start_ms) for period, end in pairs]
        return periods

    def _could_end(self, periods: list[Period], at: int) -> bool:
        if not all(is_time(row[at]) for row in self._rows):
            return False
        pairs = zip(periods, self._rows, strict=True)
        ended = [
            period._replace(end_ms=parse_period(row[at].text).start_ms) for period, row in pairs
        ]
        return first_overlap(ended) is None

    def _ending_at(self, at: int) -> list[Period]:
        ends = self._read(at)
        if ends[0].end_ms is not None:  # they are ranges
            return ends
        steps = {(later.start_ms - each.start_ms) % DAY_MS for each, later in pairwise(ends)}
        if len(steps) != 1:
            raise self._titles[at].error(
                f"{column_name(self._titles, at)} says when each row ends, but not when the first "
                "begins, as the rows are not evenly spaced; add a column 'start'"
            )
        (step,) = steps
        return [Period(end.day, (end.start_ms - step) % DAY_MS, end.start_ms) for end in ends]

    def _with_days(self, periods: list[Period]) -> list[Period]:
        """A day that is left empty is that of the row above."""
        for at, title in enumerate(self._titles):
            cells = [words(row[at]) for row in self._rows]
            is_days = any(cells) and all(DAY.fullmatch(cell) for cell in cells if cell)
            if at not in self.columns and (is_days or DAY_TITLE.fullmatch(words(title))):
                self.columns.add(at)
                # Of a weekday and a date, the date tells more.
                periods = [
                    period._replace(
                        day=max(
                            period.day,
                            cell,
                            key=lambda day: bool(re.search(r"\d", day)) + bool(day),
                        )
                    )
                    for period, cell in zip(periods, cells, strict=True)
                ]
        for at in range(1, len(periods)):
            periods[at] = periods[at]._replace(day=periods[at].day or periods[at - 1].day)
        return periods

    def refuse_several_days(self) -> None:
        """One day's times may run on past midnight, and then repeat daily."""
        days = [list(run) for _, run in groupby(enumerate(self.periods), lambda each: each[1].day)]
        first = self.periods[0]
        for number, run in enumerate(days[1:]):
            for at, period in run:
                # A row that ends at midnight may bear the next day's date.
                is_overnight = period.start_ms < first.start_ms or period.end_ms == 0
                if number or not is_overnight or not _may_follow(first.day, period.day):
                    raise self._rows[at][0].error(
                        f"this row is for {quote(period.day)}, and the first for {quote(first.day)}"
                        ". Rates repeat daily, so a sheet holds at most 24 hours; weekly schedules "
                        "cannot be played"
                    )


def first_overlap(periods: list[Period]) -> int | None:
    """The first row whose period runs past the start of the next on the clock."""
    starts = sorted({period.start_ms for period in periods})
    room = {start: later - start for start, later in pairwise([*starts, starts[0] + DAY_MS])}
    for at, (_, start_ms, end_ms) in enumerate(periods):
        if end_ms is not None and (end_ms - start_ms) % DAY_MS > room[start_ms]:
            return at
    return None


def usual_length_ms(periods: list[Period]) -> int:
    """Of the rows, or an hour if one row alone does not say."""
    lengths = [
        (end_ms - period.start_ms) % DAY_MS
        for period, later in zip(periods, [*periods[1:], None], strict=True)
        if (end_ms := later.start_ms if later and period.end_ms is None else period.end_ms)
        is not None
    ]
    return max(dict.fromkeys(lengths), key=lengths.count, default=HOUR_MS)


def _may_follow(day: str, later: str) -> bool:
    with suppress(ValueError):
        return (date.fromisoformat(later) - date.fromisoformat(day)).days == 1
    if day[:3] in WEEKDAYS and later[:3] in WEEKDAYS:
        return (WEEKDAYS.index(later[:3]) - WEEKDAYS.index(day[:3])) % 7 == 1
    # In other spellings, one of the numbers goes up by one: the day, or else the month or year.
    before, after = (list(map(int, re.findall(r"\d+", text))) for text in (day, later))
    return any(b + 1 == a for b, a in zip(before, after, strict=False))

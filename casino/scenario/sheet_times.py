"""The times in a sheet of a schedule: which columns hold them, and each row's period."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import values, weekdays
from casino.reading.notes import warn
from casino.reading.sheets import Row, column_name, words
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS, HOUR_MS
from casino.reading.weekdays import DAYS, WEEKDAY
from casino.wording.amounts import WEEKDAYS

DATE = r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})"
DAY = re.compile(rf"({WEEKDAY},? ?{DATE}|{DAYS}|{DATE})(?:,? |t|$)")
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
TITLE_WORDS = (
    r"of|the|day|at|local|arrivals?|hourly|half|range|window|bin|stamp|t|h|[ap]\.?m|24 ?h?|12 ?h?"
    r"|hh?:mm(:ss)?|hh"
)
ENDING = re.compile(
    r"\b(time|stamp|hour|hr|period|interval|slot|row|bin|min(ute)?)s?\b.*\bend(s|ed|ing)?\b"
    r"|\bend(ing)?[- ](of (the |each |an? )?)?(time|hour|period|interval|slot|row|bin)"
    r"|\b(preceding|previous|prior) (hour|period|interval|half|quarter|\d+ ?min)"
)
HALF_OF_DAY = re.compile(r"(?<![a-z\d])(?<!\d )([ap])\.?m\b")
# After a minus, only seconds or a T tell an offset from the end of a range.
ZONE = re.compile(
    r":\d\d(\.\d+)?( ?[ap]m)? ?(z|(utc|gmt|[ecmp][sd]t|ces?t|bst)\b.*|\+\d\d?(:?\d\d)?)$"
    r"|\d(t\d\d| \d\d:\d\d):\d\d(:\d\d)?(\.\d+)? ?-(0\d|1[0-2]):?\d\d$"
)
HAS_ZONE = "has a time zone or UTC offset; give the floor's local time without one"
MINUTE_MS = 60_000


class UnusableTime(ValueError):
    """The text is a time, but does not say which on the floor's clock."""


class Period(NamedTuple):
    day: str
    start_ms: int
    end_ms: int | None


def parse_period(text: str, bare_hours: bool = False) -> Period:
    """Such as `19:00`, `7PM-8PM` or `2024-05-03 19:00`."""
    plain = " ".join(text.casefold().split())
    if ZONE.search(plain):
        raise UnusableTime(f"{quote(text)} {HAS_ZONE}")
    plain = re.sub(r"([ap])\.m\.?", r"\1m", plain)
    day = DAY.match(plain)
    ends = re.split(weekdays.RANGE, plain[day.end() if day else 0 :])
    half = re.search("[ap]m$", ends[-1])
    lacks_half = len(ends) == 2 and half and not ends[0].endswith("m")
    if half and lacks_half:
        ends[0] += half[0]
    if bare_hours:
        ends = [re.sub(r"^(\d+) ?h?$", r"\1:00", end) for end in ends]
    try:
        start_ms, *end_ms = map(values.clock, ends)
    except ValueError:
        start_ms = None
    if start_ms is None or len(ends) > 2:
        if misspelt := re.fullmatch(r"([a-z]{3,9}) (\d\d?:\d\d)", plain):
            weekdays.weekday(misspelt[1])
        raise ValueError(f"{quote(text)} is not a time of day, such as 18:00 or 18:00-19:00")
    if lacks_half and start_ms > end_ms[0]:
        raise UnusableTime(
            f"{quote(text)} crosses noon or midnight, so both ends need AM or PM, as in 11 AM-12 PM"
        )
    return Period(day[1] if day else "", start_ms, end_ms[0] if end_ms else None)


def is_time(cell: Node, title: Node | None = None) -> bool:
    try:
        parse_period(str(cell.value), bool(title and HOUR_TITLE.match(words(title))))
    except ValueError as error:
        return isinstance(error, UnusableTime)
    return True


def is_time_title(title: Node) -> bool:
    """Whether every word of it is known, as in `Start time (hh:mm)`."""
    known = "|".join(each.pattern for each in (TIME_TITLE, START_TITLE, END_TITLE))
    rest = re.sub(rf"\b({TITLE_WORDS})\b|{known}|{WEEKDAY}|[-\s().,:/&\[\]]", "", words(title))
    return not rest and bool(re.search("[a-z]", words(title)))


class Times:
    """`periods` has one for each row. `columns` are those that were used to find them."""

    def __init__(self, titles: Row, rows: list[Row], notes: list[Node], settled: bool) -> None:
        self._titles, self._rows, self._notes, self._settled = titles, rows, notes, settled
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
        self._is_alone = len(timed) == 1
        self.periods = self._with_days(_with_last_minutes(self._read_periods(timed)))
        self.start_column = min(self.columns & set(timed), key=self._says_end)
        self.is_dated_by_end = self._says_end(self.start_column)
        self._refuse_column_of_minutes()
        self._warn_of_unread_words()

    def _says_end(self, at: int) -> bool:
        title = words(self._titles[at])
        # In a title such as "time, rounded to the hour", "to" names no end.
        is_clear = not self._is_alone or is_time_title(self._titles[at]) or ENDING.search(title)
        return bool(is_clear and END_TITLE.search(title)) and not START_TITLE.search(title)

    def _read(self, at: int) -> list[Period]:
        self.columns.add(at)
        bare_hours = bool(HOUR_TITLE.match(words(self._titles[at])))
        periods = gather(
            lambda row: row[at].read(lambda text: parse_period(text, bare_hours)), self._rows
        )
        starts, ends = {each.start_ms for each in periods}, {each.end_ms for each in periods}
        # Dated rows that all seem to end at 05:00 have an offset of -05:00.
        if re.search(DATE, periods[0].day) and len(starts) > len(ends) == 1 and None not in ends:
            raise self._rows[0][at].error(f"{quote(self._rows[0][at].text)} {HAS_ZONE}")
        self._heed_half_of_day(at, periods)
        return periods

    def _heed_half_of_day(self, at: int, periods: list[Period]) -> None:
        """Times with no AM or PM of their own are on the 24-hour clock. These may not be."""
        bare = [
            (row[at], period.start_ms // HOUR_MS)
            for row, period in zip(self._rows, periods, strict=True)
            if not re.search(r"[ap]\.?m", words(row[at]))
        ]
        if any(hour > 12 for _, hour in bare):
            return
        mornings = [cell for cell, hour in bare if 0 < hour < 12]
        restarts = [cell for (_, last), (cell, hour) in pairwise(bare) if 0 < hour < last]
        advice = "write each time with AM or PM, or on the 24-hour clock"
        halves = set(HALF_OF_DAY.findall(words(self._titles[at])))
        if halves and (wrong := mornings if halves == {"p"} else restarts):
            name = column_name(self._titles, at)
            raise wrong[0].error(f"{name} is on the 12-hour clock; {advice}")
        if restarts and max(hour for _, hour in bare) > 9:
            cause = f"{quote(restarts[0].text)} follows a later time, and was read as the morning"
            warn(restarts[0].where, f"{cause}; {advice}")
        for note in self._notes if mornings else ():
            if "p" in HALF_OF_DAY.findall(words(note)):
                cause = f"{quote(mornings[0].text)} was read as the morning"
                warn(note.where, f"{cause}, despite {quote(note.text)}; {advice}")

    def _refuse_column_of_minutes(self) -> None:
        if any(period.start_ms % HOUR_MS for period in self.periods):
            return
        repeats = len(set(self.periods)) < len(self.periods)
        for at, title in enumerate(self._titles):
            # Where no hour repeats, "min" may be a minimum and "minutes" a length.
            is_minutes = re.fullmatch("min(ute)?s?|mm" if repeats else "minute", words(title))
            if is_minutes and any(words(row[at]).strip("0") for row in self._rows):
                raise title.error(
                    f"{column_name(self._titles, at)} holds a part of the time; give hours and "
                    "minutes in one column, as in 19:15"
                )

    def _warn_of_unread_words(self) -> None:
        """A single time may be a row's start or its end, so whatever might say which is named."""
        title = self._titles[self.start_column]
        is_end = self._says_end(self.start_column)
        if START_TITLE.search(words(title)) or (not is_end and self.periods[0].end_ms is not None):
            return
        done = (
            f"each time was read as the {'end' if is_end else 'start'} of its row; "
            "title the times 'start' or 'end'"
        )
        is_hour_ending = re.search(r"\bhe\b", words(title))
        if title.value and not is_time_title(title) and (is_hour_ending or not self._settled):
            warn(title.where, f"the title {quote(title.text)} is not understood, so {done}")
        for note in () if is_end else self._notes:
            if ENDING.search(words(note)) or re.search(r"\bHE\b", note.text):
                warn(note.where, f"{quote(note.text)} speaks of end times, but {done}")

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
        try:
            ends = [parse_period(str(row[at].value)).start_ms for row in self._rows]
        except ValueError:
            return False
        ended = [period._replace(end_ms=end) for period, end in zip(periods, ends, strict=True)]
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
        short_ms = -ends[0].start_ms % (5 * MINUTE_MS)
        # Ends such as 19:14 and 19:29 name each row's last minute.
        rest = short_ms if short_ms in (1000, MINUTE_MS) and not step % (5 * MINUTE_MS) else 0
        return [
            Period(day, (ms + rest - step) % DAY_MS, (ms + rest) % DAY_MS) for day, ms, _ in ends
        ]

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

    @property
    def is_one_day(self) -> bool:
        """One day's times may run on past midnight."""
        first, days = self.periods[0], groupby(self.periods, lambda period: period.day)
        later = [list(run) for _, run in days][1:]
        if any(len(re.findall(WEEKDAY, period.day)) > 1 for period in self.periods):
            return False  # such as Mon-Fri
        # A row that ends at midnight may bear the next day's date.
        return len(later) < 2 and all(
            (period.start_ms < first.start_ms or period.end_ms == 0)
            and _may_follow(first.day, period.day)
            for run in later
            for period in run
        )


def _with_last_minutes(periods: list[Period]) -> list[Period]:
    """A range such as 19:00-19:14 includes its last minute, and 19:00-19:14:59 its last second."""
    starts = {period.start_ms for period in periods}
    full_ends = {
        at: (end_ms + (1000 if end_ms % MINUTE_MS else MINUTE_MS)) % DAY_MS
        for at, (_, _, end_ms) in enumerate(periods)
        if end_ms is not None and end_ms not in starts
    }
    lengths = {at: (end_ms - periods[at].start_ms) % DAY_MS for at, end_ms in full_ends.items()}
    # Where no row follows at once, the length tells: it is round, or that of the other rows.
    usual = {lengths[at] for at, end_ms in full_ends.items() if end_ms in starts}
    return [
        period._replace(end_ms=full_ends[at])
        if at in lengths and (lengths[at] in usual or not lengths[at] % (5 * MINUTE_MS))
        else period
        for at, period in enumerate(periods)
    ]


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
        (end_ms - period.start_ms) % DAY_MS or DAY_MS
        for period, later in zip(periods, [*periods[1:], None], strict=True)
        if (end_ms := later.start_ms if later and period.end_ms is None else period.end_ms)
        is not None
    ]
    return max(dict.fromkeys(lengths), key=lengths.count, default=HOUR_MS)


def _may_follow(day: str, later: str) -> bool:
    with suppress(ValueError):
        return (date.fromisoformat(later) - date.fromisoformat(day)).days == 1
    first, second = day[:3].title(), later[:3].title()
    if first in WEEKDAYS and second in WEEKDAYS:
        return (WEEKDAYS.index(second) - WEEKDAYS.index(first)) % 7 == 1
    # In other spellings, one of the numbers goes up by one: the day, or else the month or year.
    before, after = (list(map(int, re.findall(r"\d+", text))) for text in (day, later))
    return any(b + 1 == a for b, a in zip(before, after, strict=False))

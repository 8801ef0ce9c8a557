"""Reads a sheet of times and values as a schedule, for one day or for a week."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import sheets, values, weekdays
from casino.reading.notes import warn
from casino.reading.section import Section
from casino.reading.sheets import Row, Sheet, words
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS, WEEK_MS
from casino.scenario.schedules import Opening
from casino.scenario.sheet_times import DATE, DAY, Times, is_time, is_time_title
from casino.wording.amounts import exact_clock, weekday

NUMBER = re.compile(r"[-+.,]?\d")
BARE_NUMBER = re.compile(r"[-+.,]?\d[\d.,: ]*(/.*)?")
MOST_ROWS_ABOVE = 20
EVERY_DAY = ("", "daily", "every day", "all", "all days")


class Cell(NamedTuple):
    """One value of the sheet, and when it holds."""

    node: Node
    row: int
    days: tuple[int, ...]  # with none, it is every day


class Timetable:
    """A sheet's rows of times. `day_columns` are those that have a weekday as their title."""

    def __init__(self, sheet: Sheet, form: Section) -> None:
        self.titles, self.headings, self.rows = _split(sheet)
        notes = [*self.headings, *sheet.comments]
        self.times = Times(self.titles, self.rows, notes, settled="column" in form)
        self._form = form
        by_day = [at for at in self.others if DAY.fullmatch(words(self.titles[at]))]
        self.day_columns = by_day if len(by_day) > 1 and "column" not in form else []

    @property
    def others(self) -> list[int]:
        """The columns that do not hold the times."""
        return [at for at in range(len(self.titles)) if at not in self.times.columns]

    def named_column(self) -> int:
        if (column := sheets.find_column(self._form["column"], self.titles)) not in self.others:
            raise self._form["column"].error("that column holds the times, not the values")
        return column

    def cells(self, columns: list[int], opening: Opening, is_one_day: bool) -> list[Cell]:
        """`columns` is one, or else `day_columns`. One day's times come round daily."""
        rows, labels = self.rows, [period.day for period in self.times.periods]
        if self.day_columns:
            if any(labels):
                raise rows[0][0].error("both the rows and the columns name days; keep one of them")
            self._refuse_misspelt_day()
            days = _days_of([self.titles[at] for at in columns])
            cells = [
                Cell(row[at], number, own)
                for at, own in zip(columns, days, strict=True)
                for number, row in enumerate(rows)
            ]
        elif is_one_day:
            if opening.duration_ms > DAY_MS and labels[0]:
                cause = f"the values for {quote(labels[0])} are used on every day of the run"
                warn(rows[0][0].where, cause)
            return [Cell(row[columns[0]], number, ()) for number, row in enumerate(rows)]
        else:
            days = _days_of(
                [replace(row[0], value=day) for row, day in zip(rows, labels, strict=True)]
            )
            cells = [Cell(row[columns[0]], n, days[n]) for n, row in enumerate(rows)]
        self._remark_on_days(cells)
        return cells

    def _refuse_misspelt_day(self) -> None:
        """It would otherwise be only a column that is not read."""
        first, last = self.day_columns[0], self.day_columns[-1]
        for at in set(self.others) - set(self.day_columns) if len(self.day_columns) < 7 else ():
            is_known = re.match("$|total|sum|note|comment", words(self.titles[at]))
            if first - 1 <= at <= last + 1 and not is_known:
                self.titles[at].read(weekdays.weekday)

    def _remark_on_days(self, cells: list[Cell]) -> None:
        periods = self.times.periods
        for before, cell in pairwise(cells):
            is_earlier = periods[cell.row].start_ms < periods[before.row].start_ms
            if cell.days and cell.days == before.days and is_earlier:
                day, time = weekday(cell.days[0] * DAY_MS), exact_clock(periods[cell.row].start_ms)
                warn(
                    cell.node.where,
                    f"{time} follows a later time, and was read as early on {day} itself, not as "
                    "the night after it. A day runs from midnight, so move such values to the next",
                )
                break
        left_out = set(range(7)).difference(*(cell.days or range(7) for cell in cells))
        if left_out and periods[0].end_ms is None:
            names = ", ".join(weekday(day * DAY_MS) for day in sorted(left_out))
            warn(
                cells[0].node.where, f"the sheet has nothing for {names}, so the value before holds"
            )

    def by_time(self, cells: list[Cell], between: str | None) -> dict[str, Node]:
        """The schedule written out. `between` holds where rows end and leave a gap."""
        is_weekly = any(cell.days for cell in cells)
        period_ms = WEEK_MS if is_weekly else DAY_MS

        def key(ms: int) -> str:
            return f"{weekday(ms)} " * is_weekly + exact_clock(ms)

        starts: dict[int, Cell] = {}
        for ms, cell in self._starts(cells, is_weekly):
            if ms in starts and bool(starts[ms].days) == bool(cell.days):
                overlaps = "the schedule overlaps itself: " * is_weekly
                raise cell.node.error(f"{overlaps}duplicate time {quote(key(ms))}")
            if ms not in starts or cell.days:  # a named day beats every day
                starts[ms] = cell
        following = dict(pairwise([*sorted(starts), min(starts) + period_ms]))
        ends: dict[str, Node] = {}
        for ms, cell in starts.items():
            _, start_ms, end_ms = self.times.periods[cell.row]
            if end_ms is None:
                continue
            ends_ms = ms + ((end_ms - start_ms) % DAY_MS or DAY_MS * is_weekly)
            if ends_ms > following[ms]:
                cause = "this row ends after the next one on the clock has begun"
                raise cell.node.error(
                    f"the schedule overlaps itself: {cause}" if is_weekly else cause
                )
            if between is not None:
                ends[key(ends_ms)] = replace(cell.node, value=between, key=key(ends_ms))
            elif ms < ends_ms < following[ms]:
                raise cell.node.error(f"no row says what holds from {key(ends_ms)}; add one")
        column = self.times.start_column
        return ends | {
            key(ms): replace(
                cell.node,
                key=key(ms) if is_weekly else _as_written(self.rows[cell.row][column], ms),
            )
            for ms, cell in starts.items()
        }

    def _starts(self, cells: list[Cell], is_weekly: bool) -> Iterator[tuple[int, Cell]]:
        is_dated_by_end = self.times.is_dated_by_end
        for cell in cells:
            _, start_ms, end_ms = self.times.periods[cell.row]
            text = words(self.rows[cell.row][self.times.start_column])
            is_24 = bool(re.search(r"(^|[ t])24(:00)*$", text))
            if (
                is_dated_by_end and end_ms is not None
            ):  # a row that ends at 00:00 began the day before
                start_ms -= DAY_MS * (end_ms <= start_ms and not is_24)
            elif end_ms is None:
                start_ms += DAY_MS * is_24
            for day in cell.days or range(7 if is_weekly else 1):
                yield (day * DAY_MS + start_ms) % (WEEK_MS if is_weekly else DAY_MS), cell


def _days_of(labels: list[Node]) -> list[tuple[int, ...]]:
    dates: set[date] = set()

    def days(label: Node) -> tuple[int, ...]:
        text = words(label)
        if text in EVERY_DAY:
            return ()
        if not (dated := re.search(DATE, text)):
            return label.read(weekdays.days)
        if day := _date(dated[0]):
            dates.add(day)
            return (day.weekday(),)
        if not dated.start():
            raise label.error(
                f"the weekday of {quote(text)} is unclear; write a weekday, or a date as 2025-05-03"
            )
        return (weekdays.weekday(text[: dated.start()].strip(" ,")),)

    found = gather(days, labels)
    if dates and (max(dates) - min(dates)).days >= 7 + (len(dates) > 7):  # it may end on a morning
        raise labels[-1].error("a schedule comes round each week, so a sheet holds at most 7 days")
    return found


def _date(text: str) -> date | None:
    """Only with the year first, since 03/05 may be in March or in May."""
    with suppress(ValueError):
        if re.match(r"\d{4}", text):
            return date(*map(int, re.split("[-/]", text)))
    return None


def _split(sheet: Sheet) -> tuple[Row, list[Node], list[Row]]:
    """Each column's title, what else stands above the table, and the rows of times."""
    rows = list(map(_with_plain_dates, sheet.rows))
    first = _first_timed_row(rows)
    _refuse_times_across(rows[first:])
    # A row above that holds a number is a faulty row, unless it titles the times.
    while first and has_number(rows[first - 1]) and not any(map(is_time_title, rows[first - 1])):
        first -= 1
    if not first:
        for title in filter(is_time, sheet.titles):
            raise title.error("this time has no value")
        if not any(map(is_time, rows[0])) and not re.search(r"\d", str(rows[0][0].value)):
            raise rows[0][0].error(
                f"{quote(str(rows[0][0].value))} is not a time of day; if this row is the header, "
                "title the times 'time'"
            )
        return [replace(cell, value="") for cell in rows[0]], sheet.titles, rows
    # A header may have a second line, such as one of units, as full as its first.
    top = first - 1
    if top and all(map(is_text, rows[top - 1])) and _is_second_line(rows[top]):
        top -= 1
    titles = [
        replace(cells[0], value=" ".join(str(cell.value) for cell in cells).strip())
        for cells in zip(*rows[top:first], strict=True)
    ]
    above = [
        replace(row[0], value=" ".join(str(c.value) for c in row).strip()) for row in rows[:top]
    ]
    repeats = [[cell.value for cell in row] for row in rows[top:first]]
    body = [row for row in rows[first:] if [cell.value for cell in row] not in repeats]
    return titles, [*sheet.titles, *above], body


def _with_plain_dates(row: Row) -> Row:
    """A workbook may give the dates in a header as their midnights."""
    if not is_time_title(row[0]):
        return row
    return [
        replace(cell, value=re.sub(rf"^({DATE}) 00:00:00$", r"\1", str(cell.value))) for cell in row
    ]


def is_text(cell: Node) -> bool:
    return bool(cell.value) and not re.match(r"\d+[-/.:]\d", str(cell.value))


def has_number(row: Row) -> bool:
    return any(BARE_NUMBER.fullmatch(str(cell.value)) for cell in row)


def _is_second_line(row: Row) -> bool:
    return not row[0].value or any(re.search(r"h:mm|^[(\[]|^per |^/", words(cell)) for cell in row)


def _is_stamp(rows: list[Row], at: int) -> bool:
    """Whether a row such as `Exported, 2025-05-03 08:15` stands above a header."""
    if is_time(rows[at][0]) or has_number([cell for cell in rows[at] if not is_time(cell)]):
        return False
    for row in rows[at + 1 : at + MOST_ROWS_ABOVE]:
        if is_time(row[0]):
            break
        if sum(map(is_text, row)) > 1 and not has_number(row) and not any(map(is_time, row)):
            return True
    return False


def _refuse_times_across(rows: list[Row]) -> None:
    is_across = len(rows[0]) > 2 and all(map(is_time, rows[0][1:]))
    if is_across and len(rows) > 1 and not any(is_time(cell) for row in rows[1:] for cell in row):
        raise rows[0][0].error("the times run along a row; give each time a row of its own")


def _first_timed_row(rows: list[Row]) -> int:
    for at, row in enumerate(rows):
        is_timed = any(map(is_time, row)) or (at and any(map(is_time, row, rows[at - 1])))
        if is_timed and not (at < MOST_ROWS_ABOVE and _is_stamp(rows, at)):
            return at
    if len(rows) == 1 and any(map(is_time_title, rows[0])):
        raise rows[0][0].error("the file has a header, but no rows of times")
    wrong = next((r for r in rows if any(NUMBER.match(str(c.value)) for c in r)), rows[0])
    raise wrong[0].error(
        f"{quote(str(wrong[0].value))} is not a time of day: expected rows of a time and a value, "
        "such as 18:00,15/h. Whole hours need the title 'hour' or 'hour ending'"
    )


def _as_written(cell: Node, ms: int) -> str:
    """A run's stored scenario keeps the user's spelling of a plain time."""
    try:
        return cell.text if values.clock(cell.text) == ms else exact_clock(ms)
    except ValueError:
        return exact_clock(ms)

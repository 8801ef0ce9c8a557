"""Reads a sheet of times and values as a schedule, for one day or for a week."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from casino.core.errors import quote
from casino.reading import weekdays
from casino.reading.columns import NOTES, TOTAL, SheetColumn, SheetTable, find_table, rewritten
from casino.reading.section import Key, Section
from casino.reading.sheets import Row, Sheet, SheetCell, line_of
from casino.reading.tree import Node
from casino.reading.values import DAY_MS, WEEK_MS
from casino.scenario.schedules import Opening
from casino.scenario.sheet_periods import Times, time_role
from casino.scenario.sheet_remarks import refuse_scale
from casino.scenario.sheet_times import WHOLE_DAY, RowDay, is_time, read_days
from casino.scenario.sheet_units import PER
from casino.wording.amounts import exact_clock, weekday

SHEET_KEYS = {
    "column": Key("The title of the column of values (the one whose title says so)"),
    "times": Key("Whether each time is the start or the end of its row (what the title says)"),
}
NUMBER = re.compile(r"\$? ?[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?( ?[$%]| ?(/|per) ?\d*[a-z]+)?")
UNDER_TIME = r"-*|\W?(hh?:mm|yyyy).*|\(.*"  # the first cell of a header's second line
# A column that has such a title, or such cells, changes what the values mean.
QUALIFYING_TITLE = r"units?|per|scale|minutes?|pit|game|date|day"
QUALIFIER = re.compile(rf"([a-z]+ ?)?{PER}|[ap]\.?m\.?")
CLOCK_TIME = re.compile(r"\b(\d\d?:\d\d|\d\d? ?[ap]m|midnight|noon)\b")
YEAR = re.compile(r"\b(19|20)\d\d\b")  # the time in a dated remark says when the sheet was made
HARMLESS_TITLE = f"{NOTES}|{TOTAL}|shift"


class TimedValue(NamedTuple):
    """One value of the sheet, and when it holds, from the midnight that begins its day."""

    node: SheetCell
    day: RowDay
    start_ms: int
    end_ms: int | None


class Timetable:
    """A sheet's rows of times. Of its `others` columns, those in `numbers` hold some number."""

    def __init__(self, sheet: Sheet, form: Section, opening: Opening) -> None:
        self._table = table = _table_of(sheet)
        self._form, self._opening, self.remarks = form, opening, table.remarks
        # Words that would be refused above the table are no safer beside a row.
        notes = {cell.value: cell for row in table.rows for cell in row if _has_word(cell)}
        asides = [*table.remarks, *notes.values()]
        for aside in asides:
            refuse_scale(aside)
        roles = {"start": "start", "end": "end"}
        role = form["times"].one_of(roles, "kind of time") if "times" in form else None
        self.times = Times(table, asides, role, opening)
        self.others = [column for column in table.columns if column not in self.times.columns]
        self.numbers = [column for column in self.others if any(map(_is_number, column.cells))]
        if "column" not in form:
            for column in self.others[1:]:
                _refuse_cut_number(column, sheet.delimiter)

    def choose(self, usual_title: str, *candidates: list[SheetColumn]) -> list[SheetColumn]:
        """Return the named column, or one for each day, or the first `candidates` with just one."""
        if "column" in self._form:
            columns = [self._table.named(self._form["column"])]
            if columns[0] not in self.others:
                raise self._form["column"].error("that column holds the times, not the values")
        else:
            columns = [column for column in self.others if column.is_titled(WHOLE_DAY.pattern)]
            if len(columns) < 2:
                columns = next((each for each in candidates if len(each) == 1), [])
        if not columns:
            raise self._table.titles[0].error(
                f"expected one column for {usual_title} beside the times. Give it that title, or "
                "name it, as in {file: ..., column: ...}. Columns for days have titles such as "
                "Mon-Fri and Sat"
            )
        refuse_scale(columns[0].title)
        return columns

    def refuse_unread(self, columns: list[SheetColumn], harmless: list[SheetColumn]) -> None:
        """Refuse any other column that may have been meant, or may change what these mean."""
        row_numbers = [str(number + 1) for number in range(len(self._table.rows))]
        for column in (column for column in self.others if column not in columns):
            has_units = all(map(QUALIFIER.fullmatch, texts := column.texts))
            if (has_units or column.is_titled(QUALIFYING_TITLE)) and "per" not in self._form:
                raise column.error(
                    "may change what the rows mean; remove it, and write each time and value in "
                    "full, as in 2025-05-03 19:15 and 40/h"
                )
            is_idle = not any(texts) or (len(texts) > 2 and texts == row_numbers)
            if is_idle or column.is_titled(HARMLESS_TITLE) or "column" in self._form:
                continue
            if len(columns) > 1 and column in self.numbers:
                column.title.read(weekdays.weekday)  # which refuses a misspelt day
            if column not in harmless:
                raise column.error(
                    "would not be read. If it does not matter, title it 'notes', or name the one "
                    "that does, as in {file: ..., column: ...}"
                )

    def cells(self, columns: list[SheetColumn], joins_weekdays: bool) -> list[TimedValue]:
        """Return the values of one column, or of one for each day, with their times.

        The times of a single day lose their weekday. With `joins_weekdays`, a night that names two
        weekdays is a single day too.
        """
        periods, labels = self.times.periods, dict[str, SheetCell]()
        if len(columns) > 1 and any(period.day for period in periods):
            raise columns[0].error("names a day, and so do the rows; keep one of them")
        written = []
        for column in columns:
            title = column.title.words.removesuffix(" 00:00:00") if len(columns) > 1 else ""
            for cell, period in zip(column.cells, periods, strict=True):
                labels.setdefault(title or period.day, column.title if title else cell)
                written.append((cell, title or period.day, period))
        meanings = read_days(labels)
        for days in meanings:
            cells = [TimedValue(node, days[day], *period[1:]) for node, day, period in written]
            may_join = joins_weekdays or len(days) == 1 or cells[0].day.date
            if len(columns) == 1 and may_join and _is_one_day(cells):
                if cells[0].day.weekdays:
                    self._refuse_other_days(cells, written[0][1])
                return [cell._replace(day=RowDay(())) for cell in cells]
        if len(meanings) > 1:
            text = next(text for text in labels if meanings[0][text] != meanings[1][text])
            raise labels[text].error(
                f"the weekday of {quote(text)} is unclear; write a weekday, or a date as 2025-05-03"
            )
        return cells

    def _refuse_other_days(self, cells: list[TimedValue], day: str) -> None:
        """Refuse the rows of one named day if the floor is open on any other."""
        clock_ms, opening_day, duration_ms = self._opening
        times = _since_first_midnight(cells)
        days_later = 0 if opening_day is None else (opening_day - cells[0].day.weekdays[0]) % 7
        opens_ms = days_later * DAY_MS + clock_ms
        comes_round = duration_ms > DAY_MS or opens_ms + duration_ms > min(times) + DAY_MS
        if comes_round or (days_later and opens_ms > max(times)):
            raise cells[0].node.error(
                f"the sheet has only {quote(day)}, but the floor is open on another day. To use "
                "these rows every day, remove the day from them; otherwise add rows for the others"
            )

    def by_time(self, cells: list[TimedValue], between: str | None) -> dict[str, Node]:
        """Return the schedule written out. `between` holds in a gap between rows, if allowed."""
        is_weekly = any(cell.day.weekdays for cell in cells)
        period_ms = WEEK_MS if is_weekly else DAY_MS

        def key(ms: int) -> str:
            return f"{weekday(ms)} {exact_clock(ms)}" if is_weekly else exact_clock(ms)

        starts: dict[int, TimedValue] = {}
        for cell in cells:
            for day in cell.day.weekdays or range(period_ms // DAY_MS):
                ms = (day * DAY_MS + cell.start_ms) % period_ms
                if ms in starts and bool(starts[ms].day.weekdays) == bool(cell.day.weekdays):
                    raise cell.node.error(f"duplicate time {quote(key(ms))}")
                if ms not in starts or cell.day.weekdays:  # a named day beats every day
                    starts[ms] = cell
        steps: dict[str, Node] = {}
        following = dict(pairwise([*sorted(starts), min(starts) + period_ms]))
        for ms, cell in starts.items():
            next_ms = following[ms]
            steps[key(ms)] = replace(cell.node, value=cell.node.text, key=key(ms))
            if cell.end_ms is None:
                self._refuse_missing_day(cell, ms, next_ms)
            elif (end_ms := ms + cell.end_ms - cell.start_ms) > next_ms:
                raise cell.node.error("this row ends after the next one on the clock has begun")
            elif end_ms < next_ms:
                if between is None:
                    raise cell.node.error(f"no row says what holds from {key(end_ms)}; add one")
                steps[key(end_ms)] = replace(cell.node, value=between, key=key(end_ms))
        return steps

    def _refuse_missing_day(self, cell: TimedValue, ms: int, next_ms: int) -> None:
        """Refuse a value that would hold, during the run, through a day that has no rows."""
        midnight_ms = (ms // DAY_MS + 1) * DAY_MS
        since_ms = (self._opening.week_ms - midnight_ms) % WEEK_MS
        is_met = since_ms < next_ms - midnight_ms or since_ms + self._opening.duration_ms > WEEK_MS
        if is_met and next_ms - midnight_ms >= DAY_MS and re.match("[$0.]*[1-9]", cell.node.text):
            raise cell.node.error(
                f"the sheet has nothing for {weekday(midnight_ms)}, so this value would go on "
                f"until {weekday(next_ms)} {exact_clock(next_ms)}; add a row that ends it, or "
                "open the floor on the sheet's days only"
            )


def converted(cells: list[TimedValue], parse: Callable[[str], str]) -> list[TimedValue]:
    """Return the values as `parse` spells them for a scenario."""
    nodes = rewritten([cell.node for cell in cells], parse)
    return [cell._replace(node=node) for cell, node in zip(cells, nodes, strict=True)]


def span_ms(cells: list[TimedValue]) -> int:
    """Return the time from the first dated value to the last."""
    times = [c.day.date.toordinal() * DAY_MS + c.start_ms for c in cells if c.day.date]
    return max(times, default=0) - min(times, default=0)


def _is_one_day(cells: list[TimedValue]) -> bool:
    """Return whether the cells are all of one day, whose times may run on past midnight."""
    days = {cell.day for cell in cells}
    if any(len(day.weekdays) != 1 for day in days):
        return days == {RowDay(())}
    times = _since_first_midnight(cells)
    return len(days) == 1 or max(span_ms(cells), max(times) - min(times)) < DAY_MS


def _since_first_midnight(cells: list[TimedValue]) -> list[int]:
    first = cells[0].day.weekdays[0]
    return [(cell.day.weekdays[0] - first) % 7 * DAY_MS + cell.start_ms for cell in cells]


def _refuse_cut_number(column: SheetColumn, delimiter: str) -> None:
    """Refuse bare digits with no title, or among notes: they may end the number before."""
    cut = [cell for cell in column.cells if cell.value.isdecimal()]
    if cut and (not column.title.value or (delimiter == "," and column.is_titled(NOTES))):
        raise cut[0].error(
            "expected one column of values beside the times. Title each column, and in a file "
            "divided by commas, write decimals with a point and no thousands comma"
        )


def _table_of(sheet: Sheet) -> SheetTable:
    """Return the table without repeated headers or totals. Text under it joins the remarks."""
    table = find_table(sheet, _titles_times, _is_body)
    if not line_of(table.titles).value:
        table = find_table(sheet, _is_text, _is_body)
    titles, rows, remarks = table.titles, table.without_totals().rows, table.remarks
    if rows and _is_text(rows[0]) and re.fullmatch(UNDER_TIME, rows[0][0].words):
        pairs = zip(titles, rows.pop(0), strict=True)
        titles = [replace(top, value=f"{top.value} {u.value}".strip(" -")) for top, u in pairs]
    while rows and _is_remark(rows[-1]):
        remark = rows.pop()[0]
        if CLOCK_TIME.search(remark.words) and not YEAR.search(remark.words):
            raise remark.error(
                f"{quote(remark.text)} names a time, but is no row of the table; write the time "
                "and its value in their own columns, or remove the line"
            )
        remarks = [*remarks, remark]
    if not rows:
        raise titles[0].error("the file has a header, but no rows of times")
    for line in remarks:
        if not line_of(titles).value and (is_time(line) or CLOCK_TIME.match(line.words)):
            raise line.error("this time has no value in a column of its own")
    return SheetTable(titles, rows, remarks)


def _is_number(cell: SheetCell) -> bool:
    return bool(NUMBER.fullmatch(cell.value))


def _has_word(cell: SheetCell) -> bool:
    return bool(re.search(r"[^\W\d]{2}|[^ -~]", cell.value)) and not _is_number(cell)


def _is_body(row: Row) -> bool:
    numbers = sum(map(_is_number, row))
    return numbers > 1 or (numbers == 1 and any(map(is_time, row)))


def _is_text(row: Row) -> bool:
    return not any(_is_number(cell) or is_time(cell) for cell in row)


def _titles_times(row: Row) -> bool:
    return bool(time_role(row[0])) or (any(map(time_role, row)) and not _is_body(row))


def _is_remark(row: Row) -> bool:
    is_alone = row[0].value == line_of(row).value
    return is_alone and not is_time(row[0]) and not re.match(r"(\w+ )?\d+:|\d", row[0].words)

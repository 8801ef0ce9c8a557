"""Reads a sheet of times and arrival rates, or a record of counts over several weeks."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date
from fractions import Fraction

from casino.core.errors import quote
from casino.reading import sheets, values
from casino.reading.section import Key, Section
from casino.reading.sheets import words
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS, HOUR_MS, WEEK_MS
from casino.scenario import schedule_sheets, sheet_units
from casino.scenario.schedule_sheets import Cell, Timetable, span_ms
from casino.scenario.schedules import Opening
from casino.scenario.sheet_times import Day
from casino.scenario.sheet_units import RATES, SETTLE_UNIT, Unit, read_unit
from casino.wording.amounts import exact_clock

SHEET_KEYS = schedule_sheets.SHEET_KEYS | {
    "per": Key("The time that each number is for (what the title says)")
}
# Clocks go forward and back early on a Sunday, so a record may lack or repeat these times.
CLOCK_CHANGE = range(6 * DAY_MS, 6 * DAY_MS + 4 * HOUR_MS)


def with_rates_inline(node: Node, opening: Opening) -> Node:
    """The mapping from time to rate, where `node` names a sheet."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, SHEET_KEYS) as (sheet, form):
        table = Timetable(sheet, form, opening)
        columns = table.day_columns or [_rate_column(table, form)]
        table.check_unread(columns)
        cells = table.cells(columns, joins_weekdays=True)
        is_record = span_ms(cells) >= WEEK_MS
        title = table.titles[columns[0]]
        if table.day_columns:
            title = replace(title, value="")
        unit = _unit(title, table, form, is_record)
        rates: dict[str, str] = {}  # a long record repeats its numbers

        def with_rate(cell: Cell) -> Cell:
            if (text := cell.node.text) not in rates:
                rates[text] = _rate(cell.node, title, unit, sheet.delimiter)
            return cell._replace(node=Node(rates[text], cell.node.where))

        # In a record, an empty cell was not counted.
        counted = gather(with_rate, (cell for cell in cells if cell.node.value or not is_record))
        cells = _weekly_means(cells, counted, table.times.row_ms) if is_record else counted
        if "column" not in form and not table.day_columns:
            read = table.times.columns | set(columns)
            sheets.warn_of_unread(table.titles, table.rows, read, "to choose, give 'column'")
        return replace(node, value=table.by_time(cells, "0/h"))


def _rate_column(table: Timetable, form: Section) -> int:
    if "column" in form:
        return table.named_column()
    titles, others = table.titles, table.others
    known = [at for at in others if read_unit(titles[at], table.times.row_ms).is_known]
    rates = [at for at in known if re.search(RATES, words(titles[at]))]
    for candidates in (rates, known, list(filter(table.holds_numbers, others)), others):
        if len(candidates) == 1:
            return candidates[0]
    raise titles[0].error(
        "expected one column of rates beside the times. Title it 'arrivals per hour', or name it, "
        "as in {file: ..., column: ...}"
    )


def _unit(title: Node, table: Timetable, form: Section, is_record: bool) -> Unit:
    """Its `time` is empty if a number may as well be its row's count as an hourly rate."""
    row_ms = table.times.row_ms
    sheet_units.refuse_scale(title)
    own = read_unit(title, row_ms)
    if "per" in form:
        if own.is_gap and own.is_known:
            raise form["per"].error(f"{quote(title.text)} is a column of gaps, which have no 'per'")
        return Unit(form["per"].read(_period), is_gap=False)
    hints_at_unit = own.time or own.is_gap or re.search(sheet_units.HINT, words(title))
    if title.value and not own.is_known and (hints_at_unit or "column" not in form):
        raise title.error(
            f"the title {quote(title.text)} is not known. If the column counts arrivals, give it a "
            f"title such as 'arrivals per hour', or {SETTLE_UNIT}"
        )
    if not any(each.value for each in table.titles):
        sheet_units.refuse_other_subject(table.remarks)
    if re.search(RATES, words(title)) or (table.times.is_hourly and not is_record):
        usual = "h"
    else:
        usual = f"{row_ms // 1000}s" if is_record and row_ms else ""
    return sheet_units.unit_in_remarks(own, table.remarks, row_ms, usual)


def _period(text: str) -> str:
    if not sheet_units.length_ms(text.casefold()):
        raise ValueError(f"{quote(text)} is not a length of time, such as 15min or 1h")
    return text


def _rate(cell: Node, title: Node, unit: Unit, delimiter: str) -> str:
    """A unit in the cell itself comes first."""
    text = sheets.with_decimal_point(cell, delimiter)
    if not re.search(r"\d", text):
        raise cell.error(f"{quote(text)} is not a number; for no arrivals, write 0/h")
    if not re.search("/|per", text.casefold()):
        if not unit.time and not unit.is_gap and text != "0":
            raise title.error(
                "the rows are not an hour long, so each number may be its row's count or an hourly "
                f"rate; put the unit in the title, or {SETTLE_UNIT}"
            )
        text = f"1/{_gap(cell, text, unit)}" if unit.is_gap else f"{text}/{unit.time or 'h'}"
    replace(cell, value=text).read(values.rate)
    return text


def _gap(cell: Node, text: str, unit: Unit) -> str:
    if parts := re.fullmatch(r"(\d+):(\d\d):(\d\d)", text):
        text = "{}h{}min{}s".format(*parts.groups())
    elif ":" in text:
        raise cell.error(f"the gap {quote(text)} is ambiguous; write it as 0:06:00 or 6min")
    elif not text[-1].isalpha():
        if not unit.time:
            raise cell.error("this gap has no unit; put one in the title, as in 'gap (minutes)'")
        text += unit.time
    if not replace(cell, value=text).read(values.duration):
        raise cell.error("a gap between arrivals must be above zero; for no arrivals, write 0/h")
    return text


def _weekly_means(rows: list[Cell], counted: list[Cell], row_ms: int | None) -> list[Cell]:
    """Each weekday and time gets the mean of its rows that are `counted`."""
    rates = {text: values.rate(text) for text in {cell.node.text for cell in counted}}
    if not counted:
        raise rows[0].node.error("the value is missing")
    _refuse_uneven_record(rows, has_zeros=0 in rates.values())
    by_time: dict[tuple[int, int | None], list[Node]] = defaultdict(list)
    for node, day, start_ms, end_ms in counted:
        length_ms = row_ms if end_ms is None else end_ms - start_ms
        by_time[(day.weekdays[0] * DAY_MS + start_ms) % WEEK_MS, length_ms].append(node)
    means = []
    for (ms, length_ms), nodes in by_time.items():
        mean = sum((rates[node.text] for node in nodes), Fraction(0)) * HOUR_MS / len(nodes)
        node = replace(nodes[0], value=f"{mean.numerator}/{mean.denominator}h")
        day, start_ms = Day((ms // DAY_MS,)), ms % DAY_MS
        means.append(Cell(node, day, start_ms, length_ms and start_ms + length_ms))
    return means


def _refuse_uneven_record(rows: list[Cell], has_zeros: bool) -> None:
    """A time that a date lacks was not counted, unless the record may leave out its zeros."""
    seen: dict[int, Node] = {}  # by the time since a Monday
    for node, day, start_ms, _ in rows:
        if not day.date:
            raise node.error("this row has no date, though the sheet is a record of several weeks")
        ms = (day.date - date.min).days * DAY_MS + start_ms
        if ms in seen and ms % WEEK_MS not in CLOCK_CHANGE:
            raise node.error(f"duplicate time: {day.date} {exact_clock(ms)} is on an earlier row")
        seen[ms] = node
    first, last, days = min(seen), max(seen), {ms // DAY_MS for ms in seen}
    times = {ms % WEEK_MS for ms in seen if ms % WEEK_MS not in CLOCK_CHANGE}
    due = (ms for time in times for ms in range(first + (time - first) % WEEK_MS, last, WEEK_MS))
    if not has_zeros and (missing := [ms for ms in due if ms not in seen and ms // DAY_MS in days]):
        ms = min(missing)
        raise seen[max(each for each in seen if each < ms)].error(
            f"{date.fromordinal(ms // DAY_MS + 1)} has no row for {exact_clock(ms)}; add one, with "
            "0 if nobody came, or with an empty cell if nobody counted"
        )

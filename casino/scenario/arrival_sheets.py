"""Reads a sheet of times and arrival rates, or a record of counts over several weeks."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import date
from fractions import Fraction

from casino.core.errors import quote
from casino.reading import sheets, values
from casino.reading.columns import SheetColumn
from casino.reading.section import Key, Section
from casino.reading.sheets import Row, SheetCell
from casino.reading.tree import Node
from casino.reading.values import DAY_MS, HOUR_MS, WEEK_MS
from casino.scenario import schedule_sheets
from casino.scenario.schedule_sheets import TimedValue, Timetable, converted, span_ms
from casino.scenario.schedules import Opening
from casino.scenario.sheet_remarks import SETTLE_UNIT, with_remarks
from casino.scenario.sheet_times import RowDay
from casino.scenario.sheet_units import ARRIVALS, GAPS, RATES, UNIT, Unit, read_unit
from casino.wording.amounts import exact_clock

SHEET_KEYS = schedule_sheets.SHEET_KEYS | {
    "per": Key("The time that each number is for (what the title says)")
}
HINT_OF_UNIT = re.compile(rf"{GAPS}|(?<![a-z])(per|hourly|daily|weekly|{UNIT})\b|/")
STATES_UNIT = re.compile("/|per|^0?$")  # of a cell. Nobody arrives at a rate of 0 in any unit
# Clocks go forward and back early on a Sunday, so a record may lack or repeat these times.
CLOCK_CHANGE = range(6 * DAY_MS, 6 * DAY_MS + 4 * HOUR_MS)


def with_rates_inline(node: Node, opening: Opening) -> Node:
    """Return `arrivals` as a mapping from time to rate, if `node` names a sheet."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, SHEET_KEYS) as (sheet, form):
        table = Timetable(sheet, form, opening)
        columns = _rate_columns(table)
        cells = table.cells(columns, joins_weekdays=True)
        is_record = span_ms(cells) >= WEEK_MS
        title = columns[0].title
        if len(columns) > 1:  # these titles are days, and say nothing of the numbers
            title = replace(title, value="")
        unit = _unit(title, table, form, is_record)
        if unit == Unit() and not all(STATES_UNIT.search(cell.node.words) for cell in cells):
            raise title.error(
                "the rows are not an hour long, so each number may be its row's count or an hourly "
                f"rate; put the unit in the title, or {SETTLE_UNIT}"
            )
        counted = converted(cells, lambda text: _rate(sheet.number(text), unit))
        cells = _weekly_means(counted, table.times.row_ms) if is_record else counted
        return replace(node, value=table.by_time(cells, "0/h"))


def _rate_columns(table: Timetable) -> list[SheetColumn]:
    units = {column: unit for column in table.others if (unit := _unit_of(column.title, table))}
    rates = [column for column in units if re.search(RATES, column.title.words)]
    columns = table.choose("arrivals per hour", rates, list(units), table.numbers, table.others)
    # Beside a title that gives its own unit, a column of words is one of notes.
    notes = [column for column in table.others if column not in table.numbers]
    table.refuse_unread(columns, harmless=notes if units.get(columns[0], Unit()).time else [])
    return columns


def _unit_of(title: SheetCell, table: Timetable) -> Unit | None:
    """Return a title's unit, or None unless it is understood and speaks of arrivals or a unit."""
    unit = read_unit(title.words, table.times.row_ms)
    return unit if unit != Unit() or re.search(ARRIVALS, title.words) else None


def _unit(title: SheetCell, table: Timetable, form: Section, is_record: bool) -> Unit:
    """Return a column's unit, with no `time` if a number may be a row's count or an hourly rate."""
    own, row_ms = _unit_of(title, table), table.times.row_ms
    if "per" in form:
        if own and own.is_gap:
            raise form["per"].error(f"{quote(title.text)} is a column of gaps, which have no 'per'")
        if not (unit := Unit(form["per"].text.casefold())).time_ms:
            raise form["per"].error(f"{quote(unit.time)} is not a length of time, such as 15min")
        return unit
    if title.value and not own and ("column" not in form or HINT_OF_UNIT.search(title.words)):
        raise title.error(
            f"the title {quote(title.text)} is not known. If the column counts arrivals, give it a "
            f"title such as 'arrivals per hour', or {SETTLE_UNIT}"
        )
    unit = with_remarks(own or Unit(), bool(title.value), table.remarks, row_ms)
    if unit.time or unit.is_gap:
        return unit
    if re.search(RATES, title.words) or (table.times.is_hourly and not is_record):
        return Unit("h")
    return Unit(f"{row_ms // 1000}s") if is_record and row_ms else unit


def _rate(text: str, unit: Unit) -> str:
    """Return a cell as the text of a rate. A unit in the cell itself beats the column's."""
    if not re.search(r"\d", text):
        raise ValueError(f"{quote(text)} is not a number; for no arrivals, write 0/h")
    if not re.search("/|per", text.casefold()):
        text = f"1/{_gap(text, unit)}" if unit.is_gap else f"{text}/{unit.time or 'h'}"
    values.rate(text)
    return text


def _gap(text: str, unit: Unit) -> str:
    text = re.sub(r"^(\d+):(\d\d):(\d\d)$", r"\1h\2min\3s", text)
    if ":" in text:
        raise ValueError(f"the gap {quote(text)} is ambiguous; write it as 0:06:00 or 6min")
    if not text[-1].isalpha():
        if not unit.time:
            raise ValueError("this gap has no unit; put one in the title, as in 'gap (minutes)'")
        text += unit.time
    if not values.duration(text):
        raise ValueError("a gap between arrivals must be above zero; for no arrivals, write 0/h")
    return text


def _weekly_means(rows: list[TimedValue], row_ms: int | None) -> list[TimedValue]:
    """Return, for each weekday and time, the mean of its rows. An empty cell was not counted."""
    counted = [row for row in rows if row.node.value]
    rates = {text: values.rate(text) for text in {cell.node.text for cell in counted}}
    if not counted:
        raise rows[0].node.error("the value is missing")
    _refuse_uneven_record(rows, has_zeros=0 in rates.values())
    by_time: dict[tuple[int, int | None], Row] = defaultdict(list)
    for node, day, start_ms, end_ms in counted:
        length_ms = row_ms if end_ms is None else end_ms - start_ms
        by_time[(day.weekdays[0] * DAY_MS + start_ms) % WEEK_MS, length_ms].append(node)
    means = []
    for (ms, length_ms), nodes in by_time.items():
        mean = sum((rates[node.text] for node in nodes), Fraction(0)) * HOUR_MS / len(nodes)
        node = replace(nodes[0], value=f"{mean.numerator}/{mean.denominator}h")
        day, start_ms = RowDay((ms // DAY_MS,)), ms % DAY_MS
        means.append(TimedValue(node, day, start_ms, start_ms + length_ms if length_ms else None))
    return means


def _refuse_uneven_record(rows: list[TimedValue], has_zeros: bool) -> None:
    """Refuse a row with no date, a repeated time, and a gap that may stand for a zero."""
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

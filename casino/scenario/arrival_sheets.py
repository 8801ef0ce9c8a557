"""Reads a sheet of times and arrival rates. Each column is used for what its title says."""

from __future__ import annotations

import re
from dataclasses import replace

from casino.core.errors import quote
from casino.reading import sheets, values
from casino.reading.notes import warn
from casino.reading.section import Key, Section
from casino.reading.sheets import Row, Sheet, column_name, words
from casino.reading.tree import Node, gather
from casino.scenario.schedule_sheets import NUMBER, Timetable, has_number, is_text
from casino.scenario.schedules import Opening
from casino.scenario.sheet_times import is_time, usual_length_ms
from casino.scenario.sheet_units import (
    ADVICE,
    PER,
    Unit,
    is_understood,
    says_gap,
    states_something,
    unit_of,
)
from casino.wording.amounts import duration

SHEET_KEYS = {
    "column": Key("The title of the column of rates (the one whose title says so)"),
    "per": Key("The time that each number is for (what the title says, or else 1h)"),
}
RATE_TITLE = re.compile(r"(arrival rate|arrivals|rate)(?![a-z])")


def with_rates_inline(node: Node, opening: Opening) -> Node:
    """The mapping from time to rate, where `node` names a sheet."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, SHEET_KEYS) as (sheet, form):
        table = Timetable(sheet, form)
        titles, row_ms = table.titles, usual_length_ms(table.times.periods)
        columns = table.day_columns or [_rate_column(table, form, row_ms)]
        cells = table.cells(columns, opening, table.times.is_one_day)
        title = (
            replace(titles[columns[0]], value="arrivals")
            if table.day_columns
            else titles[columns[0]]
        )
        unit = _unit(title, table.headings, sheet, form, row_ms)
        if "column" not in form and "per" not in form:
            _warn_of_upper_title(sheet, titles, columns[0], row_ms)
        _heed_other_columns(titles, table.rows, table.times.columns | set(columns), form)
        rates = gather(lambda c: c._replace(node=_rate(c.node, unit, sheet.delimiter)), cells)
        return replace(node, value=table.by_time(rates, "0/h"))


def _rate_column(table: Timetable, form: Section, row_ms: int) -> int:
    if "column" in form:
        return table.named_column()
    titles, rows, others = table.titles, table.rows, table.others
    numeric = [
        at
        for at in others
        if any(NUMBER.match(str(row[at].value)) for row in rows)
        and (says_gap(titles[at]) or not all(is_time(row[at]) for row in rows))
    ]
    for candidates in (
        [at for at in numeric if RATE_TITLE.match(words(titles[at]))],
        [at for at in others if is_understood(titles[at], row_ms)],
        numeric,
    ):
        if len(candidates) == 1:
            _refuse_cut_numbers(titles, rows, candidates[0])
            return candidates[0]
    if numeric and not all(titles[at].value for at in numeric):
        raise _cut_number(next(r for r in rows if NUMBER.match(str(r[numeric[-1]].value))))
    raise titles[0].error(
        f"expected one column of rates beside the times. Title it 'rate', {ADVICE}"
    )


def _refuse_cut_numbers(titles: Row, rows: list[Row], column: int) -> None:
    """Bare digits just after a rate, under no title or amid text, are the rest of it."""
    if (after := column + 1) < len(titles):
        cut = [row for row in rows if str(row[after].value).isdecimal()]
        is_numeric = all(NUMBER.match(str(row[after].value)) for row in rows)
        if cut and not (titles[after].value and is_numeric):
            raise _cut_number(cut[0])


def _cut_number(row: Row) -> Exception:
    return row[0].error(
        "expected one column of rates beside the times. Title it 'rate', and in a file divided by "
        "commas, write decimals with a point and no thousands comma"
    )


def _unit(title: Node, headings: list[Node], sheet: Sheet, form: Section, row_ms: int) -> Unit:
    if "per" in form:
        if says_gap(title):
            raise form["per"].error(
                f"the column {quote(title.text)} holds gaps, which have no 'per'"
            )
        return Unit(form["per"].read(_period))
    unit = unit_of(title, headings, sheet.comments, row_ms)
    if title.value and not is_understood(title, row_ms) and "column" not in form:
        cause = f"the title {quote(title.text)} is not understood, so the column was read as {unit}"
        warn(title.where, f"{cause}; retitle it, {ADVICE}")
    elif (
        title.value
        and unit == Unit("")
        and row_ms != values.HOUR_MS
        and not re.search("rate|lambda", words(title))
    ):
        cause = f"the rows are {duration(row_ms)} long, but {quote(title.text)} was read as {unit}"
        warn(title.where, f"{cause}; put the unit in the title, {ADVICE}")
    return unit


def _warn_of_upper_title(sheet: Sheet, titles: Row, column: int, row_ms: int) -> None:
    """A cell right above the title of the rates is part of the header, unlike a first cell."""
    for row in (*sheet.title_rows, *sheet.rows):
        cell = row[column]
        is_upper = column and cell.where.line == titles[column].where.line - 1 and is_text(cell)
        if not is_upper or has_number([cell]):
            continue
        if not is_understood(cell, row_ms) and not states_something(cell, row_ms):
            cause = f"{quote(cell.text)} stands above the title of the rates, and was not read"
            warn(cell.where, f"{cause}; remove it, {ADVICE}")


def _period(text: str) -> str:
    try:
        values.rate(f"1/{text}")
    except ValueError:
        raise ValueError(f"{quote(text)} is not a length of time, such as 15min or 1h") from None
    return text


def _heed_other_columns(titles: Row, rows: list[Row], read: set[int], form: Section) -> None:
    for at in set(range(len(titles))) - read if "per" not in form else ():
        if words(titles[at]) in ("unit", "units", "per") or all(
            re.fullmatch(rf"(\w+ ?)?{PER}", words(r[at])) and not NUMBER.match(words(r[at]))
            for r in rows
        ):
            cause = f"{column_name(titles, at)} gives units; write them in the rates, as in 40/h"
            raise rows[0][at].error(f"{cause}, {ADVICE}")
    if "column" not in form:
        sheets.warn_of_unread(titles, rows, read, f"remove it, {ADVICE}")


def _rate(cell: Node, unit: Unit, delimiter: str) -> Node:
    """A unit in the cell itself comes first."""
    text = sheets.with_decimal_point(cell, delimiter)
    if not re.search(r"\d", text):
        raise cell.error(f"{quote(text)} is not a number; for no arrivals, write 0/h")
    if not re.search("/|per", text.casefold()):
        text = f"1/{_gap(cell, text, unit)}" if unit.is_gap else f"{text}/{unit.time or 'h'}"
    (rate := replace(cell, value=text)).read(values.rate)
    return rate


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

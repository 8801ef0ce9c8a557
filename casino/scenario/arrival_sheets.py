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
from casino.scenario.sheet_times import (
    DAY,
    Times,
    first_overlap,
    is_time,
    is_time_title,
    usual_length_ms,
)
from casino.scenario.sheet_units import (
    ADVICE,
    PER,
    Unit,
    is_understood,
    says_gap,
    states_something,
    unit_of,
)
from casino.wording.amounts import clock, duration

SHEET_KEYS = {
    "column": Key("The title of the column of rates (the one whose title says so)"),
    "per": Key("The time that each number is for (what the title says, or else 1h)"),
}
NUMBER = re.compile(r"[-+.,]?\d")
BARE_NUMBER = re.compile(r"[-+.,]?\d[\d.,: ]*(/.*)?")
MOST_ROWS_ABOVE = 20
RATE_TITLE = re.compile(r"(arrival rate|arrivals|rate)(?![a-z])")


def with_rates_inline(node: Node, spans_days: bool) -> Node:
    """The mapping from clock to rate, where `node` names a sheet."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, SHEET_KEYS) as (sheet, form):
        titles, headings, rows = _split(sheet)
        times = Times(titles, rows, [*headings, *sheet.comments], settled="column" in form)
        times.refuse_several_days()
        row_ms = usual_length_ms(times.periods)
        if spans_days and (day := times.periods[0].day):
            warn(rows[0][0].where, f"the rates for {quote(day)} are used on every day of the run")
        column = _rate_column(titles, rows, times.columns, form, row_ms)
        unit = _unit(titles[column], headings, sheet, form, row_ms)
        if "column" not in form and "per" not in form:
            _warn_of_upper_title(sheet, titles, column, row_ms)
        _heed_other_columns(titles, rows, times.columns | {column}, form)
        rates = gather(lambda row: _rate(row[column], unit, sheet.delimiter), rows)
        return replace(node, value=_by_clock(times, rows, rates))


def _split(sheet: Sheet) -> tuple[Row, list[Node], list[Row]]:
    """Each column's title, what else stands above the table, and the rows of times."""
    rows = sheet.rows
    first = _first_timed_row(rows)
    _refuse_times_across(rows[first:])
    # A row above that holds a number is a faulty row, unless it titles the times.
    while first and _has_number(rows[first - 1]) and not any(map(is_time_title, rows[first - 1])):
        first -= 1
    if not first:
        for title in filter(is_time, sheet.titles):
            raise title.error("this time has no rate")
        if not any(map(is_time, rows[0])) and not re.search(r"\d", str(rows[0][0].value)):
            raise rows[0][0].error(
                f"{quote(str(rows[0][0].value))} is not a time of day; if this row is the header, "
                "title the times 'time'"
            )
        return [replace(cell, value="") for cell in rows[0]], sheet.titles, rows
    # A header may have a second line, such as one of units, as full as its first.
    top = first - 1
    if top and all(map(_is_text, rows[top - 1])) and _is_second_line(rows[top]):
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


def _is_text(cell: Node) -> bool:
    return bool(cell.value) and not re.match(r"\d+[-/.:]\d", str(cell.value))


def _has_number(row: Row) -> bool:
    return any(BARE_NUMBER.fullmatch(str(cell.value)) for cell in row)


def _is_second_line(row: Row) -> bool:
    return not row[0].value or any(re.search(r"h:mm|^[(\[]|^per |^/", words(cell)) for cell in row)


def _is_stamp(rows: list[Row], at: int) -> bool:
    """Whether a row such as `Exported, 2025-05-03 08:15` stands above a header."""
    if is_time(rows[at][0]) or _has_number([cell for cell in rows[at] if not is_time(cell)]):
        return False
    for row in rows[at + 1 : at + MOST_ROWS_ABOVE]:
        if is_time(row[0]):
            break
        if sum(map(_is_text, row)) > 1 and not _has_number(row) and not any(map(is_time, row)):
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
        f"{quote(str(wrong[0].value))} is not a time of day: expected rows of a time and a rate, "
        "such as 18:00,15/h. Whole hours need the title 'hour' or 'hour ending'"
    )


def _rate_column(titles: Row, rows: list[Row], timed: set[int], form: Section, row_ms: int) -> int:
    if "column" in form:
        if (column := sheets.find_column(form["column"], titles)) in timed:
            raise form["column"].error("that column holds the times, not the rates")
        return column
    others = [at for at in range(len(titles)) if at not in timed]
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
    if sum(bool(DAY.fullmatch(words(titles[at]))) for at in numeric) > 1:
        cause = "there is a column for each day, but rates repeat daily; choose one"
        raise titles[0].error(f"{cause}, as in {{file: ..., column: {titles[numeric[-1]].text}}}")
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
        is_upper = column and cell.where.line == titles[column].where.line - 1 and _is_text(cell)
        if not is_upper or _has_number([cell]):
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
    text = _with_decimal_point(cell, delimiter)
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


def _with_decimal_point(cell: Node, delimiter: str) -> str:
    """Unless commas divide the cells, they may mark decimals, so 1,500 and 1.500 mean either."""
    if delimiter != "," and (number := re.match(r"[1-9]\d{0,2}[.,]\d{3}(?![\d.,])", cell.text)):
        raise cell.error(
            f"{quote(number[0])} is ambiguous: write thousands without a mark, and give decimals "
            "one digit more or fewer"
        )
    if delimiter == "," and re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", cell.text):
        return cell.text
    return re.sub(r"^(\d*),(\d+)(?![\d.,])", r"\1.\2", cell.text)


def _by_clock(times: Times, rows: list[Row], rates: list[Node]) -> dict[str, Node]:
    """With end times, nobody arrives between one row's end and the next one's start."""
    starts: dict[str, Node] = {}
    ends: dict[str, Node] = {}
    for period, row, rate in zip(times.periods, rows, rates, strict=True):
        if (start := _clock(period.start_ms)) in starts:
            raise row[0].error(f"duplicate time {quote(start)}")
        starts[start] = replace(rate, key=_as_written(row[times.start_column], period.start_ms))
        if period.end_ms is not None:
            end = _clock(period.end_ms)
            ends[end] = replace(rate, value="0/h", key=end)
    if (at := first_overlap(times.periods)) is not None:
        raise rows[at][0].error("this row ends after the next one on the clock has begun")
    return ends | starts


def _clock(ms: int) -> str:
    seconds = ms // 1000 % 60
    return f"{clock(ms)}:{seconds:02d}" if seconds else clock(ms)


def _as_written(cell: Node, ms: int) -> str:
    """A run's stored scenario keeps the user's spelling of a plain time."""
    try:
        return cell.text if values.clock(cell.text) == ms else _clock(ms)
    except ValueError:
        return _clock(ms)

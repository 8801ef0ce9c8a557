"""Reads a CSV file of times and arrival rates."""

from __future__ import annotations

import re
from dataclasses import replace

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import values
from casino.reading.sheets import read_sheet
from casino.reading.tree import Node, gather
from casino.wording.amounts import clock

Row = list[Node]
NUMBER = re.compile(r"[-+.,]?\d")
RATE_TITLE = re.compile(r"(arrival[ _]rate|arrivals|rate)(?![a-z])")
OTHER_UNIT = re.compile(
    r"(?<![a-z])(sec(ond)?s?|min(ute)?s?|half|quarter|daily|between|(per|a) day)(?![a-z])"
)


def with_rates_inline(node: Node) -> Node:
    """The mapping from clock to rate, where `node` names a CSV file."""
    if not node.is_text or not re.search(r"\.[a-z]{3}$", fold(node.text)):
        return node
    rows, delimiter, titles = read_sheet(node)
    first = next((at for at, row in enumerate(rows) if any(map(_is_clock, row))), None)
    if first is None:
        raise rows[-1][0].error("expected rows of a time of day and a rate, such as 18:00,15/h")
    for title in filter(_is_clock, titles):
        raise title.error("this time has no rate")
    clocks = [at for at, cell in enumerate(rows[first]) if _is_clock(cell)]
    # A row above that holds a number is a faulty row, not a header.
    above = (
        at for at in reversed(range(first)) if not any(NUMBER.match(str(c.value)) for c in rows[at])
    )
    first = next(above, -1) + 1
    header = rows[first - 1] if first else []
    rate_at = _rate_column(rows[first:], header, clocks)
    unit = _unit(
        [*header[rate_at : rate_at + 1], *titles, *(row[0] for row in rows[: max(0, first - 1)])]
    )
    entries: dict[str, Node] = {}
    ends: dict[str, Node] = {}

    def add(row: Row) -> None:
        if [cell.value for cell in row] == [cell.value for cell in header]:
            return
        start, *end = (clock(row[at].read(values.clock)) for at in clocks[:2])
        if start in entries:
            raise row[0].error(f"duplicate time {quote(start)}")
        text = _with_decimal_point(row[rate_at], delimiter)
        text += "" if re.search("/|per", fold(text)) else f"/{unit}"
        entries[start] = replace(row[rate_at], value=text, key=row[clocks[0]].text)
        # With a column of end times, nobody arrives between one row's end and the next one's start.
        ends.update({time: replace(row[rate_at], value="0/h", key=time) for time in end})

    gather(add, rows[first:])
    return replace(node, value=ends | entries)


def _is_clock(cell: Node) -> bool:
    try:
        values.clock(str(cell.value))
    except ValueError:
        return False
    return True


def _rate_column(rows: list[Row], header: Row, clocks: list[int]) -> int:
    columns = [
        at
        for at in range(len(rows[0]))
        if at not in clocks and any(NUMBER.match(str(row[at].value)) for row in rows)
    ]
    titles = {at: fold(str(header[at].value)) for at in columns} if header else {}
    if len(columns) > 1 and all(titles.values()):
        titled = [at for at in titles if RATE_TITLE.match(titles[at])]
        # Bare digits just after a rate, in only some rows, are the rest of it, cut off by a comma.
        if len(titled) == 1 and (
            titled[0] + 1 not in columns
            or all(NUMBER.match(str(row[titled[0] + 1].value)) for row in rows)
        ):
            columns = titled
    if len(columns) != 1:
        row = next(
            (r for r in rows if columns and NUMBER.match(str(r[columns[-1]].value))), rows[0]
        )
        raise row[0].error(
            "expected one column of rates beside the times. Title it 'rate', and in a file "
            "divided by commas, write decimals with a point and no thousands comma"
        )
    return columns[0]


def _unit(headings: list[Node]) -> str:
    """What a bare number is a rate per, from its column's title or else the file's."""
    for heading in headings:
        text = fold(str(heading.value)).replace("_", " ")
        per = re.search(r"(?:\bper |/ ?)(\d+ ?)?([a-z]+)", text)
        if per and per[2] in values.UNITS_MS:
            return (per[1] or "") + per[2]
        if OTHER_UNIT.search(text):
            raise heading.error(
                f"the unit in {quote(text)} is unclear; write it as 'per hour' or 'per 30 min'"
            )
    return "h"


def _with_decimal_point(cell: Node, delimiter: str) -> str:
    """Semicolons go with decimal commas, but 1,500 and 1.500 could then mean either."""
    if delimiter != "," and (number := re.match(r"[1-9]\d{0,2}[.,]\d{3}(?![\d.,])", cell.text)):
        raise cell.error(
            f"{quote(number[0])} is ambiguous: write thousands without a mark, and give decimals "
            "one digit more or fewer"
        )
    if delimiter == "," and re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", cell.text):
        return cell.text
    return re.sub(r"^(\d*),(\d+)(?![\d.,])", r"\1.\2", cell.text)

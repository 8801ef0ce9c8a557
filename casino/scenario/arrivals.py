"""Reads arrival rates, inline or from CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count

from casino.core.errors import quote
from casino.core.wording import fold
from casino.reading import values
from casino.reading.sheets import read_sheet
from casino.reading.tree import Node, gather
from casino.reading.values import DAY_MS
from casino.scenario.model import Rate

UNIT_IN_HEADER = re.compile(r"(?:per|/)[\s_-]*(sec|second|s|min|minute|day|d|hour|hr|h)\b")


def read_arrivals(node: Node, opens_clock_ms: int) -> tuple[Rate, ...]:
    if not node.is_mapping:
        return (Rate(0, node.read(values.rate)),)
    by_clock = node.read_mapping(values.clock, lambda entry: entry.read(values.rate))
    rates = sorted(
        Rate((clock - opens_clock_ms) % DAY_MS, rate) for clock, rate in by_clock.items()
    )
    # A rate holds round the clock until the next, so the day's last one is in force at opening.
    return tuple(rates if rates[0].from_ms == 0 else [Rate(0, rates[-1].per_ms), *rates])


def periods(rates: Sequence[Rate], duration_ms: int) -> Iterator[tuple[int, int, Fraction]]:
    """The start, end and rate of each stretch of the floor's opening."""
    ends = [*(rate.from_ms for rate in rates[1:]), DAY_MS]
    for day in count(0, DAY_MS) if rates else ():
        for rate, end in zip(rates, ends, strict=True):
            if day + rate.from_ms >= duration_ms:
                return
            yield day + rate.from_ms, min(day + end, duration_ms), rate.per_ms


def expected_arrivals(rates: Sequence[Rate], duration_ms: int) -> float:
    def within(span_ms: int) -> float:
        return sum((end - start) * float(rate) for start, end, rate in periods(rates, span_ms))

    return duration_ms // DAY_MS * within(DAY_MS) + within(duration_ms % DAY_MS)


def with_rates_inline(node: Node) -> Node:
    """The mapping from clock to rate, where `node` names a CSV file."""
    if not node.is_text or not re.search(r"\.[a-z]{3}$", fold(node.text)):
        return node
    rows, delimiter = read_sheet(node)
    first = next((at for at, row in enumerate(rows) if _starts_with_clock(row)), None)
    if first is None:
        raise rows[-1][0].error("expected rows of a time of day and a rate, such as 18:00,15/h")
    clock_at = [_is_clock(cell) for cell in rows[first]].index(True)
    # A row above that has a number where the times are is a faulty row, not a header.
    while first and re.match(r"\d+([:.,h]\d+)*$", str(rows[first - 1][clock_at].value)):
        first -= 1
    header = rows[first - 1] if first else []
    rate_at = _rate_column(rows[first:], header, clock_at)
    unit = UNIT_IN_HEADER.search(fold(str(header[rate_at].value))) if header else None
    entries: dict[str, Node] = {}

    def add(row: list[Node]) -> None:
        clock, rate = row[clock_at], row[rate_at]
        if [cell.value for cell in row] == [cell.value for cell in header]:
            return
        clock.read(values.clock)
        if clock.text in entries:
            raise clock.error(f"duplicate time {quote(clock.text)}")
        text = _with_decimal_point(rate, delimiter)
        text += "" if re.search("/|per", fold(text)) else f"/{unit[1] if unit else 'h'}"
        entries[clock.text] = replace(rate, value=text, key=clock.text)

    gather(add, rows[first:])
    return replace(node, value=entries)


def _is_clock(cell: Node) -> bool:
    try:
        values.clock(str(cell.value))
    except ValueError:
        return False
    return True


def _starts_with_clock(row: list[Node]) -> bool:
    return any(map(_is_clock, row))


def _rate_column(rows: list[list[Node]], header: list[Node], clock_at: int) -> int:
    columns = [
        at
        for at in range(len(rows[0]))
        if at != clock_at and any(re.match(r"[-+.,]?\d", str(row[at].value)) for row in rows)
    ]
    titles = {at: fold(str(header[at].value)) for at in columns} if header else {}
    if len(columns) > 1 and all(titles.values()):
        columns = [at for at in titles if re.search("rate|arrival|per|/", titles[at])] or columns
    if len(columns) != 1:
        row = next((row for row in rows if columns and row[columns[-1]].value), rows[0])
        raise row[0].error(
            "expected one column of rates beside the times. Title it 'rate', and in a file "
            "divided by commas, write decimals with a point"
        )
    return columns[0]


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

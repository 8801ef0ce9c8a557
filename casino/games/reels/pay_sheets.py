"""Reads a machine's pays from a sheet: a table of symbols by counts, or a row for each pay."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import sheets
from casino.reading.columns import NOTES, ColumnType, find_table, has_titles, rewritten
from casino.reading.sheets import Row, Sheet, SheetCell
from casino.reading.tree import Node, gather

SYMBOLS = ColumnType(r"symbols?( name)?", str)
COUNTS = ColumnType(r"count|number|(cluster )?size|cluster|length|(of a )?kind", str)
PAYS = ColumnType(r"(pays?|payout|prize|win|credits)( \(?(in )?credits\)?)?", str)
LIST_COLUMNS = {"symbol": SYMBOLS, "count": COUNTS, "pay": PAYS}
COUNT = re.compile(
    r"[x\u00d7]? ?(?P<first>\d{1,3})(?:[.,]0+)?"
    r"(?: ?(?:[-\u2013\u2014]|to|\.\.) ?(?P<last>\d{1,3})|(?P<more> ?\+| or more))?"
    r"(?: ?[x\u00d7]| of a kind)?"
)
NO_PAY = re.compile(r"[-\u2013\u2014]?")
ADVICE = (
    "give it a row for each symbol under titles such as Symbol, 5, 6-7, 8+, or a row for each "
    "count under Count and the symbols, or the columns Symbol, Count and Pay"
)


class ListedPay(NamedTuple):
    symbol: SheetCell
    number: SheetCell
    pay: SheetCell


class CountSpan(NamedTuple):
    first: int
    last: int | None  # if it is written as a range
    is_open: bool  # as `12+` is
    listed: ListedPay


def with_pays_inline(game: Node, whole: Node | None = None) -> Node:
    """Return the definition, with `symbol: {count: pay}` in place of the name of any sheet."""
    pays, lines = game.entries.get("pays"), (whole or game).entries.get("lines")
    if pays and not pays.is_absent and (pays.is_text or sheets.names_a_sheet(pays)):
        holds = bool(lines and lines.is_text and fold(lines.text) in ("anywhere", "clusters"))
        game = game.with_entry("pays", _read_pays(pays, holds))
    if not whole and (feature := game.entries.get("free_spins")) and feature.is_mapping:
        game = game.with_entry("free_spins", with_pays_inline(feature, game))
    return game


def _read_pays(node: Node, holds: bool) -> Node:
    """`holds` says whether a pay holds from its count up, as it does not for a run."""
    with sheets.opened(node, {}) as (sheet, _):
        by_symbol: dict[str, list[CountSpan]] = {}
        for span in gather(_span, _listed(sheet)):
            by_symbol.setdefault(fold(span.listed.symbol.text), []).append(span)
        tables = gather(lambda spans: _pays_of(sheet, spans, holds), by_symbol.values())
        if not (paying := {fold(table.key): table for table in tables if table.entries}):
            raise sheet.rows[0][0].error("the sheet has no pays")
        return replace(node, value=paying)


def _listed(sheet: Sheet) -> Iterator[ListedPay]:
    is_list = has_titles(*LIST_COLUMNS.values())

    def is_header(row: Row) -> bool:
        corner, *titles = row
        is_labelled = not corner.value or any(each.fits(corner) for each in (SYMBOLS, COUNTS))
        return is_list(row) or (is_labelled and any(title.value for title in titles))

    table = find_table(sheet, is_header)
    if not is_header(table.titles) or not any(title.value for title in table.titles):
        raise sheet.rows[0][0].error(f"this sheet of pays has no header; {ADVICE}")
    if not table.rows:
        raise table.titles[0].error("the file has a header, but no pays")
    if is_list(table.titles):
        yield from (
            ListedPay(*map(cells.__getitem__, LIST_COLUMNS))
            for cells in table.records(LIST_COLUMNS)
        )
        return
    labels, *columns = (column for column in table.columns if not column.is_titled(NOTES))
    has_symbol_rows = SYMBOLS.fits(labels.title)
    if not labels.title.value:
        has_symbol_rows = all(COUNT.fullmatch(fold(column.title.value)) for column in columns)
        if has_symbol_rows == all(map(COUNT.fullmatch, labels.texts)):
            raise labels.error(f"could hold symbols or counts; {ADVICE}")
    for column in columns:
        if not column.title.value:
            raise column.error("holds values; give it a title, or remove it")
        for label, pay in zip(labels.cells, column.cells, strict=True):
            names = (label, column.title) if has_symbol_rows else (column.title, label)
            yield ListedPay(*names, pay)


def _span(listed: ListedPay) -> CountSpan:
    found = COUNT.fullmatch(fold(listed.number.text))
    if not found or int(found["last"] or found["first"]) < int(found["first"]):
        raise listed.number.error(
            f"{quote(listed.number.text)} is not a count such as 5, 6-7 or 8+. If a spreadsheet "
            "has made a date of it, format the cell as text"
        )
    last = int(found["last"]) if found["last"] else None
    return CountSpan(int(found["first"]), last, bool(found["more"]), listed)


def _pays_of(sheet: Sheet, spans: list[CountSpan], holds: bool) -> Node:
    """Return one symbol's pays by count. A count that the sheet leaves in doubt is refused."""
    spans, entries = sorted(spans, key=lambda span: span.first), dict[str, Node]()
    symbol = spans[0].listed.symbol
    for span, later in pairwise(spans):
        if span.is_open or later.first <= (span.last or span.first):
            raise later.listed.number.error(f"{symbol.text} has two pays for {later.first}")
        if span.last and later.first > span.last + 1:
            raise later.listed.number.error(
                f"{span.last + 1} of {symbol.text} is in no range; give it a pay, which may be 0"
            )
    for first, last, _, (_, _, cell) in spans:
        if not NO_PAY.fullmatch(cell.value):
            (amount,) = rewritten([cell], sheet.number)
            # A run that is paid at its own length takes in more wilds, and clears more cells.
            for count in range(first, first + 1 if holds else (last or first) + 1):
                entries[str(count)] = replace(amount, key=str(count))
        elif entries:
            raise cell.error(
                f"{first} of {symbol.text} has no pay, but fewer do; repeat theirs, or write 0"
            )
    return Node(entries, symbol.where, symbol.text)

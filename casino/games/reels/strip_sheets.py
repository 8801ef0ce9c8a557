"""Reads reel strips from a sheet with a column for each reel."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import limits, sheets
from casino.reading.notes import warn
from casino.reading.section import Key, Section
from casino.reading.sheets import NOTES_TITLE, Row, Sheet, column_name, words
from casino.reading.tree import Node, gather

SHEET_KEYS = {"column": Key("The reels' titles, in order (those such as Reel 1)", "values")}
REEL_TITLE = re.compile(r"(?:reel|strip|r)[\s_#.-]*(\d{1,3})")
WHICH_REEL = re.compile(r"reels?( ?(#|no\.?|number|id))?")
STOP_TITLE = re.compile(
    r"((virtual |reel )?(stop|position|pos)s?( ?(#|no\.?|numbers?|range))?|#|no\.?|index|)"
)
WEIGHT_TITLE = re.compile(
    r"\b(weights?|wt|counts?|qty|quantity|freq(uency)?|copies|repeats?|times)\b"
)
STOPS = re.compile(r"(\d{1,9})(?: ?(?:[-\u2013\u2014]|to|\.\.) ?(\d{1,9}))?")
PADDING = re.compile(r"[-\u2010-\u2015\u2212_.\u00b7\u2026 ]+|n/?a|nan|null|none")
ADVICE = "title the reels Reel 1, Reel 2..., or name them, as in {file: ..., column: [A, B, C]}"


class StripTable(NamedTuple):
    titles: Row
    rows: list[Row]
    reels: list[int]  # their columns, in order


def with_strips_inline(game: Node, whole: Node | None = None) -> Node:
    """The definition, with the contents of each sheet in place of its name."""
    strips = game.entries.get("strips")
    if strips and not strips.is_absent and (strips.is_text or sheets.names_a_sheet(strips)):
        with sheets.opened(strips, SHEET_KEYS) as (sheet, form):
            reels = _read_reels(sheet, form, set(_symbols_named(whole or game)))
        game = game.with_entry(
            "strips", replace(strips, value=[replace(strips, value=r) for r in reels])
        )
    if not whole and (feature := game.entries.get("free_spins")) and feature.is_mapping:
        game = game.with_entry("free_spins", with_strips_inline(feature, game))
    return game


def _symbols_named(node: Node) -> Iterator[str]:
    """Whatever the definition might mean as a symbol."""
    for key, entry in node.entries.items():
        if key == "pays" and entry.is_mapping:
            yield from (name for name, pays in entry.entries.items() if pays.is_mapping)
        elif key in ("symbol", "match") or fold(node.key) == "groups":
            yield from (fold(item.text) for item in entry.items)
        elif entry.is_mapping:
            yield from _symbols_named(entry)
        elif key in ("patterns", "wild", "scatter"):
            for item in entry.items:
                yield from _symbols_named(item) if item.is_mapping else ()


def _read_reels(sheet: Sheet, form: Section, symbols: set[str]) -> list[list[Node]]:
    if "column" in form:
        table = _named_table(sheet.rows, form["column"])
    else:
        _refuse_reels_in_rows(sheet.rows, symbols)
        table = _titled_table(sheet.rows, symbols) or _untitled_table(sheet.rows, symbols)
    titles, rows, reels = table
    if not rows:
        raise titles[0].error("the file has a header, but no stops")
    if len(reels) > limits.REELS:
        raise titles[0].error(
            f"too many reels: the limit is {limits.REELS}. A reel is a column, not a row"
        )
    _refuse_merged(table, sheet)
    above = [cell for row in sheet.rows[: -len(rows)] if row is not titles for cell in row]
    for cell in (*sheet.titles, *above):
        if fold(str(cell.value)) in symbols:
            warn(
                cell.where,
                f"{quote(cell.text)} stands above the table, so it was not read as a stop",
            )
    others = [at for at in range(len(titles)) if at not in reels]
    stop_columns = [
        at for at in others if STOP_TITLE.fullmatch(words(titles[at])) or _numbers_stops(rows, at)
    ]
    if "column" not in form:
        _refuse_weights(table, others)
        sheets.warn_of_unread(titles, rows, {*reels, *stop_columns}, f"remove it, or {ADVICE}")
    _refuse_footer([rows[-1][at] for at in reels], rows[:-1], symbols)
    for column in reels:
        _warn_of_padding(table, column, symbols)
    return [
        _reel(table, column, _repeats(table, _stops_of(column, stop_columns))) for column in reels
    ]


def _refuse_reels_in_rows(rows: list[Row], symbols: set[str]) -> None:
    """A column that says which reel each row is for means that the reels are not columns."""
    texts = [_texts(row) for row in rows]
    if len(rows[0]) < 2 or any(_reel_titles(row, symbols)[1:] for row in texts[:10]):
        return
    for at, column in enumerate(zip(*texts, strict=True)):
        top = next((n for n, text in enumerate(column[:10]) if WHICH_REEL.fullmatch(text)), None)
        if top is None:
            labels = _reel_titles(column, symbols)
            is_labels = len(labels) >= sum(map(bool, column)) - 1
        else:
            labels = [text for text in column[top + 1 :] if text]
            is_labels = not set(labels) & symbols and (
                "symbol" in texts[top] or all(re.search(r"\d$", text) for text in labels)
            )
        if is_labels and len(set(labels)) > 1:
            each = "reel" if len(labels) == len(set(labels)) else "stop of each reel"
            raise rows[top or 0][at].error(
                f"this sheet has a row for each {each}; give each reel a column, titled Reel 1, "
                "Reel 2..., with its stops down the rows"
            )


def _reel_titles(texts: Iterable[str], symbols: set[str]) -> list[str]:
    return [text for text in texts if REEL_TITLE.fullmatch(text) and text not in symbols]


def _refuse_merged(table: StripTable, sheet: Sheet) -> None:
    for row in table.rows:
        for at in table.reels:
            if row[at].value and (name := sheet.merged.get((row[at].where.line, at))):
                raise row[at].error(
                    f"the cells {name} are merged; unmerge them, and give each stop a cell"
                )


def _warn_of_padding(table: StripTable, column: int, symbols: set[str]) -> None:
    """A dash may be a blank stop, or only fill the space under a short reel."""
    cells = [row[column] for row in table.rows if row[column].value]
    last = list(takewhile(lambda cell: _is_padding(cell, symbols), reversed(cells)))
    if last:
        warn(
            last[-1].where,
            f"reel {table.reels.index(column) + 1} ends in {quote(last[-1].text)}, which was read "
            f"as a stop, so the reel has {len(cells)} rows and not {len(cells) - len(last)}; "
            "leave padding empty, and write a blank stop as blank",
        )


def _is_padding(cell: Node, symbols: set[str]) -> bool:
    return bool(PADDING.fullmatch(fold(cell.text))) and fold(cell.text) not in symbols


def _reel(table: StripTable, column: int, repeats: list[int]) -> list[Node]:
    cells = [row[column] for row in table.rows]
    if not any(cell.value for cell in cells):
        raise cells[0].error(f"reel {table.reels.index(column) + 1} has a title, but no stops")
    while not cells[-1].value:
        cells.pop()
    for cell in cells:
        if not cell.value:
            raise cell.error(
                "a cell is empty in the middle of a reel. Give a blank stop a name, such as "
                "blank, and keep totals and notes out of the columns"
            )
    return [cell for cell, times in zip(cells, repeats, strict=False) for _ in range(times)]


def _stops_of(reel: int, stop_columns: list[int]) -> int | None:
    """Where each reel has stop numbers of its own, they stand before it."""
    return max((at for at in stop_columns if at < reel), default=next(iter(stop_columns), None))


def _repeats(table: StripTable, column: int | None) -> list[int]:
    """How many stops each row stands for: `3-6` is four."""
    if column is None:
        return [1] * len(table.rows)
    cells = [row[column] for row in table.rows]
    if not any(re.search(r"\d ?([-\u2013\u2014/]|to|\.\.)", words(cell)) for cell in cells):
        _check_counts_up(table, column)
        return [1] * len(table.rows)
    repeats, expected, total = list[int](), None, 0
    for cell in cells[: max(at for at, cell in enumerate(cells) if cell.value) + 1]:
        stops = STOPS.fullmatch(words(cell))
        if not stops or (last := int(stops[2] or stops[1])) < (first := int(stops[1])):
            raise cell.error(f"{quote(cell.text)} is not a stop's number, or a range such as 3-6")
        if expected not in (None, first):
            raise cell.error(f"the stops should go on with {expected}, not {first}")
        repeats.append(last - first + 1)
        expected, total = last + 1, total + repeats[-1]
        if total > limits.STOPS:
            raise cell.error(f"too many stops: the limit is {limits.STOPS:,}")
    return repeats + [1] * (len(cells) - len(repeats))


def _check_counts_up(table: StripTable, column: int) -> None:
    """Numbers that jump may stand for several stops each."""
    cells = [row[column] for row in table.rows if row[column].value]
    for before, cell in pairwise(cells):
        last, number = (re.sub(r"[.,]0+$", "", each.text) for each in (before, cell))
        are_numbers = all(map(STOPS.fullmatch, (last, number)))
        if not are_numbers or int(number) != int(last) + 1:
            if are_numbers and words(table.titles[column]) == "stops":
                raise _weights_refused(table, column)
            name = column_name(table.titles, column)
            warn(cell.where, f"the cells of {name} do not count up by one; each row is one stop")
            return


def _numbers_stops(rows: list[Row], at: int) -> bool:
    """Whether a column without a known title has a different stop, or range, on each row."""
    cells = [words(row[at]) for row in rows]
    return (
        len(rows) > 2
        and all(map(STOPS.fullmatch, cells))
        and len(set(cells)) == len(rows)
        and at == 0
    )


def _refuse_weights(table: StripTable, others: list[int]) -> None:
    are_counts = all(
        str(row[at].value or 0).isdecimal() for row in table.rows for at in table.reels
    )
    for at in others:
        title = words(table.titles[at])
        is_all_ones = all(row[at].value in ("1", "") for row in table.rows)
        if (WEIGHT_TITLE.search(title) and not is_all_ones) or (
            title in ("symbol", "symbols") and are_counts
        ):
            raise _weights_refused(table, at)


def _weights_refused(table: StripTable, at: int) -> Exception:
    return table.titles[at].error(
        f"{column_name(table.titles, at)} gives a row several stops, but a sheet lists stops in "
        "order. Give ranges such as 3-6 under 'Stop', or write each reel as symbol: weight"
    )


def _texts(row: Row) -> list[str]:
    return [fold(str(cell.value)) for cell in row]


def _named_table(rows: list[Row], wanted: Node) -> StripTable:
    first = words(wanted.items[0])
    at = next((at for at, row in enumerate(rows[:10]) if first in map(words, row)), None)
    if at is None:
        raise wanted.error(f"no column is titled {quote(wanted.items[0].text)}")
    reels = gather(lambda title: sheets.find_column(title, rows[at]), wanted.items)
    return StripTable(rows[at], rows[at + 1 :], reels)


def _titled_table(rows: list[Row], symbols: set[str]) -> StripTable | None:
    for at, row in enumerate(rows[:10]):
        if titled := _titled_reels(row, symbols):
            for later in rows[at + 1 :]:
                if _titled_reels(later, symbols) and REEL_TITLE.fullmatch(_texts(later)[titled[0]]):
                    raise later[0].error("a second header: a file holds one set of strips")
            first = REEL_TITLE.fullmatch(_texts(row)[titled[0]])
            if first and int(first[1]) > 1:
                cause = f"there is no reel 1, so {quote(row[titled[0]].text)} was read as the first"
                warn(row[0].where, f"{cause}; {ADVICE}")
            return StripTable(row, rows[at + 1 :], titled)
    return None


def _untitled_table(rows: list[Row], symbols: set[str]) -> StripTable:
    """Without titles such as Reel 1, the columns are the reels from left to right."""
    named = [text for text in _texts(rows[0]) if text]
    strangers = set(named) - symbols - {text for row in rows[1:] for text in _texts(row)}
    is_numbered = len(named) > 2 and named == [str(reel + 1) for reel in range(len(named))]
    titles = [replace(cell, value="") for cell in rows[0]]
    if len(strangers) == len(named) and len(rows) > 1:
        titles, rows = rows[0], rows[1:]
    elif is_numbered or len(strangers) * 2 > len(named):
        raise rows[0][0].error(
            "this row could be a header or symbols. Add a header such as Reel 1, Reel 2"
        )
    has_stops = _numbers_stops(rows, 0) and not {_texts(row)[0] for row in rows} <= symbols
    reels = [
        at
        for at, title in enumerate(map(words, titles))
        if not (at == 0 and has_stops)
        and not (
            title
            and (
                STOP_TITLE.fullmatch(title)
                or NOTES_TITLE.fullmatch(title)
                or WEIGHT_TITLE.search(title)
            )
        )
    ]
    if not reels:
        raise rows[0][0].error(f"no column holds a reel; {ADVICE}")
    if any(titles[at].value for at in reels):
        read = ", ".join(quote(str(titles[at].value)) for at in reels)
        warn(titles[0].where, f"{read} were read as the titles of the reels, in order; {ADVICE}")
    elif has_stops:
        warn(rows[0][0].where, f"column 1 was read as the numbers of the stops; {ADVICE}")
    return StripTable(titles, rows, reels)


def _titled_reels(row: Row, symbols: set[str]) -> list[int]:
    texts = _texts(row)
    if texts[0] in ("stop", "position", "#", "") and texts[1:] == [
        str(n) for n in range(1, len(texts))
    ]:
        return list(range(1, len(texts)))
    titles = {
        at: REEL_TITLE.fullmatch(text) for at, text in enumerate(texts) if text not in symbols
    }
    numbers = {at: int(title[1]) for at, title in titles.items() if title}
    if len(numbers) < min(2, len(row)):
        return []
    if len(set(numbers.values())) < len(numbers):
        raise row[0].error(
            "two columns have the same reel's number: a file holds one set of strips"
        )
    if max(numbers.values()) - min(numbers.values()) >= len(numbers):
        raise row[0].error("a reel's number is missing from the header")
    return sorted(numbers, key=numbers.__getitem__)


def _refuse_footer(last: Row, above: list[Row], symbols: set[str]) -> None:
    texts = {text for text in _texts(last) if text}
    is_strange = not texts & (symbols | {text for row in above for text in _texts(row)})
    if above and is_strange and any(re.search(r"^\d+$|[ :]|total", text) for text in texts):
        raise last[0].error("this last row looks like totals or a note, not stops; remove it")

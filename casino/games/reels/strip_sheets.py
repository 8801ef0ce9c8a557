"""Reads reel strips from a sheet with a column for each reel."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import limits, sheets, values
from casino.reading.columns import NOTES, SheetColumn, SheetTable, find_table, read_cells
from casino.reading.section import Key, Section
from casino.reading.sheets import Row, Sheet, words
from casino.reading.tree import Node, gather

SHEET_KEYS = {"column": Key("The reels' titles, in order (those such as Reel 1)", "values")}
REEL_TITLE = re.compile(r"(?:\w+[ _])?(?:reel|strip|wheel|column|r)[\s_#.-]*(\d{1,3})(?: ?\(.*\))?")
PLACE_TITLE = re.compile(r"(left|middle|cent(?:er|re)|right)(?: reel)?")
STOP_TITLE = (
    r"(virtual |reel )?(stop|position|pos)s?( ?(#|no\.?|numbers?|range))?|#|no\.?|index|row"
)
WEIGHT_TITLE = r".*\b(weights?|wt|counts?|qty|quantity|freq(uency)?|copies|repeats?|times)\b.*"
STOP = r"(\d{1,9}(?:[.,]0+)?|\d(?:[.,]\d{1,20})?e\+?\d\d?)"  # "12", "12.0" or "1.2e+01"
STOPS = re.compile(rf"{STOP}(?: ?(?:[-\u2013\u2014]|to|\.\.) ?{STOP})?")
NO_REMARK = re.compile(rf"[\d.,% ]+(e[-+]\d+)?|{REEL_TITLE.pattern}")
PADDING = re.compile(r"[-\u2010-\u2015\u2212_.\u00b7\u2026 ]+|#?n/?a|nan|null|none|empty|0")
ADVICE = (
    "give each reel a column titled Reel 1, Reel 2..., with its stops down the rows, or name the "
    "columns, as in {file: ..., column: [A, B, C]}"
)


def with_strips_inline(game: Node, whole: Node | None = None) -> Node:
    """Return the definition, with the contents of each sheet in place of its name."""
    strips = game.entries.get("strips")
    if strips and not strips.is_absent and (strips.is_text or sheets.names_a_sheet(strips)):
        with sheets.opened(strips, SHEET_KEYS) as (sheet, form):
            reels = _read_reels(sheet, form, set(_symbols_named(whole or game)))
        inline = replace(strips, value=[replace(strips, value=reel) for reel in reels])
        game = game.with_entry("strips", inline)
    if not whole and (feature := game.entries.get("free_spins")) and feature.is_mapping:
        game = game.with_entry("free_spins", with_strips_inline(feature, game))
    return game


def _symbols_named(node: Node) -> Iterator[str]:
    """Yield whatever the definition might mean as a symbol."""
    for key, entry in node.entries.items():
        if key == "game":  # a bonus's, whose symbols are its own
            continue
        if key == "pays" and entry.is_mapping:
            yield from (name for name, pays in entry.entries.items() if pays.is_mapping)
        elif key in ("symbol", "match") or fold(node.key) == "groups":
            yield from (fold(item.text) for item in entry.items)
        elif entry.is_mapping:
            yield from _symbols_named(entry)
        elif key in ("patterns", "wild", "scatter", "bonuses"):
            for item in entry.items:
                if item.is_mapping:
                    yield from _symbols_named(item)


def _read_reels(sheet: Sheet, form: Section, symbols: set[str]) -> list[list[Node]]:
    if "column" in form:
        table, reels = _named_reels(sheet, form["column"])
    else:
        table, reels = _found_reels(sheet, symbols)
    if not table.rows:
        raise table.titles[0].error("the file has a header, but no stops")
    if len(reels) > limits.REELS:
        raise table.titles[0].error(
            f"too many reels: the limit is {limits.REELS}. A reel is a column, not a row"
        )
    numberings = []
    for column in (column for column in table.columns if column not in reels):
        if _numbers_stops(table, column, symbols):
            numberings.append(column)
        elif "column" not in form:
            _refuse_unread(column, symbols)
    _refuse_footer(reels, symbols)
    strips: list[list[Node]] = []
    for number, reel in enumerate(reels, start=1):
        cells = _stops(reel, number, symbols)
        _refuse_misspelt(cells, symbols)
        # Where each reel has stop numbers of its own, they stand before it.
        before = [each for each in numberings if each.title.column < reel.title.column]
        before = before or numberings[:1]
        repeats = _repeats(before[-1], len(cells)) if before else [1] * len(cells)
        strips.append([c for c, times in zip(cells, repeats, strict=True) for _ in range(times)])
    return strips


def _named_reels(sheet: Sheet, names: Node) -> tuple[SheetTable, list[SheetColumn]]:
    def is_header(row: Row) -> bool:
        return any(title.words == words(names.items[0].text) for title in row)

    table = find_table(sheet, is_header)
    if not is_header(table.titles):
        raise names.error(f"no column is titled {quote(names.items[0].text)}")
    return table, gather(table.named, names.items)


def _found_reels(sheet: Sheet, symbols: set[str]) -> tuple[SheetTable, list[SheetColumn]]:
    """Return the sheet's table, and the reels' columns in order."""
    # Any text can be a symbol, so only the header tells where the stops begin.
    table = find_table(sheet, lambda row: _titled_reels(row, symbols), is_body=lambda row: False)
    if not (reels := _titled_reels(table.titles, symbols)):
        _refuse_unclear_top(table, symbols)
        return table, table.columns
    for above, cell in pairwise(row[0] for row in sheet.rows if _titled_reels(row, symbols)):
        if cell.where.line > above.where.line + 1:
            raise cell.error("a second header: a file holds one set of strips")
    return table, [table.columns[at] for at in reels]


def _titled_reels(row: Row, symbols: set[str]) -> list[int]:
    texts = [fold(cell.value) for cell in row]
    is_numbered = texts[1:] == [str(number) for number in range(1, max(len(texts), 2))]
    if is_numbered and re.fullmatch(f"({STOP_TITLE})?", texts[0]):
        return list(range(1, len(texts)))
    titles = {at: text for at, text in enumerate(texts) if text not in symbols}
    places = [at for at, text in titles.items() if PLACE_TITLE.fullmatch(text)]
    if places and "left" in texts[places[0]] and "right" in texts[places[-1]]:
        return places
    numbers = {at: int(m[1]) for at, text in titles.items() if (m := REEL_TITLE.fullmatch(text))}
    if len(numbers) < min(2, len(row)):
        return []
    if len(set(numbers.values())) < len(numbers):
        raise row[0].error(f"two columns have the same reel's number; {ADVICE}")
    if missing := set(range(1, max(numbers.values()))) - set(numbers.values()):
        raise row[0].error(f"there is no reel {min(missing)} in the header; {ADVICE}")
    return sorted(numbers, key=numbers.__getitem__)


def _refuse_unclear_top(table: SheetTable, symbols: set[str]) -> None:
    """Raise unless every column of a sheet with no header is plainly a reel."""
    first = [column.texts[0] for column in table.columns if column.texts[0]]
    known = symbols.union(*(column.texts[1:] for column in table.columns))
    for line in table.remarks:
        if fold(line.text) in known:
            raise line.error(f"{quote(line.text)} could be a title or a stop; {ADVICE}")
    is_numbered = len(first) > 2 and first == [str(reel + 1) for reel in range(len(first))]
    if is_numbered or len(set(first) - known) * 2 > len(first):
        raise table.titles[0].error(f"this row could be a header or symbols; {ADVICE}")
    if len(table.columns) <= limits.REELS:
        for column in table.columns:
            if symbols.isdisjoint(column.texts) or _numbers_stops(table, column, symbols):
                raise column.error(f"may not be a reel; {ADVICE}")


def _numbers_stops(table: SheetTable, column: SheetColumn, symbols: set[str]) -> bool:
    """Return whether a column numbers the stops. If untitled, only the first one can."""
    if column.is_titled(STOP_TITLE):
        return True
    if column is not table.columns[0] or column.is_titled(WEIGHT_TITLE):
        return False
    if [title.value for title in table.titles[1:2]] == ["1"]:
        return True  # under bare numbers, any other labels may be those of reels that run in rows
    texts = set(column.texts)
    is_numbers = all(map(STOPS.fullmatch, texts)) and not texts <= symbols
    return is_numbers and len(texts) == len(column.cells) > 1


def _refuse_unread(column: SheetColumn, symbols: set[str]) -> None:
    """Raise if a column beside the reels holds symbols, numbers or reels' names, not remarks."""
    texts = set(column.texts) - {""}
    if column.is_titled(NOTES) or texts <= {"1"}:
        return
    if column.is_titled(WEIGHT_TITLE) or texts & symbols or any(map(NO_REMARK.fullmatch, texts)):
        raise column.error(
            "may hold a reel or weights, but a sheet lists stops in order. For weights, give "
            f"ranges such as 3-6 under 'Stop', or write each reel as symbol: weight. For reels, "
            f"{ADVICE}"
        )


def _refuse_footer(reels: list[SheetColumn], symbols: set[str]) -> None:
    texts = [reel.texts[-1] for reel in reels if reel.texts[-1]]
    known = symbols.union(["blank"], *(reel.texts[:-1] for reel in reels))
    is_note = any(re.search(r"^\d+$|[ :]|total", text) for text in texts)
    *above, last = reels[0].cells
    if above and known.isdisjoint(texts) and (is_note or len(texts) == 1 < len(reels)):
        raise last.error("this last row looks like totals or a note, not stops; remove it")


def _stops(reel: SheetColumn, number: int, symbols: set[str]) -> Row:
    """Return the cells of reel `number`, down to its last."""
    cells = reel.cells.copy()
    while cells and not cells[-1].value:
        cells.pop()
    if not cells:
        raise reel.error("has no stops")
    if gap := next((cell for cell in cells if not cell.value), None):
        raise gap.error(
            "a cell is empty in the middle of a reel. Give a blank stop a name, such as "
            "blank, and keep totals and notes out of the columns"
        )
    last = fold(cells[-1].text)
    if PADDING.fullmatch(last) and last not in symbols:
        raise cells[-1].error(
            f"reel {number} ends in {quote(cells[-1].text)}, which may be a blank stop or only "
            "padding; leave padding empty, and write a blank stop as blank"
        )
    return cells


def _refuse_misspelt(cells: Row, symbols: set[str]) -> None:
    """Raise if a stray mark, as in `bar.`, makes a stop a symbol that pays nothing."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name))

    named = {letters(symbol): symbol for symbol in sorted(symbols) if letters(symbol)}
    for cell in cells:
        if (name := fold(cell.text)) not in symbols and letters(name) in named:
            raise cell.error(
                f"{quote(cell.text)} looks like {quote(named[letters(name)])}, but would pay "
                "nothing; spell them alike, or give it a name of its own"
            )


def _stop_range(text: str) -> range:
    """Return the stops that a cell stands for: `3-6` is four."""
    if found := STOPS.fullmatch(words(text).replace(",", ".")):
        first, last = map(values.decimal, found.groups(found[1]))
        if first <= last and first.denominator == last.denominator == 1:
            return range(int(first), int(last) + 1)
    raise ValueError(f"{quote(text)} is not a stop's number, or a range such as 3-6")


def _repeats(numbering: SheetColumn, rows: int) -> list[int]:
    """Return how many stops each of the first `rows` stands for."""
    ranges = read_cells(numbering.cells[:rows], _stop_range)
    start = expected = ranges[0].start
    for cell, stops in zip(numbering.cells, ranges, strict=False):
        if stops.start != expected:
            raise cell.error(
                f"the stops should go on with {expected}, not {stops.start}; give each stop a "
                "row, or give a row a range such as 3-6"
            )
        expected = stops.stop
        if expected - start > limits.STOPS:
            raise cell.error(f"too many stops: the limit is {limits.STOPS:,}")
    return list(map(len, ranges))

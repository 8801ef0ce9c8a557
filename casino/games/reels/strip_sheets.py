"""Reads reel strips from a sheet with a column for each reel."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import limits, sheets
from casino.reading.section import Key, Section
from casino.reading.sheets import NOTES_TITLE, Row, Sheet, SheetTable, column_name, words
from casino.reading.tree import Node, gather

SHEET_KEYS = {"column": Key("The reels' titles, in order (those such as Reel 1)", "values")}
REEL_TITLE = re.compile(r"(?:\w+[ _])?(?:reel|strip|wheel|column|r)[\s_#.-]*(\d{1,3})(?: ?\(.*\))?")
WHICH_REEL = re.compile(r"reels?( ?(#|no\.?|number|id))?")
PLACE_TITLE = re.compile(r"(left|middle|cent(?:er|re)|right)(?: reel)?")
STOP_TITLE = re.compile(
    r"(virtual |reel )?(stop|position|pos)s?( ?(#|no\.?|numbers?|range))?|#|no\.?|index|row"
)
WEIGHT_TITLE = re.compile(
    r"\b(weights?|wt|counts?|qty|quantity|freq(uency)?|copies|repeats?|times)\b"
)
STOPS = re.compile(r"(\d{1,9})(?:[.,]0+)?(?: ?(?:[-\u2013\u2014]|to|\.\.) ?(\d{1,9}))?")
PADDING = re.compile(r"[-\u2010-\u2015\u2212_.\u00b7\u2026 ]+|#?n/?a|nan|null|none|empty|0")
ADVICE = "title the reels Reel 1, Reel 2..., or name them, as in {file: ..., column: [A, B, C]}"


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
        if key == "pays" and entry.is_mapping:
            yield from (name for name, pays in entry.entries.items() if pays.is_mapping)
        elif key in ("symbol", "match") or fold(node.key) == "groups":
            yield from (fold(item.text) for item in entry.items)
        elif entry.is_mapping:
            yield from _symbols_named(entry)
        elif key in ("patterns", "wild", "scatter"):
            for item in entry.items:
                if item.is_mapping:
                    yield from _symbols_named(item)


def _read_reels(sheet: Sheet, form: Section, symbols: set[str]) -> list[list[Node]]:
    if "column" in form:
        table, reels = _named_reels(sheet, form["column"])
    else:
        table, reels = _found_reels(sheet, symbols)
    titles, rows, _ = table
    if not rows:
        raise titles[0].error("the file has a header, but no stops")
    if len(reels) > limits.REELS:
        raise titles[0].error(
            f"too many reels: the limit is {limits.REELS}. A reel is a column, not a row"
        )
    others = [at for at in range(len(titles)) if at not in reels]
    stop_columns = [at for at in others if _numbers_stops(table, at, symbols)]
    if "column" not in form:
        _refuse_unread(table, [at for at in others if at not in stop_columns], reels, symbols)
    _refuse_footer([rows[-1][at] for at in reels], rows[:-1], symbols)
    strips = []
    for number, column in enumerate(reels, start=1):
        cells = _stops(rows, column, number, symbols)
        _refuse_misspelt(cells, symbols)
        # Where each reel has stop numbers of its own, they stand before it.
        before = [at for at in stop_columns if at < column] or stop_columns[:1]
        repeats = _repeats(table, before[-1], len(cells)) if before else [1] * len(cells)
        strips.append([c for c, times in zip(cells, repeats, strict=True) for _ in range(times)])
    return strips


def _texts(row: Iterable[Node]) -> list[str]:
    return [fold(str(cell.value)) for cell in row]


def _named_reels(sheet: Sheet, wanted: Node) -> tuple[SheetTable, list[int]]:
    first = words(wanted.items[0])
    header = next((row for row in sheet.rows if first in map(words, row)), None)
    table = _table_under(sheet, lambda row: row is header)
    if first not in map(words, table.titles):
        raise wanted.error(f"no column is titled {quote(wanted.items[0].text)}")
    return table, gather(lambda title: sheets.find_column(title, table.titles), wanted.items)


def _found_reels(sheet: Sheet, symbols: set[str]) -> tuple[SheetTable, list[int]]:
    """Return the sheet's table, and the reels' columns in order."""
    table = _table_under(sheet, lambda row: bool(_titled_reels(row, symbols)))
    _refuse_reels_in_rows(table, symbols)
    if not (reels := _titled_reels(table.titles, symbols)):
        _refuse_unclear_top(table, symbols)
        return table, list(range(len(table.titles)))
    headers = [row[0] for row in sheet.rows if _titled_reels(row, symbols)]
    for above, cell in pairwise(headers):
        if cell.where.line > above.where.line + 1:
            raise cell.error("a second header: a file holds one set of strips")
    return table, reels


def _table_under(sheet: Sheet, is_header: Callable[[Row], bool]) -> SheetTable:
    """Return the table under its header. Any text can be a symbol, so only that finds it."""
    return sheets.find_table(sheet, is_header, is_body=lambda row: False)


def _titled_reels(row: Row, symbols: set[str]) -> list[int]:
    texts = _texts(row)
    is_numbered = texts[1:] == [str(number) for number in range(1, max(len(texts), 2))]
    if is_numbered and (not texts[0] or STOP_TITLE.fullmatch(texts[0])):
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
    first = [text for text in _texts(table.rows[0]) if text]
    known = symbols | {text for row in table.rows[1:] for text in _texts(row)}
    if line := next((line for line in table.above if fold(line.text) in known), None):
        raise line.error(f"{quote(line.text)} could be a title or a stop; {ADVICE}")
    is_numbered = len(first) > 2 and first == [str(reel + 1) for reel in range(len(first))]
    if is_numbered or len(set(first) - known) * 2 > len(first):
        raise table.rows[0][0].error(f"this row could be a header or symbols; {ADVICE}")
    if len(table.titles) <= limits.REELS:
        for at, column in enumerate(zip(*table.rows, strict=True)):
            if symbols.isdisjoint(_texts(column)) or _numbers_stops(table, at, symbols):
                raise column[0].error(f"column {at + 1} may not be a reel; {ADVICE}")


def _refuse_reels_in_rows(table: SheetTable, symbols: set[str]) -> None:
    """Raise if a column says which reel each row is for."""
    for column in zip(*table.rows, strict=True):
        texts = [text for text in _texts(column) if text]
        labels = set(filter(REEL_TITLE.fullmatch, texts)) - symbols
        is_labels = len(labels) > 1 and len(set(texts) - labels) <= 1
        if is_labels or any(map(WHICH_REEL.fullmatch, texts[:1])):
            raise (table.titles[0] if table.titles[0].value else column[0]).error(
                "this sheet has a row for each reel, or a row for each stop of each reel; give "
                "each reel a column, titled Reel 1, Reel 2..., with its stops down the rows"
            )


def _numbers_stops(table: SheetTable, at: int, symbols: set[str]) -> bool:
    """Return whether a column numbers the stops. If untitled, only the first one can."""
    if STOP_TITLE.fullmatch(words(table.titles[at])):
        return True
    if at > 0 or WEIGHT_TITLE.search(words(table.titles[at])):
        return False
    cells = [words(row[at]) for row in table.rows]
    is_numbers = all(map(STOPS.fullmatch, cells)) and not set(cells) <= symbols
    return is_numbers and len(set(cells)) == len(cells) > 1


def _refuse_unread(
    table: SheetTable, unread: list[int], reels: list[int], symbols: set[str]
) -> None:
    """Raise if a column beside the reels holds symbols or numbers, and not just remarks."""
    are_counts = all(str(row[at].value or 0).isdecimal() for row in table.rows for at in reels)
    for at in unread:
        title, cells = words(table.titles[at]), set(_texts(row[at] for row in table.rows)) - {""}
        if NOTES_TITLE.fullmatch(title) or cells <= {"1"}:
            continue
        if WEIGHT_TITLE.search(title) or (are_counts and cells & symbols):
            raise _weights_refused(table, at)
        if cells & symbols or any(re.fullmatch(r"[\d.,% ]+", cell) for cell in cells):
            cause = f"{column_name(table.titles, at)} may hold a reel or weights"
            raise table.titles[at].error(f"{cause}; remove it, or {ADVICE}")


def _weights_refused(table: SheetTable, at: int) -> Exception:
    return table.titles[at].error(
        f"{column_name(table.titles, at)} gives a row several stops, but a sheet lists stops in "
        "order. Give ranges such as 3-6 under 'Stop', or write each reel as symbol: weight"
    )


def _refuse_footer(last: Row, above: list[Row], symbols: set[str]) -> None:
    texts = [text for text in _texts(last) if text]
    known = symbols | {"blank"} | {text for row in above for text in _texts(row)}
    is_note = any(re.search(r"^\d+$|[ :]|total", text) for text in texts)
    if above and known.isdisjoint(texts) and (is_note or len(texts) == 1 < len(last)):
        raise last[0].error("this last row looks like totals or a note, not stops; remove it")


def _stops(rows: list[Row], column: int, number: int, symbols: set[str]) -> list[Node]:
    """Return the cells of reel `number`, down to its last."""
    cells = [row[column] for row in rows]
    while cells and not cells[-1].value:
        cells.pop()
    if not cells:
        raise rows[0][column].error(f"reel {number} has a title, but no stops")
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


def _refuse_misspelt(cells: list[Node], symbols: set[str]) -> None:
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


def _repeats(table: SheetTable, column: int, rows: int) -> list[int]:
    """Return how many stops each of the first `rows` stands for: `3-6` is four."""
    repeats, expected, total = list[int](), None, 0
    for cell in (row[column] for row in table.rows[:rows]):
        stops = STOPS.fullmatch(words(cell))
        if not stops or (last := int(stops[2] or stops[1])) < (first := int(stops[1])):
            raise cell.error(
                f"{quote(str(cell.value))} is not a stop's number, or a range such as 3-6"
            )
        if expected not in (None, first):
            if words(table.titles[column]) == "stops" and not stops[2]:
                raise _weights_refused(table, column)
            raise cell.error(
                f"the stops should go on with {expected}, not {first}; give each stop a row, or "
                "give a row a range such as 3-6"
            )
        repeats.append(last - first + 1)
        expected, total = last + 1, total + repeats[-1]
        if total > limits.STOPS:
            raise cell.error(f"too many stops: the limit is {limits.STOPS:,}")
    return repeats

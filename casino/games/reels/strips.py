"""Reads reel strips, inline or from a spreadsheet's CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from casino.core.names import fold
from casino.reading import limits, values
from casino.reading.sheets import read_sheet
from casino.reading.tree import Node, gather

REEL_TITLE = re.compile(r"(?:reel|strip|r)[\s_#.-]*(\d{1,3})")
SheetRows = list[list[Node]]


def symbol_of(text: str) -> str:
    """A symbol, or a stop with two of them, in the form in which symbols are compared."""
    return "+".join(fold(part) for part in values.name(text).split("+"))


def read_strips(node: Node) -> list[list[str]]:
    if len(node.items) > limits.REELS:
        raise node.error(f"too many reels: the limit is {limits.REELS}")
    return gather(_read_strip, node.items)


def spellings(strips: Node) -> dict[str, str]:
    """Each symbol as it was first written."""
    written = [
        s.key if reel.is_mapping else s.text
        for reel in strips.items
        for s in (reel.entries.values() if reel.is_mapping else reel.items)
    ]
    return {symbol_of(text): text for text in reversed(written)}


def _read_strip(node: Node) -> list[str]:
    if node.is_text:
        raise node.error("a reel is a list of symbols, or a mapping of symbol: weight")
    if not node.is_mapping:
        return gather(lambda stop: stop.read(symbol_of), node.items)
    weights = node.read_mapping(symbol_of, lambda entry: entry.read(values.whole(0, limits.STOPS)))
    if not 0 < sum(weights.values()) <= limits.STOPS:
        raise node.error(
            f"the weights of a reel add up to between 1 and {limits.STOPS:,}, the limit"
        )
    return [symbol for symbol, weight in weights.items() for _ in range(weight)]


def with_strips_inline(game: Node, whole: Node | None = None) -> Node:
    """The definition, with the contents of each CSV file in place of its name."""
    if (strips := game.entries.get("strips")) and strips.is_text and not strips.is_absent:
        game = game.with_entry("strips", _read_columns(strips, set(_words(whole or game))))
    if not whole and (feature := game.entries.get("free_spins")) and feature.is_mapping:
        game = game.with_entry("free_spins", with_strips_inline(feature, game))
    return game


def _words(node: Node) -> Iterator[str]:
    """Whatever the definition might mean as a symbol."""
    for key, entry in node.entries.items():
        if key == "pays" and entry.is_mapping:
            yield from (name for name, pays in entry.entries.items() if pays.is_mapping)
        elif key in ("symbol", "match") or fold(node.key) == "groups":
            yield from (fold(item.text) for item in entry.items)
        elif entry.is_mapping:
            yield from _words(entry)
        elif key == "patterns":
            for pattern in entry.items:
                yield from _words(pattern)


def _read_columns(named_by: Node, symbols: set[str]) -> Node:
    rows, columns = _table(read_sheet(named_by).rows, symbols)
    if not rows:
        raise named_by.error("the file has a header, but no stops")
    _refuse_footer([rows[-1][at] for at in columns], rows[:-1], symbols)
    reels: list[Node] = []
    for column in ([row[at] for row in rows] for at in columns):
        if not any(cell.value for cell in column):
            raise column[0].error(f"reel {len(reels) + 1} has a title, but no stops")
        while not column[-1].value:
            column.pop()
        for cell in column:
            if not cell.value:
                raise cell.error(
                    "a cell is empty in the middle of a reel. Give a blank stop a name, such as "
                    "blank, and keep totals and notes out of the columns"
                )
        reels.append(replace(named_by, value=column))
    return replace(named_by, value=reels)


def _texts(row: list[Node]) -> list[str]:
    return [fold(str(cell.value)) for cell in row]


def _table(rows: SheetRows, symbols: set[str]) -> tuple[SheetRows, list[int]]:
    """The rows of stops, and the columns that are reels, in order. A header is optional."""
    for at, row in enumerate(rows[:10]):
        if titled := _titled_reels(row, symbols):
            for later in rows[at + 1 :]:
                if _titled_reels(later, symbols) and REEL_TITLE.fullmatch(_texts(later)[titled[0]]):
                    raise later[0].error("a second header: a file holds one set of strips")
            return rows[at + 1 :], titled
    named = [text for text in _texts(rows[0]) if text]
    strangers = set(named) - symbols - {text for row in rows[1:] for text in _texts(row)}
    is_numbered = len(named) > 2 and named == [str(reel + 1) for reel in range(len(named))]
    if len(strangers) == len(named) and len(rows) > 1:
        rows = rows[1:]
    elif is_numbered or len(strangers) * 2 > len(named):
        raise rows[0][0].error(
            "this row could be a header or symbols. Add a header such as Reel 1, Reel 2"
        )
    firsts = [_texts(row)[0] for row in rows]
    has_stop_numbers = (
        len(rows) > 2
        and all(map(str.isdecimal, firsts))
        and not set(firsts) <= symbols
        and len(set(firsts)) == len(rows)
    )
    return rows, list(range(has_stop_numbers, len(rows[0])))


def _titled_reels(row: list[Node], symbols: set[str]) -> list[int]:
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


def _refuse_footer(last: list[Node], above: SheetRows, symbols: set[str]) -> None:
    texts = {text for text in _texts(last) if text}
    is_strange = not texts & (symbols | {text for row in above for text in _texts(row)})
    if above and is_strange and any(re.search(r"^\d+$|[ :]|total", text) for text in texts):
        raise last[0].error("this last row looks like totals or a note, not stops; remove it")

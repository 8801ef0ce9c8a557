"""Reads reel strips, inline or from a spreadsheet's CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from casino.core.wording import fold
from casino.reading import limits, values
from casino.reading.sheets import read_sheet
from casino.reading.tree import Node, gather

REEL_TITLE = re.compile(r"(reel|strip|r)[\s_#.-]*\d+")


def symbol_of(text: str) -> str:
    """A symbol, or a stop with two of them, in the form in which symbols are compared."""
    return "+".join(fold(part) for part in values.name(text).split("+"))


def read_strips(node: Node) -> list[list[str]]:
    if len(node.items) > limits.REELS:
        raise node.error(f"too many reels: the limit is {limits.REELS}")
    return gather(_read_strip, node.items)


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
    rows = _without_header(read_sheet(named_by).rows, symbols)
    columns = [list(column) for column in zip(*rows, strict=True)]
    reels = []
    for column in columns:
        while column and not column[-1].value:
            column.pop()
        for cell in column:
            if not cell.value:
                raise cell.error(
                    "a cell is empty in the middle of a reel. Give a blank stop a name, such as "
                    "blank, and keep totals and notes out of the columns"
                )
        if column and not _numbers_the_stops(column):
            reels.append(replace(named_by, value=column))
    return replace(named_by, value=reels)


def _numbers_the_stops(column: list[Node]) -> bool:
    texts = [cell.value for cell in column]
    return len(texts) > 2 and any(
        texts == [str(at) for at in range(first, first + len(texts))] for first in (0, 1)
    )


def _without_header(rows: list[list[Node]], symbols: set[str]) -> list[list[Node]]:
    """A header is optional, so it is told from a first row of symbols by what it holds."""
    texts = [[fold(str(cell.value)) for cell in row] for row in rows]
    for at, row in enumerate(texts[:10]):
        titles = {cell for cell in row if REEL_TITLE.fullmatch(cell) and cell not in symbols}
        below = {cell for later in texts[at + 1 :] if later != row for cell in later}
        named = [cell for cell in row if cell]
        strangers = set(named) - symbols - below
        if len(titles - below) * 2 >= len(row) or len(strangers) * 2 > len(row):
            rest = [cells for cells, text in zip(rows, texts, strict=True) if text != row]
            return _without_header(rest[at:], symbols) if rest[at:] else []
        if at == 0 and named == [str(reel + 1) for reel in range(len(named))] and len(named) > 2:
            raise rows[0][0].error(
                "this row could be reel numbers or symbols. Add a header such as Reel 1, Reel 2"
            )
    return rows

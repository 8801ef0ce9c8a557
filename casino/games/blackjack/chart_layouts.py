"""Finds the plays in a sheet, whichever way the chart is laid out."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from casino.core.errors import quote
from casino.games.blackjack import chart_notation as notation
from casino.games.blackjack.chart_notation import hands, kinds, upcard, with_kind
from casino.games.blackjack.charts import UPCARDS, card_name
from casino.reading import values
from casino.reading.columns import ColumnType, SheetTable, find_table, has_titles
from casino.reading.sheets import Row, Sheet, SheetCell, words
from casino.reading.tree import Node

KINDS = {"hard": "hard", "soft": "soft", "pair": "pair", "h": "hard", "s": "soft", "p": "pair"}


def _kind(text: str) -> str:
    if kind := [KINDS.get(words(text)), *kinds(words(text))][-1]:
        return kind
    raise ValueError(f"unknown kind of hand {quote(text)}; write hard, soft or pair")


def _flag(kind: str) -> Callable[[str], str]:
    """Return a reader of true and false, which gives `kind` or "no"."""
    return lambda text: kind if text != "0" and (text == "1" or values.boolean(text)) else "no"


# The columns of a chart that has a row for each hand and upcard.
LIST = {
    "upcard": ColumnType(r".*\b(dealer|up ?card)s?\b.*|up", words),
    "play": ColumnType(r"(\w+ )?(play|action|move|decision|code|strategy)", str),
    "kind": ColumnType(r"(hand )?(kind|type|category)", _kind),
    "soft": ColumnType(r"(is )?soft|usable ace", _flag("soft")),
    "pair": ColumnType(r"(is )?pair", _flag("pair")),
    "hand": ColumnType(r"(?=.)(player('?s)? ?)?(hand)? ?(total|sum|value|score)?", str),
}
FIGURE = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


class ChartEntry(NamedTuple):
    """The play for a hand against an upcard, to which every layout comes down."""

    kind: str  # from a heading: hard, soft, pair, surrender or nothing
    hand: Node
    up: int
    play: Node


def entries_in(sheet: Sheet, kind: str) -> list[ChartEntry]:
    """Read a list of plays, or a grid whose upcards run along a row or down a column."""
    turned = sheet._replace(rows=[list(column) for column in zip(*sheet.rows, strict=True)])
    for way_up, is_header, read in (
        (sheet, has_titles(LIST["hand"], LIST["upcard"], LIST["play"]), _list_entries),
        (sheet, _names_upcards, _grid_entries),
        (turned, _names_upcards, _grid_entries),
    ):
        table = find_table(way_up, is_header, _has_plays)
        if is_header(table.titles):
            return list(read(table, kind))
    return []


def _list_entries(table: SheetTable, kind: str) -> Iterator[ChartEntry]:
    # Row numbers and the plays' expected values change nothing, but a count or a rule would.
    asides = [c for c in table.columns if not c.title.value or any(map(FIGURE.fullmatch, c.texts))]
    for cells in table.records(LIST, ignored=asides):
        if up := upcard(cells["upcard"].value):
            said = [cells[key].text for key in ("kind", "pair", "soft") if key in cells]
            stated = next((text for text in said if text != "no"), kind)
            yield ChartEntry(stated, cells["hand"], up, cells["play"])
        elif cells["play"].value and hands(cells["hand"].words):  # or else it is a remark
            cell = cells["upcard"]
            raise cell.error(f"{quote(cell.text)} is no upcard; write 2 to 10 or A")


def _names_upcards(cells: Row) -> bool:
    """Return whether the cells name most upcards, unlike totals, which go on to 12."""
    upcards = {upcard(cell.words) for cell in cells[1:]} - {None}
    return len(upcards) > 5 and not any(cell.value == "12" for cell in cells)


def _upcards(header: Row) -> dict[int, int]:
    """Return the upcard of each column. Raise if an upcard has none."""
    upcards = {at: up for at, title in enumerate(header) if (up := upcard(title.words))}
    if up := next((up for up in UPCARDS if up not in upcards.values()), None):
        raise header[0].error(f"the chart has no column for the dealer's {card_name(up)}")
    return upcards


def _is_play(cell: SheetCell) -> bool:
    return notation.initials(cell.value) in notation.SPELLINGS


def _has_plays(cells: Row) -> bool:
    """Return whether the cells repeat plays, as a chart's row does and a legend does not."""
    plays = [cell.value for cell in cells if _is_play(cell)]
    return len(plays) > max(5, len(set(plays)))


def _grid_entries(table: SheetTable, sheet_kind: str) -> Iterator[ChartEntry]:
    """Yield the plays of parts that stand side by side or stacked, each under its heading."""
    runs = groupby(range(1, len(table.titles)), lambda at: bool(upcard(table.titles[at].words)))
    parts = [list(columns) for is_upcards, columns in runs if is_upcards]
    headings = [found for line in table.remarks if len(found := kinds(line.words)) == len(parts)]
    start = 0
    for number, columns in enumerate(parts):
        # A title such as "Late surrender" states a rule, and is no heading.
        above = [found[number] for found in headings if found[number] != "surrender"]
        kind, end = [sheet_kind, *above][-1], columns[-1] + 1
        for row in (table.titles, *table.rows):
            labels = [cell for cell in row[start : columns[0]] if cell.value]
            cells, beside = row[columns[0] : end], [cell for cell in row[end:] if cell.value]
            announced = {found for cell in labels or cells for found in kinds(cell.words)}
            kind = announced.pop() if len(announced) == 1 else kind
            hand = next((cell for cell in reversed(labels) if not kinds(cell.words)), None)
            # Codes of the chart's own are not known here, but they are short.
            is_filled = _has_plays(cells) or all(re.fullmatch(r"\w\w?", c.words) for c in cells)
            if row is table.titles or _names_upcards([row[0], *cells]):
                upcards = _upcards(cells)
            elif is_filled or (hand and hands(with_kind(hand.text, kind))):
                if not hand:
                    raise row[0].error("this row has plays, but names no hand")
                if columns is parts[-1] and len(beside) == 1 and _is_play(beside[0]):
                    raise hand.error(
                        f"the play {quote(beside[0].text)} stands under no upcard; in a CSV "
                        'file, a hand with a comma needs quotes, as in "A,7"'
                    )
                yield from (ChartEntry(kind, hand, up, cells[at]) for at, up in upcards.items())
        start = end

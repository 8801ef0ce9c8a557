"""Finds the plays in a sheet, whichever way the chart is laid out."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from casino.core.errors import quote
from casino.games.blackjack import chart_notation as notation
from casino.games.blackjack.chart_notation import hands, kinds, upcard, with_kind
from casino.games.blackjack.charts import UPCARDS, card_name
from casino.reading import sheets
from casino.reading.sheets import Row, Sheet, SheetTable, words
from casino.reading.tree import Node

# The columns of a chart that has a row for each hand and upcard. A title fits the first it can.
LIST_TITLES = {
    "upcard": r".*\b(dealer|up ?card)s?\b.*|up",
    "play": r"(\w+ )?(play|action|move|decision|code|strategy)",
    "kind": r"(hand )?(kind|type|category)",
    "soft": r"(is )?soft|usable ace",
    "pair": r"(is )?pair",
    "hand": r"(player('?s)? ?)?(hand)? ?(total|sum|value|score)?",
}
KINDS = {"hard": "hard", "soft": "soft", "pair": "pair", "h": "hard", "s": "soft", "p": "pair"}
FLAGS = ["soft", "pair"]  # columns of true and false
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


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
        (sheet, _titles_a_list, _list_entries),
        (sheet, _names_upcards, _grid_entries),
        (turned, _names_upcards, _grid_entries),
    ):
        table = sheets.find_table(way_up, is_header, _has_plays)
        if is_header(table.titles):
            return list(read(table, kind))
    return []


def _role(title: Node) -> str:
    text = words(title)
    roles = (role for role, form in LIST_TITLES.items() if text and re.fullmatch(form, text))
    return next(roles, "")


def _titles_a_list(cells: Row) -> bool:
    roles = [_role(cell) for cell in cells]
    return all(roles.count(role) == 1 for role in ("hand", "upcard", "play"))


def _list_entries(table: SheetTable, kind: str) -> Iterator[ChartEntry]:
    roles = [_role(title) for title in table.titles]
    for at, title in enumerate(table.titles):
        # Row numbers and the plays' expected values change nothing, but a count or a rule would.
        is_figures = any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", words(r[at])) for r in table.rows)
        is_aside = is_figures or not title.value or sheets.NOTES_TITLE.fullmatch(words(title))
        is_repeated = roles[at] and roles.count(roles[at]) > 1
        if is_repeated or not (roles[at] or is_aside):
            raise title.error(
                f"the column {quote(title.text)} may change the plays; keep only the columns "
                "kind (hard, soft or pair), hand, upcard and play"
            )
    for row in table.rows:
        cells = dict(zip(roles, row, strict=True))
        if not (up := upcard(words(cells["upcard"]))):
            if not (cells["play"].value and hands(words(cells["hand"]))):
                continue  # a remark
            raise row[0].error(f"{quote(cells['upcard'].text)} is no upcard; write 2 to 10 or A")
        stated = [flag for flag in FLAGS if flag in cells and cells[flag].one_of(TRUTHS, "answer")]
        if "kind" in cells:
            stated += kinds(words(cells["kind"])) or [cells["kind"].one_of(KINDS, "kind of hand")]
        yield ChartEntry(stated[-1] if stated else kind, cells["hand"], up, cells["play"])


def _names_upcards(cells: Row) -> bool:
    """Return whether the cells name most upcards, unlike totals, which go on to 12."""
    upcards = {upcard(words(cell)) for cell in cells[1:]} - {None}
    return len(upcards) > 5 and not any(cell.value == "12" for cell in cells)


def _upcards(header: Row) -> dict[int, int]:
    """Return the upcard of each column. Raise if an upcard has none."""
    upcards = {at: up for at, title in enumerate(header) if (up := upcard(words(title)))}
    if up := next((up for up in UPCARDS if up not in upcards.values()), None):
        raise header[0].error(f"the chart has no column for the dealer's {card_name(up)}")
    return upcards


def _is_play(cell: Node) -> bool:
    return notation.initials(cell.value) in notation.SPELLINGS


def _has_plays(cells: Row) -> bool:
    """Return whether the cells repeat plays, as a chart's row does and a legend does not."""
    plays = [cell.value for cell in cells if _is_play(cell)]
    return len(plays) > max(5, len(set(map(str, plays))))


def _grid_entries(table: SheetTable, sheet_kind: str) -> Iterator[ChartEntry]:
    """Yield the plays of parts that stand side by side or stacked, each under its heading."""
    runs = groupby(range(1, len(table.titles)), lambda at: bool(upcard(words(table.titles[at]))))
    parts = [list(columns) for is_upcards, columns in runs if is_upcards]
    headings = [found for line in table.above if len(found := kinds(words(line))) == len(parts)]
    start = 0
    for number, columns in enumerate(parts):
        # A title such as "Late surrender" states a rule, and is no heading.
        above = [found[number] for found in headings if found[number] != "surrender"]
        kind, end = [sheet_kind, *above][-1], columns[-1] + 1
        for row in (table.titles, *table.rows):
            labels = [cell for cell in row[start : columns[0]] if cell.value]
            cells, beside = row[columns[0] : end], [cell for cell in row[end:] if cell.value]
            announced = {found for cell in labels or cells for found in kinds(words(cell))}
            kind = announced.pop() if len(announced) == 1 else kind
            hand = next((cell for cell in reversed(labels) if not kinds(words(cell))), None)
            # Codes of the chart's own are not known here, but they are short.
            is_filled = _has_plays(cells) or all(re.fullmatch(r"\w\w?", words(c)) for c in cells)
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

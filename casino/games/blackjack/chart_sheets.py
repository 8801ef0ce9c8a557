"""A chart as text: a row for each hand, a column for each upcard, and a code in each cell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from casino.core.errors import ScenarioError, quote
from casino.core.names import fold
from casino.games.blackjack.charts import (
    ACE,
    DOUBLE,
    HIT,
    ROWS,
    SPLIT,
    STAND,
    SURRENDER,
    TEN,
    UPCARDS,
    Cell,
    Chart,
    Plays,
    Row,
    card_name,
)
from casino.games.blackjack.house import HouseRules
from casino.reading import sheets
from casino.reading.notes import warn
from casino.reading.tree import Node, gather

CODES: dict[str, Plays] = {
    "H": (HIT,),
    "S": (STAND,),
    "D": (DOUBLE, HIT),
    "Ds": (DOUBLE, STAND),
    "P": (SPLIT,),
    "R": (SURRENDER, HIT),
    "Rs": (SURRENDER, STAND),
    "Rp": (SURRENDER, SPLIT),
}
IF_DOUBLES_FOLLOW, AS_TOTAL = "Ph", "-"  # only for pairs
SPELLINGS = {
    **{fold(code): code for code in (*CODES, IF_DOUBLES_FOLLOW, AS_TOTAL)},
    **{"hit": "H", "stand": "S", "double": "D", "dh": "D", "split": "P", "sp": "P", "y": "P"},
    **{"surrender": "R", "sur": "R", "rh": "R", "n": AS_TOTAL, "yn": IF_DOUBLES_FOLLOW},
}
CARD = r"(10|[2-9atjqk]|ace)"
# These can be held only as pairs, so a chart may leave them out.
OPTIONAL_ROWS = (Row("hard", 4), Row("soft", 12))
ONE_ROW = "a soft total needs the word soft, and a surrender goes in the hand's own row, as R"
LEGEND = (
    "H hit, S stand, P split. D double, or else hit; Ds double, or else stand. R surrender, or "
    "else hit; Rs, or else stand; Rp, or else split."
)


def code_of(plays: Plays) -> str:
    return next(code for code, stated in CODES.items() if plays[: len(stated)] == stated)


def chart_rows(chart: Chart) -> list[list[str]]:
    rows = [[str(row), *(code_of(chart[row, up]) for up in UPCARDS)] for row in ROWS]
    return [["hand", *map(card_name, UPCARDS)], *rows]


def with_chart_inline(node: Node) -> Node:
    """A sheet becomes a mapping from each hand to its ten codes, so a stored run needs no file."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, {}) as (sheet, _):
        header, columns, kind = sheet.rows[0], _columns(sheet.rows[0]), ""
        for title in (*sheet.titles, header[0]):
            kind = _section(title) or kind
        entries: dict[str, Node] = {}
        for cells in sheet.rows[1:]:
            label = cells[0]
            if _is_heading(cells, header):
                kind = _section(label) or kind
                continue
            if _section(label):
                raise label.error(
                    "this heading has other columns than the first row; make them alike"
                )
            if "=" in label.text and not any(cell.value for cell in cells[1:]):
                warn(label.where, f"{quote(label.text)} was taken for a legend, and was not read")
                continue
            is_bare = not _two_cards(fold(label.text)) and re.match(
                r"\d|[atjqk]$", fold(label.text)
            )
            name = f"{kind} {label.text}" if kind and is_bare else label.text
            if fold(name) in entries:
                raise label.error(f"the chart has two rows for {name}; {ONE_ROW}")
            entries[fold(name)] = Node([cells[at] for at in columns], label.where, name)
        return Node(entries, header[0].where)


def _section(cell: Node) -> str:
    """The kind of hand that a heading such as "Soft totals" announces."""
    kinds = set(re.findall(r"\b(hard|soft|pair)s?\b", sheets.words(cell)))
    names_a_hand = re.search(rf"\d|^pairs? (of )?{CARD}'?s?$", sheets.words(cell))
    return kinds.pop() if len(kinds) == 1 and not names_a_hand else ""


def _is_heading(cells: sheets.Row, header: sheets.Row) -> bool:
    rest = [cell.value for cell in cells[1:]]
    return rest == [cell.value for cell in header[1:]] or bool(not any(rest) and _section(cells[0]))


def _columns(header: sheets.Row) -> list[int]:
    """The position of each of `UPCARDS`."""
    found: dict[int, int] = {}
    for at, title in enumerate(header[1:], 1):
        text = fold(str(title.value))
        if not re.fullmatch(f"{CARD}|11?", text):
            warn(title.where, f"{sheets.column_name(header, at)} names no upcard, and was not read")
        elif found.setdefault(_value(text), at) != at:
            raise title.error(f"two columns are for the dealer's {card_name(_value(text))}")
    for up in (up for up in UPCARDS if up not in found):
        raise header[0].error(
            f"the chart has no column for the dealer's {card_name(up)}; its first row must name "
            "the upcards 2 to 10 and A, after a column for the hand"
        )
    return [found[up] for up in UPCARDS]


def _value(card: str) -> int:
    return ACE if card in ("a", "ace", "1", "11") else TEN if card in "tjqk" else int(card)


def _two_cards(text: str) -> Row | None:
    """Such as A,7 or 8-8 or TT. Two bare digits that differ, and 11, are a total."""
    match = re.fullmatch(rf"{CARD} ?([,/ -]?) ?{CARD}", text)
    if not match or (text.isdigit() and match[1] != match[3]):
        return None
    low, high = sorted(map(_value, (match[1], match[3])))
    if low == high:
        return Row("pair", low)
    return Row("soft", 11 + high) if low == ACE else None


def _rows(text: str) -> list[Row]:
    """Rows for 21, where nobody decides anything, are returned too."""
    plain = fold(text).replace("\u2013", "-")
    if pair := re.fullmatch(rf"pairs? (?:of )?{CARD}'?s?", plain):
        return [Row("pair", _value(pair[1]))]
    if aces := re.fullmatch(r"a[, ]?([2-9])(?: ?- ?a[, ]?([2-9])|( ?\+))", plain):  # A2-A3, or A,8+
        plain = f"soft {11 + int(aces[1])}-{11 + int(aces[2] or 9)}"
    kind, rest = re.fullmatch(r"(?:(hard|soft|h|s)(?=[ \d]) ?)?(.*)", plain, re.DOTALL).groups()  # type: ignore[union-attr]
    if not kind and (row := _two_cards(rest)):
        return [row]
    kind, lowest = ("soft", 12) if kind in ("soft", "s") else ("hard", 4)
    span = re.fullmatch(r"(\d\d?)(?: ?(?:-|\.\.|to) ?(\d\d?)|( ?\+| or more)|( or less))?", rest)
    if span:
        low, high = lowest if span[4] else int(span[1]), 21 if span[3] else int(span[2] or span[1])
        if lowest <= low <= high <= 21:
            return [Row(kind, total) for total in range(low, high + 1)]
    raise ValueError(
        f"{quote(text)} is no hand; write such as hard 16, hard 5-8, soft 18 or pair 8"
    )


def _code(cell: Node, row: Row, up: int) -> str:
    place = f"{row} against {card_name(up)}"
    if not cell.value:
        raise cell.error(f"the cell for {place} is missing")
    code = SPELLINGS.get(fold(cell.text).replace("/", ""))
    if not code:
        for_pairs = " Ph split if doubles may follow; - go by the total." * (row.kind == "pair")
        raise cell.error(
            f"{quote(cell.text)} is no play, for {place}. The codes are: {LEGEND}{for_pairs}"
        )
    if row.kind != "pair" and code in ("P", "Rp", IF_DOUBLES_FOLLOW, AS_TOTAL):
        raise cell.error(f"{quote(cell.text)} is impossible for {place}: only a pair can be split")
    if row.number == 21 and code != "S":
        raise cell.error(f"{quote(cell.text)} is impossible for {place}: 21 always stands")
    return code


def _codes(node: Node) -> Iterator[tuple[Cell, str]]:
    seen: set[Row] = set()

    def read(entry: Node) -> list[tuple[Cell, str]]:
        cells = (
            [replace(entry, value=code) for code in entry.text.split()]
            if entry.is_text
            else entry.items
        )
        if len(cells) != len(UPCARDS):
            raise entry.error("give ten plays, for the dealer's 2 to 10 and A")
        rows = entry.read_key(_rows)
        for row in seen.intersection(rows):
            raise entry.error(f"the chart has two rows for {row}; {ONE_ROW}")
        seen.update(rows)
        return [
            ((row, up), _code(cell, row, up))
            for row in rows
            for up, cell in zip(UPCARDS, cells, strict=True)
        ]

    for row in gather(read, node.entries.values()):
        yield from row


def _refuse_two_cases(node: Node) -> None:
    """Some published charts give D and d different meanings."""
    cells = [cell for entry in node.entries.values() if not entry.is_text for cell in entry.items]
    texts = {cell.value for cell in cells if cell.is_text}
    for cell in (
        cell for cell in cells if cell.value in ("d", "r", "p") and cell.text.upper() in texts
    ):
        raise cell.error(
            f"the chart has both {cell.text.upper()} and {cell.text}, which is ambiguous. {LEGEND}"
        )


def read_chart(node: Node, rules: HouseRules) -> Chart:
    """From the mapping that `with_chart_inline` gives."""
    _refuse_two_cases(node)
    codes = {(row, up): "H" for row in OPTIONAL_ROWS for up in UPCARDS} | dict(_codes(node))
    if missing := [str(row) for row in ROWS if (row, ACE) not in codes]:
        more = f" and {len(missing) - 4} more" * (len(missing) > 4)
        raise ScenarioError(f"the chart is missing {', '.join(missing[:4])}{more}", node.where)

    def plays(row: Row, up: int) -> Plays:
        code = codes[row, up]
        if code == IF_DOUBLES_FOLLOW:
            code = "P" if rules.double_after_split else AS_TOTAL
        return plays(row.as_total, up) if code == AS_TOTAL else CODES[code]

    return {(row, up): plays(row, up) for row in ROWS for up in UPCARDS}

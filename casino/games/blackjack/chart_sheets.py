"""A chart as text: a row for each hand, a column for each upcard, and a code in each cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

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
from casino.reading.tree import Node, from_python, gather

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
# A play in words is shortened before it is looked up, so that "double down/stand" is Ds.
INITIALS = {
    **{"hit": "h", "stand": "s", "stay": "s", "double down": "d", "double": "d", "split": "p"},
    **{"surrender": "r", "surr": "r", "sur": "r", "sr": "r", "su": "r", "sp": "p", "yes": "y"},
    **{"no": "n", "or": "", "else": "", "otherwise": ""},
}
SPELLINGS = {
    **{fold(code): code for code in (*CODES, IF_DOUBLES_FOLLOW, AS_TOTAL)},
    **{"dh": "D", "rh": "R", "y": "P", "n": AS_TOTAL, "yn": IF_DOUBLES_FOLLOW},
}
NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
CARDS = {
    **{name: value for value, word in enumerate(NUMBER_WORDS, 2) for name in (word, str(value))},
    **dict.fromkeys(("t", "j", "q", "k", "jack", "queen", "king"), TEN),
    **dict.fromkeys(("a", "ace", "11", "1"), ACE),
}
CARD = f"({'|'.join(CARDS)})"
AT_MOST = r"^(?:<=|\u2264) ?(\d+)$|^(\d+) (?:or|and) (?:less|under|lower)$"
AT_LEAST = r"^(?:>=|\u2265) ?(\d+)$|^(\d+) ?(?:\+|(?:or|and) (?:more|up|over|higher))$"
# Charts stop at the row from which the play never changes. By that row: the play, and those beyond.
LAST_ROWS = {
    Row("hard", 8): ("H", range(4, 8)),
    Row("hard", 17): ("S", range(18, 21)),
    Row("soft", 19): ("S", range(20, 21)),
}
# The first two can be held only as pairs, and the others are not worth splitting.
OPTIONAL_ROWS = {
    **dict.fromkeys((Row("hard", 4), Row("soft", 12)), "H"),
    **dict.fromkeys((Row("pair", 5), Row("pair", TEN)), AS_TOTAL),
}
LEGEND_ENTRY = re.compile(
    r"(?<![\w'/])([a-z]{1,2})\W{1,3}(hit|stand|split|double|surrender)\b"
    r"(?:(?<=[er])[^=;]*?(?:otherwise|else|\bor|not \w+|/)\W*(?:then )?(hit|stand|split))?"
)
ONE_ROW = "a soft total needs the word soft, and a pair the word pair"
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
        table = _table(sheet)
    entries = list(_entries(table))
    surrenders = [entry for kind, entry in entries if kind == "surrender"]
    plays = [entry for kind, entry in entries if kind != "surrender"]
    codes = _codes(plays)
    # The codes D and R fall back on a hit. A bare word such as "Double" does not mean to hit 18.
    written = {fold(str(cell.value)) for entry in plays for cell in entry.items}
    stated = _legend(table) | {_short(cell) for entry in plays for cell in entry.items}
    for (row, up), code in codes.items():
        if code not in ("D", "R") or fold(code) in written:
            continue
        if not any(re.match(f"{fold(code)}.", other) for other in stated):
            if code == "R" and row == Row("pair", 8):
                codes[row, up] = "Rp"
            elif row.as_total.number >= (18 if row.kind == "soft" else 17):
                codes[row, up] = f"{code}s"
    for entry in surrenders:
        _add_surrenders(codes, entry)
    rows = {str(row): [codes[row, up] for up in UPCARDS] for row in ROWS if (row, ACE) in codes}
    return replace(from_python(rows, node.where.file), where=table.titles[0].where, given=())


def _table(sheet: sheets.Sheet) -> sheets.Table:
    """The upcards may run along a row or down the first column."""
    turned = [list(column) for column in zip(*sheet.rows, strict=True)]
    for rows in (sheet.rows, turned):
        table = sheets.find_table(sheet._replace(rows=rows), _is_header, _has_plays)
        if _is_header(table.titles):
            return table
    raise sheet.rows[0][0].error(
        "no row names the dealer's upcards; start the chart with hand,2,3,4,5,6,7,8,9,10,A, and "
        "give each hand a row"
    )


def _upcard(title: Node) -> int | None:
    return CARDS.get(re.sub(r"^(dealer('s)?|vs?\.?|up(card)?) ?|\.0$", "", sheets.words(title)))


def _is_header(cells: sheets.Row) -> bool:
    """It names most upcards, unlike a column of totals, which goes on to 12."""
    upcards = {_upcard(cell) for cell in cells[1:]} - {None}
    return len(upcards) > 5 and not any(cell.value == "12" for cell in cells)


def _has_plays(cells: sheets.Row) -> bool:
    return sum(_short(cell) in SPELLINGS for cell in cells) >= len(UPCARDS)


def _entries(table: sheets.Table) -> Iterator[tuple[str, Node]]:
    """Each row's kind of hand, and its ten cells under its label. Parts may stand side by side."""
    titles = table.titles
    runs = groupby(range(1, len(titles)), lambda at: _upcard(titles[at]) is not None)
    parts = [list(columns) for is_upcards, columns in runs if is_upcards]
    headings = [kinds for line in table.above if len(kinds := _kinds(line)) == len(parts)]
    start = 0
    for number, columns in enumerate(parts):
        # A title such as "Late surrender" states a rule, and is no heading.
        kind = next((k[number] for k in reversed(headings) if k[number] != "surrender"), "")
        header, end = titles[columns[0] : columns[-1] + 1], columns[-1] + 1
        for row in (titles, *table.rows):
            labels = [cell for cell in row[start : columns[0]] if cell.value]
            cells, beside = row[columns[0] : end], [cell for cell in row[end:] if cell.value]
            kinds = [kind for cell in labels or cells for kind in _kinds(cell)]
            kind = kinds[0] if len(set(kinds)) == 1 else kind
            hand = next((cell for cell in reversed(labels) if not _kinds(cell)), None)
            if _is_header([row[0], *cells]):
                header = cells
            elif _has_plays(cells) or (hand and _rows(_hand(hand.text, kind))):
                if not hand:
                    raise row[0].error("this row has plays, but names no hand")
                plays = _by_upcard(header, cells)
                if columns is parts[-1] and len(beside) == 1 and _short(beside[0]) in SPELLINGS:
                    raise hand.error(f"the play {quote(beside[0].text)} stands under no upcard")
                yield kind, Node(plays, hand.where, _hand(hand.text, kind))
        start = end


def _kinds(cell: Node) -> list[str]:
    """The kinds of hand that a heading such as "Soft totals" announces."""
    text = re.sub(r"\(.*?\)", "", sheets.words(cell)).strip()
    if re.search(r"\d", text) or _rows(text):
        return []
    return re.findall(r"\b(hard|soft|pair|surrender)s?\b", re.sub("^split", "pair ", text))


def _hand(label: str, kind: str) -> str:
    """A label with the kind of hand that its heading gives it."""
    is_bare = re.match(rf"\d|[<>\u2264\u2265]|{CARD}'?s?$", fold(label))
    if (
        kind in ("soft", "pair")
        and is_bare
        and not re.fullmatch(r"\d+ ?(hard|soft|h)", fold(label))
    ):
        return label if _two_cards(fold(label)) else f"{kind} {label}"
    return label


def _by_upcard(header: sheets.Row, cells: sheets.Row) -> list[Node]:
    found: dict[int | None, Node] = {}
    for up, cell in zip(map(_upcard, header), cells, strict=True):
        if up and _short(found.setdefault(up, cell)) != _short(cell):
            raise cell.error(f"two columns for the dealer's {card_name(up)} differ in this row")
    for up in (up for up in UPCARDS if up not in found):
        raise header[0].error(f"the chart has no column for the dealer's {card_name(up)}")
    return [found[up] for up in UPCARDS]


def _legend(table: sheets.Table) -> set[str]:
    """What a legend says that the codes stand for. It must agree with ours."""
    remarks = [
        replace(row[0], value=sheets.line_of(row[-2:] if _has_plays(row) else row))
        for row in table.rows
    ]
    meanings = set()
    for line in (*table.above, *remarks):
        for code, first, instead in LEGEND_ENTRY.findall(fold(str(line.value))):
            ours = SPELLINGS.get(_short(replace(line, value=code)), "")
            theirs = INITIALS[first] + INITIALS.get(instead, "")
            if ours in CODES and SPELLINGS.get(theirs) not in (ours, "" if instead else ours[0]):
                raise line.error(f"this legend gives {code.upper()} another meaning. Use: {LEGEND}")
            meanings.add(theirs)
    return meanings


def _add_surrenders(codes: dict[Cell, str], entry: Node) -> None:
    """A part headed Surrender marks the cells in which a surrender comes before the other play."""
    for row in entry.read_key(_named_rows):
        for up, cell in zip(UPCARDS, entry.items, strict=True):
            if (mark := _short(cell)) not in ("r", "y", "n", "-", ""):
                raise cell.error(f"under Surrender, write R or nothing, not {quote(cell.text)}")
            if mark in ("r", "y"):
                if codes.get((row, up)) not in ("H", "S", "P"):
                    raise cell.error(f"{row} needs H, S or P, for when it may not surrender")
                codes[row, up] = SPELLINGS[f"r{fold(codes[row, up])}"]


def _two_cards(text: str) -> Row | None:
    """Such as A,7 or 8-8 or TT. Two bare digits that differ, and 11, are a total."""
    match = re.fullmatch(rf"{CARD} ?[,/+& -]? ?{CARD}", text)
    if not match or text == "11" or (text.isdigit() and match[1] != match[2]):
        return None
    low, high = sorted(CARDS[card] for card in match.groups())
    if low == high:
        return Row("pair", low)
    return Row("soft", 11 + high) if low == ACE and "a" in text else None


def _rows(label: str) -> list[Row]:
    """The hands that a label covers, if any. These may include 21, and totals that nobody holds."""
    text = fold(label).replace("\u2013", "-")
    if pair := re.fullmatch(rf"(?:pairs?[ _]?(?:of )?|p ?){CARD}(?:'?s|[, -]\1)?", text):
        return [Row("pair", CARDS[pair[1]])]
    if row := _two_cards(text):
        return [row]
    # Such as A2-A3, A,8-10 or A,8+.
    if aces := re.fullmatch(r"a[, -]?([2-9])(?: ?(?:-|to) ?(?:a[, -]?)?([2-9]|10)| ?\+)", text):
        text = f"soft {11 + int(aces[1])}-{11 + int(aces[2] or 9)}"
    if named := re.fullmatch(r"(hard|soft|h|s)[ _]?(.+)|(\d+) ?(hard|soft|h|s)", text):
        word, text = named[1] or named[4], named[2] or named[3]
    kind, lowest = ("soft", 12) if named and word.startswith("s") else ("hard", 1)
    text = re.sub(AT_MOST, rf"{lowest}-\1\2", re.sub(AT_LEAST, r"\1\2-21", text))
    span = re.fullmatch(r"(\d\d?)(?: ?(?:-|\.\.|to) ?(\d\d?))?", text)
    if span and lowest <= int(span[1]) <= int(span[2] or span[1]) <= 21:
        return [Row(kind, total) for total in range(int(span[1]), int(span[2] or span[1]) + 1)]
    return []


def _named_rows(label: str) -> list[Row]:
    if rows := _rows(label):
        return rows
    raise ValueError(
        f"{quote(label)} is no hand; write such as hard 16, hard 5-8, soft 18 or pair 8"
    )


def _short(cell: Node) -> str:
    parts = re.findall(r"double down|[^\s/,]+", fold(str(cell.value)))
    return "".join(INITIALS.get(part, part) for part in parts)


def _code(cell: Node, row: Row, up: int) -> str:
    place = f"{row} against {card_name(up)}"
    if not cell.value:
        raise cell.error(f"the cell for {place} is missing")
    if not (code := SPELLINGS.get(_short(cell))):
        advice = f"The codes are: {LEGEND}"
        if row.kind == "pair":
            advice += " Ph split if doubles may follow; - go by the total."
        raise cell.error(f"{quote(cell.text)} is no play, for {place}. {advice}")
    if row.kind != "pair" and code in ("P", "Rp", IF_DOUBLES_FOLLOW, AS_TOTAL):
        raise cell.error(f"{quote(cell.text)} is impossible for {place}: only a pair can be split")
    if row.number == 21 and code != "S":
        raise cell.error(f"{quote(cell.text)} is impossible for {place}: 21 always stands")
    return code


def _codes(entries: Iterable[Node]) -> dict[Cell, str]:
    codes: dict[Cell, str] = {}
    written: set[str] = set()

    def read(entry: Node) -> None:
        cells = (
            [replace(entry, value=c) for c in entry.text.split()] if entry.is_text else entry.items
        )
        if len(cells) != len(UPCARDS):
            raise entry.error("give ten plays, for the dealer's 2 to 10 and A")
        for row in entry.read_key(_named_rows):
            if (row, ACE) in codes:
                raise entry.error(f"the chart has two rows for {row}; {ONE_ROW}")
            for up, cell in zip(UPCARDS, cells, strict=True):
                codes[row, up] = _code(cell, row, up)
        # Some published charts give D and d different meanings.
        letters = {cell.text for cell in cells if not entry.is_text} & set("DdRrPp") - written
        written.update(letters)
        for letter in (letter for letter in letters if letter.swapcase() in written):
            both = f"{letter.upper()} and {letter.lower()}"
            raise entry.error(f"the chart has both {both}, which is ambiguous. {LEGEND}")

    gather(read, entries)
    for last, (code, beyond) in LAST_ROWS.items():
        if all(codes.get((last, up), "").upper().endswith(code) for up in UPCARDS):
            codes = {(Row(last.kind, n), up): code for n in beyond for up in UPCARDS} | codes
    return codes


def read_chart(node: Node, rules: HouseRules) -> Chart:
    """From the mapping that `with_chart_inline` gives."""
    codes = {(row, up): code for row, code in OPTIONAL_ROWS.items() for up in UPCARDS}
    codes |= _codes(node.entries.values())
    if missing := [str(row) for row in ROWS if (row, ACE) not in codes]:
        more = f" and {len(missing) - 4} more" if len(missing) > 4 else ""
        raise ScenarioError(f"the chart is missing {', '.join(missing[:4])}{more}", node.where)

    def plays(row: Row, up: int) -> Plays:
        code = codes[row, up]
        if code == IF_DOUBLES_FOLLOW:
            code = "P" if rules.double_after_split else AS_TOTAL
        return plays(row.as_total, up) if code == AS_TOTAL else CODES[code]

    return {(row, up): plays(row, up) for row in ROWS for up in UPCARDS}

"""Reads a chart from a sheet or a mapping, and checks that each cell has exactly one play."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from casino.core.errors import ScenarioError, quote
from casino.core.names import fold
from casino.games.blackjack import chart_notation as notation
from casino.games.blackjack.chart_layouts import ChartEntry, entries_in
from casino.games.blackjack.chart_notation import AS_TOTAL, CODES, LEGEND, SPELLINGS, initials
from casino.games.blackjack.charts import ACE, ROWS, TEN, UPCARDS, Cell, Chart, ChartRow, card_name
from casino.games.blackjack.house import HouseRules
from casino.reading import sheets
from casino.reading.section import Key
from casino.reading.tree import Node, from_python
from casino.reading.workbooks import Workbook

SHEET_KEYS = {
    "codes": Key("What the chart's own codes mean, as in {0: S, 1: H}", "mapping"),
    "missing": Key("by_total, to play pairs and soft hands that have no row by their totals"),
}
# Charts stop at the row from which the play never changes. By that row: the play, and those beyond.
LAST_ROWS = {
    ChartRow("hard", 8): ("H", range(4, 8)),
    ChartRow("hard", 17): ("S", range(18, 21)),
    ChartRow("soft", 19): ("S", range(20, 21)),
}
# The first two can be held only as pairs, and the others are not worth splitting.
OPTIONAL_ROWS = {
    **dict.fromkeys((ChartRow("hard", 4), ChartRow("soft", 12)), "H"),
    **dict.fromkeys((ChartRow("pair", 5), ChartRow("pair", TEN)), AS_TOTAL),
}
# A code that a legend explains, its play, and any play that it falls back on.
EXPLANATION = re.compile(
    r"(?<![\w'/])([a-z]{1,2})\W{1,3}(hit|stand|split|double|surrender)\b"
    r"(?:(?<=[er])[^=;]*?(?:otherwise|else|\bor|not \w+|/)\W*(?:then )?(hit|stand|split))?"
)
OWN_CODES = "To say what other codes mean, write {file: ..., codes: {X: Rs, 0: S}}"


def with_chart_inline(node: Node) -> Node:
    """Turn a sheet into a mapping of each hand to its ten codes, which a run can store."""
    if not sheets.names_a_sheet(node):
        return node
    entries, remarks = list[ChartEntry](), list[Node]()
    for kind, part in _worksheets(node):
        with sheets.opened(part, SHEET_KEYS) as (sheet, form):
            stated = form["codes"].entries if "codes" in form else {}
            by_total = "missing" in form and form["missing"].one_of({"by_total": True}, "choice")
        entries += (found := entries_in(sheet, kind))
        if not found and (kind or part is node):
            raise sheet.rows[0][0].error(
                "no row names the dealer's upcards above plays; start the chart with "
                "hand,2,3,4,5,6,7,8,9,10,A, or with hand,upcard,play"
            )
        remarks += _remarks(sheet, found)
    explained = _explained(remarks, stated)
    for at, entry in enumerate(entries):
        if meaning := stated.get(fold(str(entry.play.value))):
            entries[at] = entry._replace(play=replace(entry.play, value=meaning.text))
    plays = [entry for entry in entries if entry.kind != "surrender"]
    codes = _codes(plays)
    _settle_bare_words(codes, plays, explained)
    _add_surrenders(codes, [entry for entry in entries if entry.kind == "surrender"])
    if by_total:
        codes = _by_totals(codes) | codes
    rows = {str(row): [codes[row, up] for up in UPCARDS] for row in ROWS if (row, ACE) in codes}
    return replace(from_python(rows, node.where.file), where=entries[0].hand.where, given=())


def _worksheets(node: Node) -> list[tuple[str, Node]]:
    """Return all of a workbook's sheets if they name hard, soft and pairs, or else just one."""
    form = node if node.is_mapping else Node({"file": node}, node.where)
    file = form.entries["file"]
    if "sheet" in form.entries or fold(file.path.suffix) not in sheets.WORKBOOKS:
        return [("", node)]
    book = Workbook(file)
    names = [replace(file, value=name) for name in book.visible if book.width(name)]
    parts = [
        (" ".join(notation.kinds(sheets.words(n.text))), form.with_entry("sheet", n)) for n in names
    ]
    return parts if {"hard", "soft", "pair"} <= {kind for kind, _ in parts} else [("", node)]


def _remarks(sheet: sheets.Sheet, entries: list[ChartEntry]) -> list[Node]:
    """Return the text of each line, without its hands and plays."""
    read = {id(cell) for entry in entries for cell in (entry.hand, entry.play)}
    rests = ([cell for cell in row if id(cell) not in read] for row in sheet.rows)
    return [*sheet.remarks, *(sheets.line_of(rest) for rest in rests if rest)]


def _explained(remarks: list[Node], stated: Container[str]) -> set[str]:
    """Return the plays that a legend explains. Raise if it changes a code that is not `stated`."""
    explained = set()
    for line in remarks:
        for code, first, instead in EXPLANATION.findall(fold(str(line.value))):
            explained.add(theirs := initials(f"{first} {instead}"))
            ours = SPELLINGS.get(initials(code), "")
            agrees = SPELLINGS.get(theirs) in (ours, "" if instead else ours[:1])
            if ours in CODES and not agrees and code not in stated:
                cause = f"this legend gives {code.upper()} another meaning"
                raise line.error(f"{cause}. The codes are: {LEGEND} {OWN_CODES}")
    return explained


def _settle_bare_words(
    codes: dict[Cell, str], plays: list[ChartEntry], explained: set[str]
) -> None:
    """Give a bare "Double" or "Surrender" its fallback: it does not mean to hit soft 18."""
    written = {fold(entry.play.text) for entry in plays}
    spelt = explained | set(map(initials, written))
    bare = [c for c in "DR" if fold(c) not in written and not any(s[:-1] == fold(c) for s in spelt)]
    for (row, up), code in codes.items():
        if code in bare and (code, row) == ("R", ChartRow("pair", 8)):
            codes[row, up] = "Rp"
        elif code in bare and row.as_total.number >= (18 if row.kind == "soft" else 17):
            codes[row, up] = f"{code}s"


def _add_surrenders(codes: dict[Cell, str], entries: list[ChartEntry]) -> None:
    """Put a surrender before the other play, in the cells that a Surrender part marks."""
    others = dict(codes)
    for row, up, cell in _cells(entries):
        if (mark := initials(cell.value)) not in ("r", "y", "n", "-", ""):
            raise cell.error(f"under Surrender, write R or nothing, not {quote(cell.text)}")
        if mark in ("r", "y"):
            if others.get((row, up)) not in ("H", "S", "P"):
                raise cell.error(f"{row} needs H, S or P, for when it may not surrender")
            codes[row, up] = SPELLINGS[f"r{fold(others[row, up])}"]


def _by_totals(codes: dict[Cell, str]) -> dict[Cell, str]:
    """Return codes that split no pair, and play soft hands as hard if none has a row."""
    pairs = {(row, up): AS_TOTAL for row in ROWS if row.kind == "pair" for up in UPCARDS}
    if any(row.kind == "soft" for row, _ in codes):
        return pairs
    hard = [(row, up) for row, up in codes if row.kind == "hard"]
    return pairs | {(ChartRow("soft", row.number), up): codes[row, up] for row, up in hard}


def _cells(entries: Iterable[ChartEntry]) -> Iterator[tuple[ChartRow, int, Node]]:
    for kind, hand, up, play in entries:
        label = notation.with_kind(hand.text, kind)
        if not (rows := notation.hands(label)):
            advice = "write such as hard 16, hard 5-8, soft 18 or pair 8"
            raise hand.error(f"{quote(label)} is no hand; {advice}")
        yield from ((row, up, play) for row in rows)


def _code(row: ChartRow, up: int, cell: Node) -> str:
    place = f"{row} against {card_name(up)}"
    if not cell.value:
        raise cell.error(f"the cell for {place} is missing")
    if not (code := SPELLINGS.get(initials(cell.value))):
        advice = f"The codes are: {LEGEND}"
        if row.kind == "pair":
            advice += " Ph split if doubles may follow; - go by the total."
        raise cell.error(f"{quote(cell.text)} is no play, for {place}. {advice} {OWN_CODES}")
    if row.kind != "pair" and code in ("P", "Rp", notation.IF_DOUBLES_FOLLOW, AS_TOTAL):
        raise cell.error(f"{quote(cell.text)} is impossible for {place}: only a pair can be split")
    if row.number == 21 and code != "S":
        raise cell.error(f"{quote(cell.text)} is impossible for {place}: 21 always stands")
    return code


def _codes(entries: list[ChartEntry]) -> dict[Cell, str]:
    """Return the code of each cell, in whole rows. Every layout goes through this one check."""
    codes, written, places = dict[Cell, str](), set[str](), dict[ChartRow, Node]()
    for row, up, cell in _cells(entries):
        code = _code(row, up, cell)
        if codes.setdefault((row, up), code) != code:
            raise cell.error(
                f"{row} against {card_name(up)} has two plays, {codes[row, up]} and {code}; give "
                "it one. A soft total needs the word soft, and a pair the word pair"
            )
        # Some published charts give D and d different meanings.
        if cell.text in set("DdRrPp") and cell.text.swapcase() in written:
            both = f"{cell.text.upper()} and {cell.text.lower()}"
            raise cell.error(f"the chart has both {both}, which is ambiguous. {LEGEND}")
        written.add(cell.text)
        places[row] = cell
    for row, cell in places.items():
        if missing := [up for up in UPCARDS if (row, up) not in codes]:
            raise cell.error(f"{row} has no play against the dealer's {card_name(missing[0])}")
    for last, (code, beyond) in LAST_ROWS.items():
        if all(codes.get((last, up), "").upper().endswith(code) for up in UPCARDS):
            codes = {(ChartRow(last.kind, n), up): code for n in beyond for up in UPCARDS} | codes
    return codes


def _mapping_entries(node: Node) -> Iterator[ChartEntry]:
    for row in node.entries.values():
        cells = [replace(row, value=c) for c in row.text.split()] if row.is_text else row.items
        if len(cells) != len(UPCARDS):
            raise row.error("give ten plays, for the dealer's 2 to 10 and A")
        for up, cell in zip(UPCARDS, cells, strict=True):
            yield ChartEntry("", replace(row, value=row.key), up, cell)


def read_chart(node: Node, rules: HouseRules) -> Chart:
    """Return the chart that a mapping from `with_chart_inline` states."""
    codes = {(row, up): code for row, code in OPTIONAL_ROWS.items() for up in UPCARDS}
    codes |= _codes(list(_mapping_entries(node)))
    if missing := [str(row) for row in ROWS if (row, ACE) not in codes]:
        more = f" and {len(missing) - 4} more" if len(missing) > 4 else ""
        raise ScenarioError(
            f"the chart is missing {', '.join(missing[:4])}{more}; add these rows. To play pairs "
            "and soft hands by their totals instead, write {file: ..., missing: by_total}",
            node.where,
        )
    if_doubles_follow = "P" if rules.double_after_split else AS_TOTAL
    for (row, up), code in codes.items():
        settled = if_doubles_follow if code == notation.IF_DOUBLES_FOLLOW else code
        codes[row, up] = codes[row.as_total, up] if settled == AS_TOTAL else settled
    return {(row, up): CODES[codes[row, up]] for row in ROWS for up in UPCARDS}

"""A sheet is a table of cells from a CSV file or a workbook."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from casino.core.errors import ScenarioError, Where, quote
from casino.core.names import fold
from casino.reading import limits
from casino.reading.csv_files import Lines, check_size, read_csv
from casino.reading.section import Key, Section
from casino.reading.tree import Node
from casino.reading.workbooks import Merge, Workbook

Row = list[Node]
FILE_KEYS = {
    "file": Key("A .csv or .xlsx file", required=True),
    "sheet": Key("Which of a workbook's sheets (the only one that holds a table)"),
}
WORKBOOKS, UNREADABLE = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")
COMMENT = ("# ", "##")
NOTES_TITLE = re.compile(r"(note|comment|remark|description)s?")


class Sheet(NamedTuple):
    """Rows of equal width, without empty rows and columns, comments, or the titles above."""

    rows: list[Row]
    titles: list[Node]
    comments: list[Node]
    delimiter: str  # empty for a workbook


class SheetTable(NamedTuple):
    """A header and the rows under it."""

    titles: Row  # all empty where there is no header
    rows: list[Row]
    above: list[Node]  # the text of each line above the header, and of each comment


def find_table(
    sheet: Sheet, is_header: Callable[[Row], bool], is_body: Callable[[Row], bool]
) -> SheetTable:
    """Return the table under whatever titles and remarks the sheet begins with.

    The header is the last row that `is_header` before the first that `is_body`. A row that is both
    counts as a header. Without a header, the table starts at the sheet's first row of several
    cells, so that a faulty first row is never passed over as a title.
    """
    header = None
    for at, row in enumerate(sheet.rows[: limits.ROWS_ABOVE]):
        if is_header(row):
            header = at
        elif is_body(row):
            break
    if header is None:
        titles = [replace(cell, value="") for cell in sheet.rows[0]]
        return SheetTable(titles, sheet.rows, [*sheet.titles, *sheet.comments])
    titles = sheet.rows[header]
    rows = sheet.rows[header + 1 :]
    used = [at for at, title in enumerate(titles) if title.value or any(r[at].value for r in rows)]
    if len(used) < len(titles):
        titles, *rows = ([row[at] for at in used] for row in (titles, *rows))
    above = [replace(row[0], value=line_of(row)) for row in sheet.rows[:header]]
    return SheetTable(titles, rows, [*sheet.titles, *above, *sheet.comments])


def line_of(row: Row) -> str:
    """Return a row as one text, in which merged cells count once."""
    return " ".join(text for text, _ in groupby(str(cell.value) for cell in row if cell.value))


def names_a_sheet(node: Node) -> bool:
    if node.is_mapping:
        return "file" in node.entries and not node.entries["file"].is_mapping
    return node.is_text and bool(re.search(r"\.[a-z]{3,7}$", fold(node.text)))


@contextmanager
def opened(node: Node, keys: Mapping[str, Key]) -> Iterator[tuple[Sheet, Section]]:
    """Open the sheet that `node` names: a file, or a mapping of `FILE_KEYS` and `keys`."""
    form = node if node.is_mapping else Node({"file": node}, node.where)
    with Section(form, FILE_KEYS | dict(keys)) as section:
        file = section["file"]
        suffix = fold(file.path.suffix)
        if suffix in UNREADABLE:
            raise file.error(f"a {suffix} file cannot be read; save it as .xlsx or .csv")
        if suffix in WORKBOOKS:
            book = Workbook(file)
            name = _worksheet(book, section)
            lines, merges = book.read(name)
            yield _tidied(lines, "", book.place(name), merges), section
        elif "sheet" in section:
            raise section["sheet"].error("only an .xlsx file has sheets")
        else:
            yield _tidied(*read_csv(file), str(file.path)), section


def _worksheet(book: Workbook, section: Section) -> str:
    if "sheet" in section:
        return section["sheet"].one_of({name: name for name in book.names}, "sheet")
    if not book.visible:
        raise ScenarioError("the workbook shows no sheet; name one under 'sheet'", Where(book.file))
    # Text in a single column, such as a page of notes, is not a table.
    widths = {name: min(book.width(name), 2) for name in book.visible}
    widest = max(widths.values())
    first, *others = (name for name in book.visible if widths[name] == widest)
    if others and widest:
        names = ", ".join(map(quote, [first, *others][:10]))
        raise ScenarioError(
            f"the workbook has several sheets ({names}); to choose one, write "
            f"{{file: {section['file'].text}, sheet: {first}}}",
            Where(book.file),
        )
    return first


def _tidied(lines: Lines, delimiter: str, file: str, merges: Sequence[Merge] = ()) -> Sheet:
    def as_text(some: Lines) -> list[Node]:
        return [Node(" ".join(row).strip(), Where(file, line)) for line, row in some]

    def as_row(line: int, row: list[str]) -> Row:
        where = Where(file, line)
        return [Node(row[at] if at < len(row) else "", where) for at in used]

    lines = [(line, row) for line, row in lines if any(row)]
    comments = [(line, row) for line, row in lines if row[0].startswith(COMMENT)]
    lines = [(line, row) for line, row in lines if not row[0].startswith(COMMENT)]
    # A title fills one cell of its row, where the table fills several.
    first = next((at for at, (_, row) in enumerate(lines) if sum(map(bool, row)) > 1), 0)
    titles, body = lines[:first], lines[first:]
    if not body:
        raise ScenarioError("the file has no rows", Where(file, 1))
    used = sorted({at for _, row in body for at, cell in enumerate(row) if cell})
    top = Where(file, body[0][0])
    if len(used) > limits.COLUMNS:
        raise ScenarioError(
            f"too many columns: the limit is {limits.COLUMNS}. Times and stops run down a column, "
            "not along a row",
            top,
        )
    check_size(len(body), len(body) * len(used), top)
    if merges:
        body = _with_merges_filled(lines, top, used, merges)
    rows = [as_row(line, row) for line, row in body]
    return Sheet(rows, as_text(titles), as_text(comments), delimiter)


def _with_merges_filled(
    lines: Lines, top: Where, used: list[int], merges: Sequence[Merge]
) -> Lines:
    """Return the lines from `top` down, with a merged range's value in each of its cells.

    A column that only widens its neighbour is not among those `used`, and stays empty.
    """
    rows = {line: dict(enumerate(row)) for line, row in lines}
    filled = 0
    for merge in merges:
        text = rows.get(merge.lines[0], {}).get(merge.columns[0])
        if text and (cells := {at: text for at in used if at in merge.columns}):
            filled += len(merge.lines) * len(cells)
            check_size(len(merge.lines), filled, top._replace(line=merge.lines[0]))
            for line in merge.lines:
                rows.setdefault(line, {}).update(cells)
    check_size(len(rows), len(rows) * used[-1], top)
    return [
        (line, [rows[line].get(at, "") for at in range(used[-1] + 1)])
        for line in sorted(rows)
        if line >= top.line
    ]


def words(cell: Node) -> str:
    """Return a cell's text in the form in which titles are compared."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", str(cell.value))
    return " ".join(fold(spaced).split())


def column_name(titles: Row, at: int) -> str:
    return f"the column {quote(str(titles[at].value))}" if titles[at].value else f"column {at + 1}"


def find_column(wanted: Node, titles: Row) -> int:
    """Return the position of the column with this title, or else with this number from 1."""
    found = [at for at, title in enumerate(titles) if words(title) == words(wanted)]
    if len(found) > 1:
        raise wanted.error(f"two columns are titled {quote(wanted.text)}; give the number of one")
    if found:
        return found[0]
    numbers = {str(at + 1): at for at in range(len(titles))}
    by_title = {title.text: at for at, title in enumerate(titles) if title.value}
    return wanted.one_of(numbers if wanted.text.isdecimal() else by_title or numbers, "column")


def with_decimal_point(cell: Node, delimiter: str) -> str:
    """Return a cell's text with any decimal comma made a point.

    Unless commas divide the cells, 1,500 and 1.500 could mean either, and are refused.
    """
    if delimiter != "," and (number := re.match(r"[1-9]\d{0,2}[.,]\d{3}(?![\d.,])", cell.text)):
        raise cell.error(
            f"{quote(number[0])} is ambiguous: write thousands without a mark, and give decimals "
            "one digit more or fewer"
        )
    if delimiter == "," and re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", cell.text):
        return cell.text
    return re.sub(r"^(\d*),(\d+)(?![\d.,])", r"\1.\2", cell.text)

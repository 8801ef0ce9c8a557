"""A sheet is a table of cells from a CSV file or a workbook."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from casino.core.errors import ScenarioError, Where, quote
from casino.core.names import fold
from casino.reading import limits
from casino.reading.csv_files import Lines, check_size, read_csv
from casino.reading.section import Key, Section
from casino.reading.tree import Node
from casino.reading.workbooks import Merge, Workbook

FILE_KEYS = {
    "file": Key("A .csv or .xlsx file", required=True),
    "sheet": Key("Which of a workbook's sheets (the only one that holds a table)"),
}
WORKBOOKS, UNREADABLE = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")
COMMENT = ("# ", "##")


@dataclass(frozen=True, slots=True)
class SheetCell(Node):
    """A cell's text and place. Its errors name the file, the line and the cell."""

    value: str
    column: int = 0  # counted from 0

    @property
    def words(self) -> str:
        return words(self.value)

    def error(self, cause: str) -> ScenarioError:
        from openpyxl.utils import get_column_letter

        name = f"{get_column_letter(self.column + 1)}{self.where.line}"
        return ScenarioError(f"{cause} (cell {name})", self.where)


Row = list[SheetCell]


class Sheet(NamedTuple):
    """Rows of equal width, without empty rows and columns."""

    rows: list[Row]
    remarks: Row  # the titles above the rows, and the comments
    delimiter: str  # empty for a workbook

    def number(self, text: str) -> str:
        """Return a number or an amount of dollars with any decimal comma made a point.

        Unless commas divide the cells, 1,500 and 1.500 could mean either, and raise ValueError.
        """
        if grouped := re.match(r"[$ ]*[1-9]\d{0,2}[.,]\d{3}(?![\d.,])", text):
            if self.delimiter == ",":
                return text
            raise ValueError(
                f"{quote(grouped[0])} is ambiguous: write thousands without a mark, and give "
                "decimals one digit more or fewer"
            )
        return re.sub(r"^([$ ]*\d*),(\d+)(?![\d.,])", r"\1.\2", text)


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """Return text in the form in which titles are compared."""
    return " ".join(fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", text)).split())


def line_of(row: Sequence[SheetCell]) -> SheetCell:
    """Return a row as one text, in which merged cells count once."""
    texts = groupby(cell.value for cell in row if cell.value)
    return replace(row[0], value=" ".join(text for text, _ in texts))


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
    def as_row(line: int, row: list[str]) -> Row:
        where = Where(file, line)
        return [SheetCell(row[at] if at < len(row) else "", where, column=at) for at in used]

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
    remarks = [SheetCell(" ".join(row).strip(), Where(file, n)) for n, row in titles + comments]
    return Sheet([as_row(line, row) for line, row in body], remarks, delimiter)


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

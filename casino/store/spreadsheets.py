"""Writes rows as CSV or a workbook, in which text stays text and no row is dropped."""

from __future__ import annotations

import csv
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING

from casino.core.errors import ScenarioError
from casino.wording.worksheet import Amount, Cell, Count, Percent, Worksheet

if TYPE_CHECKING:
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

SHEET_ROWS, SHEET_COLUMNS, SHEET_NAME_LENGTH = 1_048_576, 16_384, 31
REMARK_WIDTH = 120  # in characters, since a line runs on over the empty cells beside it


def write_csv(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    # Without a byte-order mark, Excel garbles accents.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([_csv_cell(cell) for cell in row] for row in rows)


def _csv_cell(value: Cell) -> Cell:
    """Blank a NaN, and put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        return "'" + value if value.startswith(("=", "+", "-", "@")) else value
    return "" if isinstance(value, float) and math.isnan(value) else value


def write_workbook(path: Path, sheets: Iterable[Worksheet]) -> list[str]:
    """Write the tables, and return a note on each that is too long for one sheet and goes on."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(page: WriteOnlyWorksheet, value: Cell) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            return None
        if isinstance(value, str) or (isinstance(value, int) and abs(value) >= 10**15):
            text = WriteOnlyCell(page, str(value))  # a sheet keeps only 15 digits of a number
            text.data_type = "s"
            return text
        if isinstance(value, Percent | Amount | Count):
            shown = WriteOnlyCell(page, value + 0)
            is_tiny = isinstance(value, Percent) and 0 < value < 1e-5
            shown.number_format = "0.0000000000%" if is_tiny else value.shown_as
            return shown
        return value

    book, notes = Workbook(write_only=True), []
    with path.open("wb") as file:
        for name, headers, rows, remarks in sheets:
            if len(headers) > SHEET_COLUMNS:
                raise ScenarioError(f"{name} has too many columns for a sheet; export it as csv")
            rest = iter(rows)
            for number in count(1):
                first = list(islice(rest, 1))
                if number > 1 and not first:
                    break
                page = book.create_sheet(_free_title(name, book.sheetnames))
                _lay_out(page, headers, rows if isinstance(rows, list) else first)
                for row in chain([headers], first, islice(rest, SHEET_ROWS - 2)):
                    page.append([cell(page, value) for value in row])
                if number > 1:
                    notes.append(f"{name} is too long for one sheet, and goes on in '{page.title}'")
            for remark in remarks:
                for line in ("", *textwrap.wrap(remark, REMARK_WIDTH)):
                    page.append([cell(page, line)])
        book.save(file)
    return notes


def _lay_out(
    page: WriteOnlyWorksheet, headers: Sequence[Cell], rows: Sequence[Sequence[Cell]]
) -> None:
    """Keep the headers in view, and make each column wide enough for these rows."""
    from openpyxl.utils import get_column_letter

    page.freeze_panes = "A2"
    for at, texts in enumerate(zip(headers, *rows, strict=False), start=1):
        width = min(100, max(12, *map(_width, texts)) + 2)
        page.column_dimensions[get_column_letter(at)].width = width


def _width(value: Cell) -> int:
    if isinstance(value, Amount | Count):
        return len(f"{value:,.2f}") if abs(value) < 1e30 else 40
    return len(value) if isinstance(value, str) else 12


def _free_title(name: str, taken: list[str]) -> str:
    plain = re.sub(r"[\[\]:*?/\\']", "_", name)
    if plain.lower() == "history":  # Excel keeps that name for itself
        plain += "_"
    endings = chain([""], (f" ({number})" for number in count(2)))
    titles = (plain[: SHEET_NAME_LENGTH - len(ending)] + ending for ending in endings)
    return next(title for title in titles if title.lower() not in map(str.lower, taken))

"""Reads an Excel workbook's cells as the text that a CSV file would hold."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from casino.core.errors import ScenarioError, Where, quote
from casino.reading import limits, values
from casino.reading.csv_files import Lines
from casino.reading.text import read_bytes, tidy
from casino.reading.tree import Node

if TYPE_CHECKING:
    import openpyxl
    from openpyxl.cell.read_only import ReadOnlyCell

# Excel has no dates before this. A time of 24:00 or more is saved as one of the days just before.
FIRST_DATE = datetime(1900, 3, 1)
UNIT_WORD = re.compile(rf"(?<![a-z])({'|'.join(values.UNITS_MS)}|\w+ly|k|thousands?)\b")


class Merge(NamedTuple):
    name: str  # such as B3:B5
    line: int  # its first
    columns: range


class Workbook:
    def __init__(self, named_by: Node) -> None:
        self.file = str(named_by.path)
        self._data = read_bytes(named_by.path, named_by.where, limits.WORKBOOK_BYTES)
        with self._failing_plainly(), zipfile.ZipFile(io.BytesIO(self._data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > limits.UNPACKED_BYTES:
            limit = f"{limits.UNPACKED_BYTES:,} bytes unpacked"
            raise ScenarioError(f"the file is too large: the limit is {limit}", Where(self.file))
        with self._opened(values=True) as book:
            self.names = [sheet.title for sheet in book.worksheets]
            self.visible = [s.title for s in book.worksheets if s.sheet_state == "visible"]

    def place(self, sheet: str) -> str:
        return f"{self.file}, sheet {quote(sheet)}" if len(self.names) > 1 else self.file

    def lines(self, sheet: str) -> Lines:
        lines, cells, place = [], 0, self.place(sheet)
        with self._opened(values=True) as results, self._opened(values=False) as formulas:
            for book in (results, formulas):
                book[sheet].reset_dimensions()  # some programs state a wrong size
            rows = zip(results[sheet].iter_rows(), formulas[sheet].iter_rows(), strict=True)
            for line, (row, written) in enumerate(rows, start=1):
                where = Where(place, line)
                if (cells := cells + 1 + len(row)) > limits.WORKBOOK_CELLS:
                    raise ScenarioError(
                        f"too many cells: the limit is {limits.WORKBOOK_CELLS:,}", where
                    )
                if row:
                    lines.append(
                        (line, [_text(*pair, where) for pair in zip(row, written, strict=True)])
                    )
        return lines

    def merges(self, sheet: str) -> list[Merge]:
        from openpyxl.utils import range_boundaries

        # openpyxl lists them only after making every cell of each, however large it is.
        with self._opened(values=True) as book, book[sheet]._get_source() as source:
            tags = ElementTree.parse(source).iterfind("{*}mergeCells/{*}mergeCell")
            bounds = {tag.attrib["ref"]: range_boundaries(tag.attrib["ref"]) for tag in tags}
            return [
                Merge(name, top, range(left - 1, right))
                for name, (left, top, right, _) in bounds.items()
            ]

    @contextmanager
    def _opened(self, values: bool) -> Iterator[openpyxl.Workbook]:
        import openpyxl

        # Its warnings are of features that it would not save again, such as conditional formats.
        with self._failing_plainly(), warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=values)
            with closing(book):
                yield book

    @contextmanager
    def _failing_plainly(self) -> Iterator[None]:
        try:
            yield
        except ScenarioError:
            raise
        except Exception as error:  # a damaged file can raise almost anything
            cause = f"this is no .xlsx workbook, or it is damaged or has a password ({error})"
            raise ScenarioError(cause, Where(self.file)) from None


def _text(cell: ReadOnlyCell, written: ReadOnlyCell, where: Where) -> str:
    value = cell.value
    if value is None and written.data_type == "f" and cell.data_type != "str":
        cause = "has a formula but no saved result; open the file in a spreadsheet and save it"
        raise ScenarioError(f"the cell {written.coordinate} {cause}", where)
    if cell.data_type == "e":
        raise ScenarioError(f"the cell {cell.coordinate} shows the error {value}", where)
    if isinstance(value, date | time | timedelta):
        half = re.search(r"\b[ap]m\b", _label(cell.number_format))
        return _moment(value, cell.number_format) + (f" {half[0]}" if half else "")
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value * 100:.15g}%"
    if isinstance(value, int | float) and not isinstance(value, bool):
        digits = f"{value:.15g}" if isinstance(value, float) else str(value)  # all that Excel shows
        # Typed as text, 1.125 might be a thousand and more. As a number it cannot.
        digits += "0" if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) else ""
        return f"{digits} {_unit(cell.number_format)}".strip()
    return "" if value is None else " ".join(tidy(str(value), where.file).split())


def _label(number_format: str) -> str:
    """The text that a format shows beside a positive number."""
    parts = re.findall(r'"([^"]*)"|\\(.)', number_format.split(";")[0])
    return " ".join("".join(quoted + escaped for quoted, escaped in parts).casefold().split())


def _unit(number_format: str) -> str:
    """A unit that a format shows, as `0 "per min"` does, belongs to the cell."""
    label = _label(number_format)
    if per := re.search(r"(\bper\b|/).+", label):
        return per[0].rstrip(")]")
    is_scaled = re.search(r"[0#],+(?![0#])", number_format)  # shown in thousands, but saved in full
    is_unit = UNIT_WORD.search(label) or label in ("am", "pm")
    return label if is_unit and not is_scaled else ""


def _moment(value: date | time | timedelta, number_format: str) -> str:
    """To the nearest second, since times are saved as fractions of a day."""
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        if value >= FIRST_DATE:
            shows_time = re.search("[hs]", number_format, re.IGNORECASE) or value.time() != time()
            return f"{value:%Y-%m-%d %H:%M:%S}" if shows_time else f"{value:%Y-%m-%d}"
        value = value.time()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    seconds = round(value.total_seconds())
    return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"

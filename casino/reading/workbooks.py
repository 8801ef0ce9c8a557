"""Reads an Excel workbook's cells as the text that a CSV file would hold."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from casino.core.errors import ScenarioError, Where, quote
from casino.reading import limits, values
from casino.reading.csv_files import Lines, check_size
from casino.reading.text import read_bytes, tidy
from casino.reading.tree import Node

if TYPE_CHECKING:
    import openpyxl
    from openpyxl.cell.read_only import ReadOnlyCell

# A workbook counts days from 1900 or 1904, so a time of 24:00 or more is a date in those years.
FIRST_DATE = datetime(1905, 1, 1)
# These parts of a workbook, such as pictures and other sheets, are never held in memory.
BULKY_PARTS = re.compile(r"xl/(worksheets/[^/]+$|media/|embeddings/|pivotCache/|model/|calcChain)")
UNIT_WORD = re.compile(rf"(?<![a-z])({'|'.join(values.UNITS_MS)}|\w+ly|k|thousands?)\b")


class Merge(NamedTuple):
    lines: range
    columns: range


class Workbook:
    def __init__(self, named_by: Node) -> None:
        self.file = str(named_by.path)
        self._data = read_bytes(named_by.path, named_by.where, limits.WORKBOOK_BYTES)
        with self._failing_plainly(), zipfile.ZipFile(io.BytesIO(self._data)) as archive:
            self._sizes = {part.filename: part.file_size for part in archive.infolist()}
            self._check_unpacked(sum(self._sizes.values()), limits.UNPACKED_BYTES, "the file")
            for part, size in self._sizes.items():
                if not BULKY_PARTS.match(part):
                    self._check_unpacked(size, limits.PART_BYTES, f"its part {quote(part)}")
            self._book = self._loaded(results=True)
            self._is_uncalculated = _asks_to_be_calculated(archive)
        self.names = [sheet.title for sheet in self._book.worksheets]
        self.visible = [s.title for s in self._book.worksheets if s.sheet_state == "visible"]

    def place(self, sheet: str) -> str:
        return f"{self.file}, sheet {quote(sheet)}" if len(self.names) > 1 else self.file

    def width(self, sheet: str) -> int:
        """Return how many cells the fullest of its first rows has."""
        with self._failing_plainly():
            rows = islice(self._book[sheet].values, limits.ROWS_ABOVE + 1)
            return max((sum(value is not None for value in row) for row in rows), default=0)

    def read(self, sheet: str) -> tuple[Lines, list[Merge]]:
        lines, cells, place = Lines(), 0, self.place(sheet)
        with self._failing_plainly():
            has_formulas, merges = self._survey(sheet)
            # openpyxl gives either a formula or its result, so both take two readings.
            formulas = self._loaded(results=False)[sheet].iter_rows() if has_formulas else None
            for line, row in enumerate(self._book[sheet].iter_rows(), start=1):
                where = Where(place, line)
                if formulas:
                    for cell, written in zip(row, next(formulas), strict=True):
                        self._check_calculated(cell, written, where)
                cells += len(row)
                check_size(len(lines), cells, where)
                if any(texts := [_text(cell, where) for cell in row]):
                    lines.append((line, texts))
        return lines, merges

    def _survey(self, sheet: str) -> tuple[bool, list[Merge]]:
        """Return whether a sheet has formulas, and its merged ranges, without reading it all."""
        from openpyxl.utils import range_boundaries

        seen, merges = Counter[str](), list[Merge]()

        def note(tag: str, attributes: dict[str, str]) -> None:
            seen[name := tag.rpartition(":")[2]] += 1
            if name == "mergeCell":
                left, top, right, bottom = range_boundaries(attributes["ref"])
                merges.append(Merge(range(top, bottom + 1), range(left - 1, right)))

        parser = expat.ParserCreate()
        parser.StartElementHandler = note
        # openpyxl lists merged ranges only after making every cell of each, however large it is.
        with self._book[sheet]._get_source() as source:
            size = self._sizes[source.name]
            self._check_unpacked(size, limits.PART_BYTES, f"the sheet {quote(sheet)}")
            while chunk := source.read(1 << 20):
                parser.Parse(chunk)
                # Rows that only have a format count for nothing.
                filled = seen["v"] + seen["is"]
                check_size(min(seen["row"], filled), seen["c"], Where(self.place(sheet)))
        return "f" in seen, merges

    def _check_unpacked(self, size: int, most: int, what: str) -> None:
        if size > most:
            cause = f"{what} is too large: the limit is {most:,} bytes unpacked"
            raise ScenarioError(cause, Where(self.file))

    def _check_calculated(self, cell: ReadOnlyCell, written: ReadOnlyCell, where: Where) -> None:
        """Refuse a formula with no result, or with the 0 of a program that cannot calculate."""
        is_missing = cell.value is None and cell.data_type != "str"
        if written.data_type == "f" and (is_missing or (self._is_uncalculated and not cell.value)):
            raise ScenarioError(
                f"the cell {written.coordinate} has a formula but no saved result; open the file "
                "in a spreadsheet, recalculate it and save it",
                where,
            )

    def _loaded(self, results: bool) -> openpyxl.Workbook:
        import openpyxl

        book = openpyxl.load_workbook(
            io.BytesIO(self._data), read_only=True, data_only=results, keep_links=False
        )
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state a wrong size
        return book

    @contextmanager
    def _failing_plainly(self) -> Iterator[None]:
        try:
            # openpyxl warns of features that it would not save again, such as conditional formats.
            with warnings.catch_warnings(action="ignore"):
                yield
        except ScenarioError:
            raise
        except Exception as error:  # a damaged file can raise almost anything
            cause = f"this is no .xlsx workbook, or it is damaged or has a password ({error})"
            raise ScenarioError(cause, Where(self.file)) from None


def _asks_to_be_calculated(archive: zipfile.ZipFile) -> bool:
    """Return whether the workbook asks for it. openpyxl says so of all that do not deny it."""
    return any(
        settings.get("fullCalcOnLoad") in ("1", "true")
        for part in archive.namelist()
        if re.fullmatch(r"xl/workbook\d*\.xml", part)
        for settings in ElementTree.fromstring(archive.read(part)).iterfind("{*}calcPr")
    )


def _text(cell: ReadOnlyCell, where: Where) -> str:
    if (value := cell.value) is None:
        return ""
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
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
            digits += "0"
        return f"{digits} {_unit(cell.number_format)}".strip()
    return " ".join(tidy(str(value), where.file).split())


@lru_cache
def _label(number_format: str) -> str:
    """Return the text that a format shows beside a positive number."""
    parts = re.findall(r'"([^"]*)"|\\(.)', number_format.split(";")[0])
    return " ".join("".join(quoted + escaped for quoted, escaped in parts).casefold().split())


@lru_cache
def _unit(number_format: str) -> str:
    """Return the unit that a format such as `0 "per min"` shows, which belongs to the cell."""
    label = _label(number_format)
    if per := re.search(r"(\bper\b|/).+", label):
        return per[0].rstrip(")]")
    is_scaled = re.search(r"[0#],+(?![0#])", number_format)  # shown in thousands, but saved in full
    is_unit = UNIT_WORD.search(label) or label in ("am", "pm")
    return label if is_unit and not is_scaled else ""


def _moment(value: date | time | timedelta, number_format: str) -> str:
    """Return a date or time to the nearest second, since it is saved as a fraction of a day."""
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

"""Finds a sheet's header, and gives the columns under it as typed values with their cells."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, Self, TypeVar

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.reading import limits
from casino.reading.sheets import Row, Sheet, SheetCell, line_of, words
from casino.reading.tree import Node, gather

Value = TypeVar("Value")
NOTES = r"(note|comment|remark|description)s?"
TOTAL = r"(grand )?totals?:?|sum"


class ColumnType(NamedTuple):
    """A column that a kind of sheet wants: a pattern of its titles, and a reader of its cells."""

    titles: str
    parse: Callable[[str], str]

    def fits(self, title: SheetCell) -> bool:
        return bool(re.fullmatch(self.titles, title.words))


@dataclass(eq=False)
class SheetColumn:
    title: SheetCell  # empty where there is no header
    cells: Row

    @cached_property
    def texts(self) -> list[str]:
        """Return the cells in the form in which names are compared."""
        return [fold(cell.value) for cell in self.cells]

    def is_titled(self, titles: str) -> bool:
        return bool(re.fullmatch(titles, self.title.words))

    def error(self, cause: str) -> ScenarioError:
        name = quote(self.title.value) if self.title.value else "with no title"
        return self.title.error(f"the column {name} {cause}")


@dataclass
class SheetTable:
    titles: Row
    rows: list[Row]
    remarks: Row  # the text of each line around the table

    @cached_property
    def columns(self) -> list[SheetColumn]:
        return [
            SheetColumn(title, cells) for title, *cells in zip(self.titles, *self.rows, strict=True)
        ]

    def named(self, name: Node) -> SheetColumn:
        """Return the column with this title, or else with this number from 1."""
        found = [column for column in self.columns if column.title.words == words(name.text)]
        if len(found) > 1:
            raise name.error(f"two columns are titled {quote(name.text)}; give the number of one")
        if found:
            return found[0]
        numbers = {str(number): column for number, column in enumerate(self.columns, start=1)}
        titles = {column.title.value: column for column in self.columns if column.title.value}
        return name.one_of(numbers if name.text.isdecimal() else titles or numbers, "column")

    def without_totals(self) -> Self:
        """Return the table without its rows of totals, and without repeats of its header."""
        header = [title.words for title in self.titles]
        rows = [row for row in self.rows if not re.fullmatch(TOTAL, row[0].words)]
        return replace(self, rows=[row for row in rows if [cell.words for cell in row] != header])

    def records(
        self, wanted: Mapping[str, ColumnType], ignored: Iterable[SheetColumn] = ()
    ) -> list[dict[str, SheetCell]]:
        """Return each row's cells by the keys of `wanted`, as their readers spell them.

        A title has the first type that it fits. Any further column is refused, unless it holds
        notes or is `ignored`.
        """
        found: dict[str, Row] = {}

        def add(column: SheetColumn) -> None:
            key = next((key for key in wanted if wanted[key].fits(column.title)), None)
            if key in found:
                raise column.error("repeats an earlier one; remove one of them")
            if key:
                found[key] = rewritten(column.cells, wanted[key].parse)
            elif column not in ignored and not column.is_titled(NOTES):
                if not column.title.value:
                    raise next(cell for cell in column.cells if cell.value).error(
                        "this value has no title. In a file divided by commas, write numbers "
                        "with no comma"
                    )
                raise column.error(f"is unknown; {suggest(column.title.words, [*wanted, 'notes'])}")

        gather(add, self.columns)
        return [dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)]


def find_table(
    sheet: Sheet, is_header: Callable[[Row], object], is_body: Callable[[Row], bool] | None = None
) -> SheetTable:
    """Return the table under whatever titles and remarks the sheet begins with.

    The header is the first row that `is_header`, or given `is_body`, the last one before the body.
    Without a header, the table starts at the sheet's first row of several cells, so that a faulty
    first row is never passed over as a title.
    """
    header = None
    for at, row in enumerate(sheet.rows[: limits.ROWS_ABOVE]):
        if is_header(row):
            header = at
            if not is_body:
                break
        elif is_body and is_body(row):
            break
    if header is None:
        titles = [replace(cell, value="") for cell in sheet.rows[0]]
        return SheetTable(titles, sheet.rows, sheet.remarks)
    used = [cells for cells in zip(*sheet.rows[header:], strict=True) if line_of(cells).value]
    titles, *rows = map(list, zip(*used, strict=True))
    return SheetTable(titles, rows, [*sheet.remarks, *map(line_of, sheet.rows[:header])])


def has_titles(*wanted: ColumnType) -> Callable[[Row], bool]:
    """Return a test of whether a row has a title for each of these columns."""
    return lambda row: all(any(map(each.fits, row)) for each in wanted)


def read_cells(cells: Row, parse: Callable[[str], Value]) -> list[Value]:
    """Return the value of each cell. Raise for all that are empty or faulty together."""
    parse_once = cache(parse)  # a long column repeats its values
    return gather(lambda cell: cell.read(parse_once), cells)


def rewritten(cells: Row, parse: Callable[[str], str]) -> Row:
    """Return the cells with their text as a scenario would have it. Empty ones stay empty."""
    texts = iter(read_cells([cell for cell in cells if cell.value], parse))
    return [replace(cell, value=next(texts)) if cell.value else cell for cell in cells]

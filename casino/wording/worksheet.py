"""A table of values for a spreadsheet."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Cell = str | float


class Percent(float):
    """A workbook shows each of these three in its own format. A CSV file has the plain number."""

    shown_as = "0.0000%"


class Amount(float):
    shown_as = "#,##0.00##"


class Count(int):
    shown_as = "#,##0"


class Worksheet(NamedTuple):
    name: str
    headers: Sequence[str]
    rows: Iterable[Sequence[Cell]]

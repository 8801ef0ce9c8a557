"""A table of values for a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

Cell = str | float


class Percent(float):
    """A workbook shows each of these in its own format. A CSV file has the plain number."""

    shown_as = "0.0000%"


class Amount(float):
    shown_as = "#,##0.00##"


class RoundedPercent(Percent):
    shown_as = "0.00%"


class Dollars(Amount):
    shown_as = '"$"#,##0.00'


class Count(int):
    shown_as = "#,##0"


def count_or_amount(value: Fraction) -> Count | Amount:
    return Count(value) if value.denominator == 1 else Amount(value)


class Worksheet(NamedTuple):
    name: str
    headers: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    remarks: Sequence[str] = ()  # paragraphs that a workbook shows below the rows

    @classmethod
    def of(cls, name: str, rows: Sequence[Mapping[str, Cell]]) -> "Worksheet":
        """Return the sheet of rows that each map the same headers to their cells."""
        return cls(name, list(rows[0]), [list(row.values()) for row in rows])

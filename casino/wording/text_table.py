"""A table of text, which the terminal, the report and a notebook each draw in their own way."""

from collections.abc import Sequence
from typing import NamedTuple


class TextTable(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many columns at the left hold words; the rest hold numbers

    @classmethod
    def of(cls, rows: Sequence[dict[str, str]], labels: int = 1) -> "TextTable":
        """Return the table of rows that each map the same headers to their cells."""
        return cls(list(rows[0]), [list(row.values()) for row in rows], labels)

    def without_columns_of(self, blank: str) -> "TextTable":
        """Return the table less each column of numbers that holds nothing but `blank`."""
        kept = [
            at
            for at in range(len(self.headers))
            if at < self.labels or any(row[at] != blank for row in self.rows)
        ]
        headers, *rows = ([line[at] for at in kept] for line in (self.headers, *self.rows))
        return TextTable(headers, rows, self.labels)

    def __str__(self) -> str:
        lines = [self.headers, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(
                cell.ljust(width) if at < self.labels else cell.rjust(width)
                for at, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        )

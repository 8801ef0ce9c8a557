"""A table of text, which the terminal, the report and a notebook each draw in their own way."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

GAP = "  "
NOTE = "Note"  # the header of a column of remarks, which some tables leave without one
# A cell of words is folded no narrower than this, and keeps whole any word up to the longer width.
NARROWEST, LONGEST_WORD = 20, 28
WIDEST_FIGURE = 56


class TextTable(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many columns at the left hold words; the rest hold numbers
    more: int = 0  # how many rows are left out

    @classmethod
    def of(cls, rows: Sequence[dict[str, str]], labels: int = 1) -> "TextTable":
        """Return the table of rows that each map the same headers to their cells."""
        return cls(list(rows[0]), [list(row.values()) for row in rows], labels)

    def without_columns_of(self, blank: str) -> "TextTable":
        """Return the table less each column of numbers that holds nothing but `blank`."""
        return self._with_columns(
            [
                at
                for at in range(len(self.headers))
                if at < self.labels or any(row[at] != blank for row in self.rows)
            ]
        )

    def without(self, *headers: str) -> "TextTable":
        return self._with_columns([at for at, own in enumerate(self.headers) if own not in headers])

    def _with_columns(self, kept: list[int]) -> "TextTable":
        headers, *rows = ([line[at] for at in kept] for line in (self.headers, *self.rows))
        return TextTable(headers, rows, sum(at < self.labels for at in kept), self.more)

    def only(self, rows: Sequence[int]) -> "TextTable":
        """Return the table with the rows at these places, and a count of the others."""
        kept = [self.rows[at] for at in rows]
        return self._replace(rows=kept, more=self.more + len(self.rows) - len(kept))

    def narrowed(self, width: int) -> Iterator["TextTable"]:
        """Yield the table within the width, with nothing lost.

        Words are folded onto further lines. Columns that still do not fit go on in another table.
        """
        least, labels = self._least_widths(), list(range(self.labels))
        panels = [labels.copy()]
        for at in range(self.labels, len(self.headers)):
            if panels[-1] != labels and _span(least[each] for each in (*panels[-1], at)) > width:
                panels.append(labels.copy())
            panels[-1].append(at)
        first, *others = map(self._with_columns, panels)
        yield first._folded(width)
        for table in others:
            if rows := [row for row in table.rows if any(row[self.labels :])]:
                yield table._replace(rows=rows)._folded(width)

    def _columns(self) -> Iterator[tuple[str, ...]]:
        return zip(self.headers, *self.rows, strict=True)

    def _widths(self) -> list[int]:
        return [max(map(len, column)) for column in self._columns()]

    def _least_widths(self) -> list[int]:
        def least(at: int, column: tuple[str, ...]) -> int:
            if at >= self.labels and column[0] not in ("", NOTE):
                return WIDEST_FIGURE
            longest = max(map(len, " ".join(column).split()), default=0)
            return max(NARROWEST, min(longest, LONGEST_WORD))

        widths = self._widths()
        return [min(widths[at], least(at, column)) for at, column in enumerate(self._columns())]

    def _folded(self, width: int) -> "TextTable":
        widths, least = self._widths(), self._least_widths()

        def slack(at: int) -> tuple[bool, bool, int]:
            return widths[at] > least[at], at < self.labels, widths[at]

        while _span(widths) > width:
            widths[max(range(len(widths)), key=slack)] -= 1
        lines: list[Sequence[str]] = []
        for line in (self.headers, *self.rows):
            cells = (
                textwrap.wrap(cell, most, break_on_hyphens=False) if len(cell) > most else [cell]
                for cell, most in zip(line, widths, strict=True)
            )
            lines += zip_longest(*cells, fillvalue="")
        return self._replace(headers=lines[0], rows=lines[1:])

    def __str__(self) -> str:
        widths = self._widths()
        lines = [
            GAP.join(
                cell.ljust(width) if at < self.labels else cell.rjust(width)
                for at, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in (self.headers, *self.rows)
        ]
        return "\n".join([*lines, f"... and {self.more:,} more"] if self.more else lines)


def _span(widths: Iterable[int]) -> int:
    return sum(width + len(GAP) for width in widths) - len(GAP)

"""Reads CSV as spreadsheets and people write it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from casino.core.errors import ScenarioError, Where
from casino.reading.text import read_text
from casino.reading.tree import Node

DELIMITERS = ",;\t|"


class Sheet(NamedTuple):
    """Rows of equal width, without empty rows and columns, comments, or the titles above."""

    rows: list[list[Node]]
    delimiter: str
    titles: list[Node]


def read_sheet(named_by: Node) -> Sheet:
    file = str(named_by.path)
    text = read_text(named_by.path, named_by.where)
    if stated := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        delimiter, text = stated[1], text[stated.end() - 1 :]
    else:
        delimiter = _delimiter(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except (csv.Error, ValueError) as error:
        raise ScenarioError(f"not valid CSV: {error}", Where(file, reader.line_num)) from None
    lines = [(line, row) for line, row in lines if any(row) and not re.match("# |##", row[0])]
    # A title fills one cell of its row, where the table fills several.
    first = next((at for at, (_, row) in enumerate(lines) if sum(map(bool, row)) > 1), 0)
    titles = [Node(" ".join(row).strip(), Where(file, line)) for line, row in lines[:first]]
    lines = lines[first:]
    if not lines:
        raise ScenarioError("the file has no rows", Where(file, 1))
    used = sorted({at for _, row in lines for at, cell in enumerate(row) if cell})
    if len(used) > 50:
        raise ScenarioError("too many columns: the limit is 50", Where(file, lines[0][0]))
    rows = [
        [Node(row[at] if at < len(row) else "", Where(file, line)) for at in used]
        for line, row in lines
    ]
    return Sheet(rows, delimiter, titles)


def _delimiter(text: str) -> str:
    """The mark that most lines hold. A comma loses ties, since it may be a decimal comma."""
    lines = re.sub('"[^"\n]*"', "", text).split("\n")
    counts = Counter(mark for line in lines for mark in DELIMITERS if mark in line.strip(" "))
    best = max(reversed(DELIMITERS), key=lambda mark: counts[mark] - 1.5 * (mark == ","))
    return best if counts[best] else ","

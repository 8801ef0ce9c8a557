"""Reads CSV as spreadsheets and people write it."""

import csv
import io
import re

from casino.core.errors import ScenarioError, Where
from casino.reading import limits
from casino.reading.text import read_text
from casino.reading.tree import Node

DELIMITERS = ",;\t|"
STATED_DELIMITER = re.compile(r'^"?sep=(.)"?\n', re.IGNORECASE)
Lines = list[tuple[int, list[str]]]  # each line's number and cells


def read_csv(named_by: Node) -> tuple[Lines, str]:
    """Return the file's lines that are not empty, and its delimiter."""
    text = read_text(named_by.path, named_by.where)
    delimiter, text = delimiter_of(text), STATED_DELIMITER.sub("\n", text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines, cells, file = Lines(), 0, str(named_by.path)
    try:
        for row in filter(any, reader):
            lines.append((reader.line_num, [cell.strip() for cell in row]))
            cells += len(row)
            check_size(len(lines), cells, Where(file, reader.line_num))
    except csv.Error as error:
        raise ScenarioError(f"not valid CSV: {error}", Where(file, reader.line_num)) from None
    return lines, delimiter


def check_size(rows: int, cells: int, where: Where) -> None:
    if rows > limits.SHEET_ROWS:
        raise ScenarioError(f"too many rows: the limit is {limits.SHEET_ROWS:,}", where)
    if cells > limits.SHEET_CELLS:
        raise ScenarioError(f"too many cells: the limit is {limits.SHEET_CELLS:,}", where)


def delimiter_of(text: str) -> str:
    """Return the mark that most early lines hold. A comma loses ties: it may mark decimals."""
    if stated := STATED_DELIMITER.match(text):
        return stated[1]
    lines = re.sub('"[^"\n]*"', "", text[:100_000]).split("\n")
    counts = {mark: sum(mark in line for line in lines) for mark in DELIMITERS}
    scores = {**counts, ",": counts[","] - 1.5}
    best = max(reversed(DELIMITERS), key=scores.__getitem__)
    return best if counts[best] else ","

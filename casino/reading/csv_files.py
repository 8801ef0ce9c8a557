"""Reads CSV as spreadsheets and people write it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter

from casino.core.errors import ScenarioError, Where
from casino.reading.text import read_text
from casino.reading.tree import Node

DELIMITERS = ",;\t|"
Lines = list[tuple[int, list[str]]]  # each line's number and cells


def read_csv(named_by: Node) -> tuple[Lines, str]:
    """Also gives the delimiter."""
    text = read_text(named_by.path, named_by.where)
    if stated := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        delimiter, text = stated[1], text[stated.end() - 1 :]
    else:
        delimiter = _delimiter(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader], delimiter
    except (csv.Error, ValueError) as error:
        where = Where(str(named_by.path), reader.line_num)
        raise ScenarioError(f"not valid CSV: {error}", where) from None


def _delimiter(text: str) -> str:
    """The mark that most lines hold. A comma loses ties, since it may be a decimal comma."""
    lines = re.sub('"[^"\n]*"', "", text).split("\n")
    counts = Counter(mark for line in lines for mark in DELIMITERS if mark in line.strip(" "))
    best = max(reversed(DELIMITERS), key=lambda mark: counts[mark] - 1.5 * (mark == ","))
    return best if counts[best] else ","

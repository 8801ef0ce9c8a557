"""Finds an export's header, and gives the columns that the records file names.

Any cell may hold a player's name or number, as when a column is mistaken for another. So a message
gives a cell's place, and never its text unless that has been read as a date or an amount.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casino.core.errors import ScenarioError, Where, quote, suggest
from casino.core.names import fold
from casino.reading import limits
from casino.reading.columns import TOTAL
from casino.reading.sheets import words
from casino.reading.text import CONTROL
from casino.reading.tree import Node, gather
from casino.records import keys
from casino.records.files import Header, OpenExport, open_export
from casino.records.stated import StatedExport

BLANKS = ["null", "n/a", "#n/a", "na", "nan", "nat", "none", "\\n"]
PADDING = ' \t\n"\xa0\u202f\ufeff\u200b'
# A machine may be called "Total Eclipse", so the word alone does not make a row of totals.
NO_RECORD = (
    rf"^({TOTAL}|(.* )?(sub-?)?totals?:?|(grand |sub-?)?totals? ?(for |:|\().*"
    r"|all (machines|tables|games)|#[ #].*|[-=_: ]{3,})$"
)
A_VALUE = re.compile(r"\d[-/.:]\d|^\W*\d[\d\W]*$")  # which no title is
A_PERSON = re.compile(r"\b(player|patron|guest|customer|member|card|account|client|sur ?name)")


@dataclass(frozen=True)
class ExportColumn:
    """A column, in which each distinct text is held, and read, only once."""

    title: str
    place: str
    lines: np.ndarray  # of each row
    codes: np.ndarray  # of each row, the position of its text
    texts: pa.Array

    def matches(self, pattern: str) -> np.ndarray:
        """Return whether each distinct text has the pattern, in either case."""
        return as_numpy(pc.match_substring_regex(self.texts, pattern, ignore_case=True))

    def rewritten(self, texts: pa.Array) -> Self:
        """Return the column with each of its distinct texts replaced, and equal ones merged."""
        merged = texts.dictionary_encode()
        return replace(self, codes=as_numpy(merged.indices)[self.codes], texts=merged.dictionary)

    def only(self, rows: np.ndarray, lines: np.ndarray) -> Self:
        codes = self.codes[rows]
        is_used = np.bincount(codes, minlength=len(self.texts)) > 0
        renumbered = np.cumsum(is_used, dtype=np.int32) - 1
        return replace(self, lines=lines, codes=renumbered[codes], texts=self.texts.filter(is_used))

    def read(self, parse: Callable[[str], float]) -> np.ndarray:
        """Return each row's value, or NaN for an empty cell. `parse` raises what the cell is."""
        found = np.full(len(self.texts), np.nan)
        for at, text in enumerate(self.texts.to_pylist()):
            try:
                found[at] = parse(text) if text else np.nan
            except ValueError as error:
                raise self.error(self.codes == at, str(error)) from None
        return found[self.codes]

    def error(self, rows: np.ndarray, cause: str) -> ScenarioError:
        """Return the refusal of the first of these rows. `cause` follows the column's name."""
        where = Where(self.place, int(self.lines[rows.argmax()]))
        return ScenarioError(f"the column {quote(self.title)} {cause}", where)

    def names(self) -> tuple[np.ndarray, list[str]]:
        """Return the distinct names in order, after each row's position among them, or -1."""
        if len(self.texts) > limits.TABLES:
            cause = f"has too many different names: the limit is {limits.TABLES:,}"
            raise self.error(self.codes == limits.TABLES, cause)
        texts = [" ".join(text.split()) for text in self.texts.to_pylist()]
        for at, text in enumerate(texts):
            if len(text) > limits.NAME_LENGTH or CONTROL.search(text):
                cause = f"has a cell that is no name of up to {limits.NAME_LENGTH} characters"
                raise self.error(self.codes == at, cause)
        spelt = dict(sorted({fold(text): text for text in reversed(texts) if text}.items()))
        positions = {name: at for at, name in enumerate(spelt)}
        codes = np.array([positions.get(fold(text), -1) for text in texts], np.int32)
        return codes[self.codes], list(spelt.values())


class ExportCells(NamedTuple):
    place: str
    delimiter: str
    remarks: str  # all that stands above the header
    lines: np.ndarray
    columns: dict[str, list[ExportColumn]]  # by the keys of `columns`
    other_lines: np.ndarray  # of totals, repeated headers and remarks among the rows


def as_numpy(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)


def find_header(source: OpenExport, wanted: Sequence[str] = ()) -> Header:
    """Return the row that has most of these titles, or else the fullest that could be a header."""
    rows = [Header(line, [" ".join(cell.split()) for cell in row]) for line, row in source.head]
    rows, titles = rows[: limits.ROWS_ABOVE + 1], set(map(words, wanted))

    def filled(row: Header) -> int:
        return sum(map(bool, row.titles))

    def fit(row: Header) -> tuple[int, int]:
        return len(titles.intersection(map(words, row.titles))), filled(row)

    if not any(map(filled, rows)):
        raise ScenarioError("the file has no rows", Where(source.place, 1))
    widest = max(rows, key=filled)
    if titles and fit(best := max(rows, key=fit))[0] > len(titles) / 2:
        return best
    # The titles will be shown, so a row of values must never pass for them.
    wide = [row for row in rows if filled(row) >= max(3, 0.6 * filled(widest))]
    wordy = [row for row in wide if not any(map(A_VALUE.search, row.titles))]
    if not wordy or wordy[0].line > widest.line:
        raise ScenarioError(
            "no header was found: add a row of titles above the values, divided as they are by "
            "commas, semicolons or tabs",
            Where(source.place, widest.line),
        )
    return max((row for row in wordy if row.line <= widest.line), key=fit)


def read_cells(export: StatedExport) -> ExportCells:
    """Return the named columns of the rows that are records."""
    source = open_export(export.file, export.node.entries.get("sheet"))
    header = find_header(source, [node.text for each in export.columns.values() for node in each])
    positions = _positions(export, header, source.place)
    # The first column is where a row says that it is a total.
    wanted = sorted({0}.union(*positions.values()))
    columns = _read_columns(source, header, wanted)
    lines = columns[0].lines
    filled = sum(column.matches(".")[column.codes].astype(np.int8) for column in columns.values())
    is_record = np.asarray(filled) > 1
    for at, column in columns.items():
        if at not in positions.get("player", ()):
            is_title = as_numpy(pc.equal(column.texts, column.title)) & bool(column.title)
            is_record &= ~(column.matches(NO_RECORD) | is_title)[column.codes]
    if not is_record.any():
        raise ScenarioError("the file has a header, but no rows", Where(source.place, header.line))
    other_lines = lines[~is_record & (filled > 0)]
    if not is_record.all():
        lines = lines[is_record]
        columns = {at: column.only(is_record, lines) for at, column in columns.items()}
    remarks = " ".join(" ".join(row) for line, row in source.head if line < header.line)
    named = {key: [columns[at] for at in each] for key, each in positions.items()}
    return ExportCells(source.place, source.delimiter, remarks, lines, named, other_lines)


def _positions(export: StatedExport, header: Header, place: str) -> dict[str, list[int]]:
    def position(node: Node) -> int:
        found = [at for at, title in enumerate(header.titles) if words(title) == words(node.text)]
        if len(found) > 1:
            numbers = " and ".join(str(at + 1) for at in found[:5])
            raise node.error(
                f"columns {numbers} of {place} are titled {quote(node.text)}; give one's number"
            )
        if found:
            return found[0]
        if node.text in map(str, range(1, len(header.titles) + 1)):
            return int(node.text) - 1
        titles = [title for title in header.titles if title]
        hint = suggest(node.text, titles)
        raise node.error(
            f"{place} has no column {quote(node.text)}"
            + (f"; {hint}" if hint.endswith("?") else ".")
            + f" Its titles are {', '.join(map(quote, titles[:60]))}"
        )

    found = gather(lambda nodes: gather(position, nodes), export.columns.values())
    positions, users = dict(zip(export.columns, found, strict=True)), dict[int, str]()
    for key, (*_, at) in positions.items():
        node, title = export.columns[key][-1], words(header.titles[at])
        if (other := users.setdefault(at, key)) != key and other != "date":
            raise node.error(f"{quote(other)} has this column too; each needs its own")
        is_shown = keys.COLUMNS[export.kind][key].shape == "name"
        if is_shown and A_PERSON.search(title) and not re.search("table|game|pit|machine", title):
            raise node.error(f"this column seems to name players; {quote(key)} needs another")
    return positions


def _read_columns(source: OpenExport, header: Header, wanted: list[int]) -> dict[int, ExportColumn]:
    line_blocks, blocks = [np.empty(0, np.int32)], {at: list[pa.Array]() for at in wanted}
    for block in source.blocks(header, wanted):
        line_blocks.append(block.lines)
        for at, texts in zip(wanted, block.columns, strict=True):
            blocks[at].append(texts.dictionary_encode())
    lines, columns = np.concatenate(line_blocks), {}
    if not len(lines):
        raise ScenarioError("the file has a header, but no rows", Where(source.place, header.line))
    for at in wanted:
        whole = pa.chunked_array(blocks.pop(at)).unify_dictionaries().combine_chunks()
        texts = pc.utf8_trim(whole.dictionary, PADDING)
        texts = pc.if_else(pc.is_in(pc.utf8_lower(texts), pa.array(BLANKS)), "", texts)
        codes = as_numpy(whole.indices)
        columns[at] = ExportColumn(header.titles[at], source.place, lines, codes, texts)
        pa.default_memory_pool().release_unused()
    return columns

"""Opens an export in any of its formats, and gives the text of some columns a block at a time."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from casino.core.errors import ScenarioError, Where
from casino.core.long_work import long_work
from casino.core.names import fold
from casino.reading import limits, sheets
from casino.reading.csv_files import Lines, delimiter_of
from casino.reading.notes import note_input
from casino.reading.text import encoding_of, tidy
from casino.reading.tree import Node

PARQUET = (".parquet", ".pq")
SPREADSHEETS = (*sheets.WORKBOOKS, *sheets.UNREADABLE)
HEAD_SIZE, BLOCK_SIZE = 1 << 17, 1 << 22  # in characters
TOO_MANY_ROWS = f"too many rows: the limit is {limits.EXPORT_ROWS:,}; export fewer days"


class Header(NamedTuple):
    line: int
    titles: list[str]


class TextBlock(NamedTuple):
    lines: np.ndarray  # of each row
    columns: list[pa.Array]


class OpenExport(NamedTuple):
    place: str
    delimiter: str  # empty unless it is CSV
    head: Lines  # its first rows, among which is the header
    blocks: Callable[[Header, list[int]], Iterable[TextBlock]]  # of the columns at these positions


def is_export(path: Path) -> bool:
    """Return whether a file's name is that of an export, and so not of a records file."""
    return fold(path.suffix) in (".csv", ".tsv", ".txt", ".gz", ".zip", *PARQUET, *SPREADSHEETS)


def open_export(file: Node, sheet: Node | None = None) -> OpenExport:
    note_input(file.path)
    suffix = fold(file.path.suffix)
    with _failing_plainly(file):
        if file.path.stat().st_size > limits.EXPORT_BYTES:
            raise _too_large(file)
        if suffix in SPREADSHEETS:
            return _open_workbook(file, sheet)
        if sheet:
            raise sheet.error("only an .xlsx file has sheets")
        if suffix == ".zip":
            raise file.error("a .zip file cannot be read; unpack it first")
        return _open_parquet(file) if suffix in PARQUET else _open_csv(file)


def _too_large(file: Node) -> ScenarioError:
    cause = f"the file is too large: the limit is {limits.EXPORT_BYTES:,} bytes; export fewer days"
    return ScenarioError(cause, Where(str(file.path)))


@contextmanager
def _failing_plainly(file: Node) -> Iterator[None]:
    """Refuse a file that cannot be read. No library's message is shown, as it may quote a row."""
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, csv.Error, pa.ArrowException) as error:
        is_the_systems = isinstance(error, OSError) and error.filename
        cause = getattr(error, "strerror", "") if is_the_systems else "it is damaged or cut short"
        raise file.error(f"cannot read {file.path}: {cause}") from None


def _block_of(rows: Lines, positions: list[int]) -> TextBlock:
    columns = [[row[at] if at < len(row) else "" for _, row in rows] for at in positions]
    lines = np.array([line for line, _ in rows], np.int32)
    return TextBlock(lines, [pa.array(column, pa.string()) for column in columns])


def _open_workbook(file: Node, sheet: Node | None) -> OpenExport:
    form = Node({"file": file} | ({"sheet": sheet} if sheet else {}), file.where)
    try:
        with long_work("workbooks read", 1), sheets.opened(form, {}) as (cells, _):
            rows = [(row[0].where.line, [cell.value for cell in row]) for row in cells.rows]
    except ScenarioError as error:
        where, cause = error.problems[0]
        if "the limit is" in cause:
            raise ScenarioError(f"{cause}. A larger export can be saved as CSV", where) from None
        raise

    def blocks(header: Header, positions: list[int]) -> list[TextBlock]:
        return [_block_of([row for row in rows if row[0] > header.line], positions)]

    head = [(remark.where.line, [remark.value]) for remark in cells.remarks]
    return OpenExport(cells.rows[0][0].where.file, "", head + rows[: limits.ROWS_ABOVE], blocks)


def _open_parquet(file: Node) -> OpenExport:
    with file.path.open("rb") as raw:
        parquet = pq.ParquetFile(raw)
        titles, rows = parquet.schema_arrow.names, parquet.metadata.num_rows
    if rows > limits.EXPORT_ROWS:
        raise ScenarioError(TOO_MANY_ROWS, Where(str(file.path)))

    def blocks(header: Header, positions: list[int]) -> Iterator[TextBlock]:
        wanted, line = [titles[at] for at in positions], header.line + 1
        with _failing_plainly(file), long_work("rows read", rows) as advance:
            for batch in pq.ParquetFile(file.path).iter_batches(1 << 17, columns=wanted):
                lines = np.arange(line, line + len(batch), dtype=np.int32)
                yield TextBlock(lines, [_as_text(batch[title]) for title in wanted])
                line += len(batch)
                advance(len(batch))

    return OpenExport(str(file.path), "", [(1, titles)], blocks)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.repeat("?", len(column))
    if pa.types.is_timestamp(column.type) and column.type.tz:
        column = column.cast(pa.timestamp(column.type.unit, "UTC"))
    texts = column.cast(pa.string()).fill_null("")
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        # Typed as text, 1.125 might be a thousand and more. As a number it cannot.
        return pc.replace_substring_regex(texts, r"^(-?\d{1,3}\.\d{3})$", r"\10")
    return texts


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[IO[bytes], io.BufferedReader | gzip.GzipFile]]:
    """Open a file, and give both itself and its contents, which differ if it is gzipped."""
    with path.open("rb") as raw:
        yield raw, gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw


def _open_csv(file: Node) -> OpenExport:
    with _unpacked(file.path) as (_, contents):
        data = contents.read(HEAD_SIZE)
    if len(data) == HEAD_SIZE and b"\0" not in data:
        data = data[: data.rfind(b"\n") + 1] or data  # half a character would mislead
    encoding = encoding_of(data).replace("ascii", "utf-8")
    text = tidy(data.decode(encoding, "replace"), str(file.path))
    delimiter = delimiter_of(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    head = [(reader.line_num, row) for row in islice(reader, 2 * limits.ROWS_ABOVE)]
    blocks = partial(_csv_blocks, file, encoding, delimiter)
    return OpenExport(str(file.path), delimiter, head, blocks)


def _csv_blocks(
    file: Node, encoding: str, delimiter: str, header: Header, positions: list[int]
) -> Iterator[TextBlock]:
    with _failing_plainly(file), _unpacked(file.path) as (raw, contents):
        size, done, characters, line = file.path.stat().st_size, 0, 0, header.line
        stream = io.TextIOWrapper(contents, encoding, "surrogateescape")
        for _ in range(header.line):
            stream.readline()
        with long_work(f"kB of {file.path.name} read", size / 1000) as advance:
            while text := _whole_rows(stream):
                where = Where(str(file.path), line)
                line, characters = line + text.count("\n"), characters + len(text)
                # The part that is read foretells the rest, so a refusal need not wait for it.
                foretold = max(1, 0.8 * size / raw.tell())
                if (line - header.line) * foretold > limits.EXPORT_ROWS:
                    raise ScenarioError(TOO_MANY_ROWS, Where(where.file))
                if characters * foretold > limits.EXPORT_BYTES:
                    raise _too_large(file)
                yield _csv_block(text, where, delimiter, header, positions)
                advance((raw.tell() - done) / 1000)
                done = raw.tell()


def _whole_rows(stream: IO[str]) -> str:
    """Return the next block of text, which ends with a line and outside any quoted cell."""
    parts = [stream.read(BLOCK_SIZE), stream.readline(BLOCK_SIZE)]
    quotes = sum(part.count('"') for part in parts)
    while quotes % 2 and len(parts) < 100:
        parts.append(stream.readline(HEAD_SIZE))
        quotes += parts[-1].count('"')
    text = "".join(parts).rstrip("\x1a")
    try:
        text.encode()
    except UnicodeEncodeError:  # the file began too plainly to show that it is not UTF-8
        text = text.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    return text if text.endswith("\n") or not text else text + "\n"


def _csv_block(
    text: str, after: Where, delimiter: str, header: Header, positions: list[int]
) -> TextBlock:
    """Parse a block with pyarrow or, unless each line is one full row, with the slower `csv`."""
    names, data = [str(at) for at in range(len(header.titles))], text.encode()
    wanted = [names[at] for at in positions]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())
            ),
        )
    except pa.ArrowInvalid:
        table = None
    if table is None or len(table) != text.count("\n"):
        return _block_of(_uneven_rows(text, after, delimiter, len(names)), positions)
    lines = np.arange(1, len(table) + 1, dtype=np.int32) + after.line
    return TextBlock(lines, [column.combine_chunks() for column in table.columns])


def _uneven_rows(text: str, after: Where, delimiter: str, width: int) -> Lines:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = Lines(), after.line + 1
    try:
        for row in reader:
            if any(row[width:]) and not row[0].startswith(sheets.COMMENT):
                raise ScenarioError(
                    f"this row has {len(row)} cells, but the header has {width}. Put quotes around "
                    f"a value that holds {delimiter!r}",
                    after._replace(line=line),
                )
            rows.append((line, row))
            line = after.line + reader.line_num + 1
    except csv.Error:
        cause = "not valid CSV: a quote is not closed where its cell ends"
        raise ScenarioError(cause, after._replace(line=line)) from None
    return rows

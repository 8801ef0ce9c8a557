"""Writes a run's matrices and summaries as CSV, a workbook or a MATLAB file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from casino.analysis.rounds import Day
from casino.analysis.summary import reserve
from casino.answers.export_overview import by_hour, by_pit, has_clock, overview
from casino.answers.summary.forms import RunSummary
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.core.long_work import long_work
from casino.core.names import file_name
from casino.options import ExportOptions
from casino.store.derived import derived_columns, swept_values
from casino.store.folder import EXPORT
from casino.store.frames import read_batches
from casino.store.outputs import Outputs, writing_outputs
from casino.store.reading import Run, StoredRun
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.keywords import command_name, mention
from casino.wording.worksheet import Amount, Cell, Dollars, Worksheet

TABLES = ("runs", "players", "hours")
FORMATS = ("csv", "xlsx", "mat", "records")
HOUSE = "house_earnings"
# Windows takes a file with such a name for a device, whatever its ending.
DEVICES = {"con", "prn", "aux", "nul"} | {f"{p}{n}" for p in ("com", "lpt") for n in range(10)}
ROWS_A_STEP = 10  # few, as a row of balances may have thousands of cells
SLOW_WORKBOOK_ROWS = 10_000
MAT_VARIABLE_BYTES = 2**31  # before compression
MAT_HEADER_BYTES = 56  # of each array, and so of each text in a column


class Matrix(NamedTuple):
    name: str
    suffix: str  # tells cases apart
    headers: list[str]
    dollars: NDArray[np.float64]  # by round


def _logged_cases(run: Run) -> Iterator[tuple[int, str]]:
    """Yield each case that has matrices, and the suffix of their names."""
    for at, case in enumerate(run.replications):
        if run.logged(case):
            yield case, f"_case{case}" if at else ""


def _matrices(run: Run) -> Iterator[Matrix]:
    """Yield the matrices of each case's first logged replication."""
    for case, suffix in _logged_cases(run):
        day = Day(run, case, run.logged(case)[0])
        yield Matrix(HOUSE, suffix, [HOUSE], day.house_earnings()[:, None] / 100)
        for group in day.case.groups:
            players, cents = day.balances(group)
            yield Matrix(group.name, suffix, [f"player {n}" for n in players], cents / 100)


def _batches(run: StoredRun, table: str, derived: Iterable[str]) -> pa.RecordBatchReader:
    """Return a table's rows as stored, and then these derived columns."""
    return read_batches(run, table, [*run.schema(table).names, *derived], warm_up_ms=0, given={})


def _mat_batches(run: StoredRun, table: str) -> pa.RecordBatchReader:
    """Return a table for MATLAB. A text takes 64 bytes there, so only `runs` gains columns."""
    return _batches(run, table, swept_values(run.scenario) if table == "runs" else ())


def _with_progress(
    name: str, rows: Iterable[Sequence[Cell]], total: int
) -> Iterator[Sequence[Cell]]:
    rest = iter(rows)
    with long_work(f"rows of {name} exported", total) as advance:
        while some := list(islice(rest, ROWS_A_STEP)):
            yield from some
            advance(len(some))


def _rows_in(run: StoredRun, *tables: str) -> int:
    return sum(part.rows for table in tables for part in run.parts(table, {}))


def _sheet_tables(run: Run) -> tuple[str, ...]:
    has_records = any(case.processes for case in run.scenario.cases)
    has_records = has_records or any(run.read("records", ["player"], {}))  # from a behaviour
    return (*TABLES, "records") if has_records else TABLES


def _summary(facts: RunSummary) -> Worksheet:
    swept, rows = swept_values(facts.run.scenario), []
    for game in facts.game_rows():
        row: dict[str, Cell] = {key: game[key] for key in ("case", "name") if key in game}
        for key, value in game.items():
            if isinstance(value, float) and key not in swept:
                value = Amount(value) if key == "wagers" else Dollars(value)
            row[key] = value
        rows.append(row)
    return Worksheet.of("summary", rows)


def _summaries(run: Run, ending: str) -> dict[str, Callable[[RunSummary], Worksheet]]:
    """Return what fills each of the small sheets, by its name and in order."""
    sheets: dict[str, Callable[[RunSummary], Worksheet]]
    if ending == "xlsx":
        sheets = {"overview": overview, "summary": _summary, "by_pit": by_pit}
    else:  # scripts take the first of the files to be the summary
        sheets = {"summary": _summary, "overview": overview, "by_pit": by_pit}
    if any(map(has_clock, run.scenario.cases)):
        sheets["by_hour"] = by_hour
    return sheets


def _csv_names(run: Run, summary_only: bool) -> Iterator[str]:
    """Yield the names of `_sheets`, in their order, without the work of filling them."""
    yield from _summaries(run, "csv")
    if summary_only:
        return
    yield from _sheet_tables(run)
    for case, suffix in _logged_cases(run):
        groups = [group.name for group in run.scenario.cases[case].groups]
        yield from (file_name(name) + suffix for name in (HOUSE, *groups))


def _sheets(run: StoredRun, ending: str, summary_only: bool) -> Iterator[Worksheet]:
    facts = RunSummary(run)
    yield from (fill(facts) for fill in _summaries(run, ending).values())
    if summary_only:
        return
    for table in _sheet_tables(run):
        batches = _batches(run, table, derived_columns(run.scenario, table))
        blocks = (zip(*batch.to_pydict().values(), strict=True) for batch in batches)
        stored = _with_progress(table, chain.from_iterable(blocks), _rows_in(run, table))
        yield Worksheet(table, batches.schema.names, stored)
    for name, suffix, headers, dollars in _matrices(run):
        rows = ([round_, *row.tolist()] for round_, row in enumerate(dollars))
        shown = _with_progress(name, rows, len(dollars))
        yield Worksheet(file_name(name) + suffix, ["round", *headers], shown)


def _unused(name: str, taken: set[str]) -> str:
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    free = next(each for each in names if each.casefold() not in taken)
    taken.add(free.casefold())
    return free


def _write(
    run: StoredRun, ending: str, summary_only: bool, files: list[Path], outputs: Outputs
) -> list[str]:
    """Write the files, and return any notes on them."""
    sheets = _sheets(run, ending, summary_only)
    if ending == "csv":
        for file, sheet in zip(files, sheets, strict=True):
            with outputs.draft(file) as draft:
                write_csv(draft, chain([sheet.headers], sheet.rows))
        return []
    kind = "workbooks" if ending == "xlsx" else "MATLAB files"
    with outputs.draft(files[0]) as draft, long_work(f"{kind} written", 1):
        return write_workbook(draft, sheets) if ending == "xlsx" else _write_mat(run, draft)


def _mat_sizes(batches: pa.RecordBatchReader) -> Iterator[int]:
    """Yield the bytes that a table takes in a .mat file, piece by piece."""
    yield 4 * MAT_HEADER_BYTES * len(batches.schema)  # ample for their names and headers
    for column in chain.from_iterable(batch.columns for batch in batches):
        if column.type == pa.string():
            words = np.ceil(pc.binary_length(column).to_numpy() / 8)
            yield int(np.sum(MAT_HEADER_BYTES + 8 * words))
        else:
            yield column.to_numpy(zero_copy_only=False).nbytes


def _refuse_too_large(name: str, sizes: Iterable[int]) -> None:
    if any(size >= MAT_VARIABLE_BYTES for size in accumulate(sizes)):
        raise ScenarioError(
            f"{name} would pass the 2 GB that a .mat file allows a variable. Export to csv, or "
            "read the run's Parquet files with MATLAB's parquetDatastore"
        )


def _write_mat(run: StoredRun, file: Path) -> list[str]:
    from scipy.io import savemat

    for table in TABLES:
        _refuse_too_large(f"the table {table}", _mat_sizes(_mat_batches(run, table)))
    variables: dict[str, object] = {}
    notes = []
    for table in TABLES:
        stored, used, fields = _mat_batches(run, table).read_all(), set[str](), {}
        for header in stored.column_names:
            name = _unused(re.sub("[^A-Za-z0-9]+", "_", header)[:59], used)
            fields[name] = column = stored[header].to_numpy()
            if column.dtype == np.int64:  # MATLAB would round `win_cents / 100` to whole dollars
                fields[name] = column.astype(np.float64)
                if np.abs(column).max(initial=0) > 2**53:
                    notes.append(f"{table.title()}.{name} is rounded to about 16 digits")
        if stored.num_rows:
            variables[table.title()] = fields
    if level := run.asked_reserve:
        by_case = [reserve(run, case)[0][level] for case in run.replications]
        dollars, low, high = np.array(by_case).T / 100
        variables["Reserve"] = {"level": level, "dollars": dollars, "low": low, "high": high}
    taken = {name.casefold() for name in variables}
    for name, suffix, _, dollars in _matrices(run):
        _refuse_too_large(f"the matrix {name}", [2 * MAT_HEADER_BYTES, dollars.nbytes])
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        camel = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", plain))
        variable = camel if camel[:1].isalpha() else f"Group{camel}"
        variables[_unused(variable[:45] + suffix, taken)] = dollars
    with file.open("wb") as out, long_work("variables written", len(variables)) as advance:
        for name, value in variables.items():
            savemat(
                out, {name: value}, oned_as="column", do_compression=True, long_field_names=True
            )
            advance(1)
    return notes


def export(
    run: StoredRun, request: ExportOptions, watcher: Watcher
) -> tuple[list[Path], list[str]]:
    """Write the export, and return its files and any notes on them."""
    if (ending := request.to.lower()) not in FORMATS:
        raise ScenarioError(f"cannot export to {request.to!r}; choose from {', '.join(FORMATS)}")
    if request.summary_only and ending not in ("csv", "xlsx"):
        cause = f"an export to {ending} has no summary"
        raise ScenarioError(f"{mention('summary_only', True)} goes with csv or xlsx: {cause}")
    folder = run.path / EXPORT if request.out is None else Path(request.out)
    advice = f"Choose another {mention('out')}, or add {mention('overwrite', True)} to replace it"
    if ending == "records":
        from casino.answers.export_records import export_records  # it loads pandas

        return export_records(run, request, folder, advice, watcher)
    names = (
        _csv_names(run, request.summary_only) if ending == "csv" else [file_name(run.scenario.name)]
    )
    taken = set(DEVICES)
    files = [folder / f"{_unused(name, taken)}.{ending}" for name in names]
    with writing_outputs(files, request.overwrite, run=run.path, advice=advice) as outputs:
        is_whole_workbook = ending == "xlsx" and not request.summary_only
        if is_whole_workbook and (rows := _rows_in(run, *TABLES)) >= SLOW_WORKBOOK_ROWS:
            watcher.note(
                f"a workbook of {rows:,} stored rows is slow to write. "
                f"{mention('summary_only', True)} leaves them out, and csv is far quicker"
            )
        notes = _write(run, ending, request.summary_only, files, outputs)
    if not request.summary_only and not any(shard.logged for shard in run.shards):
        notes.append(
            f"no replication was logged, so there are no matrices; see `{command_name('replay')}`"
        )
    return files, notes

"""Writes a run's matrices and summaries as CSV, a workbook or a MATLAB file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, count
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.rounds import Day
from casino.analysis.summary import summarise
from casino.core.errors import ScenarioError
from casino.core.names import file_name
from casino.store.files import refuse_open
from casino.store.reading import Run
from casino.store.spreadsheets import Cell, Worksheet, write_csv, write_workbook
from casino.store.tables import Labels

TABLES = ("runs", "players", "hours")
# Windows takes a file with such a name for a device, whatever its ending.
DEVICES = {
    "con",
    "prn",
    "aux",
    "nul",
    *(f"{port}{n}" for port in ("com", "lpt") for n in range(10)),
}
MAT_VARIABLE_BYTES = 2**31  # before compression
MAT_HEADER_BYTES = 56  # of each array, and so of each text in a column
Written = tuple[list[Path], list[str]]  # files, and notes


class Matrix(NamedTuple):
    name: str
    suffix: str  # tells cases apart
    headers: list[str]
    dollars: NDArray[np.float64]  # by round


def _matrices(run: Run) -> Iterator[Matrix]:
    """Those of each case's first logged replication."""
    for at, case in enumerate(run.replications):
        if logged := run.logged(case):
            day, suffix = Day(run, case, logged[0]), f"_case{case}" if at else ""
            yield Matrix(
                "house_earnings", suffix, ["house_earnings"], day.house_earnings()[:, None] / 100
            )
            for group in day.case.groups:
                players, cents = day.balances(group)
                yield Matrix(group.name, suffix, [f"player {n}" for n in players], cents / 100)


def _summary(run: Run) -> Worksheet:
    headers = (
        "case settings replications game wagers handle win win_low win_high "
        "expected_win expected_win_low expected_win_high theoretical_win"
    )
    rows: list[list[Cell]] = []
    for case in run.replications:
        summary = summarise(run, case)
        for name, game in (*summary.games.items(), ("all games", summary.total)):
            dollars = [cents / 100 for cents in (game.handle, *game.win, *game.expected, game.theo)]
            rows.append(
                [
                    case,
                    summary.case.settings_text,
                    summary.replications,
                    name,
                    game.wagers,
                    *dollars,
                ]
            )
    return Worksheet("summary", headers.split(), rows)


def _columns(run: Run, table: str) -> Iterator[list[NDArray[np.generic]]]:
    for case in run.replications:
        for block in run.scan(table, " ".join(run.schema(table).names), case):
            yield [c.map(str, object) if isinstance(c, Labels) else c for c in block.values()]


def _sheets(run: Run) -> Iterator[Worksheet]:
    yield _summary(run)
    has_records = any(case.processes for case in run.scenario.cases)
    for table in (*TABLES, *["records"] * has_records):
        blocks = (
            zip(*(column.tolist() for column in block), strict=True)
            for block in _columns(run, table)
        )
        yield Worksheet(table, run.schema(table).names, chain.from_iterable(blocks))
    for name, suffix, headers, dollars in _matrices(run):
        rows = ([round_, *row.tolist()] for round_, row in enumerate(dollars))
        yield Worksheet(file_name(name) + suffix, ["round", *headers], rows)


def _unused(name: str, taken: set[str]) -> str:
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    free = next(each for each in names if each.casefold() not in taken)
    taken.add(free.casefold())
    return free


def _one_file(run: Run, folder: Path, suffix: str) -> Path:
    return folder / (_unused(file_name(run.scenario.name), set(DEVICES)) + suffix)


def _to_csv(run: Run, folder: Path) -> Written:
    files, taken = [], set(DEVICES)
    for name, headers, rows in _sheets(run):
        files.append(folder / f"{_unused(name, taken)}.csv")
        write_csv(files[-1], chain([headers], rows))
    return files, []


def _to_xlsx(run: Run, folder: Path) -> Written:
    file = _one_file(run, folder, ".xlsx")
    return [file], write_workbook(file, _sheets(run))


def _mat_sizes(run: Run, table: str) -> Iterator[int]:
    """The bytes that a table takes in a .mat file, piece by piece."""
    names = run.schema(table).names
    yield 4 * MAT_HEADER_BYTES * len(names)  # ample for the columns' names and headers
    for case in run.replications:
        for block in run.scan(table, " ".join(names), case):
            for column in block.values():
                if isinstance(column, Labels):
                    texts = column.map(
                        lambda text: MAT_HEADER_BYTES + 8 * ceil(len(text.encode()) / 8)
                    )
                    yield int(texts.sum())
                else:
                    yield column.nbytes


def _refuse_too_large(name: str, sizes: Iterable[int]) -> None:
    if any(size >= MAT_VARIABLE_BYTES for size in accumulate(sizes)):
        raise ScenarioError(
            f"{name} would pass the 2 GB that a .mat file allows a variable. Export to csv, or "
            "read the run's Parquet files with MATLAB's parquetDatastore"
        )


def _to_mat(run: Run, folder: Path) -> Written:
    from scipy.io import savemat

    for table in TABLES:
        _refuse_too_large(f"the table {table}", _mat_sizes(run, table))
    variables: dict[str, object] = {}
    notes = []
    for table in TABLES:
        columns = map(np.concatenate, zip(*_columns(run, table), strict=True))
        if fields := dict(zip(run.schema(table).names, columns, strict=False)):
            variables[table.title()] = fields
        for name, column in fields.items():
            if column.dtype == np.int64:  # MATLAB would round `win_cents / 100` to whole dollars
                fields[name] = column.astype(np.float64)
                if np.abs(column).max() > 2**53:
                    notes.append(f"{table.title()}.{name} is rounded to about 16 digits")
    taken = {name.casefold() for name in variables}
    for name, suffix, _, dollars in _matrices(run):
        _refuse_too_large(f"the matrix {name}", [2 * MAT_HEADER_BYTES, dollars.nbytes])
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        camel = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", plain))
        variables[
            _unused((camel if camel[:1].isalpha() else f"Group{camel}")[:45] + suffix, taken)
        ] = dollars
    file = _one_file(run, folder, ".mat")
    savemat(file, variables, oned_as="column", do_compression=True, long_field_names=True)
    return [file], notes


FORMATS: dict[str, Callable[[Run, Path], Written]] = {
    "csv": _to_csv,
    "xlsx": _to_xlsx,
    "mat": _to_mat,
}


def export(run: Run, to: str, folder: Path) -> Written:
    if to.lower() not in FORMATS:
        raise ScenarioError(f"cannot export to {to!r}; choose from {', '.join(FORMATS)}")
    folder.mkdir(parents=True, exist_ok=True)
    # Files appear only once all are whole, so a failure leaves none that is cut short.
    with TemporaryDirectory(dir=folder, prefix=".") as drafts:
        files, notes = FORMATS[to.lower()](run, Path(drafts))
        refuse_open(folder / file.name for file in files)
        files = [file.replace(folder / file.name) for file in files]
    if not any(shard.logged for shard in run.shards):
        notes.append("no replication was logged, so there are no matrices; see `casino replay`")
    return files, notes

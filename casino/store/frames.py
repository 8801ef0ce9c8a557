"""Checks a pandas user's columns and filters, and gives the rows as Arrow batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.store.filters import Allowed, Filters
from casino.store.reading import StoredRun
from casino.store.tables import LOGGED_TABLES, SCHEMAS, Labels, first_hour

Wanted = ArrayLike | None  # in a column: one value, several, or any


def read_batches(
    run: StoredRun,
    table: str,
    columns: Sequence[str] | None,
    warm_up_ms: int,
    given: Mapping[str, Wanted],
) -> pa.RecordBatchReader:
    if table not in SCHEMAS:
        raise ScenarioError(f"unknown table {quote(table)}; {suggest(table, SCHEMAS)}")
    schema = run.schema(table)
    columns = [columns] if isinstance(columns, str) else columns
    for name in (*given, *(columns or ())):
        if name not in schema.names:
            raise ScenarioError(
                f"{table} has no column {quote(name)}; {suggest(name, schema.names)}"
            )
    filters = _filters(run, table, warm_up_ms, given)
    for part in run.parts(table, filters):
        run.verified(part)  # now, not after some batches have been handed out
    names = schema.names if columns is None else list(columns)
    read = list(dict.fromkeys(names)) or ["case"]  # with no columns, the rows are still counted
    batches = (
        pa.record_batch({name: _arrow(block[name]) for name in read}).select(names)
        for block in run.read(table, read, filters)
    )
    shown = pa.schema([(name, schema.field(name).type) for name in names])
    return pa.RecordBatchReader.from_batches(shown, batches)


def _arrow(column: NDArray[np.generic] | Labels) -> pa.Array:
    if isinstance(column, Labels):
        return pa.array(column.names, pa.string()).take(column.codes)
    return pa.array(column, from_pandas=True)  # NaN becomes null


def _filters(run: StoredRun, table: str, warm_up_ms: int, given: Mapping[str, Wanted]) -> Filters:
    wanted = {name: np.ravel(value).tolist() for name, value in given.items() if value is not None}
    _resolve(run, table, wanted)
    filters: dict[str, Allowed] = {}
    for name, values in wanted.items():
        try:
            typed = pa.array(values).cast(SCHEMAS[table].field(name).type)
        except pa.ArrowException:
            raise ScenarioError(f"the column {name} cannot hold {given[name]!r}") from None
        filters[name] = frozenset(typed.drop_null().to_pylist())
    if warm_up_ms:
        name, first = _after_warm_up(table, warm_up_ms)
        if name in filters:
            filters[name] = frozenset(at for at in map(int, filters[name]) if at >= first)
        else:
            filters[name] = range(first, UNLIMITED)
    return filters


def _after_warm_up(table: str, warm_up_ms: int) -> tuple[str, int]:
    """The table's column of time, and the first value of it that counts."""
    if table == "hours":
        return "hour", first_hour(warm_up_ms)
    if table == "players":
        return "arrived_ms", warm_up_ms
    # A wager that settles as the warm-up ends was played within it.
    return "time_ms", warm_up_ms + (table in ("wagers", "rounds"))


def _resolve(run: StoredRun, table: str, wanted: dict[str, list[Any]]) -> None:
    """Spell names as the log does, and refuse a filter that could only give an empty answer."""
    for case in wanted.get("case", ()):
        run.require(case)
    case = next(iter(wanted.get("case", ())), run.shards[0].case)
    for replication in wanted.get("replication", ()):
        run.require(case, replication, logged=table in LOGGED_TABLES)
    for column in wanted.keys() & {"group", "game", "table"}:
        known: dict[str, set[str]] = defaultdict(set, {"": {""}})
        for each in run.scenario.cases:
            names = {
                "group": [group.name for group in each.groups],
                "game": each.games,
                "table": each.tables,
            }
            for name in names[column]:
                known[fold(name)].add(name)
            for pit in each.pits if column == "table" else ():
                known[fold(pit.name)].update(pit.labels)
        for name in map(str, wanted[column]):
            if fold(name) not in known:
                raise ScenarioError(
                    f"unknown {column} {quote(name)}; {suggest(name, filter(None, known))}"
                )
        wanted[column] = sorted(
            {label for name in wanted[column] for label in known[fold(str(name))]}
        )

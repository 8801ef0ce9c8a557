"""Checks a pandas user's columns and filters, and gives the rows as Arrow batches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.store.derived import DerivedColumn, derived_columns, swept_number
from casino.store.filters import Allowed, passing
from casino.store.reading import StoredRun
from casino.store.tables import LOGGED_TABLES, SCHEMAS, Labels, block_rows, first_hour


def read_batches(
    run: StoredRun,
    table: str,
    columns: Sequence[str] | None,
    warm_up_ms: int,
    given: Mapping[str, Any],
) -> pa.RecordBatchReader:
    """Return the rows that pass the given filters. Raise ScenarioError at once for a bad name."""
    if table not in SCHEMAS:
        raise ScenarioError(f"unknown table {quote(table)}; {suggest(table, SCHEMAS)}")
    derived = derived_columns(run.scenario, table)
    types = {field.name: field.type for field in run.schema(table)}
    types |= {name: column.type for name, column in derived.items()}
    if columns is None:
        columns = [name for name in types if name not in derived or derived[name].is_usual]
    names = [columns] if isinstance(columns, str) else list(columns)
    for name in (*given, *names):
        if name not in types:
            raise ScenarioError(f"{table} has no column {quote(name)}; {suggest(name, types)}")
    wanted = {name: np.ravel(value).tolist() for name, value in given.items() if value is not None}
    _resolve_names(run, table, wanted)
    used = {name: column for name, column in derived.items() if name in (*names, *wanted)}
    for name in wanted.keys() & used.keys():
        wanted[name] = [_known_value(name, used[name], value) for value in wanted[name]]
    filters = {name: _allowed(name, types[name], values) for name, values in wanted.items()}
    later = {name: filters.pop(name) for name in used if name in filters}
    if warm_up_ms:
        _skip_warm_up(filters, table, warm_up_ms)
    for part in run.parts(table, filters):
        run.verified(part)  # now, not after some batches have been handed out
    sources = [source for column in used.values() for source in column.sources]
    stored = [name for name in dict.fromkeys(["case", *names, *sources]) if name not in used]

    def batches() -> Iterator[pa.RecordBatch]:
        for block in run.read(table, stored, filters):
            case = run.scenario.cases[block["case"][0]]  # a block has only one
            block = passing(block | {name: used[name].make(case, block) for name in used}, later)
            if block_rows(block):
                # With no columns, the rows are still counted.
                arrays = {name: _arrow(block[name]) for name in names or ["case"]}
                yield pa.record_batch(arrays).select(names)

    schema = pa.schema([(name, types[name]) for name in names])
    return pa.RecordBatchReader.from_batches(schema, batches())


def _arrow(column: NDArray[np.generic] | Labels) -> pa.Array:
    if isinstance(column, Labels):
        return pa.array(list(column.names), pa.string()).take(column.codes)
    return pa.array(column, from_pandas=True)  # NaN becomes null


def _known_value(name: str, column: DerivedColumn, value: object) -> object:
    """Return a filter's value as the column has it. Raise ScenarioError if no row can have it."""
    if not column.known:
        return value
    if column.type == pa.string():
        value = str(value)
    elif isinstance(value, str | Fraction):
        with suppress(ValueError):
            value = float(swept_number(str(value)))
    if value not in column.known:
        hint = suggest(str(value), sorted(map(str, column.known)))
        raise ScenarioError(f"no row has the {name} {quote(str(value))}; {hint}")
    return value


def _allowed(name: str, column_type: pa.DataType, values: list[Any]) -> Allowed:
    try:
        return frozenset(pa.array(values).cast(column_type).drop_null().to_pylist())
    except pa.ArrowException:
        shown = values[0] if len(values) == 1 else values
        raise ScenarioError(f"the column {name} cannot hold {shown!r}") from None


def _skip_warm_up(filters: dict[str, Allowed], table: str, warm_up_ms: int) -> None:
    """Narrow the filter on the table's column of time to what comes after the warm-up."""
    if table == "hours":
        name, first = "hour", first_hour(warm_up_ms)
    elif table == "players":
        name, first = "arrived_ms", warm_up_ms
    elif table in ("wagers", "rounds"):
        name, first = "time_ms", warm_up_ms + 1  # what settles as it ends was played within it
    else:
        name, first = "time_ms", warm_up_ms
    if name in filters:
        filters[name] = frozenset(at for at in map(int, filters[name]) if at >= first)
    else:
        filters[name] = range(first, UNLIMITED)


def _resolve_names(run: StoredRun, table: str, wanted: dict[str, list[Any]]) -> None:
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
            if column == "table":
                for pit in each.pits:
                    known[fold(pit.name)].update(pit.labels)
        for name in map(str, wanted[column]):
            if fold(name) not in known:
                raise ScenarioError(
                    f"unknown {column} {quote(name)}; {suggest(name, filter(None, known))}"
                )
        wanted[column] = sorted(
            {label for name in wanted[column] for label in known[fold(str(name))]}
        )

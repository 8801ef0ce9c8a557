"""Reads a table with its filters pushed down to the parts and row groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.store.reading import StoredRun
from casino.store.tables import SCHEMAS, first_hour


def scanner(
    run: StoredRun,
    table: str,
    columns: Sequence[str] | None,
    warm_up_ms: int,
    filters: Mapping[str, Any],
) -> ds.Scanner:
    if table not in SCHEMAS:
        raise ScenarioError(f"unknown table {quote(table)}; {suggest(table, SCHEMAS)}")
    schema = SCHEMAS[table]
    columns = [columns] if isinstance(columns, str) else columns
    for name in (*filters, *(columns or ())):
        if name not in schema.names:
            raise ScenarioError(
                f"{table} has no column {quote(name)}; {suggest(name, schema.names)}"
            )
    wanted = {
        name: np.ravel(value).tolist() for name, value in filters.items() if value is not None
    }
    _resolve(run, table, wanted)
    condition = ds.scalar(True)
    for name, allowed in wanted.items():
        try:
            condition &= ds.field(name).isin(pa.array(allowed).cast(schema.field(name).type))
        except pa.ArrowException:
            raise ScenarioError(f"the column {name} cannot hold {filters[name]!r}") from None
    if warm_up_ms and table == "hours":
        condition &= ds.field("hour") >= first_hour(warm_up_ms)
    elif warm_up_ms and table == "players":
        condition &= ds.field("arrived_ms") >= warm_up_ms
    elif warm_up_ms:  # a wager that settles as the warm-up ends was played within it
        condition &= ds.field("time_ms") >= warm_up_ms + (table == "wagers")
    days = [int(day) for day in wanted.get("replication", ())]
    parts = [
        str(run.verified(part))
        for part in run.parts(table, None, range(min(days), max(days) + 1) if days else None)
        if "case" not in wanted or run.shards[part.shard].case in map(int, wanted["case"])
    ]
    dataset = ds.dataset(parts, schema, "parquet")
    return dataset.scanner(
        columns and list(columns), condition, batch_readahead=1, fragment_readahead=1
    )


def _resolve(run: StoredRun, table: str, wanted: dict[str, list[Any]]) -> None:
    """Spell names as the log does, and refuse a filter that could only give an empty answer."""
    for case in wanted.get("case", ()):
        run.require(case)
    case = next(iter(wanted.get("case", ())), run.shards[0].case)
    for replication in wanted.get("replication", ()):
        run.require(case, replication, logged=table in ("wagers", "events"))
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

"""Reads a shard's rows a few replications at a time, and says where a fault lies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from casino.auditing.scratch import Scratch
from casino.core.errors import RunError
from casino.core.long_work import Advance
from casino.store.manifest import Part, Shard
from casino.store.reading import StoredRun
from casino.store.tables import SCHEMAS, Block, block_rows, row_tuples, select

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Figures = dict[str, NDArray[Any]]  # by column
# Which rows fail, and what to say of one of them.
Check = tuple[Flags, Callable[[int], str]]
FLOAT_SUMS = ("theo_cents", "expected_cents", "expected_rebate_cents")
# Up to this many missing rows, the first can be named. A wild number must not use up the disk.
MOST_MISSING = 1_000_000


@dataclass(frozen=True)
class Rows:
    """A block, and where it came from."""

    block: Block
    file: Path
    first: int
    skipped: frozenset[str]  # the columns that `equal` and `between` let pass

    def __getitem__(self, column: str) -> Any:
        return self.block[column]

    def __len__(self) -> int:
        return block_rows(self.block)

    def cut(self, start: int, stop: int) -> Rows:
        return replace(self, block=select(self.block, slice(start, stop)), first=self.first + start)

    def only(self, kept: Flags) -> Rows:
        """Return these rows alone. They keep their numbers in the file."""
        if kept.all():
            return replace(self, block=dict(self.block))
        numbers = self.block.get("row", self.first + np.arange(len(self)))
        return replace(self, block=select(self.block | {"row": numbers}, kept))

    def each(self, columns: str, **more: Ints) -> Iterator[tuple[Row, tuple[Any, ...]]]:
        """Yield each row with its cells in these columns, which `more` adds to or replaces."""
        rows = map(Row, repeat(self), range(len(self)))
        return zip(rows, row_tuples([self.block | more], columns), strict=True)

    def numbered(self, column: str, numbers: Mapping[str, int]) -> Ints:
        """Return a text column as numbers, with -1 for a text that has none."""
        return self[column].map(lambda text: numbers.get(text, -1))

    def says(self, column: str, *texts: str) -> Flags:
        return self[column].map(lambda text: text in texts, bool)

    def equal(self, column: str, expected: NDArray[Any], source: str) -> Check:
        found = self[column]
        agrees = agree(column, found, expected, self.block.get("handle_cents", 0))
        agrees |= column in self.skipped
        return ~agrees, lambda row: f"{column} is {found[row]}, but {source} {expected[row]}"

    def between(self, column: str, least: NDArray[Any], most: NDArray[Any], source: str) -> Check:
        found = self[column]
        is_wrong, _ = self.equal(column, np.clip(found, least, most), source)

        def fault(row: int) -> str:
            return f"{column} is {found[row]}, but {source} {allows(least[row], most[row])}"

        return is_wrong, fault

    def require(self, *checks: Check) -> None:
        """Raise RunError for the first row that fails any check."""
        failures = [(int(bad.argmax()), at) for at, (bad, _) in enumerate(checks) if bad.any()]
        if failures:
            row, at = min(failures)
            raise self.fault(row, checks[at][1](row))

    def fault(self, row: int, fault: str) -> RunError:
        keys = ("case", "replication", "player", "round", "hour")
        who = ", ".join(f"{key} {self[key][row]}" for key in keys if key in self.block)
        number = self["row"][row] if "row" in self.block else self.first + row
        return RunError(f"{self.file}, row {number} ({who}): {fault}")


@dataclass(slots=True)
class Row:
    rows: Rows
    at: int

    def text(self, column: str) -> str:
        text: str = self.rows[column].at(self.at)
        return text

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise self.rows.fault(self.at, fault)


def zeros(columns: Iterable[str], size: int, scratch: Scratch | None = None) -> Figures:
    """Return empty sums for these columns. Give a scratch if they grow with the replication."""
    kinds = [(name, float if name in FLOAT_SUMS else np.int64) for name in columns]
    sums = scratch.zeros(size, kinds) if scratch else np.zeros(size, kinds)
    return {name: sums[name] for name, _ in kinds}


def agree(column: str, found: NDArray[Any], expected: NDArray[Any], handle: Ints | int) -> Flags:
    if column in (*FLOAT_SUMS, "comps_cents"):  # floats that were added up in another order
        return np.abs(found - expected) <= 0.01 + 1e-9 * (handle + np.abs(expected))
    if found.dtype == float:
        return np.isclose(found, expected, rtol=1e-12, atol=0, equal_nan=True)
    return found == expected


def allows(least: float, most: float) -> str:
    return f"gives {least}" if least == most else f"allows {least} to {most}"


def never(bad: Flags, fault: str) -> Check:
    return bad, lambda _: fault


class ShardFiles:
    def __init__(self, run: StoredRun, shard: Shard, parts: list[Part], advance: Advance) -> None:
        self.run, self.shard, self._parts, self._advance = run, shard, parts, advance
        # A table may be read more than once. Each pass goes on from where it stopped.
        self._passes: dict[tuple[str, str], tuple[Iterator[Rows], Rows | None]] = {}

    def skipped(self, table: str) -> frozenset[str]:
        """Return the columns that a migration has marked as missing or as since corrected."""
        corrected, names = self.run.corrected, SCHEMAS[table].names
        return frozenset(n for n in names if n in corrected or f"{table}.{n}" in corrected)

    def stored_rows(self, table: str) -> int:
        return sum(part.rows for part in self._parts if part.table == table)

    def read(self, table: str, purpose: str, replications: range) -> Iterator[Rows]:
        blocks, rows = self._passes.get((table, purpose), (self._blocks(table), None))
        while rows := rows or next(blocks, None):
            start, stop = rows["replication"].searchsorted([replications.start, replications.stop])
            wanted, rows = rows.cut(start, stop), rows.cut(stop, len(rows)) or None
            # Noted first, since a reader may stop before the end.
            self._passes[table, purpose] = blocks, rows
            if wanted:
                if not purpose:  # each row counts once, in its main pass
                    self._advance(len(wanted))
                yield wanted
            if rows:
                return

    def _blocks(self, table: str) -> Iterator[Rows]:
        shard, latest, skipped = self.shard, self.shard.first, self.skipped(table)
        for part in (part for part in self._parts if part.table == table):
            first = 0
            for block in self.run.part_blocks(part, self.run.schema(table).names, {}):
                for name in skipped:
                    block[name] = _without_gaps(block, SCHEMAS[table].field(name))
                rows = Rows(block, self.run.path / part.path, first, skipped)
                replication = rows["replication"]
                is_outside = (replication < shard.first) | (replication >= shard.replications.stop)
                is_outside |= rows["case"] != shard.case
                goes_back = np.diff(replication, prepend=latest) < 0
                rows.require(
                    never(is_outside, "it does not belong in this part"),
                    never(goes_back, "a replication is out of order"),
                )
                yield rows
                first, latest = first + len(rows), replication[-1]


def _without_gaps(block: Block, column: pa.Field) -> NDArray[Any]:
    """Return a skipped column with zeros for what is not known, so that arithmetic can go on."""
    kind = {pa.bool_(): np.bool_, pa.float64(): np.float64}.get(column.type, np.int64)
    return np.nan_to_num(block.get(column.name, np.zeros(block_rows(block)))).astype(kind)


@dataclass(frozen=True)
class Batch:
    """Replications that are checked together. Each is a `day`, counted from 0 within the batch."""

    files: ShardFiles
    replications: range
    scratch: Scratch = field(default_factory=Scratch)  # for whatever is by visit or by hour

    @property
    def days(self) -> int:
        return len(self.replications)

    def read(self, table: str, purpose: str = "") -> Iterator[Rows]:
        """Yield the batch's rows, with their `day`. A table can be read once for each purpose."""
        for rows in self.files.read(table, purpose, self.replications):
            rows.block["day"] = rows["replication"] - self.replications.start
            self.scratch.release()
            yield rows

    def skips(self, column: str, *tables: str) -> bool:
        """Return whether the column is skipped in any of the tables."""
        return any(column in self.files.skipped(table) for table in tables)

    def fault(self, table: str, day: int, fault: str) -> RunError:
        """Return the error for a fault that lies in no single row."""
        who = f"case {self.files.shard.case}, replication {self.replications[day]}"
        return RunError(f"{self.files.run.path / table} ({who}): {fault}")

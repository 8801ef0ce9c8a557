"""Reads a run's tables block by block, so that memory does not grow with the run."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from casino.core.errors import RunError, ScenarioError
from casino.scenario.loading import restore
from casino.scenario.model import Scenario
from casino.store.files import part_files
from casino.store.filters import Filters, may_hold, passing
from casino.store.manifest import FILE_NAME, Part, Shard, file_hash, read_manifest
from casino.store.migrations.columns import (
    migrated_schema,
    schemas_of,
    source_columns,
    with_new_columns,
)
from casino.store.migrations.manifest import migrated, old_rules
from casino.store.tables import SCHEMAS, Block, block_rows, from_arrow
from casino.wording.keywords import replay_call

BLOCK_ROWS = 131_072


class Run(ABC):
    """What reducers read: a scenario, and the rows that it gave."""

    shards: Sequence[Shard]
    # Why each column that is derived, or follows a corrected rule, is not checked.
    corrected: Mapping[str, str] = {}
    asked_reserve: float | None = None  # a level, to be given beside the usual ones

    @property
    @abstractmethod
    def scenario(self) -> Scenario: ...

    @abstractmethod
    def _blocks(self, table: str, columns: list[str], filters: Filters) -> Iterator[Block]:
        """Yield blocks of the filters' cases, in order, which hold at least the rows that pass."""

    def schema(self, table: str) -> pa.Schema:
        """Return the columns that this run has."""
        return SCHEMAS[table]

    @property
    def old_rules(self) -> list[str]:
        """Return a sentence for each corrected rule that the stored figures still follow."""
        return old_rules(self.corrected)

    def read(self, table: str, columns: Sequence[str], filters: Filters) -> Iterator[Block]:
        """Yield the rows that pass, in stored order. No block is empty."""
        # A shard has one case, so that column need not be read.
        by_row = {name: allowed for name, allowed in filters.items() if name != "case"}
        for block in self._blocks(table, list(dict.fromkeys([*columns, *by_row])), filters):
            if block_rows(block := passing(block, by_row)):
                yield block

    def scan(self, table: str, columns: str, case: int, **within: int | range) -> Iterator[Block]:
        """Yield the case's rows in stored order, if each column in `within` has such a value."""
        spans = {
            name: span if isinstance(span, range) else range(span, span + 1)
            for name, span in {"case": case, **within}.items()
        }
        return self.read(table, columns.split(), spans)

    def column(
        self, table: str, name: str, case: int, **within: int | range
    ) -> Iterator[NDArray[np.int64]]:
        """Yield a column of whole numbers, a block at a time."""
        return (block[name] for block in self.scan(table, name, case, **within))

    @cached_property
    def replications(self) -> dict[int, int]:
        """Return how many replications each case holds here. A replay holds one, of one case."""
        counts: dict[int, int] = defaultdict(int)
        for shard in self.shards:
            counts[shard.case] += shard.size
        return dict(counts)

    def require(self, case: int, replication: int | None = None, logged: bool = False) -> None:
        shards = [shard for shard in self.shards if shard.case == case]
        if not shards:
            cases = list(self.replications)
            raise ScenarioError(f"this run has no case {case}; it has {cases[0]} to {cases[-1]}")
        if replication is None:
            return
        shard = next((s for s in shards if s.first <= replication < s.first + s.size), None)
        if not shard:
            held = f"{shards[0].first} to {shards[-1].replications[-1]}"
            raise ScenarioError(f"this run has no replication {replication}; it has {held}")
        if logged and not shard.logged:
            again = replay_call(case, replication)
            raise ScenarioError(
                f"replication {replication} of case {case} was not logged. To get its log: {again}"
            )

    def held(self, case: int) -> range:
        """Return the case's replications that this run holds."""
        first = next(shard.first for shard in self.shards if shard.case == case)
        return range(first, first + self.replications[case])

    def logged(self, case: int) -> range:
        """Return the replications that have a log, which are the first of those held."""
        return self.held(case)[: sum(s.size for s in self.shards if s.case == case and s.logged)]


class RunInMemory(Run):
    """A run that keeps an engine's rows in memory, in place of a folder."""

    def __init__(self, scenario: Scenario, shard: Shard) -> None:
        self._scenario, self.shards = scenario, [shard]
        self._tables: dict[str, list[Block]] = {table: [] for table in SCHEMAS}

    @property
    def scenario(self) -> Scenario:
        return self._scenario

    def add(self, table: str, block: Block) -> None:
        self._tables[table].append(block)

    def _blocks(self, table: str, columns: list[str], filters: Filters) -> Iterator[Block]:
        return ({name: block[name] for name in columns} for block in self._tables[table])


class StoredRun(Run):
    """A complete run folder. Each part is checked against its hash before it is read.

    A run that was given several workers has `spare_cores`, and reads ahead in its large tables.
    """

    def __init__(
        self, path: Path, scenario: Scenario | None = None, spare_cores: bool = False
    ) -> None:
        manifest = read_manifest(path)
        if not manifest.complete:
            raise IncompleteRun(
                f"the run in {path} is incomplete: it is still going, or it was stopped. "
                f"To finish it: {manifest.resume_command(path)}"
            )
        self.manifest, as_migrated = migrated(manifest, path)
        self.path, self.shards, self.corrected = path, manifest.shards, self.manifest.corrected
        self._known, self._spare_cores = as_migrated or scenario, spare_cores
        self.asked_reserve = manifest.reserve
        self._verified: set[Part] = set()

    @cached_property
    def scenario(self) -> Scenario:
        return self._known or restore(self.manifest.stored_scenario, str(self.path / FILE_NAME))

    def schema(self, table: str) -> pa.Schema:
        return migrated_schema(table, self.manifest)

    def stored_schema(self, table: str) -> pa.Schema:
        """Return the columns that the table's files have, or would have if there were any."""
        return schemas_of(self.manifest.format_version).get(table, SCHEMAS[table])

    def check_files(self, sizes: bool = True) -> None:
        """Raise RunError unless every part is there, and nothing else is. This check is quick."""
        for part in self.manifest.parts:
            file = self.path / part.path
            if not file.is_file():
                raise self._damaged(part.path, "is missing")
            if sizes and file.stat().st_size != part.bytes:
                self.verified(part)
        listed = {self.path / part.path for part in self.manifest.parts}
        for table in SCHEMAS:
            if strays := part_files(self.path / table) - listed:
                raise RunError(
                    f"{min(strays)} is not a part of this run, and would be counted; move it out"
                )

    def verified(self, part: Part) -> Path:
        file = self.path / part.path
        if part not in self._verified and file_hash(file) != part.sha256:
            raise self._damaged(part.path, "is damaged: its hash differs from the manifest's")
        self._verified.add(part)
        return file

    def _damaged(self, part: str, fault: str) -> RunError:
        again = self.manifest.resume_command(self.path)
        return RunError(f"{self.path / part} {fault}. To play that part again: {again}")

    def parts(self, table: str, filters: Filters) -> Iterator[Part]:
        cases, replications = filters.get("case"), filters.get("replication")
        for part in self.manifest.parts:
            if part.table == table and part.shard >= 0:
                case, first, size, *_ = self.shards[part.shard]
                if may_hold(cases, case, case) and may_hold(replications, first, first + size - 1):
                    yield part

    def _blocks(self, table: str, columns: list[str], filters: Filters) -> Iterator[Block]:
        parts = list(self.parts(table, filters))
        blocks = (block for part in parts for block in self.part_blocks(part, columns, filters))
        is_worth_a_thread = self._spare_cores and sum(part.rows for part in parts) > BLOCK_ROWS
        return _read_ahead(blocks) if is_worth_a_thread else blocks

    def part_blocks(self, part: Part, columns: list[str], spans: Filters) -> Iterator[Block]:
        """Yield all the rows of each row group in which some row could pass."""
        stored = self.stored_schema(part.table).names
        if set(columns) <= set(stored):
            yield from file_blocks(self.verified(part), columns, spans)
            return
        sources = source_columns(part.table, self.manifest.format_version)
        read = [name for name in stored if name in columns or name in sources]
        case = self.scenario.cases[self.shards[part.shard].case]
        for block in file_blocks(self.verified(part), read, spans):
            hours = self._expected_hours(part.shard)
            block = with_new_columns(part.table, block, self.manifest, case, hours)
            yield {name: block[name] for name in columns}

    def _expected_hours(self, shard: int) -> Iterator[Block]:
        for part in self.manifest.parts:
            if part.shard == shard and part.table == "hours":
                yield from self.part_blocks(part, ["replication", "expected_cents"], {})


def _read_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Yield the blocks, and read each one in a thread while the one before is in use."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = reader.submit(next, blocks, None)
            yield block


def file_blocks(path: Path, columns: list[str], spans: Filters) -> Iterator[Block]:
    """Yield these columns of a part, from each row group in which some row could pass."""
    texts = [name for name in columns if SCHEMAS[path.parent.name].field(name).type == pa.string()]
    with pq.ParquetFile(path, read_dictionary=texts, pre_buffer=False) as file:
        names = file.schema_arrow.names  # `file.schema` would hold the footer in a cycle
        if missing := set(columns) - set(names):
            raise RunError(f"{path} lacks the column {min(missing)}")
        spanned = {names.index(name): span for name, span in spans.items() if name in names}
        for group in range(file.num_row_groups):
            about = file.metadata.row_group(group)
            ranges = ((span, about.column(at).statistics) for at, span in spanned.items())
            if all(held is None or may_hold(span, held.min, held.max) for span, held in ranges):
                for batch in file.iter_batches(BLOCK_ROWS, [group], columns, use_threads=False):
                    yield from_arrow(batch)


def open_run(path: Path) -> StoredRun:
    run = StoredRun(path)
    run.check_files()
    return run


class IncompleteRun(ScenarioError):
    """The run is still going, or was stopped."""

"""Reads a run's tables block by block, so that memory does not grow with the run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from casino.core.errors import RunError, ScenarioError
from casino.scenario.loading import restore
from casino.scenario.model import Scenario
from casino.store.manifest import FILE_NAME, Part, Shard, file_hash, read_manifest
from casino.store.tables import SCHEMAS, Block, block_rows, from_arrow, select

BLOCK_ROWS = 131_072


class Run(ABC):
    """What reducers read: a scenario, and the rows that it gave."""

    shards: Sequence[Shard]

    @property
    @abstractmethod
    def scenario(self) -> Scenario: ...

    @abstractmethod
    def _blocks(
        self, table: str, columns: list[str], case: int | None, replication: int | None
    ) -> Iterator[Block]:
        """Blocks of the case, in order, which hold at least the replication's rows."""

    def scan(
        self, table: str, columns: str, case: int | None = None, replication: int | None = None
    ) -> Iterator[Block]:
        """Blocks of the named columns, in stored order. No block is empty or spans two cases."""
        names = list(
            dict.fromkeys([*columns.split(), *["replication"] * (replication is not None)])
        )
        for block in self._blocks(table, names, case, replication):
            if (
                replication is not None
                and not (wanted := block["replication"] == replication).all()
            ):
                block = select(block, wanted)
            if block_rows(block):
                yield block

    @cached_property
    def replications(self) -> dict[int, int]:
        """How many replications each case holds here. A replay holds one, of one case."""
        counts: dict[int, int] = defaultdict(int)
        for shard in self.shards:
            counts[shard.case] += shard.size
        return dict(counts)

    def first_logged(self, case: int) -> int | None:
        return next((s.first for s in self.shards if s.case == case and s.logged), None)


class RunInMemory(Run):
    """Takes an engine's rows in place of a folder."""

    def __init__(self, scenario: Scenario, shard: Shard) -> None:
        self._scenario, self.shards = scenario, [shard]
        self._tables: dict[str, list[Block]] = {table: [] for table in SCHEMAS}

    @property
    def scenario(self) -> Scenario:
        return self._scenario

    def add(self, table: str, block: Block) -> None:
        self._tables[table].append(block)

    def _blocks(
        self, table: str, columns: list[str], case: int | None, replication: int | None
    ) -> Iterator[Block]:
        return ({name: block[name] for name in columns} for block in self._tables[table])


class StoredRun(Run):
    """A complete run folder. Each part is checked against its hash before it is read."""

    def __init__(self, path: Path, scenario: Scenario | None = None) -> None:
        self.path, self.manifest, self._scenario = path, read_manifest(path), scenario
        self.shards = self.manifest.shards
        self._verified: set[Part] = set()
        if not self.manifest.complete:
            raise IncompleteRun(
                f"the run in {path} is incomplete: it is still going, or it was stopped. To finish "
                f"it, repeat its command with --resume. Its command was: {self.manifest.command}"
            )

    @property
    def scenario(self) -> Scenario:
        if self._scenario is None:
            self._scenario = restore(self.manifest.stored_scenario, str(self.path / FILE_NAME))
        return self._scenario

    def check_files(self, sizes: bool = True) -> None:
        """The quick checks: every part is there, and nothing else is."""
        for part in self.manifest.parts:
            file = self.path / part.path
            if not file.is_file():
                raise self._damaged(part.path, "is missing")
            if sizes and file.stat().st_size != part.bytes:
                self.verified(part)
        listed = {self.path / part.path for part in self.manifest.parts}
        for table in SCHEMAS:
            for file in set((self.path / table).glob("*.parquet")) - listed:
                raise RunError(
                    f"{file} is not a part of this run, and would be counted; move it out"
                )

    def verified(self, part: Part) -> Path:
        file = self.path / part.path
        if part not in self._verified and file_hash(file) != part.sha256:
            raise self._damaged(part.path, "is damaged: its hash differs from the manifest's")
        self._verified.add(part)
        return file

    def _damaged(self, part: str, fault: str) -> RunError:
        return RunError(
            f"{self.path / part} {fault}. To play that part again, repeat the run's command with "
            f"--resume. Its command was: {self.manifest.command}"
        )

    def parts(self, table: str, case: int | None, replication: int | None) -> Iterator[Part]:
        for part in self.manifest.parts:
            if part.table == table and part.shard >= 0:
                shard = self.shards[part.shard]
                in_shard = replication is None or int(replication) in shard.replications
                if in_shard and case in (None, shard.case):
                    yield part

    def _blocks(
        self, table: str, columns: list[str], case: int | None, replication: int | None
    ) -> Iterator[Block]:
        for part in self.parts(table, case, replication):
            yield from self.part_blocks(part, columns, replication)

    def part_blocks(
        self, part: Part, columns: list[str], replication: int | None = None
    ) -> Iterator[Block]:
        texts = [name for name in columns if SCHEMAS[part.table].field(name).type == pa.string()]
        with pq.ParquetFile(self.verified(part), read_dictionary=texts, pre_buffer=False) as file:
            for group in range(file.num_row_groups):
                span = file.metadata.row_group(group).column(1).statistics
                if replication is None or span is None or span.min <= replication <= span.max:
                    for batch in file.iter_batches(BLOCK_ROWS, [group], columns, use_threads=False):
                        yield from_arrow(batch)


class IncompleteRun(ScenarioError):
    pass

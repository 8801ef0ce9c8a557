"""Writes one shard's rows as Parquet parts in a staging folder."""

from contextlib import suppress
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from casino.store.manifest import Part, file_hash, sync
from casino.store.tables import SCHEMAS, Block, block_rows, to_arrow, written_schema

PART_ROWS = 2_000_000


def parquet_writer(file: object, stored: pa.Schema, given: pa.Schema) -> pq.ParquetWriter:
    """Return a writer of batches with the schema `given`, which are read back as `stored`."""
    return pq.ParquetWriter(
        file,
        given,
        compression="lz4",  # read twice as fast as snappy or zstd, and written sooner than zstd
        # Numbers stay plain: fastparquet misreads deltas, and cannot read split bytes.
        use_dictionary=[f.name for f in stored if f.type == pa.string()],
        # Without statistics it takes whole numbers for floats, and from pages of version 2 it
        # then takes their bits for those of floats.
        write_statistics=[f.name for f in stored if f.type in (pa.int64(), pa.bool_())],
        data_page_version="1.0",
        write_batch_size=16_384,
        store_schema=False,
    )


class PartWriter:
    """The writer of one shard. After its `with` block, `parts` lists what was written."""

    def __init__(self, staging: Path, shard: int) -> None:
        self._staging, self._shard = staging, shard
        self._open: dict[str, tuple[str, pq.ParquetWriter, int]] = {}
        self.parts: list[Part] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            while self._open and not failure:
                self._close(next(iter(self._open)))
        finally:
            for _path, writer, _rows in self._open.values():
                with suppress(OSError):
                    writer.close()

    def add(self, table: str, block: Block) -> None:
        self.begin(table)
        path, writer, rows = self._open[table]
        writer.write_batch(to_arrow(table, block))
        self._open[table] = path, writer, rows + block_rows(block)
        if rows + block_rows(block) >= PART_ROWS:
            self._close(table)

    def begin(self, table: str) -> None:
        if table in self._open:
            return
        number = sum(part.table == table for part in self.parts)
        name = f"{self._shard:06d}-{number:06d}" if self._shard >= 0 else "empty"
        path = f"{table}/{name}.parquet"
        (self._staging / table).mkdir(parents=True, exist_ok=True)
        file = pa.OSFile(str(self._staging / path), "wb")
        writer = parquet_writer(file, SCHEMAS[table], written_schema(table))
        self._open[table] = path, writer, 0

    def _close(self, table: str) -> None:
        path, writer, rows = self._open.pop(table)
        writer.close()
        writer.where.close()
        file = self._staging / path
        sync(file, self._staging)
        self.parts.append(Part(path, self._shard, rows, file.stat().st_size, file_hash(file)))

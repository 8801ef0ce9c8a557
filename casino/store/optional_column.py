"""A run has `found_closed` in all of its parts or in none, even after it is resumed."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet as pq

from casino.store.manifest import Part, file_hash
from casino.store.tables import OPTIONAL_COLUMN, SCHEMAS


def has_optional_column(file: Path) -> bool:
    with pq.ParquetFile(file) as part:
        return OPTIONAL_COLUMN in part.schema_arrow.names


def lacks_optional_column(folder: Path, parts: Iterable[Part]) -> bool:
    """Going by the first part of `runs`, which every shard writes. With no parts, it does not."""
    first = next((part for part in parts if part.table == "runs"), None)
    return first is not None and not has_optional_column(folder / first.path)


def without_optional_column(staging: Path, part: Part) -> Part:
    """Rewrite a part that is yet to be published, to match those of the run that it joins."""
    schema = SCHEMAS[part.table]
    if OPTIONAL_COLUMN not in schema.names:
        return part
    schema = schema.remove(schema.get_field_index(OPTIONAL_COLUMN))
    file, draft = staging / part.path, staging / "draft"
    with pq.ParquetFile(file) as whole, draft.open("wb") as out:
        with pq.ParquetWriter(
            out, schema, compression="zstd", write_statistics=["case", "replication"]
        ) as writer:
            for batch in whole.iter_batches(columns=schema.names):
                writer.write_batch(batch)
        out.flush()
        os.fsync(out.fileno())
    draft.replace(file)
    return part._replace(bytes=file.stat().st_size, sha256=file_hash(file))

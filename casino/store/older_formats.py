"""A run keeps the format in which it began, even when a later release resumes it."""

from __future__ import annotations

import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from casino.store.manifest import Part, file_hash
from casino.store.parts import parquet_writer


def with_columns_of(schema: pa.Schema, staging: Path, part: Part) -> Part:
    """Rewrite a part that is yet to be published, to match those of the run that it joins."""
    file, draft = staging / part.path, staging / "draft"
    with pq.ParquetFile(file) as whole, draft.open("wb") as out:
        with parquet_writer(out, schema, schema) as writer:
            for batch in whole.iter_batches(columns=schema.names):
                writer.write_batch(batch)
        out.flush()
        os.fsync(out.fileno())
    draft.replace(file)
    return part._replace(bytes=file.stat().st_size, sha256=file_hash(file))

"""Collects the floor's rows as packed integers, and hands them on a block at a time."""

from __future__ import annotations

from struct import Struct
from typing import Any

import numpy as np

from casino.engines.rows import COLUMNS, Rows, labels_of

FLUSH_ROWS = 32_768
pack_wager = Struct(f"{len(COLUMNS['wagers'])}q").pack


class Journal:
    def __init__(self, rows: Rows, flush_rows: int = FLUSH_ROWS) -> None:
        self._rows, self.flush_rows = rows, flush_rows
        self._packers = {table: Struct(f"{len(names)}q") for table, names in COLUMNS.items()}
        # The ledger appends wagers to these itself, so they are emptied but never replaced.
        self.packed: dict[str, bytearray] = {table: bytearray() for table in COLUMNS}
        self.extras: dict[str, list[Any]] = {table: [] for table in COLUMNS}

    def add(self, table: str, *row: int, theo: float | None = None) -> None:
        packed, packer = self.packed[table], self._packers[table]
        packed += packer.pack(*row)
        if theo is not None:
            self.extras[table].append(theo)
        if len(packed) >= self.flush_rows * packer.size:
            self.flush(table)

    def flush(self, table: str) -> None:
        packed, extras = self.packed[table], self.extras[table]
        matrix = np.frombuffer(packed, np.int64).reshape(-1, len(COLUMNS[table])).T.copy()
        if table == "wagers":
            self._rows.add(table, matrix, outcome=labels_of(extras))
        else:
            self._rows.add(table, matrix, theo_cents=np.array(extras))
        packed.clear()
        extras.clear()

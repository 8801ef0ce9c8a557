"""What stands in for a `Log` in a kernel: columns of a fixed length, shared with Python."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from casino.core.compiled.intrinsics import load_word
from casino.core.compiled.numba_types import STAND_INS, fields_of
from casino.core.logs import Log, RowLog
from casino.core.records import inlined


class LogIsFull(Exception):
    pass


class CompiledLog(RowLog):
    cells: list[int]  # column after column
    words: Sequence[int]  # where a record keeps each column
    filled: list[int]  # one entry: the number of rows
    capacity: int

    def __init__(
        self, capacity: int, row_class: type | None = None, columns: Sequence[str] = ()
    ) -> None:
        """Make a log of such records or, if no class is given, of single integers."""
        self.words = [fields_of(row_class)[name].word for name in columns]
        # An odd length keeps columns from competing for the same lines of the processor's cache.
        self.capacity = capacity // 1024 * 1024 + 1024 + 8 * 37
        self._matrix = np.empty((len(columns) or 1, self.capacity), np.int64)
        vars(self).update(cells=self._matrix.ravel(), filled=np.zeros(1, np.int64))

    @inlined
    def append(self, number: int) -> None:
        # `take` reports a full log: an exception could not leave a function compiled apart.
        if self.filled[0] < self.capacity:
            self.cells[self.filled[0]] = number
            self.filled[0] += 1

    @inlined
    def write(self, row: object) -> None:
        cells, at, capacity = self.cells, self.filled[0], self.capacity
        if at < capacity:
            self.filled[0] += 1
            for word in self.words:
                cells[at] = load_word(row, word)
                at += capacity

    @inlined
    def rows(self) -> int:
        return self.filled[0]

    def take(self) -> NDArray[np.int64]:
        """Empty the log into a matrix, which is good until the kernel next runs."""
        rows, self.filled[0] = self.filled[0], 0
        if rows == self.capacity:
            raise LogIsFull
        return self._matrix[:, :rows]


STAND_INS[Log] = STAND_INS[RowLog] = CompiledLog

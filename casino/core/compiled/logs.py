"""What stands in for a `Log` in a kernel: columns of a fixed length, shared with Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from casino.core.compiled.numba_types import STAND_INS
from casino.core.logs import Log
from casino.core.records import inlined


class LogIsFull(Exception):
    pass


class CompiledLog(Log):
    cells: Sequence[int]  # column after column
    filled: list[int]  # one entry: the number of rows
    capacity: int

    def __init__(self, kinds: str, capacity: int) -> None:
        # An odd length keeps columns from competing for the same lines of the processor's cache.
        self.capacity = capacity // 1024 * 1024 + 1024 + 8 * 37
        self._matrix = np.empty((len(kinds), self.capacity), np.int64)
        vars(self).update(cells=self._matrix.ravel(), filled=np.zeros(1, np.int64))

    @inlined
    def write(self, row: tuple[float, ...]) -> None:
        # `take` reports a full log: an exception could not leave a function compiled apart.
        if self.filled[0] < self.capacity:
            _scatter(self.cells, self.filled[0], self.capacity, row)
            self.filled[0] += 1

    @inlined
    def rows(self) -> int:
        return self.filled[0]

    def take(self) -> NDArray[np.int64]:
        """The matrix is good until the kernel next runs."""
        rows, self.filled[0] = self.filled[0], 0
        if rows == self.capacity:
            raise LogIsFull
        return self._matrix[:, :rows]


STAND_INS[Log] = CompiledLog


@intrinsic
def _scatter(
    _context: object, cells: types.Type, first: types.Type, stride: types.Type, row: types.Type
) -> tuple[object, object]:
    """Store a row's values `stride` cells apart."""

    def generate(context: Any, builder: Any, _signature: object, values: Any) -> Any:
        pointer = builder.gep(builder.extract_value(values[0], 0), [values[1]])
        for kind, value in zip(row, cgutils.unpack_tuple(builder, values[3]), strict=True):
            if isinstance(kind, types.Float):
                builder.store(builder.bitcast(value, cgutils.intp_t), pointer)
            else:
                builder.store(context.cast(builder, value, kind, types.int64), pointer)
            pointer = builder.gep(pointer, [values[2]])
        return context.get_dummy_value()

    return types.none(cells, types.int64, types.int64, row), generate

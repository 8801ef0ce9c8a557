"""A log collects rows of numbers until an engine hands them on."""

from struct import Struct

import numpy as np
from numpy.typing import NDArray


class Log:
    """`kinds` has a letter for each column: q for an integer, and d for a float."""

    def __init__(self, kinds: str) -> None:
        self._row, self._packed = Struct(kinds), bytearray()
        self._pack, self._columns = self._row.pack, len(kinds)

    def write(self, row: tuple[float, ...]) -> None:
        self._packed += self._pack(*row)

    def rows(self) -> int:
        return len(self._packed) // self._row.size

    def since(self, row: int) -> list[int]:
        """Of a log with one column of integers."""
        return memoryview(self._packed[row * self._row.size :]).cast("q").tolist()

    def take(self) -> NDArray[np.int64]:
        """Empty the log into a matrix with a line for each column. Floats keep their bits."""
        packed, self._packed = self._packed, bytearray()
        return np.frombuffer(packed, np.int64).reshape(-1, self._columns).T.copy()

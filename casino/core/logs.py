"""A log collects rows of numbers until an engine hands them on."""

from collections.abc import Sequence
from struct import Struct
from typing import get_type_hints

import numpy as np
from numpy.typing import NDArray


class Log:
    """A log of single integers, such as the cards that were dealt."""

    def __init__(self) -> None:
        self._format, self._packed = Struct("q"), bytearray()

    def append(self, number: int) -> None:
        self._packed += self._format.pack(number)

    def rows(self) -> int:
        return len(self._packed) // self._format.size

    def since(self, row: int) -> list[int]:
        """Return the integers from this row on."""
        return memoryview(self._packed[row * self._format.size :]).cast("q").tolist()

    def take(self) -> NDArray[np.int64]:
        """Empty the log into a matrix with a line for each column. Floats keep their bits."""
        packed, self._packed = self._packed, bytearray()
        return np.frombuffer(packed, np.int64).reshape(-1, len(self._format.format)).T.copy()


class RowLog(Log):
    """A log of records of one class. It keeps those of their fields that `columns` names."""

    def __init__(self, row_class: type, columns: Sequence[str]) -> None:
        super().__init__()
        kinds = get_type_hints(row_class)
        self._format = Struct("".join("d" if kinds[name] is float else "q" for name in columns))
        # With `attrgetter` in place of this function, a logged day takes a tenth longer.
        values = ", ".join(f"row.{name}" for name in columns)
        self._pack = eval(f"lambda row: pack({values})", {"pack": self._format.pack})

    def write(self, row: object) -> None:
        self._packed += self._pack(row)

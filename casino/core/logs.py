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
        columns = len(self._format.format)
        matrix = np.frombuffer(self._packed, np.int64).reshape(-1, columns).T.copy()
        self._packed.clear()
        return matrix


class RowLog(Log):
    """A log of records of one class. `write(row)` keeps the fields that `columns` names."""

    def __init__(self, row_class: type, columns: Sequence[str]) -> None:
        super().__init__()
        kinds = get_type_hints(row_class)
        self._format = Struct("".join("d" if kinds[name] is float else "q" for name in columns))
        # With `attrgetter` in place of this function, a logged day takes a tenth longer.
        values = ", ".join(f"row.{name}" for name in columns)
        names = {"pack": self._format.pack, "keep": self._packed.extend}
        self.write = eval(f"lambda row: keep(pack({values}))", names)

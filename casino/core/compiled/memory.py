"""Copies records, with all that they point to, into memory that a kernel can use."""

from __future__ import annotations

import struct
from array import array
from typing import Any

import numpy as np
from numba import types

from casino.core.compiled.kernels import address_of
from casino.core.compiled.numba_types import STAND_INS, RecordType, SequenceType, fields_of


class Copy:
    """A record's copy, to pass to a kernel. The record itself does not see what a kernel does."""

    def __init__(self, memory: Memory, cls: type, words: array[int]) -> None:
        self._memory, self._numba_type_, self._words = memory, RecordType(cls), words
        self.address = words.buffer_info()[0]

    def read(self, field: str) -> int:
        return self._words[fields_of(self._numba_type_.cls)[field].word]


class Memory:
    """Each object is copied once, and lasts as long as this does. NumPy arrays are shared."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[object, Any]] = {}  # by `id`, which the original keeps taken
        self._unfilled: list[object] = []

    def copy(self, record: object) -> Copy:
        self._record_address(record)
        while self._unfilled:  # not by recursion, as records form long chains
            self._fill(self._unfilled.pop())
        return Copy(self, _class_of(record), self._copies[id(record)][1])

    def _record_address(self, record: object) -> int:
        if id(record) not in self._copies:
            last = next(reversed(fields_of(_class_of(record)).values()))
            self._copies[id(record)] = record, array("q", [0]) * (last.word + 2)
            self._unfilled.append(record)
        return self._copies[id(record)][1].buffer_info()[0]

    def _fill(self, record: object) -> None:
        words = self._copies[id(record)][1]
        for name, (kind, word) in fields_of(_class_of(record)).items():
            if (value := getattr(record, name, None)) is None:
                continue
            if isinstance(kind, SequenceType):
                words[word], words[word + 1] = self._items_address(kind.item, value), len(value)
            else:
                words[word] = self._word(kind, value)

    def _items_address(self, kind: types.Type, items: Any) -> int:
        if isinstance(items, np.ndarray):
            self._copies[id(items)] = items, None
            return items.ctypes.data
        if id(items) not in self._copies:
            words = items if kind is types.int64 else [self._word(kind, item) for item in items]
            self._copies[id(items)] = items, array("q", words)
        return self._copies[id(items)][1].buffer_info()[0]

    def _word(self, kind: types.Type, value: Any) -> int:
        if isinstance(kind, RecordType):
            return self._record_address(value)
        if isinstance(kind, types.ExternalFunctionPointer):
            return address_of(value)
        return struct.unpack("q", struct.pack("d", value))[0] if kind is types.float64 else value


def _class_of(record: object) -> type:
    return STAND_INS.get(type(record), type(record))

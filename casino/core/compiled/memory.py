"""Copies records, with all that they point to, into memory that a kernel can use."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numba import types

from casino.core.compiled.kernels import address_of
from casino.core.compiled.numba_types import (
    STAND_INS,
    WORD_BYTES,
    RecordType,
    SequenceType,
    fields_of,
    size_of,
)
from casino.core.records import defaults_of
from casino.core.streams import Words

BLOCK_WORDS = 2**20
# Adds the words of a value to a list.
Encoder = Callable[["Memory", Any, list[int]], None]


class Copy:
    """A record's copy, to pass to a kernel. The record itself does not see what a kernel does."""

    def __init__(self, memory: Memory, cls: type, address: int) -> None:
        self._memory, self._numba_type_, self.address = memory, RecordType(cls), address

    def read(self, field: str) -> int:
        word = fields_of(self._numba_type_.cls)[field].word
        return ctypes.c_int64.from_address(self.address + word * WORD_BYTES).value


class Memory:
    """A store of copies. Each object is copied once, but NumPy arrays are shared.

    What a record points to lies just after it, as a kernel mostly waits for the processor's cache.
    """

    def __init__(self) -> None:
        self._addresses: dict[int, int] = {}  # by `id`
        self._originals: list[object] = []  # so that no `id` is used again
        self._blocks: list[tuple[int, Words]] = []
        self._used = BLOCK_WORDS

    def copy(self, record: object) -> Copy:
        return Copy(self, _class_of(record), self.record_address(record))

    def record_address(self, record: object) -> int:
        if id(record) not in self._addresses:
            space, words = self._reserve(record, size_of(_class_of(record))), list[int]()
            self._encode(record, self._addresses[id(record)], words)
            space[:] = words
        return self._addresses[id(record)]

    def _encode(self, record: object, start: int, words: list[int]) -> None:
        """Add the words of a record, or of a part, to those that will lie from `start` on."""
        self._addresses[id(record)] = start + len(words) * WORD_BYTES
        for name, encode in _encoders_of(_class_of(record)):
            if encode:
                encode(self, getattr(record, name, None), words)
            else:
                self._encode(getattr(record, name), start, words)

    def items_address(self, items: Sequence[object], encode: Encoder) -> int:
        if isinstance(items, np.ndarray):
            self._originals.append(items)
            return items.ctypes.data
        if id(items) not in self._addresses:
            space, words = self._reserve(items, len(items)), list[int]()
            if encode is _integer:  # the common case, and much quicker
                space[:] = np.array(items, np.int64)
            else:
                for item in items:
                    encode(self, item, words)
                space[:] = words
        return self._addresses[id(items)]

    def _reserve(self, original: object, size: int) -> Words:
        if self._used + size >= BLOCK_WORDS:
            block = np.empty(max(size, BLOCK_WORDS), np.int64)
            self._blocks.append((block.ctypes.data, block))
            self._used = 0
        start, block = self._blocks[-1]
        self._originals.append(original)
        self._addresses[id(original)] = start + self._used * WORD_BYTES
        self._used += size
        return block[self._used - size : self._used]


def _class_of(record: object) -> type:
    return STAND_INS.get(type(record), type(record))


@cache
def _encoders_of(cls: type) -> list[tuple[str, Encoder | None]]:
    """Return how to encode each of a record's fields, or None for a part."""
    fields = fields_of(cls).items()
    encoders = {name: None if f.is_part else _encoder_for(f.kind) for name, f in fields}
    if "compiled_defaults" in encoders:
        defaults = list[int]()
        for name, default in defaults_of(cls):
            defaults.append(fields_of(cls)[name].word)
            _encoder_for(fields_of(cls)[name].kind)(Memory(), default, defaults)
        encoders["compiled_defaults"] = lambda memory, _, words: _sequence(memory, defaults, words)
    return list(encoders.items())


def _encoder_for(kind: types.Type) -> Encoder:
    if isinstance(kind, SequenceType) and kind.item == types.int32:
        return lambda memory, items, words: _sequence(memory, np.asarray(items, np.int32), words)
    if isinstance(kind, SequenceType):
        return partial(_sequence, encode=_encoder_for(kind.item))
    if isinstance(kind, RecordType):
        return _record
    if isinstance(kind, types.ExternalFunctionPointer):
        return lambda memory, function, words: words.append(address_of(function))
    return _float if kind == types.float64 else _integer


def _integer(memory: Memory, value: int | None, words: list[int]) -> None:
    words.append(value or 0)


def _record(memory: Memory, record: object, words: list[int]) -> None:
    words.append(0 if record is None else memory.record_address(record))


def _float(memory: Memory, value: float, words: list[int]) -> None:
    words += struct.unpack("q", struct.pack("d", value))


def _sequence(memory: Memory, items: Any, words: list[int], encode: Encoder = _integer) -> None:
    words += memory.items_address(items, encode), len(items)

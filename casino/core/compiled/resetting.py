"""`Resettable.reset` in a kernel.

A copy carries the defaults of its own class. So the floor can reset a game's record, of which it
knows only the base class.
"""

import struct
from collections.abc import Callable
from functools import cache

from numba import types
from numba.extending import overload_method

from casino.core.compiled.intrinsics import store_word
from casino.core.compiled.kernels import INNER_OPTIONS
from casino.core.compiled.numba_types import RecordType, fields_of
from casino.core.records import Resettable, defaults_of


@cache
def compiled_defaults(cls: type) -> list[int]:
    """Return the position and then the bits of each default, for one field after another."""
    words = []
    for name, default in defaults_of(cls):
        field = fields_of(cls)[name]
        bits = struct.pack("d" if field.kind == types.float64 else "q", default or 0)
        words += [field.word, *struct.unpack("q", bits)]
    return words


@overload_method(RecordType, "reset", strict=False, jit_options=INNER_OPTIONS)
def _reset(record: RecordType) -> Callable[[Resettable], None]:
    def reset(record: Resettable) -> None:
        defaults = record.compiled_defaults
        for at in range(0, len(defaults), 2):
            store_word(record, defaults[at], defaults[at + 1])

    return reset

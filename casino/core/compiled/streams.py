"""What stands in for a `Stream` in a kernel: the generator itself, stepped a word at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from casino.core.compiled.kernels import INNER_OPTIONS
from casino.core.compiled.numba_types import STAND_INS
from casino.core.records import inlined, portable, record
from casino.core.streams import EXTRA_MIXING, Stream, StreamKey, below, seed_words

GeneratorState = tuple[int, int, int, int]
StreamPosition = tuple[int, int, int, int, int, int]
NUMPY_MIXING = 12


@inlined
def _shift_right(word: int, bits: int) -> int:
    return int(np.int64(np.uint64(word) >> np.uint64(bits)))


@inlined
def step(state: GeneratorState) -> tuple[int, GeneratorState]:
    """Take one step of Chris Doty-Humphrey's SFC64. Its sums must wrap, as compiled ones do."""
    a, b, c, counter = state
    word = a + b + counter
    turned = (c << 24) | _shift_right(c, 40)
    return word, (b ^ _shift_right(b, 11), c + (c << 3), turned + word, counter + 1)


@record
class CompiledStream:
    a: int
    b: int
    c: int
    counter: int
    spare_bits: int
    spare_picks: int

    @portable
    def start(self, key: StreamKey, replication: int, index: int) -> None:
        a, b, c = seed_words(key, replication, index)
        self.counter = 1
        state = a, b, c, self.counter
        for _ in range(NUMPY_MIXING + EXTRA_MIXING):
            _, state = step(state)
        self.a, self.b, self.c, self.counter = state
        self.spare_picks = 0

    @inlined
    def word(self) -> int:
        word, state = step((self.a, self.b, self.c, self.counter))
        self.a, self.b, self.c, self.counter = state
        return word

    @inlined
    def below(self, bound: int) -> int:
        return below(self.word(), bound)


STAND_INS[Stream] = CompiledStream


@inlined
def position_of(stream: Any) -> StreamPosition:
    """Return how far a kernel's stream has got, so that it can be taken back there."""
    return stream.a, stream.b, stream.c, stream.counter, stream.spare_bits, stream.spare_picks


@inlined
def rewind(stream: Any, position: StreamPosition) -> None:
    stream.a, stream.b, stream.c, stream.counter, stream.spare_bits, stream.spare_picks = position


@intrinsic
def _high_product(_context: object, _a: types.Type, _b: types.Type) -> tuple[object, object]:
    def generate(_context: object, builder: Any, _signature: object, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.int64, types.int64), generate


@overload(below, jit_options=INNER_OPTIONS, strict=False)
def _below(word: types.Type, bound: types.Type) -> Callable[[int, int], int]:
    return lambda word, bound: _high_product(word, bound)

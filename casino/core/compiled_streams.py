"""The streams of `streams` inside a kernel, where a stream is an int64 array of four."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from casino.core.compiling import OPTIONS
from casino.core.portable import Ints, portable
from casino.core.streams import EXTRA_MIXING, Words, below, next_below, seed_words

State = tuple[int, int, int, int]


@portable
def shift_right(word: Any, bits: Any) -> Any:
    return np.int64(np.uint64(word) >> np.uint64(bits))


@portable
def step(state: State) -> tuple[int, State]:
    """One step of Chris Doty-Humphrey's SFC64. It needs sums that wrap, as compiled ones do."""
    a, b, c, counter = state
    word = a + b + counter
    turned = (c << 24) | shift_right(c, 40)
    return word, (b ^ shift_right(b, 11), c + (c << 3), turned + word, counter + 1)


@portable
def load(stream: Ints) -> State:
    return stream[0], stream[1], stream[2], stream[3]


@portable
def save(stream: Ints, state: State) -> None:
    stream[0], stream[1], stream[2], stream[3] = state


@portable
def start(stream: Ints, key: Ints, replication: int, index: int) -> None:
    a, b, c = seed_words(key, replication, index)
    state: Any = (a, b, c, np.int64(1))
    for _ in range(12 + EXTRA_MIXING):
        _, state = step(state)
    save(stream, state)


@portable
def next_word(stream: Ints) -> int:
    word, state = step(load(stream))
    save(stream, state)
    return word


def guided_limits(limits: Words) -> Words:
    """`word_limits` behind a guide, which says where to start looking by a word's top bits."""
    bits = min(16, max(8, (4 * len(limits)).bit_length()))
    lowest_words = np.arange(-(1 << bits - 1), 1 << bits - 1) << 64 - bits
    return np.concatenate([[bits], limits.searchsorted(lowest_words), limits])


@portable
def fill_picks(guided: Ints, stream: Ints, picks: Ints, count: int) -> None:
    """The next `count` picks, as `Stream.picks` would give them."""
    bits = guided[0]
    guide, limits = guided[1:], guided[1 + (1 << bits) :]
    state = load(stream)
    for at in range(count):
        word, state = step(state)
        # Unsigned indices spare the test for a negative one.
        pick = np.uint64(guide[np.uint64(shift_right(word ^ -(2**63), 64 - bits))])
        pick += np.uint64(word > limits[pick])
        while word > limits[pick]:
            pick += np.uint64(1)
        picks[at] = pick
    save(stream, state)


@intrinsic
def _high_product(_context: Any, _a: Any, _b: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.int64, types.int64), generate


@overload(below, jit_options=OPTIONS, strict=False)
def _below(word: Any, count: Any) -> Any:
    return lambda word, count: _high_product(word, count)  # type: ignore[call-arg]


@overload(next_below, jit_options=OPTIONS, strict=False)
def _next_below(source: Any, count: Any) -> Any:
    return lambda source, count: below(next_word(source), count)

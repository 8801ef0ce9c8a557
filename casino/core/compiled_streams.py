"""The streams of `streams` inside a kernel, where a stream is an short int64 array."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from casino.core.compiling import INNER_OPTIONS
from casino.core.portable import Ints, entry, portable, routine
from casino.core.streams import CHOICE_BITS, EXTRA_MIXING, Words, below, next_below, seed_words

State = tuple[int, int, int, int]
STREAM_SIZE = 6  # the generator, then a word that is partly used and the choices left in it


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


@routine
def start(stream: Ints, key: Ints, replication: int, index: int) -> None:
    a, b, c = seed_words(key, replication, index)
    state: Any = (a, b, c, np.int64(1))
    for _ in range(12 + EXTRA_MIXING):
        _, state = step(state)
    save(stream, state)
    stream[5] = 0


@portable
def next_word(stream: Ints) -> int:
    word, state = step(load(stream))
    save(stream, state)
    return word


def guided_limits(limits: Words) -> Words:
    """`word_limits` behind a guide, which mostly gives the pick from a word's top bits alone.

    Where those bits leave it open, the guide holds the complement of the first possible pick.
    """
    bits = min(16, (24 * len(limits)).bit_length() + 2 * (len(limits) < 16))
    lowest_words = np.arange(1 << bits) << 64 - bits
    first, last = (limits.searchsorted(lowest_words + more) for more in (0, (1 << 64 - bits) - 1))
    return np.concatenate([[bits], np.where(first == last, first, ~first), limits])


@portable
def pick(guided: Ints, bits: int, word: int) -> int:
    """The pick that `Stream.picks` makes with this word. `bits` is the guide's first entry."""
    found = entry(guided, 1 + shift_right(word, 64 - bits & 63))
    if found < 0:
        found = ~found
        while word > entry(guided, 1 + (1 << bits) + found):
            found += 1
    return found


@routine
def fill_picks(guided: Ints, stream: Ints, picks: Ints, count: int) -> None:
    state, bits = load(stream), guided[0]
    for at in range(count):
        word, state = step(state)
        picks[at] = pick(guided, bits, word)
    save(stream, state)


@routine
def fill_choices(bits: int, stream: Ints, picks: Ints, count: int) -> None:
    """As `Stream.choices` makes them from a few bits each. The stream keeps what is left over."""
    word, left, done = stream[4], stream[5], 0
    while done < count:
        if not left:
            word, left = next_word(stream), CHOICE_BITS // bits
        some = min(left, count - done)
        for at in range(some):
            picks[np.uint64(done + at)] = shift_right(word, at * bits & 63) & (1 << bits) - 1
        word, left, done = word >> some * bits, left - some, done + some
    stream[4], stream[5] = word, left


@intrinsic
def _high_product(_context: Any, _a: Any, _b: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.int64, types.int64), generate


@overload(below, jit_options=INNER_OPTIONS, strict=False)
def _below(word: Any, bound: Any) -> Any:
    return lambda word, bound: _high_product(word, bound)


@overload(next_below, jit_options=INNER_OPTIONS, strict=False)
def _next_below(source: Any, bound: Any) -> Any:
    return lambda source, bound: below(next_word(source), bound)


@overload(entry, jit_options=INNER_OPTIONS, strict=False)
def _entry(items: Any, at: Any) -> Any:
    return lambda items, at: items[np.uint64(at)]

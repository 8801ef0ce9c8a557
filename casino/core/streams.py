"""Random streams: SFC64, keyed by seed, name, purpose, replication and index.

A stream gives *words*: the generator's raw 64 bits, read as signed integers so that Python and the
kernels agree on every comparison. `compiled.streams` steps the same generator inside a kernel.
"""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, chain
from math import lcm

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import DTypeLike, NDArray

from casino.core.names import fold
from casino.core.records import inlined

Words = NDArray[np.int64]
StreamKey = Sequence[int]  # three words

# NumPy discards 12 words on seeding. Neighbouring streams differ in few bits, so mix as much again.
EXTRA_MIXING = 12
FIRST_BLOCK, LATER_BLOCKS = 64, 256


def fresh_seed() -> int:
    return secrets.randbits(48)


def stream_key(seed: int | str, name: str, purpose: str) -> StreamKey:
    digest = hashlib.sha256(json.dumps([str(seed), fold(name), purpose]).encode()).digest()
    a, b, c = (int.from_bytes(digest[at : at + 8], "little") >> 1 for at in (0, 8, 16))
    return a, b, c


@inlined
def seed_words(key: StreamKey, replication: int, index: int) -> tuple[int, int, int]:
    return key[0], key[1] ^ replication, key[2] ^ index


class _GivenWords(ISeedSequence):
    def __init__(self, words: StreamKey) -> None:
        self.words = words

    def generate_state(self, n_words: int, dtype: DTypeLike = np.uint64) -> NDArray[np.uint64]:
        return np.array(self.words, np.uint64)


def word_blocks(key: StreamKey, replication: int = 0, index: int = 0) -> Callable[[int], Words]:
    """Return a function that gives a stream's next words, as many as it is asked for."""
    seed = _GivenWords(seed_words(key, replication, index))
    raw = np.random.SFC64(seed).random_raw  # type: ignore[arg-type]
    raw(EXTRA_MIXING)
    return lambda size: raw(size).view(np.int64)


def numpy_generator(key: StreamKey, replication: int, index: int) -> np.random.Generator:
    """Return a generator for a user's own code."""
    return np.random.Generator(np.random.SFC64(list(seed_words(key, replication, index))))


def _word_lists(key: StreamKey, replication: int, index: int) -> Iterator[list[int]]:
    block = word_blocks(key, replication, index)
    yield block(FIRST_BLOCK).tolist()
    while True:
        yield block(LATER_BLOCKS).tolist()


class Stream:
    """A source of words, each from a call of `word()`. It costs little until it is first used."""

    __slots__ = ("_words", "spare_bits", "spare_picks", "word")

    def __init__(self, key: StreamKey | None = None, replication: int = 0, index: int = 0) -> None:
        if key:
            self.start(key, replication, index)

    def start(self, key: StreamKey, replication: int, index: int) -> None:
        self._words = chain.from_iterable(_word_lists(key, replication, index))
        self.word: Callable[[], int] = self._words.__next__
        self.spare_bits = self.spare_picks = 0  # what `pickers.choose` left of a word

    def below(self, bound: int) -> int:
        return below(self.word(), bound)

    def words(self) -> Iterator[int]:
        return self._words


def below(word: int, bound: int) -> int:
    """Return a whole number from 0 to `bound - 1`, uniform to within `bound / 2**64`."""
    return (word & 0xFFFF_FFFF_FFFF_FFFF) * bound >> 64


@inlined
def unit_interval(word: int) -> float:
    """Return a float strictly between 0 and 1."""
    return ((word >> 12 & 2**52 - 1) + 0.5) / 2**52


def whole_weights(weights: Collection[int | Fraction]) -> list[int]:
    """Return the weights times their common denominator."""
    common = lcm(*(weight.denominator for weight in weights))
    return [weight.numerator * (common // weight.denominator) for weight in weights]


def word_limits(weights: Sequence[int | Fraction]) -> Words:
    """Share out the 2**64 words by positive, exact weights: an item takes those up to its limit."""
    sums = list(accumulate(whole_weights(weights)))
    return np.array([-(-running * 2**64 // sums[-1]) - 1 - 2**63 for running in sums], np.int64)

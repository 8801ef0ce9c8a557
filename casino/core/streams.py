"""Random streams: SFC64, keyed by seed, name, purpose, replication and index.

A stream gives *words*: the generator's raw 64 bits, read as signed integers so that Python and the
kernels agree on every comparison. `compiled_streams` steps the same generator inside a kernel.
"""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import NDArray

from casino.core.names import fold
from casino.core.portable import Ints, portable

Words = NDArray[np.int64]
StreamKey = tuple[int, int, int]

# NumPy discards 12 words on seeding. Neighbouring streams differ in few bits, so mix as much again.
EXTRA_MIXING = 12
FIRST_BLOCK, LARGEST_BLOCK = 64, 256
CHOICE_BITS = 60  # of each word


def fresh_seed() -> int:
    return secrets.randbits(48)


def stream_key(seed: int | str, name: str, purpose: str) -> StreamKey:
    digest = hashlib.sha256(json.dumps([str(seed), fold(name), purpose]).encode()).digest()
    a, b, c = (int.from_bytes(digest[at : at + 8], "little") >> 1 for at in (0, 8, 16))
    return a, b, c


@portable
def seed_words(key: Ints, replication: int, index: int) -> StreamKey:
    return key[0], key[1] ^ replication, key[2] ^ index


class _GivenWords(ISeedSequence):
    def __init__(self, words: StreamKey) -> None:
        self.words = words

    def generate_state(self, n_words: int, dtype: Any = np.uint64) -> Any:
        return np.array(self.words, np.uint64)


class Stream:
    def __init__(self, key: StreamKey, replication: int = 0, index: int = 0) -> None:
        seed: Any = _GivenWords(seed_words(key, replication, index))
        self._raw = np.random.SFC64(seed).random_raw
        self._raw(EXTRA_MIXING)

    def block(self, size: int) -> Words:
        return self._raw(size).view(np.int64)

    def blocks(self) -> Iterator[Words]:
        yield self.block(FIRST_BLOCK)
        while True:
            yield self.block(LARGEST_BLOCK)

    def words(self) -> Iterator[int]:
        return chain.from_iterable(block.tolist() for block in self.blocks())

    def picks(self, limits: Words, items: NDArray[np.object_]) -> Iterator[Any]:
        """Endless weighted picks from `items`; `limits` comes from `word_limits`."""
        return chain.from_iterable(
            items[limits.searchsorted(block)].tolist() for block in self.blocks()
        )

    def choices(self, limits: Words, items: NDArray[np.object_]) -> Iterator[Any]:
        """Like `picks`, but a choice among 2, 4, 8... equals takes only the bits that it needs."""
        if not (bits := bits_a_choice(limits)):
            return self.picks(limits, items)
        shifts, mask = np.arange(CHOICE_BITS // bits) * bits, len(limits) - 1
        return chain.from_iterable(
            items[(self.block(8)[:, None] >> shifts & mask).ravel()].tolist() for _ in count()
        )


def bits_a_choice(limits: Words) -> int:
    """The bits that make one choice exactly, or 0 if it takes a whole word."""
    bits = len(limits).bit_length() - 1
    if len(limits) != 1 << bits:
        return 0
    return bits * (
        limits.tolist() == [(n << 64 - bits) - 1 - 2**63 for n in range(1, len(limits) + 1)]
    )


def below(word: int, bound: int) -> int:
    """A whole number from 0 to `bound - 1`, uniform to within `bound / 2**64`."""
    return (word & 0xFFFF_FFFF_FFFF_FFFF) * bound >> 64


def next_below(source: Any, bound: int) -> int:
    """The next `below` of a source: any object with that method, or a kernel's stream."""
    return source.below(bound)


@portable
def unit_interval(word: int) -> float:
    """A float strictly between 0 and 1."""
    return ((word >> 12 & 2**52 - 1) + 0.5) / 2**52


def word_limits(weights: Sequence[Any]) -> Words:
    """Share out the 2**64 words by positive, exact weights: an item takes those up to its limit."""
    total = sum(weights)
    return np.array(
        [-(-running * 2**64 // total) - 1 - 2**63 for running in accumulate(weights)], np.int64
    )


def objects(items: Sequence[Any]) -> NDArray[np.object_]:
    return np.fromiter(items, object, len(items))

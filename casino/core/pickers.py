"""Picks among items by exact weights."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from casino.core.records import inlined, record
from casino.core.streams import Stream, word_limits

CHOICE_BITS = 60  # of each word


@record
class Picker:
    limits: list[int]  # from `word_limits`
    # By a word's top bits: the pick or, where they leave it open, the complement of the first
    # pick that is possible.
    shortcuts: list[int]
    shift: int  # what leaves those bits, with `mask`
    mask: int
    even_bits: int  # among 2, 4, 8... equals, the bits that make one pick; otherwise 0


def picker_for(weights: Sequence[int | Fraction]) -> Picker:
    limits, items = word_limits(weights), len(weights)
    shift = 64 - min(16, (24 * items).bit_length() + (2 if items < 16 else 0))
    lowest_words = np.arange(1 << 64 - shift) << shift
    first, last = (limits.searchsorted(lowest_words + more) for more in (0, (1 << shift) - 1))
    bits = items.bit_length() - 1
    is_even = items == 1 << bits and np.array_equal(limits, word_limits([1] * items))
    return Picker(
        limits=limits.tolist(),
        shortcuts=np.where(first == last, first, ~first).tolist(),
        shift=shift,
        mask=len(lowest_words) - 1,
        even_bits=bits if is_even else 0,
    )


@inlined
def pick(picker: Picker, word: int) -> int:
    """Return the position of the first limit that is not below the word."""
    found = picker.shortcuts[word >> picker.shift & picker.mask]
    if found < 0:
        found = ~found
        while word > picker.limits[found]:
            found += 1
    return found


@inlined
def choose(picker: Picker, stream: Stream) -> int:
    """Pick from a stream. A choice among 2, 4, 8... equals takes only the bits that it needs."""
    bits = picker.even_bits
    if not bits:
        return pick(picker, stream.word())
    if not stream.spare_picks:
        stream.spare_bits, stream.spare_picks = stream.word(), CHOICE_BITS // bits
    found = stream.spare_bits & (1 << bits) - 1
    stream.spare_bits >>= bits
    stream.spare_picks -= 1
    return found

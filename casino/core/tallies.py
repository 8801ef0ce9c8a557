"""Counts whole numbers and adds them up by key, exactly, and runs a long job in blocks."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from casino.core.streams import Words


def added_up(keys: Words, weights: Words) -> tuple[Words, Words, Words]:
    """Return each distinct key in order, a position that has it, and the sum of its weights."""
    if keys.min() >= 0 and keys.max() < 4 * len(keys):  # then a table is much quicker than a sort
        places = np.full(keys.max() + 1, -1)
        places[keys] = np.arange(len(keys))
        found, columns = np.flatnonzero(places >= 0), weights.reshape(len(keys), -1).T
        sums = np.zeros((len(columns), len(places)), weights.dtype)
        for own, column in zip(sums, columns, strict=True):
            np.add.at(own, keys, column)
        return found, places[found], sums[:, found].T.reshape(-1, *weights.shape[1:])
    order = keys.argsort()
    ordered = keys[order]
    firsts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    return ordered[firsts], order[firsts], np.add.reduceat(weights[order], firsts)


def distinct(keys: Words) -> tuple[Words, Words]:
    """Return the distinct keys in order, and each key's position among them."""
    if not len(keys) or int(keys.max()) - int(keys.min()) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    # Marking the keys in a table is much quicker than a sort.
    least = keys.min()
    above_least = keys - least
    is_used = np.zeros(above_least.max() + 1, bool)
    is_used[above_least] = True
    found, positions = np.flatnonzero(is_used), np.empty(len(is_used), np.int64)
    positions[found] = np.arange(len(found))
    return found + least, positions[above_least]


def counts_of(values: Words) -> dict[int, int]:
    """Return how often each value comes, from the least value up."""
    found, times = np.unique(values, return_counts=True)
    return dict(zip(found.tolist(), times.tolist(), strict=True))


def block_sizes(total: int, most: int) -> Iterator[int]:
    """Return sizes that add up to the total, of which only the last may be less than `most`."""
    return (min(most, total - done) for done in range(0, total, most))


def loop_on(loop: Callable[..., Any], *records: object, is_compiled: bool) -> Callable[..., Any]:
    """Return a portable loop, with the records as its first arguments.

    Only a compiled loop loads Numba. It works on copies, which share just the records' arrays.
    """
    if not is_compiled:
        return partial(loop, *records)
    from casino.core.compiled.kernels import kernel_of
    from casino.core.compiled.memory import Memory

    return partial(kernel_of(loop), *map(Memory().copy, records))

"""Works out the graph that pays a spin's lines, and counts its scatters, with one look-up a reel.

A line's *prospect* is what it may yet add to the pay, for every way in which the later reels can
stop. A *node* is all the prospects that the earlier reels leave, and has a *step* for each stop of
the next reel. A step pays what has become sure, and leads to a node of the reel after. Most lines
soon have no prospect, and many have the same one, so a machine has few nodes.
"""

from array import array
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from casino.core.graphs import AMOUNT_BITS, CODE_BITS, NODE_BITS, VALUE_BITS, Graph
from casino.core.records import SmallInt
from casino.core.streams import Words
from casino.games.reels.reel_set import ReelSet

# These keep the work to a fraction of a second, and some tens of megabytes.
MOST_STEPS = 2**NODE_BITS - 1
MOST_CELLS = 2**22  # of any one array


class Prospects(NamedTuple):
    """What one reel does to a line, by its prospect and the view. Prospect 0 is worth nothing."""

    pays: Words
    later: Words  # its prospect on the next reel


def graph_of(reel_set: ReelSet) -> Graph | None:
    """Return the graph, or None if it is too large. Its codes are scatter codes."""
    if not _is_small(reel_set):
        return None
    by_reel, starts, sure = _prospects(reel_set)
    nodes, values, nexts, used = starts[None, :], [], [], 0  # a node is a row of prospects
    widths = [len(reel.strip) for reel in reel_set.reels]
    for reel, prospects, next_width in zip(reel_set.reels, by_reel, [*widths[1:], 0], strict=True):
        used += len(nodes) * len(reel.strip)
        if used > MOST_STEPS or nodes.size * len(reel.cells) > MOST_CELLS:
            return None
        pays = sum((prospects.pays[line] for line in nodes.T), start=sure)  # by node and view
        codes = reel_set.scatter_marks[reel.cells].sum(axis=1)
        nodes, reached = _next_nodes(nodes, prospects)
        values.append((pays << CODE_BITS | codes)[:, reel.views].ravel())
        nexts.append((used + next_width * reached)[:, reel.views].ravel())
        sure = 0
    distinct, positions = np.unique(np.concatenate(values), return_inverse=True)
    if len(distinct) > 2**VALUE_BITS:
        return None
    steps = array("i", (positions << NODE_BITS | np.concatenate(nexts)).astype(np.int32).tobytes())
    return Graph(steps=cast(list[SmallInt], steps), values=distinct.tolist(), widths=widths)


def _is_small(reel_set: ReelSet) -> bool:
    """Return whether a step can hold any pay and scatter code, and the prospects are few."""
    reels, lines = reel_set.reels, reel_set.line_count
    top_code = sum(int(reel_set.scatter_marks[reel.cells].sum(axis=1).max()) for reel in reels)
    return (
        int(reel_set.values.max()) * lines < 2**AMOUNT_BITS
        and top_code < 2**CODE_BITS
        and sum(len(reel.follow) * reel.seen.size * 2 for reel in reels) <= MOST_CELLS
    )


def _prospects(reel_set: ReelSet) -> tuple[list[Prospects], Words, int]:
    """Return each reel's prospects, each line's first one, and the pay that every spin has."""
    lines, by_reel = np.arange(reel_set.line_count), list[Prospects]()
    # By state and line, from the last reel back: the least that it will pay, and its prospect.
    sure = reel_set.values[:, None].repeat(len(lines), axis=1)
    numbers = np.zeros_like(sure)
    for reel in reversed(reel_set.reels):
        after = reel.follow[:, reel.seen.T], lines[:, None]  # by state, line and view
        pays, later = sure[after], numbers[after]
        sure = pays.min(axis=2)
        distinct, numbers = _distinct_rows(np.dstack([pays - sure[:, :, None], later]))
        by_reel.insert(0, Prospects(*np.hsplit(distinct, 2)))
    return by_reel, numbers[reel_set.starts, lines], int(sure[reel_set.starts, lines].sum())


def _next_nodes(nodes: Words, prospects: Prospects) -> tuple[Words, Words]:
    """Return the next reel's nodes, and the one that is reached, by node and view."""
    later = prospects.later.astype(np.int32)[nodes].transpose(0, 2, 1).copy()  # by line last
    later.sort()  # since it does not matter which line has which prospect
    most_open = max(1, int(later.any(axis=(0, 1)).sum()))
    return _distinct_rows(later[:, :, -most_open:])


def _distinct_rows(table: NDArray[Any]) -> tuple[Words, Words]:
    """Return the distinct rows along the last axis, from any row of zeros, and each row's number.

    This is `np.unique`, which is much slower on rows.
    """
    rows = table.reshape(-1, table.shape[-1])
    order = np.lexsort(rows.T.astype(np.min_scalar_type(rows.max())))
    rows = rows[order]
    is_new = np.concatenate([[True], (rows[1:] != rows[:-1]).any(axis=1)])
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return rows[is_new], numbers.reshape(table.shape[:-1])

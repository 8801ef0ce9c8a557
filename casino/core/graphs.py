"""Adds up amounts along a random path through a graph, with one word and one look-up a step."""

from collections.abc import Sequence

from casino.core.logs import Log
from casino.core.records import SmallInt, inlined, record
from casino.core.streams import Stream

# A step holds the position of the next node and, above it, that of its value. It is small, so that
# the graph stays in the processor's cache. A value holds a code and, above it, an amount.
NODE_BITS, VALUE_BITS = 19, 12
CODE_BITS, AMOUNT_BITS = 10, 33


@record
class Graph:
    """A *node* is a row of equally likely steps. Every path starts at position 0."""

    steps: Sequence[SmallInt]
    values: list[int]
    widths: list[int]  # the number of steps in each node that a path meets, in turn


@inlined
def draw_logged(bound: int, stream: Stream, draws: Log | None) -> int:
    """Return a whole number below the bound. The log counts from 1."""
    drawn = stream.below(bound)
    if draws is not None:
        draws.append(drawn + 1)
    return drawn


@inlined
def follow_path(graph: Graph, stream: Stream, draws: Log | None) -> tuple[int, int]:
    """Return the sums of a random path's amounts and of its codes."""
    node = sums = 0
    for width in graph.widths:  # no branch depends on a draw, so none is mispredicted
        step = graph.steps[node + draw_logged(width, stream, draws)]
        node = step & (1 << NODE_BITS) - 1
        sums += graph.values[step >> NODE_BITS]
    return sums >> CODE_BITS, sums & (1 << CODE_BITS) - 1

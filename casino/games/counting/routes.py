"""Picks routes through a rule's graph, along which its calls of `state` are put to the test.

Branches are taken evenly and not by their chances, so that a rare one is tried as often as a
common one.
"""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from casino.games.counting.graph import END, RAISE, STATE, RuleGraph

FEWEST_ROUTES, ROUTES_A_NODE = 1000, 5
MOST_WORK = 400_000  # in moves, which take some microseconds each
WANDERING = 60  # moves, after which a route makes for its start or its finish
START = -1  # in place of the node before a root

Move = tuple[int, int]  # a node, and one of its branches


class RuleRoute(NamedTuple):
    root: int  # its position among the roots
    moves: list[Move]
    last: int  # an end, or a state


def routes(graph: RuleGraph) -> Iterator[RuleRoute]:
    """Yield routes through each node in turn. They are the same every time."""
    nodes, random = graph.nodes, Random(0)
    arrivals, depths = _arrivals(graph)
    inner = [at for at in arrivals if nodes[at].kind is not END]
    random.shuffle(inner)
    work = 0
    for number in range(max(FEWEST_ROUTES, ROUTES_A_NODE * len(inner))):
        last = inner[number % len(inner)]
        before = [random.choice(arrivals[last])]
        while (at := before[-1][0]) != START:
            ways = arrivals[at]
            if len(before) > WANDERING:
                ways = [move for move in ways if depths[move[0]] < depths[at]]
            before.append(random.choice(ways))
        root, moves = before.pop()[1], before[::-1]
        enough = len(moves) + WANDERING
        while (node := nodes[last]).kind is not END:
            if node.kind is STATE and len(moves) > enough:
                break
            moves.append((last, 0 if node.kind is RAISE else random.randrange(len(node.targets))))
            last = node.targets[moves[-1][1]]
        yield RuleRoute(root, moves, last)
        work += sum(1 + len(nodes[at].targets) // 20 for at, _ in moves)
        if work > MOST_WORK:
            return


def _arrivals(graph: RuleGraph) -> tuple[dict[int, list[Move]], dict[int, int]]:
    """Return the moves that lead to each node, and the fewest that it takes to get there."""
    arrivals, depths = defaultdict[int, list[Move]](list), {START: -1}
    for number, root in enumerate(graph.roots):
        arrivals[root].append((START, number))
        depths[root] = 0
    for at in (waiting := list(arrivals)):  # which grows as it goes
        for branch, target in enumerate(graph.nodes[at].targets):
            arrivals[target].append((at, branch))
            if target not in depths:
                depths[target] = depths[at] + 1
                waiting.append(target)
    return arrivals, depths

"""Keeps the search for a memory's best play among ways of playing that have one long run.

A way that it passes through may have several. A player who never saves a token, for instance,
leaves the table's tokens at whatever number they found.
"""

from collections import defaultdict
from collections.abc import Sequence

from casino.games.counting.graph import CHOICE, END, RAISE, RuleGraph, closed_components

Taken = dict[int, int]  # an option, by choice


def long_runs(graph: RuleGraph, taken: Taken) -> list[set[int]]:
    """Return each set of nodes that a table never leaves, when it is played in this way."""

    def following(at: int) -> Sequence[int]:
        targets = _onward(graph, at)
        return [targets[taken[at]]] if at in taken else targets

    return closed_components(graph.roots, following)


def with_one_long_run(graph: RuleGraph, taken: Taken, last: set[int]) -> Taken:
    """Return the play, changed so that every memory leads to one of its long runs, if it can be.

    `last` is the long run of the play that this one improves on, so any other is better.
    """
    runs = long_runs(graph, taken)
    if len(runs) == 1:
        return taken
    arrivals = defaultdict[int, list[tuple[int, int]]](list)
    for at in range(len(graph.nodes)):
        for branch, target in enumerate(_onward(graph, at)):
            arrivals[target].append((at, branch))
    for run in runs:
        if run == last:
            continue
        reached, rerouted = set(run), dict(taken)
        for target in (waiting := sorted(run)):  # which grows as it goes
            for at, branch in arrivals[target]:
                if at not in reached:
                    reached.add(at)
                    waiting.append(at)
                    if graph.nodes[at].kind is CHOICE:
                        rerouted[at] = branch
        if reached.issuperset(graph.roots):
            return rerouted
    return taken


def _onward(graph: RuleGraph, at: int) -> Sequence[int]:
    """Return the nodes that can follow, from one round into the next, with money enough."""
    node = graph.nodes[at]
    if node.kind is END:
        return [graph.roots[node.about.memory]]
    return node.targets[:1] if node.kind is RAISE else node.targets

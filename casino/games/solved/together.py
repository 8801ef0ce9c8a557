"""How far the seats of a table win and lose together, through the cards that they share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from casino.games.counting.graph import DRAW, END, SHARED, Decisions
from casino.games.solved.stated import Pack, StatedGame

MOST_DEALS = 30_000
MOST_STEPS = 6_000_000  # branches, over all deals and plays

Deal = tuple[tuple[str, ...], ...]  # the table's cards, from each pack


def shared_swings(
    stated: StatedGame, plays: Sequence[Decisions], bet: int
) -> NDArray[np.float64] | None:
    """Return a row of `Deviations.shared` for each play, or None if there are too many deals.

    It has the bet's mean on each deal of the table's cards, less its mean over all, times the root
    of that deal's chance. Given the deal, seats are independent.
    """
    graph = stated.graph
    deals = prod(len(pack.items) ** pack.most_shared for pack in stated.packs)
    if deals > MOST_DEALS or any(map(graph.is_loop, graph.components)):
        return None
    order = {at: -number for number, (at,) in enumerate(graph.components)}
    chances, steps = [], 0
    means: list[list[float]] = [[] for _ in plays]
    for parts in product(*map(_deals, stated.packs)):
        chances.append(prod(chance for _, chance in parts))
        deal = tuple(cards for cards, _ in parts)
        for row, decisions in zip(means, plays, strict=True):
            mean, more = _mean_given(stated, decisions, bet, deal, order)
            row.append(mean)
            steps += more
        if steps > MOST_STEPS:
            return None
    return np.asarray((np.array(means) - np.dot(means, chances)[:, None]) * np.sqrt(chances))


def _deals(pack: Pack) -> Iterator[tuple[tuple[str, ...], float]]:
    """Yield each run of cards that the table can be dealt from a pack, with its chance."""
    for cards in product(pack.items, repeat=pack.most_shared):
        left, chance = Counter(dict(zip(pack.items, pack.copies, strict=True))), 1.0
        for card in cards:
            chance *= left[card] / left.total()
            if not pack.replace:
                left[card] -= 1
        if chance:
            yield cards, chance


def _mean_given(
    stated: StatedGame, decisions: Decisions, bet: int, deal: Deal, order: dict[int, int]
) -> tuple[float, int]:
    """Return the bet's mean return on this deal, and the branches that it took to find."""
    nodes, (root,) = stated.graph.nodes, stated.graph.roots
    # A position is a node, and the table's cards that the seat has yet to see.
    chances = defaultdict[tuple[int, Deal], float](float, {(root, deal): 1.0})
    waiting, mean, steps = [(order[root], root, deal)], 0.0, 0
    while waiting:
        _, at, hidden = heappop(waiting)
        chance, (kind, items, weights, targets, about) = chances.pop((at, hidden)), nodes[at]
        if kind is END:
            mean += chance * float(about.returns[bet])
            continue
        if kind is SHARED:
            targets, weights = [targets[items.index(hidden[about][0])]], [1]
            hidden = (*hidden[:about], hidden[about][1:], *hidden[about + 1 :])
        elif kind is DRAW and about is not None:
            weights = [n - hidden[about].count(i) for i, n in zip(items, weights, strict=True)]
        weights = decisions.get(at, weights)
        total, steps = sum(weights), steps + len(weights)
        for target, weight in zip(targets, weights, strict=True):
            if weight:
                if (target, hidden) not in chances:
                    heappush(waiting, (order[target], target, hidden))
                chances[target, hidden] += chance * (weight / total)
    return mean, steps

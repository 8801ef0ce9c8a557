"""All that can happen in a round, as a graph, and the exact chances and means that follow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, reduce
from operator import add
from sys import maxsize
from typing import Any, NamedTuple

from casino.core.errors import ScenarioError
from casino.games.counting.equations import checked, solve

Decisions = Mapping[int, Sequence[int]]  # by node: weights that replace its own


class NodeKind(IntEnum):
    """What happens at a node. Each comment says what the node's `about` holds."""

    DRAW = 0  # the pack from which it is dealt, if the table shares that pack
    SHARED = 1  # a draw that serves the whole table: its pack
    CHOICE = 2  # its `Situation`
    RAISE = 3  # the first bets then staked. Its second branch is for a player who lacks them
    STATE = 4  # the call of `chance.state`. Only such a node can close a loop
    END = 5  # what the round comes to


DRAW, SHARED, CHOICE, RAISE, STATE, END = NodeKind


class RuleNode(NamedTuple):
    """A point in a round. Each branch has a weight, a target, and an item to draw or choose."""

    kind: NodeKind
    items: Sequence[Any] = ()
    weights: Sequence[int] = ()
    targets: Sequence[int] = ()
    about: Any = None


class Situation(NamedTuple):
    """What a player knows at a choice, in words."""

    name: str  # the last `state` and what followed it, which other choices may have too
    history: str  # one way in which it comes about, which no other choice has


class RuleGraph:
    """The nodes of a rule. A round starts at a root, of which each value of its memory has one."""

    def __init__(self, nodes: list[RuleNode], roots: list[int]) -> None:
        self.nodes, self.roots = nodes, roots
        self._orders: dict[int, list[list[int]]] = {}

    def of_kind(self, *kinds: NodeKind) -> list[int]:
        return [at for at, node in enumerate(self.nodes) if node.kind in kinds]

    @cached_property
    def components(self) -> list[list[int]]:
        """Return the `components` of the whole graph."""
        return components(self.roots, lambda at: self.nodes[at].targets)

    def _order_from(self, root: int) -> list[list[int]]:
        """Return the `components` that follow a root, from the first, without the many ends."""
        nodes = self.nodes

        def inner_targets(at: int) -> list[int]:
            return [target for target in nodes[at].targets if nodes[target].kind is not END]

        if root not in self._orders:
            starts = [] if nodes[root].kind is END else [root]
            self._orders[root] = components(starts, inner_targets)[::-1]
        return self._orders[root]

    def is_loop(self, component: list[int]) -> bool:
        node = self.nodes[component[0]]
        return len(component) > 1 or (node.kind is STATE and component[0] in node.targets)

    def ways_out(self, loop: list[int], decisions: Decisions) -> dict[int, int]:
        """Return a branch that leads towards an end, for each node of the loop that has one."""
        found: dict[int, int] = {}
        arrivals: dict[int, list[tuple[int, int]]] = {at: [] for at in loop}
        for at in loop:
            node = self.nodes[at]
            for branch, weight in enumerate(decisions.get(at, node.weights)):
                if weight and node.targets[branch] in arrivals:
                    arrivals[node.targets[branch]].append((at, branch))
                elif weight:
                    found.setdefault(at, branch)
        for target in (waiting := list(found)):  # which grows as it goes
            for at, branch in arrivals[target]:
                if at not in found:
                    found[at] = branch
                    waiting.append(at)
        return found

    def refuse_endless_loops(self, decisions: Decisions) -> None:
        """Raise ScenarioError if, with these decisions, some round cannot end."""
        for loop in filter(self.is_loop, self.components):
            stuck = set(loop) - self.ways_out(loop, decisions).keys()
            if states := [at for at in stuck if self.nodes[at].kind is STATE]:
                call = self.nodes[min(states)].about
                how = "played in this way, " if decisions else ""
                raise ScenarioError(
                    f"{how}the loop never ends: nothing that can follow the state "
                    f"{call.text} finishes the round",
                    call.where,
                )

    def ending_chances(self, root: int, decisions: Decisions) -> dict[int, Fraction]:
        """Return the chance of each end that a round can reach. No loop may be endless."""
        # Sums are kept as numerators by denominator, since adding fractions is slow.
        arriving = defaultdict[int, dict[int, int]](dict, {root: {1: 1}})
        for component in self._order_from(root):
            visits = {at: _sum(arriving.pop(at)) for at in component if at in arriving}
            if visits and self.is_loop(component):
                rows: dict[int, dict[int, Fraction]] = {at: {} for at in self._sorted(component)}
                for at in component:
                    for target, chance in self._moves(at, decisions).items():
                        if target in rows:
                            rows[target][at] = chance
                visits = solve(rows, visits)
            for at, times in visits.items():
                kind, _, weights, targets, _ = self.nodes[at]
                if kind is STATE:
                    checked(times)
                weights, parts = decisions.get(at, weights), times.numerator
                whole = times.denominator * sum(weights)
                for target, weight in zip(targets, weights, strict=True):
                    if weight and parts:
                        sums = arriving[target]
                        sums[whole] = sums.get(whole, 0) + parts * weight
        return {at: _sum(arriving[at]) for at in sorted(arriving) if self.nodes[at].kind is END}

    def add_worths(
        self, component: list[int], decisions: Decisions, worths: dict[int, Fraction]
    ) -> None:
        """Give each node of a component the mean of the `worths` of the ends that it leads to.

        `worths` must have every end, and every earlier component. No loop may be endless.
        """
        if self.is_loop(component):
            rows, constants, inside = {}, {}, set(component)
            for at in self._sorted(component):
                moves = self._moves(at, decisions).items()
                rows[at] = {to: chance for to, chance in moves if to in inside}
                leaving = (chance * worths[to] for to, chance in moves if to not in inside)
                constants[at] = sum(leaving, Fraction())
            worths |= solve(rows, constants)
        elif (node := self.nodes[component[0]]).kind is not END:
            weights, sums = decisions.get(component[0], node.weights), defaultdict[int, int](int)
            for target, weight in zip(node.targets, weights, strict=True):
                parts, whole = worths[target].as_integer_ratio()
                sums[whole] += weight * parts
            worths[component[0]] = checked(_sum(sums) / sum(weights))

    def _moves(self, at: int, decisions: Decisions) -> dict[int, Fraction]:
        """Return the chance of each node that can come next."""
        weights, sums = decisions.get(at, self.nodes[at].weights), defaultdict[int, int](int)
        for target, weight in zip(self.nodes[at].targets, weights, strict=True):
            sums[target] += weight
        total = sum(weights)
        return {target: Fraction(weight, total) for target, weight in sums.items() if weight}

    def _sorted(self, loop: list[int]) -> list[int]:
        """Put a loop's states last, so that the equations come down to those among them."""
        return sorted(loop, key=lambda at: (self.nodes[at].kind is STATE, at))


def _sum(numerators: Mapping[int, int]) -> Fraction:
    return reduce(add, map(Fraction, numerators.values(), numerators))


def components(
    starts: Iterable[int], targets_of: Callable[[int], Iterable[int]]
) -> list[list[int]]:
    """Return the sets of nodes that lead to each other, each after all that it leads to.

    This is Tarjan's algorithm, without recursion. A node in no loop is a set by itself.
    """
    found: list[list[int]] = []
    stack: list[int] = []
    lowest: dict[int, int] = {}  # the first place on the stack that a node is known to reach
    for start in starts:
        if start in lowest:
            continue
        lowest[start], walk = 0, [(start, 0, iter(targets_of(start)))]
        stack.append(start)
        while walk:
            at, place, rest = walk[-1]
            for target in rest:
                if target not in lowest:
                    lowest[target] = len(stack)
                    walk.append((target, len(stack), iter(targets_of(target))))
                    stack.append(target)
                    break
                if lowest[target] < lowest[at]:
                    lowest[at] = lowest[target]
            else:
                walk.pop()
                if lowest[at] == place:
                    found.append(stack[place:])
                    del stack[place:]
                    for member in found[-1]:
                        lowest[member] = maxsize
                else:
                    lowest[walk[-1][0]] = min(lowest[walk[-1][0]], lowest[at])
    return found


def closed_components(
    starts: Iterable[int], targets_of: Callable[[int], Iterable[int]]
) -> list[set[int]]:
    """Return the `components` that nothing leads out of."""
    groups = map(set, components(starts, targets_of))
    return [group for group in groups if all(group.issuperset(targets_of(at)) for at in group)]


def label(outcome: Hashable) -> str:
    """Return an outcome's text in the log."""
    if isinstance(outcome, tuple) and type(outcome).__str__ is object.__str__:
        return "-".join(map(label, outcome))
    if isinstance(outcome, frozenset):
        return "-".join(sorted(map(label, outcome)))
    return str(outcome)


def word_for(item: Hashable) -> str:
    """Return an item's label as one word, so that a list of them can be read back."""
    return "_".join(label(item).split()) or "-"


def shown(kind: NodeKind, item: Hashable) -> str:
    """Return an item as the log and a chart show it. The table's are in square brackets."""
    return f"[{word_for(item)}]" if kind is SHARED else word_for(item)

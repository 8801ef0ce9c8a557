"""Follows every branch of a rule, to make a graph of all that can happen in a round."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import partial
from types import FrameType
from typing import Any, NamedTuple
from weakref import ref

from casino.core.errors import ScenarioError, Where
from casino.games.counting.chance import (
    NO_MEMORY,
    NO_RAISES,
    Bag,
    Chance,
    Item,
    Prepared,
    TooManyBranches,
    copies_of,
    require_unchanging,
)
from casino.games.counting.equations import too_many_states
from casino.games.counting.forks import (
    Contents,
    CountedBag,
    NewTableBag,
    PackKey,
    too_many_branches,
    weighted_draw,
)
from casino.games.counting.graph import (
    CHOICE,
    END,
    RAISE,
    STATE,
    RuleGraph,
    RuleNode,
    Situation,
    shown,
    word_for,
)
from casino.reading import limits

Rule = Callable[[Chance], Hashable]

MOST_DRAWS = 200  # between two states
MOST_RETRACED = 3_000_000  # steps on the way back to states, over all branches
MOST_MEMORIES = 10_000
REPEATED_BRANCHES = 30
BRANCHES_A_TICK = 1000
ADVICE = (
    "a rule takes all its randomness from `chance`, and remembers nothing between rounds, except "
    "in `chance.memory`"
)
TWO_OUTCOMES = f"the same draws gave two outcomes: {ADVICE}"


class Ending(NamedTuple):
    """The `about` of an end."""

    outcome: Any
    memory: Hashable  # as the round leaves it


class StateCall(NamedTuple):
    """The `about` of a state."""

    where: Where
    values: tuple[Hashable, ...]
    named: tuple[tuple[str, Hashable], ...]

    @property
    def text(self) -> str:
        named = (f"{name}={word_for(value)}" for name, value in self.named)
        return " ".join([*map(word_for, self.values), *named]) or "()"


class CountedRule(NamedTuple):
    graph: RuleGraph
    memories: list[Hashable]  # by root
    table_bags: set[Contents[Any]]  # those from which some draw is shared

    def outcome_chances(self) -> dict[Any, Fraction]:
        """Return the odds of a rule with no player or memory, in the order that they were met."""
        chances = self.graph.ending_chances(self.graph.roots[0], {})
        return {self.graph.nodes[at].about.outcome: chance for at, chance in chances.items()}


def outcome_chances(rule: Callable[[Chance], Item]) -> dict[Item, Fraction]:
    """Return the exact chance of each outcome of a rule that only draws."""
    return count_rule(rule).outcome_chances()


def count_rule(
    rule: Rule, memory: Hashable = NO_MEMORY, tick: Callable[[int], None] = lambda branches: None
) -> CountedRule:
    """Follow a rule from each value that its memory can reach.

    A rule that calls `state` is taken at its word, until it has passed `states.check_states`.
    """
    table_bags: set[Contents[Any]] = set()
    while True:
        explorer = Explorer(rule, table_bags)
        try:
            explorer.explore(memory, tick)
            return explorer.counted
        except NewTableBag as found:  # the draws that were already made from it count otherwise
            table_bags.add(found.args[0])


class Reached(BaseException):
    """The round has come to this state, and is followed no further.

    It passes through the rule, which must not catch it with its own errors.
    """


class _Step:
    """A node on the current path. `targets` has those of the branches that are done."""

    __slots__ = ("node", "result", "targets")

    def __init__(self, node: RuleNode, branch: int = 0) -> None:
        self.node, self.result = node, node.items[branch]
        self.targets: list[int] = []


class Explorer(Chance):
    """Plays a rule once for each path from a state to the next, as an odometer turns.

    A rule cannot be resumed, so each play first retraces the shortest path to its state.
    """

    _repeated_branches = REPEATED_BRANCHES

    def __init__(self, rule: Rule, table_bags: set[Contents[Any]]) -> None:
        self._rule, self._table_bags = rule, table_bags
        self._copies: Prepared[dict[Any, int]] = Prepared(copies_of)
        self._nodes: list[RuleNode] = []
        self._roots: list[int] = []
        self._numbers: dict[object, int] = {}  # of the nodes, so that like ones are made once
        self._ends: dict[Hashable, int] = {}
        self._memories: dict[Hashable, None] = {}
        # What is yet to be followed: the first memory, the path to a state, and that state.
        self._waiting: deque[tuple[Hashable, list[_Step], int | None]] = deque()
        self._branches = self._retraced = 0
        # The round that is being played
        self._first_memory: Hashable = NO_MEMORY
        self._state_memory: Hashable = NO_MEMORY  # as it was at the last state
        self._path: list[_Step] = []
        self._depth = self._state_depth = 0
        self._bags: list[ref[CountedBag[Any]]] = []
        self._packs: list[Contents[Any]] = []

    @property
    def counted(self) -> CountedRule:
        """Return what has been found so far. A state that is yet to be followed has no target."""
        graph = RuleGraph(self._nodes, self._roots)
        return CountedRule(graph, list(self._memories), self._table_bags)

    def explore(self, memory: Hashable, tick: Callable[[int], None]) -> None:
        self._note_memory(memory)
        while self._waiting:
            self._first_memory, self._path, state = self._waiting.popleft()
            self._state_depth = len(self._path)
            first = self._follow_branches(tick)
            if state is None:
                self._roots.append(first)
            else:
                self._nodes[state] = self._nodes[state]._replace(targets=(first,))

    def _follow_branches(self, tick: Callable[[int], None]) -> int:
        """Make the nodes that follow the current path, and return the first."""
        path = self._path
        while True:
            self._branches += 1
            self._retraced += self._state_depth
            if self._branches > limits.BRANCHES:
                raise too_many_branches()
            if self._retraced > MOST_RETRACED:
                raise too_many_states()
            if not self._branches % BRANCHES_A_TICK:
                tick(BRANCHES_A_TICK)
            target = self._play()
            if self._branches <= self._repeated_branches and self._play() != target:
                raise ScenarioError(TWO_OUTCOMES)
            while len(path) > self._state_depth:
                step = path[-1]
                step.targets.append(target)
                if len(step.targets) < len(step.node.items):
                    step.result = step.node.items[len(step.targets)]
                    break
                target = self._finished(path.pop())
            else:
                return target

    def _play(self) -> int:
        """Play along the path and on from it, and return the end or the state that is reached."""
        self._begin_round()
        try:
            target = self._end(self._rule(self), self._memory)
        except Reached as reached:
            target = reached.args[0]
        if self._depth != len(self._path):
            raise ScenarioError(TWO_OUTCOMES)
        return target

    def _begin_round(self) -> None:
        self._depth, self._memory, self._stakes = 0, self._first_memory, NO_RAISES
        self._bags, self._packs = [], []

    def _end(self, outcome: Hashable, memory: Hashable) -> int:
        number = self._ends.setdefault((outcome, memory), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(RuleNode(END, (), (), (), Ending(outcome, memory)))
            if memory is not self._first_memory:
                self._note_memory(memory)
        return number

    def _note_memory(self, memory: Hashable) -> None:
        if memory not in self._memories:
            if len(self._memories) == MOST_MEMORIES:
                raise TooManyBranches(f"`memory` takes over {MOST_MEMORIES:,} values")
            self._memories[memory] = None
            self._waiting.append((memory, [], None))

    def _finished(self, step: _Step) -> int:
        kind, items, weights, _, about = step.node
        if kind is RAISE:
            about, forfeit = about
            items, weights = (*items, "forfeits"), (1, 0)
            step.targets.append(self._end(*forfeit))
        node = RuleNode(kind, items, weights, tuple(step.targets), about)
        return self._number((node, type(items[0])), node)  # since 1 equals True

    def _number(self, key: object, node: RuleNode) -> int:
        number = self._numbers.setdefault(key, len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(node)
        return number

    def follow(self, make: Callable[..., RuleNode], *arguments: object) -> Any:
        """Return the current path's item at this step. `make` gives its node when first reached."""
        path, depth = self._path, self._depth
        if depth == len(path):
            if (node := make(*arguments)).kind is STATE:
                raise Reached(self._state_number(node))
            if depth - self._state_depth == MOST_DRAWS:
                raise TooManyBranches(
                    f"the rule never ends on some branch: one round went past {MOST_DRAWS} draws. "
                    "Leave out the draws that only repeat the round"
                )
            path.append(_Step(node))
        self._depth = depth + 1
        return path[depth].result

    def _state_key(self, call: StateCall) -> Hashable:
        """Return all that two rounds must have alike to be at one state."""
        bags = tuple(bag.condition for each in self._bags if (bag := each()))
        return call, self._memory, self._stakes, bags, tuple(self._packs)

    def _state_number(self, node: RuleNode) -> int:
        if (key := self._state_key(node.about)) not in self._numbers:
            settled, turning = self._path[: self._state_depth], self._path[self._state_depth :]
            path = [*settled, *(_Step(step.node, len(step.targets)) for step in turning)]
            self._waiting.append((self._first_memory, [*path, _Step(node)], len(self._nodes)))
        return self._number(key, node)

    def pick(self, items: Iterable[Item]) -> Item:
        return self.follow(weighted_draw, items)

    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        copies: Callable[[], dict[Item, int]]
        if type(items) is dict and self._depth < len(self._path):
            # An earlier play has checked this bag, and this one may only retrace its draws.
            copies = partial(self._copies, items.copy())
        else:
            copies = self._copies(items).copy
        pack = None
        if self._table_bags and not replace:
            contents = tuple(copies().items())
            if contents in self._table_bags:
                pack = PackKey(contents, False, self._packs.count(contents))
                self._packs.append(contents)
        bag = CountedBag(self.follow, copies, replace, pack)
        self._bags.append(ref(bag))  # a bag that the rule has let go of is no longer in use
        return bag

    def state(self, /, *values: Hashable, **named: Hashable) -> None:
        self.follow(_state, sys._getframe(1), values, named)
        self._state_memory = self._memory

    def _choose(self, options: tuple[Item, ...]) -> Item:
        return self.follow(self._choice, options)

    def _choice(self, options: tuple[Hashable, ...]) -> RuleNode:
        start = [] if self._first_memory is NO_MEMORY else [memory_word(self._first_memory)]
        seen, state, since = list[str](), "", 0
        for step in self._path:
            if step.node.kind is STATE:
                state, since = step.node.about.text, len(seen)
            elif step.node.kind is not RAISE:
                seen.append(shown(step.node.kind, step.result))
        name = history = " ".join(["after", *start, *seen]) if start or seen else "at the start"
        if state:  # to which rounds may have come from any memory
            memory = [memory_word(self._state_memory)] if start else []
            later = ["then", *seen[since:]] if seen[since:] else []
            name = " ".join(["at", *memory, state, *later])
        return RuleNode(CHOICE, options, (1,) * len(options), about=Situation(name, history))

    def _raise(self, forfeit: Any) -> None:
        staked = self._stakes.staked
        about = staked, Ending(forfeit, self._memory)
        self.follow(RuleNode, RAISE, (f"+{staked - forfeit.staked}",), (1,), (), about)


def memory_word(memory: Hashable) -> str:
    return f"memory={word_for(memory)}"


def _state(caller: FrameType, values: tuple[Hashable, ...], named: dict[str, Any]) -> RuleNode:
    call = StateCall(Where(caller.f_code.co_filename, caller.f_lineno), values, (*named.items(),))
    require_unchanging(call, "`state`")
    return RuleNode(STATE, ("",), (1,), about=call)

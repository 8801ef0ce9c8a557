"""Refuses a rule whose calls of `state` leave out something that matters.

What follows a state is counted only once, as it went for the first round to get there. Two checks
bring other rounds to it. The first misses nothing that the rule keeps in plain variables, if it
has time to finish. The second is a sample, which sees any kind of value and goes to any depth.
"""

import os
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from numbers import Number
from types import FrameType
from typing import Any

from casino.core.errors import ScenarioError
from casino.games.counting.branches import (
    TWO_OUTCOMES,
    CountedRule,
    Ending,
    Explorer,
    Reached,
    Rule,
    StateCall,
)
from casino.games.counting.chance import TooManyBranches
from casino.games.counting.forks import NewTableBag
from casino.games.counting.graph import CHOICE, RAISE, STATE, RuleNode
from casino.games.counting.routes import RuleRoute, routes

MOST_RECOUNTED = 250_000  # steps, which take a fifth of a second in all
STEPS_A_BRANCH = 10  # a new branch takes about as long as retracing so many steps
LONGEST_COMPARED = 100  # items. A longer collection is surely one of the rule's fixed tables
OWN_FOLDER = os.path.dirname(__file__)


def check_states(rule: Rule, counted: CountedRule) -> None:
    """Raise ScenarioError if a `state` leaves something out, or if a loop never ends."""
    if not counted.graph.of_kind(STATE):
        return
    retracer = _Retracer(rule, counted.table_bags)
    for route in routes(counted.graph):
        retracer.retrace(counted, route)
    _compare(counted, _Recounter(rule, counted.table_bags).recount(counted.memories[0]))
    counted.graph.refuse_endless_loops({})


def _refusal(call: StateCall | None) -> ScenarioError:
    """Return the error for a round that strayed from the graph, given the last state it passed."""
    if not call:
        return ScenarioError(TWO_OUTCOMES)
    return ScenarioError(
        f"`state` leaves out something that matters: two rounds came to the state {call.text}, "
        "and then went differently on the same draws. Give every `state` each variable that is "
        "used after it",
        call.where,
    )


def _agree(node: RuleNode, other: RuleNode) -> bool:
    """Return whether the same thing happens at both. A choice's name depends on the way to it."""
    return node[:3] == other[:3] and (node.kind is CHOICE or node.about == other.about)


class _Recounter(Explorer):
    """Counts a rule again, and merges two states only if the rule's variables are alike too."""

    _repeated_branches = 0  # as a list of objects is written differently each time

    def recount(self, memory: Hashable) -> CountedRule:
        """Return as much of the finer graph as there is time for."""

        def tick(branches: int) -> None:
            if STEPS_A_BRANCH * self._branches + self._retraced > MOST_RECOUNTED:
                raise TooManyBranches("there is no time for more")

        try:
            with suppress(TooManyBranches):
                self.explore(memory, tick)
        except NewTableBag:
            calls = [step.node.about for step in self._path if step.node.kind is STATE]
            raise _refusal(calls[-1] if calls else None) from None
        return self.counted

    def _state_key(self, call: StateCall) -> Hashable:
        return super()._state_key(call), tuple(_variables(sys._getframe()))


def _variables(frame: FrameType | None) -> Iterator[Hashable]:
    """Yield the line that each running function of the rule is at, and its plain variables."""
    while frame and frame.f_code is not Explorer._play.__code__:
        if not frame.f_code.co_filename.startswith(OWN_FOLDER):
            yield frame.f_lineno
            for name, value in frame.f_locals.items():
                if name not in frame.f_code.co_freevars and _is_plain(value):
                    yield name, repr(value)
        frame = frame.f_back


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple | list | dict | set | frozenset):
        return len(value) <= LONGEST_COMPARED
    return isinstance(value, str | Number)


def _compare(counted: CountedRule, finer: CountedRule) -> None:
    """Walk both graphs side by side, and raise ScenarioError where they part."""
    roots = dict(zip(counted.memories, counted.graph.roots, strict=True))
    starts = zip(finer.memories, finer.graph.roots, strict=False)
    last_states: dict[tuple[int, int], StateCall | None]
    last_states = {(roots[memory], root): None for memory, root in starts if memory in roots}
    for pair in (waiting := list(last_states)):  # which grows as it goes
        node, other = counted.graph.nodes[pair[0]], finer.graph.nodes[pair[1]]
        if not _agree(node, other):
            raise _refusal(last_states[pair])
        for targets in zip(node.targets, other.targets, strict=False):
            if targets not in last_states:
                last_states[targets] = node.about if node.kind is STATE else last_states[pair]
                waiting.append(targets)


class _Retracer(Explorer):
    """Plays a rule along routes of its graph, and refuses it if it goes another way."""

    def retrace(self, counted: CountedRule, route: RuleRoute) -> None:
        self._nodes, self._route = counted.graph.nodes, route
        self._first_memory = counted.memories[route.root]
        self._last_state: StateCall | None = None
        self._begin_round()
        try:
            ending = Ending(self._rule(self), self._memory)
        except Reached:
            return
        except (NewTableBag, TooManyBranches):  # neither of which the count met with here
            raise _refusal(self._last_state) from None
        if self._depth < len(route.moves) or ending != self._nodes[route.last].about:
            raise _refusal(self._last_state)

    def follow(self, make: Callable[..., RuleNode], *arguments: object) -> Any:
        moves, found = self._route.moves, make(*arguments)
        at, branch = moves[self._depth] if self._depth < len(moves) else (self._route.last, 0)
        node = self._nodes[at]
        if found.kind is RAISE:
            agrees = node.kind is RAISE and node.about == found.about[0]
        else:
            agrees = _agree(node, found)
        if not agrees:
            raise _refusal(self._last_state)
        if self._depth == len(moves):
            raise Reached
        if node.kind is STATE:
            self._last_state = node.about
        self._depth += 1
        return found.items[branch]

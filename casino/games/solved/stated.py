"""A solved game's rules as plain data, which is all that a stored run keeps of them."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from casino.core.errors import Where
from casino.games.counting.graph import CHOICE, END, STATE, NodeKind, RuleGraph, RuleNode, Situation

# A loop may make any number of shared draws with replacement. After so many, each seat has its own.
MOST_SHARED = 1000


class Payment(NamedTuple):
    """The `about` of an end."""

    text: str  # its word in the log, if it has one
    staked: int  # first bets, on the first of the game's bets
    memory: int  # the position of the next round's root
    returns: tuple[Fraction, ...]  # by bet: its stake plus its net result, in stakes


class StateName(NamedTuple):
    """The `about` of a state."""

    text: str
    where: Where  # which is not stored


class Pack(NamedTuple):
    """A bag that serves the whole table. A draw of one item from it has its number as `about`."""

    items: tuple[str, ...]
    copies: tuple[int, ...]
    replace: bool
    most_shared: int  # in one round


@dataclass(frozen=True)
class StatedGame:
    """Every item of the graph is a word. The weights of a draw from a pack are the copies left."""

    graph: RuleGraph
    bets: tuple[str, ...]
    memories: tuple[str, ...]  # the word for each root, if the game has a memory
    packs: tuple[Pack, ...]
    serves_all_seats: bool  # whether one round does

    def lines(self) -> list[str]:
        """Return a line of JSON for the game as a whole, and then one for each node."""
        whole = self.graph.roots, self.bets, self.memories, self.packs, self.serves_all_seats
        nodes = (
            node._replace(about=node.about.text) if node.kind is STATE else node
            for node in self.graph.nodes
        )
        return [json.dumps(each, default=str, separators=(",", ":")) for each in (whole, *nodes)]

    @classmethod
    def from_lines(cls, lines: list[str]) -> StatedGame:
        (roots, bets, memories, packs, serves_all_seats), *nodes = map(json.loads, lines)
        graph = RuleGraph([_node(*node) for node in nodes], roots)
        packs = tuple(Pack(tuple(items), tuple(copies), *rest) for items, copies, *rest in packs)
        return cls(graph, tuple(bets), tuple(memories), packs, serves_all_seats)


def _node(
    kind: int, items: list[str], weights: list[int], targets: list[int], about: Any
) -> RuleNode:
    if kind == END:
        text, staked, memory, returns = about
        about = Payment(text, staked, memory, tuple(map(Fraction, returns)))
    elif kind == CHOICE:
        about = Situation(*about)
    elif kind == STATE:
        about = StateName(about, Where())
    return RuleNode(NodeKind(kind), tuple(items), tuple(weights), tuple(targets), about)


def digest_of(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()

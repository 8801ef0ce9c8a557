"""Plays a round of a solved game on the floor, by walking its graph.

The table's cards are dealt first. Each seat then draws its own from what is left, as if no other
seat had drawn. So every seat has the exact odds of the rule, and all see the same shared cards.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field

from casino.core.logs import Log
from casino.core.money import BILLION, scale
from casino.core.records import inlined, portable, record
from casino.core.streams import Stream
from casino.games.counting.graph import CHOICE, END, RAISE, SHARED, STATE
from casino.games.rounds import Payoff, Rules, Spot, note

NO_PACK = NOT_DRAWN = -1


@record
class FlatGraph:
    """A stated game in lists of numbers. The branches of all its nodes are numbered in one run."""

    roots: Sequence[int]
    root_limits: Sequence[int]  # from `word_limits`: the long run of the memory
    # By node
    kinds: Sequence[int]
    firsts: Sequence[int]  # its first branch. One more entry follows the last node's
    details: Sequence[int]  # a draw's pack, a raise's stakes, or the number of a choice or an end
    # By branch
    targets: Sequence[int]
    limits: Sequence[int]  # from `word_limits` or, in a pack, the copies that the seat has not seen
    faces: Sequence[int]  # the position of its item in the pack
    # By end
    stakes: Sequence[int]
    memories: Sequence[int]


@record
class PlayTable:
    """A way of playing, for each budget in turn."""

    budgets: Sequence[int]
    options: Sequence[int]  # by budget and choice: the one that is taken, and then the mistake
    choices: int
    mistakes: int  # in a billion decisions


@record
class SolvedPayoff(Payoff):
    """Its `returns` are by end, and include any raise."""

    is_raised: bool  # whether it is the bet on which the player decides
    play: PlayTable
    nets: Sequence[float]  # by end
    mean_nets: Sequence[float]  # by budget; empty if the round's luck is not measured


@record
class SolvedSpot(Spot):
    """A spot as a solved game sees it. It adds no field, since the floor makes plain spots."""

    payoff: SolvedPayoff = field(init=False)
    next: SolvedSpot | None = None


@record
class TablePack:
    """A bag that serves the table, as it stands in the round under way."""

    copies: Sequence[int]
    size: int
    replace: bool
    cards: list[int]  # the table's, with room for the most that a round can show
    hidden: list[int]  # by face: those of them that this seat has yet to see, unless `replace`
    dealt: int = 0
    seen: int = 0  # by this seat


@record
class SolvedRules(Rules):
    graph: FlatGraph
    packs: list[TablePack]
    serves_all_seats: bool
    memory: int = NOT_DRAWN  # the position of the next round's root


def play_solved(
    rules: SolvedRules, spots: SolvedSpot | None, stream: Stream, draws: Log | None
) -> None:
    graph = rules.graph
    if rules.memory == NOT_DRAWN:
        rules.memory = _search(graph.root_limits, 0, len(graph.roots), stream.word())
    for pack in rules.packs:
        _shuffle(pack, stream)
    while spots:
        # One player's spots stand together.
        main, others = spots, spots.next
        while others and (rules.serves_all_seats or others.player_state is spots.player_state):
            if others.payoff.is_raised:
                main = others
            others = others.next
        outcome = draws.rows() if draws else 0
        level = _budget_level(main)
        end = _walk(rules, main, level, stream, draws)
        rules.memory = graph.memories[end]
        while spots and spots is not others:
            _settle(spots, graph.stakes[end], end, level)
            spots.outcome, spots = outcome, spots.next


@portable
def _shuffle(pack: TablePack, stream: Stream) -> None:
    """Begin a round. Without `replace`, set the table's cards aside before any seat draws."""
    pack.dealt = pack.seen = 0
    if not pack.replace:
        for face in range(len(pack.hidden)):
            pack.hidden[face] = 0
        while pack.dealt < len(pack.cards):
            face = _deal(pack, pack.size - pack.dealt, stream)
            pack.cards[pack.dealt] = face
            pack.hidden[face] += 1
            pack.dealt += 1


@portable
def _deal(pack: TablePack, left: int, stream: Stream) -> int:
    face, card = 0, stream.below(left)
    while card >= pack.copies[face] - pack.hidden[face]:
        card -= pack.copies[face] - pack.hidden[face]
        face += 1
    return face


@inlined
def _budget_level(main: SolvedSpot) -> int:
    """Return the position of the largest budget that the player has."""
    budgets, level = main.payoff.play.budgets, 0
    raises = main.player_state.spare // main.stake if main.payoff.is_raised else 0
    while level + 1 < len(budgets) and budgets[level + 1] <= 1 + raises:
        level += 1
    return level


@portable
def _walk(
    rules: SolvedRules, main: SolvedSpot, level: int, stream: Stream, draws: Log | None
) -> int:
    """Play one seat's round, log its root and its branches, and return the number of its end."""
    graph = rules.graph
    for pack in rules.packs:
        _turn_face_down(pack)
    at = graph.roots[rules.memory]
    note(draws, rules.memory)
    while graph.kinds[at] != END:
        kind, first, detail = graph.kinds[at], graph.firsts[at], graph.details[at]
        if kind == STATE:
            branch = first
        elif kind == RAISE:
            branch = first if detail <= main.payoff.play.budgets[level] else first + 1
        elif kind == CHOICE:
            branch = first + _option_taken(main, level, detail)
        elif kind == SHARED:
            branch = _draw_shared(graph, at, rules.packs[detail], stream)
        elif detail == NO_PACK:
            branch = _search(graph.limits, first, graph.firsts[at + 1], stream.word())
        else:
            branch = _draw_own(graph, at, rules.packs[detail], stream)
        note(draws, branch - first)
        at = graph.targets[branch]
    return graph.details[at]


@inlined
def _turn_face_down(pack: TablePack) -> None:
    """Hide from the next seat the table's cards that the last one saw."""
    if not pack.replace:
        for card in range(pack.seen):
            pack.hidden[pack.cards[card]] += 1
    pack.seen = 0


@inlined
def _option_taken(main: SolvedSpot, level: int, choice: int) -> int:
    play = main.payoff.play
    cell = 2 * (level * play.choices + choice)
    if play.mistakes and main.player_state.stream.below(BILLION) < play.mistakes:
        cell += 1
    return play.options[cell]


@portable
def _search(limits: Sequence[int], low: int, high: int, word: int) -> int:
    """Return the first position from `low`, and below `high`, whose limit is not below the word."""
    while low + 1 < high:
        middle = (low + high) // 2
        if word > limits[middle - 1]:
            low = middle
        else:
            high = middle
    return low


@inlined
def _draw_shared(graph: FlatGraph, at: int, pack: TablePack, stream: Stream) -> int:
    """Return the branch for the next of the table's cards."""
    branch, face = graph.firsts[at], _next_shared(pack, stream)
    while graph.faces[branch] != face:
        branch += 1
    return branch


@portable
def _next_shared(pack: TablePack, stream: Stream) -> int:
    if pack.seen == len(pack.cards):  # only in a very long loop; see `MOST_SHARED`
        return _deal(pack, pack.size, stream)
    if pack.seen == pack.dealt:  # only with `replace`
        pack.cards[pack.dealt] = _deal(pack, pack.size, stream)
        pack.dealt += 1
    face = pack.cards[pack.seen]
    pack.seen += 1
    if not pack.replace:
        pack.hidden[face] -= 1
    return face


@portable
def _draw_own(graph: FlatGraph, at: int, pack: TablePack, stream: Stream) -> int:
    """Return the branch for a card that is neither seen already nor set aside for the table."""
    branch, left = graph.firsts[at], pack.seen - pack.dealt
    for other in range(branch, graph.firsts[at + 1]):
        left += graph.limits[other]
    card = stream.below(left)
    while card >= graph.limits[branch] - pack.hidden[graph.faces[branch]]:
        card -= graph.limits[branch] - pack.hidden[graph.faces[branch]]
        branch += 1
    return branch


@inlined
def _settle(spot: SolvedSpot, staked: int, end: int, level: int) -> None:
    payoff = spot.payoff
    spot.returned = payoff.returns[end]
    spot.payout = scale(spot.stake, spot.returned, payoff.denominator)
    spot.added = spot.stake * (staked - 1) if payoff.is_raised else 0
    if len(payoff.mean_nets):
        spot.luck = spot.stake * (payoff.nets[end] - payoff.mean_nets[level])

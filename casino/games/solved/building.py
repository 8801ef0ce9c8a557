"""Turns a counted rule into a game: a plain pay table if it can be one, or else a solved game."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from casino.core.errors import ScenarioError, quote
from casino.core.names import fold
from casino.core.streams import StreamKey, whole_weights
from casino.games.counting.branches import CountedRule, memory_word
from casino.games.counting.forks import PackKey, too_many_branches
from casino.games.counting.graph import (
    CHOICE,
    DRAW,
    END,
    RAISE,
    SHARED,
    STATE,
    NodeKind,
    RuleGraph,
    RuleNode,
    word_for,
)
from casino.games.counting.pay_table import (
    PayTable,
    pays_text,
    play_rule,
    require_bet_names,
    table_of,
)
from casino.games.family import Style, Tick
from casino.games.solved.game import SolvedGame
from casino.games.solved.stated import MOST_SHARED, Pack, Payment, StatedGame, StateName
from casino.games.solved.written import WrittenRule, blamed
from casino.reading import limits


def counted_game(
    written: WrittenRule, counted: CountedRule, watched: WrittenRule
) -> PayTable | SolvedGame:
    """Return the game, which keeps the rule for `--simulate`. `watched` gives the pays."""
    kinds = {node.kind for node in counted.graph.nodes}
    serves_all_seats = written.serves_all_seats(SHARED in kinds)
    if SHARED in kinds and not kinds & {DRAW, CHOICE, RAISE}:
        serves_all_seats = True
    shares_some = SHARED in kinds and not serves_all_seats
    if shares_some and written.has_memory:
        raise ScenarioError(
            "a game with a memory cannot share only some of its draws, since one seat's round "
            "would change the memory for the next, who has the same cards; leave out `shared=True`"
        )
    if shares_some or kinds & {CHOICE, RAISE}:
        stated = _StepByStep(counted).stated(watched)
    elif written.has_memory:
        stated = _by_outcomes(counted, watched, serves_all_seats)
    else:
        return _pay_table(written, counted, watched, Style(shared=serves_all_seats))
    return SolvedGame(written.name, stated, written, counted.memories)


def _pay_table(
    written: WrittenRule, counted: CountedRule, watched: WrittenRule, style: Style
) -> PayTable:
    def play(plays: int, key: StreamKey, tick: Tick) -> Mapping[Hashable, int]:
        with blamed(written.where):
            return play_rule(written.play_round, plays, key, tick)

    chances, bets = counted.outcome_chances(), watched.bets
    if bets is None:
        rows = watched.returns(chances, are_all=True).items()
        bets = {bet: dict(zip(chances, map(pays_text, row), strict=True)) for bet, row in rows}
    return table_of(written.name, chances, bets, style, play)


def _payments(
    counted: CountedRule, rule: WrittenRule
) -> tuple[tuple[str, ...], dict[int, Payment]]:
    """Return the names of the bets, and the payment at each end."""
    endings = {at: counted.graph.nodes[at].about for at in counted.graph.of_kind(END)}
    outcomes = dict.fromkeys(ending.outcome for ending in endings.values())
    require_bet_names(rows := rule.returns(outcomes, are_all=True))
    returns = dict(zip(outcomes, zip(*rows.values(), strict=True), strict=True))
    roots = {memory: number for number, memory in enumerate(counted.memories)}
    return tuple(rows), {
        at: Payment("", outcome.staked if rule.has_player else 1, roots[memory], returns[outcome])
        for at, (outcome, memory) in endings.items()
    }


def _memory_words(counted: CountedRule, rule: WrittenRule) -> tuple[str, ...]:
    return _words(map(memory_word, counted.memories)) if rule.has_memory else ()


def _words(items: Iterable[Hashable]) -> tuple[str, ...]:
    """Return the items as words, which must differ so that the log can be read back."""
    words = tuple(map(word_for, items))
    if len(set(map(fold, words))) < len(words):
        twin = Counter(map(fold, words)).most_common(1)[0][0]
        raise ScenarioError(f"two different items are both written {quote(twin)}")
    return words


def _by_outcomes(counted: CountedRule, rule: WrittenRule, serves_all_seats: bool) -> StatedGame:
    """State each round as two draws: of its outcome, and of the memory that it leaves."""
    graph, (bets, payments) = counted.graph, _payments(counted, rule)
    memories = _memory_words(counted, rule)
    nodes = [RuleNode(END, about=payment) for payment in payments.values()]
    numbers = {at: number for number, at in enumerate(payments)}

    def draw(items: Iterable[Hashable], chances: Sequence[Fraction], targets: list[int]) -> int:
        nodes.append(RuleNode(DRAW, _words(items), tuple(whole_weights(chances)), tuple(targets)))
        return len(nodes) - 1

    def memory_draw(ends: dict[int, Fraction]) -> int:
        after = (memories[payments[at].memory] for at in ends)
        return draw(after, list(ends.values()), [numbers[at] for at in ends])

    roots = []
    for root in graph.roots:
        outcomes = defaultdict[Hashable, dict[int, Fraction]](dict)
        for at, chance in graph.ending_chances(root, {}).items():
            outcomes[graph.nodes[at].about.outcome][at] = chance
        chances = [sum(ends.values(), Fraction()) for ends in outcomes.values()]
        roots.append(draw(outcomes, chances, list(map(memory_draw, outcomes.values()))))
    return StatedGame(RuleGraph(nodes, roots), bets, memories, (), serves_all_seats)


class _StepByStep:
    """States a round with all its draws and decisions. Each node keeps its number."""

    def __init__(self, counted: CountedRule) -> None:
        self._counted, self._nodes = counted, list(counted.graph.nodes)
        self._packs: dict[PackKey, int] = {}

    def stated(self, rule: WrittenRule) -> StatedGame:
        counted, nodes = self._counted, self._nodes
        bets, payments = _payments(counted, rule)
        for at, node in enumerate(counted.graph.nodes):
            if node.kind is END:
                text = "" if rule.has_player else f"={word_for(node.about.outcome)}"
                nodes[at] = node._replace(about=payments[at]._replace(text=text))
            elif node.kind is STATE:
                nodes[at] = node._replace(about=StateName(node.about.text, node.about.where))
            elif node.kind in (DRAW, SHARED) and node.about:
                nodes[at] = self._one_by_one(node)
            else:
                nodes[at] = node._replace(items=_words(node.items))
        graph = RuleGraph(nodes, counted.graph.roots)
        packs = tuple(_pack(graph, number, key) for key, number in self._packs.items())
        return StatedGame(graph, bets, _memory_words(counted, rule), packs, False)

    def _one_by_one(self, node: RuleNode) -> RuleNode:
        """Return the first of the single draws that make up a draw of a hand from a pack."""
        key, left = node.about
        pack = self._packs.setdefault(key, len(self._packs))
        places = {item: place for place, (item, _) in enumerate(left)}
        words = _words(places)
        # A hand is the sorted places of its items. Shorter ones are made from longer ones.
        hands: dict[tuple[int, ...], int] = {
            tuple(places[item] for item in hand): target
            for hand, target in zip(node.items, node.targets, strict=True)
        }
        while () not in hands:
            branches = defaultdict[tuple[int, ...], dict[int, int]](dict)
            for hand, target in hands.items():
                for at, place in enumerate(hand):
                    branches[hand[:at] + hand[at + 1 :]][place] = target
            hands = {}
            for hand, targets in branches.items():
                order = sorted(targets)
                copies = (left[at][1] - (0 if key.replace else hand.count(at)) for at in order)
                items, ends = tuple(words[at] for at in order), tuple(targets[at] for at in order)
                hands[hand] = len(self._nodes)
                self._nodes.append(RuleNode(node.kind, items, tuple(copies), ends, pack))
            if len(self._nodes) > 2 * limits.BRANCHES:
                raise too_many_branches()
        return self._nodes.pop()


def _pack(graph: RuleGraph, number: int, key: PackKey) -> Pack:
    items: Iterable[Any]
    items, copies = zip(*key.contents, strict=True)
    shared = _most_draws(graph, SHARED, number)
    if key.replace:
        return Pack(_words(items), copies, True, min(shared, MOST_SHARED))
    # The table's cards are dealt first, as many as any seat may come to see.
    if shared + (own := _most_draws(graph, DRAW, number)) > sum(copies):
        raise ScenarioError(
            f"a bag of {sum(copies)} items is too small to set aside {shared} for the table, and "
            f"still give a player {own}"
        )
    return Pack(_words(items), copies, False, shared)


def _most_draws(graph: RuleGraph, kind: NodeKind, pack: int) -> int:
    """Return the most draws of this kind that a round makes from a pack. A loop makes very many."""
    most: dict[int, int] = {}
    for component in graph.components:
        nodes = [graph.nodes[at] for at in component]
        draws = max((most.get(to, 0) for node in nodes for to in node.targets), default=0)
        if any(node.kind is kind and node.about == pack for node in nodes):
            draws += MOST_SHARED if graph.is_loop(component) else 1
        most |= dict.fromkeys(component, draws)
    return max(most.values())

"""Finds the best play by backward induction, and the decisions of a player who plays otherwise.

A player's *budget* is the most first bets that they can stake in a round.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from casino.games.counting.equations import too_many_states
from casino.games.counting.graph import CHOICE, END, RAISE, Decisions, RuleGraph
from casino.games.solved.long_run import LongRun
from casino.games.solved.rerouting import long_runs, with_one_long_run
from casino.games.solved.stated import Payment, StatedGame

MOST_IMPROVING = 300_000  # nodes, over all the times that they are solved again

Rankings = dict[int, list[int]]  # by choice: the options that a player can afford, the best first


class ChosenPlay(NamedTuple):
    """How a player decides. Wherever they want nothing that they can afford, they play best."""

    name: str = "best"
    wanted: Mapping[int, int] = {}  # an option, by choice
    mistakes: Fraction = Fraction()  # the share of decisions that go to the best other option


BEST = ChosenPlay()


def main_return(payment: Payment) -> Fraction:
    return payment.returns[0]


class Solver:
    """The best play of one game, for each budget."""

    def __init__(self, stated: StatedGame) -> None:
        self._stated, self._graph = stated, stated.graph
        nodes = stated.graph.nodes
        self.choices, self._raises = stated.graph.of_kind(CHOICE), stated.graph.of_kind(RAISE)
        self.budgets: list[int] = sorted({1, *(nodes[at].about for at in self._raises)})
        self._needs = _needs(stated.graph)
        # As at a real table, nobody is dealt in who could be left unable to finish the round.
        self.outlay = max(self._needs[root] for root in stated.graph.roots)
        self._advantages = [Fraction()] * len(stated.graph.roots)  # of leaving each memory
        self._rankings: dict[int, Rankings] = {}
        if stated.memories and self.choices:
            self._allow_for_memory()
        self.best_run = self.long_run(BEST)

    def _allow_for_memory(self) -> None:
        """Weigh what each decision does to later rounds too, by Howard's policy iteration."""
        graph, budget = self._graph, self.budgets[-1]
        taken = {at: first for at, (first, _) in self.options(BEST, budget).items()}
        last: set[int] = set()
        for _ in range(2 + MOST_IMPROVING // len(graph.nodes)):
            taken = with_one_long_run(graph, taken, last)
            run, last = self.long_run(BEST._replace(wanted=taken)), long_runs(graph, taken)[0]
            mean, self._advantages = run.mean(main_return), run.advantages(main_return)
            self._rankings[budget], worths = self._rank(budget)
            if [worths[root] - mean for root in graph.roots] == self._advantages:
                return
            # A change to an option that is merely as good could be undone again for ever.
            for at, option in taken.items():
                if worths[graph.nodes[at].targets[option]] < worths[at]:
                    taken[at] = self._rankings[budget][at][0]
        raise too_many_states()

    def long_run(self, play: ChosenPlay) -> LongRun:
        """Return the long run of a player who has money enough."""
        return LongRun(self._stated, self.decisions(play, self.budgets[-1]))

    def options(self, play: ChosenPlay, budget: int) -> dict[int, tuple[int, int]]:
        """Return, by choice, the option that the player takes and the one that is a mistake."""
        if self.choices and budget not in self._rankings:
            self._rankings[budget], _ = self._rank(budget)
        found = {}
        for at in self.choices:
            ranking = self._rankings[budget][at]
            first = play.wanted[at] if play.wanted.get(at) in ranking else ranking[0]
            found[at] = first, next((other for other in ranking if other != first), first)
        return found

    def decisions(self, play: ChosenPlay, budget: int) -> Decisions:
        decisions, (mistaken, whole) = self._forfeits(budget), play.mistakes.as_integer_ratio()
        for at, (first, second) in self.options(play, budget).items():
            decisions[at] = weights = [0] * len(self._graph.nodes[at].items)
            weights[first] += whole - mistaken
            weights[second] += mistaken
        return decisions

    def _forfeits(self, budget: int) -> dict[int, Sequence[int]]:
        return {at: (0, 1) for at in self._raises if self._graph.nodes[at].about > budget}

    def _rank(self, budget: int) -> tuple[Rankings, dict[int, Fraction]]:
        """Return the rankings for this budget, and what each node is worth with best play."""
        graph, decisions, rankings = self._graph, self._forfeits(budget), Rankings()
        ends = ((at, graph.nodes[at].about) for at in graph.of_kind(END))
        worths = {at: main_return(end) + self._advantages[end.memory] for at, end in ends}
        for component in graph.components:
            choices = (at for at in component if graph.nodes[at].kind is CHOICE)
            options = {at: self._affordable(at, budget) for at in choices}
            if not options:
                graph.add_worths(component, decisions, worths)
            elif graph.is_loop(component):
                rankings |= self._rank_in_loop(component, options, worths)
            else:
                (at,) = component
                rankings[at] = self._sorted(at, options[at], worths)
                worths[at] = worths[graph.nodes[at].targets[rankings[at][0]]]
        return rankings, worths

    def _affordable(self, at: int, budget: int) -> list[int]:
        """Return the options after which the round can surely be finished, or all if none is so."""
        needs = [self._needs[target] for target in self._graph.nodes[at].targets]
        within = [option for option, need in enumerate(needs) if need <= budget]
        return within or list(range(len(needs)))

    def _sorted(self, at: int, options: list[int], worths: dict[int, Fraction]) -> list[int]:
        targets = self._graph.nodes[at].targets
        return sorted(options, key=lambda option: -worths[targets[option]])

    def _rank_in_loop(
        self, loop: list[int], options: Rankings, worths: dict[int, Fraction]
    ) -> Rankings:
        """Start from a play that surely ends, and improve it. No improvement makes it endless."""
        graph, nodes = self._graph, self._graph.nodes
        ways_out = graph.ways_out(loop, self._among(options))
        # A player who can afford no way out of the loop must take one all the same.
        options |= {at: list(range(len(nodes[at].items))) for at in options if at not in ways_out}
        ways_out = graph.ways_out(loop, self._among(options))
        taken = {at: [ways_out[at]] for at in options}
        for _ in range(2 + MOST_IMPROVING // len(loop)):
            graph.add_worths(loop, self._among(taken), worths)
            rankings = {at: self._sorted(at, options[at], worths) for at in options}
            best = {at: ranking[:1] for at, ranking in rankings.items()}
            better = [at for at in best if worths[nodes[at].targets[best[at][0]]] > worths[at]]
            if not better:
                break
            taken |= {at: best[at] for at in better}
        else:
            raise too_many_states()
        # The first of equal options may go round for ever, as by turning down the best card.
        for at in options.keys() - graph.ways_out(loop, self._among(best)).keys():
            rankings[at] = list(dict.fromkeys(taken[at] + rankings[at]))
        return rankings

    def _among(self, options: Rankings) -> Decisions:
        """Return the decisions of a player who takes any of these options."""
        return {
            at: [int(option in own) for option in range(len(self._graph.nodes[at].items))]
            for at, own in options.items()
        }


def _needs(graph: RuleGraph) -> dict[int, int]:
    """Return, for each node, the least budget that finishes a round whatever is drawn.

    In a loop with choices, it is only that of the cheapest way out.
    """
    least: dict[int, int] = {}
    for component in graph.components:
        nodes = [graph.nodes[at] for at in component]
        if nodes[0].kind is END:
            staked = nodes[0].about.staked
        elif nodes[0].kind is RAISE:  # which is in no loop, since a state includes the stakes
            staked = least[nodes[0].targets[0]]
        else:
            deciding = min if any(node.kind is CHOICE for node in nodes) else max
            staked = deciding(least[to] for node in nodes for to in node.targets if to in least)
        least |= dict.fromkeys(component, staked)
    return least

"""A solved game as the rest of the package sees it: its bets, their odds, and its log."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from casino.core.errors import ScenarioError
from casino.games.counting.graph import END, STATE, shown
from casino.games.counting.pay_table import in_parts
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Deviations, Kind, Playable, Style, name_with_mistakes
from casino.games.odds import Odds
from casino.games.referee import reach_with_raises
from casino.games.rounds import Terms
from casino.games.solved import charts, flattening
from casino.games.solved.dealing import FlatGraph, PlayTable, SolvedPayoff, SolvedRules, play_solved
from casino.games.solved.long_run import LongRun
from casino.games.solved.referee import SolvedReferee
from casino.games.solved.stated import Payment, StatedGame, digest_of
from casino.games.solved.strategy import BEST, ChosenPlay, Solver, main_return
from casino.games.solved.together import shared_swings
from casino.games.solved.written import WrittenRule
from casino.reading.section import Key, Section
from casino.reading.tree import Node


@dataclass(frozen=True, kw_only=True)
class SolvedBet(Bet):
    """A bet as one way of playing has it. Its `returns` are by end, less any raise."""

    game: SolvedGame = field(compare=False, repr=False)
    number: int  # among the game's bets
    play: ChosenPlay = field(compare=False)
    long_run: LongRun = field(compare=False)
    distribution: Returns = field(compare=False)

    @property
    def logged_name(self) -> str:
        return self.game.stated.bets[self.number]

    @cached_property
    def payoff(self) -> SolvedPayoff:
        return self.game.payoff_of(self)

    @cached_property
    def runs_by_budget(self) -> list[LongRun]:
        solver, stated = self.game.solver, self.game.stated
        short = (LongRun(stated, solver.decisions(self.play, n)) for n in solver.budgets[:-1])
        return [*short, self.long_run]


class SolvedGame(Playable):
    has_state = logs_draws = True
    bets: tuple[SolvedBet, ...]

    def __init__(
        self,
        name: str,
        stated: StatedGame,
        written: WrittenRule | None = None,
        memories: Sequence[Hashable] = (),
    ) -> None:
        """`written` is the rule itself, where it is at hand, and `memories` are its own values."""
        self.name, self.stated, self.written, self.memories = name, stated, written, memories
        self.style = Style(shared=stated.serves_all_seats or bool(stated.packs))
        self.solver = Solver(stated)
        self._can_raise = len(self.solver.budgets) > 1
        if self.solver.choices or self._can_raise:
            self.main_bet = stated.bets[0]
        nodes = stated.graph.nodes
        self._payments: list[Payment] = [nodes[at].about for at in stated.graph.of_kind(END)]
        run = self.solver.best_run
        self.bets = tuple(self._bet(bet, at, BEST, run) for at, bet in enumerate(stated.bets))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "written": None, "memories": ()}  # workers get no code

    def definition(self) -> dict[str, Any]:
        lines = self.stated.lines()
        return {"kind": "solved", "graph": lines, "sha256": digest_of(lines)}

    def _bet(self, name: str, number: int, play: ChosenPlay, run: LongRun) -> SolvedBet:
        amounts, per = in_parts(name, [end.returns[number] for end in self._payments])
        in_parts(name, [Fraction(max(amounts), per) + self.solver.budgets[-1], Fraction(1, per)])
        chances = run.chances(lambda end: end.returns[number])
        distribution = Returns(per, {int(back * per): chance for back, chance in chances.items()})
        return SolvedBet(
            name=name,
            returns=amounts,
            denominator=per,
            rtp=distribution.mean,
            terms=Terms(outlay=self.solver.outlay if number == 0 else 1),
            mean_wager=run.mean(lambda end: end.staked) if number == 0 else Fraction(1),
            game=self,
            number=number,
            play=play,
            long_run=run,
            distribution=distribution,
        )

    def returns(self, bet: Bet) -> Returns:
        assert isinstance(bet, SolvedBet)
        return bet.distribution

    def streaks(self, bet: Bet) -> list[tuple[float, float]]:
        assert isinstance(bet, SolvedBet)
        if not self.stated.memories:
            return []
        largest = max(abs(back - 1) for back in bet.distribution.before_free_spins)
        nets = bet.long_run.lasting_chances(lambda end: end.returns[bet.number] - 1)
        return [(float(abs(net)), float(p)) for net, p in nets.items() if abs(net) > largest]

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.solved.odds import SolvedOdds

        return SolvedOdds(self, only, played)

    @property
    def has_exact_edges(self) -> bool:
        return not (self.stated.memories or self._can_raise)

    def why_dependent(self, bets: Sequence[Bet]) -> str:
        if self.stated.memories:
            return f"a round of {self.name} depends on the table's memory"
        if self._can_raise:
            return f"a round of {self.name} depends on the money left to raise"
        return f"a round of {self.name} is played step by step, and not drawn from a pay table"

    # How players decide

    @cached_property
    def chart_lines(self) -> list[charts.ChartLine]:
        return charts.chart_lines(self.stated.graph, self.solver)

    def inline_play(self, play: Node) -> Node:
        return charts.with_chart_inline(play) if self.main_bet else play

    def played_as(self, play: Node | None, owner: str, mistakes: Fraction) -> Bet:
        chosen = BEST._replace(mistakes=mistakes)
        if play:
            chosen = charts.read_play(play, self.chart_lines, owner, mistakes)
        if chosen == BEST:
            return self.bets[0]
        name = name_with_mistakes(f"{self.main_bet}:{chosen.name}", mistakes)
        try:
            for budget in self.solver.budgets:
                self.stated.graph.refuse_endless_loops(self.solver.decisions(chosen, budget))
            return self._bet(name, 0, chosen, self.solver.long_run(chosen))
        except ScenarioError as error:
            if not play:
                raise
            raise play.error(error.problems[0].cause) from None

    def beside(self, bet: Bet, main: SolvedBet) -> SolvedBet:
        """Return a bet as it is when the main one is played so, which may move the memory."""
        assert isinstance(bet, SolvedBet)
        return self._bet(bet.name, bet.number, main.play, main.long_run)

    # On the floor

    @cached_property
    def _flat_graph(self) -> FlatGraph:
        return flattening.flat_graph(self.stated, self.solver.best_run.shares)

    @cached_property
    def _best_table(self) -> PlayTable:
        return flattening.play_table(self.solver, BEST)

    def rules(self) -> SolvedRules:
        return SolvedRules(
            play=play_solved,  # type: ignore[arg-type]
            graph=self._flat_graph,
            packs=list(map(flattening.table_pack, self.stated.packs)),
            serves_all_seats=self.stated.serves_all_seats,
        )

    def payoff_of(self, bet: SolvedBet) -> SolvedPayoff:
        is_raised, per = bet.logged_name == self.main_bet, bet.denominator
        raises = [end.staked - 1 if is_raised else 0 for end in self._payments]
        is_best = bet.play == BEST
        return SolvedPayoff(
            returns=[back + more * per for back, more in zip(bet.returns, raises, strict=True)],
            denominator=per,
            least_win=bet.least_win,
            is_raised=is_raised,
            play=self._best_table if is_best else flattening.play_table(self.solver, bet.play),
            nets=[back / per - 1 for back in bet.returns],
            mean_nets=[float(rtp - 1) for rtp in self._returns_by_budget(bet)],
        )

    def _returns_by_budget(self, bet: SolvedBet) -> list[Fraction]:
        """Return the means from which a round's luck is measured, or none if it is not.

        With a memory, the mean of one round is much of the luck, so the real win has to serve.
        """
        if self.stated.memories or not self._can_raise:
            return []
        if bet.number:  # a side bet is paid before any raise
            return [bet.rtp] * len(self.solver.budgets)
        return [run.mean(main_return) for run in bet.runs_by_budget]

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        """Return text such as `7 [7] war +1 9 [K]`, in which the table's cards have brackets."""
        graph, root = self.stated.graph, draws[outcome]
        words, node = list(self.stated.memories[root : root + 1]), graph.nodes[graph.roots[root]]
        while node.kind is not END:
            outcome += 1
            if node.kind is not STATE:
                words.append(shown(node.kind, node.items[draws[outcome]]))
            node = graph.nodes[node.targets[draws[outcome]]]
        return " ".join([*words, node.about.text]).strip()

    # The audit

    def referee(self) -> SolvedReferee:
        return SolvedReferee(self.stated, _luck_reach)

    def deviations(self, bets: Sequence[Bet]) -> Deviations | None:
        """Return those for each budget, if all players place the same one bet.

        Two bets of one player also vary together through that player's own cards.
        """
        if self.stated.memories or len({bet.logged_name for bet in bets}) > 1:
            return None
        solver, number = self.solver, self.stated.bets.index(bets[0].logged_name)
        plays, variances = [], []
        for bet in bets:
            assert isinstance(bet, SolvedBet)
            plays += [solver.decisions(bet.play, budget) for budget in solver.budgets]
            variances += [
                run.variance(lambda end: end.returns[number]) for run in bet.runs_by_budget
            ]
        totals = np.array(variances, float)
        if not self.stated.packs:
            return Deviations(np.sqrt(totals)[:, None], budgets=solver.budgets)
        if (swings := shared_swings(self.stated, plays, number)) is None:
            return None
        shared = np.linalg.qr(swings.T).R.T
        return Deviations(shared, (totals - np.square(shared).sum(axis=1)).clip(0), solver.budgets)


def _luck_reach(bet: Bet) -> float:
    assert isinstance(bet, SolvedBet)
    if not (means := bet.payoff.mean_nets):
        return 0.0
    return reach_with_raises(bet, max(abs(mean - means[-1]) for mean in means))


def _build_stored(name: str, section: Section) -> SolvedGame:
    # The kernels check no bounds, so they may be given only a graph that was counted here.
    lines = [item.text for item in section["graph"].items]
    if digest_of(lines) != section["sha256"].text:
        raise section["graph"].error("this graph has been changed; edit the Python game instead")
    return SolvedGame(name, StatedGame.from_lines(lines))


STORED = Kind(
    _build_stored,
    {
        "graph": Key("All that can happen in a round, as a run stores it", "values", True),
        "sha256": Key("The hash of that graph", required=True),
    },
)

"""A solved game's odds under one way of playing, with its strategy and what simpler ones cost."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import sqrt

from casino.core.errors import ScenarioError
from casino.core.streams import stream_key
from casino.games.family import Bet
from casino.games.odds import Odds, SimulatedBet, Simulation, StrategyChart, Watch
from casino.games.solved import charts
from casino.games.solved.game import SolvedBet, SolvedGame
from casino.games.solved.simulating import by_result, real_outcomes
from casino.games.solved.stated import Payment
from casino.games.solved.strategy import BEST, ChosenPlay, main_return
from casino.wording.amounts import counted, percent
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

MOST_LINES_SHOWN, MOST_OPTIONS_PRICED, MOST_NODES_PRICED = 30, 6, 20_000
SOME_MISTAKES = Fraction(5, 100)


class SolvedOdds(Odds):
    game: SolvedGame
    allows_for_state = True
    plays_noun = "rounds"

    def __init__(self, game: SolvedGame, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        main = played or game.bets[0]
        assert isinstance(main, SolvedBet)
        self._main, self.has_memory = main, bool(game.stated.memories)
        if self.has_memory and played:
            for name, members in self.members.items():
                self.members[name] = [game.beside(bet, main) for bet in members]
        if game.solver.choices:
            self.play = main.play.name

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        game, key = self.game, stream_key(seed, "odds", "draws")
        if not game.written:
            raise ScenarioError(f"{game.name} is a stored game, with no rule to simulate")
        with watch("rounds", plays) as tick:
            outcomes = real_outcomes(game, self._main.play, plays, key, tick)
        bets = self.settled(*by_result(game.written, outcomes, self.members), seed, watch)
        if self.has_memory:
            bets = {name: self._with_memory(name, seen, plays) for name, seen in bets.items()}
        return Simulation(plays, seed, bets, {})

    def _with_memory(self, name: str, seen: SimulatedBet, plays: int) -> SimulatedBet:
        """Give a bet the standard error of a mean over rounds that depend on each other."""
        numbers = [self.game.stated.bets.index(bet.logged_name) for bet in self.members[name]]
        run = self._main.long_run

        def mean_return(end: Payment) -> Fraction:
            return sum((end.returns[at] for at in numbers), Fraction()) / len(numbers)

        # The pick among a family's bets adds a variance of its own, which no memory changes.
        squares = run.mean(lambda end: sum(end.returns[at] ** 2 for at in numbers)) / len(numbers)
        of_pick = squares - run.mean(lambda end: mean_return(end) ** 2)
        return replace(seen, se=sqrt((run.lasting_variance(mean_return) + of_pick) / plays))

    def notes(self) -> list[str]:
        game, sentences = self.game, []
        if len(game.solver.budgets) > 1:
            sentences.append(
                "The figures are for a player who can afford every raise. A round with a raise can "
                "lose more than the first bet, so it hands back less than 0."
            )
        if self.has_memory:
            sentences.append(
                "The figures are long-run averages over the table's memory, which takes "
                f"{counted(len(game.stated.memories), 'value')}. The SD is that of one round. "
                "Rounds depend on each other, so it does not give the SD of a total."
            )
        return [" ".join(sentences)]

    def closing_notes(self) -> list[str | TextTable]:
        if not self.game.solver.choices:
            return []
        rows = self._rows()
        title = "Best play" if self._main.play == BEST else f"The play ({self.play})"
        parts: list[str | TextTable]
        if len({play for _, play, _ in rows}) == 1:
            parts = [f"{title}: always {rows[0][1]}."]
        elif len(rows) <= MOST_LINES_SHOWN:
            parts = [f"{title}:", TextTable(["Situation", "Play", "Options"], rows, labels=3)]
        else:
            parts = [f"{title} has {len(rows):,} situations; write them with {mention('chart')}."]
        if costs := list(self._costs()):
            parts.append(TextTable(["Way to play", "House edge", "Above best play"], costs))
        return parts

    def _rows(self) -> list[list[str]]:
        solver = self.game.solver
        taken = solver.options(self._main.play, solver.budgets[-1])
        return [
            [situation, options[taken[choices[0]][0]], " ".join(options)]
            for situation, options, choices in self.game.chart_lines
        ]

    def _costs(self) -> Iterator[list[str]]:
        """Yield a row for each simple way to play, unless they would take long to work out."""
        game, lines = self.game, self.game.chart_lines
        if len(game.stated.graph.nodes) > MOST_NODES_PRICED:
            return
        options = dict.fromkeys(option for line in lines for option in line.options)
        plays = [ChosenPlay(f"best, with {percent(SOME_MISTAKES, 0)} mistakes", {}, SOME_MISTAKES)]
        if len(options) <= MOST_OPTIONS_PRICED:
            plays += (charts.preferring([option], lines) for option in options)
        for play in plays:
            with suppress(ScenarioError):  # as when always going on never ends
                edge = 1 - game.solver.long_run(play).mean(main_return)
                yield [play.name, percent(edge, 3), percent(edge - game.bets[0].edge, 3)]

    def chart(self) -> StrategyChart:
        if not self.game.solver.choices:
            return super().chart()
        return StrategyChart(
            title=f"{self.game.name}, {self.play}",
            headers=charts.HEADERS,
            rows=self._rows(),
            sections={},
            colours={},
            legend="Cards in square brackets are the table's.",
            caveat="",
        )

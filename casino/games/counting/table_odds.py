"""The odds of a game that is a pay table, whose outcomes can all be listed."""

from fractions import Fraction

from casino.games.counting.pay_table import PayTable
from casino.games.design import Combination, MachineDesign, ParFigure
from casino.games.family import Bet
from casino.games.odds import Odds
from casino.wording.text_table import TextTable


class PayTableOdds(Odds):
    game: PayTable
    # For the PAR sheet of a machine:
    play_in_words = "Each play draws one prize, with the chances under Combinations."
    part, combination_name = "prizes", "prize {}"

    def __init__(self, game: PayTable, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        self.outcomes, self.replace = game.chances, game.is_replaced

    def main_table(self) -> list[str | TextTable]:
        return [self.game.preface, *super().main_table()]

    def payable_outcomes(self, bet: Bet) -> dict[int, tuple[str, Fraction]]:
        return dict(enumerate(self.outcomes.items()))

    def design(self) -> MachineDesign | None:
        game = self.game
        if not game.style.machine:
            return None
        pays = [(list(bet.returns), bet.denominator) for bet in game.bets]
        return MachineDesign(
            stated={"outcomes": game.outcomes, "weights": game.weights, "pays": pays},
            rules=[("Play", self.play_in_words)],
            combinations={bet.name: self._combinations(bet) for bet in game.bets},
            figures={bet.name: self.par_figures() for bet in game.bets},
        )

    def par_figures(self) -> list[ParFigure]:
        return []

    def _combinations(self, bet: Bet) -> list[Combination]:
        found = []
        for result, (outcome, chance) in enumerate(self.outcomes.items()):
            if pay := Fraction(bet.returns[result], bet.denominator):
                name, hits = self.combination_name.format(outcome), self.game.weights[result]
                found.append(Combination(self.part, name, chance * pay, hits, pay, chance))
        return found

"""`casino odds --play` and `--mistakes`: what a way of playing costs against the best."""

from fractions import Fraction

from casino.answers.answer import Answer, Parts, not_in_json
from casino.games.counting.returns import Approximation, approximate
from casino.games.odds import Odds
from casino.wording.amounts import percent


class PlayCost(Answer):
    """The edge of a `bet` with the game's own strategy, and what the player's adds to it."""

    bet: str
    best_edge: Fraction
    cost: Fraction
    edge: Fraction = not_in_json()

    def text_parts(self) -> Parts:
        if not self.cost:
            return [f"{self.bet}: this play costs nothing against the best strategy."]
        verb = "costs" if self.cost > 0 else "gains"  # as the best of a simple form can be beaten
        points = percent(abs(self.cost), 3).removesuffix("%")
        return [
            f"{self.bet}: this play {verb} {points} points against the best strategy. The edge is "
            f"{percent(self.edge, 3)} in place of {percent(self.best_edge, 3)}."
        ]


def play_cost(odds: Odds) -> PlayCost | None:
    """Return None unless the main bet is shown, is played in a given way, and has exact edges."""
    game, name = odds.game, odds.game.main_bet
    if not odds.played or odds.played.counts_cards or name not in odds.bets:
        return None
    edge, best = odds.bets[name].edge, game.named[name].edge
    if edge is None or game.return_error:
        return None
    is_rounded = isinstance(edge, Approximation) or isinstance(best, Approximation)
    cost = approximate(edge - best) if is_rounded else edge - best
    return PlayCost(bet=name, best_edge=best, cost=cost, edge=edge)

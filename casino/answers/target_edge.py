"""`casino odds --target-edge`: the pay for a chosen outcome that gives a wanted house edge."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor

from casino.answers.answer import Answer, Parts, not_in_json
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.family import Style
from casino.games.odds import Odds
from casino.wording.amounts import exact_dollars, number, percent
from casino.wording.keywords import mention

MOST_NAMED = 3  # outcomes


class TargetEdge(Answer):
    """What `outcomes` must pay for `bet` to have the `edge`."""

    bet: str
    edge: Fraction
    outcomes: list[str]
    pays: str
    prize: Fraction | None = None  # in dollars, if a play has a price
    chance: Fraction = not_in_json()
    returned: Fraction = not_in_json()  # for each unit staked, the stake included
    style: Style = not_in_json()

    def text_parts(self) -> Parts:
        named = "; ".join(self.outcomes[:MOST_NAMED])
        if len(self.outcomes) > MOST_NAMED:
            named += "; ..."
        if self.prize is None:
            where, pays, nearest = f"on {self.bet}", self.pays, self._nearest_odds()
        else:
            where = f"at {exact_dollars(self.style.price_cents)} a play"
            pays, nearest = exact_dollars(self.prize * 100), self._nearest_prizes(self.prize)
            if (self.prize * 100).denominator > 1:
                pays = f"about {pays}"
        aim = f"For an edge of {percent(self.edge)} {where}"
        return ["\n".join([f"{aim}, the outcome {named} must pay {pays}.", *nearest])]

    def _nearest_odds(self) -> list[str]:
        net = self.returned - 1
        if net.denominator == 1 or net < 0:
            return []
        wholes = [whole for whole in (floor(net), ceil(net)) if whole]
        edges = [f"At {n} to 1 the edge is {self._edge_paying(n - net)}." for n in wholes]
        return [f"That is about {number(net)} to 1.", *edges]

    def _nearest_prizes(self, prize: Fraction) -> list[str]:
        if prize.denominator == 1:
            return []
        return [
            f"With a prize of {exact_dollars(100 * whole)} the edge is "
            f"{self._edge_paying(100 * (whole - prize) / self.style.price_cents)}."
            for whole in (floor(prize), ceil(prize))
        ]

    def _edge_paying(self, more_stakes: Fraction) -> str:
        return percent(self.edge - self.chance * more_stakes, 3)


def target_edge(odds: Odds, edge: Fraction, outcome: str | None) -> TargetEdge:
    """Find the pay for the first bet. With no outcome, find that of its best-paying ones."""
    game, bet = odds.game, next(iter(odds.members.values()))[0]
    if game.return_error:
        raise ScenarioError(f"{mention('target_edge')} needs exact odds, and {game.name} has none")
    results = odds.payable_outcomes(bet)
    if outcome is None:
        top = max(bet.returns[result] for result in results)
        chosen = [result for result in results if bet.returns[result] == top]
    else:
        chosen = [result for result, (name, _) in results.items() if fold(name) == fold(outcome)]
        if not chosen:
            hint = suggest(outcome, (name for name, _ in results.values()))
            raise ScenarioError(f"{game.name} has no outcome {quote(outcome)}; {hint}")
    chance = sum((results[result][1] for result in chosen), Fraction())
    rest = bet.rtp - sum(results[r][1] * Fraction(bet.returns[r], bet.denominator) for r in chosen)
    if 1 - edge < rest:
        raise ScenarioError(
            f"no pay gives {bet.name} an edge of {percent(edge)}: even if that outcome loses, "
            f"the edge is only {percent(1 - rest)}"
        )
    returned, style = (1 - edge - rest) / chance, game.style
    stated = returned - 1 if style.states_net else returned  # a gain leaves out the stake
    return TargetEdge(
        bet=bet.name,
        edge=edge,
        outcomes=list(dict.fromkeys(results[result][0] for result in chosen)),
        pays=f"{returned - 1} to 1" if returned >= 1 else f"{returned} for 1",
        prize=stated * style.price_cents / 100 if style.price_cents else None,
        chance=chance,
        returned=returned,
        style=style,
    )

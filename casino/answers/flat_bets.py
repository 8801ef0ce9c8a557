"""`casino odds --plays` and `--observed`: the chances of the total of many flat bets."""

from __future__ import annotations

from fractions import Fraction
from typing import TypedDict

from casino.answers.answer import Answer, Parts, not_in_json
from casino.exact import totals
from casino.games.odds import Odds
from casino.wording.amounts import counted, one_in, percent
from casino.wording.text_table import TextTable


class ChanceAhead(TypedDict):
    chance: float
    exact: bool


class HouseAhead(Answer):
    """The chance that the house is ahead after so many flat bets of each kind."""

    plays: int
    bets: dict[str, ChanceAhead]

    def text_parts(self) -> Parts:
        rows = [
            [name, percent(bet["chance"], 1), _remark(bet["exact"])]
            for name, bet in self.bets.items()
        ]
        question = f"House ahead after {counted(self.plays, 'flat bet')}"
        return [TextTable(["Bet", question, ""], rows)]


class ChancesOfReturn(TypedDict):
    chance_at_most: float
    chance_at_least: float
    exact: bool


class ObservedReturn(Answer):
    """How likely a return was after so many flat bets. Those of the first bet are repeated."""

    return_: float
    plays: int
    bet: str
    chance_at_most: float
    chance_at_least: float
    exact: bool
    bets: dict[str, ChancesOfReturn]
    odds: Odds = not_in_json()

    def text_parts(self) -> Parts:
        rows = []
        for name, bet in self.bets.items():
            # Only the less likely side says how surprising the return is.
            chance, side = min((bet["chance_at_most"], "less"), (bet["chance_at_least"], "more"))
            shown = ["", "under 1 in 10^15"]
            if chance > 1e-15:
                shown = [percent(chance, 3), one_in(chance)]
            mean, seen = percent(self.odds.bets[name].rtp or 0), percent(self.return_)
            rows.append([name, mean, f"{seen} or {side}", *shown, _remark(bet["exact"])])
        question = f"Return of {counted(self.plays, 'flat bet')}"
        return [TextTable(["Bet", "Mean return", question, "Chance", "", ""], rows)]


def house_ahead(odds: Odds, plays: int) -> HouseAhead:
    bets = {}
    for name in odds.bets:
        chance, is_exact = totals.below(odds.returns(name), plays, stakes=plays)
        bets[name] = ChanceAhead(chance=chance, exact=is_exact)
    return HouseAhead(plays=plays, bets=bets)


def observed_return(odds: Odds, plays: int, share: Fraction) -> ObservedReturn:
    bets = {}
    for name in odds.bets:
        returns, stakes = odds.returns(name), share * plays
        at_most = totals.at_most(returns, plays, stakes)
        if at_most.chance > 0.5:
            at_least = totals.at_least(returns, plays, stakes)
        else:  # then this chance is large, and loses no digits by the subtraction
            below = totals.below(returns, plays, stakes)
            at_least = totals.Tail(round(1 - below.chance, 9), below.is_exact)
        bets[name] = ChancesOfReturn(
            chance_at_most=at_most.chance,
            chance_at_least=at_least.chance,
            exact=at_most.is_exact and at_least.is_exact,
        )
    first = next(iter(bets))
    return ObservedReturn(
        return_=float(share), plays=plays, bet=first, **bets[first], bets=bets, odds=odds
    )


def _remark(is_exact: bool) -> str:
    return "" if is_exact else "(approximate)"

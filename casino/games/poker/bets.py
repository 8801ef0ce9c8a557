"""The ante under one way of playing, and the side bets: their exact odds, and their payoffs."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import NamedTuple

import numpy as np

from casino.core.money import BILLION
from casino.games.cards.sets import Sets
from casino.games.counting.returns import Returns
from casino.games.family import Bet, name_with_mistakes
from casino.games.poker.conditions import BEST, ChartRule
from casino.games.poker.dealing import PokerPayoff, StreetPlay
from casino.games.poker.side_bets import ways_by_line
from casino.games.poker.situations import numbering_of
from casino.games.poker.solving import solved
from casino.games.poker.trees import ResultWays
from casino.games.poker.variants import ANTE, PostedAnte, SideBetRule, Street, Variant
from casino.games.rounds import Terms


class PokerStrategy(NamedTuple):
    style: str = BEST  # its name
    chart: tuple[ChartRule, ...] = ()
    mistakes: Fraction = Fraction()


@dataclass(frozen=True, kw_only=True)
class PokerBet(Bet):
    # An amount is the first bet plus the net result, so a lost raise gives less than 0.
    distribution: Returns = field(compare=False)

    @property
    def widest_gap(self) -> float:
        """Return the most by which a lack of money can move the edge."""
        return 0.0


@dataclass(frozen=True, kw_only=True)
class AnteBet(PokerBet):
    """The ante with all that goes with it. Its odds are those of a player who is never short."""

    posted: PostedAnte
    strategy: PokerStrategy
    means: tuple[float, ...]  # the net result, by purse

    @property
    def logged_name(self) -> str:
        return ANTE

    @property
    def widest_gap(self) -> float:
        least_purse = self.terms.outlay - 1 - self.posted.variant.blind
        return max(abs(mean - self.means[-1]) for mean in self.means[least_purse:])

    @property
    def payoff(self) -> PokerPayoff:
        """Return it afresh, so that the plans do not travel to the workers with every shard."""
        pays = self.posted.variant.pays
        return PokerPayoff(
            returns=(),
            denominator=self.denominator,
            least_win=self.least_win,
            lines=list(pays.lines.values()),
            is_three_card=pays.is_three_card,
            means=self.means,
            streets=_street_plays(self.posted, self.strategy.chart),
            nets=self.posted.nets.ravel().tolist(),
            mistakes=round(self.strategy.mistakes * BILLION),
        )


@dataclass(frozen=True, kw_only=True)
class PokerSideBet(PokerBet):
    rule: SideBetRule = field(compare=False)

    @property
    def payoff(self) -> PokerPayoff:
        return PokerPayoff(
            returns=self.returns,
            denominator=self.denominator,
            least_win=self.least_win,
            lines=list(self.rule.pays.lines.values()),
            is_three_card=self.rule.pays.is_three_card,
            means=[float(-self.edge)],
            takes_dealers_cards=self.rule.takes_dealers_cards,
        )


@lru_cache(100)
def ante_bet(posted: PostedAnte, strategy: PokerStrategy) -> AnteBet:
    """Return the ante as it is played. Raise `IdleRule` if a rule of its chart can never apply."""
    results = solved(posted, strategy.chart).results
    by_purse = [_odds_of(posted, each, strategy.mistakes) for each in results]
    returns, mean_wager = by_purse[-1]
    name = ANTE if strategy == PokerStrategy() else f"{ANTE}:{strategy.style}"
    return AnteBet(
        name=name_with_mistakes(name, strategy.mistakes),
        returns=[amount for amount in returns.plain if amount >= 0],
        denominator=posted.parts,
        rtp=returns.mean,
        terms=Terms(outlay=posted.variant.outlay),
        mean_wager=mean_wager,
        distribution=returns,
        posted=posted,
        strategy=strategy,
        means=tuple(float(each.mean - 1) for each, _ in by_purse),
    )


def _odds_of(
    posted: PostedAnte, results: ResultWays, mistakes: Fraction
) -> tuple[Returns, Fraction]:
    """Return what the ante hands back, and the mean wager, with this share of mistakes."""
    deals = sum(ways for (decisions, _), ways in results.items() if not decisions.wrong)
    chances, mean_wager, parts = defaultdict[int, Fraction](Fraction), Fraction(), posted.parts
    for ((raised, right, wrong), net), ways in results.items():
        if mistakes or not wrong:
            chance = Fraction(ways, deals) * (1 - mistakes) ** right * mistakes**wrong
            chances[parts + net] += chance
            mean_wager += chance * posted.staked(raised)
    return Returns(parts, {back: p for back, p in sorted(chances.items()) if p}), mean_wager


@lru_cache(8)
def _street_plays(posted: PostedAnte, chart: tuple[ChartRule, ...]) -> list[StreetPlay]:
    plans = zip(posted.variant.streets, solved(posted, chart).plans, strict=True)
    return [_street_play(posted.variant, street, plan.unpacked()) for street, plan in plans]


def _street_play(variant: Variant, street: Street, plan: Sets) -> StreetPlay:
    purses, states, situations = plan.shape
    antes = range(variant.most_raised() + 1)
    words = np.pad(plan.ravel(), (0, -plan.size % 8)).view("<i8").astype(np.int64, copy=False)
    return StreetPlay(
        numbering=numbering_of(variant, street),
        shown=street.shown,
        amounts=street.amounts,
        allowed=[variant.allowed(street, raised, purse) for purse in antes for raised in antes],
        orders=words,  # type: ignore[arg-type]
        purse_step=states * situations if purses > 1 else 0,
        raised_step=situations if states > 1 else 0,
    )


def side_bet(rule: SideBetRule, pays: tuple[Fraction, ...]) -> PokerSideBet:
    parts, ways = lcm(*(pay.denominator for pay in pays)), ways_by_line(rule)
    backs, chances = [int((1 + pay) * parts) for pay in pays], defaultdict[int, Fraction](Fraction)
    for back, count in zip(backs, ways, strict=True):
        if count:
            chances[back] += Fraction(count, sum(ways))
    returns = Returns(parts, dict(chances))
    return PokerSideBet(rule.pays.key, backs, parts, returns.mean, distribution=returns, rule=rule)

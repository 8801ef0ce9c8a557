"""What the results of sittings tell of how guests bet, and of how well they play.

A sitting may end because of its result. Its mean result is still the edge times its mean rounds,
and likewise its variance (Wald's identities), so every figure here is a ratio of sums.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import hypot, log, sqrt
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from casino.fitting.rounding import percentages
from casino.games.family import Bet, Playable, TooLargeToCount

LEAST_RESULTS = 30
FALSE_ALARMS = 0.001  # how often luck alone takes the win past `luck`, on each side
VARIANCE_DOUBT = 0.1  # however many ratings there are, since an average bet is judged by eye
# What a mix must gain, in squared standard errors, to replace the usual one (and as much again to
# change its edge, which sets the expected win), and to have two bets.
COST_OF_CHANGE, COST_OF_MIXING = 9, 3
LIKE_EDGE = 0.003
MIXING_SHARES = [step / 20 for step in range(1, 20)]
# An edge grows almost in proportion to mistakes. At blackjack, each share takes seconds to count.
SOME_MISTAKES, MOST_MISTAKES = Fraction(1, 10), 0.3


class BetMix(NamedTuple):
    """The families of bets that guests pick from in each round, with the odds of a unit on them."""

    shares: dict[str, float]
    edge: float
    variance: float

    @classmethod
    def of(cls, game: Playable, family: str) -> Self:
        bets = game.families[family]
        edge = np.mean([float(bet.edge) for bet in bets])
        variance = 1.0  # where it cannot be counted, the results' own spread sets their luck
        with suppress(TooLargeToCount):
            variance = float(np.mean([game.returns(bet).sd ** 2 for bet in bets]))
        return cls({family: 1}, float(edge), variance)

    def with_some(self, other: "BetMix", share: float) -> "BetMix":
        shares = dict.fromkeys(self.shares, 1 - share) | dict.fromkeys(other.shares, share)
        edge = self.edge + share * (other.edge - self.edge)
        return BetMix(shares, edge, self.variance + share * (other.variance - self.variance))

    def spelt(self) -> object:
        return percentages(self.shares) if len(self.shares) > 1 else next(iter(self.shares))


class RatedResults(NamedTuple):
    """The house's win for each unit of handle, and the variance of a round, in stakes squared."""

    edge: float
    edge_error: float  # as the days show it, since players at one table win and lose together
    least_error: float  # of the edge, if rounds are independent and their variance is 1
    days: int
    variance: float
    variance_error: float

    @classmethod
    def of(cls, sittings: pd.DataFrame) -> Self | None:
        """Measure these sittings, or return None if too few have a bet and a result."""
        rows = sittings[sittings.win_cents.notna() & sittings.average_bet_cents.notna()]
        is_whole = rows.has_bet & (rows.rounds > 0)
        if is_whole.sum() < LEAST_RESULTS or not rows.win_cents[is_whole].any():
            return None
        handles = rows.rounds * rows.average_bet_cents
        edge = rows.win_cents.sum() / handles.sum()
        strays, squared_stakes = rows.win_cents - edge * handles, handles * rows.average_bet_cents
        by_day = strays.groupby(rows.start.dt.normalize()).sum()
        squares, weights = strays[is_whole] ** 2, squared_stakes[is_whole]
        variance = squares.sum() / weights.sum()
        error = np.linalg.norm(squares - variance * weights) / weights.sum()
        return cls(
            float(edge),
            float(by_day.std() * sqrt(len(by_day)) / handles.sum()) if len(by_day) > 1 else 0,
            sqrt(squared_stakes.sum()) / float(handles.sum()),
            len(by_day),
            float(variance),
            hypot(error, VARIANCE_DOUBT * variance) or 1,
        )

    def at_speed(self, speed: float) -> Self:
        """Return what the same results would show, had they taken so many times the rounds."""
        return self._replace(
            edge=self.edge / speed,
            edge_error=self.edge_error / speed,
            least_error=self.least_error / sqrt(speed),
            variance=self.variance / speed,
            variance_error=self.variance_error / speed,
        )

    def error(self, mix: BetMix) -> float:
        """Return the standard error of the edge."""
        # A rare prize that nobody happened to win is in the bets' variance, but not in the days'.
        return max(self.edge_error, self.least_error * sqrt(mix.variance), 1e-9)

    def luck(self, mix: BetMix) -> float:
        """Return the most by which luck is taken to have moved the edge."""
        return self.error(mix) * -float(special.stdtrit(max(self.days - 1, 1), FALSE_ALARMS))

    def likeliest(self, mixes: Sequence[BetMix], usual: BetMix) -> BetMix:
        """Return the mix that best gives this edge and variance, unless `usual` does as well."""

        def cost(mix: BetMix) -> float:
            misses = ((mix.edge - self.edge) / self.error(usual)) ** 2
            misses += ((mix.variance - self.variance) / self.variance_error) ** 2
            if mix != usual:
                misses += COST_OF_CHANGE + COST_OF_MIXING * (len(mix.shares) - 1)
            if abs(mix.edge - usual.edge) > LIKE_EDGE:
                misses += COST_OF_CHANGE
            return round(misses, 6)  # so that the first of like bets is taken

        return min([usual, *mixes], key=cost)


def _free_bets(game: Playable) -> list[Bet]:
    """Return a bet of each family among which guests are taken to choose."""
    firsts = [bets[0] for bets in game.families.values()]
    if game.main_bet or game.style.machine or firsts[0].lasts:
        return firsts[:1]
    return [bet for bet in firsts if bet.edge > 0 and not bet.backs] or firsts[:1]


def usual_bet(game: Playable) -> Bet:
    """Return a bet near even money. Of like bets, it is the steadiest of the cheapest."""
    bets = _free_bets(game)
    if len(bets) == 1:
        return bets[0]
    sds = {bet.name: max(game.returns(bet).sd, 0.01) for bet in bets}
    nearest = min(abs(log(sd)) for sd in sds.values())
    like = [bet for bet in bets if abs(log(sds[bet.name])) <= nearest + 0.4]
    least = min(bet.edge for bet in like)
    return min(
        (bet for bet in like if bet.edge <= least + LIKE_EDGE), key=lambda bet: sds[bet.name]
    )


def bet_mixes(game: Playable, usual: Bet) -> list[BetMix]:
    """Return the usual bet, and then each other one, alone and mixed with that."""
    base = BetMix.of(game, usual.family)
    others = [BetMix.of(game, bet.family) for bet in _free_bets(game) if bet is not usual]
    mixed = [base.with_some(other, share) for other in others for share in MIXING_SHARES]
    return [base, *others, *mixed]


def mistakes_costing(game: Playable, more_edge: float) -> float:
    """Return the share of mistakes that adds so much to the edge of best play, within reason."""
    if not game.main_bet:
        return 0
    cost = game.played_as(None, "", SOME_MISTAKES).edge - game.named[game.main_bet].edge
    if cost <= 0:
        return 0
    share = min(more_edge * float(SOME_MISTAKES / cost), MOST_MISTAKES)
    return round(share, 3) if share < 0.05 else round(200 * share) / 200

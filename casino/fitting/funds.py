"""What a group's guests bring and buy in for, which sets the drop and how many go broke."""

from math import exp, sqrt
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from casino.analysis.estimates import Floats
from casino.fitting.parts import Marked
from casino.fitting.rounding import lognormal, rounded

LEAST_BROKE = 10  # visits, from which to measure a bankroll
LEAST_BANKROLL, MOST_BANKROLL = 2, 5000
LEAST_SIGMA = 0.1  # in the walk, which must be smooth
# What a miss weighs in the length of a visit, in its drop, and in the odds of going broke. The
# last is slight, as ratings show only who lost their chips, and not who had no more to spend.
WEIGHTS = np.array([3, 1, 0.05])
WEIGHTS_WITHOUT_DROP = np.array([3, 0, 1])
DAMPING = 0.04
QUANTILES = special.ndtri((np.arange(40) + 0.5) / 40)


class ModelVisit(NamedTuple):
    """A group's mean visit in the model, and the factors by which it should change."""

    variance: float  # of its result, in stakes squared
    broke: float  # the share that end so
    chipless: float  # the share that end with no chips, whether or not they have cash left
    length_step: float
    drop_step: float
    drop_is_partial: bool  # the records leave some out, so theirs is only the least it can be
    may_stay_longer: bool


class Funds(NamedTuple):
    """A bankroll and a buy-in, both in stakes."""

    bankroll: float  # the median
    sigma: float
    buy_in: float | None  # None if the records have no buy-ins
    least_buy_in: float = 1  # what guests were seen to buy at one time
    seen_chipless: float | None = None  # the share of visits, if the records show enough of them
    model_chipless: float = 0  # that share, as the model was last expected to have it
    model_broke: float = 0

    @classmethod
    def of(cls, sittings: pd.DataFrame, stake: float, ample: float) -> Self:
        """Measure a group's funds. `stake` stands in for unknown ones, and `ample` seldom runs out.

        Only a guest who lost everything shows what they had. The others had at least what they
        spent, so the loop raises the bankroll until as many end with no chips as were seen to.
        """
        stakes = sittings.groupby("visit").stake_cents.transform("first").fillna(stake)
        bought = (sittings.buy_in_cents / stakes)[sittings.buy_in_cents > 0]
        buy_in = max(bought.median(), 1) if len(bought) else None
        # Those who won seldom bought twice.
        once = bought[sittings.win_cents < 0]
        least = once.median() if len(once) else buy_in or 1
        spent = (sittings.spent_cents / stakes)[lambda each: each > 0]
        if len(lost := np.log(spent[sittings.is_broke])) < LEAST_BROKE:
            return cls(max(ample, 2 * bought.mean() if buy_in else 0), 0, buy_in, least)._bounded()
        sigma = min(round(float(stats.iqr(lost, scale="normal")), 1), 1)
        bankroll = max(exp(lost.median()), spent.median())
        # A visit that bought nothing played with chips that it brought, and cannot show their end.
        buyers = max(sittings.visit[sittings.buy_in_cents > 0].nunique(), len(lost))
        return cls(bankroll, sigma, buy_in, least, len(lost) / buyers)._bounded()

    def _bounded(self) -> Self:
        funds = self._replace(bankroll=min(max(self.bankroll, LEAST_BANKROLL), MOST_BANKROLL))
        most = funds.bankroll * exp(2 * max(self.sigma, LEAST_SIGMA))
        return funds._replace(buy_in=self.buy_in and min(max(self.buy_in, 1), most))

    def adjusted(self, visit: ModelVisit) -> tuple[Self, float]:
        """Return funds that are nearer the records, and the factor of going broke in a given time.

        The stay, the bankroll and the buy-in each move all three figures, so they are solved
        together, on a random walk that is scaled to the model's last trial.
        """
        if not self.buy_in:
            return self._replace(model_broke=visit.broke, model_chipless=visit.chipless), 1
        depth = self._depth(visit)
        now = self._walk(depth, np.zeros(3))
        # Ratings cannot tell who had cash left, so like is compared with like.
        shares = [visit.broke, visit.chipless, self.seen_chipless or visit.chipless]
        broke, chipless, seen = special.logit(np.clip(shares, 0.005, 0.98))
        wanted = np.array([*np.log([visit.length_step, visit.drop_step]), seen - chipless])
        weights = WEIGHTS_WITHOUT_DROP if visit.drop_is_partial else WEIGHTS

        def misses(steps: Floats) -> Floats:
            return np.append(weights * (self._walk(depth, steps) - now - wanted), DAMPING * steps)

        lowest = np.log([0.4, LEAST_BANKROLL / self.bankroll, 1 / self.buy_in]).clip(min=-0.9)
        highest = np.log([2.5 if visit.may_stay_longer else 1, 2, 2.5])
        steps = optimize.least_squares(
            misses, np.zeros(3), bounds=(lowest - 1e-6, highest + 1e-6)
        ).x
        length, _, odds = self._walk(depth, steps) - now
        before, after = special.expit([broke, broke + odds])
        buy_in = self.buy_in * exp(steps[2])
        if visit.drop_is_partial:
            buy_in = max(self.buy_in * visit.drop_step, self.least_buy_in)
        funds = self._replace(
            bankroll=self.bankroll * exp(steps[1]),
            buy_in=buy_in,
            model_chipless=min(visit.chipless + visit.broke * (after / before - 1), 1),
            model_broke=visit.broke * after / before,
        )
        return funds._bounded(), after / before / exp(length)

    def _bankrolls(self) -> Floats:
        return np.asarray(self.bankroll * np.exp(max(self.sigma, LEAST_SIGMA) * QUANTILES))

    def _depth(self, visit: ModelVisit) -> float:
        """Return the mean of the most that a guest would be behind, if money ended no visit."""
        if visit.broke < 0.02:
            return min(sqrt(visit.variance + 1), self.bankroll / 3)

        def excess(depth: float) -> float:
            return float(np.exp(-self._bankrolls() / depth).mean() - min(visit.broke, 0.98))

        return float(optimize.brentq(excess, self.bankroll / 1e3, self.bankroll * 1e4))

    def _walk(self, depth: float, steps: Floats) -> Floats:
        """Return the logarithms of a visit's length, its drop and its odds of ending broke.

        `steps` are the logarithms of the factors of the stay, the bankroll and the buy-in. A walk
        that stops at a steady rate has an exponential lowest point. That deepens as the root of the
        stay, or somewhat faster under a house edge.
        """
        stay, bankroll, buy_in = np.exp(steps)
        depth, bankrolls = depth * stay**0.6, self._bankrolls() * bankroll
        lots = np.minimum(bankrolls, (self.buy_in or 1) * buy_in)
        lasts, broke = -np.expm1(-bankrolls / depth), np.exp(-bankrolls / depth).mean() + 1e-12
        drop = (lots * lasts / -np.expm1(-lots / depth)).mean()
        return np.log([stay * lasts.mean(), drop, broke / lasts.mean()])

    def keys(self) -> dict[str, Marked]:
        bankroll = lognormal(self.bankroll, self.sigma, "x")
        remark = f"{self.model_broke:.0%} go broke"
        keys = {"bankroll": Marked(bankroll, "assumed", remark)}
        if self.seen_chipless:
            remark += f"; {self.model_chipless:.0%} end with no chips"
            remark += f" ({self.seen_chipless:.0%} seen)"
            keys["bankroll"] = Marked(bankroll, "adjusted", remark)
        if self.buy_in:
            return keys | {"buy_in": Marked(f"{rounded(self.buy_in)}x", "adjusted")}
        return keys | {"buy_in": Marked("20x", "assumed")}

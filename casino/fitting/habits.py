"""A group's stays and stakes: each as first measured, and as a scenario spells it."""

from math import exp, log, sqrt
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from casino.analysis.estimates import Floats
from casino.fitting.rounding import digits, lognormal, percentages, round_stake, rounded, stake_step

LEAST_STAYS, MOST_STAYS = 30, 2000  # from which to fit a shape
SHORTEST_STAY, LONGEST_STAY = 0.1, 720  # the mean, in minutes
MOST_SIGMA = 1.2  # beyond this, a lognormal's mean rests on draws too rare to have been seen
STAKE_CUTS = (0.35, 0.7, 0.93)  # the shares of sittings at which one stake gives way to the next


class Stay(NamedTuple):
    """How long guests mean to sit, which is longer than they are seen to."""

    minutes: float  # the mean
    sigma: float | None  # None if it is exponential, and 0 if it is fixed

    @classmethod
    def of(cls, sittings: pd.DataFrame) -> Self:
        """Fit a Weibull to the censored lengths, and take the shape with its mean and spread."""
        seen = max(60 * sittings.hours.mean(), SHORTEST_STAY)
        rows = sittings[sittings.has_length]
        rows = rows.iloc[:: len(rows) // MOST_STAYS + 1]
        lengths, is_cut_short = 60 * rows.hours.to_numpy(), rows.is_cut_short.to_numpy()
        whole = lengths[~is_cut_short]
        if len(whole) < LEAST_STAYS:
            return cls(seen / max(1 - sittings.is_cut_short.mean(), 0.25), None).times(1)
        if whole.std() < 0.05 * whole.mean():
            return cls(whole.mean(), 0).times(1)
        data = stats.CensoredData.right_censored(lengths / seen, is_cut_short)
        fitted = stats.weibull_min(*stats.weibull_min.fit(data, 1, floc=0, scale=1))
        spread = fitted.std() / fitted.mean()
        sigma = min(round(sqrt(log(1 + spread**2)), 1), MOST_SIGMA)
        return cls(seen, None if 0.85 < spread < 1.2 else sigma).times(min(fitted.mean(), 8))

    def times(self, factor: float) -> Self:
        return self._replace(minutes=min(max(self.minutes * factor, SHORTEST_STAY), LONGEST_STAY))

    def spelt(self) -> object:
        if self.sigma is None:
            return {"exponential": f"{rounded(self.minutes)}min"}
        return lognormal(self.minutes * exp(-(self.sigma**2) / 2), self.sigma, "min")


class StakeMix(NamedTuple):
    """A few round stakes in cents. Their shares are tilted to give the `mean`."""

    values: Floats
    shares: Floats
    mean: float

    @classmethod
    def of(cls, sittings: pd.DataFrame) -> Self:
        stakes = np.sort(sittings.stake_cents.to_numpy())
        cuts = np.unique((np.array(STAKE_CUTS) * len(stakes)).astype(int))
        *lower, top = (each for each in np.split(stakes, cuts) if len(each))
        # The top stake stands for the whole tail, and each other is one that was really bet.
        values = np.array([*(each[len(each) // 2] for each in lower), top.mean()])
        shares = np.array([len(each) for each in (*lower, top)]) / len(stakes)
        return cls(values, shares, np.average(sittings.stake_cents, weights=sittings.rounds + 1e-6))

    @classmethod
    def fixed(cls, cents: float) -> Self:
        return cls(np.array([cents]), np.ones(1), cents)

    def times(self, factor: float) -> Self:
        usual = self.values @ self.shares
        return self._replace(mean=float(np.clip(self.mean * factor, usual / 5, usual * 5)))

    def chances(self) -> dict[int, float]:
        scale = self.mean / (self.values @ self.shares)
        scaled = self.values if 0.8 < scale < 1.25 else self.values * scale
        values, at = np.unique([round_stake(each) for each in scaled], return_inverse=True)
        shares = np.bincount(at, self.shares).astype(float)
        if not values[0] < self.mean < values[-1]:
            if abs((nearest := round_stake(self.mean)) / self.mean - 1) < 0.02:
                return {nearest: 1}
            step = stake_step(self.mean)
            values, shares = step * (max(int(self.mean) // step, 1) + np.arange(2)), np.ones(2)
        heights = np.log(values / values[0]) / log(values[-1] / values[0])

        def tilted(tilt: float) -> Floats:
            return np.asarray(special.softmax(np.log(shares) + tilt * heights))

        best = optimize.minimize_scalar(
            lambda tilt: abs(tilted(tilt) @ values - self.mean), bounds=(-12, 12)
        )
        found = zip(values.tolist(), tilted(best.x).tolist(), strict=True)
        return {int(cents): share for cents, share in found if share >= 0.001}

    def spelt(self) -> object:
        shares = percentages({digits(c / 100): share for c, share in self.chances().items()})
        return {"choice": shares} if len(shares) > 1 else next(iter(shares))

"""Smooths counts by the hour of the week, by as much as the counts themselves call for."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import gammaln

from casino.analysis.estimates import Floats
from casino.reading.values import HOURS_A_WEEK

# The widths of the kernels that are tried, in hours.
DAILY_WIDTHS = (0.1, 0.5, 1, 2, 4, np.inf)
WEEKLY_WIDTHS = (1, 2, 4, 8, 24, np.inf)
# How many events a forecast is worth. With the least, an hour keeps its own count.
STRENGTHS = np.geomspace(0.1, 1e6, 29)[:, np.newaxis]


def smooth_week(totals: Floats, exposures: Floats) -> Floats:
    """Return a rate for each hour of the week, from the events seen in it and the hours watched.

    Each hour is forecast from the others: by the day's usual shape, times how busy the hours around
    it were. Its rate lies between that forecast and its own. The kernels and the forecast's weight
    are those that make the totals likeliest as Poisson counts. So large totals stay as they are.

    The rates give the same total over these exposures. An hour that was never watched gets its
    forecast, and a time of day at which nothing ever happened gets 0.
    """
    is_watched = np.asarray(exposures) > 0
    totals, exposures = np.where(is_watched, totals, 0.0), np.where(is_watched, exposures, 0.0)
    if not totals.any():
        return np.zeros(HOURS_A_WEEK)
    forecasts = [
        _forecast(totals, exposures, *widths) for widths in product(DAILY_WIDTHS, WEEKLY_WIDTHS)
    ]
    scores = np.array(
        [_likelihoods(totals[is_watched], (each * exposures)[is_watched]) for each in forecasts]
    )
    best, at = np.unravel_index(scores.argmax(), scores.shape)
    rates = (totals + STRENGTHS[at]) / (exposures + STRENGTHS[at] / forecasts[best])
    is_dead = ~totals.reshape(7, 24).any(axis=0) & is_watched.reshape(7, 24).any(axis=0)
    rates[np.tile(is_dead, 7)] = 0
    return np.asarray(rates * totals.sum() / (rates @ exposures))


@cache
def _kernel(period: int, width: float) -> Floats:
    """Return the weight of each hour in each other's forecast, on a clock of this period."""
    hours = np.arange(HOURS_A_WEEK)
    apart = (hours[:, np.newaxis] - hours) % period
    weights = np.exp(-0.5 * (np.minimum(apart, period - apart) / width) ** 2)
    np.fill_diagonal(weights, 0)
    return np.asarray(weights)


def _forecast(totals: Floats, exposures: Floats, daily_width: float, weekly_width: float) -> Floats:
    daily, weekly = _kernel(24, daily_width), _kernel(HOURS_A_WEEK, weekly_width)
    # Half an event at the mean rate keeps every forecast above zero.
    usual = (daily @ totals + 0.5) / (daily @ exposures + 0.5 * exposures.sum() / totals.sum())
    return np.asarray(usual * (weekly @ totals + 0.5) / (weekly @ (usual * exposures) + 0.5))


def _likelihoods(totals: Floats, means: Floats) -> Floats:
    """Return the negative binomial log-likelihood for each strength, less a constant."""
    terms = gammaln(totals + STRENGTHS) - gammaln(STRENGTHS)
    terms -= STRENGTHS * np.log1p(means / STRENGTHS) + totals * np.log1p(STRENGTHS / means)
    return np.asarray(terms.sum(axis=1))

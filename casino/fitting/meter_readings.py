"""What a bank's single readings tell: its pace, stays, swings and stakes.

A function returns None if the readings are too few or too coarse to tell.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from casino.analysis.estimates import Floats
from casino.records.hours import week_hours
from casino.records.model import PitMeters

MOST_MACHINES = 200  # that are followed from period to period; more would add nothing
LEAST_READINGS = 50
FULL_PERIOD = 0.95  # the quantile that is taken for a period played from end to end
# A pace shows as a ceiling if the busiest periods, so many or such a share, are this much alike.
CEILING_PERIODS, CEILING_SHARE, CEILING_WIDTH = 10, 0.002, 0.02
LEVELS_OF_BUSYNESS, LEAST_IDLE_SHARE = 10, 0.1
SHORTEST_STAY, LONGEST_STAY = 5, 180  # in minutes
MOST_MIXING = 4.0  # the variance of guests' stakes at one machine, over their squared mean
# Where the mix of stakes is cut. Rounds and handle each make half of a share, so that the few
# who bring much of the handle get a stake of their own.
STAKE_CUTS = (0.15, 0.35, 0.55, 0.75, 0.9)


class RoundsByPeriod(NamedTuple):
    """Some machines' rates of play, in rounds an hour, with a column for each period."""

    rates: Floats  # NaN where the records are silent, or the bank is closed
    hours: Floats  # each period's hour of the week
    period_hours: float


def rounds_by_period(meters: PitMeters, is_open: Floats) -> RoundsByPeriod | None:
    if meters.period_hours > 1 or np.isnan(meters.stake_cents):
        return None
    step = -(-len(meters.machines) // MOST_MACHINES)
    readings = meters.readings[meters.readings.machine.cat.codes % step == 0]
    period, first = pd.Timedelta(hours=meters.period_hours).round("s"), readings.start.min()
    rows, columns = readings.machine.cat.codes // step, (readings.start - first) // period
    rates = np.zeros((rows.max() + 1, columns.max() + 1))
    rates[rows, columns] = readings.rounds.fillna(0) / meters.period_hours
    times = pd.date_range(first, periods=rates.shape[1], freq=period)
    hours = week_hours(times)
    rates[:, ~times.floor("h").isin(meters.hourly.index) | (is_open[hours] == 0)] = np.nan
    return RoundsByPeriod(rates, hours, meters.period_hours)


def measured_pace(played: RoundsByPeriod) -> float | None:
    """Return a busy machine's rounds an hour, from periods that had play before and after."""
    is_busy = played.rates > 0
    inner = played.rates[:, 1:-1][is_busy[:, :-2] & is_busy[:, 1:-1] & is_busy[:, 2:]]
    if len(inner) < LEAST_READINGS:
        return None
    busiest = np.sort(inner)[-max(CEILING_PERIODS, round(CEILING_SHARE * len(inner))) :]
    # Where few sittings last a whole period, the quantile would be of periods played in part.
    if busiest[0] >= (1 - CEILING_WIDTH) * busiest[-1]:
        return float(busiest[0])
    return float(np.quantile(inner, FULL_PERIOD))


def measured_stay(played: RoundsByPeriod, pace: float) -> int | None:
    """Return the mean minutes of a sitting, as the busy time over the sittings begun.

    One run of busy periods may hide several sittings. But how often an idle period is followed by
    a busy one gives the rate at which free machines are taken, and that holds for all free time.
    It differs by machine and by hour, so like ones are taken together.
    """
    shares = np.minimum(played.rates / pace, 1)
    frame = pd.DataFrame(shares)
    usual = np.outer(frame.mean(axis=1), frame.mean().groupby(played.hours).transform("mean"))
    before, after = shares[:, :-1], shares[:, 1:]
    is_known = ~np.isnan(before + after)
    before, after, usual = before[is_known], after[is_known], usual[:, 1:][is_known]
    if not len(usual):
        return None
    cuts = np.quantile(usual, np.arange(1, LEVELS_OF_BUSYNESS) / LEVELS_OF_BUSYNESS)
    level = np.searchsorted(cuts, usual)
    periods, busy, idle, taken = (
        np.bincount(level, each)
        for each in (np.ones(len(level)), after, before == 0, (before == 0) & (after > 0))
    )
    tells = (idle > LEAST_IDLE_SHARE * periods) & (taken < idle)
    if taken[tells].sum() < LEAST_READINGS:
        return None
    sittings = -np.log1p(-taken[tells] / idle[tells]) @ (periods - busy)[tells]
    minutes = 60 * played.period_hours * busy[tells].sum() / sittings
    return int(np.clip(round(minutes), SHORTEST_STAY, LONGEST_STAY))


def measured_sd(meters: PitMeters, rounds_a_stay: float) -> float | None:
    """Return the standard deviation of a round, in stakes.

    Each reading's luck is counted in its own mean stake, so that no high roller outweighs the rest.
    """
    rows = meters.readings
    rows = rows[(rows.rounds > 0) & (rows.handle_cents > 0) & rows.win_cents.notna()]
    if len(rows) < LEAST_READINGS or not rows.win_cents.any():
        return None
    stakes = rows.handle_cents / rows.rounds
    luck = (rows.win_cents - rows.hold * rows.handle_cents) / stakes
    luck -= rows.rounds * luck.sum() / rows.rounds.sum()  # a wrong hold is no luck
    # One or two misread meters must not set it, though rare large prizes are most of it.
    squares = (luck**2).clip(upper=(luck**2).nlargest(3).iloc[-1])
    # Mixed stakes swing more than their mean would. A reading shows only a part of the mix: the
    # chance that two of its rounds are of one sitting.
    stays = rows.rounds / rounds_a_stay
    shown = 2 * (stays + np.expm1(-stays)) / stays**2
    logs = np.log(stakes)
    logs -= logs.groupby(rows.machine, observed=True).transform("mean")
    mixing = min(np.expm1((logs**2).mean()) / shown.mean(), MOST_MIXING)
    rounds = rows.rounds @ ((1 + mixing) / (1 + mixing * shown))
    return float(np.sqrt(squares.sum() / rounds))


def measured_stakes(meters: PitMeters) -> pd.Series:
    """Return the rounds played at each of a few stakes, which are its index, in cents."""
    rows = meters.readings[["rounds", "handle_cents"]]
    rows = rows[(rows.rounds > 0) & (rows.handle_cents > 0)]
    # Readings at nearly one stake stay together, so a common stake is not cut in two.
    steps = rows.groupby(np.round(8 * np.log2(rows.handle_cents / rows.rounds))).sum()
    shares = (steps / steps.sum()).mean(axis=1)
    bands = steps.groupby(np.searchsorted(STAKE_CUTS, shares.cumsum() - shares / 2)).sum()
    return pd.Series(bands.rounds.to_numpy(), bands.handle_cents / bands.rounds)

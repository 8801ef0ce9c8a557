"""Roughly how many rounds a guest's money lasts, taking their balance as a Brownian motion."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from math import erfc, exp, expm1, inf, log, log2, pi, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.money import UNLIMITED
from casino.floor.strategies import (
    BOLD,
    DALEMBERT,
    FIBONACCI,
    FRACTION,
    HI_LO,
    MARTINGALE,
    PAROLI,
    Strategy,
    least_stake,
)
from casino.games.family import Bet, Playable, TooLargeToCount
from casino.scenario.long_run import placings
from casino.scenario.model import Choice

MOST_FAMILIES = 6  # the likeliest ones stand for the whole mix, except in its edge
UNCOUNTED_WIN = 20  # in stakes: the one prize of a machine that is too large to count
PAROLI_UNITS = 1.7  # its mean stake on even money: 1, 2 and 4 units in the ratio 4:2:1
# Fitted to runs on even money: the mean stake for each doubling that the guest has room for, and
# the rounds that it takes to gain one unit.
CHASERS = {MARTINGALE: (0.75, 2), FIBONACCI: (0.5, 5)}
FAIR = 1e-6  # a drift that is this small beside the swings


class Purse(NamedTuple):
    """One guest's money, and how they stake it."""

    strategy: Strategy
    bankroll: int
    base: int
    share: float
    goal: int
    stop_loss: int


class Wagering(NamedTuple):
    """What a group plays at one pit."""

    game: Playable
    bets: tuple[tuple[str, float], ...]  # one for each family, and the family's chance
    edge: float
    min_bet: int
    max_bet: int


def wagering_of(choice: Choice) -> Wagering:
    members: dict[str, Bet] = {}
    chances = defaultdict[str, float](float)
    for bet, chance in choice.bets:
        chances[members.setdefault(bet.family, bet).name] += float(chance)
    edge = sum(float(bet.edge) * float(chance) for bet, chance in choice.bets)
    likeliest = sorted(chances.items(), key=lambda item: -item[1])[:MOST_FAMILIES]
    return Wagering(choice.pit.game, tuple(likeliest), edge, choice.pit.min_bet, choice.pit.max_bet)


@lru_cache(10_000)  # the cases of a sweep have most guests in common
def mean_rounds(purse: Purse, wagering: Wagering, most: float) -> float:
    """Of a guest who sits down, and has time for `most` rounds."""
    least = least_stake(purse.strategy, purse.base, wagering.min_bet)
    if not least:
        return most
    to_lose = min(purse.bankroll, purse.stop_loss)
    to_win = inf if purse.goal == UNLIMITED else purse.goal - purse.bankroll
    nets, chances = _net_wins(wagering.game, wagering.bets)
    # A prize too rare to expect in a visit, or the part of one beyond the goal, prolongs nothing.
    top = nets[min(len(nets) - 1, int(chances.cumsum().searchsorted(1 - 0.5 / most)))]
    unit, highest = max(purse.base, least), min(wagering.max_bet, to_lose)
    usual = to_win / max(nets[-1], 1) if purse.strategy == BOLD else _usual(purse, unit, highest)
    stake = min(max(usual, least), highest)
    if purse.strategy in CHASERS and wagering.max_bet >= to_lose:
        most = min(most, CHASERS[purse.strategy][1] * to_win / unit)
    steps = np.minimum(nets, min(max(top, 1), max(to_win / stake, 1)))
    drift = wagering.edge + float(chances @ (nets - steps))
    down, up = to_lose / stake, to_win / stake
    if purse.strategy == FRACTION and least < stake < wagering.max_bet and purse.share < 1:
        # Stakes follow the balance down to the table's minimum, so it is the logarithm that walks.
        logs = np.log1p(purse.share * steps)
        drift = purse.share * drift + float(chances @ (purse.share * steps - logs))
        lowest = max(purse.bankroll - to_lose, least / purse.share / 2)
        steps, down, up = logs, log(purse.bankroll / lowest), log(1 + to_win / purse.bankroll)
    variance = float(chances @ (steps - chances @ steps) ** 2)
    return max(1, _mean_time(down, up, drift, variance, most))


def mean_layout_rounds(purse: Purse, choice: Choice, most: float) -> float:
    """As `mean_rounds`. It takes the bets of a layout to be independent."""
    to_lose = min(purse.bankroll, purse.stop_loss)
    to_win = inf if purse.goal == UNLIMITED else purse.goal - purse.bankroll
    unit = max(purse.base, 1)
    stake = to_win if purse.strategy == BOLD else _usual(purse, unit, max(to_lose, unit))
    drift = variance = 0.0
    for each in placings(choice, max(1, round(stake))):
        cents = min(each.stake, to_lose)
        drift += each.per_round * cents * float(each.bet.edge)
        variance += each.per_round * (cents * choice.pit.game.returns(each.bet).sd) ** 2
    return max(1, _mean_time(to_lose, to_win, drift, variance, most))


def _usual(purse: Purse, unit: int, highest: int) -> float:
    """The flat stake that would end the visit about as soon."""
    if purse.strategy == FRACTION:
        return purse.share * purse.bankroll
    if purse.strategy in (PAROLI, HI_LO):  # a usual ramp comes to about as much
        return PAROLI_UNITS * unit
    if purse.strategy == DALEMBERT:  # it climbs a unit at a time, for as long as money lasts
        return max(unit, min(highest / 2, sqrt(unit * min(purse.bankroll, purse.stop_loss) / 2)))
    if purse.strategy in CHASERS:
        return unit * max(1, CHASERS[purse.strategy][0] * log2(highest / unit))
    return unit


@lru_cache(100)
def _net_wins(
    game: Playable, bets: tuple[tuple[str, float], ...]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """What a wager can win, in stakes and in order, and the chances."""
    named, wins = {bet.name: bet for bet in game.bets}, list[tuple[float, float]]()
    for name, weight in bets:
        try:
            returns = game.returns(named[name]).before_free_spins
            wins += [(float(back) - 1, weight * float(chance)) for back, chance in returns.items()]
        except TooLargeToCount:
            wins += [(-1, weight), (UNCOUNTED_WIN, weight / UNCOUNTED_WIN)]
    nets, chances = np.array(sorted(wins)).T
    return nets, chances / chances.sum()


def _mean_time(down: float, up: float, drift: float, variance: float, most: float) -> float:
    """Until a walk has gone so far down or up, or its time is over. `drift` is downward."""
    variance = max(variance, 1e-12)
    return min(
        _time_to_one_end(down, drift, variance, most),
        _time_to_one_end(up, -drift, variance, most),
        _time_to_either_end(down, up, drift, variance),
    )


def _time_to_either_end(down: float, up: float, drift: float, variance: float) -> float:
    """The gambler's ruin."""
    if up == inf:
        return inf
    if drift < 0:
        down, up, drift = up, down, -drift
    pull = 2 * drift / variance
    if pull * (down + up) < FAIR:
        return down * up / variance
    chance_up = exp(-pull * up) * expm1(-pull * down) / expm1(-pull * (down + up))
    return (down - chance_up * (down + up)) / drift


def _time_to_one_end(distance: float, drift: float, variance: float, most: float) -> float:
    """The mean of an inverse Gaussian time that is cut off at `most`."""
    if distance == inf:
        return most
    spread = sqrt(variance * most)
    if abs(drift) * most < FAIR * spread:
        drift = FAIR * spread / most  # the formula divides by it
    short, far = (distance - drift * most) / spread, (distance + drift * most) / spread
    if far < 20:
        mirrored = exp(2 * drift * distance / variance) * _normal_tail(far)
    else:  # the same, where its two factors would overflow
        mirrored = exp(-short * short / 2) / (far * sqrt(2 * pi))
    goes_on = max(0, _normal_tail(-short) - mirrored)
    return min(most, most * goes_on + distance / drift * (_normal_tail(short) - mirrored))


def _normal_tail(z: float) -> float:
    return erfc(z / sqrt(2)) / 2

"""What the flat bettors of a group stake at a pit, and the edge that a jackpot leaves on that."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import erfc, exp, log, sqrt

import numpy as np

from casino.core.money import MAX_CENTS
from casino.core.random_values import EXPONENTIAL, UNIFORM, RandomValue
from casino.floor.stopping import is_priced_out
from casino.floor.strategies import FLAT, flat_stake
from casino.games.family import Bet
from casino.reading.values import WEEK_MS
from casino.scenario.group_model import Choice, Group
from casino.scenario.long_run import is_cut, placings, plan_of
from casino.scenario.model import Case
from casino.scenario.pit_model import Progressive
from casino.scenario.schedules import Schedule

BANDS = 200  # into which a distribution with more values than this is cut
FAR_MEANS, FAR_SIGMAS = 20, 6  # beyond which a distribution adds nothing that shows
MOST_EDGE_ERROR = Fraction(1, 10_000)  # of an edge that is given with a jackpot that must hit


def at_each_limit(choice: Choice, duration_ms: int) -> Iterator[Choice]:
    """Yield the choice with its pit's limits held steady, for each pair that comes to hold."""
    pit, until_ms = choice.pit, min(duration_ms, WEEK_MS)
    times = {0, *pit.min_bets.changes(until_ms), *pit.max_bets.changes(until_ms)}
    for least, most in sorted({(pit.min_bets.at(ms), pit.max_bets.at(ms)) for ms in times}):
        steady = replace(pit, min_bets=Schedule.steady(least), max_bets=Schedule.steady(most))
        yield choice._replace(pit=steady)


def seated_bases(group: Group, choice: Choice) -> dict[int, float] | None:
    """Return the share of each base stake among the guests whom the minimum does not price out.

    It is empty if all are priced out, and None if the scenario does not settle their stakes.
    """
    if group.behaviour or choice.policy.strategy != FLAT:
        return None
    base, multiples = choice.policy.base, group.traits.priced_out_at.span
    strictest, keenest = (_least_seated(group, choice, multiple) for multiple in multiples)
    if strictest != keenest and not base.is_fixed:
        return None  # who sits down then depends on two draws
    chances = base.chances(BANDS) or _bands(base, keenest)
    seated = {stake: chance for stake, chance in chances.items() if stake >= keenest and chance}
    total = sum(seated.values())
    return {stake: chance / total for stake, chance in seated.items()}


def _least_seated(group: Group, choice: Choice, multiple: int) -> int:
    """Return the lowest base with which a guest sits down, if `priced_out_at` is this multiple."""

    def sits(base: int) -> bool:
        plan = plan_of(group, choice, MAX_CENTS, base)
        plan.priced_out_at = multiple
        return not is_priced_out(plan, choice.pit.min_bet)

    low, high = choice.policy.base.span
    return low if sits(low) else low + bisect_left(range(low, high + 1), True, key=sits)


def _bands(value: RandomValue, least: int) -> dict[int, float]:
    """Cut the values from `least` up into bands, and return each one's weight at its own mean."""
    bands = defaultdict[int, float](float)
    if value.distribution == UNIFORM:
        values = range(value.amount, value.span[1] + 1, value.step)
        values = values[bisect_left(values, least) :]
        width = len(values) // BANDS | 1  # odd, so that a band's mean is one of its values
        whole = len(values) - len(values) % width
        bands.update(dict.fromkeys(values[width // 2 : whole : width], width))
        if rest := values[whole:]:
            for middle in (rest[(len(rest) - 1) // 2], rest[len(rest) // 2]):
                bands[middle] += len(rest) / 2
        return bands
    if value.distribution == EXPONENTIAL:
        low, high = value.amount / 1000, float(least + FAR_MEANS * value.amount)
    else:
        low = value.amount * exp(-FAR_SIGMAS * value.sigma)
        high = max(least, value.amount) * exp((FAR_SIGMAS + value.sigma) * value.sigma)
    start = least - 0.5 if least > 1 else 0  # a draw is rounded to the nearest cent
    edges = [start, *np.geomspace(max(low, least), high, BANDS).tolist()]
    for (chance, total), (later_chance, later_total) in pairwise(_above(value, x) for x in edges):
        if chance > later_chance:
            mean = (total - later_total) / (chance - later_chance)
            bands[min(max(least, round(mean)), MAX_CENTS)] += chance - later_chance
    return bands


def _above(value: RandomValue, cents: float) -> tuple[float, float]:
    """Return the chance that an exponential or lognormal is higher, and that part of its mean."""
    if value.distribution == EXPONENTIAL:
        chance = exp(-cents / value.amount)
        return chance, chance * (cents + value.amount)
    mean = value.amount * exp(value.sigma**2 / 2)
    if not cents:
        return 1, mean
    z = log(cents / value.amount) / value.sigma
    return erfc(z / sqrt(2)) / 2, mean * erfc((z - value.sigma) / sqrt(2)) / 2


def mean_stakes(group: Group, choice: Choice) -> dict[str, float]:
    """Return each bet's mean stake under steady limits, or {} if the scenario leaves it open."""
    pit, means = choice.pit, defaultdict[str, float](float)
    for base, share in (seated_bases(group, choice) or {}).items():
        if not choice.layouts:
            stakes = {
                bet.name: flat_stake(base, pit.min_bet, pit.max_bet) for bet, _ in choice.bets
            }
        elif is_cut(choice, placed := placings(choice, base)):
            return {}
        else:
            stakes = {each.bet.name: each.stake for each in placed}
        for name, stake in stakes.items():
            means[name] += share * stake
    return means


def edge_with_jackpot(choice: Choice, bet: Bet, stake: float | None) -> Fraction | None:
    """Return the house's edge in the long run, in which it pays out all that goes on the meter.

    Each wager also costs it the chance of a new seed, which weighs more on a small stake. So the
    edge is None if it needs a mean stake and has none. It is None too where play moves the edge, as
    when players add to their bets, of which the meter takes its share as well.
    """
    jackpot, game = choice.pit.jackpot, choice.pit.game
    assert jackpot
    if game.has_state and not game.has_exact_edges:
        return None
    if not stake:
        return None if jackpot.seed or jackpot.must_hit_by else bet.edge - jackpot.contribution
    cents = Fraction(stake).limit_denominator(10**6)
    return bet.edge - jackpot.cost_of_wager(game, bet, cents) / cents


def has_known_cost(case: Case, jackpot: Progressive) -> bool:
    """Return whether `edge_with_jackpot` is within `MOST_EDGE_ERROR`, whoever else feeds it.

    For a jackpot that must hit, that edge takes all stakes to be alike. But each stake overshoots
    the secret point by a part of its own step, which changes how often everyone else wins.
    """
    if not jackpot.must_hit_by:
        return True
    steps: list[float] = []  # by which wagers move the meter
    for group in case.groups:
        for choice in (each for each in group.choices if each.pit.jackpot == jackpot):
            for steady in at_each_limit(choice, case.duration_ms):
                bases, pit = seated_bases(group, steady), steady.pit
                if bases is None or steady.layouts:
                    return False
                if bases:
                    stakes = [flat_stake(base, pit.min_bet, pit.max_bet) for base in bases]
                    own = np.array([float(stake * jackpot.contribution) for stake in stakes])
                    shares = np.array(list(bases.values()))
                    # A hit falls to a stake in proportion to its size, hence the second mean.
                    steps += [np.average(own, weights=each) for each in (shares, shares * own)]
    spread = max(steps, default=0) - min(steps, default=0)
    rounding = 1 if any(step % 1 for step in steps) else 0  # the meter shows whole cents
    span = jackpot.must_hit_by - jackpot.seed
    cost = jackpot.contribution * (jackpot.must_hit_by + jackpot.seed) / span
    return float(cost * (spread + rounding) / span) <= MOST_EDGE_ERROR

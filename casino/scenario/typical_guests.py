"""A few guests who stand for a whole group. Nothing here is random.

They serve to estimate the size of a job, and to judge which of its means can be trusted.
"""

from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise, product
from math import exp, inf, log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.random_values import EXPONENTIAL, LOGNORMAL, RandomValue
from casino.floor.stopping import PLAYING, door_reason, funds_cents
from casino.floor.strategies import FLAT, Strategy
from casino.scenario.group_model import Choice, Group
from casino.scenario.long_run import plan_of, stake_for_funds
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.prizes import Prizes, prizes_of

MOST_POINTS = 12


class Route(NamedTuple):
    """The first sittings of a group at a pit, or those of its guests who move there."""

    group: Group
    choice: Choice
    share: float  # of the group's visits
    repeats: float  # a mover's later sittings count as one, so that their money runs out only once

    @property
    def likeness(self) -> tuple[object, ...]:
        """Return a key that is equal for those of a group's routes that have the same walks."""
        choice, pit = self.choice, self.choice.pit
        terms = pit.game, pit.min_bet, pit.max_bet, tuple(pit.paces.items()), pit.jackpot
        bets = tuple((bet.name, float(chance)) for bet, chance in choice.bets)
        return terms, bets, choice.policy, self.repeats, pit.name if choice.layout else ""


class Walk(NamedTuple):
    """One guest at one pit. Money is in cents."""

    strategy: Strategy
    bankroll: float
    unit: float
    share: float
    least: float
    most: float
    to_lose: float
    to_win: float
    prizes: Prizes
    lengths: tuple[tuple[float, float], ...]  # the wagers that there is time for, and the chance


def mean_open_ms(pit: Pit) -> float:
    """Return how long one of the pit's tables is open, on average."""
    table_ms = sum(float(end - start) * count for start, end, count in pit.open_spans())
    return table_ms / max(1, pit.most_tables)


def routes_of(group: Group, open_ms: Mapping[str, float]) -> Iterator[Route]:
    """Share the group's guests among those of its pits that are ever open."""
    choices = [choice for choice in group.choices if open_ms[choice.pit.name]]
    pulls = [float(group.pull(choice)) or float(group.wanders) for choice in choices]
    all_pulls, onward = sum(pulls), float(sum(choice.onward for choice in choices))
    goes_on = onward / (onward + float(group.leaves)) if onward else 0.0
    for choice, pull in zip(choices, pulls, strict=True):
        if pull:
            yield Route(group, choice, pull / all_pulls, 1.0)
        if choice.onward and all_pulls:
            share = goes_on * float(choice.onward) / onward
            yield Route(group, choice, share, 1 / max(1 - goes_on, 1e-9))


def typical_walks(
    case: Case, route: Route, pace_ms: float, most_rounds: float
) -> Iterator[tuple[Walk, float]]:
    """Yield guests who would sit down, each with their share of those on the route."""
    group, choice, _, repeats = route
    pit, policy = choice.pit, choice.policy
    rounds = [
        (min(most_rounds, repeats * min(policy.rounds, -(-stay_ms // pace_ms))), chance)
        for stay_ms, chance in _points(policy.stay)
    ]
    least = max(pit.min_bet, 1)
    for (drawn, of_bankroll), (base, usual_base, of_base) in product(
        _points(group.traits.bankroll.amount), _paired_points(policy.base, group.usual_base)
    ):
        bankroll = funds_cents(group.traits.bankroll, drawn, stake_for_funds(group, usual_base))
        plan = plan_of(group, choice, bankroll, base)
        if door_reason(plan, bankroll, pit.min_bet) != PLAYING:
            continue
        prizes = prizes_of(choice, max(base, least))
        if not prizes.staked or (policy.strategy == FLAT and not base and not pit.min_bet):
            continue
        walk = Walk(
            strategy=policy.strategy,
            bankroll=bankroll,
            unit=max(base, least),
            share=min(1, policy.share.typical / policy.whole),
            least=least,
            most=inf if choice.layout and policy.strategy == FLAT else pit.max_bet,
            to_lose=min(bankroll, plan.stop_loss),
            to_win=max(1, min(plan.goal - bankroll, case.house.bankroll)),
            prizes=prizes,
            lengths=tuple((n * prizes.wagers_a_round, chance) for n, chance in rounds),
        )
        yield walk, of_bankroll * of_base


def _paired_points(first: RandomValue, second: RandomValue) -> Iterator[tuple[int, int, float]]:
    """Yield pairs of values with their chances, taking the two to rise together, as stakes do."""

    def bands(value: RandomValue) -> Iterator[tuple[int, tuple[float, float]]]:
        amounts, chances = zip(*_points(value), strict=True)
        return zip(amounts, pairwise(accumulate(chances, initial=0.0)), strict=True)

    for (one, (low, high)), (other, (start, end)) in product(bands(first), bands(second)):
        if (overlap := min(high, end) - max(low, start)) > 0:
            yield one, other, overlap


def _points(value: RandomValue) -> list[tuple[int, float]]:
    """Return a few values that stand for a random one, far into its tail, and their chances."""
    if value.distribution in (EXPONENTIAL, LOGNORMAL):
        scores = np.arange(-1.5, 4.6, 0.75 if value.sigma > 1 else 1.5).tolist()
        weights = [exp(-score * score / 2) for score in scores]
        if value.distribution == LOGNORMAL:
            factors = [exp(value.sigma * score) for score in scores]
        else:
            factors = [-log(NormalDist().cdf(-score)) for score in scores]
        return [
            (max(1, min(UNLIMITED, round(value.amount * factor))), weight / sum(weights))
            for factor, weight in zip(factors, weights, strict=True)
        ]
    if not (chances := value.chances(3)):
        low, high = value.span
        return [(low + (high - low) * sixths // 6, 1 / 3) for sixths in (1, 3, 5)]
    if len(chances) <= MOST_POINTS:
        return sorted(chances.items())
    by_doubling: dict[int, tuple[int, float]] = {}
    for amount, chance in sorted(chances.items()):
        _, before = by_doubling.get(amount.bit_length(), (0, 0.0))
        by_doubling[amount.bit_length()] = amount, before + chance
    return list(by_doubling.values())

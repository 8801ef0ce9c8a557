"""Sorts a group's players into cohorts, each with one stake and one set of rules for stopping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import gcd, prod
from typing import NamedTuple

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.exact.refusal import NotExact
from casino.exact.walks.betting import GroupBetting
from casino.exact.walks.random_values import Floats, weighted_draws
from casino.floor.state import Traits
from casino.floor.stopping import (
    PLAYING,
    REASONS,
    Plan,
    cents_of,
    door_reason,
    funds_cents,
    lower_goal,
    lowest_balance,
)
from casino.floor.strategies import FLAT, Staking
from casino.scenario.group_model import NO_LIMIT
from casino.scenario.long_run import usual_stake_of

TOP = 2**51  # cents: the highest balance that is followed, so that floats hold each one exactly
MOST_COHORTS = 128
MOST_BANKROLLS, FEWEST_BANKROLLS = 2**17, 2**11  # in all, and for each cohort
# Multiples of these, less their whole parts, fill a cube evenly.
IRRATIONALS = np.sqrt([1.25, 2, 3, 7, 11]) + np.array([0.5, 0, 0, 0, 0])


class Cohort(NamedTuple):
    staking: Staking
    lowest: int  # they play on from this balance up to, but not at, the ceiling
    ceiling: int  # their goal or, if that is lower, the balance that breaks the house
    starts: Floats  # the balances with which they sit down
    chances: Floats  # of each of those, among the whole group


class Cohorts(NamedTuple):
    seated: list[Cohort]
    at_the_door: Floats  # the chance of leaving without a round, for each reason
    error: float = 0.0  # as a share of any figure, where some bankrolls stand for all


@dataclass(frozen=True)
class Players:
    """All that decides how a group plays, apart from the limits on rounds and time."""

    betting: GroupBetting
    traits: Traits
    house: int = UNLIMITED  # its bankroll, where one player alone can win that
    follows_shortfall: bool = False  # below the bankroll, on which a rebate is paid

    @property
    def _values(self) -> list[RandomValue]:
        traits = self.traits
        margins = traits.win_goal.amount, traits.stop_loss.amount
        base = self.betting.policy.base
        return [traits.bankroll.amount, base, *margins, traits.goal, traits.priced_out_at]

    def every_cohort(self) -> Cohorts | None:
        """Return every cohort, or None if there are so many that they must be sampled."""
        bankroll, _, win_goal, stop_loss, *_ = values = self._values
        has_margins = (win_goal, stop_loss) != (NO_LIMIT, NO_LIMIT) or self.house != UNLIMITED
        shares_rules = not (has_margins or self.follows_shortfall)
        if shares_rules:  # then one cohort serves every bankroll
            values[0] = RandomValue.fixed(0)
        listed = [value.chances(MOST_COHORTS) or {} for value in values]
        if not 0 < (count := prod(map(len, listed))) <= MOST_COHORTS:
            return None
        combinations = [
            tuple(zip(*each, strict=True)) for each in product(*map(dict.items, listed))
        ]
        if not shares_rules:
            return self._one_bankroll_each([(draws, prod(p)) for draws, p in combinations])
        most = max(FEWEST_BANKROLLS, MOST_BANKROLLS // count)
        if exact := bankroll.chances(most):
            starts, chances = np.array(list(exact.items())).T
        else:
            starts, chances = weighted_draws(bankroll, (np.arange(most) + 0.5) / most)
            chances /= chances.sum()
        cohorts = Cohorts([], np.zeros(len(REASONS)), 0 if exact else 4 / most)
        for draws, parts in combinations:
            plan = self._plan(draws)
            self._admit(cohorts, plan, self._in_cents(starts, plan), chances * prod(parts))
        return cohorts

    def _in_cents(self, bankrolls: Floats, plan: Plan) -> Floats:
        """Return these draws of the bankroll in cents, for players with the plan's stake."""
        stated, stake = self.traits.bankroll, plan.usual_stake
        if not stated.is_relative:
            return bankrolls
        return np.array([funds_cents(stated, int(each), stake) for each in bankrolls], float)

    def sample(self, size: int, seed: int) -> Cohorts:
        """Draw cohorts evenly, with a random shift, so that samples differ by their true error."""
        values = self._values
        random = [at for at, value in enumerate(values) if not value.is_fixed]
        steps = np.append(1 / size, IRRATIONALS)[: len(random)]
        shifts = np.random.default_rng([size, seed]).random(len(random))
        shares = (np.outer(np.arange(size), steps) + shifts) % 1
        draws, weights = [[value.amount] * size for value in values], np.full(size, 1 / size)
        for at, column in zip(random, shares.T, strict=True):
            drawn, factors = weighted_draws(values[at], column)
            draws[at], weights = list(map(int, drawn)), weights * factors
        return self._one_bankroll_each(list(zip(zip(*draws, strict=True), weights, strict=True)))

    def _one_bankroll_each(self, weighted: Sequence[tuple[Sequence[int], float]]) -> Cohorts:
        cohorts = Cohorts([], np.zeros(len(REASONS)))
        for draws, chance in weighted:
            plan = self._plan(draws)
            self._admit(cohorts, plan, np.array([plan.bankroll], float), np.array([chance]))
        return cohorts

    def _plan(self, draws: Sequence[int]) -> Plan:
        brought, base, gain, loss, goal, priced_out_at = draws
        stake = usual_stake_of(self.betting.choice, base)
        bankroll = funds_cents(self.traits.bankroll, brought, stake)
        return Plan(
            bankroll=bankroll,
            goal=lower_goal(goal, bankroll, cents_of(self.traits.win_goal, gain, bankroll)),
            stop_loss=cents_of(self.traits.stop_loss, loss, bankroll),
            priced_out_at=priced_out_at,
            strategy=self.betting.policy.strategy,
            base=base,
            usual_stake=stake,
        )

    def _admit(self, cohorts: Cohorts, plan: Plan, starts: Floats, chances: Floats) -> None:
        """Add those who sit down as a cohort, and count the rest at the door."""
        staking = self.betting.staking(plan)
        lowest = lowest_balance(plan, staking.least)
        ceiling = min(plan.goal, plan.bankroll + self.house + 1)
        if starts.max() > TOP / 8 or TOP < ceiling < UNLIMITED:
            raise NotExact("the bankroll or the goal is too large to calculate with")
        sits = np.zeros(len(starts), bool)
        # The answer at the door can change only at these balances.
        for low, high in pairwise(sorted({0, staking.least, lowest, plan.goal, UNLIMITED})):
            between = (low <= starts) & (starts < high)
            reason = door_reason(plan, low, self.betting.choice.pit.min_bet)
            if reason == PLAYING:
                sits |= between
            else:
                cohorts.at_the_door[reason] += chances[between].sum()
        if sits.any():
            cohort = Cohort(replace(staking), lowest, ceiling, starts[sits], chances[sits])
            cohorts.seated.append(self._without_odd_money(cohort))

    def _without_odd_money(self, cohort: Cohort) -> Cohort:
        """Drop the money that is less than any step, which cannot matter under a steady stake."""
        staking, starts = cohort.staking, cohort.starts
        if staking.strategy != FLAT or len(starts) == 1:
            return cohort
        poor_and_rich = self.betting.round([(staking, 0, cohort.lowest), (staking, 0, TOP)])
        step = gcd(*map(int, poor_and_rich.nets[1]))
        if not step or poor_and_rich.handles[0] != poor_and_rich.handles[1]:
            return cohort
        lines = [line for line in (cohort.lowest, cohort.ceiling) if line <= TOP]
        odd = np.min([(starts - line) % step for line in lines], axis=0)
        starts, which = np.unique(starts - odd, return_inverse=True)
        chances = np.bincount(which, cohort.chances).astype(float)
        return cohort._replace(starts=starts, chances=chances)

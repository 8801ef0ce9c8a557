"""The odds of how a visit ends, from the Markov chain of a player's balance and strategy."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from math import gcd

import numpy as np

from casino.core.money import UNLIMITED
from casino.exact.chains import bounded, stepping
from casino.exact.chains.chain import (
    ENDINGS,
    MOST_STATES,
    UNDERFLOW,
    Accuracy,
    Chain,
    LayoutChain,
    Ruin,
)
from casino.exact.chains.until_broke import UntilBroke
from casino.exact.independence import check_play, limits_of, players_of, sitting_limits
from casino.exact.refusal import NotExact, never_ends
from casino.exact.walks import refining
from casino.exact.walks.cohorts import Players
from casino.exact.walks.limits import VisitLimits
from casino.exact.walks.refining import FIRST_ENDING, Solution
from casino.exact.walks.walk import Gauge
from casino.floor.stopping import REASONS, funds_cents
from casino.floor.strategies import FLAT
from casino.scenario.group_model import NO_LIMIT, Group
from casino.scenario.long_run import stake_for_funds
from casino.scenario.model import Case

EXACT_WORK = 3e9  # far more than a run's summary spends, since here it is the whole question


def solve(case: Case, group: Group) -> Ruin:
    """Return how the group's visits end, or raise `NotExact`."""
    check_play(case, group)
    players = players_of(case, group)
    try:
        return _within(group, players, limits_of(case, group))
    except NotExact:
        if group.count or not group.arrivals:
            raise
    found = _within(group, players, sitting_limits(case, group, UNLIMITED, joins_late=True))
    pit = group.choices[0].pit
    open_ms = max(closes - opens for opens, closes in pit.shifts)
    if found.mean_rounds * max(pit.paces.values()) > open_ms / 4:
        raise NotExact("closing time would cut many of their visits short")
    return replace(found, assumes_a_seat=True)


def _within(group: Group, players: Players, limits: VisitLimits) -> Ruin:
    is_plain = players.house == UNLIMITED and _has_fixed_rules(group)
    if limits.most_rounds == UNLIMITED and is_plain and (bankrolls := _bankrolls(group)):
        with suppress(NotExact):
            return _solve_chain(group, bankrolls)
    return _ruin_of(refining.solve(players, limits, EXACT_WORK))


def _bankrolls(group: Group) -> dict[int, float]:
    """Return the chance of each bankroll of a group with one stake, or {} if there are too many."""
    stated, stake = group.traits.bankroll, stake_for_funds(group, group.usual_base.typical)
    bankrolls = defaultdict[int, float](float)
    for drawn, chance in (stated.amount.chances(MOST_STATES) or {}).items():
        bankrolls[funds_cents(stated, drawn, stake)] += chance
    return bankrolls


def _has_fixed_rules(group: Group) -> bool:
    """Return whether all of the group have the same stake and the same goal."""
    traits, policy = group.traits, group.choices[0].policy
    if traits.win_goal.amount != NO_LIMIT and not traits.bankroll.amount.is_fixed:
        return False
    rules = traits.goal, traits.win_goal.amount, traits.stop_loss.amount, traits.priced_out_at
    return all(rule.is_fixed for rule in (*rules, policy.base, policy.share))


def _ruin_of(found: Solution) -> Ruin:
    figures, errors = found.figures.tolist(), found.errors.tolist()
    rows = {
        reason: at for at, reason in enumerate(REASONS, FIRST_ENDING) if figures[at] > UNDERFLOW
    }
    accuracy = Accuracy(
        {reason: errors[at] for reason, at in rows.items()},
        errors[Gauge.ROUNDS],
        errors[Gauge.LOSS],
    )
    half_gone = np.flatnonzero(1 - found.by_round()[:, 1] >= stepping.HALF)
    return Ruin(
        ends={reason: min(figures[at], 1.0) for reason, at in rows.items()},
        mean_rounds=figures[Gauge.ROUNDS],
        mean_net_cents=0 - figures[Gauge.LOSS],  # which, unlike a minus, never gives -0.0
        median_rounds=int(half_gone[0]) if len(half_gone) else None,
        median_is_exact=len(half_gone) > 0 and not any(errors),
        accuracy=accuracy if any(errors) else None,
    )


def _solve_chain(group: Group, bankrolls: dict[int, float]) -> Ruin:
    """Choose the method, and refuse at once what is plainly too large for it."""
    new_chain = LayoutChain if group.choices[0].layout else Chain
    chain = new_chain(group, bankrolls)
    if len(chain) == ENDINGS:  # nobody sits down
        return chain.outcome(chain.start(), 0, 0, is_exact=True)
    if group.choices[0].policy.strategy == FLAT:
        stake = chain.flat_stake()
        results = chain.net_results(stake)
        if not any(results):
            raise never_ends()
        if chain.goal == UNLIMITED and max(results) > 0:
            return _with_median(UntilBroke(chain, stake).solve(), new_chain(group, bankrolls))
        lowest = max(stake, chain.positions[ENDINGS][0])
        if min(results) < 0 < max(results) and (chain.goal - lowest) // gcd(*results) > MOST_STATES:
            raise chain.too_large()
    elif chain.goal == UNLIMITED and max(chain.net_results(min(chain.staking.most, 10**6))) > 0:
        raise chain.too_large()
    return bounded.solve(chain)


def _with_median(found: Ruin, chain: Chain) -> Ruin:
    """Step to the median, if the generating function was too costly and visits end soon."""
    with suppress(NotExact):
        if found.median_rounds is None:
            median = stepping.median(chain)
            return replace(found, median_rounds=median, median_is_exact=median is not None)
    return found

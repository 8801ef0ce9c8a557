"""Whether a house with a bankroll is sure enough to outlast all who play."""

import numpy as np

from casino.core.money import UNLIMITED
from casino.exact.refusal import NotExact
from casino.exact.walks.betting import returns_of
from casino.floor.strategies import FLAT
from casino.scenario.model import Case, Choice, Group

SURENESS = 25  # a chance of going broke below exp(-SURENESS), or about 1e-11, is left out


def house_is_safe(case: Case) -> bool:
    if case.house.bankroll == UNLIMITED:
        return True
    choices = [(group, choice) for group in case.groups for choice in group.choices]
    has_other_costs = case.jackpots or any(group.loss_rebate for group in case.groups)
    if case.codes or has_other_costs or not all(_is_plain(choice) for _, choice in choices):
        return False
    if sum(map(_most_won, case.groups)) <= case.house.bankroll:
        return True
    return all(_drifts_to_the_house(choice, case.house.bankroll) for _, choice in choices)


def _is_plain(choice: Choice) -> bool:
    """Return whether each round settles every bet by a known pay table."""
    if choice.why_dependent:
        return False
    try:
        return not any(returns_of(choice.pit.game, bet).has_free_spins for bet, _ in choice.bets)
    except NotExact:
        return False


def _most_staked(choice: Choice) -> float:
    """Return the most that they stake on one bet, or a little more."""
    pit, policy = choice.pit, choice.policy
    if policy.strategy != FLAT:
        return pit.max_bet
    base, raised = policy.base.span[1], max(pit.min_bets.values)
    amounts = [entry.cents or float(entry.multiple) * base for entry in choice.layout]
    return min(pit.max_bet, max(*amounts, raised) if amounts else max(base, raised))


def _most_won(group: Group) -> float:
    """Return the most that all of the group together can be ahead at any moment."""
    if group.arrivals or len(group.choices) > 1:
        return np.inf
    (choice,), traits = group.choices, group.traits
    best = max(float(returns_of(choice.pit.game, bet).top[0]) for bet, _ in choice.bets)
    goal, gain = traits.goal.span[1], traits.win_goal.amount.span[1]
    poorest, richest = traits.bankroll.span
    if traits.win_goal.is_share:
        gain = -(-gain * richest // 10**6)
    short_of_goal = max(0, min(goal - poorest, gain) - 1)
    staked = min(_most_staked(choice) * max(1, len(choice.layout)), richest + short_of_goal)
    a_round = max(0.0, best - 1) * staked
    return group.count * min(group.rounds * a_round, short_of_goal + a_round)


def _drifts_to_the_house(choice: Choice, bankroll: int) -> bool:
    """Return whether Lundberg's inequality shows that these players will not win the bankroll.

    If no round makes the mean of `exp(rate * winnings)` grow, they ever win it with a chance below
    `exp(-rate * bankroll)`. At worst, all of the bets at a table win together.
    """
    game = choice.pit.game
    together = max(1, len(choice.layout)) * (choice.pit.seats if game.style.shared else 1)
    rate = SURENESS * _most_staked(choice) * together / max(bankroll, 1)
    for bet, _ in choice.bets:
        returns = returns_of(game, bet).before_free_spins
        multiples, chances = np.array(list(returns.items()), float).T
        if np.expm1(np.minimum(rate * (multiples - 1), 600)) @ chances > 0:
            return False
    return True

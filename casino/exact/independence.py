"""Whether a group's visits go the same way whatever the rest of the floor does.

Sharing a wheel does not matter, since means add up. Competing for seats, for a dealer's time or for
the house's money does.
"""

from math import inf

import numpy as np
from scipy.special import pdtrc

from casino.core.money import UNLIMITED
from casino.core.random_values import LOGNORMAL, RandomValue
from casino.exact.refusal import NotExact
from casino.exact.walks.betting import betting_of, returns_of
from casino.exact.walks.cohorts import Players
from casino.exact.walks.limits import VisitLimits
from casino.floor.strategies import FLAT
from casino.scenario.group_model import NO_LIMIT, Choice, Group
from casino.scenario.long_run import funds_span
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit

RARE_QUEUE = 1e-4  # the chance that any guest of a replication finds every seat taken
TIME_IS_SHARED = "the number of rounds in their time depends on the other players"
SURENESS = 25  # a chance of going broke below exp(-SURENESS), or about 1e-11, is left out


def check_play(case: Case, group: Group) -> None:
    """Refuse a way of playing that is more than a walk among balances at one pit."""
    choice = group.choices[0]
    pit = choice.pit
    if group.behaviour or case.processes:
        raise NotExact("your own code has a say in it")
    if group.moves:
        raise NotExact("they go from game to game")
    if len(group.choices) > 1:
        raise NotExact("they choose among tables")
    if pit.has_schedule:
        raise NotExact("their table follows a schedule")
    if pit.jackpot:
        raise NotExact("their table has a jackpot, whose meter depends on all who play")
    if choice.why_dependent:
        raise NotExact(choice.why_dependent)
    if not pit.most_tables:
        raise NotExact("they may never get a seat")


def players_of(case: Case, group: Group) -> Players:
    house = UNLIMITED
    if not house_is_safe(case):
        if case.has_arrivals or group.count != 1 or sum(g.count for g in case.groups) > 1:
            raise NotExact("the house may go broke, and that depends on all who play")
        house = case.house.bankroll
    return Players(betting_of(group.choices[0]), group.traits, house)


def limits_of(case: Case, group: Group) -> VisitLimits:
    choice = group.choices[0]
    pit, shift = choice.pit, choice.pit.shifts[0]
    open_ms = UNLIMITED if shift.closes_ms == UNLIMITED else shift.closes_ms - shift.opens_ms
    rivals = [each for each in case.groups if any(c.pit is pit for c in each.choices)]
    if group.arrivals:
        return _with_arrivals(case, group, rivals)
    if shift.opens_ms and group.traits.patience.span[0] <= shift.opens_ms:
        raise NotExact("they may never get a seat")
    is_crowded = sum(each.count for each in rivals) > pit.most_tables * pit.seats
    is_crowded |= any(each.moves or (each.arrivals and case.warm_up_ms) for each in rivals)
    if is_crowded and (open_ms != UNLIMITED or group.traits.patience.span[0] != UNLIMITED):
        raise NotExact("they may have to queue for a seat")
    return sitting_limits(case, group, open_ms, joins_late=is_crowded)


def sitting_limits(case: Case, group: Group, open_ms: int, joins_late: bool) -> VisitLimits:
    """Return the limits on a player who has a seat, with `open_ms` until closing."""
    pit, stay = group.choices[0].pit, group.choices[0].policy.stay
    time_ms, slowest = min(stay.span[0], open_ms), max(pit.paces.values())
    shares_rounds = joins_late and pit.seats > 1
    longest_ms = (group.rounds + 1 if shares_rounds else group.rounds) * slowest
    if time_ms == UNLIMITED or (longest_ms <= time_ms and not case.house.service):
        return VisitLimits(group.rounds, count=group.count)
    if shares_rounds:
        raise NotExact(TIME_IS_SHARED)
    return VisitLimits(group.rounds, _steady_pace(case, pit), stay, open_ms, group.count)


def _steady_pace(case: Case, pit: Pit) -> int:
    if case.house.service or len(set(pit.paces.values())) > 1:
        raise NotExact(TIME_IS_SHARED)
    return max(pit.paces.values())


def _with_arrivals(case: Case, group: Group, rivals: list[Group]) -> VisitLimits:
    assert group.arrivals
    choice = group.choices[0]
    pit = choice.pit
    if case.warm_up_ms:
        raise NotExact("some of them are there already after the warm-up")
    if pit.shifts != ((0, case.duration_ms),):
        raise NotExact("they may arrive while their table is closed")
    pace_ms = _steady_pace(case, pit)
    # With seats for all, the number of guests in them would be Poisson.
    free = pit.most_tables * pit.seats - sum(each.count for each in rivals)
    guests = sum(_arrivals(case, each)[-1][1] for each in rivals)
    seated = sum(_most_seated(case, each, pace_ms) for each in rivals)
    chance = guests * float(pdtrc(free - 1, seated)) if free > 0 else inf
    if chance > RARE_QUEUE:
        raise NotExact("they may have to queue for a seat")
    return VisitLimits(
        rounds=group.rounds,
        pace_ms=pace_ms,
        stay=choice.policy.stay,
        open_ms=case.duration_ms,
        count=group.count,
        arrivals=_arrivals(case, group),
        may_wait=pit.seats > 1,
        chance_of_a_queue=chance,
    )


def _arrivals(case: Case, group: Group) -> tuple[tuple[int, float], ...]:
    """Return the group's `VisitLimits.arrivals`."""
    totals = [(0, 0.0)]
    if group.arrivals:
        for start, end, rate in group.arrivals.spans(case.duration_ms):
            totals.append((end, totals[-1][1] + float(rate) * (end - start)))
    return tuple(totals)


def _most_seated(case: Case, group: Group, pace_ms: int) -> float:
    """Return at least the mean number of the group's arrivals seated at the busiest time."""
    guests, choice = _arrivals(case, group)[-1][1], group.choices[0]
    is_simple = len(group.choices) == 1 and not (group.moves or choice.pit.game.bets_last)
    if not group.arrivals or not is_simple:
        return guests
    visit_ms = min(group.rounds * pace_ms, _mean_stay_bound(choice.policy.stay)) + pace_ms
    return min(guests, float(max(group.arrivals.values)) * visit_ms)


def _mean_stay_bound(stay: RandomValue) -> float:
    if stay == NO_LIMIT:
        return inf
    if stay.distribution == LOGNORMAL:
        return stay.amount * 1.65 ** (stay.sigma**2)  # the root of e, rounded up
    return stay.span[1] if stay.options else stay.typical + 1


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
    poorest, richest = funds_span(group, traits.bankroll)
    if traits.win_goal.is_relative:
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

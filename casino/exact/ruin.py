"""The exact odds of how a visit ends, from the Markov chain of a player's balance and strategy."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from math import gcd

from casino.core.money import UNLIMITED
from casino.exact.chains import bounded, stepping, until_broke
from casino.exact.chains.chain import ENDINGS, MOST_STATES, Chain, never_ends
from casino.exact.chains.chain import NotExact as NotExact
from casino.exact.chains.chain import Ruin as Ruin
from casino.exact.chains.layout_chain import LayoutChain
from casino.floor.stopping import CLOSING, PLAYING, ROUNDS, Reason, limit_reason
from casino.floor.strategies import FLAT
from casino.scenario.long_run import lasts
from casino.scenario.model import NO_LIMIT, Case, Group


def assumptions(case: Case) -> list[str]:
    notes = []
    if any(group.arrivals for group in case.groups):
        notes.append("arriving players are taken to find a seat, and to finish before closing")
    if case.house.bankroll != UNLIMITED:
        notes.append("the house is taken never to go broke")
    return notes


def solve(case: Case, group: Group) -> Ruin:
    traits, choice = group.traits, group.choices[0]
    pit, manner = choice.pit, choice.manner
    if group.behaviour or case.processes:
        raise NotExact("your own code has a say in it")
    if group.moves:
        raise NotExact("they go from game to game")
    if not (manner.base.is_fixed and manner.share.is_fixed):
        raise NotExact("the stake is random")
    rules = traits.goal, traits.win_goal.amount, traits.stop_loss.amount, manner.stay
    if not all(rule.is_fixed for rule in (*rules, traits.priced_out_at)):
        raise NotExact("a stop rule is random")
    if traits.win_goal.amount != NO_LIMIT and not traits.bankroll.is_fixed:
        raise NotExact("a win_goal with a random bankroll gives each of them another goal")
    if group.count and group.arrivals:
        raise NotExact("some are there from the start and others arrive, with less time left")
    if len(group.choices) > 1:
        raise NotExact("they choose among tables")
    if pit.has_schedule:
        raise NotExact("their table follows a schedule")
    if pit.jackpot:
        raise NotExact("their table has a jackpot, whose meter depends on all who play")
    if pit.game.has_decisions:
        raise NotExact(
            "a hand of blackjack depends on the shoe, and on the money left to double or split"
        )
    if pit.game.bets_last:
        for bet in (bet for bet, _ in choice.bets if lasts(bet)):
            raise NotExact(
                f"{bet.logged_name} can stay on the layout for several rounds, and casino ruin "
                "follows only bets that one round resolves"
            )
    if not (bankrolls := traits.bankroll.chances(MOST_STATES)):
        raise NotExact("the bankroll is random, with too many states")
    found = _solve_chain(group, bankrolls, *_time_limit(case, group))
    open_ms = max(closes - opens for opens, closes in pit.shifts)
    if group.arrivals and found.mean_rounds * max(pit.paces.values()) > open_ms / 4:
        raise NotExact("closing time would cut many of their visits short")
    return found


def _time_limit(case: Case, group: Group) -> tuple[int, Reason]:
    """The most rounds that a visit has, and the reason that it ends after that many."""
    pit, stay = group.choices[0].pit, group.choices[0].manner.stay.typical
    shift = pit.shifts[0]
    open_ms = (
        UNLIMITED
        if group.arrivals or shift.closes_ms == UNLIMITED
        else shift.closes_ms - shift.opens_ms
    )
    others = [g for g in case.groups if any(choice.pit is pit for choice in g.choices)]
    is_crowded = sum(g.count for g in others) > pit.most_tables * pit.seats
    is_crowded |= any(other.moves for other in others)
    if not pit.most_tables or (
        group.traits.patience.span[0] < shift.opens_ms and not group.arrivals
    ):
        raise NotExact("they may never get a seat")
    if is_crowded and (open_ms != UNLIMITED or group.traits.patience.span[0] != UNLIMITED):
        raise NotExact("they may have to queue for a seat")
    time_ms, paces = min(stay, open_ms), set(pit.paces.values())
    if time_ms == UNLIMITED or (group.rounds * max(paces) <= time_ms and not case.house.service):
        return group.rounds, ROUNDS
    shares_rounds = pit.seats > 1 and (group.arrivals or is_crowded)
    if len(paces) > 1 or case.house.service or shares_rounds:
        raise NotExact("the number of rounds in their time depends on the other players")
    (pace,) = paces
    rounds = min(group.rounds, -(-time_ms // pace))
    reason = limit_reason(group.rounds - rounds, stay - rounds * pace)
    return rounds, CLOSING if reason == PLAYING else reason


def _solve_chain(
    group: Group, bankrolls: dict[int, float], most_rounds: int, last_reason: Reason
) -> Ruin:
    """Choose the method, and refuse at once what is plainly too large for it."""
    new_chain = LayoutChain if group.choices[0].layout else Chain
    chain = new_chain(group, bankrolls)
    if most_rounds != UNLIMITED or len(chain) == ENDINGS:
        return stepping.solve(chain, most_rounds, last_reason)
    if group.choices[0].manner.strategy == FLAT:
        stake = chain.flat_stake()
        results = chain.net_results(stake)
        if not any(results):
            raise never_ends()
        if chain.goal == UNLIMITED and max(results) > 0:
            return _with_median(until_broke.solve(chain, stake), new_chain(group, bankrolls))
        lowest = max(stake, chain.positions[ENDINGS][0])
        if min(results) < 0 < max(results) and (chain.goal - lowest) // gcd(*results) > MOST_STATES:
            raise chain.too_large()
    elif chain.goal == UNLIMITED and max(chain.net_results(min(chain.staking.most, 10**6))) > 0:
        raise chain.too_large()
    return bounded.solve(chain)


def _with_median(found: Ruin, chain: Chain) -> Ruin:
    """Where the generating function was too costly, half of the visits may still end soon."""
    with suppress(NotExact):
        if found.median_rounds is None:
            median = stepping.median(chain)
            return replace(found, median_rounds=median, median_is_exact=median is not None)
    return found

"""The exact odds of how a visit ends, from the Markov chain of a player's balance and strategy."""

from __future__ import annotations

import warnings
from array import array
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from casino.core.money import MAX_CENTS, UNLIMITED, scale
from casino.floor.stopping import (
    CLOSING,
    PLAYING,
    REASONS,
    ROUNDS,
    Plan,
    Reason,
    door_reason,
    limit_reason,
    lowest_balance,
    money_reason,
)
from casino.floor.strategies import BOLD, Staking, next_level, next_stake, set_limits
from casino.games.playable import TooLargeToCount
from casino.games.rounds import Payoff
from casino.scenario.model import Case, Choice, Group

MOST_STATES, MOST_MOVES, MOST_WORK = 200_000, 1_500_000, 10**9
NEGLIGIBLE = 1e-18
Position = tuple[int, int, int]  # the balance, the strategy's level, and the lowest balance allowed


class NotExact(Exception):
    """Says why a group's visit cannot be calculated."""


@dataclass(frozen=True)
class Ruin:
    ends: dict[str, float]
    mean_rounds: float
    mean_net_cents: float


def assumptions(case: Case) -> list[str]:
    notes = []
    if any(group.arrivals for group in case.groups):
        notes.append("arriving players are taken to find a seat, and to finish before closing")
    if case.house.bankroll != UNLIMITED:
        notes.append("the house is taken never to go broke")
    return notes


def solve(case: Case, group: Group) -> Ruin:
    traits = group.traits
    if not (traits.base.is_fixed and group.share.is_fixed):
        raise NotExact("the stake is random")
    if not (traits.goal.is_fixed and traits.stop_loss.is_fixed and traits.stay.is_fixed):
        raise NotExact("a stop rule is random")
    if group.count and group.arrivals:
        raise NotExact("some are there from the start and others arrive, with less time left")
    if len(group.choices) > 1:
        raise NotExact("they choose among tables")
    if not (bankrolls := traits.bankroll.chances(MOST_STATES)):
        raise NotExact("the bankroll is random, with too many states")
    found = _Chain(group, group.choices[0], *_time_limit(case, group)).solve(bankrolls)
    pit = group.choices[0].pit
    open_ms = max(closes - opens for opens, closes in pit.shifts)
    if group.arrivals and found.mean_rounds * max(pit.paces.values()) > open_ms / 4:
        raise NotExact("closing time would cut many of their visits short")
    return found


def _time_limit(case: Case, group: Group) -> tuple[int, Reason]:
    """The most rounds that a visit has, and the reason that it ends after that many."""
    pit, stay = group.choices[0].pit, group.traits.stay.typical
    shift = pit.shifts[0]
    open_ms = (
        UNLIMITED
        if group.arrivals or shift.closes_ms == UNLIMITED
        else shift.closes_ms - shift.opens_ms
    )
    others = [g for g in case.groups if any(choice.pit is pit for choice in g.choices)]
    is_crowded = sum(g.count for g in others) > pit.count * pit.seats
    if not pit.count or (group.traits.patience.span[0] < shift.opens_ms and not group.arrivals):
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


class _Chain:
    def __init__(self, group: Group, choice: Choice, most_rounds: int, last_reason: Reason) -> None:
        self.group, self.pit = group, choice.pit
        self.most_rounds, self.last_reason = most_rounds, last_reason
        self.goal = group.traits.goal.typical
        self.staking = Staking(
            strategy=group.strategy, goal=self.goal, share=group.share.typical, whole=group.whole
        )
        set_limits(self.staking, group.traits.base.typical, self.pit.min_bet, self.pit.max_bet)
        self.wagers = [
            (Payoff(returns=(), denominator=per, least_win=least_win), amounts)
            for (least_win, per), amounts in self._wagers(choice).items()
        ]
        self.states: list[Position] = []
        self.numbers: dict[Position, int] = {}
        self.sources, self.targets, self.chances = array("q"), array("q"), array("d")  # the moves
        self.exits, self.gains = np.zeros((MOST_STATES, len(REASONS))), np.zeros(MOST_STATES)

    def _wagers(self, choice: Choice) -> dict[tuple[int, int], dict[int, float]]:
        """The chance of each amount returned, by the bet's smallest win and its denominator."""
        wagers: dict[tuple[int, int], dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for bet, placed in choice.bets:
            try:
                returns = choice.pit.game.returns(bet)
            except TooLargeToCount:
                raise NotExact("the machine has too many states to count") from None
            if returns.free_spin:
                raise NotExact("free spins give too many states")
            least_win = bet.least_win if self.group.strategy == BOLD else 1
            for amount, chance in returns.plain.items():
                wagers[least_win, bet.denominator][amount] += float(placed * chance)
        return wagers

    def solve(self, bankrolls: dict[int, float]) -> Ruin:
        group, traits = self.group, self.group.traits
        plan = Plan(
            strategy=group.strategy,
            base=traits.base.typical,
            goal=self.goal,
            stop_loss=traits.stop_loss.typical,
            rounds=group.rounds,
            stay_ms=traits.stay.typical,
        )
        ends, start_chances = np.zeros(len(REASONS)), []
        for start, chance in bankrolls.items():
            plan.bankroll = start
            reason = door_reason(plan, self.pit.min_bet)
            if reason == PLAYING:
                self._number((start, 0, lowest_balance(plan, self.staking.least)))
                start_chances.append(chance)
            else:
                ends[reason] += chance
        follow = self._without_limit if self.most_rounds == UNLIMITED else self._round_by_round
        visited, left = follow(np.array(start_chances))
        ends += visited @ self.exits[: len(visited)]
        ends[self.last_reason] += left
        if not abs(ends.sum() - 1) < 1e-6:
            raise NotExact("nothing but closing ends their visit")
        return Ruin(
            {name: end for name, end in zip(REASONS, ends.tolist(), strict=True) if end > 0},
            float(visited.sum()),
            float(visited @ self.gains[: len(visited)]),
        )

    def _number(self, state: Position) -> int:
        if state not in self.numbers:
            if (
                len(self.states) == MOST_STATES
                or len(self.chances) > MOST_MOVES
                or state[0] > MAX_CENTS
            ):
                hint = "" if self.goal != UNLIMITED else "; a 'goal' would bound them"
                raise NotExact(f"there are too many states{hint}")
            self.numbers[state] = len(self.states)
            self.states.append(state)
        return self.numbers[state]

    def _expand(self, source: int) -> None:
        """Note the chances of each next state and each ending, and the mean gain, of one wager."""
        staking = self.staking
        balance, staking.level, lowest = self.states[source]
        for payoff, amounts in self.wagers:
            stake = next_stake(staking, balance, payoff)
            for amount, chance in amounts.items():
                payout = scale(stake, amount, payoff.denominator)
                after = balance - stake + payout
                self.gains[source] += chance * (payout - stake)
                if (reason := money_reason(after, staking.least, lowest, self.goal)) != PLAYING:
                    self.exits[source, reason] += chance
                    continue
                later = next_level(staking, stake, payout, balance)
                self.sources.append(source)
                self.targets.append(self._number((after, later, lowest)))
                self.chances.append(chance)

    def _without_limit(self, start: Any) -> tuple[Any, float]:
        """The mean number of wagers made from each state, by one linear solve."""
        for source, _ in enumerate(self.states):  # which grows as it goes
            self._expand(source)
        if not (size := len(self.states)):
            return start, 0.0
        moves = sparse.csc_array((self.chances, (self.targets, self.sources)), (size, size))
        staying = sparse.eye_array(size, format="csc") - moves
        with warnings.catch_warnings(action="ignore"):  # `solve` sees if play cannot end
            return np.atleast_1d(spsolve(staying, np.pad(start, (0, size - len(start))))), 0.0

    def _round_by_round(self, now: Any) -> tuple[Any, float]:
        """The same, and the chance of running out of rounds. Negligible states are left out."""
        visited, is_expanded, work = np.zeros(MOST_STATES), np.zeros(MOST_STATES, bool), 0
        for _ in range(self.most_rounds):
            if not (is_live := now > NEGLIGIBLE).any():
                return visited, 0.0
            if (work := work + len(self.chances) + 3000) > MOST_WORK:
                raise NotExact("there are too many states and rounds")
            for source in np.flatnonzero(is_live & ~is_expanded[: len(now)]).tolist():
                self._expand(source)
                is_expanded[source] = True
            visited[: len(now)] += now
            flows = now[np.array(self.sources)] * np.array(self.chances)
            now = np.bincount(np.array(self.targets), flows, len(self.states))
        return visited, float(now.sum())

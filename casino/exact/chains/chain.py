"""The states that a visit can reach, and the moves between them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from casino.core.money import MAX_CENTS, UNLIMITED, scale
from casino.exact.refusal import NotExact, never_ends
from casino.exact.walks.betting import betting_of, returns_of
from casino.exact.walks.random_values import Floats
from casino.floor.layouts import level_after, plan_bets, set_stake
from casino.floor.stopping import PLAYING, REASONS, door_reason, lowest_balance, money_reason
from casino.floor.strategies import BOLD, flat_stake, next_level, next_stake
from casino.games.rounds import Payoff
from casino.scenario.group_model import Choice, Group
from casino.scenario.long_run import net_results, plan_of, spread_of

MOST_STATES, MOST_MOVES = 200_000, 1_500_000
ENDINGS = len(REASONS)
UNDERFLOW = 1e-300  # a chance below this is what rounding left of a far smaller one
Position = tuple[int, int, int]  # the lowest balance allowed, the balance, and the strategy's level


class Accuracy(NamedTuple):
    """How far each figure of a `Ruin` may be from the truth."""

    ends: dict[str, float]
    mean_rounds: float
    mean_net_cents: float


@dataclass(frozen=True)
class Ruin:
    ends: dict[str, float]
    mean_rounds: float
    mean_net_cents: float
    median_rounds: int | None  # None where it would take too long to find
    median_is_exact: bool
    accuracy: Accuracy | None = None  # None where the figures are exact
    assumes_a_seat: bool = False  # for each guest, who also finishes before closing


class Chain:
    """A visit's states, numbered as found. The first `ENDINGS` are the reasons for leaving."""

    def __init__(self, group: Group, bankrolls: dict[int, float]) -> None:
        (choice,) = group.choices
        policy = choice.policy
        plans = {cents: plan_of(group, choice, cents, policy.base.typical) for cents in bankrolls}
        self.staking = betting_of(choice).staking(next(iter(plans.values())))
        self.goal, self.staking.share = self.staking.goal, policy.share.typical
        self.wagers = _wagers(choice)
        self._rounded = [
            (payoff, [(amount, float(chance)) for amount, chance in amounts.items()])
            for payoff, amounts in self.wagers
        ]
        self.positions: list[Position] = [(-1, reason, 0) for reason in range(ENDINGS)]
        self._numbers: dict[Position, int] = {}
        # The moves of the state `sources[i]` are those from `firsts[i]` up to `firsts[i + 1]`.
        self.sources, self.firsts = array("i"), array("i", [0])
        self.targets, self.chances = array("i"), array("d")
        self.gains = np.zeros(ENDINGS + MOST_STATES)  # the mean of a state's moves, in cents
        self._starts: dict[int, float] = defaultdict(float)
        for bankroll, chance in bankrolls.items():
            plan = plans[bankroll]
            first: int = door_reason(plan, bankroll, choice.pit.min_bet)
            if first == PLAYING:
                first = self._number((lowest_balance(plan, self.staking.least), bankroll, 0))
            self._starts[first] += chance

    def __len__(self) -> int:
        return len(self.positions)

    def start(self) -> Floats:
        """Return the chance of each state before the first round."""
        return np.bincount(list(self._starts), list(self._starts.values()), len(self)).astype(float)

    def _number(self, position: Position) -> int:
        lowest, balance, _ = position
        number: int = money_reason(balance, self.staking.least, lowest, self.goal)
        if number == PLAYING:
            number = len(self.positions)
            if number == ENDINGS + MOST_STATES or balance > MAX_CENTS:
                raise self.too_large()
            self.positions.append(position)
        self._numbers[position] = number
        return number

    def too_large(self) -> NotExact:
        hint = "" if self.goal != UNLIMITED else "; a 'goal' would bound them"
        return NotExact(f"there are too many states{hint}")

    def link(self, source: int, targets: Iterable[Position], chances: Iterable[float]) -> None:
        """Give a state all of its moves."""
        known = self._numbers
        self.targets.extend([known[to] if to in known else self._number(to) for to in targets])
        self.chances.extend(chances)
        self.sources.append(source)
        self.firsts.append(len(self.targets))
        if len(self.targets) > MOST_MOVES:
            raise self.too_large()

    def expand(self, source: int) -> None:
        """Give a state the moves of one wager."""
        staking, targets, chances, gain = self.staking, [], [], 0.0
        lowest, balance, staking.level = self.positions[source]
        for payoff, amounts in self._rounded:
            stake = next_stake(staking, balance, payoff)
            for amount, chance in amounts:
                payout = scale(stake, amount, payoff.denominator)
                level = next_level(staking, stake, payout, balance)
                targets.append((lowest, balance - stake + payout, level))
                chances.append(chance)
                gain += chance * (payout - stake)
        self.gains[source] = gain
        self.link(source, targets, chances)

    def moves(self) -> sparse.csc_array:
        """Return a column for each of `sources`, with the chance of each next state."""
        parts = np.array(self.chances), np.array(self.targets), np.array(self.firsts)
        return sparse.csc_array(parts, (len(self), len(self.sources)))

    def flat_stake(self) -> int:
        """Return what a flat bettor stakes in a round, for as long as the pocket allows."""
        return flat_stake(self.staking.unit, self.staking.least, self.staking.most)

    def net_results(self, stake: int) -> dict[int, Fraction]:
        """Return the chance of each gain or loss on this stake, in cents."""
        results: dict[int, Fraction] = defaultdict(Fraction)
        for payoff, amounts in self.wagers:
            for amount, chance in amounts.items():
                results[scale(stake, amount, payoff.denominator) - stake] += chance
        return {net: chance for net, chance in results.items() if chance}

    def outcome(self, visits: Floats, rounds: float, median: int | None, is_exact: bool) -> Ruin:
        """Return the answer, from the mean number of `visits` to each state."""
        ends = dict(zip(REASONS, visits[:ENDINGS].tolist(), strict=True))
        if not abs(sum(ends.values()) - 1) < 1e-6:
            raise never_ends()
        net = float(visits @ self.gains[: len(visits)])
        ends = {reason: min(chance, 1.0) for reason, chance in ends.items() if chance > UNDERFLOW}
        return Ruin(ends, float(rounds), net, median, is_exact)


def _wagers(choice: Choice) -> list[tuple[Payoff, dict[int, Fraction]]]:
    """Return the chance of each amount returned, pooling bets that call for the same stake."""
    wagers: dict[tuple[int, int], dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for bet, placed in choice.bets:
        returns = returns_of(choice.pit.game, bet)
        if returns.has_free_spins:
            raise NotExact("free spins give too many states")
        least_win = bet.least_win if choice.policy.strategy == BOLD else 1
        for amount, chance in returns.plain.items():
            wagers[least_win, bet.denominator][amount] += placed * chance
    return [
        (Payoff(returns=(), denominator=per, least_win=least_win), amounts)
        for (least_win, per), amounts in wagers.items()
    ]


class LayoutChain(Chain):
    """The chain of a player with a layout, all of whose bets are resolved in each round."""

    def __init__(self, group: Group, bankrolls: dict[int, float]) -> None:
        pit, entries = group.choices[0].pit, group.choices[0].layout
        self._spread = spread_of(pit, entries, 1)
        bets = [entry.bets[0] for entry in entries]
        self._results = cache(lambda stakes: net_results(pit.game, zip(bets, stakes, strict=True)))
        super().__init__(group, bankrolls)

    def _stakes(self, balance: int) -> tuple[int, ...]:
        set_stake(self._spread, self.staking, balance)
        plan_bets(self._spread, 0, balance)
        return tuple(stack.spot.stake for stack in self._spread.stacks)

    def expand(self, source: int) -> None:
        lowest, balance, self.staking.level = self.positions[source]
        results = self._results(self._stakes(balance))
        chances = list(map(float, results.values()))
        self.gains[source] = sum(net * chance for net, chance in zip(results, chances, strict=True))
        levels = {net: level_after(self._spread, self.staking, balance, net) for net in results}
        self.link(source, [(lowest, balance + net, levels[net]) for net in results], chances)

    def flat_stake(self) -> int:
        return sum(self._stakes(UNLIMITED))

    def net_results(self, stake: int) -> dict[int, Fraction]:
        """Return the chance of each gain or loss on as much of the layout as `stake` covers."""
        return self._results(self._stakes(max(stake, self.staking.least)))

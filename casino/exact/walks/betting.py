"""What one round does to a player. The floor's own steps choose each stake and each level."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from math import ceil, lcm, sqrt
from typing import NamedTuple

import numpy as np

from casino.exact.refusal import NotExact
from casino.exact.walks.random_values import Floats, Ints, representatives
from casino.floor.layouts import level_after, plan_bets, set_layout_limits, set_stake
from casino.floor.stopping import Plan
from casino.floor.strategies import BOLD, MARTINGALE, Staking, next_level, next_stake, set_limits
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Playable, TooLargeToCount
from casino.games.rounds import Payoff
from casino.scenario.group_model import Choice
from casino.scenario.long_run import spread_of

EXACT = 0  # the resolution at which nothing is merged
MOST_SHARES = 32  # a random share with no more values than this is followed value by value
FEATURE_STAKES, MOST_FEATURE_CELLS = 2000, 400_000
State = tuple[Staking, int, int]  # with the level and the balance


class RoundOdds(NamedTuple):
    """What a round does, with a row for each state and a column for each thing that may happen."""

    chances: Floats  # the same for every row
    nets: Floats
    levels: Ints  # afterwards
    handles: Floats  # the mean of each row
    wagers: Floats  # likewise


class GroupBetting(ABC):
    """A group's way of betting at one pit. Two that compare equal give the same rounds."""

    def __init__(self, choice: Choice, odds: Hashable, work: int) -> None:
        self._work = work  # roughly the nanoseconds that the floor's steps take, for one share
        self.choice, pit = choice, choice.pit
        self.policy = policy = choice.policy
        self.has_levels = policy.strategy >= MARTINGALE
        limits = pit.min_bet, pit.max_bet, pit.max_total
        self._key = odds, limits, policy.strategy, policy.base, policy.share, policy.whole

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GroupBetting) and self._key == other._key

    @property
    def can_be_exact(self) -> bool:
        return self.policy.share.chances(MOST_SHARES) is not None

    def work_a_state(self, resolution: int) -> int:
        return self._work * len(self._shares(resolution))

    def staking(self, plan: Plan) -> Staking:
        staking = Staking(strategy=plan.strategy, goal=plan.goal, whole=self.policy.whole)
        self._set_limits(staking, plan.base)
        return staking

    def round(self, states: Sequence[State], resolution: int = EXACT) -> RoundOdds:
        parts = [
            part._replace(
                chances=chance * part.chances,
                handles=chance * part.handles,
                wagers=chance * part.wagers,
            )
            for share, chance in self._shares(resolution).items()
            for part in self._parts(states, share, resolution)
        ]
        chances, nets, levels, handles, wagers = zip(*parts, strict=True)
        return RoundOdds(
            np.concatenate(chances),
            np.hstack(nets),
            np.hstack(levels),
            np.sum(handles, axis=0),
            np.sum(wagers, axis=0),
        )

    def _shares(self, resolution: int) -> dict[int, float]:
        return representatives(self.policy.share, ceil(sqrt(resolution) / 2) + 1, MOST_SHARES)

    def _levels(self, states: Sequence[State], nets: Floats, steps: list[tuple[int, int]]) -> Ints:
        """Return the next levels. `steps` has those after a loss and a win; a push changes none."""
        if not self.has_levels:
            return np.zeros(nets.shape, np.int64)
        before, after = np.array([[level] for _, level, _ in states]), np.array(steps)
        return np.where(nets < 0, after[:, :1], np.where(nets > 0, after[:, 1:], before))

    @abstractmethod
    def _set_limits(self, staking: Staking, base: int) -> None: ...

    @abstractmethod
    def _parts(self, states: Sequence[State], share: int, resolution: int) -> Iterator[RoundOdds]:
        """Yield the round with this share, in parts whose chances add up to 1."""


def betting_of(choice: Choice) -> GroupBetting:
    return LayoutBetting(choice) if choice.layout else SingleBetting(choice)


def returns_of(game: Playable, bet: Bet) -> Returns:
    try:
        return game.returns(bet)
    except TooLargeToCount:
        raise NotExact("the machine has too many states to count") from None


class Pool(NamedTuple):
    """The bets that call for the same stake, and the chance of each amount that they return."""

    least_win: int
    denominator: int
    amounts: tuple[float, ...]  # in rising order
    chances: tuple[float, ...]


class SingleBetting(GroupBetting):
    """One bet a round, picked from the group's `bets`."""

    def __init__(self, choice: Choice) -> None:
        self._has_features = False
        per = lcm(*(bet.denominator for bet, _ in choice.bets))
        pools: dict[int, dict[float, float]] = defaultdict(lambda: defaultdict(float))
        for bet, placed in choice.bets:
            game, factor = choice.pit.game, per // bet.denominator
            returns = returns_of(game, bet)
            self._has_features |= returns.has_free_spins
            amounts = _with_features(game, bet.name) if returns.has_free_spins else returns.plain
            pool = pools[bet.least_win * factor if choice.policy.strategy == BOLD else 1]
            for amount, chance in amounts.items():
                if chance:
                    pool[amount * factor] += float(placed) * float(chance)
        self._pools = tuple(
            Pool(least_win, per, *zip(*sorted(pool.items()), strict=True))
            for least_win, pool in pools.items()
        )
        self._merged: dict[tuple[int, int], tuple[Floats, Floats]] = {}
        super().__init__(choice, self._pools, work=2000 * len(self._pools))

    @property
    def can_be_exact(self) -> bool:
        return super().can_be_exact and not self._has_features

    def _set_limits(self, staking: Staking, base: int) -> None:
        set_limits(staking, base, self.choice.pit.min_bet, self.choice.pit.max_bet)

    def _parts(self, states: Sequence[State], share: int, resolution: int) -> Iterator[RoundOdds]:
        for number, pool in enumerate(self._pools):
            payoff = Payoff(returns=(), denominator=pool.denominator, least_win=pool.least_win)
            stakes, steps = [], []
            for staking, level, balance in states:
                staking.level, staking.share = level, share
                stakes.append(stake := next_stake(staking, balance, payoff))
                if self.has_levels:
                    lost = next_level(staking, stake, stake - 1, balance)
                    steps.append((lost, next_level(staking, stake, stake + 1, balance)))
            if (number, resolution) not in self._merged:
                self._merged[number, resolution] = _merged(pool, resolution)
            amounts, chances = self._merged[number, resolution]
            staked, placed = np.array(stakes, float), chances.sum()
            nets = _nets(staked, amounts, pool.denominator)
            levels = self._levels(states, nets, steps)
            yield RoundOdds(chances, nets, levels, placed * staked, np.full(len(states), placed))


def _nets(stakes: Floats, amounts: Floats, denominator: int) -> Floats:
    """Return each stake's gain, with payouts rounded down. Floats are exact up to 2 ** 53."""
    return np.floor(np.outer(stakes, amounts) / denominator) - stakes[:, None]


@lru_cache(16)
def _with_features(game: Playable, bet: str) -> dict[int, float]:
    """Return the chance of each amount, free spins included. The rarest stand at their mean."""
    returns = game.returns(game.named[bet])
    stakes = max(FEATURE_STAKES, 2 * ceil(returns.top[0]))
    if not (counted := returns.total_chances(1, stakes, MOST_FEATURE_CELLS)):
        raise NotExact("free spins give too many states")
    step, chances = counted
    amounts = np.arange(len(chances)) * float(step * returns.denominator)
    is_real = chances > 1e-12  # and not what the transform's rounding left
    amounts, chances = amounts[is_real], chances[is_real]
    rest = max(1 - chances.sum(), 1e-12)
    rest_amount = float((float(returns.mean) * returns.denominator - amounts @ chances) / rest)
    found = dict(zip(amounts.astype(int).tolist(), chances.tolist(), strict=True))
    last = max(round(rest_amount), 0)
    return found | {last: found.get(last, 0) + rest}


def _merged(pool: Pool, resolution: int) -> tuple[Floats, Floats]:
    """Shorten a long pay table to fewer amounts with the same mean and chance of a win."""
    amounts, chances = np.array(pool.amounts, float), np.array(pool.chances)
    if resolution == EXACT or len(amounts) <= resolution:
        return amounts, chances
    stakes = amounts / pool.denominator
    # Each run of like amounts keeps its two ends, and the rest are shared out between them.
    runs = np.floor(np.log1p(stakes) * sqrt(resolution) / 3) * 3 + np.sign(stakes - 1)
    is_last = np.append(np.diff(runs) != 0, True)
    kept = amounts[is_last | np.roll(is_last, 1)]
    places = np.interp(amounts, kept, np.arange(len(kept)))
    below = places.astype(int)
    shares = np.bincount(below, chances * (1 - places + below), len(kept) + 1)
    shares += np.bincount(below + 1, chances * (places - below), len(kept) + 1)
    return kept, shares[:-1].astype(float)


class LayoutBetting(GroupBetting):
    """Several bets, all of which each round resolves."""

    def __init__(self, choice: Choice) -> None:
        game, entries = choice.pit.game, choice.layout
        if not (total := sum(game.weights)):
            raise NotExact(f"it is not known how the bets of {game.name} win and lose together")
        self._spread = spread_of(choice.pit, entries, 1)
        self._bets = [entry.bets[0] for entry in entries]
        weights: dict[tuple[int, ...], int] = defaultdict(int)
        for result, weight in enumerate(game.weights):
            if weight:
                weights[tuple(bet.returns[result] for bet in self._bets)] += weight
        self._amounts = np.array(list(weights), float).T
        self._chances = np.array([weight / total for weight in weights.values()])
        written = tuple((e.name, e.bets[0].denominator, e.cents, e.multiple) for e in entries)
        super().__init__(choice, (tuple(weights.items()), written), work=5000 * (len(entries) + 1))

    def _set_limits(self, staking: Staking, base: int) -> None:
        set_layout_limits(staking, base, self.choice.pit.min_bet)

    def _parts(self, states: Sequence[State], share: int, resolution: int) -> Iterator[RoundOdds]:
        spread, stakes, steps = self._spread, [], []
        for staking, level, balance in states:
            staking.level, staking.share = level, share
            set_stake(spread, staking, balance)
            if plan_bets(spread, 0, balance):
                stakes.append([stack.spot.stake for stack in spread.stacks])
            else:
                stakes.append([0] * len(spread.stacks))
            if self.has_levels:
                lost = level_after(spread, staking, balance, -1)
                steps.append((lost, level_after(spread, staking, balance, 1)))
        staked = np.array(stakes, float).T
        nets = np.zeros((len(states), len(self._chances)))
        for bet, on_bet, amounts in zip(self._bets, staked, self._amounts, strict=True):
            nets += _nets(on_bet, amounts, bet.denominator)
        levels, wagers = self._levels(states, nets, steps), np.sign(staked).sum(axis=0)
        yield RoundOdds(self._chances, nets, levels, staked.sum(axis=0), wagers)

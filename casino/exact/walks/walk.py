"""Follows the chance of every state from round to round, and reads off what each round brings.

A *state* is a cohort, a strategy's level and a balance. The matrix that moves the chances on has a
first row for each `Gauge`, so one product does both jobs. This is the backward recursion for a
mean, transposed, which lets one pass serve every figure and every limit on rounds.
"""

from enum import IntEnum
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from casino.core.money import UNLIMITED
from casino.exact.chains import factoring
from casino.exact.refusal import no_edge
from casino.exact.walks.betting import EXACT, RoundOdds
from casino.exact.walks.cohorts import TOP, Cohorts, Players
from casino.exact.walks.grid import BalanceGrid
from casino.exact.walks.random_values import Floats, Ints
from casino.floor import stopping


class Gauge(IntEnum):
    """What a round adds to a visit, on average. The last four are chances that it ends it."""

    ROUNDS, LOSS, HANDLE, WAGERS, SHORTFALL, BROKE, GOAL, STOP_LOSS, HOUSE_BROKE = range(9)


# Money above `TOP` is kept in one state of its own, in units of `TOP`. So far from going broke,
# it matters only through the stakes that it adds.
SURPLUS = len(Gauge)
FIRST_STATE = SURPLUS + 1
ENDINGS = {
    stopping.BROKE: Gauge.BROKE,
    stopping.GOAL: Gauge.GOAL,
    stopping.STOP_LOSS: Gauge.STOP_LOSS,
    stopping.PLAYING: Gauge.HOUSE_BROKE,  # nothing else ends a visit that money does not
}
# A state is left out while its chance, times its balance and a dollar, is below this many cents.
NEGLIGIBLE = 1e-13
MOST_STATES, MOST_MOVES = 250_000, 5_000_000  # which bound the memory
# Work is counted in moves followed, at a nanosecond or two each.
WORK_A_ROUND, WORK_A_BATCH, WORK_A_NEW_MOVE = 12_000, 300_000, 120
WORK_A_COHORT, WORK_A_POINT = 400_000, 2000  # to lay out a grid; the second is by resolution


class OutOfWork(Exception):
    """A walk would take more work than it was allowed."""


class Growing:
    """An array that is cheap to extend."""

    def __init__(self, dtype: type, first: list[Any]) -> None:
        self._room: NDArray[Any] = np.array(first, dtype)
        self.items = self._room

    def extend(self, more: NDArray[Any]) -> None:
        size, end = len(self.items), len(self.items) + len(more)
        if end > len(self._room):
            self._room = np.empty(end * 3 // 2, self._room.dtype)
            self._room[:size] = self.items
        self._room[size:end] = more
        self.items = self._room[:end]


class BalanceWalk:
    """A walk that goes on from where it stopped, so a longer visit costs only the extra rounds."""

    def __init__(self, players: Players, cohorts: Cohorts, resolution: int) -> None:
        self.cohorts, self._players, self._resolution = cohorts, players, resolution
        seated = cohorts.seated
        self._lowest = np.array([each.lowest for each in seated], float)
        self._ceilings = np.array([each.ceiling for each in seated], float)
        self._bankrolls = np.array([each.starts[0] for each in seated])
        self._grid = None
        self._work = 0.0
        if resolution != EXACT and seated:
            self._grid = BalanceGrid(players.betting, seated, resolution)
            self._work += len(seated) * (WORK_A_COHORT + WORK_A_POINT * resolution)
        # A state's key is its balance, plus i times its level and cohort as one number.
        self._numbers: dict[complex, int] = {-1 - at: at for at in range(FIRST_STATE)}
        self._keys = Growing(complex, [0] * SURPLUS + [TOP])
        self._worths = Growing(float, [0] * SURPLUS + [TOP])
        self._waiting = np.zeros(0, np.int64)  # the states that have no moves yet
        self._sources, self._firsts = Growing(np.int64, []), Growing(np.int32, [0])
        self._targets, self._chances = Growing(np.int32, []), Growing(float, [])
        self._readings: list[Floats] = []
        self._work_by_round: list[float] = []
        self._is_over = not seated
        self._whole: tuple[Floats, float] | None = None
        self._start = np.zeros(FIRST_STATE)
        if seated:
            self._link_surplus()
            self._start = self._sit_down()
        self._now, self._matrix = self._start, self._moves()

    def follow(self, rounds: int, most_work: float) -> tuple[Floats, float]:
        """Return the readings of so many rounds, or fewer if all have left, and their work."""
        while len(self._readings) < rounds and not self._is_over:
            self._play_round(most_work)
        readings = np.array(self._readings[:rounds]).reshape(-1, len(Gauge))
        work = self._work_by_round[len(readings) - 1] if len(readings) else self._work
        if work > most_work:  # so that the answer never depends on what was asked before
            raise OutOfWork
        return readings, work

    def _play_round(self, most_work: float) -> None:
        worths = self._now[self._waiting] * self._worths.items[self._waiting]
        if worths.max(initial=0) > NEGLIGIBLE:
            self._expand(worths > NEGLIGIBLE**1.5, most_work)  # with some that will soon matter
            self._matrix = self._moves()
        if self._work > most_work:
            raise OutOfWork
        self._now = self._matrix @ self._now[self._sources.items]
        self._readings.append(self._now[:SURPLUS].copy())
        self._work += len(self._targets.items) + len(self._now) + WORK_A_ROUND
        self._work_by_round.append(self._work)
        if len(self._readings) % 16 == 0:
            self._now[self._now < 1e-150] = 0  # or they would underflow, which is slow
            self._is_over = not (self._now * self._worths.items).sum() > NEGLIGIBLE

    def whole_visit(self, most_work: float) -> tuple[Floats, float]:
        """Return the sum of the readings with no limit on rounds, and the work that it took."""
        if not self.cohorts.seated:
            return np.zeros(len(Gauge)), 0
        if self._whole is None:
            while len(self._waiting):
                self._expand(np.ones(len(self._waiting), bool), most_work)
            self._matrix = self._moves()
            self._now = np.pad(self._now, (0, len(self._keys.items) - len(self._now)))
            if (totals := self._solve()) is None:  # moves that go far make short visits
                totals = self.follow(UNLIMITED, most_work)[0].sum(axis=0)
            self._whole = totals, self._work
        if self._whole[1] > most_work:
            raise OutOfWork
        return self._whole

    def _solve(self) -> Floats | None:
        """Return the readings' sum from a linear system, or None if that is too much work."""
        sources = self._sources.items[1:]
        keys = self._keys.items[sources]
        order = np.lexsort((keys.imag, keys.real, keys.imag % len(self._lowest)))
        states, columns = sources[order], self._matrix[:, 1 + order].tocsr()
        moves = columns[states].tocsc()
        moves.setdiag(0)
        # This is 1 less the chance of staying put, without the rounding of that subtraction.
        leaving = moves.sum(axis=0) + columns[Gauge.BROKE : SURPLUS].sum(axis=0)
        if not (factors := factoring.thinned((sparse.diags_array(leaving) - moves).tocsc())):
            return None
        self._work += 100 * factors.entries
        start = np.pad(self._start, (0, len(self._keys.items) - len(self._start)))
        totals = columns[:FIRST_STATE] @ factors.solve(start[states])
        if totals[SURPLUS] > 0:  # all of it is lost in the end, at the rate of the richest state
            richest = columns[:SURPLUS, [int(keys.real[order].argmax())]].toarray()[:, 0]
            if richest[Gauge.LOSS] <= 0:
                raise no_edge()
            totals[: Gauge.SHORTFALL] += (
                richest[: Gauge.SHORTFALL] * totals[SURPLUS] * TOP / richest[Gauge.LOSS]
            )
        return totals[:SURPLUS]

    def _moves(self) -> sparse.csc_array:
        """Return a column for each source, with its readings and the chance of each next state."""
        parts = self._chances.items, self._targets.items, self._firsts.items
        return sparse.csc_array(parts, (len(self._keys.items), len(self._sources.items)))

    def _sit_down(self) -> Floats:
        seated = self.cohorts.seated
        cohorts = np.repeat(np.arange(len(seated)), [len(each.starts) for each in seated])
        starts = np.concatenate([each.starts for each in seated])
        chances = np.concatenate([each.chances for each in seated])
        states, shares, _ = self._place(cohorts, np.zeros_like(cohorts), starts)
        self._work += WORK_A_NEW_MOVE * len(starts)
        start = np.bincount(states.ravel(), (shares * chances).ravel(), len(self._keys.items))
        return start.astype(float)

    def _link_surplus(self) -> None:
        staking = self.cohorts.seated[0].staking
        rich = self._players.betting.round(
            [(staking, 0, TOP), (staking, 0, 2 * TOP)], self._resolution
        )
        self._width = len(rich.chances)
        loss, handle = -np.diff(rich.nets @ rich.chances)[0], np.diff(rich.handles)[0]
        targets = np.array([[Gauge.LOSS, Gauge.HANDLE, SURPLUS]])
        self._link(np.array([SURPLUS]), targets, np.array([[loss, handle, 1 - loss / TOP]]))

    def _expand(self, chosen: NDArray[np.bool_], most_work: float) -> None:
        """Give their moves to the waiting states that are chosen."""
        sources, seated = self._waiting[chosen], self.cohorts.seated
        moves = self._width * (2 if self._grid else 1)
        each = self._players.betting.work_a_state(self._resolution) + WORK_A_NEW_MOVE * moves
        work = self._work + WORK_A_BATCH + len(sources) * each
        is_too_large = len(self._targets.items) + len(sources) * moves > MOST_MOVES
        if work > most_work or is_too_large or len(self._sources.items) > MOST_STATES:
            raise OutOfWork
        self._work, self._waiting = work, self._waiting[~chosen]
        keys = self._keys.items[sources]
        levels, cohorts = np.divmod(keys.imag.astype(np.int64), len(seated))
        stakings = [seated[at].staking for at in cohorts.tolist()]
        states = zip(stakings, levels.tolist(), keys.real.astype(np.int64).tolist(), strict=True)
        played = self._players.betting.round(list(states), self._resolution)
        self._link(sources, *self._columns(cohorts, keys.real, played))

    def _columns(self, cohorts: Ints, balances: Floats, played: RoundOdds) -> tuple[Ints, Floats]:
        """Return, for each state, the rows that its round leads to and what it adds to each."""
        after = balances[:, None] + played.nets
        chances = np.broadcast_to(played.chances, after.shape)
        whose = np.broadcast_to(cohorts[:, None], after.shape)
        goes_on = (self._lowest[whose] <= after) & (after < self._ceilings[whose])
        readings = np.zeros((len(balances), FIRST_STATE))
        readings[:, Gauge.ROUNDS] = 1
        readings[:, Gauge.LOSS] = -(played.nets * played.chances).sum(axis=1)
        readings[:, Gauge.HANDLE], readings[:, Gauge.WAGERS] = played.handles, played.wagers
        readings[:, SURPLUS] = (np.maximum(after / TOP - 1, 0) * chances * goes_on).sum(axis=1)
        ends = ~goes_on
        endings = self._endings(whose[ends], after[ends])
        np.add.at(readings, (ends.nonzero()[0], endings), chances[ends])

        targets, shares = np.zeros((2, *after.shape), np.int64), np.zeros((2, *after.shape))
        placed, shares[0, ends] = np.stack([after, after]), 1
        targets[:, goes_on], shares[:, goes_on], placed[:, goes_on] = self._place(
            whose[goes_on], played.levels[goes_on], np.minimum(after[goes_on], TOP)
        )
        shares *= chances
        if self._players.follows_shortfall:
            bankrolls = self._bankrolls[cohorts]
            shortfalls = (np.maximum(bankrolls[:, None] - placed, 0) * shares).sum(axis=(0, 2))
            readings[:, Gauge.SHORTFALL] = shortfalls - np.maximum(bankrolls - balances, 0)
        shares[0, ends] = 0
        rows = np.broadcast_to(np.arange(FIRST_STATE), readings.shape)
        return np.hstack([rows, *targets]), np.hstack([readings, *shares])

    def _endings(self, cohorts: Ints, balances: Floats) -> Ints:
        seated, endings = self.cohorts.seated, []
        for at, balance in zip(cohorts.tolist(), balances.tolist(), strict=True):
            staking, lowest = seated[at].staking, seated[at].lowest
            reason = stopping.money_reason(balance, staking.least, lowest, staking.goal)
            endings.append(ENDINGS[reason])
        return np.array(endings, np.int64)

    def _place(self, cohorts: Ints, levels: Ints, balances: Floats) -> tuple[Ints, Floats, Floats]:
        """Return the two states that stand for each balance, their shares, and their balances."""
        rungs = 1j * (levels * len(self._lowest) + cohorts)
        shares = np.zeros((2, len(balances)))
        states = np.zeros(shares.shape, np.int64)
        if not self._grid:
            states[0], shares[0] = self._number(balances + rungs), 1
            return states, shares, np.stack([balances, balances])
        points, names = self._grid.neighbours(cohorts, levels, balances)
        points = points.clip(self._lowest[cohorts], np.minimum(self._ceilings - 1, TOP)[cohorts])
        shares[1] = (balances - points[0]) / np.maximum(points[1] - points[0], 1)
        shares[0] = 1 - shares[1]
        is_used = shares > 0
        distinct, which = np.unique(names[is_used], return_inverse=True)
        keys = np.empty(len(distinct), complex)
        keys[which] = (points + rungs)[is_used]
        states[is_used] = self._number(keys)[which]
        return states, shares, points

    def _number(self, keys: NDArray[np.inexact]) -> Ints:
        """Return the states with these keys, numbering new ones as they are found."""
        numbers, known = self._numbers, len(self._numbers)
        states = [numbers.setdefault(key, len(numbers)) for key in keys.tolist()]
        new = np.array(list(islice(reversed(numbers), len(numbers) - known))[::-1], complex)
        self._keys.extend(new)
        self._worths.extend(new.real + 100)
        self._waiting = np.append(self._waiting, np.arange(known, len(numbers)))
        return np.array(states, np.int64)

    def _link(self, sources: Ints, targets: Ints, chances: Floats) -> None:
        kept = chances != 0
        self._sources.extend(sources)
        self._firsts.extend(len(self._targets.items) + kept.sum(axis=1).cumsum())
        self._targets.extend(targets[kept])
        self._chances.extend(chances[kept])

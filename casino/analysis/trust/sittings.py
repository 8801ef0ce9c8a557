"""Roughly how one guest's sitting can end, down to endings that no run would see.

The balance walks on a coarse grid, which is fine near the start and wide far from it. Squaring the
matrix of steps covers any number of rounds in about a millisecond. The chances are good to a small
factor, which is enough to judge an interval by. They are never given as figures.
"""

from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Floats
from casino.floor.strategies import (
    BOLD,
    DALEMBERT,
    FIBONACCI,
    FRACTION,
    HI_LO,
    MARTINGALE,
    PAROLI,
)
from casino.scenario.typical_guests import Walk
from casino.scenario.visit_length import PAROLI_UNITS

Flags = NDArray[np.bool_]
SPACING = 0.3  # between points of the grid, as a share of their distance from the start
MOST_WAGERS = 2**30  # it stands for no limit
MOST_GROWTH = 1e7  # a balance that grows so many times over is followed no further
# Each tenfold growth of a snowball adds as much to the mean, so it is followed past any run's luck.
MOST_SNOWBALLING = 1e12
LONGEST_RUN = 60  # of losses, in a progression
NEGLIGIBLE = 1e-18
GOLDEN = (1 + sqrt(5)) / 2
SETTLING_WAGERS = 200  # after which a progression's levels are as likely as they will ever be
NORMAL_POINTS = np.arange(-2.0, 7.0)
# A snowball's handle spreads over many powers of ten. Points so far apart would gather it into
# lumps, and a run in which one lump was just due would seem to have seen enough.
CLOSE_NORMAL_POINTS = np.arange(-2.375, 6.5, 0.25)


class _Progression(NamedTuple):
    first: float  # the stake at level n is about first * growth ** n units
    growth: float
    levels_back: int  # after a win
    stakes_won: float  # on the way back to the first level, in units of the highest


PROGRESSIONS = {
    MARTINGALE: _Progression(1, 2, LONGEST_RUN, 1),
    FIBONACCI: _Progression(GOLDEN / sqrt(5), GOLDEN, 2, GOLDEN),
}


class Amounts(NamedTuple):
    cents: Floats
    chances: Floats

    @property
    def mean(self) -> float:
        return float(self.cents @ self.chances)

    @property
    def usual(self) -> float:
        """Return the mean of the middle half, near which a sample without the rare ones lies."""
        order = self.cents.argsort()
        weights = np.diff(self.chances[order].cumsum().clip(0.25, 0.75), prepend=0.25)
        return float(self.cents[order] @ weights / weights.sum())


class SittingOdds(NamedTuple):
    win: Amounts  # the house's
    handle: Amounts
    wagers: float
    runs: Amounts  # of a progression: the handle of each length of losing run, and how many come


class _Steps(NamedTuple):
    """A wager, or one cycle of a progression. Arrays are by point of the grid and by outcome."""

    nets: Floats
    handles: Floats
    chances: Floats  # by outcome alone
    wagers: float


@lru_cache(2000)  # the cases of a sweep, and like pits, have most guests in common
def sitting_of(walk: Walk) -> SittingOdds:
    if _climbs_to_the_pocket(walk):  # where it stakes about this share, whatever it has won
        walk = walk._replace(strategy=FRACTION, share=1 - 1 / GOLDEN)
    gains = _grid(walk)
    is_over = (gains <= -walk.to_lose) | (gains >= _goal(walk))
    steps = _cycles(walk, gains) if walk.strategy in PROGRESSIONS else _wagers(walk, gains)
    lengths: dict[int, float] = {}
    for wagers, chance in walk.lengths:
        length = max(1, round(wagers / steps.wagers))
        lengths[length] = lengths.get(length, 0) + chance
    endings, mean_steps = _endings(_matrices(gains, steps, is_over), gains == 0, is_over, lengths)
    win = Amounts(-gains, endings[:, 0].sum(axis=0))
    runs = Amounts(np.zeros(0), np.zeros(0))
    if walk.strategy in PROGRESSIONS:
        win = _with_last_run(walk, win, is_over)
        runs = Amounts(steps.handles[gains == 0][0], steps.chances * mean_steps)
    points = CLOSE_NORMAL_POINTS if walk.strategy == FRACTION else NORMAL_POINTS
    return SittingOdds(win, _handles(endings, points), mean_steps * steps.wagers, runs)


def _climbs_to_the_pocket(walk: Walk) -> bool:
    """Return whether wins are too few to bring a Fibonacci player's level back down."""
    wins, losses = walk.prizes.wins_and_losses
    levels = min(LONGEST_RUN, (losses - 2 * wins) * walk.lengths[-1][0])
    highest = min(walk.most, walk.unit * GOLDEN**levels)
    return walk.strategy == FIBONACCI and levels > 0 and 10 * highest > walk.to_lose


def _goal(walk: Walk) -> float:
    growth = MOST_SNOWBALLING if walk.strategy == FRACTION else MOST_GROWTH
    return min(walk.to_win, growth * walk.bankroll)


def _stakes(walk: Walk, gains: Floats) -> Floats:
    """Return the stake at each gain, for a strategy that is taken to remember nothing else."""
    wanted = np.full(len(gains), float(walk.unit))
    if walk.strategy == FRACTION:
        wanted = walk.share * (walk.bankroll + gains)
    elif walk.strategy == BOLD:
        wanted = (_goal(walk) - gains) / min((n for n in walk.prizes.nets if n > 0), default=1)
    elif walk.strategy in (PAROLI, HI_LO):  # a usual ramp comes to about as much
        wanted *= PAROLI_UNITS
    elif walk.strategy == DALEMBERT:
        # Each win gains a unit, and being at level n has cost n * n / 2 of them.
        (wins, losses), halfway = walk.prizes.wins_and_losses, walk.lengths[-1][0] / 2
        level_squared = max(halfway / 2, (max(0, losses - wins) * halfway) ** 2)
        level_squared = min(level_squared, walk.to_lose / walk.unit)
        wanted *= 1 + np.sqrt(np.maximum(0, level_squared - 2 * gains / walk.unit))
    pocket = (walk.bankroll + gains) / max(1, -walk.prizes.nets[0])
    return np.minimum(wanted.clip(walk.least, walk.most), pocket)


def _grid(walk: Walk) -> Floats:
    """Return gains from the most that can be lost to the most that is worth following."""
    first = float(_stakes(walk, np.zeros(1))[0]) * min(1, max(walk.prizes.staked, 0.1))
    first = max(min(first, walk.to_lose), 1e-3)
    if walk.strategy == BOLD:
        first = min(first, walk.to_lose / 8)
    goal, top = _goal(walk), max(1, walk.prizes.nets[-1])
    if walk.strategy in (FRACTION, BOLD, DALEMBERT, *PROGRESSIONS):
        highest = goal + top * min(walk.most, goal + walk.bankroll)
    else:
        wagers = walk.lengths[-1][0]
        highest = min(goal, first * top * wagers) + first * top
    down, up = [0.0], [0.0]
    while down[-1] > -walk.to_lose:
        step = first * max(1, round(-down[-1] * SPACING / first))
        if walk.strategy == FRACTION:
            step = min(step, max(walk.least, SPACING * (walk.bankroll + down[-1])))
        is_last = down[-1] - 1.5 * step < -walk.to_lose
        down.append(-walk.to_lose if is_last else down[-1] - step)
    while up[-1] < highest:
        step = first * max(1, round(up[-1] * SPACING / first))
        up.append(goal if up[-1] < goal < up[-1] + 1.5 * step else up[-1] + step)
    return np.array(down[:0:-1] + up)


def _wagers(walk: Walk, gains: Floats) -> _Steps:
    stakes, prizes = _stakes(walk, gains)[:, None], walk.prizes
    handles = (stakes * prizes.staked).repeat(len(prizes.nets), axis=1)
    return _Steps(stakes * prizes.nets, handles, np.array(prizes.chances), wagers=1)


def _losing_runs(walk: Walk) -> tuple[Floats, Floats, Floats, Floats]:
    """Return by level the stake, the loss so far, and its chance at any time and at the end."""
    progression, (wins, losses) = PROGRESSIONS[walk.strategy], walk.prizes.wins_and_losses
    wagers = max(1, round(min(SETTLING_WAGERS, walk.lengths[-1][0])))
    levels = np.arange(min(LONGEST_RUN, wagers) + 1)
    moves = np.eye(len(levels)) * max(0, 1 - wins - losses)
    moves[levels, np.minimum(levels + 1, levels[-1])] += losses
    moves[levels, np.maximum(levels - progression.levels_back, 0)] += wins
    chances = [np.eye(len(levels))[0]]
    for _ in range(wagers):
        chances.append(chances[-1] @ moves)
    units = np.maximum(1, progression.first * progression.growth ** levels.astype(float))
    stakes = np.minimum(walk.unit * units, walk.most)
    return stakes, stakes.cumsum() - stakes, np.mean(chances, axis=0), chances[-1]


def _cycles(walk: Walk, gains: Floats) -> _Steps:
    """Return steps that are each a run of losses and then a win, if the money lasts so long."""
    stakes, lost, peaks, _ = _losing_runs(walk)
    nets, chances = np.array(walk.prizes.nets), np.array(walk.prizes.chances)
    if not (nets > 0).any():
        return _wagers(walk, gains)
    wins, of_wins = nets[nets > 0], chances[nets > 0] / chances[nets > 0].sum()
    room = (gains + walk.to_lose)[:, None]
    spent = np.minimum(lost, room)
    last = np.minimum(stakes, room - spent)
    results = last[..., None] * wins * PROGRESSIONS[walk.strategy].stakes_won - spent[..., None]
    affordable = np.where(lost < walk.to_lose, peaks, 0)
    return _Steps(
        nets=results.reshape(len(gains), -1),
        handles=(spent + last).repeat(len(wins), axis=1) * walk.prizes.staked,
        chances=np.outer(peaks, of_wins).ravel(),
        wagers=float(np.average(np.arange(1, len(peaks) + 1), weights=affordable)),
    )


def _with_last_run(walk: Walk, win: Amounts, is_over: Flags) -> Amounts:
    """Return the win, allowing for time that runs out in the middle of a run of losses."""
    _, lost, _, at_the_end = _losing_runs(walk)
    cents = np.minimum(win.cents[:, None] + np.outer(~is_over, lost), walk.to_lose)
    return Amounts(cents.ravel(), np.outer(win.chances, at_the_end).ravel())


def _matrices(gains: Floats, steps: _Steps, is_over: Flags) -> Floats:
    """Return the chance of each move, and that chance times the handle and times its square."""
    size, here = len(gains), np.arange(len(gains))
    gaps = np.diff(gains)
    below, above = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
    nets = (gains[:, None] + steps.nets).clip(gains[0], gains[-1]) - gains[:, None]
    is_short = (nets > -below[:, None]) & (nets < above[:, None])
    # A long step is shared between the two points around its end, which keeps its mean.
    place = np.interp(gains[:, None] + nets, gains, here)
    lower = np.minimum(place.astype(int), size - 2)
    cells, upper_part = (here[:, None] * size + lower).ravel(), (place - lower).ravel()
    # Short steps together move to a neighbour just often enough to keep their mean and variance.
    short = np.where(is_short, steps.chances, 0)
    chance, mean, square = ((short * nets**power).sum(axis=1) for power in range(3))
    square = np.maximum(square, np.maximum(mean * above, -mean * below))
    up = (square + mean * below) / (above * (above + below))
    down = (square - mean * above) / (below * (above + below))
    near = np.diag(chance - up - down) + np.diag(up[:-1], 1) + np.diag(down[1:], -1)
    near = near.clip(0) / np.maximum(chance, NEGLIGIBLE)[:, None]
    matrices = np.empty((3, size, size))
    for power in range(3):
        weights = steps.chances * steps.handles**power
        long, short = np.where(is_short, 0, weights).ravel(), np.where(is_short, weights, 0)
        far = np.bincount(cells, long * (1 - upper_part), size**2)
        far += np.bincount(cells + 1, long * upper_part, size**2)
        matrices[power] = far.reshape(size, size) + near * short.sum(axis=1)[:, None]
    matrices[:, is_over] = 0
    matrices[0, is_over, is_over] = 1
    return matrices


def _then(first: Floats, second: Floats) -> Floats:
    """Join two stretches of play. Their handles add, so its moments follow the binomial theorem."""
    joined = first @ second[0]
    cross = first[:2] @ second[1]
    joined[1] += cross[0]
    joined[2] += 2 * cross[1] + first[0] @ second[2]
    joined[joined < 1e-100] = 0  # the processor is very slow with smaller numbers
    return joined


def _endings(
    step: Floats, start: Flags, is_over: Flags, lengths: dict[int, float]
) -> tuple[Floats, float]:
    """Return the sittings that end in each span of time, and the mean number of steps.

    They are given by span, by power of the handle from 0 to 2, and by final gain.
    """
    longest = max(lengths)
    playing = np.zeros((3, len(start)))
    playing[0] = start
    doubled, endings, now, mean_steps, staying = [step], [], 0, 0.0, sum(lengths.values())
    for time in sorted({*lengths, *(2**n for n in range(longest.bit_length()))}):
        before, span = playing[0].sum(), time - now
        for bit in range(span.bit_length()):
            if bit == len(doubled):
                doubled.append(_then(doubled[-1], doubled[-1]))
            if span >> bit & 1:
                playing = _then(playing, doubled[bit])
        endings.append(np.where(is_over, playing, 0))
        playing = playing - endings[-1]
        mean_steps += span * (before + playing[0].sum()) / 2 if now else span
        if time in lengths:
            endings.append(playing * (1 if time == longest else lengths[time] / staying))
            playing, staying = playing - endings[-1], staying - lengths[time]
        now = time
        if playing[0].sum() < NEGLIGIBLE:
            break
    return np.array(endings), float(mean_steps)


def _handles(endings: Floats, points: Floats) -> Amounts:
    """Among sittings that end at about the same time and gain, the handle is taken as lognormal."""
    chances, firsts, seconds = endings.transpose(1, 0, 2)[:, endings[:, 0] > NEGLIGIBLE]
    means = np.maximum(firsts / chances, 1e-9)
    variances = np.log(np.maximum(1, seconds / chances / means**2))
    variances[variances < 1e-9] = 0
    factors = np.exp(np.sqrt(variances)[:, None] * points)
    weights = np.exp(-(points**2) / 2) / np.exp(-(points**2) / 2).sum()
    cents = (means / (factors @ weights))[:, None] * factors
    return Amounts(cents.ravel(), np.outer(chances / chances.sum(), weights).ravel())

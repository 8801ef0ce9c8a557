"""One wager on a reel machine, free spins included."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from casino.core.logs import Log
from casino.core.records import inlined, record
from casino.core.streams import Stream
from casino.games.reels.reel_set import MASK_BITS, ReelSet
from casino.games.rounds import Rules, Spot, resolve

# The powers of two up to 2**65 leave different remainders by 67, which finds a bit by look-up.
BIT_PRIME = 67
END_OF_STOPS = 0  # stops are logged from 1


class FreeSpins(NamedTuple):
    scatters: int
    spins: int
    multiplier: int
    retrigger: bool


class Stops(Protocol):
    def below(self, bound: int) -> int: ...


@record
class SpinningReel:
    window_at: list[int]  # by stop: a position in `SpinningReels.windows`
    shown: int = 0  # that position, in the spin under way


@record
class SpinningReels:
    """A `ReelSet` in flat tables."""

    reels: list[SpinningReel]
    windows: list[int]  # for each: what each lane sees, then the masks, then the scatters
    states: list[int]  # for each: its value, then by what is seen the position of the next
    starts: list[int]  # by lane: a position in `states`, just after the value
    masks: int  # how many a window has


@record
class ReelRules(Rules):
    base: SpinningReels
    free: SpinningReels
    scatter_pays: Sequence[int]
    feature: FreeSpins
    bit_numbers: list[int]  # by a bit's remainder


def play_reels(rules: ReelRules, spots: Spot | None, stream: Stream, draws: Log | None) -> None:
    outcome = draws.rows() if draws else 0
    resolve(spots, spin(rules, stream, draws), outcome)


@inlined
def spin(rules: ReelRules, source: Stops, draws: Log | None) -> int:
    """The wager's result."""
    feature, reel_set = rules.feature, rules.base
    total, left, multiplier, can_trigger = 0, 1, 1, True
    while left > 0:
        scatters, scatters_at = 0, len(reel_set.starts) + reel_set.masks
        for reel in reel_set.reels:
            stop = source.below(len(reel.window_at))
            reel.shown = reel.window_at[stop]
            scatters += reel_set.windows[reel.shown + scatters_at]
            if draws is not None:
                draws.write((stop + 1,))
        total += (rules.scatter_pays[scatters] + _lane_wins(rules, reel_set)) * multiplier
        left += (feature.spins if can_trigger and scatters >= feature.scatters else 0) - 1
        reel_set, multiplier, can_trigger = rules.free, feature.multiplier, feature.retrigger
    if draws is not None:
        draws.write((END_OF_STOPS,))
    return total


@inlined
def _lane_wins(rules: ReelRules, reel_set: SpinningReels) -> int:
    reels, windows, states = reel_set.reels, reel_set.windows, reel_set.states
    lanes, last = len(reel_set.starts), len(reels) - 1
    # Only the lanes that the first three reels leave open are followed.
    first, second, third = reels[0].shown, reels[min(1, last)].shown, reels[min(2, last)].shown
    hopeful = value = 0
    for at in range(lanes, lanes + reel_set.masks):
        hopeful |= windows[first + at] & windows[second + at] & windows[third + at]
    while hopeful:
        bit = hopeful & -hopeful
        hopeful ^= bit
        lane = rules.bit_numbers[bit % BIT_PRIME]
        while lane < lanes:
            state = reel_set.starts[lane]
            for reel in reels:
                state = states[state + windows[reel.shown + lane]]
            value += states[state - 1]
            lane += MASK_BITS
    return value


def reel_rules(
    base: ReelSet, free: ReelSet, scatter_pays: Sequence[int], feature: FreeSpins
) -> ReelRules:
    numbers = {2**bit % BIT_PRIME: bit for bit in range(MASK_BITS)}
    spinning = _flattened(base)
    return ReelRules(
        play=play_reels,
        base=spinning,
        free=spinning if free is base else _flattened(free),
        scatter_pays=scatter_pays,
        feature=feature,
        bit_numbers=[numbers.get(remainder, 0) for remainder in range(BIT_PRIME)],
    )


def _flattened(reel_set: ReelSet) -> SpinningReels:
    reels, windows = [], list[int]()
    for reel in reel_set.reels:
        table = np.column_stack([reel.seen, reel.masks, reel.scatters])
        reels.append(
            SpinningReel(window_at=(len(windows) + table.shape[1] * reel.windows).tolist())
        )
        windows += table.ravel().tolist()
    positions = 1 + (1 + reel_set.follow.shape[1]) * np.arange(len(reel_set.values))
    return SpinningReels(
        reels=reels,
        windows=windows,
        states=np.column_stack([reel_set.values, positions[reel_set.follow]]).ravel().tolist(),
        starts=positions[reel_set.starts].tolist(),
        masks=reel_set.reels[0].masks.shape[1],
    )

"""Plays one spin in every way that it can be drawn, which gives the exact chance of each result."""

from collections import Counter
from math import lcm, prod

import numpy as np

from casino.core.long_work import long_work
from casino.core.records import inlined, portable, record
from casino.core.streams import Words
from casino.core.tallies import added_up, loop_on
from casino.games.reels.grid.playing import spin
from casino.games.reels.grid.state import Grid, WeightedValues, grid_of, work_a_window
from casino.games.reels.modes import Tally
from casino.games.reels.scanning import COUNTS, EndlessCascade, digits_of
from casino.games.reels.stated import GameMode, VideoRules

WORK_IN_PYTHON = 300_000  # as `work_a_window` counts it
WORK_A_BLOCK = 20_000_000
LARGEST = 2**62  # of a result, and of the denominator of its chance
MOST_DRAWS = 100  # in a spin. Each but the stops at least doubles that denominator
HEAD_START = 0.03  # the share of the work that may be spent before any progress is asked for
MOST_RESULTS = 1_000_000
GOING_ON, DONE, ENDLESS, TOO_FINE = range(4)


@record
class EveryDraw:
    """Gives the draws of each spin in turn. They count up as the digits of a number do."""

    picks: list[int]
    bounds: list[int]
    made: int = 0
    # The spin's chance, given its stops
    ways: int = 1
    out_of: int = 1
    is_too_fine: bool = False

    @inlined
    def next_stop(self, stops: int) -> int:
        self.bounds[self.made] = stops
        self.made += 1
        return self.picks[self.made - 1]

    @inlined
    def next_value(self, weighted: WeightedValues) -> int:
        if float(self.out_of) * weighted.total >= LARGEST:
            self.is_too_fine = True
            return weighted.values[0]
        at = self.next_stop(len(weighted.values))
        self.ways, self.out_of = self.ways * weighted.weights[at], self.out_of * weighted.total
        return weighted.values[at]


@portable
def scan_grid(grid: Grid, every: EveryDraw, spins: Words, stops: Words) -> tuple[int, int, int]:
    """Play the next spins. Return how the scan stands, the spins noted, and the windows so far.

    `spins` gets a column for each spin that is not blank: its result, and its chance as a ratio.
    `stops` gets the stops of the spin that comes next.
    """
    noted = 0
    for _ in range(spins.shape[1]):
        every.made, every.ways, every.out_of = 0, 1, 1
        credits, digits, code = spin(grid, every), COUNTS, grid.trigger_count
        for bonus in grid.bonuses:
            digits *= bonus.spinning.most + 1
            code = code * (bonus.spinning.most + 1) + bonus.spinning.started_by
            bonus.spinning.started_by = 0
        if every.is_too_fine or float(credits + 1) * digits >= LARGEST:
            return TOO_FINE, 0, 0
        if grid.is_endless:
            return ENDLESS, 0, 0
        spins[0, noted], spins[1, noted] = credits * digits + code, every.ways
        spins[2, noted] = every.out_of
        noted += credits + code > 0
        at = every.made - 1
        while every.picks[at] + 1 == every.bounds[at]:
            every.picks[at] = 0
            if not at:
                return DONE, noted, grid.windows_played
            at -= 1
        every.picks[at] += 1
    for at in range(len(stops)):
        stops[at] = every.picks[at]
    return GOING_ON, noted, grid.windows_played


def fewest_spins(rules: VideoRules, mode: GameMode) -> int:
    """Return how many ways there are to draw the stops and the heights."""
    return prod(len(strip) * max(1, len(rules.heights)) for strip in mode.strips)


def scan_draws(rules: VideoRules, mode: GameMode, most_work: int) -> Tally | None:
    """Return a spin's tally, in proportion to its chances, or None if that takes too much work.

    The mode's multiplier counts as fixed, and its wilds must not stick.
    """
    found = _scan(rules, mode, min(most_work, WORK_IN_PYTHON), is_compiled=False)
    if found or most_work <= WORK_IN_PYTHON:
        return found
    return _scan(rules, mode, most_work, is_compiled=True)


def _scan(rules: VideoRules, mode: GameMode, most_work: int, is_compiled: bool) -> Tally | None:
    sizes, a_window = [len(strip) for strip in mode.strips], work_a_window(rules)
    if fewest_spins(rules, mode) * a_window > most_work:
        return None
    grid = grid_of(rules, mode)
    grid.feature_multiplier = mode.multiplier
    every = EveryDraw(picks=[0] * MOST_DRAWS, bounds=[0] * MOST_DRAWS)
    spins = np.empty((3, 1 + min(WORK_A_BLOCK, most_work // 20) // a_window), np.int64)
    stops, ways, done = np.zeros(rules.reels, np.int64), Counter[tuple[int, int]](), 0
    with long_work("spins of the cycle scanned", prod(sizes), at_once=is_compiled) as tick:
        play, status = loop_on(scan_grid, grid, every, is_compiled=is_compiled), GOING_ON
        while status != DONE:
            status, noted, windows = play(spins, stops)
            if status == ENDLESS:
                raise EndlessCascade
            _add_spins(ways, spins[:, :noted])
            before, done = done, int(np.ravel_multi_index(tuple(stops), sizes))
            is_slow = windows * a_window > most_work * (done / prod(sizes) + HEAD_START)
            if status == TOO_FINE or len(ways) > MOST_RESULTS or (status != DONE and is_slow):
                return None
            tick(done - before)
    common, tally = lcm(*{out_of for _, out_of in ways}), Tally()
    for (result, out_of), weight in ways.items():
        tally[digits_of(mode.bonuses, result)] += weight * (common // out_of)
    tally[digits_of(mode.bonuses, 0)] = prod(sizes) * common - tally.total()
    return +tally


def _add_spins(ways: Counter[tuple[int, int]], spins: Words) -> None:
    """Add the spins' weights, by their result and denominator."""
    for out_of in np.unique(spins[2]).tolist():
        results, weights, _ = spins[:, spins[2] == out_of]
        if out_of * len(weights) >= LARGEST:  # their sum may need more than 64 bits
            weights = weights.astype(object)
        results, _, weights = added_up(results, weights)
        for result, weight in zip(results.tolist(), weights.tolist(), strict=True):
            ways[result, out_of] += weight

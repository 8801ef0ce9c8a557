"""Plays every spin of a cascading machine's cycle, or a sample if that would take too long."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from casino.core.errors import ScenarioError
from casino.core.kept import kept_answer
from casino.core.long_work import long_work
from casino.core.records import portable, record
from casino.core.streams import Stream, StreamKey, Words, stream_key
from casino.core.tallies import counts_of, loop_on
from casino.games.reels.flattening import flatten
from casino.games.reels.modes import ModeTables, Tally
from casino.games.reels.simulating import short_calls
from casino.games.reels.spinning import SpinningReels, pay_spin
from casino.games.reels.stated import MOST_WINDOWS, Bonus, Direction

# Work is counted in lines read, each of which takes about 8 ns when compiled.
MOST_WORK = 8 * 10**9
WORK_IN_PYTHON = 10**5
SAMPLE, SAMPLE_WORK = 100_000, 10**8
COUNTS = 128  # more than the cells of any window
ENDLESS = -1


class EndlessCascade(ScenarioError):
    def __init__(self) -> None:
        cause = f"a spin still wins after {MOST_WINDOWS:,} windows"
        super().__init__(f"the cascade can go on without end: {cause}")


class Scanned(NamedTuple):
    tally: Tally
    is_whole: bool
    work_a_spin: float


@record
class Scan:
    reel_set: SpinningReels
    stops: list[int]  # of the next spin
    stream: Stream
    is_sample: bool


@portable
def scan_spins(scan: Scan, key: StreamKey, done: int, results: Words, windows: Words) -> int:
    """Play the next spins, and return how many results are noted. A blank spin has none.

    The one entry of `windows` counts those that the cascades show.
    """
    reel_set, stops, noted = scan.reel_set, scan.stops, 0
    if not done:
        scan.stream.start(key, 0, 0)
    for _ in range(len(results)):
        for at in range(len(stops)):
            reel = reel_set.reels[at]
            if scan.is_sample:
                stops[at] = scan.stream.below(len(reel.view_at))
            reel.stop = stops[at]
        credits = pay_spin(reel_set)
        if credits:
            windows[0] += reel_set.windows_shown
            if reel_set.windows_shown == MOST_WINDOWS:
                return ENDLESS
        results[noted] = credits * COUNTS + reel_set.trigger_count
        for bonus in reel_set.bonuses:
            results[noted] = results[noted] * (bonus.most + 1) + bonus.started_by
            bonus.started_by = 0
        noted += results[noted] > 0
        for at in range(len(stops) - 1, -1, -1):
            stops[at] += 1
            if stops[at] < len(reel_set.reels[at].view_at):
                break
            stops[at] = 0
    return noted


def digits_of(bonuses: Sequence[Bonus], result: int) -> tuple[int, ...]:
    """Return a result of `scan_spins` as a key of a `Tally`."""
    starts = list[int]()
    for bonus in reversed(bonuses):
        result, count = divmod(result, bonus.most + 1)
        starts.insert(0, count)
    return *divmod(result, COUNTS), *starts


def scan_cycle(mode: ModeTables) -> Scanned:
    question = "cycle", mode.rules.identity, mode.mode is mode.rules.base
    return kept_answer(question, lambda: _scan(mode))


def work_a_window(mode: ModeTables) -> float:
    return mode.line_count * max(1, mode.rules.rows * mode.rules.reels / 15)


def _scan(mode: ModeTables) -> Scanned:
    guess = 3 * work_a_window(mode)
    sample = _play(mode, min(mode.cycle, SAMPLE, int(SAMPLE_WORK / guess)), guess)
    if sample.is_whole or sample.work_a_spin * mode.cycle > MOST_WORK:
        return sample
    return _play(mode, mode.cycle, sample.work_a_spin)


def _play(mode: ModeTables, spins: int, work_a_spin: float) -> Scanned:
    is_sample, is_short = spins < mode.cycle, spins * work_a_spin < WORK_IN_PYTHON
    flat, stops = flatten(mode), [0] * len(mode.reels)
    scan = Scan(reel_set=flat, stops=stops, stream=Stream(), is_sample=is_sample)
    tally, windows, key = Tally(), np.zeros(1, np.int64), stream_key(0, "reels", "sample")
    noun = "spins sampled" if is_sample else "spins of the cycle scanned"
    with long_work(noun, spins, at_once=not is_short) as tick:
        play = loop_on(scan_spins, scan, is_compiled=not is_short)
        for done, results in short_calls(spins):
            if (noted := play(key, done, results, windows)) == ENDLESS:
                raise EndlessCascade
            for result, times in counts_of(results[:noted]).items():
                tally[digits_of(mode.bonuses, result)] += times
            tally[digits_of(mode.bonuses, 0)] += len(results) - int(noted)
            tick(len(results))
    first_window = 2 if mode.rules.direction == Direction.LEFT else mode.line_count / 2
    later_windows = work_a_window(mode) * int(windows[0]) / spins
    return Scanned(+tally, not is_sample, first_window + later_windows)

"""The seam between the fast engine and the games: the next block of a game's results."""

from collections import Counter

import numpy as np

from casino.core.compiled_streams import STREAM_SIZE, fill_picks, start
from casino.core.compiling import Kernel
from casino.core.portable import Ints, portable, routine
from casino.core.streams import StreamKey, Words
from casino.games.playable import PAY_TABLE
from casino.games.reels.spinning import spin
from casino.reading.limits import REELS

WORK_SIZE = REELS
RESULTS_A_CALL = 500_000


@portable
def is_sampled(program: Ints) -> bool:
    """Whether a result is one `pick` from `program[1:]`, which a loop can make for itself."""
    return program[0] == PAY_TABLE


@routine
def deal(program: Ints, stream: Ints, results: Ints, count: int, work: Ints) -> None:
    if is_sampled(program):
        fill_picks(program[1:], stream, results, count)
    else:
        for at in range(count):
            results[at] = spin(program, stream, work)


@Kernel
def deal_block(
    program: Ints, key: Ints, call: int, stream: Ints, results: Ints, work: Ints
) -> None:
    start(stream, key, 0, call)
    deal(program, stream, results, len(results), work)


def count_results(program: Words, plays: int, key: StreamKey) -> Counter[int]:
    counts: Counter[int] = Counter()
    stream, work = np.zeros(STREAM_SIZE, np.int64), np.zeros(WORK_SIZE, np.int64)
    for call, done in enumerate(range(0, plays, RESULTS_A_CALL)):
        results = np.empty(min(RESULTS_A_CALL, plays - done), np.int64)
        deal_block(program, np.array(key), call, stream, results, work)
        found, times = np.unique(results, return_counts=True)
        counts.update(dict(zip(found.tolist(), times.tolist(), strict=True)))
    return counts

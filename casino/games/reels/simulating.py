"""Draws many wagers on a machine. The same seed gives the same stops, whatever reads them."""

from collections import Counter
from collections.abc import Callable, Iterator
from time import monotonic

import numpy as np

from casino.core.streams import Stream, StreamKey, Words, word_blocks
from casino.core.tallies import block_sizes, counts_of
from casino.games.family import Tick
from casino.games.reels.spinning import ReelRules, wager
from casino.games.reels.stated import Strips

BLOCK = 500_000  # wagers, from a stream of their own
SHORT_S = 0.1


def short_calls(plays: int) -> Iterator[tuple[int, Words]]:
    """Yield the plays done and room for the next few, so that Ctrl-C never waits long."""
    done, size = 0, 100
    while done < plays:
        began, results = monotonic(), np.empty(min(size, plays - done), np.int64)
        yield done, results
        done += len(results)
        size = min(BLOCK, size * 4 if monotonic() - began < SHORT_S else size)


def count_wagers(
    play_block: Callable[..., None], plays: int, key: StreamKey, tick: Tick
) -> Counter[int]:
    """Return how often each result came. `play_block` takes the last arguments of `spin_block`."""
    counts = Counter[int]()
    for block, wagers in enumerate(block_sizes(plays, BLOCK)):
        for done, results in short_calls(wagers):
            play_block(key, -1 if done else block, results)
            counts.update(counts_of(results))
            tick(len(results))
    return counts


def spin_block(
    rules: ReelRules, stream: Stream, is_bought: bool, key: StreamKey, block: int, results: Words
) -> None:
    """Fill `results` with wagers. A block below 0 goes on with the stream as it stands."""
    if block >= 0:
        stream.start(key, 0, block)
    for at in range(len(results)):
        results[at] = wager(rules, is_bought, stream, None)


def count_lines(strips: Strips, plays: int, key: StreamKey, tick: Tick) -> Counter[tuple[str, ...]]:
    """Return how often a one-line machine showed each line of symbols."""
    counts, reels = Counter[tuple[str, ...]](), [np.array(strip, object) for strip in strips]
    for block, wagers in enumerate(block_sizes(plays, BLOCK)):
        words = word_blocks(key, 0, block)(wagers * len(reels)).reshape(wagers, -1).T
        shown = (reel[_below(own, len(reel))] for reel, own in zip(reels, words, strict=True))
        counts.update(zip(*shown, strict=True))
        tick(wagers)
    return counts


def _below(words: Words, bound: int) -> Words:
    """Do as `streams.below` does, in two halves, since NumPy has no 128-bit product."""
    high, low = words >> 32 & 2**32 - 1, words & 2**32 - 1
    return high * bound + (low * bound >> 32) >> 32

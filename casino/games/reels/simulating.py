"""Compiled spins of a machine on its own, away from any floor."""

from collections import Counter

import numpy as np

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Memory
from casino.core.streams import Stream, StreamKey, Words
from casino.games.playable import Tick
from casino.games.reels.spinning import ReelRules, spin

SPINS_A_CALL = 500_000  # Ctrl-C waits for a running kernel


@Kernel
def spin_block(rules: ReelRules, stream: Stream, key: StreamKey, call: int, results: Words) -> None:
    stream.start(key, 0, call)
    for at in range(len(results)):
        results[at] = spin(rules, stream, None)


def count_results(rules: ReelRules, plays: int, key: StreamKey, tick: Tick) -> Counter[int]:
    counts, memory = Counter[int](), Memory()
    copies = memory.copy(rules), memory.copy(Stream())
    for call, done in enumerate(range(0, plays, SPINS_A_CALL)):
        results = np.empty(min(SPINS_A_CALL, plays - done), np.int64)
        spin_block(*copies, key, call, results)
        found, times = np.unique(results, return_counts=True)
        counts.update(dict(zip(found.tolist(), times.tolist(), strict=True)))
        tick(len(results))
    return counts

"""Compiled dealing from a really shuffled pack."""

import numpy as np

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Memory
from casino.core.compiled.streams import CompiledStream, step
from casino.core.streams import Stream, StreamKey, Words, below
from casino.core.tallies import block_sizes
from casino.games.family import Tick

DEALS_A_CALL = 2_000_000  # Ctrl-C waits for a running kernel


@Kernel
def deal_hands(
    pack: Words,
    cards: int,
    deals: int,
    key: StreamKey,
    call: int,
    stream: CompiledStream,
    counts: Words,
) -> None:
    stream.start(key, 0, call)
    state = stream.a, stream.b, stream.c, stream.counter
    word = 0
    for _ in range(deals):
        total = 0
        for dealt in range(cards):  # Fisher-Yates, as far as the hand reaches
            left = len(pack) - dealt
            if dealt % 4 == 0:
                word, state = step(state)
            # One word serves four picks as its leading digits; the bias is below 52**4 / 2**64.
            at = np.uint64(dealt + below(word, left))
            word *= left
            card = pack[at]
            pack[at] = pack[dealt]
            pack[dealt] = card
            total += card
        counts[total] += 1


def count_totals(
    scores: list[int], cards: int, deals: int, key: StreamKey, tick: Tick
) -> dict[int, int]:
    """Return how often a hand of `cards` from a pack with these scores made each total."""
    counts = np.zeros(sum(scores) + 1, np.int64)
    pack, stream = np.array(scores, np.int64), Memory().copy(Stream())
    for call, block in enumerate(block_sizes(deals, DEALS_A_CALL)):
        deal_hands(pack, cards, block, key, call, stream, counts)
        tick(block)
    return {total: count for total, count in enumerate(counts.tolist()) if count}

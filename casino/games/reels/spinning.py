"""One wager on a reel machine, free spins included. The floor runs it, and Numba compiles it.

The machine is one flat array of integers: a header, whose entries named `_AT` are positions in that
array, and the tables that they point to.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from casino.core.portable import Ints, entry, portable
from casino.core.streams import Words, next_below
from casino.games.playable import REELS
from casino.games.reels.reel_set import MASK_BITS, ReelSet

(KIND, REEL_COUNT, LANES, MASKS, NEEDED, SPINS, MULTIPLIER, RETRIGGER) = range(8)
(SCATTER_PAYS_AT, BITS_AT, BASE_AT, FREE_AT, HEADER_SIZE) = range(8, 13)
# The powers of two up to 2**65 leave different remainders by 67, which finds a bit by look-up.
BIT_PRIME = 67


class FreeSpins(NamedTuple):
    scatters: int
    spins: int
    multiplier: int
    retrigger: bool


@portable
def spin(program: Ints, source: Any, shown: Ints) -> int:
    """The wager's result. `shown` is working space, an entry a reel."""
    reels, lanes, masks = program[REEL_COUNT], program[LANES], program[MASKS]
    total, left, reel_set, multiplier, can_trigger = 0, 1, program[BASE_AT], 1, 1
    while left > 0:
        scatters = 0
        for reel in range(reels):
            stops = entry(program, reel_set + reel)
            window = entry(program, stops + next_below(source, entry(program, stops - 1)))
            scatters += entry(program, window + lanes + masks)
            shown[reel] = window
        value = entry(program, program[SCATTER_PAYS_AT] + scatters)
        # Only the lanes that the first three reels leave open are followed.
        first, second, third = shown[0], shown[min(1, reels - 1)], shown[min(2, reels - 1)]
        hopeful = 0
        for at in range(lanes, lanes + masks):
            left_open = entry(program, first + at) & entry(program, second + at)
            hopeful |= left_open & entry(program, third + at)
        while hopeful:
            bit = hopeful & -hopeful
            hopeful ^= bit
            lane = entry(program, program[BITS_AT] + bit % BIT_PRIME)
            while lane < lanes:
                state = entry(program, reel_set + reels + lane)
                for reel in range(reels):
                    state = entry(program, state + entry(program, shown[reel] + lane))
                value += entry(program, state - 1)
                lane += MASK_BITS
        total += value * multiplier
        left += (program[SPINS] if can_trigger and scatters >= program[NEEDED] else 0) - 1
        reel_set, multiplier, can_trigger = (
            program[FREE_AT],
            program[MULTIPLIER],
            program[RETRIGGER],
        )
    return total


def assemble(
    base: ReelSet, free: ReelSet, scatter_pays: Sequence[int], feature: FreeSpins
) -> Words:
    program = [0] * HEADER_SIZE

    def place(table: Any) -> int:
        at = len(program)
        program.extend(np.ravel(table).tolist())
        return at

    def place_set(reels: ReelSet) -> int:
        # A state is the position of its row of next states; its value stands just before that.
        width = 1 + reels.follow.shape[1]
        states = len(program) + 1 + width * np.arange(len(reels.values))
        place(np.column_stack([reels.values, states[reels.follow]]))
        stop_lists = []
        for reel in reels.reels:
            windows = np.column_stack([reel.seen, reel.masks, reel.scatters])
            positions = place(windows) + windows.shape[1] * reel.windows
            stop_lists.append(place([len(positions), *positions]) + 1)
        return place([*stop_lists, *states[reels.starts]])

    bits = np.zeros(BIT_PRIME, np.int64)
    bits[[2**bit % BIT_PRIME for bit in range(MASK_BITS)]] = range(MASK_BITS)
    program[KIND], program[REEL_COUNT], program[LANES] = REELS, len(base.reels), base.lanes
    program[MASKS] = base.reels[0].masks.shape[1]
    program[NEEDED], program[SPINS], program[MULTIPLIER], program[RETRIGGER] = map(int, feature)
    program[SCATTER_PAYS_AT], program[BITS_AT] = place(scatter_pays), place(bits)
    program[BASE_AT] = place_set(base)
    program[FREE_AT] = program[BASE_AT] if free is base else place_set(free)
    return np.array(program, np.int64)

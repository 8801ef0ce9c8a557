"""The compiled loops of dealing and counting."""

import numpy as np

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.streams import CompiledStream, step
from casino.core.streams import StreamKey, Words, below
from casino.games.bridge.cards import SUIT_BITS, WHOLE_SUIT

PICKS_A_WORD = 10  # of six bits each
SLOT = 3  # words: a key, its weight, and where it came from


@Kernel
def deal_cards(
    stream: CompiledStream, key: StreamKey, call: int, cards: int, undealt: Words, dealt: Words
) -> None:
    """Deal each hand by picking among 64 places, until enough have held an undealt card."""
    stream.start(key, 0, call)
    state = stream.a, stream.b, stream.c, stream.counter
    for deal in range(len(dealt)):
        left, wanted = undealt[deal], cards
        while wanted:
            word, state = step(state)
            for _ in range(PICKS_A_WORD):
                place = word & 63
                is_taken = left >> place & (wanted > 0)
                left ^= is_taken << place
                wanted -= is_taken
                word >>= 6
        dealt[deal], undealt[deal] = undealt[deal] ^ left, left


@Kernel
def count_totals(
    pack: Words,
    cards: int,
    deals: int,
    key: StreamKey,
    call: int,
    stream: CompiledStream,
    counts: Words,
) -> None:
    """Shuffle a pack of scores, and count in `counts` what its top cards add up to."""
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


@Kernel
def add_counts(hands: Words, table: Words, sums: Words) -> None:
    """Add to each deal's sum what its hand counts in `table`, by suit and holding."""
    for deal in range(len(hands)):
        hand, total = hands[deal], 0
        for suit in range(4):
            total += table[suit, hand >> SUIT_BITS * suit & WHOLE_SUIT]
        sums[deal] += total


@Kernel
def merge_pairs(
    keys: Words, weights: Words, origins: Words, splits: Words, table: Words, room: int
) -> int:
    """Put every pair of a state and a split into a hash table, and return the room left.

    `splits` has a key, a weight and an origin for each. A pair's are the sum, product and sum.
    """
    last = len(table) // SLOT - 1
    for state in range(len(keys)):
        for split in range(len(splits)):
            key = keys[state] + splits[split, 0]
            slot = (key >> 32 & last) * SLOT
            while table[slot + 1] and table[slot] != key:
                slot = (slot // SLOT + 1 & last) * SLOT
            if not table[slot + 1]:
                if not room:
                    return -1
                room -= 1
                table[slot], table[slot + 2] = key, origins[state] + splits[split, 2]
            table[slot + 1] += weights[state] * splits[split, 1]
    return room

"""Counts a whole cycle of spins exactly, with all lines together, without visiting each spin.

After each reel, partial spins are merged if they will pay alike whatever the other reels show. Most
lines have lost by the third reel, so a billion spins come down to some thousands.

Spins that will pay alike are found by a *fingerprint*: a sum of all their future pays, with random
64-bit weights. Two that differ get the same one about as rarely as a memory fails, and the total
is checked against the sum of the lines' own.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from casino.core.errors import RunError
from casino.core.long_work import long_work
from casino.core.streams import Words, stream_key, word_blocks
from casino.core.tallies import added_up
from casino.games.family import TooLargeToCount
from casino.games.reels.modes import ModeTables, Tally
from casino.games.reels.reel_set import Reel

# Work is counted in partial spins, each of which takes about 50 ns.
QUICK, PATIENT, THOROUGH = 20_000_000, 100_000_000, 600_000_000
AT_ONCE = 1_000_000
LINES_A_SPIN = 60  # that take as long to follow as a partial spin takes to merge
MOST_CELLS = 150_000_000  # of lines' states, in one table
MOST_SPINS = 8_000_000  # that are told apart after one reel


class PartialSpins(NamedTuple):
    states: Words  # by spin and line
    scatter_codes: Words
    weights: Words


def count_spins(mode: ModeTables, most_work: int) -> Tally:
    codes, rows = len(mode.scatter_pays), sum(len(reel.follow) for reel in mode.reels)
    if (mode.top + 1) * codes >= 2**63 or rows * mode.line_count > min(MOST_CELLS // 4, most_work):
        raise too_large_to_count()
    spins = PartialSpins(mode.starts[None, :], np.zeros(1, np.int64), np.ones(1, mode.count_type))
    views, growth = [len(reel.cells) for reel in mode.reels], 1.0
    for at, (futures, code_weight) in enumerate(_fingerprints(mode, codes)):
        reel, before, is_last = mode.reels[at], len(spins.weights), at + 1 == len(views)
        cost = 1 + np.count_nonzero(spins.states) / before / LINES_A_SPIN
        # A step of many seconds is begun only if the rest would fit too, growing as the last did.
        rest = [before * growth**later * n * cost for later, n in enumerate(views[at:])]
        if rest[0] > QUICK and (sum(rest) if most_work == THOROUGH else rest[0]) > most_work:
            raise too_large_to_count()
        shown = mode.scatter_marks[reel.cells].sum(axis=1)
        with long_work(f"partial spins counted on reel {at + 1}", before * views[at]) as tick:
            keys, picked, weights = _merge(spins, reel, futures, shown, code_weight, tick)
        if not is_last:
            if len(keys) * mode.line_count > min(MOST_CELLS, 2 * most_work):
                raise too_large_to_count()
            spin, view = np.divmod(picked, views[at])
            states = _followed(reel, spins.states, spin, view)
            spins = PartialSpins(states, spins.scatter_codes[spin] + shown[view], weights)
            growth = max(1, len(keys) / before)
    pairs = (divmod(key, codes) for key in keys.tolist())
    return _tally(mode, Counter(dict(zip(pairs, weights.tolist(), strict=True))))


def _fingerprints(mode: ModeTables, codes: int) -> list[tuple[Words, int]]:
    """Return, for after each reel, the fingerprints by line and state, and a scatter's weight.

    After the last reel, a fingerprint is the result itself.
    """
    words = word_blocks(stream_key(0, "reels", "fingerprints"))
    futures = np.broadcast_to(mode.values * codes, (mode.line_count, len(mode.values)))
    found = [(futures, 1)]
    with long_work("reels made ready to count", len(mode.reels) - 1) as tick:
        for reel in reversed(mode.reels[1:]):
            weights = reel.by_column(words(len(reel.cells)))
            later, futures = futures, np.zeros((mode.line_count, len(reel.follow)), np.int64)
            for column, after in enumerate(reel.follow.T):
                futures += later[:, after] * weights[:, [column]]
                tick(1 / len(reel.symbol_codes))
            found.append((futures, int(words(1)[0])))
    return found[::-1]


def _merge(
    spins: PartialSpins,
    reel: Reel,
    futures: Words,
    shown: Words,
    code_weight: int,
    tick: Callable[[float], None],
) -> tuple[Words, Words, Words]:
    """Return each distinct fingerprint, a pair of a spin and a view that has it, and its weight."""
    views, parts = len(reel.cells), list[tuple[Words, Words, Words]]()
    lines = spins.states.shape[1]
    size = max(1, AT_ONCE // max(lines, views * (1 + lines // LINES_A_SPIN)))
    for first in range(0, len(spins.weights), size):
        states, codes, weights = (column[first : first + size] for column in spins)
        holds, line, state = _open_lines(states, len(reel.follow))
        worths = futures[line[:, None], reel.follow[state[:, None], reel.seen.T[line]]]
        keys = holds @ worths + (codes[:, None] + shown) * code_weight
        stops = reel.stops.astype(weights.dtype)
        keys, picked, weights = added_up(keys.ravel(), np.outer(weights, stops).ravel())
        parts.append((keys, picked + first * views, weights))
        if sum(len(part[0]) for part in parts[1:]) > max(AT_ONCE, len(parts[0][0])):
            parts = [_joined(parts)]
        tick(len(states) * views)
    return _joined(parts)


def _open_lines(states: Words, kinds: int) -> tuple[Any, Words, Words]:
    """Return a sparse matrix of each spin's open lines, and each column's line and state."""
    from scipy.sparse import csr_array

    cells, lines = np.flatnonzero(states > 0), states.shape[1]
    pairs = cells % lines * kinds + states.ravel()[cells]
    is_used = np.bincount(pairs, minlength=1) > 0
    columns = is_used.cumsum()[pairs] - 1
    rows = cells.searchsorted(np.arange(len(states) + 1) * lines)
    holds = csr_array((np.ones_like(columns), columns, rows), (len(states), int(is_used.sum())))
    return holds, *np.divmod(np.flatnonzero(is_used), kinds)


def _followed(reel: Reel, states: Words, spin: Words, view: Words) -> Words:
    """Return the lines' states after the reel, for these pairs of a spin and a view."""
    follow = reel.follow.astype(np.min_scalar_type(reel.follow.max())).ravel()
    after, size = np.empty((len(spin), states.shape[1]), follow.dtype), 1000
    for part in (slice(first, first + size) for first in range(0, len(spin), size)):
        rows = states[spin[part]].astype(np.intp) * len(reel.symbol_codes)
        after[part] = follow.take(rows + reel.seen[view[part]])
    return after


def _joined(parts: list[tuple[Words, Words, Words]]) -> tuple[Words, Words, Words]:
    keys, picked, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    keys, at, weights = added_up(keys, weights)
    if len(keys) > MOST_SPINS:
        raise too_large_to_count()
    return keys, picked[at], weights


def _tally(mode: ModeTables, spins: Counter[tuple[int, int]]) -> Tally:
    """Add full screens and scatters to spins that are counted by line pay and scatter code."""
    for _, hits, credits, code in mode.full_screens:
        spins[credits, code] -= hits
        spins[credits * mode.rules.full_screen_multiplier, code] += hits
    pays, triggers, tally = mode.scatter_pays.tolist(), mode.triggers.tolist(), Tally()
    for (credits, code), hits in (+spins).items():
        tally[credits + pays[code], triggers[code], *mode.starts_by(code)] += hits
    if sum(credits * hits for (credits, *_), hits in tally.items()) != mode.credits:
        raise RunError("two ways of counting this machine disagree; please report it")
    return tally


def too_large_to_count() -> TooLargeToCount:
    return TooLargeToCount("this machine is too large to count, so it has no exact distribution")

"""Counts a whole cycle of spins exactly, with all lanes together, without visiting each spin.

After each reel, partial spins that leave every lane in the same state are merged. Most lanes have
lost by the third reel, so millions of spins come down to thousands of states.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.games.playable import TooLargeToCount
from casino.games.reels.reel_set import ReelSet

MOST_WORK = 400_000_000  # on one reel: up to half a minute
CELLS_AT_ONCE = 8_000_000


def count_spins(reels: ReelSet) -> dict[tuple[int, int], int]:
    """The number of spins in a cycle with each pair of lane credits and scatter count."""
    small = np.min_scalar_type(len(reels.values))
    # A lane that settles hands its credits to the running total and joins those that lost.
    settled = np.isin(reels.follow, list(reels.wins))
    follow, credits = np.where(settled, 0, reels.follow).astype(small), reels.values[reels.follow]
    states = reels.starts[None, :].astype(small)
    totals = np.zeros((1, 2), np.int64)
    weights = np.ones(1, np.int64 if reels.cycle < 2**63 else object)
    for reel in reels.reels:
        is_last = reel is reels.reels[-1]
        # Merging partial spins costs much more than adding up whole ones.
        if len(states) * len(reel.seen) * (2 if is_last else 10 + reels.lanes) > MOST_WORK:
            raise TooLargeToCount(
                "this machine is too large to count: its hit rate and "
                "standard deviation would take "
                "too long. Simulate it instead, with --simulate 10000000; its return stays exact"
            )
        parts: list[Any] = []
        merged_size = 0
        spins, lanes = np.nonzero(states)  # only lanes that are still open
        rows = states[spins, lanes].astype(np.intp) * follow.shape[1]
        for seen, scatters, stops in zip(
            reel.seen, reel.scatters, reel.stops.tolist(), strict=True
        ):
            cells = rows + seen[lanes]
            gained = totals.copy()
            np.add.at(gained[:, 0], spins, credits.take(cells))
            gained[:, 1] += scatters
            after = np.zeros((len(states), 0 if is_last else reels.lanes), small)
            if not is_last:
                after[spins, lanes] = follow.take(cells)
            parts.append((after, gained, weights * stops))
            if len(parts) * states.size > max(CELLS_AT_ONCE, merged_size):
                parts = [_merge(parts)]
                merged_size = parts[0][0].size
        states, totals, weights = _merge(parts)
    return {
        (won, seen): n for (won, seen), n in zip(totals.tolist(), weights.tolist(), strict=True)
    }


def _merge(parts: list[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    states, totals, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    if states.shape[1]:
        rows = np.hstack([states.view(np.uint8), totals.view(np.uint8)])
        keys = rows.view(f"V{rows.shape[1]}").ravel()
    else:
        keys = totals[:, 0] * (totals[:, 1].max() + 1) + totals[:, 1]
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    merged = np.zeros(len(first), weights.dtype)
    np.add.at(merged, group, weights)
    return states[first], totals[first], merged

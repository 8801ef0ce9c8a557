"""Counts a whole cycle of spins exactly, with all lanes together, without visiting each spin.

After each reel, partial spins that leave every lane in the same state are merged. Most lanes have
lost by the third reel, so millions of spins come down to thousands of states.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.core.errors import ScenarioError
from casino.games.reels.reel_set import ReelSet

MOST_CELLS = 200_000_000  # partial spins times lanes on one reel: some ten seconds
CELLS_AT_ONCE = 8_000_000


class TooLargeToCount(ScenarioError):
    pass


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
        if states.size * len(reel.seen) > MOST_CELLS:
            raise TooLargeToCount(
                "this machine is too large to count: its hit rate and "
                "standard deviation would take "
                "too long. Simulate it instead, with --simulate 10000000; its return stays exact"
            )
        parts: list[Any] = []
        merged_size = 0
        rows = states.astype(np.intp) * follow.shape[1]
        for seen, scatters, stops in zip(
            reel.seen, reel.scatters, reel.stops.tolist(), strict=True
        ):
            cells = rows + seen
            gained = totals.copy()
            gained[:, 0] += credits.take(cells).sum(axis=1)
            gained[:, 1] += scatters
            after = follow.take(cells[:, :0] if reel is reels.reels[-1] else cells)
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
    rows = np.hstack([states.view(np.uint8), totals.view(np.uint8)])
    _, first, group = np.unique(
        rows.view(f"V{rows.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    merged = np.zeros(len(first), weights.dtype)
    np.add.at(merged, group, weights)
    return states[first], totals[first], merged

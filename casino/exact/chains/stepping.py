"""Follows a chain round by round, until half of the visits have ended."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

import numpy as np

from casino.exact.chains.chain import ENDINGS, Chain
from casino.exact.walks.random_values import Floats

# Work is counted in moves followed, at a nanosecond or two each.
MOST_WORK, WORK_A_ROUND = 10**9, 3000
NEGLIGIBLE = 1e-18  # so all the states that are left out hold less than MOST_WORK times this
HALF = 0.5 - 1e-9  # an exact half must count, however it was rounded


def spreads(chain: Chain, most_work: float) -> Iterator[Floats]:
    """Yield the chance of each state after 0, 1, 2... rounds, for as long as the work allows.

    An ending holds only those who left in that round. A state gets its moves once it matters.
    """
    now, work = chain.start(), 0
    moves, sources = chain.moves(), np.array(chain.sources, np.intp)
    unexpanded = np.setdiff1d(np.arange(ENDINGS, len(chain)), sources)
    while work <= most_work:
        yield now
        if (matters := now[unexpanded] > NEGLIGIBLE).any():
            for source in unexpanded[matters].tolist():
                chain.expand(source)
            unexpanded = np.append(unexpanded[~matters], np.arange(len(now), len(chain)))
            moves, sources = chain.moves(), np.array(chain.sources, np.intp)
        now = moves @ now[sources]
        work += len(chain.targets) + WORK_A_ROUND


def median(chain: Chain, mean: float = inf) -> int | None:
    """Return the median, or None. It gets only a short try if the mean puts it out of reach."""
    is_near = mean * (len(chain.targets) + WORK_A_ROUND) < 4 * MOST_WORK
    gone, most_work = 0.0, 3 * MOST_WORK if is_near else MOST_WORK / 5
    for rounds, now in enumerate(spreads(chain, most_work)):
        if (gone := gone + now[:ENDINGS].sum()) >= HALF:
            return rounds
    return None

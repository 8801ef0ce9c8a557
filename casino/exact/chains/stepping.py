"""Follows a chain round by round, until half of the visits have ended."""

from math import inf

import numpy as np

from casino.exact.chains.chain import ENDINGS, Chain

# Work is counted in moves followed, at a nanosecond or two each.
MOST_WORK, WORK_A_ROUND = 10**9, 3000
NEGLIGIBLE = 1e-18  # so all the states that are left out hold less than MOST_WORK times this
HALF = 0.5 - 1e-9  # an exact half must count, however it was rounded


def median(chain: Chain, mean: float = inf) -> int | None:
    """Return the median, or None. It gets only a short try if the mean puts it out of reach."""
    is_near = mean * (len(chain.targets) + WORK_A_ROUND) < 4 * MOST_WORK
    work_left = 3 * MOST_WORK if is_near else MOST_WORK / 5
    now, rounds, gone = chain.start(), 0, 0.0  # an ending holds those who left in the last round
    moves, sources = chain.moves(), np.array(chain.sources, np.intp)
    unexpanded = np.setdiff1d(np.arange(ENDINGS, len(chain)), sources)
    while work_left >= 0:
        if (gone := gone + now[:ENDINGS].sum()) >= HALF:
            return rounds
        if (matters := now[unexpanded] > NEGLIGIBLE).any():  # only then does a state get its moves
            for source in unexpanded[matters].tolist():
                chain.expand(source)
            unexpanded = np.append(unexpanded[~matters], np.arange(len(now), len(chain)))
            moves, sources = chain.moves(), np.array(chain.sources, np.intp)
        now, rounds = moves @ now[sources], rounds + 1
        work_left -= len(chain.targets) + WORK_A_ROUND
    return None

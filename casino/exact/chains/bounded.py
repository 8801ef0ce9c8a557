"""A visit with no limit on rounds, whose balance is bounded: one linear solve."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from casino.exact.chains import factoring, stepping
from casino.exact.chains.chain import ENDINGS, Chain, Ruin
from casino.exact.chains.inversion import AGREEMENT, gap
from casino.exact.chains.stepping import HALF
from casino.exact.walks.random_values import Floats
from casino.floor.strategies import FLAT

Solver = Callable[[Floats], Floats]
MOST_REDUCED, MOST_WORK = 200, 10**9  # states of a reduced chain, and entries read to make it


def solve(chain: Chain) -> Ruin:
    for source, _ in enumerate(chain.positions):  # which grows as it goes
        if source >= ENDINGS:
            chain.expand(source)
    moves = sparse.hstack([sparse.csc_array((len(chain), ENDINGS)), chain.moves()], "csc")
    staying = sparse.eye_array(len(chain), format="csc") - moves
    # By balance, and the endings last, since any state may lead to them.
    order = np.roll(sorted(range(len(chain)), key=chain.positions.__getitem__), -ENDINGS)
    # With a flat stake all states are alike, so none is cheaper to eliminate than another.
    factor = factoring.banded if chain.staking.strategy == FLAT else factoring.thinned
    factors = factor(staying[order][:, order])
    if not factors:
        raise chain.too_large()
    back = np.argsort(order)

    def solver(chances: Floats) -> Floats:
        return factors.solve(chances[order])[back]

    visits = solver(chain.start())
    found = chain.outcome(visits, visits[ENDINGS:].sum(), None, is_exact=False)
    if (median := stepping.median(chain, found.mean_rounds)) is not None:
        return replace(found, median_rounds=median, median_is_exact=True)
    median = _reduced_median(solver, chain.start(), found.mean_rounds, factors.entries)
    return replace(found, median_rounds=median)


def _reduced_median(solver: Solver, start: Floats, mean: float, entries: int) -> int | None:
    """Return the median of a chain of a few dozen states that ends as the whole one does.

    Arnoldi's method makes it. The median is taken once a third more states no longer move it.
    """
    most = min(MOST_REDUCED, int((2 * MOST_WORK / len(start)) ** 0.5), MOST_WORK // entries)
    basis, reduced = np.zeros((most + 1, len(start))), np.zeros((most + 1, most))
    basis[0, ENDINGS:] = start[ENDINGS:]
    basis[0] /= (length := np.linalg.norm(basis[0]))
    earlier, next_look = None, 12
    for size in range(1, most + 1):
        vector = solver(basis[size - 1])
        vector[:ENDINGS] = 0
        for _ in range(2):  # once leaves too much rounding
            parts = basis[:size] @ vector
            vector -= parts @ basis[:size]
            reduced[:size, size - 1] += parts
        reduced[size, size - 1] = rest = np.linalg.norm(vector)
        is_whole = rest < 1e-12 * abs(reduced).max()
        if size == next_look or is_whole:
            found = _halfway(reduced[:size, :size], length * basis[:size].sum(axis=1), mean)
            if is_whole or (found and earlier and gap(found, earlier) <= AGREEMENT):
                return found
            earlier, next_look = found, size * 4 // 3
        basis[size] = vector / rest
    return None


def _halfway(visits: Floats, playing: Floats, mean: float) -> int | None:
    """Return a reduced chain's median from its matrix of mean visits, or None if it is unsound."""
    moves = np.eye(len(visits)) - np.linalg.inv(visits)

    def gone(rounds: int) -> float:
        return 1 - playing @ np.linalg.matrix_power(moves, rounds)[:, 0]

    with np.errstate(all="ignore"):  # too small a chain may be unstable
        median = bisect_left(range(int(2 * mean) + 2), HALF, key=gone)  # Markov's inequality
        return median if abs(gone(median) - 0.5) < 0.01 else None

"""Factors a chain's equations, if that is cheap enough. Each step's cost is known beforehand."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from casino.exact.refusal import never_ends
from casino.exact.walks.random_values import Floats

MOST_ENTRIES, MOST_PRODUCTS = 2 * 10**7, 6 * 10**9  # in a band's factors, and to make them
MOST_THINNING, THINNING_A_STEP = 2 * 10**7, 50_000  # entries handled


class Factors(NamedTuple):
    solve: Callable[[Floats], Floats]
    entries: int  # that one solve reads


def banded(matrix: sparse.csc_array) -> Factors | None:
    """Eliminate the states in order, which is cheap where moves join near neighbours."""
    below, beside = _front(matrix.tocsr()), _front(matrix)
    if (below + beside).sum() > MOST_ENTRIES or below @ beside > MOST_PRODUCTS:
        return None
    try:
        factors = splu(matrix, "NATURAL", diag_pivot_thresh=0)
    except RuntimeError:  # it is singular
        raise never_ends() from None
    return Factors(factors.solve, factors.nnz)


def _front(matrix: sparse.csr_array | sparse.csc_array) -> Floats:
    """Return the most later rows, or columns, that each step of an elimination in order touches."""
    size = matrix.shape[0]
    firsts = np.minimum.reduceat(matrix.indices, matrix.indptr[:-1])
    return np.bincount(firsts, minlength=size).cumsum() - np.arange(1.0, size + 1)


def thinned(matrix: sparse.csc_array, work_left: float = MOST_THINNING) -> Factors | None:
    """First eliminate states with few moves, such as a progression's rungs, to leave a band."""
    if not ((pivots := matrix.diagonal()) > 0).all():
        raise never_ends()
    if factors := banded(matrix):
        return factors
    costs = (np.diff(matrix.indptr) - 1.0) * (np.bincount(matrix.indices) - 1)
    goes = _cheapest_apart(matrix, costs)
    if (work_left := work_left - matrix.nnz - costs[goes].sum() - THINNING_A_STEP) < 0:
        return None
    stays, pivots = ~goes, pivots[goes]
    from_kept = matrix[:, stays].tocsr()
    into, out_of = from_kept[goes], matrix[:, goes][stays] @ sparse.diags_array(1 / pivots)
    if not (rest := thinned((from_kept[stays] - out_of @ into).tocsc(), work_left)):
        return None

    def solve(chances: Floats) -> Floats:
        visits = np.empty_like(chances)
        visits[stays] = kept = rest.solve(chances[stays] - out_of @ chances[goes])
        visits[goes] = (chances[goes] - into @ kept) / pivots
        return visits

    return Factors(solve, rest.entries + into.nnz + out_of.nnz + 10 * len(goes))


def _cheapest_apart(matrix: sparse.csc_array, costs: Floats) -> NDArray[np.bool_]:
    """Mark the states that cost less to eliminate than any neighbour, so no move joins two."""
    ranks = costs + np.random.default_rng(0).random(len(costs))  # ties in order would leave few
    rows, columns = matrix.tocoo().coords
    goes = costs <= np.median(costs)
    goes[np.where(ranks[rows] > ranks[columns], rows, columns)[rows != columns]] = False
    return goes

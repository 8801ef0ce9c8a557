"""Solves the linear equations of a loop, in exact fractions."""

from collections.abc import Mapping
from fractions import Fraction
from heapq import heappop, heappush

from casino.games.counting.chance import TooManyBranches

Coefficients = Mapping[int, Fraction]  # by unknown
MOST_WORK = 1_000_000  # products of short fractions
# Python writes out no number of over 4,300 digits, and a variance has twice as many as a chance.
MOST_BITS = 6000
SHORT_BITS = 350


def solve(rows: Mapping[int, Coefficients], constants: Coefficients) -> dict[int, Fraction]:
    """Return the `x` for which each `x[i]` is `constants[i]` plus all `rows[i][j] * x[j]`.

    The coefficients are the chances of moves in a chain that surely ends. Unknowns are eliminated
    in the order of `rows`, so those that many others depend on should come last.
    """
    position = {unknown: at for at, unknown in enumerate(rows)}
    reduced: dict[int, tuple[Coefficients, Fraction]] = {}  # each in terms of later unknowns
    work = 0
    for unknown, given in rows.items():
        row, constant = dict(given), constants.get(unknown, Fraction())
        earlier = sorted((position[other], other) for other in row if other in reduced)
        while earlier:
            _, other = heappop(earlier)
            factor, (terms, more) = row.pop(other), reduced[other]
            constant += factor * more
            for term, share in terms.items():
                if term in reduced and term not in row:
                    heappush(earlier, (position[term], term))
                row[term] = row.get(term, 0) + factor * share
            bits = checked(factor).denominator.bit_length()
            work += (1 + len(terms)) * (1 + (bits // SHORT_BITS) ** 2)
            if work > MOST_WORK:
                raise too_many_states()
        leaves = Fraction(1 - row.pop(unknown, 0))
        reduced[unknown] = {term: share / leaves for term, share in row.items()}, constant / leaves
    found: dict[int, Fraction] = {}
    for unknown, (terms, constant) in reversed(reduced.items()):
        found[unknown] = checked(sum((p * found[term] for term, p in terms.items()), constant))
    return found


def checked(value: Fraction) -> Fraction:
    """Return the value, or raise TooManyBranches if it has grown too long to work with."""
    if value.denominator.bit_length() > MOST_BITS:
        raise TooManyBranches("the rule's exact chances run to thousands of digits")
    return value


def too_many_states() -> TooManyBranches:
    return TooManyBranches("the rule has too many states to solve. Give `state` fewer values")

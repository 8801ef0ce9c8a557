"""How often a wager wins an amount of each size, free spins included, and what that returns."""

from bisect import bisect_right
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from casino.games.counting.returns import Returns

EDGES = (1, 2, 5, 10, 20, 50, 100, 200, 500)  # in total bets
NAMES = (
    "nothing",
    "under 1",
    *(f"{low} to under {high}" for low, high in pairwise(EDGES)),
    f"{EDGES[-1]} or more",
)


class WinSize(NamedTuple):
    name: str
    chance: float
    returned: float


def sizes_of(chances: Iterable[tuple[Fraction, float | Fraction]]) -> list[WinSize]:
    sums = [[0.0, 0.0] for _ in NAMES]
    for amount, chance in chances:
        band = sums[bisect_right(EDGES, amount) + 1 if amount else 0]
        band[0] += float(chance)
        band[1] += float(chance) * float(amount)
    return [WinSize(name, *band) for name, band in zip(NAMES, sums, strict=True)]


def exact_sizes(returns: Returns) -> list[WinSize] | None:
    """Return the chance and return of each size, or None if free spins give too many totals."""
    if not returns.free_spin:
        return sizes_of((Fraction(n, returns.denominator), p) for n, p in returns.plain.items())
    if not (found := returns.total_chances(1, EDGES[-1])):
        return None
    step, chances = found
    *lower, _ = sizes_of((step * at, p) for at, p in enumerate(chances.tolist()) if p > 1e-15)
    chance = 1 - sum(size.chance for size in lower)
    returned = float(returns.mean) - sum(size.returned for size in lower)
    return [*lower, WinSize(NAMES[-1], *((chance, returned) if chance > 1e-12 else (0.0, 0.0)))]

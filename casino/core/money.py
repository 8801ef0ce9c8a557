"""Money is whole cents. This is the one place where it is scaled and rounded."""

from collections.abc import Sequence

from casino.core.records import inlined

# The most that a scenario may state, and the most that one replication may move as stakes,
# payouts and buy-ins. Together they keep every balance and total inside 64 bits.
MAX_CENTS = 10**18
MAX_TURNOVER_CENTS = 4 * 10**18
# `scale` is exact while numerator times denominator stays below this.
MAX_RATIO_SIZE = 2**62
# Stands for "no limit" on money, rounds or time.
UNLIMITED = 9 * 10**18
MILLION, BILLION = 10**6, 10**9
CENT_PARTS = 2**24  # expected fractions of a cent are added up as whole numbers of these


@inlined
def scale(cents: int, numerator: int, denominator: int) -> int:
    """Return `cents * numerator / denominator`, rounded down. A huge result saturates."""
    if 0 <= cents | numerator < 2**30:
        if denominator == 1:
            return cents * numerator
        if denominator == BILLION:  # most shares: a compiler divides by a constant much faster
            return cents * numerator // BILLION
        return cents * numerator // denominator
    whole = cents // denominator
    if numerator > 0 and whole > MAX_TURNOVER_CENTS // numerator:
        return MAX_TURNOVER_CENTS + 1
    part = cents % denominator * numerator // denominator
    return min(whole * numerator + part, MAX_TURNOVER_CENTS + 1)


@inlined
def scale_up(cents: int, numerator: int, denominator: int) -> int:
    """Return what `scale` does, but rounded up."""
    is_exact = cents % denominator * numerator % denominator == 0
    return scale(cents, numerator, denominator) + (0 if is_exact else 1)


@inlined
def breakage_of(stake: int, denominator: int, breakage: Sequence[int]) -> int:
    """Return the house's mean gain from rounding on this stake, from a `Playable.breakage`."""
    return breakage[min(stake % denominator, len(breakage) - 1)]

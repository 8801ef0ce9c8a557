"""Adds the prizes of a machine's bonuses to its counted spins.

A bonus's game draws nothing from the reels, so its prize depends on the spin only by how many of
its symbol show.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm

from casino.core.long_work import long_work
from casino.games.family import TooLargeToCount
from casino.games.reels.modes import Tally
from casino.games.reels.stated import Bonus

WORK_A_SUM = 8  # of a spin's pay and a prize, in the units of `counting`
MOST_TOTALS = 400_000


def mean_prize(weights: Mapping[int, int]) -> Fraction:
    return Fraction(sum(prize * n for prize, n in weights.items()), sum(weights.values()))


def paid_in_all(bonus: Bonus, hits: Mapping[int, int]) -> Fraction:
    """Return what a bonus pays on average, if it starts so often with each count."""
    return sum((mean_prize(bonus.prizes[count]) * n for count, n in hits.items()), Fraction())


def starts_in(tally: Tally, bonuses: Sequence[Bonus]) -> list[Counter[int]]:
    """Return how often each bonus starts with each count."""
    starts = [Counter[int]() for _ in bonuses]
    for (_, _, *counts), hits in tally.items():
        for own, count in zip(starts, counts, strict=True):
            if count:
                own[count] += hits
    return starts


def with_prizes(tally: Tally, bonuses: Sequence[Bonus], most_work: int) -> Tally:
    """Return the tally with the prizes in its pays. Its numbers are then only in proportion."""
    for bonus in reversed(bonuses):
        tally = _with_last_prize(tally, bonus, most_work)
    return tally


def _with_last_prize(tally: Tally, bonus: Bonus, most_work: int) -> Tally:
    whole = lcm(*(sum(weights.values()) for weights in bonus.prizes.values()))
    wheels = {0: [(0, whole)]}
    for count, weights in bonus.prizes.items():
        times = whole // sum(weights.values())
        wheels[count] = [(prize, weight * times) for prize, weight in weights.items()]
    sums = sum(len(wheels[key[-1]]) for key in tally)
    if sums * WORK_A_SUM > most_work:
        raise _too_large()
    totals = defaultdict[tuple[int, ...], Counter[int]](Counter)
    with long_work("wins added to the prizes of a bonus", sums) as tick:
        for (pay, *rest, count), hits in tally.items():
            own = totals[tuple(rest)]
            for prize, weight in wheels[count]:
                own[pay + prize] += hits * weight
            tick(len(wheels[count]))
            if len(own) > MOST_TOTALS:
                raise _too_large()
    return Tally({(pay, *rest): n for rest, own in totals.items() for pay, n in own.items()})


def _too_large() -> TooLargeToCount:
    return TooLargeToCount("this machine's wins and bonus prizes make too many totals to count")

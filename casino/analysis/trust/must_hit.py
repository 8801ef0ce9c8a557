"""What a jackpot that must hit by an amount adds to the outcomes of a replication.

Its hits are not independent: a replication may be all but sure to have one, and seldom have two.
So they are worked out for the meter as a whole. A *span* is the way from its seed to its limit.
"""

from collections.abc import Iterable
from math import comb, factorial

import numpy as np

from casino.analysis.estimates import Floats
from casino.analysis.trust.judgement import SIZES, Outcomes, outcomes_of
from casino.analysis.trust.play import Measure, Play
from casino.analysis.trust.sittings import Amounts
from casino.scenario.pit_model import Progressive

# After so many spans of growth, no likely number of hits is rare. More would only add noise.
MOST_SPANS = 3
MOST_HITS = 20  # within those spans


class MustHit:
    def __init__(self, jackpot: Progressive, plays: list[Play]) -> None:
        """`plays` are those of the whole floor."""
        assert jackpot.must_hit_by
        self.jackpot, seed, limit = jackpot, jackpot.seed, jackpot.must_hit_by
        self._growth = growth = self._growth_from(plays)
        wagers = sum(p.sittings * p.each.wagers for p in plays if p.choice.pit.jackpot == jackpot)
        # The winning stake overshoots, as if the span were longer.
        step = growth / max(wagers, 1e-9)
        span, first_way = limit - seed + step, limit - jackpot.meter + step
        spans = growth / span
        reached = chances_of_hits(min(spans, MOST_SPANS), first_way / span)
        self._hits = float(reached.sum()) + 2 * max(0, spans - MOST_SPANS)
        first, later = (at + min(growth, limit - at) / 2 for at in (jackpot.meter, seed))
        self._paid = first * reached[0] + later * (self._hits - reached[0])
        prizes = Amounts(
            -np.append(0, first + later * np.arange(MOST_HITS)),
            -np.diff(reached, prepend=1, append=0).clip(max=0),
        )
        # A hit costs the expected win a seed times the share of the way that the meter had gone.
        way_gone = min(1, growth / first_way)
        seeds = Amounts(
            -seed * way_gone * np.array([0, 1 / 4, 3 / 4]),
            np.array([1 - way_gone, way_gone / 2, way_gone / 2]),
        )
        real, expected = (prizes, self._paid / max(self._hits, 1e-9)), (seeds, seed * way_gone / 2)
        # By measure: what the whole floor loses in a replication, and on one hit.
        self._losses = {
            Measure.WIN: real,
            Measure.JACKPOTS: real,
            Measure.EXPECTED_WIN: expected,
            Measure.EXPECTED_PROFIT: expected,
        }

    def _growth_from(self, plays: Iterable[Play]) -> float:
        feeding = (play for play in plays if play.choice.pit.jackpot == self.jackpot)
        return sum(play.sittings * play.each.meter_growth for play in feeding)

    def _share_of(self, plays: list[Play]) -> float:
        return min(1, self._growth_from(plays) / max(self._growth, 1e-9))

    def paid_to(self, plays: list[Play]) -> float:
        """Return what these plays win of it in a replication, on average."""
        return float(self._paid * self._share_of(plays))

    def outcomes(self, measure: Measure, plays: list[Play], share: float = 1) -> Outcomes:
        """Return the outcomes of a share of these plays, to whom each hit falls only by chance."""
        if measure not in self._losses:
            return np.zeros((4, SIZES))
        (whole, a_hit), share = self._losses[measure], share * self._share_of(plays)
        swings = outcomes_of(whole.cents - whole.usual, whole.chances * share**2)
        own_hits = self._hits * share * (1 - share)
        return swings + outcomes_of(np.array([-a_hit]), np.array([own_hits]))


def chances_of_hits(growth: float, first_way: float) -> Floats:
    """Return the chance of at least one hit, at least two, and so on. Both amounts are in spans.

    The growth up to the first hit is uniform within `first_way`, and up to each later one within a
    span. A sum of the latter has the Irwin-Hall distribution, whose integral is `area`.
    """

    def area(later_hits: int, end: float) -> float:
        terms = (
            (-1) ** k * comb(later_hits, k) * max(0.0, end - k) ** (later_hits + 1)
            for k in range(later_hits + 1)
        )
        return float(sum(terms)) / factorial(later_hits + 1)

    areas = [area(later, growth) - area(later, growth - first_way) for later in range(MOST_HITS)]
    return (np.array(areas) / first_way).clip(0, 1)

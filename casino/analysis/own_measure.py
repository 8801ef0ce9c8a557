"""The mean of a user's own function of each replication's visits, and its difference by case."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from math import isfinite, sqrt
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple, SupportsFloat

import numpy as np
import pyarrow as pa

from casino.analysis.estimates import Estimate, Floats, Moments
from casino.analysis.means import means_of
from casino.analysis.trust import Measure
from casino.core.errors import ScenarioError
from casino.store.frames import read_batches
from casino.store.reading import StoredRun

if TYPE_CHECKING:
    import pandas as pd

OwnMeasure = Callable[["pd.DataFrame"], SupportsFloat]
# Nothing is known of a measure's shape, and with fewer values a skewed one cannot show itself.
FEWEST_REPLICATIONS = 20
STRETCH_PER_SKEWNESS = 3  # of the mean. It keeps the coverage of exponential values near 95%
VALUES_AT_ONCE = 10_000
PROBED_REPLICATIONS, MAGNIFICATION = 20, 1024
# The columns of `players` through which each of the scenario's rare outcomes would show.
COLUMNS_OF = {
    Measure.WIN: ("end_cents", "net_cents", "rebate_cents", "expected_rebate_cents"),
    Measure.EXPECTED_WIN: ("expected_cents",),
    Measure.HANDLE: ("handle_cents", "theo_cents", "comps_cents"),
}
TOO_FEW = f"it takes {FEWEST_REPLICATIONS} replications to tell"
RARE = "it rests on rare outcomes"
CONSTANT = "it did not vary"


class Finding(NamedTuple):
    estimate: Estimate
    doubt: str = ""  # why it has no interval


class Sample:
    """Values that come in blocks, one for each replication."""

    def __init__(self) -> None:
        self._moments, self._cubes = Moments(), 0.0
        self._origin: float | None = None  # cubes about a typical value lose no digits

    def add(self, values: Floats) -> Sample:
        if self._origin is None:
            self._origin = float(values.mean())
        self._moments.add(values)
        self._cubes += float(((values - self._origin) ** 3).sum())
        return self

    def finding(self, stretch: float | None = 1) -> Finding:
        """Return the mean, with an interval if one holds. `stretch` is that of `_stretch`."""
        moments = self._moments
        mean, low, high = estimate = moments.estimate
        if moments.count < FEWEST_REPLICATIONS:
            return Finding(Estimate(mean), TOO_FEW)
        if estimate.has_no_width:
            return Finding(Estimate(mean), CONSTANT)
        if stretch is None or moments.dominance:
            return Finding(Estimate(mean), RARE)
        # A sample that lacks its share of the long tail is too narrow, and too far from that tail.
        lean = STRETCH_PER_SKEWNESS * self._skewness() / sqrt(moments.count)
        below, above = max(stretch, 1 - lean), max(stretch, 1 + lean)
        return Finding(Estimate(mean, mean - (mean - low) * below, mean + (high - mean) * above))

    def _skewness(self) -> float:
        count, shift = self._moments.count, self._moments.mean - (self._origin or 0)
        variance = self._moments.variance * (count - 1) / count
        return float((self._cubes / count - 3 * shift * variance - shift**3) / variance**1.5)


class Measured:
    """A measure's figures in one run. It holds one replication's visits at a time."""

    def __init__(self, run: StoredRun, measure: OwnMeasure) -> None:
        if not callable(measure):
            raise ScenarioError(
                "measure must be a function of one replication's players, such as "
                f"lambda players: players.net_cents.sum(), not {measure!r:.60}"
            )
        self._run, self._measure = run, measure

    def alone(self, case: int) -> Finding:
        """Return the case's mean."""
        sample = Sample()
        for values in self._values(case):
            sample.add(values)
        return sample.finding(self._stretch(case))

    def beside(self, case: int, base: int) -> tuple[Finding, Finding, Finding]:
        """Return the case's mean, the base's mean, and the first less the second."""
        own, other, gaps = Sample(), Sample(), Sample()
        for ours, theirs in zip(self._values(case), self._values(base), strict=True):
            own.add(ours)
            other.add(theirs)
            gaps.add(ours - theirs)
        mine, bases = self._stretch(case), self._stretch(base)
        means = own.finding(mine), other.finding(bases)
        if not self._run.scenario.paired:
            return *means, _unpaired(*means)
        return *means, gaps.finding(max(mine, bases) if mine and bases else None)

    def _frames(self, case: int) -> Iterator[tuple[int, pd.DataFrame]]:
        """Yield each replication with its rows of `players`, even if it has none."""
        batches = read_batches(self._run, "players", None, 0, {"case": case})
        rest = next(batches, None)
        for replication in self._run.held(case):
            pieces = []
            while rest is not None:
                end = int(rest["replication"].to_numpy().searchsorted(replication, "right"))
                pieces.append(rest[:end])
                if end < len(rest):
                    rest = rest[end:]
                    break
                rest = next(batches, None)
            yield replication, pa.Table.from_batches(pieces, batches.schema).to_pandas()

    def _values(self, case: int) -> Iterator[Floats]:
        values = (self._value(case, *each) for each in self._frames(case))
        while some := list(islice(values, VALUES_AT_ONCE)):
            yield np.array(some)

    def _value(self, case: int, replication: int, players: pd.DataFrame) -> float:
        which = f"case {case}, replication {replication}, which has {len(players):,} visits"
        try:
            value = self._measure(players)
        except Exception as error:
            error.add_note(f"The measure was given {which}.")
            raise
        is_number = isinstance(value, Real | np.bool_)
        if not is_number or not isfinite(value):
            shown = value if is_number or value is None else f"a {type(value).__name__}"
            raise ScenarioError(
                f"the measure must return one finite number, but it gave {shown} for {which}"
            )
        return float(value)

    def _stretch(self, case: int) -> float | None:
        """Return how far the scenario's rare outcomes widen the interval, or None if none holds.

        A sample cannot show what it has missed, such as a jackpot, so the scenario is asked.
        """
        stretch = 1.0
        for kind, columns in COLUMNS_OF.items():
            judgement = means_of(self._run, case).trust.of(kind)
            # An allowance is in cents, which says nothing in the measure's own unit.
            holds = judgement.holds and not judgement.allowance
            if (not holds or judgement.stretch > 1) and self._grows_with(case, columns):
                if not holds:
                    return None
                stretch = max(stretch, judgement.stretch)
        return stretch

    def _grows_with(self, case: int, columns: tuple[str, ...]) -> bool:
        """Return whether huge amounts in these columns move the measure, as they move no count."""
        for _, players in islice(self._frames(case), PROBED_REPLICATIONS):
            large, larger = (
                players.assign(**{name: players[name] * float(times) for name in columns})
                for times in (MAGNIFICATION**2, MAGNIFICATION**3)
            )
            try:
                if self._measure(large) != self._measure(larger):
                    return True
            except Exception:  # the measure may rightly object to such amounts
                return True
        return False


def _unpaired(ours: Finding, theirs: Finding) -> Finding:
    """Subtract two independent means. Each keeps its own margins, which is a little cautious."""
    gap = ours.estimate.value - theirs.estimate.value
    if doubt := ours.doubt or theirs.doubt:
        return Finding(Estimate(gap), doubt)
    return Finding(ours.estimate.less_independent(theirs.estimate))

"""The mean of a user's own function of each replication's visits, and its difference by case."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from math import isfinite, sqrt
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple, SupportsFloat

import numpy as np
import pyarrow as pa

from casino.analysis.estimates import Estimate, Floats, Moments
from casino.analysis.means import means_of
from casino.analysis.trust import Measure
from casino.core.errors import ScenarioError, quote, suggest
from casino.store.frames import read_batches
from casino.store.reading import StoredRun

if TYPE_CHECKING:
    import pandas as pd

OwnMeasure = Callable[["pd.DataFrame"], SupportsFloat]
# Nothing is known of a measure's shape, and with fewer values a skewed one cannot show itself.
FEWEST_REPLICATIONS = 20
STRETCH_PER_SKEWNESS = 3  # of the mean. It keeps the coverage of exponential values near 95%
# The columns of `players` through which each of the scenario's rare outcomes would show.
COLUMNS_OF = {
    Measure.WIN: ("end_cents", "net_cents", "rebate_cents", "expected_rebate_cents"),
    Measure.EXPECTED_WIN: ("expected_cents",),
    Measure.HANDLE: ("handle_cents", "theo_cents", "comps_cents"),
}
TOO_FEW = f"it takes {FEWEST_REPLICATIONS} replications to tell"
RARE = "it rests on rare outcomes"
PERHAPS_RARE = (
    "some amounts here rest on rare outcomes. Name the columns that the measure grows with, as in "
    "grows_with='expected_cents', or give grows_with=[] if it counts people or visits"
)
CONSTANT = "it did not vary"
ONE_IS_CONSTANT = "it did not vary in one of the cases"


class Finding(NamedTuple):
    estimate: Estimate
    doubt: str = ""  # why it has no interval


class Sample(NamedTuple):
    """A value for each replication, and what the scenario says of their mean's interval."""

    values: Floats
    stretch: float = 1
    doubt: str = ""  # why none holds

    def mean(self) -> Finding:
        moments = Moments().add(self.values)
        mean, low, high = estimate = moments.estimate
        if moments.count < FEWEST_REPLICATIONS:
            return Finding(Estimate(mean), TOO_FEW)
        if estimate.has_no_width:
            return Finding(Estimate(mean), CONSTANT)
        if self.doubt or moments.dominance:
            return Finding(Estimate(mean), self.doubt or RARE)
        # A sample that lacks its share of the long tail is too narrow, and too far from that tail.
        skewness = float(np.mean(((self.values - mean) / self.values.std()) ** 3))
        lean = STRETCH_PER_SKEWNESS * skewness / sqrt(moments.count)
        below, above = max(self.stretch, 1 - lean), max(self.stretch, 1 + lean)
        return Finding(Estimate(mean, mean - (mean - low) * below, mean + (high - mean) * above))

    def less(self, base: Sample, paired: bool) -> Finding:
        """Return this mean less the base's. Unpaired, each keeps its margins, which is cautious."""
        if paired:
            stretch = max(self.stretch, base.stretch)
            return Sample(self.values - base.values, stretch, self.doubt or base.doubt).mean()
        ours, theirs = self.mean(), base.mean()
        if not (doubt := ours.doubt or theirs.doubt):
            return Finding(ours.estimate.less_independent(theirs.estimate))
        if doubt == CONSTANT and ours.doubt != theirs.doubt:
            doubt = ONE_IS_CONSTANT
        return Finding(Estimate(ours.estimate.value - theirs.estimate.value), doubt)


class Measured:
    """A measure's values in one run. It holds one replication's visits at a time.

    Only the user can say which columns the measure `grows_with`. With None, it may be any.
    """

    def __init__(
        self, run: StoredRun, measure: OwnMeasure, grows_with: Collection[str] | None
    ) -> None:
        if not callable(measure):
            raise ScenarioError(
                "measure must be a function of one replication's players, such as "
                f"lambda players: players.net_cents.sum(), not {measure!r:.60}"
            )
        known = [*run.schema("players").names, "net_cents"]
        for name in map(str, grows_with or ()):
            if name not in known:
                cause = f"players has no column {quote(name)}; {suggest(name, known)}"
                raise ScenarioError(f"grows_with: {cause}")
        self._run, self._measure = run, measure
        self._columns = set(known if grows_with is None else grows_with)
        self._doubt = PERHAPS_RARE if grows_with is None else RARE

    def sample(self, case: int) -> Sample:
        """Call the measure once for each of the case's replications.

        A sample cannot show what it has missed, such as a jackpot, so the scenario is asked.
        """
        values = np.fromiter((self._value(case, *each) for each in self._frames(case)), float)
        kinds = (kind for kind, own in COLUMNS_OF.items() if self._columns.intersection(own))
        judgements = [means_of(self._run, case).trust.of(kind) for kind in kinds]
        # An allowance is in cents, which says nothing in the measure's own unit.
        if any(not each.holds or each.allowance for each in judgements):
            return Sample(values, doubt=self._doubt)
        return Sample(values, max((each.stretch for each in judgements), default=1))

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

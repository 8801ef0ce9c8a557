"""`Results.compare(measure=f)`: each case's mean of a user's own measure, less its base's."""

from __future__ import annotations

from collections.abc import Collection
from math import nan
from typing import TYPE_CHECKING

from casino.analysis.comparison import bases
from casino.analysis.estimates import Estimate
from casino.analysis.own_measure import CONSTANT, Finding, Measured, OwnMeasure
from casino.answers.frames import frame_of
from casino.store.reading import StoredRun

if TYPE_CHECKING:
    import pandas as pd


def measure_frame(
    run: StoredRun, measure: OwnMeasure, base: int, grows_with: Collection[str] | None
) -> pd.DataFrame:
    """Return a row for each case, in the measure's own unit. A base has no difference."""
    measured = Measured(run, measure, grows_with)
    run.require(base)
    assumptions = {str(run.scenario.cases[case].assumed) for case in run.replications}
    base_of = bases(run, base) if len(run.replications) > len(assumptions) else {}
    samples, rows = {case: measured.sample(case) for case in sorted(run.replications)}, {}
    for case, sample in samples.items():
        mean = sample.mean()
        gap = sample.less(samples[base_of[case]], run.scenario.paired) if case in base_of else None
        rows[case] = {
            "mean": mean.estimate,
            "difference": gap.estimate if gap else Estimate(nan),
            "verdict": _verdict(gap) if gap else "the base",
            "cautions": f"the mean has no interval: {mean.doubt}" if mean.doubt else "",
        }
    return frame_of(run.scenario, rows)


def _verdict(gap: Finding) -> str:
    value, low, high = gap.estimate
    if gap.doubt == CONSTANT:
        return "the same difference in every replication" if value else "no difference seen"
    if gap.doubt:
        return f"cannot tell: {gap.doubt}"
    if low > 0 or high < 0:
        return "clearly lower" if value < 0 else "clearly higher"
    return "no clear difference"

"""Whether a fitted model's mean week is that of the records, pit by pit."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy import stats

from casino.fitting.parts import Entries
from casino.reading.values import HOURS_A_WEEK
from casino.records.model import RecordedPit, Records

TOLERANCE = 0.05


class Agreement(NamedTuple):
    """One measure of one pit, in a mean week. `low` and `high` are the model's 95% interval."""

    pit: str
    measure: str
    records: float
    model: float
    low: float
    high: float

    @property
    def gap(self) -> float:
        return (self.model - self.records) / abs(self.records)

    @property
    def is_close(self) -> bool:
        """Return whether the model may be within the tolerance, given the luck of its weeks."""
        least, most = sorted(self.records * (1 + side * TOLERANCE) for side in (-1, 1))
        return self.low <= most and self.high >= least


def agreements(
    records: Records, hours: pd.DataFrame, part: Entries | None = None
) -> Iterator[Agreement]:
    """Yield all that can be compared, for the pits of a model's `hours` of several weeks.

    Each of the model's hours counts as often as the records cover that hour of the week.
    """
    part = part or Entries()
    for name, played in hours.groupby("pit", sort=False):
        recorded = records.measures[records.measures.pit == name]
        measures = _fitted_measures(records.pits[name])
        if name in part.without_drop:
            measures.remove("drop_cents")
        if name in part.contradicting_edges:
            # Not every rating has a result, so the win is that of the whole handle at their edge.
            win = recorded.handle_cents * part.contradicting_edges[name]
            recorded, measures = recorded.assign(expected_cents=win), [*measures, "expected_cents"]
        for measure in measures:
            if not recorded[measure].sum():
                continue
            covered = recorded.groupby("hour")[measure].count()
            weeks = covered.sum() / HOURS_A_WEEK
            if records.pits[name].meters:
                own = played["wagers" if measure == "rounds" else measure]
            else:  # a rating's handle has no doubles or raises in it
                own = played["first_bets_cents" if measure == "handle_cents" else measure]
            totals = (own * played.hour.map(covered) / weeks).groupby(played.week).sum()
            mean, margin = totals.mean(), totals.sem() * stats.t.ppf(0.975, len(totals) - 1)
            figures = recorded[measure].sum() / weeks, mean, max(mean - margin, 0), mean + margin
            yield Agreement(name, measure, *map(float, figures))


def _fitted_measures(pit: RecordedPit) -> list[str]:
    """Return what a fit sets out to reproduce. The win is not among them, as it is mostly luck."""
    if pit.meters:
        return ["rounds", "handle_cents", "expected_cents"]
    if not pit.ratings:
        return ["seat_hours", "table_hours"]
    rounds = [] if pit.ratings.rounds_are_from_pace else ["rounds"]
    return ["sittings", "seat_hours", *rounds, "handle_cents", "drop_cents"]

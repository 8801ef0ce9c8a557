"""Sets a model's errors beside those of the simplest forecast: the average of past weeks."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from casino.analysis.estimates import Floats
from casino.fitting.paired_weeks import PairedWeeks
from casino.fitting.pairing import as_weeks, first_hour
from casino.records.model import Records


class ForecastErrors(TypedDict):
    """Each is the sum of a forecast's errors, up or down, as a share of the records' sum."""

    pit: str
    measure: str
    model_by_week: float
    average_by_week: float
    model_by_hour: float | None  # None where the records have no hours
    average_by_hour: float | None


def forecast_errors(
    pairs: Sequence[PairedWeeks], records: Records, past: Records
) -> Iterator[ForecastErrors]:
    """Yield both forecasts' errors on the same hours: those that are not in `past`.

    An hour of the week that `past` never covers is left out for both.
    """
    start = first_hour(records)
    for pair in pairs:
        if pair.pit not in past.pits:
            continue
        earlier = past.pits[pair.pit].hourly[pair.measure].dropna()
        if earlier.empty:
            continue
        weeks = as_weeks(earlier, earlier.index[0])
        times = np.isfinite(weeks).sum(axis=0)
        average = np.nansum(weeks, axis=0) / np.maximum(times, 1)
        hourly = records.pits[pair.pit].hourly[pair.measure]
        is_new = np.isfinite(as_weeks(hourly.mask(hourly.index.isin(earlier.index)), start))
        is_tested = is_new & (times > 0)
        if pair.measure == "table_hours":  # the pair may leave out the hours of shut doors
            is_tested &= pair.recorded == as_weeks(hourly, start)
        recorded = np.where(is_tested, pair.recorded, 0)
        if not recorded.sum(axis=1).any():
            continue
        model, average = is_tested * pair.model.mean(axis=0), is_tested * average
        yield ForecastErrors(
            pit=str(pair.pit),
            measure=pair.measure,
            model_by_week=_error(model.sum(axis=1), recorded.sum(axis=1)),
            average_by_week=_error(average.sum(axis=1), recorded.sum(axis=1)),
            model_by_hour=_error(model, recorded) if pair.has_shape else None,
            average_by_hour=_error(average, recorded) if pair.has_shape else None,
        )


def _error(forecast: Floats, recorded: Floats) -> float:
    return float(np.abs(forecast - recorded).sum() / np.abs(recorded).sum())

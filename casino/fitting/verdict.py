"""Makes every check of a backtest, and says what they come to."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

import numpy as np

from casino.analysis.estimates import TAIL, Floats
from casino.fitting.paired_weeks import GapCheck, PairedWeeks, WeeklySwing

FALSE_ALARMS = 0.05  # the most often that the true model may fail, over all the checks together
CONFIRMED_SHARE = 0.75  # of the model's seat-hours, for a pass
# The first of these that a pit's records have is its *play*.
PLAY = ("seat_hours", "rounds", "handle_cents", "table_hours")
SIGNED = ("win_cents", "expected_cents")

Outcome = Literal["pass", "fail", "inconclusive"]


class HourlyMeans(TypedDict):
    """The mean of each hour from Monday 00:00, or None where the records lack that hour."""

    records: list[float | None]
    model: list[float | None]
    low: list[float | None]
    high: list[float | None]


class CheckedFigure(TypedDict):
    """A total of the recorded hours. 95 in 100 such periods of the model lie in its range."""

    pit: str | None  # None for the sum of the pits that record this measure
    measure: str
    is_play: bool
    days: float
    records: float
    model: float
    low: float
    high: float
    total: GapCheck
    shape: GapCheck | None
    swing: WeeklySwing | None
    by_hour: HourlyMeans | None


def check_figures(pairs: Sequence[PairedWeeks], seed: int) -> list[CheckedFigure]:
    """Check each pair. The seed draws the ranges that are shown, on which no result depends."""
    measures = {(pair.pit, pair.measure) for pair in pairs}
    plays = {next(((pit, m) for m in PLAY if (pit, m) in measures), None) for pit, _ in measures}
    # Without a second week, the records cannot show how much of an hour's money was one guest's.
    with_shape = [
        pair.has_shape
        and pair.measure not in SIGNED
        and (pair.weeks > 1 or "cents" not in pair.measure or (pair.pit, pair.measure) in plays)
        for pair in pairs
    ]
    level = FALSE_ALARMS / max(1, len(pairs) + sum(with_shape))
    random = np.random.default_rng(seed)
    figures: list[CheckedFigure] = []
    for pair, checks_shape in zip(pairs, with_shape, strict=True):
        periods = pair.periods(random)
        low, high = _range(periods.sum(axis=1), pair).tolist()
        figure = CheckedFigure(
            pit=pair.pit,
            measure=pair.measure,
            is_play=pair.pit is not None and (pair.pit, pair.measure) in plays,
            days=float(pair.times.sum()) / 24,
            records=pair.recorded_total,
            model=pair.model_total,
            low=low,
            high=high,
            total=pair.check_total(level),
            shape=pair.check_shape(level) if checks_shape else None,
            # A roster has no luck, so any change in it would be a wider swing.
            swing=pair.swing(FALSE_ALARMS / len(pairs)) if pair.measure != "table_hours" else None,
            by_hour=_hourly_means(pair, periods) if pair.has_shape else None,
        )
        figures.append(figure)
    return figures


def _range(periods: Floats, pair: PairedWeeks) -> Floats:
    ends = np.quantile(periods, [TAIL, 1 - TAIL], axis=0)
    return ends if pair.measure in SIGNED else ends.clip(0)


def _hourly_means(pair: PairedWeeks, periods: Floats) -> HourlyMeans:
    def means(sums: Floats) -> list[float | None]:
        hours = zip(sums.tolist(), pair.times.tolist(), strict=True)
        return [total / times if times else None for total, times in hours]

    low, high = _range(periods, pair)
    return {
        "records": means(np.nansum(pair.recorded, axis=0)),
        "model": means(pair.model.mean(axis=0) * pair.times),
        "low": means(low),
        "high": means(high),
    }


def results_of(figure: CheckedFigure) -> list[str]:
    return [check["result"] for check in (figure["total"], figure["shape"]) if check]


def confirmed_pits(figures: Sequence[CheckedFigure]) -> list[str]:
    """Return the pits whose play matches, in total and by the hour, over a week or more."""
    return [
        str(figure["pit"])
        for figure in figures
        if figure["is_play"] and figure["days"] > 6 and set(results_of(figure)) == {"match"}
    ]


def outcome_of(figures: Sequence[CheckedFigure], seat_hours: Mapping[str, float]) -> Outcome:
    """Return the verdict. `seat_hours` are the model's, in each recorded pit."""
    if any("miss" in results_of(figure) for figure in figures):
        return "fail"
    confirmed = sum(seat_hours[pit] for pit in confirmed_pits(figures))
    return "pass" if confirmed > CONFIRMED_SHARE * sum(seat_hours.values()) else "inconclusive"

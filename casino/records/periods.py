"""Finds the period that each row of a meter export covers."""

import re
from math import isfinite

import numpy as np

from casino.core.errors import ScenarioError, Where
from casino.reading.sheets import words
from casino.records.cells import ExportCells
from casino.records.rows import ExportRows
from casino.records.stated import DAY_S, HOUR_S, MONTHLY, StatedExport
from casino.records.times import as_datetimes, read_times
from casino.wording.amounts import duration

ANY_MONDAY_S = 4 * DAY_S  # where totals that have no dates are put


def period_starts(cells: ExportCells, export: StatedExport) -> np.ndarray:
    """Return when each row's period began, as nearly as its time says."""
    if "time" not in cells.columns:
        return np.full(len(cells.lines), float(_only_start(export)))
    column = cells.columns["time"][0]
    (times,) = read_times(export, cells.columns["time"])
    seconds, is_known = times.seconds, np.isfinite(times.clocks)
    is_short = MONTHLY < export.period_s < DAY_S
    if np.isnan(times.days).all() or (is_short and not times.has_clock):
        raise column.error(
            is_known,
            "lacks the date or the time of day. If that is in another column, give both titles, "
            "as in 'time: [Date, Hour]'; if a row is a whole day's, write 'period: 1d'",
        )
    titles = words(" ".join(each.title for each in cells.columns["time"]))
    seems_end = re.search(r"\bend(s|ed|ing)?\b", titles) or np.mean(seconds % HOUR_S >= 3540) > 0.9
    if seems_end and not (export.time_is or export.running_totals):
        cause = "may give the end of each period; "
        raise column.error(is_known, cause + export.to_write("time_is: end", "time_is: start"))
    # A running total tells of the time before it was read.
    is_end = export.time_is == "end" or (export.running_totals and not export.time_is)
    if export.period_s == MONTHLY:
        # A month may end on its last day or on the next one's first, but "May 2025" is just May.
        names_day = column.matches(r"\w\W+\w+\W+\d|\d{8}")[column.codes]
        months = as_datetimes(seconds - DAY_S * (names_day & bool(is_end)))
        return _month_starts(months.astype("datetime64[M]"), export)
    if not times.has_clock and not is_short:  # a period that ends on a date includes that day
        seconds = seconds + (export.day_starts_s or 0) + DAY_S * bool(is_end)
    return seconds - export.period_s * bool(is_end)


def _month_starts(months: np.ndarray, export: StatedExport) -> np.ndarray:
    seconds = (months.astype("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return seconds + (export.day_starts_s or 0)


def _only_start(export: StatedExport) -> float:
    """Return the start of the one period of totals that have no column of times."""
    start_s, end_s = export.covers
    period = export.node.entries["period"]
    if export.running_totals:
        raise period.error("running totals need a column 'time'")
    if export.period_s != MONTHLY:
        if isfinite(end_s - start_s) and end_s - start_s != export.period_s:
            raise period.error("with no column 'time', this must be the time of 'from' to 'until'")
        return next(filter(isfinite, (start_s, end_s - export.period_s, ANY_MONDAY_S)))
    if not isfinite(start_s):
        raise period.error(
            "months differ in length, so with no column 'time', "
            + export.to_write("period: 31d", "from: 2025-05-01")
        )
    month = as_datetimes(np.array([start_s])).astype("datetime64[M]")
    if _month_starts(month, export)[0] != start_s:
        raise period.error("a month needs its first day as 'from'; or give its days, such as 31d")
    return start_s


def number_periods(rows: ExportRows) -> np.ndarray:
    """Give each row a `period` from 0. Return when each period begins, and when the last ends."""
    export, starts = rows.export, rows.frame.start.to_numpy()
    if export.period_s == MONTHLY:
        months = as_datetimes(starts).astype("datetime64[M]")
        rows.frame["period"] = (months - months.min()).astype(np.int32)
        return _month_starts(np.arange(months.min(), months.max() + 2), export)
    period_s, step_s = export.period_s, min(export.period_s, 900)
    phase_s = step_s * np.bincount(np.rint(starts % period_s / step_s).astype(np.int64)).argmax()
    periods = np.rint((starts - phase_s) / period_s).astype(np.int64)
    errors_s = abs(starts - phase_s - periods * period_s)
    length = duration(1000 * period_s)
    rows.refuse(
        errors_s > period_s / 4,
        f"this time is not a whole number of periods of {length} from the others; correct it, or "
        "give the 'period' that a row covers",
    )
    rows.note("off_the_hour", errors_s > 60)
    first = periods.min()
    periods -= first
    gaps = np.diff(np.flatnonzero(np.bincount(periods)))
    if len(gaps) and gaps.min() > 1:
        raise ScenarioError(
            f"the rows are at least {duration(1000 * period_s * gaps.min())} apart, but 'period' "
            f"is {length}; give the 'period' that a row covers",
            Where(rows.place),
        )
    edges = phase_s + period_s * (first + np.arange(periods.max() + 2.0))
    rows.frame["period"], rows.frame["start"] = periods.astype(np.int32), edges[periods]
    return edges

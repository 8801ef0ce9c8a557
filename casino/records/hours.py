"""Which hours an export covers, and what falls in each. An hour is numbered from 1970."""

from math import ceil, floor, isfinite
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from casino.reading.values import HOURS_A_WEEK
from casino.records.stated import HOUR_S, TimeRange
from casino.records.times import as_datetimes

# Silence is taken for a hole in the export only where so many rows would usually have come.
USUAL_IN_GAP, USUAL_AT_EDGE = 7, 3


class CoveredHours(NamedTuple):
    hours: np.ndarray  # for which the export speaks, in order
    missing: np.ndarray  # between those, for which it does not
    empty: np.ndarray  # among `hours`, with no row

    def within(self, times: TimeRange) -> "CoveredHours":
        first, end = times.start_s / HOUR_S, times.end_s / HOUR_S
        return CoveredHours(*(each[(each >= first) & (each + 1 <= end)] for each in self))


def hour_of_week(hours: np.ndarray) -> np.ndarray:
    return (hours + 72) % HOURS_A_WEEK  # 1970 began on a Thursday


def hours_of(times_s: np.ndarray) -> np.ndarray:
    return (np.asarray(times_s) // HOUR_S).astype(np.int64)


def seconds(times: pd.Series | pd.Index) -> np.ndarray:
    return np.asarray(times, "datetime64[s]").astype(np.int64)


def week_hours(times: pd.Series | pd.Index) -> np.ndarray:
    """Return the hour of the week of each time. Hour 0 is Monday 00:00."""
    return hour_of_week(hours_of(seconds(times)))


def seated_at(
    tables: np.ndarray, starts: np.ndarray, ends: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """Return how many sittings were under way at each one's table, at a time given for each."""
    apart = tables.astype(np.int64) * 10**11  # puts each table on its own stretch of time
    begun, ended = (
        np.sort(at + apart).searchsorted(times + apart, "right") for at in (starts, ends)
    )
    return np.asarray(begun - ended)


def _rows_by_hour(hours: np.ndarray, stated: TimeRange) -> tuple[np.ndarray, np.ndarray]:
    """Return every hour of the export's days, and how many of `hours` each is."""
    first, end = hours.min() // 24 * 24, hours.max() // 24 * 24 + 24
    if isfinite(stated.start_s):
        first = min(hours.min(), floor(stated.start_s / HOUR_S))
    if isfinite(stated.end_s):
        end = max(hours.max() + 1, ceil(stated.end_s / HOUR_S))
    return np.arange(first, end), np.bincount(hours - first, minlength=end - first)


def _covered(every: np.ndarray, rows: np.ndarray, is_gap: np.ndarray) -> CoveredHours:
    hours = every[~is_gap]
    is_inside = (every > hours[0]) & (every < hours[-1])
    return CoveredHours(hours, every[is_gap & is_inside], every[~is_gap & (rows == 0)])


def covered_by_events(hours: np.ndarray, stated: TimeRange) -> CoveredHours:
    """Return the hours of an export that has a row only when something happens.

    It lacks any day or more of silence in which rows usually come. Its first and last days may be
    parts of days, as when it runs from one gaming day to another.
    """
    every, rows = _rows_by_hour(hours, stated)
    weeks = len(pd.unique((hours - hours.min()) // HOURS_A_WEEK))
    weekly = np.bincount(hour_of_week(hours), minlength=HOURS_A_WEEK) / weeks
    daily = np.bincount(hours % 24, minlength=24) / len(pd.unique(hours // 24))
    silences, _ = ndimage.label(rows == 0)
    usual = np.bincount(silences, weekly[hour_of_week(every)])
    is_gap = (np.bincount(silences) >= 24) & (usual >= USUAL_IN_GAP)
    for edge, bound in zip(silences[[0, -1]], stated, strict=True):
        if not isfinite(bound):
            is_gap[edge] = daily[every[silences == edge] % 24].sum() >= USUAL_AT_EDGE
    return _covered(every, rows, is_gap[silences] & (rows == 0))


def covered_by_listing(hours: np.ndarray, stated: TimeRange) -> CoveredHours:
    """Return the hours of an export that lists quiet ones too.

    It lacks each hour that has no row, unless no such hour ever has one: then the floor is closed.
    """
    every, rows = _rows_by_hour(hours, stated)
    in_week = hour_of_week(every)
    has_other_weeks = np.bincount(in_week)[in_week] > 1
    is_usual = np.where(
        has_other_weeks, np.isin(in_week, in_week[rows > 0]), np.isin(every % 24, hours % 24)
    )
    return _covered(every, rows, is_usual & (rows == 0))


def spread(
    starts: np.ndarray, ends: np.ndarray, amounts: np.ndarray, hours: np.ndarray
) -> np.ndarray:
    """Return what falls in each of these hours, if each amount is spread evenly over its time."""
    if not len(starts) or not len(hours):
        return np.zeros(len(hours))
    origin = min(hours[0], floor(starts.min() / HOUR_S))
    size = max(hours[-1], floor(ends.max() / HOUR_S)) - origin + 2
    begin, end = starts / HOUR_S - origin, ends / HOUR_S - origin
    first, last = begin.astype(np.int64), end.astype(np.int64)
    is_long = (last > first) & (amounts != 0)
    totals = np.zeros(size) + np.bincount(first[~is_long], amounts[~is_long], size)
    begin, end, first, last = begin[is_long], end[is_long], first[is_long], last[is_long]
    rates = amounts[is_long] / (end - begin)
    totals += np.bincount(first, rates * (first + 1 - begin), size)
    totals += np.bincount(last, rates * (end - last), size)
    whole = np.cumsum(np.bincount(first + 1, rates, size) - np.bincount(last, rates, size))
    # Rounding would leave a trace of the running sum in hours that nothing spans.
    spanning = np.cumsum(np.bincount(first + 1, minlength=size) - np.bincount(last, minlength=size))
    return (totals + np.where(spanning > 0, whole, 0))[hours - origin]


def by_hour(hours: np.ndarray, measures: dict[str, np.ndarray]) -> pd.DataFrame:
    index = pd.DatetimeIndex(as_datetimes(hours * HOUR_S), name="time")
    return pd.DataFrame(measures, index=index, dtype=float)

"""Reads and cleans head counts, which have a row for each pit and hour."""

import numpy as np
import pandas as pd

from casino.records.cells import read_cells
from casino.records.hours import by_hour, covered_by_events, covered_by_listing, hours_of
from casino.records.numbers import read_numbers
from casino.records.records_file import RecordsFile
from casino.records.rows import ExportRows
from casino.records.stated import HOUR_S, StatedExport, TimeRange
from casino.records.times import read_times


def read_counts(export: StatedExport) -> ExportRows:
    cells = read_cells(export)
    (times,) = read_times(export, cells.columns["date"] + cells.columns["hour"])
    # A count that is taken during an hour stands for that hour.
    seconds = times.seconds - (export.time_is == "end")
    columns = read_numbers(cells, export) | {"start": seconds - seconds % HOUR_S}
    columns.setdefault("heads", np.full(len(seconds), np.nan))
    rows = ExportRows(export, cells, columns | {"taken": seconds})
    rows.keep_stated_days()
    return rows


def counts_by_pit(
    rows: ExportRows, stated: RecordsFile, chosen: TimeRange
) -> dict[str, pd.DataFrame]:
    """Return each pit's `open` and `heads` by hour. Each pit covers its own hours."""
    lists_closed = (rows.frame.open == 0).any()
    names = rows.keep_claimed(stated)
    if not names:
        return {}
    rows.leave_out_empty("no_open", rows.frame.open.isna(), "count of open tables")
    rows.leave_out("impossible", (rows.frame.open < 0) | (rows.frame.heads < 0))
    covered = {}
    for at, starts in rows.frame.groupby("pit").start:
        hours = hours_of(starts)
        is_full = lists_closed or len(np.unique(hours)) > 0.95 * np.ptp(hours)
        cover = covered_by_listing if is_full else covered_by_events
        covered[at] = cover(hours, rows.export.covers).within(chosen)
        rows.cover(covered[at])
    rows.keep_days(chosen)
    _mend(rows, stated)
    found = {}
    for at, (hours, _, _) in covered.items():
        frame = rows.frame[rows.frame.pit == at]
        tables = frame.groupby([hours_of(frame.start), "name"])[["open", "heads"]].mean()
        rows.count("unlisted_tables", len(hours) * frame.name.nunique() - len(tables))
        totals = tables.groupby(level=0).sum()
        totals["heads"] = totals.heads.mask(tables.heads.isna().groupby(level=0).any())
        totals = totals.reindex(hours, fill_value=0)
        if "heads" not in rows.export.columns:
            totals["heads"] = np.nan
        found[names[at]] = by_hour(hours, {key: totals[key].to_numpy() for key in totals})
    return found


def _mend(rows: ExportRows, stated: RecordsFile) -> None:
    rows.leave_out("listed_twice", rows.repeats(["name", "taken", "open", "heads"]))
    frame = rows.frame
    is_twice = rows.repeats(["name", "taken"])
    if is_twice.sum() > max(5, len(frame) / 4):
        rows.refuse(
            is_twice,
            "this table and hour has another row. If each row is one table of a pit, name the "
            "column that tells them apart under 'table'",
        )
    rows.note("counted_twice", rows.repeats(["name", "start"]))
    is_closed = frame.open == 0
    rows.note("heads_at_closed", is_closed & (frame.heads > 0))
    frame["open"] = frame.open.mask(is_closed & (frame.heads > 0), 1)
    if "heads" in rows.export.columns:
        rows.note("no_heads", ~is_closed & frame.heads.isna())
        frame["heads"] = frame.heads.mask(is_closed & frame.heads.isna(), 0)
    seats = np.array([each.pit.seats if each.pit else np.inf for each in stated.pits])
    rows.note("over_seats", frame.heads > frame.open * seats[frame.pit])

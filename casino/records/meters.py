"""Reads and cleans slot meters, which have a row for each machine and period."""

from math import isfinite

import numpy as np
import pandas as pd

from casino.core.errors import ScenarioError, Where
from casino.records.cells import read_cells
from casino.records.hours import (
    CoveredHours,
    by_hour,
    covered_by_events,
    covered_by_listing,
    hours_of,
    spread,
)
from casino.records.model import PitMeters
from casino.records.numbers import read_numbers
from casino.records.periods import number_periods, period_starts
from casino.records.rows import ExportRows
from casino.records.stated import DAY_S, HOUR_S, StatedExport, TimeRange
from casino.records.times import as_datetimes
from casino.wording.amounts import percent

TOTALS = {"rounds": "rounds", "handle": "handle_cents", "win": "win_cents"}


def read_meters(export: StatedExport) -> ExportRows:
    cells = read_cells(export)
    columns = read_numbers(cells, export) | {"start": period_starts(cells, export)}
    banks: list[str] = []
    if "bank" in cells.columns:
        columns["bank"], banks = cells.columns["bank"][0].names()
    rows = ExportRows(export, cells, columns)
    rows.bank_names = banks
    rows.has_dates = "time" in export.columns or any(map(isfinite, export.covers))
    return rows


def clean_meters(rows: ExportRows) -> np.ndarray:
    """Leave one sound row for each machine and period, in order. Return the periods' edges.

    This takes in every day of the export, since the banks must not depend on the chosen ones.
    """
    rows.keep_stated_days()
    edges = number_periods(rows)
    rows.leave_out_empty("no_handle", rows.frame.handle.isna(), "handle")
    is_negative = (rows.frame.filter(["handle", "rounds"]) < 0).any(axis=1)
    if is_negative.mean() > 0.5:
        rows.refuse(is_negative, "the handle or the rounds are negative; give them without a sign")
    rows.leave_out("impossible", is_negative)
    rows.keep(np.lexsort((rows.frame.period, rows.frame.name)))
    _leave_out_repeats(rows)
    if rows.export.running_totals:
        _take_differences(rows, edges)
    elif rows.export.running_totals is None:
        _refuse_running_totals(rows)
    _leave_out_jumps(rows)
    _mend_holds(rows)
    _add_split_periods(rows)
    _mend_rounds(rows, edges)
    _check_wins(rows)
    return edges


def _follows(frame: pd.DataFrame, *keys: str) -> np.ndarray:
    """Return whether each row has these values in common with the row before it."""
    follows = np.arange(len(frame)) > 0
    for key in keys:
        values = frame[key].to_numpy()
        follows[1:] &= values[1:] == values[:-1]
    return follows


def _in_shared_periods(frame: pd.DataFrame) -> np.ndarray:
    is_further = _follows(frame, "name", "period")
    return is_further | np.roll(is_further, -1)


def _leave_out_repeats(rows: ExportRows) -> None:
    is_repeat = _in_shared_periods(rows.frame)
    shared = rows.frame[is_repeat].filter(["name", "period", "hold", *TOTALS])
    is_repeat[shared.index] = shared.duplicated()
    rows.leave_out("listed_twice", is_repeat)
    is_further = _follows(rows.frame, "name", "period")
    if is_further.sum() > max(5, len(is_further) / 4):
        remedy = "give the 'period' that a row covers"
        if "time" not in rows.export.columns:
            remedy = "name the column 'time'"
        rows.refuse(
            is_further,
            f"this machine has another row for the same period; {remedy}, or add up each "
            "machine's rows",
        )


def _refuse_running_totals(rows: ExportRows) -> None:
    """Refuse a handle that nearly always rises. That of single periods falls as often."""
    steps = rows.frame.handle.diff()[_follows(rows.frame, "name")]
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    if rises >= 12 and rises > 6 * falls:
        raise ScenarioError(
            "each machine's handle nearly always rises, as a running total does; "
            + rows.export.to_write("running_totals: true", "running_totals: false"),
            Where(rows.place),
        )


def _take_differences(rows: ExportRows, edges: np.ndarray) -> None:
    """Turn running totals into what each period added."""
    frame, totals = rows.frame, [key for key in TOTALS if key in rows.frame]
    is_first = ~_follows(frame, "name")
    frame[totals] = frame[totals].diff()
    frame["periods"] = frame.period.diff()
    has_fallen = ~is_first & (frame.filter(["handle", "rounds"]) < 0).any(axis=1)
    if is_first.all() or has_fallen.sum() > max(2, len(frame) / 50):
        rows.refuse(
            has_fallen if has_fallen.any() else is_first,
            "a running total must rise from an earlier reading; export each period's own figures",
        )
    rows.leave_out("first_reading", is_first)
    rows.leave_out("meter_reset", has_fallen.to_numpy()[~is_first])
    periods = np.maximum(rows.frame.pop("periods").to_numpy(np.int64), 1)
    rows.note("long_reading", periods > 1)
    if periods.sum() > 2 * len(periods) + 1000:
        rows.refuse(periods > 1, "most periods have no reading; give a longer 'period'")
    rows.frame[totals] = rows.frame[totals].div(periods, axis=0)
    sources = np.repeat(np.arange(len(periods)), periods)
    earlier_by = np.cumsum(periods)[sources] - 1 - np.arange(len(sources))
    rows.keep(sources)
    rows.frame["period"] -= earlier_by
    rows.frame["rows"] *= earlier_by == 0
    rows.frame["start"] = edges[rows.frame.period]


def _leave_out_jumps(rows: ExportRows) -> None:
    """Leave out a handle far beyond the floor's and the machine's, as when a meter rolls over."""
    handles, names = rows.frame.handle, rows.frame.name
    is_played = handles > 0
    if not is_played.any():
        raise ScenarioError("no machine has any handle", Where(rows.place))
    is_jump = handles > 100 * np.quantile(handles[is_played], 0.99, method="lower")
    theirs = is_played & names.isin(names[is_jump])
    usual = handles[theirs].groupby(names[theirs]).median()
    rows.leave_out("meter_jump", is_jump & (handles > 100 * names.map(usual)))


def _by_machine(frame: pd.DataFrame, amounts: pd.Series, weights: pd.Series) -> np.ndarray:
    """Return each machine's amounts over its weights, where both are known, or else the floor's."""
    is_known = amounts.notna() & (weights > 0)
    tops, bottoms = (
        np.bincount(frame.name, each.where(is_known, 0)) for each in (amounts, weights)
    )
    usual = tops.sum() / bottoms.sum() if bottoms.any() else np.nan
    return np.divide(tops, bottoms, out=np.full(len(tops), usual), where=bottoms > 0)


def _mean_holds(frame: pd.DataFrame) -> np.ndarray:
    weights = frame.handle + 1e-9  # an idle machine has a hold too
    return _by_machine(frame, frame.hold * weights, weights)


def _mend_holds(rows: ExportRows) -> None:
    frame = rows.frame
    if (frame.hold > 0).any():  # then a 0 stands for a hold that was never entered
        frame["hold"] = frame.hold.where(frame.hold != 0)
    rows.note("no_hold", frame.hold.isna() & (frame.handle > 0))
    holds = frame.hold.groupby(frame.name)
    changed = (holds.max() - holds.min()).loc[lambda ranges: ranges > 1e-9].index
    rows.count("hold_changed", len(changed), [rows.names[at] for at in changed])
    if frame.hold.isna().any():
        frame["hold"] = np.where(frame.hold.isna(), _mean_holds(frame)[frame.name], frame.hold)


def _add_split_periods(rows: ExportRows) -> None:
    """Add up a period's rows, as when a meter is read twice in it or the clocks go back."""
    frame, is_further = rows.frame, _follows(rows.frame, "name", "period")
    if not is_further.any():
        return
    rows.note("split_period", is_further)
    shared = frame[_in_shared_periods(frame)]
    firsts = shared.index.to_series().groupby([shared.name, shared.period]).transform("first")
    totals = shared.filter(["rows", *TOTALS]).groupby(firsts).sum(min_count=1)
    expected = (shared.hold * shared.handle).groupby(firsts).sum()
    totals["hold"] = (expected / totals.handle).fillna(shared.hold)
    for key in totals:
        frame.loc[totals.index, key] = totals[key].astype(frame[key].dtype)
    rows.keep(np.flatnonzero(~is_further))


def _mend_rounds(rows: ExportRows, edges: np.ndarray) -> None:
    frame = rows.frame
    if "rounds" not in frame:
        return
    if not (frame.rounds > 0).any():
        rows.refuse(frame.handle > 0, "no row has any rounds; remove 'rounds' from 'columns'")
    rows.note("free_spins", (frame.rounds > 0) & (frame.handle == 0))
    rows.note("too_fast", frame.rounds > np.diff(edges).max())
    is_missing = (frame.handle > 0) & ~(frame.rounds > 0)
    rows.note("no_spins", is_missing)
    stakes = _mean_stakes(frame)[frame.name[is_missing]]
    frame.loc[is_missing, "rounds"] = frame.handle[is_missing] / stakes
    frame["rounds"] = frame.rounds.fillna(0)


def _mean_stakes(frame: pd.DataFrame) -> np.ndarray:
    if "rounds" not in frame:
        return np.full(frame.name.max() + 1, np.nan)
    return _by_machine(frame, frame.handle.where(frame.handle > 0), frame.rounds)


def _check_wins(rows: ExportRows) -> None:
    frame = rows.frame
    if "win" not in frame:
        return
    share = frame.win.sum() / frame.handle.sum()
    if share > 0.6 and (frame.handle > 0).sum() >= 100:
        raise ScenarioError(
            f"the win is {percent(share, 0)} of the handle, which looks like what the machines "
            "paid out. Under 'win', name the column of what the house kept, or none",
            Where(rows.place),
        )
    rows.note("no_win", frame.win.isna() & (frame.handle > 0))
    rows.note("win_above_handle", frame.win > frame.handle + 1)


def machines_of(rows: ExportRows) -> pd.DataFrame:
    """Return each machine's `hold`, `stake_cents` and latest `bank`, by its name."""
    frame, present = rows.frame, np.unique(rows.frame.name)
    banks = np.full(len(present), -1)
    if "bank" in frame:
        latest = frame.bank.where(frame.bank >= 0).groupby(frame.name).last()
        banks = latest.fillna(-1).to_numpy(np.int64)
    return pd.DataFrame(
        {
            "bank": [rows.bank_names[at] if at >= 0 else "" for at in banks],
            "hold": _mean_holds(frame)[present],
            "stake_cents": _mean_stakes(frame)[present],
        },
        index=pd.Index([rows.names[at] for at in present], name="machine"),
    )


def meters_by_pit(
    rows: ExportRows, edges: np.ndarray, pits: pd.Series, chosen: TimeRange
) -> dict[str, PitMeters]:
    """Return the meters of each pit that has some on the chosen days. `pits` is by machine."""
    listings = np.bincount(rows.frame.period, minlength=len(edges) - 1)
    is_full = len(rows.frame) > 0.95 * len(pits) * len(listings)
    lists_idle = is_full or (rows.frame.handle == 0).any()
    # A period belongs to the day on which it begins, unless a day or more of it lies beyond.
    is_chosen = (edges[:-1] >= chosen.start_s) & (edges[:-1] < chosen.end_s)
    is_chosen &= edges[1:] < chosen.end_s + DAY_S
    if np.diff(edges).max() > HOUR_S:
        kept = np.flatnonzero(is_chosen)
        chosen = TimeRange(edges[kept[0]], edges[kept[-1] + 1]) if len(kept) else TimeRange(0, 0)
    covered = _covered(rows, edges, listings > 0, lists_idle).within(chosen)
    rows.keep_days(chosen)
    rows.cover(covered)
    rows.count("idle_hours", len(covered.empty))
    frame = rows.frame
    periods = np.count_nonzero(listings[is_chosen])
    rows.count("missing_readings", periods * frame.name.nunique() - len(frame))
    codes, names = pd.factorize(pits.reindex(rows.names))
    pit_of_row = codes.astype(np.int32)[frame.name]
    found = {}
    for at, name in enumerate(names):
        if len(positions := np.flatnonzero(pit_of_row == at)):
            found[name] = _pit_meters(rows, positions, edges, covered.hours, lists_idle)
    return found


def _covered(
    rows: ExportRows, edges: np.ndarray, is_listed: np.ndarray, lists_idle: bool
) -> CoveredHours:
    if not lists_idle and np.diff(edges).max() <= HOUR_S:
        return covered_by_events(hours_of(rows.frame.start), rows.export.covers)
    hours = np.arange(*hours_of(edges[[0, -1]] + [0, HOUR_S]))
    listed_s = spread(edges[:-1], edges[1:], np.diff(edges) * is_listed, hours)
    if not (is_whole := listed_s > HOUR_S - 1).any():
        raise ScenarioError("too few days: the meters cover no whole hour", Where(rows.place))
    return covered_by_listing(hours[is_whole], rows.export.covers)


def _pit_meters(
    rows: ExportRows, positions: np.ndarray, edges: np.ndarray, hours: np.ndarray, lists_idle: bool
) -> PitMeters:
    def column(key: str) -> np.ndarray:
        if key not in rows.frame:
            return np.full(len(positions), np.nan)
        return rows.frame[key].to_numpy()[positions]

    def hourly(amounts: np.ndarray) -> np.ndarray:
        totals = np.bincount(periods, np.nan_to_num(amounts), len(edges) - 1)
        return spread(edges[:-1], edges[1:], totals, hours)

    periods, codes, holds = column("period"), column("name"), column("hold")
    totals = {measure: column(key) for key, measure in TOTALS.items()}
    totals["expected_cents"] = totals["handle_cents"] * holds
    known = {key: amounts for key, amounts in totals.items() if not np.isnan(amounts).all()}
    measures = {key: hourly(amounts) for key, amounts in known.items()}
    period_hours = float(np.diff(edges).mean() / HOUR_S)
    if lists_idle and period_hours <= 1:
        measures["table_hours"] = hourly(np.full(len(positions), period_hours))
    sums = pd.DataFrame({key: np.bincount(codes, np.nan_to_num(known[key])) for key in known})
    listings = np.bincount(codes)
    machines = sums.reindex(columns=list(totals))[listings > 0]
    expected, handles = machines.pop("expected_cents"), machines.handle_cents
    plain_holds = pd.Series(np.bincount(codes, holds))[listings > 0] / listings[listings > 0]
    machines["hold"] = (expected / handles).fillna(plain_holds)
    machines["stake_cents"] = handles / machines.rounds.where(machines.rounds > 0)
    machines.index = pd.Index([rows.names[at] for at in machines.index], name="machine")
    readings = {
        "machine": pd.Categorical.from_codes(np.cumsum(listings > 0)[codes] - 1, machines.index),
        "start": as_datetimes(edges)[periods],
        "hold": holds,
        **{measure: totals[measure] for measure in TOTALS.values()},
    }
    handle, rounds = handles.sum(), machines.rounds.sum()
    return PitMeters(
        machines=machines,
        readings=pd.DataFrame(readings, copy=False),
        hourly=by_hour(hours, measures),
        hold=float(expected.sum() / handle if handle else machines.hold.mean()),
        stake_cents=float(handle / rounds if rounds else np.nan),
        period_hours=period_hours,
    )

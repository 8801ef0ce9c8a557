"""Reads and cleans table ratings, which have a row for each sitting."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from casino.records.cells import ExportCells, ExportColumn, read_cells
from casino.records.hours import by_hour, covered_by_events, hours_of, seated_at, spread
from casino.records.model import PitRatings
from casino.records.numbers import read_numbers
from casino.records.records_file import RecordsFile
from casino.records.rows import ExportRows
from casino.records.stated import DAY_S, HOUR_S, StatedExport, TimeRange
from casino.records.times import as_datetimes, elapsed, read_times
from casino.scenario.pit_model import Pit

NOBODY = r"^(-*|unknown|anonymous|unrated|uncarded|no card|refused( name)?)$"
VALUES = ("name", "player", "start", "end", "average_bet", "rounds", "buy_in", "win")
MARKS = ("has_length", "has_bet", "has_rounds")


def read_ratings(export: StatedExport) -> ExportRows:
    cells = read_cells(export)
    columns = read_numbers(cells, export) | _times(cells, export)
    if "won" in columns:
        columns["win"] = -columns.pop("won")
    elif "lost" in columns:
        columns["win"] = columns.pop("lost")
    named = cells.columns.get("player")
    columns["player"] = _player_codes(named[0]) if named else np.full(len(cells.lines), -1)
    rows = ExportRows(export, cells, columns)
    rows.keep_stated_days()
    rows.note("past_midnight", rows.frame.pop("past_midnight"))
    early = (rows.frame.start - rows.frame.end)[lambda seconds: seconds > 0]
    hint = ""
    if not export.zone and early.max() <= HOUR_S:
        hint = f". If the clocks went back then, {export.to_write('time_zone: America/Chicago')}"
    rows.refuse(
        rows.frame.end < rows.frame.start,
        f"this rating's end is before its start; correct it, or leave the end empty{hint}",
    )
    return rows


def _player_codes(column: ExportColumn) -> np.ndarray:
    """Return a plain code for each row's player. Their names and numbers go no further."""
    column = column.rewritten(pc.utf8_lower(column.texts))
    return np.where(column.matches(NOBODY)[column.codes], -1, column.codes)


def _times(cells: ExportCells, export: StatedExport) -> dict[str, np.ndarray]:
    named = {key: cells.columns[key] for key in ("start", "end")}
    start, end = read_times(export, *named.values())
    for (key, (column, *_)), times in zip(named.items(), (start, end), strict=True):
        lacks_date = key == "start" and np.isnan(times.days).all()
        if lacks_date or not np.nansum(times.clocks):
            raise column.error(
                np.isfinite(times.clocks),
                f"has no {'date' if lacks_date else 'time of day'}. If that is in another column, "
                f"give both titles, as in '{key}: [Date, Time]'",
            )
    starts, ends = start.seconds, end.seconds
    has_no_date = np.isnan(end.days) & np.isfinite(end.clocks)
    ends = np.where(has_no_date, starts - starts % DAY_S + end.clocks % DAY_S, ends)
    # With one date for both, an end that is far earlier on the clock is on the next day.
    shares_date = has_no_date | (named["start"][0] is named["end"][0])
    past_midnight = shares_date & (starts - ends >= DAY_S / 2)
    ends = ends + DAY_S * past_midnight
    if start.universal is not None and end.universal is not None:
        ends = starts + end.universal - start.universal
    elif export.zone:
        ends = starts + elapsed(starts, ends, export.zone)
    return {"start": starts, "end": ends, "past_midnight": past_midnight}


def ratings_by_pit(
    rows: ExportRows, stated: RecordsFile, chosen: TimeRange
) -> dict[str, PitRatings]:
    """Clean the ratings of the chosen days. No estimate draws on any other day's."""
    covered = covered_by_events(hours_of(rows.frame.start), rows.export.covers).within(chosen)
    rows.cover(covered)
    rows.frame["end"] = rows.frame.end.where(rows.frame.end - rows.frame.start <= DAY_S)
    rows.keep_days(chosen, (rows.frame.start < chosen.start_s) & (rows.frame.end > chosen.start_s))
    names = rows.keep_claimed(stated)
    rows.keep(np.lexsort((-rows.frame.end, rows.frame.start)))
    _leave_out_repeats(rows)
    rows.frame["is_begun"] = rows.frame.start >= chosen.start_s
    rows.note("begun_before", ~rows.frame.is_begun)
    _mend_lengths(rows)
    _mend_bets(rows)
    _mend_rounds(rows)
    _mend_money(rows)
    found = {}
    for at, name in names.items():
        frame, pit = rows.frame[rows.frame.pit == at], stated.pits[at].pit
        assert pit, "a pit with ratings and no game has been refused"
        if from_pace := bool(frame.rounds.isna().all()):
            frame = frame.assign(rounds=_rounds_at_pace(frame, pit))
        hourly = _hourly(frame, covered.hours, rows.export)
        found[name] = PitRatings(_sittings(frame, rows.names), hourly, from_pace)
    return found


def _busy_until(frame: pd.DataFrame, by: list[str]) -> pd.Series:
    """Return when the earlier ratings of each row's group end. The rows are in order of start."""
    groups = [frame[key] for key in by]
    latest = frame.end.fillna(frame.start).groupby(groups).cummax()
    return latest.groupby(groups).shift().where(frame.player >= 0)


def _leave_out_repeats(rows: ExportRows) -> None:
    frame, is_repeat = rows.frame, rows.repeats(VALUES)
    if "player" in rows.export.columns:
        rows.note("no_player", frame.player < 0)
    # Casinos rate all guests who have no card under one made-up name or number.
    single = frame[~is_repeat]
    overlaps = (single.start < _busy_until(single, ["player"])).groupby(single.player)
    is_shared = (overlaps.size() >= 20) & (overlaps.mean() > 0.5)
    on_shared_card = frame.player.isin(is_shared.index[is_shared])
    rows.note("shared_card", on_shared_card)
    frame["player"] = frame.player.mask(on_shared_card, -1)
    # Two friends may sit down and leave together, but will hardly win the same.
    is_known = (frame.player >= 0) | (frame.win.abs() > 0 if "win" in frame else False)
    rows.note("alike", is_repeat & ~is_known)
    rows.leave_out("listed_twice", is_repeat & is_known)


def _mend_lengths(rows: ExportRows) -> None:
    frame = rows.frame
    rows.note("no_length", frame.end == frame.start)
    rows.note("no_end", frame.end.isna())
    overlaps = frame.start < _busy_until(frame, ["player"])
    seated_until = _busy_until(frame, ["player", "name"])
    is_seated = frame.start < seated_until
    rows.note("overlapping", is_seated)
    rows.note("two_tables", overlaps & ~is_seated)
    frame["has_length"] = (frame.end > frame.start) & ~is_seated
    # One that lies within the earlier one keeps its start, and has no time of its own.
    is_within = is_seated & (frame.end <= seated_until)
    frame["start"] = frame.start.mask(is_seated & ~is_within, seated_until)
    frame["end"] = frame.end.mask(is_within, frame.start)
    usual = (frame.end - frame.start).groupby(frame.pit).transform("mean")
    rows.refuse(usual.isna(), "no rating of this row's pit has an end within a day of its start")
    frame["end"] = frame.end.fillna(frame.start + usual.round())


def _mend_bets(rows: ExportRows) -> None:
    frame = rows.frame
    if "average_bet" not in frame:
        frame["average_bet"], frame["has_bet"] = np.nan, False
        return
    bets = frame.average_bet.where(frame.average_bet > 0)
    frame["has_bet"] = bets.notna()
    in_pit = bets.groupby(frame.pit)
    rows.note("no_average_bet", bets.isna())
    rows.note("outsized_bet", bets > 1000 * in_pit.transform("median"))
    own = bets.where(frame.player >= 0).groupby([frame.pit, frame.player]).transform("mean")
    frame["average_bet"] = bets.fillna(own).fillna(in_pit.transform("mean"))


def _mend_rounds(rows: ExportRows) -> None:
    """Estimate missing rounds at the pace of the pit's others. With no others they stay NaN."""
    frame = rows.frame
    if "rounds" not in frame:
        frame["rounds"], frame["has_rounds"] = np.nan, False
        return
    seconds = frame.end - frame.start
    is_too_many = frame.has_length & (frame.rounds > seconds + 60)  # times may be to the minute
    is_played = frame.rounds > 0
    has_rounds = (is_played | ((frame.rounds == 0) & ~frame.has_bet)) & ~is_too_many
    has_rounds &= (has_rounds & is_played).groupby(frame.pit).transform("any")
    frame["has_rounds"] = has_rounds
    rows.note("no_rounds", ~has_rounds)
    known = pd.DataFrame({"rounds": frame.rounds, "seconds": seconds}).where(has_rounds)
    totals = known.groupby(frame.pit).transform("sum")
    pace = totals.rounds / totals.seconds.where(totals.seconds > 0)
    frame["rounds"] = known.rounds.fillna(seconds * pace)


def _mend_money(rows: ExportRows) -> None:
    frame = rows.frame
    if "buy_in" in frame:
        frame["buy_in"] = frame.buy_in.where(frame.buy_in >= 0)
    for key in ("buy_in", "win"):
        if key in frame:
            rows.note(f"no_{key}", frame[key].isna())
        else:
            frame[key] = np.nan


def _rounds_at_pace(frame: pd.DataFrame, pit: Pit) -> np.ndarray:
    """Return each sitting's rounds, at the pace for the seats that were taken at its middle."""
    starts, ends = frame.start.to_numpy(), frame.end.to_numpy()
    seated = seated_at(frame.name.to_numpy(), starts, ends, (starts + ends) / 2)
    seats, paces_ms = np.array(sorted(pit.paces.items())).T
    steps = np.maximum(seats.searchsorted(seated, "right") - 1, 0)
    return 1000 * (ends - starts) / paces_ms[steps]


def _hourly(frame: pd.DataFrame, hours: np.ndarray, export: StatedExport) -> pd.DataFrame:
    starts, ends = frame.start.to_numpy(), frame.end.to_numpy()
    measures = {
        "sittings": spread(starts, starts, frame.is_begun.to_numpy(float), hours),
        "seat_hours": spread(starts, ends, (ends - starts) / HOUR_S, hours),
    }
    for measure, amounts, until, sources in (
        ("rounds", frame.rounds, ends, {"end"}),
        ("handle_cents", frame.rounds * frame.average_bet, ends, {"average_bet"}),
        ("drop_cents", frame.buy_in, starts, {"buy_in"}),
        ("win_cents", frame.win, ends, {"lost", "won"}),
    ):
        if sources & export.columns.keys() and (frame.empty or amounts.notna().any()):
            measures[measure] = spread(starts, until, amounts.fillna(0).to_numpy(), hours)
    return by_hour(hours, measures)


def _sittings(frame: pd.DataFrame, tables: list[str]) -> pd.DataFrame:
    frame = frame[frame.is_begun].sort_values("start", kind="stable", ignore_index=True)
    return pd.DataFrame(
        {
            "table": pd.Categorical.from_codes(frame.name, tables).remove_unused_categories(),
            "start": as_datetimes(frame.start.to_numpy()),
            "end": as_datetimes(frame.end.to_numpy()),
            "player": frame.player,
            "average_bet_cents": frame.average_bet,
            "rounds": frame.rounds,
            "buy_in_cents": frame.buy_in,
            "win_cents": frame.win,
            **{mark: frame[mark] for mark in MARKS},
        }
    )

"""Plays a model's weeks, and sets each recorded measure beside its like."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from casino.analysis.estimates import Floats
from casino.batch.in_memory import Trials
from casino.fitting.measures import MODEL_MEASURES, Measuring
from casino.fitting.paired_weeks import PairedWeeks
from casino.fitting.timeline import Timeline
from casino.reading.values import HOURS_A_WEEK, WEEK_MS
from casino.records.hours import week_hours
from casino.records.model import MEASURES, RecordedPit, Records
from casino.scenario.model import Case

HOUR = pd.Timedelta(hours=1)
A_MONDAY = pd.Timestamp("2024-01-01")
CARRIED = "carried"  # the ratings that go on from the warm-up, in the hour of the opening

ModelWeeks = dict[str, dict[str, Floats]]  # by pit and measure: a row for each week


def play_weeks(case: Case, replications: range, trials: Trials) -> ModelWeeks:
    """Return the weeks of these replications, with zeros in the hours that the case leaves out."""
    timeline, frames = Timeline(case), []
    for piece in trials.play(replace(case, notes_sittings=True), replications, Measuring):
        ratings = piece.ratings[piece.ratings.is_carried]
        carried = {
            "week": ratings.replication * timeline.weeks,
            "pit": ratings.pit.astype(str),
            "hour": timeline.opens_at,
            CARRIED: 1.0,
        }
        frames += [piece.hours, pd.DataFrame(carried)]
    hours = pd.concat(frames).groupby(["week", "pit", "hour"]).sum()
    # A replication may end with a part of a week, which would pass for a quiet one.
    sizes = hours.groupby("week").size()
    weeks = sizes.index[sizes == sizes.max()]
    cells = pd.MultiIndex.from_product([weeks, range(HOURS_A_WEEK)])
    return {
        str(pit): {
            measure: own.droplevel("pit")[measure]
            .reindex(cells, fill_value=0)
            .to_numpy(float)
            .reshape(-1, HOURS_A_WEEK)
            for measure in (*MODEL_MEASURES, CARRIED)
        }
        for pit, own in hours.groupby("pit")
    }


def first_hour(records: Records) -> pd.Timestamp:
    return min(pit.hourly.index[0] for pit in records.pits.values())


def as_weeks(hourly: pd.Series, start: pd.Timestamp) -> Floats:
    """Return a row for each week from `start`, and a column for each hour from Monday 00:00."""
    week = ((hourly.index - start) // HOUR // HOURS_A_WEEK).to_numpy()
    weeks = np.full((week.max() + 1, HOURS_A_WEEK), np.nan)
    weeks[week, week_hours(hourly.index)] = hourly
    return weeks


def pair_weeks(
    records: Records, models: Mapping[str, Mapping[str, Floats]], case: Case
) -> list[PairedWeeks]:
    """Pair each measure of the recorded pits that `models` names, and then their sums."""
    pairs = [pair for name, own in models.items() for pair in _of_pit(records, name, own, case)]
    # Spins and hands, or machines and tables, would make a sum that means nothing.
    are_all_metered = all(records.pits[name].meters for name in models)
    apart = {"table_hours"} if are_all_metered else {"table_hours", "rounds"}
    return [*pairs, *_pooled([pair for pair in pairs if pair.measure not in apart])]


def _of_pit(
    records: Records, name: str, model: Mapping[str, Floats], case: Case
) -> Iterator[PairedWeeks]:
    pit, start = records.pits[name], first_hour(records)
    for measure in MEASURES:
        is_assumed = measure == "rounds" and pit.handle_is_from_pace
        if is_assumed or pit.hourly[measure].isna().all():
            continue
        pair = PairedWeeks(name, measure, as_weeks(pit.hourly[measure], start), model[measure])
        is_counted = measure == "table_hours" and pit.counts is not None
        if pit.meters and measure in pit.meters.hourly and not is_counted:
            if measure == "rounds":
                pair = replace(pair, model=model["wagers"])
            yield _as_metered(pair, pit, records.exports["meters"].first_day is not None, start)
        elif measure == "handle_cents":
            yield replace(pair, model=model["first_bets_cents"])
        elif measure == "sittings" and _restarts_ratings(pit, pair, model[CARRIED], case):
            yield replace(pair, model=pair.model + model[CARRIED])
        else:
            yield pair


def _as_metered(
    pair: PairedWeeks, pit: RecordedPit, has_dates: bool, start: pd.Timestamp
) -> PairedWeeks:
    """Return the pair with the model as these meters would have shown it."""
    assert pit.meters
    if pair.measure == "table_hours":
        # Meters may list a machine while the doors are shut.
        is_open = np.nansum(as_weeks(pit.hourly.handle_cents, start), axis=0) > 0
        return replace(pair, recorded=pair.recorded * is_open, model=pair.model * is_open)
    hours = max(1, round(pit.meters.period_hours))
    # Totals with no dates may have begun on any day of the week.
    step = hours if has_dates else HOURS_A_WEEK
    if HOURS_A_WEEK % step:
        return replace(pair, has_shape=False, has_weeks=hours < HOURS_A_WEEK)
    first = (pit.meters.hourly.index[0] - A_MONDAY) // HOUR
    periods = np.roll(pair.model, -first, axis=1).reshape(len(pair.model), -1, step)
    even = np.roll(periods.mean(axis=2).repeat(step, axis=1), first, axis=1)
    return replace(pair, model=even, has_shape=step < HOURS_A_WEEK, has_weeks=hours <= HOURS_A_WEEK)


def _restarts_ratings(pit: RecordedPit, pair: PairedWeeks, carried: Floats, case: Case) -> bool:
    """Return whether those who are playing as the case opens get new ratings, as in its export."""
    assert pit.ratings
    ms = (pit.ratings.sittings.start - A_MONDAY) // pd.Timedelta(milliseconds=1) % WEEK_MS
    return bool((ms == case.opening.week_ms).sum() > pair.times @ carried.mean(axis=0) / 2)


def _pooled(pairs: list[PairedWeeks]) -> Iterator[PairedWeeks]:
    """Yield each measure's sum over the pits that have it, in the hours that they all cover."""
    for measure in MEASURES:
        own = [pair for pair in pairs if pair.measure == measure]
        if len(own) < 2:
            continue
        weeks = min(len(pair.recorded) for pair in own)
        recorded = np.sum([pair.recorded[:weeks] for pair in own], axis=0)
        if not np.isnan(recorded).all():
            model = np.sum([pair.model for pair in own], axis=0)
            has_shape = all(pair.has_shape for pair in own)
            has_weeks = all(pair.has_weeks for pair in own)
            yield PairedWeeks(None, measure, recorded, model, has_shape, has_weeks)

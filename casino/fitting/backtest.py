"""Tests a scenario against a casino's records."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import ceil
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.core.names import fold
from casino.engines import costs
from casino.fitting.paired_weeks import PairedWeeks
from casino.fitting.pairing import ModelWeeks, as_weeks, first_hour, pair_weeks, play_weeks
from casino.fitting.plain_average import ForecastErrors, forecast_errors
from casino.fitting.rated_visits import where_chips_are_brought
from casino.fitting.scenario_files import fitted_days
from casino.fitting.timeline import Timeline
from casino.fitting.verdict import CheckedFigure, Outcome, check_figures, outcome_of
from casino.options import BacktestOptions
from casino.reading import values
from casino.reading.tree import option
from casino.reading.values import HOURS_A_WEEK
from casino.records.flaws import listed
from casino.records.loading import load_records
from casino.records.model import Records
from casino.records.times import parse_day
from casino.scenario.loading import given_settings, load_scenario, option_settings, refuse_sweep
from casino.scenario.model import Case, Fitted

# Unless told, the model plays for about this long on one core, by `costs`.
BUDGET_S = 20
FEWEST_WEEKS, MOST_WEEKS = 24, 200
MOST_CELLS = 2_000_000  # weeks times pits times hours
MOST_ASKED_WEEKS = 2000
# Far from the replications of any run or fit, so that records made from one are a fair test.
FIRST_REPLICATION = 1_000_000

FittedDays = Literal["all", "some", "none", "unknown"]


@dataclass(kw_only=True)
class Backtest:
    """What a backtest found. Days are dates in ISO 8601, and money is in cents."""

    name: str
    verdict: Outcome
    ok: bool  # false only if the verdict is `fail`
    seed: int
    seed_text: str  # JavaScript rounds a number of 20 digits
    replications: int
    first_day: str | None  # both are None for totals that have no dates
    last_day: str | None
    fitted: FittedDays  # which of those days the scenario was fitted to
    fitted_days: list[str] | None  # the first and the last, as the scenario states them
    faults: list[str]  # the recorded pits and hours that the scenario lacks
    shares: dict[str, float]  # each recorded pit's share of their seat-hours, in the model
    figures: list[CheckedFigure]
    average_days: list[str] | None  # the first and last of those in the plain average
    errors: list[ForecastErrors]
    unrecorded_pits: list[str]
    paced_pits: list[str]  # whose recorded handle rests on a pace
    repaced_pits: list[str]  # those of them at which it is the fitted scenario's
    partial_drops: list[str]  # the pits whose recorded drop leaves out chips that guests bring
    flaws: list[str]


def run_backtest(question: BacktestOptions, watcher: Watcher) -> Backtest:
    settings = given_settings(question.set) + option_settings(seed=question.seed)
    scenario = load_scenario(question.scenario, settings, question.allow_python)
    refuse_sweep(scenario, "a backtest")
    (case,) = scenario.cases
    replications = _replications(question, case)
    records = _load(question, question.from_, question.until)
    for warning in (*scenario.warnings, *records.warnings):
        watcher.warn(warning)

    modelled = {fold(pit.name): pit.name for pit in case.pits}
    names = {name: modelled[fold(name)] for name in records.pits if fold(name) in modelled}
    models = {}
    if names:
        with Trials("the backtest", watcher, replications, question.workers) as trials:
            watcher.begin(0, replications)
            fresh = range(FIRST_REPLICATION, FIRST_REPLICATION + replications)
            played = play_weeks(case, fresh, trials)
        models = {name: played[own] for name, own in names.items()}
    days, fitted = _days(records), _fitted_days(records, case.fitted)
    past = _past(question, case.fitted) if models and days and fitted != "all" else None
    speeds = _fitted_speeds(records, models, case)
    records, past = records.at_speeds(speeds), past and past.at_speeds(speeds)
    fit_luck, partial_drops = _fit_luck(records, case.fitted), where_chips_are_brought(records.pits)
    pairs = [
        replace(pair, fit_luck=fit_luck, is_partial=_is_partial(pair, partial_drops))
        for pair in pair_weeks(records, models, case)
    ]
    if past and fitted != "some":
        pairs = _with_earlier(pairs, past, models, case)
    figures, faults = check_figures(pairs, scenario.seed), list(_faults(records, names, case))
    seat_hours = {name: float(model["seat_hours"].sum()) for name, model in models.items()}
    shares = {name: own / (sum(seat_hours.values()) or 1) for name, own in seat_hours.items()}
    verdict = "fail" if faults else outcome_of(figures, shares)
    return Backtest(
        name=scenario.name,
        verdict=verdict,
        ok=verdict != "fail",
        seed=scenario.seed,
        seed_text=str(scenario.seed),
        replications=replications if names else 0,
        first_day=days[0] if days else None,
        last_day=days[1] if days else None,
        fitted=fitted,
        fitted_days=list(map(str, case.fitted)) if case.fitted else None,
        faults=faults,
        shares=shares,
        figures=figures,
        average_days=_days(past) if past else None,
        errors=list(forecast_errors(pairs, records, past)) if past else [],
        unrecorded_pits=[pit.name for pit in case.pits if pit.name not in names.values()],
        paced_pits=[name for name in names if records.pits[name].handle_is_from_pace],
        repaced_pits=list(speeds),
        partial_drops=partial_drops,
        flaws=[
            f"{kind.capitalize()}: {flaw}"
            for kind, export in records.exports.items()
            for flaw in export.flaws
        ],
    )


def _replications(question: BacktestOptions, case: Case) -> int:
    weeks = Timeline(case).weeks  # which refuses a case that has no duration
    room = min(MOST_ASKED_WEEKS, MOST_CELLS // (len(case.pits) * HOURS_A_WEEK))
    most = max(2, room // weeks)
    if asked := option("replications", question.replications, values.whole(2, most)):
        return asked
    prices = costs.SIMPY_FLOOR if case.codes else costs.CALENDAR
    affordable = weeks * BUDGET_S / costs.replication_seconds(case, prices, False)
    wanted = min(MOST_WEEKS, max(FEWEST_WEEKS, affordable))
    return min(most, max(2, ceil(wanted / weeks)))


def _load(question: BacktestOptions, first: str | date | None, last: str | date | None) -> Records:
    """Return the records of these days, with the machines in the banks that were fitted."""
    banks = None
    if isinstance(question.scenario, str | os.PathLike):
        path = Path(os.path.expanduser(question.scenario))
        beside = path.with_name(f"{path.stem}_banks.csv")
        banks = beside if beside.is_file() else None
    return load_records(
        question.records, first, last, bank_list=banks, allow_python=question.allow_python
    )


def _past(question: BacktestOptions, fitted: Fitted | None) -> Records | None:
    """Return the records of the fitted days, or else of those before the first, if it has any."""
    spans: list[tuple[date | None, date]] = [fitted] if fitted else []
    if question.from_:
        spans.append((None, parse_day(str(question.from_)) - timedelta(days=1)))
    for first, last in spans:
        # The same files have just been read, so all that can be wrong is that they lack the days.
        with suppress(ScenarioError):
            return _load(question, first, last)
    return None


def _fitted_speeds(records: Records, models: ModelWeeks, case: Case) -> dict[str, float]:
    """Return the model's pace over the records', where theirs is a guess that a fit has changed."""
    paces, speeds = {fold(pit.name): pit.paces for pit in case.pits}, {}
    for name, model in models.items():
        pit = records.pits[name]
        if (
            case.fitted
            and pit.handle_is_from_pace
            and pit.pit
            and pit.pit.paces != paces[fold(name)]
        ):
            rounds, seat_hours = model["rounds"].sum(), model["seat_hours"].sum()
            if rounds and pit.hourly.rounds.any():
                recorded = pit.hourly.rounds.sum() / pit.hourly.seat_hours.sum()
                speeds[name] = float(rounds / seat_hours / recorded)
    return speeds


def _is_partial(pair: PairedWeeks, partial_drops: list[str]) -> bool:
    takes_one_in = pair.pit in partial_drops if pair.pit else bool(partial_drops)
    return pair.measure == "drop_cents" and takes_one_in


def _with_earlier(
    pairs: list[PairedWeeks], past: Records, models: ModelWeeks, case: Case
) -> list[PairedWeeks]:
    """Give each pair its like from the past, where the same pits were recorded then."""
    known = {name: model for name, model in models.items() if name in past.pits}
    earlier = {
        (pair.pit, pair.measure): pair
        for pair in pair_weeks(past, known, case)
        if pair.pit or len(known) == len(models)
    }
    return [replace(pair, earlier=earlier.get((pair.pit, pair.measure))) for pair in pairs]


def _days(records: Records) -> list[str] | None:
    return list(map(str, days)) if (days := fitted_days(records)) else None


def _is_fitted(records: Records, fitted: Fitted) -> np.ndarray:
    """Return whether each hour that the records cover lies on the fitted days."""
    hours = pd.concat([pit.hourly for pit in records.pits.values()]).index.unique()
    return np.asarray((hours.date >= fitted.first_day) & (hours.date <= fitted.last_day))


def _fit_luck(records: Records, fitted: Fitted | None) -> float:
    """Return the variance that the fitted days' luck adds to a gap, over that of the tested days.

    A model that is the mean of F hours, tested on T of which S are among those, is out by a
    variance of T + T * (T - 2 * S) / F hours' worth.
    """
    if not fitted or not _days(records):
        return 0
    is_fitted, days = _is_fitted(records, fitted), (fitted.last_day - fitted.first_day).days + 1
    return max(0, len(is_fitted) - 2 * int(is_fitted.sum())) / (24 * days)


def _fitted_days(records: Records, fitted: Fitted | None) -> FittedDays:
    if not fitted or not _days(records):
        return "unknown"
    is_fitted = _is_fitted(records, fitted)
    # A gaming day runs some hours into the next date, so less than a day counts for nothing.
    if min(is_fitted.sum(), (~is_fitted).sum()) >= 24:
        return "some"
    return "all" if is_fitted.mean() > 0.5 else "none"


def _faults(records: Records, names: Mapping[str, str], case: Case) -> Iterator[str]:
    if lacking := [name for name in records.pits if name not in names]:
        yield (
            f"The records have {listed(lacking, 4)}, but the scenario has no such pit. Its own are "
            f"{listed([pit.name for pit in case.pits], 4)}."
        )
    timeline, start = Timeline(case), first_hour(records)
    is_outside = (np.arange(HOURS_A_WEEK) - timeline.opens_at) % HOURS_A_WEEK >= timeline.hours
    for name in names:
        # Meters may list a machine while the doors are shut.
        play = records.pits[name].hourly.drop(columns="table_hours").abs().sum(axis=1)
        if np.nansum(as_weeks(play, start)[:, is_outside]):
            yield (
                f"The scenario plays only from {case.opening.time(0)} to "
                f"{case.opening.time(case.duration_ms)}, but the records of {name} have play at "
                "other times. Give it a 'duration' of 7d."
            )
            return

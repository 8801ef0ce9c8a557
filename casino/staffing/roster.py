"""Finds a roster for a scenario, and plays it on fresh draws beside the scenario as given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypedDict, TypeVar

import numpy as np

from casino.analysis.estimates import Estimate, Floats, Moments, Ratio
from casino.analysis.trust import Measure, Trust, conducts_in
from casino.analysis.trust.play import Conduct
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError, Where
from casino.core.money import UNLIMITED
from casino.engines import costs
from casino.options import StaffOptions, as_list
from casino.reading import values
from casino.reading.tree import Node, option
from casino.reading.values import HOUR_MS
from casino.scenario.amounts import stated_share
from casino.scenario.loading import given_settings, load_scenario, option_settings, refuse_sweep
from casino.scenario.model import Case, Scenario
from casino.scenario.pit_model import Pit
from casino.staffing.most import read_most
from casino.staffing.search import RosterSearch, further_trials_for_shifts, usual_trials
from casino.staffing.shifts import InShifts, RosterShift, read_rota
from casino.staffing.trials import (
    Counts,
    Flags,
    RosterTrial,
    names_days,
    play_roster,
    roster_hours,
    with_roster,
)
from casino.staffing.written import reweighted, weighs_alike
from casino.wording.keywords import mention, option_name

# Unless told, a search takes about this long on one core, by `costs`.
BUDGET_S = 95
FEWEST_REPLICATIONS, MOST_REPLICATIONS = 4, 1000  # for each trial, unless told
MOST_CELLS = 20_000_000  # replications times pits times hours
FRESH_TIMES = 2  # the last two trials are this much longer
MOST_SEARCHES = 4  # where a roster changes the weights under which it was found
WATCHED_REPLICATIONS = 50  # at most, to see how a user's code stakes


Figure = TypeVar("Figure")  # an `Estimate`, or the dict that stands for one in JSON


class RosterFigures(TypedDict, Generic[Figure]):
    """Means a replication. A figure or an interval that rests on rare outcomes is not given."""

    expected_profit_cents: Figure
    profit_cents: Figure
    table_hours: Figure  # at the staffed pits
    turned_away: Figure  # a share of all visits
    mean_wait_ms: Figure


class RosterHour(TypedDict, Generic[Figure]):
    table: str
    time: str
    turned_away: Figure  # a share of those who looked for a seat there


class PitTurnAways(TypedDict, Generic[Figure]):
    as_given: Figure
    with_roster: Figure


@dataclass(kw_only=True)
class Staffing(Generic[Figure]):
    """`roster` has a schedule for each pit, which its `count` takes as it stands."""

    name: str
    seed: int
    seed_text: str  # JavaScript rounds a number of 20 digits
    max_turnaway: float
    most: dict[str, int]  # tables that each pit may open
    roster: dict[str, dict[str, int]]
    shift_hours: int | None = None
    shifts: list[RosterShift] | None = None
    as_given_in_shifts: dict[str, InShifts] | None = None
    search_replications: int
    replications: int  # on fresh draws, from which come all the figures below
    as_given: RosterFigures[Figure]
    with_roster: RosterFigures[Figure]
    gain: RosterFigures[Figure]  # the paired difference
    turned_away: dict[str, PitTurnAways[Figure]]
    hours: list[RosterHour[Figure]]  # with the roster
    over_limit: list[RosterHour[Figure]]  # clearly so, although more tables could open
    out_of_reach: list[RosterHour[Figure]]  # over the limit with every table open
    cautions: list[str]
    meets_limit: bool
    as_given_meets_limit: bool  # no hour, and no pit as a whole, was clearly over it


def find_roster(question: StaffOptions, watcher: Watcher) -> tuple[Scenario, Staffing[Estimate]]:
    limit = float(option("max_turnaway", question.max_turnaway, _limit))
    scenario = _one_case(question, watcher)
    (case,) = scenario.cases
    pits = _staffed(case, as_list(question.table))
    most_tables = read_most(question.most, case, pits)
    rota, warnings = read_rota(question, case, pits, list(most_tables.values()))
    for warning in warnings:
        watcher.warn(warning)
    names = list(most_tables)
    most = np.array([most_tables[pit.name] * _is_open(case, pit) for pit in pits])
    if rota:
        most *= rota.hours_reached
    widest = with_roster(case, names, most)
    usual = usual_trials(most) + 2 * FRESH_TIMES
    prices = costs.SIMPY_FLOOR if case.codes else costs.CALENDAR
    # Spins are priced as other wagers, since a seed's roster depends on the size of the trials.
    prices = prices._replace(spin_s=prices.wager_s)
    has_grown = any(most_tables[pit.name] > pit.most_tables for pit in pits)
    each_s = costs.replication_seconds(widest if has_grown else case, prices, False)
    size = option("replications", question.replications, values.whole(2, MOST_CELLS // most.size))
    if size is None:
        size = min(int(BUDGET_S / each_s / usual), MOST_REPLICATIONS, MOST_CELLS // most.size)
        size = max(FEWEST_REPLICATIONS, size - size % 2)
    watched = min(size, WATCHED_REPLICATIONS) if case.codes else 0
    planned = size * (usual + (further_trials_for_shifts(most) if rota else 0)) + watched

    with Trials("the search for a roster", watcher, planned, question.workers) as trials:
        watcher.begin(0, planned)
        conducts = _conducts(trials, scenario, watched)
        of_search = Trust(widest, size, conducts)
        trusts_profit = of_search.of(Measure.EXPECTED_PROFIT).holds
        moved = case
        shares_guests = any(sum(c.pit.name in names for c in g.choices) > 1 for g in case.groups)
        for _ in range(MOST_SEARCHES):
            searched = moved
            play = partial(play_roster, trials, searched, names)
            search = RosterSearch(play, most, limit, size, shares_guests)
            if rota:
                shifts, need = search.shifts(rota, trusts_profit)
                counts, steps, times_ms = rota.by_hour(shifts), rota.tables(shifts), rota.times_ms
            else:
                counts = steps = search.roster(trusts_profit)
                times_ms = np.arange(most.shape[1]) * HOUR_MS
            roster = _spelt(case, names, steps, times_ms)
            moved = reweighted(scenario, roster)
            if weighs_alike(moved, searched):
                break
        written, fresh = with_roster(moved, names, steps, times_ms), search.new_draws(FRESH_TIMES)
        before, after = (play_roster(trials, each, names, None, fresh) for each in (case, written))

    as_given, rostered = (Trust(each, len(fresh), conducts) for each in (case, written))
    cautions = [*_cautions(of_search, as_given, rostered), *_above_most(pits, most_tables)]
    if rota:
        cautions += rota.shortfalls(shifts, need)
    if not weighs_alike(moved, case):
        unsettled = "" if weighs_alike(moved, searched) else ", but the search did not settle"
        cautions.append(
            "Pits share a pattern's weight by their seats, so this roster changes where guests go. "
            f"The figures allow for that{unsettled}. To fix the weights, name each pit."
        )
    times = [case.opening.time(hour * HOUR_MS, names_days(case)) for hour in range(most.shape[1])]
    hours: dict[tuple[int, int], RosterHour[Estimate]] = {}
    for pit, at in np.ndindex(most.shape):
        share = _share(after, pit, slice(at, at + 1))
        hours[pit, at] = {"table": names[pit], "time": times[at], "turned_away": share}
    over = {cell for cell, hour in hours.items() if hour["turned_away"].low > limit}
    is_hopeless = search.out_of_reach()
    hopeless = {c for c in hours if counts[c] == most[c] and (c in over or is_hopeless[c])}
    return scenario, Staffing(
        name=scenario.name,
        seed=scenario.seed,
        seed_text=str(scenario.seed),
        max_turnaway=limit,
        most=most_tables,
        roster=roster,
        shift_hours=rota.length_ms // HOUR_MS if rota else None,
        shifts=rota.listed(shifts) if rota else None,
        as_given_in_shifts={n: rota.as_given(at) for at, n in enumerate(names)} if rota else None,
        search_replications=size,
        replications=len(fresh),
        as_given=_figures(before, as_given),
        with_roster=_figures(after, rostered),
        gain=_differences(after, before, rostered, as_given),
        turned_away={
            name: {"as_given": _share(before, pit), "with_roster": _share(after, pit)}
            for pit, name in enumerate(names)
        },
        hours=list(hours.values()),
        over_limit=[hours[cell] for cell in sorted(over - hopeless)],
        out_of_reach=[hours[cell] for cell in sorted(hopeless)],
        cautions=cautions,
        meets_limit=not (over or hopeless),
        as_given_meets_limit=not _is_clearly_over(before, limit),
    )


def _limit(text: str) -> float:
    if not text.endswith("%") and text != "1" and values.ratio(text) > 1:
        raise ValueError(f"{text} is above 1; write it as {text}%")
    return float(stated_share(text))


def _one_case(question: StaffOptions, watcher: Watcher) -> Scenario:
    settings = given_settings(question.set) + option_settings(seed=question.seed)
    scenario = load_scenario(question.scenario, settings, question.allow_python)
    refuse_sweep(scenario, "a roster")
    for warning in scenario.warnings:
        watcher.warn(warning)
    if scenario.cases[0].duration_ms == UNLIMITED:
        raise ScenarioError("a roster goes by the hour, so the scenario needs a 'duration'")
    return scenario


def _staffed(case: Case, wanted: Sequence[str]) -> list[Pit]:
    named = {pit.name: pit for pit in case.pits}
    if wanted:
        chosen = [Node(name, Where(option_name("table"))).one_of(named, "table") for name in wanted]
        return [pit for pit in case.pits if any(pit is each for each in chosen)]
    return [pit for pit in case.pits if not pit.game.style.machine] or list(case.pits)


def _is_open(case: Case, pit: Pit) -> Flags:
    """Return whether the pit's own hours take in some of each hour of the roster."""
    is_open = np.zeros(roster_hours(case), bool)
    for opens_ms, closes_ms in pit.shifts:
        is_open[np.arange(opens_ms // HOUR_MS, -(-closes_ms // HOUR_MS)) % len(is_open)] = True
    return is_open


def _spelt(
    case: Case, names: Sequence[str], counts: Counts, times_ms: Counts
) -> dict[str, dict[str, int]]:
    """Return each pit's schedule, with every hour and any other time at which a count changes."""
    is_kept = (times_ms % HOUR_MS == 0) | np.diff(counts, prepend=0).any(axis=0)
    times = [case.opening.time(ms, names_days(case)) for ms in times_ms[is_kept].tolist()]
    rows = zip(names, counts[:, is_kept].tolist(), strict=True)
    return {name: dict(zip(times, row, strict=True)) for name, row in rows}


def _above_most(pits: Sequence[Pit], most: dict[str, int]) -> Iterator[str]:
    for pit in pits:
        if (today := max((count for *_, count in pit.open_spans()), default=0)) > most[pit.name]:
            yield (
                f"At {pit.name}, today's roster opens up to {today:,}, and {mention('most')} "
                f"allows {most[pit.name]:,}."
            )


def _conducts(trials: Trials, scenario: Scenario, replications: int) -> dict[str, Conduct]:
    """Play a few replications, since only play shows how a user's code stakes and admits."""
    (case,) = scenario.cases
    return conducts_in(trials.run(scenario, case, range(replications)), case) if case.codes else {}


def _cautions(of_search: Trust, as_given: Trust, rostered: Trust) -> Iterator[str]:
    def rare(measure: Measure, *trusts: Trust) -> str:
        doubted = (trust for trust in trusts if not trust.of(measure).holds)
        causes = (cause for trust in doubted for cause in trust.rare_outcomes(measure))
        return " and ".join(dict.fromkeys(causes))

    if causes := rare(Measure.EXPECTED_PROFIT, of_search):
        yield (
            f"The expected profit rests on {causes}, of which a trial shows too few. So the roster "
            "has the fewest tables that meet the limit, whatever more of them might earn."
        )
    if causes := rare(Measure.EXPECTED_PROFIT, as_given, rostered):
        yield f"No expected profit is given where it rests on {causes}."
    elif causes := rare(Measure.WIN, as_given, rostered):
        yield f"The profit that was seen has no interval where it rests on {causes}."


def _share(trial: RosterTrial, pit: int, hours: slice = slice(None)) -> Estimate:
    away, seekers = trial.turned_away[:, pit, hours], trial.seekers[:, pit, hours]
    return Ratio().add(away.sum(axis=1), seekers.sum(axis=1)).share(len(away))


def _is_clearly_over(trial: RosterTrial, limit: float) -> bool:
    """Return whether some hour is. A whole pit may show it where no one hour has the guests to."""
    _, pits, hours = trial.seekers.shape
    stretches = [slice(None), *(slice(at, at + 1) for at in range(hours))]
    return any(_share(trial, pit, each).low > limit for pit in range(pits) for each in stretches)


def _figures(trial: RosterTrial, trust: Trust) -> RosterFigures[Estimate]:
    of, days = trial.total, len(trial.totals)
    expected, seen = (Moments().add(of(name)).estimate for name in ("expected_profit", "profit"))
    return RosterFigures(
        expected_profit_cents=trust.of(Measure.EXPECTED_PROFIT).expected(expected),
        profit_cents=trust.of(Measure.WIN).seen(seen),
        table_hours=Moments().add(of("table_hours")).estimate,
        turned_away=Ratio().add(of("turned_away"), of("visits")).share(days),
        mean_wait_ms=Ratio().add(of("waited_ms"), of("sat")).estimate(days).not_below_zero(),
    )


def _differences(
    after: RosterTrial, before: RosterTrial, rostered: Trust, as_given: Trust
) -> RosterFigures[Estimate]:
    def of_sums(name: str) -> Estimate:
        gaps = Moments().add(after.total(name) - before.total(name))
        # Two sound means may still differ only on rare days, which the scenario does not show.
        return Estimate(gaps.mean) if gaps.dominance else gaps.estimate

    def of_ratios(top: str, bottom: str) -> Estimate:
        def linearised(trial: RosterTrial) -> Floats:
            """Return each replication's part in the ratio. Their mean is the ratio itself."""
            tops, bottoms = trial.total(top), trial.total(bottom)
            ratio = tops.sum() / max(bottoms.sum(), 1)
            return np.asarray(ratio + (tops - ratio * bottoms) / max(bottoms.mean(), 1e-9))

        return Moments().add(linearised(after) - linearised(before)).estimate

    expected, seen = (
        rostered.of(measure).beside(as_given.of(measure))
        for measure in (Measure.EXPECTED_PROFIT, Measure.WIN)
    )
    return RosterFigures(
        expected_profit_cents=expected.expected(of_sums("expected_profit")),
        profit_cents=seen.seen(of_sums("profit")),
        table_hours=of_sums("table_hours"),
        turned_away=of_ratios("turned_away", "visits"),
        mean_wait_ms=of_ratios("waited_ms", "sat"),
    )

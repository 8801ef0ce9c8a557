"""`casino check`: what was read, so that a misread file is seen at once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeVar

from casino.answers.answer import Answer, Parts
from casino.answers.case_rows import rows_of, table_of
from casino.batch.forecast import Forecast, forecast, size_warnings
from casino.batch.shards import plan_job, why_not_compiled
from casino.batch.watcher import Watcher
from casino.exact.mean_loss import mean_loss_a_round
from casino.exact.odds import short_fraction
from casino.options import ScenarioOptions
from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario.arrivals import expected_arrivals
from casino.scenario.flat_stakes import at_each_limit, edge_with_jackpot, mean_stakes
from casino.scenario.loading import given_settings, load_scenario
from casino.scenario.model import Case, Choice, Group, Pit, Scenario
from casino.scenario.playing import counts_cards
from casino.scenario.workload import workload
from casino.wording import roughly
from casino.wording.amounts import clock, counted, dollars, one_in, percent
from casino.wording.text_table import TextTable

MOST_PEAKS = MOST_STEPS = 3  # shown in a table
Edges = dict[str, Fraction | None]  # by bet


class GroupRow(NamedTuple):
    group: str
    at_start: int
    expected_arrivals: float
    peak_per_hour: float
    peak_times: tuple[str, ...]


class ReelsRow(NamedTuple):
    game: str
    strips: str
    stops: tuple[int, ...]


class ScheduleRow(NamedTuple):
    table: str
    key: str
    schedule: tuple[tuple[str, float], ...]  # from the opening, with money in dollars


class JackpotRow(NamedTuple):
    jackpot: str
    table: str
    bet: str
    chance: Fraction
    seed_cents: int
    contribution: Fraction


class BetRow(NamedTuple):
    group: str
    table: str
    game: str
    bet: str
    edge: Fraction | None  # None where the scenario does not settle it
    holds: str  # what the figure allows for, or why there is none


class LayoutRow(NamedTuple):
    group: str
    table: str
    rounds_per_hour: float
    loss_per_round: float  # in dollars, as is the next
    loss_per_hour: float
    holds: str  # what the figures take for granted


Row = TypeVar("Row", GroupRow, ReelsRow, ScheduleRow, JackpotRow, BetRow, LayoutRow)


def answer(question: ScenarioOptions, watcher: Watcher) -> Answer:
    scenario = load_scenario(question.scenario, given_settings(question.set), question.allow_python)
    job = forecast(scenario, *plan_job(scenario, 1, "auto", None))  # as `casino run` would play it
    warnings = [*scenario.warnings, *size_warnings(scenario, job, "auto")]
    for warning in warnings:
        watcher.warn(warning)
    if reason := why_not_compiled(scenario):
        watcher.note(
            f"{reason}. It was loaded but not tried, and the estimate leaves out what it does"
        )
    return Answer(_as_json(scenario, job) | {"warnings": warnings}, _parts(scenario, job))


def _as_json(scenario: Scenario, job: Forecast) -> dict[str, object]:
    return {
        "name": scenario.name,
        "cases": len(scenario.cases),
        "replications": scenario.replications,
        "groups": _listed(rows_of(scenario, _groups)),
        "reels": _listed(rows_of(scenario, _reels)),
        "schedules": [
            row | {"schedule": dict(each.schedule)}
            for rows in [rows_of(scenario, _schedules)]
            for each, row in zip(rows, _listed(rows), strict=True)
        ],
        "jackpots": [
            row | {key: str(row[key]) for key in ("chance", "contribution")}
            for row in _listed(rows_of(scenario, _jackpots))
        ],
        "bets": [
            bet | {"edge": None if bet["edge"] is None else str(bet["edge"])}
            for bet in _listed(rows_of(scenario, _bets))
        ],
        "layouts": _listed(rows_of(scenario, _layouts)),
        "by_case": [
            {
                "case": case.number,
                "settings": dict(case.settings),
                "estimated_wagers": round(workload(case).wagers),
            }
            for case in scenario.cases
        ],
        "estimate": {key: round(value) for key, value in job._asdict().items()}
        | {"seconds": round(job.seconds, 2)},
    }


def _listed(rows: Mapping[Row, list[int]]) -> list[dict[str, object]]:
    return [{**row._asdict(), "cases": cases} for row, cases in rows.items()]


def _parts(scenario: Scenario, job: Forecast) -> Parts:
    cases = [[str(c.number), c.label, roughly.count(workload(c).wagers)] for c in scenario.cases]
    size = f"{counted(len(cases), 'case')}, {counted(scenario.replications, 'replication')}"
    group_headers = ["Group", "At the start", "Expected arrivals", "Peak rate", "Peak time"]
    reel_headers = ["Game", "Strips", "Stops on each reel"]
    schedule_headers = ["Table", "Key", "Schedule"]
    jackpot_headers = ["Jackpot", "Table", "Bet", "Chance", "Seed", "Contribution"]
    bet_headers = ["Group", "Table", "Game", "Bet", "House edge", "exactly", ""]
    layout_headers = ["Group", "Table", "Rounds an hour", "Expected loss a round", "an hour", ""]
    return [
        f"{scenario.name} is valid: {size}.",
        TextTable(["Case", "Settings", "Wagers a replication (estimate)"], cases, labels=2)
        if len(cases) > 1
        else "",
        table_of(scenario, rows_of(scenario, _groups), group_headers, _group_cells, labels=1),
        table_of(scenario, rows_of(scenario, _reels), reel_headers, _reel_cells, labels=3),
        table_of(scenario, rows_of(scenario, _schedules), schedule_headers, _steps, labels=3),
        table_of(scenario, rows_of(scenario, _jackpots), jackpot_headers, _jackpot_cells, labels=3),
        table_of(scenario, rows_of(scenario, _bets), bet_headers, _bet_cells, labels=4),
        table_of(scenario, rows_of(scenario, _layouts), layout_headers, _layout_cells, labels=2),
        f"Estimate: {roughly.count(job.wagers)} wagers in all, a log of "
        f"{roughly.size(job.log_bytes)} in a run folder of {roughly.size(job.total_bytes)}, and "
        f"{roughly.time(job.seconds)} of play on {counted(job.workers, 'core')}.",
    ]


def _groups(case: Case) -> Iterator[GroupRow]:
    for group in case.groups:
        expected = round(float(expected_arrivals(group.arrivals, case.duration_ms)), 6)
        yield GroupRow(group.name, group.count, expected, *_peak(case, group))


def _peak(case: Case, group: Group) -> tuple[float, tuple[str, ...]]:
    """The highest rate while the floor is open, and the times of day at which it holds."""
    if not group.arrivals:
        return 0, ()
    period_ms = group.arrivals.period_ms
    day = list(group.arrivals.spans(min(case.duration_ms, period_ms)))
    peak = max((rate for _, _, rate in day), default=0)
    spans: list[list[int]] = []
    for start, end in ((start, end) for start, end, rate in day if rate and rate == peak):
        if spans and spans[-1][1] == start:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    if len(spans) > 1 and spans[-1][1] - spans[0][0] == period_ms < case.duration_ms:
        _, spans[-1][1] = spans.pop(0)  # it goes on into the next day
    times = (
        f"{case.opening.time(start, period_ms > DAY_MS)}-{clock(case.opening.clock_ms + end)}"
        for start, end in spans
    )
    return float(peak * HOUR_MS), ("all day",) if spans == [[0, DAY_MS]] else tuple(times)


def _group_cells(row: GroupRow) -> list[str]:
    if not row.peak_per_hour:
        return [row.group, f"{row.at_start:,}", "0", "", ""]
    times = ", ".join(row.peak_times[:MOST_PEAKS]) + ", ..." * (len(row.peak_times) > MOST_PEAKS)
    rate = f"{_figure(row.peak_per_hour)}/h"
    return [row.group, f"{row.at_start:,}", _figure(row.expected_arrivals), rate, times]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def _reels(case: Case) -> Iterator[ReelsRow]:
    for name, game in case.games.items():
        for part, strips in game.strip_sets.items():
            yield ReelsRow(name, part, tuple(map(len, strips)))


def _reel_cells(row: ReelsRow) -> list[str]:
    return [row.game, row.strips, ", ".join(map(str, row.stops))]


def _schedules(case: Case) -> Iterator[ScheduleRow]:
    for pit in case.pits:
        keyed = {"count": pit.counts, "min_bet": pit.min_bets, "max_bet": pit.max_bets}
        for key, schedule in (entry for entry in keyed.items() if not entry[1].is_steady):
            steps = (
                (
                    case.opening.time(ms, schedule.period_ms > DAY_MS),
                    n if key == "count" else n / 100,
                )
                for ms, n in schedule.steps
            )
            yield ScheduleRow(pit.name, key, tuple(steps))


def _steps(row: ScheduleRow) -> list[str]:
    def shown(value: float) -> str:
        return f"{value:,}" if row.key == "count" else dollars(100 * value)

    steps, values = row.schedule, [value for _, value in row.schedule]
    text = ", ".join(f"{time} {shown(value)}" for time, value in steps[:MOST_STEPS])
    if len(steps) > MOST_STEPS:
        text += f", ... ({len(steps)} steps, from {shown(min(values))} to {shown(max(values))})"
    return [row.table, row.key, text]


def _jackpots(case: Case) -> Iterator[JackpotRow]:
    for choice in (choice for group in case.groups for choice in group.choices):
        if jackpot := choice.pit.jackpot:
            for bet, _ in choice.bets:
                yield JackpotRow(
                    jackpot.name, choice.pit.name, "any" if jackpot.chance else bet.name,
                    jackpot.chance_on(choice.pit.game, bet), jackpot.seed, jackpot.contribution,
                )  # fmt: skip


def _jackpot_cells(row: JackpotRow) -> list[str]:
    return [*row[:3], one_in(row.chance), dollars(row.seed_cents), percent(row.contribution)]


def _bets(case: Case) -> Iterator[BetRow]:
    for group in case.groups:
        for choice in group.choices:
            edges, holds = _edges_for(case, group, choice)
            for bet, edge in _by_family(choice, edges).items():
                yield BetRow(group.name, choice.pit.name, choice.pit.game.name, bet, edge, holds)


def _edges_for(case: Case, group: Group, choice: Choice) -> tuple[Edges, str]:
    """The house's edge on each bet as this group plays it, and what the reader should know."""
    bets = [bet for bet, _ in choice.bets]
    if counts_cards(choice):
        return {bet.name: None for bet in bets}, "depends on the count"
    holds = ["simulated"] if choice.pit.game.return_error else []
    if not choice.pit.jackpot:
        return {bet.name: bet.edge for bet in bets}, ", ".join(holds)
    stakes = [mean_stakes(group, each) for each in at_each_limit(choice, case.duration_ms)]
    steady = stakes[0] if all(each == stakes[0] for each in stakes) else {}
    edges = {bet.name: edge_with_jackpot(choice, bet, steady.get(bet.name)) for bet in bets}
    if None in edges.values():
        return edges, "depends on the stakes, with the jackpot"
    return edges, ", ".join([*holds, "in the long run, with the jackpot"])


def _by_family(choice: Choice, edges: Edges) -> Edges:
    """One edge for a family whose members all have it, and that of the whole mix."""
    shown: Edges = {}
    for family in dict.fromkeys(bet.family for bet, _ in choice.bets):
        members = {bet.name: edges[bet.name] for bet, _ in choice.bets if bet.family == family}
        is_whole = (
            len(members) == len(choice.pit.game.families[family])
            and len(set(members.values())) == 1
        )
        shown |= {family: next(iter(members.values()))} if is_whole else members
    if len(shown) > 1 and not choice.layout and None not in edges.values():
        parts = ((edges[bet.name] or 0) * share for bet, share in choice.bets)
        shown["(their mix)"] = sum(parts, Fraction())
    return shown


def _bet_cells(row: BetRow) -> list[str]:
    if row.edge is None:
        return [*row[:4], "", "", row.holds]
    exactly = "" if "simulated" in row.holds else short_fraction(row.edge)
    return [*row[:4], percent(row.edge, 3), exactly, row.holds]


def _layouts(case: Case) -> Iterator[LayoutRow]:
    """For flat bettors who never run short, at the table's quickest and slowest pace."""
    for group in case.groups:
        for choice in group.choices:
            # A count moves the edge, and what a jackpot pays a player depends on the others.
            if len(choice.layouts) != 1 or counts_cards(choice) or choice.pit.jackpot:
                continue
            paces = choice.pit.paces.values()
            for holds, cents in _losses(case, group, choice).items():
                for pace_ms in dict.fromkeys([min(paces), max(paces)]):
                    rounds = HOUR_MS / pace_ms
                    figures = rounds, round(cents / 100, 8), round(cents / 100 * rounds, 8)
                    yield LayoutRow(group.name, choice.pit.name, *figures, holds)


def _losses(case: Case, group: Group, choice: Choice) -> dict[str, float]:
    """The mean loss a round, by what it takes for granted. Limits that change may give several."""
    game, holds = choice.pit.game, []
    if not choice.manner.base.is_fixed:
        holds.append("the mean over their stakes")
    if game.odds_proviso:
        holds.append(game.odds_proviso)
    steady = list(at_each_limit(choice, case.duration_ms))
    losses = [mean_loss_a_round(group, each) for each in steady]
    found = {}
    for each, loss in zip(steady, losses, strict=True):
        if loss is not None:
            limits = [_limits_in_words(each.pit, choice.pit)] if len(set(losses)) > 1 else []
            found[", ".join(holds + limits)] = loss
    return found


def _limits_in_words(steady: Pit, pit: Pit) -> str:
    limits = []
    if not pit.min_bets.is_steady:
        limits.append(f"the minimum is {dollars(steady.min_bet)}")
    if not pit.max_bets.is_steady:
        limits.append(f"the maximum is {dollars(steady.max_bet)}")
    return f"while {' and '.join(limits)}"


def _layout_cells(row: LayoutRow) -> list[str]:
    each = f"{'-' * (row.loss_per_round < 0)}${abs(row.loss_per_round):,.4f}"
    hourly = dollars(100 * row.loss_per_hour)
    return [row.group, row.table, _figure(row.rounds_per_hour), each, hourly, row.holds]

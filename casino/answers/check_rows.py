"""The rows of `casino check`. Each lists the cases of the sweep that have it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TypedDict, TypeVar

from casino.exact.mean_loss import mean_loss_a_round
from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario.flat_stakes import (
    at_each_limit,
    edge_with_jackpot,
    has_known_cost,
    mean_stakes,
)
from casino.scenario.group_model import Choice, Group
from casino.scenario.model import Case, Scenario
from casino.scenario.pit_model import Pit
from casino.scenario.playing import counts_cards
from casino.scenario.schedules import expected_arrivals
from casino.wording.amounts import clock, dollars

Edges = dict[str, Fraction | None]  # by bet


class GroupRow(TypedDict):
    group: str
    at_start: int
    expected_arrivals: float
    peak_per_hour: float
    peak_times: list[str]
    cases: list[int]


class ReelsRow(TypedDict):
    game: str
    strips: str
    stops: list[int]
    cases: list[int]


class ScheduleRow(TypedDict):
    table: str
    key: str
    schedule: dict[str, float]  # from the opening, with money in dollars
    cases: list[int]


class JackpotRow(TypedDict):
    jackpot: str
    table: str
    bet: str
    chance: str | None  # a fraction, as is the contribution
    must_hit_by_cents: int | None  # in place of a chance
    seed_cents: int
    contribution: str
    cases: list[int]


class BetRow(TypedDict):
    group: str
    table: str
    game: str
    bet: str
    edge: str | None  # a fraction, or None where the scenario does not settle it
    holds: str  # what the figure allows for, or why there is none
    cases: list[int]


class LayoutRow(TypedDict):
    group: str
    table: str
    seats_taken: int | None  # at which the pace holds, or None if there is only one pace
    rounds_per_hour: float
    loss_per_round: float  # in dollars, as is the next
    loss_per_hour: float
    holds: str  # what the figures take for granted
    cases: list[int]


Row = TypeVar("Row", GroupRow, ReelsRow, ScheduleRow, JackpotRow, BetRow, LayoutRow)


def merged(scenario: Scenario, rows_of: Callable[[Case], Iterator[Row]]) -> list[Row]:
    """Return each distinct row once, having filled in its `cases`, which `rows_of` leaves empty."""
    rows: dict[str, Row] = {}
    for case in scenario.cases:
        for key, row in {repr(row): row for row in rows_of(case)}.items():
            rows.setdefault(key, row)["cases"].append(case.number)
    return list(rows.values())


def groups(case: Case) -> Iterator[GroupRow]:
    for group in case.groups:
        rate, times = _peak(case, group)
        yield GroupRow(
            group=group.name,
            at_start=group.count,
            expected_arrivals=round(float(expected_arrivals(group.arrivals, case.duration_ms)), 6),
            peak_per_hour=rate,
            peak_times=times,
            cases=[],
        )


def _peak(case: Case, group: Group) -> tuple[float, list[str]]:
    """Return the highest rate while the floor is open, and the times of day at which it holds."""
    if not group.arrivals:
        return 0, []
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
    return float(peak * HOUR_MS), ["all day"] if spans == [[0, DAY_MS]] else list(times)


def reels(case: Case) -> Iterator[ReelsRow]:
    for name, game in case.games.items():
        for part, strips in game.strip_sets.items():
            yield ReelsRow(game=name, strips=part, stops=list(map(len, strips)), cases=[])


def schedules(case: Case) -> Iterator[ScheduleRow]:
    for pit in case.pits:
        keyed = {"count": pit.counts, "min_bet": pit.min_bets, "max_bet": pit.max_bets}
        for key, schedule in keyed.items():
            if not schedule.is_steady:
                names_days = schedule.period_ms > DAY_MS
                steps = {
                    case.opening.time(ms, names_days): value if key == "count" else value / 100
                    for ms, value in schedule.steps
                }
                yield ScheduleRow(table=pit.name, key=key, schedule=steps, cases=[])


def jackpots(case: Case) -> Iterator[JackpotRow]:
    for choice in (choice for group in case.groups for choice in group.choices):
        if jackpot := choice.pit.jackpot:
            for bet, _ in choice.bets:
                chance = jackpot.chance_on(choice.pit.game, bet)
                yield JackpotRow(
                    jackpot=jackpot.name,
                    table=choice.pit.name,
                    bet=bet.name if jackpot.by_top_award else "any",
                    chance=None if jackpot.must_hit_by else str(chance),
                    must_hit_by_cents=jackpot.must_hit_by,
                    seed_cents=jackpot.seed,
                    contribution=str(jackpot.contribution),
                    cases=[],
                )


def bets(case: Case) -> Iterator[BetRow]:
    for group in case.groups:
        for choice in group.choices:
            edges, holds = _edges_for(case, group, choice)
            for bet, edge in _by_family(choice, edges).items():
                yield BetRow(
                    group=group.name,
                    table=choice.pit.name,
                    game=choice.pit.game.name,
                    bet=bet,
                    edge=None if edge is None else str(edge),
                    holds=holds,
                    cases=[],
                )


def _edges_for(case: Case, group: Group, choice: Choice) -> tuple[Edges, str]:
    """Return the edge on each bet as this group plays it, and what the reader should know."""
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
    if not has_known_cost(case, choice.pit.jackpot):
        return dict.fromkeys(edges), "depends on all the stakes that feed the jackpot"
    if choice.pit.jackpot.must_hit_by:
        holds.append("approximate")
    return edges, ", ".join([*holds, "in the long run, with the jackpot"])


def _by_family(choice: Choice, edges: Edges) -> Edges:
    """Merge each family of bets whose members share one edge, and add the edge of the mix."""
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


def layouts(case: Case) -> Iterator[LayoutRow]:
    """Yield the losses of flat bettors who never run short, at the quickest and slowest pace."""
    for group in case.groups:
        for choice in group.choices:
            # A count moves the edge, and what a jackpot pays a player depends on the others.
            if len(choice.layouts) != 1 or counts_cards(choice) or choice.pit.jackpot:
                continue
            for holds, cents in _losses(case, group, choice).items():
                for seats_taken, pace_ms in _extreme_paces(choice.pit):
                    rounds = HOUR_MS / pace_ms
                    yield LayoutRow(
                        group=group.name,
                        table=choice.pit.name,
                        seats_taken=seats_taken,
                        rounds_per_hour=rounds,
                        loss_per_round=round(cents / 100, 8),
                        loss_per_hour=round(cents / 100 * rounds, 8),
                        holds=holds,
                        cases=[],
                    )


def _extreme_paces(pit: Pit) -> list[tuple[int | None, int]]:
    """Return the quickest and slowest time of a round, each after the seats taken that give it."""
    paces = sorted(pit.paces.items())
    paces = [(taken, ms) for taken, ms in paces if taken <= pit.seats] or paces[:1]
    quickest, slowest = (pick(paces, key=lambda pace: pace[1]) for pick in (min, max))
    return [(None, quickest[1])] if quickest == slowest else [quickest, slowest]


def _losses(case: Case, group: Group, choice: Choice) -> dict[str, float]:
    """Return the mean loss a round, by what it assumes. Limits that change may give several."""
    game, holds = choice.pit.game, []
    if not choice.policy.base.is_fixed:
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

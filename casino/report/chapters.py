"""The report's chapters. Each is a function of the facts that gives None where it does not apply.

To add a chapter, write such a function and put it in CHAPTERS.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.pits import occupancy_by_hour, pit_figures
from casino.analysis.queues import found_closed_by_group, waits_by_hour
from casino.analysis.rounds import Day
from casino.analysis.summary import Summary
from casino.reading.values import HOUR_MS
from casino.report import answers, panels, players_side
from casino.report.charts import Chart
from casino.report.facts import Facts
from casino.report.phrases import ranged, share
from casino.scenario.model import Case
from casino.wording.amounts import counted, dollars, duration
from casino.wording.text_table import TextTable

Captioned = tuple[str, TextTable]
DAYS_FOR_A_HISTOGRAM, HISTOGRAM_BINS = 10, 40
# With fewer replications than this, a band shows how few they are, and nothing of the floor.
DAYS_FOR_A_BAND = 5
MOST_STEPS, SWINGS_SHOWN = 48, 6


@dataclass(frozen=True)
class Chapter:
    title: str
    text: str
    charts: Sequence[Chart] = ()
    tables: Sequence[Captioned] = ()


def _title(facts: Facts, case: Case) -> str:
    return f"{case.number}: {case.label}" if case.label else facts.run.scenario.name


def _round_title(facts: Facts, day: Day) -> str:
    rounds = counted(day.last_round(), "round")
    return (
        rounds
        if all(path.endswith(".rounds") for path in day.case.settings)
        else _title(facts, day.case)
    )


def _each_case(facts: Facts, table: Callable[[Summary], TextTable | None]) -> list[Captioned]:
    return [(s.case.title, made) for s in facts.shown if (made := table(s))]


def _days_by_round(facts: Facts) -> list[Day]:
    """With arrivals, everyone's round 10 is at a different time, so the clock says more."""
    return [day for day in facts.days if not day.case.has_arrivals]


def _logged_note(facts: Facts) -> str:
    return f"This is replication {facts.days[0].replication} alone, not a mean."


def comparison(facts: Facts) -> Chapter | None:
    if len(facts.summaries) < 2:
        return None
    base, tables = facts.summaries[0], [("", answers.cases_table(facts.summaries))]
    for case in (summary.case for summary in facts.shown[1:] if summary.replications > 1):
        differences = facts.differences(base.case.number)
        table = answers.comparison_table(differences, case.number, facts.period)
        tables.append((f"{case.title}, against case {base.case.number}", table))
    pairing = (
        "The cases share their random draws, so differences are paired by replication."
        if facts.run.scenario.paired
        else "The cases have independent random draws."
    )
    expected = f" {answers.EXPECTED_PROFIT}"
    return Chapter("Which case is best for the house", pairing + expected, tables=tables)


def games(facts: Facts) -> Chapter | None:
    drawn = [panels.win_by_game(_title(facts, s.case), s) for s in facts.shown if s.total.handle]
    lines, jackpots = "", " It allows for the jackpots." * any(s.case.jackpots for s in facts.shown)
    if facts.shown[0].replications > 1:
        lines = " Thin lines show 95% intervals."
    elif any(summary.total.luck_sd > 0 for summary in facts.shown):
        lines = " Thin lines show one standard deviation of luck each way."
    return Chapter(
        "Actual against theoretical win",
        f"The theoretical (expected) win is each bet as first placed, times its edge."
        f"{jackpots}{lines}",
        [Chart("win_by_game", "Win by game", drawn)],
        _each_case(facts, answers.games_table),
    )


def customers(facts: Facts) -> Chapter | None:
    drawn = [
        panels.customers(_round_title(facts, d), d, facts.curves(d)) for d in _days_by_round(facts)
    ]
    if not drawn:
        return None
    text = (
        "Each line is all the money of one group. A sharp rise is one player's large win; a flat "
        f"line means that everyone in the group has stopped. {_logged_note(facts)}"
    )
    return Chapter("Customers POV", text, [Chart("customers_pov", "Customers POV", drawn)])


def house_earnings(facts: Facts) -> Chapter | None:
    if not facts.days:
        return None
    by_round = _days_by_round(facts)
    drawn = [
        panels.house(_round_title(facts, day), facts.curves(day).house)
        if day in by_round
        else panels.house(_title(facts, day.case), day.house_by_time(), by_time=True)
        for day in facts.days
    ]
    text = f"What the players have lost so far, before costs and tax. {_logged_note(facts)}"
    return Chapter("House earnings", text, [Chart("house_earnings", "House earnings", drawn)])


def swings(facts: Facts) -> Chapter | None:
    headers = ["Player", "Table", "Bet", "Outcome", "Time", "Round", "Stake", "House win"]
    tables = []
    for day in facts.days:
        rows = [
            [
                f"{s.player} ({s.group})",
                s.table,
                s.bet,
                s.outcome[:24] + "\u2026" * (len(s.outcome) > 24),
                duration(s.time_ms),
                f"{s.round:,}",
                dollars(s.stake_cents),
                dollars(s.win_cents),
            ]
            for s in day.swings(max(3, SWINGS_SHOWN // len(facts.days)))
        ]
        tables += [(day.case.title, TextTable(headers, rows, labels=4))] * bool(rows)
    if not tables:
        return None
    text = f"The wagers that moved the most money, and who placed them. {_logged_note(facts)}"
    return Chapter("The largest swings", text, tables=tables)


def win_rate(facts: Facts) -> Chapter | None:
    if not (days := _days_by_round(facts)):
        return None
    day = max(days, key=Day.last_round)
    title = _round_title(facts, day)
    drawn = [
        panels.win_rate(f"Win rate, {title}", day, facts.curves(day)),
        panels.still_in(f"Players, {title}", day),
    ]
    text = (
        "The house earns only from players who are still in, so its rate fades as they stop. "
        f"{_logged_note(facts)}"
    )
    return Chapter("Win rate by round", text, [Chart("win_rate", "Win rate by round", drawn)])


def daily_results(facts: Facts) -> Chapter | None:
    if facts.shown[0].replications < 2:
        return None
    drawn, is_trimmed, period = [], False, facts.period
    for summary in (s for s in facts.shown if s.replications >= DAYS_FOR_A_HISTOGRAM):
        low, high = (summary.win_quantiles[level].value for level in (0.01, 0.99))
        bins = min(HISTOGRAM_BINS, max(8, int(summary.replications**0.5)))
        edges = (
            np.linspace(low, high, bins + 1) if high > low else np.linspace(low - 100, low + 100, 4)
        )
        wins = facts.run.column("runs", "win_cents", summary.case.number)
        counts = np.sum([np.histogram(block, edges)[0] for block in wins], axis=0)
        is_trimmed |= counts.sum() < summary.replications
        shares = counts / summary.replications
        drawn.append(panels.daily_wins(_title(facts, summary.case), summary, shares, edges))
    text = f"The reserve covers the worst moment of each {period.noun}, not only its end."
    if is_trimmed:
        text += " The figure leaves out up to 1% at each end; the table has the extremes."
    chart = Chart("daily_results", f"Results by {period.noun}", drawn)
    return Chapter(
        f"{chart.title}, and the reserve", text, [chart], _each_case(facts, answers.risk_table)
    )


def _endings(facts: Facts, summary: Summary) -> dict[str, Counter[str]]:
    """By group, with the two kinds of turn-away apart if the run tells them apart."""
    by_group = {group: ends.copy() for group, ends in summary.endings.items()}
    if summary.queues and summary.queues.found_closed:
        closed = found_closed_by_group(facts.run, summary.case.number)
        for group, ends in by_group.items():
            full = ends.pop("no_seat", 0) - closed[group]
            ends += Counter({"game full": full, "game closed": closed[group]})
    return by_group


def endings(facts: Facts) -> Chapter | None:
    visited = [summary for summary in facts.shown if any(summary.endings.values())]
    if not visited:
        return None
    drawn = [panels.endings(_title(facts, s.case), _endings(facts, s)) for s in visited]
    visits = sum(summary.visits for summary in visited)
    return Chapter(
        "How visits ended",
        f"Of {counted(visits, 'visit')} in all.",
        [Chart("endings", "How visits ended", drawn)],
    )


def seats(facts: Facts) -> Chapter | None:
    has_bands = facts.shown[0].replications >= DAYS_FOR_A_BAND

    def as_drawn(estimates: list[Estimate]) -> list[Estimate]:
        return estimates if has_bands else [Estimate(each.value) for each in estimates]

    occupancy, waits = [], []
    for case in (summary.case for summary in facts.shown if summary.queues):
        ended = max(int(block.max()) for block in facts.run.column("runs", "ended_ms", case.number))
        hours = max(1, -(-min(case.duration_ms, ended) // HOUR_MS))
        step, title = -(-hours // MOST_STEPS), _title(facts, case)
        by_pit = occupancy_by_hour(facts.run, case.number, hours, step)
        taken = {pit: as_drawn(estimates) for pit, estimates in by_pit.items()}
        occupancy.append(panels.by_hour(title, "Share of seats taken", case, step, taken))
        waited = as_drawn(waits_by_hour(facts.run, case.number, hours, step))
        if any(wait.value > 0 for wait in waited):
            waits.append(
                panels.by_hour(
                    title, "Mean wait for a seat (min)", case, step, {"": waited}, 60_000
                )
            )
    if not occupancy:
        return None
    return Chapter(
        "Occupancy and waits by hour",
        "Waits are those of players who got a seat, by the hour in which they came."
        + " Bands are 95% intervals; an hour that was always full or empty has none." * has_bands,
        [
            Chart("occupancy", "Occupancy by hour", occupancy),
            Chart("waits", "Waits by hour", waits),
        ],
        _each_case(facts, answers.queue_table),
    )


def tables(facts: Facts) -> Chapter | None:
    def table(summary: Summary) -> TextTable | None:
        if not (summary.queues or answers.has_costs(summary.case)):
            return None
        rows = [
            [
                name,
                ranged(of["occupancy"].without_bound(), share),
                dollars(of["drop_cents"].value),
                ranged(of["hold"], share),
                ranged(of["profit_cents"]),
            ]
            for name, of in pit_figures(facts.run, summary.case.number).items()
        ]
        return TextTable(["Tables", "Occupancy", "Drop", "Hold", "Profit"], rows)

    text = (
        f"Means {facts.period.each}. Drop is the chips bought. Hold is win over drop at tables, "
        "and over coin-in at slots."
    )
    return Chapter("Tables", text, tables=made) if (made := _each_case(facts, table)) else None


def players(facts: Facts) -> Chapter | None:
    made = [
        *_each_case(facts, lambda s: players_side.results_table(facts.groups(s.case.number))),
        *_each_case(facts, lambda s: players_side.bankrolls_table(facts.groups(s.case.number))),
    ]
    return Chapter("The players' side", players_side.GLOSS, tables=made) if made else None


def counters(facts: Facts) -> Chapter | None:
    text = (
        "These figures are from the counter's side. After the rounds in the last column, the "
        "expected gain equals one standard deviation, so the counter is ahead five times in six."
    )
    made = _each_case(facts, answers.counters_table)
    return Chapter("Card counters", text, tables=made) if made else None


CHAPTERS: tuple[Callable[[Facts], Chapter | None], ...] = (
    comparison,
    games,
    players,
    counters,
    customers,
    house_earnings,
    swings,
    win_rate,
    daily_results,
    endings,
    seats,
    tables,
)

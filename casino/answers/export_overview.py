"""The sheets of an export that are for people to read: by case, by pit and by hour."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan

from casino.analysis.estimates import Estimate
from casino.analysis.pits import HOURS_A_WEEK, pit_figures, pit_hours
from casino.analysis.summary import Summary
from casino.answers.summary.facts import Facts
from casino.core.money import UNLIMITED
from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.wording.amounts import exact_clock, weekday
from casino.wording.worksheet import Cell, Count, Dollars, RoundedPercent, Worksheet

PROFIT = ("Expected profit ($)", "95% interval from ($)", "95% interval to ($)")
EARNINGS = (*PROFIT, "Expected win ($)", "Costs and tax ($)", "Handle ($)")
Row = list[Cell]


def overview(facts: Facts) -> Worksheet:
    headers = [
        *("Case", "Name", "Period", "Opens", "Closes", *EARNINGS),
        *("Mean profit seen ($)", "Median profit ($)", "Turned away", "House went broke"),
        *("Periods played", "Cautions"),
    ]
    return Worksheet("overview", headers, [_of_case(facts.run, each) for each in facts.summaries])


def by_pit(facts: Facts) -> Worksheet:
    headers = ["Case", "Name", "Period", "Pit", "Game", *EARNINGS, "Seats taken"]
    rows = [row for summary in facts.summaries for row in _of_pits(facts.run, summary)]
    return Worksheet("by_pit", headers, rows)


def by_hour(facts: Facts) -> Worksheet:
    """Return each pit's open hours of the week, in the cases that have a duration."""
    headers = ["Case", "Name", "Pit", "Weekday", "Hour from", *PROFIT, "Seats taken"]
    cases = [each.case for each in facts.summaries if has_clock(each.case)]
    return Worksheet("by_hour", headers, [row for c in cases for row in _of_hours(facts.run, c)])


def has_clock(case: Case) -> bool:
    return case.duration_ms != UNLIMITED


def _of_case(run: Run, summary: Summary) -> Row:
    case, total = summary.case, summary.total
    times = ["", ""]
    if has_clock(case):
        with_day = case.opening.day is not None or case.duration_ms > DAY_MS
        times = [case.opening.time(ms, with_day) for ms in (0, case.duration_ms)]
    return [
        *_named(run, case),
        summary.period.noun,
        *times,
        *_earnings(summary.expected_profit, total.expected, total.handle),
        _dollars(summary.profit.value),
        _dollars(summary.median_profit.value),
        RoundedPercent(summary.queues.turned_away.value if summary.queues else nan),
        RoundedPercent(summary.house_broke.value),
        Count(summary.replications),
        " ".join(summary.cautions),
    ]


def _of_pits(run: Run, summary: Summary) -> Iterator[Row]:
    case, figures = summary.case, pit_figures(run, summary.case.number)
    for pit in case.pits:
        own = figures[pit.name]
        profit, win = own["expected_profit_cents"], own["expected_win_cents"]
        yield [
            *_named(run, case),
            *(summary.period.noun, pit.name, pit.game.name),
            *_earnings(profit, win, own["handle_cents"].value),
            RoundedPercent(own["occupancy"].value),
        ]


def _of_hours(run: Run, case: Case) -> Iterator[Row]:
    named = _named(run, case)
    for pit, hours in pit_hours(run, case, len(case.pits) * HOURS_A_WEEK).items():
        for hour, figures in enumerate(hours):
            if figures:
                begins = case.opening.week_ms + hour * HOUR_MS
                yield [
                    *named,
                    *(pit, weekday(begins), exact_clock(begins)),
                    *map(_dollars, figures.expected_profit),
                    RoundedPercent(figures.occupancy.value),
                ]


def _named(run: Run, case: Case) -> Row:
    return [case.number, case.label or run.scenario.name]


def _earnings(profit: Estimate, win: Estimate, handle: float) -> Row:
    """Return the cells under `EARNINGS`."""
    return [*map(_dollars, (*profit, win.value, win.value - profit.value, handle))]


def _dollars(cents: float) -> Dollars:
    return Dollars(round(cents / 100, 2) + 0)  # adding 0 takes the sign off a zero

"""The sheets of an export that are for people to read: by case, by pit and by hour."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import nan

from casino.analysis.estimates import Estimate
from casino.analysis.pits import pit_figures, pit_hours
from casino.analysis.summary import Summary
from casino.answers.summary import side_by_side, standing, sweep_headline
from casino.answers.summary.facts import Facts
from casino.answers.summary.reactions import assumption_alone, never_react
from casino.core.money import UNLIMITED
from casino.reading.values import DAY_MS, HOUR_MS, HOURS_A_WEEK
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.wording.amounts import exact_clock, weekday
from casino.wording.worksheet import Cell, Count, Dollars, RoundedPercent, Worksheet

PROFIT = ("Expected profit ($)", "95% interval from ($)", "95% interval to ($)")
Row = dict[str, Cell]  # by header


def overview(facts: Facts) -> Worksheet:
    """Return a row for each case and, if there are several, the verdict on them."""
    best = {summary.case.number for summary in sweep_headline.winners(facts)}
    gains = _gains(facts)
    rows = [_of_case(facts, each, each.case.number in best, gains) for each in facts.summaries]
    sheet = Worksheet.of("overview", rows)
    if not facts.is_sweep:
        return sheet
    verdict = [sweep_headline.for_the_house(facts), assumption_alone(never_react(facts))]
    return sheet._replace(remarks=list(filter(None, verdict)))


def by_pit(facts: Facts) -> Worksheet:
    rows = [row for summary in facts.summaries for row in _of_pits(facts.run, summary)]
    return Worksheet.of("by_pit", rows)


def by_hour(facts: Facts) -> Worksheet:
    """Return each pit's open hours of the week, in the cases that have a duration."""
    cases = [each.case for each in facts.summaries if has_clock(each.case)]
    # The headers are not taken from the rows, since no pit need ever be open.
    headers = [*_named(facts.run, cases[0]), "Pit", "Weekday", "Hour from", *PROFIT, "Seats taken"]
    return Worksheet("by_hour", headers, [row for c in cases for row in _of_hours(facts.run, c)])


def has_clock(case: Case) -> bool:
    return case.duration_ms != UNLIMITED


def _gains(facts: Facts) -> dict[int, Estimate]:
    """Return each case's expected profit less that of the first that assumes the same.

    There are none unless the cases are choices that the run can weigh by their expected profit.
    """
    if decision := facts.decision:
        return {
            summary.case.number: gain
            for outlook in facts.outlooks
            for summary, gain in zip(outlook.summaries, decision.gains(outlook, 0), strict=True)
        }
    if not (facts.is_sweep and facts.is_ranked and facts.ranked_by == "expected_profit"):
        return {}
    first = facts.summaries[0].case.number
    return {first: Estimate(0, 0, 0)} | {
        each.case: each.estimate
        for each in facts.differences(first)
        if each.measure == "expected_profit" and not each.rests_on_rare_outcomes
    }


def _of_case(facts: Facts, summary: Summary, is_best: bool, gains: dict[int, Estimate]) -> Row:
    case, total, queues = summary.case, summary.total, summary.queues
    row = _named(facts.run, case)
    cautions = [*facts.common_cautions, *facts.cases[case.number].own_cautions]
    if facts.is_sweep:
        row["Verdict"] = "clearly best" if is_best else ""
        if not standing.is_sound(summary):
            row["Verdict"] = "no sound choice"
            cautions.insert(0, standing.flaws(summary))
    row["Period"] = summary.period.noun
    row |= _in_dollars(PROFIT, summary.expected_profit)
    if gains:
        base = facts.decision.names[0] if facts.decision else facts.summaries[0].case.label
        headers = f'Gain over "{base}" ($)', "Gain from ($)", "Gain to ($)"
        row |= _in_dollars(headers, gains.get(case.number, Estimate(nan)))
    row["Turned away"] = RoundedPercent(queues.turned_away.value if queues else nan)
    row["Priced out"] = RoundedPercent(side_by_side.PRICED_OUT.of(summary).value)
    row["House went broke"] = RoundedPercent(summary.house_broke.value)
    row |= _earnings(summary.expected_profit, total.expected, total.handle)
    row["Mean profit seen ($)"] = _dollars(side_by_side.PROFIT.of(summary).value)
    row["Median profit ($)"] = _dollars(summary.median_profit.value)
    with_day = case.opening.day is not None or case.duration_ms > DAY_MS
    for header, ms in ("Opens", 0), ("Closes", case.duration_ms):
        row[header] = case.opening.time(ms, with_day) if has_clock(case) else ""
    return row | {"Periods played": Count(summary.replications), "Cautions": " ".join(cautions)}


def _of_pits(run: Run, summary: Summary) -> Iterator[Row]:
    case, figures = summary.case, pit_figures(run, summary.case.number)
    for pit in case.pits:
        own = figures[pit.name]
        profit, win = own["expected_profit_cents"], own["expected_win_cents"]
        yield {
            **_named(run, case),
            "Period": summary.period.noun,
            "Pit": pit.name,
            "Game": pit.game.name,
            **_in_dollars(PROFIT, profit),
            **_earnings(profit, win, own["handle_cents"].value),
            "Seats taken": RoundedPercent(own["occupancy"].value),
        }


def _of_hours(run: Run, case: Case) -> Iterator[list[Cell]]:
    named = _named(run, case).values()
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
    name = case.name or case.in_words(case.settings) or run.scenario.name
    row: Row = {"Case": case.number, "Name": name}
    if case.assumed:
        row["Assuming"] = case.in_words(dict(case.assumed))
    return row


def _earnings(profit: Estimate, win: Estimate, handle: float) -> Row:
    headers = "Expected win ($)", "Costs and tax ($)", "Handle ($)"
    return _in_dollars(headers, (win.value, win.value - profit.value, handle))


def _in_dollars(headers: Iterable[str], cents: Iterable[float]) -> Row:
    return dict(zip(headers, map(_dollars, cents), strict=True))


def _dollars(cents: float) -> Dollars:
    return Dollars(round(cents / 100, 2) + 0)  # adding 0 takes the sign off a zero

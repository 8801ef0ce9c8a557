"""All the cases of a sweep in one table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from math import nan
from typing import NamedTuple

from casino.analysis.estimates import Estimate
from casino.analysis.summary import Summary, days_for
from casino.answers.phrases import (
    CUT_OFF,
    NOT_GIVEN,
    Format,
    is_unsettled,
    ranged,
    settled,
    share,
    share_of,
    share_of_periods,
)
from casino.answers.summary.facts import Facts
from casino.answers.summary.standing import went_broke
from casino.wording.amounts import counted, dollars, duration, stated_percent
from casino.wording.text_table import TextTable

RESERVE_LEVEL = 0.99


class SweepColumn(NamedTuple):
    """A figure by which the cases are compared."""

    name: str
    of: Callable[[Summary], Estimate]
    show: Format = dollars
    clause: str = ""  # for a headline; only a figure of which less is better has one
    worth_saying: float = 0  # the least gap between two cases
    level: float | None = None  # of a reserve


@cache
def reserve_column(level: float) -> SweepColumn:
    name, clause = f"Reserve for {stated_percent(level)}", "needs a reserve of {}"
    return SweepColumn(name, lambda s: s.reserve[level], clause=clause, level=level)


def _turned_away(summary: Summary) -> Estimate:
    return summary.queues.turned_away if summary.queues else Estimate(0)


def _mean_wait(summary: Summary) -> Estimate:
    return summary.queues.mean_wait_ms if summary.queues else Estimate(0)


def _priced_out(summary: Summary) -> Estimate:
    if summary.queues:
        return summary.queues.priced_out
    visits = sum(ends["priced_out"] for ends in summary.endings.values())
    return Estimate(visits / max(summary.visits, 1))


def _deepest_loss(summary: Summary) -> Estimate:
    """Return the deepest loss seen, or NaN unless the house is known never to have gone broke."""
    return Estimate(summary.deepest_loss if summary.house_broke.value == 0 else nan)


PROFIT = SweepColumn("Profit", lambda s: settled(s.profit, s))
EXPECTED = SweepColumn("Expected profit", lambda s: s.expected_profit)
MEDIAN = SweepColumn("Median profit", lambda s: s.median_profit)
BROKE = SweepColumn("House broke", lambda s: s.house_broke, share)
TURNED_AWAY = SweepColumn("Turned away", _turned_away, share, "turns away {} of its guests", 0.01)
PRICED_OUT = SweepColumn("Priced out", _priced_out, share, "prices out {} of its guests", 0.01)
WAIT = SweepColumn("Mean wait", _mean_wait, duration, "keeps them waiting {} on average", 15_000)
RESERVE = reserve_column(RESERVE_LEVEL)
DEEPEST = SweepColumn("Deepest loss seen", _deepest_loss)


def columns(summaries: Sequence[Summary]) -> list[SweepColumn]:
    """Return the columns that apply to these cases. The last is the measure of risk."""
    has_queues = any(summary.queues for summary in summaries)
    applies = {
        EXPECTED: summaries[0].replications > 1,
        PROFIT: True,
        MEDIAN: any(map(is_unsettled, summaries)),
        TURNED_AWAY: has_queues,
        PRICED_OUT: any(PRICED_OUT.of(summary).value > 0 for summary in summaries),
        WAIT: has_queues,
        BROKE: any(map(went_broke, summaries)),
    }
    levels = (summaries[0].asked_reserve or RESERVE_LEVEL, RESERVE_LEVEL)
    given = (level for level in levels if summaries[0].replications >= days_for(level))
    risk = next(map(reserve_column, given), DEEPEST)
    return [*(column for column in applies if applies[column]), risk]


def profit_name(summary: Summary) -> str:
    return "Mean profit" if summary.replications > 1 else PROFIT.name


def ranking_column(facts: Facts) -> SweepColumn:
    return EXPECTED if facts.ranked_by == "expected_profit" else MEDIAN


def cell(column: SweepColumn, summary: Summary) -> str:
    estimate = column.of(summary)
    if column.level in summary.reserves_cut_off or (column is DEEPEST and went_broke(summary)):
        return CUT_OFF
    if column.show is share and not estimate.value:
        return "none"
    if column is BROKE and estimate.value == 1:
        return share_of_periods(estimate, summary)
    if column.show is share:
        return share_of(estimate, counted(summary.visits, "visit"))
    return ranged(estimate, column.show)


def brief_table(summaries: Sequence[Summary]) -> TextTable:
    """Return the table with few enough columns to fit a terminal."""
    shown = columns(summaries)
    brief = (EXPECTED, MEDIAN if MEDIAN in shown else PROFIT, TURNED_AWAY, BROKE)
    asked = summaries[0].asked_reserve
    return table(summaries, [c for c in shown if c in brief or (asked and c.level == asked)])


def key_columns(summaries: Sequence[Summary], with_profit: bool) -> list[SweepColumn]:
    """Return the columns for one screen: the profit, the guests who are lost, and the risk."""
    shown = columns(summaries)
    left_out = [WAIT, PROFIT] if EXPECTED in shown else [WAIT]
    if not with_profit:
        left_out += [EXPECTED, MEDIAN]
    return [column for column in shown if column not in left_out]


def table_of_side_effects(summaries: Sequence[Summary]) -> TextTable:
    """Return what a decision's own table, which has the profit, leaves out."""
    left_out = EXPECTED, PROFIT, MEDIAN, WAIT
    return table(summaries, [column for column in columns(summaries) if column not in left_out])


def table(summaries: Sequence[Summary], shown: Sequence[SweepColumn]) -> TextTable:
    rows = [[str(s.case.number), s.case.label, *(cell(c, s) for c in shown)] for s in summaries]
    names = (profit_name(summaries[0]) if column is PROFIT else column.name for column in shown)
    headers = ["Case", "What was varied", *names]
    return TextTable(headers, rows, labels=2).without_columns_of(NOT_GIVEN)

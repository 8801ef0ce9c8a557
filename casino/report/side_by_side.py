"""All the cases of a sweep in one table and one picture."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.ranking import rank
from casino.analysis.summary import Summary, days_for
from casino.report import plots
from casino.report.facts import MOST_CASES_SHOWN
from casino.report.phrases import CUT_OFF, NOT_GIVEN, Format, is_unsettled, ranged, settled, share
from casino.report.plots import Picture, Plot, Scale, Values
from casino.report.standing import went_broke
from casino.wording.amounts import dollars, duration
from casino.wording.text_table import TextTable

RESERVE_LEVEL = 0.99


class Measure(NamedTuple):
    name: str
    of: Callable[[Summary], Estimate]
    show: Format
    unit: float  # of its axis
    scale: Callable[[Sequence[Values]], Scale]
    clause: str = ""  # for a headline; only a measure of which less is better has one
    worth_saying: float = 0  # the least gap between two cases


def _of_queues(name: str) -> Callable[[Summary], Estimate]:
    return lambda summary: getattr(summary.queues, name) if summary.queues else Estimate(0)


def _priced_out(summary: Summary) -> Estimate:
    if summary.queues:
        return summary.queues.priced_out
    visits = sum(ends["priced_out"] for ends in summary.endings.values())
    return Estimate(visits / max(summary.visits, 1))


def _dollars(values: Sequence[Values]) -> Scale:
    return plots.amounts("Dollars", [0, *values])


def _shares(values: Sequence[Values]) -> Scale:
    return plots.shares("Share of visits", values)


def _shares_of_replications(values: Sequence[Values]) -> Scale:
    return plots.shares("Share of replications", values)


def _deepest_loss(summary: Summary) -> Estimate:
    """It is known only if the house is known never to have gone broke."""
    return Estimate(summary.deepest_loss if summary.house_broke.value == 0 else nan)


def _waits(values: Sequence[Values]) -> Scale:
    return plots.durations("Wait", values)


PROFIT = Measure("Profit", lambda s: settled(s.profit, s), dollars, 100, _dollars)
EXPECTED = Measure("Expected profit", lambda s: s.expected_profit, dollars, 100, _dollars)
MEDIAN = Measure("Median profit", lambda s: s.median_profit, dollars, 100, _dollars)
BROKE = Measure("House broke", lambda s: s.house_broke, share, 1, _shares_of_replications)
TURNED_AWAY = Measure(
    "Turned away", _of_queues("turned_away"), share, 1, _shares, "turns away {} of its guests", 0.01
)
PRICED_OUT = Measure(
    "Priced out", _priced_out, share, 1, _shares, "prices out {} of its guests", 0.01
)
WAIT = Measure(
    "Mean wait", _of_queues("mean_wait_ms"), duration, 1, _waits,
    "keeps them waiting {} on average", 15_000,
)  # fmt: skip
RESERVE = Measure(
    f"Reserve for {RESERVE_LEVEL:.0%}", lambda s: s.reserve[RESERVE_LEVEL], dollars, 100, _dollars,
    "needs a reserve of {}",
)  # fmt: skip
DEEPEST = Measure("Deepest loss seen", _deepest_loss, dollars, 100, _dollars)


def measures(summaries: Sequence[Summary]) -> list[Measure]:
    """Those that apply to these cases. The last is the measure of risk."""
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
    risk = RESERVE if summaries[0].replications >= days_for(RESERVE_LEVEL) else DEEPEST
    return [*filter(applies.get, applies), risk]


def ranked_by(summaries: Sequence[Summary]) -> Measure:
    return EXPECTED if rank(summaries).measure == "expected_profit" else MEDIAN


def cell(measure: Measure, summary: Summary) -> str:
    estimate = measure.of(summary)
    if measure is RESERVE and RESERVE_LEVEL in summary.reserves_cut_off:
        return CUT_OFF
    if measure is DEEPEST and went_broke(summary):
        return CUT_OFF
    if measure.show is share and not estimate.value:
        return "none"
    return ranged(estimate, measure.show)


def brief_table(summaries: Sequence[Summary]) -> TextTable:
    """Narrow enough for a terminal."""
    shown = measures(summaries)
    brief = (EXPECTED, MEDIAN if MEDIAN in shown else PROFIT, TURNED_AWAY, BROKE)
    return table(summaries, [measure for measure in shown if measure in brief])


def table(summaries: Sequence[Summary], shown: Sequence[Measure]) -> TextTable:
    rows = [[str(s.case.number), s.case.label, *(cell(m, s) for m in shown)] for s in summaries]
    headers = ["Case", "What was varied", *(measure.name for measure in shown)]
    return TextTable(headers, rows, labels=2).without_columns_of(NOT_GIVEN)


def picture(summaries: Sequence[Summary], best: Summary | None) -> Picture:
    """`best` is marked, if there is one."""
    gain = ranked_by(summaries) if summaries[0].replications > 1 else PROFIT
    *costs, risk = (m for m in measures(summaries) if m not in (EXPECTED, PROFIT, MEDIAN))
    # A risk that the bankroll cut off has no figure, and its missing bar would look like none.
    if not any(isnan(risk.of(summary).value) for summary in summaries):
        costs.append(risk)
    if len(summaries) > MOST_CASES_SHOWN:
        drawn = [_dots(gain, measure, summaries, best) for measure in costs]
    else:
        drawn = [_bars(measure, summaries, best) for measure in (gain, *costs)]
    return Picture("cases", "The cases side by side", drawn)


def _dots(
    profit: Measure, cost: Measure, summaries: Sequence[Summary], best: Summary | None
) -> Plot:
    """Many cases are easier to read as what each earns against what it costs."""
    across, up = (np.array([m.of(s).value for s in summaries]) / m.unit for m in (cost, profit))
    is_known = ~np.isnan(across)
    x, y = cost.scale([across]), plots.amounts(f"{profit.name} ($)", [up])
    margin = plots.MARGIN * (x.high - x.low)  # so that dots at 0 are clear of the axis
    x = x._replace(low=x.low - margin, ticks=x.ticks[:: 1 + len(x.ticks) // 5])
    marks = [plots.Mark("dots", across[is_known], up[is_known], plots.colour(0))]
    for at in (at for at, s in enumerate(summaries) if s is best and is_known[at]):
        marks += [
            plots.line([x.low, x.high], [up[at]] * 2, 1),
            plots.line([across[at]] * 2, [y.low, y.high], 1),
        ]
    return Plot(cost.name, x, y, marks[::-1])


def _bars(measure: Measure, summaries: Sequence[Summary], best: Summary | None) -> Plot:
    numbers = np.array([summary.case.number for summary in summaries])
    x = Scale("Case", numbers[0] - 0.6, numbers[-1] + 0.6, [(n, str(n)) for n in numbers.tolist()])
    is_best = np.array([summary is best for summary in summaries])
    values, lows, highs = np.array([measure.of(s) for s in summaries], float).T / measure.unit
    marks = [
        plots.bars(numbers[own] - 0.38, 0, numbers[own] + 0.38, values[own], plots.colour(at))
        for at, own in enumerate((~is_best, is_best))
    ]
    # An interval with an open end has no line, since any line would seem to end somewhere.
    has_line = ~np.isnan(lows + highs) & (values != 0)
    lows, highs = (np.where(has_line, end, np.nan) for end in (lows, highs))
    marks += [plots.rules(numbers, lows, numbers, highs), plots.rules(x.low, 0, x.high, 0)]
    return Plot(measure.name, x, measure.scale([values, lows, highs]), marks)

"""All the cases of a sweep in one picture."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

import numpy as np

from casino.analysis.summary import Summary
from casino.answers.summary import side_by_side
from casino.answers.summary.facts import MOST_CASES_SHOWN, Facts
from casino.answers.summary.side_by_side import BROKE, EXPECTED, MEDIAN, PROFIT, WAIT, SweepColumn
from casino.figures import plots
from casino.figures.plots import Picture, Plot, Scale, Values
from casino.wording.amounts import dollars


def picture(facts: Facts, best: Summary | None) -> Picture:
    """Return the picture, in which the case `best` is marked."""
    gain = side_by_side.ranking_column(facts) if facts.is_batch else PROFIT
    summaries, columns = facts.summaries, side_by_side.columns(facts.summaries)
    *costs, risk = (column for column in columns if column not in (EXPECTED, PROFIT, MEDIAN))
    # A risk that the bankroll cut off has no figure, and its missing bar would look like none.
    if not any(isnan(risk.of(summary).value) for summary in summaries):
        costs.append(risk)
    if len(summaries) > MOST_CASES_SHOWN:
        drawn = [_dots(gain, cost, summaries, best) for cost in costs]
    else:
        drawn = [_bars(column, summaries, best) for column in (gain, *costs)]
    return Picture("cases", "The cases side by side", drawn)


def _drawn(column: SweepColumn, summaries: Sequence[Summary]) -> Values:
    """Return the values, the low ends and the high ends, with money in dollars."""
    figures = np.array([column.of(summary) for summary in summaries], float).T
    return figures / 100 if column.show is dollars else figures


def _scale(column: SweepColumn, values: Sequence[Values]) -> Scale:
    if column.show is dollars:
        return plots.amounts("Dollars", [0, *values])
    if column is WAIT:
        return plots.durations("Wait", values)
    return plots.shares("Share of replications" if column is BROKE else "Share of visits", values)


def _dots(
    profit: SweepColumn, cost: SweepColumn, summaries: Sequence[Summary], best: Summary | None
) -> Plot:
    """Plot what each case earns against what it costs, which is easier to read if they are many."""
    across, up = _drawn(cost, summaries)[0], _drawn(profit, summaries)[0]
    is_known = ~np.isnan(across)
    x, y = _scale(cost, [across]), plots.amounts(f"{profit.name} ($)", [up])
    margin = plots.MARGIN * (x.high - x.low)  # so that dots at 0 are clear of the axis
    x = x._replace(low=x.low - margin, ticks=x.ticks[:: 1 + len(x.ticks) // 5])
    marks = [plots.Mark("dots", across[is_known], up[is_known], plots.colour(0))]
    for at, summary in enumerate(summaries):
        if summary is best and is_known[at]:
            marks.append(plots.line([x.low, x.high], [up[at]] * 2, 1))
            marks.append(plots.line([across[at]] * 2, [y.low, y.high], 1))
    return Plot(cost.name, x, y, marks[::-1])


def _bars(column: SweepColumn, summaries: Sequence[Summary], best: Summary | None) -> Plot:
    numbers = np.array([summary.case.number for summary in summaries])
    x = Scale("Case", numbers[0] - 0.6, numbers[-1] + 0.6, [(n, str(n)) for n in numbers.tolist()])
    is_best = np.array([summary is best for summary in summaries])
    values, lows, highs = _drawn(column, summaries)
    marks = [
        plots.bars(numbers[own] - 0.38, 0, numbers[own] + 0.38, values[own], plots.colour(at))
        for at, own in enumerate((~is_best, is_best))
    ]
    # An interval with an open end has no line, since any line would seem to end somewhere.
    has_line = ~np.isnan(lows + highs) & (values != 0)
    lows, highs = (np.where(has_line, end, np.nan) for end in (lows, highs))
    marks += [plots.rules(numbers, lows, numbers, highs), plots.rules(x.low, 0, x.high, 0)]
    return Plot(column.name, x, _scale(column, [values, lows, highs]), marks)

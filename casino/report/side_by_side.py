"""All the cases of a sweep in one table and one picture, and what the best of them costs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.summary import Summary
from casino.report import plots
from casino.report.facts import MOST_CASES_SHOWN
from casino.report.phrases import Format, ranged, share
from casino.report.plots import Picture, Plot, Scale, Values
from casino.wording.amounts import dollars, duration
from casino.wording.text_table import TextTable

RESERVE_LEVEL = 0.99
WIDE_GAP = 1.2  # between two reserves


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


def _waits(values: Sequence[Values]) -> Scale:
    return plots.durations("Wait", values)


PROFIT = Measure("Profit", lambda s: s.profit, dollars, 100, _dollars)
EXPECTED = Measure("Expected profit", lambda s: s.expected_profit, dollars, 100, _dollars)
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
DEEPEST = Measure("Deepest loss seen", lambda s: Estimate(s.deepest_loss), dollars, 100, _dollars)


def measures(summaries: Sequence[Summary]) -> list[Measure]:
    """Those on seats apply only where someone could be turned away."""
    has_queues = any(summary.queues for summary in summaries)
    prices_out = any(PRICED_OUT.of(summary).value > 0 for summary in summaries)
    risk = DEEPEST if isnan(RESERVE.of(summaries[0]).value) else RESERVE
    seats = [TURNED_AWAY] * has_queues + [PRICED_OUT] * prices_out + [WAIT] * has_queues
    return [PROFIT, EXPECTED, *seats, risk]


def _cell(measure: Measure, summary: Summary) -> str:
    estimate = measure.of(summary)
    return (
        "none" if measure.show is share and not estimate.value else ranged(estimate, measure.show)
    )


def brief_table(summaries: Sequence[Summary]) -> TextTable:
    """Narrow enough for a terminal."""
    return table(
        summaries, [m for m in measures(summaries) if m in (PROFIT, EXPECTED, TURNED_AWAY)]
    )


def table(summaries: Sequence[Summary], shown: Sequence[Measure]) -> TextTable:
    rows = [[str(s.case.number), s.case.label, *(_cell(m, s) for m in shown)] for s in summaries]
    return TextTable(["Case", "What was varied", *(m.name for m in shown)], rows, labels=2)


def picture(summaries: Sequence[Summary], best: Summary | None) -> Picture:
    profit = EXPECTED if best else PROFIT
    others = [measure for measure in measures(summaries) if measure not in (PROFIT, EXPECTED)]
    if len(summaries) > MOST_CASES_SHOWN:
        drawn = [_dots(profit, measure, summaries, best) for measure in others]
    else:
        drawn = [_bars(measure, summaries, best) for measure in (profit, *others)]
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
    lows, highs = (np.where(np.isnan(end) | (values == 0), values, end) for end in (lows, highs))
    marks += [plots.rules(numbers, lows, numbers, highs), plots.rules(x.low, 0, x.high, 0)]
    return Plot(measure.name, x, measure.scale([values, lows, highs]), marks)


def trade_off(summaries: Sequence[Summary], best: Summary) -> str:
    """What the case with the highest expected profit does worse than others."""
    costs = [measure for measure in measures(summaries) if measure.clause]
    by_rival: dict[int, list[Measure]] = {}
    for measure in costs:
        better = [at for at, s in enumerate(summaries) if _is_clearly_better(measure, s, best)]
        if better:
            at = min(better, key=lambda at: _rank(measure, summaries[at]))
            by_rival.setdefault(at, []).append(measure)
    sentences: list[str] = []
    for at, worse in by_rival.items():
        rival = summaries[at]
        ours = " and ".join(m.clause.format(m.show(m.of(best).value)) for m in worse)
        theirs = " and ".join(_cell(m, rival).partition(" (")[0] for m in worse)
        gap = dollars(best.expected_profit.value - rival.expected_profit.value)
        sentences.append(
            f"{'It also' if sentences else 'The trade-off: it'} {ours}, against {theirs} in case "
            f"{rival.case.number} ({rival.case.label}), which is expected to earn {gap} less."
        )
    said = {measure for worse in by_rival.values() for measure in worse}
    if TURNED_AWAY not in said and (turned_away := TURNED_AWAY.of(best).value) > 0:
        clause = TURNED_AWAY.clause.format(share(turned_away))
        sentences.append(f"It {clause}, and no other case clearly does much better.")
    if RESERVE not in said:
        sentences.append(_doubtful_risk(summaries, best))
    return " ".join(filter(None, sentences))


def _doubtful_risk(summaries: Sequence[Summary], best: Summary) -> str:
    """A reserve takes many replications to settle, so a wide gap is told even if it is unclear."""
    risk = measures(summaries)[-1]
    safest = min(summaries, key=lambda summary: _rank(risk, summary))
    ours, theirs = risk.of(best).value, risk.of(safest).value
    if ours <= WIDE_GAP * theirs:
        return ""
    return (
        f"It may carry more risk: its {risk.name.lower()} is {dollars(ours)}, against "
        f"{dollars(theirs)} in case {safest.case.number}, though that could be luck."
    )


def _rank(measure: Measure, summary: Summary) -> tuple[float, float]:
    return measure.of(summary).value, -summary.expected_profit.value


def _is_clearly_better(measure: Measure, rival: Summary, best: Summary) -> bool:
    """The two intervals do not meet. A share of 0 has an interval only from having few days."""
    if measure in (TURNED_AWAY, WAIT) and _only_prices_out(rival, best):
        return False
    theirs, ours = measure.of(rival), measure.of(best)
    is_apart = theirs.high < ours.low or (theirs.value == 0 and ours.low > 0)
    return is_apart and ours.value - theirs.value >= measure.worth_saying


def _only_prices_out(rival: Summary, best: Summary) -> bool:
    """Short queues are no merit in a case that has them by sending even more guests home."""
    priced_out, turned_away = (
        measure.of(rival).value - measure.of(best).value for measure in (PRICED_OUT, TURNED_AWAY)
    )
    return priced_out >= PRICED_OUT.worth_saying and priced_out + turned_away >= 0


def turn_aways_seen(summaries: Sequence[Summary]) -> str:
    """For cases of one replication, which cannot be ranked."""
    seen = [value for s in summaries if not isnan(value := TURNED_AWAY.of(s).value)]
    if not any(seen):
        return ""
    return f"They turned away from {share(min(seen))} to {share(max(seen))} of their guests. "

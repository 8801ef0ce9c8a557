"""The report's plots. Amounts arrive in cents and are drawn in dollars."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import isnan
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casino.analysis.courses import MOST_GROUPS
from casino.analysis.estimates import Estimate
from casino.analysis.rounds import Curve, Curves, Day
from casino.analysis.summary import GameSummary, Summary
from casino.answers.phrases import settled, share
from casino.answers.summary import side_by_side
from casino.answers.summary.facts import MOST_CASES_SHOWN, Facts
from casino.answers.summary.side_by_side import BROKE, EXPECTED, MEDIAN, PROFIT, WAIT, SweepColumn
from casino.figures import plots
from casino.figures.plots import COLOURS, Mark, Picture, Plot, Scale, Values, colour
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case
from casino.wording.amounts import dollars

Item = TypeVar("Item")
MOST_DRAWN = MOST_GROUPS  # of groups, games or pits
MOST_DOTS = 48
MONEY = "Total money of the group ($)"
ROUND = "Round"
HOUSE = 2  # its colour
# The words and the colour of each `reason`, and of the two kinds of `no_seat`.
ENDINGS = {
    "broke": ("ran out of money", colour(0)),
    "goal": ("reached their goal", colour(1)),
    "stop_loss": ("hit a loss limit", colour(2)),
    "rounds": ("played all rounds", colour(3)),
    "stay": ("ran out of time", colour(4)),
    "closing": ("left at closing", colour(5)),
    "no_seat": ("found no seat", colour(6)),
    "game full": ("found game full", colour(6)),
    "game closed": ("found game closed", "#999999"),
    "priced_out": ("were priced out", colour(7)),
    "chose": ("chose to leave", "#8C6D31"),
}


def in_parts(
    items: Mapping[str, Item], plot: Callable[[dict[str, Item]], Plot], size: int = len(COLOURS)
) -> list[Plot]:
    """Return a plot for each `size` items, up to MOST_DRAWN. `left_out` tells of any others."""
    drawn, made = list(items.items())[:MOST_DRAWN], []
    for first in range(0, len(drawn), size):
        one = plot(dict(drawn[first : first + size]))
        if len(items) > size:
            part = f"{first + 1} to {min(first + size, len(drawn))} of {len(items):,}"
            one = one._replace(title=f"{one.title}, {part}", part=f"{one.part} {part}".strip())
        made.append(one)
    return made


def left_out(count: int, noun: str) -> str:
    text = f" The figures show the first {MOST_DRAWN} of {count:,} {noun}."
    return text if count > MOST_DRAWN else ""


def _of_dollars(title: str, x: Scale, y_label: str, marks: Sequence[Mark], part: str = "") -> Plot:
    y = plots.amounts(y_label, [0, *(mark.y for mark in marks)])
    return Plot(title, x, y, [plots.rules(x.low, 0, x.high, 0), *marks], part)


def _with_last_amounts(plot: Plot, words: str = "At the end") -> Plot:
    """Return a plot of dollars with a note of the amount at which each of its lines ends."""
    lines = [m for m in plot.marks if m.kind == "line" or (m.kind == "rule" and m.name)]
    amounts = "; ".join(f"{mark.name} {dollars(mark.y[-1] * 100)}".strip() for mark in lines)
    return plot._replace(note=f"{words}: {amounts}.")


def _percentiles(cents: Values, levels: Sequence[int]) -> Values:
    """Return dollars by level and step. As in the tables, each is an amount that was seen."""
    return np.percentile(cents, levels, axis=0, method="inverted_cdf") / 100


def rounds_scale(last: int) -> Scale:
    return plots.counts(ROUND, [last])


def _house_title(x: Scale) -> str:
    return f"The house's win so far, by {'round' if x.label == ROUND else 'the clock'}"


def win_by_game(summary: Summary) -> list[Plot]:
    def actual(game: GameSummary) -> Estimate:
        return settled(game.win, summary)

    def expected(game: GameSummary) -> Estimate:
        """Return the expected win. For one replication, its ends are one SD of luck away."""
        if summary.replications > 1:
            return game.expected
        value = game.expected.value
        return Estimate(value, value - game.luck_sd, value + game.luck_sd)

    def plot(games: dict[str, GameSummary]) -> Plot:
        by_name = {
            name: np.array([of(game) for game in games.values()], float).T / 100
            for name, of in (("actual", actual), ("expected", expected))
        }
        label, marks = f"House win {summary.period.each} ($)", []
        x = plots.amounts(label, [0, *map(plots.extent, by_name.values())], steps=4)
        for index, (name, figures) in enumerate(by_name.items()):
            known = np.flatnonzero(~np.isnan(figures[0]))
            values, at = figures[0, known], known - 0.18 + 0.36 * index
            if len(known):
                marks.append(plots.bars(0, at - 0.17, values, at + 0.17, colour(index), name))
                marks += plots.intervals(at, figures[:, known], x)
        marks.append(plots.rules(0, -0.6, 0, len(games) - 0.4))
        return Plot("Win by game", x, plots.names("Game", list(games)), marks)

    drawn = {
        name: game
        for name, game in summary.games.items()
        if not (isnan(actual(game).value) and isnan(game.expected.value))
    }
    return in_parts(drawn, plot)


def group_money(totals: Mapping[str, Curve], x: Scale) -> list[Plot]:
    def plot(own: dict[str, Curve]) -> Plot:
        marks = [
            plots.line(curve.x, curve.y / 100, at, name)
            for at, (name, curve) in enumerate(own.items())
        ]
        y = plots.amounts(MONEY, [mark.y for mark in marks])
        return _with_last_amounts(Plot("Each group's money", x, y, marks))

    return in_parts(totals, plot)


def group_courses(
    title: str, y_label: str, steps: ArrayLike, cents: Mapping[str, Values], x: Scale
) -> list[Plot]:
    """Plot each group's median and band. Its `cents` have a row for each replication."""

    def plot(own: dict[str, Values]) -> Plot:
        marks = []
        for at, (name, rows) in enumerate(own.items()):
            # Of two middle amounts, take the one that is the house's median, so that they mirror.
            low, median, high = -_percentiles(-rows, [95, 50, 5])
            if len(rows) > 1:
                marks.append(plots.band(steps, low, high, at))
            marks.append(plots.line(steps, median, at, name))
        y = plots.amounts(y_label, [mark.y for mark in marks])
        are_medians = any(mark.kind == "band" for mark in marks)
        words = "Medians at the end" if are_medians else "At the end"
        return _with_last_amounts(Plot(title, x, y, marks), words)

    return in_parts(cents, plot)


def house_curve(curve: Curve, x: Scale) -> Plot:
    marks = [plots.line(curve.x, curve.y / 100, HOUSE)._replace(dash=0)]
    plot = _with_last_amounts(_of_dollars(_house_title(x), x, "Cumulative house win ($)", marks))
    if x.label == ROUND:  # a round is no moment, so the house never stood at this curve's low
        return plot
    return plot._replace(note=f"{plot.note} At its lowest: {dollars(float(curve.y.min()))}.")


def mean_earnings(cents: Values) -> Plot:
    """Plot `cents`, the calculated mean of the house's win so far, from round 0."""
    marks = [plots.line(np.arange(len(cents)), cents / 100, 0)]
    x = rounds_scale(len(cents) - 1)
    title = "The house's mean win so far, calculated"
    return _with_last_amounts(_of_dollars(title, x, "Mean house win ($)", marks))


def house_courses(steps: ArrayLike, cents: Values, x: Scale, day: Day | None = None) -> Plot:
    """Plot the bands of `cents`, which has a row for each replication, and `day` in full."""
    lowest, low, median, high, highest = _percentiles(cents, [5, 25, 50, 75, 95])
    marks = [
        plots.band(steps, lowest, highest, HOUSE, "middle 90%"),
        plots.band(steps, low, high, 0, "middle 50%"),
        plots.line(steps, median, 0, "median"),
    ]
    if day:
        one = day.house_by_time
        logged = plots.line(one.x, one.y / 100, 5, "first replication")
        marks.append(logged._replace(kind="rule", dash=0))
    title = f"{_house_title(x)}, over {len(cents):,} replications"
    return _with_last_amounts(_of_dollars(title, x, "Cumulative house win ($)", marks))


def win_rate(day: Day, curves: Curves) -> list[Plot]:
    def plot(own: dict[str, Values]) -> Plot:
        marks = [
            plots.stairs(curves.edges, rates / 100, at, name)
            for at, (name, rates) in enumerate(own.items())
        ]
        x = rounds_scale(day.last_round())
        return _of_dollars("Win rate", x, "House win a round ($)", marks, "Win rate")

    return in_parts(curves.win_rates, plot)


def still_in(day: Day) -> list[Plot]:
    rounds = np.unique(np.linspace(1, day.last_round(), 1000).astype(np.int64))

    def plot(own: dict[str, NDArray[np.int64]]) -> Plot:
        marks = [
            plots.stairs(np.append(0, rounds), players, at, name)
            for at, (name, players) in enumerate(own.items())
        ]
        y = plots.counts("Players still in", own.values())
        return Plot("Players still in", rounds_scale(day.last_round()), y, marks, "Players")

    return in_parts({group.name: day.still_in(group, rounds) for group in day.case.groups}, plot)


def daily_wins(summary: Summary, shares: Values, edges: Values) -> Plot:
    period, median = summary.period, summary.win_quantiles[0.5].value / 100
    edges, y = edges / 100, plots.shares(f"Share of {period.plural}", [shares])
    gap = (edges[1] - edges[0]) * 0.04
    marks = [
        plots.bars(edges[:-1] + gap, 0, edges[1:] - gap, shares, colour(0), period.plural),
        plots.line([median, median], [0, y.high], 1, "median"),
    ]
    if edges[0] <= 0 <= edges[-1]:
        marks.append(plots.rules(0, 0, 0, y.high))
    x = plots.amounts(f"House win {period.each} ($)", [edges], steps=5)
    return Plot(f"The house's win {period.each}", x, y, marks)


def endings(by_group: Mapping[str, Counter[str]]) -> list[Plot]:
    def plot(groups: dict[str, Counter[str]]) -> Plot:
        at, done, marks = np.arange(len(groups)), np.zeros(len(groups)), []
        for reason, (name, fill) in ENDINGS.items():
            shares = np.array([ends[reason] / ends.total() for ends in groups.values()])
            if shares.any():
                marks.append(plots.bars(done, at - 0.3, done + shares, at + 0.3, fill, name))
            done = done + shares
        x, y = plots.shares("Share of visits", [1]), plots.names("Group", list(groups))
        return Plot("How visits ended", x, y, marks)

    return in_parts({name: ends for name, ends in by_group.items() if ends}, plot)


def _by_hour(estimates: Sequence[Estimate], step_ms: int, at: int, name: str) -> list[Mark]:
    middles = (np.arange(len(estimates)) + 0.5) * step_ms
    values, lows, highs = np.array(estimates, float).T
    # Where there is no interval, the band narrows to the line.
    lows, highs = (np.where(np.isnan(end), values, end) for end in (lows.clip(0), highs))
    marks = [plots.band(middles, lows, highs, at), plots.line(middles, values, at, name)]
    if len(values) <= MOST_DOTS:
        marks.append(Mark("dots", middles, values, colour(at)))
    return marks


def occupancy(case: Case, hours_a_step: int, pits: Mapping[str, Sequence[Estimate]]) -> list[Plot]:
    step_ms = hours_a_step * HOUR_MS

    def plot(own: dict[str, Sequence[Estimate]]) -> Plot:
        marks = []
        for at, (name, estimates) in enumerate(own.items()):
            marks += _by_hour(estimates, step_ms, at, name)
        x = plots.clock_scale(case.opening, step_ms * max(map(len, own.values())))
        y = plots.shares("Share of open seats taken", [mark.y for mark in marks])
        return Plot("Occupancy", x, y, marks)

    is_long = any(len(estimates) > MOST_DOTS for estimates in pits.values())
    return in_parts(pits, plot, 2 if is_long else len(COLOURS))  # or the lines would tangle


def waits(case: Case, hours_a_step: int, waits_ms: Sequence[Estimate]) -> Plot:
    marks = _by_hour(waits_ms, hours_a_step * HOUR_MS, 0, "")
    x = plots.clock_scale(case.opening, hours_a_step * HOUR_MS * len(waits_ms))
    y = plots.durations("Mean wait for a seat", [mark.y for mark in marks])
    return Plot("Waits", x, y, marks)


def cases_picture(facts: Facts, best: Summary | None) -> Picture:
    """Return all the cases of a sweep in one picture, in which the case `best` is marked."""
    gain = side_by_side.ranking_column(facts) if facts.is_batch else PROFIT
    summaries, columns = facts.summaries, side_by_side.columns(facts.summaries)
    *costs, risk = (column for column in columns if column not in (EXPECTED, PROFIT, MEDIAN))
    # A risk that the bankroll cut off has no figure, and its missing bar would look like none.
    if not any(isnan(risk.of(summary).value) for summary in summaries):
        costs.append(risk)
    if len(summaries) > MOST_CASES_SHOWN:
        drawn, key = [_dots(gain, cost, summaries, best) for cost in costs], []
    else:
        drawn = [_bars(column, summaries, best) for column in (gain, *costs)]
        key = [summary.case.title for summary in summaries]
    return Picture("cases", "The cases side by side", drawn, key)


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
    marks = [Mark("dots", across[is_known], up[is_known], colour(0))]
    for at, summary in enumerate(summaries):
        if summary is best and is_known[at]:
            marks.append(plots.line([x.low, x.high], [up[at]] * 2, 1))
            marks.append(plots.line([across[at]] * 2, [y.low, y.high], 1))
    return Plot(cost.name, x, y, marks[::-1])


def _bars(column: SweepColumn, summaries: Sequence[Summary], best: Summary | None) -> Plot:
    numbers = np.array([summary.case.number for summary in summaries])
    x = Scale("Case", numbers[0] - 0.6, numbers[-1] + 0.6, [(n, str(n)) for n in numbers.tolist()])
    is_best = np.array([summary is best for summary in summaries])
    figures = _drawn(column, summaries)
    values = figures[0]
    if column.show is share:
        figures[1:, values == 0] = np.nan  # the table says only "none"
    y = _scale(column, [plots.extent(figures)])
    marks = [
        plots.bars(numbers[own] - 0.38, 0, numbers[own] + 0.38, values[own], colour(at))
        for at, own in enumerate((~is_best, is_best))
    ]
    marks += plots.intervals(numbers, figures, y, is_upright=True)
    return Plot(column.name, x, y, [*marks, plots.rules(x.low, 0, x.high, 0)])

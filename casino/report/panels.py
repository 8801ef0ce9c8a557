"""The panels of a run's figures. Amounts arrive in cents and are drawn in dollars."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from casino.analysis.estimates import Estimate
from casino.analysis.rounds import Curve, Curves, Day
from casino.analysis.summary import Summary
from casino.floor.stopping import REASONS
from casino.reading.values import HOUR_MS
from casino.report.charts import (
    INK,
    Panel,
    as_counts,
    as_dollars,
    as_percent,
    colour,
    line_style,
    text,
)
from casino.scenario.model import Case, Group
from casino.wording.amounts import clock

MOST_SERIES = 8
ENDING_COLOURS = {reason: colour(at) for at, reason in enumerate(REASONS)} | {
    "game full": colour(REASONS.index("no_seat")),
    "game closed": "#999999",
    "chose": "#8C6D31",
}


def _groups(day: Day) -> list[Group]:
    return list(day.case.groups[:MOST_SERIES])


def _by_group(title: str, y_label: str, draw: Callable[[Axes], None], day: Day) -> Panel:
    names = [group.name for group in _groups(day)]
    return Panel(title, "Round", y_label, draw, names, is_cut=len(day.case.groups) > MOST_SERIES)


def _errors(estimates: Sequence[Estimate], unit: float) -> Any:
    values, lows, highs = np.array(estimates, float).T / unit
    return np.nan_to_num(np.abs([values - lows, highs - values]))


def _bars(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [text(name, 17) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False)
    axes.grid(axis="x")


def win_by_game(title: str, summary: Summary) -> Panel:
    games = dict(list(summary.games.items())[:MOST_SERIES])

    def draw(axes: Axes) -> None:
        at, wins = np.arange(len(games)), [game.win for game in games.values()]
        luck = np.nan_to_num([game.luck_sd / 100 for game in games.values()])
        win, theo = [win.value / 100 for win in wins], [game.theo / 100 for game in games.values()]
        single = summary.replications == 1
        axes.barh(
            at - 0.18,
            win,
            0.34,
            xerr=None if single else _errors(wins, 100),
            color=colour(0),
            label="0",
        )
        axes.barh(at + 0.18, theo, 0.34, xerr=luck if single else None, color=colour(1), label="1")
        axes.axvline(0, color=INK, linewidth=0.8)
        _bars(axes, list(games))
        axes.locator_params("x", nbins=4)
        as_dollars(axes.xaxis)

    x_label, is_cut = f"House win {summary.period.each} ($)", len(summary.games) > MOST_SERIES
    return Panel(title, x_label, "Game", draw, ["actual", "theoretical"], left=1.7, is_cut=is_cut)


def customers(title: str, day: Day, curves: Curves) -> Panel:
    def draw(axes: Axes) -> None:
        for at, group in enumerate(_groups(day)):
            rounds, cents = curves.totals[group.name]
            axes.plot(rounds, cents / 100, **line_style(at))
        axes.set_ylim(bottom=0)
        as_counts(axes.xaxis)
        as_dollars(axes.yaxis)

    return _by_group(title, "Total money of the group ($)", draw, day)


def house(title: str, curve: Curve, by_time: bool = False) -> Panel:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.plot(curve.x / (HOUR_MS if by_time else 1), curve.y / 100, color=colour(2))
        as_dollars(axes.yaxis)
        if not by_time:
            as_counts(axes.xaxis)

    return Panel(
        title, "Hours since opening" if by_time else "Round", "Cumulative house win ($)", draw
    )


def win_rate(title: str, day: Day, curves: Curves) -> Panel:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color=INK, linewidth=0.8)
        for at, group in enumerate(_groups(day)):
            axes.stairs(
                curves.win_rates[group.name] / 100,
                curves.edges,
                baseline=None,
                linewidth=1.4,
                **line_style(at),
            )
        as_counts(axes.xaxis)
        as_dollars(axes.yaxis)

    return _by_group(title, "House win a round ($)", draw, day)


def still_in(title: str, day: Day) -> Panel:
    rounds = np.unique(np.linspace(1, day.last_round(), 1000).astype(np.int64))

    def draw(axes: Axes) -> None:
        for at, group in enumerate(_groups(day)):
            counts = day.still_in(group, rounds)
            axes.stairs(
                counts, np.append(0, rounds), baseline=None, linewidth=1.4, **line_style(at)
            )
        axes.set_ylim(bottom=0)
        as_counts(axes.xaxis)
        as_counts(axes.yaxis)

    return _by_group(title, "Players still in", draw, day)


def daily_wins(title: str, summary: Summary, shares: Any, edges: Any) -> Panel:
    def draw(axes: Axes) -> None:
        middles, width = (edges[1:] + edges[:-1]) / 200, (edges[1] - edges[0]) / 100
        axes.bar(middles, shares, width * 0.92, color=colour(0), label="0")
        axes.axvline(summary.win_quantiles[0.5].value / 100, color=colour(1), label="1")
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xlim(edges[0] / 100 - width, edges[-1] / 100 + width)
        as_dollars(axes.xaxis)
        as_percent(axes.yaxis)

    x_label, y_label = f"House win {summary.period.each} ($)", f"Share of {summary.period.plural}"
    return Panel(title, x_label, y_label, draw, [summary.period.plural, "median"])


def endings(title: str, by_group: Mapping[str, Counter[str]]) -> Panel:
    visited = [entry for entry in by_group.items() if entry[1]]
    groups = dict(visited[:MOST_SERIES])
    reasons = [each for each in ENDING_COLOURS if any(ends[each] for ends in groups.values())]

    def draw(axes: Axes) -> None:
        done = np.zeros(len(groups))
        for at, reason in enumerate(reasons):
            shares = [ends[reason] / ends.total() for ends in groups.values()]
            style: dict[str, Any] = {"color": ENDING_COLOURS[reason], "edgecolor": "white"}
            axes.barh(range(len(groups)), shares, 0.6, done, label=str(at), **style)
            done = done + shares
        _bars(axes, list(groups))
        axes.set_xlim(0, 1)
        as_percent(axes.xaxis)

    names, is_cut = [reason.replace("_", " ") for reason in reasons], len(visited) > MOST_SERIES
    return Panel(title, "Share of visits", "Group", draw, names, left=1.7, is_cut=is_cut)


def by_hour(
    title: str,
    y_label: str,
    case: Case,
    hours_a_step: int,
    series: Mapping[str, Sequence[Estimate]],
    unit: float = 1,
) -> Panel:
    """Shares, or with a `unit`, amounts in that unit."""
    shown = dict(list(series.items())[:MOST_SERIES])
    steps = len(next(iter(shown.values())))
    by_clock = steps * hours_a_step <= 24

    def draw(axes: Axes) -> None:
        middles = (np.arange(steps) + 0.5) * hours_a_step
        for at, estimates in enumerate(shown.values()):
            values, lows, highs = np.array(estimates, float).T / unit
            axes.plot(middles, values, marker="o", markersize=3, **line_style(at))
            # Where there is no interval, the band narrows to the line.
            lows, highs = (np.where(np.isnan(end), values, end) for end in (lows.clip(0), highs))
            axes.fill_between(middles, lows, highs, color=colour(at), alpha=0.2, linewidth=0)
        axes.set(xlim=(0, steps * hours_a_step), ylim=(0, None))
        as_counts(axes.xaxis)
        if by_clock:
            axes.xaxis.set_major_formatter(
                lambda hour, _: clock(case.opening.clock_ms + round(hour * HOUR_MS))
            )
        if unit == 1:
            axes.set_ylim(0, 1.03)
            as_percent(axes.yaxis)

    x_label = "Time of day" if by_clock else "Hours since opening"
    names = list(shown) if any(shown) else []
    return Panel(title, x_label, y_label, draw, names, is_cut=len(series) > MOST_SERIES)

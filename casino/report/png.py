"""Draws the report's plots with Matplotlib: a figure for each name, a panel for each plot."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from casino.answers.summary.facts import CaseFacts
from casino.figures.charts import DASHES, Chart, Panel, text
from casino.figures.plots import Picture, Plot, pieces
from casino.report.chapters.round_caps import varies_only_caps
from casino.wording.amounts import counted

MOST_PANELS = 24


def charts_of(pictures: Iterable[tuple[CaseFacts | None, Picture]]) -> dict[str, Chart]:
    """Gather the cases' pictures into one chart for each name. None stands for all the cases."""
    panels: dict[str, list[Panel]] = {}
    named: dict[str, Picture] = {}
    for facts, picture in pictures:
        named[picture.name] = picture
        for plot in picture.plots:
            title = ", ".join(filter(None, [plot.part, _caption(facts)])) if facts else plot.title
            panels.setdefault(picture.name, []).append(_panel(plot, title))
    charts = {}
    for name, own in panels.items():
        title = named[name].title
        if len(own) > MOST_PANELS:
            title += f" (the first {MOST_PANELS} of {len(own)} panels)"
        charts[name] = Chart(title, own[:MOST_PANELS], named[name].key)
    return charts


def _caption(facts: CaseFacts) -> str:
    case = facts.case
    if facts.is_by_round and facts.day and not case.name:
        last = facts.day.last_round()
        # The last round tells cases apart only if it is the cap that was swept.
        is_the_cap = varies_only_caps(case) and all(group.rounds == last for group in case.groups)
        if is_the_cap or not case.varied:
            return counted(last, "round")
    return f"{case.number}: {case.label}" if case.label else facts.run.scenario.name


def _panel(plot: Plot, title: str) -> Panel:
    named = [mark for mark in plot.marks if mark.name]

    def draw(axes: Axes) -> None:
        labels = iter(range(len(named)))
        for mark in plot.marks:
            style: dict[str, Any] = {"color": mark.colour}
            if mark.name:
                style["label"] = str(next(labels))
            if mark.kind in ("area", "band"):
                alpha = 0.2 if mark.kind == "band" else 1
                axes.add_collection(PolyCollection(pieces(mark), alpha=alpha, linewidth=0, **style))
            elif mark.kind == "dots":
                axes.plot(mark.x, mark.y, "o", markersize=3, **style)
            elif mark.kind == "arrow":
                arrow = {"arrowstyle": "->", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0, **style}
                for start, end in pieces(mark):
                    axes.annotate("", end, start, arrowprops=arrow, annotation_clip=False)
            else:
                width = 0.8 if mark.kind == "rule" else 1.4
                axes.plot(mark.x, mark.y, linestyle=DASHES[mark.dash], linewidth=width, **style)
        for axis, scale in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
            ticks = np.array([value for value, _ in scale.ticks])
            axis.set_ticks(ticks, [text(name, 17) for _, name in scale.ticks])
        axes.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
        if plot.y.is_names:
            axes.grid(False)
            axes.grid(axis="x")

    series, left = [mark.name for mark in named], 1.7 if plot.y.is_names else 1.0
    return Panel(title, plot.x.label, plot.y.label, draw, series, left, plot.footnote)

"""The figure of `casino bridge odds --plot`."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Any

from casino.figures.charts import Chart, save
from casino.figures.odds_chart import chances_panel
from casino.wording.amounts import counted

MOST_TABLES = 6


def plot_bridge(answer: dict[str, Any], path: Path) -> None:
    """Draw a panel for each frequency and one for the tricks, or else one for the condition."""
    drawn = []
    for action in [each for each in answer["actions"] if "cells" in each][:MOST_TABLES]:
        cells = {", ".join(cell["values"]): cell for cell in action["cells"]}
        exact = {name: Fraction(cell["exact"] or 0) for name, cell in cells.items()}
        dealt = {name: cell["deals"] for name, cell in cells.items()}
        shown = {name: chance for name, chance in exact.items() if chance or dealt[name]}
        if shown:
            drawn.append(chances_panel(action["title"], "Value", shown, dealt, answer["met"]))
    if makes := answer.get("makes"):
        tricks, boards = makes["tricks"], makes["boards"]
        # Numbers that never came up keep their place, so that the axis is even.
        span = map(str, range(min(map(int, tricks)), max(map(int, tricks)) + 1))
        label = f"Tricks, on {counted(boards, 'deal')}"
        title = f"{makes['contract']}, double dummy"
        drawn.append(chances_panel(title, label, dict.fromkeys(span, 0), tricks, boards))
    if not drawn:
        chance, met = {"met": Fraction(answer["exact"] or 0)}, {"met": answer["met"]}
        drawn.append(chances_panel("The condition", "Deals", chance, met, answer["given"]))
    heading = f"Bridge, {counted(answer['deals'], 'deal')}" if answer["deals"] else "Bridge"
    save(Chart("", heading, drawn), path)

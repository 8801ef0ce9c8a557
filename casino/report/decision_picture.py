"""The decision in one picture: what each choice gains over the base, under each outlook."""

from __future__ import annotations

import numpy as np

from casino.answers.summary.decision import Decision, Outlook
from casino.figures import plots
from casino.figures.plots import COLOURS, Picture, Plot, Values
from casino.report import panels
from casino.report.svg import LONGEST_NAME
from casino.scenario.case_labels import flow, short_names

BARS_A_PLOT = 16
ROW_HEIGHT = 0.7  # the share of a row that its bars fill


def decision_picture(decision: Decision, each: str) -> Picture:
    """Return a row of bars for each outlook. `each` names the period, as in "a week".

    Where there are more choices than colours, it shows those that cost least at worst.
    """
    outlooks = [ranking.outlook for ranking in decision.rankings]
    choices = sorted([choice for choice in decision.safest_first if choice][: len(COLOURS)])
    gains = np.array([decision.gains(outlook, 0) for outlook in outlooks], float)[:, choices] / 100
    x = plots.gains(f"Expected profit gained {each} ($)", plots.extent(gains.reshape(-1, 3).T))
    title = f'Gain over "{plots.shortened(decision.names[0], 22)}"'
    if len(choices) < len(decision.names) - 1:
        title += f", {len(choices)} safest"

    def plot(rows: dict[str, Values]) -> Plot:
        marks, height = [], ROW_HEIGHT / len(choices)
        for at, choice in enumerate(choices):
            figures = np.array([row[at] for row in rows.values()]).T
            values = figures[0]
            middle = np.arange(len(rows)) - ROW_HEIGHT / 2 + (at + 0.5) * height
            known, name = ~np.isnan(values), decision.names[choice]
            top, bottom = middle[known] - 0.45 * height, middle[known] + 0.45 * height
            marks.append(plots.bars(0, top, values[known], bottom, plots.colour(at), name))
            marks += plots.intervals(middle, figures, x)
        marks.append(plots.rules(0, -0.6, 0, len(rows) - 0.4))
        label = ", ".join(short_names(outlooks[0].assumed))
        return Plot(title, x, plots.names(label, list(rows)), marks)

    by_label = dict(zip(_row_labels(outlooks), gains, strict=True))
    drawn = panels.in_parts(by_label, plot, max(2, BARS_A_PLOT // len(choices)))
    return Picture("decision", "The decision", drawn)


def _row_labels(outlooks: list[Outlook]) -> list[str]:
    """Return each outlook's values or, if any are too long to tell apart, a case that has them."""
    labels = [", ".join(map(flow, outlook.assumed.values())) for outlook in outlooks]
    if max(map(len, labels)) <= LONGEST_NAME and len(set(labels)) == len(labels):
        return labels
    return [f"as in case {outlook.summaries[0].case.number}" for outlook in outlooks]

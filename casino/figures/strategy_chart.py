"""A strategy chart as a file: a sheet that `play` can read, or a picture."""

from __future__ import annotations

from pathlib import Path
from textwrap import fill

from casino.games.odds import StrategyChart
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.worksheet import Worksheet


def write_chart(chart: StrategyChart, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_csv(path, [chart.headers, *chart.rows])
    elif suffix == ".xlsx":
        write_workbook(path, [Worksheet("chart", chart.headers, chart.rows)])
    else:
        _draw(chart, path)


def _draw(chart: StrategyChart, path: Path) -> None:
    from matplotlib.figure import Figure

    from casino.figures.charts import text

    figure = Figure((11, 6.2), layout="constrained")
    (panels,) = figure.subplots(1, len(chart.sections), squeeze=False)
    sections = [[row for row in chart.rows if row[0].startswith(key)] for key in chart.sections]
    for axes, title, rows in zip(panels, chart.sections.values(), sections, strict=True):
        height = (len(rows) + 1) / (max(map(len, sections)) + 1)
        table = axes.table(
            [row[1:] for row in rows],
            [[chart.colours[code[0]] for code in row[1:]] for row in rows],
            cellLoc="center",
            rowLabels=[f" {row[0].partition(' ')[2]} " for row in rows],
            colLabels=chart.headers[1:],
            bbox=(0.08, 1 - height, 0.92, height),
        )
        table.auto_set_font_size(False)
        for cell in table.get_celld().values():
            cell.set_edgecolor("#999999")
        axes.set_title(title, fontweight="bold")
        axes.set_axis_off()
    figure.suptitle("\n".join(text(line, 200) for line in fill(chart.title, 130).splitlines()))
    figure.supxlabel(chart.legend, fontsize=8)
    figure.savefig(path, dpi=130)

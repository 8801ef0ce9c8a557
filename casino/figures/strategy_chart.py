"""A strategy chart as a file: a sheet that `play` can read, or a picture."""

from __future__ import annotations

from pathlib import Path
from textwrap import fill

from casino.core.errors import ScenarioError
from casino.games.odds import StrategyChart
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.worksheet import Worksheet

MOST_ROWS_DRAWN = 200  # in one panel
ROW_INCHES, MARGIN_INCHES = 0.26, 1.5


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

    titles = chart.sections or {"": ""}
    sections = {key: [row for row in chart.rows if row[0].startswith(key)] for key in titles}
    if (longest := max(map(len, sections.values()))) > MOST_ROWS_DRAWN:
        raise ScenarioError(
            f"a chart of {len(chart.rows):,} rows is too long to draw; write it as .csv or .xlsx"
        )
    figure = Figure((11, MARGIN_INCHES + ROW_INCHES * longest), layout="constrained")
    (panels,) = figure.subplots(1, len(sections), squeeze=False)
    for axes, (key, rows) in zip(panels, sections.items(), strict=True):
        height = (len(rows) + 1) / (longest + 1)
        table = axes.table(
            [row[1:] for row in rows],
            [[chart.colours.get(code[:1], "white") for code in row[1:]] for row in rows],
            cellLoc="center",
            rowLabels=[f" {row[0].removeprefix(key).strip()} " for row in rows],
            colLabels=chart.headers[1:],
            bbox=(0.08, 1 - height, 0.92, height),
        )
        table.auto_set_font_size(False)
        if not chart.sections:  # then it is a list, whose columns may differ widely
            table.auto_set_column_width(range(len(chart.headers) - 1))
        for cell in table.get_celld().values():
            cell.set_edgecolor("#999999")
        axes.set_title(titles[key], fontweight="bold")
        axes.set_axis_off()
    figure.suptitle("\n".join(text(line, 200) for line in fill(chart.title, 130).splitlines()))
    figure.supxlabel(chart.legend, fontsize=8)
    figure.savefig(path, dpi=130)

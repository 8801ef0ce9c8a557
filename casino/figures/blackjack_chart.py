"""A blackjack chart as a file: a sheet that `play` can read, or a picture."""

from __future__ import annotations

from pathlib import Path
from textwrap import fill

from casino.games.blackjack.chart_notation import LEGEND, code_of
from casino.games.blackjack.charts import ROWS, UPCARDS, Chart, card_name
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.worksheet import Worksheet

# By the first letter of a code, from Okabe and Ito's colours.
FILLS = {"H": "#FFFFFF", "S": "#F0E442", "D": "#56B4E9", "P": "#5CC8A8", "R": "#E8A0C4"}


def write_chart(chart: Chart, title: str, path: Path) -> None:
    suffix, header = path.suffix.lower(), ["hand", *map(card_name, UPCARDS)]
    rows = [[str(row), *(code_of(chart[row, up]) for up in UPCARDS)] for row in ROWS]
    if suffix == ".csv":
        write_csv(path, [header, *rows])
    elif suffix == ".xlsx":
        write_workbook(path, [Worksheet("chart", header, rows)])
    else:
        _draw(header, rows, title, path)


def _draw(header: list[str], rows: list[list[str]], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    from casino.figures.charts import text

    figure = Figure((11, 6.2), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 3), ("hard", "soft", "pair"), strict=True):
        own = [row for row in rows if row[0].startswith(kind)]
        height = (len(own) + 1) / 18
        table = axes.table(
            [row[1:] for row in own],
            [[FILLS[code[0]] for code in row[1:]] for row in own],
            cellLoc="center",
            rowLabels=[f" {row[0].split()[1]} " for row in own],
            colLabels=header[1:],
            bbox=(0.08, 1 - height, 0.92, height),
        )
        table.auto_set_font_size(False)
        for cell in table.get_celld().values():
            cell.set_edgecolor("#999999")
        axes.set_title({"pair": "Pairs"}.get(kind, f"{kind.title()} totals"), fontweight="bold")
        axes.set_axis_off()
    figure.suptitle("\n".join(text(line, 200) for line in fill(title, 130).splitlines()))
    figure.supxlabel(f"Columns are the dealer's upcard. {LEGEND}", fontsize=8)
    figure.savefig(path, dpi=130)

"""Matplotlib figures as grids of equal panels, all in one style."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.image import imsave
from matplotlib.ticker import MaxNLocator

from casino.figures.plots import shortened

DASHES = ("-", "--", ":", "-.")
WIDTH, HEIGHT, TITLE_HEIGHT = 4.8, 3.5, 0.4  # of a panel, in inches
NOTE_POINTS, NOTE_LINE, NOTE_LETTERS = 8.5, 0.16, 62  # its type, and a line's inches and length
LEAST_DPI, MOST_DPI, PROJECTOR_LINES = 130, 200, 1080
OTHER_SCRIPTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "Arial Unicode MS",
)
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.6,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.4,
    "text.usetex": False,
    "text.parse_math": True,
}


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    draw: Callable[[Axes], None]
    series: Sequence[str] = ()  # names for the legend, in the order of the artists' labels
    left: float = 1.0  # inches for the labels of the y axis
    note: str = ""  # under the x axis


class Chart(NamedTuple):
    title: str
    panels: Sequence[Panel]
    key: Sequence[str] = ()  # lines under all the panels


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        with io.BytesIO() as data, _styled():
            self.savefig(data, format="png", dpi=100)
            return data.getvalue()


def text(name: str, most: int = 44) -> str:
    """Shorten a name for a label, and escape the $ signs that Matplotlib reads as mathematics."""
    return shortened(name, most).replace("$", r"\$")


@contextmanager
def _styled() -> Iterator[None]:
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in OTHER_SCRIPTS if name in installed)]
    with matplotlib.rc_context({**STYLE, "font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def draw(chart: Chart) -> Figure:
    columns = min(2, len(chart.panels))
    rows = ceil(len(chart.panels) / columns)
    notes = [wrap(panel.note, NOTE_LETTERS, break_on_hyphens=False) for panel in chart.panels]
    for_notes = NOTE_LINE * max(map(len, notes))
    for_key = NOTE_LINE * (len(chart.key) + 0.5) if chart.key else 0
    width, height = WIDTH * columns, (HEIGHT + for_notes) * rows + TITLE_HEIGHT + for_key
    dpi = min(MOST_DPI, max(LEAST_DPI, round(PROJECTOR_LINES / height)))
    with _styled():
        figure = NotebookFigure((width, height), dpi)
        figure.suptitle(text(chart.title), y=1 - 0.08 / height, fontsize=13, fontweight="bold")
        if chart.key:
            key = "\n".join(text(line, NOTE_LETTERS * columns) for line in chart.key)
            figure.text(0.3 / width, for_key / height, key, va="top", fontsize=NOTE_POINTS)
        for at, panel in enumerate(chart.panels):
            row, column = divmod(at, columns)
            longest = min(18, max(map(len, panel.series), default=1))
            legend_columns = max(1, min(len(panel.series), 50 // (7 + longest)))
            top = 0.36 + 0.2 * ceil(len(panel.series) / legend_columns)
            foot = (rows - 1 - row) * (HEIGHT + for_notes) + for_notes + for_key
            left, bottom = column * WIDTH + panel.left, foot + 0.56
            across, up = WIDTH - panel.left - 0.3, HEIGHT - 0.56 - top
            axes = figure.add_axes((left / width, bottom / height, across / width, up / height))
            _fill(axes, panel, legend_columns, top, (WIDTH / 2 - panel.left) / across)
            if notes[at]:
                note = "\n".join(text(line, NOTE_LETTERS) for line in notes[at])
                place = (column + 0.5) / columns, (foot + 0.05) / height
                figure.text(*place, note, ha="center", va="top", fontsize=NOTE_POINTS)
    return figure


def _fill(axes: Axes, panel: Panel, legend_columns: int, top: float, middle: float) -> None:
    axes.grid(axis="y")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    panel.draw(axes)
    # A fixed height spares Matplotlib from measuring everything to place the title.
    axes.set_title(text(panel.title), x=middle, y=1, pad=(top - 0.26) * 72)
    axes.set(xlabel=text(panel.x_label), ylabel=text(panel.y_label))
    if panel.series:
        handles, labels = axes.get_legend_handles_labels()
        handles = [handles[labels.index(str(at))] for at in range(len(panel.series))]
        legend = axes.legend(
            handles, labels, loc="lower center", bbox_to_anchor=(middle, 1), ncols=legend_columns
        )
        for entry, name in zip(legend.get_texts(), panel.series, strict=True):
            entry.set_text(text(name, 18))  # set afterwards, or a name like _a would be hidden


def as_pngs(charts: Iterable[Chart]) -> list[bytes]:
    """Return each chart as a PNG. One is compressed in a thread while the next is drawn."""
    with ThreadPoolExecutor(1) as compressor:
        return list(compressor.map(_compressed, map(_pixels, charts)))


def _pixels(chart: Chart) -> memoryview:
    with _styled():
        canvas = FigureCanvasAgg(draw(chart))
        canvas.draw()
    return canvas.buffer_rgba()


def _compressed(pixels: memoryview) -> bytes:
    with io.BytesIO() as data:
        imsave(data, pixels, format="png", pil_kwargs={"compress_level": 2})
        return data.getvalue()


def save(chart: Chart, path: Path) -> None:
    with _styled():
        draw(chart).savefig(path)

"""Lays out a plot for the page. The macro `plot` in templates/parts.html writes the SVG."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casino.analysis.rounds import thin
from casino.figures.plots import INK, Mark, Plot, Scale, pieces, shortened

# In the units of the drawing, which are about half a pixel, so that whole numbers will do.
LETTER, TOP, RIGHT, BOTTOM, AXIS_LABEL = 14, 16, 44, 84, 52
LONGEST_NAME = 17
ARROWHEAD = 11
# Black and grey would vanish on a dark page, so report.css gives them a colour in each scheme.
BY_SCHEME = {INK: "var(--ink)", "#000000": "var(--black)"}


class Drawing(NamedTuple):
    left: int  # the four edges of the area that holds the marks
    right: int
    top: int
    bottom: int
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]
    paths: list[tuple[Mark, str]]


def css_colour(colour: str) -> str:
    return BY_SCHEME.get(colour, colour)


def drawing(plot: Plot, width: int, height: int, most_points: int) -> Drawing:
    """Lay out the plot. A line of over `most_points` is thinned, and keeps its peaks."""
    y_ticks = [(value, shortened(name, LONGEST_NAME)) for value, name in plot.y.ticks]
    left = LETTER * (1 + max((len(name) for _, name in y_ticks), default=0))
    if plot.y.label:
        left += AXIS_LABEL
    right, bottom = width - RIGHT, height - BOTTOM

    def across(values: ArrayLike) -> NDArray[np.int64]:
        return _placed(values, plot.x, left, right)

    def up(values: ArrayLike) -> NDArray[np.int64]:
        return _placed(values, plot.y, bottom, TOP)

    def path(mark: Mark) -> str:
        return "".join(
            _path(mark, across(points[:, 0]), up(points[:, 1]), most_points)
            for points in pieces(mark)
        )

    x_places = [(int(across(value)), name) for value, name in plot.x.ticks]
    y_places = [(int(up(value)), name) for value, name in y_ticks]
    paths = [(mark, path(mark)) for mark in plot.marks]
    return Drawing(left, right, TOP, bottom, x_places, y_places, paths)


def _placed(values: ArrayLike, scale: Scale, start: int, end: int) -> NDArray[np.int64]:
    share = (np.asarray(values, float) - scale.low) / (scale.high - scale.low)
    return np.rint(start + share * (end - start)).astype(np.int64)


def _path(mark: Mark, x: NDArray[np.int64], y: NDArray[np.int64], most_points: int) -> str:
    if mark.kind == "dots":
        return "".join(f"M{a} {b}h0" for a, b in zip(x.tolist(), y.tolist(), strict=True))
    if mark.kind == "arrow":
        dx, dy = (ARROWHEAD * int(np.sign(each[1] - each[0])) for each in (x, y))
        head = f"m{-dx - dy} {-dy - dx}L{x[1]} {y[1]}l{dy - dx} {dx - dy}"
        return f"M{x[0]} {y[0]}L{x[1]} {y[1]}{head}"
    is_corner = np.ones(len(y), bool)
    is_corner[1:-1] = (y[1:-1] != y[:-2]) | (y[1:-1] != y[2:])
    x, kept_y = x[is_corner], y[is_corner]
    points = (x, kept_y) if len(x) <= most_points else thin(x, kept_y, 2 * len(x) // most_points)
    moves = " ".join(map(str, np.diff(points).T.ravel().tolist())).replace(" -", "-")
    return f"M{points[0][0]} {points[1][0]}l{moves or '0 0'}"

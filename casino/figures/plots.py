"""A figure of the report as plain data. `svg` draws it in the page, and `png` in a file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casino.reading.values import DAY_MS, WEEK_MS
from casino.scenario.schedules import Opening
from casino.wording.amounts import clock, exact_clock, stated_percent, weekday

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
INK = "#333333"
MOST_STEPS = 5  # between the ticks of an axis
MARGIN = 0.04
ARROW_ROOM = 0.25  # beyond a figure whose interval has no end, as a share of the largest figure
CLOCK_STEPS_S = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200, 10_800, 14_400, 21_600, 43_200)

Values = NDArray[np.float64]
# Past this, days are numbered. The last guests of a week leave a little after its end.
OVER_A_WEEK_MS = WEEK_MS + DAY_MS // 4


class Mark(NamedTuple):
    """A NaN ends one line or shape, and the next begins after it.

    A rule is a thin line, and an arrow is a level or upright rule with a head. A band is faint.
    """

    kind: Literal["line", "rule", "arrow", "area", "band", "dots"]
    x: Values
    y: Values
    colour: str
    name: str = ""  # in the legend
    dash: int = 0  # solid, dashed, dotted, or both


class Scale(NamedTuple):
    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    is_names: bool = False


class Plot(NamedTuple):
    title: str
    x: Scale
    y: Scale
    marks: Sequence[Mark]
    part: str = ""  # what tells it from the case's other plots in the same figure
    note: str = ""  # what the axes cannot show, such as the amount at which a line ends

    @property
    def footnote(self) -> str:
        """Return the note, with the meaning of any arrows."""
        if any(mark.kind == "arrow" for mark in self.marks):
            return f"{self.note} An arrow is an interval with no end.".strip()
        return self.note


class Picture(NamedTuple):
    """One case's plots of one figure. Those of all cases go into the PNG file of that name."""

    name: str
    title: str
    plots: Sequence[Plot]
    key: Sequence[str] = ()  # lines for the foot of the file, which lacks the page's tables


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line(x: ArrayLike, y: ArrayLike, index: int, name: str = "") -> Mark:
    """Return the `index`th of several lines, which differ in colour and in their dashes."""
    return Mark("line", _floats(x), _floats(y), colour(index), name, index // 2 % 4)


def stairs(edges: ArrayLike, y: ArrayLike, index: int, name: str = "") -> Mark:
    return line(np.repeat(edges, 2)[1:-1], np.repeat(y, 2), index, name)


def rules(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> Mark:
    return Mark("rule", _shapes(x0, x1), _shapes(y0, y1), INK)


def intervals(at: Values, figures: Values, scale: Scale, is_upright: bool = False) -> list[Mark]:
    """Return a rule for each interval, or an arrow to the edge of `scale` if it has only one end.

    The rows of `figures` are the values, the low ends and the high ends.
    """
    _, lows, highs = figures
    has_low, has_high = ~np.isnan(lows), ~np.isnan(highs)
    starts = np.where(has_low, lows, highs)
    ends = np.where(has_low, np.where(has_high, highs, scale.high), scale.low)
    closed, opened = (
        rules(starts[own], at[own], ends[own], at[own])
        for own in (has_low & has_high, has_low != has_high)
    )
    marks = [closed, opened._replace(kind="arrow")] if len(opened.x) else [closed]
    return [mark._replace(x=mark.y, y=mark.x) for mark in marks] if is_upright else marks


def extent(figures: Values) -> Values:
    """Return what a scale must hold to show the `intervals` of these figures, arrows included."""
    values, lows, highs = figures
    room = ARROW_ROOM * np.nanmax(np.abs(np.append(figures, 0)))
    direction = np.isnan(highs).astype(int) - np.isnan(lows)
    return np.append(figures, values + room * direction)


def bars(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, fill: str, name: str = ""
) -> Mark:
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    return Mark("area", _shapes(x0, x1, x1, x0), _shapes(y0, y0, y1, y1), fill, name)


def band(x: ArrayLike, low: Values, high: Values, index: int, name: str = "") -> Mark:
    """Return the band between two lines, with a gap wherever `low` is NaN."""
    gap = [[np.nan], [np.nan]]
    outline: list[ArrayLike] = [gap]
    for known in _stretches(low):
        own = _floats(x)[known]
        outline += [[own, low[known]], [own[::-1], high[known][::-1]], gap]
    xs, ys = np.hstack(outline)
    return Mark("band", xs, ys, colour(index), name)


def pieces(mark: Mark) -> list[Values]:
    """Return the points of each line or shape, with a row for each point."""
    points = np.column_stack([mark.x, mark.y])
    return [points[run] for run in _stretches(mark.x + mark.y)]


def _stretches(values: Values) -> list[slice]:
    """Return the slices that lie between the NaNs."""
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def _floats(values: ArrayLike) -> Values:
    return np.asarray(values, float)


def _shapes(*corners: ArrayLike) -> Values:
    return np.column_stack(np.broadcast_arrays(*corners, np.nan)).ravel()


def short(ticks: Values, value: float, sign: str) -> str:
    """Return a tick's label, such as $25k, with as many decimals as tell the ticks apart."""
    largest, sizes = np.abs(ticks).max(), ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
    size, suffix = next((each for each in sizes if largest >= max(each[0], 10_000)), (1, ""))
    scaled = np.divide(ticks, size)
    digits = next((d for d in range(7) if np.abs(scaled.round(d) - scaled).max() < 1e-8), 2)
    digits = max(digits, 2) if sign and digits and not suffix else digits
    if abs(value) < 1e-9:
        return f"{sign}0"
    minus = "\u2212" if value < 0 else ""
    return f"{minus}{sign}{abs(value) / size:,.{digits}f}{suffix}"


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "\u2026"


def _round_step(least: float) -> float:
    unit = 10.0 ** floor(log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)


def _multiples(step: float, low: float, high: float) -> Values:
    return _floats(range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)) * step


def _fit(values: Iterable[ArrayLike], least_step: float, steps: int) -> tuple[float, float, Values]:
    """Return the ends of an axis that shows all the values, and its ticks. An end at 0 stays."""
    shown = np.hstack([np.nan, *values])
    shown = shown[np.isfinite(shown)]
    low, high = (shown.min(), shown.max()) if len(shown) else (0, 0)
    high = max(high, low + max(least_step, abs(low) * 1e-6))
    step, margin = _round_step(max(least_step, (high - low) / steps)), (high - low) * MARGIN
    low = low - margin if low else 0.0
    high = high + margin if high else 0.0
    return low, high, _multiples(step, low, high)


def amounts(
    label: str, values: Iterable[ArrayLike], sign: str = "$", steps: int = MOST_STEPS + 1
) -> Scale:
    low, high, ticks = _fit(values, 0.01, steps)
    return Scale(label, low, high, [(tick, short(ticks, tick, sign)) for tick in ticks])


def gains(label: str, values: ArrayLike) -> Scale:
    """Return a scale of dollars that has 0 in the middle, and a round amount at each end."""
    reach = _round_step(np.nanmax(np.abs(np.append(values, 0.01))))
    return amounts(label, [-reach, reach], steps=2)


def counts(label: str, values: Iterable[ArrayLike]) -> Scale:
    low, high, ticks = _fit([0, *values], 1, MOST_STEPS)
    return Scale(label, low, high, [(tick, short(ticks, tick, "")) for tick in ticks])


def durations(label: str, values_ms: Sequence[ArrayLike]) -> Scale:
    """Return a scale in minutes, or in seconds if all the values are short."""
    unit, name = (60_000, "min") if (np.hstack(values_ms) > 120_000).any() else (1000, "s")
    scale = amounts(f"{label} ({name})", [0, *(np.divide(each, unit) for each in values_ms)], "")
    ticks = [(tick * unit, text) for tick, text in scale.ticks]
    return Scale(scale.label, scale.low * unit, scale.high * unit, ticks)


def shares(label: str, values: Iterable[ArrayLike]) -> Scale:
    low, high, ticks = _fit([0, *values], 1e-4, MOST_STEPS)
    return Scale(label, low, high, [(tick, stated_percent(tick)) for tick in ticks])


def names(label: str, shown: Sequence[str]) -> Scale:
    """Return a scale of names, with the first at 0 and at the top."""
    return Scale(label, len(shown) - 0.4, -0.6, list(enumerate(shown)), is_names=True)


def day_number(opening: Opening, ms: int) -> int:
    return (opening.clock_ms + ms) // DAY_MS + 1


def day_name(opening: Opening, ms: int, span_ms: int) -> str:
    """Return what tells the days apart in so long a span: "", "Day 2,", "Fri" or "Day 12, Fri"."""
    number = f"Day {day_number(opening, ms):,}"
    # A floor that names no weekday is Monday's only by default, and may well be a Saturday's.
    if opening.day is None and span_ms <= 2 * DAY_MS:
        return f"{number}," if span_ms > DAY_MS else ""
    day = weekday(opening.week_ms + ms)
    return f"{number}, {day}" if span_ms > OVER_A_WEEK_MS else day


def moment(opening: Opening, ms: int, span_ms: int, with_seconds: bool = False) -> str:
    time = (exact_clock if with_seconds else clock)(opening.clock_ms + ms)
    return f"{day_name(opening, ms, span_ms)} {time}".strip()


def clock_scale(opening: Opening, span_ms: int) -> Scale:
    """Return a scale of milliseconds from the opening, labelled by the clock."""
    span_ms, start = max(int(span_ms), 1000), opening.clock_ms  # it may come from an array
    most = 4 if span_ms > DAY_MS or span_ms < 300_000 else 6  # those labels are longer
    step = next((1000 * each for each in CLOCK_STEPS_S if 1000 * each * most >= span_ms), DAY_MS)
    if span_ms > OVER_A_WEEK_MS:
        step = round(_round_step(span_ms / DAY_MS / MOST_STEPS)) * DAY_MS

    def label(ms: int) -> str:
        if span_ms > OVER_A_WEEK_MS:
            return f"Day {day_number(opening, ms):,}"
        day = day_name(opening, ms, span_ms) if span_ms > DAY_MS else ""
        return day if step == DAY_MS else f"{day} {exact_clock(start + ms)}".strip()

    ticks = [round(tick) - start for tick in _multiples(step, start, start + span_ms)]
    name = "Time of day" if step < DAY_MS else "Day (each mark is at 00:00)"
    return Scale(name, 0, span_ms, [(ms, label(ms)) for ms in ticks])

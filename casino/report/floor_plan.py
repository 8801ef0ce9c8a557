"""A film of the floor, made ready for templates/floor.html and for the player's script."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.film import MOST_GROUPS, Film, Station
from casino.figures import plots
from casino.figures.plots import Plot, day_name, moment
from casino.reading.values import DAY_MS, HOUR_MS
from casino.report import panels
from casino.scenario.model import Case
from casino.wording.amounts import duration, exact_clock

MOST_ROUND_A_TABLE, MOST_MARKS = 16, 50  # past MOST_MARKS, one mark stands for several seats
FEWEST_FRAMES = 12
PLAYING_TIMES_S = (240, 60, 15)  # of the whole film; the second is the default
MINUTE_MS = 60_000
UNITS = {DAY_MS: "d", HOUR_MS: "h", MINUTE_MS: "min", 1000: "s"}
FRAMES_A_LONG_STEP = 5  # at least


class StationView(NamedTuple):
    """A station in the frame that is shown when no script runs."""

    name: str
    is_table: bool  # drawn with its seats round it, and not in rows
    marks: list[int | None]  # the group in each seat
    taken: int
    seats: int
    open_tables: int
    tables: int

    @property
    def row(self) -> int:
        """Return how many marks stand side by side in a bank of machines."""
        return min(len(self.marks), 5 if len(self.marks) <= 25 else 10)


def marks_of(by_group: Sequence[int], seats: int, marks: int) -> list[int | None]:
    """Return the group that each mark shows. The player's script has the same rule."""
    ends = -(-np.cumsum(by_group) * marks // max(seats, 1))
    groups = ends.searchsorted(np.arange(marks), "right").tolist()
    return [group if group < len(by_group) else None for group in groups]


def _packed(series: NDArray[np.int64]) -> list[Any]:
    """Return the series as lists, in which a value that lasts is written as [value, frames]."""
    if series.ndim > 1:
        return [_packed(row) for row in series]
    starts = np.flatnonzero(np.append(True, series[1:] != series[:-1]))
    runs = zip(series[starts].tolist(), np.diff(starts, append=len(series)).tolist(), strict=True)
    return [item for v, frames in runs for item in ([[v, frames]] if frames > 3 else [v] * frames)]


@dataclass(frozen=True)
class DrawnFloor:
    case: Case
    replication: int
    film: Film

    def within(self, most_bytes: float) -> DrawnFloor:
        """Return the floor with as few frames dropped as will make its data fit, if any will."""
        plan = self
        while len(json.dumps(plan.data, separators=(",", ":"))) > most_bytes:
            if len(coarser := plan.film.coarser()) < FEWEST_FRAMES:
                break
            plan = DrawnFloor(self.case, self.replication, coarser)
        return plan

    @property
    def span_ms(self) -> int:
        return (len(self.film) - 1) * self.film.step_ms

    @cached_property
    def busiest(self) -> int:
        return int((self.film.seated.sum(axis=(0, 1)) + self.film.waiting.sum(axis=0)).argmax())

    @property
    def time(self) -> str:
        return moment(self.case.opening, self.busiest * self.film.step_ms, self.film.ended_ms, True)

    @property
    def seated(self) -> int:
        return int(self.film.seated[..., self.busiest].sum())

    @property
    def waiting(self) -> int:
        return int(self.film.waiting[:, self.busiest].sum())

    @property
    def groups(self) -> list[str]:
        names = [group.name for group in self.case.groups]
        if len(names) > MOST_GROUPS:
            return [*names[: MOST_GROUPS - 1], f"{len(names) - MOST_GROUPS + 1} other groups"]
        return names

    @property
    def speeds(self) -> list[tuple[float, str]]:
        """Return each speed in frames a second, and in words."""
        each_second = [self.span_ms / seconds for seconds in PLAYING_TIMES_S]
        return [(ms / self.film.step_ms, f"{duration(ms)} a second") for ms in each_second]

    @property
    def steps(self) -> list[tuple[int, str]]:
        """Return the frames and the length of a short step, and of a long one if that fits."""
        step_ms = self.film.step_ms
        longer = [ms for ms in UNITS if FRAMES_A_LONG_STEP * step_ms <= ms < self.span_ms]
        return [(ms // step_ms, _in_whole_units(ms)) for ms in (step_ms, *longer[-1:])]

    @property
    def days(self) -> dict[int, str]:
        """Return the name of each day that has a frame, by the midnights since the opening.

        There are none if the time of day is enough to tell the frames apart.
        """
        if self.span_ms < DAY_MS:
            return {}
        opening, names = self.case.opening, dict[int, str]()
        for ms in range(0, self.span_ms + 1, self.film.step_ms):
            if (day := plots.day_number(opening, ms) - 1) not in names:
                name = day_name(opening, ms, self.film.ended_ms).rstrip(",") or f"Day {day + 1}"
                names[day] = f"Next {name}" if name in names.values() else name
        return names

    @property
    def day_and_clock(self) -> tuple[int, str]:
        """Return the busiest frame's key in `days`, and its time of day."""
        ms = self.case.opening.clock_ms + self.busiest * self.film.step_ms
        return ms // DAY_MS, exact_clock(ms)

    @property
    def queue(self) -> list[int | None]:
        by_group = self.film.waiting[:, self.busiest].tolist()
        return marks_of(by_group, max(MOST_MARKS, self.waiting), MOST_MARKS)

    @property
    def pits(self) -> Iterator[tuple[str, int, list[StationView]]]:
        """Yield each pit's name, its minimum in cents, and its stations."""
        cents = self.film.min_bets[:, self.busiest].tolist()
        minimums = {pit.name: least for pit, least in zip(self.case.pits, cents, strict=True)}
        for name, own in groupby(enumerate(self.film.stations), lambda each: each[1].pit.name):
            yield name, minimums[name], [self._station(*each) for each in own]

    def _station(self, at: int, station: Station) -> StationView:
        seated = self.film.seated[at, :, self.busiest].tolist()
        seats = station.pit.seats * len(station.labels)
        is_table = len(station.labels) == 1 and not station.pit.game.style.machine
        return StationView(
            name=_name(station),
            is_table=is_table and seats <= MOST_ROUND_A_TABLE,
            marks=marks_of(seated, seats, min(seats, MOST_MARKS)),
            taken=sum(seated),
            seats=seats,
            open_tables=int(self.film.open_tables[at, self.busiest]),
            tables=len(station.labels),
        )

    @cached_property
    def curve(self) -> Plot:
        x = plots.clock_scale(self.case.opening, self.span_ms)
        return panels.house_curve(self.film.house_curve, x)

    @cached_property
    def data(self) -> dict[str, Any]:
        film, opening = self.film, self.case.opening
        shown = {station.pit.name for station in film.stations}
        is_drawn = [pit.name in shown for pit in self.case.pits]
        times_ms = np.arange(len(film)) * film.step_ms
        days = (day_name(opening, ms, film.ended_ms) for ms in times_ms.tolist())
        return {
            "stepMs": film.step_ms,
            "opensMs": opening.clock_ms,
            "days": [[name, len(list(frames))] for name, frames in groupby(days)],
            "groups": self.groups,
            "stations": [_full_name(station) for station in film.stations],
            "seated": _packed(film.seated),
            "open": _packed(film.open_tables),
            "minimums": _packed(film.min_bets[is_drawn]),
            "waiting": _packed(film.waiting),
            "turnedAway": _packed(film.turned_away),
            "house": _packed(film.house),
            "wins": [[-(-win.time_ms // film.step_ms), *win[1:]] for win in film.wins],
        }


def _in_whole_units(ms: int) -> str:
    unit = next(unit for unit in UNITS if ms % unit == 0)
    return f"{ms // unit:,} {UNITS[unit]}"


def _name(station: Station) -> str:
    """Return the station's numbers in its pit, such as "3" or "26-50"."""
    ends = (station.labels[0], station.labels[-1])
    numbers = [label.removeprefix(station.pit.name).lstrip("-") or "1" for label in ends]
    return "\u2013".join(dict.fromkeys(numbers))


def _full_name(station: Station) -> str:
    return station.labels[0] if len(station.labels) == 1 else f"{station.pit.name} {_name(station)}"

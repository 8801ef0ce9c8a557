"""A roster as a file: a sheet that `count` can read, a scenario that uses it, or a picture."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario.loading import stored_form
from casino.scenario.model import Scenario
from casino.scenario.schedules import Opening
from casino.staffing.roster import Staffing
from casino.store.outputs import PICTURE_ENDINGS
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.amounts import clock, weekday
from casino.wording.worksheet import Cell, Worksheet

SCENARIOS = (".yaml", ".yml")
ENDINGS = (".csv", ".xlsx", ".json", *SCENARIOS, *PICTURE_ENDINGS)


class RosterGrid:
    """The times of a roster, with a row for each day and a column for each hour of the clock."""

    def __init__(self, staffing: Staffing[Any], opening: Opening) -> None:
        times = list(next(iter(staffing.roster.values())))
        self.times = [times[at : at + 24] for at in range(0, len(times), 24)]
        self.clocks = [clock(opening.clock_ms + at * HOUR_MS) for at in range(len(self.times[0]))]
        days = [weekday(opening.week_ms + at * DAY_MS) for at in range(len(self.times))]
        self.days = days if " " in times[0] else [""]
        self.over = {(h["table"], h["time"]) for h in staffing.over_limit + staffing.out_of_reach}

    def mark(self, pit: str, time: str) -> str:
        return "!" if (pit, time) in self.over else ""


def write_roster(staffing: Staffing[Any], scenario: Scenario, path: Path) -> None:
    """Write the kind of file that the path's ending names. `staffing` is the whole answer."""
    suffix, roster = path.suffix.lower(), staffing.roster
    header = ["time", *roster]
    times = next(iter(roster.values()))
    rows: list[list[Cell]] = [[time, *(pit[time] for pit in roster.values())] for time in times]
    if suffix == ".csv":
        write_csv(path, [header, *rows])
    elif suffix == ".xlsx":
        write_workbook(path, [Worksheet("roster", header, rows)])
    elif suffix == ".json":
        path.write_text(json.dumps(staffing, indent=1) + "\n", "utf-8")
    elif suffix in SCENARIOS:
        _write_scenario(staffing, scenario, path)
    else:
        _draw(staffing, scenario, path)


def _write_scenario(staffing: Staffing[Any], scenario: Scenario, path: Path) -> None:
    """Write the scenario with the roster as its counts, so that it needs no other file."""
    from ruamel.yaml import YAML

    stated = stored_form(scenario)["scenario"]
    tables = stated["tables"] = dict(stated["tables"])
    for name, keys in tables.items():
        if counts := staffing.roster.get(name.strip()):
            others = {key: value for key, value in keys.items() if key.casefold() != "count"}
            tables[name] = others | {"count": counts}
    YAML().dump(stated, path)


def _draw(staffing: Staffing[Any], scenario: Scenario, path: Path) -> None:
    from matplotlib.figure import Figure

    from casino.figures.charts import text

    grid, pits = RosterGrid(staffing, scenario.cases[0].opening), len(staffing.roster)
    days, hours = grid.days, grid.clocks
    size = max(7, 1.2 + 0.42 * len(hours)), 0.9 + pits * (0.9 + 0.32 * len(days))
    figure = Figure(size, layout="constrained")
    for axes, (pit, counts) in zip(
        figure.subplots(pits, squeeze=False)[:, 0], staffing.roster.items(), strict=True
    ):
        cells, most = np.full((len(days), len(hours)), np.nan), max(1, *counts.values())
        for day, row in enumerate(grid.times):
            for hour, time in enumerate(row):
                cells[day, hour] = counts[time]
                label = f"{counts[time]}{grid.mark(pit, time)}"
                ink = "white" if counts[time] > 0.6 * most else "black"
                axes.text(hour, day, label, ha="center", va="center", color=ink, fontsize=9)
        axes.imshow(cells, cmap="Blues", vmin=0, vmax=most, aspect="auto")
        axes.set_xticks(range(0, len(hours), 2), hours[::2])
        axes.set_yticks(range(len(days)), days)
        axes.tick_params(length=0)
        axes.set_title(text(pit), loc="left", fontweight="bold")
    limit = f"{100 * staffing.max_turnaway:g}%"
    figure.suptitle(f"{text(scenario.name)}: tables open, for turn-aways of up to {limit}")
    note = f"Each row is a day from {hours[0]}."
    if grid.over:
        note += " A ! marks an hour over the limit."
    figure.supxlabel(note, fontsize=9)
    figure.savefig(path, dpi=130)

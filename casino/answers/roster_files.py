"""A roster as a file: a sheet that `count` can read, a scenario that uses it, or a picture."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from casino.answers.staff_words import grid, marked
from casino.scenario.loading import stored_form
from casino.staffing.roster import Staffing
from casino.store.outputs import PICTURE_ENDINGS
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.worksheet import Cell, Worksheet

SCENARIOS = (".yaml", ".yml")
ENDINGS = (".csv", ".xlsx", ".json", *SCENARIOS, *PICTURE_ENDINGS)


def write_roster(staffing: Staffing, path: Path, json_text: str) -> None:
    suffix, roster = path.suffix.lower(), staffing.roster
    header = ["time", *roster]
    times = next(iter(roster.values()))
    rows: list[list[Cell]] = [[time, *(pit[time] for pit in roster.values())] for time in times]
    if suffix == ".csv":
        write_csv(path, [header, *rows])
    elif suffix == ".xlsx":
        write_workbook(path, [Worksheet("roster", header, rows)])
    elif suffix == ".json":
        path.write_text(json_text + "\n", "utf-8")
    elif suffix in SCENARIOS:
        _write_scenario(staffing, path)
    else:
        _draw(staffing, path)


def _write_scenario(staffing: Staffing, path: Path) -> None:
    """It needs no other file."""
    from ruamel.yaml import YAML

    scenario = stored_form(staffing.scenario)["scenario"]
    scenario["tables"] = {
        name: {key: value for key, value in keys.items() if key.casefold() != "count"}
        | {"count": staffing.roster[name.strip()]}
        if name.strip() in staffing.roster
        else keys
        for name, keys in scenario["tables"].items()
    }
    YAML().dump(scenario, path)


def _draw(staffing: Staffing, path: Path) -> None:
    from matplotlib.figure import Figure

    from casino.figures.charts import text

    days, hours, times = grid(staffing, next(iter(staffing.roster)))
    over, pits = marked(staffing), len(staffing.roster)
    size = max(7, 1.2 + 0.42 * len(hours)), 0.9 + pits * (0.9 + 0.32 * len(days))
    figure = Figure(size, layout="constrained")
    for axes, (pit, counts) in zip(
        figure.subplots(pits, squeeze=False)[:, 0], staffing.roster.items(), strict=True
    ):
        cells, most = np.full((len(days), len(hours)), np.nan), max(1, *counts.values())
        for day, row in enumerate(times):
            for hour, time in enumerate(row):
                cells[day, hour] = counts[time]
                label = str(counts[time]) + "!" * ((pit, time) in over)
                ink = "white" if counts[time] > 0.6 * most else "black"
                axes.text(hour, day, label, ha="center", va="center", color=ink, fontsize=9)
        axes.imshow(cells, cmap="Blues", vmin=0, vmax=most, aspect="auto")
        axes.set_xticks(range(0, len(hours), 2), hours[::2])
        axes.set_yticks(range(len(days)), days)
        axes.tick_params(length=0)
        axes.set_title(text(pit), loc="left", fontweight="bold")
    limit = f"{100 * staffing.max_turnaway:g}%"
    figure.suptitle(f"{text(staffing.scenario.name)}: tables open, for turn-aways of up to {limit}")
    note = f"Each row is a day from {hours[0]}." + " A ! marks an hour over the limit." * bool(over)
    figure.supxlabel(note, fontsize=9)
    figure.savefig(path, dpi=130)

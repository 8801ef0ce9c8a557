"""`casino staff`: how many tables to open in each hour."""

from __future__ import annotations

import json
from collections.abc import Iterator
from math import isnan
from pathlib import Path

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.periods import Period, period_of
from casino.answers.answer import Answer, Interval, Parts, not_in_json, plain
from casino.answers.frames import as_columns
from casino.answers.phrases import amount, ranged, share
from casino.batch.watcher import Watcher
from casino.options import StaffOptions
from casino.reading.values import DAY_MS, HOUR_MS
from casino.scenario.loading import stored_form
from casino.scenario.model import Scenario
from casino.scenario.schedules import Opening
from casino.staffing.roster import RosterFigures, RosterHour, Staffing, find_roster
from casino.store.outputs import PICTURE_ENDINGS, require_ending, writing_outputs
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.amounts import clock, counted, dollars, duration, percent, weekday
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable
from casino.wording.worksheet import Cell, Worksheet

MOST_HOURS_NAMED = 5
SCENARIOS = (".yaml", ".yml")
ENDINGS = (".csv", ".xlsx", ".json", *SCENARIOS, *PICTURE_ENDINGS)


class StaffAnswer(Answer, Staffing[Interval]):
    """A roster, and how it did on fresh draws. Its keys are the fields of `Staffing`."""

    estimates: Staffing[Estimate] = not_in_json()  # the same figures, with NaN in place of None
    period: Period = not_in_json()
    grid: RosterGrid = not_in_json()

    def text_parts(self) -> Parts:
        pits = [
            [name, _pit_share(pit["as_given"]), _pit_share(pit["with_roster"])]
            for name, pit in self.estimates.turned_away.items()
        ]
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        return [
            f"{self.name}: a roster for {', '.join(self.roster)}, seed {self.seed}",
            *(self._grid_text(pit) for pit in self.roster),
            self._figures_table(),
            TextTable(["Turned away at", "As given", "With the roster"], pits),
            "\n".join([self._gain_in_words(), *self._verdict(), *cautions]),
            f"Each trial of the search played {self.period.counted(self.search_replications)}. The "
            f"figures are from {self.replications:,} others, the same for both columns. Expected "
            "profit is the profit with its luck taken out. Ranges in brackets are 95% intervals.",
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each pit and hour."""
        for hour in self.estimates.hours:
            row = {"table": hour["table"], "time": hour["time"]}
            count = self.roster[hour["table"]][hour["time"]]
            yield as_columns(row | {"count": count, "turned_away": hour["turned_away"]})

    def _grid_text(self, pit: str) -> str:
        grid, counts = self.grid, self.roster[pit]
        width = max(2, len(str(max(counts.values()))))
        lines = [f"{pit}: tables open in each hour from {grid.clocks[0]}"]
        lines.append("    " + " ".join(clock[:2].rjust(width) for clock in grid.clocks))
        for day, times in zip(grid.days, grid.times, strict=True):
            cells = (f"{counts[time]:>{width}}{grid.mark(pit, time):1}" for time in times)
            lines.append(f"{day:<4}{''.join(cells)}".rstrip())
        return "\n".join(lines)

    def _figures_table(self) -> TextTable:
        def column(figures: RosterFigures[Estimate]) -> dict[str, str]:
            away = figures["turned_away"]
            is_gain = figures is found.gain
            return {
                "Expected profit": ranged(figures["expected_profit_cents"], dollars),
                "Profit": ranged(figures["profit_cents"], dollars),
                "Table-hours": ranged(figures["table_hours"], amount),
                "Visits turned away": ranged(away, percent) if is_gain else _pit_share(away),
                "Mean wait": ranged(figures["mean_wait_ms"], _signed_duration),
            }

        found = self.estimates
        columns = [column(figures) for figures in (found.as_given, found.with_roster, found.gain)]
        rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
        headers = [f"Mean {self.period.each}", "As given", "With the roster", "Difference"]
        return TextTable(headers, rows)

    def _gain_in_words(self) -> str:
        gain = self.estimates.gain["expected_profit_cents"]
        figure = f"{ranged(gain)} {self.period.each}"
        if isnan(gain.value):
            return "These draws cannot tell what the roster does to the expected profit."
        if not gain.has_interval:
            return f"On these draws, the roster changed the expected profit by {figure}."
        if gain.low > 0:
            return f"The roster raises the expected profit: {figure}."
        verb = "lowers" if gain.high < 0 else "does not clearly change"
        return f"The roster {verb} the expected profit: {figure}."

    def _verdict(self) -> Iterator[str]:
        limit = f"{100 * self.max_turnaway:g}%"
        if hours := self.estimates.out_of_reach:
            yield (
                f"No roster can meet the limit of {limit}. In {counted(len(hours), 'hour')}, "
                f"marked !, too many are turned away with every table open: {_named(hours)}. "
                "Raise that pit's count, seats or opening hours, or the limit."
            )
        if hours := self.estimates.over_limit:
            yield (
                f"On the fresh draws, the roster was clearly over the limit of {limit} in "
                f"{counted(len(hours), 'hour')}, marked !: {_named(hours)}. Add a table there, or "
                f"search with more {mention('replications')}."
            )
        if self.meets_limit:
            line = f"On the fresh draws, no hour was clearly over the limit of {limit}."
            shares = [hour["turned_away"].value for hour in self.estimates.hours]
            if above := sum(each > self.max_turnaway for each in shares):
                line += f" In {above:,} of {len(shares):,} it was over"
                line += " by a margin that luck could give."
            yield line


def answer(question: StaffOptions, watcher: Watcher) -> StaffAnswer:
    out = question.out
    require_ending(out, "a roster", ENDINGS)
    with writing_outputs([out], question.overwrite, [question.scenario]) as outputs:
        scenario, staffing = find_roster(question, watcher)
        (case,) = scenario.cases
        grid = RosterGrid(staffing, case.opening)
        found = StaffAnswer(
            **plain(staffing), estimates=staffing, period=period_of(case), grid=grid
        )
        if out:
            with outputs.draft(out) as draft:
                _write_roster(found, scenario, draft)
    if out:
        watcher.note(f"wrote the roster to {out}")
    return found


def _signed_duration(ms: float) -> str:
    return f"-{duration(-ms)}" if ms < 0 else duration(abs(ms))


def _pit_share(seen: Estimate) -> str:
    if isnan(seen.value):
        return "nobody came"
    return ranged(seen.without_bound(), percent) if seen.value else "none seen"


def _named(hours: list[RosterHour[Estimate]]) -> str:
    worst = sorted(hours, key=lambda hour: -np.nan_to_num(hour["turned_away"].value))
    worst = worst[:MOST_HOURS_NAMED]
    texts = [f"{h['table']} at {h['time']}, {ranged(h['turned_away'], share)}" for h in worst]
    return "; ".join(texts if len(worst) == len(hours) else [*texts, "..."])


class RosterGrid:
    """The times of a roster, with a row for each day and a column for each hour of the clock."""

    def __init__(self, staffing: Staffing[Estimate], opening: Opening) -> None:
        times = list(next(iter(staffing.roster.values())))
        self.times = [times[at : at + 24] for at in range(0, len(times), 24)]
        self.clocks = [clock(opening.clock_ms + at * HOUR_MS) for at in range(len(self.times[0]))]
        days = [weekday(opening.week_ms + at * DAY_MS) for at in range(len(self.times))]
        self.days = days if " " in times[0] else [""]
        self.over = {(h["table"], h["time"]) for h in staffing.over_limit + staffing.out_of_reach}

    def mark(self, pit: str, time: str) -> str:
        return "!" if (pit, time) in self.over else ""


def _write_roster(staffing: StaffAnswer, scenario: Scenario, path: Path) -> None:
    """Write the kind of file that the path's ending names."""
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
        _draw(staffing, path)


def _write_scenario(staffing: StaffAnswer, scenario: Scenario, path: Path) -> None:
    """Write the scenario with the roster as its counts, so that it needs no other file."""
    from ruamel.yaml import YAML

    stated = stored_form(scenario)["scenario"]
    tables = stated["tables"] = dict(stated["tables"])
    for name, keys in tables.items():
        if counts := staffing.roster.get(name.strip()):
            others = {key: value for key, value in keys.items() if key.casefold() != "count"}
            tables[name] = others | {"count": counts}
    YAML().dump(stated, path)


def _draw(staffing: StaffAnswer, path: Path) -> None:
    from matplotlib.figure import Figure

    from casino.figures.charts import text

    grid, pits = staffing.grid, len(staffing.roster)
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
    figure.suptitle(f"{text(staffing.name)}: tables open, for turn-aways of up to {limit}")
    note = f"Each row is a day from {hours[0]}."
    if grid.over:
        note += " A ! marks an hour over the limit."
    figure.supxlabel(note, fontsize=9)
    figure.savefig(path, dpi=130)

"""`casino staff`: how many tables to open in each hour, or in each shift."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import isnan
from pathlib import Path

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.periods import Period, period_of
from casino.answers.answer import Answer, Interval, not_in_json, plain
from casino.answers.frames import as_columns
from casino.answers.phrases import amount, ranged, share
from casino.answers.screen import Need, Topic
from casino.batch.watcher import Watcher
from casino.core.names import fold
from casino.options import StaffOptions
from casino.reading.values import DAY_MS, HOUR_MS
from casino.records.flaws import listed
from casino.scenario.model import Scenario
from casino.scenario.schedules import Opening
from casino.staffing.roster import RosterFigures, RosterHour, Staffing, find_roster
from casino.staffing.shifts import InShifts
from casino.staffing.written import stated_with
from casino.store.outputs import PICTURE_ENDINGS, require_ending, writing_outputs
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.amounts import (
    clock,
    counted,
    dollars,
    duration,
    percent,
    stated_percent,
    weekday,
)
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

    def topics(self) -> list[Topic]:
        pits = [
            [name, _pit_share(pit["as_given"]), _pit_share(pit["with_roster"])]
            for name, pit in self.estimates.turned_away.items()
        ]
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        verdict = [self._gain_in_words(), *self._verdict(), *self._about_today()]
        away = TextTable(["Turned away at", "As given", "With the roster"], pits)
        grids = ([self._grid_text(pit)] for pit in self.roster)
        about = (
            f"{self.name}: a roster for {listed(list(self.roster))}, seed {self.seed}. Ranges in "
            "brackets are 95% intervals."
        )
        method = (
            f"Each trial of the search played {self.period.counted(self.search_replications)}. The "
            f"figures are from {self.replications:,} others, the same for both columns. Expected "
            "profit is the profit with its luck taken out."
        )
        return [
            Topic.of("", Need.ANSWER, "\n".join([*verdict, *cautions])),
            Topic.listing(
                "shifts", Need.SUPPORT, [self.shifts_table() if self.shift_hours else ""]
            ),
            Topic.listing("pits' hours", Need.FULL if self.shift_hours else Need.SUPPORT, *grids),
            Topic.of("the figures", Need.DETAIL, self._figures_table()),
            Topic.of("turn-aways by pit", Need.DETAIL, away),
            Topic.of("the method", Need.DETAIL, method),
            Topic.of("", Need.ANSWER, about),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each pit and hour."""
        for hour in self.estimates.hours:
            row = {"table": hour["table"], "time": hour["time"]}
            counts = {"count": self.roster[hour["table"]][hour["time"]]}
            if self.shift_hours:
                counts["shifts"] = self.grid.starting[hour["table"], hour["time"]]
            yield as_columns(row | counts | {"turned_away": hour["turned_away"]})

    def shifts_table(self) -> TextTable:
        """Return how many shifts start when, with a row for each pit and weekday."""
        rows = []
        for pit in self.roster:
            by_day = defaultdict[str, list[tuple[str, int]]](list)
            for shift in self.shifts or ():
                if shift["table"] == pit:
                    day, _, time = shift["start"].rpartition(" ")
                    by_day[day].append((time, shift["count"]))
            for day, starts in by_day.items():
                # A week ends on the weekday on which it began, but at an earlier hour.
                texts = (f"{n} at {time}" for time, n in (sorted(starts) if day else starts))
                rows.append([f"{pit} {day}".strip(), ", ".join(texts)])
            if not by_day:
                rows.append([pit, "none"])
        return TextTable(["Pit", f"Tables that start a shift of {self.shift_hours}h"], rows, 2)

    def _grid_text(self, pit: str) -> str:
        grid, counts = self.grid, self.roster[pit]
        width = max(2, len(str(max(counts.values()))))
        lines = [f"{pit}: tables open {grid.when} from {grid.clocks[0]}"]
        lines.append("    " + " ".join(clock[:2].rjust(width) for clock in grid.clocks))
        for day, times in zip(grid.days, grid.times, strict=True):
            cells = (f"{counts[time]:>{width}}{grid.mark(pit, time):1}" for time in times)
            lines.append(f"{day:<4}{''.join(cells)}".rstrip())
        if any(name == pit for name, _ in grid.over):
            lines.append("A ! marks an hour over the limit.")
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

    def _about_today(self) -> Iterator[str]:
        gain = self.estimates.gain["expected_profit_cents"]
        if gain.low <= 0:
            earns = "more" if gain.high < 0 else "as much, as far as these draws show"
            if not self.as_given_meets_limit:
                yield f"Today's roster earns {earns}, but it was clearly over the limit."
            else:
                grade = "better" if gain.high < 0 or not self.meets_limit else "as good"
                yield (
                    f"Today's roster is {grade}: it earns {earns}, and was never clearly over the "
                    "limit."
                )
        if self.as_given_in_shifts:
            yield self._today_in_shifts(self.as_given_in_shifts)

    def _today_in_shifts(self, pits: dict[str, InShifts]) -> str:
        uneven = {name: pit for name, pit in pits.items() if not pit["is_whole_shifts"]}
        if not uneven:
            return "Today's roster can be worked in such shifts too."
        line = (
            f"Today's roster is not made of such shifts at {', '.join(uneven)}, and is charged "
            "only for its open hours."
        )
        if beyond := [name for name, pit in uneven.items() if pit["extra_table_hours"] is None]:
            return f"{line} At {', '.join(beyond)}, they cannot cover it."
        hours = sum(pit["extra_table_hours"] or 0 for pit in uneven.values())
        cost = sum(pit["extra_cost_cents"] or 0 for pit in uneven.values())
        return (
            f"{line} Covering it with them would add {amount(hours)} to its table-hours, and "
            f"{dollars(cost)} {self.period.each} to its costs."
        )

    def _verdict(self) -> Iterator[str]:
        limit = stated_percent(self.max_turnaway)
        unit = "shift" if self.shift_hours else "table"
        if hours := self.estimates.out_of_reach:
            starts = f" Shifts may also need other {mention('starts')}." if self.shift_hours else ""
            yield (
                f"No roster can meet the limit of {limit}. In {counted(len(hours), 'hour')}, "
                f"too many are turned away with every table open: {_named(hours)}. "
                f"Raise {mention('most')}, that pit's seats or opening hours, or the limit.{starts}"
            )
        if hours := self.estimates.over_limit:
            yield (
                f"On the fresh draws, the roster was clearly over the limit of {limit} in "
                f"{counted(len(hours), 'hour')}: {_named(hours)}. Add a {unit} there, or "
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
            **plain(staffing),
            estimates=staffing,
            period=period_of(case),
            grid=grid,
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
        times = list(dict.fromkeys(hour["time"] for hour in staffing.hours))
        # A shift may start within one of the roster's hours, which are counted from the opening.
        steps, hour_of, hour = next(iter(staffing.roster.values())), {}, times[0]
        for time in steps:
            hour = hour_of[time] = time if time in times else hour
        self.when = "in each hour" if len(steps) == len(times) else "as each hour begins"
        self.starting = Counter[tuple[str, str]]()  # shifts, by pit and hour
        for shift in staffing.shifts or ():
            self.starting[shift["table"], hour_of[shift["start"]]] += shift["count"]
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
    if staffing.shift_hours:
        header.append("notes" if "shift" in map(fold, roster) else "shift")  # `count` skips both
        for time, row in zip(times, rows, strict=True):
            row.append(_starting_at(staffing, time))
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


def _starting_at(staffing: StaffAnswer, time: str) -> str:
    shifts = [shift for shift in staffing.shifts or () if shift["start"] == time]
    starts = "; ".join(f"{shift['count']} at {shift['table']}" for shift in shifts)
    return f"Start {staffing.shift_hours}h: {starts}" if shifts else ""


def _write_scenario(staffing: StaffAnswer, scenario: Scenario, path: Path) -> None:
    """Write the scenario with the roster as its counts, so that it needs no other file."""
    from ruamel.yaml import YAML

    with path.open("w", encoding="utf-8") as file:
        if staffing.shift_hours:
            file.writelines(f"# {line}\n" for line in str(staffing.shifts_table()).splitlines())
        YAML().dump(stated_with(scenario, staffing.roster), file)


def _draw(staffing: StaffAnswer, path: Path) -> None:
    from matplotlib.figure import Figure

    from casino.figures.charts import text

    grid, pits = staffing.grid, len(staffing.roster)
    days, hours = grid.days, grid.clocks
    row_inches = 0.4 if staffing.shift_hours else 0.32
    size = max(7, 1.2 + 0.42 * len(hours)), 0.9 + pits * (0.9 + row_inches * len(days))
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
                if starting := grid.starting[pit, time]:
                    corner = hour - 0.46, day - 0.44
                    axes.text(*corner, f"+{starting}", va="top", color=ink, fontsize=7)
        axes.imshow(cells, cmap="Blues", vmin=0, vmax=most, aspect="auto")
        axes.set_xticks(range(0, len(hours), 2), hours[::2])
        axes.set_yticks(range(len(days)), days)
        axes.tick_params(length=0)
        axes.set_title(text(pit), loc="left", fontweight="bold")
    limit = stated_percent(staffing.max_turnaway)
    figure.suptitle(f"{text(staffing.name)}: tables open, for turn-aways of up to {limit}")
    note = f"Each row is a day from {hours[0]}."
    if staffing.shift_hours:
        note += f" Tables are those open {grid.when}.\nA + gives the shifts of "
        note += f"{staffing.shift_hours}h that start in that hour."
    if grid.over:
        note += " A ! marks an hour over the limit."
    figure.supxlabel(note, fontsize=9)
    figure.savefig(path, dpi=130)

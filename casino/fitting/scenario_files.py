"""Writes the parts of a fit as a scenario that a person can read, with sheets beside it."""

import json
import os
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import floor, log10
from pathlib import Path
from typing import Any

import numpy as np

from casino.core.names import fold
from casino.fitting.parts import Entries, Marked, WeekOfHours
from casino.fitting.rounding import digits
from casino.reading.values import HOUR_MS, HOURS_A_WEEK
from casino.records.banks import bank_list
from casino.records.model import RecordedPit, Records
from casino.scenario.arrival_sheets import HINT_OF_UNIT
from casino.scenario.model import Fitted
from casino.scenario.sheet_remarks import SCALE
from casino.wording.amounts import WEEKDAYS, clock

MOST_STEPS_IN_LINE = 6
MOST_COLUMNS = 12  # of schedules in one sheet, all of which is read for each of them
MARKS = {
    "stated": "stated",
    "measured": "measured",
    "adjusted": "measured, then adjusted",
    "assumed": "assumed",
}
LEGEND = (
    "Each value is marked. A stated one is from the records file. A measured one is from the "
    "records, and may then have been adjusted until the model reproduced them. An assumed one is "
    "a guess: change it if you know better."
)
NEVER_KNOWN = (
    "How long guests wait for a seat, and so how many are turned away. 'patience' assumes it.",
    "How guests answer a higher minimum. They leave past 'priced_out_at' times their stake.",
    "Costs. Until you give 'cost_per_hour', 'comps' and 'house.tax', the profit is the win.",
)
WORD = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z_][\w-]*", re.IGNORECASE)
BARE = re.compile(r"[\w$]([\w$.%/*+-]|:\d| \w)*")


def fitted_days(records: Records) -> Fitted | None:
    """Return the first and last day of the records that were used, if they have dates."""
    used = [export for export in records.exports.values() if export.rows_used]
    days = [day for export in used for day in (export.first_day, export.last_day) if day]
    return Fitted(min(days), max(days)) if days else None


def unknowns_of(parts: Sequence[Entries]) -> list[str]:
    return list(dict.fromkeys([*NEVER_KNOWN, *(text for part in parts for text in part.unknowns)]))


def cautions_of(parts: Sequence[Entries]) -> list[str]:
    return [text for part in parts for text in part.cautions]


@dataclass(frozen=True)
class ScenarioFiles:
    """The scenario of these parts, which is to be written at `path`."""

    records: Records
    parts: Sequence[Entries]
    path: Path

    def names(self) -> list[str]:
        """Return the name of every file that it may need, however its values are adjusted."""
        sheets = dict.fromkeys(file for file, _ in self._columns(self._sections()).values())
        return [self.path.name, *sheets, *self._banks()]

    def texts(self) -> dict[str, str]:
        """Return the text of each file by its name, with the scenario's first."""
        sections, columns = self._sections(), defaultdict[str, dict[str, np.ndarray]](dict)
        for (section, name, key), (file, title) in self._columns(sections).items():
            marked = sections[section][name][key]
            cells = _cells(marked.value, key)
            value = _in_line(cells, "/h" if key == "arrivals" else "")
            if value is None:
                value, columns[file][title] = {"file": file, "column": title}, cells
            sections[section][name][key] = marked._replace(value=value)
        sheets = {file: _sheet(own) for file, own in columns.items()}
        speller = _Speller({name for entries in sections.values() for name in entries})
        lines = [*self._heading(), "", *speller.lines(self._week())]
        for section, entries in sections.items():
            if entries:
                lines += ["", *speller.lines({section: entries})]
        return {self.path.name: "\n".join(lines) + "\n", **sheets, **self._banks()}

    def _heading(self) -> Iterator[str]:
        yield from _comment(f"One week of a floor, from `casino fit`. {LEGEND}")
        for text in cautions_of(self.parts):
            yield from ("#", *_comment(f"Caution: {text}"))
        yield from ("#", "# What these records cannot tell:")
        for text in unknowns_of(self.parts):
            yield from _comment(f"- {text}", "#   ")

    def _week(self) -> dict[str, Marked]:
        week = {
            "opens": Marked("Mon 00:00", "assumed", "any start gives the same week"),
            "duration": Marked("7d", "assumed", "the mean week of the records"),
            "warm_up": Marked("1d", "assumed", "so that Sunday night's guests are still there"),
            "replications": Marked("10", "assumed", "how many weeks to play"),
        }
        if days := fitted_days(self.records):
            span = {"from": str(days.first_day), "until": str(days.last_day)}
            week["fitted"] = Marked(span, "measured", "the days that were used")
        return week

    def _sections(self) -> dict[str, dict[str, Any]]:
        fitted = {name: keys for part in self.parts for name, keys in part.tables.items()}
        tables = {
            name: _over(fitted[name], _stated(pit))
            for name, pit in self.records.pits.items()
            if name in fitted
        }

        def used(key: str, known: Mapping[str, Any]) -> dict[str, Marked]:
            named = {fold(keys[key].value) for keys in tables.values() if key in keys}
            return {name: Marked(known[name], "stated") for name in known if fold(name) in named}

        files = {name: self._way_to(file) for name, file in self.records.game_files.items()}
        games = {name: dict(keys) for part in self.parts for name, keys in part.games.items()}
        return {
            "games": used("game", self.records.games | files) | games,
            "jackpots": used("jackpot", self.records.jackpots),
            "tables": tables,
            "players": {name: dict(keys) for p in self.parts for name, keys in p.players.items()},
        }

    def _way_to(self, file: Path) -> str:
        file = file.resolve()
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            file = Path(os.path.relpath(file, self.path.parent.resolve()))
        return file.as_posix()

    def _columns(
        self, sections: dict[str, dict[str, Any]]
    ) -> dict[tuple[str, str, str], tuple[str, str]]:
        """Return the sheet and the title for each schedule. Those of one key share a sheet."""
        columns: dict[tuple[str, str, str], tuple[str, str]] = {}
        counts = Counter[str]()
        for section in ("tables", "players"):
            for name, keys in sections[section].items():
                for key in (key for key in keys if isinstance(keys[key].value, WeekOfHours)):
                    sheet = counts[key] // MOST_COLUMNS + 1
                    counts[key] += 1
                    file = f"{self.path.stem}_{key}{sheet if sheet > 1 else ''}.csv"
                    words = re.findall(r"[a-z0-9]+", fold(name))
                    # No title may be read as a unit or a scale, as `15 min` or `million` would.
                    is_unclear = any(each.search(" ".join(words)) for each in (HINT_OF_UNIT, SCALE))
                    title = "_".join([*words, key])
                    if is_unclear or not words or (file, title) in columns.values():
                        title = f"{key}_{counts[key]}"
                    columns[section, name, key] = file, title
        return columns

    def _banks(self) -> dict[str, str]:
        banks = self.records.banks
        return {f"{self.path.stem}_banks.csv": bank_list(banks)} if len(banks) else {}


def _stated(pit: RecordedPit) -> dict[str, Marked]:
    """Return a pit's own keys, with any long schedule that goes by whole hours fit for a sheet."""
    keys: dict[str, Any] = dict(pit.stated)
    if pit.pit:
        week = pit.pit.week
        for key, schedule, unit in (("count", week.counts, 1), ("min_bet", week.min_bets, 100)):
            is_hourly = not any(ms % HOUR_MS for ms, _ in schedule.steps)
            if is_hourly and len(schedule.steps) > MOST_STEPS_IN_LINE:
                hours = range(HOURS_A_WEEK)
                keys[key] = WeekOfHours([schedule.at(hour * HOUR_MS) / unit for hour in hours])
    return {key: Marked(value, "stated") for key, value in keys.items()}


def _over(fitted: dict[str, Marked], stated: dict[str, Marked]) -> dict[str, Marked]:
    """Return the stated keys, and then those of the fitted ones that are not stated."""
    return stated | {key: marked for key, marked in fitted.items() if key not in stated}


def _cells(schedule: WeekOfHours, key: str) -> np.ndarray:
    """Return the values as text, with a row for each hour of the clock and a column a day."""
    values = np.array(schedule.values, float)
    if key == "arrivals" and values.any():
        values = values.round(max(0, 2 - floor(log10(values.max()))))
    return np.array([digits(value) for value in values]).reshape(7, 24).T


def _in_line(cells: np.ndarray, unit: str) -> str | dict[str, str] | None:
    """Return a schedule as one value or a short mapping, or None if it needs a sheet."""
    is_daily = (cells == cells[:, :1]).all()
    values = cells[:, 0] if is_daily else cells.T.ravel()
    steps = {}
    for hour in np.flatnonzero(values != np.roll(values, 1)).tolist():
        day = "" if is_daily else f"{WEEKDAYS[hour // 24]} "
        steps[day + clock(hour * HOUR_MS)] = f"{values[hour]}{unit}"
    if len(steps) > MOST_STEPS_IN_LINE:
        return None
    return steps or f"{values[0]}{unit}"


def _sheet(columns: Mapping[str, np.ndarray]) -> str:
    """Return a sheet with a row for each hour of the week."""
    lines = [",".join(["day", "time", *columns])]
    for day, hour in np.ndindex(7, 24):
        cells = [str(each[hour, day]) for each in columns.values()]
        lines.append(",".join([WEEKDAYS[day], clock(hour * HOUR_MS), *cells]))
    return "\n".join(lines) + "\n"


def _comment(text: str, indent: str = "# ") -> list[str]:
    return textwrap.wrap(_one_line(text), 100, initial_indent="# ", subsequent_indent=indent)


def _one_line(text: str) -> str:
    """Return the text without any sign that could end a comment, or that YAML forbids."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


@dataclass(frozen=True)
class _Speller:
    """Spells marked values as YAML, each on a line with its comment.

    ruamel.yaml would quote every time and percentage, and leave a name such as `no` bare.
    """

    names: set[str]  # which must stay text, even if they look like numbers

    def lines(self, entries: Mapping[str, Any], indent: str = "") -> Iterator[str]:
        for key, entry in entries.items():
            start = f"{indent}{self._flow(key)}:"
            if not isinstance(entry, Marked):
                yield start
                yield from self.lines(entry, indent + "  ")
            elif isinstance(entry.value, dict) and Marked in map(type, _leaves(entry.value)):
                yield from self.lines({key: entry.value}, indent)
            else:
                mark = MARKS[entry.basis] + (f": {entry.remark}" if entry.remark else "")
                yield f"{start} {self._flow(entry.value)}".ljust(38) + f"  # {_one_line(mark)}"

    def _flow(self, value: object) -> str:
        if isinstance(value, dict):
            pairs = (f"{self._flow(key)}: {self._flow(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self._flow, value))}]"
        text = str(value)
        is_bare = (WORD if value in self.names else BARE).fullmatch(text)
        return text if is_bare else json.dumps(text, ensure_ascii=not text.isprintable())


def _leaves(entries: dict[str, Any]) -> Iterator[object]:
    for entry in entries.values():
        yield from _leaves(entry) if isinstance(entry, dict) else [entry]

"""Reads a records file: which exports it names, and which tables each of its pits claims."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from casino.core.errors import Problem, ScenarioError, Where, quote
from casino.core.names import fold, fold_keyword
from casino.games.catalogue import Catalogue
from casino.games.family import Playable
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node, Plain, from_python
from casino.reading.yaml_files import read_yaml
from casino.records import keys
from casino.records.files import is_export
from casino.records.stated import MONTHLY, StatedExport
from casino.records.times import parse_day, parse_zone, whole_days
from casino.scenario.jackpots import read_jackpot
from casino.scenario.pit_model import Pit, Progressive
from casino.scenario.schedules import Opening
from casino.scenario.table_sheets import with_schedules_inline
from casino.scenario.tables import read_pit
from casino.wording.keywords import command_name

RecordsSource = str | os.PathLike[str] | Mapping[str, Any]
A_WEEK = Opening(clock_ms=0, day=0, duration_ms=values.WEEK_MS)
PERIODS = {"hour": "1h", "day": "1d", "week": "7d", "1w": "7d"}


class StatedPit(NamedTuple):
    name: str
    patterns: list[str]
    keys: dict[str, Plain]  # all but `tables`, with any sheet written out
    pit: Pit | None  # None if it names no game
    where: Where

    def claims(self, table: str) -> bool:
        name = fold(table)
        return any(name == each or fnmatchcase(name, each) for each in map(fold, self.patterns))


@dataclass
class RecordsFile:
    where: Where
    exports: list[StatedExport] = field(default_factory=list)
    pits: list[StatedPit] = field(default_factory=list)
    games: dict[str, Any] = field(default_factory=dict)
    game_files: dict[str, Path] = field(default_factory=dict)
    jackpots: dict[str, Plain] = field(default_factory=dict)

    def claimants(self, tables: Sequence[str]) -> list[StatedPit | None]:
        """Return the pit that claims each table, if any. Refuse a table that two claim."""
        found = []
        for table in tables:
            pits = [pit for pit in self.pits if pit.claims(table)]
            if len(pits) > 1:
                raise ScenarioError(
                    f"{quote(table)} is claimed by both {quote(pits[0].name)} and "
                    f"{quote(pits[1].name)}; narrow the 'tables' of one of them",
                    pits[1].where,
                )
            found.append(pits[0] if pits else None)
        return found


def read_records_file(source: RecordsSource, allow_python: bool) -> RecordsFile:
    """Return what the file states, without opening its exports. Raise all its faults together."""
    problems: list[Problem] = []
    root = _root(source, problems)
    stated, catalogue = RecordsFile(root.where), Catalogue(allow_python, problems)
    with Section(root, keys.RECORDS) as section:
        for kind in keys.EXPORTS:
            if export := section.get(kind, partial(read_export, kind), None):
                stated.exports.append(export)
        if not section.problems and not stated.exports:
            section.complain("ratings", "name an export under 'ratings', 'meters' or 'counts'")
        jackpots: dict[str, Progressive | None] = {}
        for entry in _entries(section, "jackpots"):
            jackpots[entry.key.strip()] = None
            with section.noting():
                jackpots[entry.key.strip()] = read_jackpot(entry)
                stated.jackpots[entry.key.strip()] = entry.plain()
        games = {fold(entry.key): entry for entry in _entries(section, "games")}
        for entry in _entries(section, "pits"):
            with section.noting():
                stated.pits.append(_read_pit(entry, stated, games, catalogue, jackpots))
        section.problems += problems
    return stated


def _root(source: RecordsSource, problems: list[Problem]) -> Node:
    if not isinstance(source, str | os.PathLike):
        return from_python(source, "records")
    path = Path(os.path.expanduser(source))
    if is_export(path):
        cause = f"this is an export, not a records file; `{command_name('fit')}` drafts one from it"
        raise ScenarioError(cause, Where(str(path)))
    try:
        root = read_yaml(path, problems)
    except ScenarioError as error:
        if fold(path.suffix) in (".yaml", ".yml", ".json") or not path.is_file():
            raise
        # It may be an export under another name, whose players a message would quote.
        root = Node("", error.problems[0].where)
    if not root.is_mapping:
        raise root.error("this is no records file, which has 'ratings', 'meters' or 'counts'")
    if "players" in root.entries and "tables" in root.entries:
        raise root.error("this is a scenario, not a records file")
    return root


def _entries(section: Section, key: str) -> list[Node]:
    return section.get(key, lambda node: list(node.entries.values()), list[Node]())


def _read_pit(
    entry: Node,
    stated: RecordsFile,
    games: Mapping[str, Node],
    catalogue: Catalogue,
    jackpots: Mapping[str, Progressive | None],
) -> StatedPit:
    def find_game(node: Node) -> Playable:
        own = games.get(fold(node.text))
        source = own or node
        is_file = source.is_text and bool(source.path.suffix)
        name = own.key.strip() if own else fold(node.path.name.split(".")[0])
        if is_file and stated.game_files.setdefault(name, source.path) != source.path:
            raise node.error(f"two game files are called {quote(name)}; name them under 'games'")
        game, definition = catalogue.build(name, source)
        if own or is_file:
            stated.games[name] = definition
        return game

    entry = with_schedules_inline(entry, A_WEEK)
    with Section(entry, keys.PIT) as section:
        pit = read_pit(section, find_game, jackpots, A_WEEK)
        patterns = [item.text for item in section["tables"].items]
        own_keys = {key: section[key].plain() for key in keys.PIT if key in section}
        del own_keys["tables"]
        if pit:
            own_keys["game"] = pit.game.name
        return StatedPit(entry.key.strip(), patterns, own_keys, pit, section["tables"].where)


def read_export(kind: str, node: Node) -> StatedExport:
    with Section(node, keys.EXPORTS[kind]) as section:

        def word(key: str, *choices: str) -> str | None:
            def read(node: Node) -> str:
                spelt = replace(node, value=fold_keyword(node.text))
                return spelt.one_of({choice: choice for choice in choices}, "value")

            return section.get(key, read, None)

        day_starts_ms = section.value("day_starts", values.clock, None)
        first, last = (section.value(key, parse_day, None) for key in ("from", "until"))
        if first and last and last < first:
            section.complain("until", f"{last} is before 'from', {first}")
        return StatedExport(
            kind=kind,
            node=node,
            dates=word("dates", "day_first", "month_first"),
            decimal=word("decimal", "point", "comma"),
            amounts=word("amounts", "dollars", "cents"),
            time_is=word("time_is", "start", "end"),
            zone=section.value("time_zone", parse_zone, None),
            day_starts_s=None if day_starts_ms is None else day_starts_ms // 1000,
            covers=whole_days(first, last, (day_starts_ms or 0) // 1000),
            period_s=section.value("period", _period, 3600),
            running_totals=section.value("running_totals", values.boolean, None),
            columns=_read_columns(kind, section["columns"]),
            file=section["file"],
        )


def _period(text: str) -> int:
    word = re.sub(r"^(1 ?|a |calendar )(?=[a-z]{3})", "", fold(text))
    if word == "month":
        return MONTHLY
    try:
        ms = values.duration(PERIODS.get(word, text))
    except ValueError:
        ms = 0
    if not ms or ms % 60_000 or ms > 366 * values.DAY_MS:
        raise ValueError(
            f"{quote(text)} is not a period of whole minutes up to a year, such as 15min, 1h, 1d, "
            "week, 30d or month"
        )
    return ms // 1000


def _read_columns(kind: str, node: Node) -> dict[str, list[Node]]:
    known = keys.COLUMNS[kind]
    with Section(node, known) as section:
        columns = {key: section[key].items for key in known if key in section}
        for key, titles in columns.items():
            if known[key].shape != "time" and len(titles) > 1:
                section.complain(key, "give the title of one column")
            elif len(titles) > 2:
                section.complain(key, "give the title of one column, or of two: [date, time]")
        for one, other in (("lost", "won"), ("hold", "payback")):
            if one in columns and other in columns:
                section.complain(other, f"give {quote(one)} or {quote(other)}, not both")
        if kind == "meters" and not {"hold", "payback"} & set(columns):
            section.complain("hold", "'hold' is missing")
        return columns

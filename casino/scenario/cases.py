"""Reads one case: the floor, its games, its tables and its players."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.money import MAX_RATIO_SIZE, UNLIMITED
from casino.core.names import fold
from casino.games.blackjack.chart_sheets import with_chart_inline
from casino.games.catalogue import BUILT_IN, Catalogue
from casino.games.playable import Playable
from casino.reading import limits, values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario import keys
from casino.scenario.amounts import read_duration
from casino.scenario.arrival_sheets import with_rates_inline
from casino.scenario.groups import NOTHING, read_group
from casino.scenario.model import Case, Group, House, Pit
from casino.scenario.tables import read_pit


def read_case(
    root: Node, catalogue: Catalogue, number: int, settings: Mapping[str, Any], seed: str
) -> Case:
    with Section(root, keys.RUN | keys.CASE) as section:
        opens = section.parse("opens", values.clock)
        # A faulty duration is still a duration: it must not be reported again as missing.
        given = limits.DURATION_MS if "duration" in section else UNLIMITED
        duration = section.value("duration", _positive_duration, given)
        house = section.get("house", _read_house, None) or _read_house(Node({}, root.where))
        games = _Games(section, catalogue)
        pits = _read_pits(section, games, opens, duration)
        groups, players = _read_groups(section, pits, opens, duration)
        definition = {key: section[key].plain() for key in keys.CASE if key in section}
        definition |= {"games": games.definitions, "players": players}
        tables = tuple(pit for pit in pits.values() if pit)
        return Case(number, settings, seed, opens, duration, house, tables, groups, definition)


def _positive_duration(text: str) -> int:
    if not (ms := values.duration(text)):
        raise ValueError("the duration must be above zero")
    return ms


def _read_house(node: Node) -> House:
    with Section(node, keys.HOUSE) as section:
        tax = section.parse("tax", values.probability)
        if tax.numerator * tax.denominator >= MAX_RATIO_SIZE:
            section.complain("tax", "the tax is too finely divided; use at most nine decimals")
        service = section.read("service", read_duration)
        return House(
            bankroll=section.value("bankroll", values.money, UNLIMITED),
            cashiers=section.value("cashiers", values.whole(1, limits.TABLES), UNLIMITED),
            service=None if service == NOTHING else service,
            tax=tax,
        )


def _named(section: Section, key: str) -> list[Node]:
    entries = section.get(key, lambda node: list(node.entries.values()), None)
    if entries == [] and keys.CASE[key].required:
        section.complain(key, "give at least one entry")
    return entries or []


class _Games:
    """The games under `games`, and the built-in ones that tables ask for."""

    def __init__(self, section: Section, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._games: dict[str, Playable | None] = {}
        self.definitions: dict[str, Any] = {}
        for entry in _named(section, "games"):
            self._games[fold(entry.key)] = None
            with section.noting():
                self._add(entry.read_key(values.name), entry)

    def _add(self, name: str, node: Node) -> None:
        self._games[fold(name)], self.definitions[name] = self._catalogue.build(name, node)

    def find(self, node: Node) -> Playable:
        name = fold(node.text)
        if name not in self._games:
            if name not in BUILT_IN:
                hint = suggest(name, [*self._games, *BUILT_IN])
                hint = "name a game file under 'games'" if "." in name else hint
                raise node.error(f"unknown game {quote(node.text)}; {hint}")
            self._add(name, node)
        if game := self._games[name]:
            return game
        raise ScenarioError([])  # its own problems are already noted


def _read_pits(section: Section, games: _Games, opens: int, duration: int) -> dict[str, Pit | None]:
    pits: dict[str, Pit | None] = {}
    for entry in _named(section, "tables"):
        pits[entry.key.strip()] = None
        with section.noting(), Section(entry, keys.TABLE) as table:
            pits[entry.key.strip()] = read_pit(table, games.find, opens, duration)
    if sum(pit.count for pit in pits.values() if pit) > limits.TABLES:
        section.complain("tables", f"too many tables: the limit is {limits.TABLES:,}")
        return pits
    for label, uses in Counter(label for p in pits.values() if p for label in p.labels).items():
        if uses > 1:
            section.complain("tables", f"two tables would both be called {quote(label)}")
    return pits


def _read_groups(
    section: Section, pits: dict[str, Pit | None], opens: int, duration: int
) -> tuple[tuple[Group, ...], dict[str, Any]]:
    groups: list[Group] = []
    definitions: dict[str, Any] = {}
    for entry in _named(section, "players"):
        with section.noting():
            if arrivals := entry.entries.get("arrivals"):
                entry = entry.with_entry(
                    "arrivals", with_rates_inline(arrivals, duration > values.DAY_MS)
                )
            if play := entry.entries.get("play"):
                entry = entry.with_entry("play", with_chart_inline(play))
            definitions[entry.key] = entry.plain()
            with Section(entry, keys.GROUP) as group:
                groups.append(read_group(group, pits, opens, duration))
    if sum(group.count for group in groups) > limits.PLAYERS:
        section.complain("players", f"too many players: the limit is {limits.PLAYERS:,}")
    return tuple(groups), definitions

"""Reads one case: the floor, its games, its tables and its players."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from casino.core.errors import Problem, ScenarioError, quote
from casino.core.money import MAX_RATIO_SIZE, UNLIMITED
from casino.core.names import fold
from casino.games.catalogue import BUILT_IN, Catalogue, suggest_game
from casino.games.family import Playable
from casino.reading import limits, values, weekdays
from casino.reading.section import Section
from casino.reading.tree import Node, gather
from casino.scenario import keys
from casino.scenario.amounts import read_duration
from casino.scenario.arrival_sheets import with_rates_inline
from casino.scenario.choices import NOTHING
from casino.scenario.code import Code, Loader, Role, permission
from casino.scenario.group_model import Group
from casino.scenario.groups import read_group
from casino.scenario.jackpots import read_jackpot
from casino.scenario.model import Case, Fitted, House
from casino.scenario.pit_model import Pit, Progressive
from casino.scenario.pit_names import Pits, entries_by_pit
from casino.scenario.playing import suits
from casino.scenario.schedules import Opening
from casino.scenario.table_sheets import with_schedules_inline, with_tables_inline
from casino.scenario.tables import read_pit
from casino.scenario.warm_up import read_warm_up


def read_case(
    root: Node,
    catalogue: Catalogue,
    loader: Loader,
    number: int,
    settings: Mapping[str, Any],
    seed: str,
) -> Case:
    with Section(root, keys.RUN | keys.CASE) as section:
        opens = section.parse("opens", _opening_time)
        # A faulty duration is still a duration: it must not be reported again as missing.
        given = limits.DURATION_MS if "duration" in section else UNLIMITED
        duration = section.value("duration", _positive_duration, given)
        opening = Opening(opens.clock_ms, next(iter(opens.days), None), duration)
        house = section.get("house", _read_house, None) or _read_house(Node({}, root.where))
        games = _Games(section, catalogue, loader)
        jackpots = _read_jackpots(section)
        pits, tables = _read_pits(section, games, jackpots, opening)
        processes = section.get("processes", lambda node: _read_processes(node, loader), [])
        if any(may_open for _, _, may_open in processes) and duration != UNLIMITED:
            spare = max(10, limits.SPARE_TABLES * 20 // max(20, len(pits)))
            pits = {name: replace(pit, spare=spare) if pit else None for name, pit in pits.items()}
        _check_tables(section, list(filter(None, pits.values())))
        groups, players = _read_groups(section, pits, opening, loader)
        warm_up_ms = read_warm_up(section, groups, duration)
        definition = {key: section[key].plain() for key in keys.CASE if key in section}
        hours = warm_up_ms // values.HOUR_MS  # the default is stored, so that it never changes
        definition.setdefault("warm_up", f"{hours}h" if hours else "0s")
        definition |= {"games": games.definitions, "tables": tables, "players": players}
        if processes:
            definition["processes"] = [stored for _, stored, _ in processes]
        if not section.problems:
            _check_jackpots_are_fed(section, pits)
        seated = dict.fromkeys(pit.game.name for pit in pits.values() if pit)
        return Case(
            number=number,
            settings=settings,
            seed=seed,
            opening=opening,
            house=house,
            jackpots=tuple(filter(None, jackpots.values())),
            pits=tuple(filter(None, pits.values())),
            groups=groups,
            definition=definition,
            processes=tuple(code for code, _, _ in processes),
            game_codes=tuple(games.codes[name] for name in seated if name in games.codes),
            warm_up_ms=warm_up_ms,
            fitted=section.get("fitted", _read_fitted, None),
        )


def _check_jackpots_are_fed(section: Section, pits: dict[str, Pit | None]) -> None:
    fed = {pit.jackpot.name for pit in pits.values() if pit and pit.jackpot}
    for entry in _named(section, "jackpots"):
        if (name := entry.key.strip()) not in fed:
            cause = f"no table feeds the jackpot {quote(name)}; give some 'jackpot: {name}'"
            section.problems.append(Problem(entry.where, cause))


def _read_processes(node: Node, loader: Loader) -> list[tuple[Code, Any, bool]]:
    """Return each process's code, its stored definition, and whether it may open tables."""
    nodes = node.value if isinstance(node.value, list) else [node]
    return gather(lambda one: (*loader.read(one), permission(one, "may_open") is not False), nodes)


def _opening_time(text: str) -> weekdays.Moment:
    if len((moment := weekdays.moment(text)).days) > 1:
        raise ValueError(f"{quote(text)} names several days, but the floor opens on one")
    return moment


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


def _read_fitted(node: Node) -> Fitted:
    with Section(node, keys.FITTED) as section:
        first = section.value("from", _day, date.min)
        last = section.value("until", _day, date.max)
        if last < first:
            section.complain("until", f"{last} is before 'from', which is {first}")
        return Fitted(first, last)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{quote(text)} is not a date, such as 2025-03-31") from None


def _named(
    section: Section, key: str, inline: Callable[[Node], Node] = lambda node: node
) -> list[Node]:
    entries = section.get(key, lambda node: list(inline(node).entries.values()), None)
    if entries == [] and keys.CASE[key].required:
        section.complain(key, "give at least one entry")
    return entries or []


class _Games:
    """The games under `games`, and the built-in ones that tables ask for."""

    def __init__(self, section: Section, catalogue: Catalogue, loader: Loader) -> None:
        self._catalogue, self._loader = catalogue, loader
        self.codes: dict[str, Code] = {}
        self._games: dict[str, Playable | None] = {}
        self.definitions: dict[str, Any] = {}
        for entry in _named(section, "games"):
            self._games[fold(entry.key)] = None
            with section.noting():
                self._add(entry.read_key(values.name), entry)

    def _add(self, name: str, node: Node) -> None:
        game, definition = self._catalogue.build(name, node)
        if game.own_rule:
            self.codes[name] = self._loader.read_rule(game, node)
            definition = definition | {"sha256": self.codes[name].sha256}
        self._games[fold(name)], self.definitions[name] = game, definition

    def find(self, node: Node) -> Playable:
        name = fold(node.text)
        if name not in self._games:
            if name not in BUILT_IN:
                hint = suggest_game(name, self._games)
                hint = "name a game file under 'games'" if "." in name else hint
                raise node.error(f"unknown game {quote(node.text)}; {hint}")
            self._add(name, node)
        if game := self._games[name]:
            return game
        raise ScenarioError([])  # its own problems are already noted


def _read_jackpots(section: Section) -> dict[str, Progressive | None]:
    jackpots: dict[str, Progressive | None] = {}
    for entry in _named(section, "jackpots"):
        jackpots[entry.key.strip()] = None
        with section.noting():
            jackpots[entry.key.strip()] = read_jackpot(entry)
    return jackpots


def _read_pits(
    section: Section, games: _Games, jackpots: dict[str, Progressive | None], opening: Opening
) -> tuple[dict[str, Pit | None], dict[str, Any]]:
    pits: dict[str, Pit | None] = {}
    definitions: dict[str, Any] = {}
    for entry in _named(section, "tables", with_tables_inline):
        pits[entry.key.strip()] = None
        with section.noting():
            entry = with_schedules_inline(entry, opening)
            definitions[entry.key] = entry.plain()
            with Section(entry, keys.TABLE) as table:
                pits[entry.key.strip()] = read_pit(table, games.find, jackpots, opening)
    return pits, definitions


def _check_tables(section: Section, pits: list[Pit]) -> None:
    hint = ""
    if any(pit.spare for pit in pits):
        hint = ", counting those that a process may open. If none does, give each 'may_open: false'"
    if sum(pit.all_tables for pit in pits) > limits.TABLES:
        section.complain("tables", f"too many tables: the limit is {limits.TABLES:,}{hint}")
        return
    for label, uses in Counter(label for pit in pits for label in pit.labels).items():
        if uses > 1:
            section.complain("tables", f"two tables would both be called {quote(label)}{hint}")


def _read_groups(
    section: Section, pits: dict[str, Pit | None], opening: Opening, loader: Loader
) -> tuple[tuple[Group, ...], dict[str, Any]]:
    groups: list[Group] = []
    definitions: dict[str, Any] = {}
    for entry in _named(section, "players"):
        with section.noting():
            if arrivals := entry.entries.get("arrivals"):
                entry = entry.with_entry("arrivals", with_rates_inline(arrivals, opening))
            with Section(entry, keys.GROUP) as group:
                comes_unasked = "count" in group or "arrivals" in group
                read = partial(loader.read, role=Role.BEHAVIOUR if comes_unasked else Role.INVITED)
                behaviour, stored = group.get("behaviour", read, (None, None))
                groups.append(read_group(group, pits, opening, behaviour, "processes" in section))
            definitions[entry.key] = _with_plays_inline(entry, groups[-1], pits).plain()
            if behaviour:
                definitions[entry.key][group["behaviour"].key] = stored
    if sum(group.count for group in groups) > limits.PLAYERS:
        section.complain("players", f"too many players: the limit is {limits.PLAYERS:,}")
    return tuple(groups), definitions


def _with_plays_inline(entry: Node, group: Group, pits: Pits) -> Node:
    """Inline any file that a group's `play` names. Only a game that plays by it can read it."""
    deciding = [choice.pit for choice in group.choices if choice.pit.game.main_bet]
    is_one_kind = len({type(pit.game) for pit in deciding}) == 1
    at = entry.entries.get("at")
    by_pit = entries_by_pit(at.entries.values(), pits) if at and at.is_mapping else {}

    def inlined(holder: Node, game: Playable) -> Node:
        play = holder.entries.get("play")
        if play and (is_one_kind or suits(play, game)):
            return holder.with_entry("play", game.inline_play(play))
        return holder

    for pit in deciding:
        if keyed := [own.key for own in by_pit.get(pit.name, ()) if "play" in own.entries]:
            at = entry.entries["at"]
            own = inlined(at.entries[fold(keyed[0])], pit.game)
            entry = entry.with_entry("at", at.with_entry(own.key, own))
        else:
            entry = inlined(entry, pit.game)
    return entry

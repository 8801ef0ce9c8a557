"""The kinds of game and the built-in games, and how a definition becomes a game."""

import json
from collections import UserDict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from os.path import isfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from casino.core.errors import Problem, ScenarioError, quote, suggest
from casino.core.names import fold, fold_keyword
from casino.games.family import GameSection, Kind, Playable
from casino.games.pay_tables.own import python_games as python
from casino.games.poker.variants import VARIANTS as POKER_VARIANTS
from casino.reading.notes import collecting_warnings
from casino.reading.section import Key
from casino.reading.tree import Node, from_python
from casino.reading.yaml_files import read_yaml
from casino.wording.keywords import mention


class _Kinds(UserDict[str, Any]):
    """Kinds by name. One that is listed by its place under games/ loads when it is asked for.

    So a command loads only the families that it uses. A place may hold several kinds, by name.
    """

    def __getitem__(self, name: str) -> Kind:
        found = self.data[name]
        if isinstance(found, str):
            found = resolve_name(f"casino.games.{found}")
        kind: Kind = found[name] if isinstance(found, dict) else found
        return kind


# Built-in games that are a rule in Python. Each is a kind too, so that it can take parameters.
RULES = {
    "classic_roulette": "pay_tables.roulette:CLASSIC",
    "prime": "pay_tables.prime:KIND",
    "bridge": "bridge.slam:KIND",
    "baccarat": "pay_tables.baccarat:KIND",
    "blackjack": "blackjack.game:KIND",
    "craps": "lasting.craps:KIND",
    "sic_bo": "pay_tables.sic_bo:KIND",
    "big_six": "pay_tables.big_six:KIND",
    "keno": "pay_tables.keno:KIND",
    "casino_war": "solved.built_in:CASINO_WAR",
    "red_dog": "solved.built_in:RED_DOG",
    **dict.fromkeys(POKER_VARIANTS, "poker.definition:KINDS"),
}
KINDS: Mapping[str, Kind] = _Kinds(
    prizes="pay_tables.own.prizes:KIND",
    slot="pay_tables.slot:KIND",
    roulette="pay_tables.roulette:KIND",
    draws="pay_tables.own.draws:KIND",
    reels="reels.definition:KIND",
    hold_and_spin="pay_tables.hold_and_spin:KIND",
    video_poker="video_poker.definition:KIND",
    pay_table="pay_tables.own.python_games:STORED",
    solved="solved.game:STORED",
    sampled="pay_tables.own.sampled:STORED",
    **RULES,
)
# Built-in games that are data.
FILES = {f.stem: f for f in sorted((Path(__file__).parent / "built_in").glob("[!.]*.yaml"))}
BUILT_IN = sorted([*RULES, *FILES])
# Of bonuses within bonuses. It ends a loop of files whose path is spelt anew each time, as by `..`.
MOST_NESTED = 8


def common_keys() -> dict[str, Key]:
    """Return the keys that a definition of any kind takes."""
    return {
        "kind": Key("The kind of game", required=True, examples=(*KINDS, "python")),
        "name": Key("A title, for people"),
    }


class Catalogue:
    """Builds games, each distinct definition once."""

    def __init__(self, allow_python: bool, problems: list[Problem]) -> None:
        self._allow_python, self._problems = allow_python, problems
        self._files: dict[Path, Node] = {}
        self._built: dict[str, tuple[Playable, Any]] = {}
        self._building: set[str] = set()

    def definition(self, node: Node) -> Node:
        """Return the mapping that a built-in name or the path of a game file stands for."""
        if node.is_mapping:
            return node
        if (name := fold(node.text)) in RULES:
            return replace(from_python({"kind": name}, node.where.file), where=node.where)
        path = FILES.get(name, node.path)
        if name not in FILES and not path.suffix and "/" not in name and not isfile(path):
            raise node.error(f"unknown game {quote(node.text)}; {suggest_game(name)}")
        if fold(path.suffix) == ".py":
            return python.naming(node)
        if path not in self._files:
            self._files[path] = read_yaml(path, self._problems, node.where)
        return self._files[path]

    def build(self, name: str, node: Node) -> tuple[Playable, Any]:
        """Return the game, and a definition of it that needs no other file and no code."""
        source, node = node, self.definition(node)
        # Two rules that are too large to count may differ, and yet have one definition.
        identity = json.dumps([name, str(node.folder), id(node.code), node.plain()])
        if identity in self._building or len(self._building) > MOST_NESTED:
            raise source.error("a machine cannot be its own bonus, as that might never end")
        if identity not in self._built:
            self._building.add(identity)
            try:
                self._built[identity] = self._build(name, node)
            finally:
                self._building.remove(identity)
        return self._built[identity]

    def takes(self, node: Node, key: str) -> bool:
        """Return whether a game has this key or, in Python, its function has this parameter."""
        node = self.definition(node)
        kind = self._kind(node)
        return key in (kind.keys if kind else python.parameters(node))

    def _kind(self, node: Node) -> Kind | None:
        """Return None for a user's code, which needs their leave, and has its own keys."""
        if "kind" not in node.entries:
            hint = " (this is a scenario, not a game)" if "tables" in node.entries else ""
            raise node.error(f"'kind' is missing{hint}; choose from {', '.join(KINDS)} or python")
        names = {each: each for each in [*KINDS, "python"]}
        kind = KINDS.get(node.entries["kind"].one_of(names, "kind of game"))
        if kind is None and not self._allow_python:
            raise node.entries["kind"].error(
                "this game runs Python code. If you trust its file, add "
                f"{mention('allow_python', True)}"
            )
        return kind

    def _build(self, name: str, node: Node) -> tuple[Playable, Any]:
        if not (kind := self._kind(node)):
            table = python.run_file(node)
            table.name = name
            return table, python.plain_definition(table)
        node = kind.inline(node)
        try:
            with GameSection(node, {**common_keys(), **kind.keys}, self) as section:
                game, title = kind.build(name, section), node.entries.get("name")
                game.title = title.value if title and isinstance(title.value, str) else ""
                return game, section.node.plain()
        except ScenarioError as error:
            raise ScenarioError(map(partial(_placed, node), error.problems)) from None


def _with_files_inline(definition: Node) -> Node:
    """Inline the files that a definition names. A faulty `kind` is left for `build` to refuse."""
    stated = definition.entries.get("kind")
    kind = KINDS.get(fold(str(stated.value))) if stated else None
    return kind.inline(definition) if kind else definition


def suggest_game(name: str, own: Iterable[str] = ()) -> str:
    """Return the end of a message about an unknown game. A kind stands for its built-in games."""
    if (kind := fold_keyword(name)) not in KINDS:
        return suggest(name, [*own, *BUILT_IN])
    games = [
        game for game, file in FILES.items() if read_yaml(file, []).entries["kind"].text == kind
    ]
    built_in = f"choose from {', '.join(games)}, or " if games else ""
    return f"that is a kind of game; {built_in}define one with 'kind: {kind}'"


def _placed(node: Node, problem: Problem) -> Problem:
    """Lay a problem at the game's definition if it has no place, since a rule knows no files."""
    return problem if problem.where.file else problem._replace(where=node.where)


def load_game(
    source: Any, allow_python: bool = False, edit: Callable[[Node, Catalogue], Node] | None = None
) -> Playable:
    """Build a game from a built-in name, file, dict or `Game`. `edit` changes its definition."""
    if isinstance(source, python.Game):
        if edit:
            raise ScenarioError("a Game has no keys to set; change its code instead")
        return source._table
    problems: list[Problem] = []
    node = from_python(source, "game" if isinstance(source, dict) else "")
    name = Path(node.text).name.split(".")[0] if node.is_text else "game"
    name = fold(name) if fold(name) in BUILT_IN else name
    try:
        with collecting_warnings() as warnings:
            catalogue = Catalogue(allow_python, problems)
            if edit:
                node = edit(_with_files_inline(catalogue.definition(node)), catalogue)
            game, _ = catalogue.build(name, node)
        game.warnings += tuple(dict.fromkeys(warnings))
    except ScenarioError as error:
        problems += error.problems
    if problems:
        raise ScenarioError(problems)
    return game

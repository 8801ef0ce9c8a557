"""Reads `behaviour` and `processes`: functions of the user's own, with their parameters."""

import inspect
import random
import sys
from collections.abc import Callable, Generator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from casino.core.errors import ScenarioError, Where, quote, suggest
from casino.core.names import fold
from casino.games.family import Playable
from casino.reading import functions, values
from casino.reading.notes import doubt
from casino.reading.parcels import Parcel
from casino.reading.tree import Node, function_name, gather
from casino.scenario.code_files import CodeFolder, hash_of, hashes_below
from casino.scenario.code_sources import read_sources
from casino.scenario.random_arguments import (
    SWITCH,
    RandomArgument,
    is_random,
    read_random_argument,
)
from casino.wording.keywords import mention

Function = Callable[..., Generator[Any, Any, Any]]
PERMISSIONS = ("may_move", "may_open")  # of a behaviour, and of a process
OWN_KEYS = ("file", "function", "sha256", *PERMISSIONS)  # any other is a parameter
RANDOM_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
USE_OUR_RANDOM = "Use player.random or floor.random"


class Role(Enum):
    """What a function is for, which decides how its arguments are read."""

    PROCESS = "a process"
    BEHAVIOUR = "a behaviour"
    INVITED = "the behaviour of a group that only processes admit, and may give arguments"


@dataclass(frozen=True)
class Code:
    """A user's function. A stored run knows it only by name and hash, and has no `function`."""

    name: str
    sha256: str  # of its file, or of itself if it was given in a program
    function: Function | None = None
    arguments: dict[str, object] = field(default_factory=dict)
    random_arguments: dict[str, RandomArgument] = field(default_factory=dict)
    path: str = ""
    # The hash of each file that it imports from its folder or below.
    imports: dict[str, str] = field(default_factory=dict)
    # The user's modules that it imports as it runs, and `random` if that is among them.
    late_modules: dict[str, ModuleType] = field(default_factory=dict)
    is_in_place: bool = False  # whether a replication plays this function itself, and not a copy

    def start(self, view: object, /, **own: object) -> Generator[Any, Any, Any]:
        """Call the function with its own copy of the arguments, and of any object that is called.

        So no visit can affect the next, except through its `own` arguments, which are not copied.
        """
        assert self.function
        function, arguments = deepcopy((self.function, self.arguments))
        generator = function(view, **(arguments | own))
        if not isinstance(generator, Generator):
            raise TypeError(f"{self.name} must be a generator function: one with a 'yield'")
        return generator

    @property
    def where(self) -> Where:
        return functions.where_defined(self.function, self.name)


def from_program(function: Function) -> Code:
    """Describe a function that a program gave. The program's own file is not hashed."""
    code = _described(function_name(function), function)
    file = Path(functions.where_defined(function).file)
    folder = file.parent if file.is_file() else Path()
    modules = [
        module
        for module in Parcel((function, code.late_modules)).modules
        if module.__name__ != "__main__"
    ]
    imports = hashes_below(folder, modules)
    imports.pop(file.name, None)
    return replace(code, imports=imports)


def _described(name: str, function: Function) -> Code:
    sources = read_sources(function)
    late_modules = {
        imported: sys.modules[imported]
        for imported in sorted(sources.late_imports)
        if imported == "random" or functions.is_users_module(sys.modules.get(imported))
    }
    return Code(name, sources.sha256, function, late_modules=late_modules)


def permission(node: Node, key: str) -> bool | None:
    """Return what a behaviour or a process states under one of `PERMISSIONS`, if anything."""
    for other in node.entries.keys() & set(PERMISSIONS) - {key}:
        doubt(node.entries[other].where, f"'{other}' has no effect on this kind of code; remove it")
    return entry.read(values.boolean) if (entry := node.entries.get(key)) else None


class Loader:
    """The reader of a scenario's code. It runs each file once."""

    def __init__(self, allow_python: bool) -> None:
        self._allow_python = allow_python
        self._folders: dict[Path, CodeFolder] = {}

    def read(self, node: Node, role: Role = Role.PROCESS) -> tuple[Code, Any]:
        """Return the code that the node names, and the definition of it that a run stores."""
        if not node.is_mapping or "function" not in node.entries:
            raise node.error(
                "expected {file: NAME.py, function: NAME}, or in a program the function itself"
            )
        entries = node.entries
        if given := node.code or entries["function"].code:
            code = from_program(given)
        elif "file" in entries:
            code = self.from_file(entries["file"], entries["function"])
        else:
            raise node.error("'file' is missing")
        stored = {entry.key: entry.plain() for key, entry in entries.items() if key != "function"}
        stored |= {"function": code.name, "sha256": code.sha256}
        return _with_arguments(code, node, role), stored

    def read_rule(self, game: Playable, node: Node) -> Code:
        """Return the code of a game that has an `own_rule`. The node is the game's definition."""
        assert game.own_rule
        name, _, function, path = game.own_rule
        if not function:
            raise node.error("this game is played by its Python code; name that file instead")
        if not path:
            return from_program(function)
        return Code(name, hash_of(Path(path), node.where), function, path=path)

    def from_file(self, file: Node, function: Node) -> Code:
        """Run the file, if there is leave to, and return its function of that name."""
        if not self._allow_python:
            raise file.error(
                f"this runs Python code. If you trust its file, add {mention('allow_python', True)}"
            )
        sha256, path = hash_of(file.path, file.where), file.path
        folder = self._folders.setdefault(path.parent.resolve(), CodeFolder(path.parent))
        try:
            names = folder.run(path)
            folder.import_ahead(names.get(function.text))
        except (Exception, SystemExit) as error:
            where = functions.last_line_of_users(error) or Where(str(path))
            raise ScenarioError(f"{type(error).__name__}: {error}", where) from error
        defined = {name: each for name, each in names.items() if callable(each)}
        if function.text not in defined:
            hint = suggest(function.text, defined)
            raise function.error(f"{path.name} has no function {quote(function.text)}; {hint}")
        code = _described(function.text, defined[function.text])
        imports = hashes_below(path.parent, folder.modules.values())
        return replace(code, sha256=sha256, imports=imports, path=str(path.resolve()))


class StoredLoader(Loader):
    """The reader of a stored run's code. It has only the `known` functions, by hash and name."""

    def __init__(self, known: Mapping[tuple[str, str], Code]) -> None:
        super().__init__(allow_python=False)
        self._known = known

    def read(self, node: Node, role: Role = Role.PROCESS) -> tuple[Code, Any]:
        name, sha256 = node.entries["function"].text, node.entries["sha256"].text
        if not (known := self._known.get((sha256, name))):
            return Code(name, sha256), node.plain()
        return _with_arguments(known, node, role), node.plain()

    def read_rule(self, game: Playable, node: Node) -> Code:
        assert game.own_rule
        name, sha256, _, _ = game.own_rule
        code = self._known.get((sha256, name), Code(name, sha256))
        if code.function:
            game.take_rule(code.function)
        return code


def _with_arguments(code: Code, node: Node, role: Role) -> Code:
    """Add the node's arguments. Refuse a random generator that `Code.start` would copy."""
    name, function = code.name, code.function
    assert function
    arguments = _arguments(node, name, function, role)
    drawn = {key: each for key, each in arguments.items() if isinstance(each, RandomArgument)}
    arguments = {key: each for key, each in arguments.items() if key not in drawn}
    # SciPy's distributions hold NumPy's shared generator even when they are drawn from by another.
    shared = np.random.get_bit_generator()  # type: ignore[attr-defined]
    copies: dict[int, Any] = {id(shared): shared}
    try:
        deepcopy((function, arguments), copies)
    except TypeError as error:
        raise node.error(f"each visit needs a copy of what {name} is given: {error}") from None
    for copy in copies.values():
        if isinstance(copy, RANDOM_GENERATORS) and getattr(copy, "_bit_generator", 0) is not shared:
            raise node.error(
                f"{name} is given a random generator, whose draws every visit would repeat. "
                f"{USE_OUR_RANDOM}"
            )
    return replace(code, arguments=arguments, random_arguments=drawn)


def _arguments(node: Node, name: str, function: Function, role: Role) -> dict[str, object]:
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise node.error(f"{name} must take one argument: the player, or the floor")
    named = {
        fold(p.name): p for p in parameters[1:] if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }
    takes_any = parameters[-1].kind == parameters[-1].VAR_KEYWORD
    entries = {key: entry for key, entry in node.entries.items() if key not in OWN_KEYS}
    draws = role != Role.PROCESS
    if draws and SWITCH in entries:
        draws = entries.pop(SWITCH).read(values.boolean)

    def read(entry: Node) -> tuple[str, object]:
        about = named.get(fold(entry.key))
        if not about and not takes_any:
            hint = suggest(entry.key, named)
            raise entry.error(f"{name} has no parameter {quote(entry.key)}; {hint}")
        reader = read_random_argument if draws and is_random(entry, about) else functions.argument
        return about.name if about else entry.key, reader(entry, about)

    given = dict(gather(read, entries.values()))
    for about in named.values():
        if about.default is about.empty and about.name not in given and role != Role.INVITED:
            raise node.error(f"{name} needs a value for {quote(about.name)}")
        if isinstance(about.default, list | dict | set):  # which `start` must copy too
            given.setdefault(about.name, about.default)
    return given

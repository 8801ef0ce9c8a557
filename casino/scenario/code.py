"""Reads `behaviour` and `processes`: functions of the user's own, with their parameters."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from casino.core.errors import ScenarioError, Where, quote, suggest
from casino.core.names import fold
from casino.reading import functions, values
from casino.reading.notes import is_stored_run
from casino.reading.tree import Node, gather
from casino.scenario.code_files import CodeFolder, hash_of, hashes_below
from casino.scenario.fingerprints import fingerprint
from casino.scenario.memory import RANDOM_GENERATORS, USE_OUR_RANDOM, Memory
from casino.wording.keywords import mention

Function = Callable[..., Generator[Any, Any, Any]]
NOTED_KEYS = ("sha256", "may_move", "may_open")  # by a run, and not by the user
OWN_KEYS = ("file", "function", *NOTED_KEYS)  # any other is a parameter


class Found(NamedTuple):
    function: Function
    sha256: str  # of its file, or of itself if it was given in a program
    imports: dict[str, str]  # the hash of each file that it imports from its folder or below
    path: str = ""


@dataclass(frozen=True)
class Code:
    """A stored run knows its code only by name and hash, and so has no `function`."""

    name: str
    sha256: str
    may_move: bool  # as a behaviour, it may call `player.move`
    may_open: bool  # as a process, it may set a pit's `count`
    function: Function | None = None
    arguments: dict[str, object] = field(default_factory=dict)
    path: str = ""
    imports: dict[str, str] = field(default_factory=dict)  # as in `Found`

    def start(self, view: object) -> Generator[Any, Any, Any]:
        """Each start has its own copy of the arguments, and of any object that is called.

        So no visit can affect the next.
        """
        assert self.function
        function, arguments = deepcopy((self.function, self.arguments))
        generator = function(view, **arguments)
        if not isinstance(generator, Generator):
            raise TypeError(f"{self.name} must be a generator function: one with a 'yield'")
        return generator

    @property
    def where(self) -> Where:
        return _where(self.function) or Where(self.name)


def _where(function: object) -> Where | None:
    function = getattr(function, "func", function)  # of a `functools.partial`
    code = getattr(function, "__code__", None)
    return Where(code.co_filename, code.co_firstlineno) if code else None


def memory_of(codes: Iterable[Code]) -> Memory:
    return Memory(((code.function, code.arguments), code.where) for code in codes)


@contextmanager
def left_as_found(codes: Iterable[Code]) -> Iterator[None]:
    """Undo what the code changes within the block, or refuse if that cannot be done."""
    memory = memory_of(codes)
    try:
        yield
    finally:
        memory.restore()
    memory.refuse_lasting_changes()


def from_program(function: Function) -> Found:
    """The function's own file does not count, since a program also holds much else."""
    file = Path((_where(function) or Where()).file)
    folder = file.parent if file.is_file() else Path()
    imports = hashes_below(folder, Memory([(function, Where())]).modules.values())
    imports.pop(file.name, None)
    return Found(function, fingerprint(function).sha256, imports)


class Loader:
    """Runs each file once. `known` has the functions for a stored run, by hash and name."""

    def __init__(
        self, allow_python: bool, known: dict[tuple[str, str], Found] | None = None
    ) -> None:
        self._allow_python, self._known = allow_python, known or {}
        self._folders: dict[Path, CodeFolder] = {}

    def read(self, node: Node) -> tuple[Code, Any]:
        """Also gives the definition that a run stores."""
        if not node.is_mapping or "function" not in node.entries:
            raise node.error(
                "expected {file: NAME.py, function: NAME}, or in a program the function itself"
            )
        entries, named = node.entries, node.entries["function"]
        name = named.entries["function"].text if named.code else named.text
        if is_stored_run():
            sha256 = entries["sha256"].text
            may_move, may_open = (entries[key].read(values.boolean) for key in NOTED_KEYS[1:])
            if not (found := self._known.get((sha256, name))):
                return Code(name, sha256, may_move, may_open), node.plain()
        elif given := node.code or named.code:
            found = from_program(given)
        elif "file" not in entries:
            raise node.error("'file' is missing")
        else:
            found = self.from_file(entries["file"], named)
        seen = fingerprint(found.function)
        arguments = _arguments(node, name, found.function)
        _refuse_copied_generators(node, name, found.function, arguments)
        code = Code(
            name,
            found.sha256,
            "move" in seen.names,
            seen.sets_count,
            found.function,
            arguments,
            found.path,
            found.imports,
        )
        stored = {
            entry.key: entry.plain() for key, entry in entries.items() if key not in OWN_KEYS[1:]
        }
        return code, stored | {
            "function": name,
            "sha256": code.sha256,
            "may_move": str(code.may_move),
            "may_open": str(code.may_open),
        }

    def from_file(self, file: Node, function: Node) -> Found:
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
        imports = hashes_below(path.parent, folder.modules.values())
        return Found(defined[function.text], sha256, imports, str(path.resolve()))


def _refuse_copied_generators(
    node: Node, name: str, function: Function, arguments: dict[str, object]
) -> None:
    """`Code.start` would copy such a generator, and every visit would make the same draws."""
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


def _arguments(node: Node, name: str, function: Function) -> dict[str, object]:
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise node.error(f"{name} must take one argument: the player, or the floor")
    named = {
        fold(p.name): p for p in parameters[1:] if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }
    takes_any = parameters[-1].kind == parameters[-1].VAR_KEYWORD

    def read(entry: Node) -> tuple[str, object]:
        about = named.get(fold(entry.key))
        if not about and not takes_any:
            hint = suggest(entry.key, named)
            raise entry.error(f"{name} has no parameter {quote(entry.key)}; {hint}")
        return about.name if about else entry.key, functions.argument(entry, about)

    given = dict(
        gather(read, (entry for key, entry in node.entries.items() if key not in OWN_KEYS))
    )
    for about in named.values():
        if about.default is about.empty and about.name not in given:
            raise node.error(f"{name} needs a value for {quote(about.name)}")
        if isinstance(about.default, list | dict | set):  # which `start` must copy too
            given.setdefault(about.name, about.default)
    return given

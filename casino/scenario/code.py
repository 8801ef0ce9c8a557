"""Reads `behaviour` and `processes`: functions of the user's own, with their parameters."""

from __future__ import annotations

import hashlib
import inspect
import pickle
import re
import runpy
import sys
from collections.abc import Callable, Generator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from casino.core.errors import RunError, ScenarioError, Where, quote, suggest
from casino.core.names import fold
from casino.reading import functions, values
from casino.reading.notes import is_stored_run, warn
from casino.reading.text import read_text
from casino.reading.tree import Node, gather
from casino.scenario.fingerprints import fingerprint

Function = Callable[..., Generator[Any, Any, Any]]
NOTED_KEYS = ("sha256", "may_move", "may_open")  # by a run, and not by the user
OWN_KEYS = ("file", "function", *NOTED_KEYS)  # any other is a parameter
NEEDS_LEAVE = (
    "this runs Python code. If you trust its file, add --allow-python (allow_python=True in a "
    "program)"
)


class Found(NamedTuple):
    function: Function
    sha256: str  # of its file, or of itself if it was given in a program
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
        code = getattr(getattr(self.function, "func", self.function), "__code__", None)
        return Where(code.co_filename, code.co_firstlineno) if code else Where(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        """For a worker, which may have no way to import the function, as from a notebook."""
        import cloudpickle

        modules = fingerprint(self.function).modules
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            return _unpacked, (cloudpickle.dumps(vars(self)),)
        except (pickle.PicklingError, TypeError) as error:
            cause = f"{self.name} cannot be sent to a worker ({error}); use one worker"
            raise RunError(f"{self.where}: {cause}") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _unpacked(data: bytes) -> Code:
    return Code(**pickle.loads(data))


class Loader:
    """Runs each file once. `known` has the functions for a stored run, by hash and name."""

    def __init__(
        self, allow_python: bool, known: dict[tuple[str, str], Found] | None = None
    ) -> None:
        self._allow_python, self._known = allow_python, known or {}
        self._files: dict[Path, dict[str, Any]] = {}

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
            found = Found(given, fingerprint(given).sha256)
        elif "file" not in entries:
            raise node.error("'file' is missing")
        else:
            found = self.from_file(entries["file"], named)
        seen = fingerprint(found.function)
        if seen.draws_for_itself:
            cause = "seems to use a shared random generator, which no seed fixes"
            warn(node.where, f"{name} {cause}; use player.random or floor.random")
        arguments = _arguments(node, name, found.function)
        code = Code(
            name,
            found.sha256,
            "move" in seen.names,
            seen.sets_count,
            found.function,
            arguments,
            found.path,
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
            raise file.error(NEEDS_LEAVE)
        sha256, path = hash_of(file.path, file.where), file.path
        if path not in self._files:
            try:
                self._files[path] = _run_file(path)
            except (Exception, SystemExit) as error:
                where = functions.last_line_of_users(error) or Where(str(path))
                raise ScenarioError(f"{type(error).__name__}: {error}", where) from error
        defined = {name: each for name, each in self._files[path].items() if callable(each)}
        if function.text not in defined:
            hint = suggest(function.text, defined)
            raise function.error(f"{path.name} has no function {quote(function.text)}; {hint}")
        return Found(defined[function.text], sha256, str(path.resolve()))


def hash_of(path: Path, named_at: Where) -> str:
    """Of its text and that of the files beside it that it imports. Line ends do not count."""
    digest = hashlib.sha256()
    for text in _texts(path, named_at).values():
        digest.update(text.encode())
    return digest.hexdigest()


def _texts(path: Path, named_at: Where) -> dict[Path, str]:
    texts, waiting = dict[Path, str](), [path]
    while waiting:
        if (file := waiting.pop()) not in texts:
            texts[file] = read_text(file, named_at)
            lines = re.findall(r"(?m)^\s*(?:from\s+(\w+)|import\s+([\w, ]+))", texts[file])
            names = re.findall(r"\w+", " ".join(" ".join(line) for line in lines))
            waiting += filter(Path.is_file, (path.with_name(f"{name}.py") for name in names))
    return texts


def _run_file(path: Path) -> dict[str, Any]:
    """It can import the files beside it. They are read afresh, as they were for the hash."""
    beside = [file.stem for file in list(_texts(path, Where(str(path))))[1:]]
    for name in beside:
        if functions.is_users_module(sys.modules.get(name)):
            del sys.modules[name]
    sys.path.insert(0, str(path.parent))
    try:
        return runpy.run_path(str(path))
    finally:
        sys.path.remove(str(path.parent))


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

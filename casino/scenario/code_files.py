"""Runs a user's Python file, and tells whether it or a file that it imports has changed."""

import hashlib
import importlib
import re
import runpy
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from casino.core.errors import Where
from casino.reading.functions import is_users_module
from casino.reading.notes import note_input
from casino.reading.text import read_text
from casino.scenario.code_sources import read_sources


class CodeFolder:
    """The files of one folder. Each is read afresh, once, and they share what they import."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._names: dict[Path, dict[str, Any]] = {}
        self._tried: set[str] = set()
        self.modules: dict[str, ModuleType] = {}

    def run(self, file: Path) -> dict[str, Any]:
        """Return the names that the file defines."""
        if file not in self._names:
            with self._importable():
                self._names[file] = runpy.run_path(str(file))
        return self._names[file]

    def import_ahead(self, function: object) -> None:
        """Import what the function would import from here as it runs, so that it can be hashed."""
        while wanted := set(filter(self._has, read_sources(function).late_imports)):
            if wanted <= self._tried:
                return
            self._tried |= wanted
            with self._importable():
                for name in sorted(wanted):
                    with suppress(ImportError):  # the function meets it too, if it gets that far
                        importlib.import_module(name)

    def _has(self, module: str) -> bool:
        top = self._path / module.partition(".")[0]
        return top != self._path and (top.is_dir() or top.with_suffix(".py").is_file())

    def _own_modules(self) -> dict[str, ModuleType]:
        return {
            name: module
            for name, module in list(sys.modules.items())
            if name != "__main__"
            and is_users_module(module)
            and (self._has(name) or _file_below(self._path, module))
        }

    @contextmanager
    def _importable(self) -> Iterator[None]:
        earlier, wrote_no_bytecode = self._own_modules(), sys.dont_write_bytecode
        for name in earlier:
            del sys.modules[name]
        sys.modules.update(self.modules)
        sys.path.insert(0, str(self._path))
        importlib.invalidate_caches()
        sys.dont_write_bytecode = True  # Python would miss an edit within the same second
        try:
            yield
        finally:
            sys.dont_write_bytecode = wrote_no_bytecode
            sys.path.remove(str(self._path))
            self.modules = self._own_modules()
            for name, module in earlier.items():
                if name.partition(".")[0] not in self.modules:
                    sys.modules.setdefault(name, module)


def _file_below(folder: Path, module: ModuleType) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "").resolve()
    return file if file.suffix == ".py" and file.is_relative_to(folder) else None


def hashes_below(folder: Path, modules: Iterable[ModuleType]) -> dict[str, str]:
    """Return a hash for each module that lies in the folder or below, by its path from there."""
    folder = folder.resolve()
    files = filter(None, (_file_below(folder, module) for module in modules))
    return {file.relative_to(folder).as_posix(): imported_hash(file) for file in sorted(files)}


def imported_hash(file: Path) -> str:
    """Return a hash in which line ends do not count, or an empty one if the file is missing."""
    if not file.is_file():
        return ""
    note_input(file)
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def hash_of(path: Path, named_at: Where) -> str:
    """Return the hash by which a run knows a file, without running anything.

    It covers the file's text, and that of the files beside it that it names. Line ends do not
    count.
    """
    texts, waiting = dict[Path, str](), [path]
    while waiting:
        if (file := waiting.pop()) not in texts:
            texts[file] = read_text(file, named_at)
            lines = re.findall(r"(?m)^\s*(?:from\s+(\w+)|import\s+([\w, ]+))", texts[file])
            names = re.findall(r"\w+", " ".join(" ".join(line) for line in lines))
            waiting += filter(Path.is_file, (path.with_name(f"{name}.py") for name in names))
    return hashlib.sha256("".join(texts.values()).encode()).hexdigest()

"""Compiles kernels with Numba, behind a cache that is never trusted when stale or damaged."""

from __future__ import annotations

import gc
import hashlib
import os
import shutil
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.event import Listener, install_listener
from numba.extending import register_jitable

from casino.core import portable

# Kernels allocate nothing, so they can do without reference counts, which are slow in inner loops.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
INNER_OPTIONS = {**OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
KERNEL_SOURCES = ("core", "games", "engines")
_ONE_AT_A_TIME = threading.Lock()  # a cluster's workers play shards in threads


class Kernel:
    """A function that is compiled, or loaded from the cache, on its first call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        with _ONE_AT_A_TIME:
            if self._compiled is None:
                self._compiled = _compile(self._function, tuple(map(numba.typeof, arguments)))
        return self._compiled(*arguments)


class _OptimiseOnce(Listener):
    """Numba optimises a function again in each caller. Leave the slow passes to the last one."""

    def __init__(self) -> None:
        self._settings: list[tuple[Any, Any]] = []

    def on_start(self, event: Any) -> None:
        config = numba.config
        self._settings.append((config.OPT, config.LOOP_VECTORIZE))
        if len(self._settings) > 1:
            config.OPT, config.LOOP_VECTORIZE = type(config.OPT)(1), 0

    def on_end(self, event: Any) -> None:
        numba.config.OPT, numba.config.LOOP_VECTORIZE = self._settings.pop()


def _compile(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    while portable.MARKED:
        rule, inline = portable.MARKED.pop()
        register_jitable(**{**INNER_OPTIONS, "forceinline": inline})(rule)
    collects = gc.isenabled()
    gc.disable()  # the compiler makes a great many objects, and frees few
    try:
        with install_listener("numba:compile", _OptimiseOnce()):
            try:
                return _compile_cached(function, signature)
            except (OSError, RuntimeError):  # no home folder, or a read-only or full one
                return numba.njit(signature, **OPTIONS)(function)
    finally:
        if collects:
            gc.enable()


def _compile_cached(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    folder = cache_root() / f"{function.__name__}-{_sources_hash()}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        # Numba would load damaged machine code and crash, so the files are sealed with a hash.
        seal = folder / "seal"
        if not seal.is_file() or seal.read_bytes() != _files_hash(folder):
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled = numba.njit(signature, cache=True, **OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = usual
        if compiled.stats.cache_misses:
            seal.write_bytes(_files_hash(folder))
        return compiled


def cache_root() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return (Path(chosen) if chosen else Path.home() / ".cache") / "casino-sim"


def _files_hash(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*.nb?")):
        digest.update(file.read_bytes())
    return digest.hexdigest().encode()


@cache
def _sources_hash() -> str:
    """Numba watches only a kernel's own file, and would miss an edit to a rule that it calls."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(numba.__version__.encode())
    for layer in KERNEL_SOURCES:
        for file in sorted((package / layer).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]

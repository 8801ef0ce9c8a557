"""Compiles kernels with Numba, behind a cache that is never trusted when stale or damaged."""

from __future__ import annotations

import gc
import shutil
import threading
from collections.abc import Callable
from functools import cache, partial
from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, get_type_hints

import numba
from filelock import FileLock
from numba.core.codegen import JITCodeLibrary
from numba.core.event import Listener, install_listener
from numba.core.registry import cpu_target
from numba.extending import overload_method, register_jitable

from casino.core.compile_cache import cache_folder, is_sealed, note_use, seal
from casino.core.compiled.numba_types import RecordType, numba_type
from casino.core.records import MARKED

Result = TypeVar("Result")

# Kernels allocate nothing, so they can do without reference counts, which are slow in inner loops.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
INNER_OPTIONS = {
    **OPTIONS,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
_ONE_AT_A_TIME = threading.Lock()  # a cluster's workers play shards in threads


class Kernel(Generic[Result]):
    """A function that is compiled, or loaded from the cache, on its first call."""

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function
        self._compiled: Callable[..., Result] | None = None

    def __call__(self, *arguments: object) -> Result:
        with _ONE_AT_A_TIME:
            if self._compiled is None:
                signature = tuple(map(numba.typeof, arguments))
                compiler = partial(numba.njit, signature, no_cfunc_wrapper=True, **OPTIONS)
                self._compiled = _compile(self._function, compiler).get_overload(signature)
        return self._compiled(*arguments)


kernel_of = cache(Kernel)


def address_of(function: Callable[..., object]) -> int:
    """Compile a function on its own, for its annotations, and return where kernels call it."""
    with _ONE_AT_A_TIME:
        return _compiled_apart(function).address


@cache
def _compiled_apart(function: Callable[..., object]) -> Any:
    *arguments, returned = map(numba_type, get_type_hints(function).values())
    return _compile(function, partial(numba.cfunc, returned(*arguments), **OPTIONS))


class _InnerLibrary(JITCodeLibrary):
    """The code of a function that only other compiled functions call. It stays unoptimised text."""

    @property
    def codegen(self) -> SimpleNamespace:
        return SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _OuterLibrary(JITCodeLibrary):
    """The code of a function that Python calls. It links in each inner function once."""

    _linking_libraries: list[Any]

    def finalize(self) -> None:
        calls, waiting = dict[Any, list[Any]](), [self]
        while waiting:
            if (library := waiting.pop()) not in calls:
                is_open = library is self or isinstance(library, _InnerLibrary)
                calls[library] = library._linking_libraries if is_open else []
                waiting += calls[library]
        # The linker drops a function that nothing calls yet, so each must follow its callers.
        self._linking_libraries = list(TopologicalSorter(calls).static_order())[-2::-1]
        super().finalize()


class _OptimiseOnce(Listener):
    """A patch that leaves linking and the making of machine code to the outermost function.

    Numba does both for each function, and again in each of its callers. Without the patch, the
    first compile of either engine takes over three times as long.
    """

    def __init__(self) -> None:
        self._depth = 0

    def on_start(self, event: object) -> None:
        self._enter(1)

    def on_end(self, event: object) -> None:
        self._enter(-1)

    def _enter(self, levels: int) -> None:
        self._depth += levels
        codegen = cpu_target.target_context.codegen()
        # The outer class stays, since a program's own Numba code may call what was compiled here.
        codegen._library_class = _InnerLibrary if self._depth > 1 else _OuterLibrary


def _register_marked() -> None:
    while MARKED:
        function, inline = MARKED.pop()
        register_jitable(**{**INNER_OPTIONS, "forceinline": inline})(function)
        if "." in function.__qualname__:
            _register_method(function.__name__)


@cache
def _register_method(name: str) -> None:
    """Send each call of a method to the class that its record has when it is compiled."""

    @overload_method(RecordType, name, strict=False, jit_options=INNER_OPTIONS)
    def method(record: RecordType, *arguments: object) -> Callable[..., object]:
        function = getattr(record.cls, name)
        return lambda record, *arguments: function(record, *arguments)


def _compile(function: Callable[..., object], compiler: Callable[..., Any]) -> Any:
    _register_marked()
    collects = gc.isenabled()
    gc.disable()  # the compiler makes a great many objects, and frees few
    # A kernel works on raw memory, so it cannot run as plain Python as NUMBA_DISABLE_JIT asks.
    usual, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        with install_listener("numba:compile", _OptimiseOnce()):
            try:
                return _compile_cached(function, compiler)
            except (OSError, RuntimeError):  # no home folder, or a read-only or full one
                return compiler()(function)
    finally:
        numba.config.DISABLE_JIT = usual
        if collects:
            gc.enable()


def _compile_cached(function: Callable[..., object], compiler: Callable[..., Any]) -> Any:
    folder = cache_folder(function.__name__)
    note_use(folder)
    with FileLock(f"{folder}.lock"):
        # Numba would load damaged machine code and crash, so the files are sealed with a hash.
        if not is_sealed(folder):
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled = compiler(cache=True)(function)
        finally:
            numba.config.CACHE_DIR = usual
        if not is_sealed(folder):
            seal(folder)
        return compiled

"""What a user's code can remember between calls, and how to make it forget.

Python gives a function many places in which to keep a value: globals, closures, defaults, classes,
modules, and all that those hold. Were a change to them to outlive its replication, results would
depend on which replications happen to share a process.
"""

from __future__ import annotations

import dis
import hashlib
import io
import operator
import random
import sys
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from fractions import Fraction
from functools import _lru_cache_wrapper, cached_property, partial
from importlib.util import resolve_name
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

from casino.core.errors import ScenarioError, Where, quote
from casino.reading.functions import is_users, is_users_class, is_users_module

CONSTANTS = {int, float, complex, bool, str, bytes, Fraction, range, type(None)}
RANDOM_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
USES_GLOBAL = ("LOAD_GLOBAL", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME")
ABSENT = object()  # the value of a name that has none
USE_OUR_RANDOM = "Use player.random or floor.random"


class _Place(NamedTuple):
    """The variable through which a value was reached, and the function that uses it."""

    name: str
    where: Where


class _Watched(NamedTuple):
    """A value that cannot be put back, and so must not change."""

    place: _Place
    read: Callable[[], object]
    state: object


class Memory:
    """All that some functions can reach, as it is now."""

    def __init__(self, functions: Iterable[tuple[object, Where]]) -> None:
        self.modules: dict[str, ModuleType] = {}  # the user's own, from which they take anything
        self.whole_modules: list[ModuleType] = []  # those that they hold as values
        self.late_imports: set[str] = set()  # the modules that they import as they run
        self._undo: list[Callable[[], object]] = []
        self._held: list[object] = []  # every value that was reached, in order
        self._buffers: list[bytes] = []  # the contents of every array
        self._generators: list[_Watched] = []
        self._others: list[_Watched] = []
        self._waiting = [(function, _Place("", where)) for function, where in functions]
        if self._waiting:
            place = self._waiting[0][1]._replace(name="numpy.random")
            self._generators.append(_watch(place, np.random.get_state))
        seen: dict[int, object] = {}
        while self._waiting:
            value, place = self._waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                self._note(value, place)
        self._loaded = set(sys.modules)

    def restore(self) -> None:
        """Put everything back as it was."""
        for undo in self._undo:
            undo()
        if self.late_imports:
            for name in sys.modules.keys() - self._loaded:
                if is_users_module(sys.modules[name]):
                    del sys.modules[name]

    def is_same_as(self, other: Memory) -> bool:
        """Whether all that `restore` puts back is alike in the two."""
        return _are_same(self._held, other._held) and self._buffers == other._buffers

    def refuse_own_randomness(self) -> None:
        """Refuse if a generator has been drawn from. Put back, it would repeat its draws."""
        for place, read, state in self._generators:
            if read() != state:
                raise ScenarioError(
                    f"this code draws from {quote(place.name)}, which the run's seed does not "
                    f"fix, so its results would depend on the workers. {USE_OUR_RANDOM}",
                    place.where,
                )

    def refuse_lasting_changes(self) -> None:
        """Refuse if anything has changed that `restore` cannot put back."""
        self.refuse_own_randomness()
        for place, read, state in self._others:
            if read() != state:
                raise ScenarioError(
                    f"this code changes {quote(place.name)}, which cannot be put back for the "
                    "next replication, so its results would depend on the workers. Make it in "
                    "the function, and keep it in floor.shared or player.shared",
                    place.where,
                )

    def _follow(self, values: Iterable[object], place: _Place) -> None:
        values = list(values)
        self._held += values
        self._waiting += [(value, place) for value in values if type(value) not in CONSTANTS]

    def _follow_named(self, values: Mapping[str, object], place: _Place) -> None:
        for name, value in values.items():
            if callable(value) or not name.startswith("__"):
                self._follow([value], place._replace(name=name))

    def _note(self, value: Any, place: _Place) -> None:
        if isinstance(value, FunctionType):
            self._note_function(value, place)
        elif isinstance(value, ModuleType):
            self._note_module(value, place)
        elif isinstance(value, type):
            self._note_class(value, place)
        elif isinstance(value, RANDOM_GENERATORS):
            self._generators.append(_watch(place, lambda: value))
        elif isinstance(value, _lru_cache_wrapper):
            self._undo.append(value.cache_clear)
            self._follow([value.__wrapped__], place)
        elif (parts := _fixed_parts(value)) is not None:
            self._follow(parts, place)
            self._note_attributes(value, place)
        elif self._note_contents(value, place) or _is_plain_object(value):
            self._note_attributes(value, place)
        elif value is not ABSENT:
            self._others.append(_watch(place, partial(_state_of, value)))
            self._follow([getattr(value, "__dict__", {}).get("__wrapped__")], place)

    def _note_function(self, function: FunctionType, place: _Place) -> None:
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        if not is_users(code.co_filename):  # such as a library's decorator
            self._follow([getattr(function, "__wrapped__", None)], place)
            return
        place = _Place(function.__name__, Where(code.co_filename, code.co_firstlineno))
        self._note_home(function.__module__)
        self._follow([function.__defaults__, function.__kwdefaults__, vars(function)], place)
        for name, cell in cells.items():
            self._undo.append(partial(_refill_cell, cell, held := _held_in(cell)))
            self._follow([held], place._replace(name=name))
        names = set()
        for part in _parts_of(code):
            steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
            names |= {step.argval for step in steps if step.opname in USES_GLOBAL}
            for name in _imported(steps, function.__globals__.get("__package__")):
                self.late_imports.add(name)
                self._follow_named({name: sys.modules.get(name)}, place)
        saved = {name: function.__globals__.get(name, ABSENT) for name in sorted(names)}
        self._undo.append(partial(_rebind, function.__globals__, saved))
        self._follow_named(saved, place)

    def _note_home(self, name: str) -> None:
        if name != "__main__" and is_users_module(sys.modules.get(name)):
            self.modules[name] = sys.modules[name]

    def _note_module(self, module: ModuleType, place: _Place) -> None:
        if module is random:
            self._generators.append(_watch(place, random.getstate))
        elif is_users_module(module):
            self.whole_modules.append(module)
            self._note_home(module.__name__)
            self._undo.append(partial(_refill_names, vars(module), dict(vars(module))))
            self._follow_named(vars(module), place)

    def _note_class(self, kind: type, place: _Place) -> None:
        if is_users_class(kind):
            self._note_home(kind.__module__)
            self._undo.append(partial(_refill_class, kind, dict(vars(kind))))
            self._follow(kind.__bases__, place)
            self._follow_named(vars(kind), place)

    def _note_contents(self, value: object, place: _Place) -> bool:
        """Return whether the value is a container that can be filled again."""
        if isinstance(value, dict):
            self._undo.append(partial(_refill_dict, value, list(value), list(value.values())))
            self._follow([*value, *value.values(), getattr(value, "default_factory", None)], place)
        elif isinstance(value, list | deque | set):
            self._undo.append(partial(_refill_items, value, list(value)))
            self._follow(value, place)
        elif isinstance(value, bytearray | array):
            self._undo.append(partial(operator.setitem, value, slice(None), value[:]))
            self._buffers.append(bytes(value))
        elif isinstance(value, np.ndarray):
            if value.flags.writeable:
                self._undo.append(partial(np.copyto, value, value.copy()))
                self._buffers.append(value.tobytes())
            if value.dtype == object:
                self._follow(value.flat, place)
        else:
            return False
        return True

    def _note_attributes(self, value: object, place: _Place) -> None:
        if not _is_plain_object(value):
            return
        self._follow([type(value), getattr(value, "__dict__", None)], place)
        for kind in filter(is_users_class, type(value).__mro__):
            for slot in vars(kind).values():
                if isinstance(slot, MemberDescriptorType):
                    held = getattr(value, slot.__name__, ABSENT)
                    self._undo.append(partial(_refill_slot, value, slot, held))
                    self._follow([held], place)


def _is_plain_object(value: object) -> bool:
    return is_users_class(type(value)) or isinstance(value, SimpleNamespace)


def _fixed_parts(value: object) -> Iterable[object] | None:
    """The parts of a value that cannot itself change, or None for any other value."""
    if isinstance(value, tuple | frozenset):
        return value
    if isinstance(value, MappingProxyType):
        return value.values()
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, BuiltinMethodType | MethodWrapperType):
        return [value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return [value.func]
    return None


def _parts_of(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of each function or class within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _parts_of(constant)


def _imported(steps: list[dis.Instruction], package: str | None) -> Iterator[str]:
    """The full name of all that is imported. Those after `from ... import` may not be modules."""
    for dots, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):  # a relative import outside a package
                module = resolve_name("." * dots.argval + step.argval, package)
                yield module.partition(".")[0]
                yield module
                yield from (f"{module}.{member}" for member in members.argval or ())


def _watch(place: _Place, read: Callable[[], object]) -> _Watched:
    def comparable() -> object:
        return _pickled(read())

    return _Watched(place, comparable, comparable())


def _state_of(value: object) -> object:
    """What tells how far a generator or a file has been read. Any other value speaks for itself."""
    if isinstance(value, GeneratorType):
        frame = value.gi_frame
        return frame and (frame.f_lasti, list(map(_pickled, frame.f_locals.values())))
    if isinstance(value, io.IOBase):
        with suppress(OSError, ValueError):
            return None if value.writable() else value.tell()
        return None
    return value


def _pickled(value: object) -> bytes | None:
    """A digest of the value, or None if it has no state that can be read, as a lock has none."""
    import cloudpickle

    try:
        return hashlib.sha256(cloudpickle.dumps(value)).digest()
    except Exception:  # a library's object may fail in any way
        return None


def _are_same(now: Any, saved: list[object]) -> bool:
    return len(now) == len(saved) and all(map(operator.is_, now, saved))


def _refill_dict(mapping: dict[object, object], keys: list[object], values: list[object]) -> None:
    if not (_are_same(mapping, keys) and _are_same(mapping.values(), values)):
        mapping.clear()
        for key, value in zip(keys, values, strict=True):
            mapping[key] = value


def _refill_items(items: list[object] | deque[object] | set[object], saved: list[object]) -> None:
    if _are_same(items, saved):
        return
    items.clear()
    if isinstance(items, set):
        items.update(saved)
    else:
        items.extend(saved)


def _rebind(names: MutableMapping[str, object], saved: Mapping[str, object]) -> None:
    for name, value in saved.items():
        if value is ABSENT:
            names.pop(name, None)
        else:
            names[name] = value


def _refill_names(names: dict[str, object], saved: dict[str, object]) -> None:
    _rebind(names, dict.fromkeys(names, ABSENT) | saved)


def _refill_class(kind: type, saved: dict[str, object]) -> None:
    for name in vars(kind).keys() - saved.keys():
        type.__delattr__(kind, name)
    for name, value in saved.items():
        if vars(kind).get(name, ABSENT) is not value:
            type.__setattr__(kind, name, value)


def _held_in(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return ABSENT


def _refill_cell(cell: CellType, held: object) -> None:
    if held is ABSENT:
        del cell.cell_contents
    else:
        cell.cell_contents = held


def _refill_slot(owner: object, slot: MemberDescriptorType, held: object) -> None:
    if held is ABSENT:
        with suppress(AttributeError):
            slot.__delete__(owner)
    else:
        slot.__set__(owner, held)

"""Copies users' functions with all that they use, for a replication or for a worker.

Python gives a function many places in which to keep a value: globals, closures, defaults, classes,
modules, and all that those hold. A copy has its own of each, so that what it changes touches
neither the original nor any other copy. Cloudpickle finds what a function uses.
"""

from __future__ import annotations

import hashlib
import inspect
import io
import marshal
import pickle
import sys
import types
from array import array
from collections import deque
from collections.abc import Callable
from functools import _lru_cache_wrapper, cached_property, lru_cache, partial
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from casino.reading.functions import is_users, is_users_class, is_users_module

CONTAINERS = (dict, list, set, tuple, frozenset, deque, array, np.ndarray, types.SimpleNamespace)
CALLABLES = (FunctionType, type, partial, types.BuiltinMethodType, types.MethodWrapperType)
IMPORT_NAMES = ("__package__", "__path__", "__file__")  # which a relative import looks up
NOT_COPIED = ("__builtins__", "__loader__", "__spec__", *IMPORT_NAMES)  # of a module's members


class Variable(NamedTuple):
    """A global or an enclosing function's variable, which one of the user's functions names."""

    function: FunctionType
    name: str
    value: object


def is_librarys(value: object) -> bool:
    """Return whether this is a library's object, such as a data frame, an iterator or a file.

    It may be large or have ties to the system, so the copies in one process share it.
    """
    if isinstance(value, (*CONTAINERS, *CALLABLES, ModuleType, cached_property)):
        return False
    if type(value) in cloudpickle.Pickler.dispatch_table:  # such as a method or a property
        return isinstance(value, io.IOBase)
    wraps_function = "__wrapped__" in getattr(value, "__dict__", ())
    return not (wraps_function or is_users_class(type(value)))


class Parcel(cloudpickle.Pickler):
    """A value as it is now, and a list of what it reaches.

    Functions must be in one parcel to share their globals. What `is_shared` picks is not copied.
    """

    def __init__(self, contents: object, is_shared: Callable[[object], bool] = is_librarys) -> None:
        file = io.BytesIO()
        super().__init__(file)
        self._is_shared = is_shared
        self._homes: dict[int, _Call] = {}  # the module to be made for each dict of globals
        self.shared: list[object] = []
        self.functions: list[FunctionType] = []  # only the user's own, as are the next two
        self.variables: list[Variable] = []
        self.modules: list[ModuleType] = []
        self.dump(contents)
        self.data = file.getvalue()

    def open(self) -> Any:
        """Return a fresh copy of the contents."""
        return _Unpickler(self.data, self.shared).load()

    def is_like(self, other: Parcel) -> bool:
        """Return whether the two would give equal copies."""
        same_objects = list(map(id, self.shared)) == list(map(id, other.shared))
        return same_objects and self.data == other.data

    def __reduce__(self) -> tuple[Any, ...]:
        """Arrive in another process as the contents. This needs a parcel that shares nothing."""
        return pickle.loads, (self.data,)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _Call):
            return value.function, value.arguments, value.state
        if self._is_shared(value):
            self.shared.append(value)
            return _shared, (len(self.shared) - 1,)
        if isinstance(value, ModuleType) and is_users_module(value):
            self.modules.append(value)
            members = {name: each for name, each in vars(value).items() if name not in NOT_COPIED}
            return _same, (self._home(vars(value)),), members
        if isinstance(value, _lru_cache_wrapper) and _is_users_function(value.__wrapped__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, types.CodeType):  # cloudpickle may drop the file that errors must name
            return marshal.loads, (marshal.dumps(value, 2),)  # a later version would vary
        if isinstance(value, FunctionType):
            return self._reduce_function(value)
        if isinstance(value, type) and is_users_class(value):
            return self._reduce_class(value)
        return super().reducer_override(value)

    def _home(self, names: dict[str, Any]) -> _Call:
        state = {name: names[name] for name in IMPORT_NAMES if name in names}
        if "__path__" in state:
            state["__path__"] = list(state["__path__"])
        module = _Call(ModuleType, (names.get("__name__", ""),), state)
        return self._homes.setdefault(id(names), module)

    def _reduce_function(self, function: FunctionType) -> Any:
        # The copy's globals are those of its module, so that each sees what the other sets.
        names = function.__globals__
        self.globals_ref.setdefault(id(names), _Call(vars, (self._home(names),)))
        reduced = self._reduce_by_value(function)
        if reduced is not NotImplemented and _is_users_function(function):
            _, parts = reduced[2]
            named = parts["__globals__"] | _enclosed(function)
            self.functions.append(function)
            self.variables += (Variable(function, *each) for each in named.items())
        return reduced

    def _reduce_class(self, kind: type) -> Any:
        reduced = self._reduce_by_value(kind)
        if reduced is NotImplemented:
            return reduced
        # With its tracking id, cloudpickle would give back the original class in this process.
        make, (*arguments, _tracking_id, extra), *rest = reduced
        return make, (*arguments, None, extra), *rest

    def _reduce_by_value(self, value: FunctionType | type) -> Any:
        """Reduce a function or a class so that no module of the user's is needed to load it."""
        module = sys.modules.get(value.__module__)
        if not module or not is_users_module(module):
            return super().reducer_override(value)
        self.modules.append(module)
        if module.__name__ in cloudpickle.list_registry_pickle_by_value():
            return super().reducer_override(value)
        cloudpickle.register_pickle_by_value(module)
        try:
            return super().reducer_override(value)
        finally:
            cloudpickle.unregister_pickle_by_value(module)


def digest(value: object) -> bytes | None:
    """Return a hash of the value's state, or None if it has none that can be read, like a lock."""
    try:
        return hashlib.sha256(cloudpickle.dumps(value)).digest()
    except Exception:  # a library's object may fail in any way
        return None


class _Call(NamedTuple):
    """A stand-in that is unpickled as the result of a call, with the attributes in `state`."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    state: dict[str, object] | None = None


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: list[object]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)


def _shared(number: int) -> object:
    raise pickle.UnpicklingError("a parcel that shares objects cannot leave its process")


def _same(value: object) -> object:
    return value


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def _is_users_function(value: object) -> bool:
    return isinstance(value, FunctionType) and is_users(inspect.getfile(value))


def _enclosed(function: FunctionType) -> dict[str, object]:
    try:
        return dict(inspect.getclosurevars(function).nonlocals)
    except ValueError:  # one of them has no value yet
        return {}

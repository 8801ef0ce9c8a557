"""Sends users' code to a worker, which may have no way to import it, as from a notebook."""

from __future__ import annotations

import io
import pickle
import sys
from functools import _lru_cache_wrapper, lru_cache
from types import ModuleType
from typing import Any

import cloudpickle

from casino.core.errors import RunError
from casino.reading.functions import is_users, is_users_module
from casino.scenario.code import Code, memory_of


class Parcel:
    """Is pickled in one piece, and unpickled as its contents.

    Functions that were pickled apart would each get their own copy of the globals that they share.
    """

    def __init__(self, contents: object, codes: list[Code]) -> None:
        self._contents, self._codes = contents, codes

    def __reduce__(self) -> tuple[Any, ...]:
        memory, data = memory_of(self._codes), io.BytesIO()
        pickler = _Pickler(data)
        for module in memory.whole_modules:
            pickler.globals_ref[id(vars(module))] = _GlobalsOf(module)
        late_packages = {name.partition(".")[0] for name in memory.late_imports}
        late = [m for m in memory.whole_modules if m.__name__.partition(".")[0] in late_packages]
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [module for name, module in memory.modules.items() if name not in registered]
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            pickler.dump((memory.whole_modules, late, self._contents))
        except (pickle.PicklingError, TypeError) as error:
            names = ", ".join(dict.fromkeys(code.name for code in self._codes))
            cause = f"{names} cannot be sent to a worker ({error}); use one worker"
            raise RunError(f"{self._codes[0].where}: {cause}") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return _unpacked, (data.getvalue(),)


def _unpacked(data: bytes) -> object:
    _, imported_late, contents = pickle.loads(data)
    sys.modules.update({module.__name__: module for module in imported_late})
    return contents


class _GlobalsOf:
    """Is unpickled as a module's own names, of which cloudpickle would give functions a copy."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __reduce__(self) -> tuple[Any, ...]:
        return vars, (self._module,)


class _Pickler(cloudpickle.Pickler):
    """Also sends modules that import each other, and cached functions."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType) and is_users_module(value):
            left_out = "__builtins__", "__loader__", "__spec__"
            names = {name: each for name, each in vars(value).items() if name not in left_out}
            if "__path__" in names:
                names["__path__"] = list(names["__path__"])
            return ModuleType, (value.__name__,), names
        if isinstance(value, _lru_cache_wrapper):
            code = getattr(value.__wrapped__, "__code__", None)
            if code and is_users(code.co_filename):
                return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)

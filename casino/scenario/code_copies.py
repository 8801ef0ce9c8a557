"""Gives each replication a fresh copy of the user's code, and refuses what would outlive it.

Were a change to outlive its replication, results would depend on which replications happen to
share a process.
"""

import pickle
import random
import sys
from numbers import Number
from types import ModuleType

import numpy as np

from casino.core.errors import RunError, ScenarioError, quote
from casino.reading.functions import is_users_module, where_defined
from casino.reading.parcels import Parcel, digest, is_librarys
from casino.scenario.code import RANDOM_GENERATORS, USE_OUR_RANDOM, Code


class CodeCopies:
    """The code of one case, as it is now. The copies share its libraries' objects."""

    def __init__(self, codes: list[Code]) -> None:
        self._codes, self._made = codes, 0
        self._parcel = parcel_of(codes)
        self._usual_modules: dict[str, ModuleType] = {}
        self._watched = [
            (value, _state_of(value))
            for value in (np.random, *self._parcel.shared)
            if _is_random(value) or not (codes[0].is_in_place or isinstance(value, Number))
        ]

    def begin_replication(self) -> list[Code]:
        """Return the next replication's copy, whose `import` now finds its own modules."""
        # This check reads all of a large table, so it is made after 1, 2, 4, 8... replications.
        if self._made.bit_count() == 1:
            self.refuse_lasting_changes()
        self._made += 1
        codes = self._codes if self._codes[0].is_in_place else copy_of(self._parcel, self._codes)
        self._usual_modules = dict(sys.modules)
        for code in codes:
            sys.modules.update(code.late_modules)
        return codes

    def end_replication(self) -> None:
        """Forget any module of the user's that the replication has imported."""
        usual, self._usual_modules = self._usual_modules, {}
        if not usual or usual == sys.modules:
            return
        for name, module in list(sys.modules.items()):
            if module is not usual.get(name) and is_users_module(module):
                del sys.modules[name]
        sys.modules.update({name: usual[name] for name in usual.keys() - sys.modules.keys()})

    def refuse_lasting_changes(self) -> None:
        """Raise ScenarioError if the code has changed anything that its copies share."""
        for value, state in self._watched:
            if _state_of(value) != state:
                raise self._refusal(value)

    def _refusal(self, value: object) -> ScenarioError:
        name = quote(value.__name__ if isinstance(value, ModuleType) else type(value).__name__)
        where = self._codes[0].where
        for variable in self._parcel.variables:
            if variable.value is value:
                name, where = quote(variable.name), where_defined(variable.function)
        if _is_random(value):
            return ScenarioError(
                f"this code draws from {name}, which the run's seed does not fix, so its results "
                f"would depend on the workers. {USE_OUR_RANDOM}",
                where,
            )
        return ScenarioError(
            f"this code changes {name}, which cannot be put back for the next replication, so "
            "its results would depend on the workers. Make it in the function, and keep it in "
            "floor.shared or player.shared",
            where,
        )


def _is_random(value: object) -> bool:
    return value is random or value is np.random or isinstance(value, RANDOM_GENERATORS)


def _state_of(value: object) -> bytes | None:
    if value is random:
        return digest(random.getstate())
    return digest(np.random.get_state() if value is np.random else value)


def parcel_of(codes: list[Code]) -> Parcel:
    """Return a parcel that copies the codes, and lists `random` as shared if they use it."""

    def is_shared(value: object) -> bool:
        return value is random or (is_librarys(value) and not isinstance(value, Code))

    return Parcel(codes, is_shared)


def copy_of(parcel: Parcel, codes: list[Code]) -> list[Code]:
    """Open a parcel of these codes, or raise RunError if one of the user's classes prevents it."""
    try:
        return list(parcel.open())
    except Exception as error:
        cause = f"each replication needs a copy of all that {names_of(codes)} uses: {error!r}"
        raise RunError(f"{codes[0].where}: {cause}") from error


def for_worker(contents: object, codes: list[Code]) -> Parcel:
    """Return what is unpickled as the contents, even where the code cannot be imported."""
    try:
        return Parcel(contents, is_shared=lambda value: False)
    except (pickle.PicklingError, TypeError) as error:
        cause = f"{names_of(codes)} cannot be sent to a worker ({error}); use one worker"
        raise RunError(f"{codes[0].where}: {cause}") from None


def names_of(codes: list[Code]) -> str:
    """Return the functions' names, each once, for a message."""
    return ", ".join(dict.fromkeys(code.name for code in codes))

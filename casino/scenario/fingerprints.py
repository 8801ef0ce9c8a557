"""What can be told of a user's function without running it."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import NamedTuple

from casino.reading.functions import is_users

CONSTANTS = (int, float, str, bytes, Fraction, type(None))


class Fingerprint(NamedTuple):
    sha256: str
    names: frozenset[str]  # of all that it looks up, such as attributes
    draws_for_itself: bool  # from Python's or NumPy's shared generator, which no seed fixes


def fingerprint(function: object) -> Fingerprint:
    """It takes in the user's other functions that this one uses, and the constants that they read.

    Lists and other things that can change are left out, since a run may well change them.
    """
    walk = _Walk()
    text = "\n".join(walk.parts(function, ()))
    return Fingerprint(hashlib.sha256(text.encode()).hexdigest(), frozenset(walk.names), walk.draws)


class _Walk:
    def __init__(self) -> None:
        self.names, self._seen, self.draws = set[str](), list[object](), False

    def parts(self, value: object, names: tuple[str, ...]) -> Iterator[str]:
        """`names` are those that the code which holds the value looks up."""
        if isinstance(value, CONSTANTS):
            yield repr(value)
        elif isinstance(value, frozenset):
            yield from sorted(part for item in value for part in self.parts(item, names))
        elif isinstance(value, tuple):
            for item in value:
                yield from self.parts(item, names)
        elif isinstance(value, ModuleType) or not any(value is seen for seen in self._seen):
            self._seen.append(value)
            yield from self.parts(self._held_by(value, names), self._looked_up(value))

    def _looked_up(self, value: object) -> tuple[str, ...]:
        code = value.__code__ if isinstance(value, FunctionType) else None
        return tuple(_names_in(code)) if code else ()

    def _held_by(self, value: object, names: tuple[str, ...]) -> tuple[object, ...]:
        owner = getattr(value, "__self__", None)
        self.draws |= type(owner).__name__ in ("Random", "RandomState")
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, partial):
            return value.func, value.args, tuple(sorted(value.keywords.items()))
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, ModuleType):
            self.draws |= value.__name__ in ("random", "numpy.random")
            is_own = is_users(getattr(value, "__file__", None) or "<frozen ")
            return tuple(vars(value).get(name) for name in names) if is_own else ()
        if isinstance(value, FunctionType):
            return self._held_by_function(value)
        kind = value if isinstance(value, type) else type(value)
        return tuple(each for each in vars(kind).values() if isinstance(each, FunctionType))

    def _held_by_function(self, function: FunctionType) -> tuple[object, ...]:
        if not is_users(function.__code__.co_filename):
            return (getattr(function, "__wrapped__", None),)
        names = list(_names_in(function.__code__))
        self.names.update(names)
        return (
            function.__code__,
            function.__defaults__,
            tuple(sorted((function.__kwdefaults__ or {}).items())),
            tuple(inspect.getclosurevars(function).nonlocals.values()),
            tuple(function.__globals__.get(name) for name in names),
        )


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)

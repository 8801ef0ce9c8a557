"""What can be told of a user's function without running it."""

from __future__ import annotations

import dis
import hashlib
import inspect
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import NamedTuple

import numpy as np

from casino.reading.functions import is_users, is_users_module

CONSTANTS = (int, float, str, bytes, Fraction, type(None))


class Fingerprint(NamedTuple):
    sha256: str
    names: frozenset[str]  # of all that it looks up, such as attributes
    sets_count: bool  # it may assign to an attribute of that name


def fingerprint(function: object) -> Fingerprint:
    """It takes in the user's other functions that this one uses, and the constants that they read.

    Lists and the like count where they are arguments or attributes, which each visit has copied.
    Elsewhere they are left out, since a run may well change them.
    """
    walk = _Walk()
    text = "\n".join(walk.parts(function, ()))
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    return Fingerprint(sha256, frozenset(walk.names), walk.sets_count)


class _Walk:
    def __init__(self) -> None:
        self.names, self._seen, self.sets_count = set[str](), list[object](), False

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
        if isinstance(value, CodeType):
            steps = {
                (step.opname, step.argval)
                for step in dis.get_instructions(value)
                if isinstance(step.argval, str)
            }
            self.sets_count |= ("STORE_ATTR", "count") in steps or "setattr" in value.co_names
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, partial):
            return value.func, _frozen(value.args), _frozen(value.keywords)
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, ModuleType):
            is_own = is_users_module(value)
            return tuple(vars(value).get(name) for name in names) if is_own else ()
        if isinstance(value, FunctionType):
            return self._held_by_function(value)
        kind = value if isinstance(value, type) else type(value)
        members = [each for base in kind.__mro__ for each in vars(base).values()]
        methods = [each for each in members if isinstance(each, FunctionType)]
        is_own = any(is_users(method.__code__.co_filename) for method in methods)
        attributes = {} if kind is value else getattr(value, "__dict__", {})
        return (*methods, _frozen(attributes)) if is_own else ()

    def _held_by_function(self, function: FunctionType) -> tuple[object, ...]:
        if not is_users(function.__code__.co_filename):
            return (getattr(function, "__wrapped__", None),)
        names = list(_names_in(function.__code__))
        self.names.update(names)
        return (
            function.__code__,
            _frozen([function.__defaults__, function.__kwdefaults__]),
            tuple(inspect.getclosurevars(function).nonlocals.values()),
            tuple(function.__globals__.get(name) for name in names),
        )


def _frozen(value: object) -> object:
    """With tuples in place of lists, dicts and arrays."""
    if isinstance(value, dict):
        return _frozen(list(value.items()))
    if isinstance(value, np.ndarray | np.generic):
        return _frozen(value.tolist())
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)

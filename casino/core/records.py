"""State and rules that are written once, and run both as plain Python and compiled.

A *record* is an annotated class. In Python it is a dataclass, and `compiled.memory` copies it for
a kernel. Its fields may be numbers, enums, other records (or None), sequences of integers, floats
or records, and portable functions. A field with `init=False` has no value until a step sets it.
A record in a `Final` field is a *part*: a kernel keeps it within its owner, where it is quickest.

A *portable* function works on these alone. It makes no record or list, uses no negative index,
calls only portable functions, and keeps every number within 64 bits. It also does without `:=`,
which Numba misreads. Nothing here imports Numba.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, NewType, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., object])
SmallInt = NewType("SmallInt", int)  # an item of an `array("i")`, which a kernel shares

# Functions that the compiler has yet to hear of, and whether to inline each.
MARKED: list[tuple[Callable[..., object], bool]] = []


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def record(cls: Class) -> Class:
    return dataclass(slots=True, eq=False, repr=False, kw_only=True)(cls)  # type: ignore[return-value]


class Resettable:
    """A record that can be cleared for its next use, so that no field can be forgotten."""

    __slots__ = ()
    compiled_defaults: Sequence[int]  # in a kernel's copy: each one's position, then its value

    def reset(self) -> None:
        """Put back each field whose default is a number or None, and leave all the others."""
        for name, default in defaults_of(type(self)):  # type: ignore[arg-type]
            setattr(self, name, default)


@cache
def defaults_of(cls: Any) -> list[tuple[str, float | None]]:
    """Return the fields that `reset` puts back, each with its default."""
    return [(f.name, f.default) for f in fields(cls) if isinstance(f.default, int | float | None)]


def portable(function: Function) -> Function:
    """Let kernels call this function, which stays as it is in Python."""
    MARKED.append((function, False))
    return function


def inlined(function: Function) -> Function:
    """Mark a function as `portable`, and have it compiled into each of its callers."""
    MARKED.append((function, True))
    return function

"""State and rules that are written once, and run both as plain Python and compiled.

A *record* is an annotated class. In Python it is a dataclass, and `compiled.memory` copies it for
a kernel. Its fields may be numbers, enums, other records (or None), sequences of integers, floats
or records, and portable functions. A field with `init=False` has no value until a step sets it.

A *portable* function works on these alone. It makes no record or list, uses no negative index,
calls only portable functions, and keeps every number within 64 bits. It also does without `:=`,
which Numba misreads. Nothing here imports Numba.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., object])

# Functions that the compiler has yet to hear of, and whether to inline each.
MARKED: list[tuple[Callable[..., object], bool]] = []


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def record(cls: Class) -> Class:
    return dataclass(slots=True, eq=False, repr=False, kw_only=True)(cls)  # type: ignore[return-value]


def portable(function: Function) -> Function:
    MARKED.append((function, False))
    return function


def inlined(function: Function) -> Function:
    """Like `portable`, for what every wager runs: it is compiled into each caller."""
    MARKED.append((function, True))
    return function

"""Marks the rules that run both as plain Python and inside a compiled kernel.

A portable function takes integers, floats and flat sequences of them (lists in Python, arrays in a
kernel), calls only portable functions, and keeps every intermediate value within 64 bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Ints: TypeAlias = Any  # a list of int, or an int64 array

# Each function, and whether to inline it. `compiling` reads this, so marking imports no Numba.
MARKED: list[tuple[Callable[..., Any], bool]] = []


def entry(items: Ints, at: int) -> int:
    """`items[at]` for a position that is never negative, which spares a kernel the test for one."""
    return items[at]


def portable(function: Function) -> Function:
    MARKED.append((function, True))
    return function


def routine(function: Function) -> Function:
    """Like `portable`, but compiled on its own: a hot loop then has the registers to itself."""
    MARKED.append((function, False))
    return function

"""Marks the rules that run both as plain Python and inside a compiled kernel.

A portable function takes integers, floats and flat sequences of them (lists in Python, arrays in a
kernel), calls only portable functions, and keeps every intermediate value within 64 bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Ints: TypeAlias = Any  # a list of int, or an int64 array

# Read by `compiling`, so that marking a rule does not import Numba.
MARKED: list[Callable[..., Any]] = []


def portable(function: Function) -> Function:
    MARKED.append(function)
    return function

"""Input as a tree of text in which every value knows its file and line."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from fractions import Fraction
from math import isfinite, ulp
from numbers import Number
from pathlib import Path
from textwrap import shorten
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from casino.core.errors import Problem, ScenarioError, Where, quote, suggest
from casino.core.names import fold
from casino.reading import limits
from casino.reading.text import CONTROL
from casino.wording.keywords import option_name

Item = TypeVar("Item")
Value = TypeVar("Value")
Plain: TypeAlias = "str | list[Plain] | dict[str, Plain]"
ABSENT = ("null", "~", "none", "unlimited")


@dataclass(frozen=True, slots=True)
class Node:
    """A value: text, a list, or a mapping whose entries are filed under their folded keys."""

    value: str | list[Node] | dict[str, Node]
    where: Where
    key: str = ""  # as written
    folder: Path = Path()  # where relative paths start
    # What a program gave, as the only item, for a value that is handed on to its own function.
    given: tuple[object, ...] = field(default=(), compare=False)
    is_lone_item: bool = field(default=False, compare=False)  # text where a list may stand

    @property
    def code(self) -> Callable[..., Any] | None:
        """Return the function that a program gave here, if any. `value` names it."""
        return self.given[0] if self.given and callable(self.given[0]) else None

    def error(self, cause: str) -> ScenarioError:
        if self.is_lone_item and isinstance(self.value, str):
            items = re.split(r",(?!\d{3}(?!\d))", self.value)  # but not at a thousands comma
            if len(items) > 1:
                listed = ", ".join(item.strip().replace(",", "") for item in items)
                advice = f"For a list, write [{shorten(listed, 60, placeholder=' ...')}]"
                cause += f" {advice}" if cause.endswith("?") else f". {advice}"
        return ScenarioError(cause, self.where)

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_absent(self) -> bool:
        return isinstance(self.value, str) and fold(self.value) in ABSENT

    @property
    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error(f"expected one value, not {self._shape}")
        if not self.value.strip():
            raise self.error("the value is missing")
        return self.value.strip()

    @property
    def items(self) -> list[Node]:
        """Return the items of a list. One value alone counts as a list of one."""
        if isinstance(self.value, dict):
            raise self.error("expected a list, such as [a, b], not a mapping")
        if not self.value:
            raise self.error("the value is missing" if self.is_text else "the list is empty")
        return self.value if isinstance(self.value, list) else [replace(self, is_lone_item=True)]

    @property
    def entries(self) -> dict[str, Node]:
        if not isinstance(self.value, dict):
            raise self.error(f"expected 'key: value' pairs, not {self._shape}")
        return self.value

    @property
    def path(self) -> Path:
        return self.folder / os.path.expanduser(self.text.replace("\\", "/"))

    @property
    def _shape(self) -> str:
        if isinstance(self.value, str):
            return quote(self.value) if self.value else "nothing"
        return "a mapping" if self.is_mapping else "a list"

    def read(self, parse: Callable[[str], Value]) -> Value:
        text = self.text
        try:
            return parse(text)
        except ValueError as error:
            raise self.error(str(error)) from None

    def read_key(self, parse: Callable[[str], Value]) -> Value:
        return replace(self, value=self.key).read(parse)

    def read_mapping(
        self, parse_key: Callable[[str], Item], read: Callable[[Node], Value]
    ) -> dict[Item, Value]:
        """Read a mapping whose keys are values too. Two spellings of one key are refused."""
        found: dict[Item, Value] = {}

        def add(entry: Node) -> None:
            if (key := entry.read_key(parse_key)) in found:
                raise entry.error(f"duplicate key: {quote(entry.key)} repeats an earlier one")
            found[key] = read(entry)

        if not gather(add, self.entries.values()):
            raise self.error("the mapping is empty")
        return found

    def one_of(self, choices: Mapping[str, Value], noun: str) -> Value:
        if self.text in choices:
            return choices[self.text]
        for name, choice in choices.items():
            if fold(name) == fold(self.text):
                return choice
        raise self.error(f"unknown {noun} {quote(self.text)}; {suggest(self.text, choices)}")

    def with_entry(self, key: str, entry: Node) -> Node:
        entries = {**self.entries, fold(key): replace(entry, key=key)}
        return replace(self, value=entries, given=self.given if self.code else ())

    def plain(self) -> Plain:
        """Return the tree as dicts, lists and text, fit for JSON."""
        if isinstance(self.value, dict):
            return {entry.key: entry.plain() for entry in self.value.values()}
        return self.value if isinstance(self.value, str) else [item.plain() for item in self.value]


def gather(read: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """Read every item, and raise all their problems together."""
    values: list[Value] = []
    problems: list[Problem] = []
    for item in items:
        try:
            values.append(read(item))
        except ScenarioError as error:
            problems += error.problems
    if problems:
        raise ScenarioError(problems)
    return values


def child_path(path: str, key: str) -> str:
    shown = key if key.isprintable() and len(key) <= 60 else quote(key)
    return f"{path}.{shown}" if path else shown


def from_python(
    data: object, source: str, most_values: float = limits.EXPANDED_VALUES, as_text: bool = False
) -> Node:
    """Return the tree for the dicts, lists and values that a program, or a manifest, gives."""
    count = 0

    def convert(value: Any, where: Where, key: str, depth: int) -> Node:
        nonlocal count
        count += 1
        given = () if as_text else (value,)
        if depth > limits.NESTING or count > most_values:
            raise ScenarioError("nested too deeply or too large", Where(source))
        if isinstance(value, Mapping):
            entries: dict[str, Node] = {}
            for name, item in value.items():
                text = _as_text(name, where)
                place = where._replace(path=child_path(where.path, text))
                if fold(text) in entries:
                    raise ScenarioError(f"duplicate key {quote(text)}", place)
                entries[fold(text)] = convert(item, place, text, depth + 1)
            return Node(entries, where, key, given=given)
        if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0:
            items = [convert(item, where, "", depth + 1) for item in value]
            return Node(items, where, key, given=given)
        if hasattr(value, "_definition"):  # a casino.Game
            game = from_python(value._definition(), source, float("inf"))
            return replace(game, key=key, where=where, given=given)
        if callable(value):
            name = Node(function_name(value), where, "function")
            return Node({"function": name}, where, key, given=given)
        return Node(_as_text(value, where), where, key, given=given)

    return convert(data, Where(source), "", 0)


def function_name(function: object) -> str:
    function = getattr(function, "func", function)  # of a `functools.partial`
    return getattr(function, "__name__", type(function).__name__)


@overload
def option(name: str, value: None, parse: Callable[[str], Value]) -> None: ...
@overload
def option(name: str, value: str | float, parse: Callable[[str], Value]) -> Value: ...
def option(name: str, value: str | float | None, parse: Callable[[str], Value]) -> Value | None:
    """Read the option with this keyword, with the same spellings and errors as a file's values."""
    return None if value is None else from_python(value, option_name(name)).read(parse)


def _meant_by(value: float) -> str:
    """Return the simple fraction, if any, that a long float such as 0.1 + 0.2 stands for."""
    if not isfinite(value) or float(f"{value:.12g}") == value:
        return ""
    near = Fraction(value).limit_denominator(10**8)
    if abs(near.numerator) * near.denominator > 10**13 or abs(float(near) - value) > 2 * ulp(value):
        return ""
    return str(float(near)) if 10**9 % near.denominator == 0 else str(near)


def _as_text(value: object, where: Where) -> str:
    if value is None:
        return "null"
    if isinstance(value, int) and value.bit_length() > 1000:
        raise ScenarioError(f"too large: the limit is {limits.NUMBER_DIGITS} digits", where)
    if isinstance(value, float) and (meant := _meant_by(value)):
        return meant
    if not isinstance(value, str | Number | date | os.PathLike | np.generic):
        raise ScenarioError(f"cannot use a {type(value).__name__} here", where)
    if CONTROL.search(text := str(value)):
        raise ScenarioError(f"{quote(text)} holds a control character", where)
    return text

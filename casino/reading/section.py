"""Reads a mapping with known keys, and goes on after a problem so that all are shown together."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Self, TypeVar

from casino.core.errors import Problem, ScenarioError, quote, suggest
from casino.core.names import fold
from casino.reading.tree import Node, Value

Default = TypeVar("Default")
# These may have nothing under them, as when it is all commented out.
MAY_BE_EMPTY = ("house", "games", "jackpots", "at", "sweep", "named_cases")


class Key(NamedTuple):
    """A key's meaning, the name of its shape in the JSON Schema, and its default."""

    meaning: str
    shape: str = "value"
    required: bool = False
    default: str = ""  # as a user would write it; one that depends on context is told in `meaning`
    # Of `none` and `unlimited`, those that describe the default. By itself, a key has `none` if its
    # default is nothing.
    default_is: tuple[str, ...] | None = None
    examples: tuple[str, ...] = ()  # which an editor offers; other text is allowed too

    @property
    def description(self) -> str:
        return f"{self.meaning} ({self.default})" if self.default else self.meaning

    def misleads(self, word: str) -> bool:
        """Return whether a word that leaves the key at its default says something else."""
        nothing = ("none",) if self.default in ("", "0", "false", "lose") else ()
        agreeing = nothing if self.default_is is None else self.default_is
        return word in ("none", "unlimited") and word not in agreeing


class Section:
    """A mapping that is read in a `with` block, which ends by raising every problem met."""

    def __init__(self, node: Node, keys: Mapping[str, Key]) -> None:
        self.node = node
        self.problems: list[Problem] = []
        self._keys = keys
        self._entries: dict[str, Node] = {}
        self._told: dict[str, str] = {}
        self._needless: set[str] = set()
        hints = ""
        for key, entry in node.entries.items():
            if key not in keys:
                hint = suggest(key, keys)
                hints += hint
                if ":" in key:
                    hint = "a colon needs a space after it"
                self.problems.append(
                    Problem(entry.where, f"unknown key {quote(entry.key)}; {hint}")
                )
            elif entry.value == "" and keys[key].shape in MAY_BE_EMPTY:
                continue
            elif not entry.is_absent or (keys[key].required and entry.text != "null"):
                self._entries[key] = entry
        for key, about in keys.items():
            if about.required and key not in self and quote(key) not in hints:
                self.complain(key, f"{quote(key)} is missing")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, ScenarioError):
            self.problems += error.problems
        elif error:
            return
        if problems := self.problems or list(self._misleading_words()):
            raise ScenarioError(problems) from None

    def _misleading_words(self) -> Iterator[Problem]:
        """Yield a problem for each `none` or `unlimited` that is not true of its key's default."""
        for key, entry in self.node.entries.items():
            if key in self or not entry.is_absent or key in self._needless:
                continue
            word, about = fold(entry.text), self._keys[key]
            if key in self._told:  # which is some value, so neither word is true of it
                about = about._replace(default_is=())
            if about.misleads(word):
                stated = re.search(r"\(([^(]*)\)$", about.description)  # in closing brackets
                default = self._told.get(key) or (stated[1] if stated else "as if it were left out")
                spelling = about.default_is[0] if about.default_is else "null"
                yield Problem(
                    entry.where,
                    f"{quote(entry.text)} is not a value of {quote(key)}, nor true of its default: "
                    f"{default}. Write the value that you mean, or {quote(spelling)} for that "
                    "default",
                )

    def allow_none(self, *keys: str) -> None:
        """Accept `none` for these keys, since another key has taken their place."""
        self._needless.update(keys)

    def tell_default(self, key: str, text: str) -> None:
        """Record what a default that depends on context has come to, for use in messages."""
        self._told[key] = text

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def __getitem__(self, key: str) -> Node:
        if key not in self:
            raise ScenarioError([])  # it is required, so its absence is already noted
        return self._entries[key]

    def default(self, key: str) -> Node:
        return Node(self._keys[key].default, self.node.where)

    def complain(self, key: str, cause: str) -> None:
        self.problems.append(Problem(self.node.entries.get(key, self.node).where, cause))

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except ScenarioError as error:
            self.problems += error.problems

    def read(self, key: str, read: Callable[[Node], Value]) -> Value:
        """Return the key's value, or its `Key`'s default if it is absent or faulty."""
        with self.noting():
            return read(self[key])
        return read(self.default(key))

    def parse(self, key: str, parse: Callable[[str], Value]) -> Value:
        return self.read(key, lambda node: node.read(parse))

    def get(self, key: str, read: Callable[[Node], Value], default: Default) -> Value | Default:
        """Return the key's value, or the given default if it is absent or faulty."""
        with self.noting():
            return read(self[key])
        return default

    def value(self, key: str, parse: Callable[[str], Value], default: Default) -> Value | Default:
        return self.get(key, lambda node: node.read(parse), default)

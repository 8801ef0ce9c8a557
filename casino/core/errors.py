"""The two ways in which a command fails: bad input, or a run that cannot go on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

MOST_SHOWN = 50


class Where(NamedTuple):
    """A place in the input. `path` is the chain of keys, such as `tables.slots.pace`."""

    file: str = ""
    line: int = 0
    path: str = ""

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return ": ".join(part for part in (place, self.path) if part)


class Problem(NamedTuple):
    where: Where
    cause: str

    def __str__(self) -> str:
        return ": ".join(part for part in (str(self.where), self.cause) if part)


class ScenarioError(ValueError):
    """Bad input. The message has one line for each problem: file, line and cause."""

    def __init__(self, cause: str | Iterable[Problem], where: Where | None = None) -> None:
        problems = [Problem(where or Where(), cause)] if isinstance(cause, str) else cause
        self.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.where[:2])
        lines = [str(problem) for problem in self.problems[:MOST_SHOWN]]
        if len(self.problems) > MOST_SHOWN:
            lines.append(f"and {len(self.problems) - MOST_SHOWN:,} more problems")
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problems,)


class RunError(RuntimeError):
    """A run failed, or a stored run is damaged."""


class UnexpectedMove(RunError):
    """A behaviour moved, or took a break, on a floor that was not ready for it."""

    def __init__(self, group: str) -> None:
        super().__init__(group)
        self.group = group

    def __str__(self) -> str:
        return (
            f"to move or take a break, the behaviour of {self.group} needs 'may_move: true' beside "
            "its function"
        )


def quote(text: str) -> str:
    """Return a user's text for a message: short, and with control characters made visible."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def offer(likely: Sequence[str]) -> str:
    """Return the end of a message that names the first few of what may have been meant."""
    return f"did you mean {' or '.join(map(quote, likely[:3]))}?"


def suggest(text: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown name: the nearest, or else the choices."""
    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(text.casefold()[:100], list(names)[:500], n=1):
        return offer([names[nearest[0]]])
    if not names:
        return "there are none"
    shown = ", ".join(list(names.values())[:20])
    return f"choose from {shown}, ..." if len(names) > 20 else f"choose from {shown}"

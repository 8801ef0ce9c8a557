"""What readers tell their caller besides the values: warnings, doubts, and the files opened."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from pathlib import Path

from casino.core.contexts import holding
from casino.core.errors import Problem, Where

_WARNINGS: ContextVar[list[str]] = ContextVar("warnings")
_DOUBTS: ContextVar[dict[str, Problem]] = ContextVar("doubts")
_IDLE_KEYS: ContextVar[dict[str, Problem]] = ContextVar("idle_keys")
_LISTENERS: ContextVar[tuple[Callable[[Path], None], ...]] = ContextVar("listeners", default=())


def collecting_warnings() -> AbstractContextManager[list[str]]:
    return holding(_WARNINGS, [])


def warn(where: Where, text: str) -> None:
    _WARNINGS.get([]).append(str(Problem(where, text)))


def collecting_doubts() -> AbstractContextManager[dict[str, Problem]]:
    """Gather the doubts about one case in a dict, by their causes."""
    return holding(_DOUBTS, {})


def doubt(where: Where, cause: str) -> None:
    """Note a key that may not do what was meant. It is refused if that is so in every case."""
    _DOUBTS.get({})[cause] = Problem(where, cause)


def collecting_idle_keys() -> AbstractContextManager[dict[str, Problem]]:
    """Gather the idle keys of one case in a dict, by their causes."""
    return holding(_IDLE_KEYS, {})


def note_idle_key(where: Where, cause: str) -> None:
    """Note a key that does nothing in this case, and can mean nothing else. It is warned of."""
    _IDLE_KEYS.get({})[cause] = Problem(where, cause)


def hearing_inputs(listener: Callable[[Path], None]) -> AbstractContextManager[object]:
    return holding(_LISTENERS, (*_LISTENERS.get(), listener))


def note_input(path: Path) -> None:
    """Note a user's file, so that it is never replaced. Every reader calls this first."""
    for listener in _LISTENERS.get():
        listener(path)

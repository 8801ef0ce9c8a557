"""What readers have to say about input that they do accept. It is heard by whoever opened it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from casino.core.errors import Problem, Where

_WARNINGS: ContextVar[list[str]] = ContextVar("warnings")
_DOUBTS: ContextVar[dict[str, Problem]] = ContextVar("doubts")


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    token = _WARNINGS.set([])
    try:
        yield _WARNINGS.get()
    finally:
        _WARNINGS.reset(token)


def warn(where: Where, text: str) -> None:
    _WARNINGS.get([]).append(str(Problem(where, text)))


@contextmanager
def collecting_doubts() -> Iterator[dict[str, Problem]]:
    """Yield a dict that gathers the doubts about one case, by their causes."""
    token = _DOUBTS.set({})
    try:
        yield _DOUBTS.get()
    finally:
        _DOUBTS.reset(token)


def doubt(where: Where, cause: str) -> None:
    """Note a key that does nothing in this case. It is refused if that is so in every case."""
    _DOUBTS.get({})[cause] = Problem(where, cause)

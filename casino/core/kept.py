"""Keeps what took long to work out, such as a best strategy, so that no later command pays again.

The results lie beside the compiled code, and go when the package's sources change.
"""

import hashlib
import io
import os
import pickle
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from casino.core.compile_cache import SOURCES, cache_folder, note_use

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")
WORTH_KEEPING_S = 0.2
MOST_BYTES = 500_000_000  # beyond this, the oldest results go
HASH_BYTES = hashlib.sha256().digest_size


def kept(function: Function) -> Function:
    """Remember a function's results, in memory and on disk.

    The result must follow from the arguments alone, which are positional, hashable and picklable.
    """

    @wraps(function)
    def keeping(*arguments: object) -> object:
        question = function.__module__, function.__qualname__, arguments
        return kept_answer(question, lambda: function(*arguments))

    return cast(Function, lru_cache(100)(keeping))


def kept_answer(question: object, work_out: Callable[[], Result]) -> Result:
    """Return the answer that is on disk, or else work it out and keep it there if that was slow.

    The answer must follow from the question alone, and both must be picklable.
    """
    name = _name_of(question)
    with suppress(OSError, RuntimeError):  # it is not there, or there is no home folder
        stored = (_folder() / name).read_bytes()
        if hashlib.sha256(stored[HASH_BYTES:]).digest() == stored[:HASH_BYTES]:
            return cast(Result, pickle.loads(stored[HASH_BYTES:]))
    began = time.perf_counter()
    result = work_out()
    if time.perf_counter() - began >= WORTH_KEEPING_S:
        with suppress(OSError, RuntimeError):  # a read-only or full disk only costs time
            _store(name, pickle.dumps(result))
    return result


def _name_of(question: object) -> str:
    pickler = pickle.Pickler(pickled := io.BytesIO())
    pickler.fast = True  # or else it would matter whether two equal parts are one object
    pickler.dump(question)
    return hashlib.sha256(pickled.getvalue()).hexdigest()


def _folder() -> Path:
    return cache_folder("results") / f"{SOURCES}-{np.__version__}"


def _store(name: str, content: bytes) -> None:
    folder = _folder()
    note_use(folder.parent)
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{name}.{os.getpid()}"
    draft.write_bytes(hashlib.sha256(content).digest() + content)
    draft.replace(folder / name)
    for other in folder.parent.iterdir():
        if other != folder:
            shutil.rmtree(other, ignore_errors=True)
    room = MOST_BYTES
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        if (room := room - file.stat().st_size) < 0:
            file.unlink()

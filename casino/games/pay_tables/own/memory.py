"""Catches a rule that remembers earlier rounds, or that takes randomness from elsewhere.

Exact odds come from playing each branch of a rule once, so they would be wrong for such a rule.
"""

import cProfile
import inspect
import os
import pickle
import random
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

import numpy as np

from casino.core.errors import ScenarioError
from casino.core.streams import Stream, stream_key
from casino.games.counting.branches import ADVICE, TWO_OUTCOMES, Rule
from casino.games.counting.chance import RealChance
from casino.reading.parcels import Parcel, digest

OUTSIDE_SOURCES = (os.urandom, time.time, time.time_ns, time.perf_counter, time.monotonic)


@contextmanager
def refusing_global_randomness() -> Iterator[None]:
    """Refuse a draw from `random` or `numpy.random` in the block, on however rare a branch."""
    before = _global_generators()
    yield
    if _global_generators() != before:
        raise ScenarioError(f"the game draws from `random` or `numpy.random`: {ADVICE}")


def _global_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def refuse_memory(
    rule: Callable[..., object], watched: Rule, memory: Hashable, rounds: int
) -> None:
    """Play some rounds twice over, and raise ScenarioError if the rule itself remembers any.

    `watched` plays a round, and is stopped if it loops for ever. Every branch has been played
    before this, so a mere store of worked-out values no longer grows.
    """
    key = stream_key(0, "rule", "trial")
    first, second = RealChance(Stream(key), memory), RealChance(Stream(key), memory)
    before = _reachable_state(rule)
    with _refusing_outside_sources():
        watched(RealChance(Stream(key), memory))
    for _ in range(rounds):
        if watched(first) != watched(second):
            raise ScenarioError(TWO_OUTCOMES)
    for (function, name), state in _reachable_state(rule).items():
        if state != before.get((function, name)):
            raise ScenarioError(f"`{name}` changes from round to round: {ADVICE}")


@contextmanager
def noting_calls(note: Callable[[FrameType, str, object], None]) -> Iterator[None]:
    """Tell `note` of each call and return in the block. Any profiler is paused meanwhile."""
    usual = sys.getprofile()
    sys.setprofile(note)
    try:
        yield
    finally:
        if isinstance(usual, cProfile.Profile):  # which is no function, so cannot be set as one
            usual.enable()
        else:
            sys.setprofile(usual)


@contextmanager
def _refusing_outside_sources() -> Iterator[None]:
    used: list[str] = []

    def note_call(frame: FrameType, event: str, called: object) -> None:
        if event == "c_call" and called in OUTSIDE_SOURCES:
            used.append(getattr(called, "__name__", ""))

    with noting_calls(note_call):
        yield
    if used:
        raise ScenarioError(f"the rule calls `{used[0]}`, which no seed can repeat: {ADVICE}")


def _reachable_state(rule: Callable[..., object]) -> dict[tuple[object, str], object]:
    """Return the state of each variable that the rule uses, and last of the rule as a whole."""
    state: dict[tuple[object, str], object] = {}
    with suppress(Exception):  # what cannot be pickled still shows in the outcomes
        whole = None, getattr(rule, "__name__", "the rule"), [rule]
        for function, name, value in (*Parcel(rule).variables, whole):
            if not inspect.isfunction(value):
                parcel = Parcel(value)
                state[function, name] = parcel.data, list(map(digest, parcel.shared))
    return state

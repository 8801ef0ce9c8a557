"""A set of strips under a pay rule, worked out into tables of numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from casino.core.errors import ScenarioError
from casino.games.reels.lanes import NO_WIN, LaneRule, Win, Window

Strips = Sequence[Sequence[str]]
MOST_STEPS = 2_000_000
MASK_BITS = 62  # further lanes share these bits, which only makes the masks less strict


@dataclass(frozen=True)
class Reel:
    """Arrays by distinct window; `windows` gives the one that each stop shows."""

    windows: NDArray[np.int64]
    seen: NDArray[np.int64]  # by window and lane: a column of `ReelSet.follow`
    scatters: NDArray[np.int64]
    masks: NDArray[np.int64]  # by window and way to win: the lanes that can still win so

    @property
    def stops(self) -> NDArray[np.int64]:
        """How many stops show each window."""
        return np.bincount(self.windows)


class ReelSet:
    """State 0 is a lane that lost. `follow[state, seen]` is the next state."""

    def __init__(self, rule: LaneRule, strips: Strips, rows: int, scatter: str | None) -> None:
        self.strips = strips
        self.cycle = prod(len(strip) for strip in strips)
        self.lanes = len(rule.starts)
        self._sights: dict[Hashable, int] = {}
        self.reels = [self._reel(rule, at, rows, scatter) for at in range(len(strips))]
        self._tabulate(rule)

    def _reel(self, rule: LaneRule, reel: int, rows: int, scatter: str | None) -> Reel:
        strip, lanes, sights = self.strips[reel], range(self.lanes), self._sights
        distinct: dict[Window, int] = {}
        shown = [
            tuple(strip[(stop + row) % len(strip)] for row in range(rows))
            for stop in range(len(strip))
        ]
        windows = [distinct.setdefault(window, len(distinct)) for window in shown]
        if len(distinct) * self.lanes > MOST_STEPS // 4:
            raise _too_large()
        seen, masks = [], []
        for window in distinct:
            looks = [rule.sees(lane, reel, window) for lane in lanes]
            seen.append([sights.setdefault(look, len(sights)) for look in looks])
            hopes = np.array([rule.hopes(lane, reel, window) for lane in lanes], np.int64)
            masks.append(np.bitwise_or.reduce(hopes << np.array(lanes)[:, None] % MASK_BITS))
        scatters = [sum(symbol == scatter for symbol in window) for window in distinct]
        return Reel(np.array(windows), np.array(seen), np.array(scatters), np.array(masks))

    def _tabulate(self, rule: LaneRule) -> None:
        sights = list(self._sights)
        numbers: dict[Hashable, int] = {NO_WIN: 0}

        def number(state: Hashable, reel: int) -> int:
            key = state if isinstance(state, Win) else (reel, state)
            return numbers.setdefault(key, len(numbers))

        self.starts = np.array([number(state, 0) for state in rule.starts])
        steps: dict[tuple[int, int], int] = {}
        for start in dict.fromkeys(rule.starts):
            lanes, states = self.starts == number(start, 0), [start]
            for at, reel in enumerate(self.reels):
                columns = np.unique(reel.seen[:, lanes]).tolist()
                if len(steps) + len(states) * len(columns) > MOST_STEPS:
                    raise _too_large()
                later: dict[Hashable, None] = {}
                for state, column in product(states, columns):
                    later[after := rule.step(state, at, sights[column])] = None
                    steps[number(state, at), column] = number(after, at + 1)
                states = [state for state in later if not isinstance(state, Win)]
        self.wins = {at: state for state, at in numbers.items() if isinstance(state, Win)}
        self.values = np.zeros(len(numbers), np.int64)
        if max(win.value for win in self.wins.values()) >= 2**53:
            raise ScenarioError("the pays are too large to store")
        self.values[list(self.wins)] = [win.value for win in self.wins.values()]
        # A settled lane stays as it is.
        self.follow = np.repeat(np.arange(len(numbers))[:, None], len(sights), axis=1)
        self.follow[tuple(zip(*steps, strict=True))] = list(steps.values())

    @cached_property
    def hits(self) -> Counter[Win]:
        """How often each win comes in one cycle, over all lanes."""
        hits: Counter[Win] = Counter()
        for lane in range(self.lanes):
            ways = {int(self.starts[lane]): 1}
            for reel in self.reels:
                stops = np.bincount(reel.seen[reel.windows, lane])
                seen, later = np.flatnonzero(stops).tolist(), Counter[int]()
                for (state, weight), column in product(ways.items(), seen):
                    later[int(self.follow[state, column])] += weight * int(stops[column])
                ways = later
            hits.update({self.wins[state]: weight for state, weight in ways.items() if state})
        return hits

    @cached_property
    def scatter_hits(self) -> Counter[int]:
        """How often the window holds each number of scatters in one cycle."""
        ways = Counter({0: 1})
        for reel in self.reels:
            later: Counter[int] = Counter()
            for shown, stops in Counter(reel.scatters[reel.windows].tolist()).items():
                later.update({count + shown: weight * stops for count, weight in ways.items()})
            ways = later
        return ways


def _too_large() -> ScenarioError:
    return ScenarioError("the machine is too large: it has too many different windows and wins")

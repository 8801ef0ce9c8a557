"""The pay rules of slot machines, each written as a reader that moves from reel to reel.

A *lane* is one thing that can win on a spin: a pay line, or a ways machine's symbol. A rule says
what a lane sees on a reel and how that changes its state, until it settles as a `Win`. Spinning and
exact counting both run on the table of those states, so each rule stands only here.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

Window = tuple[str, ...]  # what one reel shows, from the top
RunPays = Mapping[str, Mapping[int, int]]


class Win(NamedTuple):
    value: int  # credits; on a one-line machine, the position in `Patterns.awards`
    symbol: str = ""
    run: int = 0
    note: str = ""


NO_WIN = Win(0)


class LaneRule(Protocol):
    @property
    def starts(self) -> Sequence[Hashable]:
        """Each lane's first state."""

    def sees(self, lane: int, reel: int, window: Window) -> Hashable: ...

    def step(self, state: Any, reel: int, seen: Any) -> Hashable:
        """The next state, which is a `Win` once nothing more can change, or on the last reel."""

    def hopes(self, lane: int, reel: int, window: Window) -> list[bool]:
        """For each way to win, whether this reel leaves it open. Spinning skips hopeless lanes."""


@dataclass(frozen=True)
class Runs:
    """Pays for runs of one symbol from the left."""

    reels: int
    pays: RunPays
    wild: str | None
    wild_multiplier: int

    def _leaves_open(self, symbol: str, reel: int, shown: Window) -> bool:
        return reel >= min(self.pays[symbol]) or symbol in shown or self.wild in shown


@dataclass(frozen=True)
class Lines(Runs):
    lines: Sequence[Sequence[int]]  # rows, from 0

    @property
    def starts(self) -> Sequence[Hashable]:
        return [(self.wild, False, NO_WIN)] * len(self.lines)

    def sees(self, lane: int, reel: int, window: Window) -> str:
        return window[self.lines[lane][reel]]

    def step(self, state: Any, reel: int, seen: str) -> Hashable:
        symbol, has_wild, best = state
        if symbol == self.wild and seen in self.pays:
            symbol = seen  # wilds alone pay only as wilds, until a symbol follows them
        if seen not in (symbol, self.wild):
            return best
        has_wild = has_wild or seen == self.wild
        multiplier = self.wild_multiplier if has_wild and symbol != self.wild else 1
        credits = self.pays.get(symbol, {}).get(reel + 1, 0) * multiplier
        if credits and credits >= best.value:
            best = Win(credits, symbol, reel + 1, "with wild" * (multiplier > 1))
        has_wild = has_wild and self.wild_multiplier > 1
        return best if reel + 1 == self.reels else (symbol, has_wild, best)

    def hopes(self, lane: int, reel: int, window: Window) -> list[bool]:
        shown = (self.sees(lane, reel, window),)
        return [self._leaves_open(symbol, reel, shown) for symbol in self.pays]


@dataclass(frozen=True)
class Ways(Runs):
    @property
    def starts(self) -> Sequence[Hashable]:
        return [(symbol, 1, 1, 1, NO_WIN) for symbol in self.pays]

    def sees(self, lane: int, reel: int, window: Window) -> tuple[int, int]:
        symbol = list(self.pays)[lane]
        return window.count(symbol), sum(shown == self.wild != symbol for shown in window)

    def step(self, state: Any, reel: int, seen: tuple[int, int]) -> Hashable:
        symbol, ways, natural, all_wild, best = state
        own, wilds = seen
        if not own + wilds:
            return best
        ways, all_wild = ways * (own + wilds), all_wild * wilds
        natural = natural * own if self.wild_multiplier > 1 else 0
        paid_ways = natural + (ways - natural - all_wild) * self.wild_multiplier
        if credits := self.pays[symbol].get(reel + 1, 0) * paid_ways:
            best = Win(credits, symbol, reel + 1, f"times {paid_ways}")
        return best if reel + 1 == self.reels else (symbol, ways, natural, all_wild, best)

    def hopes(self, lane: int, reel: int, window: Window) -> list[bool]:
        return [self._leaves_open(list(self.pays)[lane], reel, window)]


class Pattern(NamedTuple):
    name: str
    match: tuple[frozenset[str] | None, ...]  # None stands for `any`
    pays: tuple[int, ...]  # by the number of coins


class Patterns:
    """One line, on which only the best matching pattern pays."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.patterns = patterns
        self.starts: Sequence[Hashable] = [tuple(range(len(patterns)))]
        # Each award names the best pattern for each number of coins. The first is no award.
        self.awards: list[tuple[Pattern, ...]] = [()]

    def sees(self, lane: int, reel: int, window: Window) -> str:
        return window[0]

    def step(self, state: tuple[int, ...], reel: int, seen: str) -> Hashable:
        faces = seen.split("+")
        fits = {at: self.patterns[at].match[reel] for at in state}
        state = tuple(at for at, fit in fits.items() if fit is None or not fit.isdisjoint(faces))
        if not state:
            return NO_WIN
        if reel + 1 < len(self.patterns[0].match):
            return state
        matches = [self.patterns[at] for at in state]
        by_coins = zip(*(pattern.pays for pattern in matches), strict=True)
        award = tuple(matches[pays.index(max(pays))] for pays in by_coins)
        if award not in self.awards:
            self.awards.append(award)
        return Win(self.awards.index(award))

    def hopes(self, lane: int, reel: int, window: Window) -> list[bool]:
        return [True]

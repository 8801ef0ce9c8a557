"""The pay rules of slot machines, each written as a reader that moves from reel to reel.

A *line* is a pay line. A ways machine has one for each paying symbol, which covers every row. A
rule gives a *mark* to each cell that matters to a line, and the sum of a reel's marks is the line's
*symbol code* on that reel. Each code changes the line's state, until it settles as a `Win`.
Spinning, counting and tuning all run on the table of those states, so each rule stands only here
and in the referee.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from casino.core.streams import Words
from casino.games.reels.stated import Combining, Direction, GameMode, Pattern, VideoRules, Wild


class SymbolRun(NamedTuple):
    symbol: str
    length: int
    times: int  # its wilds' multiplier; on a ways machine, the sum of that over the ways
    credits: int  # before the feature's multiplier
    paid: int
    start: int  # its first reel. Only a cascade needs that, so it is 0 elsewhere


class Win(NamedTuple):
    value: int  # what it pays; on a one-line machine, the position in `Patterns.awards`
    runs: tuple[SymbolRun, ...] = ()


NO_WIN = Win(0)


class PayRule(Protocol):
    @property
    def starts(self) -> Sequence[Hashable]:
        """Return each line's first state."""

    def marks(self, reel: int, symbols: Sequence[str]) -> Words:
        """Return the marks of a reel's cells, by line, row and symbol."""

    def step(self, state: Any, reel: int, code: int) -> Hashable:
        """Return the next state: a `Win` once nothing more can change, or on the last reel."""

    def can_win(self, start: Any, reel: int, code: int) -> list[bool]:
        """Return, for each way to win, whether this reel leaves it open."""


class Face(NamedTuple):
    """A wild with one of the multipliers that it may draw. The highest has the wild's own name."""

    name: str
    multiplier: int
    chance: Fraction


def faces_of(wild: Wild) -> list[Face]:
    weights = wild.multipliers[::-1] or ((wild.multiplier, 1),)
    total = sum(weight for _, weight in weights)
    return [
        Face(f"{wild.symbol}+{times}" if at else wild.symbol, times, Fraction(weight, total))
        for at, (times, weight) in enumerate(weights)
    ]


def symbol_shown(face: str) -> str:
    return face.partition("+")[0]


class Path(NamedTuple):
    """One cell from each of some neighbouring reels, all of one symbol or wild."""

    symbol: str = ""  # a wild, for as long as there are only wilds
    multiplier: int = 1


class LineState(NamedTuple):
    symbol: str = ""  # of a ways line
    tracks: tuple[tuple[int, Any], ...] = ()  # runs that may yet grow, each with its first reel
    best: SymbolRun | None = None


class Runs(ABC):
    """Pays for runs of one symbol. A *track* is a run so far, in a form that a subclass chooses."""

    new_track: Hashable

    def __init__(self, rules: VideoRules, mode: GameMode) -> None:
        self.rules, self.mode, self.pays = rules, mode, mode.pays
        self.wilds = {face.name: face.multiplier for wild in mode.wilds for face in faces_of(wild)}
        self.first_wild = next(iter(self.wilds), "")
        self._shortest = min(min(lengths) for lengths in self.pays.values())

    @abstractmethod
    def extended(self, symbol: str, track: Any, code: int) -> Hashable:
        """Return the track after one more reel, or a false value if its run has ended."""

    @abstractmethod
    def worths(self, symbol: str, track: Any) -> dict[str, int]:
        """Return the symbols as which the track can be read, and how often each pay counts."""

    @abstractmethod
    def rank(self, run: SymbolRun) -> tuple[int, ...]:
        """Return a key by which, of two readings of a line, the higher is paid."""

    def step(self, state: LineState, reel: int, code: int) -> Hashable:
        symbol, tracks, best = state
        if self._may_start(reel):
            tracks += ((reel, self.new_track),)
        grown = ((start, self.extended(symbol, track, code)) for start, track in tracks)
        tracks = tuple((start, track) for start, track in grown if track)
        if self.rules.direction != Direction.BOTH:
            best = self._best(symbol, tracks, reel, best)
        elif tracks and tracks[0][0] == 0:
            best = self._best(symbol, tracks[:1], reel, best)
        if reel + 1 < self.rules.reels and (tracks or self._may_start(reel + 1)):
            return LineState(symbol, tracks, best)
        runs = [best]
        if self.rules.direction == Direction.BOTH:
            is_full = bool(tracks) and tracks[0][0] == 0  # then it pays once
            from_right = self._best(symbol, tracks, reel, best if is_full else None)
            runs = [from_right] if is_full else [best, from_right]
        paying = tuple(run for run in runs if run)
        return Win(sum(run.paid for run in paying), paying)

    def _may_start(self, reel: int) -> bool:
        has_room = reel + self._shortest <= self.rules.reels
        return reel == 0 or (self.rules.direction != Direction.LEFT and has_room)

    def _best(
        self, line: str, tracks: Sequence[tuple[int, Any]], reel: int, best: SymbolRun | None
    ) -> SymbolRun | None:
        """Return the highest of `best` and the runs that end on this reel."""
        for start, track in tracks:
            length = reel + 1 - start
            for symbol, times in self.worths(line, track).items():
                if credits := self.pays.get(symbol, {}).get(length, 0) * times:
                    is_plain = (symbol, length) in self.mode.not_multiplied
                    paid = credits if is_plain else credits * self.mode.multiplier
                    first_reel = start if self.rules.cascade else 0
                    run = SymbolRun(symbol, length, times, credits, paid, first_reel)
                    if not best or self.rank(run) > self.rank(best):
                        best = run
        return best

    def longer(self, path: Path, shown: str) -> Path | None:
        if shown not in self.wilds:
            fits = path.symbol in ("", shown) or path.symbol in self.wilds
            return Path(shown, path.multiplier) if fits else None
        multiplier, shown = self.wilds[shown], symbol_shown(shown)
        symbol = path.symbol or (shown if shown in self.pays else self.first_wild)
        if symbol in self.wilds and symbol != shown:  # wilds of two kinds
            symbol = self.first_wild
        return Path(symbol, self.combined(path.multiplier, multiplier))

    def combined(self, so_far: int, multiplier: int) -> int:
        if self.rules.combining == Combining.HIGHEST or 1 in (so_far, multiplier):
            return max(so_far, multiplier)
        return so_far + multiplier if self.rules.combining == Combining.SUM else so_far * multiplier

    def _is_needed(self, symbol: str, reel: int) -> bool:
        """Return whether every paying run of the symbol crosses this reel."""
        return self.rules.direction == Direction.LEFT and reel < min(self.pays[symbol])


class Lines(Runs):
    """A track is a `Path`, and a code is a position in `_named`."""

    new_track = Path()

    def __init__(self, rules: VideoRules, mode: GameMode) -> None:
        super().__init__(rules, mode)
        self.starts = [LineState()] * len(rules.lines)
        self._named = ["", *{**self.pays, **self.wilds}]

    def marks(self, reel: int, symbols: Sequence[str]) -> Words:
        numbers = {symbol: at for at, symbol in enumerate(self._named)}
        crossed = np.eye(self.rules.rows, dtype=int)[[line[reel] for line in self.rules.lines]]
        return crossed[:, :, None] * [numbers.get(symbol, 0) for symbol in symbols]

    def extended(self, symbol: str, track: Path, code: int) -> Hashable:
        return self.longer(track, self._named[code]) if code else None

    def worths(self, symbol: str, track: Path) -> dict[str, int]:
        if track.symbol in self.wilds:  # wilds alone pay only as wilds
            return {self.first_wild: 1, track.symbol: 1}
        return {track.symbol: track.multiplier}

    def rank(self, run: SymbolRun) -> tuple[int, ...]:
        return run.credits, run.paid, run.length

    def can_win(self, start: LineState, reel: int, code: int) -> list[bool]:
        shown = self._named[code]
        return [
            shown == symbol or shown in self.wilds or not self._is_needed(symbol, reel)
            for symbol in self.pays
        ]


class Ways(Runs):
    """A track counts the paths of each kind. A code has a digit for each symbol that it counts."""

    new_track = frozenset([(Path(), 1)])

    def __init__(self, rules: VideoRules, mode: GameMode) -> None:
        super().__init__(rules, mode)
        self.starts = [LineState(symbol) for symbol in self.pays]
        self._radix = rules.rows + 1

    def _digits(self, symbol: str) -> dict[str, int]:
        counted = {symbol: 0, **self.wilds}
        return {each: self._radix**at for at, each in enumerate(counted)}

    def marks(self, reel: int, symbols: Sequence[str]) -> Words:
        by_line = [[digits.get(s, 0) for s in symbols] for digits in map(self._digits, self.pays)]
        return np.array(by_line)[:, None, :].repeat(self.rules.rows, axis=1)

    def extended(self, symbol: str, track: frozenset[tuple[Path, int]], code: int) -> Hashable:
        paths: Counter[Path | None] = Counter()
        for shown, digit in self._digits(symbol).items():
            if cells := code // digit % self._radix:
                for path, ways in track:
                    paths[self.longer(path, shown)] += ways * cells
        return frozenset(paths.items())

    def worths(self, symbol: str, track: frozenset[tuple[Path, int]]) -> dict[str, int]:
        if symbol in self.wilds:
            return {symbol: sum(ways for _, ways in track)}
        return {symbol: sum(n * path.multiplier for path, n in track if path.symbol == symbol)}

    def rank(self, run: SymbolRun) -> tuple[int, ...]:
        return run.length, run.credits

    def can_win(self, start: LineState, reel: int, code: int) -> list[bool]:
        return [code > 0 or not self._is_needed(start.symbol, reel)]


class Patterns:
    """One line, on which only the best matching pattern pays."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.patterns = patterns
        self.starts: Sequence[Hashable] = [tuple(range(len(patterns)))]
        # Each award names the best pattern for each number of coins. The first is no award.
        self.awards: list[tuple[Pattern, ...]] = [()]
        self._symbols: Sequence[str] = ()

    def marks(self, reel: int, symbols: Sequence[str]) -> Words:
        self._symbols = symbols
        return np.arange(len(symbols))[None, None, :]

    def step(self, state: tuple[int, ...], reel: int, code: int) -> Hashable:
        faces = self._symbols[code].split("+")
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

    def can_win(self, start: Hashable, reel: int, code: int) -> list[bool]:
        return [True]

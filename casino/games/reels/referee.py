"""Reads a logged spin as a person would, by the rules in docs/slots.md.

It is a second opinion on the code that spins and counts, so it shares no code or tables with that.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from math import prod

Strips = Sequence[Sequence[str]]
Symbols = tuple[str, ...]
Screen = Sequence[Symbols]  # for each reel, what it shows from the top
REMEMBERED = 2**16  # readings of each kind


@dataclass(frozen=True)
class OneLineRules:
    """A one-line machine, as its file states it."""

    strips: Strips
    # For each reel the symbols that fit, or None for any; and the pay for each number of coins.
    patterns: Sequence[tuple[Sequence[frozenset[str] | None], Sequence[int]]]


@dataclass(frozen=True)
class Feature:
    scatters: int
    spins: int
    multiplier: int
    retrigger: bool
    strips: Strips


@dataclass(frozen=True)
class VideoRules:
    """A video machine, as its file states it."""

    strips: Strips
    rows: int
    lines: Sequence[Sequence[int]]  # rows, from 0. A ways machine has none
    cost: int
    pays: Mapping[str, Mapping[int, int]]
    wild: str | None
    wild_multiplier: int
    scatter: str | None
    scatter_pays: Mapping[int, int]  # in total bets
    feature: Feature | None


class ImpossibleOutcome(ValueError):
    pass


class Reels:
    """A set of strips behind a window."""

    def __init__(self, strips: Strips, rows: int) -> None:
        self._strips, self._rows = strips, rows
        self._shown = lru_cache(REMEMBERED)(self._show)

    def window(self, spin: str) -> Screen:
        """`spin` gives the stops in the top row, from 1, such as `4-17-9`."""
        stops = spin.split("-")
        if len(stops) != len(self._strips):
            raise ImpossibleOutcome("a spin has one stop for each reel")
        return list(map(self._shown, range(len(stops)), stops))

    def _show(self, reel: int, stop: str) -> Symbols:
        strip = self._strips[reel]
        if not (stop.isdecimal() and len(stop) < 10 and 1 <= int(stop) <= len(strip)):
            raise ImpossibleOutcome(f"reel {reel + 1} has no such stop")
        return tuple(strip[(int(stop) - 1 + row) % len(strip)] for row in range(self._rows))


class OneLineReferee:
    def __init__(self, rules: OneLineRules) -> None:
        self._rules, self._reels = rules, Reels(rules.strips, rows=1)
        self._best_pay = lru_cache(REMEMBERED)(self._read_patterns)

    def cost(self, bet: str) -> int:
        """The credits that a bet stakes."""
        return int(bet.removeprefix("coins_"))

    def credits(self, outcome: str, bet: str) -> int:
        """The credits handed back."""
        line = tuple(shown[0] for shown in self._reels.window(outcome))
        return self._best_pay(line, bet)

    def _read_patterns(self, line: Symbols, bet: str) -> int:
        """Only the best match pays. A stop such as `bar+7` counts as either symbol."""
        best = 0
        for match, pays in self._rules.patterns:
            if all(
                fitting is None or any(symbol in fitting for symbol in stop.split("+"))
                for fitting, stop in zip(match, line, strict=True)
            ):
                best = max(best, pays[self.cost(bet) - 1])
        return best


class VideoReferee:
    def __init__(self, rules: VideoRules) -> None:
        self._rules, self._reels = rules, Reels(rules.strips, rules.rows)
        self._free_reels = Reels((rules.feature or rules).strips, rules.rows)
        self._line_pay = lru_cache(REMEMBERED)(self._read_line)
        self._on_each_line = lru_cache(REMEMBERED)(self._cross_reel)
        self._starts_a_run = lru_cache(REMEMBERED)(self._is_a_run)
        self._shortest_run = min((n for runs in rules.pays.values() for n in runs), default=1)

    def cost(self, bet: str) -> int:
        """The credits that a bet stakes."""
        return self._rules.cost

    def credits(self, outcome: str, bet: str) -> int:
        """The credits handed back. Free spins belong to the wager that won them."""
        paid_spin, *free_spins = outcome.split(" ")
        total, scatters = self._read(self._reels.window(paid_spin))
        feature = self._rules.feature
        left = feature.spins if feature and scatters >= feature.scatters else 0
        for spin in free_spins:
            if not feature or not left:
                raise ImpossibleOutcome("it has a free spin that was not won")
            left -= 1
            credits, scatters = self._read(self._free_reels.window(spin))
            total += credits * feature.multiplier
            if feature.retrigger and scatters >= feature.scatters:
                left += feature.spins
        if left:
            raise ImpossibleOutcome("a free spin that was won is missing")
        return total

    def _read(self, window: Screen) -> tuple[int, int]:
        """The credits that one spin wins, and its scatters."""
        rules = self._rules
        if rules.lines:
            credits = self._read_lines(window)
        else:
            credits = sum(self._read_ways(symbol, window) for symbol in rules.pays)
        scatters = sum(window, ()).count(rules.scatter)
        # A count of scatters that is not listed pays as the next lower one.
        if listed := [count for count in rules.scatter_pays if count <= scatters]:
            credits += rules.scatter_pays[max(listed)] * rules.cost
        return credits, scatters

    def _read_lines(self, window: Screen) -> int:
        by_reel = list(map(self._on_each_line, range(len(window)), window))
        # Most lines are lost on the first reels, and those are too many to remember whole.
        starts = zip(*by_reel[: self._shortest_run], strict=True)
        lines = compress(zip(*by_reel, strict=True), map(self._starts_a_run, starts))
        return sum(map(self._line_pay, lines))

    def _is_a_run(self, symbols: Symbols) -> bool:
        return len(set(symbols) - {self._rules.wild}) <= 1

    def _cross_reel(self, reel: int, shown: Symbols) -> Symbols:
        """The symbol at which each line crosses this reel."""
        return tuple(shown[line[reel]] for line in self._rules.lines)

    def _read_line(self, line: Symbols) -> int:
        """A line pays its best reading, and a run may be read as a shorter one."""
        rules, best = self._rules, 0
        for symbol in rules.pays.keys() & line:
            for length, credits in rules.pays[symbol].items():
                run = set(line[:length])
                if run == {symbol}:
                    best = max(best, credits)
                elif run == {symbol, rules.wild}:  # so wilds alone pay only as wilds
                    best = max(best, credits * rules.wild_multiplier)
        return best

    def _read_ways(self, symbol: str, window: Screen) -> int:
        """A symbol pays its longest paying run, times the number of ways to make it."""
        rules = self._rules
        own: list[int] = []
        wilds: list[int] = []
        for shown in window:
            if symbol not in shown and rules.wild not in shown:
                break
            own.append(shown.count(symbol))
            wilds.append(0 if symbol == rules.wild else shown.count(rules.wild))
        for length in range(len(own), 0, -1):
            if credits := rules.pays[symbol].get(length):
                ways = prod(own[reel] + wilds[reel] for reel in range(length))
                without_wilds, wilds_alone = prod(own[:length]), prod(wilds[:length])
                with_wilds = ways - without_wilds - wilds_alone
                return credits * (without_wilds + with_wilds * rules.wild_multiplier)
        return 0


Referee = OneLineReferee | VideoReferee


def referee_for(rules: OneLineRules | VideoRules) -> Referee:
    return OneLineReferee(rules) if isinstance(rules, OneLineRules) else VideoReferee(rules)

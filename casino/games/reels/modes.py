"""The tables of a video machine's base game, or of its free spins: lines, scatters and screens."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from casino.core.errors import ScenarioError
from casino.games.reels.pay_rules import Lines, Ways
from casino.games.reels.reel_set import ReelSet, too_large
from casino.games.reels.stated import GameMode, VideoRules
from casino.reading import limits

# The number of spins with each pay, each count of the scatter that wins free spins and then, for
# each of the mode's bonuses, each count that starts it. That is 0 if it does not start.
Tally = Counter[tuple[int, ...]]


def listed_count(table: Mapping[int, int], count: int) -> int:
    """Return the highest listed count that is no more than this one, or 0."""
    return max((each for each in table if each <= count), default=0)


def spins_by_count(mode: GameMode, most: int) -> list[int]:
    """Return the free spins that each count of the trigger wins, from none to the `most`."""
    return [mode.spins.get(listed_count(mode.spins, count), 0) for count in range(most + 1)]


class ScatterTable(NamedTuple):
    """A window's *scatter code* has a digit for the count of each scatter."""

    symbol: str
    digit: int
    pays: list[int]  # by count, with the feature's multiplier

    def count_in(self, codes: np.ndarray) -> np.ndarray:
        return codes // self.digit % len(self.pays)


class FullScreen(NamedTuple):
    symbol: str
    hits: int
    credits: int  # of the lines, before the screen's multiplier
    scatter_code: int


class ModeTables(ReelSet):
    def __init__(self, rules: VideoRules, mode: GameMode, any_order: bool = False) -> None:
        rule = (Lines if rules.lines else Ways)(rules, mode)
        expanding = [wild.symbol for wild in mode.wilds if wild.expands]
        super().__init__(rule, mode.strips, expanding, any_order or rules.cascade)
        self.rules, self.mode = rules, mode
        self.reads_cells = rules.cascade or bool(rules.full_screen)
        self.scatters: list[ScatterTable] = []
        codes = 1
        for symbol in mode.scatters:
            pays = [self._scatter_pay(symbol, n) for n in range(self.most_shown(symbol) + 1)]
            self.scatters.append(ScatterTable(symbol, codes, pays))
            codes *= len(pays)
        if codes > limits.SCATTER_COUNTS:
            raise too_large("different counts of its scatters")
        if max((max(each.pays) for each in self.scatters), default=0) >= 2**53:
            raise ScenarioError("the pays are too large to store")
        digits = {each.symbol: each.digit for each in self.scatters}
        self.scatter_marks = np.array([digits.get(symbol, 0) for symbol in self.symbols])
        self.code_count = codes
        self.add_bonuses(mode.bonuses)
        codes = self.code_count
        # By scatter code
        self.scatter_pays, self.triggers = np.zeros(codes, np.int64), np.zeros(codes, np.int64)
        for each in self.scatters:
            counts = each.count_in(np.arange(codes))
            self.scatter_pays += np.array(each.pays)[counts]
            if each.symbol == mode.trigger:
                self.triggers = counts

    def most_shown(self, symbol: str) -> int:
        """Return the most of a symbol that one window can show."""
        if symbol not in self.symbols:
            return 0
        by_reel = [(r.cells == self.symbols.index(symbol)).sum(axis=1).max() for r in self.reels]
        if self.rules.cascade:  # they may gather
            return self.rules.rows * int(np.count_nonzero(by_reel))
        return int(sum(by_reel))

    def _scatter_pay(self, symbol: str, count: int) -> int:
        pays, mode = self.mode.scatters[symbol], self.mode
        listed = listed_count(pays, count)
        is_plain = (symbol, listed) in mode.not_multiplied
        return pays.get(listed, 0) * (1 if is_plain else mode.multiplier)

    @property
    def top(self) -> int:
        """Return an amount that no window's pay exceeds."""
        lines = int(self.values.max()) * self.line_count * self.rules.full_screen_multiplier
        return lines + int(self.scatter_pays.max())

    def symbol_hits(self, symbol: str) -> Counter[int]:
        """Return how often in a cycle the first window shows each count of a symbol."""
        is_symbol, ways = np.array([each == symbol for each in self.symbols]), np.ones(1, object)
        for reel in self.reels:
            by_stop = is_symbol[reel.cells].sum(axis=1)[reel.views]
            ways = np.convolve(ways, np.bincount(by_stop).astype(object))
        return Counter({count: hits for count, hits in enumerate(ways.tolist()) if hits})

    @cached_property
    def full_screens(self) -> list[FullScreen]:
        found = []
        for symbol in sorted(set(self.rules.full_screen) & set(self.symbols)):
            number = self.symbols.index(symbol)
            filled = [np.flatnonzero((reel.cells == number).all(axis=1)) for reel in self.reels]
            if all(map(len, filled)):
                views = [each[0] for each in filled]
                hits = prod(int(r.stops[view]) for r, view in zip(self.reels, views, strict=True))
                code = int(self.scatter_marks[number]) * self.rules.rows * self.rules.reels
                found.append(FullScreen(symbol, hits, self.credits_of(views), code))
        return found

    @cached_property
    def credits(self) -> int:
        """Return what the first windows of one cycle pay."""
        extra = self.rules.full_screen_multiplier - 1
        total = sum(win.value * hits for win, hits in self.hits.items())
        total += sum(screen.hits * screen.credits * extra for screen in self.full_screens)
        for each in self.scatters:
            total += sum(each.pays[n] * hits for n, hits in self.symbol_hits(each.symbol).items())
        return total

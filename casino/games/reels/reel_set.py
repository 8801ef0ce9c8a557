"""A set of strips under a pay rule, worked out into tables of numbers."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from functools import cached_property, reduce
from math import prod

import numpy as np
from numpy.typing import NDArray

from casino.core.errors import ScenarioError
from casino.core.long_work import long_work
from casino.core.streams import Words
from casino.core.tallies import added_up
from casino.games.reels.pay_rules import NO_WIN, PayRule, Win
from casino.games.reels.stated import Bonus, Strips
from casino.reading import limits


class Reel:
    """One strip. A *view* is the part of it that the window shows, and is a row of `cells`.

    A *column* is a position in `symbol_codes`.
    """

    symbol_codes: Words  # all that the reel can give a line, in order
    seen: Words  # by view and line: its column
    follow: Words  # by a line's state and column: its state on the next reel. 0 is one that lost

    def __init__(self, strip: Words, marks: Words, expanding: Sequence[int]) -> None:
        self.strip, self.marks, self._expanding = strip, marks, expanding
        self.rows = marks.shape[1]
        self.cells, views, self.stops = np.unique(
            self.views_of(strip), axis=0, return_inverse=True, return_counts=True
        )
        self.views = views.ravel()  # by stop
        if len(self.cells) * len(marks) > limits.WINDOWS_BY_LINES:
            raise too_large("different windows for so many lines")

    def views_of(self, strip: Words) -> Words:
        """Return the symbols in view, by stop and row."""
        return strip[(np.arange(len(strip))[:, None] + np.arange(self.rows)) % len(strip)]

    def symbol_codes_of(self, cells: Words) -> Words:
        """Return the symbol codes, by view and line."""
        for wild in self._expanding:
            cells = np.where((cells == wild).any(axis=1, keepdims=True), wild, cells)
        by_row = self.marks.transpose(1, 2, 0)
        return reduce(np.add, (by_row[row][cells[:, row]] for row in range(self.rows)))

    def every_symbol_code(self, line: int) -> set[int]:
        """Return the codes that a line could get if the symbols came in any order."""
        sums = {0}
        for marks in self.marks[line][:, np.unique(self.strip)].tolist():
            sums = {so_far + mark for so_far in sums for mark in set(marks)}
        return sums

    def columns_of(self, cells: Words) -> Words:
        return self.symbol_codes.searchsorted(self.symbol_codes_of(cells))

    def by_column(self, weights: NDArray[np.generic]) -> NDArray[np.generic]:
        """Return the sums of a weight that each view has, by line and column."""
        sums = np.zeros((len(self.marks), len(self.symbol_codes)), weights.dtype)
        np.add.at(sums, (np.arange(len(self.marks)), self.seen), weights[:, None])
        return sums


class ReelSet:
    """The tables of some strips. With `any_order` they serve any view, as a cascade needs."""

    reads_cells = False  # whether some rule needs more of a window than its lines and scatters
    bonuses: Sequence[Bonus] = ()
    bonus_starts: Sequence[Words] = ()  # by bonus and scatter code: the count that starts it, or 0
    code_count = 1  # of scatter codes

    def __init__(
        self,
        rule: PayRule,
        strips: Strips,
        expanding: Collection[str] = (),
        any_order: bool = False,
    ) -> None:
        self.rule, self.strips, self.line_count = rule, strips, len(rule.starts)
        self.cycle = prod(len(strip) for strip in strips)
        self.symbols = sorted({symbol for strip in strips for symbol in strip})
        if len(self.symbols) * self.line_count > limits.WINDOWS_BY_LINES:
            raise too_large("different symbols for so many lines")
        numbers = {symbol: at for at, symbol in enumerate(self.symbols)}
        wilds = [numbers[wild] for wild in expanding if wild in numbers]
        self.reels = [
            Reel(np.array([numbers[each] for each in strip]), rule.marks(at, self.symbols), wilds)
            for at, strip in enumerate(strips)
        ]
        self.first_states = list(dict.fromkeys([NO_WIN, *rule.starts]))
        self.starts = np.array([self.first_states.index(state) for state in rule.starts])
        self.wins = self._tabulate(any_order)  # the states after the last reel
        if max(win.value for win in self.wins) >= 2**53:
            raise ScenarioError("the pays are too large to store")
        self.values = np.array([win.value for win in self.wins])
        self.scatter_marks = np.zeros(len(self.symbols), np.int64)  # by symbol
        self.count_type = np.int64 if self.cycle < 2**63 else object  # for a number of spins

    def add_bonuses(self, bonuses: Sequence[Bonus]) -> None:
        """Give the scatter code a further digit for the count of each symbol that starts one."""
        digits = {}
        for symbol, most in {bonus.symbol: bonus.most for bonus in bonuses}.items():
            digits[symbol] = self.code_count
            self.code_count *= most + 1
            if self.code_count > limits.SCATTER_COUNTS:
                raise too_large("different counts of its scatters and bonus symbols")
            is_symbol = np.array([symbol in stop.split("+") for stop in self.symbols])
            self.scatter_marks += digits[symbol] * is_symbol
        self.bonuses, self.bonus_starts, codes = bonuses, [], np.arange(self.code_count)
        for bonus in bonuses:
            counts = codes // digits[bonus.symbol] % (bonus.most + 1)
            self.bonus_starts.append(np.where(counts >= bonus.fewest, counts, 0))

    def starts_by(self, code: int) -> list[int]:
        """Return, for each bonus, the count with which this scatter code starts it, or 0."""
        return [int(starts[code]) for starts in self.bonus_starts]

    def _tabulate(self, any_order: bool) -> list[Win]:
        """Fill in each reel's tables, and return the states after the last reel.

        Lines that start alike are a *family*, and share their states.
        """
        states, steps = self.first_states, 0
        families = {start: [start] for start in range(1, len(states))}
        with long_work("reels of a set of strips worked out", len(self.reels)) as tick:
            for at, reel in enumerate(self.reels):
                codes = self._codes_by_family(reel, any_order)
                reel.symbol_codes = np.unique(np.concatenate(list(codes.values())))
                steps += sum(len(own) * len(codes[start]) for start, own in families.items())
                if steps > limits.PAY_STEPS:
                    raise too_large("different windows and wins")
                reel.seen = reel.columns_of(reel.cells)
                reel.follow = np.zeros((len(states), len(reel.symbol_codes)), np.int64)
                later: dict[Hashable, int] = {NO_WIN: 0}
                for number, state in enumerate(states):
                    if isinstance(state, Win):  # a settled line stays as it is
                        reel.follow[number] = later.setdefault(state, len(later))
                for start, own in families.items():
                    columns = reel.symbol_codes.searchsorted(codes[start])
                    reached: dict[int, Hashable] = {}
                    for number in own:
                        after = [self.rule.step(states[number], at, code) for code in codes[start]]
                        numbers = [later.setdefault(state, len(later)) for state in after]
                        reel.follow[number, columns] = numbers
                        reached.update(zip(numbers, after, strict=True))
                        tick(1 / len(own) / len(families))
                    families[start] = [n for n, s in reached.items() if not isinstance(s, Win)]
                states = list(later)
        return [state for state in states if isinstance(state, Win)]

    def _codes_by_family(self, reel: Reel, any_order: bool) -> dict[int, list[int]]:
        shown, found = reel.symbol_codes_of(reel.cells), {}
        for start in range(1, len(self.first_states)):
            lines = np.flatnonzero(self.starts == start)
            if any_order:
                found[start] = sorted(reel.every_symbol_code(lines[0]))
            else:
                found[start] = np.unique(shown[:, lines]).tolist()
        return found

    @cached_property
    def hits(self) -> Counter[Win]:
        """Return how often each win comes in one cycle, over all lines."""
        stops = [reel.by_column(reel.stops).tolist() for reel in self.reels]
        alike = Counter(
            (start, *(tuple(of_reel[line]) for of_reel in stops))
            for line, start in enumerate(self.starts.tolist())
        )
        hits: Counter[Win] = Counter()
        with long_work("kinds of line summed", len(alike)) as tick:
            for (start, *columns), lines in alike.items():
                states, ways = np.array([start]), np.ones(1, self.count_type)
                for reel, weights in zip(self.reels, map(np.array, columns), strict=True):
                    seen = np.flatnonzero(weights)
                    after = reel.follow[states[:, None], seen].ravel()
                    more = np.outer(ways, weights[seen].astype(ways.dtype)).ravel()
                    states, _, ways = added_up(after, more)
                for state, count in zip(states.tolist(), ways.tolist(), strict=True):
                    hits[self.wins[state]] += count * lines
                tick(1)
        del hits[NO_WIN]
        return hits

    def credits_of(self, views: Sequence[int]) -> int:
        """Return what all lines pay when the reels show these views."""
        states = self.starts
        for reel, view in zip(self.reels, views, strict=True):
            states = reel.follow[states, reel.seen[view]]
        return sum(self.values[states].tolist())


def too_large(what: str) -> ScenarioError:
    return ScenarioError(f"the machine is too large: it has too many {what}")

"""Reads a window as a person would, cell by cell, by the rules in docs/slots.md.

It is a second opinion on the code that spins and counts, so it shares no code or tables with that.
The audit and `--simulate` both use it. It is written so that it can be compiled too.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.records import inlined, portable, record
from casino.core.streams import Words
from casino.games.reels.stated import (
    MOST_WINDOWS,
    Combining,
    Direction,
    GameMode,
    OneLineRules,
    VideoRules,
)

UNFINISHED = -1
EVERY_BIT = ~0


def best_patterns(rules: OneLineRules, stops: Words, coins: int) -> Words:
    """Return the pay of each spin's best match, given a row of stops, from 0, for each reel.

    A stop such as `bar+7` counts as either symbol.
    """
    best = np.zeros(stops.shape[1], np.int64)
    for _, match, pays in rules.patterns:
        is_matched = np.ones(len(best), bool)
        for fitting, strip, shown in zip(match, rules.strips, stops, strict=True):
            if fitting is not None:
                fits = [any(symbol in fitting for symbol in stop.split("+")) for stop in strip]
                is_matched &= np.array(fits)[shown]
        best = np.maximum(best, is_matched * pays[coins - 1])
    return best


class Stops(Protocol):
    def below(self, bound: int) -> int: ...


@record
class Symbol:
    pays: list[int]  # by the length of a run
    scatter_pays: list[int]  # by count, with -1 for one that is not listed
    feature_multipliers: list[int]  # by length, or count
    is_wild: bool
    is_first_wild: bool
    stands_for: int  # one bit of its own, or every bit if it is wild
    multiplier: int
    expands: bool
    screen_multiplier: int


@record
class Column:
    """A reel, and what it shows."""

    strip: list[Symbol]
    top: int = 0  # the stop that came in last
    shown: list[Symbol]  # by row
    for_lines: list[Symbol]  # once wilds have expanded
    has_paid: list[int]  # by row
    # The rows that the line being read may use. A way may use any.
    first_row: int = 0
    last_row: int = 0
    row: int = 0  # of the one way being read


@record
class BonusSymbol:
    symbol: Symbol
    fewest: int  # that start the bonus
    seen: int = 0  # in the first window of the wager that showed enough


@record
class Screen:
    """The reels of the base game, or of the free spins."""

    columns: list[Column]
    paying: list[Symbol]
    scatters: list[Symbol]
    trigger: Symbol | None
    bonuses: list[BonusSymbol]
    shortest_run: int  # of any that pays
    spins: list[int]  # by the trigger's count, with -1 for one that is not listed


@record
class PayingRun:
    symbol: Symbol | None = None
    start: int = 0
    length: int = 0
    credits: int = 0
    paid: int = 0  # with the feature's multiplier


@record
class VideoReferee:
    base: Screen
    free: Screen
    lines: list[int]  # one after another, each a row for each reel
    direction: Direction
    combining: Combining
    cascade: bool
    max_win: int
    bought_spins: int  # with which a wager begins, in place of a paid spin
    # The best runs so far: from the left or anywhere, and from the right
    left: PayingRun
    right: PayingRun


@portable
def read_wager(referee: VideoReferee, source: Stops, most_spins: int) -> int:
    """Return what a wager wins with its free spins, or UNFINISHED if it needs more spins.

    The prizes of any bonuses are left out. Call `take_bonuses` next.
    """
    screen, won, spins_left = referee.base, 0, 1
    if referee.bought_spins:
        screen, spins_left = referee.free, referee.bought_spins
    for _ in range(most_spins):
        for column in screen.columns:
            column.top = source.below(len(column.strip))
            stop = column.top
            for row in range(len(column.shown)):
                column.shown[row] = column.strip[stop]
                stop = stop + 1 if stop + 1 < len(column.strip) else 0
        credits, triggers = _read_spin(referee, screen)
        won += credits
        spins_left += screen.spins[_listed(screen.spins, triggers)] - 1
        if not spins_left:
            return min(won, referee.max_win)
        screen = referee.free
    return UNFINISHED


@inlined
def take_bonuses(referee: VideoReferee, starts: Words, wager: int) -> None:
    """Fill in the wager's row with the count that started each bonus, or 0, and forget them."""
    for at in range(len(referee.base.bonuses)):
        starts[wager, at] = referee.base.bonuses[at].seen
        referee.base.bonuses[at].seen = 0


@inlined
def _listed(table: list[int], count: int) -> int:
    """Return the count if it is listed, or else the next lower one that is."""
    while table[count] < 0:
        count -= 1
    return count


@portable
def _read_spin(referee: VideoReferee, screen: Screen) -> tuple[int, int]:
    """Return what a spin pays, and the most triggers that any of its windows shows."""
    won = triggers = 0
    for _ in range(MOST_WINDOWS):
        triggers = max(triggers, _count(screen, screen.trigger))
        for bonus in screen.bonuses:
            if not bonus.seen and _count(screen, bonus.symbol) >= bonus.fewest:
                bonus.seen = _count(screen, bonus.symbol)
        for column in screen.columns:
            _prepare(column)
        credits = _read_scatters(screen) + _read_runs(referee, screen) * _full_screen(screen)
        won += credits
        if not (referee.cascade and credits):
            break
        for column in screen.columns:
            _refill(column)
    return won, triggers


@inlined
def _count(screen: Screen, symbol: Symbol | None) -> int:
    count = 0
    for column in screen.columns:
        for cell in column.shown:
            count += cell is symbol
    return count


@inlined
def _prepare(column: Column) -> None:
    for row in range(len(column.shown)):
        column.for_lines[row], column.has_paid[row] = column.shown[row], False
    for cell in column.shown:
        if cell.expands:
            for row in range(len(column.shown)):
                column.for_lines[row] = cell


@inlined
def _read_scatters(screen: Screen) -> int:
    won = 0
    for scatter in screen.scatters:
        count = _listed(scatter.scatter_pays, _count(screen, scatter))
        if scatter.scatter_pays[count]:
            won += scatter.scatter_pays[count] * scatter.feature_multipliers[count]
            for column in screen.columns:
                for row in range(len(column.shown)):
                    column.has_paid[row] |= column.shown[row] is scatter
    return won


@inlined
def _full_screen(screen: Screen) -> int:
    symbol, cells = screen.columns[0].shown[0], len(screen.columns) * len(screen.columns[0].shown)
    return symbol.screen_multiplier if _count(screen, symbol) == cells else 1


@portable
def _refill(column: Column) -> None:
    """Drop the cells that stay to the bottom, and bring in the stops above the window on top."""
    empty = len(column.shown) - 1
    for row in range(empty, -1, -1):
        if not column.has_paid[row]:
            column.shown[empty] = column.shown[row]
            empty -= 1
    for row in range(empty, -1, -1):
        column.top = (column.top - 1) % len(column.strip)
        column.shown[row] = column.strip[column.top]


@portable
def _read_runs(referee: VideoReferee, screen: Screen) -> int:
    """Return the sum of each line's best reading or, with ways, of each symbol's."""
    won, reels, symbols = 0, len(screen.columns), len(screen.paying)
    for line in range(len(referee.lines) // reels):
        if referee.direction == Direction.LEFT and _breaks_early(referee, screen, line):
            continue
        for reel in range(reels):
            column = screen.columns[reel]
            column.first_row = column.last_row = referee.lines[line * reels + reel]
        won += _read_best(referee, screen, 0, symbols)
    if not len(referee.lines):
        for column in screen.columns:
            column.first_row, column.last_row = 0, len(column.shown) - 1
        for symbol in range(symbols):
            won += _read_best(referee, screen, symbol, symbol + 1)
    return won


@inlined
def _breaks_early(referee: VideoReferee, screen: Screen, line: int) -> bool:
    """Return whether a line shows two unlike symbols, neither wild, before any run could pay.

    Most lines do, so this saves trying every symbol on them.
    """
    common, reels = EVERY_BIT, len(screen.columns)
    for reel in range(screen.shortest_run):
        common &= screen.columns[reel].for_lines[referee.lines[line * reels + reel]].stands_for
    return not common


@portable
def _read_best(referee: VideoReferee, screen: Screen, first_symbol: int, last_symbol: int) -> int:
    """Try each of these symbols from each reel where it may start, at each length that pays."""
    left, right, reels, is_full = referee.left, referee.right, len(screen.columns), False
    left.length = left.credits = left.paid = right.length = right.credits = right.paid = 0
    for start in range(1 if referee.direction == Direction.LEFT else reels):
        for at in range(first_symbol, last_symbol):
            symbol, length = screen.paying[at], 0
            while start + length < reels and _carries(screen.columns[start + length], symbol):
                length += 1
                if not symbol.pays[length]:
                    continue
                if start == 0 or referee.direction == Direction.ANY:
                    _try_run(referee, screen, left, symbol, start, length)
                if start + length == reels and referee.direction == Direction.BOTH:
                    # A line that is one run from end to end pays only once.
                    is_full = _is_one_run(screen, first_symbol, last_symbol)
                    _try_run(referee, screen, left if is_full else right, symbol, start, length)
    _mark(screen, left)
    _mark(screen, right)
    return left.paid + right.paid


@inlined
def _carries(column: Column, symbol: Symbol) -> bool:
    for row in range(column.first_row, column.last_row + 1):
        if column.for_lines[row] is symbol or column.for_lines[row].is_wild:
            return True
    return False


@portable
def _is_one_run(screen: Screen, first_symbol: int, last_symbol: int) -> bool:
    for at in range(first_symbol, last_symbol):
        reels = 0
        for column in screen.columns:
            reels += _carries(column, screen.paying[at])
        if reels == len(screen.columns):
            return True
    return False


@portable
def _try_run(
    referee: VideoReferee, screen: Screen, best: PayingRun, symbol: Symbol, start: int, length: int
) -> None:
    credits = symbol.pays[length] * _add_ways(referee, screen, symbol, start, start + length)
    paid = credits * symbol.feature_multipliers[length]
    if len(referee.lines):
        is_better = (credits, paid, length) > (best.credits, best.paid, best.length)
    else:
        is_better = (length, credits) > (best.length, best.credits)
    if credits and is_better:
        best.symbol, best.start, best.length = symbol, start, length
        best.credits, best.paid = credits, paid


@portable
def _add_ways(referee: VideoReferee, screen: Screen, symbol: Symbol, start: int, end: int) -> int:
    """Return the sum of the multipliers of every way to make the run. A line has just one way."""
    total = 0
    for reel in range(start, end):
        screen.columns[reel].row = _next_row(screen.columns[reel], symbol, -1)
    while True:
        total += _worth_of_way(referee, screen, symbol, start, end)
        for reel in range(start, end + 1):  # the rows count up as the digits of a number do
            if reel == end:
                return total
            column = screen.columns[reel]
            column.row = _next_row(column, symbol, column.row)
            if column.row >= 0:
                break
            column.row = _next_row(column, symbol, -1)


@inlined
def _next_row(column: Column, symbol: Symbol, after: int) -> int:
    """Return the next row that can carry the run, or -1. Of like cells, the last stands for all."""
    for row in range(max(after + 1, column.first_row), column.last_row + 1):
        cell = column.for_lines[row]
        if (cell is symbol or cell.is_wild) and not _alike(column, cell, row + 1):
            return row
    return -1


@inlined
def _alike(column: Column, cell: Symbol, first_row: int) -> int:
    count = 0
    for row in range(first_row, column.last_row + 1):
        count += column.for_lines[row] is cell
    return count


@inlined
def _worth_of_way(
    referee: VideoReferee, screen: Screen, symbol: Symbol, start: int, end: int
) -> int:
    own, ways, highest, product, total = 0, 1, 1, 1, 0
    for reel in range(start, end):
        column = screen.columns[reel]
        cell = column.for_lines[column.row]
        own += cell is symbol
        ways *= _alike(column, cell, column.first_row)
        if cell.multiplier > 1:
            highest, total = max(highest, cell.multiplier), total + cell.multiplier
            if referee.combining == Combining.PRODUCT:
                product *= cell.multiplier
    if symbol.is_wild:  # wilds alone are not multiplied, and any of them pay as the first kind
        return ways if symbol.is_first_wild or own == end - start else 0
    if not own:
        return 0
    if referee.combining == Combining.SUM:
        return ways * max(total, 1)
    return ways * (product if referee.combining == Combining.PRODUCT else highest)


@inlined
def _mark(screen: Screen, run: PayingRun) -> None:
    for reel in range(run.start, run.start + run.length):
        column = screen.columns[reel]
        for row in range(column.first_row, column.last_row + 1):
            cell = column.for_lines[row]
            column.has_paid[row] |= cell is run.symbol or cell.is_wild


def referee_for(rules: VideoRules, is_bought: bool) -> VideoReferee:
    return VideoReferee(
        base=_screen(rules, rules.base),
        free=_screen(rules, rules.free or rules.base),
        lines=[row for line in rules.lines for row in line],
        direction=rules.direction,
        combining=rules.combining,
        cascade=rules.cascade,
        max_win=UNLIMITED if rules.max_win is None else rules.max_win,
        bought_spins=min(rules.base.spins.items())[1] if is_bought else 0,
        left=PayingRun(),
        right=PayingRun(),
    )


def _screen(rules: VideoRules, mode: GameMode) -> Screen:
    counts, wilds = range(rules.rows * rules.reels + 1), {w.symbol: w for w in mode.wilds}

    def symbol(name: str, number: int) -> Symbol:
        wild, scatter_pays = wilds.get(name), {0: 0, **mode.scatters.get(name, {})}
        return Symbol(
            pays=[mode.pays.get(name, {}).get(n, 0) for n in range(rules.reels + 1)],
            scatter_pays=[scatter_pays.get(n, -1) for n in counts],
            feature_multipliers=[
                1 if (name, n) in mode.not_multiplied else mode.multiplier for n in counts
            ],
            is_wild=bool(wild),
            is_first_wild=bool(wild) and wild == mode.wilds[0],
            # Symbols that share a bit only make `_breaks_early` pass over fewer lines.
            stands_for=EVERY_BIT if wild else 1 << number % 63,
            multiplier=wild.multiplier if wild else 1,
            expands=wild.expands if wild else False,
            screen_multiplier=rules.full_screen_multiplier if name in rules.full_screen else 1,
        )

    def column(strip: Sequence[str]) -> Column:
        stops = [named[name] for name in strip]
        shown, for_lines = ([stops[0]] * rules.rows for _ in range(2))
        return Column(strip=stops, shown=shown, for_lines=for_lines, has_paid=[0] * rules.rows)

    names = sorted(set(mode.pays).union(mode.scatters, *mode.strips))
    named = {name: symbol(name, number) for number, name in enumerate(names)}
    return Screen(
        columns=[column(strip) for strip in mode.strips],
        paying=[named[name] for name in mode.pays],
        scatters=[named[name] for name in mode.scatters],
        trigger=named.get(mode.trigger),
        bonuses=[BonusSymbol(symbol=named[b.symbol], fewest=b.fewest) for b in mode.bonuses],
        shortest_run=min([rules.reels, *(n for pays in mode.pays.values() for n in pays)]),
        spins=[{0: 0, **mode.spins}.get(n, -1) for n in counts],
    )

"""Reads a window as a person would, cell by cell, by the rules in docs/slots.md.

It is a second opinion on the code that spins and counts, so it shares no code or tables with that.
The audit and `--simulate` both use it. It is written so that it can be compiled too.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import field
from math import isqrt
from typing import Protocol

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.records import inlined, portable, record
from casino.core.streams import Words
from casino.games.reels.stated import (
    MOST_WINDOWS,
    MOST_WON,
    Combining,
    Direction,
    GameMode,
    Mark,
    OneLineRules,
    Reading,
    VideoRules,
    Weights,
)

UNFINISHED = -1
EVERY_BIT = ~0
SAFE_FACTOR = isqrt(MOST_WON)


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


@record
class Drawing:
    """Heights or multipliers, of which one is drawn if there are several."""

    mark: int
    values: list[int]
    weights: list[int]
    total: int


class Stops(Protocol):
    def below(self, bound: int) -> int: ...

    def position_in(self, drawing: Drawing) -> int: ...


@record
class Symbol:
    """A wild that has drawn its multiplier shows as one of its `faces`, whose `kind` it is."""

    kind: Symbol = field(init=False)
    number: int = 0  # its position in `Screen.symbols`
    faces: list[Symbol] = field(default_factory=list)  # by position in `multipliers`
    multipliers: Drawing
    count: int = 0  # in the window, before any wild expands
    # By the length of a run; or by count, with -1 for one that is not listed, as for a scatter
    pays: list[int]
    scatter_pays: list[int]
    is_multiplied: list[int]  # by length or count: whether the feature's multiplier applies
    pays_as: Symbol | None = None  # in a cluster that starts from it
    is_wild: bool
    is_first_wild: bool
    stands_for: int  # one bit of its own, or every bit if it is wild
    multiplier: int
    expands: bool
    is_sticky: bool
    screen_multiplier: int


@record
class Column:
    """A reel, and what it shows. A row below its height shows `Screen.nothing`."""

    strip: list[Symbol]
    top: int = 0  # the stop that came in last
    height: int = 0
    shown: list[Symbol]  # by row
    for_lines: list[Symbol]  # once wilds have expanded. If none can, it is `shown` itself
    stuck: list[Symbol]  # by row
    has_paid: list[int]  # by row
    stands_for: int = 0  # the bits of all its cells
    # The rows that the line being read may use. A way may use any.
    first_row: int = 0
    last_row: int = 0
    # The unlike cells that can carry the run being read, and how many there are of each
    fitting: list[Symbol]
    alike: list[int]
    choices: int = 0  # how many of those are filled in
    choice: int = 0  # that the one way being read takes
    # Only with `Screen.has_plain_ways`. A *view* is a stop with a height.
    in_view: int = 0  # the number of the one that it shows
    view_bits: list[int] = field(default_factory=list)  # `stands_for`, by view
    view_counts: list[int] = field(default_factory=list)  # by view and symbol


@record
class Board:
    """The window by *place*: reel after reel, with a border of nothing all round."""

    cells: list[Symbol]
    stands_for: list[int]
    joins: list[int]  # how many neighbours fit it
    within_two: list[int]  # at least as many as fit it within two steps, or -1 once it is read
    looked_at: list[int]  # the latest search that did
    searches: int = 0
    steps: list[int]  # to a place's four neighbours
    group: list[int]  # the places of the group being read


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
    symbols: list[Symbol]
    wilds: list[Symbol]
    nothing: Symbol
    has_expanding: bool
    has_faces: bool  # whether some wild draws its multiplier, or sticks
    has_sticky: bool
    # Whether ways are read from just what the strips show. Then symbols are counted beforehand, and
    # only a column with a wild in it shows its cells.
    has_plain_ways: bool
    counted: list[Symbol]  # those whose `count` matters with plain ways
    wild_columns: list[Column]  # of the run being read
    heights: Drawing
    multipliers: Drawing
    multiplier: int = 1  # of the free spins under way
    board: Board
    shortest_run: int  # or the smallest group, of any that pays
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
    reading: Reading
    cascade: bool
    window_multipliers: list[int]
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
    for played in range(most_spins):
        if played == (0 if referee.bought_spins else 1):
            _begin_feature(screen, source)
        _turn_reels(screen, source)
        credits, triggers = _read_spin(referee, screen, source)
        won = min(won + credits, referee.max_win)
        spins_left += screen.spins[_listed(screen.spins, triggers)] - 1
        if not spins_left:
            return won
        screen = referee.free
    return UNFINISHED


@inlined
def _draw(drawing: Drawing, source: Stops) -> int:
    """Return the position of the value that is drawn."""
    return source.position_in(drawing) if len(drawing.values) > 1 else 0


@inlined
def _begin_feature(screen: Screen, source: Stops) -> None:
    screen.multiplier = screen.multipliers.values[_draw(screen.multipliers, source)]
    for column in screen.columns:
        for row in range(len(column.stuck)):
            column.stuck[row] = screen.nothing


@inlined
def _turn_reels(screen: Screen, source: Stops) -> None:
    for column in screen.columns:
        column.top = source.below(len(column.strip))
    for column in screen.columns:
        position = _draw(screen.heights, source)
        column.height = screen.heights.values[position]
        if screen.has_plain_ways:
            column.in_view = column.top * len(screen.heights.values) + position
            column.stands_for = column.view_bits[column.in_view]
        else:
            _show(screen, column)
    if screen.has_faces or screen.has_plain_ways:
        for column in screen.columns:
            if column.stands_for == EVERY_BIT or screen.has_sticky:
                if screen.has_plain_ways:
                    _show(screen, column)
                _show_faces(column, column.height, source)


@inlined
def _show(screen: Screen, column: Column) -> None:
    shown, strip, stop, stands_for = column.shown, column.strip, column.top, 0
    for row in range(len(shown)):
        cell = strip[stop]
        cell = cell if row < column.height else screen.nothing
        shown[row], stands_for = cell, stands_for | cell.stands_for
        stop = stop + 1 if stop + 1 < len(strip) else 0
    column.stands_for = stands_for


@portable
def _show_faces(column: Column, rows: int, source: Stops) -> None:
    """Draw for each wild that has just come into the top rows, unless one has stuck there."""
    for row in range(rows):
        cell = column.shown[row]
        if column.stuck[row].is_wild:
            column.shown[row] = column.stuck[row]
        elif cell.is_wild:
            column.shown[row] = cell.faces[_draw(cell.multipliers, source)]
            if cell.is_sticky:
                column.stuck[row] = column.shown[row]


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


@inlined
def _product(amount: int, factor: int) -> int:
    if amount | factor < SAFE_FACTOR:  # which spares a slow division
        return amount * factor
    return MOST_WON if factor > 1 and amount > MOST_WON // factor else amount * factor


@inlined
def _in_feature(screen: Screen, symbol: Symbol, count: int, credits: int) -> int:
    return _product(credits, screen.multiplier) if symbol.is_multiplied[count] else credits


@portable
def _read_spin(referee: VideoReferee, screen: Screen, source: Stops) -> tuple[int, int]:
    """Return what a spin pays, and the most triggers that any of its windows shows."""
    won = triggers = 0
    for window in range(MOST_WINDOWS):
        if window:
            for column in screen.columns:
                _refill(screen, column, source)
        _look(screen)
        if screen.trigger:
            triggers = max(triggers, screen.trigger.count)
        for bonus in screen.bonuses:
            if not bonus.seen and bonus.symbol.count >= bonus.fewest:
                bonus.seen = bonus.symbol.count
        is_runs = referee.reading == Reading.RUNS
        credits = _read_runs(referee, screen) if is_runs else _read_groups(referee, screen)
        credits = _product(credits, _full_screen(screen)) + _read_scatters(screen)
        last = len(referee.window_multipliers) - 1
        won = min(won + _product(credits, referee.window_multipliers[min(window, last)]), MOST_WON)
        if not (referee.cascade and credits):
            break
    return won, triggers


@inlined
def _look(screen: Screen) -> None:
    """Count each symbol, and then let wilds expand."""
    if screen.has_plain_ways:
        for symbol in screen.counted:
            symbol.count = 0
            for column in screen.columns:
                symbol.count += _own_cells(screen, column, symbol)
        return
    for symbol in screen.symbols:
        symbol.count = 0
    for column in screen.columns:
        stands_for = 0
        for row in range(len(column.shown)):
            cell, column.has_paid[row] = column.shown[row], False
            cell.kind.count += 1
            stands_for |= cell.stands_for
        column.stands_for = stands_for
        if screen.has_expanding:
            _expand(column)


@inlined
def _expand(column: Column) -> None:
    for row in range(len(column.shown)):
        column.for_lines[row] = column.shown[row]
    for cell in column.shown:
        if cell.expands:
            for row in range(column.height):
                column.for_lines[row] = cell


@inlined
def _read_scatters(screen: Screen) -> int:
    won = 0
    for scatter in screen.scatters:
        count = _listed(scatter.scatter_pays, scatter.count)
        if scatter.scatter_pays[count]:
            won += _in_feature(screen, scatter, count, scatter.scatter_pays[count])
            for column in screen.columns:
                for row in range(len(column.shown)):
                    column.has_paid[row] |= column.shown[row].kind is scatter
    return won


@inlined
def _full_screen(screen: Screen) -> int:
    symbol = screen.columns[0].shown[0].kind
    cells = len(screen.columns) * len(screen.columns[0].shown) - screen.nothing.count
    return symbol.screen_multiplier if symbol.count == cells else 1


@portable
def _refill(screen: Screen, column: Column, source: Stops) -> None:
    """Drop the cells that stay to the bottom, and bring in the stops above the window on top."""
    empty = column.height - 1
    for row in range(empty, -1, -1):
        column.shown[empty] = column.shown[row]
        empty -= 1 - column.has_paid[row]
    for row in range(empty, -1, -1):
        column.top = column.top - 1 if column.top else len(column.strip) - 1
        column.shown[row] = column.strip[column.top]
    if screen.has_faces:
        _show_faces(column, empty + 1, source)


@portable
def _read_groups(referee: VideoReferee, screen: Screen) -> int:
    """Return what all clusters pay or, with `anywhere`, what each symbol does."""
    board, won, place = screen.board, 0, len(screen.columns[0].shown) + 1
    first = place
    for column in screen.columns:
        for cell in column.for_lines:
            board.cells[place], board.stands_for[place] = cell, cell.stands_for
            place += 1
        place += 1
    if referee.reading == Reading.ANYWHERE:
        wilds = place if screen.has_expanding else 0  # at most
        for wild in screen.wilds:
            wilds += wild.count
        for symbol in screen.paying:
            if symbol.count + wilds >= screen.shortest_run:
                size = _gather(board, symbol)
                won = min(won + _read_group(referee, screen, symbol, size), MOST_WON)
        return won
    _count_joins(board, first, place)
    # Any five joined cells have one with the other four within two steps of it.
    needed = min(screen.shortest_run, 5) - 1
    for start in range(first, place):
        if board.within_two[start] >= needed:
            paying = board.cells[start].kind.pays_as
            if paying:
                size = _search(board, paying, start)
                if size >= screen.shortest_run:
                    won = min(won + _read_group(referee, screen, paying, size), MOST_WON)
    return won


@inlined
def _count_joins(board: Board, first: int, end: int) -> None:
    """Set `within_two`, which spares a search from most cells. `first` is also a reel's length."""
    bits, joins, within_two = board.stands_for, board.joins, board.within_two
    for at in range(first, end):
        own = bits[at]
        upright = int(own & bits[at - 1] != 0) + int(own & bits[at + 1] != 0)
        level = int(own & bits[at - first] != 0) + int(own & bits[at + first] != 0)
        joins[at] = 4 if own == EVERY_BIT else upright + level  # so any cell by a wild is searched
    for at in range(first, end):
        own = bits[at]
        within_two[at] = (
            joins[at - 1] * (own & bits[at - 1] != 0)
            + joins[at + 1] * (own & bits[at + 1] != 0)
            + joins[at - first] * (own & bits[at - first] != 0)
            + joins[at + first] * (own & bits[at + first] != 0)
        )


@inlined
def _gather(board: Board, symbol: Symbol) -> int:
    """Make a group of the symbol and the wilds, wherever they are, and return its size."""
    size = 0
    for place in range(len(board.cells)):
        board.group[size] = place
        size += (board.cells[place] is symbol) | board.cells[place].is_wild
    return size


@inlined
def _search(board: Board, symbol: Symbol, start: int) -> int:
    """Make a group of all that is joined to a place, and return its size."""
    board.searches += 1
    board.group[0], board.looked_at[start], size, done = start, board.searches, 1, 0
    while done < size:
        place = board.group[done]
        done += 1
        if symbol.is_wild or board.cells[place] is symbol:  # a wild may yet serve another group
            board.within_two[place] = -1
        for step in board.steps:
            cell, is_new = (
                board.cells[place + step],
                board.looked_at[place + step] != board.searches,
            )
            board.group[size], board.looked_at[place + step] = place + step, board.searches
            size += is_new & ((cell is symbol) | cell.is_wild)
    return size


@portable
def _read_group(referee: VideoReferee, screen: Screen, symbol: Symbol, size: int) -> int:
    board, listed = screen.board, _listed(symbol.pays, size)
    own, highest, product, total = 0, 1, 1, 0
    for at in range(size):
        cell = board.cells[board.group[at]]
        own += cell is symbol
        if cell.multiplier > 1:
            highest, total = max(highest, cell.multiplier), total + cell.multiplier
            product = _product(product, cell.multiplier)
    credits = symbol.pays[listed]
    if not credits or not (own or symbol.is_wild):
        return 0
    if not symbol.is_wild:
        credits = _product(credits, _combined(referee, highest, product, total))
    for at in range(size):
        reel, row = divmod(board.group[at], len(screen.columns[0].shown) + 1)
        screen.columns[reel - 1].has_paid[row] = True
    return _in_feature(screen, symbol, listed, credits)


@inlined
def _combined(referee: VideoReferee, highest: int, product: int, total: int) -> int:
    if referee.combining == Combining.SUM:
        return max(total, 1)
    return product if referee.combining == Combining.PRODUCT else highest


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
        won = min(won + _read_best(referee, screen, 0, symbols), MOST_WON)
    if not len(referee.lines):
        for column in screen.columns:
            column.first_row, column.last_row = 0, len(column.shown) - 1
        common = EVERY_BIT  # the symbols that are on all the reels that any run must cross
        for reel in range(screen.shortest_run if referee.direction == Direction.LEFT else 0):
            common &= screen.columns[reel].stands_for
        for symbol in range(symbols):
            if screen.paying[symbol].stands_for & common:
                won = min(won + _read_best(referee, screen, symbol, symbol + 1), MOST_WON)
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
            symbol, reach = screen.paying[at], 0
            while start + reach < reels and _carries(screen, start + reach, symbol):
                reach += 1
            for length in range(reach, 0, -1):
                if not symbol.pays[length]:
                    continue
                if start == 0 or referee.direction == Direction.ANY:
                    _try_run(referee, screen, left, symbol, start, length)
                if start + length == reels and referee.direction == Direction.BOTH:
                    # A line that is one run from end to end pays only once.
                    is_full = _is_one_run(screen, first_symbol, last_symbol)
                    _try_run(referee, screen, left if is_full else right, symbol, start, length)
                if not len(referee.lines):  # with ways, a shorter run is never the better
                    break
    if referee.cascade:
        _mark(screen, left)
        _mark(screen, right)
    return left.paid + right.paid


@inlined
def _own_cells(screen: Screen, column: Column, symbol: Symbol) -> int:
    """Return how many of the rows in use show a symbol that is not wild."""
    if screen.has_plain_ways:
        return column.view_counts[column.in_view * len(screen.symbols) + symbol.number]
    count = 0
    for row in range(column.first_row, column.last_row + 1):
        count += column.for_lines[row] is symbol
    return count


@inlined
def _carries(screen: Screen, reel: int, symbol: Symbol) -> bool:
    column, carries = screen.columns[reel], False
    if screen.has_plain_ways:
        return (_own_cells(screen, column, symbol) > 0) | (column.stands_for == EVERY_BIT)
    for row in range(column.first_row, column.last_row + 1):
        carries |= (column.for_lines[row] is symbol) | column.for_lines[row].is_wild
    return carries


@portable
def _is_one_run(screen: Screen, first_symbol: int, last_symbol: int) -> bool:
    for at in range(first_symbol, last_symbol):
        reels = 0
        for reel in range(len(screen.columns)):
            reels += _carries(screen, reel, screen.paying[at])
        if reels == len(screen.columns):
            return True
    return False


@portable
def _try_run(
    referee: VideoReferee, screen: Screen, best: PayingRun, symbol: Symbol, start: int, length: int
) -> None:
    ways = _add_ways(referee, screen, symbol, start, start + length)
    credits = _product(symbol.pays[length], ways)
    paid = _in_feature(screen, symbol, length, credits)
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
    total, plain_ways, wild_reels = 0, 1, 0
    for reel in range(start, end):
        column = screen.columns[reel]
        if column.stands_for == EVERY_BIT:
            _list_choices(column, symbol)
            screen.wild_columns[wild_reels] = column
            wild_reels += 1
        else:
            plain_ways *= _own_cells(screen, column, symbol)
    if not wild_reels:
        return plain_ways
    while True:
        worth = _worth_of_way(referee, screen, symbol, end - start, wild_reels)
        total = min(total + _product(worth, plain_ways), MOST_WON)
        for at in range(wild_reels + 1):  # the choices count up as the digits of a number do
            if at == wild_reels:
                return total
            column = screen.wild_columns[at]
            column.choice += 1
            if column.choice < column.choices:
                break
            column.choice = 0


@inlined
def _list_choices(column: Column, symbol: Symbol) -> None:
    column.choice = column.choices = 0
    for row in range(column.first_row, column.last_row + 1):
        cell, at = column.for_lines[row], 0
        if (cell is symbol) | cell.is_wild:
            while at < column.choices and column.fitting[at] is not cell:
                at += 1
            if at == column.choices:
                column.fitting[at], column.alike[at] = cell, 0
                column.choices += 1
            column.alike[at] += 1


@inlined
def _worth_of_way(
    referee: VideoReferee, screen: Screen, symbol: Symbol, length: int, wild_reels: int
) -> int:
    """Return the worth of the cells chosen on a run's reels with wilds, and of all like them."""
    own, ways, highest, product, total = length - wild_reels, 1, 1, 1, 0
    for at in range(wild_reels):
        column = screen.wild_columns[at]
        cell = column.fitting[column.choice]
        own += cell.kind is symbol
        ways *= column.alike[column.choice]
        if cell.multiplier > 1:
            highest, total = max(highest, cell.multiplier), total + cell.multiplier
            if referee.combining == Combining.PRODUCT:
                product = _product(product, cell.multiplier)
    if symbol.is_wild:  # wilds alone are not multiplied, and any of them pay as the first kind
        return ways if symbol.is_first_wild or own == length else 0
    if not own:
        return 0
    return _product(ways, _combined(referee, highest, product, total))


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
        reading=rules.reading,
        cascade=rules.cascade,
        window_multipliers=list(rules.cascade_multipliers or [1]),
        max_win=UNLIMITED if rules.max_win is None else rules.max_win,
        bought_spins=min(rules.base.spins.items())[1] if is_bought else 0,
        left=PayingRun(),
        right=PayingRun(),
    )


def _drawing(mark: Mark, fixed: int, weights: Weights) -> Drawing:
    drawn = dict(weights) or {fixed: 1}
    return Drawing(
        mark=int(mark), values=list(drawn), weights=list(drawn.values()), total=sum(drawn.values())
    )


def _board(rules: VideoRules, nothing: Symbol) -> Board:
    places = (rules.reels + 2) * (rules.rows + 1)
    return Board(
        cells=[nothing] * places,
        stands_for=[0] * places,
        joins=[0] * places,
        within_two=[0] * places,
        looked_at=[0] * places,
        steps=[-1, 1, -rules.rows - 1, rules.rows + 1],
        group=[0] * places,
    )


def _screen(rules: VideoRules, mode: GameMode) -> Screen:
    counts, wilds = range(rules.rows * rules.reels + 1), {w.symbol: w for w in mode.wilds}
    is_runs, has_expanding = rules.reading == Reading.RUNS, any(w.expands for w in mode.wilds)

    def symbol(name: str, stands_for: int) -> Symbol:
        wild, scatter_pays = wilds.get(name), {0: 0, **mode.scatters.get(name, {})}
        pays, times = {0: 0, **mode.pays.get(name, {})}, wild.multiplier if wild else 1
        made = Symbol(
            multipliers=_drawing(Mark.WILD, times, wild.multipliers if wild else ()),
            pays=[pays.get(n, 0 if is_runs else -1) for n in counts],
            scatter_pays=[scatter_pays.get(n, -1) for n in counts],
            is_multiplied=[(name, n) not in mode.not_multiplied for n in counts],
            is_wild=bool(wild),
            is_first_wild=bool(wild) and wild == mode.wilds[0],
            stands_for=EVERY_BIT if wild else stands_for,
            multiplier=times,
            expands=wild.expands if wild else False,
            is_sticky=wild.sticky if wild else False,
            screen_multiplier=rules.full_screen_multiplier if name in rules.full_screen else 1,
        )
        made.kind = made
        for multiplier in made.multipliers.values if wild else ():
            made.faces.append(copy(made))
            made.faces[-1].multiplier = multiplier
        return made

    def column(strip: Sequence[str]) -> Column:
        shown = [nothing] * rules.rows
        return Column(
            strip=[named[name] for name in strip],
            shown=shown,
            for_lines=shown.copy() if has_expanding else shown,
            stuck=shown.copy(),
            has_paid=[0] * rules.rows,
            fitting=shown.copy(),
            alike=[0] * rules.rows,
        )

    names, nothing = sorted(set(mode.pays).union(mode.scatters, wilds, *mode.strips)), symbol("", 0)
    # Symbols that share a bit only let fewer lines and cells be passed over.
    named = {name: symbol(name, 1 << number % 63) for number, name in enumerate(names)}
    for name in mode.pays:
        for each in wilds if name in wilds else [name]:  # any mix of wilds pays as the first kind
            named[each].pays_as = named[name]
    shortest = min(n for pays in mode.pays.values() for n in pays)
    columns, symbols = [column(strip) for strip in mode.strips], [*named.values(), nothing]
    for number, each_symbol in enumerate(symbols):
        each_symbol.number = number
    has_sticky = any(wild.sticky for wild in mode.wilds)
    needs_cells = rules.lines or rules.cascade or rules.full_screen or has_expanding or has_sticky
    counted = {mode.trigger, *mode.scatters, *(bonus.symbol for bonus in mode.bonuses)}
    screen = Screen(
        columns=columns,
        symbols=symbols,
        has_plain_ways=is_runs and not needs_cells,
        counted=[named[name] for name in names if name in counted],
        wild_columns=columns.copy(),
        wilds=[named[name] for name in wilds],
        nothing=nothing,
        has_expanding=has_expanding,
        has_faces=any(wild.sticky or wild.multipliers for wild in mode.wilds),
        has_sticky=has_sticky,
        heights=_drawing(Mark.HEIGHT, rules.rows, rules.heights),
        multipliers=_drawing(Mark.FEATURE, mode.multiplier, mode.multipliers),
        board=_board(rules, nothing),
        paying=[named[name] for name in mode.pays],
        scatters=[named[name] for name in mode.scatters],
        trigger=named.get(mode.trigger),
        bonuses=[BonusSymbol(symbol=named[b.symbol], fewest=b.fewest) for b in mode.bonuses],
        shortest_run=shortest,
        spins=[{0: 0, **mode.spins}.get(n, -1) for n in counts],
    )
    if screen.has_plain_ways:
        for each_column in columns:
            _count_views(screen, each_column)
    return screen


def _count_views(screen: Screen, column: Column) -> None:
    for top in range(len(column.strip)):
        for height in screen.heights.values:
            bits, counts = 0, [0] * len(screen.symbols)
            for stop in range(top, top + height):
                cell = column.strip[stop % len(column.strip)]
                bits |= cell.stands_for
                counts[cell.number] += 1
            column.view_bits.append(bits)
            column.view_counts += counts

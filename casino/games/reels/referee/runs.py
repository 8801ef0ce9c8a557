"""Reads the runs of a window, on its lines or its ways."""

from __future__ import annotations

from casino.core.records import inlined, portable
from casino.games.reels.referee.amounts import capped_product, combined_wilds, in_feature
from casino.games.reels.referee.records import (
    EVERY_BIT,
    Column,
    PayingRun,
    Screen,
    Symbol,
    VideoReferee,
)
from casino.games.reels.stated import MOST_WON, Combining, Direction


@portable
def read_runs(referee: VideoReferee, screen: Screen) -> int:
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
def own_cells(screen: Screen, column: Column, symbol: Symbol) -> int:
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
        return (own_cells(screen, column, symbol) > 0) | (column.stands_for == EVERY_BIT)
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
    credits = capped_product(symbol.pays[length], ways)
    paid = in_feature(screen, symbol, length, credits)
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
            plain_ways *= own_cells(screen, column, symbol)
    if not wild_reels:
        return plain_ways
    while True:
        worth = _worth_of_way(referee, screen, symbol, end - start, wild_reels)
        total = min(total + capped_product(worth, plain_ways), MOST_WON)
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
                product = capped_product(product, cell.multiplier)
    if symbol.is_wild:  # wilds alone are not multiplied, and any of them pay as the first kind
        return ways if symbol.is_first_wild or own == length else 0
    if not own:
        return 0
    return capped_product(ways, combined_wilds(referee, highest, product, total))


@inlined
def _mark(screen: Screen, run: PayingRun) -> None:
    for reel in range(run.start, run.start + run.length):
        column = screen.columns[reel]
        for row in range(column.first_row, column.last_row + 1):
            cell = column.for_lines[row]
            column.has_paid[row] |= cell is run.symbol or cell.is_wild

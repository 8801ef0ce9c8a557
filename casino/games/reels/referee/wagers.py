"""Reads a wager: its spins, their windows and their scatters."""

from __future__ import annotations

from casino.core.records import inlined, portable
from casino.core.streams import Words
from casino.games.reels.referee.amounts import capped_product, in_feature, listed_for
from casino.games.reels.referee.groups import read_groups
from casino.games.reels.referee.records import (
    EVERY_BIT,
    Column,
    Screen,
    Stops,
    ValueDrawing,
    VideoReferee,
)
from casino.games.reels.referee.runs import own_cells, read_runs
from casino.games.reels.stated import MOST_WINDOWS, MOST_WON, Reading

UNFINISHED = -1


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
        spins_left += screen.spins[listed_for(screen.spins, triggers)] - 1
        if not spins_left:
            return won
        screen = referee.free
    return UNFINISHED


@inlined
def _draw(drawing: ValueDrawing, source: Stops) -> int:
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
        credits = read_runs(referee, screen) if is_runs else read_groups(referee, screen)
        credits = capped_product(credits, _full_screen(screen)) + _read_scatters(screen)
        last = len(referee.window_multipliers) - 1
        won = min(
            won + capped_product(credits, referee.window_multipliers[min(window, last)]), MOST_WON
        )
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
                symbol.count += own_cells(screen, column, symbol)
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
        count = listed_for(scatter.scatter_pays, scatter.count)
        if scatter.scatter_pays[count]:
            won += in_feature(screen, scatter, count, scatter.scatter_pays[count])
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

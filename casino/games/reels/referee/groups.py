"""Reads the clusters of a window, or the symbols that pay anywhere."""

from __future__ import annotations

from casino.core.records import inlined, portable
from casino.games.reels.referee.amounts import (
    capped_product,
    combined_wilds,
    in_feature,
    listed_for,
)
from casino.games.reels.referee.records import EVERY_BIT, Screen, Symbol, VideoReferee, WindowBoard
from casino.games.reels.stated import MOST_WON, Reading


@portable
def read_groups(referee: VideoReferee, screen: Screen) -> int:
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
def _count_joins(board: WindowBoard, first: int, end: int) -> None:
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
def _gather(board: WindowBoard, symbol: Symbol) -> int:
    """Make a group of the symbol and the wilds, wherever they are, and return its size."""
    size = 0
    for place in range(len(board.cells)):
        board.group[size] = place
        size += (board.cells[place] is symbol) | board.cells[place].is_wild
    return size


@inlined
def _search(board: WindowBoard, symbol: Symbol, start: int) -> int:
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
    board, listed = screen.board, listed_for(symbol.pays, size)
    own, highest, product, total = 0, 1, 1, 0
    for at in range(size):
        cell = board.cells[board.group[at]]
        own += cell is symbol
        if cell.multiplier > 1:
            highest, total = max(highest, cell.multiplier), total + cell.multiplier
            product = capped_product(product, cell.multiplier)
    credits = symbol.pays[listed]
    if not credits or not (own or symbol.is_wild):
        return 0
    if not symbol.is_wild:
        credits = capped_product(credits, combined_wilds(referee, highest, product, total))
    for at in range(size):
        reel, row = divmod(board.group[at], len(screen.columns[0].shown) + 1)
        screen.columns[reel - 1].has_paid[row] = True
    return in_feature(screen, symbol, listed, credits)

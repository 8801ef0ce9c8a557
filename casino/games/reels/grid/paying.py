"""What one window pays, read from the set of cells that each symbol has."""

from casino.core.records import inlined, portable
from casino.games.reels.grid.cells import (
    ALL_ROWS,
    NO_CELLS,
    ROWS_OF_A_WORD,
    Cells,
    at_rows,
    both,
    cluster_of,
    cores_of,
    either,
    first_of,
    has_any,
    rows_of,
    size_of,
    spans_first_reels,
    without,
)
from casino.games.reels.grid.state import BestRun, Grid, GridSymbol
from casino.games.reels.stated import MOST_WON, Combining, Direction, Reading

EVERY_CELL = ROWS_OF_A_WORD, ROWS_OF_A_WORD


@inlined
def times(amount: int, factor: int) -> int:
    """Return the product, or `MOST_WON` if that is less."""
    return min(amount * factor, MOST_WON) if float(amount) * factor < 2.0 * MOST_WON else MOST_WON


@inlined
def cells_of(symbol: GridSymbol) -> Cells:
    return symbol.low, symbol.high


@portable
def pay_window(grid: Grid) -> int:
    """Return what the window pays, and note the cells that have paid."""
    grid.going_low = grid.going_high = scattered = 0
    for scatter in grid.scatters:
        count = size_of(cells_of(scatter))
        if scatter.scatter_pays[count]:
            factor = grid.feature_multiplier if scatter.scatter_is_multiplied[count] else 1
            scattered += times(scatter.scatter_pays[count], factor)
            _note_paid(grid, cells_of(scatter))
    screen_multiplier, wilds = _screen_multiplier(grid), NO_CELLS
    for wild in grid.wilds:
        if wild.expands:
            _expand(grid, wild)
    for wild in grid.wilds:
        wilds = either(wilds, cells_of(wild))
    won = _pay_runs(grid, wilds) if grid.reading == Reading.RUNS else _pay_groups(grid, wilds)
    return scattered + times(won, screen_multiplier)


@inlined
def _note_paid(grid: Grid, cells: Cells) -> None:
    grid.going_low, grid.going_high = either((grid.going_low, grid.going_high), cells)


@inlined
def _screen_multiplier(grid: Grid) -> int:
    for symbol in grid.full_screens:
        others = -size_of(cells_of(symbol))
        for reel in grid.reels:
            others += reel.height
        if not others:
            return grid.screen_multiplier
    return 1


@portable
def _expand(grid: Grid, wild: GridSymbol) -> None:
    for at in range(len(grid.reels)):
        reel, rows = grid.reels[at], rows_of(cells_of(wild), at)
        if rows:
            multiplier = reel.multipliers[size_of(((rows & -rows) - 1, 0))]
            for row in range(reel.height):
                reel.multipliers[row] = multiplier
            whole = at_rows(at, (1 << reel.height) - 1)
            for symbol in grid.symbols:
                symbol.low, symbol.high = without(cells_of(symbol), whole)
            wild.low, wild.high = either(cells_of(wild), whole)


@inlined
def _counting_as(symbol: GridSymbol, wilds: Cells) -> Cells:
    return either(cells_of(symbol), wilds) if symbol.takes_wilds else cells_of(symbol)


# Pays anywhere, and clusters


@portable
def _pay_groups(grid: Grid, wilds: Cells) -> int:
    won = 0
    for symbol in grid.paying:
        cells = _counting_as(symbol, wilds)
        seeds = cells if grid.reading == Reading.ANYWHERE else cores_of(cells, symbol.least)
        while has_any(seeds):
            group = cells
            if grid.reading == Reading.CLUSTERS:
                group = cluster_of(first_of(seeds), cells)
            seeds, size = without(seeds, group), size_of(group)
            if symbol.pays[size] and (symbol.is_wild or has_any(without(group, wilds))):
                credits = symbol.pays[size]
                if len(grid.levels) > 1 and not symbol.is_wild:
                    credits = times(credits, _multiplier_of(grid, both(group, wilds)))
                won += times(credits, grid.feature_multiplier if symbol.is_multiplied[size] else 1)
                _note_paid(grid, group)
                won = min(won, MOST_WON)
    return won


@portable
def _multiplier_of(grid: Grid, wilds: Cells) -> int:
    """Return what the multipliers of all these wilds come to."""
    combined = 1
    for at in range(len(grid.reels)):
        rows, row = rows_of(wilds, at), 0
        while rows >> row:
            multiplier = grid.reels[at].multipliers[row] if rows >> row & 1 else 1
            if grid.combining == Combining.PRODUCT:
                combined = times(combined, multiplier)
            elif grid.combining == Combining.SUM and min(combined, multiplier) > 1:
                combined += multiplier
            else:
                combined = max(combined, multiplier)
            row += 1
    return combined


# Lines and ways. A line is read as the ways through its own cells, of which there is one at most


@portable
def _pay_runs(grid: Grid, wilds: Cells) -> int:
    won, symbols = 0, grid.open_count
    for lane in range(len(grid.lines) or symbols):
        within, first, end = EVERY_CELL, lane, lane + 1
        if len(grid.lines):
            within, first, end = (grid.lines[lane].low, grid.lines[lane].high), 0, symbols
        for at in range(first, end):
            symbol = grid.open_symbols[at]
            if spans_first_reels(both(within, either(cells_of(symbol), wilds)), symbol.least):
                won = min(won + _pay_best(grid, wilds, within, at, end), MOST_WON)
                break
    return won


@portable
def _pay_best(grid: Grid, wilds: Cells, within: Cells, first: int, end: int) -> int:
    """Return what the best runs of some paying symbols win, on a line or over the whole window."""
    reels, left, right = len(grid.reels), grid.left, grid.right
    left.rank = left.length = left.paid = right.rank = right.length = right.paid = 0
    wilds, from_right = both(within, wilds), right
    if grid.direction == Direction.BOTH:
        for at in range(first, end):
            cells = both(within, either(cells_of(grid.open_symbols[at]), wilds))
            if _reach(grid, cells, 0) == reels:
                from_right = left  # one run crosses every reel, and pays once
    for start in range(1 if grid.direction == Direction.LEFT else reels):
        is_from_right = start > 0 and grid.direction == Direction.BOTH
        for at in range(first, end):
            symbol = grid.open_symbols[at]
            cells = both(within, _counting_as(symbol, wilds))
            for length in range(_reach(grid, cells, start), 0, -1):
                if is_from_right and start + length < reels:
                    break
                if symbol.pays[length]:
                    best = from_right if is_from_right else left
                    _offer(grid, best, symbol, cells, wilds, start, length)
                    if not len(grid.lines):  # only the longest can pay
                        break
    _note_run(grid, left)
    _note_run(grid, right)
    return left.paid + right.paid


@inlined
def _count_on(grid: Grid, cells: Cells, reel: int) -> int:
    return grid.row_counts[rows_of(cells, reel)]


@inlined
def _reach(grid: Grid, cells: Cells, start: int) -> int:
    """Return how many reels in a row have some of the cells, from `start` on."""
    end = start
    while end < len(grid.reels) and rows_of(cells, end):
        end += 1
    return end - start


@inlined
def _offer(
    grid: Grid,
    best: BestRun,
    symbol: GridSymbol,
    cells: Cells,
    wilds: Cells,
    start: int,
    length: int,
) -> None:
    """Make a run the best, if it is better."""
    if symbol.is_wild:  # wilds alone stand in for nothing, and are not multiplied
        wilds = NO_CELLS
    worth = _worth(grid, without(cells, wilds), wilds, start, start + length)
    credits = times(symbol.pays[length], worth)
    paid = times(credits, grid.feature_multiplier if symbol.is_multiplied[length] else 1)
    rank, second_rank = (credits, paid) if len(grid.lines) else (length, credits)
    if credits and (rank, second_rank, length) > (best.rank, best.second_rank, best.length):
        best.rank, best.second_rank, best.length = rank, second_rank, length
        best.start, best.paid = start, paid
        best.low, best.high = cells


@inlined
def _note_run(grid: Grid, run: BestRun) -> None:
    if len(grid.cascade):
        for reel in range(run.start, run.start + run.length):
            _note_paid(grid, both((run.low, run.high), at_rows(reel, ALL_ROWS)))


@portable
def _worth(grid: Grid, own: Cells, wilds: Cells, start: int, end: int) -> int:
    """Return the sum of the multipliers of all the ways over these reels that are not all wild."""
    is_multiplied = len(grid.levels) > 1 and has_any(wilds)
    if is_multiplied and grid.combining != Combining.PRODUCT:
        return _over_ways(grid, own, wilds, start, end) - _over_ways(
            grid, NO_CELLS, wilds, start, end
        )
    # A product may be cut to `MOST_WON`, so the ways that are all wild are never added in.
    mixed, all_wild = 0, 1
    for reel in range(start, end):
        owns, factor = _count_on(grid, own, reel), _count_on(grid, wilds, reel)
        if is_multiplied and factor:
            _, factor = _wilds_up_to(grid, wilds, reel, MOST_WON)
        mixed = min(times(mixed, owns + factor) + all_wild * owns, MOST_WON)
        all_wild = times(all_wild, factor)
    return mixed


@portable
def _over_ways(grid: Grid, own: Cells, wilds: Cells, start: int, end: int) -> int:
    """Return the sum over all ways of their highest multiplier, or of their added ones."""
    total = below = 0
    if grid.combining == Combining.HIGHEST:
        for level in grid.levels:
            ways = 1
            for reel in range(start, end):
                ways *= _count_on(grid, own, reel) + _wilds_up_to(grid, wilds, reel, level)[0]
            total, below = total + level * (ways - below), ways
        return total
    ways = plain_ways = 1
    for reel in range(start, end):
        owns, plain = _count_on(grid, own, reel), _wilds_up_to(grid, wilds, reel, 1)[0]
        count, added = _wilds_up_to(grid, wilds, reel, MOST_WON)
        total = total * (owns + count) + ways * (added - plain)
        ways, plain_ways = ways * (owns + count), plain_ways * (owns + plain)
    return total + plain_ways


@portable
def _wilds_up_to(grid: Grid, wilds: Cells, reel: int, most: int) -> tuple[int, int]:
    """Return how many of a reel's wilds have at most this multiplier, and the sum of theirs."""
    rows, row, count, added = rows_of(wilds, reel), 0, 0, 0
    while rows >> row:
        multiplier = grid.reels[reel].multipliers[row]
        if rows >> row & 1 and multiplier <= most:
            count, added = count + 1, added + multiplier
        row += 1
    return count, added

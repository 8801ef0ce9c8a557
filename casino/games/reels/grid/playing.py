"""One wager on a machine that is played on its cells, free spins and bonuses included."""

from collections.abc import Sequence
from dataclasses import field
from typing import Protocol

from casino.core.graphs import draw_logged
from casino.core.logs import Log
from casino.core.money import UNLIMITED
from casino.core.records import inlined, portable, record
from casino.core.streams import Stream
from casino.games.reels.grid.cells import (
    NO_CELLS,
    REEL_BITS,
    REELS_A_WORD,
    at_rows,
    either,
    rows_of,
    size_of,
)
from casino.games.reels.grid.paying import cells_of, pay_window, times
from casino.games.reels.grid.state import (
    EVERY_SYMBOL,
    Grid,
    GridReel,
    GridSymbol,
    WeightedValues,
    grid_of,
)
from casino.games.reels.spinning import END_OF_STOPS, PrizeWheel, play_bonus
from casino.games.reels.stated import MARK_COUNT, MOST_WINDOWS, MOST_WON, VideoRules
from casino.games.rounds import Rules, Spot, resolve


class DrawSource(Protocol):
    def next_stop(self, stops: int) -> int: ...

    def next_value(self, weighted: WeightedValues) -> int: ...


@record
class RandomDraws:
    stream: Stream = field(init=False)
    log: Log | None = None

    @inlined
    def next_stop(self, stops: int) -> int:
        return draw_logged(stops, self.stream, self.log)

    @inlined
    def next_value(self, weighted: WeightedValues) -> int:
        ticket, at = self.stream.below(weighted.total), 0
        for limit in weighted.limits:
            at += ticket >= limit
        if self.log is not None:
            self.log.append(-(weighted.values[at] * MARK_COUNT + weighted.mark))
        return weighted.values[at]


@record
class GridRules(Rules):
    base: Grid
    free: Grid
    source: RandomDraws
    max_win: int
    bought_spins: int  # 0 if they are not for sale


def grid_rules(rules: VideoRules, wheels: Sequence[list[PrizeWheel]]) -> GridRules:
    """Return the record that plays any video machine, given the wheels of each of its bonuses."""
    return GridRules(
        play=play_grid,
        base=grid_of(rules, rules.base, wheels),
        free=grid_of(rules, rules.modes[-1]),
        source=RandomDraws(),
        max_win=rules.max_win or UNLIMITED,
        bought_spins=rules.bought_spins,
    )


def play_grid(rules: GridRules, spots: Spot | None, stream: Stream, draws: Log | None) -> None:
    rules.source.stream, rules.source.log = stream, draws
    while spots:
        outcome = draws.rows() if draws else 0
        bought_spins = rules.bought_spins if spots.payoff.is_bought else 0
        resolve(spots, grid_wager(rules, bought_spins), outcome)
        if not rules.bought_spins:
            break
        spots = spots.next  # a spin and a purchase are played apart, so it is resolved anew


@portable
def grid_wager(rules: GridRules, bought_spins: int) -> int:
    """Play a paid spin, or so many free spins, and all that follows. Return the wager's result."""
    base, source, total, spins = rules.base, rules.source, 0, bought_spins
    if not bought_spins:
        total = spin(base, source)
        spins = base.spins[base.trigger_count]
    rules.free.feature_won = min(_free_spins(rules.free, spins, source), rules.max_win)
    if source.log is not None:
        source.log.append(END_OF_STOPS)
    for bonus in base.bonuses:
        bonus.last_count = bonus.spinning.started_by
        bonus.last_prize = play_bonus(bonus.spinning, source.stream, source.log)
        total += bonus.last_prize
    return min(total + rules.free.feature_won, rules.max_win)


@inlined
def _free_spins(grid: Grid, spins: int, source: DrawSource) -> int:
    total = 0
    if spins:
        grid.feature_multiplier = _value_of(grid.feature_multipliers, source)
        for reel in grid.reels:
            for row in range(grid.rows):
                reel.stuck_multipliers[row] = 0
    while spins:
        total = min(total + spin(grid, source), MOST_WON)
        spins += grid.spins[grid.trigger_count] - 1
    return total


@inlined
def _value_of(weighted: WeightedValues, source: DrawSource) -> int:
    return source.next_value(weighted) if len(weighted.values) > 1 else weighted.values[0]


@portable
def spin(grid: Grid, source: DrawSource) -> int:
    """Return what one spin pays, over all the windows of any cascade."""
    _stop_reels(grid, source)
    total = grid.trigger_count = 0
    for window in range(MOST_WINDOWS):
        if window:
            _drop(grid, source)
        if grid.crossed:
            _look_up_cells(grid)
        else:
            _sort_cells(grid)
        _count_triggers(grid)
        won = pay_window(grid)
        if won and len(grid.cascade):
            won = times(won, grid.cascade[min(window, len(grid.cascade) - 1)])
        if not window:
            grid.first_credits, grid.first_count = won, grid.trigger_count
            for bonus in grid.bonuses:
                bonus.first_count = bonus.spinning.started_by
        total = min(total + won, MOST_WON)
        grid.windows_played += 1
        if not (won and len(grid.cascade)):
            return total
    grid.is_endless = True
    return total


@inlined
def _stop_reels(grid: Grid, source: DrawSource) -> None:
    """Draw the stops, then the heights, and then the wilds' multipliers, as the log lists them.

    Where cells are looked up by stop, a reel fills in `shown` only if it has wilds to follow.
    """
    for reel in grid.reels:
        reel.stop = source.next_stop(reel.stops)
    for reel in grid.reels:
        reel.height = _value_of(grid.heights, source)
        reel.carries = reel.carried[reel.stop * grid.rows + reel.height - 1]
        if not grid.crossed:
            _show(reel)
    if grid.follows_wilds:
        for reel in grid.reels:
            if reel.carries == EVERY_SYMBOL or grid.has_sticky:
                if grid.crossed:
                    _show(reel)
                _land(reel, reel.height, source)


@inlined
def _show(reel: GridReel) -> None:
    shown, strip, stop = reel.shown, reel.strip, reel.stop
    for row in range(len(shown)):
        shown[row] = strip[stop + row]


@inlined
def _land(reel: GridReel, rows: int, source: DrawSource) -> None:
    """Give each wild its multiplier, in the top rows. One that has stuck hides what lands there."""
    for row in range(rows):
        symbol = reel.shown[row]
        if reel.stuck_multipliers[row]:
            reel.shown[row], reel.multipliers[row] = reel.stuck[row], reel.stuck_multipliers[row]
        elif symbol.is_wild:
            reel.multipliers[row] = _value_of(symbol.multipliers, source)
            if symbol.is_sticky:
                reel.stuck[row], reel.stuck_multipliers[row] = symbol, reel.multipliers[row]


@inlined
def _look_up_cells(grid: Grid) -> None:
    """Find the symbols whose runs are open, and give them and the watched ones their cells."""
    carried, count = EVERY_SYMBOL, 0
    for at in range(grid.crossed):
        carried &= grid.reels[at].carries
    for symbol in grid.paying:
        grid.open_symbols[count] = symbol
        count += symbol.carries & carried != 0
    grid.open_count = count
    for symbol in grid.watched:
        _look_up(grid, symbol)
    for at in range(count):
        _look_up(grid, grid.open_symbols[at])


@inlined
def _look_up(grid: Grid, symbol: GridSymbol) -> None:
    cells = NO_CELLS
    for at in range(len(grid.reels)):
        reel = grid.reels[at]
        rows = reel.symbol_rows[reel.stop * len(grid.symbols) + symbol.number]
        cells = either(cells, at_rows(at, rows & (1 << reel.height) - 1))
    symbol.low, symbol.high = cells


@inlined
def _sort_cells(grid: Grid) -> None:
    """Give each symbol its cells. Every row is visited, as a branch on the height is slower."""
    for symbol in grid.symbols:
        symbol.low = symbol.high = 0
    for at in range(len(grid.reels)):
        shown, bit = grid.reels[at].shown, 1 << at % REELS_A_WORD * REEL_BITS
        in_view = (bit << grid.reels[at].height) - 1
        if at < REELS_A_WORD:
            for row in range(grid.rows):
                shown[row].low |= bit << row & in_view
        else:
            for row in range(grid.rows):
                shown[row].high |= bit << row & in_view


@inlined
def _count_triggers(grid: Grid) -> None:
    if grid.trigger:
        grid.trigger_count = max(grid.trigger_count, size_of(cells_of(grid.trigger)))
    for bonus in grid.bonuses:
        if not bonus.spinning.started_by:
            bonus.spinning.started_by = bonus.spinning.starts[size_of(cells_of(bonus.symbol))]


@portable
def _drop(grid: Grid, source: DrawSource) -> None:
    """Take out the cells that have paid, let the rest fall, and bring in the stops above."""
    for at in range(len(grid.reels)):
        reel, going = grid.reels[at], rows_of((grid.going_low, grid.going_high), at)
        if not going:
            continue
        gaps = reel.height
        for row in range(reel.height - 1, -1, -1):
            reel.shown[gaps - 1], reel.multipliers[gaps - 1] = (
                reel.shown[row],
                reel.multipliers[row],
            )
            gaps -= ~going >> row & 1
        for row in range(gaps - 1, -1, -1):
            reel.stop = (reel.stop if reel.stop else reel.stops) - 1
            reel.shown[row] = reel.strip[reel.stop]
        if grid.follows_wilds:
            _land(reel, gaps, source)

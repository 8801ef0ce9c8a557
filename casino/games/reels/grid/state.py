"""A machine's reels and symbols as records, with the window that they show."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import or_

from casino.core.records import record
from casino.games.reels.grid.cells import REELS_A_WORD, Cells, at_rows, either
from casino.games.reels.modes import listed_count, spins_by_count
from casino.games.reels.spinning import PrizeWheel, SpinningBonus
from casino.games.reels.stated import (
    Combining,
    Direction,
    DrawMark,
    GameMode,
    Reading,
    VideoRules,
    Weights,
    Wild,
)

EVERY_SYMBOL = ~0  # as bits
SYMBOL_BITS = 62  # further symbols share these, which only leaves more runs open


@record
class WeightedValues:
    """Values of which one is drawn. A lone value takes no draw."""

    mark: int  # for the log
    values: list[int]
    weights: list[int]
    limits: list[int]  # the sum of the weights up to each value
    total: int


@record
class GridSymbol:
    number: int  # its position in `Grid.symbols`
    carries: int  # a bit of its own or, if it is wild, those of every symbol
    # Its cells in the window, as the two words of `Cells`
    low: int = 0
    high: int = 0
    # By the length of a run, or by a count
    pays: list[int]
    scatter_pays: list[int]
    is_multiplied: list[int]  # whether the feature's multiplier applies
    scatter_is_multiplied: list[int]
    least: int  # count that pays or, for runs, how many of the first reels each must cross
    is_wild: bool
    takes_wilds: bool  # all but the later kinds of wild do
    multipliers: WeightedValues
    expands: bool
    is_sticky: bool


@record
class GridReel:
    strip: list[GridSymbol]  # with its first stops again at its end
    stops: int
    carried: list[int]  # by stop and height less one: the `carries` of all the cells in view
    symbol_rows: list[int]  # by stop and symbol: a bit for each row that has it, at the full height
    stop: int = 0  # that came in last
    height: int
    carries: int = 0  # from `carried`, for the first window
    # By row
    shown: list[GridSymbol]
    multipliers: list[int]  # of its wilds
    stuck: list[GridSymbol]
    stuck_multipliers: list[int]  # 0 where nothing has stuck


@record
class GridBonus:
    symbol: GridSymbol
    spinning: SpinningBonus  # whose `starts` go by the symbol's count
    # Of the latest wager: the count that started it in the first window, or in any, and its prize
    first_count: int = 0
    last_count: int = 0
    last_prize: int = 0


@record
class LineCells:
    low: int
    high: int


@record
class BestRun:
    rank: int = 0  # with `second_rank` and `length`, of two runs the higher is paid
    second_rank: int = 0
    length: int = 0
    start: int = 0
    paid: int = 0
    low: int = 0  # its cells, and any others of its symbol and line
    high: int = 0


@record
class Grid:
    """The reels of the base game, or of the free spins."""

    reels: list[GridReel]
    rows: int
    heights: WeightedValues
    symbols: list[GridSymbol]
    paying: list[GridSymbol]
    # How many of the first reels any win must cross. If any, the window never changes, and cells
    # are looked up by stop: only those of the `watched` symbols and the open ones.
    crossed: int
    watched: list[GridSymbol]
    open_symbols: list[GridSymbol]  # the first `open_count` are those that may pay in the window
    open_count: int
    row_counts: list[int]  # by a set of rows
    wilds: list[GridSymbol]
    scatters: list[GridSymbol]
    full_screens: list[GridSymbol]
    screen_multiplier: int
    trigger: GridSymbol | None
    spins: list[int]  # that are won, by the count of the trigger
    bonuses: list[GridBonus]
    reading: Reading
    lines: list[LineCells]
    direction: Direction
    combining: Combining
    levels: list[int]  # each multiplier that a cell can have, from 1 up
    follows_wilds: bool  # whether any has a multiplier, or sticks
    has_sticky: bool
    cascade: list[int]  # the multipliers of its windows. Without a cascade there are none
    feature_multipliers: WeightedValues
    feature_multiplier: int = 1
    left: BestRun
    right: BestRun
    # The cells that have paid in the window
    going_low: int = 0
    going_high: int = 0
    windows_played: int = 0  # in all
    is_endless: bool = False  # whether some cascade was cut off
    feature_won: int = 0  # by the latest wager's free spins
    # Of the latest spin
    trigger_count: int = 0
    first_credits: int = 0
    first_count: int = 0


def work_a_window(rules: VideoRules) -> int:
    """Return about how long a window takes when compiled, in units of 4 ns."""
    starts = 1 if rules.direction == Direction.LEFT else 4 * rules.reels
    readings = len(rules.base.pays) * (len(rules.lines) // 2 + 3) * starts
    return 20 + rules.rows * rules.reels + readings


def grid_of(rules: VideoRules, mode: GameMode, wheels: Sequence[list[PrizeWheel]] = ()) -> Grid:
    """Return the records of one mode. Its bonuses can start without wheels, but not pay."""
    names = sorted(
        set(mode.pays).union(mode.scatters, (w.symbol for w in mode.wilds), *mode.strips)
    )
    named = {name: _symbol(rules, mode, name, number) for number, name in enumerate(names)}
    wilds = [named[wild.symbol] for wild in mode.wilds]
    levels = sorted({1}.union(*(wild.multipliers.values for wild in wilds)))
    counts = range(rules.rows * rules.reels + 1)
    paying, has_sticky = [named[name] for name in mode.pays], any(w.sticky for w in mode.wilds)
    is_looked_up = rules.reading == Reading.RUNS and not (rules.cascade or has_sticky)
    watched = {mode.trigger, *mode.scatters, *rules.full_screen}
    watched.update(each.symbol for each in mode.bonuses)
    return Grid(
        reels=[_reel([named[n] for n in strip], rules.rows, len(names)) for strip in mode.strips],
        rows=rules.rows,
        heights=_weighted(DrawMark.HEIGHT, rules.rows, rules.heights),
        symbols=list(named.values()),
        paying=paying,
        crossed=min((symbol.least for symbol in paying), default=0) if is_looked_up else 0,
        watched=[symbol for name, symbol in named.items() if name in watched or symbol.is_wild],
        open_symbols=paying.copy(),
        open_count=len(paying),
        row_counts=[rows.bit_count() for rows in range(2**rules.rows)],
        wilds=wilds,
        scatters=[named[name] for name in mode.scatters],
        full_screens=[named[name] for name in rules.full_screen if name in named],
        screen_multiplier=rules.full_screen_multiplier,
        trigger=named.get(mode.trigger),
        spins=spins_by_count(mode, counts[-1]),
        bonuses=[
            GridBonus(
                symbol=named[bonus.symbol],
                spinning=SpinningBonus(
                    starts=[count if count >= bonus.fewest else 0 for count in counts],
                    most=bonus.most,
                    wheels=wheels[at] if wheels else [],
                ),
            )
            for at, bonus in enumerate(mode.bonuses)
        ],
        reading=rules.reading,
        lines=[LineCells(low=low, high=high) for low, high in map(_cells_of, rules.lines)],
        direction=rules.direction,
        combining=rules.combining,
        levels=levels,
        follows_wilds=len(levels) > 1 or has_sticky,
        has_sticky=has_sticky,
        cascade=list(rules.cascade_multipliers or [1]) if rules.cascade else [],
        feature_multipliers=_weighted(DrawMark.FEATURE, mode.multiplier, mode.multipliers),
        left=BestRun(),
        right=BestRun(),
    )


def _symbol(rules: VideoRules, mode: GameMode, name: str, number: int) -> GridSymbol:
    wild = next((wild for wild in mode.wilds if wild.symbol == name), Wild(name, 1, False))
    pays, scatter_pays = mode.pays.get(name, {}), mode.scatters.get(name, {})
    counts = range(rules.rows * rules.reels + 1)
    # A run pays only at a listed length, but a count pays as the next lower one that is listed.
    paid_as = [n if rules.reading == Reading.RUNS else listed_count(pays, n) for n in counts]
    scatters_as = [listed_count(scatter_pays, n) for n in counts]
    least = min(pays, default=0)
    if rules.reading == Reading.RUNS:
        least = min(least, REELS_A_WORD) if rules.direction == Direction.LEFT else 0
    return GridSymbol(
        number=number,
        carries=EVERY_SYMBOL if wild in mode.wilds else 1 << number % SYMBOL_BITS,
        pays=[pays.get(n, 0) for n in paid_as],
        scatter_pays=[scatter_pays.get(n, 0) for n in scatters_as],
        is_multiplied=[(name, n) not in mode.not_multiplied for n in paid_as],
        scatter_is_multiplied=[(name, n) not in mode.not_multiplied for n in scatters_as],
        least=least,
        is_wild=wild in mode.wilds,
        takes_wilds=wild not in mode.wilds[1:],
        multipliers=_weighted(DrawMark.WILD, wild.multiplier, wild.multipliers),
        expands=wild.expands,
        is_sticky=wild.sticky,
    )


def _reel(strip: list[GridSymbol], rows: int, symbols: int) -> GridReel:
    wrapped = [strip[stop % len(strip)] for stop in range(len(strip) + rows)]
    carried, symbol_rows = list[int](), [0] * (len(strip) * symbols)
    for stop in range(len(strip)):
        view = wrapped[stop : stop + rows]
        carried += accumulate((symbol.carries for symbol in view), or_)
        for row, symbol in enumerate(view):
            symbol_rows[stop * symbols + symbol.number] |= 1 << row
    return GridReel(
        strip=wrapped,
        carried=carried,
        symbol_rows=symbol_rows,
        stops=len(strip),
        height=rows,
        shown=[strip[0]] * rows,
        multipliers=[1] * rows,
        stuck=[strip[0]] * rows,
        stuck_multipliers=[0] * rows,
    )


def _weighted(mark: DrawMark, fixed: int, drawn: Weights) -> WeightedValues:
    values, weights = map(list, zip(*drawn or [(fixed, 1)], strict=True))
    limits = list(accumulate(weights))
    return WeightedValues(
        mark=int(mark), values=values, weights=weights, limits=limits, total=limits[-1]
    )


def _cells_of(line: Sequence[int]) -> Cells:
    return reduce(either, (at_rows(reel, 1 << row) for reel, row in enumerate(line)))

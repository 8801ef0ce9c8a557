"""What the referee knows of a video machine's rules, and of the window before it."""

from __future__ import annotations

from dataclasses import field
from typing import Protocol

from casino.core.records import record
from casino.games.reels.stated import Combining, Direction, Reading

EVERY_BIT = ~0


@record
class ValueDrawing:
    """Heights or multipliers, of which one is drawn if there are several."""

    mark: int
    values: list[int]
    weights: list[int]
    total: int


class Stops(Protocol):
    def below(self, bound: int) -> int: ...

    def position_in(self, drawing: ValueDrawing) -> int: ...


@record
class Symbol:
    """A wild that has drawn its multiplier shows as one of its `faces`, whose `kind` it is."""

    kind: Symbol = field(init=False)
    number: int = 0  # its position in `Screen.symbols`
    faces: list[Symbol] = field(default_factory=list)  # by position in `multipliers`
    multipliers: ValueDrawing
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
class WindowBoard:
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
    heights: ValueDrawing
    multipliers: ValueDrawing
    multiplier: int = 1  # of the free spins under way
    board: WindowBoard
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

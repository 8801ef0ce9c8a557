"""A machine as its file states it. The referee and the fast methods both start from this."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple, Self

Strips = Sequence[Sequence[str]]
Pays = Mapping[str, Mapping[int, int]]  # by symbol and the length of its run
BUY = "buy"  # the name of the bet
# Each value that may be drawn, from the least up, with its weight. A fixed value has none.
Weights = tuple[tuple[int, int], ...]
MOST_WINDOWS = 1000  # in one spin's cascade
MOST_WON = 2**56  # a larger win counts as this. Only a machine with a lower `max_win` can reach it
MARKS = "/x*"  # by `DrawMark`
MARK_COUNT = len(MARKS)


class DrawMark(IntEnum):
    """What a logged draw is, other than a stop. It is kept as `-(value * MARK_COUNT + mark)`."""

    HEIGHT, WILD, FEATURE = range(3)


class Reading(IntEnum):
    """What pays: a run on a line or over ways, a symbol's count in the window, or a cluster."""

    RUNS, ANYWHERE, CLUSTERS = range(3)


class Direction(IntEnum):
    LEFT, BOTH, ANY = range(3)


class Combining(IntEnum):
    """How the multipliers of several wilds in one run combine."""

    HIGHEST, PRODUCT, SUM = range(3)


class Pattern(NamedTuple):
    name: str
    match: tuple[frozenset[str] | None, ...]  # None stands for `any`
    pays: tuple[int, ...]  # by the number of coins


class Bonus(NamedTuple):
    """A bonus's game, as the prizes that it gives. Each is in the machine's parts of a credit."""

    symbol: str
    # For each count of the symbol that starts it and may show: the weight of each prize.
    prizes: Mapping[int, Mapping[int, int]]

    @property
    def fewest(self) -> int:
        return min(self.prizes)

    @property
    def most(self) -> int:
        return max(self.prizes)

    @property
    def top(self) -> int:
        return max(map(max, self.prizes.values()))


@dataclass(frozen=True)
class OneLineRules:
    strips: Strips
    patterns: Sequence[Pattern]
    parts: int  # of a credit, in which pays are counted so that they are whole
    bonuses: Sequence[Bonus] = ()  # whose prizes are for each coin

    @property
    def cost(self) -> int:
        """Return the cost of a spin with one coin."""
        return self.parts


class Wild(NamedTuple):
    symbol: str
    multiplier: int  # the highest, if it is drawn
    expands: bool
    multipliers: Weights = ()
    sticky: bool = False


@dataclass(frozen=True)
class GameMode:
    """The rules of the base game, or those of its free spins."""

    strips: Strips
    pays: Pays = field(default_factory=dict)
    wilds: Sequence[Wild] = ()
    scatters: Pays = field(default_factory=dict)  # by symbol and its count in the window
    trigger: str = ""  # the scatter that wins free spins
    multiplier: int = 1  # the highest, if it is drawn
    multipliers: Weights = ()
    not_multiplied: frozenset[tuple[str, int]] = frozenset()  # symbols and lengths
    # By the count of the trigger. Modes that differ only in this pay alike, and are counted once.
    spins: Mapping[int, int] = field(default_factory=dict, compare=False)
    bonuses: Sequence[Bonus] = ()  # which only a paid spin starts


@dataclass(frozen=True)
class VideoRules:
    """Every amount is in `parts` of a credit, so that decimal pays are whole."""

    rows: int  # the most, if a reel's height is drawn
    lines: Sequence[Sequence[int]]  # rows, from 0. There may be none, as with ways
    parts: int
    cost: int
    base: GameMode
    free: GameMode | None
    direction: Direction
    combining: Combining
    full_screen: Sequence[str]
    full_screen_multiplier: int
    cascade: bool
    max_win: int | None
    buy: int | None = None  # the price of the free spins
    reading: Reading = Reading.RUNS
    heights: Weights = ()
    cascade_multipliers: Sequence[int] = ()  # by window; the last serves all later ones

    @property
    def bonuses(self) -> Sequence[Bonus]:
        return self.base.bonuses

    @property
    def bought_spins(self) -> int:
        """Return the free spins that `buy` starts, or 0 if they are not for sale."""
        return self.base.spins[min(self.base.spins)] if self.buy else 0

    @property
    def reels(self) -> int:
        return len(self.base.strips)

    @property
    def modes(self) -> tuple[GameMode, ...]:
        return (self.base, self.free) if self.free else (self.base,)

    @property
    def strips(self) -> Strips:
        return self.base.strips

    def with_strips(self, strips: Strips) -> Self:
        """Return the rules with other strips, for free spins too unless those have their own."""
        free = self.free
        if free and free.strips is self.base.strips:
            free = replace(free, strips=strips)
        return replace(self, base=replace(self.base, strips=strips), free=free)

    @property
    def identity(self) -> str:
        """Return a text that only the same rules have, in any process."""
        return json.dumps(asdict(self), default=sorted)


def mean_of(weights: Weights) -> Fraction:
    return Fraction(sum(value * n for value, n in weights), sum(n for _, n in weights))

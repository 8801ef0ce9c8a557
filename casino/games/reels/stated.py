"""A machine as its file states it. The referee and the fast methods both start from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

Strips = Sequence[Sequence[str]]
Pays = Mapping[str, Mapping[int, int]]  # by symbol and the length of its run
BUY = "buy"  # the name of the bet
MOST_WINDOWS = 1000  # in one spin's cascade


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
    multiplier: int
    expands: bool


@dataclass(frozen=True)
class GameMode:
    """The rules of the base game, or those of its free spins."""

    strips: Strips
    pays: Pays = field(default_factory=dict)
    wilds: Sequence[Wild] = ()
    scatters: Pays = field(default_factory=dict)  # by symbol and its count in the window
    trigger: str = ""  # the scatter that wins free spins
    multiplier: int = 1
    not_multiplied: frozenset[tuple[str, int]] = frozenset()  # symbols and lengths
    # By the count of the trigger. Modes that differ only in this pay alike, and are counted once.
    spins: Mapping[int, int] = field(default_factory=dict, compare=False)
    bonuses: Sequence[Bonus] = ()  # which only a paid spin starts


@dataclass(frozen=True)
class VideoRules:
    """Every amount is in `parts` of a credit, so that decimal pays are whole."""

    rows: int
    lines: Sequence[Sequence[int]]  # rows, from 0. A ways machine has none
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

    @property
    def bonuses(self) -> Sequence[Bonus]:
        return self.base.bonuses

    @property
    def reels(self) -> int:
        return len(self.base.strips)

    @property
    def modes(self) -> tuple[GameMode, ...]:
        return (self.base, self.free) if self.free else (self.base,)

"""A checked scenario. Money is in cents, and time in milliseconds from the floor's opening."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.core.streams import StreamKey, stream_key
from casino.floor.state import Shift, Traits
from casino.floor.strategies import Strategy
from casino.games.playable import Bet, Playable


@dataclass(frozen=True)
class Pit:
    """The like tables of one entry under `tables`. They share one queue."""

    name: str
    game: Playable
    count: int
    seats: int
    paces: Mapping[int, int]  # from this many seats taken: the time of a round
    min_bet: int
    max_bet: int  # never above `max_total`
    max_total: int
    shifts: tuple[Shift, ...]
    cost_per_hour: int

    @property
    def labels(self) -> list[str]:
        if self.count == 1:
            return [self.name]
        return [f"{self.name}-{number}" for number in range(1, self.count + 1)]


NO_LIMIT = RandomValue.fixed(UNLIMITED)


class Entry(NamedTuple):
    """One bet of a layout. Its amount is in cents, or is a multiple of the round's stake."""

    bets: tuple[Bet, ...]  # just one, except that odds have one for each point
    cents: int = 0  # UNLIMITED for the most odds allowed
    multiple: Fraction = Fraction()
    most: int = 1

    @property
    def name(self) -> str:
        return self.bets[0].logged_name

    @property
    def line(self) -> str:
        """The bet that these odds back, or nothing."""
        return backs[0] if (backs := self.bets[0].backs) else ""


Entries = tuple[Entry, ...]


def place_names(entries: Entries) -> list[str]:
    """The bet on each place of a layout. Odds have as many places as their line bet."""
    counts = {entry.name: entry.most for entry in entries}
    return [entry.name for entry in entries for _ in range(counts[entry.line or entry.name])]


class Choice(NamedTuple):
    """A pit where a group plays, how much they like it, and each bet's share of their wagers."""

    pit: Pit
    weight: Fraction
    bets: tuple[tuple[Bet, Fraction], ...]
    layout: Entries = ()

    @property
    def layouts(self) -> tuple[Entries, ...]:
        """What they pick among. At a game with state, each of their `bets` is a layout of one."""
        if self.layout or not self.pit.game.has_state:
            return (self.layout,) if self.layout else ()
        return tuple((Entry((bet,), multiple=Fraction(1)),) for bet, _ in self.bets)

    @property
    def edge(self) -> Fraction:
        return sum((bet.edge * chance for bet, chance in self.bets), Fraction())


class Rate(NamedTuple):
    """Arrivals a millisecond, from a time after opening until the next rate. It repeats daily."""

    from_ms: int
    per_ms: Fraction


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    arrivals: tuple[Rate, ...]
    choices: tuple[Choice, ...]
    traits: Traits
    strategy: Strategy
    share: RandomValue  # in parts of `whole`
    whole: int
    ramp: tuple[int, ...]  # `Staking.ramp`
    rounds: int


@dataclass(frozen=True)
class House:
    bankroll: int
    cashiers: int
    service: RandomValue | None
    tax: Fraction


@dataclass(frozen=True)
class Case:
    """One combination of the swept values; without a sweep, the whole scenario."""

    number: int
    settings: Mapping[str, Any]
    seed: str
    opens_clock_ms: int
    duration_ms: int
    house: House
    pits: tuple[Pit, ...]
    groups: tuple[Group, ...]
    definition: Mapping[str, Any]  # needs no other file and no code

    def key(self, name: str, purpose: str) -> StreamKey:
        return stream_key(self.seed, name, purpose)

    @cached_property
    def tables(self) -> dict[str, Pit]:
        """Every single table, in the order that numbers them."""
        return {label: pit for pit in self.pits for label in pit.labels}

    @cached_property
    def games(self) -> dict[str, Playable]:
        return {pit.game.name: pit.game for pit in self.pits}

    @cached_property
    def bets(self) -> dict[tuple[str, str], Bet]:
        """Every bet that someone may place, by game and name."""
        return {
            (choice.pit.game.name, bet.name): bet
            for group in self.groups
            for choice in group.choices
            for bet, _ in choice.bets
        }

    @cached_property
    def most_places(self) -> int:
        """The most bets that any one player has on a layout at once."""
        choices = (choice for group in self.groups for choice in group.choices)
        layouts = (each for choice in choices for each in choice.layouts)
        return max((len(place_names(each)) for each in layouts), default=0)

    @cached_property
    def breakage(self) -> dict[tuple[str, str], list[int]]:
        return {key: self.games[key[0]].breakage(bet) for key, bet in self.bets.items()}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "breakage": self.breakage}  # or each shard would count the reels

    @property
    def title(self) -> str:
        return f"Case {self.number}: {self.label}" if self.settings else ""

    @property
    def label(self) -> str:
        paths = [path.split(".") for path in self.settings]
        ends = [path[-1] for path in paths]
        names = [p[-1] if ends.count(p[-1]) == 1 else ".".join(p[-2:]) for p in paths]
        pairs = zip(names, self.settings.values(), strict=True)
        return ", ".join(f"{name} = {_flow(value)}" for name, value in pairs)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else "[" + ", ".join(map(_flow, value)) + "]"


@dataclass(frozen=True)
class Scenario:
    name: str
    seed: int
    replications: int
    paired: bool
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()

"""A checked scenario. Money is in cents, and time in milliseconds from the floor's opening."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.core.streams import StreamKey, stream_key
from casino.floor.programme import Shift
from casino.floor.state import Policy, Traits
from casino.floor.strategies import FLAT
from casino.games.family import BY_EDGE, BY_RESULT, BY_ROUNDING, Bet, LuckRemoval, Playable
from casino.games.rounds import PlayerState
from casino.scenario.case_labels import case_label, flow
from casino.scenario.code import Code
from casino.scenario.code_copies import for_worker
from casino.scenario.schedules import DailyHours, Opening, Schedule


@dataclass(frozen=True)
class Progressive:
    """An entry under `jackpots`."""

    name: str
    seed: int
    contribution: Fraction
    chance: Fraction | None  # None where the game's top award wins it
    meter: int  # what it shows as the period begins

    @property
    def logged_name(self) -> str:
        return f"jackpot:{self.name}"

    def chance_on(self, game: Playable, bet: Bet) -> Fraction:
        return self.chance or game.returns(bet).top[1]


class PitWeek(NamedTuple):
    """A pit's schedules in full, with the times that the period itself never reaches."""

    counts: Schedule[int]
    min_bets: Schedule[int]
    max_bets: Schedule[int]
    hours: DailyHours


@dataclass(frozen=True)
class Pit:
    """The like tables of one entry under `tables`. They share one queue."""

    name: str
    game: Playable
    counts: Schedule[int]
    seats: int
    paces: Mapping[int, int]  # from this many seats taken: the time of a round
    min_bets: Schedule[int]
    max_bets: Schedule[int]  # never above `max_total`
    max_total: int
    shifts: tuple[Shift, ...]
    cost_per_hour: int
    week: PitWeek
    jackpot: Progressive | None = None
    spare: int = 0  # further tables, which only users' processes can open

    @property
    def all_tables(self) -> int:
        return self.most_tables + self.spare

    @cached_property
    def most_tables(self) -> int:
        return max(self.counts.values)

    @cached_property
    def min_bet(self) -> int:
        """Return the lowest that the minimum ever is."""
        return min(self.min_bets.values)

    @cached_property
    def max_bet(self) -> int:
        """Return the highest that the maximum ever is."""
        return max(self.max_bets.values)

    @property
    def is_open_ended(self) -> bool:
        return bool(self.shifts) and self.shifts[-1].closes_ms == UNLIMITED

    @property
    def has_schedule(self) -> bool:
        return not (self.counts.is_steady and self.min_bets.is_steady and self.max_bets.is_steady)

    @property
    def labels(self) -> list[str]:
        labels = [f"{self.name}-{number}" for number in range(1, self.all_tables + 1)]
        return [self.name, *labels[1:]] if labels and self.counts.at(0) <= 1 else labels

    def closes_before(self, end_ms: int) -> bool:
        """Return whether the pit is left with no open table before this time, after having one."""
        spans = list(self.open_spans())
        starts = {start for start, _, _ in spans}
        return any(end < end_ms and end not in starts for _, end, _ in spans)

    def open_spans(self) -> Iterator[tuple[int, int, int]]:
        """Yield the start, end and number of tables of each stretch in which some are open."""
        if self.counts.is_steady:
            yield from ((*shift, self.most_tables) for shift in self.shifts if self.most_tables)
            return
        for start, end, count in self.counts.spans(self.shifts[-1].closes_ms):
            at = bisect_right(self.shifts, start, key=lambda shift: shift.closes_ms)
            for opens, closes in self.shifts[at : at + 8]:  # a week's, at most
                if count and opens < end:
                    yield max(start, opens), min(end, closes), count


NO_LIMIT = RandomValue.fixed(UNLIMITED)


class Entry(NamedTuple):
    """One bet of a layout. Its amount is in cents, or is a multiple of the round's stake."""

    bets: tuple[Bet, ...]  # just one, except that odds have one for each point
    cents: int = 0  # UNLIMITED for the most odds allowed
    multiple: Fraction = Fraction()
    most: int = 1
    names_stake: bool = False  # whether the multiple is spelt out, as in `2x stake`

    @property
    def name(self) -> str:
        return self.bets[0].logged_name

    @property
    def line(self) -> str:
        """Return the name of the bet that these odds back, or "" if they are not odds."""
        return backs[0] if (backs := self.bets[0].backs) else ""


Entries = tuple[Entry, ...]


def place_names(entries: Entries) -> list[str]:
    """Return the bet on each place of a layout. Odds have as many places as their line bet."""
    counts = {entry.name: entry.most for entry in entries}
    return [entry.name for entry in entries for _ in range(counts[entry.line or entry.name])]


class Choice(NamedTuple):
    """A pit where a group plays, how much they like it, and each bet's share of their wagers."""

    pit: Pit
    weight: Fraction  # under `table`
    onward: Fraction  # under `then`
    policy: Policy
    bets: tuple[tuple[Bet, Fraction], ...]
    layout: Entries = ()

    @property
    def layouts(self) -> tuple[Entries, ...]:
        """Return the layouts that they pick among. At a game with state, each of `bets` is one."""
        if self.layout:
            return (self.layout,)
        if not self.pit.game.has_state:
            return ()
        return tuple((Entry((bet,), multiple=Fraction(1)),) for bet, _ in self.bets)

    @property
    def only_stake(self) -> int | None:
        """Return the one stake that they ever make here, if any. None is cut below the minimum."""
        pit, policy = self.pit, self.policy
        is_least = policy.strategy == FLAT and policy.base.span[1] <= pit.min_bet
        is_fixed = is_least or pit.min_bet == pit.max_bet
        return pit.min_bet if is_fixed and pit.min_bets.is_steady else None

    @property
    def why_dependent(self) -> str:
        """Return why their rounds are not independent draws from a pay table, or ""."""
        return self.pit.game.why_dependent([bet for bet, _ in self.bets])

    @property
    def has_no_limit(self) -> bool:
        """Return whether neither rounds nor time limit a sitting."""
        return (self.policy.rounds, self.policy.stay) == (UNLIMITED, NO_LIMIT)

    @property
    def edge(self) -> Fraction:
        return sum((bet.edge * chance for bet, chance in self.bets), Fraction())


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    arrivals: Schedule[Fraction] | None  # a millisecond
    choices: tuple[Choice, ...]
    leaves: Fraction  # the weight of `leave` under `then`
    traits: Traits
    comps: Fraction
    loss_rebate: Fraction
    behaviour: Code | None = None
    weighs_seats: bool = False  # a newcomer multiplies each pit's weight by its open seats

    def pull(self, choice: Choice) -> Fraction:
        """Return a newcomer's weight for the pit, when all of its tables are open."""
        if self.weighs_seats:
            return choice.weight * choice.pit.most_tables * choice.pit.seats
        return choice.weight

    @property
    def moves(self) -> bool:
        return self.wanders or any(choice.onward for choice in self.choices)

    @property
    def wanders(self) -> bool:
        """Return whether their behaviour may take them to any of their pits."""
        has_more = not all(choice.weight or choice.onward for choice in self.choices)
        return bool(self.behaviour and (self.behaviour.may_move or has_more))

    def possible_bets(self, choice: Choice) -> list[Bet]:
        """Return the group's bets, after all of the game's if a behaviour may place those too."""
        own = [bet for bet, _ in choice.bets]
        return [*choice.pit.game.bets, *own] if self.behaviour else own

    @property
    def has_goal(self) -> bool:
        return self.traits.goal != NO_LIMIT or self.traits.win_goal.amount != NO_LIMIT

    @property
    def rounds(self) -> int:
        """Return the most rounds of a visit, apart from those that play out its last bets."""
        return UNLIMITED if self.moves else max(each.policy.rounds for each in self.choices)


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
    opening: Opening
    house: House
    jackpots: tuple[Progressive, ...]
    pits: tuple[Pit, ...]
    groups: tuple[Group, ...]
    definition: Mapping[str, Any]  # it needs no other file, and no code until it is played
    processes: tuple[Code, ...] = ()
    warm_up_ms: int = 0
    notes_searches: bool = False  # for `casino staff`: the engines also give each search for a seat

    @property
    def duration_ms(self) -> int:
        return self.opening.duration_ms

    @property
    def played_ms(self) -> int:
        return self.warm_up_ms + self.duration_ms

    @property
    def codes(self) -> list[Code]:
        """Return the user's functions that the case runs."""
        return [*(group.behaviour for group in self.groups if group.behaviour), *self.processes]

    @property
    def has_arrivals(self) -> bool:
        """Return whether anyone may come in after the opening."""
        may_admit = self.processes and self.duration_ms != UNLIMITED
        return bool(may_admit or any(group.arrivals for group in self.groups))

    def with_codes(self, codes: list[Code]) -> Case:
        """Return the same case with these functions in place of its `codes`."""
        rest = iter(codes)
        groups = tuple(
            replace(group, behaviour=next(rest)) if group.behaviour else group
            for group in self.groups
        )
        return replace(self, groups=groups, processes=tuple(rest))

    def with_counts(self, counts: Mapping[str, Schedule[int]]) -> Case:
        """Return the same case with these counts at the pits that are named."""
        pits = {pit.name: pit for pit in self.pits}
        for name, schedule in counts.items():
            week = pits[name].week._replace(counts=schedule)
            pits[name] = replace(
                pits[name], counts=schedule.simplified(self.duration_ms), week=week
            )
        groups = (
            replace(group, choices=tuple(c._replace(pit=pits[c.pit.name]) for c in group.choices))
            for group in self.groups
        )
        return replace(self, pits=tuple(pits.values()), groups=tuple(groups))

    def key(self, name: str, purpose: str) -> StreamKey:
        return stream_key(self.seed, name, purpose)

    @cached_property
    def tables(self) -> dict[str, Pit]:
        """Return every single table's pit, in the order that numbers the tables."""
        return {label: pit for pit in self.pits for label in pit.labels}

    @cached_property
    def games(self) -> dict[str, Playable]:
        return {pit.game.name: pit.game for pit in self.pits}

    @cached_property
    def bets(self) -> dict[tuple[str, str], Bet]:
        """Return every bet that someone may place, by game and name."""
        return {
            (choice.pit.game.name, bet.name): bet
            for group in self.groups
            for choice in group.choices
            for bet in group.possible_bets(choice)
        }

    def bets_at(self, pit: Pit) -> list[Bet]:
        return [
            bet
            for group in self.groups
            for choice in group.choices
            if choice.pit.name == pit.name
            for bet in group.possible_bets(choice)
        ]

    @cached_property
    def onward_pits(self) -> set[str]:
        """Return the pits to which some group's `then` leads, or its behaviour may."""
        return {c.pit.name for g in self.groups for c in g.choices if c.onward or g.wanders}

    @cached_property
    def player_states(self) -> list[type[PlayerState]]:
        """Return the classes of record that the floor's games keep for each player."""
        return list(dict.fromkeys(pit.game.player_state for pit in self.pits))

    @cached_property
    def most_places(self) -> int:
        """Return the most bets that any one player has on a layout at once."""
        choices = (choice for group in self.groups for choice in group.choices)
        layouts = (each for choice in choices for each in choice.layouts)
        return max((len(place_names(each)) for each in layouts), default=0)

    @cached_property
    def breakage(self) -> dict[tuple[str, str], list[int]]:
        return {
            (game, name): self.games[game].breakage(bet) if self._may_round(game, bet) else [0]
            for (game, name), bet in self.bets.items()
        }

    def luck_removal(self, game: str, name: str) -> LuckRemoval:
        """Return how the expected win is found for this entry of `bets`."""
        if not self.games[game].has_exact_edges:
            return BY_RESULT
        bet = self.bets[game, name]
        knows_rounding = len(self.breakage[game, name]) == bet.denominator
        return BY_EDGE if knows_rounding or not self._may_round(game, bet) else BY_ROUNDING

    def _may_round(self, game: str, bet: Bet) -> bool:
        """Return whether a payout can be rounded. A large machine is slow to say by how much."""
        if self.codes or not self.games[game].style.machine:
            return True
        choices = (c for group in self.groups for c in group.choices if c.pit.game.name == game)
        return not all(
            each.only_stake and each.only_stake % bet.denominator == 0 for each in choices
        )

    def __getstate__(self) -> object:
        state = {**self.__dict__, "breakage": self.breakage}  # or each shard would count the reels
        return for_worker(state, self.codes) if self.codes else state

    @property
    def title(self) -> str:
        return f"Case {self.number}: {self.label}" if self.settings else ""

    @property
    def label(self) -> str:
        """Return what the sweep varied, in words."""
        machines = {pit.name for pit in self.pits if pit.game.style.machine}
        return case_label(self.settings, self.definition, machines)

    @property
    def settings_text(self) -> str:
        """Return what the sweep varied, in the fixed form that frames and exports give it."""
        paths = [path.split(".") for path in self.settings]
        ends = [path[-1] for path in paths]
        names = [p[-1] if ends.count(p[-1]) == 1 else ".".join(p[-2:]) for p in paths]
        pairs = zip(names, self.settings.values(), strict=True)
        return ", ".join(f"{name} = {flow(value)}" for name, value in pairs)


@dataclass(frozen=True)
class Scenario:
    name: str
    seed: int
    replications: int
    paired: bool
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()

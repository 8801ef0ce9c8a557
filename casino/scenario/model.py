"""A checked scenario. Money is in cents, and time in milliseconds from the floor's opening."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, NotRequired, TypedDict

from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.core.streams import StreamKey, stream_key
from casino.games.family import BY_EDGE, BY_RESULT, BY_ROUNDING, Bet, LuckRemoval, Playable
from casino.games.rounds import PlayerState
from casino.scenario.case_labels import case_label, equations
from casino.scenario.code import Code
from casino.scenario.code_copies import for_worker
from casino.scenario.group_model import Group, place_names
from casino.scenario.pit_model import Pit, Progressive
from casino.scenario.schedules import Opening, Schedule


@dataclass(frozen=True)
class House:
    bankroll: int
    cashiers: int
    service: RandomValue | None
    tax: Fraction


class Fitted(NamedTuple):
    """The days of the records to which a scenario was fitted, with both ends included."""

    first_day: date
    last_day: date


class CaseIdentity(TypedDict):
    """What tells a case from the others, in a manifest and in the JSON of any command."""

    case: int
    name: NotRequired[str]
    settings: dict[str, Any]
    assumed: NotRequired[dict[str, Any]]


@dataclass(frozen=True)
class Case:
    """One named case or combination of swept values, under one combination of the assumptions."""

    number: int
    settings: Mapping[str, Any]  # by path: what the sweep, or its entry under `cases`, sets
    seed: str
    opening: Opening
    house: House
    jackpots: tuple[Progressive, ...]
    pits: tuple[Pit, ...]
    groups: tuple[Group, ...]
    definition: Mapping[str, Any]  # it needs no other file, and no code until it is played
    processes: tuple[Code, ...] = ()
    game_codes: tuple[Code, ...] = ()  # the rules of games that are too large to count
    warm_up_ms: int = 0
    fitted: Fitted | None = None  # it changes no play
    name: str | None = None  # under `cases`
    assumed: tuple[tuple[str, Any], ...] = ()  # each path of `assumptions`, and its value here
    notes_searches: bool = False  # for `casino staff`: the engines also give each search for a seat
    notes_sittings: bool = False  # for `fitting/`: they also give each sitting, as it ends

    @property
    def duration_ms(self) -> int:
        return self.opening.duration_ms

    @property
    def played_ms(self) -> int:
        return self.warm_up_ms + self.duration_ms

    @property
    def codes(self) -> list[Code]:
        """Return the user's functions that the case runs."""
        behaviours = (group.behaviour for group in self.groups if group.behaviour)
        return [*behaviours, *self.processes, *self.game_codes]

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
        processes = tuple(next(rest) for _ in self.processes)
        return replace(self, groups=groups, processes=processes, game_codes=tuple(rest))

    def with_counts(self, counts: Mapping[str, Schedule[int]]) -> Case:
        """Return the same case with these counts at the named pits, and no spare tables there."""
        pits = {pit.name: pit for pit in self.pits}
        for name, schedule in counts.items():
            week = pits[name].week._replace(counts=schedule)
            simplified = schedule.simplified(self.duration_ms)
            pits[name] = replace(pits[name], counts=simplified, week=week, spare=0)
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

    def watchers_wait_at(self, pit: Pit) -> bool:
        """Return whether watchers wait while nobody in the pit bets, or watch a stand-in.

        They can wait only where some group bets on every round, and a closing ends the wait.
        """
        choices = (c for group in self.groups for c in group.choices if c.pit.name == pit.name)
        return {choice.watches for choice in choices} == {True, False} and not pit.is_open_ended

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
    def identity(self) -> CaseIdentity:
        identity = CaseIdentity(case=self.number, settings=dict(self.settings))
        if self.name is not None:
            identity["name"] = self.name
        if self.assumed:
            identity["assumed"] = dict(self.assumed)
        return identity

    @property
    def title(self) -> str:
        return f"Case {self.number}: {label}" if (label := self.label) else ""

    @property
    def label(self) -> str:
        """Return its name or what the sweep varied, and then what it assumes."""
        parts = [self.name or self.in_words(self.settings)]
        if self.assumed:
            parts.append(f"assuming {equations(dict(self.assumed))}")
        return ", ".join(filter(None, parts))

    def in_words(self, settings: Mapping[str, Any]) -> str:
        machines = {pit.name for pit in self.pits if pit.game.style.machine}
        return case_label(settings, self.definition, machines)

    @property
    def varied(self) -> dict[str, Any]:
        """Return its settings and what it assumes, by path."""
        return {**self.settings, **dict(self.assumed)}

    @property
    def settings_text(self) -> str:
        """Return what was varied, in the fixed form that frames and exports give it."""
        return equations(self.varied)


@dataclass(frozen=True)
class Scenario:
    name: str
    seed: int
    replications: int
    paired: bool
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()

"""All that the rest of the package may ask of a game.

A family of games has a folder here, with a subclass of `Playable` and a `Kind` that builds it from
a definition. The defaults are right for a plain pay table. For a game that `has_state`, they refuse
or give no figure.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from math import nan
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.money import CENT_PARTS
from casino.core.names import fold, fold_keyword
from casino.core.streams import StreamKey
from casino.games.counting.returns import Returns, complement
from casino.games.referee import Referee, ResultReferee
from casino.games.rounds import PLAIN_TERMS, Payoff, PlayerState, Rules, Terms
from casino.reading.section import Key, Section
from casino.reading.shapes import Schema
from casino.reading.tree import Node

if TYPE_CHECKING:
    from casino.games.odds import Odds

# Below this many plays, plain Python is done before a kernel has loaded.
WORTH_COMPILING = 30_000
Tick = Callable[[int], None]  # is told how many more plays are done


def unwatched(plays: int) -> None:
    """Ignore progress. This is the `Tick` of a caller who shows none."""


class TooLargeToCount(ScenarioError):
    """Raised by `Playable.returns`. The game still has its edges, and can be played."""


class OwnRule(NamedTuple):
    """The user's code that a game needs on the floor. A stored run has only its name and hash."""

    name: str
    sha256: str = ""
    function: Callable[..., Any] | None = None
    path: str = ""  # of its file, unless a program gave it


class LuckRemoval(IntEnum):
    """How the house's expected win on a wager is found."""

    BY_EDGE = 0  # the first bet times its edge, and the mean gain from rounding the payout
    BY_ROUNDING = 1  # where that mean is not known, the real gain from rounding takes its place
    BY_RESULT = 2  # the real win, less whatever luck the game has put on the spot


BY_EDGE, BY_ROUNDING, BY_RESULT = LuckRemoval


@dataclass(frozen=True)
class Style:
    """How a game is usually laid out. Seats and pace are assumptions that a table can replace."""

    shared: bool = True  # one draw for the whole table, not one for each player
    seats: int = 6
    pace_ms: int = 60_000
    slower_paces_ms: tuple[int, ...] = ()  # with two seats taken, with three, and so on
    machine: bool = False  # hold is measured against coin-in, not drop
    price_cents: int = 0  # the stake for which prizes are stated
    states_net: bool = False  # whether they are stated as gains and losses, and not as prizes
    outcome_noun: str = "outcome"


MACHINE = Style(shared=False, seats=1, pace_ms=6_000, machine=True)


@dataclass(frozen=True)
class Bet:
    """On a round with result `r`, a stake gets back `returns[r] / denominator` times itself."""

    name: str
    returns: Sequence[int]
    denominator: int
    rtp: Fraction
    terms: Terms = field(default=PLAIN_TERMS, compare=False)
    # Odds name their line bet and its stage. A line bet has them for each stage from 1, in order.
    backs: tuple[str, int] | None = None
    lasts: bool = False  # whether a round can leave it on the layout, unresolved
    mean_rounds: Fraction = Fraction(1)  # in which it is at risk, until it is resolved
    gains: tuple[float, ...] = ()  # by stage, where bets last: what a unit has gained since stage 0
    counts_cards: bool = False  # whether the player's decisions follow their count of the cards
    mean_wager: Fraction = Fraction(1)  # the first bets put up in all, with any raises, on average

    @property
    def logged_name(self) -> str:
        """Return the name that players know. Odds are a bet on each point, but have one name."""
        return self.family if self.backs else self.name

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]

    @cached_property
    def edge(self) -> Fraction:
        return complement(self.rtp)

    @property
    def result_is_return(self) -> bool:
        return isinstance(self.returns, range)

    @cached_property
    def least_win(self) -> int:
        """Return the smallest net win, over `denominator`, or even money if none is listed."""
        listed = () if self.result_is_return else self.returns
        wins = [amount - self.denominator for amount in listed if amount > self.denominator]
        return min(wins, default=self.denominator)

    @cached_property
    def payoff(self) -> Payoff:
        returns = () if self.result_is_return else self.returns
        return Payoff(returns=returns, denominator=self.denominator, least_win=self.least_win)


def name_with_mistakes(name: str, mistakes: Fraction) -> str:
    """Return the name of a main bet whose player gets this share of their decisions wrong."""
    return f"{name} with mistakes {mistakes}" if mistakes else name


class Transition(NamedTuple):
    """One thing that a round can do to a table whose bets last."""

    chance: float
    phase: int  # the table's, afterwards
    returned: list[int]  # for each bet, as in `Bet.returns`, or `~stage` if it stays at that stage


class Deviations(NamedTuple):
    """How bets that are settled in one round rise and fall together, for each unit staked.

    Multiply each wager's row of `shared` by its stake, and add the rows. The round's variance is
    the squared length of that sum, plus each wager's own variance times its squared stake.
    """

    shared: NDArray[np.float64]  # a row for each bet
    own_variances: NDArray[np.float64] | float = 0.0
    # Where play depends on how many first bets a player's money covers, each bet has a row for each
    # of these numbers in turn. Such a player must have no other bet in the round.
    budgets: Sequence[int] = (1,)


class TableLuck:
    """Follows the bets that last at one table for one replication. This base knows no variance."""

    def move(self, player: int, move: str, name: str, stake: int) -> None:
        """Note a row of the `layouts` table, in which a bet is put down or taken down."""

    def next_round(self, outcome: str) -> float:
        """Play the next round, and return its variance as it stood before the outcome was known."""
        return nan


class Playable(ABC):
    """A game. Each round has an *outcome*, which is its text in the log.

    In a simple game it also has a *result*, an integer that settles every bet.
    """

    # What the game is

    name: str
    style: Style
    bets: tuple[Bet, ...]
    title = ""  # for people, if its definition has one
    warnings: tuple[str, ...] = ()

    def refusal_of(self, seats: int) -> str:
        """Return why a table cannot have so many seats, or "" if it can."""
        return ""

    @property
    def strip_sets(self) -> Mapping[str, Sequence[Sequence[str]]]:
        """Return the symbols on each reel, for each part of a game that spins any."""
        return {}

    # How the floor plays it; see `games.rounds`

    player_state: type[PlayerState] = PlayerState  # a subclass, if it keeps more for each player
    bets_last = False  # whether a bet can stay on the layout from one round to the next
    logs_draws = False  # whether `Spot.outcome` is a position in the log of draws
    own_rule: OwnRule | None = None  # if a round runs the user's code, which only SimPy can do

    def take_rule(self, function: Callable[..., Any]) -> None:
        """Take the function that `own_rule` names, so that a stored game can be played again."""
        raise NotImplementedError

    @abstractmethod
    def rules(self) -> Rules:
        """Return a new record with which a floor, or one of its tables, plays the game."""

    @abstractmethod
    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        """Return what the log shows for the `Spot.outcome` that a round left."""

    @property
    def has_state(self) -> bool:
        """Return whether a round needs more than its stakes and its draws.

        A family whose only state is in its `Rules` must say so, with `has_state = True`. One
        whose decisions only change the chances of its results may say `has_state = False`.
        """
        return bool(self.bets_last or self.main_bet) or self.player_state is not PlayerState

    # How players decide, if they act within a round

    main_bet = ""  # the bet on which they decide, and without which they may place no other
    # Whether it sets `PlayerState.advantage`, by which `hi_lo` stakes. It must then do so for a
    # spot with no stake too, which is that of a counter who only watches.
    keeps_count = False

    def played_as(self, play: Node | None, owner: str, mistakes: Fraction) -> Bet:
        """Return the `main_bet` with the odds that it has under a group's `play` and `mistakes`."""
        if play or mistakes:
            raise ScenarioError(f"a player has no decisions to set at {self.name}")
        return self.named[self.main_bet]

    def inline_play(self, play: Node) -> Node:
        """Return a group's `play` with the contents of any file in place of its name."""
        return play

    # Its odds

    weights: Sequence[int] = ()  # of each result, if a round is one draw from a fixed list
    # Where its return is simulated: the error, of which 1.96 either way make a 95% interval.
    return_error = 0.0
    odds_proviso = ""  # when `returns` holds, if not always, such as "from a fresh shoe"

    @abstractmethod
    def returns(self, bet: Bet) -> Returns:
        """Return the chance of each amount that the bet hands back, or raise `TooLargeToCount`."""

    def sampled_returns(self, bet: Bet) -> list[tuple[float, float]]:
        """Return rough prizes in stakes, with their chances, where `returns` has none to give.

        They serve only to judge which intervals hold. With none, a usual machine is assumed.
        """
        return []

    def streaks(self, bet: Bet) -> list[tuple[float, float]]:
        """Return the runs of good or bad rounds that outweigh any one payout, if a memory has them.

        Each is its size in stakes, with the chance that a round starts or ends one.
        """
        return []

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        """Play the rule itself with real draws, and return how often each result came up."""
        raise ScenarioError(f"a round of {self.name} has no one result")

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        """Return the odds of `only` these bets, or of all, with `played` as the `main_bet`.

        A family with state, or with figures or words of its own, returns a subclass of `Odds`.
        """
        from casino.games.odds import Odds

        return Odds(self, only, played)

    @property
    def has_exact_edges(self) -> bool:
        """Return whether each bet's edge is exact, and holds whatever came before the wager."""
        return not (self.return_error or self.has_state)

    def why_dependent(self, bets: Sequence[Bet]) -> str:
        """Return why rounds of these bets are not independent draws from `returns`, or "".

        A visit is calculated only if there is no such reason. The words follow "because".
        """
        return f"a round of {self.name} depends on the rounds before it" if self.has_state else ""

    def transitions(self, phase: int, down: Sequence[tuple[Bet, int]]) -> Iterator[Transition]:
        """Yield all that a round can do to these bets, each at its stage. `bets_last` needs it."""
        raise NotImplementedError

    # How a run of it is audited, and its luck measured

    def result_of(self, outcome: str) -> int | None:
        """Return the result that a logged outcome stands for, or None if there is no such."""
        return None

    def referee(self) -> Referee | None:
        """Return a new referee, with which the audit settles the logged wagers again.

        A game with state must bring its own, or else the audit refuses its runs.
        """
        return None if self.has_state else ResultReferee(self)

    def deviations(self, bets: Sequence[Bet]) -> Deviations | None:
        """Return how these bets vary together within a round, or None if that is not known.

        With None, the game's luck is given no standard deviation and no z-score.
        """
        if self.has_state or (len(bets) > 1 and not self.style.machine):
            return None
        return Deviations(np.array([[self.returns(bet).sd] for bet in bets]))

    def table_luck(self) -> TableLuck:
        """Return a new follower of one table's luck. It replaces `deviations` where bets last."""
        return TableLuck()

    # What follows from the above

    @cached_property
    def named(self) -> Mapping[str, Bet]:
        return {bet.name: bet for bet in self.bets}

    @cached_property
    def families(self) -> dict[str, list[Bet]]:
        families: dict[str, list[Bet]] = {}
        for bet in self.bets:
            families.setdefault(bet.family, []).append(bet)
        return families

    def breakage(self, bet: Bet) -> list[int]:
        """Return `Returns.breakage` in parts of a cent, or [0] if it cannot be counted."""
        with suppress(TooLargeToCount):
            if bet.denominator > 1:
                return [round(cents * CENT_PARTS) for cents in self.returns(bet).breakage.tolist()]
        return [0]

    def find_bets(self, text: str) -> list[Bet]:
        """Return the bet, or the family of bets, that the text names, or raise `ValueError`."""
        wanted, _, member = text.partition(":")
        spelt = fold_keyword(wanted)
        for family, members in self.families.items():
            if fold(family) in (fold(wanted), spelt):
                return [self._member(members, member)] if member.strip() else members
        raise ValueError(f"{self.name} has no bet {quote(text)}; {suggest(wanted, self.families)}")

    def _member(self, members: list[Bet], text: str) -> Bet:
        named = {fold(bet.name.partition(":")[2]): bet for bet in members}
        if fold(text) in named:
            return named[fold(text)]
        for name, bet in named.items():
            if _parts(name) == _parts(text):
                return bet
        family, noun = members[0].family, self.style.outcome_noun
        if noun != "outcome" and any(self.result_of(name.split("-")[0]) for name in named):
            for part in _parts(text):
                if self.result_of(part) is None:
                    raise ValueError(f"{self.name} has no {noun} {quote(part)}")
        near = [bet for name, bet in named.items() if set(_parts(name)) & set(_parts(text))]
        examples = ", ".join(bet.name for bet in (near or members)[:6])
        raise ValueError(
            f"{quote(text.strip())} is not a {family} bet of {self.name}; try {examples}"
        )


class Library(Protocol):
    """Builds the games that a definition names, as `catalogue.Catalogue` does."""

    def definition(self, node: Node) -> Node: ...

    def takes(self, node: Node, key: str) -> bool: ...

    def build(self, name: str, node: Node) -> tuple[Playable, Any]: ...


class GameSection(Section):
    """A game's definition. A run stores its `node` as the reader leaves it."""

    def __init__(self, node: Node, keys: Mapping[str, Key], library: Library) -> None:
        super().__init__(node, keys)
        self.library = library


@dataclass(frozen=True)
class Kind:
    """A kind of game definition, as `games/catalogue.py` lists it: its keys, and their reader."""

    build: Callable[[str, GameSection], Playable]  # from the game's name and its definition
    keys: Mapping[str, Key] = field(default_factory=dict)
    shapes: Mapping[str, Schema] = field(default_factory=dict)  # of its own, that its keys name
    # It puts the contents of any file that a definition names in place of the name.
    inline: Callable[[Node], Node] = lambda definition: definition
    # It rewrites a definition that would be refused as doubtful, to state its literal meaning.
    spell_out: Callable[[Node], Node] = lambda definition: definition


def _parts(member: str) -> list[str]:
    """Split a name such as `1-2` into parts. A dash that divides no two parts is a minus."""
    sign = r"(?:(?<![^-\u2013/,]) *[-\u2013])?"
    parts = re.findall(rf"{sign}[^-\u2013/, ]+", fold(member))
    return sorted(part.strip().replace("\u2013", "-") for part in parts)

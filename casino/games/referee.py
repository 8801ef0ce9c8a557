"""What the audit asks of a game's referee, which states the rules again without the play's code.

A family subclasses one of `OutcomeReferee`, `TableReferee` and `LayoutReferee`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.streams import Words
from casino.core.texts import Texts

if TYPE_CHECKING:
    from casino.games.family import Bet, Playable


class Settlement(NamedTuple):
    """A wager hands back `back` cents for every `per` cents of its initial bet, rounded down."""

    back: int
    per: int = 1
    staked: int = 1  # initial bets in all, with those that the player added during the round
    # A further stake, such as insurance, and its payout, in halves of the initial bet.
    halves_staked: int = 0
    halves_back: int = 0


IMPOSSIBLE = Settlement(-1)
# A player may be short of money in every round, and the audit lets a thirtieth of a reach add up.
GAPS_A_REACH = 31
ROUNDING_REACH, LEAST_REACH = 6.0, 0.001


def as_rows(settlements: Iterable[Settlement]) -> Words:
    """Return settlements as `OutcomeReferee.settle` gives them."""
    return np.array(list(settlements), np.int64).reshape(-1, len(Settlement._fields))


def reach_with_raises(bet: Bet, widest_gap: float) -> float:
    """Return the `luck_reach` of a bet whose edge a lack of money can move by so much at most."""
    return GAPS_A_REACH * widest_gap + (ROUNDING_REACH if bet.denominator > 1 else LEAST_REACH)


class Referee:
    # Why the expected win cannot be rebuilt, if `luck_reach` is ever above 0.
    hidden_luck = "The expected win at some games depends on luck that no log holds."

    def shared_part(self, outcome: str) -> str:
        """Return the part of an outcome that all seats have alike, where they share a draw."""
        return outcome

    def top_return(self, bet: Bet) -> int:
        """Return a number of stakes that no payout of this bet exceeds."""
        return UNLIMITED

    def luck_reach(self, bet: Bet) -> float:
        """Return how many stakes a wager's expected win may lie from its theoretical win.

        Only a game that sets `Spot.luck` needs this. Give many times the usual gap, so that luck
        cannot fail an audit. With 0, a game without exact edges must expect just what it won.
        """
        return 0.0


class OutcomeReferee(Referee, ABC):
    """The referee of a game in which the logged outcome alone settles a wager."""

    @abstractmethod
    def settle(self, bet: Bet, outcomes: Texts) -> Words:
        """Return a row for each outcome: the bet's `Settlement`, or `IMPOSSIBLE`.

        A referee in plain Python can loop over the outcomes, and return `as_rows` of what it finds.
        """


class ResultReferee(OutcomeReferee):
    """The referee of a plain pay table, which looks each outcome up."""

    def __init__(self, game: Playable) -> None:
        self._game = game

    def settle(self, bet: Bet, outcomes: Texts) -> Words:
        return as_rows(
            IMPOSSIBLE if result is None else Settlement(bet.returns[result], bet.denominator)
            for result in map(self._game.result_of, outcomes)
        )

    def top_return(self, bet: Bet) -> int:
        return UNLIMITED if bet.result_is_return else -(-max(bet.returns) // bet.denominator)


class LoggedWager(NamedTuple):
    table_round: int  # from 1. A round that everyone sits out leaves no wager
    player: int
    bet: Bet
    initial_cents: int
    outcome: str


class TableReferee(Referee, ABC):
    """The referee of one table for one replication, where a payout depends on earlier rounds."""

    @abstractmethod
    def settle_round(self, wagers: Sequence[LoggedWager]) -> list[Settlement | None]:
        """Return a settlement for each wager of the next round, with None for an impossible one.

        A payout of so many cents is `Settlement(cents, per=wager.initial_cents)`.
        """


@dataclass(eq=False)
class StandingBet:
    """A bet on the layout."""

    name: str
    stake: int
    point: int = 0  # the referee's own note of how far the bet has come


class LayoutReferee(Referee, ABC):
    """The referee of one table for one replication, where bets can last for several rounds."""

    @abstractmethod
    def refusal(self, bet: StandingBet, down: list[StandingBet], max_bet: int) -> str:
        """Return why a player with the bets `down` may not add this one, or "" if they may."""

    @abstractmethod
    def may_come_down(self, bet: StandingBet) -> bool: ...

    @abstractmethod
    def back(self, bet: StandingBet, outcome: str) -> Fraction | None:
        """Return what each unit gets back. If the bet stays, update its point and return None."""

    def worth_gained(self, bet: StandingBet) -> float:
        """Return how much more each unit of a bet is worth now than when it went down."""
        return 0.0

    def end_round(self, outcome: str) -> None:
        """Move the table on, once every bet has been judged."""

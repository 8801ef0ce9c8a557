"""The seam between the floor and the games: a table lays out spots, and its rules play a round."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Self

from casino.core.logs import Log
from casino.core.money import scale
from casino.core.pickers import Picker, pick
from casino.core.records import inlined, record
from casino.core.streams import Stream

STAYS = -1  # the payout of a spot that the round did not resolve


@record
class Terms:
    """When a bet may be put down, what that costs, and whether it may be taken down again."""

    phases: int = -1  # a bit for each phase of the table in which it is allowed
    is_contract: bool = False  # once down, it must be played out
    most_at_once: int = 1  # for one player
    fee_parts: int = 0  # a share of the amount, which is added to the stake
    fee_whole: int = 1
    limit_parts: int = 0  # of odds: the most, as a multiple of their line bet
    limit_whole: int = 1


PLAIN_TERMS = Terms()


@record
class Payoff:
    """On a round with result `r`, a stake gets back `returns[r] / denominator` times itself."""

    returns: Sequence[int]  # empty where the result is itself the return
    denominator: int
    least_win: int  # the smallest net win, over `denominator`


@record
class Spot:
    """One bet on the layout. The floor gives it a payoff and a stake, and the round the rest."""

    payoff: Payoff = field(init=False)
    stake: int = 0
    stage: int = 0  # of a bet that lasts; see `games.lasting`
    payout: int = 0
    outcome: int = 0  # for `Playable.outcome_text`
    next: Spot | None = None  # on the same round


@record
class Rules:
    """A family of games subclasses this, and has a `play` that is compiled on its own.

    `play(rules, spots, stream, draws)` plays one round and resolves the spots. An outcome that one
    number cannot hold goes into `draws`, which is None if nothing is logged. Where bets can last,
    each table has a record of its own, since it holds the table's state too.
    """

    play: Callable[[Self, Spot | None, Stream, Log | None], None]
    picker: Picker | None = None  # where a round's result is one pick
    phase: int = 0
    outcome: int = 0  # of the last round, where bets can last


@inlined
def resolve(spot: Spot | None, result: int, outcome: int) -> None:
    """This spot and all after it, in a game where one result settles every bet."""
    while spot:
        payoff = spot.payoff
        returned = payoff.returns[result] if len(payoff.returns) else result
        spot.payout = scale(spot.stake, returned, payoff.denominator)
        spot.outcome = outcome
        spot = spot.next


@record
class PayTableRules(Rules):
    picker: Picker


def play_pay_table(
    rules: PayTableRules, spots: Spot | None, stream: Stream, draws: Log | None
) -> None:
    result = pick(rules.picker, stream.word())
    resolve(spots, result, result)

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
MOST_HANDS = 8  # that one player can hold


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
class Habits:
    """How a player decides, in a game with decisions. The game gives the numbers their meaning."""

    cells: Sequence[int] = ()  # of a chart or, for a counter, of one for each count in turn
    counts: int = 0  # how many such charts a counter has
    lowest_count: int = 0
    insures_from: int = 0
    mistakes: int = 0  # in a billion decisions
    worths: Sequence[int] = ()  # of the bet after each card, by which the card's luck is measured


NO_HABITS = Habits()


@record
class Bettor:
    """What a game with decisions keeps for one player."""

    spare: int = 0  # the money that they can add to their bets in this round
    stream: Stream = field(default_factory=Stream)  # for their mistakes
    # What they have counted. The floor gives a newcomer a number of shuffles that no shoe has.
    shuffles: int = -1
    running_count: int = 0
    seen: int = 0
    true_count: int = 0
    # The round under way: the cards first dealt, and for each hand its first card, total and bets
    cards: list[int] = field(default_factory=lambda: [0, 0])
    hands: int = 0
    firsts: list[int] = field(default_factory=lambda: [0] * MOST_HANDS)
    totals: list[int] = field(default_factory=lambda: [0] * MOST_HANDS)
    bets: list[int] = field(default_factory=lambda: [0] * MOST_HANDS)
    insurance: int = 0


@record
class Payoff:
    """On a round with result `r`, a stake gets back `returns[r] / denominator` times itself."""

    returns: Sequence[int]  # empty where the result is itself the return
    denominator: int
    least_win: int  # the smallest net win, over `denominator`
    habits: Habits = NO_HABITS
    side_bet: int = 0  # which one, in a game that has them


@record
class Spot:
    """One bet on the layout. The floor gives it a payoff and a stake, and the round the rest."""

    payoff: Payoff = field(init=False)
    stake: int = 0
    added: int = 0  # to the stake during the round, as by a double
    stage: int = 0  # of a bet that lasts; see `games.lasting.game`
    payout: int = 0
    returned: int = 0  # the payout in parts of the stake, where one result settles every bet
    outcome: int = 0  # for `Playable.outcome_text`
    luck: float = 0.0  # the player's, in cents, in a game that measures it. Its mean is zero
    rebate_odds: float = 0.0  # see `floor.expectation.weigh_for_rebate`
    next: Spot | None = None  # on the same round
    bettor: Bettor = field(init=False)  # where it is part of a layout


@record
class Rules:
    """A family of games subclasses this, and has a `play` that is compiled on its own.

    `play(rules, spots, stream, draws)` plays one round and resolves the spots. An outcome that one
    number cannot hold goes into `draws`, which is None if nothing is logged. A game's state, such
    as a point or a shoe, is kept here, and then each table has a record of its own.
    """

    play: Callable[[Self, Spot | None, Stream, Log | None], None]
    picker: Picker | None = None  # where a round's result is one pick
    phase: int = 0  # it is 0 as a replication begins
    outcome: int = 0  # of the last round, where that is one pick


@inlined
def resolve(spot: Spot | None, result: int, outcome: int) -> None:
    """This spot and all after it, in a game where one result settles every bet."""
    while spot:
        payoff = spot.payoff
        spot.returned = payoff.returns[result] if len(payoff.returns) else result
        spot.payout = scale(spot.stake, spot.returned, payoff.denominator)
        spot.outcome = outcome
        spot = spot.next


@record
class PayTableRules(Rules):
    picker: Picker


def play_pay_table(
    rules: PayTableRules, spots: Spot | None, stream: Stream, draws: Log | None
) -> None:
    result = rules.outcome = pick(rules.picker, stream.word())
    resolve(spots, result, result)

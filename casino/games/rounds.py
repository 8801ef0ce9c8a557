"""The seam between the floor and the games: a table lays out spots, and its rules play a round.

A family keeps whatever else it needs in subclasses: of `Rules` for a table, of `PlayerState` for a
player, and of `Payoff` for a bet. To reach the last two in compiled code, it annotates its `play`
with a subclass of `Spot` that only narrows the types of `payoff`, `player_state` and `next`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Self

from casino.core.graphs import Graph
from casino.core.logs import Log
from casino.core.money import scale
from casino.core.pickers import Picker, pick
from casino.core.records import Resettable, inlined, record
from casino.core.streams import Stream

STAYS = -1  # the payout of a spot that the round did not resolve
GOES_ON = -1  # in `Shortcut.endings`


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
    # Of a main bet: how many times its stake a player must have to put it down, as when a blind
    # goes with it. The rest is in `PlayerState.spare`, for the game to add.
    outlay: int = 1


PLAIN_TERMS = Terms()
FIRST_PHASE = 1  # the bit in `Terms.phases` for the phase in which a table opens


@record
class PlayerState(Resettable):
    """What a game keeps for one player. The floor resets it each time that they sit down."""

    stream: Stream  # the player's own, for any chance in their decisions
    spare: int = 0  # set by the floor: the money that they can add to their bets in this round
    advantage: int = 0  # set by the game: the index by which a ramp sizes their next stake


@record
class Payoff:
    """On a round with result `r`, a stake gets back `returns[r] / denominator` times itself."""

    returns: Sequence[int]  # empty where the result is itself the return
    denominator: int
    least_win: int  # the smallest net win, over `denominator`
    # In place of the game's, where a player who draws alone has chances of their own.
    picker: Picker | None = field(default_factory=lambda: None)
    is_bought: bool = False  # whether the bet goes straight to a feature, and so has no `Shortcut`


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
    player_state: PlayerState = field(init=False)  # only in a game that `has_state`


@record
class Shortcut:
    """Gives the result of most rounds from one path through a graph, with the draws of `play`."""

    graph: Graph
    # By the path's code: what is added to its amount, or `GOES_ON` if the round needs `play`.
    endings: list[int]
    most: int  # a greater result is cut to this


@record
class Rules(Resettable):
    """A family of games subclasses this, and has a `play` that is compiled on its own.

    `play(rules, spots, stream, draws)` plays one round and resolves the spots. An outcome that one
    number cannot hold goes into `draws`, which is None if nothing is logged.

    If the game `has_state`, each table has a record of its own. A field with a default is state,
    which the floor resets as it opens. A field without one is a setting, and is left alone.
    """

    play: Callable[[Self, Spot | None, Stream, Log | None], None]
    # Where a round's result is one pick, or mostly one path. A setting has no plain default.
    picker: Picker | None = field(default_factory=lambda: None)
    shortcut: Shortcut | None = field(default_factory=lambda: None)
    phase: int = 0  # which decides the bets that may be put down; see `Terms`
    outcome: int = 0  # of the last round, where that is one pick


@inlined
def resolve(spot: Spot | None, result: int, outcome: int) -> None:
    """Put a payout on this spot and all after it, in a game where one result settles every bet."""
    while spot:
        payoff = spot.payoff
        spot.returned = payoff.returns[result] if len(payoff.returns) else result
        spot.payout = scale(spot.stake, spot.returned, payoff.denominator)
        spot.outcome = outcome
        spot = spot.next


@inlined
def note(draws: Log | None, number: int) -> None:
    """Add a number to the log of draws, if one is kept."""
    if draws:
        draws.append(number)


@inlined
def picker_of(rules: Rules, payoff: Payoff) -> Picker | None:
    """Return what picks the result of this bet, where that is one pick."""
    return payoff.picker if payoff.picker else rules.picker


@record
class PayTableRules(Rules):
    picker: Picker


def play_pay_table(
    rules: PayTableRules, spots: Spot | None, stream: Stream, draws: Log | None
) -> None:
    picker = rules.picker
    if spots and spots.payoff.picker:
        picker = spots.payoff.picker
    result = rules.outcome = pick(picker, stream.word())
    resolve(spots, result, result)

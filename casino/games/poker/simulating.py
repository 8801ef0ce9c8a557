"""One flat bettor at a table of their own, who is dealt real cards and is never short of money."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.records import record
from casino.core.streams import Stream, StreamKey
from casino.core.tallies import block_sizes, counts_of, loop_on
from casino.games.family import WORTH_COMPILING, Tick
from casino.games.poker.bets import AnteBet, PokerSideBet
from casino.games.poker.dealing import PokerRules, PokerSpot
from casino.games.rounds import PlayerState

ROUNDS_A_CALL = 500_000  # Ctrl-C waits for a running kernel


@record
class LoneSeat:
    rules: PokerRules
    spots: list[PokerSpot]  # each is linked to the one before it, and the first is the ante
    stream: Stream
    key: StreamKey
    mistakes_key: StreamKey
    backs: list[int]  # by round and spot: the payout, less what was added to the stake


def play_lone_seat(seat: LoneSeat, rounds: int, is_first: bool) -> None:
    player, count = seat.spots[0].player_state, len(seat.spots)
    if is_first:
        seat.stream.start(seat.key, 0, 0)
        player.stream.start(seat.mistakes_key, 0, 0)
    for played in range(rounds):
        player.spare = UNLIMITED
        seat.rules.play(seat.rules, seat.spots[count - 1], seat.stream, None)
        for at in range(count):
            seat.backs[played * count + at] = seat.spots[at].payout - seat.spots[at].added


def tally(
    rules: PokerRules,
    bets: Sequence[AnteBet | PokerSideBet],
    rounds: int,
    keys: tuple[StreamKey, StreamKey],
    tick: Tick,
) -> list[dict[Fraction, int]]:
    """Play so many rounds, and count what each bet hands back. The ante must be the first.

    `keys` are for the cards and the mistakes.
    """
    player, spots = PlayerState(stream=Stream()), list[PokerSpot]()
    for bet in bets:
        # With this stake, nothing is rounded.
        spots.append(PokerSpot(stake=bet.denominator, next=spots[-1] if spots else None))
        spots[-1].payoff, spots[-1].player_state = bet.payoff, player
    backs = np.zeros((min(rounds, ROUNDS_A_CALL), len(bets)), np.int64)
    seat = LoneSeat(
        rules=rules,
        spots=spots,
        stream=Stream(),
        key=keys[0],
        mistakes_key=keys[1],
        backs=backs.ravel(),  # type: ignore[arg-type]
    )
    play = loop_on(play_lone_seat, seat, is_compiled=rounds >= WORTH_COMPILING)
    counts = [Counter[int]() for _ in bets]
    for call, block in enumerate(block_sizes(rounds, ROUNDS_A_CALL)):
        play(block, call == 0)
        for own, column in zip(counts, backs[:block].T, strict=True):
            own.update(counts_of(column))
        tick(block)
    return [
        {Fraction(back, bet.denominator): times for back, times in own.items()}
        for bet, own in zip(bets, counts, strict=True)
    ]

"""One flat bettor at a table of their own, with the results tallied by the true count."""

from __future__ import annotations

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.records import record
from casino.core.streams import Stream, StreamKey
from casino.core.tallies import block_sizes, loop_on
from casino.games.blackjack.dealing import BlackjackRules
from casino.games.blackjack.game import Blackjack, HandBet
from casino.games.blackjack.hands import Ints
from casino.games.blackjack.house import MOST_HANDS
from casino.games.blackjack.side_bets import NAMES, RETURNS, side_result
from casino.games.blackjack.state import BlackjackPlayer, BlackjackSpot
from casino.games.family import WORTH_COMPILING, Tick

ROUNDS_A_CALL = 2_000_000  # Ctrl-C waits for a running kernel
HIGHEST_COUNT = 10  # true counts beyond this, either way, are tallied with it
MOST_LOST = 2 * MOST_HANDS + 1  # in initial bets
SIDE_BETS, SIDE_RESULTS = len(NAMES), max(map(len, RETURNS.values()))


@record
class LoneTable:
    rules: BlackjackRules
    spot: BlackjackSpot
    stream: Stream
    key: StreamKey
    mistakes_key: StreamKey
    nets: list[int]  # by true count and net result, from the lowest of each
    width: int  # the net results that there are
    sides: list[int]  # by side bet and result


def play_lone_table(table: LoneTable, rounds: int, is_first: bool) -> None:
    rules, spot, player = table.rules, table.spot, table.spot.player_state
    if is_first:
        table.stream.start(table.key, 0, 0)
        player.stream.start(table.mistakes_key, 0, 0)
    for _ in range(rounds):
        count = min(max(player.advantage, -HIGHEST_COUNT), HIGHEST_COUNT) + HIGHEST_COUNT
        player.spare = UNLIMITED
        rules.play(rules, spot, table.stream, None)
        net = spot.payout - spot.stake - spot.added
        table.nets[count * table.width + net + MOST_LOST * spot.stake] += 1
        for side in range(SIDE_BETS):
            result = side_result(side + 1, player.cards[0], player.cards[1], rules.outcome)
            table.sides[side * SIDE_RESULTS + result] += 1


def tally(
    game: Blackjack, hand: HandBet, rounds: int, keys: tuple[StreamKey, StreamKey], tick: Tick
) -> tuple[Ints, Ints, Ints]:
    """Play so many rounds. `keys` are for the cards and the mistakes.

    Return the rounds by true count and net result, those results over the hand's denominator, and
    the rounds by side bet and result.
    """
    stake = hand.denominator  # so that nothing is rounded
    amounts = np.arange(-MOST_LOST * stake, max(MOST_LOST * stake, *hand.returns) + 1)
    nets = np.zeros((2 * HIGHEST_COUNT + 1, len(amounts)), np.int64)
    sides, spot = np.zeros((SIDE_BETS, SIDE_RESULTS), np.int64), BlackjackSpot(stake=stake)
    spot.payoff, spot.player_state = hand.payoff, BlackjackPlayer(stream=Stream())
    table = LoneTable(
        rules=game.rules(measures_luck=False),
        spot=spot,
        stream=Stream(),
        key=keys[0],
        mistakes_key=keys[1],
        nets=nets.ravel(),  # type: ignore[arg-type]
        width=len(amounts),
        sides=sides.ravel(),  # type: ignore[arg-type]
    )
    play = loop_on(play_lone_table, table, is_compiled=rounds >= WORTH_COMPILING)
    for call, block in enumerate(block_sizes(rounds, ROUNDS_A_CALL)):
        play(block, call == 0)
        tick(block)
    return nets, amounts, sides

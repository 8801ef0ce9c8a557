"""A family that the engines have never heard of keeps state for its tables and its players."""

from __future__ import annotations

from collections import Counter
from dataclasses import field
from fractions import Fraction

from helpers import played

from casino.core.logs import Log
from casino.core.records import record
from casino.core.streams import Stream
from casino.games import catalogue
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Kind, Playable, Style
from casino.games.rounds import PlayerState, Rules, Spot


@record
class CountingTable(Rules):
    bonus: int
    rounds: int = 0


@record
class CountingPlayer(PlayerState):
    rounds: float = 0.5


@record
class CountingSpot(Spot):
    player_state: CountingPlayer = field(init=False)
    next: CountingSpot | None = None


def play_counting(
    rules: CountingTable, spots: CountingSpot | None, stream: Stream, draws: Log | None
) -> None:
    rules.rounds += 1
    while spots:
        spots.player_state.rounds += 1
        spots.payout = rules.bonus * rules.rounds + int(2 * spots.player_state.rounds)
        spots.outcome = 0
        spots = spots.next


class Counting(Playable):
    """It pays by the rounds that the table has played, and that the player has since sitting."""

    name, style, player_state = "counting", Style(seats=2), CountingPlayer
    bets = (Bet("any", (1,), 1, Fraction(1)),)

    def rules(self):
        return CountingTable(play=play_counting, bonus=100)

    def outcome_text(self, outcome, draws):
        return "counted"

    def result_of(self, outcome):
        return 0

    def returns(self, bet):
        return Returns(1, {1: Fraction(1)})

    def tally(self, plays, key, tick=None):
        return Counter({0: plays})


def test_the_floor_holds_and_resets_the_state_of_any_family(monkeypatch):
    monkeypatch.setitem(catalogue.KINDS, "counting", Kind(lambda name, section: Counting(), {}))
    guests = {"arrivals": "20/h", "bankroll": 1000, "stake": 10, "rounds": 3}
    scenario = {
        "seed": 1,
        "duration": "2h",
        "warm_up": "0s",
        "games": {"counting": {"kind": "counting"}},
        "tables": {"toy": {"game": "counting", "count": 2}, "cards": {"game": "blackjack"}},
        "players": {"p": guests | {"table": "toy", "then": {"toy": 1, "cards": 1, "leave": 1}}},
    }
    slow, fast = (played(engine, scenario).results for engine in ("simpy_floor", "calendar"))
    assert slow == fast
    wagers = [wager for wager in fast["wagers"] if wager["game"] == "counting"]
    assert {wager["replication"] for wager in wagers} == {0, 1}
    assert max(wager["round"] for wager in wagers) > 6
    for wager in wagers:
        since_sitting = (wager["round"] - 1) % 3 + 1
        assert wager["payout_cents"] == 100 * wager["table_round"] + 2 * since_sitting + 1

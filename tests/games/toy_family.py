"""A whole family of games, written as a newcomer would write one under `casino/games/`.

In *piggy* the table rolls a die. A six pays each stake as many times as the table has missed since
its last six, and any other face adds one to those misses.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from casino.core.logs import Log
from casino.core.pickers import Picker, pick, picker_for
from casino.core.records import record
from casino.core.streams import Stream
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Kind, Playable, Style
from casino.games.referee import LoggedWager, Settlement, TableReferee
from casino.games.rounds import Rules, Spot, resolve

FACES = ("1", "2", "3", "4", "5", "6")


@record
class PiggyRules(Rules):
    picker: Picker
    misses: int = 0


def play_piggy(rules: PiggyRules, spots: Spot | None, stream: Stream, draws: Log | None) -> None:
    face = pick(rules.picker, stream.word())
    if face == len(FACES) - 1:
        resolve(spots, rules.misses, face)
        rules.misses = 0
    else:
        resolve(spots, 0, face)
        rules.misses += 1


class PiggyReferee(TableReferee):
    last_six = 0  # the table's round

    def settle_round(self, wagers: Sequence[LoggedWager]) -> list[Settlement | None]:
        multiple = 0
        if wagers[0].outcome == "6":
            multiple = wagers[0].table_round - self.last_six - 1
            self.last_six = wagers[0].table_round
        return [Settlement(multiple) for _ in wagers]


class Piggy(Playable):
    has_state = True
    style = Style(seats=3)
    # A result is the multiple that is paid. In the long run, five misses come before each six.
    bets = (Bet("six", returns=range(10_000), denominator=1, rtp=Fraction(5, 6)),)

    def __init__(self, name: str) -> None:
        self.name = name

    def rules(self) -> Rules:
        return PiggyRules(play=play_piggy, picker=picker_for([1] * len(FACES)))

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        return FACES[outcome]

    def returns(self, bet: Bet) -> Returns:
        """Return those of a round at a table that has long been open, up to 200 misses."""
        chances = {n: Fraction(5, 6) ** n / 36 for n in range(1, 200)}
        return Returns(1, {0: 1 - sum(chances.values()), **chances})

    def referee(self) -> PiggyReferee:
        return PiggyReferee()


KIND = Kind(lambda name, section: Piggy(name))

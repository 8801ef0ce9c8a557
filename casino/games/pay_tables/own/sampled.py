"""A game in Python that cannot be counted, known only from playing it."""

from collections import Counter
from math import inf

from casino.core.streams import StreamKey
from casino.games.counting.pay_table import PayTable
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Playable, Tick, TooLargeToCount, unwatched
from casino.games.rounds import Rules


class SampledGame(Playable):
    """`seen` has the outcomes that came up, and how often. It is never put on a floor."""

    return_error = inf

    def __init__(self, seen: PayTable) -> None:
        self.name, self.style, self.bets, self._seen = seen.name, seen.style, seen.bets, seen

    def play(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        seen = self._seen
        return Counter({at: n * plays // seen.total for at, n in enumerate(seen.weights)})

    def returns(self, bet: Bet) -> Returns:
        raise TooLargeToCount(f"{self.name} has no exact odds")

    def rules(self) -> Rules:
        raise TooLargeToCount(f"{self.name} has no exact odds, which a table needs")

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        return self._seen.outcome_text(outcome, draws)

    def result_of(self, outcome: str) -> int | None:
        return self._seen.result_of(outcome)

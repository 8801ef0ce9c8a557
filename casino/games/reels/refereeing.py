"""Puts wagers before the referee: logged ones for the audit, and fresh ones for `--simulate`."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from casino.core.records import portable, record
from casino.core.streams import Stream, StreamKey, Words
from casino.core.tallies import loop_on
from casino.games.family import Bet, Tick
from casino.games.reels.referee import VideoReferee, best_pattern, read_wager, referee_for
from casino.games.reels.simulating import count_wagers
from casino.games.reels.stated import Direction, OneLineRules, VideoRules
from casino.games.referee import OutcomeReferee, Settlement

IMPOSSIBLE = -1
NO_LIMIT = 2**62
# Work is counted in runs tried, each of which takes about 3 ns when compiled.
WORK_IN_PYTHON = 1_000_000
ESTIMATE_WORK = 2_000_000_000


@record
class LoggedStops:
    """Gives back the stops of logged outcomes."""

    stops: Sequence[int]  # from 1
    given: int = 0
    is_impossible: bool = False

    @portable
    def below(self, bound: int) -> int:
        stop = self.stops[self.given]
        self.given += 1
        if 1 <= stop <= bound:
            return stop - 1
        self.is_impossible = True
        return 0


@portable
def read_logged(referee: VideoReferee, logged: LoggedStops, spins: Words, results: Words) -> None:
    """Fill in each logged wager's result, given how many spins it has in the log."""
    for at in range(len(results)):
        end = logged.given + int(spins[at]) * len(referee.base.columns)
        logged.is_impossible = False
        credits = read_wager(referee, logged, spins[at])
        results[at] = IMPOSSIBLE if logged.is_impossible or logged.given < end else credits
        logged.given = end


def work_a_spin(rules: VideoRules) -> int:
    starts = 1 if rules.direction == Direction.LEFT else rules.reels
    return len(rules.base.pays) * (len(rules.lines) or 4 * rules.rows) * starts + 50


def read_block(
    referee: VideoReferee, stream: Stream, key: StreamKey, block: int, results: Words
) -> None:
    if block >= 0:
        stream.start(key, 0, block)
    for at in range(len(results)):
        results[at] = read_wager(referee, stream, NO_LIMIT)


def simulate(rules: VideoRules, plays: int, key: StreamKey, tick: Tick) -> Counter[int]:
    """Return how often a wager won each amount."""
    is_long = plays * work_a_spin(rules) >= WORK_IN_PYTHON
    read = loop_on(read_block, referee_for(rules), Stream(), is_compiled=is_long)
    return count_wagers(read, plays, key, tick)


class ReelsReferee(OutcomeReferee):
    """An outcome gives the stops in the top row, such as `4-17-9`, then those of any free spins."""

    def __init__(self, rules: OneLineRules | VideoRules) -> None:
        self._rules, self._work = rules, 0
        reels = rules.reels if isinstance(rules, VideoRules) else len(rules.strips)
        spin = "-".join(["[0-9]{1,9}"] * reels)
        self._is_well_formed = re.compile(f"{spin}(?: {spin})*").fullmatch

    def settle(self, bet: Bet, outcomes: Sequence[str]) -> list[Settlement | None]:
        cost, wins = self.cost(bet.name), self.credits(outcomes, bet.name)
        return [None if won == IMPOSSIBLE else Settlement(won, cost) for won in wins]

    def cost(self, bet: str) -> int:
        rules = self._rules
        return rules.cost if isinstance(rules, VideoRules) else _coins(bet) * rules.parts

    def credits(self, outcomes: Sequence[str], bet: str) -> list[int]:
        """Return what each outcome hands back, or `IMPOSSIBLE`."""
        texts = [text if self._is_well_formed(text) else "" for text in outcomes]
        if isinstance(self._rules, VideoRules):
            return self._read_video(self._rules, texts)
        lines = [_line_of(self._rules, text) for text in texts]
        pays = {line: best_pattern(self._rules, line, _coins(bet)) for line in set(lines) if line}
        return [pays.get(line, IMPOSSIBLE) for line in lines]

    def _read_video(self, rules: VideoRules, texts: list[str]) -> list[int]:
        stops = list(map(int, " ".join(texts).replace("-", " ").split()))
        spins = np.array([text.count(" ") + bool(text) for text in texts], np.int64)
        results, referee = np.empty_like(spins), referee_for(rules)
        self._work += int(spins.sum()) * work_a_spin(rules)
        logged, is_long = LoggedStops(stops=stops), self._work >= WORK_IN_PYTHON
        loop_on(read_logged, referee, logged, is_compiled=is_long)(spins, results)
        return list(results.tolist())


def _coins(bet: str) -> int:
    return int(bet.removeprefix("coins_"))


def _line_of(rules: OneLineRules, text: str) -> tuple[str, ...]:
    if not text or " " in text:
        return ()
    pairs = list(zip(rules.strips, map(int, text.split("-")), strict=True))
    if not all(1 <= stop <= len(strip) for strip, stop in pairs):
        return ()
    return tuple(strip[stop - 1] for strip, stop in pairs)

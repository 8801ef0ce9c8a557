"""Puts wagers before the referee: logged ones for the audit, and fresh ones for `--simulate`."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from casino.core.records import inlined, portable, record
from casino.core.streams import Stream, StreamKey, Words
from casino.core.tallies import loop_on
from casino.core.texts import TextReader, Texts
from casino.games.family import Bet, Tick
from casino.games.reels.referee import VideoReferee, best_patterns, read_wager, referee_for
from casino.games.reels.simulating import count_wagers
from casino.games.reels.stated import Direction, OneLineRules, VideoRules
from casino.games.referee import OutcomeReferee, Settlement

NO_SUCH_SPIN = -1
DASH, SPACE = b"- "
NO_LIMIT = 2**62
# Work is counted in runs tried, each of which takes about 3 ns when compiled.
WORK_IN_PYTHON = 1_000_000
WORK_A_STOP = 10  # of reading its digits
ESTIMATE_WORK = 2_000_000_000


@record
class LoggedStops:
    """Gives back the stops of logged outcomes."""

    stops: Sequence[int]  # from 1
    given: int = 0
    is_impossible: bool = False

    @inlined
    def below(self, bound: int) -> int:
        stop = self.stops[self.given]
        self.given += 1
        if 1 <= stop <= bound:
            return stop - 1
        self.is_impossible = True
        return 0


@portable
def read_stops(outcomes: TextReader, reels: int, stops: Words, spins: Words) -> None:
    """Fill in the outcomes' stops, one after another, and how many spins each outcome has.

    An outcome that is not well formed has no spins and no stops.
    """
    kept = 0
    for at in range(len(spins)):
        outcomes.turn_to(at)
        count, spins[at] = 0, 0
        while _read_spin_stops(outcomes, reels, stops, kept + count * reels):
            count += 1
            if outcomes.is_at_end():
                spins[at] = count
                kept += count * reels
            if not outcomes.takes(SPACE):
                break


@inlined
def _read_spin_stops(text: TextReader, reels: int, stops: Words, first: int) -> bool:
    for reel in range(reels):
        if reel and not text.takes(DASH):
            return False
        stop = text.take_number()
        if stop < 0:
            return False
        stops[first + reel] = stop
    return True


@portable
def read_logged(referee: VideoReferee, logged: LoggedStops, spins: Words, results: Words) -> None:
    """Fill in each logged wager's result, given how many spins it has in the log."""
    for at in range(len(results)):
        end = logged.given + int(spins[at]) * len(referee.base.columns)
        logged.is_impossible = False
        credits = read_wager(referee, logged, spins[at])
        results[at] = NO_SUCH_SPIN if logged.is_impossible or logged.given < end else credits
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
        self._reels = rules.reels if isinstance(rules, VideoRules) else len(rules.strips)

    def settle(self, bet: Bet, outcomes: Texts) -> Words:
        settled = np.tile(Settlement(0, self.cost(bet.name)), (len(outcomes), 1))
        settled[:, 0] = self.credits(outcomes, bet.name)
        return settled

    def cost(self, bet: str) -> int:
        rules = self._rules
        return rules.cost if isinstance(rules, VideoRules) else _coins(bet) * rules.parts

    def credits(self, outcomes: Texts, bet: str) -> Words:
        """Return what each outcome hands back, or `NO_SUCH_SPIN`."""
        rules = self._rules
        spins, results = np.empty((2, len(outcomes)), np.int64)
        stops = np.empty(outcomes.size, np.int64)  # each takes at least one character
        work = work_a_spin(rules) if isinstance(rules, VideoRules) else 0
        self._work += len(outcomes) * (self._reels * WORK_A_STOP + work)
        self._loop(read_stops, outcomes.reader())(self._reels, stops, spins)
        if isinstance(rules, OneLineRules):
            return _read_one_line(rules, stops, spins, _coins(bet))
        self._work += int((spins - 1).clip(0).sum()) * work  # the free spins
        logged = LoggedStops(stops=stops)  # type: ignore[arg-type]
        self._loop(read_logged, referee_for(rules), logged)(spins, results)
        return results

    def _loop(self, loop: Callable[..., None], *records: object) -> Callable[..., None]:
        return loop_on(loop, *records, is_compiled=self._work >= WORK_IN_PYTHON)


def _coins(bet: str) -> int:
    return int(bet.removeprefix("coins_"))


def _read_one_line(rules: OneLineRules, stops: Words, spins: Words, coins: int) -> Words:
    reels, sizes = len(rules.strips), [len(strip) for strip in rules.strips]
    single = np.flatnonzero(spins == 1)
    lines = stops[: spins.sum() * reels].reshape(-1, reels)[spins.cumsum()[single] - 1] - 1
    is_on_strips = ((lines >= 0) & (lines < sizes)).all(axis=1)
    results = np.full(len(spins), NO_SUCH_SPIN)
    results[single[is_on_strips]] = best_patterns(rules, lines[is_on_strips].T, coins)
    return results

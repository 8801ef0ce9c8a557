"""Puts wagers before the referee: logged ones for the audit, and fresh ones for `--simulate`."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from casino.core.money import UNLIMITED
from casino.core.records import inlined, portable, record
from casino.core.streams import Stream, StreamKey, Words
from casino.core.tallies import loop_on
from casino.core.texts import TextReader, Texts
from casino.games.family import Bet, Tick
from casino.games.reels.bonus_referee import NO_SUCH_PRIZE, Raffle, logged_prizes, starts_on_line
from casino.games.reels.referee import (
    VideoReferee,
    best_patterns,
    read_wager,
    referee_for,
    take_bonuses,
)
from casino.games.reels.simulating import count_wagers
from casino.games.reels.stated import BUY, Direction, OneLineRules, VideoRules
from casino.games.referee import OutcomeReferee, Settlement

NO_SUCH_SPIN = -1
DASH, SPACE, SEMICOLON = b"- ;"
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
def read_logged(
    referee: VideoReferee, logged: LoggedStops, spins: Words, results: Words, starts: Words
) -> None:
    """Fill in what each logged wager's reels pay and start, given its number of spins."""
    for at in range(len(results)):
        end = logged.given + int(spins[at]) * len(referee.base.columns)
        logged.is_impossible = False
        credits = read_wager(referee, logged, spins[at])
        results[at] = NO_SUCH_SPIN if logged.is_impossible or logged.given < end else credits
        take_bonuses(referee, starts, at)
        logged.given = end


def work_a_spin(rules: VideoRules) -> int:
    starts = 1 if rules.direction == Direction.LEFT else rules.reels
    return len(rules.base.pays) * (len(rules.lines) or 4 * rules.rows) * starts + 50


def read_block(
    referee: VideoReferee, stream: Stream, key: StreamKey, block: int, results: Words, starts: Words
) -> None:
    if block >= 0:
        stream.start(key, 0, block)
    for at in range(len(results)):
        results[at] = read_wager(referee, stream, NO_LIMIT)
        take_bonuses(referee, starts, at)


def simulate(
    rules: VideoRules, plays: int, key: StreamKey, tick: Tick, is_bought: bool = False
) -> Counter[int]:
    """Return how often a wager won each amount."""
    is_long = plays * work_a_spin(rules) >= WORK_IN_PYTHON
    read = loop_on(read_block, referee_for(rules, is_bought), Stream(), is_compiled=is_long)
    raffle = Raffle(rules.bonuses, key)

    def play_block(key: StreamKey, block: int, results: Words) -> None:
        starts = np.zeros((len(results), len(rules.bonuses)), np.int64)
        read(key, block, results, starts)
        if rules.bonuses:
            np.minimum(results + raffle.prizes(starts), rules.max_win or UNLIMITED, out=results)

    return count_wagers(play_block, plays, key, tick)


class ReelsReferee(OutcomeReferee):
    """An outcome gives the stops in the top row, such as `4-17-9`, then those of any free spins.

    Any bonuses follow a semicolon.
    """

    def __init__(self, rules: OneLineRules | VideoRules) -> None:
        self._rules, self._work = rules, 0
        self._reels = rules.reels if isinstance(rules, VideoRules) else len(rules.strips)

    def settle(self, bet: Bet, outcomes: Texts) -> Words:
        settled = np.tile(Settlement(0, self.cost(bet.name)), (len(outcomes), 1))
        settled[:, 0] = self.credits(outcomes, bet.name)
        return settled

    def cost(self, bet: str) -> int:
        rules = self._rules
        if isinstance(rules, OneLineRules):
            return _coins(bet) * rules.parts
        return rules.buy if bet == BUY and rules.buy else rules.cost

    def credits(self, outcomes: Texts, bet: str) -> Words:
        """Return what each outcome hands back, or `NO_SUCH_SPIN`."""
        rules = self._rules
        if not rules.bonuses:
            return self._read_reels(outcomes, bet)[0]
        stops, bonuses = outcomes.cut_at(SEMICOLON)
        results, starts = self._read_reels(stops, bet)
        coins = _coins(bet) if isinstance(rules, OneLineRules) else 1
        most = rules.max_win if isinstance(rules, VideoRules) and rules.max_win else UNLIMITED
        has_bonus = (starts.any(axis=1) | (bonuses.sizes > 0)) & (results >= 0)
        for at in np.flatnonzero(has_bonus).tolist():
            prizes = logged_prizes(rules.bonuses, rules.cost, starts[at].tolist(), bonuses[at])
            won = min(results[at] + prizes * coins, most)
            results[at] = NO_SUCH_SPIN if prizes == NO_SUCH_PRIZE else won
        return results

    def _read_reels(self, outcomes: Texts, bet: str) -> tuple[Words, Words]:
        """Return what each outcome's stops pay, and the counts with which they start bonuses."""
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
        starts = np.zeros((len(outcomes), len(rules.bonuses)), np.int64)
        self._loop(read_logged, referee_for(rules, bet == BUY), logged)(spins, results, starts)
        return results, starts

    def _loop(self, loop: Callable[..., None], *records: object) -> Callable[..., None]:
        return loop_on(loop, *records, is_compiled=self._work >= WORK_IN_PYTHON)


def _coins(bet: str) -> int:
    return int(bet.removeprefix("coins_"))


def _read_one_line(
    rules: OneLineRules, stops: Words, spins: Words, coins: int
) -> tuple[Words, Words]:
    reels, sizes = len(rules.strips), [len(strip) for strip in rules.strips]
    single = np.flatnonzero(spins == 1)
    lines = stops[: spins.sum() * reels].reshape(-1, reels)[spins.cumsum()[single] - 1] - 1
    is_on_strips = ((lines >= 0) & (lines < sizes)).all(axis=1)
    results = np.full(len(spins), NO_SUCH_SPIN)
    results[single[is_on_strips]] = best_patterns(rules, lines[is_on_strips].T, coins)
    starts = np.zeros((len(spins), len(rules.bonuses)), np.int64)
    starts[single[is_on_strips]] = starts_on_line(rules, lines[is_on_strips].T)
    return results, starts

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
from casino.games.reels.referee.building import referee_for
from casino.games.reels.referee.patterns import best_patterns
from casino.games.reels.referee.records import ValueDrawing, VideoReferee
from casino.games.reels.referee.wagers import read_wager, take_bonuses
from casino.games.reels.simulating import count_wagers
from casino.games.reels.stated import (
    BUY,
    MARK_COUNT,
    MARKS,
    Direction,
    DrawMark,
    OneLineRules,
    VideoRules,
)
from casino.games.referee import OutcomeReferee, Settlement

NO_SUCH_SPIN = -1
DASH, SPACE, SEMICOLON = b"- ;"
SIGNS = tuple(MARKS.encode())
NO_LIMIT = 2**62
# Work is counted in runs tried, each of which takes about 3 ns when compiled.
WORK_IN_PYTHON = 1_000_000
WORK_A_STOP = 10  # of reading its digits
ESTIMATE_WORK = 2_000_000_000


@record
class LoggedStops:
    """Gives back the stops of logged outcomes, and whatever else they drew."""

    stops: Sequence[int]  # from 1. Any other draw is below 0, as `DrawMark` says
    given: int = 0
    end: int = NO_LIMIT  # of the outcome being read
    is_impossible: bool = False

    @inlined
    def take_logged(self) -> int:
        self.given += 1
        return self.stops[self.given - 1] if self.given <= self.end else 0

    @inlined
    def below(self, bound: int) -> int:
        stop = self.take_logged()
        if 1 <= stop <= bound:
            return stop - 1
        self.is_impossible = True
        return 0

    @inlined
    def position_in(self, drawing: ValueDrawing) -> int:
        logged = self.take_logged()
        for at in range(len(drawing.values)):
            if logged == -(drawing.values[at] * MARK_COUNT + drawing.mark):
                return at
        self.is_impossible = True
        return 0


@record
class FreshStops:
    stream: Stream

    @inlined
    def below(self, bound: int) -> int:
        return self.stream.below(bound)

    @inlined
    def position_in(self, drawing: ValueDrawing) -> int:
        rest, position = self.stream.below(drawing.total), 0
        for weight in drawing.weights:
            rest -= weight
            position += rest >= 0
        return position


@portable
def read_stops(outcomes: TextReader, reels: int, stops: Words, spins: Words, ends: Words) -> None:
    """Fill in the outcomes' draws, one after another. For each, give its spins and its draws' end.

    An outcome that is not well formed has no spins and no draws.
    """
    kept = 0
    for at in range(len(spins)):
        outcomes.turn_to(at)
        count, spins[at] = 0, 0
        end = _read_spin_stops(outcomes, reels, stops, kept)
        while end:
            count += 1
            if outcomes.is_at_end():
                spins[at], kept = count, end
            end = _read_spin_stops(outcomes, reels, stops, end) if outcomes.takes(SPACE) else 0
        ends[at] = kept


@inlined
def _read_spin_stops(text: TextReader, reels: int, stops: Words, at: int) -> int:
    """Put one spin's draws from `at` on, and return their end, or 0 if it is not well formed."""
    if text.takes(SIGNS[DrawMark.FEATURE.value]):
        if not (_read_marked(text, DrawMark.FEATURE.value, stops, at) and text.takes(SPACE)):
            return 0
        at += 1
    for reel in range(reels):
        if reel and not text.takes(DASH):
            return 0
        stop = text.take_number()
        if stop < 0:
            return 0
        stops[at] = stop
        at += 1
    for mark in range(DrawMark.FEATURE.value):  # the heights, and then the wilds' multipliers
        while text.takes(SIGNS[mark]):
            if not _read_marked(text, mark, stops, at):
                return 0
            at += 1
    return at


@inlined
def _read_marked(text: TextReader, mark: int, stops: Words, at: int) -> bool:
    value = text.take_number()
    stops[at] = -(value * MARK_COUNT + mark)
    return value > 0


@portable
def read_logged(
    referee: VideoReferee,
    logged: LoggedStops,
    spins: Words,
    ends: Words,
    results: Words,
    starts: Words,
) -> None:
    """Fill in what each logged wager's reels pay and start, given what `read_stops` found."""
    for at in range(len(results)):
        logged.end, logged.is_impossible = ends[at], False
        credits = read_wager(referee, logged, spins[at])
        results[at] = NO_SUCH_SPIN if logged.is_impossible or logged.given < ends[at] else credits
        take_bonuses(referee, starts, at)
        logged.given = ends[at]


def work_a_spin(rules: VideoRules) -> int:
    starts = 1 if rules.direction == Direction.LEFT else rules.reels
    return len(rules.base.pays) * (len(rules.lines) or 4 * rules.rows) * starts + 50


def read_block(
    referee: VideoReferee,
    fresh: FreshStops,
    key: StreamKey,
    block: int,
    results: Words,
    starts: Words,
) -> None:
    if block >= 0:
        fresh.stream.start(key, 0, block)
    for at in range(len(results)):
        results[at] = read_wager(referee, fresh, NO_LIMIT)
        take_bonuses(referee, starts, at)


def simulate(
    rules: VideoRules, plays: int, key: StreamKey, tick: Tick, is_bought: bool = False
) -> Counter[int]:
    """Return how often a wager won each amount."""
    is_long = plays * work_a_spin(rules) >= WORK_IN_PYTHON
    fresh = FreshStops(stream=Stream())
    read = loop_on(read_block, referee_for(rules, is_bought), fresh, is_compiled=is_long)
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
        spins, ends, results = np.empty((3, len(outcomes)), np.int64)
        stops = np.empty(outcomes.size, np.int64)  # each takes at least one character
        work = work_a_spin(rules) if isinstance(rules, VideoRules) else 0
        self._work += len(outcomes) * (self._reels * WORK_A_STOP + work)
        self._loop(read_stops, outcomes.reader())(self._reels, stops, spins, ends)
        if isinstance(rules, OneLineRules):
            return _read_one_line(rules, stops, spins, ends, _coins(bet))
        self._work += int((spins - 1).clip(0).sum()) * work  # the free spins
        logged = LoggedStops(stops=stops)  # type: ignore[arg-type]
        starts = np.zeros((len(outcomes), len(rules.bonuses)), np.int64)
        self._loop(read_logged, referee_for(rules, bet == BUY), logged)(
            spins, ends, results, starts
        )
        return results, starts

    def _loop(self, loop: Callable[..., None], *records: object) -> Callable[..., None]:
        return loop_on(loop, *records, is_compiled=self._work >= WORK_IN_PYTHON)


def _coins(bet: str) -> int:
    return int(bet.removeprefix("coins_"))


def _read_one_line(
    rules: OneLineRules, stops: Words, spins: Words, ends: Words, coins: int
) -> tuple[Words, Words]:
    reels, sizes = len(rules.strips), [len(strip) for strip in rules.strips]
    single = np.flatnonzero((spins == 1) & (np.diff(ends, prepend=0) == reels))
    lines = stops[ends[single, None] + np.arange(-reels, 0)] - 1
    is_on_strips = ((lines >= 0) & (lines < sizes)).all(axis=1)
    results = np.full(len(spins), NO_SUCH_SPIN)
    results[single[is_on_strips]] = best_patterns(rules, lines[is_on_strips].T, coins)
    starts = np.zeros((len(spins), len(rules.bonuses)), np.int64)
    starts[single[is_on_strips]] = starts_on_line(rules, lines[is_on_strips].T)
    return results, starts

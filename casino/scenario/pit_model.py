"""A checked pit and its jackpot. Money is in cents, and time in milliseconds from the opening."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from casino.core.money import UNLIMITED
from casino.floor.programme import Shift
from casino.games.family import Bet, Playable
from casino.scenario.schedules import DailyHours, Schedule


@dataclass(frozen=True)
class Progressive:
    """An entry under `jackpots`."""

    name: str
    seed: int
    contribution: Fraction
    chance: Fraction | None  # None where it is won in another way
    meter: int  # what it shows as the period begins
    must_hit_by: int | None  # where it is won as the meter passes a secret point up to this

    @property
    def by_top_award(self) -> bool:
        return not (self.chance or self.must_hit_by)

    @property
    def logged_name(self) -> str:
        return f"jackpot:{self.name}"

    def chance_on(self, game: Playable, bet: Bet) -> Fraction:
        """Return a wager's fixed chance of winning it, which is 0 where that is up to the meter."""
        return game.returns(bet).top[1] if self.by_top_award else self.chance or Fraction(0)

    def cost_of_wager(self, game: Playable, bet: Bet, stake: Fraction) -> Fraction:
        """Return what a wager wins of it in the long run: its share of the meter and of the seeds.

        For one that must hit, this takes every stake to be the same, and leaves out the meter's
        rounding to whole cents.
        """
        step = stake * self.contribution
        if not self.must_hit_by:
            return step + self.seed * self.chance_on(game, bet)
        span = self.must_hit_by - self.seed
        whole_steps, rest = divmod(span, step)
        wagers_a_hit = (whole_steps + 1) * (1 - whole_steps * step / (2 * span))
        beyond_limit = rest / span * (step - rest)  # which the house keeps
        return step + (self.seed - beyond_limit) / wagers_a_hit


class PitWeek(NamedTuple):
    """A pit's schedules in full, with the times that the period itself never reaches."""

    counts: Schedule[int]
    min_bets: Schedule[int]
    max_bets: Schedule[int]
    hours: DailyHours


@dataclass(frozen=True)
class Pit:
    """The like tables of one entry under `tables`. They share one queue."""

    name: str
    game: Playable
    counts: Schedule[int]
    seats: int
    paces: Mapping[int, int]  # from this many seats taken: the time of a round
    min_bets: Schedule[int]
    max_bets: Schedule[int]  # never above `max_total`
    max_total: int
    shifts: tuple[Shift, ...]
    cost_per_hour: int
    week: PitWeek
    jackpot: Progressive | None = None
    spare: int = 0  # further tables, which only users' processes can open

    @property
    def all_tables(self) -> int:
        return self.most_tables + self.spare

    @cached_property
    def most_tables(self) -> int:
        return max(self.counts.values)

    @cached_property
    def min_bet(self) -> int:
        """Return the lowest that the minimum ever is."""
        return min(self.min_bets.values)

    @cached_property
    def max_bet(self) -> int:
        """Return the highest that the maximum ever is."""
        return max(self.max_bets.values)

    @property
    def is_open_ended(self) -> bool:
        return bool(self.shifts) and self.shifts[-1].closes_ms == UNLIMITED

    @property
    def has_schedule(self) -> bool:
        return not (self.counts.is_steady and self.min_bets.is_steady and self.max_bets.is_steady)

    @property
    def labels(self) -> list[str]:
        labels = [f"{self.name}-{number}" for number in range(1, self.all_tables + 1)]
        return [self.name, *labels[1:]] if labels and self.counts.at(0) <= 1 else labels

    def closes_before(self, end_ms: int) -> bool:
        """Return whether the pit is left with no open table before this time, after having one."""
        spans = list(self.open_spans())
        starts = {start for start, _, _ in spans}
        return any(end < end_ms and end not in starts for _, end, _ in spans)

    def open_spans(self) -> Iterator[tuple[int, int, int]]:
        """Yield the start, end and number of tables of each stretch in which some are open."""
        if self.counts.is_steady:
            yield from ((*shift, self.most_tables) for shift in self.shifts if self.most_tables)
            return
        for start, end, count in self.counts.spans(self.shifts[-1].closes_ms):
            at = bisect_right(self.shifts, start, key=lambda shift: shift.closes_ms)
            for opens, closes in self.shifts[at : at + 8]:  # a week's, at most
                if count and opens < end:
                    yield max(start, opens), min(end, closes), count

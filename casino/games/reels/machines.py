"""One-line and video machines as games that any engine can play."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial

from casino.core.errors import ScenarioError
from casino.core.money import MAX_RATIO_SIZE
from casino.core.streams import Stream, StreamKey
from casino.games.counting.pay_table import count_plays
from casino.games.counting.returns import Chances, Returns
from casino.games.playable import (
    MACHINE,
    WORTH_COMPILING,
    Bet,
    Playable,
    Tick,
    TooLargeToCount,
    unwatched,
)
from casino.games.reels.counting import count_spins
from casino.games.reels.lanes import Pattern, Patterns, Runs
from casino.games.reels.reel_set import ReelSet, Strips
from casino.games.reels.referee import OneLineRules, VideoRules
from casino.games.reels.spinning import END_OF_STOPS, FreeSpins, ReelRules, reel_rules, spin

NO_FREE_SPINS = FreeSpins(scatters=10**6, spins=0, multiplier=1, retrigger=False)
# Room for a feature that wins the top award this many times over.
HEADROOM = 10_000


class _Logged:
    """Gives back the stops of a logged outcome."""

    def __init__(self, outcome: str) -> None:
        self.stops = [int(stop) - 1 for stop in reversed(re.split("[- ]", outcome))]

    def below(self, bound: int) -> int:
        if not self.stops or not 0 <= self.stops[-1] < bound:
            raise ValueError("no such stop")
        return self.stops.pop()


class Machine(Playable):
    """An outcome lists the stops from 1, such as `4-17-9`, with those of free spins after it."""

    style, logs_draws = MACHINE, True
    base: ReelSet
    free: ReelSet
    stated: OneLineRules | VideoRules  # for the referee
    spellings: Mapping[str, str]
    scatter_pays: Sequence[int] = (0,)  # credits, by count
    feature = NO_FREE_SPINS

    def rules(self) -> ReelRules:
        return reel_rules(self.base, self.free, self.scatter_pays, self.feature)

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        stops = list(map(str, draws[outcome : draws.index(END_OF_STOPS, outcome)]))
        reels = len(self.base.reels)
        return " ".join("-".join(stops[at : at + reels]) for at in range(0, len(stops), reels))

    @cached_property
    def _rules(self) -> ReelRules:
        return self.rules()

    def result_of(self, outcome: str) -> int | None:
        try:
            logged = _Logged(outcome)
            result = spin(self._rules, logged, None)
        except ValueError:
            return None
        return None if logged.stops else result

    def play(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        if plays < WORTH_COMPILING:
            return count_plays(partial(spin, self._rules, Stream(key), None), plays, tick)
        from casino.games.reels.simulating import count_results

        return count_results(self._rules, plays, key, tick)


class OneLineMachine(Machine):
    """A round's result is the position of its award in `awards`."""

    def __init__(self, name: str, strips: Strips, patterns: Sequence[Pattern]) -> None:
        rule = Patterns(patterns)
        self.name, self.patterns = name, patterns
        self.base = self.free = ReelSet(rule, strips, rows=1, scatter=None)
        self.awards = rule.awards
        self.award_hits = {win.value: hits for win, hits in self.base.hits.items()}
        self.award_hits[0] = self.base.cycle - self.base.hits.total()
        self.bets = tuple(self._bet(coins) for coins in range(1, len(patterns[0].pays) + 1))

    def _bet(self, coins: int) -> Bet:
        credits = tuple(award[coins - 1].pays[coins - 1] if award else 0 for award in self.awards)
        back = sum(credits[award] * hits for award, hits in self.award_hits.items())
        return Bet(f"coins_{coins}", credits, coins, Fraction(back, coins * self.base.cycle))

    def returns(self, bet: Bet) -> Returns:
        chances: Chances = defaultdict(Fraction)
        for award, hits in self.award_hits.items():
            if hits:
                chances[bet.returns[award]] += Fraction(hits, self.base.cycle)
        return Returns(bet.denominator, dict(chances))


class VideoMachine(Machine):
    """A round's result is the credits won."""

    def __init__(
        self,
        name: str,
        rule: Runs,
        cost: int,
        base: ReelSet,
        free: ReelSet,
        scatter_bets: Mapping[int, int],
        feature: FreeSpins,
    ) -> None:
        self.name, self.rule, self.cost, self.feature = name, rule, cost, feature
        self.base, self.free = base, free
        # A count that is not listed pays as the next one below it.
        self.scatter_pays = [
            cost * scatter_bets.get(max((n for n in scatter_bets if n <= count), default=0), 0)
            for count in range(max(*base.scatter_hits, *free.scatter_hits) + 1)
        ]
        top = max(int(reels.values.max()) for reels in (base, free)) * base.lanes
        if (top + max(self.scatter_pays)) * feature.multiplier * cost * HEADROOM >= MAX_RATIO_SIZE:
            raise ScenarioError("the pays are too large to store")
        if self.retriggers_a_spin * feature.spins >= 1:
            raise EndlessFeature(
                "the free spins retrigger without end on average: each one wins "
                f"{float(self.retriggers_a_spin * feature.spins):.3g} more, which must be below 1"
            )
        rtp = self.lane_return(base) + self.scatter_return(base) + self.feature_return
        self.bets = (Bet("spin", range(MAX_RATIO_SIZE), cost, rtp),)

    def lane_return(self, reels: ReelSet) -> Fraction:
        credits = sum(win.value * hits for win, hits in reels.hits.items())
        return Fraction(credits, self.cost * reels.cycle)

    def scatter_return(self, reels: ReelSet) -> Fraction:
        credits = sum(self.scatter_pays[count] * hits for count, hits in reels.scatter_hits.items())
        return Fraction(credits, self.cost * reels.cycle)

    def trigger_chance(self, reels: ReelSet) -> Fraction:
        hits = (
            hits for count, hits in reels.scatter_hits.items() if count >= self.feature.scatters
        )
        return Fraction(sum(hits), reels.cycle)

    @property
    def retriggers_a_spin(self) -> Fraction:
        return self.trigger_chance(self.free) * self.feature.retrigger

    @property
    def feature_length(self) -> Fraction:
        """The mean number of free spins that a trigger leads to."""
        return self.feature.spins / (1 - self.feature.spins * self.retriggers_a_spin)

    @property
    def free_spins_a_wager(self) -> Fraction:
        return self.trigger_chance(self.base) * self.feature_length

    @property
    def feature_return(self) -> Fraction:
        one_spin = self.lane_return(self.free) + self.scatter_return(self.free)
        return self.free_spins_a_wager * self.feature.multiplier * one_spin

    def returns(self, bet: Bet) -> Returns:
        if isinstance(self._counted, TooLargeToCount):
            raise self._counted
        return self._counted

    @cached_property
    def _counted(self) -> Returns | TooLargeToCount:
        """Giving up takes time too, so that is remembered as well."""
        try:
            return self._count()
        except TooLargeToCount as error:
            return error.with_traceback(None)

    def _count(self) -> Returns:
        spins = count_spins(self.base)
        plain, triggering = self._split(spins, 1, triggers=True)
        if not triggering:
            return Returns(self.cost, plain)
        free_spins = spins if self.free is self.base else count_spins(self.free)
        free = self._split(free_spins, self.feature.multiplier, self.feature.retrigger)
        return Returns(self.cost, plain, triggering, Returns(self.cost, *free), self.feature.spins)

    def _split(
        self, spins: dict[tuple[int, int], int], multiplier: int, triggers: bool
    ) -> tuple[Chances, Chances]:
        """The chances of each amount on spins that win no free spins, and on those that do."""
        parts: tuple[Chances, Chances] = defaultdict(Fraction), defaultdict(Fraction)
        cycle = sum(spins.values())
        for (credits, scatters), hits in spins.items():
            part = parts[triggers and scatters >= self.feature.scatters]
            part[(credits + self.scatter_pays[scatters]) * multiplier] += Fraction(hits, cycle)
        return dict(parts[0]), dict(parts[1])


class EndlessFeature(ScenarioError):
    pass

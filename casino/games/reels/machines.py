"""Slot machines as games that any engine can play, and the one-line machine."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from operator import indexOf
from typing import Any

import numpy as np

from casino.core.errors import RunError, ScenarioError
from casino.core.graphs import Graph
from casino.core.money import MAX_RATIO_SIZE, UNLIMITED
from casino.core.streams import StreamKey
from casino.games.counting.returns import Chances, Returns
from casino.games.family import MACHINE, Bet, Playable, Tick, unwatched
from casino.games.odds import Odds
from casino.games.reels.flattening import flatten
from casino.games.reels.graphing import graph_of
from casino.games.reels.pay_rules import Patterns
from casino.games.reels.reel_set import ReelSet
from casino.games.reels.referee import best_patterns
from casino.games.reels.refereeing import ReelsReferee
from casino.games.reels.simulating import count_lines
from casino.games.reels.spinning import END_OF_STOPS, ReelRules, SpinningReels, play_reels
from casino.games.reels.stated import OneLineRules, Strips, VideoRules
from casino.games.rounds import GOES_ON, Shortcut


class Machine(Playable):
    """An outcome lists the stops from 1, such as `4-17-9`, with those of free spins after it.

    `play` has the referee read each window, and so checks the tables that spin and count.
    """

    style, logs_draws = MACHINE, True
    base: ReelSet
    free: ReelSet  # the same as `base`, unless free spins pay differently
    _free_spins: Sequence[int] = (0,)  # these three are as in `ReelRules`
    _more_free_spins: Sequence[int] = (0,)
    _max_win = UNLIMITED
    stated: OneLineRules | VideoRules
    spellings: Mapping[str, str] = {}
    definition: Mapping[str, Any]  # as written, with any sheet of strips read in

    @property
    def strip_sets(self) -> dict[str, Strips]:
        return {"base game": self.base.strips}

    def spelt(self, symbol: str) -> str:
        """Return a symbol as it was first written."""
        return self.spellings.get(symbol, symbol)

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        stops = list(map(str, draws[outcome : draws.index(END_OF_STOPS, outcome)]))
        reels = len(self.base.reels)
        return " ".join("-".join(stops[at : at + reels]) for at in range(0, len(stops), reels))

    def rules(self) -> ReelRules:
        base = flatten(self.base)
        free = base if self.free is self.base else flatten(self.free)
        base.graph, free.graph = self._graphs
        return ReelRules(
            play=play_reels,
            shortcut=self._shortcut(base),
            base=base,
            free=free,
            free_spins=list(self._free_spins),
            more_free_spins=list(self._more_free_spins),
            max_win=self._max_win,
        )

    @cached_property
    def _graphs(self) -> tuple[Graph | None, Graph | None]:
        """Return the graphs of the base game and of free spins, which every shard shares."""
        if self.base.reads_cells:
            return None, None
        base = graph_of(self.base)
        free = base if self.free is self.base or not base else graph_of(self.free)
        if base and free and free.steps == base.steps:  # as where free spins only multiply the pays
            free.steps = base.steps
        return base, free

    def _shortcut(self, base: SpinningReels) -> Shortcut | None:
        """Return the shortcut for wagers that win no free spins."""
        if not base.graph:
            return None
        by_code = zip(base.scatter_pays, base.triggers, strict=True)
        endings = [GOES_ON if self._free_spins[count] else pay for pay, count in by_code]
        return Shortcut(graph=base.graph, endings=endings, most=self._max_win)

    def referee(self) -> ReelsReferee:
        return ReelsReferee(self.stated)


class OneLineMachine(Machine):
    """A round's result is the position of its award in `awards`."""

    stated: OneLineRules

    def __init__(self, name: str, stated: OneLineRules) -> None:
        rule = Patterns(stated.patterns)
        self.name, self.stated, self.awards = name, stated, rule.awards
        self.base = self.free = ReelSet(rule, stated.strips)
        self.award_hits = {win.value: hits for win, hits in self.base.hits.items()}
        self.award_hits[0] = self.base.cycle - self.base.hits.total()
        self.bets = tuple(map(self._bet, range(1, len(stated.patterns[0].pays) + 1)))

    def _bet(self, coins: int) -> Bet:
        credits = tuple(award[coins - 1].pays[coins - 1] if award else 0 for award in self.awards)
        back = sum(credits[award] * hits for award, hits in self.award_hits.items())
        cost = coins * self.stated.parts
        if max(credits) * cost >= MAX_RATIO_SIZE:
            raise ScenarioError("the pays are too large to store")
        return Bet(f"coins_{coins}", credits, cost, Fraction(back, cost * self.base.cycle))

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.reels.odds import OneLineOdds

        return OneLineOdds(self, only, played)

    def returns(self, bet: Bet) -> Returns:
        chances: Chances = defaultdict(Fraction)
        for award, hits in self.award_hits.items():
            if hits:
                chances[bet.returns[award]] += Fraction(hits, self.base.cycle)
        return Returns(bet.denominator, dict(chances))

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        by_award = zip(*(bet.returns for bet in self.bets), strict=True)
        awards, results = {pays: at for at, pays in enumerate(by_award)}, Counter[int]()
        lines = count_lines(self.stated.strips, plays, key, tick)
        stops = np.array([list(map(indexOf, self.stated.strips, line)) for line in lines]).T
        by_coins = (best_patterns(self.stated, stops, 1 + n) for n in range(len(self.bets)))
        by_line = zip(*(pays.tolist() for pays in by_coins), strict=True)
        for (line, times), pays in zip(lines.items(), by_line, strict=True):
            if pays not in awards:
                raise RunError(f"{' '.join(line)} pays what no counted line does; please report it")
            results[awards[pays]] += times
        return results

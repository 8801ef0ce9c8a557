"""Slot machines as games that any engine can play, and the one-line machine."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import prod
from operator import indexOf
from typing import Any, Self

import numpy as np

from casino.core.errors import RunError, ScenarioError
from casino.core.graphs import Graph
from casino.core.money import MAX_RATIO_SIZE, UNLIMITED
from casino.core.pickers import picker_for
from casino.core.streams import StreamKey
from casino.core.tallies import block_sizes, counts_of
from casino.games.counting.returns import Chances, Returns
from casino.games.family import MACHINE, Bet, Playable, Tick, unwatched
from casino.games.odds import Odds
from casino.games.reels.bonus_referee import Raffle, starts_on_line
from casino.games.reels.bonuses import MOST_TOTALS, starts_in, with_prizes
from casino.games.reels.counting import THOROUGH
from casino.games.reels.flattening import flatten
from casino.games.reels.graphing import graph_of
from casino.games.reels.modes import Tally
from casino.games.reels.pay_rules import Patterns
from casino.games.reels.reel_set import ReelSet, too_large
from casino.games.reels.referee.patterns import best_patterns
from casino.games.reels.refereeing import ReelsReferee
from casino.games.reels.simulating import BLOCK, count_lines
from casino.games.reels.spinning import (
    END_OF_STOPS,
    PrizeWheel,
    ReelRules,
    SpinningReels,
    play_reels,
)
from casino.games.reels.stated import Bonus, OneLineRules, Strips, VideoRules
from casino.games.rounds import GOES_ON, Shortcut


class Machine(Playable):
    """An outcome lists the stops from 1, such as `4-17-9`, with those of free spins after it.

    Each bonus that was played follows, with its count and its prize in total bets, as in
    `4-17-9; 7 coin pay 37.5`.

    `tally` has the referee read each window, and so checks the tables that spin and count.
    """

    style, logs_draws = MACHINE, True
    _free_spins: Sequence[int] = (0,)  # these four are as in `ReelRules`
    _more_free_spins: Sequence[int] = (0,)
    _max_win = UNLIMITED
    _bought_spins = 0
    bonus_hits: Sequence[Counter[int]]  # by bonus: how often each count starts it
    has_exact_triggers = True  # whether those, and the chance of free spins, are of whole spins
    stated: OneLineRules | VideoRules
    spellings: Mapping[str, str] = {}
    definition: Mapping[str, Any]  # as written, with any sheet of strips read in

    @property
    def strip_sets(self) -> dict[str, Strips]:
        return {"base game": self.stated.strips}

    @property
    def cycle(self) -> int:
        return prod(map(len, self.stated.strips))

    @cached_property
    def symbols(self) -> list[str]:
        return sorted(set().union(*self.stated.strips))

    @cached_property
    def bonus_whole(self) -> int:
        """Return the paid spins that `bonus_hits` are out of: a cycle, unless more is drawn."""
        return self.cycle

    @property
    def has_exact_means(self) -> bool:
        """Return whether the means of all spins are of the whole cycle."""
        return True

    @property
    def tuned_bet(self) -> Bet:
        """Return the bet whose return is the machine's: a paid spin, with the most coins."""
        return next(bet for bet in reversed(self.bets) if not bet.payoff.is_bought)

    def spelt(self, symbol: str) -> str:
        """Return a symbol as it was first written."""
        return self.spellings.get(symbol, symbol)

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        end = draws.index(END_OF_STOPS, outcome)
        text = self._spins_text(draws[outcome:end])
        return text + self._bonus_text(draws, end + 1) if self.stated.bonuses else text

    def _spins_text(self, draws: list[int]) -> str:
        stops, reels = list(map(str, draws)), len(self.stated.strips)
        return " ".join("-".join(stops[at : at + reels]) for at in range(0, len(stops), reels))

    def _bonus_text(self, draws: list[int], first: int) -> str:
        text = ""
        for at, bonus in enumerate(self.stated.bonuses):
            count, prize = draws[first + 2 * at : first + 2 * at + 2]
            if count:
                text += f"; {count} {bonus.symbol} pay {_in_full(prize, self.stated.cost)}"
        return text

    @property
    def _bonus_results(self) -> Sequence[Bonus]:
        """Return the bonuses, with what each prize adds to a round's result in its place."""
        return self.stated.bonuses

    @cached_property
    def wheels(self) -> list[list[PrizeWheel]]:
        """Return each bonus's `SpinningBonus.wheels`."""
        return [
            [
                PrizeWheel(
                    picker=picker_for(list(bonus.prizes[count].values())),
                    prizes=list(bonus.prizes[count]),
                    results=list(results.prizes[count]),
                )
                for count in sorted(bonus.prizes, reverse=True)
            ]
            for bonus, results in zip(self.stated.bonuses, self._bonus_results, strict=True)
        ]

    @abstractmethod
    def with_strips(self, strips: Strips) -> Self:
        """Return the machine with other strips for its base game."""

    def referee(self) -> ReelsReferee:
        return ReelsReferee(self.stated)


class TabledMachine(Machine):
    """A machine that is spun and counted by the tables of its lines."""

    base: ReelSet
    free: ReelSet  # the same as `base`, unless free spins pay differently

    def rules(self) -> ReelRules:
        base = flatten(self.base)
        free = base if self.free is self.base else flatten(self.free)
        base.graph, free.graph = self._graphs
        for bonus, wheels in zip(base.bonuses, self.wheels, strict=True):
            bonus.wheels = wheels
        return ReelRules(
            play=play_reels,
            shortcut=self._shortcut(base),
            base=base,
            free=free,
            free_spins=list(self._free_spins),
            more_free_spins=list(self._more_free_spins),
            max_win=self._max_win,
            bought_spins=self._bought_spins,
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
        """Return the shortcut for wagers that win no free spins and start no bonus."""
        if not base.graph:
            return None
        by_code = zip(base.scatter_pays, base.triggers, strict=True)
        endings = [GOES_ON if self._free_spins[count] else pay for pay, count in by_code]
        for starts in self.base.bonus_starts:
            for code in np.flatnonzero(starts).tolist():
                endings[code] = GOES_ON
        return Shortcut(graph=base.graph, endings=endings, most=self._max_win)


def _in_full(amount: int, per: int) -> str:
    """Return a ratio as a decimal if that is short and exact, and otherwise as a fraction."""
    is_short = amount * 10**8 % per == 0
    return f"{Decimal(amount) / per:f}" if is_short else str(Fraction(amount, per))


class OneLineMachine(TabledMachine):
    """A round's result is the position of its award in `awards`.

    It has a further digit for each bonus: the position of the prize among all of that bonus's.
    """

    stated: OneLineRules

    def __init__(self, name: str, stated: OneLineRules) -> None:
        rule = Patterns(stated.patterns)
        self.name, self.stated, self.awards = name, stated, rule.awards
        self.base = self.free = ReelSet(rule, stated.strips)
        self.award_hits = {win.value: hits for win, hits in self.base.hits.items()}
        self.award_hits[0] = self.base.cycle - self.base.hits.total()
        self._prizes = [sorted({0}.union(*bonus.prizes.values())) for bonus in stated.bonuses]
        if stated.bonuses and len(self.awards) * prod(map(len, self._prizes)) > MOST_TOTALS:
            raise too_large("mixes of a pattern and the prizes of its bonuses")
        self.base.add_bonuses(stated.bonuses)
        spins = self._count_spins()
        self.bonus_hits = starts_in(spins, stated.bonuses)
        with_bonuses = with_prizes(spins, self._bonus_results, THOROUGH)
        self._result_weights = {result: n for (result, _), n in with_bonuses.items()}
        self.bets = tuple(map(self._bet, range(1, len(stated.patterns[0].pays) + 1)))

    def with_strips(self, strips: Strips) -> Self:
        return type(self)(self.name, replace(self.stated, strips=strips))

    def _count_spins(self) -> Tally:
        """Return the cycle's tally, with each award in place of its pay."""
        base = self.base
        if not base.bonuses:
            return Tally({(award, 0): hits for award, hits in self.award_hits.items()})
        spins, tally = Counter({(int(base.starts[0]), 0): 1}), Tally()  # by state and scatter code
        for reel in base.reels:
            before, spins = spins, Counter()
            marks, stops = base.scatter_marks[reel.cells[:, 0]].tolist(), reel.stops.tolist()
            for (state, code), hits in before.items():
                states = reel.follow[state, reel.seen[:, 0]].tolist()
                for after, mark, times in zip(states, marks, stops, strict=True):
                    spins[after, code + mark] += hits * times
        for (state, code), hits in spins.items():
            tally[base.wins[state].value, 0, *base.starts_by(code)] += hits
        return tally

    @property
    def _bonus_results(self) -> Sequence[Bonus]:
        found, digit = [], len(self.awards)
        for bonus, prizes in zip(self.stated.bonuses, self._prizes, strict=True):
            results = {prize: digit * at for at, prize in enumerate(prizes)}
            by_count = {
                count: {results[prize]: weight for prize, weight in weights.items()}
                for count, weights in bonus.prizes.items()
            }
            found.append(Bonus(bonus.symbol, by_count))
            digit *= len(prizes)
        return found

    def _bet(self, coins: int) -> Bet:
        credits = tuple(award[coins - 1].pays[coins - 1] if award else 0 for award in self.awards)
        for prizes in self._prizes:
            credits = tuple(won + prize * coins for prize in prizes for won in credits)
        back = sum(credits[result] * weight for result, weight in self._result_weights.items())
        cost = coins * self.stated.parts
        if max(credits) * cost >= MAX_RATIO_SIZE:
            raise ScenarioError("the pays are too large to store")
        whole = sum(self._result_weights.values())
        return Bet(f"coins_{coins}", credits, cost, Fraction(back, cost * whole))

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.reels.odds import OneLineOdds

        return OneLineOdds(self, only, played)

    def returns(self, bet: Bet) -> Returns:
        chances: Chances = defaultdict(Fraction)
        whole = sum(self._result_weights.values())
        for result, weight in self._result_weights.items():
            if weight:
                chances[bet.returns[result]] += Fraction(weight, whole)
        return Returns(bet.denominator, dict(chances))

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        by_award = zip(*(bet.returns for bet in self.bets), strict=True)
        awards, results = {pays: at for at, pays in enumerate(by_award)}, Counter[int]()
        lines = count_lines(self.stated.strips, plays, key, tick)
        stops = np.array([list(map(indexOf, self.stated.strips, line)) for line in lines]).T
        by_coins = (best_patterns(self.stated, stops, 1 + n) for n in range(len(self.bets)))
        by_line = zip(*(pays.tolist() for pays in by_coins), strict=True)
        raffle, starts = Raffle(self.stated.bonuses, key), starts_on_line(self.stated, stops)
        for (line, times), pays, counts in zip(lines.items(), by_line, starts, strict=True):
            prizes = Counter[int]() if counts.any() else Counter({0: times})
            for spins in block_sizes(times - prizes.total(), BLOCK):
                prizes.update(counts_of(raffle.prizes(np.tile(counts, (spins, 1)))))
            for prize, spins in prizes.items():
                won = tuple(pay + prize * coins for coins, pay in enumerate(pays, 1))
                if won not in awards:
                    cause = f"{' '.join(line)} pays what no counted line does"
                    raise RunError(f"{cause}; please report it")
                results[awards[won]] += spins
        return results

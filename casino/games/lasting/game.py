"""Games whose bets can stay on the layout for several rounds, such as craps.

The table is in a *phase*, such as its point, and each bet is at a *stage*, such as a come bet's
own point. Both are numbered from 0, where they begin. A game states in plain Python what a round
does to each. That rule is tabulated once, and the floor and the exact odds both follow the table.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.logs import Log
from casino.core.money import scale
from casino.core.pickers import Picker, pick, picker_for
from casino.core.records import record
from casino.core.streams import Stream
from casino.games.counting.pay_table import PayTable, in_parts
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Playable, TableLuck, Transition
from casino.games.odds import Odds
from casino.games.rounds import PLAIN_TERMS, STAYS, Rules, Spot, Terms


class Stays(NamedTuple):
    """The bet is not resolved, and is now at this stage."""

    stage: int = 0


Verdict = Fraction | Stays  # a fraction is what each unit staked gets back


class BetRule(NamedTuple):
    judge: Callable[[int, str], Verdict]  # from the bet's stage and the round's outcome
    terms: Terms = PLAIN_TERMS
    stages: int = 1
    off_in: tuple[int, ...] = ()  # the phases in which it neither wins nor loses
    backs: tuple[str, int] | None = None  # of odds: their line bet, and its stage


@dataclass(frozen=True, kw_only=True)
class LastingBet(Bet):
    """A bet whose `returns` go by stage, phase and result, and hold `~stage` where it stays."""

    stages: tuple[Returns, ...]  # what it hands back in the end, from each stage
    working_phase: int


@record
class LastingRules(Rules):
    picker: Picker
    next_phases: Sequence[int]  # by phase and result
    phases: int
    results: int


def play_lasting(
    rules: LastingRules, spots: Spot | None, stream: Stream, draws: Log | None
) -> None:
    result = pick(rules.picker, stream.word())
    now, each_stage = rules.phase * rules.results + result, rules.phases * rules.results
    while spots:
        returned = spots.payoff.returns[spots.stage * each_stage + now]
        if returned < 0:
            spots.stage, spots.payout = ~returned, STAYS
        else:
            spots.returned = returned
            spots.payout = scale(spots.stake, returned, spots.payoff.denominator)
        spots.outcome = result
        spots = spots.next
    rules.phase, rules.outcome = rules.next_phases[now], result


class LastingGame(Playable):
    """A game whose outcomes come from `pay_table`, which also pays each bet whose rule is None."""

    bets_last = has_exact_edges = True
    bets: tuple[LastingBet, ...]
    named: Mapping[str, LastingBet]

    def __init__(
        self,
        pay_table: PayTable,
        bet_rules: Mapping[str, BetRule | None],
        phases: int = 1,
        next_phase: Callable[[int, str], int] = lambda phase, outcome: 0,
    ) -> None:
        self.name, self.style, self.phases = pay_table.name, pay_table.style, phases
        self.pay_table, outcomes = pay_table, pay_table.outcomes
        self.weights, self.chances = pay_table.weights, list(pay_table.chances.values())
        self._picker = picker_for(pay_table.weights)
        self.next_phases = [next_phase(at, each) for at in range(phases) for each in outcomes]
        self.bets = tuple(
            self._tabulated(name, rule or self._one_round(pay_table.named[name]))
            for name, rule in bet_rules.items()
        )

    def _one_round(self, bet: Bet) -> BetRule:
        back = dict(zip(self.pay_table.outcomes, bet.returns, strict=True))
        return BetRule(lambda _, outcome: Fraction(back[outcome], bet.denominator))

    def _tabulated(self, name: str, rule: BetRule) -> LastingBet:
        working = [
            [rule.judge(stage, outcome) for outcome in self.pay_table.outcomes]
            for stage in range(rule.stages)
        ]
        _, per = in_parts(name, [v for row in working for v in row if not isinstance(v, Stays)])
        amounts: list[int] = []
        for stage, row in enumerate(working):
            on = [
                ~v.stage if isinstance(v, Stays) else v.numerator * per // v.denominator
                for v in row
            ]
            # A bet that is off stays as it is, except that odds come back as their line bet ends.
            off = [per if rule.backs and amount >= 0 else ~stage for amount in on]
            for phase in range(self.phases):
                amounts += off if phase in rule.off_in else on
        ends = [self._followed(working, stage) for stage in range(rule.stages)]
        stages = tuple(
            Returns(per, {int(back * per): chance for back, chance in backs.items()})
            for backs, _ in ends
        )
        return LastingBet(
            name=name,
            returns=tuple(amounts),
            denominator=per,
            rtp=stages[0].mean,
            terms=rule.terms,
            backs=rule.backs,
            stages=stages,
            lasts=min(amounts) < 0,
            mean_rounds=ends[0][1],
            gains=tuple(float(stage.mean - stages[0].mean) for stage in stages),
            working_phase=min(set(range(self.phases)) - set(rule.off_in)),
        )

    def _followed(
        self, verdicts: list[list[Verdict]], stage: int
    ) -> tuple[dict[Fraction, Fraction], Fraction]:
        """Return the chance of each return from this stage on, and the mean rounds until then.

        A bet may stay at its stage, but never goes back to an earlier one.
        """
        moves: dict[Verdict, Fraction] = defaultdict(Fraction)
        for verdict, chance in zip(verdicts[stage], self.chances, strict=True):
            moves[verdict] += chance
        moves_on = 1 - moves.pop(Stays(stage), Fraction())
        backs: dict[Fraction, Fraction] = defaultdict(Fraction)
        rounds = 1 / moves_on
        for verdict, chance in moves.items():
            if isinstance(verdict, Stays):
                later, more = self._followed(verdicts, verdict.stage)
            else:
                later, more = {verdict: Fraction(1)}, Fraction()
            rounds += chance / moves_on * more
            for back, then in later.items():
                backs[back] += chance / moves_on * then
        return backs, rounds

    def moves(self, bet: Bet, stage: int, phase: int) -> Sequence[int]:
        """Return the part of `bet.returns` for one round, by result."""
        first = (stage * self.phases + phase) * len(self.chances)
        return bet.returns[first : first + len(self.chances)]

    def phase_after(self, phase: int, result: int) -> int:
        return self.next_phases[phase * len(self.chances) + result]

    def transitions(self, phase: int, down: Sequence[tuple[Bet, int]]) -> Iterator[Transition]:
        rows = [self.moves(bet, stage, phase) for bet, stage in down]
        for result, chance in enumerate(self.chances):
            returned = [row[result] for row in rows]
            yield Transition(float(chance), self.phase_after(phase, result), returned)

    def why_dependent(self, bets: Sequence[Bet]) -> str:
        if lasting := [bet for bet in bets if bet.lasts]:
            return (
                f"{lasting[0].logged_name} can stay on the layout for several rounds, and only "
                "bets that one round resolves are followed"
            )
        return ""

    def rules(self) -> LastingRules:
        return LastingRules(
            play=play_lasting,
            picker=self._picker,
            next_phases=self.next_phases,
            phases=self.phases,
            results=len(self.chances),
        )

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        return self.pay_table.outcome_text(outcome, draws)

    def result_of(self, outcome: str) -> int | None:
        return self.pay_table.result_of(outcome)

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        from casino.games.lasting.odds import LastingOdds

        return LastingOdds(self, only, played)

    def returns(self, bet: Bet) -> Returns:
        return self.named[bet.name].stages[0]

    def table_luck(self) -> LastingLuck:
        return LastingLuck(self)


@dataclass
class _Down:
    player: int
    bet: LastingBet
    stake: int
    stage: int = 0


class LastingLuck(TableLuck):
    """A bet on the layout is worth what it will hand back on average.

    A round changes that by nothing on average, so the win's variance is the sum of the rounds'.
    """

    def __init__(self, game: LastingGame) -> None:
        self.game, self._phase, self._bets = game, 0, list[_Down]()

    def move(self, player: int, move: str, name: str, stake: int) -> None:
        bet = self.game.named[name]
        if move == "put_down":
            self._bets.append(_Down(player, bet, stake))
            return
        own = [down for down in self._bets if down.player == player and down.bet is bet]
        down = next((each for each in own if each.stake == stake), own[0])
        down.stake -= stake
        self._bets = [each for each in self._bets if each.stake]

    def next_round(self, outcome: str) -> float:
        game, result = self.game, self.game.result_of(outcome)
        assert result is not None
        spread, staying = np.zeros(len(game.chances)), []
        for down in self._bets:
            spread += down.stake * _spread(game, down.bet.name, down.stage, self._phase)
            if (moved := game.moves(down.bet, down.stage, self._phase)[result]) < 0:
                down.stage = ~moved
                staying.append(down)
        self._bets, self._phase = staying, game.phase_after(self._phase, result)
        return float(spread @ spread)


@cache
def _spread(game: LastingGame, name: str, stage: int, phase: int) -> NDArray[np.float64]:
    """Return each result's change in a unit's worth, times the square root of its chance."""
    bet = game.named[name]
    worths = [
        float(bet.stages[~moved].mean) if moved < 0 else moved / bet.denominator
        for moved in game.moves(bet, stage, phase)
    ]
    changes = np.array(worths) - float(bet.stages[stage].mean)
    return changes * np.sqrt(np.array(game.chances, float))

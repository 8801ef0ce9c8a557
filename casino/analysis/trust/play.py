"""What each group's play at each pit adds to the outcomes of a replication."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from math import inf
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Floats
from casino.analysis.trust.judgement import SIZES, Outcomes, outcomes_of
from casino.analysis.trust.sittings import MOST_WAGERS, PROGRESSIONS, Amounts, sitting_of
from casino.core.random_values import RandomValue
from casino.floor.stopping import StatedMoney
from casino.floor.strategies import FLAT, FRACTION, MARTINGALE
from casino.games.family import TooLargeToCount
from casino.scenario.group_model import Choice, Group
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.prizes import prizes_of
from casino.scenario.schedules import expected_arrivals
from casino.scenario.typical_guests import Route, Walk, mean_open_ms, routes_of, typical_walks

# The share of the luck that is left in an expected win without exact edges, or in an expected
# rebate at a table. It is on the low side, since noise can hide a rare outcome.
LUCK_LEFT = 0.05
STEADY_STAKES = 2  # a behaviour whose visits' mean stakes differ by less does not raise its stakes
# A progression is followed more roughly than other play, so only this share of it is counted on.
PROGRESSION_MARGIN = 0.5


class Measure(IntEnum):
    """A figure that is judged apart. The real profit goes with the real win."""

    WIN, EXPECTED_WIN, EXPECTED_PROFIT, HANDLE, REBATE, JACKPOTS = range(6)


class Conduct(NamedTuple):
    """What a run shows of a group that the user's code admits or bets for."""

    visits: float  # a replication
    lowest_stake: float  # the mean stake of a visit
    highest_stake: float
    most_rounds: int
    bankroll: int | None = None  # the mean, if a process gave any that the group could not draw

    @property
    def raises_stakes(self) -> bool:
        return self.highest_stake > STEADY_STAKES * self.lowest_stake


class Sittings(NamedTuple):
    """One sitting of a group at a pit. The arrays are by `Measure`."""

    whole: Outcomes  # where the number of sittings is random
    swings: Outcomes  # about the usual one, where that number is fixed
    runs: Outcomes  # the handles of a progression's losing runs
    sizes: Floats
    wagers: float
    top_prizes: float  # how many are won, if they are over two stakes
    jackpots: float  # how many are won
    meter_growth: float


@dataclass
class Play:
    group: Group
    choice: Choice
    each: Sittings
    sittings: float  # a replication
    fixed_share: float  # how far that number is the same in every replication
    jackpot_prize: float = 0.0  # of one whose hits are independent. `MustHit` has the others

    def outcomes(self, measure: Measure) -> Outcomes:
        whole, swings = self.each.whole[measure], self.each.swings[measure]
        outcomes = self.fixed_share * swings + (1 - self.fixed_share) * whole
        if self.jackpot_prize and measure in (Measure.WIN, Measure.JACKPOTS):
            outcomes += outcomes_of(np.array([-self.jackpot_prize]), np.array([self.each.jackpots]))
        if self.choice.policy.strategy in PROGRESSIONS:
            outcomes *= PROGRESSION_MARGIN
        return np.asarray(self.sittings * outcomes)

    def losing_runs(self, measure: Measure) -> Outcomes:
        """Return what a progression's runs add to a measure that moves with the handle."""
        per_handle = self.each.sizes[measure] / max(self.each.sizes[Measure.HANDLE], 1e-9)
        return np.asarray(self.sittings * self.each.runs * per_handle ** np.arange(4)[:, None])

    @property
    def favours_the_house(self) -> bool:
        """Return whether no wager can have an expected win below zero."""
        pit, bets = self.choice.pit, self.group.possible_bets(self.choice)
        return pit.game.has_exact_edges and not pit.jackpot and all(bet.edge >= 0 for bet in bets)

    def size(self, measure: Measure) -> float:
        if measure == Measure.JACKPOTS:
            return self.sittings * self.each.jackpots * self.jackpot_prize
        return self.sittings * float(self.each.sizes[measure])


def plays_of(case: Case, conducts: Mapping[str, Conduct]) -> list[Play]:
    open_ms = {pit.name: mean_open_ms(pit) for pit in case.pits}
    plays = [
        play
        for group in case.groups
        for play in _plays(case, group, conducts.get(group.name), open_ms)
    ]
    wanted = dict.fromkeys(open_ms, 0.0)
    for play in plays:
        a_round = prizes_of(play.choice, 100).wagers_a_round if play.choice.layouts else 1
        wanted[play.choice.pit.name] += play.sittings * play.each.wagers / a_round
    for play in plays:  # a pit that is full turns the rest away
        pit = play.choice.pit
        room = open_ms[pit.name] * pit.most_tables * pit.seats / _pace_ms(pit)
        play.sittings *= min(1, room / max(wanted[pit.name], 1e-9))
    for jackpot in (each for each in case.jackpots if not each.must_hit_by):
        feeding = [play for play in plays if play.choice.pit.jackpot == jackpot]
        hits = sum(play.sittings * play.each.jackpots for play in feeding)
        growth = sum(play.sittings * play.each.meter_growth for play in feeding)
        # The meter has grown since the last hit or, if hits are few, for half of the period.
        for play in feeding:
            play.jackpot_prize = jackpot.meter + growth / (2 + hits)
    return plays


def _pace_ms(pit: Pit) -> float:
    return sum(pit.paces.values()) / len(pit.paces)


def _plays(
    case: Case, group: Group, conduct: Conduct | None, open_ms: dict[str, float]
) -> Iterator[Play]:
    visits = group.count + expected_arrivals(group.arrivals, case.duration_ms)
    if conduct and case.processes:
        visits = max(visits, conduct.visits)
    if conduct and conduct.bankroll:
        brought = StatedMoney(RandomValue.fixed(conduct.bankroll))
        group = replace(group, traits=group.traits._replace(bankroll=brought))
    if case.processes:  # which may open any table at any time
        open_ms.update({name: ms or case.duration_ms for name, ms in open_ms.items()})
    if not visits:
        return
    known: dict[object, Sittings | None] = {}  # a floor may have thousands of like pits
    for route in routes_of(group, open_ms):
        pit = route.choice.pit
        if (like := (route.likeness, open_ms[pit.name])) not in known:
            walks = list(_walks(case, route, conduct, open_ms[pit.name] / _pace_ms(pit)))
            known[like] = _sittings(group, route.choice, walks) if walks else None
        if each := known[like]:
            fixed_share = route.share * group.count / visits
            yield Play(group, route.choice, each, visits * route.share, fixed_share)


def _walks(
    case: Case, route: Route, conduct: Conduct | None, most_rounds: float
) -> Iterator[tuple[Walk, float]]:
    """Yield guests who would sit down, each with their share of the group."""
    if route.group.behaviour and conduct:  # it may leave when it likes, with no other limit
        most_rounds = min(most_rounds, 2 * conduct.most_rounds)
    for walk, share in typical_walks(case, route, _pace_ms(route.choice.pit), most_rounds):
        walk = walk._replace(lengths=tuple((min(MOST_WAGERS, n), p) for n, p in walk.lengths))
        guesses = _guesses(walk, conduct) if route.group.behaviour and conduct else [walk]
        for guess in guesses:
            yield guess, share / len(guesses)


def _guesses(walk: Walk, conduct: Conduct) -> list[Walk]:
    """Return how a behaviour may stake: flat, or raising after losses and after wins."""
    lowest, highest = (max(walk.least, s) for s in (conduct.lowest_stake, conduct.highest_stake))
    if not conduct.raises_stakes:
        return [walk._replace(strategy=FLAT, unit=highest)]
    share = min(1, (lowest * highest) ** 0.5 / walk.bankroll, 3 * lowest / walk.bankroll)
    return [
        walk._replace(strategy=MARTINGALE, unit=lowest),
        walk._replace(strategy=FRACTION, share=share),
    ]


def _sittings(group: Group, choice: Choice, walks: list[tuple[Walk, float]]) -> Sittings:
    pit, game = choice.pit, choice.pit.game
    sittings, shares = [sitting_of(walk) for walk, _ in walks], [share for _, share in walks]
    win = _pooled([each.win for each in sittings], shares)
    handle = _pooled([each.handle for each in sittings], shares)
    wagers = sum(each.wagers * share for each, share in zip(sittings, shares, strict=True))
    prizes = walks[0][0].prizes
    edge, jackpots, growth = prizes.edge, 0.0, 0.0
    if pit.jackpot and handle.mean:
        growth = handle.mean * float(pit.jackpot.contribution)
        jackpots = wagers * _jackpot_chance(choice)
        if limit := pit.jackpot.must_hit_by:  # on average, it hits halfway there
            jackpots = min(wagers, 2 * growth / (limit - pit.jackpot.seed))
        edge -= (growth + jackpots * pit.jackpot.seed) / handle.mean
    luck_left = _luck_left(choice)
    by_edge = handle._replace(cents=handle.cents * edge * (1 - luck_left))
    luck = win._replace(cents=win.cents * luck_left)
    rebate = win._replace(cents=win.cents.clip(0) * float(group.loss_rebate))
    rebate_luck = rebate._replace(cents=rebate.cents * (-1 if game.style.machine else -LUCK_LEFT))
    # At a game whose bets last, the number of wagers in a given time is random too.
    pace_noise = abs(edge) * handle.mean / wagers**0.5 / 2 if game.bets_last else 0.0
    pacing = Amounts(np.array([-pace_noise, pace_noise]), np.full(2, 0.5))
    parts = {
        Measure.WIN: [win],
        Measure.EXPECTED_WIN: [by_edge, luck, pacing],
        Measure.EXPECTED_PROFIT: [by_edge, luck, pacing, rebate_luck],
        Measure.HANDLE: [handle, pacing._replace(cents=pacing.cents / (abs(edge) or 1))],
        Measure.REBATE: [rebate],
    }
    whole, swings = np.zeros((2, len(Measure), 4, SIZES))
    for measure, amounts in parts.items():
        for each in amounts:
            if each.cents.any():
                whole[measure] += outcomes_of(*each)
                swings[measure] += outcomes_of(each.cents - each.usual, each.chances)
    mean_win = abs(edge) * handle.mean
    sizes = [mean_win, mean_win, mean_win, handle.mean, rebate.mean]
    top_prizes = wagers * prizes.chances[-1] if prizes.nets[-1] > 2 * prizes.staked else inf
    runs = np.sum([outcomes_of(*s.runs) * p for s, p in zip(sittings, shares, strict=True)], axis=0)
    return Sittings(whole, swings, runs, np.array(sizes), wagers, top_prizes, jackpots, growth)


def _luck_left(choice: Choice) -> float:
    """Return the share of the real win's luck that is left in the expected win."""
    game = choice.pit.game
    if game.has_exact_edges:
        return 0.0
    referee = game.referee()
    measures_luck = referee and all(referee.luck_reach(bet) for bet, _ in choice.bets)
    return LUCK_LEFT if measures_luck else 1.0


def _pooled(amounts: list[Amounts], shares: list[float]) -> Amounts:
    """Return the group's amounts together. Those who would not sit down win and stake nothing."""
    chances = [each.chances * share for each, share in zip(amounts, shares, strict=True)]
    absent = 1 - sum(shares) if sum(shares) < 1 - 1e-9 else 0
    return Amounts(
        np.concatenate([*(each.cents for each in amounts), [0]]),
        np.concatenate([*chances, [absent]]),
    )


def _jackpot_chance(choice: Choice) -> float:
    jackpot, game = choice.pit.jackpot, choice.pit.game
    assert jackpot
    try:
        return float(sum(jackpot.chance_on(game, bet) * share for bet, share in choice.bets))
    except TooLargeToCount:
        return 0.0

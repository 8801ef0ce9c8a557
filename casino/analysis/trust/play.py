"""What each group's play at each pit adds to the outcomes of a replication."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import product
from math import exp, inf, log
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from casino.analysis.trust.judgement import SIZES, Floats, Outcomes, outcomes_of
from casino.analysis.trust.prizes import prizes_of
from casino.analysis.trust.sittings import MOST_WAGERS, PROGRESSIONS, Amounts, Walk, sitting_of
from casino.core.money import UNLIMITED
from casino.core.random_values import EXPONENTIAL, LOGNORMAL, RandomValue
from casino.floor.stopping import PLAYING, door_reason
from casino.floor.strategies import FLAT, FRACTION, MARTINGALE
from casino.games.family import TooLargeToCount
from casino.scenario.arrivals import expected_arrivals
from casino.scenario.long_run import plan_of
from casino.scenario.model import Case, Choice, Group, Pit

# The share of the luck that is left in an expected win without exact edges, or in an expected
# rebate at a table. It is on the low side, since noise can hide a rare outcome.
LUCK_LEFT = 0.05
STEADY_STAKES = 2  # a behaviour whose visits' mean stakes differ by less does not raise its stakes
# A progression is followed more roughly than other play, so only this share of it is counted on.
PROGRESSION_MARGIN = 0.5
MOST_POINTS = 12


class Measure(IntEnum):
    """A figure that is judged apart. The real profit goes with the real win."""

    WIN, EXPECTED_WIN, EXPECTED_PROFIT, HANDLE, REBATE, JACKPOTS = range(6)


class Conduct(NamedTuple):
    """What a run shows of a group that the user's code admits or bets for."""

    visits: float  # a replication
    lowest_stake: float  # the mean stake of a visit
    highest_stake: float
    most_rounds: int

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
    jackpot_prize: float = 0.0

    def outcomes(self, measure: Measure) -> Outcomes:
        whole, swings = self.each.whole[measure], self.each.swings[measure]
        outcomes = self.fixed_share * swings + (1 - self.fixed_share) * whole
        if self.jackpot_prize and measure in (Measure.WIN, Measure.JACKPOTS):
            outcomes += outcomes_of(np.array([-self.jackpot_prize]), np.array([self.each.jackpots]))
        if self.choice.manner.strategy in PROGRESSIONS:
            outcomes *= PROGRESSION_MARGIN
        return np.asarray(self.sittings * outcomes)

    def losing_runs(self, measure: Measure) -> Outcomes:
        """Return what a progression's runs add to a measure that moves with the handle."""
        per_handle = self.each.sizes[measure] / max(self.each.sizes[Measure.HANDLE], 1e-9)
        return np.asarray(self.sittings * self.each.runs * per_handle ** np.arange(4)[:, None])

    @property
    def favours_the_house(self) -> bool:
        """Whether no wager can have an expected win below zero."""
        pit, bets = self.choice.pit, self.group.possible_bets(self.choice)
        return pit.game.has_exact_edges and not pit.jackpot and all(bet.edge >= 0 for bet in bets)

    def size(self, measure: Measure) -> float:
        if measure == Measure.JACKPOTS:
            return self.sittings * self.each.jackpots * self.jackpot_prize
        return self.sittings * float(self.each.sizes[measure])


def plays_of(case: Case, conducts: Mapping[str, Conduct]) -> list[Play]:
    open_ms = {pit.name: _open_ms(pit) for pit in case.pits}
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
    for jackpot in case.jackpots:
        feeding = [play for play in plays if play.choice.pit.jackpot == jackpot]
        hits = sum(play.sittings * play.each.jackpots for play in feeding)
        growth = sum(play.sittings * play.each.meter_growth for play in feeding)
        # The meter has grown since the last hit or, if hits are few, for half of the period.
        for play in feeding:
            play.jackpot_prize = jackpot.meter + growth / (2 + hits)
    return plays


def _open_ms(pit: Pit) -> float:
    """Return how long one of its tables is open, on average."""
    table_ms = sum(float(end - start) * count for start, end, count in pit.open_spans())
    return table_ms / max(1, pit.most_tables)


def _pace_ms(pit: Pit) -> float:
    return sum(pit.paces.values()) / len(pit.paces)


def _plays(
    case: Case, group: Group, conduct: Conduct | None, open_ms: dict[str, float]
) -> Iterator[Play]:
    visits = group.count + expected_arrivals(group.arrivals, case.duration_ms)
    if conduct and case.processes:
        visits = max(visits, conduct.visits)
    if case.processes:  # which may open any table at any time
        open_ms.update({name: ms or case.duration_ms for name, ms in open_ms.items()})
    choices = [choice for choice in group.choices if open_ms[choice.pit.name]]
    pulls = [float(group.pull(choice)) or float(group.wanders) for choice in choices]
    all_pulls, onward = sum(pulls), float(sum(choice.onward for choice in choices))
    if not visits or not all_pulls:
        return
    # A mover's later sittings count as one long one, so that their money runs out only once.
    goes_on = onward / (onward + float(group.leaves)) if onward else 0.0
    known: dict[object, Sittings | None] = {}  # a floor may have thousands of like pits
    for choice, pull in zip(choices, pulls, strict=True):
        pit = choice.pit
        entries = [(pull / all_pulls, 1.0)]  # the share who sit here, and for how many sittings
        if choice.onward:
            entries.append((goes_on * float(choice.onward) / onward, 1 / max(1 - goes_on, 1e-9)))
        most_rounds = open_ms[pit.name] / _pace_ms(pit)
        table = pit.game, pit.min_bet, pit.max_bet, _pace_ms(pit), pit.jackpot, most_rounds
        bets = tuple((bet.name, float(chance)) for bet, chance in choice.bets)
        for share, repeats in entries:
            if not share:
                continue
            like = table, bets, repeats, choice.manner, pit.name if choice.layout else ""
            if like not in known:
                walks = list(_walks(case, group, choice, conduct, most_rounds, repeats))
                known[like] = _sittings(group, choice, walks) if walks else None
            if each := known[like]:
                yield Play(group, choice, each, visits * share, share * group.count / visits)


def _points(value: RandomValue) -> list[tuple[int, float]]:
    """Return a few values that stand for a random one, far into its tail, and their chances."""
    if value.distribution in (EXPONENTIAL, LOGNORMAL):
        scores = np.arange(-1.5, 4.6, 0.75 if value.sigma > 1 else 1.5).tolist()
        weights = [exp(-score * score / 2) for score in scores]
        if value.distribution == LOGNORMAL:
            factors = [exp(value.sigma * score) for score in scores]
        else:
            factors = [-log(NormalDist().cdf(-score)) for score in scores]
        return [
            (max(1, min(UNLIMITED, round(value.amount * factor))), weight / sum(weights))
            for factor, weight in zip(factors, weights, strict=True)
        ]
    if not (chances := value.chances(3)):
        low, high = value.span
        return [(low + (high - low) * sixths // 6, 1 / 3) for sixths in (1, 3, 5)]
    if len(chances) <= MOST_POINTS:
        return sorted(chances.items())
    by_doubling: dict[int, tuple[int, float]] = {}
    for amount, chance in sorted(chances.items()):
        _, before = by_doubling.get(amount.bit_length(), (0, 0.0))
        by_doubling[amount.bit_length()] = amount, before + chance
    return list(by_doubling.values())


def _walks(
    case: Case,
    group: Group,
    choice: Choice,
    conduct: Conduct | None,
    most_rounds: float,
    repeats: float,
) -> Iterator[tuple[Walk, float]]:
    """Yield guests who would sit down, each with their share of the group."""
    pit, manner = choice.pit, choice.manner
    if group.behaviour and conduct:  # it may leave when it likes, so there may be no other limit
        most_rounds = min(most_rounds, 2 * conduct.most_rounds)
    rounds = [
        (min(most_rounds, repeats * min(manner.rounds, -(-stay_ms // _pace_ms(pit)))), chance)
        for stay_ms, chance in _points(manner.stay)
    ]
    guests = product(_points(group.traits.bankroll), _points(manner.base))
    for (bankroll, of_bankroll), (base, of_base) in guests:
        plan = plan_of(group, choice, bankroll, base)
        if door_reason(plan, bankroll, pit.min_bet) != PLAYING:
            continue
        least = max(pit.min_bet, 1)
        prizes = prizes_of(choice, max(base, least))
        if not prizes.staked or (manner.strategy == FLAT and not base and not pit.min_bet):
            continue
        walk = Walk(
            strategy=manner.strategy,
            bankroll=bankroll,
            unit=max(base, least),
            share=min(1, manner.share.typical / manner.whole),
            least=least,
            most=inf if choice.layout and manner.strategy == FLAT else pit.max_bet,
            to_lose=min(bankroll, plan.stop_loss),
            to_win=max(1, min(plan.goal - bankroll, case.house.bankroll)),
            prizes=prizes,
            lengths=tuple((min(MOST_WAGERS, n * prizes.wagers_a_round), p) for n, p in rounds),
        )
        guesses = _guesses(walk, conduct) if group.behaviour and conduct else [walk]
        for guess in guesses:
            yield guess, of_bankroll * of_base / len(guesses)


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
        jackpots = wagers * _jackpot_chance(choice)
        growth = handle.mean * float(pit.jackpot.contribution)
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

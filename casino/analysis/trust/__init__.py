"""Which means of a case can be trusted after so many replications.

A sample cannot show what it has missed, so this is judged from the scenario. `sittings.py` gives
how the sitting of a typical guest can end, and `play.py` how many of each a replication has.
`judgement.py` says what those outcomes do to an interval.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from copy import copy

import numpy as np

from casino.analysis.trust.judgement import (
    SIZES,
    Judgement,
    Outcomes,
    judge,
    outcomes_of,
    with_losing_runs,
    worth_of_the_unseen,
)
from casino.analysis.trust.must_hit import MustHit
from casino.analysis.trust.play import Conduct, Measure, Play, plays_of
from casino.core.money import UNLIMITED
from casino.floor.strategies import DALEMBERT, FIBONACCI, FRACTION, MARTINGALE
from casino.scenario.long_run import funds_span
from casino.scenario.model import Case
from casino.store.reading import Run

__all__ = ["Judgement", "Measure", "Names", "Trust", "conducts_in"]

FEW = 10  # of visits or of prizes, in a whole run
WINNINGS = (Measure.WIN, Measure.EXPECTED_WIN, Measure.EXPECTED_PROFIT)
BY_VOLUME = (Measure.EXPECTED_WIN, Measure.EXPECTED_PROFIT, Measure.HANDLE)
CONDUCT_COLUMNS = "group rounds handle_cents start_cents arrived_ms"
Names = Collection[str] | None


class Trust:
    def __init__(
        self, case: Case, replications: int, conducts: Mapping[str, Conduct] | None = None
    ) -> None:
        self._replications, self._conducts = replications, conducts or {}
        self._by_pit: dict[str, list[Play]] = defaultdict(list)
        if replications > 1:
            for play in plays_of(case, self._conducts):
                self._by_pit[play.choice.pit.name].append(play)
        plays = self._plays(None, None)
        self._must_hits = [MustHit(each, plays) for each in case.jackpots if each.must_hit_by]
        self._breaks = 0.0
        if case.house.bankroll != UNLIMITED:
            self._breaks = _chance_of_breaking(case, plays, self._outcomes(Measure.WIN, plays))
        self._has_processes = bool(case.processes)
        self._known: dict[object, Judgement] = {}

    def after(self, replications: int) -> Trust:
        """Return the trust in a run of another size. Both must have several replications."""
        other = copy(self)
        other._replications, other._known = replications, {}
        return other

    def _plays(self, pits: Names, groups: Names) -> list[Play]:
        return [
            play
            for pit in (self._by_pit if pits is None else pits)
            for play in self._by_pit.get(pit, ())
            if groups is None or play.group.name in groups
        ]

    def _outcomes(self, measure: Measure, plays: list[Play], share: float = 1) -> Outcomes:
        outcomes = sum((play.outcomes(measure) for play in plays), np.zeros((4, SIZES))) * share
        return sum((each.outcomes(measure, plays, share) for each in self._must_hits), outcomes)

    def of(
        self, measure: Measure, *, pits: Names = None, groups: Names = None, share: float = 1
    ) -> Judgement:
        """Judge the mean a replication of the whole floor, or of some of its pits or groups.

        `share` is the part of their play that the figure covers, such as one hour of a day.
        """
        plays = self._plays(pits, groups)
        like = measure, share, *((id(p.each), p.sittings, p.fixed_share) for p in plays)
        if like not in self._known:
            outcomes = self._outcomes(measure, plays, share)
            size = sum(play.size(measure) for play in plays)
            if measure == Measure.JACKPOTS:
                size += sum(each.paid_to(plays) for each in self._must_hits)
            if self._breaks and measure in BY_VOLUME:  # the floor then closes, about halfway
                outcomes += outcomes_of(np.array([-size / 2]), np.array([self._breaks * share]))
            judgement = judge(outcomes, size * share, self._replications)
            if measure in BY_VOLUME and plays:
                runs = np.sum([play.losing_runs(measure) for play in plays], axis=0)
                judgement = with_losing_runs(judgement, runs * share, self._replications)
            if measure == Measure.EXPECTED_WIN and all(play.favours_the_house for play in plays):
                judgement = judgement._replace(least=0)
            self._known[like] = judgement
        if measure not in WINNINGS or not plays:
            return self._known[like]
        playing = {play.group.name: play.group for play in plays}.values()
        if self._has_processes or any(group.arrivals for group in playing):
            return self._known[like]  # there is no limit to the money that is brought in
        brought = sum(
            group.count * funds_span(group, group.traits.bankroll)[1] for group in playing
        )
        return self._known[like]._replace(most=brought)

    def rare_outcomes(self, measure: Measure) -> list[str]:
        """Name what a mean of the whole floor rests on, with the weightiest first."""
        worth: dict[str, float] = defaultdict(float)
        plays = self._plays(None, None)
        for play in plays:
            unseen = worth_of_the_unseen(play.outcomes(measure), self._replications)
            worth[self._cause(play, measure)] += unseen
        for each in self._must_hits:
            if unseen := worth_of_the_unseen(each.outcomes(measure, plays), self._replications):
                worth[f"the jackpot {each.jackpot.name}"] += unseen
        ranked = sorted(worth, key=worth.__getitem__, reverse=True)
        return [cause for cause in ranked[:3] if worth[cause] >= worth[ranked[0]] / 4]

    def _cause(self, play: Play, measure: Measure) -> str:
        group, pit, policy = play.group, play.choice.pit, play.choice.policy
        sittings, conduct = play.sittings * self._replications, self._conducts.get(group.name)
        if group.behaviour and conduct and conduct.raises_stakes:
            return f"the largest stakes that the behaviour of {group.name} may reach"
        if policy.strategy == FRACTION:
            return f"the huge wins of the few {group.name} whose stakes snowball"
        if policy.strategy in (MARTINGALE, FIBONACCI, DALEMBERT):
            return f"the longest losing runs of {group.name}"
        if sittings < FEW and not group.count:
            return f"the few visits of {group.name}"
        if measure == Measure.WIN or pit.game.return_error:
            if pit.jackpot and sittings * play.each.jackpots < FEW:
                return f"the jackpot {pit.jackpot.name}"
            if sittings * play.each.top_prizes < FEW:
                return f"the top prizes of {pit.game.name}"
        if not policy.base.is_fixed:
            return f"the highest stakes among {group.name}"
        return f"the longest and luckiest visits of {group.name}"


def _chance_of_breaking(case: Case, plays: list[Play], wins: Outcomes) -> float:
    """Return the chance that many players break the house together, taking its win as a diffusion.

    One player who wins its whole bankroll is already among the endings of a sitting.
    """
    if sum(play.sittings for play in plays) <= 1:
        return 0.0
    from scipy.special import log_ndtr

    bankroll, mean = case.house.bankroll, sum(play.size(Measure.WIN) for play in plays)
    sd = float(wins[2].sum()) ** 0.5 or 1e-9
    ends_broke = log_ndtr(-(bankroll + mean) / sd)
    would_recover = log_ndtr((mean - bankroll) / sd) - 2 * mean * bankroll / sd**2
    return min(1.0, float(np.exp(ends_broke) + np.exp(would_recover)))


def conducts_in(run: Run, case: Case) -> dict[str, Conduct]:
    """Return how the user's code staked for each group, and how many of it were admitted."""
    found = {}
    for group in case.groups:
        if not (group.behaviour or case.processes):
            continue
        visits, lowest, highest, most_rounds = 0, np.inf, 0.0, 1
        (poorest, richest), brought, is_given = funds_span(group, group.traits.bankroll), 0.0, False
        for block in run.scan("players", CONDUCT_COLUMNS, case.number):
            own = block["group"].map(group.name.__eq__, bool)
            visits += int(own.sum())
            brought += block["start_cents"][own].sum(dtype=float)
            starts = block["start_cents"][own & (block["arrived_ms"] >= 0)]
            is_given = is_given or bool(((starts < poorest) | (starts > richest)).any())
            if (played := own & (block["handle_cents"] > 0) & (block["rounds"] > 0)).any():
                stakes = block["handle_cents"][played] / block["rounds"][played]
                lowest, highest = min(lowest, stakes.min()), max(highest, stakes.max())
                most_rounds = max(most_rounds, int(block["rounds"][played].max()))
        if highest:
            a_replication = visits / run.replications[case.number]
            bankroll = round(brought / visits) if is_given else None
            stakes_seen = float(lowest), float(highest)
            found[group.name] = Conduct(a_replication, *stakes_seen, most_rounds, bankroll)
    return found

"""The fit to ratings: one part for all the pits that have them, since guests move among those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

from casino.analysis.estimates import Floats
from casino.core.names import fold
from casino.fitting.measures import ModelMeasures
from casino.fitting.parts import Entries, Marked
from casino.fitting.rated_guests import MeanWeek, RatedGroup, step
from casino.fitting.rated_notes import cautions, unknowns
from casino.fitting.rated_pits import RatedPit, by_week_hour, rated_pit
from casino.fitting.rated_results import mistakes_costing
from casino.fitting.rated_visits import shares_chipless, sittings_in_visits, where_chips_are_brought
from casino.fitting.rounding import digits, round_stake
from casino.fitting.smoothing import smooth_week
from casino.reading.limits import NAME_LENGTH
from casino.reading.values import HOUR_MS, HOURS_A_WEEK
from casino.records.model import Records
from casino.scenario.choices import LEAVE

TIER_NAMES = ("low", "middle", "high")
# A trial plays this many sittings at the quietest pit, if that takes no more rounds or weeks.
SITTINGS_A_TRIAL, MOST_ROUNDS, MOST_WEEKS = 10_000, 5_000_000, 300
ROUGH_TRIALS = 3  # the first few, which play a quarter as much
LAST_BEST_PLAY = 1  # the trial, counted from 0, after which mistakes are measured
CLOSE_ENOUGH = 0.02
CLOSE_CHIPLESS = 0.01  # as a share of the visits
MOST_LIFT = 3

Tallies = dict[str, dict[str, MeanWeek]]  # by group and then by pit


def rating_parts(records: Records) -> list["RatingsPart"]:
    """Return the first guess at the pits that have ratings and no meters, if there are any."""
    pits = [rated_pit(pit) for pit in records.pits.values() if pit.ratings and not pit.meters]
    if not pits:
        return []
    may_move = LEAVE not in map(fold, records.pits)  # such a name would be refused beside `then`
    groups = list(_groups(sittings_in_visits(pits, may_move), pits))
    lifts = {pit.name: np.ones(HOURS_A_WEEK) for pit in pits}
    speeds, mistakes = dict.fromkeys(lifts, 1.0), dict.fromkeys(lifts, 0.0)
    partial_drops = where_chips_are_brought(records.pits)
    return [RatingsPart(pits, groups, lifts, speeds, mistakes, {}, partial_drops)]


def _groups(sittings: pd.DataFrame, pits: Sequence[RatedPit]) -> Iterator[RatedGroup]:
    for home, visits in sittings.groupby("home"):
        pit, tiers = pits[home], visits.groupby("tier")
        rates = smooth_week(by_week_hour(visits.start[visits.is_first]), pit.exposures)
        stem = pit.name if len(pit.name) < NAME_LENGTH - 10 else f"pit{home + 1}"
        for tier, rows in tiers:
            # A tier has its pit's hours, except as far as its own arrivals show otherwise.
            shares = smooth_week(by_week_hour(rows.start[rows.is_first]), rates * pit.exposures)
            name = f"{stem}_{TIER_NAMES[tier] if len(tiers) > 1 else 'guests'}"
            yield RatedGroup.of(name, rates * shares * (pit.tables > 0), rows, pits)


@dataclass(frozen=True)
class RatingsPart:
    pits: list[RatedPit]
    groups: list[RatedGroup]
    lifts: dict[str, Floats]  # by pit and hour: more must come when it is full than are seen to sit
    speeds: dict[str, float]  # by pit: the factor of its pace
    mistakes: dict[str, float]  # by pit
    edges: dict[str, float]  # by pit: the expected win on a unit of handle, in the last trial
    partial_drops: list[str]  # the pits whose recorded drop leaves out chips that guests bring
    trials: int = 0  # so far

    @property
    def is_final(self) -> bool:
        return False

    @property
    def weeks_a_trial(self) -> int:
        seen = [self._seen(pit) for pit in self.pits]
        wanted = SITTINGS_A_TRIAL / min(each.sittings for each in seen)
        weeks = min(wanted, MOST_ROUNDS / max(MeanWeek.total(seen).rounds, 1), MOST_WEEKS)
        return ceil(weeks / 4 if self.trials < ROUGH_TRIALS else weeks)

    def _seen(self, pit: RatedPit) -> MeanWeek:
        return MeanWeek.total([group.habits[pit.name].seen for group in self._playing(pit)])

    def _playing(self, pit: RatedPit) -> list[RatedGroup]:
        return [group for group in self.groups if pit.name in group.habits]

    def entries(self) -> Entries:
        return Entries(
            tables={p.name: p.keys(self.speeds[p.name]) | self._limits(p) for p in self.pits},
            players={
                g.name: g.keys(self.lifts[g.home.pit.name], self.mistakes) for g in self.groups
            },
            unknowns=list(unknowns(self.pits, self.groups, self.mistakes)),
            cautions=list(cautions(self.pits, self.groups, self.edges, self.partial_drops)),
            without_drop=self.partial_drops,
            contradicting_edges={
                pit.name: pit.results.edge
                for pit in self.pits
                if pit.results and pit.name in self.edges and pit.contradicts(self.edges[pit.name])
            },
        )

    def _limits(self, pit: RatedPit) -> dict[str, Marked]:
        stakes = [c for g in self._playing(pit) for c in g.habits[pit.name].stakes.chances()]
        least = digits(min(*stakes, *pit.pit.max_bets.values) / 100)
        if not pit.has_stakes:
            return {"min_bet": Marked(least, "assumed")}
        most = max(round_stake(pit.sittings.average_bet_cents.max()), *stakes)
        most = max(most, *pit.pit.min_bets.values)
        return {
            "min_bet": Marked(least, "measured", "the lowest usual stake"),
            "max_bet": Marked(digits(most / 100), "measured", "the highest stake seen"),
        }

    def adjusted(self, model: ModelMeasures) -> Self | None:
        played = self._tallies(model)
        totals = {
            pit.name: MeanWeek.total([played[group.name][pit.name] for group in self._playing(pit)])
            for pit in self.pits
        }
        chipless = dict.fromkeys(played, 0.0) | shares_chipless(model.ratings, self.pits)
        if (
            self.trials >= ROUGH_TRIALS
            and all(self._is_close(pit, totals[pit.name]) for pit in self.pits)
            and all(self._has_its_bankroll(group, chipless[group.name]) for group in self.groups)
        ):
            return None
        speeds, drop_steps = dict(self.speeds), dict[str, float]()
        for pit in self.pits:
            drop_steps |= self._drop_steps(pit, played)
            paces = (each.each("rounds", "hours") for each in (self._seen(pit), totals[pit.name]))
            speeds[pit.name] *= step(*paces)
        # Late gaps are mostly luck, which shorter steps average out.
        gain = 1 if self.trials <= ROUGH_TRIALS + 1 else 0.5
        money = model.hours.groupby("pit")[["expected_cents", "first_bets_cents"]].sum()
        edges = (money.expected_cents / money.first_bets_cents).dropna().to_dict()
        groups = []
        for group in self.groups:
            name, is_partial = group.name, group.home.pit.name in self.partial_drops
            groups.append(
                group.adjusted(played[name], chipless[name], drop_steps[name], is_partial, gain)
            )
        return replace(
            self,
            groups=groups,
            lifts={pit.name: self._lift(pit, model.hours) for pit in self.pits},
            speeds=speeds,
            mistakes=self._mistakes(edges),
            edges=edges,
            trials=self.trials + 1,
        )

    def _has_its_bankroll(self, group: RatedGroup, chipless: float) -> bool:
        """Return whether the right share end with no chips, where no drop settles the bankroll."""
        seen = group.funds.seen_chipless
        if not seen or group.home.pit.name not in self.partial_drops:
            return True
        return abs(chipless - seen) <= CLOSE_CHIPLESS

    def _mistakes(self, edges: dict[str, float]) -> dict[str, float]:
        """Return the mistakes that make up any win that best play falls short of, beyond luck.

        That is judged by a trial, since a guest who is short of money to double loses more too.
        """
        mistakes = dict(self.mistakes)
        if self.trials == LAST_BEST_PLAY:
            for pit in self.pits:
                if pit.name in edges and (excess := pit.excess_edge(edges[pit.name])) > 0:
                    mistakes[pit.name] = mistakes_costing(pit.pit.game, excess)
        return mistakes

    def _tallies(self, model: ModelMeasures) -> Tallies:
        """Return the model's mean week, less the luck of how many guests happened to come."""
        rows = model.sittings
        columns = [
            rows.sittings,
            rows.sittings * (rows.from_pit != ""),
            rows.sittings * (rows.reason == "broke"),
            rows.sittings * (rows.reason == "stay"),
            rows.seat_ms / HOUR_MS,
            rows.rounds,
            rows.first_bets_cents,
            rows.drop_cents,
        ]
        sums = pd.concat(columns, axis=1).groupby([rows.group, rows.pit], observed=False).sum()
        came = model.visits.groupby("group", observed=False).visits.sum()
        found: Tallies = {}
        for group in self.groups:
            due = group.level * group.rates @ self.lifts[group.home.pit.name]
            weekly = sums.loc[group.name] * due / max(came[group.name], 1)
            found[group.name] = {pit: MeanWeek(*weekly.loc[pit].tolist()) for pit in group.habits}
        return found

    def _is_close(self, pit: RatedPit, played: MeanWeek) -> bool:
        seen, measures = self._seen(pit), ["sittings", "hours", "handle_cents"]
        if pit.name not in self.partial_drops or played.drop_cents < seen.drop_cents:
            measures.append("drop_cents")
        if pit.has_rounds and pit.pace_is_free:
            measures.append("rounds")
        steps = (step(getattr(seen, each), getattr(played, each)) for each in measures)
        return all(abs(each - 1) <= CLOSE_ENOUGH for each in steps)

    def _drop_steps(self, pit: RatedPit, played: Tallies) -> dict[str, float]:
        """Return the factor by which the drop should change, for each group that begins here.

        Guests from other pits bring their chips along, and these groups make up the difference.
        """
        drops = {}
        for group in self._playing(pit):
            habit, own = group.habits[pit.name], played[group.name][pit.name]
            drops[group.name] = own.each("drop_cents") * habit.seen.sittings * habit.stake_step(own)
        seen = {g.name: g.home.seen.drop_cents for g in self.groups if g.home.pit is pit}
        brought = sum(drop for name, drop in drops.items() if name not in seen)
        share = step(max(self._seen(pit).drop_cents - brought, 1), sum(seen.values()), 3)
        return {name: step(drop * share, drops[name]) for name, drop in seen.items()}

    def _lift(self, pit: RatedPit, hours: pd.DataFrame) -> Floats:
        """Return the pit's lift, raised in the hours in which the model seats too few."""
        own = hours[hours.pit == pit.name]
        begun = np.bincount(own.hour, own.sittings, HOURS_A_WEEK).astype(float)
        ratios = smooth_week(begun, pit.rates * begun.sum() / pit.rates.sum())
        steps = np.array([step(1, ratio, 1.3) for ratio in ratios])
        return np.asarray((self.lifts[pit.name] * steps).clip(1 / MOST_LIFT, MOST_LIFT))

"""A group of rated guests: what they were seen to do, and the habits that should reproduce it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import NamedTuple, Self

import pandas as pd

from casino.analysis.estimates import Floats
from casino.fitting.funds import Funds, ModelVisit
from casino.fitting.habits import LONGEST_STAY, StakeMix, Stay
from casino.fitting.parts import Marked, WeekOfHours
from casino.fitting.rated_pits import RatedPit
from casino.fitting.rated_results import BetMix, RatedResults
from casino.fitting.rounding import digits, percentages
from casino.floor.stopping import PRICED_OUT_MULTIPLE

ASSUMED_STAKE_CENTS = 1000
PATIENCE = "5min"
MOST_MOVING = 0.92  # of those who could
MOST_LEVEL = 4  # times the arrivals that were seen to sit down


class MeanWeek(NamedTuple):
    """What some guests do in a mean week, in the records or in the model."""

    sittings: float = 0
    onward: float = 0  # the sittings that were not their visit's first
    broke: float = 0  # those that ended with the guest's money
    whole: float = 0  # those that nothing cut short
    hours: float = 0
    rounds: float = 0
    handle_cents: float = 0
    drop_cents: float = 0

    @classmethod
    def total(cls, tallies: Sequence[Self]) -> Self:
        return cls(*map(sum, zip(*tallies, strict=True)))

    def each(self, amount: str, unit: str = "sittings") -> float:
        """Return one figure over another, or 0 if there is nothing to divide by."""
        return float(getattr(self, amount) / getattr(self, unit)) if getattr(self, unit) else 0


def step(wanted: float, found: float, most: float = 2) -> float:
    """Return the factor that takes `found` to `wanted`, within limits. It is 1 if either is 0."""
    return min(max(wanted / found, 1 / most), most) if wanted > 0 and found > 0 else 1


@dataclass(frozen=True)
class Habit:
    """How a group plays at one pit."""

    pit: RatedPit
    seen: MeanWeek
    stay: Stay
    stakes: StakeMix
    bets: BetMix
    onward: float  # the weight of this pit under `then`

    @classmethod
    def of(cls, pit: RatedPit, sittings: pd.DataFrame, share_onward: float) -> Self:
        counted = [~sittings.is_first, sittings.is_broke, ~sittings.is_cut_short]
        amounts = [sittings[key] for key in ("hours", "rounds", "handle_cents", "buy_in_cents")]
        totals = [len(sittings), *(column.sum() for column in counted + amounts)]
        stakes = StakeMix.fixed(min(pit.pit.min_bet or ASSUMED_STAKE_CENTS, pit.pit.max_bet))
        if pit.has_stakes:
            stakes = StakeMix.of(sittings)
        seen = MeanWeek(*(float(total) / pit.weeks for total in totals))
        results = RatedResults.of(sittings)
        bets = results.likeliest(pit.mixes, pit.mix) if results else pit.mix
        return cls(pit, seen, Stay.of(sittings), stakes, bets, share_onward)

    def stake_step(self, model: MeanWeek) -> float:
        # At a stated pace, a guest who waits for a round to begin plays fewer than the ratings say.
        unit = "rounds" if self.pit.has_rounds or self.pit.pace_is_free else "hours"
        return step(self.seen.each("handle_cents", unit), model.each("handle_cents", unit))

    def stay_step(self, model: MeanWeek, broke_step: float) -> float:
        """Return the factor of the stay that gives the sittings their recorded length.

        Sittings end at a rate, of which the stay sets only a part. Money sets another, and that is
        about to change by `broke_step`.
        """
        faster = step(model.each("hours"), self.seen.each("hours")) - 1
        faster += model.each("broke") * (1 - broke_step)
        return 1 / min(max(1 + faster / max(model.each("whole"), 0.25), 0.5), 2)

    def keys(self, mistakes: float) -> dict[str, Marked]:
        keys = {
            "stake": Marked(self.stakes.spelt(), "adjusted" if self.pit.has_stakes else "assumed"),
            "stay": Marked(self.stay.spelt(), "adjusted"),
        }
        if len(self.pit.mixes) > 1 or self.pit.bet != self.pit.pit.game.bets[0]:
            keys["bets"] = Marked(self.bets.spelt(), "assumed")
            if self.pit.results:
                keys["bets"] = Marked(self.bets.spelt(), "measured", "by the spread of results")
        if mistakes:
            keys["mistakes"] = Marked(f"{digits(100 * mistakes)}%", "measured", "by the win")
        return keys


@dataclass(frozen=True)
class RatedGroup:
    """The guests of one tier of stakes who begin at one pit. That pit's habit comes first."""

    name: str
    rates: Floats  # at which they were seen to sit down first, by the hour of the week
    level: float  # by which their arrivals exceed those, as some find no seat
    habits: dict[str, Habit]
    funds: Funds

    @classmethod
    def of(cls, name: str, rates: Floats, rows: pd.DataFrame, pits: Sequence[RatedPit]) -> Self:
        home, could_move = rows.home.iloc[0], max((~rows.is_broke).sum(), 1)
        habits = {}
        for at in sorted(rows.pit.unique(), key=lambda at: (at != home, at)):
            own = rows[rows.pit == at]
            habits[pits[at].name] = Habit.of(pits[at], own, (~own.is_first).sum() / could_move)
        own = habits[pits[home].name]
        # About four standard deviations of a mean visit.
        variance = max(own.bets.variance, 1) * rows.rounds.sum() / rows.is_first.sum()
        funds = Funds.of(rows, own.stakes.mean, max(20, 10 * ceil(0.45 * sqrt(variance))))
        return cls(name, rates, 1, _within_reach(habits), funds)

    @property
    def home(self) -> Habit:
        return next(iter(self.habits.values()))

    def adjusted(
        self,
        model: Mapping[str, MeanWeek],
        chipless: float,
        drop_step: float,
        drop_is_partial: bool,
        gain: float,
    ) -> Self:
        """Return the group moved toward the records, given its `model` figures by pit.

        The share `chipless` of its visits there ended with no chips. `drop_step` is the factor by
        which its drop in each sitting should change. Stays and stakes go the share `gain` of the
        way.
        """
        seen = MeanWeek.total([habit.seen for habit in self.habits.values()])
        played = MeanWeek.total(list(model.values()))
        if (visits := played.sittings - played.onward) <= 0:
            return self
        longer = step(seen.each("hours"), played.each("hours"))
        more = step(1 - played.each("onward"), 1 - seen.each("onward")) if seen.onward else 1
        visit = ModelVisit(
            variance=self.home.bets.variance * played.rounds / visits,
            broke=played.broke / visits,
            chipless=chipless,
            length_step=longer * more,
            drop_step=drop_step * more,
            drop_is_partial=drop_is_partial,
            may_stay_longer=self.home.stay.minutes < LONGEST_STAY,
        )
        funds, broke_step = self.funds.adjusted(visit)

        # Going broke ends a visit, so only these shares of the sittings can lead to another.
        were_free = max(1 - played.each("broke"), 0.1)
        are_free = max(1 - played.each("broke") * broke_step * longer, 0.1)
        habits = {}
        for name, habit in self.habits.items():
            own = model[name]
            onward = own.onward / played.sittings * are_free / were_free
            missing = habit.seen.onward / seen.sittings - onward
            habits[name] = replace(
                habit,
                stay=habit.stay.times(habit.stay_step(own, broke_step) ** gain),
                stakes=habit.stakes.times(habit.stake_step(own) ** gain),
                onward=max(habit.onward + missing / are_free, 0),
            )
        habits = _within_reach(habits)
        added = sum(habits[name].onward - self.habits[name].onward for name in habits)
        onward = min(are_free * (played.each("onward") / were_free + added), MOST_MOVING)
        level = self.level * step(seen.sittings, visits / (1 - onward))
        return replace(self, level=min(level, MOST_LEVEL), habits=habits, funds=funds)

    def keys(self, lift: Floats, mistakes: Mapping[str, float]) -> dict[str, Marked]:
        """Return the group's keys. `lift` multiplies its arrivals, and `mistakes` are by pit."""
        home, arrivals = self.home, WeekOfHours((self.rates * lift * self.level).tolist())
        keys = {
            "arrivals": Marked(arrivals, "adjusted"),
            "table": Marked(home.pit.name, "measured"),
            **home.keys(mistakes[home.pit.name]),
            **self.funds.keys(),
            "patience": Marked(PATIENCE, "assumed"),
        }
        shares = {name: habit.onward for name, habit in self.habits.items()}
        then = percentages(shares | {"leave": 1 - sum(shares.values())})
        visited = [habit for name, habit in self.habits.items() if habit is home or name in then]
        # They were seen at these pits, so the highest stated minimum cannot keep them all away.
        needed = max(max(h.pit.pit.min_bets.values) / max(h.stakes.chances()) for h in visited)
        keys["priced_out_at"] = Marked(max(PRICED_OUT_MULTIPLE, ceil(needed)), "assumed")
        if len(then) > 1:
            keys["then"] = Marked(then, "adjusted")
        if others := {h.pit.name: h.keys(mistakes[h.pit.name]) for h in visited[1:]}:
            # As the group's own keys, these would hold at every pit.
            for key in ("bets", "mistakes"):
                if key in keys:
                    others.setdefault(home.pit.name, {})[key] = keys.pop(key)
            keys["at"] = Marked(others, "adjusted")
        return keys


def _within_reach(habits: dict[str, Habit]) -> dict[str, Habit]:
    """Return the habits with weights under `then` that leave some guests to go home."""
    excess = max(sum(habit.onward for habit in habits.values()) / MOST_MOVING, 1)
    return {name: replace(habit, onward=habit.onward / excess) for name, habit in habits.items()}

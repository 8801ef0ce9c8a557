"""What ratings tell of a pit itself: its hours, tables, seats and pace, and its results."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
import pandas as pd
from scipy import ndimage

from casino.analysis.estimates import Floats
from casino.core.errors import ScenarioError, quote
from casino.fitting.parts import Marked, WeekOfHours
from casino.fitting.rated_results import BetMix, RatedResults, bet_mixes, usual_bet
from casino.fitting.rounding import rounded
from casino.fitting.smoothing import smooth_week
from casino.games.family import Bet
from casino.reading.values import HOUR_MS, HOURS_A_WEEK
from casino.records.hours import (
    USUAL_IN_GAP,
    hour_of_week,
    hours_of,
    seated_at,
    seconds,
    spread,
    week_hours,
)
from casino.records.model import RecordedPit
from casino.scenario.pit_model import Pit

LEAST_FULL_TABLES = 50  # sittings that took a table's last seat, to show that it has no more
HARMLESS_EDGE = 0.1  # as a share of a model's


def by_week_hour(times: pd.Series | pd.Index) -> Floats:
    """Return how many of these times fall in each hour of the week."""
    return np.bincount(week_hours(times), minlength=HOURS_A_WEEK).astype(float)


@dataclass(frozen=True)
class RatedPit:
    """A pit with ratings. Each array has an entry for each hour of the week."""

    stated: RecordedPit
    pit: Pit  # as the records file states it
    sittings: pd.DataFrame
    tables: Floats  # that are open
    exposures: Floats  # how often the ratings cover the hour, or 0 if the pit is closed
    rates: Floats  # of sittings begun, smoothed
    weeks: float  # by which a total of the ratings is divided, to give that of a mean week
    seats: int
    paces: dict[int, float]  # rounds an hour, from this many seats taken
    has_rounds: bool
    bet: Bet  # the game's usual
    mixes: list[BetMix]  # that guests might bet, of which the first is that bet alone
    results: RatedResults | None

    @property
    def name(self) -> str:
        return self.pit.name

    @property
    def has_stakes(self) -> bool:
        return bool(self.sittings.has_bet.any())

    @property
    def has_drop(self) -> bool:
        return bool(self.sittings.buy_in_cents.sum() > 0)

    @cached_property
    def least_cents(self) -> float:
        """Return the fewest chips with which a guest plays on."""
        least = max(self.pit.min_bet, 1)
        if self.has_stakes:
            least = self.sittings.average_bet_cents.quantile(0.02) * float(self.bet.mean_rounds)
        return float(least * self.bet.terms.outlay)

    @property
    def pace_is_free(self) -> bool:
        return "pace" not in self.stated.stated

    @cached_property
    def mix(self) -> BetMix:
        """Return how its guests bet as a whole."""
        return self.results.likeliest(self.mixes, self.mixes[0]) if self.results else self.mixes[0]

    def excess_edge(self, edge: float) -> float:
        """Return by how much the recorded edge is over a model's, or 0 if that may be luck."""
        if not self.results:
            return 0
        # Until a jackpot is paid, what goes on its meter looks like more win.
        unpaid = float(self.pit.jackpot.contribution) if self.pit.jackpot else 0
        excess = self.results.edge - edge
        return excess if abs(excess) > self.results.luck(self.mix) + unpaid else 0

    def contradicts(self, edge: float) -> bool:
        """Return whether the recorded edge is far from a model's, and beyond luck."""
        return abs(self.excess_edge(edge)) > HARMLESS_EDGE * abs(edge)

    def keys(self, speed: float) -> dict[str, Marked]:
        """Return its fitted keys but the limits, with the paces multiplied by `speed`."""
        source = "from the counts" if self.stated.counts is not None else "tables with rated play"
        seats = Marked(self.seats, "measured", "the most ever seated at a table")
        if self.seats == self.pit.seats:
            seats = Marked(self.seats, "assumed", "the game's usual")
        paces = {taken: f"{rounded(pace * speed)}/h" for taken, pace in self.paces.items()}
        pace = Marked(paces if len(paces) > 1 else paces[min(paces)], "adjusted")
        if self.stated.speed != 1:
            pace = pace._replace(remark="to give the recorded win")
        elif not self.has_rounds:
            pace = Marked(pace.value, "assumed", "about the game's usual")
        return {
            "count": Marked(WeekOfHours(self.tables.tolist()), "measured", source),
            "seats": seats,
            "pace": pace,
        }


def rated_pit(stated: RecordedPit) -> RatedPit:
    pit, ratings = stated.pit, stated.ratings
    assert pit and ratings
    sittings, hourly = ratings.sittings, ratings.hourly
    if not sittings.has_length.any():
        raise ScenarioError(
            f"the pit {quote(pit.name)} has no rating of any length on these days; choose other "
            "days, or remove it from the records file"
        )
    begun, covered = by_week_hour(sittings.start), by_week_hour(hourly.index)
    seated = _seated_at_start(sittings)
    seats = pit.seats if "seats" in stated.stated else _seats(pit, seated)
    tables = _tables_open(stated, seated, seats, begun, covered)
    allowed = np.zeros(HOURS_A_WEEK)  # by the records file
    for start_ms, end_ms, count in pit.open_spans():
        allowed[start_ms // HOUR_MS : -(-end_ms // HOUR_MS)] = count
    tables = allowed if "count" in stated.stated else tables * (allowed > 0)
    exposures = covered * (tables > 0)
    if not begun @ exposures:
        raise ScenarioError(
            f"no rating of the pit {quote(pit.name)} begins while it is open; correct its 'count', "
            "'opens' or 'closes' in the records file"
        )
    rates = smooth_week(begun, exposures) * (tables > 0)
    has_rounds, bet = not ratings.rounds_are_from_pace, usual_bet(pit.game)
    return RatedPit(
        stated,
        pit,
        sittings,
        tables,
        exposures,
        rates,
        float(begun[exposures > 0].sum() / rates.sum()),
        seats,
        _paces(pit, sittings, seated.clip(max=seats), has_rounds),
        has_rounds,
        bet,
        bet_mixes(pit.game, bet),
        RatedResults.of(sittings),
    )


def _seated_at_start(sittings: pd.DataFrame) -> np.ndarray:
    """Return how many were at each sitting's table as it began, counting its own player."""
    starts, ends = seconds(sittings.start), seconds(sittings.end)
    return seated_at(sittings.table.cat.codes.to_numpy(), starts, ends, starts).clip(min=1)


def _seats(pit: Pit, seated: np.ndarray) -> int:
    """Return fewer seats than the game's usual, if tables often had so many and never more."""
    most = int(seated.max())
    is_ceiling = (seated == most).sum() >= max(LEAST_FULL_TABLES, len(seated) / 20)
    return most if is_ceiling and most < pit.seats and not pit.game.refusal_of(most) else pit.seats


def _tables_open(
    stated: RecordedPit, seated: np.ndarray, seats: int, begun: Floats, covered: Floats
) -> Floats:
    assert stated.ratings
    sittings, hourly = stated.ratings.sittings, stated.ratings.hourly
    heads = _usual_week(hourly.seat_hours.groupby(week_hours(hourly.index)).mean())
    # A table that nobody rated sat at may still have been open, so this goes by a busy week.
    in_use = _tables_in_use(sittings.assign(seated=seated), hours_of(seconds(hourly.index)), seats)
    tables = _usual_week(in_use.groupby(hour_of_week(in_use.index)).quantile(0.8, "higher"))
    tables = ndimage.grey_closing(tables.clip(min=1), 3, mode="wrap")  # none shuts for two hours
    is_idle = (heads == 0) & (begun == 0)
    tables[_closed_hours(is_idle, begun, covered)] = 0
    if stated.counts is not None:
        counted = stated.counts.open.groupby(week_hours(stated.counts.index)).mean().round()
        tables[counted.index] = counted
    return np.asarray(np.maximum(tables, np.maximum(np.ceil(heads / seats - 0.02), ~is_idle)))


def _usual_week(by_hour: pd.Series) -> Floats:
    """Return a value for every hour. One that is missing is like that time on the other days."""
    week = by_hour.reindex(range(HOURS_A_WEEK))
    like = week.groupby(week.index % 24).transform("median").fillna(week.median())
    return np.array(week.fillna(like), float)


def _tables_in_use(sittings: pd.DataFrame, hours: np.ndarray, seats: int) -> pd.Series:
    """Return the tables needed in each hour. One name may stand for several tables."""
    needed = np.zeros(len(hours))
    for _, own in sittings.groupby("table", observed=True):
        starts, ends = seconds(own.start).astype(float), seconds(own.end).astype(float)
        heads = spread(starts, ends, (ends - starts) / 3600, hours)
        peak = own.seated.groupby(hours_of(starts)).max().reindex(hours, fill_value=0).to_numpy()
        # Ratings are closed late, so a table may seem to have a player too many.
        needed += np.ceil(np.maximum(heads - 0.1, peak - 1).clip(min=0) / seats)
    return pd.Series(needed, hours)


def _closed_hours(is_idle: np.ndarray, begun: Floats, covered: Floats) -> np.ndarray:
    """Return the idle hours that are no chance: idle on every day, or when many usually come."""
    daily = begun.reshape(7, 24).sum(axis=0) / covered.reshape(7, 24).sum(axis=0).clip(min=1)
    runs, _ = ndimage.label(is_idle)
    if is_idle[0] and is_idle[-1]:
        runs[runs == runs[-1]] = runs[0]
    missed = np.bincount(runs, np.tile(daily, 7) * covered)
    is_always_idle = np.tile(is_idle.reshape(7, 24).all(axis=0), 7)
    return np.asarray(is_idle & (is_always_idle | (missed[runs] >= USUAL_IN_GAP)))


def _paces(
    pit: Pit, sittings: pd.DataFrame, seated: np.ndarray, has_rounds: bool
) -> dict[int, float]:
    """Return the game's usual paces, scaled to any rounds. They are one, if crowds slow nothing."""
    usual = {taken: HOUR_MS / ms for taken, ms in pit.paces.items()}
    timed = (sittings.has_rounds & sittings.has_length).to_numpy()
    if not has_rounds or not timed.any():
        return usual
    hours = (seconds(sittings.end) - seconds(sittings.start))[timed] / 3600
    rounds, seats = sittings.rounds.to_numpy()[timed], int(seated.max())
    expected = np.interp(seated[timed], list(usual), list(usual.values()))
    spreads = np.cov(expected, rounds / hours, aweights=hours, ddof=0)
    if np.ptp(expected) and spreads[0, 1] > 0.2 * sqrt(spreads[0, 0] * spreads[1, 1]) > 0:
        scale = rounds.sum() / (expected @ hours)
        return {taken: pace * scale for taken, pace in usual.items() if taken <= seats}
    return {1: max(rounds.sum(), 1) / hours.sum()}

"""The part for a pit whose records tell how busy it was, but not who came or when they left."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, log, sqrt
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from casino.analysis.estimates import Floats
from casino.core.errors import ScenarioError, Where, quote
from casino.fitting.measures import ModelMeasures
from casino.fitting.parts import Entries, Marked, WeekOfHours
from casino.fitting.seating import SeatsTaken
from casino.fitting.smoothing import smooth_week
from casino.games.family import Playable
from casino.reading.section import Section
from casino.reading.tree import from_python
from casino.reading.values import HOUR_MS, HOURS_A_WEEK
from casino.records.hours import spread, week_hours
from casino.records.model import RecordedPit, Records
from casino.records.records_file import A_WEEK
from casino.scenario import keys
from casino.scenario.jackpots import read_jackpot
from casino.scenario.pit_model import Pit
from casino.scenario.tables import read_pit
from casino.wording.amounts import clock, number, weekday

VISITS_A_TRIAL, MOST_WEEKS_A_TRIAL = 40_000, 100
CLOSE_ENOUGH = 0.01
MOST_OVERFULL = 1.03
RUNNING_OUT = 0.01  # the share of guests, at most, whose assumed bankroll ends before their stay


class Guests(NamedTuple):
    """A group, with its share of the pit's arrivals in each hour of the week."""

    share: Floats | float
    keys: dict[str, Marked]


@dataclass(frozen=True)
class Crowd:
    """One pit and its guests. Play adjusts it only where `SeatsTaken` is not exact."""

    pit: Pit
    settled: Entries  # all but the players
    groups: Mapping[str, Guests]
    seating: SeatsTaken
    arrivals: Marked  # its value is an array
    wanted_seat_hours: float  # in a week
    is_by_rounds: bool  # whether the records gave rounds, from which the seat-hours were worked out
    visits_to_check: float = VISITS_A_TRIAL / 4

    @property
    def is_final(self) -> bool:
        """Return whether there is nothing to learn from play, which then only checks the fit."""
        pit = self.pit
        is_plain = pit.seats == 1 and pit.game.style.machine and not pit.game.bets_last
        is_on_the_hour = not any(ms % HOUR_MS for span in pit.open_spans() for ms in span[:2])
        return not self.wanted_seat_hours or (is_plain and is_on_the_hour)

    @property
    def weeks_a_trial(self) -> int:
        if not (visits := self.wanted_seat_hours / self.seating.stay_hours):
            return 1
        wanted = self.visits_to_check if self.is_final else VISITS_A_TRIAL
        return min(ceil(wanted / visits), MOST_WEEKS_A_TRIAL)

    def entries(self) -> Entries:
        players = {}
        for name, guests in self.groups.items():
            rates = [significant(rate, 3) for rate in self.arrivals.value * guests.share]
            arrivals = WeekOfHours(rates) if len(set(rates)) > 1 else f"{rates[0]:g}/h"
            players[name] = {
                "table": Marked(self.pit.name, "measured"),
                "arrivals": self.arrivals._replace(value=arrivals),
                **guests.keys,
            }
        return replace(self.settled, players=players)

    def adjusted(self, model: ModelMeasures) -> Self | None:
        if self.is_final:
            return None
        hours = model.hours[model.hours.pit == self.pit.name]
        played = hours.rounds / rounds_an_hour(self.pit) if self.is_by_rounds else hours.seat_hours
        seat_hours = played.mean() * HOURS_A_WEEK
        if not seat_hours or abs(seat_hours / self.wanted_seat_hours - 1) <= CLOSE_ENOUGH:
            return None
        # The arithmetic is trusted for the slope, which is slight where the pit is often full.
        rates = self.arrivals.value
        due, found = (
            self.seating.scale_for(rates, each) for each in (self.wanted_seat_hours, seat_hours)
        )
        if abs(due / found - 1) < CLOSE_ENOUGH / 2:
            return None
        return replace(self, arrivals=self.arrivals._replace(value=rates * due / found))


def significant(value: float, digits: int) -> float:
    """Return the value to so many significant digits."""
    return float(f"{value:.{digits}g}")


def spelt_cents(cents: float) -> int | float:
    """Return whole cents as a scenario's dollars."""
    return round(cents) / 100 if round(cents) % 100 else round(cents) // 100


def rounds_an_hour(pit: Pit) -> float:
    return HOUR_MS / float(np.mean(list(pit.paces.values())))


def week_sums(amounts: pd.Series) -> Floats:
    """Return the sums of a series, which goes by time, for each hour of the week."""
    return np.bincount(week_hours(amounts.index), amounts.fillna(0), HOURS_A_WEEK).astype(float)


def smoothed(totals: Floats, exposures: Floats, lump: float) -> Floats:
    """Return smooth rates with the same total, for amounts that come about a `lump` at a time."""
    return lump * smooth_week(totals / lump, exposures)


def pit_as_written(
    records: Records, recorded: RecordedPit, fitted: Mapping[str, Marked], game: Playable
) -> Pit:
    """Return the pit that a scenario will have, with its stated keys over the fitted ones."""
    table = {key: marked.value for key, marked in fitted.items()}
    if isinstance(table["count"], WeekOfHours):
        times = (f"{weekday(ms)} {clock(ms)}" for ms in range(0, A_WEEK.duration_ms, HOUR_MS))
        table["count"] = dict(zip(times, table["count"].values, strict=True))
    stated = {"pits": {recorded.name: table | recorded.stated}, "jackpots": records.jackpots}
    root = from_python(stated, "records").entries
    jackpots = {node.key: read_jackpot(node) for node in root["jackpots"].entries.values()}
    (node,) = root["pits"].entries.values()
    with Section(node, keys.TABLE) as section:
        pit = read_pit(section, lambda _: game, jackpots, A_WEEK)
    assert pit
    return pit


def open_seats(pit: Pit) -> Floats:
    """Return the seats in each hour of the week. A table counts if it is open for any of it."""
    starts, ends, counts = np.array(list(pit.open_spans()), float).reshape(-1, 3).T
    table_hours = counts * (ends - starts) / HOUR_MS
    tables = spread(starts / 1000, ends / 1000, table_hours, np.arange(HOURS_A_WEEK))
    return np.asarray(np.ceil(tables.round(6)) * pit.seats)


def refuse_overfull(pit: Pit, seat_hours: Floats, seats: Floats, file: str, keys: str) -> None:
    """Refuse records that the pit could not reproduce if it were always full."""
    if seat_hours.sum() > MOST_OVERFULL * seats.sum():
        raise ScenarioError(
            f"the play at {quote(pit.name)} needs {number(round(seat_hours.sum()))} seat-hours a "
            f"week, but the pit has {number(seats.sum())}; in the records file, correct or remove "
            f"its {keys}",
            Where(file),
        )


def assumed_habits(pit: Pit, stay: Marked, edge: float, sd: float) -> dict[str, Marked]:
    """Return the keys for time and money of guests whose mean `stay` is in minutes.

    That stay is time really played, so the bankroll must not cut it short again. The chance of
    running out is taken from Brownian motion, which overstates it where wins are rare and large.
    """
    rounds, edge = stay.value / 60 * rounds_an_hour(pit), max(edge, 0)
    decay = (sqrt(edge**2 + 2 * sd**2 / rounds) - edge) / sd**2
    stakes = 50 * ceil(-log(RUNNING_OUT) / decay / 50)
    time = {"exponential": f"{stay.value}min"}
    return {
        "stay": stay._replace(value=time),
        "patience": Marked(dict(time), "assumed", "as long as a stay"),
        "bankroll": Marked(f"{stakes}x", "assumed", "enough for nearly every stay"),
        "buy_in": Marked(f"{stakes // 10}x", "assumed"),
    }

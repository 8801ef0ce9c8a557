"""A casino's records, cleaned and sorted into pits.

Times are on the floor's own clock. Money is in cents, as floats, since meters hold fractions of a
cent. A win is the house's. A figure that the records cannot tell is NaN.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from casino.reading.tree import Plain
from casino.records.flaws import Flaw
from casino.records.hours import week_hours
from casino.scenario.pit_model import Pit

MEASURES = (
    "sittings",
    "seat_hours",
    "table_hours",
    "rounds",
    "handle_cents",
    "drop_cents",
    "win_cents",
    "expected_cents",
)


@dataclass(frozen=True)
class ExportSummary:
    """What became of one export's rows, and which days it covers."""

    kind: str  # ratings, meters or counts
    file: str
    rows_read: int
    rows_used: int
    flaws: tuple[Flaw, ...]
    first_day: date | None  # both are None for totals that have no dates
    last_day: date | None
    days: float  # the hours that it covers, over 24


@dataclass(frozen=True)
class PitRatings:
    """A pit's ratings. `sittings` has a row for each that began on the chosen days, in order:

    - `table`, `start` and `end`;
    - `player`, a code that is the same in every pit, or -1 if the player is not known;
    - `average_bet_cents`, `rounds`, `buy_in_cents` and `win_cents`;
    - `has_length`, `has_bet` and `has_rounds`, which are false where that value is no measurement.
    """

    sittings: pd.DataFrame
    hourly: pd.DataFrame
    rounds_are_from_pace: bool  # then the handle rests on the pit's pace too


@dataclass(frozen=True)
class PitMeters:
    """A bank's meters, on the chosen days.

    `machines` has a row for each name, with its `hold`, its mean `stake_cents`, and its totals of
    `rounds`, `handle_cents` and `win_cents`. `readings` has a row for each `machine` and period,
    with the period's `start`, the `hold` and those three totals.
    """

    machines: pd.DataFrame
    readings: pd.DataFrame
    hourly: pd.DataFrame
    hold: float  # weighted by handle
    stake_cents: float
    period_hours: float  # the mean, if it is a calendar month


@dataclass(frozen=True)
class RecordedPit:
    """A pit of the records file, or a bank of unclaimed machines, with each kind that it has."""

    name: str
    stated: dict[str, Plain]  # its keys as a scenario takes them, with any sheet written out
    pit: Pit | None  # those keys, checked and with their defaults, if they name a game
    ratings: PitRatings | None
    meters: PitMeters | None
    counts: pd.DataFrame | None  # `open` and `heads`, by the time of each hour that is covered
    speed: float = 1  # its pace, over that of the records file

    def at_speed(self, speed: float) -> Self:
        """Return it as if it were so many times as fast, provided its `handle_is_from_pace`."""
        if speed == 1 or not self.handle_is_from_pace:
            return self
        assert self.pit and self.ratings

        def scaled(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.assign(**frame.filter(["rounds", "handle_cents"]) * speed)

        ratings, paces = self.ratings, self.pit.paces.items()
        return replace(
            self,
            stated={key: value for key, value in self.stated.items() if key != "pace"},
            pit=replace(self.pit, paces={taken: ceil(ms / speed) for taken, ms in paces}),
            ratings=PitRatings(scaled(ratings.sittings), scaled(ratings.hourly), True),
            speed=speed,
        )

    @property
    def has_hourly_shape(self) -> bool:
        return not self.meters or self.meters.period_hours <= 1

    @property
    def handle_is_from_pace(self) -> bool:
        return bool(self.ratings and self.ratings.rounds_are_from_pace and not self.meters)

    @cached_property
    def hourly(self) -> pd.DataFrame:
        """Return the `MEASURES` by the time of each hour that is covered.

        Each comes from one export: money from meters before ratings, seat-hours from ratings
        before head counts, and table-hours from counts before meters.
        """
        sources = [kind.hourly for kind in (self.meters, self.ratings) if kind]
        if self.counts is not None:
            sources.insert(0, self.counts.open.to_frame("table_hours"))
            sources.append(self.counts.heads.to_frame("seat_hours"))
        joined = pd.concat(sources, axis=1, sort=True)
        return joined.loc[:, ~joined.columns.duplicated()].reindex(columns=list(MEASURES))


@dataclass(frozen=True)
class Records:
    pits: dict[str, RecordedPit]  # in the file's order, and then the banks
    exports: dict[str, ExportSummary]  # by kind
    banks: pd.DataFrame  # each unclaimed machine's `bank`, `hold` and `stake_cents`, by its name
    games: dict[str, Any]  # a scenario's `games` for these pits, which needs no other file
    game_files: dict[str, Path]  # where those that came from a file are
    jackpots: dict[str, Plain]
    warnings: tuple[str, ...]

    def at_speeds(self, speeds: Mapping[str, float]) -> Self:
        """Return the records with the paces of these pits multiplied."""
        pits = {name: pit.at_speed(speeds.get(name, 1)) for name, pit in self.pits.items()}
        return replace(self, pits=pits)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """Return `week`, `pit`, `hour` and the `MEASURES`, for each hour that is covered.

        Hour 0 is Monday 00:00. Week 0 begins with the first hour that is covered, so that records
        from one Monday morning to another have only whole weeks.
        """
        frames = {name: pit.hourly for name, pit in self.pits.items()}
        frame = pd.concat(frames, names=["pit", "time"]).reset_index()
        times = frame.pop("time")
        weeks = (times - times.min()) // pd.Timedelta(weeks=1)
        frame.insert(0, "week", weeks.astype(np.int64))
        frame.insert(2, "hour", week_hours(times))
        return frame

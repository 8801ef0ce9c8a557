"""What a model does, by pit and hour of the week, in the shape of the records' own measures."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from casino.batch.in_memory import Trials
from casino.fitting.timeline import Pieces, Timeline
from casino.floor.stopping import REASONS
from casino.reading.values import HOUR_MS, HOURS_A_WEEK
from casino.records.model import MEASURES
from casino.scenario.model import Case
from casino.store.tables import Block, select

MODEL_MEASURES = (*MEASURES, "first_bets_cents", "wagers")
# The columns of the other frames. Those that hold names are categories, and "" is no pit.
KINDS_OF_SITTING = ["replication", "group", "pit", "from_pit", "is_displaced", "reason"]
AMOUNTS = ["rounds", "first_bets_cents", "drop_cents", "win_cents"]
RATING_COLUMNS = [
    *KINDS_OF_SITTING,
    "is_carried",
    "player",
    "table",
    "began_ms",
    "ended_ms",
    *AMOUNTS,
]
KINDS_OF_VISIT = ["replication", "group", "pit", "reason"]


class ModelMeasures(NamedTuple):
    """All that was measured of some replications. The warm-up is in none of it.

    `hours` has `week`, `pit`, `hour` (0 is Monday 00:00) and the `MODEL_MEASURES`, with a row for
    each pit in each hour of the period. `week` is the replication, unless that is longer than a
    week: then its weeks are counted from its opening, and go on from those of the one before. As in
    ratings, a sitting's drop counts as it begins, and its rounds and first bets are spread over its
    hours. As on meters, a machine's rounds are by the hour, and all its handle is first bets.
    `wagers` counts a bet once, however many rounds it lasts, as a meter does.

    `sittings` has sums by `KINDS_OF_SITTING`: `sittings`, `seat_ms` and the `AMOUNTS`. `from_pit`
    is where the player last sat, and `reason` is why they stood up. A player who `is_displaced`
    came from a table that closed, which makes a new sitting, as it makes a new rating.

    `visits` counts, by `KINDS_OF_VISIT`, the `visits` that began in the period. `pit` is where the
    guest last sat, and `reason` is why they left.

    `ratings` has a row of `RATING_COLUMNS` for each sitting at a table with a dealer. One that
    `is_carried` began in the warm-up. Its play counts in the other frames, but not its beginning.
    """

    hours: pd.DataFrame
    sittings: pd.DataFrame
    visits: pd.DataFrame
    ratings: pd.DataFrame


def measure_model(case: Case, replications: range, trials: Trials) -> ModelMeasures:
    """Play these replications, of which there is at least one. The case needs a duration."""
    pieces = trials.play(replace(case, notes_sittings=True), replications, Measuring)
    frames = zip(*pieces, strict=True)
    return ModelMeasures(*(pd.concat(parts, ignore_index=True) for parts in frames))


class Measuring:
    """The reducer of a case that `notes_sittings`."""

    def __init__(self, case: Case, replications: range) -> None:
        self._replications, self._timeline = replications, Timeline(case)
        pits = [pit.name for pit in case.pits]
        self._names = {
            "group": [group.name for group in case.groups],
            "pit": [*pits, ""],
            "from_pit": [*pits, ""],
            "table": list(case.tables),
            "reason": list(REASONS),
        }
        # These two go by the number of a table. NO_TABLE picks the last pit, which is none.
        self._pits = np.repeat(range(len(pits) + 1), [*(pit.all_tables for pit in case.pits), 1])
        self._is_machine = np.array([pit.game.style.machine for pit in case.tables.values()], bool)
        self._shape = len(replications), len(pits), self._timeline.hours
        self._sums = {name: np.zeros(self._shape) for name in MODEL_MEASURES}
        # Each list begins with no rows, so that a floor where nobody plays still has the columns.
        self._sittings = [_no_rows([*KINDS_OF_SITTING, "sittings", "seat_ms", *AMOUNTS])]
        self._visits = [_no_rows([*KINDS_OF_VISIT, "visits"])]
        self._ratings = [_no_rows(RATING_COLUMNS)]

    def add(self, table: str, block: Block) -> None:
        # Names stay numbers until the end, as that is quicker.
        numbers = {name: block[name].codes for name in self._names.keys() & block.keys()}
        if table == "hours":
            self._add_hours(block | numbers)
        elif table == "sittings":
            self._add_sittings(block | numbers)
        elif table == "players":
            self._add_visits(select(block | numbers, block["arrived_ms"] >= 0))

    def _add_hours(self, rows: Block) -> None:
        is_machine = self._is_machine[rows["table"]]
        booked = "wagers", "handle_cents", "win_cents", "expected_cents"
        amounts = {name: rows[name] for name in booked}
        amounts |= {
            "seat_hours": rows["seat_ms"] / HOUR_MS,
            "table_hours": rows["open_ms"] / HOUR_MS,
            "rounds": np.where(is_machine, rows["wagers"], 0),
            "first_bets_cents": np.where(is_machine, rows["handle_cents"], 0),
        }
        self._spread(rows, self._timeline.spread_books(rows["hour"]), amounts)

    def _add_sittings(self, rows: Block) -> None:
        rows["pit"], rows["from_pit"] = self._pits[rows["table"]], self._pits[rows["from_table"]]
        rows["sittings"] = 1 - rows["is_carried"]
        rows["seat_ms"] = rows["ended_ms"] - rows["began_ms"]
        self._sittings.append(_summed(_frame(rows, self._sittings[0].columns), KINDS_OF_SITTING))
        starts = self._timeline.spread(rows["began_ms"], rows["began_ms"])
        self._spread(rows, starts, {name: rows[name] for name in ("sittings", "drop_cents")})

        rated = select(rows, ~self._is_machine[rows["table"]])
        self._ratings.append(_frame(rated, RATING_COLUMNS))
        spans = self._timeline.spread(rated["began_ms"], rated["ended_ms"])
        self._spread(rated, spans, {name: rated[name] for name in ("rounds", "first_bets_cents")})

    def _add_visits(self, rows: Block) -> None:
        rows["pit"], rows["visits"] = self._pits[rows["table"]], np.ones(len(rows["table"]), int)
        self._visits.append(_summed(_frame(rows, self._visits[0].columns), KINDS_OF_VISIT))

    def _spread(self, rows: Block, pieces: Pieces, amounts: Block) -> None:
        """Add the rows' amounts one by one, so that no sum depends on where the blocks are cut."""
        places = rows["replication"] - self._replications.start, self._pits[rows["table"]]
        cells = np.ravel_multi_index(
            (*(at[pieces.span] for at in places), pieces.hour), self._shape
        )
        for name, amount in amounts.items():
            np.add.at(self._sums[name].ravel(), cells, amount[pieces.span] * pieces.share)

    def result(self) -> ModelMeasures:
        replication, pit, hour = np.indices(self._shape).reshape(3, -1)
        weeks_before = (replication + self._replications.start) * self._timeline.weeks
        hours = {
            "week": weeks_before + hour // HOURS_A_WEEK,
            "pit": np.array(self._names["pit"])[pit],
            "hour": (self._timeline.opens_at + hour) % HOURS_A_WEEK,
            **{name: sums.ravel() for name, sums in self._sums.items()},
        }
        return ModelMeasures(
            pd.DataFrame(hours),
            self._named(_summed(pd.concat(self._sittings), KINDS_OF_SITTING)),
            self._named(_summed(pd.concat(self._visits), KINDS_OF_VISIT)),
            self._named(pd.concat(self._ratings, ignore_index=True)),
        )

    def _named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the frame with names and booleans in place of their numbers."""
        for column in frame.columns:
            if column in self._names:
                frame[column] = pd.Categorical.from_codes(frame[column], self._names[column])
            elif column.startswith("is_"):
                frame[column] = frame[column].astype(bool)
        return frame


def _no_rows(columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(columns=columns, dtype=np.int64)


def _frame(rows: Block, columns: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame({name: rows[name] for name in columns}, dtype=np.int64, copy=True)


def _summed(frame: pd.DataFrame, kinds: list[str]) -> pd.DataFrame:
    return frame.groupby(kinds, as_index=False).sum()

"""Writes the records that a real casino's systems would have exported from a case's play."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from casino.batch.in_memory import Trials
from casino.core.errors import ScenarioError, Where
from casino.core.names import fold
from casino.fitting.measures import Measuring, ModelMeasures
from casino.fitting.timeline import Timeline
from casino.games.catalogue import BUILT_IN, Catalogue
from casino.games.family import Playable
from casino.reading.tree import Node
from casino.reading.values import HOUR_MS, HOURS_A_WEEK, WEEK_MS
from casino.scenario.model import Case
from casino.store.tables import Block
from casino.store.yaml_text import yaml_text

FIRST_MONDAY = np.datetime64("2024-01-01", "ms")
MOST_WEEKS = 10_000  # older releases of pandas know no date beyond 2262
FIRST_PLAYER = 100_001
# The titles of each export, which are also the keys of its `columns`.
TITLES = {
    "ratings": ["table", "player", "start", "end", "average_bet", "rounds", "buy_in", "lost"],
    "meters": ["machine", "bank", "time", "rounds", "handle", "win", "hold"],
    "counts": ["table", "date", "hour", "open", "heads"],
}
PIT_KEYS = ("seats", "min_bet", "max_bet", "max_total")  # what a casino knows without measuring
METERED = ["wagers", "handle_cents", "win_cents", "theo_cents"]
PEOPLE = ["replication", "player", "person_id"]
TOTALS = ["wagers", "handle_cents", "drop_cents", "win_cents", "visits"]


def record_files(case: Case, folder: Path, suffix: str = "") -> dict[str, Path]:
    """Return the records file, under `records`, and each export that the case's pits call for."""
    files = {"records": folder / f"records{suffix}.yaml"}
    for pit in case.pits:
        for kind in ["meters"] if pit.game.style.machine else ["ratings", "counts"]:
            files[kind] = folder / f"{kind}{suffix}.csv"
    return files


def write_records(
    case: Case,
    replications: range,
    trials: Trials,
    files: Mapping[str, Path],
    check: Callable[[pd.DataFrame], None] = lambda totals: None,
) -> None:
    """Play the replications into the `record_files`, each in the weeks after the one before.

    `check` is given the `TOTALS` of each few replications before they are written.
    """
    exports = _Exports(case, replications)
    kinds = [kind for kind in TITLES if kind in files]
    for kind in kinds:
        files[kind].write_text(",".join(TITLES[kind]) + "\n", "utf-8")
    for played in trials.play(replace(case, notes_sittings=True), replications, _Recording):
        check(played.totals)
        for kind, rows in exports.of(played):
            if kind in kinds:
                rows[TITLES[kind]].to_csv(
                    files[kind], mode="a", header=False, index=False, lineterminator="\n"
                )
    definition: dict[str, Any] = {}
    for kind in kinds:
        period = {"period": "1h"} if kind == "meters" else {}
        columns = {title: title for title in TITLES[kind]}
        definition[kind] = {"file": files[kind].name, **period, "columns": columns}
    files["records"].write_text(yaml_text(definition | _games_and_pits(case)), "utf-8")


class _Played(NamedTuple):
    measures: ModelMeasures
    books: pd.DataFrame  # the machines' rows of `hours`, with their tables as numbers
    totals: pd.DataFrame  # by replication
    people: pd.DataFrame  # the `PEOPLE` columns of `players`


class _Recording:
    """A reducer that measures, and keeps the machines' hours, the totals and who each guest was."""

    def __init__(self, case: Case, replications: range) -> None:
        self._measuring = Measuring(case, replications)
        self._is_machine = np.array([pit.game.style.machine for pit in case.tables.values()], bool)
        self._books = [pd.DataFrame(columns=["replication", "hour", "table", *METERED], dtype=int)]
        self._totals: list[pd.DataFrame] = []
        self._people = [pd.DataFrame(columns=PEOPLE, dtype=int)]

    def add(self, table: str, block: Block) -> None:
        self._measuring.add(table, block)
        if table == "hours":
            numbered = block | {"table": block["table"].codes}
            kept = self._is_machine[numbered["table"]]
            self._books.append(
                pd.DataFrame({name: numbered[name][kept] for name in self._books[0]})
            )
        elif table == "players":
            self._people.append(pd.DataFrame({name: block[name] for name in PEOPLE}, copy=True))
        elif table == "runs":
            self._totals.append(pd.DataFrame({name: block[name] for name in TOTALS}, copy=True))
            self._totals[-1].index = block["replication"].tolist()

    def result(self) -> _Played:
        kept = self._books, self._totals, self._people
        return _Played(self._measuring.result(), *map(pd.concat, kept))


class _Exports:
    """Turns play into the rows of the exports. It must be given the replications in order."""

    def __init__(self, case: Case, replications: range) -> None:
        self._case, self._first, self._timeline = case, replications.start, Timeline(case)
        if len(replications) * self._timeline.weeks > MOST_WEEKS:
            raise ScenarioError(
                f"each replication takes at least a week of the records, which can hold "
                f"{MOST_WEEKS:,} weeks; make a run with fewer replications"
            )
        self._codes = codes = _codes(case)
        self._tables = np.array(
            [f"{codes[pit.name]}-{at + 1}" for pit in case.pits for at in range(pit.all_tables)]
        )
        self._banks = np.array([codes[pit.name] for pit in case.tables.values()])
        self._edges = np.array([_first_edge(pit.game) for pit in case.tables.values()])
        self._next_player = FIRST_PLAYER

    def of(self, played: _Played) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "ratings", self._ratings(played.measures.ratings.merge(played.people))
        yield "meters", self._meters(played.books)
        yield "counts", self._counts(played.measures.hours)

    def _times(self, replication: pd.Series, ms: pd.Series) -> NDArray[np.str_]:
        """Return these times from the opening as dates and times, to the second."""
        weeks = (replication - self._first) * self._timeline.weeks
        return _written(weeks * WEEK_MS + self._case.opening.week_ms + ms, "s")

    def _ratings(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.sort_values(["replication", "began_ms", "player"], kind="stable")
        # Replications are independent, so nobody comes back in another.
        players = rows.groupby(["replication", "person_id"], sort=False).ngroup()
        players += self._next_player
        self._next_player += players.nunique()
        return pd.DataFrame(
            {
                "table": self._tables[rows.table.cat.codes],
                "player": players,
                "start": self._times(rows.replication, rows.began_ms),
                "end": self._times(rows.replication, rows.ended_ms),
                "average_bet": _dollars((rows.first_bets_cents / rows.rounds.clip(1)).round()),
                "rounds": rows.rounds,
                "buy_in": _dollars(rows.drop_cents),
                "lost": _dollars(rows.win_cents),
            }
        )

    def _meters(self, books: pd.DataFrame) -> pd.DataFrame:
        # A machine that is switched off and on again within an hour has two books.
        rows = books.groupby(["replication", "hour", "table"], as_index=False).sum()
        rows["bank"] = self._banks[rows.table]
        # The stated hold is that of the bank's own play, so it allows for its bets and its jackpot.
        bank = rows.groupby(["replication", "bank"])[["theo_cents", "handle_cents"]].transform(
            "sum"
        )
        theoretical = bank.theo_cents / bank.handle_cents.clip(1)
        hold = theoretical.where(bank.handle_cents > 0, self._edges[rows.table])
        return rows.assign(
            machine=self._tables[rows.table],
            time=self._times(rows.replication, rows.hour * HOUR_MS),
            rounds=rows.wagers,
            handle=_dollars(rows.handle_cents),
            win=_dollars(rows.win_cents),
            hold=hold.map("{:.6f}".format),
        )

    def _counts(self, hours: pd.DataFrame) -> pd.DataFrame:
        dealt = [pit.name for pit in self._case.pits if not pit.game.style.machine]
        rows, opens_at = hours[hours.pit.isin(dealt)], self._timeline.opens_at
        weeks = rows.week - self._first * self._timeline.weeks
        hour = weeks * HOURS_A_WEEK + opens_at + (rows.hour - opens_at) % HOURS_A_WEEK
        counts = {
            "table": rows.pit.map(lambda name: f"{self._codes[name]}-ALL"),
            "date": _written(hour * HOUR_MS, "D"),
            "hour": hour % 24,
            "open": rows.table_hours.map("{:.6g}".format),
            "heads": rows.seat_hours.map("{:.6g}".format),
        }
        return pd.DataFrame(counts).sort_values(["date", "hour"], kind="stable")


def _written(ms: pd.Series, unit: Literal["s", "D"]) -> NDArray[np.str_]:
    """Return the moments that come so long after the first Monday began, in ISO 8601."""
    return np.datetime_as_string(FIRST_MONDAY + ms.to_numpy().astype("timedelta64[ms]"), unit)


def _dollars(cents: pd.Series) -> pd.Series:
    return cents.map(lambda amount: str(Decimal(int(amount)).scaleb(-2)))


def _first_edge(game: Playable) -> float:
    return float(next(iter(game.named.values())).edge)


def _codes(case: Case) -> dict[str, str]:
    """Return how the names of each pit's tables begin. No pit's pattern can claim another's."""
    codes = {pit.name: re.sub(r"\W+", "_", pit.name).upper() for pit in case.pits}
    if len(set(map(fold, codes.values()))) == len(codes):
        return codes
    return {name: f"PIT{number}" for number, name in enumerate(codes, 1)}


def _games_and_pits(case: Case) -> dict[str, Any]:
    """Return each pit's tables, game and limits, and the definition of any game not built in."""
    pits, codes = {}, _codes(case)
    for pit, stated in zip(case.pits, case.definition["tables"].values(), strict=True):
        known = {fold(key): value for key, value in stated.items() if fold(key) in PIT_KEYS}
        pits[pit.name] = {"tables": f"{codes[pit.name]}-*", "game": pit.game.name, **known}
    games = {name: case.definition["games"][name] for name in case.games}
    own = {name: game for name, game in games.items() if not _is_built_in(name, game)}
    return {"games": own, "pits": pits} if own else {"pits": pits}


def _is_built_in(name: str, definition: object) -> bool:
    if name not in BUILT_IN:
        return False
    return bool(Catalogue(False, []).build(name, Node(name, Where()))[1] == definition)

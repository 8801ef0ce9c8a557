"""Makes a floor's journal, and turns what it collects into blocks for the store."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from casino.core.errors import RunError
from casino.core.logs import Log, RowLog
from casino.core.money import MAX_TURNOVER_CENTS
from casino.core.tallies import distinct
from casino.floor.books import Book
from casino.floor.journal import ROWS_AT_ONCE, Happening, LayoutMove
from casino.floor.ledger import TooMuchMoney
from casino.floor.rows import EventRow, Journal, SittingRow, Totals, VisitRow
from casino.floor.stopping import REASONS
from casino.scenario.model import Case
from casino.store.tables import SCHEMAS, Block, Labels, block_rows, recorded_columns
from casino.wording.amounts import dollars

LogColumns = NDArray[np.int64]  # a line for each column
Tick = Callable[[float], None]  # hears how many more replications are done, or what part of one
# Visits are sorted in batches of this many, or of all who are there from the start.
SORTED_VISITS = 5_000
# The logs whose rows are handed on as they come. Wagers and visits need more care.
PLAIN_TABLES = "records", "events", "rounds", "layouts", "hours", "runs", "searches", "sittings"
UNSTORED_COLUMNS = {  # of the tables that no run folder has
    "searches": ["replication", "began_ms", "pit", "is_in_vain"],
    "sittings": [field.name for field in fields(SittingRow)],
}


class Sink(Protocol):
    def add(self, table: str, block: Block) -> None:
        """Take a block of rows, and be done with it on returning: its memory is used again."""


def no_tick(replications: float) -> None: ...


def labels_of(texts: Sequence[str]) -> Labels:
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    return Labels(np.fromiter(map(codes.__getitem__, texts), np.int32, len(texts)), list(codes))


def new_journal(
    case: Case, logged: bool, new_log: Callable[[type, Sequence[str]], RowLog], draws: Log
) -> Journal:
    """Return the logs that the case needs. `new_log` takes the class of a row, and its columns."""

    def log(table: str, row_class: type = EventRow) -> RowLog:
        return new_log(row_class, UNSTORED_COLUMNS.get(table) or recorded_columns(table))

    has_behaviours = any(group.behaviour for group in case.groups)  # which are told each outcome
    return Journal(
        wagers=log("wagers") if logged else None,
        draws=draws if logged or has_behaviours else None,
        events=log("events") if logged else None,
        rounds=log("rounds") if logged else None,
        layouts=log("layouts") if logged else None,
        players=new_log(VisitRow, [*recorded_columns("players"), "batch"]),
        hours=log("hours", Book),
        runs=log("runs", Totals),
        records=log("records") if case.processes or has_behaviours else None,
        searches=log("searches") if case.notes_searches else None,
        sittings=log("sittings", SittingRow) if case.notes_sittings else None,
        row=EventRow(),
        batch_size=max(SORTED_VISITS, sum(group.count for group in case.groups)),
    )


@contextmanager
def naming_overflow(case: Case, replication: Callable[[], int]) -> Iterator[None]:
    try:
        yield
    except TooMuchMoney:
        raise RunError(
            f"the amounts in case {case.number}, replication {replication()} are too large to "
            f"store: stakes, payouts and buy-ins passed {dollars(MAX_TURNOVER_CENTS)}, the limit "
            "for 64-bit cents. Set a max_bet, a goal or fewer rounds."
        ) from None


class RowWriter:
    """It empties a journal's logs into a sink, and looks up the text that numbers stand for."""

    def __init__(self, case: Case, engine: str, journal: Journal, sink: Sink) -> None:
        self._case, self._engine, self._journal, self._sink = case, engine, journal, sink
        pits = case.tables.values()
        self._tables = labels_of([*case.tables, ""])  # NO_TABLE picks the last
        self._games = labels_of([pit.game.name for pit in pits])
        self._seats = np.array([pit.seats for pit in pits])
        self._is_machine = np.array([pit.game.style.machine for pit in pits], bool)
        bets = [bet.logged_name for bet in case.bets.values()]
        self._bets = labels_of(bets + [jackpot.logged_name for jackpot in case.jackpots])
        self._full_names = labels_of([bet.name for bet in case.bets.values()])
        self._names = {
            "group": [group.name for group in case.groups],
            "reason": REASONS,
            "event": [event.name.lower() for event in Happening],
            "move": [move.name.lower() for move in LayoutMove],
        }
        self.record_names: dict[str, int] = {}  # users' code numbers them as it goes
        self._unsorted: list[LogColumns] = []  # visits whose batch goes on

    def write(self, everything: bool = False) -> None:
        """Hand on the logs that have grown long, or all of them."""
        least_rows = 1 if everything else ROWS_AT_ONCE
        self._write_wagers(least_rows)
        if everything or self._journal.players.rows() >= least_rows:
            self._write_visits(everything)
        for table in PLAIN_TABLES:
            log: RowLog | None = getattr(self._journal, table)
            if log and log.rows() >= least_rows:
                block = _block(table, log.take())
                self._add(table, block | self._own_columns(table, block))

    def _write_wagers(self, least_rows: int) -> None:
        """Hand on the wagers. Their outcomes point into the draws, so both logs are emptied."""
        log, draws = self._journal.wagers, self._journal.draws
        if not draws:
            return
        if not log:  # they were kept only for behaviours
            draws.take()
        elif max(log.rows(), draws.rows()) >= least_rows:
            wagers, drawn = _block("wagers", log.take()), draws.take()[0].tolist()
            if block_rows(wagers):  # a warm-up has draws, but logs no wager
                wagers["bet"] = _looked_up(self._bets, wagers["bet"])
                self._add("wagers", wagers | self._outcomes(wagers, drawn))

    def _own_columns(self, table: str, block: Block) -> Block:
        """Return the columns that only this one of the `PLAIN_TABLES` looks up or works out."""
        match table:
            case "records":
                return {"name": Labels(block["name"], [*self.record_names])}
            case "rounds":
                return self._outcomes(block, [])
            case "layouts":
                return {"bet": _looked_up(self._full_names, block["bet"])}
            case "hours":
                at = block["table"]
                base = np.where(self._is_machine[at], block["handle_cents"], block["drop_cents"])
                return {
                    "hold": block["win_cents"] / np.where(base, base, np.nan),
                    "occupancy": block["seat_ms"] / (block["open_ms"] * self._seats[at]),
                    "game": _looked_up(self._games, at),
                }
            case "runs":
                return {"engine": Labels(np.zeros(block_rows(block), np.int32), [self._engine])}
        return {}

    def _outcomes(self, rows: Block, draws: list[int]) -> Block:
        """Return the columns `game` and `outcome`."""
        games = _looked_up(self._games, rows["table"])
        playables = [self._case.games[name] for name in games.names]
        keys, positions = distinct(rows["outcome"] * len(playables) + games.codes)
        texts = [
            playables[game].outcome_text(outcome, draws)
            for outcome, game in (divmod(key, len(playables)) for key in keys.tolist())
        ]
        return {"game": games, "outcome": _looked_up(labels_of(texts), positions)}

    def _write_visits(self, everything: bool) -> None:
        """Hand on visits in order of player within each batch, which is the matrix's last line."""
        matrix = self._journal.players.take()
        matrix = np.hstack([*self._unsorted, matrix]) if self._unsorted else matrix
        batches = matrix[-1]
        ready = len(batches) if everything else int(batches.searchsorted(batches[-1]))
        self._unsorted = [matrix[:, ready:].copy()]
        visits = matrix[:-1, :ready]
        keys = batches[:ready] << 32 | _block("players", visits)["player"]
        if (keys[1:] < keys[:-1]).any():
            visits = visits.take(keys.argsort(kind="stable"), axis=1)
        if ready:
            self._add("players", _block("players", visits))

    def _add(self, table: str, block: Block) -> None:
        block["case"] = np.full(len(block["replication"]), self._case.number)
        if "table" in block:
            block["table"] = _looked_up(self._tables, block["table"])
        for column in self._names.keys() & block.keys():
            block[column] = Labels(block[column], self._names[column])
        self._sink.add(table, block)


def _block(table: str, matrix: LogColumns) -> Block:
    if table in UNSTORED_COLUMNS:
        return dict(zip(UNSTORED_COLUMNS[table], matrix, strict=True))
    block: Block = {}
    for name, column in zip(recorded_columns(table), matrix, strict=True):
        kind = SCHEMAS[table].field(name).type
        if kind == pa.float64():
            block[name] = column.view(np.float64)
        else:
            block[name] = column.astype(bool) if kind == pa.bool_() else column
    return block


def _looked_up(labels: Labels, positions: NDArray[np.int64]) -> Labels:
    return Labels(labels.codes[positions], labels.names)

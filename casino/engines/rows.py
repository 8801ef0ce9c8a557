"""Turns the integer matrices that engines fill, a column to a row, into blocks for the store."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from casino.core.visits import REASONS
from casino.engines.books import FIRST_TOTAL, HOUR_COLUMNS
from casino.scenario.model import Case
from casino.store.tables import Block, Labels

EVENTS = ("arrive", "queue", "sit", "buy_in", "stand", "cash_out", "leave", "house_broke")
ARRIVE, QUEUE, SIT, BUY_IN, STAND, CASH_OUT, LEAVE, HOUSE_BROKE = range(len(EVENTS))
NO_TABLE = NO_PLAYER = -1

COLUMNS = {
    "wagers": (
        *("replication", "time_ms", "table", "table_round", "group", "player", "round", "bet"),
        *("stake_cents", "payout_cents", "balance_cents", "house_cents"),
    ),
    "events": ("replication", "time_ms", "player", "table", "event", "amount_cents"),
    "players": (
        *("replication", "player", "group", "table", "arrived_ms", "waited_ms", "cashier_ms"),
        *("left_ms", "start_cents", "end_cents", "rounds", "handle_cents", "reason"),
    ),
    "hours": HOUR_COLUMNS,
    "runs": (
        *("replication", "lowest_cents", "visits", "turned_away", "priced_out", "ended_ms"),
        *("house_broke", *HOUR_COLUMNS[FIRST_TOTAL:]),
    ),
}


class Sink(Protocol):
    def add(self, table: str, block: Block) -> None: ...


def labels_of(texts: Sequence[str]) -> Labels:
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    return Labels(np.fromiter(map(codes.__getitem__, texts), np.int32, len(texts)), list(codes))


class Rows:
    def __init__(self, case: Case, engine: str, sink: Sink) -> None:
        self._case, self._engine, self._sink = case, engine, sink
        pits = case.tables.values()
        self._tables = labels_of([*case.tables, ""])  # NO_TABLE picks the last
        self._games = labels_of([pit.game.name for pit in pits])
        self._seats = np.array([pit.seats for pit in pits])
        self._is_machine = np.array([pit.game.style.machine for pit in pits], bool)
        self._bets = labels_of([name for _, name in case.bets])
        groups = [group.name for group in case.groups]
        self._names = {"group": groups, "reason": REASONS, "event": EVENTS}

    def add(self, table: str, matrix: NDArray[np.int64], **more: Any) -> None:
        """`more` holds the columns that are not integers."""
        if not (size := matrix.shape[1]):
            return
        block: Block = dict(zip(COLUMNS[table], matrix, strict=True)) | more
        block["case"] = np.full(size, self._case.number)
        if table == "hours":
            at = block["table"]
            base = np.where(self._is_machine[at], block["handle_cents"], block["drop_cents"])
            block["hold"] = block["win_cents"] / np.where(base, base, np.nan)
            block["occupancy"] = block["seat_ms"] / (block["open_ms"] * self._seats[at])
        if table == "runs":
            block["engine"] = Labels(np.zeros(size, np.int32), [self._engine])
            block["house_broke"] = block["house_broke"].astype(bool)
        if table in ("wagers", "hours"):
            block["game"] = _looked_up(self._games, block["table"])
        for column, labels in (("table", self._tables), ("bet", self._bets)):
            if column in block:
                block[column] = _looked_up(labels, block[column])
        for column in self._names.keys() & block.keys():
            block[column] = Labels(block[column], self._names[column])
        self._sink.add(table, block)


def _looked_up(labels: Labels, positions: NDArray[np.int64]) -> Labels:
    return Labels(labels.codes[positions], labels.names)

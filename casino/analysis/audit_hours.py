"""The auditor's own count of each table's hours, from the log."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casino.analysis.audit_log import Check, equal
from casino.analysis.luck import BetCodes
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case, Pit
from casino.store.tables import Block


def _has_one_row_an_hour(pit: Pit) -> bool:
    """A table that closes and soon opens again may have two, which the log cannot tell apart."""
    gaps = (later.opens_ms - shift.closes_ms for shift, later in pairwise(pit.shifts))
    return all(gap >= HOUR_MS + max(pit.paces.values()) for gap in gaps)


class HoursAudit:
    def __init__(self, case: Case, hours: list[Block]) -> None:
        self._codes = BetCodes(case)
        self._tables = {label: at for at, label in enumerate(case.tables)}
        self._is_checked = np.array(list(map(_has_one_row_an_hour, case.tables.values())))
        self._keys = np.unique(np.concatenate([[-1], *(self._key(b, b["hour"]) for b in hours)]))
        kinds = {"wagers": int, "handle_cents": int, "win_cents": int, "theo_cents": float}
        self._sums: dict[str, Any] = {
            name: np.zeros(len(self._keys), kind) for name, kind in kinds.items()
        }

    def _table(self, block: Block) -> NDArray[Any]:
        return block["table"].map(lambda label: self._tables.get(label, 0))

    def _key(self, block: Block, hour: NDArray[Any]) -> NDArray[Any]:
        return (block["day"] * len(self._tables) + self._table(block)) * 2**32 + hour

    def add(self, wagers: Block) -> None:
        """Each counts in its table's hour, which after closing is the last open one."""
        keys, stake = self._key(wagers, (wagers["time_ms"] - 1) // HOUR_MS), wagers["stake_cents"]
        at = self._keys.searchsorted(keys, "right") - 1
        theo = self._codes.expected_win(self._codes.of(wagers), stake)
        # Declared, as mypy 2.5 infers this mix of types differently from run to run.
        amounts: list[ArrayLike] = [1, stake, stake - wagers["payout_cents"], theo]
        for sums, amount in zip(self._sums.values(), amounts, strict=True):
            np.add.at(sums, at, amount)

    def check(self, hours: Block) -> list[Check]:
        at = self._keys.searchsorted(self._key(hours, hours["hour"]))
        checks = [
            equal(hours, name, sums[at], "the log gives") for name, sums in self._sums.items()
        ]
        return [(bad & self._is_checked[self._table(hours)], say) for bad, say in checks]

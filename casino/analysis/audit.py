"""Checks a stored run from its files and its games alone. It uses no code of the engines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from casino.analysis.audit_hours import HoursAudit
from casino.analysis.audit_log import Check, LogAudit, equal
from casino.analysis.estimates import Moments
from casino.analysis.luck import Luck, LuckByGame
from casino.core.errors import RunError
from casino.store.manifest import Shard
from casino.store.reading import IncompleteRun, StoredRun
from casino.store.tables import SCHEMAS, Block, block_rows

TOTALS = ("wagers", "handle_cents", "win_cents")


@dataclass
class Audit:
    fault: str | None = None
    parts: int = 0
    replications: int = 0
    wagers: int = 0
    luck: dict[int, dict[str, Luck]] = field(default_factory=dict)  # by case and game
    gaps: dict[int, Moments] = field(default_factory=dict)  # by case: each day's win less its theo


def audit(path: Path) -> Audit:
    found = Audit()
    try:
        run = StoredRun(path)
        _check_parts(run)
        found.parts = len(run.manifest.parts)
        for case in run.replications:
            luck, found.gaps[case] = LuckByGame(run.scenario.cases[case]), Moments()
            for number, shard in enumerate(run.shards):
                if shard.case == case:
                    found.wagers += _ShardAudit(run, number, shard).check(luck, found.gaps[case])
                    found.replications += shard.size
            found.luck[case] = {name: each for name, each in luck.finish().items() if each.wagers}
    except (RunError, IncompleteRun) as error:
        found.fault = str(error)
    except pa.ArrowException as error:
        found.fault = f"a part of {path} cannot be read: {error}"
    return found


def _check_parts(run: StoredRun) -> None:
    run.check_files(sizes=False)
    for part in run.manifest.parts:
        about = pq.read_metadata(file := run.verified(part))
        if about.num_rows != part.rows:
            raise RunError(
                f"{file} has {about.num_rows:,} rows, but the manifest says {part.rows:,}"
            )
        if missing := set(SCHEMAS[part.table].names) - set(pq.read_schema(file).names):
            raise RunError(f"{file} lacks the column {min(missing)}")


class _ShardAudit:
    def __init__(self, run: StoredRun, number: int, shard: Shard) -> None:
        self._run, self._number, self._shard = run, number, shard
        self._place = Path(), 0

    def _blocks(self, table: str, columns: str = "") -> Iterator[Block]:
        names = ["case", "replication", *columns.split()] if columns else SCHEMAS[table].names
        for part in self._run.manifest.parts:
            if (part.table, part.shard) == (table, self._number):
                row = 0
                for block in self._run.part_blocks(part, names, {}):
                    self._place = self._run.path / part.path, row
                    day = block["day"] = block["replication"] - self._shard.first
                    stray = (
                        (block["case"] != self._shard.case) | (day < 0) | (day >= self._shard.size)
                    )
                    self._require(block, [(stray, lambda _: "it does not belong in this part")])
                    yield block
                    row += block_rows(block)

    def _require(self, block: Block, checks: list[Check]) -> None:
        """Stop at the block's first row that fails any check."""
        failures = [
            (int(bad.argmax()), order) for order, (bad, _) in enumerate(checks) if bad.any()
        ]
        if failures:
            row, order = min(failures)
            keys = [
                key for key in ("case", "replication", "player", "round", "hour") if key in block
            ]
            who = ", ".join(f"{key} {block[key][row]}" for key in keys)
            file, first = self._place
            raise RunError(f"{file}, row {first + row} ({who}): {checks[order][1](row)}")

    def check(self, luck: LuckByGame, gaps: Moments) -> int:
        """Gives the number of wagers that were checked one by one."""
        log, hours, cage = None, None, {}
        if self._shard.logged:
            case = self._run.scenario.cases[self._shard.case]
            visits = list(self._blocks("players", "player group start_cents"))
            log = LogAudit(case, self._shard.size, visits)
            hours = HoursAudit(case, list(self._blocks("hours", "hour table")))
            for block in self._blocks("wagers"):
                self._require(block, log.check_wagers(block))
                hours.add(block)
                luck.add(block)
            cage = self._cage_totals()
        sources = {
            "the visits": self._visit_totals(log),
            "the hours": self._hour_totals(hours),
            "buy-ins less cash-outs": cage,
        }
        seen = 0
        for block in self._blocks("runs"):
            day = block["day"]
            checks = [
                (day != seen + np.arange(len(day)), lambda _: "a replication is out of order")
            ]
            checks += [
                equal(block, column, sums[day], f"{source} add up to")
                for source, totals in sources.items()
                for column, sums in totals.items()
            ]
            if log:
                checks.append(equal(block, "lowest_cents", log.lowest()[day], "the log gives"))
            self._require(block, checks)
            seen += len(day)
            gaps.add(block["win_cents"] - block["theo_cents"])
        if seen != self._shard.size:
            raise RunError(
                f"replication {self._shard.first + seen} of case {self._shard.case} is missing"
            )
        return log.wagers if log else 0

    def _visit_totals(self, log: LogAudit | None) -> dict[str, Any]:
        totals = {name: np.zeros(self._shard.size, np.int64) for name in (*TOTALS, "visits")}
        for block in self._blocks("players", "player start_cents end_cents rounds handle_cents"):
            if log:
                rebuilt = log.visit_totals(block).items()
                self._require(block, [equal(block, *each, "the log gives") for each in rebuilt])
            amounts = (
                block["rounds"],
                block["handle_cents"],
                block["start_cents"] - block["end_cents"],
                1,
            )
            for sums, amount in zip(totals.values(), amounts, strict=True):
                np.add.at(sums, block["day"], amount)
        return totals

    def _hour_totals(self, hours: HoursAudit | None) -> dict[str, Any]:
        names = (*TOTALS, "drop_cents", "cost_cents", "tax_cents", "profit_cents")
        totals: dict[str, Any] = {name: np.zeros(self._shard.size, np.int64) for name in names}
        totals["theo_cents"] = np.zeros(self._shard.size)
        for block in self._blocks("hours", " ".join(["hour", "table", *totals])):
            profit = block["win_cents"] - block["cost_cents"] - block["tax_cents"]
            checks = [equal(block, "profit_cents", profit, "win less cost and tax is")]
            self._require(block, checks + (hours.check(block) if hours else []))
            for name, sums in totals.items():
                np.add.at(sums, block["day"], block[name])
        return totals

    def _cage_totals(self) -> dict[str, Any]:
        kept = np.zeros(self._shard.size, np.int64)
        for block in self._blocks("events", "event amount_cents"):
            sign = block["event"].map(lambda event: -1 if event == "cash_out" else 1)
            np.add.at(kept, block["day"], sign * block["amount_cents"])
        return {"win_cents": kept}

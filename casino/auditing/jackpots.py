"""Rebuilds each meter from the stakes, and checks every jackpot that the log says was paid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from casino.analysis.meters import Meters, is_jackpot
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Flags, Rows, never
from casino.auditing.sums import RowAbove

# A jackpot's row repeats these from the wager that won it.
ALIKE = ("replication", "time_ms", "table_round", "player", "round")
ALIKE_TEXTS = ("table", "game", "group", "outcome")


class JackpotsAudit:
    def __init__(self, plan: FloorPlan) -> None:
        self._plan, self.meters, self._above = plan, Meters(plan.case), RowAbove()
        self._numbers = {each.logged_name: at for at, each in enumerate(plan.case.jackpots)}
        self._by_top_award = np.array([not each.chance for each in plan.case.jackpots] + [False])

    def wagers(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        """The rows without the jackpots'. Each gains its `meter`, and the `jackpot` that it won."""
        if not self._numbers:
            for rows in blocks:
                rows.block["jackpot"] = np.zeros(len(rows), np.int64)
                yield rows
            return
        for block, following in pairwise(chain(map(self._checked, blocks), [None])):
            if block and (wagers := self._joined(block, following)):
                yield wagers

    def _joined(self, rows: Rows, following: Rows | None) -> Rows:
        """A block may end between a wager and its jackpot."""
        is_won, prize = (
            np.append(rows[name][1:], following[name][0] if following else False)
            for name in ("is_prize", "payout_cents")
        )
        meter = self.meters.follow(rows.block, is_won)
        rows.require((
            is_won & (prize != meter),
            lambda row: f"its jackpot paid {prize[row]}, but the meter stood at {meter[row]}",
        ))  # fmt: skip
        rows.block.update(jackpot=prize * is_won, meter=meter, is_won=is_won)
        return rows.only(~rows["is_prize"])

    def _checked(self, rows: Rows) -> Rows:
        above, is_prize = self._above, is_jackpot(self._plan.case, rows.block)
        rows.block["is_prize"], prize = is_prize, rows["payout_cents"]
        columns = {name: rows[name] for name in ALIKE}
        columns |= {name: rows[name].map(hash) for name in ALIKE_TEXTS}
        differs = np.array([above(name, each) != each for name, each in columns.items()]).any(0)
        differs |= above("is_prize", is_prize.astype(np.int64)) != 0
        balance, house = (above(name, rows[name]) for name in ("balance_cents", "house_cents"))
        faults = {
            "a jackpot does not come right after the wager that won it": differs,
            "this table does not feed that jackpot": (
                rows.numbered("bet", self._numbers) != self.meters.fed_by(rows.block)
            ),
            "a jackpot has no stake": (rows["stake_cents"] != 0) | (rows["initial_cents"] != 0),
            "balance_cents does not rise by the jackpot": rows["balance_cents"] != balance + prize,
            "house_cents does not fall by the jackpot": rows["house_cents"] != house - prize,
        }
        rows.require(*(never(is_prize & bad, fault) for fault, bad in faults.items()))
        return rows

    def check_top_awards(self, wagers: Rows, is_top: Flags) -> None:
        if self._numbers:
            by_top_award = self._by_top_award[self.meters.fed_by(wagers.block)]
            wagers.require(
                never(by_top_award & is_top & ~wagers["is_won"], "the top award won no jackpot"),
                never(
                    by_top_award & ~is_top & wagers["is_won"], "only the top award wins the jackpot"
                ),
            )

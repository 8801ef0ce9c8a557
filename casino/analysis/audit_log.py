"""The auditor's walk through a log: every payout, and every balance rebuilt from the start."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.analysis.luck import BetCodes
from casino.core.errors import quote
from casino.scenario.model import Case
from casino.store.tables import Block, Labels

# Which rows fail, and what to say of one of them.
Check = tuple[NDArray[np.bool_], Callable[[int], str]]


def equal(block: Block, column: str, expected: Any, source: str) -> Check:
    found = block[column]
    differs = found != expected
    if column == "theo_cents":  # floats, added up in another order
        differs = ~(np.abs(found - expected) <= 0.01 + 1e-9 * block["handle_cents"])
    return differs, lambda row: f"{column} is {found[row]}, but {source} {expected[row]}"


def _visit_key(block: Block) -> NDArray[Any]:
    return block["day"] << 32 | block["player"]


class LogAudit:
    def __init__(self, case: Case, days: int, visits: list[Block]) -> None:
        self._case, self._codes, self.wagers = case, BetCodes(case), 0
        groups = {group.name: at for at, group in enumerate(case.groups)}
        self._group_number = lambda name: groups.get(name, -1)
        columns = [
            [_visit_key(b), b["start_cents"], b["group"].map(self._group_number)] for b in visits
        ]
        end = np.array([[2**62], [0], [-1]])  # no search goes past it
        table = np.hstack([end, *columns])
        self._keys, self._balances, self._groups = table[:, table[0].argsort()]
        self._rounds, self._handles = np.zeros((2, len(self._keys)), np.int64)
        self._lowest = np.zeros(days, np.int64)
        self._tables = {label: at for at, label in enumerate(case.tables)}
        self._last: dict[str, Any] = {"day": -1}

    def _earlier(self, name: str, column: NDArray[Any]) -> NDArray[Any]:
        """The column moved down a row, across blocks."""
        moved = np.append(self._last.get(name, 0), column[:-1])
        self._last[name] = column[-1]
        return moved

    def check_wagers(self, block: Block) -> list[Check]:
        self.wagers += len(block["day"])
        return [*self._check_payouts(block), *self._check_players(block), *self._check_house(block)]

    def _check_payouts(self, block: Block) -> list[Check]:
        codes, stake, outcome = self._codes.of(block), block["stake_cents"], block["outcome"]
        results = np.full(len(codes), -1)
        for at, name in enumerate(block["game"].names):
            if game := self._case.games.get(name):
                rows = block["game"].codes == at
                seen, inverse = np.unique(outcome.codes[rows], return_inverse=True)
                found = (game.result_of(outcome.names[code]) for code in seen.tolist())
                results[rows] = np.array([-1 if r is None else r for r in found], np.int64)[inverse]
        known = (codes >= 0) & (results >= 0)
        returned, per = np.zeros_like(stake), np.ones_like(stake)
        order = np.flatnonzero(known)[np.argsort(codes[known], kind="stable")]
        for rows in (
            np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(order) else ()
        ):
            bet = self._codes.bets[codes[rows[0]]]
            returned[rows] = (
                results[rows] if bet.result_is_return else np.take(bet.returns, results[rows])
            )
            per[rows] = bet.denominator
        fits = int(np.abs(stake).max()) * int(returned.max()) < 2**63
        due = stake.astype(np.int64 if fits else object) * returned // per
        return [
            (codes < 0, lambda row: f"nobody here places the bet {quote(block['bet'].at(row))}"),
            (results < 0, lambda row: f"the game cannot give the outcome {quote(outcome.at(row))}"),
            equal(block, "payout_cents", due, "the game pays"),
            *self._check_tables(block, results),
        ]

    def _check_tables(self, block: Block, results: NDArray[Any]) -> list[Check]:
        pits = [self._case.tables.get(label) for label in block["table"].names]
        games = {name: at for at, name in enumerate(block["game"].names)}
        facts = [
            (games.get(p.game.name, -1), p.min_bet, p.max_bet, p.game.style.shared)
            if p
            else (-1, 0, 0, 0)
            for p in pits
        ]
        game, least, most, is_shared = np.array(facts, np.int64)[block["table"].codes].T
        table: Labels = block["table"]
        same_draw = is_shared == 1
        draw = (
            block["day"],
            table.map(lambda label: self._tables.get(label, -1)),
            block["table_round"],
        )
        for at, column in enumerate(draw):
            same_draw &= column == self._earlier(f"draw {at}", column)
        stake = block["stake_cents"]
        return [
            (
                game != block["game"].codes,
                lambda row: f"{quote(table.at(row))} is no table of this game",
            ),
            ((stake < least) | (stake > most), lambda _: "the stake is outside the table's limits"),
            (
                same_draw & (results != self._earlier("result", results)),
                lambda _: "one round has two outcomes",
            ),
        ]

    def _check_players(self, block: Block) -> list[Check]:
        keys, stake = _visit_key(block), block["stake_cents"]
        visit = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        gain = block["payout_cents"] - stake
        # In order of visit, a running sum less its value at the visit's first row is its own.
        order = np.argsort(visit, kind="stable")
        firsts = visit[order].searchsorted(visit[order])
        sums = np.cumsum(gain[order])
        balance, rounds = self._balances[visit], self._rounds[visit]
        balance[order] += sums - (sums - gain[order])[firsts]
        rounds[order] += np.arange(len(order)) - firsts + 1
        for totals, amounts in ((self._balances, gain), (self._rounds, 1), (self._handles, stake)):
            np.add.at(totals, visit, amounts)
        is_stranger = (self._keys[visit] != keys) | (
            self._groups[visit] != block["group"].map(self._group_number)
        )
        return [
            (is_stranger, lambda _: "no visit has this player and group"),
            equal(block, "round", rounds, "the log gives"),
            equal(block, "balance_cents", balance, "the log gives"),
            (stake > balance - gain, lambda _: "the stake is more than the player had"),
        ]

    def _check_house(self, block: Block) -> list[Check]:
        day, time, house = (
            self._earlier(name, block[name]) for name in ("day", "time_ms", "house_cents")
        )
        same_day = day == block["day"]
        instant_ended = (day >= 0) & (~same_day | (time != block["time_ms"]))
        np.minimum.at(self._lowest, day[instant_ended], house[instant_ended])
        backward = (day > block["day"]) | (same_day & (time > block["time_ms"]))
        expected = house * same_day + block["stake_cents"] - block["payout_cents"]
        return [
            (backward, lambda _: "time runs backward"),
            equal(block, "house_cents", expected, "the log gives"),
        ]

    def visit_totals(self, visits: Block) -> dict[str, NDArray[Any]]:
        at = self._keys.searchsorted(_visit_key(visits))
        return {
            "end_cents": self._balances[at],
            "rounds": self._rounds[at],
            "handle_cents": self._handles[at],
        }

    def lowest(self) -> NDArray[Any]:
        if (day := self._last["day"]) >= 0:
            self._lowest[day] = min(self._lowest[day], self._last["house_cents"])
        return self._lowest

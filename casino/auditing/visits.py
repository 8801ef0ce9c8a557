"""What the `players` table settles, or bounds, without a log."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.auditing.buy_ins import chips_bought
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.give_backs import given_back
from casino.auditing.rows import FLOAT_SUMS, Flags, Ints, Rows, never
from casino.store.tables import Block, select

COUNTED_REASONS = {"turned_away": "no_seat", "priced_out": "priced_out"}


class Range:
    """Sums of amounts that are known only to lie between two others."""

    def __init__(self, size: int) -> None:
        self.least = np.zeros(size, np.int64)
        self.leeway: NDArray[np.float64] = np.zeros(size)  # it can outgrow 64 bits

    def add(self, at: Ints, least: Ints, most: Ints) -> None:
        np.add.at(self.least, at, least)
        np.add.at(self.leeway, at, (most - least).astype(float))


class Visits:
    """Totals by day, or by day and table with `day * tables + table` as the position.

    A table stands for its whole pool, which is itself alone unless players can move.
    """

    def __init__(self, plan: FloorPlan, house_broke: Flags) -> None:
        self._plan, self._house_broke = plan, house_broke
        days, size = len(house_broke), len(house_broke) * len(plan.tables)
        names = ("visits", *COUNTED_REASONS, "ended_ms", "found_closed")
        self.by_day = {name: np.zeros(days, np.int64) for name in names}
        names = ("wagers", "handle_cents", "win_cents", "comps_cents", "rebate_cents")
        self.by_table: dict[str, NDArray[Any]] = {name: np.zeros(size, np.int64) for name in names}
        self.by_table |= {name: np.zeros(size) for name in FLOAT_SUMS}
        self.ranges = {"drop_cents": Range(size), "seat_ms": Range(size)}
        # The earliest and the latest that each can have been.
        self._last_stood = np.zeros((2, size), np.int64)
        self.house_broke_at = np.zeros((2, days), np.int64)

    def add(self, rows: Rows) -> None:
        plan, day = self._plan, rows["day"]
        table, group = rows.numbered("table", plan.tables), rows.numbered("group", plan.groups)
        # The figures of a guest from the warm-up count from the start of the period.
        sat, never_sat = rows["arrived_ms"].clip(0) + rows["waited_ms"], rows.says("table", "")
        is_refused = rows.says("reason", *COUNTED_REASONS.values())
        has_played = (rows["handle_cents"] != 0) | (rows["start_cents"] != rows["end_cents"])
        may_move = plan.moves[group] | np.append(plan.has_roster, False)[table]
        # Who has sat down may yet find no next seat, or be priced out of the one that they have.
        must_stay = ~may_move & (rows.says("reason", "no_seat") | (not plan.limits_change))
        rows.require(
            never(group < 0, "the scenario has no such group"),
            never((table < 0) & ~never_sat, "the scenario has no such table"),
            never(
                rows["arrived_ms"] < -plan.case.warm_up_ms, "they arrived before any warm-up began"
            ),
            never(never_sat & (rows["rounds"] != 0), "they played without a seat"),
            never(has_played & (rows["rounds"] <= 0), "their money moved without a wager"),
            never(
                is_refused & ~never_sat & must_stay,
                "they sat down, which their reason for leaving denies",
            ),
            never((rows["waited_ms"] < 0) | (rows["cashier_ms"] < 0), "a wait is negative"),
            never(sat + rows["cashier_ms"] > rows["left_ms"], "their waits outlast their visit"),
        )
        self._check_figures(rows, group, table, may_move)
        is_whole = rows["arrived_ms"] >= 0
        np.add.at(self.by_day["visits"], day[is_whole], 1)
        for name, reason in COUNTED_REASONS.items():
            np.add.at(self.by_day[name], day[is_whole & rows.says("reason", reason)], 1)
        np.add.at(self.by_day["found_closed"], day[is_whole & rows["found_closed"]], 1)
        np.maximum.at(self.by_day["ended_ms"], day, rows["left_ms"])
        # Nobody comes in, waits or sits down once the house is broke.
        np.maximum.at(self.house_broke_at[0], day, sat)

        known = {"table": table, "group": group, "sat": sat, "may_move": may_move}
        seated = select(rows.block | known, ~never_sat)
        shift = plan.shift_at(seated["table"], seated["sat"])
        is_shut = np.zeros(len(rows), bool)
        is_shut[~never_sat] = (seated["sat"] < plan.opens[shift]) | (
            seated["sat"] >= plan.closes[shift]
        )
        rows.require(never(is_shut & ~may_move, "they sat down at a closed table"))
        at = seated["day"] * len(plan.tables) + plan.pool[seated["table"]]
        seated["win_cents"] = seated["start_cents"] - seated["end_cents"]
        for name, sums in self.by_table.items():
            np.add.at(sums, at, seated[name])
        self.ranges["drop_cents"].add(at, *self._drop(seated))
        self._add_times(seated, at, plan.closes[shift])

    def _check_figures(self, rows: Rows, group: Ints, table: Ints, may_move: Flags) -> None:
        plan, has_sat, rebate = self._plan, table >= 0, rows["rebate_cents"]
        has_layout = plan.has_layout(group, table) | (may_move & plan.has_some_layout[group])
        sittings = np.where(may_move, rows["sittings"].clip(1), 1) * has_sat
        theo = rows["theo_cents"] * has_sat
        earned = given_back(plan, group, theo, rows["start_cents"] - rows["end_cents"])
        has_luck = has_sat & (plan.rebate[0, group] > 0) & ~plan.plays_only_machines[group]
        rows.require(
            rows.equal("sittings", sittings, "their table makes that"),
            never(~has_layout & (rows["wagers"] != rows["rounds"]), "wagers and rounds differ"),
            rows.equal("theo_cents", theo, "without a seat it is"),
            *(rows.equal(name, cents, "their visit earns") for name, cents in earned.items()),
            rows.equal(
                "expected_rebate_cents",
                np.where(has_luck, rows["expected_rebate_cents"], rebate),
                "no luck is taken out of theirs, and their rebate is",
            ),
        )

    def _add_times(self, seated: Block, at: Ints, closes: Ints) -> None:
        day, sat, latest = seated["day"], seated["sat"], seated["left_ms"]
        # They stand up before they cash out, and `cashier_ms` may be all or none of that.
        earliest = latest - seated["cashier_ms"] * (seated["end_cents"] > 0)
        may_move, own = seated["may_move"], day * len(self._plan.tables) + seated["table"]
        np.maximum.at(self._last_stood[0], own, earliest * ~may_move)
        np.maximum.at(self._last_stood[1], at, latest)
        # When the house goes broke, they stay only for the round under way and for cashiers.
        still_open = latest - seated["cashier_ms"] - self._plan.longest_round[seated["table"]]
        # Contract bets can take any time to play out.
        still_open = np.where(self._plan.bets_last[seated["table"]], sat, still_open)
        np.maximum.at(self.house_broke_at[0], day, still_open)
        np.maximum.at(self.house_broke_at[1], day, latest)
        until = np.where(self._house_broke[day], still_open, earliest)
        least, most = ((np.minimum(end, closes) - sat).clip(0) for end in (until, latest))
        # A mover may have spent any of the visit at a table that had closed.
        self.ranges["seat_ms"].add(at, least * ~may_move, np.where(may_move, latest - sat, most))

    @property
    def last_stood(self) -> Ints:
        """By day and table: the earliest and the latest that it can have been."""
        earliest, latest = self._last_stood.reshape(
            2, len(self._house_broke), len(self._plan.tables)
        )
        return np.array([earliest.ravel(), latest[:, self._plan.pool].ravel()])

    def _drop(self, seated: Block) -> tuple[Ints, Ints]:
        """A visit's drop covers its worst moment: the most that it had lost and staked at once."""
        plan, table, group = self._plan, seated["table"], seated["group"]
        start, handle = seated["start_cents"], seated["handle_cents"]
        is_carried_over = seated["arrived_ms"] < 0  # and so they may hold chips already
        loss, rounds = start - seated["end_cents"], seated["rounds"].clip(1)
        in_doubt = seated["may_move"] | plan.may_buy_in_vain[group] | plan.limits_change
        in_doubt |= is_carried_over
        top_stake = np.minimum(plan.max_bet[table], handle - (rounds - 1) * plan.min_bet[table])
        # At worst all the losses came first. It took at least this much to win the payouts.
        winning_stakes = (handle - loss) // plan.top_return[group, plan.pit[table]]
        deepest_loss = np.minimum(handle - winning_stakes, plan.most_stop_loss[group] - 1)
        worst = np.minimum(deepest_loss + top_stake, handle)
        worst = np.where(plan.has_layout(group, table) | in_doubt, start * (handle > 0), worst)
        # Winnings can pay for a large stake, so only the loss and the first stake are sure.
        mildest = np.maximum(loss, np.maximum(plan.min_bet[table] * ~in_doubt, 1) * (handle > 0))
        least, _ = chips_bought(plan, group, mildest, start)
        _, most = chips_bought(plan, group, worst, start)
        return np.where(is_carried_over, 0, least), most

"""What the `players` table settles, or bounds, without a log."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from casino.audit.buy_ins import chips_bought
from casino.audit.layout import Layout
from casino.audit.rows import Flags, Ints, Rows, never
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
    """Totals by day, or by day and table with `day * tables + table` as the position."""

    def __init__(self, layout: Layout, house_broke: Flags) -> None:
        self._layout, self._house_broke = layout, house_broke
        days, size = len(house_broke), len(house_broke) * len(layout.tables)
        names = ("visits", *COUNTED_REASONS, "ended_ms", "found_closed")
        self.by_day = {name: np.zeros(days, np.int64) for name in names}
        names = ("wagers", "handle_cents", "win_cents")
        self.by_table = {name: np.zeros(size, np.int64) for name in names}
        self.ranges = {"drop_cents": Range(size), "seat_ms": Range(size)}
        # The earliest and the latest that each can have been.
        self.last_stood = np.zeros((2, size), np.int64)
        self.house_broke_at = np.zeros((2, days), np.int64)

    def add(self, rows: Rows) -> None:
        layout, day = self._layout, rows["day"]
        table, group = rows.numbered("table", layout.tables), rows.numbered("group", layout.groups)
        sat, never_sat = rows["arrived_ms"] + rows["waited_ms"], rows.says("table", "")
        is_refused = rows.says("reason", *COUNTED_REASONS.values())
        has_played = (rows["handle_cents"] != 0) | (rows["start_cents"] != rows["end_cents"])
        rows.require(
            never(group < 0, "the scenario has no such group"),
            never((table < 0) & ~never_sat, "the scenario has no such table"),
            never(never_sat & (rows["rounds"] != 0), "they played without a seat"),
            never(has_played & (rows["rounds"] <= 0), "their money moved without a wager"),
            never(is_refused & ~never_sat, "they sat down, which their reason for leaving denies"),
            never(sat + rows["cashier_ms"] > rows["left_ms"], "their waits outlast their visit"),
        )
        np.add.at(self.by_day["visits"], day, 1)
        for name, reason in COUNTED_REASONS.items():
            np.add.at(self.by_day[name], day[rows.says("reason", reason)], 1)
        if "found_closed" in rows.block:
            np.add.at(self.by_day["found_closed"], day[rows["found_closed"]], 1)
        np.maximum.at(self.by_day["ended_ms"], day, rows["left_ms"])
        # Nobody comes in, waits or sits down once the house is broke.
        np.maximum.at(self.house_broke_at[0], day, sat)

        seated = select(rows.block | {"table": table, "group": group, "sat": sat}, ~never_sat)
        shift = layout.shift_at(seated["table"], seated["sat"])
        is_shut = np.zeros(len(rows), bool)
        is_shut[~never_sat] = (seated["sat"] < layout.opens[shift]) | (
            seated["sat"] >= layout.closes[shift]
        )
        rows.require(never(is_shut, "they sat down at a closed table"))
        at = seated["day"] * len(layout.tables) + seated["table"]
        amounts = (
            seated["rounds"],
            seated["handle_cents"],
            seated["start_cents"] - seated["end_cents"],
        )
        for sums, amount in zip(self.by_table.values(), amounts, strict=True):
            np.add.at(sums, at, amount)
        self.ranges["drop_cents"].add(at, *self._drop(seated))
        self._add_times(seated, at, layout.closes[shift])

    def _add_times(self, seated: Block, at: Ints, closes: Ints) -> None:
        day, sat, latest = seated["day"], seated["sat"], seated["left_ms"]
        # They stand up before they cash out, and `cashier_ms` may be all or none of that.
        earliest = latest - seated["cashier_ms"] * (seated["end_cents"] > 0)
        np.maximum.at(self.last_stood[0], at, earliest)
        np.maximum.at(self.last_stood[1], at, latest)
        # When the house goes broke, they stay only for the round under way and for cashiers.
        still_open = latest - seated["cashier_ms"] - self._layout.longest_round[seated["table"]]
        np.maximum.at(self.house_broke_at[0], day, still_open)
        np.maximum.at(self.house_broke_at[1], day, latest)
        until = np.where(self._house_broke[day], still_open, earliest)
        least, most = ((np.minimum(end, closes) - sat).clip(0) for end in (until, latest))
        self.ranges["seat_ms"].add(at, least, most)

    def _drop(self, seated: Block) -> tuple[Ints, Ints]:
        """A visit's drop covers its worst moment: the most that it had lost and staked at once."""
        layout, table, group = self._layout, seated["table"], seated["group"]
        start, handle = seated["start_cents"], seated["handle_cents"]
        loss, rounds = start - seated["end_cents"], seated["rounds"].clip(1)
        top_stake = np.minimum(layout.max_bet[table], handle - (rounds - 1) * layout.min_bet[table])
        # At worst all the losses came first. It took at least this much to win the payouts.
        winning_stakes = (handle - loss) // layout.top_return[group, layout.pit[table]]
        deepest_loss = np.minimum(handle - winning_stakes, layout.most_stop_loss[group] - 1)
        worst = np.minimum(deepest_loss + top_stake, handle)
        # Winnings can pay for a large stake, so only the loss and the first stake are sure.
        mildest = np.maximum(loss, np.maximum(layout.min_bet[table], 1) * (handle > 0))
        least, _ = chips_bought(layout, group, mildest, start)
        _, most = chips_bought(layout, group, worst, start)
        return least, most

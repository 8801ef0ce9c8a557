"""The walk through a log's wagers. It rebuilds every balance, and every hour of the books."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from casino.audit.books import Books
from casino.audit.chips import Chips
from casino.audit.events import SIT, STAND, Events, runs_backward
from casino.audit.layout import Layout
from casino.audit.rows import Flags, Ints, Rows, never
from casino.audit.sums import Accounts, RowAbove
from casino.core.errors import quote
from casino.core.money import UNLIMITED


class WagersAudit:
    def __init__(self, layout: Layout, events: Events, books: Books) -> None:
        self._layout, self._events, self._books = layout, events, books
        self._chips, self._above, self._above_in_time = (
            Chips(layout, events),
            RowAbove(),
            RowAbove(),
        )
        # By visit.
        self._balances = events.start.copy()
        self._rounds, self._handles = np.zeros((2, len(events.start)), np.int64)
        # By day.
        days = len(events.house_broke_at)
        self.lowest, self.house_broke_at = np.zeros(days, np.int64), np.full(days, UNLIMITED)
        self._table_rounds = np.zeros(days * len(layout.tables), np.int64)
        # By page of the books.
        names = ("rounds", "wagers", "handle_cents", "win_cents", "drop_cents")
        self.hours: dict[str, NDArray[Any]] = {n: np.zeros(books.pages, np.int64) for n in names}
        self.hours["theo_cents"] = np.zeros(books.pages)
        day, table, sat, stood = events.seats()
        self.hours["seat_ms"] = books.seat_ms(day, layout.shift_at(table, sat), sat, stood)

    def check(self, rows: Rows, theo: NDArray[np.float64]) -> None:
        visit, table, shift = self._check_seats(rows)
        starts_round = self._check_rounds(rows, table)
        accounts, stake = Accounts(visit), rows["stake_cents"]
        win, ones = stake - rows["payout_cents"], np.ones_like(stake)
        np.add.at(self._handles, visit, stake)
        rows.require(
            rows.equal("round", accounts.post(self._rounds, ones), "the log gives"),
            rows.equal("balance_cents", accounts.post(self._balances, -win), "the log gives"),
        )
        self._check_house(rows, win)
        figures = {
            "rounds": starts_round * ones,
            "wagers": ones,
            "handle_cents": stake,
            "win_cents": win,
            "drop_cents": self._chips.drop(rows, visit, accounts),
            "theo_cents": theo,
        }
        books, day = self._books, rows["day"]
        page = books.page(day, shift, books.hour_ending(day, shift, rows["time_ms"]))
        for name, amounts in figures.items():
            np.add.at(self.hours[name], page, amounts)

    def _check_seats(self, rows: Rows) -> tuple[Ints, Ints, Ints]:
        """Gives each wager's visit, table and shift."""
        layout, events = self._layout, self._events
        (visit, is_stranger), table = events.find(rows), rows.numbered("table", layout.tables)
        is_stranger |= events.group[visit] != rows.numbered("group", layout.groups)
        time, sat, stood = rows["time_ms"], events.times[SIT, visit], events.times[STAND, visit]
        is_elsewhere = (table < 0) | (table != events.table[visit]) | (time <= sat) | (time > stood)
        rows.require(
            runs_backward(rows, self._above_in_time),
            never(is_stranger, "no visit has this player and group"),
            never(is_elsewhere, "the player had no seat at this table then"),
        )
        # A player keeps the book of the shift in which they sat down.
        shift, stake = layout.shift_at(table, sat), rows["stake_cents"]
        earliest_bet = np.maximum(sat, time - layout.longest_round[table])
        rows.require(
            (
                rows.numbered("game", layout.games) != layout.game[table],
                lambda row: f"{quote(rows['table'].at(row))} is no table of this game",
            ),
            never(
                (stake < layout.min_bet[table]) | (stake > layout.max_bet[table]),
                "the stake is outside the table's limits",
            ),
            never(
                earliest_bet >= self._books.closes[rows["day"], shift],
                "the bet was taken after the table had closed",
            ),
        )
        return visit, table, shift

    def _check_rounds(self, rows: Rows, table: Ints) -> Flags:
        """Gives the wagers that are the first of their round. A round's wagers stand together."""
        at, above = rows["day"] * len(self._layout.tables) + table, self._above
        goes_on = (above("table", at) == at) & (above("time", rows["time_ms"]) == rows["time_ms"])
        rounds = Accounts(at).post(self._table_rounds, (~goes_on).astype(np.int64))
        outcome = rows["outcome"].map(hash)  # unlike its code, the same in the next block
        differs = above("outcome", outcome) != outcome
        rows.require(
            rows.equal("table_round", rounds, "the log gives"),
            never(goes_on & differs & self._layout.is_shared[table], "one round has two outcomes"),
        )
        return ~goes_on

    def _check_house(self, rows: Rows, win: Ints) -> None:
        day, time, house = (
            self._above(name, rows[name]) for name in ("day", "time_ms", "house_cents")
        )
        same_day = day == rows["day"]
        rows.require(rows.equal("house_cents", house * same_day + win, "the log gives"))
        ended = (day >= 0) & (~same_day | (time != rows["time_ms"]))
        self._end_instants(day[ended], time[ended], house[ended])

    def _end_instants(self, day: Ints, time: Ints, house: Ints) -> None:
        """Only the house's balance at the end of an instant counts."""
        np.minimum.at(self.lowest, day, house)
        is_broke = house < -self._layout.case.house.bankroll
        np.minimum.at(self.house_broke_at, day[is_broke], time[is_broke])

    def finish(self) -> None:
        if last := self._above.last:
            self._end_instants(*np.array([[last["day"]], [last["time_ms"]], [last["house_cents"]]]))

    def check_visits(self, players: Rows) -> None:
        visit, _ = self._events.find(players)
        bought, cashed = self._events.bought[visit], self._events.cashed[visit]
        chips = bought + players["end_cents"] - players["start_cents"]
        players.require(
            players.equal("end_cents", self._balances[visit], "the log gives"),
            players.equal("rounds", self._rounds[visit], "the log gives"),
            players.equal("handle_cents", self._handles[visit], "the log gives"),
            never(
                bought > players["start_cents"], "they bought more chips than they could pay for"
            ),
            (cashed != chips, lambda row: f"they cashed out {cashed[row]}, but held {chips[row]}"),
        )

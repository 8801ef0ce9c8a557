"""Follows each layout through the log, row by row: its limits, its chips, and the bets that last.

Where bets last, `layouts` says what was put down and `rounds` what was rolled. From these alone a
referee works out every wager that the log must have. Elsewhere the wagers are the layout.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from heapq import merge
from math import floor
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from casino.auditing.books import Books
from casino.auditing.chips import LayoutChips, Purchases
from casino.auditing.events import Events, runs_backward
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.limits import TableLimits
from casino.auditing.rows import Batch, Ints, Row, Rows, never
from casino.auditing.sums import RowAbove
from casino.core.errors import quote
from casino.core.money import UNLIMITED
from casino.games.family import Bet
from casino.games.referee import LayoutReferee, StandingBet

# The order of things within an instant. Wagers come just after their round.
ROUND, PURCHASE, MOVE = range(3)
Step = tuple[tuple[int, int, int], Callable[..., None], tuple[Any, ...]]


class MoveRow(NamedTuple):
    time: int
    sitting: int
    table_round: int
    move: str
    bet: str
    stake: int
    min_bet: int
    max_bet: int


class Due(NamedTuple):
    """A bet that the referee has resolved, and for which the log must have a wager."""

    bet: Bet
    stake: int
    back: Fraction  # in cents, before rounding


@dataclass
class Seat:
    chips: LayoutChips
    down: list[StandingBet] = field(default_factory=list)
    due: list[Due] = field(default_factory=list)
    is_leaving: bool = False


@dataclass
class FollowedTable:
    referee: LayoutReferee
    seats: dict[int, Seat] = field(default_factory=dict)  # those with bets, by sitting
    rounds: int = 0
    ended: int = 0  # the last of them
    outcome: str = ""
    row: Row | None = None  # of the last round


class LayoutsAudit:
    def __init__(
        self, plan: FloorPlan, batch: Batch, events: Events, books: Books, limits: TableLimits
    ) -> None:
        self._plan, self._batch, self._events, self._books = plan, batch, events, books
        self._sittings, self._limits = events.sittings, limits
        # By sitting. The winnings are those of the wagers seen so far.
        self._bought, self._won = batch.scratch.columns(2, self._sittings.count + 1)
        self._waiting = defaultdict[int, Purchases](deque)  # until the sitting has a seat here
        if plan.has_some_layout.any():
            for _, _, sitting, amount in events.purchases("sittings"):
                np.add.at(self._bought, sitting, amount)
        self._codes = {key: code for code, key in enumerate(plan.case.bets)}
        self._outlays = [bet.terms.outlay for bet in plan.case.bets.values()]
        self._pits = list(plan.case.tables.values())
        self._day, self._seats, self._tables = 0, dict[int, Seat](), dict[int, FollowedTable]()
        self._given_up: list[tuple[int, int, float]] = []
        self._steps = merge(self._rounds(), self._purchases(), self._moves(), key=itemgetter(0))
        self._next = next(self._steps, None)

    def _money_on_sitting(self, sitting: int) -> tuple[int, int]:
        """Return the cash and the chips that a player brings, once their earlier wagers are in."""
        visit = self._sittings.visit[sitting]
        earlier = slice(self._sittings.first[visit], sitting)
        bought = int(self._events.chips_held[visit] + self._bought[earlier].sum())
        return int(self._events.start[visit]) - bought, bought + int(self._won[earlier].sum())

    def check(self, wagers: Rows, bets: Ints) -> tuple[Ints, Ints]:
        """Check the next wagers, and return their bets and the chips that were bought with them.

        Bets are positions in `Case.bets`. Several may share a name in the log, and the referee
        tells which each was. The chips are as `Chips.drop` takes them.
        """
        bets, bought = bets.copy(), np.zeros_like(bets)
        won = wagers["payout_cents"] + wagers["jackpot"] - wagers["stake_cents"]
        np.add.at(self._won, wagers["sitting"], won)
        has_layout = self._sittings.has_layout[wagers["sitting"]]
        # A seat keeps its latest row, and with it these rows, so they are copied out of the block.
        own, rows = np.flatnonzero(has_layout), wagers.only(has_layout)
        columns = "sitting table_number day time_ms initial_cents min_bet max_bet jackpot "
        columns += "table_round stake_cents payout_cents"
        for at, (row, cells) in zip(own.tolist(), rows.each(columns), strict=True):
            sitting, table, day, time, initial, min_bet, max_bet, jackpot, *wager = cells
            self._advance((day, time, PURCHASE))
            self._begin_day(day)
            seat = self._seat(sitting)
            table_round, stake, payout = wager
            if (pit := self._pits[table]).game.bets_last:
                name, exact = self._resolved(row, seat, self._table(table), time, wager)
                wagers["rounding"][at] = exact.numerator % exact.denominator / exact.denominator
                bets[at] = self._codes[pit.game.name, name]
            else:
                seat.chips.stake(row, table_round, time, 0, initial, min_bet)
                seat.chips.reserve(row, initial * (self._outlays[bets[at]] - 1))
                row.require(initial <= max_bet, "the stake is above the table's maximum")
            if cents := seat.chips.settle(row, time, stake, payout + jackpot):
                bought[at] = cents
        if len(own):
            self._let_go(before_ms=int(wagers["time_ms"][own[-1]]))
        return bets, bought

    def finish(self) -> None:
        self._advance((UNLIMITED, 0, 0))
        self._begin_day(UNLIMITED)

    def take_given_up(self) -> list[tuple[int, int, float]]:
        """Return and forget the bets taken down after a gain in worth: sitting, time and gain."""
        given_up, self._given_up = self._given_up, []
        return given_up

    # The three streams of steps

    def _rounds(self) -> Iterator[Step]:
        above = RowAbove()
        for rows in self._batch.read("rounds", "layouts"):
            rows.require(runs_backward(rows, above))
            cells = rows.each("day time_ms table began_ms outcome", table=self._plan.table_in(rows))
            for row, (day, time, *rest) in cells:
                yield (day, time, ROUND), self._play, (row, time, *rest)

    def _purchases(self) -> Iterator[Step]:
        if not self._plan.has_some_layout.any():
            return
        for block in self._events.purchases("layouts"):
            own = block[:, self._sittings.has_layout[block[2]]]
            for day, time, sitting, amount in own.T.tolist():
                yield (day, time, PURCHASE), self._buy, (sitting, time, amount)

    def _moves(self) -> Iterator[Step]:
        above, events, plan = RowAbove(), self._events, self._plan
        for rows in self._batch.read("layouts"):
            time, table = rows["time_ms"], plan.table_in(rows)
            puts_down, takes_down = rows.says("move", "put_down"), rows.says("move", "take_down")
            # A player may take a bet down, and sit at another table, in one instant.
            seated_at = np.where(takes_down, time - 1, time)
            sitting, is_seated = events.seat_of(rows, events.find(rows)[0], seated_at)
            closes = self._books.closing(rows["day"], table.clip(0), self._sittings.sat[sitting])
            rows.require(
                runs_backward(rows, above),
                is_seated,
                never(~plan.bets_last[table], "no bet lasts at this table"),
                never(~puts_down & ~takes_down, "there is no such move"),
                never(puts_down & (time >= closes), "the bet was taken after the table had closed"),
            )
            least, most = self._limits.between(rows["day"], table, time, time)
            columns = "day time_ms sitting table_round move bet stake_cents least most"
            for row, (day, *move) in rows.each(columns, sitting=sitting, least=least, most=most):
                yield (day, move[0], MOVE), self._move, (row, MoveRow(*move))

    def _advance(self, until: tuple[int, int, int]) -> None:
        while self._next and self._next[0] <= until:
            (day, _, _), act, arguments = self._next
            self._begin_day(day)
            act(*arguments)
            self._next = next(self._steps, None)

    def _begin_day(self, day: int) -> None:
        if day == self._day:
            return
        for table in self._tables.values():
            self._require_wagers(table)
        self._let_go(before_ms=UNLIMITED)
        self._day, self._seats, self._tables = day, {}, {}

    def _let_go(self, before_ms: int) -> None:
        """Check and forget the sittings that have ended, since each holds a whole block of rows."""
        for sitting in [each for each in self._seats if self._sittings.stood[each] < before_ms]:
            seat = self._seats.pop(sitting)
            seat.chips.end_betting()
            if seat.down and seat.chips.betting:
                fault = f"{seat.down[0].name} was still on the layout when the player left"
                seat.chips.betting.row.require(False, fault)

    def _seat(self, sitting: int) -> Seat:
        if sitting not in self._seats:
            pit = self._pits[self._sittings.table[sitting]]
            group = int(self._sittings.group[sitting])
            money, purchases = self._money_on_sitting(sitting), self._waiting.pop(sitting, deque())
            self._seats[sitting] = Seat(LayoutChips(self._plan, pit, group, *money, purchases))
        return self._seats[sitting]

    def _table(self, number: int) -> FollowedTable:
        if number not in self._tables:
            referee = self._pits[number].game.referee()
            assert isinstance(referee, LayoutReferee)
            self._tables[number] = FollowedTable(referee)
        return self._tables[number]

    def _buy(self, sitting: int, time: int, amount: int) -> None:
        # No seat is made yet, as a wager of the player's last sitting may come in this instant.
        seat = self._seats.get(sitting)
        (seat.chips.purchases if seat else self._waiting[sitting]).append((time, amount))

    # Bets that last

    def _move(self, row: Row, move: MoveRow) -> None:
        number = int(self._sittings.table[move.sitting])
        seat, table, game = self._seat(move.sitting), self._table(number), self._pits[number].game
        is_placed = (game.name, move.bet) in self._codes
        row.require(is_placed, f"nobody here places the bet {quote(move.bet)}")
        is_next = move.table_round == table.rounds + 1
        row.require(is_next, "table_round is not the table's next round")
        if move.move == "take_down":
            self._take_down(row, move, seat, table.referee)
            return
        bet = StandingBet(move.bet, move.stake)
        refusal = table.referee.refusal(bet, seat.down, move.max_bet)
        row.require(not refusal, refusal)
        row.require(not seat.is_leaving, "the player is leaving, and so places nothing new")
        already = sum(each.stake for each in seat.down)
        seat.chips.stake(row, move.table_round, move.time + 1, already, move.stake, move.min_bet)
        seat.down.append(bet)
        table.seats[move.sitting] = seat

    def _take_down(self, row: Row, move: MoveRow, seat: Seat, referee: LayoutReferee) -> None:
        # Only a behaviour takes down a part of a bet, or bets on after taking one down.
        has_behaviour = self._plan.has_behaviour[self._sittings.group[move.sitting]]
        found = [bet for bet in seat.down if (bet.name, bet.stake) == (move.bet, move.stake)]
        if has_behaviour and not found:
            found = [
                bet for bet in seat.down if bet.name == move.bet and 0 < move.stake < bet.stake
            ]
        row.require(found, "the player has no such bet on the layout")
        row.require(referee.may_come_down(found[0]), "this bet must be played out")
        found[0].stake -= move.stake
        seat.down = [bet for bet in seat.down if bet.stake]
        if gain := referee.worth_gained(found[0]):
            self._given_up.append((move.sitting, move.time, move.stake * gain))
        seat.is_leaving = not has_behaviour

    def _play(self, row: Row, time: int, number: int, began: int, outcome: str) -> None:
        row.require(number >= 0 and self._plan.bets_last[number], "no bet lasts at this table")
        game, bets = self._pits[number].game, self._plan.case.bets
        is_possible = game.result_of(outcome) is not None
        row.require(is_possible, f"the game cannot give the outcome {quote(outcome)}")
        table = self._table(number)
        row.require(table.ended <= began < time, "the round overlaps the last")
        self._require_wagers(table)
        table.seats = {sitting: seat for sitting, seat in table.seats.items() if seat.down}
        for seat in table.seats.values():
            for bet in seat.down.copy():
                if (back := table.referee.back(bet, outcome)) is not None:
                    seat.down.remove(bet)
                    seat.due.append(Due(bets[game.name, bet.name], bet.stake, bet.stake * back))
        table.referee.end_round(outcome)
        table.rounds += 1
        table.ended, table.outcome, table.row = time, outcome, row

    def _require_wagers(self, table: FollowedTable) -> None:
        for seat in table.seats.values():
            if seat.due and table.row:
                name = seat.due[0].bet.name
                table.row.require(False, f"this round resolves a bet of {name} that has no wager")

    def _resolved(
        self, row: Row, seat: Seat, table: FollowedTable, time: int, wager: list[Any]
    ) -> tuple[str, Fraction]:
        """Match a wager with a bet that the referee resolved, and return its name and return."""
        table_round, stake, payout = wager
        name, outcome = row.text("bet"), row.text("outcome")
        is_last = (time, table_round, outcome) == (table.ended, table.rounds, table.outcome)
        row.require(is_last, "its time, table_round and outcome are not those of a row in rounds")
        alike = [due for due in seat.due if (due.bet.logged_name, due.stake) == (name, stake)]
        row.require(alike, f"the outcome {quote(outcome)} resolves no such bet of the player's")
        due = next((each for each in alike if floor(each.back) == payout), alike[0])
        pays = f"the game pays {floor(due.back)} on the outcome {quote(outcome)}"
        row.require(floor(due.back) == payout, f"payout_cents is {payout}, but {pays}")
        seat.due.remove(due)
        return due.bet.name, due.back

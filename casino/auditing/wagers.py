"""The walk through a log's wagers. It rebuilds every balance, and every hour of the books."""

import numpy as np

from casino.auditing.books import Books, hour_ending
from casino.auditing.chips import Chips
from casino.auditing.events import Events, runs_backward
from casino.auditing.expected_win import ExpectedSums
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.house_balance import HouseBalance
from casino.auditing.limits import TableLimits
from casino.auditing.rows import Batch, Flags, Floats, Ints, Rows, never, zeros
from casino.auditing.sittings import LastingRounds
from casino.auditing.sums import Accounts, RowAbove
from casino.core.errors import quote
from casino.core.money import UNLIMITED

VISIT_SUMS = ("wagers", "theo_cents", "handle_cents")
HOUR_SUMS = (*VISIT_SUMS, "rounds", "win_cents", "drop_cents", "jackpot_cents", "meter_cents")
OTHER_HOUR_SUMS = ("expected_cents", "seat_ms", "comps_cents", "rebate_cents")


class WagersAudit:
    def __init__(
        self, plan: FloorPlan, batch: Batch, events: Events, books: Books, limits: TableLimits
    ) -> None:
        self._lasting, self._limits = LastingRounds(plan, batch, events.sittings), limits
        self._plan, self._batch, self._events, self._books = plan, batch, events, books
        scratch, seats = batch.scratch, events.sittings
        self._chips = Chips(plan, events, scratch)
        self._above, self._above_in_time = RowAbove(), RowAbove()
        # By visit.
        self._losses, self._rounds = scratch.columns(2, events.visits)
        self._sums = zeros(VISIT_SUMS, events.visits, scratch)
        self._expected = ExpectedSums(scratch.zeros(events.visits, float), scratch)
        # By day.
        self.house = HouseBalance(plan, batch, seats)
        self._table_rounds = np.zeros(batch.days * len(plan.tables), np.int64)
        # By page of the books.
        self.hours = zeros([*HOUR_SUMS, *OTHER_HOUR_SUMS], books.pages, scratch)
        self.expected_by_page = ExpectedSums(self.hours["expected_cents"], scratch)
        seated = (each[:-1] for each in (seats.day, seats.table, seats.sat, seats.stood))
        books.add_time(self.hours["seat_ms"], *seated)
        # By sitting: its sums, when its table closed, and the page of its shift's hour 0.
        self._seat_theos = scratch.zeros(seats.count, float)
        self._seat_losses, self._closing, self._page_zero = scratch.columns(3, seats.count)
        for own in scratch.windows(seats.count):
            day, table, sat = seats.day[own], seats.table[own], seats.sat[own]
            self._closing[own] = books.closing(day, table, sat)
            self._page_zero[own] = books.page(day, plan.shift_at(table, sat), np.zeros_like(day))

    def check(
        self, rows: Rows, theo: Floats, expected: Floats, reach: Floats, bought: Ints
    ) -> None:
        """Check and post wagers that `check_seats` and `LayoutsAudit.check` have seen."""
        seats, sitting, jackpot = self._events.sittings, rows["sitting"], rows["jackpot"]
        visit, table = seats.visit[sitting], seats.table[sitting]
        starts_round, starts_turn = self._check_rounds(rows, table, sitting)
        accounts, stake = Accounts(visit), rows["stake_cents"]
        win = stake - rows["payout_cents"] - jackpot
        np.add.at(self._seat_theos, sitting, theo)
        np.add.at(self._seat_losses, sitting, win)
        lasts = self._plan.bets_last[table]
        rounds = accounts.post(self._rounds, (starts_turn & ~lasts).astype(np.int64))
        least, most = rounds + self._lasting.so_far(sitting, rows["table_round"])
        most = np.where(self._plan.sits_out[seats.group[sitting]], UNLIMITED, most)
        balance = self._events.start[visit] - accounts.post(self._losses, win) - jackpot
        rows.require(
            rows.equal("round", rows["round"].clip(least, most), "the log gives"),
            rows.equal("balance_cents", balance, "the log gives"),
        )
        self._check_house(rows, win)
        drop = self._chips.drop(rows, visit, accounts, bought)
        figures: dict[str, Ints | Floats | int] = {
            "rounds": starts_round.astype(np.int64),
            "wagers": 1,
            "handle_cents": stake,
            "win_cents": win,
            "drop_cents": drop,
            "theo_cents": theo,
            "jackpot_cents": jackpot,
            "meter_cents": rows["growth"],
        }
        page = self._page_ending(sitting, rows["time_ms"])
        for name, amounts in figures.items():
            np.add.at(self.hours[name], page, amounts)
        self.expected_by_page.add(page, expected, reach)
        for name, sums in self._sums.items():
            np.add.at(sums, visit, figures[name])
        self._expected.add(visit, expected, reach)

    def _page_ending(self, sitting: Ints, time: Ints) -> Ints:
        return self._page_zero[sitting] + hour_ending(time, self._closing[sitting])

    def add_rounds(self, rows: Rows) -> None:
        """Check and post rows of `rounds`, whose tables are known to be right."""
        plan, books, day = self._plan, self._books, rows["day"]
        table = plan.table_in(rows)
        rounds = Accounts(plan.table_day(day, table)).post(self._table_rounds, np.ones_like(day))
        shift = plan.first_shift[table]
        opens = plan.opens[shift]
        is_shut = (rows["began_ms"] < opens) | (books.closes[day, shift] <= opens)
        rows.require(
            rows.equal("table_round", rounds, "the log gives"),
            never(is_shut, "the table had not opened"),
        )
        page = books.page_ending(day, table, rows["began_ms"], rows["time_ms"])
        np.add.at(self.hours["rounds"], page[~plan.has_loose_rounds[table]], 1)

    def check_seats(self, rows: Rows) -> None:
        """Check each wager's seat and stake, and add its `sitting`, `min_bet` and `max_bet`.

        `LayoutsAudit` checks the limits of a layout, and when a bet that lasts was taken.
        """
        plan, events = self._plan, self._events
        (visit, is_stranger), table = events.find(rows), plan.table_in(rows)
        is_stranger |= events.group[visit] != rows.numbered("group", plan.groups)
        time, seats = rows["time_ms"], events.sittings
        sitting, is_seated = events.seat_of(rows, visit, time - 1)  # a round takes time
        rows.block["sitting"], sat = sitting, seats.sat[sitting]
        rows.require(
            runs_backward(rows, self._above_in_time),
            never(is_stranger, "no visit has this player and group"),
            is_seated,
        )
        earliest_bet, stake = np.maximum(sat, time - plan.longest_round[table]), rows["stake_cents"]
        latest_bet = np.maximum(earliest_bet, time - plan.shortest_round[table])
        least, most = self._limits.between(rows["day"], table, earliest_bet, latest_bet)
        rows.block["min_bet"], rows.block["max_bet"] = least, most
        is_other_game = rows.numbered("game", plan.games) != plan.game[table]
        is_outside = ~seats.has_layout[sitting] & ((stake < least) | (stake > most))
        is_late = earliest_bet >= self._closing[sitting]
        rows.require(
            (is_other_game, lambda row: f"{quote(rows['table'].at(row))} is no table of this game"),
            never(is_outside, "the stake is outside the table's limits"),
            never(is_late & ~plan.bets_last[table], "the bet was taken after the table had closed"),
        )

    def _check_rounds(self, rows: Rows, table: Ints, sitting: Ints) -> tuple[Flags, Flags]:
        """Return which wagers are the first of their round, and the first of their player's turn.

        A round's wagers stand together. Where bets last, `add_rounds` counts the rounds.
        """
        plan, above = self._plan, self._above
        at, lasts = plan.table_day(rows["day"], table), plan.bets_last[table]
        goes_on = (above("table", at) == at) & (above("time", rows["time_ms"]) == rows["time_ms"])
        turn_goes_on = goes_on & (above("sitting", sitting) == sitting)
        turn_goes_on &= self._events.sittings.has_layout[sitting]
        starts_round = ~goes_on & ~lasts
        rounds = Accounts(at).post(self._table_rounds, starts_round.astype(np.int64))
        # A round that everyone sits out leaves no wager.
        rounds = np.where(plan.may_sit_out[table], np.maximum(rounds, rows["table_round"]), rounds)
        outcome, last_outcome = rows["outcome"], above.text("outcome")
        differs = above.differs("outcome", outcome)
        is_at_odds = turn_goes_on & differs
        # The seats of a table may differ in all but the part of the outcome that they share.
        seats = np.flatnonzero(goes_on & plan.is_shared[table] & differs)
        own, others = (outcome.names[outcome.codes[at]] for at in (seats, seats - 1))
        referees = [plan.referees[name] for name in plan.games]
        games = plan.game[table[seats]].tolist()
        for row, game, text, other in zip(seats.tolist(), games, own, others, strict=True):
            shared = referees[game].shared_part
            if shared(text) != shared(other if row else last_outcome):
                is_at_odds[row] = True
        rounds = np.where(lasts, rows["table_round"], rounds)
        rows.require(
            rows.equal("table_round", rounds, "the log gives"),
            never(is_at_odds, "one round has two outcomes"),
        )
        return starts_round, ~turn_goes_on

    def _check_house(self, rows: Rows, win: Ints) -> None:
        before = self._above("house_cents", rows["house_cents"] - rows["jackpot"])
        same_day = self._above("day", rows["day"]) == rows["day"]
        due = np.where(same_day, before, 0) + win + rows["jackpot"]
        rows.require(rows.equal("house_cents", due, "the log gives"))
        self.house.add(rows["day"], rows["time_ms"], win - rows["growth"], self._seat_losses)

    def add_given_up(self, given_up: list[tuple[int, int, float]]) -> None:
        """Post the bets of `LayoutsAudit.take_given_up`."""
        if given_up:
            sitting, time, cents = map(np.array, zip(*given_up, strict=True))
            np.add.at(self._expected.cents, self._events.sittings.visit[sitting], cents)
            np.add.at(self.expected_by_page.cents, self._page_ending(sitting, time), cents)

    def finish(self) -> None:
        """Post what each sitting adds to its visit's comps and rebate, as the player stands up."""
        self.house.finish(self._seat_losses)
        seats, scratch, theos = self._events.sittings, self._batch.scratch, self._seat_theos
        # By visit, up to the latest of its sittings.
        so_far = zeros(["loss", "comps_cents", "rebate_cents"], self._events.visits, scratch)
        for own in scratch.windows(seats.count):
            for later in own[seats.visit[own] == seats.visit[own - 1]].tolist():
                theos[later] += theos[later - 1]
            accounts, page = Accounts(seats.visit[own]), self._page_ending(own, seats.stood[own])
            losses = accounts.post(so_far["loss"], self._seat_losses[own])
            for name, earned in self._plan.given_back(seats.group[own], theos[own], losses).items():
                more = accounts.rise(so_far[name], earned)
                np.add.at(self.hours[name], page[more != 0], more[more != 0])

    def check_table_rounds(self, found: Ints) -> None:
        """Check the rounds that `hours` has for each day and table."""
        due = self._table_rounds.reshape(found.shape)
        if len(wrong := np.argwhere((found < due) | ((found > due) & ~self._plan.may_sit_out))):
            day, table = wrong[0]
            fault = f"rounds at {quote(self._plan.labels[table])} adds up to {found[day, table]}, "
            fault += f"but the rows of the log give {due[day, table]}"
            raise self._batch.fault("hours", day, fault)

    def check_visits(self, players: Rows) -> None:
        visit, _ = self._events.find(players)
        least, most = self._rounds[visit] + self._lasting.by_visit[:, visit]
        may_sit_out = self._plan.sits_out[self._events.group[visit]]
        rounds = players["rounds"].clip(least, np.where(may_sit_out, UNLIMITED, most))
        expected, leeway = self._expected.cents[visit], self._expected.leeway(visit)
        bought = self._events.chips_held[visit] + self._events.bought[visit]
        start, cashed = players["start_cents"], self._events.cashed[visit]
        chips = bought + players["end_cents"] - start
        players.require(
            players.equal("end_cents", start - self._losses[visit], "the log gives"),
            players.equal("rounds", rounds, "the log gives"),
            *(players.equal(n, sums[visit], "the log gives") for n, sums in self._sums.items()),
            players.between("expected_cents", expected - leeway, expected + leeway, "the log"),
            never(bought > start, "they bought more chips than they could pay for"),
            (cashed != chips, lambda row: f"they cashed out {cashed[row]}, but held {chips[row]}"),
        )

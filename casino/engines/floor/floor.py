"""One replication on the floor: a process for each player, each shared table and each door."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count

import simpy

from casino.core.streams import Stream, unit_interval
from casino.core.visits import BROKE, NO_SEAT, PLAYING, PRICED_OUT
from casino.engines import books, rows
from casino.engines.floor.clock import BOOKKEEPING, Alarm
from casino.engines.floor.journal import FLUSH_ROWS, Journal
from casino.engines.floor.ledger import Ledger, Process
from casino.engines.floor.machines import MachineBank
from casino.engines.floor.player import Crowd, Player
from casino.engines.floor.seating import Seating, find_seat
from casino.engines.floor.tables import Dealer, Table
from casino.engines.rows import NO_PLAYER, NO_TABLE, Rows, Sink
from casino.reading.values import HOUR_MS
from casino.scenario.arrivals import periods
from casino.scenario.model import Case, Shift

# Visits end out of order. Their rows are sorted in batches of this many, so that none pile up.
SORTED_VISITS = 5_000


def play(
    case: Case,
    replications: range,
    logged: bool,
    sink: Sink,
    tick: Callable[[int], None] = lambda done: None,
    flush_rows: int = FLUSH_ROWS,
) -> None:
    journal = Journal(Rows(case, "events", sink), flush_rows)
    crowds = [Crowd(case, number, group) for number, group in enumerate(case.groups)]
    edges = books.edges_of(case)
    for replication in replications:
        Floor(case, replication, edges, journal, logged).run(crowds)
        tick(1)
    for table in rows.COLUMNS:
        journal.flush(table)


def arrival_times(case: Case, crowd: Crowd, replication: int) -> Iterator[int]:
    """A Poisson process: each gap uses up an exponential amount of the rate's integral."""
    words = Stream(case.key(crowd.group.name, "arrivals"), replication).words()
    gaps = (-math.log(unit_interval(word)) for word in words)
    gap = next(gaps)
    for start, end, per_ms in periods(crowd.group.arrivals, case.duration_ms):
        at, rate = float(start), float(per_ms)
        while gap < (end - at) * rate:
            at += gap / rate
            yield min(int(at), end - 1)
            gap = next(gaps)
        gap -= (end - at) * rate


class Floor:
    def __init__(
        self, case: Case, replication: int, edges: list[float], journal: Journal, logged: bool
    ) -> None:
        self.env = env = simpy.Environment()
        self.case, self.replication, self.edges, self.journal = case, replication, edges, journal
        self.ledger = Ledger(env, case, replication, journal if logged else None, self._close)
        self.books: list[list[int]] = []
        self.totals, self.theo = [0] * books.TOTALS, 0.0
        self.visits: list[tuple[int, ...]] = []
        self.sorted_visits = max(SORTED_VISITS, sum(group.count for group in case.groups))
        self.reasons: Counter[int] = Counter()
        self.ended_ms = 0
        self.player_numbers, table_numbers = count(), count()
        self.pits: dict[str, Seating] = {}
        self.banks: dict[int, MachineBank] = {}  # by pace
        self.dealers: dict[Table, Dealer | MachineBank] = {}
        for pit in case.pits:
            key = case.key(pit.name, "table")
            tables = [
                Table(env, pit, next(table_numbers), (key, replication, n))
                for n in range(pit.count)
            ]
            self.dealers |= {table: self._dealer_for(table) for table in tables}
            self.pits[pit.name] = Seating(env, pit, tables, self._open_book)

    def _dealer_for(self, table: Table) -> Dealer | MachineBank:
        if table.pit.seats > 1:
            return Dealer(self.env, self.ledger, table)
        if (pace_ms := table.pit.pace_ms(1)) not in self.banks:
            self.banks[pace_ms] = MachineBank(self.env, self.ledger, pace_ms)
        return self.banks[pace_ms]

    def run(self, crowds: list[Crowd]) -> None:
        for crowd in crowds:
            for index in range(crowd.group.count):
                self._admit(crowd, index)
        for crowd in crowds:
            if crowd.group.arrivals:
                self.env.process(self._door(crowd))
        self.env.process(self._keep_books())
        self.env.run()
        self._write_visits()
        self.journal.add(
            "runs",
            self.replication,
            self.ledger.lowest,
            self.reasons.total(),
            self.reasons[NO_SEAT],
            self.reasons[PRICED_OUT],
            self.ended_ms,
            self.ledger.is_broke,
            *self.totals,
            theo=self.theo,
        )

    def _door(self, crowd: Crowd) -> Process:
        times = arrival_times(self.case, crowd, self.replication)
        for index, time in enumerate(times, start=crowd.group.count):
            yield self.env.timeout(time - self.env.now)
            if self.ledger.is_broke:
                return
            self._admit(crowd, index)

    def _admit(self, crowd: Crowd, index: int) -> None:
        player = Player(self.ledger, crowd, self.replication, index, next(self.player_numbers))
        self.env.process(self._visit(crowd, player))

    def _visit(self, crowd: Crowd, player: Player) -> Process:
        env, ledger = self.env, self.ledger

        def note(event: int) -> None:
            ledger.note(int(env.now), player.number, player.table, event)

        arrived = int(env.now)
        note(rows.ARRIVE)
        reasons = [player.reason_to_avoid(choice.pit) for choice in crowd.group.choices]
        pairs = zip(crowd.group.choices, reasons, strict=True)
        wanted = {self.pits[c.pit.name]: c.weight for c, reason in pairs if reason == PLAYING}
        # One who could pay at some table, but would not play there, is not broke.
        reason = NO_SEAT if wanted else next((r for r in reasons if r != BROKE), BROKE)
        pit = wanted and (yield from find_seat(env, player, wanted, lambda: note(rows.QUEUE)))
        seated = int(env.now)
        if pit:
            table = pit.seat(player)
            note(rows.SIT)
            yield self.dealers[table].play(player)
            while player.needs_chips and player.plays_on(int(env.now)):
                yield from ledger.wait_for_cashier(player)
                ledger.sell_chips(player, int(env.now))
                yield self.dealers[table].play(player)
            reason = player.reason_to_leave(int(env.now))
            pit.unseat(player, table)
            note(rows.STAND)
            if player.balance > player.wallet:
                yield from ledger.wait_for_cashier(player)
                ledger.cash_out(player, int(env.now))
        note(rows.LEAVE)
        self._end_visit(player, arrived, seated - arrived, reason)

    def _end_visit(self, player: Player, arrived_ms: int, waited_ms: int, reason: int) -> None:
        self.ended_ms = int(self.env.now)
        self.reasons[reason] += 1
        self.visits.append((
            self.replication, player.number, player.group, player.table, arrived_ms, waited_ms,
            player.cashier_ms, self.ended_ms, player.start, player.balance, player.rounds,
            player.handle, reason,
        ))  # fmt: skip
        if len(self.visits) >= self.sorted_visits:
            self._write_visits()

    def _write_visits(self) -> None:
        for visit in sorted(self.visits):
            self.journal.add("players", *visit)
        self.visits.clear()

    def _close(self) -> None:
        self.ledger.note(int(self.env.now), NO_PLAYER, NO_TABLE, rows.HOUSE_BROKE)
        for pit in self.pits.values():
            pit.close_for_good()
        for bank in self.banks.values():
            bank.call_off_new_bets()

    def _open_book(self, table: Table, shift: Shift) -> None:
        table.book = books.new_book(table.number, table.pit, shift, len(self.edges))
        self.books.append(table.book)

    def _keep_books(self) -> Process:
        alarm, now, tax = Alarm(self.env), 0, self.case.house.tax
        last_opening_ms = max(pit.shifts[-1].opens_ms for pit in self.case.pits)
        row = [self.replication] * len(books.HOUR_COLUMNS)
        while self.books or now <= last_opening_ms:
            yield alarm.set(HOUR_MS, BOOKKEEPING)
            now += HOUR_MS
            for table in self.dealers:
                for player in table.seats:
                    table.write_up(player)
            for book in sorted(self.books, key=lambda book: book[books.TABLE]):
                if books.hour_is_over(book, now):
                    theo = books.write_hour(
                        book, now, self.edges, tax.numerator, tax.denominator, row, self.totals
                    )
                    self.theo += theo
                    self.journal.add("hours", *row, theo=theo)
            self.books = [book for book in self.books if not book[books.CLOSED]]

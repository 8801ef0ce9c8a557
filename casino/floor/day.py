"""The house's day: opening the floor and its pits, closing each hour's books, and going broke."""

from casino.core.money import scale
from casino.core.records import portable
from casino.floor import books, jackpots, machines, pits, queues, warm_up
from casino.floor.books import Book
from casino.floor.journal import HOUSE_BROKE, note_house
from casino.floor.programme import Programme, Shift
from casino.floor.rows import NO_TABLE, add_figures
from casino.floor.state import Floor, PitState
from casino.reading.values import HOUR_MS


@portable
def open_floor(floor: Floor, programme: Programme) -> None:
    """Begin the period of `floor.replication`, or its warm-up.

    Whatever was played before has left no player at a table, and no book in use.
    """
    floor.now = floor.changes_made = 0
    floor.is_warming_up, floor.timetable = programme is not floor.period, programme.timetable
    floor.duration_ms, floor.last_opening_ms = programme.duration_ms, programme.last_opening_ms
    offset = warm_up.stream_offset(floor)
    floor.ledger.reset()
    floor.totals.reset()
    for group in floor.groups:
        group.reset()
        door = programme.groups[group.number]
        group.count, group.rates = door.count, door.rates
        for vacancies in group.vacancies:
            vacancies.good_until_ms = 0
        if len(group.rates):
            group.arrivals_stream.start(group.arrivals_key, floor.replication, offset)
    for jackpot in floor.jackpots:
        if jackpot.must_hit_by:
            jackpot.points.start(jackpot.points_key, floor.replication, offset)
        jackpots.restart(jackpot, jackpot.at_opening)
    for pit in floor.pits:
        pit.shifts = programme.pits[pit.number].shifts
        pits.reset(floor, pit, programme.pits[pit.number].at_opening)
        if len(pit.free_machines):
            pit.machines_stream.start(pit.machines_key, floor.replication, offset)
        pit.closes_ms = pit.shift_closes_ms = 0
        pit.last_closes_ms = pit.shifts[len(pit.shifts) - 1].closes_ms if len(pit.tables) else 0
        for index in range(len(pit.tables)):
            table = pit.tables[index]
            table.rounds = 0
            table.rules.reset()
            if pit.shares_draws:
                table.stream.start(pit.tables_key, floor.replication, offset + index)


@portable
def open_pit(floor: Floor, pit: PitState, shift: Shift) -> bool:
    """Begin a shift, or return False if the pit has no tables or the house is broke."""
    if shift.opens_ms >= pit.last_closes_ms:
        if warm_up.is_ending(floor):
            queues.announce(floor, pit)
        return False
    pit.shift_closes_ms = shift.closes_ms
    pit.closes_ms = shift.closes_ms if pit.count else 0
    for table in pit.tables:
        if table.is_staffed:
            pits.open_book(table, shift.opens_ms)
    queues.announce(floor, pit)
    return True


@portable
def review(floor: Floor) -> None:
    """Note the house's new low, and close the floor if the house is broke.

    Only the balance at the end of an instant counts, whatever the order of its postings.
    """
    ledger = floor.ledger
    ledger.review_is_due = False
    ledger.lowest = min(ledger.lowest, ledger.win - ledger.owed)
    if ledger.lowest >= -ledger.bankroll or ledger.is_broke or floor.is_warming_up:
        return
    ledger.is_broke = True
    note_house(floor, HOUSE_BROKE, NO_TABLE, 0)
    for pit in floor.pits:
        if queues.is_open(floor, pit):
            for table in pit.tables:
                if table.is_staffed and table.books_in_use:
                    table.books[table.books_in_use - 1].closes_ms = floor.now
        pit.closes_ms = pit.shift_closes_ms = pit.last_closes_ms = 0
        queues.announce(floor, pit)
    for spins in floor.spin_queues:
        machines.call_off_new_spins(floor, spins)


@portable
def close_hour(floor: Floor) -> bool:
    """Write the hour's rows, and return whether any table is open or has yet to open."""
    goes_on = floor.now <= floor.last_opening_ms
    is_occupied = floor.totals.departures < floor.totals.arrivals
    for table in floor.tables:
        kept, takes_movers = 0, table.pit.takes_movers
        for at in range(table.books_in_use):
            book = table.books[at]
            if takes_movers:  # so it waits for the floor's last player, and not only for its own
                book.last_left_ms = max(book.last_left_ms, floor.totals.ended_ms)
            if books.end_hour(book, floor.now, takes_movers and is_occupied):
                if not floor.is_warming_up:
                    _write_hour(floor, table.pit, book)
                books.begin_hour(book, book.hour + 1)
            if not book.is_closed:
                table.books[at], table.books[kept] = table.books[kept], book
                kept += 1
        table.books_in_use = kept
        goes_on = goes_on or kept > 0
    return goes_on


@portable
def _write_hour(floor: Floor, pit: PitState, book: Book) -> None:
    books.add_up(book, pit.edges)
    wages, kept = pit.cost_per_hour * book.open_ms // HOUR_MS, book.win_cents - book.meter_cents
    book.cost_cents = wages + book.comps_cents + book.rebate_cents
    book.tax_cents = tax_on(floor, kept)
    book.profit_cents = kept - book.cost_cents - book.tax_cents
    book.replication = floor.replication
    floor.journal.room -= 1
    floor.journal.hours.write(book)
    pit.wagers += book.wagers
    pit.win += book.win_cents
    add_figures(floor.totals, book)


@portable
def tax_on(floor: Floor, win: int) -> int:
    """Return an hour's tax. A losing hour earns some back, as tax is due on a longer period."""
    tax = scale(abs(win), floor.tax.parts, floor.tax.whole)
    return tax if win > 0 else -tax

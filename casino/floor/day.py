"""The house's day: opening the floor and its pits, closing each hour's books, and going broke."""

from casino.core.money import MAX_TURNOVER_CENTS, scale
from casino.core.records import portable
from casino.floor import books, machines, pits, queues, warm_up
from casino.floor.books import Book, Totals
from casino.floor.journal import HOUSE_BROKE, note_house
from casino.floor.state import NO_TABLE, Floor, PitState, Programme, Shift, Table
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
    ledger = floor.ledger
    ledger.win = ledger.owed = ledger.lowest = 0
    ledger.turnover_left = MAX_TURNOVER_CENTS
    ledger.is_broke = ledger.review_is_due = False
    _clear(floor.totals)
    for group in floor.groups:
        group.admitted, group.periods_passed, group.last_arrival_ms = 0, 0, 0.0
        group.invited, door = 0, programme.groups[group.number]
        group.count, group.rates = door.count, door.rates
        for vacancies in group.vacancies:
            vacancies.good_until_ms = 0
        if len(group.rates):
            group.arrivals_stream.start(group.arrivals_key, floor.replication, offset)
    for jackpot in floor.jackpots:
        jackpot.began_at, jackpot.staked = jackpot.at_opening, 0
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
def _clear(totals: Totals) -> None:
    totals.wagers = totals.handle = totals.drop = totals.win = totals.cost = totals.tax = 0
    totals.arrivals = totals.visits = totals.turned_away = totals.priced_out = totals.ended_ms = 0
    totals.found_closed = totals.jackpots = totals.meters = totals.comps = totals.rebates = 0
    totals.held_over = 0
    totals.theo = totals.expected = totals.expected_rebates = 0.0


@portable
def open_pit(floor: Floor, pit: PitState, shift: Shift) -> bool:
    """False if it stays shut, as it has no tables or the house is broke."""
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
    """Only the house's balance at the end of an instant counts, whatever the order of postings."""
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
    for bank in floor.banks:
        machines.call_off_new_spins(floor, bank)


@portable
def close_hour(floor: Floor) -> bool:
    """Write the hour's rows. False once no table is open or has yet to open."""
    goes_on = floor.now <= floor.last_opening_ms
    is_occupied = floor.totals.visits < floor.totals.arrivals
    for table in floor.tables:
        kept, takes_movers = 0, table.pit.takes_movers
        for at in range(table.books_in_use):
            book = table.books[at]
            if takes_movers:  # so it waits for the floor's last player, and not only for its own
                book.last_left_ms = max(book.last_left_ms, floor.totals.ended_ms)
            if books.end_hour(book, floor.now, takes_movers and is_occupied):
                if not floor.is_warming_up:
                    _write_hour(floor, table, book)
                books.begin_hour(book, book.hour + 1)
            if not book.is_closed:
                table.books[at], table.books[kept] = table.books[kept], book
                kept += 1
        table.books_in_use = kept
        goes_on = goes_on or kept > 0
    return goes_on


@portable
def _write_hour(floor: Floor, table: Table, book: Book) -> None:
    open_ms = books.open_ms(book, floor.now)
    handle, theo = books.handle_and_theo(book, table.pit.edges)
    cost = table.pit.cost_per_hour * open_ms // HOUR_MS + book.comps + book.rebates
    expected, kept = theo + book.correction, book.win - book.meters
    tax = tax_on(floor, kept)
    floor.journal.room -= 1
    floor.journal.hours.write((
        floor.replication, book.hour, table.number, open_ms, book.seat_ms, book.rounds, book.wagers,
        handle, book.drop, book.win, theo, cost, tax, kept - cost - tax, book.jackpots,
        book.comps, book.rebates, expected, book.expected_rebates, book.meters,
    ))  # fmt: skip
    table.pit.wagers += book.wagers
    table.pit.win += book.win
    totals = floor.totals
    totals.wagers += book.wagers
    totals.handle += handle
    totals.drop += book.drop
    totals.win += book.win
    totals.theo += theo
    totals.expected += expected
    totals.meters += book.meters
    totals.cost += cost
    totals.tax += tax
    totals.jackpots += book.jackpots
    totals.comps += book.comps
    totals.rebates += book.rebates
    totals.expected_rebates += book.expected_rebates


@portable
def tax_on(floor: Floor, win: int) -> int:
    """A losing hour earns tax back, since tax is due on the net win of a longer period."""
    tax = scale(abs(win), floor.tax_parts, floor.tax_whole)
    return tax if win > 0 else -tax

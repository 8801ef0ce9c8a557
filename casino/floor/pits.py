"""Changes to a pit while people play there: its number of tables, and its limits."""

from casino.core.records import portable
from casino.floor import books, queues, seats, visits
from casino.floor.arrivals import NEVER
from casino.floor.journal import CLOSE, MAX_BET, MIN_BET, OPEN, note_house
from casino.floor.programme import UNCHANGED, Change
from casino.floor.state import NOT_FREE, Floor, PitState, Player, Table
from casino.floor.stopping import CLOSING, PRICED_OUT, is_priced_out
from casino.reading.values import WEEK_MS


@portable
def reset(floor: Floor, pit: PitState, at_opening: Change) -> None:
    """Put the pit as it is when the floor opens."""
    pit.count, pit.free_seats = at_opening.tables, at_opening.tables * pit.seats
    pit.wagers = pit.win = pit.machines_free = 0
    _post_limits(pit, at_opening.min_bet, at_opening.max_bet)
    for position in range(len(pit.tables)):
        table = pit.tables[position] = floor.tables[pit.first_table + position]
        table.position, table.free_at, table.is_staffed = position, NOT_FREE, position < pit.count
        seats.rank(table)


@portable
def next_change_ms(floor: Floor) -> int:
    if floor.now and visits.are_all_over(floor):
        return NEVER
    weeks, at = divmod(floor.changes_made, len(floor.timetable))
    change_ms = weeks * WEEK_MS + floor.timetable[at].at_ms
    return change_ms if change_ms < floor.duration_ms else NEVER


@portable
def follow_timetable(floor: Floor) -> None:
    """Make the changes that are due now."""
    while next_change_ms(floor) == floor.now:
        change = floor.timetable[floor.changes_made % len(floor.timetable)]
        pit = floor.pits[change.pit]
        floor.changes_made += 1
        if change.tables != UNCHANGED:
            set_count(floor, pit, change.tables)
        min_bet = pit.min_bet if change.min_bet == UNCHANGED else change.min_bet
        max_bet = pit.max_bet if change.max_bet == UNCHANGED else change.max_bet
        # Only a user's process can have put the other limit in the way, and it gives way.
        if change.min_bet == UNCHANGED:
            min_bet = min(min_bet, max_bet)
        set_limits(floor, pit, min_bet, max(min_bet, max_bet))


@portable
def set_count(floor: Floor, pit: PitState, count: int) -> None:
    """Open or close tables. The lowest numbers open first, and the emptiest close first."""
    if count == pit.count or floor.ledger.is_broke:
        return
    for table in pit.tables:
        if pit.count < count and not table.is_staffed:
            _open_table(floor, table)
    while pit.count > count:
        _close_emptiest(floor, pit, count)
    pit.closes_ms = pit.shift_closes_ms if count else 0
    floor.serve_queue_later(pit)
    queues.announce(floor, pit)


@portable
def open_book(table: Table, now: int) -> None:
    books.open_book(table.books[table.books_in_use], now, table.pit.shift_closes_ms)
    table.books_in_use += 1


@portable
def _open_table(floor: Floor, table: Table) -> None:
    pit = table.pit
    table.is_staffed = True
    pit.count += 1
    pit.free_seats += pit.seats - table.seated  # some may be left from when it closed
    seats.rank(table)
    if floor.now < pit.shift_closes_ms:
        open_book(table, floor.now)
    note_house(floor, OPEN, table.number, 0)


@portable
def _close_emptiest(floor: Floor, pit: PitState, count: int) -> None:
    """Close the emptiest tables, from the last, while more than `count` are open."""
    fewest = seats.emptiest_table(pit).seated
    for index in range(len(pit.tables) - 1, -1, -1):
        table = pit.tables[index]
        if pit.count > count and table.is_staffed and table.seated == fewest:
            _close_table(floor, table)


@portable
def _close_table(floor: Floor, table: Table) -> None:
    """Close a table. Its players finish their round, and then stand up."""
    pit = table.pit
    table.is_staffed = False
    pit.count -= 1
    pit.free_seats -= pit.seats - table.seated
    seats.rank(table)
    if floor.now < pit.shift_closes_ms and table.books_in_use:
        table.books[table.books_in_use - 1].closes_ms = floor.now
    player = table.first_seated
    while player:
        if floor.now < player.sitting.deadline_ms:
            player.sitting.deadline_ms, player.route.is_displaced = floor.now, True
        player = player.sitting.next
    note_house(floor, CLOSE, table.number, 0)


@portable
def set_limits(floor: Floor, pit: PitState, min_bet: int, max_bet: int) -> None:
    """Change a pit's limits. Bets that are down stay as they are."""
    if min_bet == pit.min_bet and max_bet == pit.max_bet:
        return
    if len(pit.tables) and min_bet != pit.min_bet:
        note_house(floor, MIN_BET, pit.first_table, min_bet)
    if len(pit.tables) and max_bet != pit.max_bet:
        note_house(floor, MAX_BET, pit.first_table, max_bet)
    _post_limits(pit, min_bet, max_bet)
    for table in pit.tables:
        player = table.first_seated
        while player:
            _meet_limits(floor, player)
            player = player.sitting.next
    queues.announce(floor, pit)


@portable
def _post_limits(pit: PitState, min_bet: int, max_bet: int) -> None:
    pit.min_bet, pit.max_bet = min_bet, max_bet
    for layout in pit.layouts:
        layout.min_total, layout.max_bet = min_bet, max_bet


@portable
def _meet_limits(floor: Floor, player: Player) -> None:
    staking, unit = player.staking, player.staking.unit
    visits.heed_limits(player)
    if staking.unit != unit:  # a betting system starts again from its new base
        staking.level = 0
    player.sitting.needs_chips = False  # the bets that they had in mind may no longer be allowed
    if is_priced_out(player.plan, player.sitting.table.pit.min_bet):
        player.sitting.deadline_ms = min(player.sitting.deadline_ms, floor.now)
        if player.sitting.cut_short == CLOSING:
            player.sitting.cut_short = PRICED_OUT

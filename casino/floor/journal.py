"""Fills in the records of `rows`, and writes them to the logs. A warm-up writes none."""

from enum import IntEnum

from casino.core.logs import RowLog
from casino.core.money import CENT_PARTS
from casino.core.records import inlined, portable
from casino.floor.layouts import GameBet
from casino.floor.rows import NO_PLAYER, NO_TABLE, Journal
from casino.floor.state import Account, Floor, PitState, Player, Table
from casino.games.rounds import Spot

ROWS_AT_ONCE = 32_768


class Happening(IntEnum):
    """The column `event`."""

    ARRIVE, QUEUE, SIT, BUY_IN, STAND, CASH_OUT, LEAVE = range(7)
    HOUSE_BROKE, OPEN, CLOSE, MIN_BET, MAX_BET = range(7, 12)
    BREAK, RETURN = range(12, 14)


ARRIVE, QUEUE, SIT, BUY_IN, STAND, CASH_OUT, LEAVE = list(Happening)[:7]
HOUSE_BROKE, OPEN, CLOSE, MIN_BET, MAX_BET = list(Happening)[7:12]
BREAK, RETURN = list(Happening)[12:]


class LayoutMove(IntEnum):
    """The column `move`."""

    PUT_DOWN, TAKE_DOWN = range(2)


PUT_DOWN, TAKE_DOWN = LayoutMove


@inlined
def is_due(journal: Journal) -> bool:
    """Return whether the engine must hand on the longer logs before its next event."""
    if journal.draws and journal.draws.rows() > 8 * ROWS_AT_ONCE:
        return True
    return journal.room <= 0


@portable
def write_event(floor: Floor, log: RowLog) -> None:
    """Put the time on the journal's `row`, and write it to this log."""
    if not floor.is_warming_up:
        row = floor.journal.row
        row.replication, row.time_ms = floor.replication, floor.now
        floor.journal.room -= 1
        log.write(row)


@inlined
def note_wager(floor: Floor, player: Player, bet_number: int, spot: Spot) -> None:
    journal = floor.journal
    if journal.wagers and not floor.is_warming_up:
        row, table = journal.row, player.sitting.table
        row.replication, row.time_ms = floor.replication, floor.now
        row.table, row.table_round = table.number, table.rounds
        row.group, row.player, row.round = player.group.number, player.number, player.account.rounds
        row.bet, row.outcome = bet_number, spot.outcome
        row.initial_cents, row.stake_cents = spot.stake, spot.stake + spot.added
        row.payout_cents, row.balance_cents = spot.payout, player.balance
        row.house_cents = floor.ledger.win
        journal.wagers.write(row)


@inlined
def note_round(floor: Floor, table: Table) -> None:
    """Log a round where bets can last, since it may leave no wager to show its outcome."""
    if floor.journal.rounds:
        row = floor.journal.row
        row.table, row.table_round = table.number, table.rounds
        row.began_ms, row.outcome = table.began_ms, table.rules.outcome
        write_event(floor, floor.journal.rounds)


@inlined
def note_move(floor: Floor, player: Player, move: LayoutMove, bet: GameBet, cents: int) -> None:
    if floor.journal.layouts and player.sitting.table.pit.bets_last:
        row, table = floor.journal.row, player.sitting.table
        row.table, row.table_round, row.player = table.number, table.rounds + 1, player.number
        row.move, row.bet, row.stake_cents = move.value, bet.number, cents
        write_event(floor, floor.journal.layouts)


@portable
def note(floor: Floor, player: Player, event: Happening, cents: int) -> None:
    if floor.journal.events:
        row = floor.journal.row
        row.player, row.event, row.amount_cents = player.number, event.value, cents
        row.table = NO_TABLE if event == QUEUE else player.visit.table
        write_event(floor, floor.journal.events)


@portable
def note_house(floor: Floor, event: Happening, table: int, cents: int) -> None:
    if floor.journal.events:
        row = floor.journal.row
        row.player, row.table, row.event, row.amount_cents = NO_PLAYER, table, event.value, cents
        write_event(floor, floor.journal.events)


@portable
def note_search(floor: Floor, player: Player, pit: PitState, is_in_vain: bool) -> None:
    # A guest who was held over from the warm-up, and sits down again at once, has not searched.
    only_sits_on = player.visit.arrived_ms < 0 and floor.now == 0 and not is_in_vain
    if floor.journal.searches and not only_sits_on:
        row = floor.journal.row
        row.began_ms, row.pit, row.is_in_vain = player.route.search_began_ms, pit.number, is_in_vain
        write_event(floor, floor.journal.searches)


@portable
def begin_sitting_row(floor: Floor, player: Player) -> None:
    """Note how things stand as a player takes a seat, before their visit's row has the table."""
    if floor.journal.sittings:
        row, account, route = player.sitting_row, player.account, player.route
        row.replication, row.began_ms = floor.replication, floor.now
        row.player, row.group = player.number, player.group.number
        row.table, row.from_table = player.sitting.table.number, player.visit.table
        sits_on = player.visit.arrived_ms < 0 and floor.now == 0 and route.search_began_ms == 0
        row.is_carried = route.is_displaced and sits_on
        row.is_displaced = route.is_displaced and not sits_on
        row.rounds, row.first_bets_cents = account.rounds, account.handle - account.added
        row.drop_cents, row.win_cents = _yet_to_drop(player), player.balance


@portable
def note_sitting(floor: Floor, player: Player) -> None:
    if floor.journal.sittings and not floor.is_warming_up:
        row, account = player.sitting_row, player.account
        row.ended_ms = min(floor.now, player.sitting.book.closes_ms)
        row.reason = player.visit.reason
        row.rounds = account.rounds - row.rounds
        row.first_bets_cents = account.handle - account.added - row.first_bets_cents
        row.drop_cents -= _yet_to_drop(player)
        row.win_cents -= player.balance
        floor.journal.room -= 1
        floor.journal.sittings.write(row)


@inlined
def _yet_to_drop(player: Player) -> int:
    """Return the player's cash, with the chips that no wager has yet brought to a table."""
    return player.wallet + player.account.new_chips


@portable
def theo_of(account: Account) -> float:
    return account.handle * account.edge + account.more_theo + account.breakage / CENT_PARTS


@portable
def note_visit(floor: Floor, player: Player) -> None:
    journal, row, account = floor.journal, player.visit, player.account
    row.replication, row.player, row.group = floor.replication, player.number, player.group.number
    row.left_ms, row.end_cents, row.batch = floor.now, player.balance, journal.batches
    row.rounds, row.wagers, row.handle_cents = account.rounds, account.wagers, account.handle
    row.theo_cents = theo_of(account)
    row.expected_cents = row.theo_cents + account.correction
    journal.room -= 1
    journal.players.write(row)
    if floor.totals.departures % journal.batch_size == 0:
        journal.batches += 1


@portable
def note_run(floor: Floor) -> None:
    journal, row = floor.journal, floor.totals
    row.replication = floor.replication
    row.lowest_cents, row.house_broke = floor.ledger.lowest, floor.ledger.is_broke
    journal.room -= 1
    journal.runs.write(row)
    journal.batches += 1

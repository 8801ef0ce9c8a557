"""The rows that a floor writes. Each has the order of `store.tables.recorded_columns`.

A warm-up writes none.
"""

from enum import IntEnum

from casino.core.money import CENT_PARTS
from casino.core.records import inlined, portable
from casino.floor.jackpots import Jackpot
from casino.floor.layouts import GameBet
from casino.floor.state import NO_PLAYER, NO_TABLE, Floor, Journal, PitState, Player, Table
from casino.games.rounds import Spot

ROWS_AT_ONCE = 32_768


class Happening(IntEnum):
    """The column `event`."""

    ARRIVE, QUEUE, SIT, BUY_IN, STAND, CASH_OUT, LEAVE = range(7)
    HOUSE_BROKE, OPEN, CLOSE, MIN_BET, MAX_BET = range(7, 12)


ARRIVE, QUEUE, SIT, BUY_IN, STAND, CASH_OUT, LEAVE = list(Happening)[:7]
HOUSE_BROKE, OPEN, CLOSE, MIN_BET, MAX_BET = list(Happening)[7:]


class Move(IntEnum):
    """The column `move`."""

    PUT_DOWN, TAKE_DOWN = range(2)


PUT_DOWN, TAKE_DOWN = Move


@inlined
def is_due(journal: Journal) -> bool:
    """Whether the engine must hand on the longer logs before its next event."""
    if journal.draws and journal.draws.rows() > 8 * ROWS_AT_ONCE:
        return True
    return journal.room <= 0


@inlined
def note_wager(floor: Floor, player: Player, bet: GameBet, spot: Spot) -> None:
    floor.journal.room -= 1
    wagers = floor.journal.wagers
    if wagers and not floor.is_warming_up:
        table = player.table
        wagers.write((
            floor.replication, floor.now, table.number, table.rounds, player.group.number,
            player.number, player.rounds, bet.number, spot.outcome, spot.stake + spot.added,
            spot.payout, player.balance, floor.ledger.win, spot.stake,
        ))  # fmt: skip


@portable
def note_jackpot(floor: Floor, player: Player, jackpot: Jackpot, spot: Spot, prize: int) -> None:
    floor.journal.room -= 1
    wagers = floor.journal.wagers
    if wagers and not floor.is_warming_up:
        table = player.table
        wagers.write((
            floor.replication, floor.now, table.number, table.rounds, player.group.number,
            player.number, player.rounds, jackpot.bet_number, spot.outcome, 0, prize,
            player.balance, floor.ledger.win, 0,
        ))  # fmt: skip


@inlined
def note_round(floor: Floor, table: Table) -> None:
    """Where bets can last, a round may resolve none, and so leave no wager to show its outcome."""
    rounds = floor.journal.rounds
    if rounds and not floor.is_warming_up:
        floor.journal.room -= 1
        rounds.write((
            floor.replication, floor.now, table.began_ms, table.number, table.rounds,
            table.rules.outcome,
        ))  # fmt: skip


@inlined
def note_move(floor: Floor, player: Player, move: Move, bet: GameBet, cents: int) -> None:
    layouts, table = floor.journal.layouts, player.table
    if layouts and table.pit.bets_last and not floor.is_warming_up:
        floor.journal.room -= 1
        layouts.write((
            floor.replication, floor.now, table.number, table.rounds + 1, player.number, move,
            bet.number, cents,
        ))  # fmt: skip


@portable
def note(floor: Floor, player: Player, event: Happening, cents: int) -> None:
    events = floor.journal.events
    if events and not floor.is_warming_up:
        floor.journal.room -= 1
        table = NO_TABLE if event == QUEUE else player.table_number
        events.write((floor.replication, floor.now, player.number, table, event, cents))


@portable
def note_house(floor: Floor, event: Happening, table: int, cents: int) -> None:
    events = floor.journal.events
    if events and not floor.is_warming_up:
        floor.journal.room -= 1
        events.write((floor.replication, floor.now, NO_PLAYER, table, event, cents))


@portable
def note_search(floor: Floor, player: Player, pit: PitState, is_in_vain: bool) -> None:
    searches = floor.journal.searches
    only_sits_on = player.arrived_ms < 0 and floor.now == 0 and not is_in_vain  # after the warm-up
    if searches and not floor.is_warming_up and not only_sits_on:
        floor.journal.room -= 1
        searches.write((floor.replication, player.search_began_ms, pit.number, is_in_vain))


@portable
def theo_of(player: Player) -> float:
    return player.handle * player.edge + player.more_theo + player.breakage / CENT_PARTS


@portable
def note_visit(floor: Floor, player: Player) -> None:
    """Visits end out of order. They are sorted in batches, so a row ends with that of its own."""
    journal = floor.journal
    journal.room -= 1
    journal.players.write((
        floor.replication, player.number, player.group.number, player.table_number,
        player.arrived_ms, player.waited_ms, player.cashier_ms, floor.now, player.start,
        player.balance, player.rounds, player.handle, player.reason, player.found_closed,
        player.sittings, player.wagers, theo_of(player), player.comps, player.rebate,
        theo_of(player) + player.correction, player.expected_rebate, journal.batches,
    ))  # fmt: skip
    if floor.totals.visits % journal.batch_size == 0:
        journal.batches += 1


@portable
def note_run(floor: Floor) -> None:
    journal, totals = floor.journal, floor.totals
    journal.room -= 1
    journal.batches += 1
    profit = totals.win - totals.meters - totals.cost - totals.tax
    journal.runs.write((
        floor.replication, totals.wagers, totals.handle, totals.drop, totals.win, totals.theo,
        floor.ledger.lowest, totals.cost, totals.tax, profit,
        totals.visits - totals.held_over, totals.turned_away, totals.priced_out, totals.ended_ms,
        floor.ledger.is_broke, totals.found_closed, totals.jackpots, totals.comps, totals.rebates,
        totals.expected, totals.expected_rebates, totals.meters,
    ))  # fmt: skip

"""Plays replications in windows of time, each table and player in turn within a window.

Everyone sits down when their table opens and its pace never changes, so round k of a pit ends at a
known time. That is enough to rebuild the floor's hours and the house's worst moment.
"""

from casino.core.compiled.kernels import Kernel
from casino.core.pickers import pick
from casino.core.records import portable
from casino.engines.windows.state import WINDOW_ROUNDS, PitWindow, Windows, round_ends_ms
from casino.engines.windows.wagers import has_money_to_play, play_rounds
from casino.engines.windows.worst import follow_house
from casino.floor import day, journal, visits
from casino.floor.planning import objection
from casino.floor.state import Player, Table
from casino.floor.stopping import PLAYING
from casino.reading.values import HOUR_MS

# Work counts against the journal's room, so that a call ends soon even if it writes no row.
WAGERS_A_ROW = 256


@Kernel
def play_windows(floor: Windows) -> None:
    """Play until the replications end or the logs are due."""
    floor.journal.room = journal.ROWS_AT_ONCE
    while floor.replication < floor.end and not journal.is_due(floor.journal):
        if not floor.is_under_way:
            _open_floor(floor)
        _play_window(floor)
        floor.now = floor.window_ends_ms
        if floor.now % HOUR_MS == 0 and not day.close_hour(floor):
            _close_floor(floor)


@portable
def _open_floor(floor: Windows) -> None:
    day.open_floor(floor, floor.period)
    floor.is_under_way, floor.window_ends_ms = True, 0
    for window in floor.windows:
        window.played = 0
        day.open_pit(floor, window.pit, window.pit.shifts[0])
    for group in floor.groups:
        preference = group.preferences[0]
        window = floor.windows[preference.pit.number]
        for _ in range(group.count):
            player = floor.players[floor.totals.arrivals]
            floor.now = floor.left_ms[floor.totals.arrivals] = 0
            visits.arrive(floor, group, player)
            player.visit.reason = objection(player, preference)
            if player.visit.reason == PLAYING:
                floor.now = window.opens_ms
                visits.sit(floor, player, preference)
                window.seated += 1


@portable
def _play_window(floor: Windows) -> None:
    """Play to the end of the hour, or less if a table would play too many rounds."""
    ends_ms, win_before = (floor.window_ends_ms // HOUR_MS + 1) * HOUR_MS, floor.ledger.win
    for window in floor.windows:
        if window.seated:
            ends_ms = min(ends_ms, round_ends_ms(window, WINDOW_ROUNDS))
    floor.window_ends_ms = ends_ms
    for window in floor.windows:
        due = max(0, ends_ms - window.opens_ms) // window.pace_ms - window.played
        for table in window.pit.tables:
            if table.seated:
                _play_table(floor, window, table, due)
    follow_house(floor, win_before)
    floor.journal.room -= 1


@portable
def _play_table(floor: Windows, window: PitWindow, table: Table, due: int) -> None:
    picker = table.rules.picker
    if window.pit.shares_draws and picker:
        for at in range(due):
            floor.results[at] = pick(picker, table.stream.word())
    player, longest, wagers = table.first_seated, 0, 0
    while player:
        rounds_left = _last_round(window, player) - player.account.rounds
        played = play_rounds(floor, window, player, min(due, rounds_left))
        longest, wagers = max(longest, played), wagers + played
        if played == rounds_left or not has_money_to_play(player):
            floor.now = floor.left_ms[player.number] = round_ends_ms(window, played)
            visits.stand(floor, player)
            window.seated -= 1
        player = player.sitting.next
    table.books[0].rounds += longest
    window.length = max(window.length, longest)
    floor.wagers += wagers
    floor.journal.room -= 1 + wagers // WAGERS_A_ROW


@portable
def _last_round(window: PitWindow, player: Player) -> int:
    """Return the last round that both the player's deadline and their number of rounds allow."""
    in_time = (player.sitting.deadline_ms - window.opens_ms + window.pace_ms - 1) // window.pace_ms
    return min(player.plan.rounds, in_time)


@portable
def _close_floor(floor: Windows) -> None:
    for player in floor.players:
        floor.now = floor.left_ms[player.number]
        visits.leave(floor, player)
    journal.note_run(floor)
    floor.replication += 1
    floor.is_under_way = False

"""Plays replications in windows of time, each table and player in turn within a window.

Everyone sits down when their table opens and its pace never changes, so round k of a pit ends at a
known time. That is enough to rebuild the floor's hours and the house's worst moment.
"""

from typing import Any

from casino.core import visits
from casino.core.compiled_streams import next_word, start
from casino.core.compiling import Kernel
from casino.core.money import MAX_TURNOVER_CENTS
from casino.core.portable import Ints, portable
from casino.core.random_values import draw
from casino.core.strategies import FRACTION
from casino.engines import books
from casino.engines.fast.layout import NONE, OUTPUT_ROWS, WINDOW_ROUNDS, Floor, Output
from casino.engines.fast.wagers import play_rounds, plays_on
from casino.engines.fast.worst import follow_house, round_ends
from casino.games.dealing import deal
from casino.reading.values import HOUR_MS

WORK_A_CALL = 5_000_000  # in wagers: Ctrl-C waits for a running kernel


@Kernel
def advance(days: Any, floor: Floor, opening_books: Ints, edges: Ints, out: Output) -> None:
    """Play until the replications end, an output fills, the money overflows, or time is up."""
    day, work = days[0], 0
    while day.replication < day.end and work < WORK_A_CALL:
        if max(day.hours, max(day.players, day.runs)) >= OUTPUT_ROWS:
            return
        if not day.under_way:
            _open_floor(day, floor, opening_books)
            out.runs_theo[day.runs] = 0.0
        # The window ends with the hour, or sooner if a table would play too many rounds.
        day.now = (day.now // HOUR_MS + 1) * HOUR_MS
        for pit in floor.pits:
            if pit.seated:
                day.now = min(day.now, round_ends(pit, WINDOW_ROUNDS))
        for pit in floor.pits:
            work += 10 + (_play_pit(day, pit, floor) if pit.seated else 0)
        if day.turnover > MAX_TURNOVER_CENTS:
            return
        follow_house(day, floor.pits)
        if day.now % HOUR_MS == 0 and _close_hour(day, floor.books, edges, out):
            _close_floor(day, floor.players, out.players, out.runs)


@portable
def _open_floor(day: Any, floor: Floor, opening_books: Ints) -> None:
    day.under_way = 1
    day.now = day.win = day.worst = day.turnover = 0
    for total in range(books.TOTALS):
        day.totals[total] = 0
    for pit in floor.pits:
        pit.played = 0
        for index in range(pit.tables):
            number = pit.first_table + index
            floor.tables[number].first_player = NONE
            for entry in range(opening_books.shape[1]):
                floor.books[number, entry] = opening_books[number, entry]
            if pit.shared:
                start(floor.tables[number].stream, pit.key, day.replication, index)
    number = 0
    for group_number in range(len(floor.groups)):
        group = floor.groups[group_number]
        pit = floor.pits[group.pit]
        for index in range(group.count):
            player = floor.players[number]
            player.group = group_number
            if _admit(day, pit, group, player, index, floor.numbers):
                # Taking the emptiest table each time deals the players out in turn.
                player.table = pit.first_table + pit.seated % pit.tables
                pit.seated += 1
                table = floor.tables[player.table]
                player.next_player, table.first_player = table.first_player, number
                books.sit(floor.books[player.table], pit.opens)
            number += 1


@portable
def _admit(day: Any, pit: Any, group: Any, player: Any, index: int, numbers: Ints) -> bool:
    """Draw the player, and say whether they sit down."""
    start(player.draws, group.visit_key, day.replication, index)
    drawn = day.work
    for trait in range(len(group.traits_at)):
        drawn[trait] = draw(numbers[group.traits_at[trait] :], next_word(player.draws))
    base, stop_loss, stay = drawn[1], drawn[3], drawn[4]
    player.start = player.balance = player.wallet = drawn[0]
    player.goal, player.buy_in, player.table = drawn[2], drawn[5], NONE
    player.rounds = player.handle = player.level = player.sat = player.left = 0
    player.reason = visits.door_reason(
        group.strategy,
        base,
        player.start,
        player.goal,
        stop_loss,
        group.max_rounds,
        stay,
        pit.min_bet,
    )
    if player.reason != visits.PLAYING:
        return False
    player.least, player.most = visits.least_stake(group.strategy, base, pit.min_bet), pit.max_bet
    player.unit = visits.stake_unit(base, player.least)
    player.lowest = visits.lowest_balance(player.start, player.least, stop_loss)
    player.sat, player.leaves = pit.opens, pit.opens + stay
    time_ms = min(player.leaves, pit.closes) - pit.opens
    player.last_round = min(group.max_rounds, (time_ms + pit.pace - 1) // pit.pace)
    if group.bets > 1:
        start(player.bets, group.bets_key, day.replication, index)
    if group.strategy == FRACTION:
        start(player.shares, group.shares_key, day.replication, index)
    if not pit.shared:
        start(player.draws, group.draws_key, day.replication, index)
    return True


@portable
def _play_pit(day: Any, pit: Any, floor: Floor) -> int:
    """Play the pit's rounds that end in the window, and give the number of wagers."""
    due, wagers = max(0, day.now - pit.opens) // pit.pace - pit.played, 0
    for number in range(pit.first_table, pit.first_table + pit.tables):
        table, book = floor.tables[number], floor.books[number]
        following, table.first_player, rounds = table.first_player, NONE, 0
        if pit.shared and following != NONE:
            deal(floor.numbers[pit.program_at :], table.stream, day.results[0:], due, day.work)
        while following != NONE:
            current, player = following, floor.players[following]
            following, group = player.next_player, floor.groups[player.group]
            played = play_rounds(day, pit, group, player, floor.bets, floor.numbers, book, due)
            wagers, rounds = wagers + played, max(rounds, played)
            if plays_on(player):
                player.next_player, table.first_player = table.first_player, current
                continue
            pit.seated -= 1
            player.left = round_ends(pit, played)
            books.stand(book, player.left)
            player.reason = visits.leaving_reason(
                player.balance, player.least, player.lowest, player.goal,
                group.max_rounds - player.rounds, player.leaves - player.left,
            )  # fmt: skip
        book[books.ROUNDS] += rounds
        pit.due = max(pit.due, rounds)
    return wagers


@portable
def _close_hour(day: Any, all_books: Ints, edges: Ints, out: Output) -> bool:
    """Write the hour's rows, and say whether every table has closed."""
    closed = 0
    for table in range(len(all_books)):
        book = all_books[table]
        if books.hour_is_over(book, day.now):
            row = out.hours[:, day.hours]
            row[0] = day.replication
            theo = books.write_hour(
                book, day.now, edges, day.tax_parts, day.tax_whole, row, day.totals
            )
            out.hours_theo[day.hours] = theo
            out.runs_theo[day.runs] += theo
            day.hours += 1
        closed += book[books.CLOSED]
    return closed == len(all_books)


@portable
def _close_floor(day: Any, players: Any, player_rows: Ints, run_rows: Ints) -> None:
    """Write the rows of `players` and `runs`, in the order of `rows.COLUMNS`."""
    ended_ms = priced_out = 0
    for number in range(len(players)):
        player = players[number]
        visit = (
            day.replication, number, player.group, player.table, 0, player.sat, 0, player.left,
            player.start, player.balance, player.rounds, player.handle, player.reason,
        )  # fmt: skip
        for column, value in enumerate(visit):
            player_rows[column, day.players + number] = value
        ended_ms = max(ended_ms, player.left)
        priced_out += player.reason == visits.PRICED_OUT
    run = (day.replication, day.worst, len(players), 0, priced_out, ended_ms, 0)
    for column in range(len(run) + books.TOTALS):
        run_rows[column, day.runs] = (
            run[column] if column < len(run) else day.totals[column - len(run)]
        )
    day.players += len(players)
    day.runs += 1
    day.replication += 1
    day.under_way = 0

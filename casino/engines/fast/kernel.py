"""Plays replications in windows of time, each table and player in turn within a window.

Everyone sits down when their table opens and its pace never changes, so round k of a pit ends at a
known time. That is enough to rebuild the floor's hours and the house's worst moment.
"""

from casino.core import visits
from casino.core.compiled_streams import next_word, start
from casino.core.compiling import Kernel
from casino.core.money import MAX_TURNOVER_CENTS, UNLIMITED
from casino.core.portable import Ints, portable
from casino.core.random_values import draw
from casino.core.strategies import FRACTION
from casino.engines import books
from casino.engines.fast import layout as at
from casino.engines.fast.layout import NOBODY, OUTPUT_ROWS, WINDOW_ROUNDS, Output, Plan, State
from casino.engines.fast.wagers import play_block
from casino.games.dealing import deal
from casino.reading.values import HOUR_MS

WORK_A_CALL = 5_000_000  # in wagers: Ctrl-C waits for a running kernel
OWN_DRAWS_AT_ONCE = 96  # more would be wasted on a player who is about to stop


@Kernel
def advance(plan: Plan, state: State, out: Output) -> None:
    """Go on until the replications end, an output is full, the money is too large, or time is up."""
    day, work = state.day, 0
    while day[at.REPLICATION] < day[at.END] and work < WORK_A_CALL:
        if max(day[at.HOUR_ROWS], day[at.PLAYER_ROWS], day[at.RUN_ROWS]) >= OUTPUT_ROWS:
            return
        if not day[at.UNDER_WAY]:
            _open_floor(plan, state)
        day[at.NOW] = _plan_window(plan, state)
        for pit in range(len(plan.pits)):
            work += 10 + _play_pit(plan, state, pit)
        if day[at.TURNOVER] > MAX_TURNOVER_CENTS:
            return
        _follow_house(plan, state)
        if day[at.NOW] % HOUR_MS == 0 and _close_hour(plan, state, out):
            _close_floor(state, out)


@portable
def _open_floor(plan: Plan, state: State) -> None:
    day = state.day
    day[at.UNDER_WAY], state.theo[0] = 1, 0.0
    day[at.NOW] = day[at.WIN] = day[at.WORST] = day[at.TURNOVER] = 0
    for total in range(books.TOTALS):
        day[at.TOTALS + total] = 0
    for number in range(len(plan.pits)):
        pit = plan.pits[number]
        state.pits[number, at.SEATED] = state.pits[number, at.PLAYED] = 0
        for index in range(pit[at.TABLES]):
            table = pit[at.FIRST_TABLE] + index
            state.tables[table, at.FIRST_PLAYER] = NOBODY
            for entry in range(plan.books.shape[1]):
                state.books[table, entry] = plan.books[table, entry]
            if pit[at.SHARED]:
                stream = state.tables[table][at.TABLE_STREAM :]
                start(stream, pit[at.TABLE_KEY :], day[at.REPLICATION], index)
    player = 0
    for group in range(len(plan.groups)):
        for index in range(plan.groups[group, at.COUNT]):
            _admit(plan, state, group, index, player)
            player += 1


@portable
def _admit(plan: Plan, state: State, group_number: int, index: int, number: int) -> None:
    group, player = plan.groups[group_number], state.players[number]
    pit, replication = plan.pits[group[at.PIT]], state.day[at.REPLICATION]
    stream, drawn = player[at.DRAWS_STREAM :], state.work
    start(stream, group[at.VISIT_KEY :], replication, index)
    for trait in range(at.SHARE):
        drawn[trait] = draw(plan.values[group_number, trait], next_word(stream))
    bankroll, base, goal, stop_loss, stay = drawn[0], drawn[1], drawn[2], drawn[3], drawn[4]
    strategy = group[at.STRATEGY]
    player[at.GROUP], player[at.TABLE], player[at.BUY_IN] = group_number, NOBODY, drawn[5]
    player[at.START] = player[at.BALANCE] = player[at.WALLET] = bankroll
    player[at.ROUNDS] = player[at.HANDLE] = player[at.LEVEL] = player[at.SAT] = player[at.LEFT] = 0
    player[at.REASON] = visits.door_reason(
        strategy, base, bankroll, goal, stop_loss, group[at.MAX_ROUNDS], stay, pit[at.MIN_BET]
    )
    if player[at.REASON] != visits.PLAYING:
        return
    least = visits.least_stake(strategy, base, pit[at.MIN_BET])
    player[at.LEAST], player[at.UNIT], player[at.GOAL] = least, visits.stake_unit(base, least), goal
    player[at.LOWEST] = visits.lowest_balance(bankroll, least, stop_loss)
    player[at.SAT], player[at.LEAVES] = pit[at.OPENS], pit[at.OPENS] + stay
    time_ms = min(player[at.LEAVES], pit[at.CLOSES]) - pit[at.OPENS]
    player[at.LAST_ROUND] = min(group[at.MAX_ROUNDS], (time_ms + pit[at.PACE] - 1) // pit[at.PACE])
    # Taking the emptiest table each time deals the players out in turn.
    table = pit[at.FIRST_TABLE] + state.pits[group[at.PIT], at.SEATED] % pit[at.TABLES]
    state.pits[group[at.PIT], at.SEATED] += 1
    player[at.TABLE], player[at.NEXT_PLAYER] = table, state.tables[table, at.FIRST_PLAYER]
    state.tables[table, at.FIRST_PLAYER] = number
    books.sit(state.books[table], pit[at.OPENS])
    if group[at.BETS] > 1:
        start(player[at.BETS_STREAM :], group[at.BETS_KEY :], replication, index)
    if strategy == FRACTION:
        start(player[at.SHARES_STREAM :], group[at.SHARES_KEY :], replication, index)
    if not pit[at.SHARED]:
        start(stream, group[at.DRAWS_KEY :], replication, index)


@portable
def _round_ends(plan: Plan, state: State, pit: int, more_rounds: int) -> int:
    rounds = state.pits[pit, at.PLAYED] + more_rounds
    return plan.pits[pit, at.OPENS] + rounds * plan.pits[pit, at.PACE]


@portable
def _plan_window(plan: Plan, state: State) -> int:
    """The window's end: that of the hour, or sooner if a table would play too many rounds."""
    end = (state.day[at.NOW] // HOUR_MS + 1) * HOUR_MS
    for pit in range(len(plan.pits)):
        if state.pits[pit, at.SEATED]:
            end = min(end, _round_ends(plan, state, pit, WINDOW_ROUNDS))
    return end


@portable
def _play_pit(plan: Plan, state: State, number: int) -> int:
    pit, progress, swings = plan.pits[number], state.pits[number], state.swings[number]
    progress[at.DUE] = progress[at.MERGED] = wagers = 0
    if not progress[at.SEATED]:
        return 0
    due = max(0, state.day[at.NOW] - _round_ends(plan, state, number, 0)) // pit[at.PACE]
    for index in range(due):
        swings[index] = 0
    program = plan.numbers[pit[at.PROGRAM] :]
    for table_number in range(pit[at.FIRST_TABLE], pit[at.FIRST_TABLE] + pit[at.TABLES]):
        table, book = state.tables[table_number], state.books[table_number]
        following, table[at.FIRST_PLAYER], rounds = table[at.FIRST_PLAYER], NOBODY, 0
        has_dealt = False
        while following != NOBODY:
            player_number, player = following, state.players[following]
            following, played = player[at.NEXT_PLAYER], 0
            stream = table[at.TABLE_STREAM :] if pit[at.SHARED] else player[at.DRAWS_STREAM :]
            while played < due and _plays_on(player):
                count = min(due - played, player[at.LAST_ROUND] - player[at.ROUNDS])
                count = count if pit[at.SHARED] else min(count, OWN_DRAWS_AT_ONCE)
                if not has_dealt:
                    deal(
                        program, stream, state.results, due if pit[at.SHARED] else count, state.work
                    )
                    has_dealt = pit[at.SHARED] == 1
                played += play_block(plan, state, player, swings[played:], count)
                if state.day[at.TURNOVER] > MAX_TURNOVER_CENTS:
                    return wagers
            wagers, rounds = wagers + played, max(rounds, played)
            if _plays_on(player):
                player[at.NEXT_PLAYER], table[at.FIRST_PLAYER] = (
                    table[at.FIRST_PLAYER],
                    player_number,
                )
            else:
                progress[at.SEATED] -= 1
                _leave(plan, player, book, _round_ends(plan, state, number, played))
        book[books.ROUNDS] += rounds
        progress[at.DUE] = max(progress[at.DUE], rounds)
    return wagers


@portable
def _plays_on(player: Ints) -> bool:
    in_range = player[at.LOWEST] <= player[at.BALANCE] < player[at.GOAL]
    return in_range and player[at.ROUNDS] < player[at.LAST_ROUND]


@portable
def _leave(plan: Plan, player: Ints, book: Ints, now: int) -> None:
    books.stand(book, now)
    player[at.LEFT] = now
    player[at.REASON] = visits.leaving_reason(
        player[at.BALANCE], player[at.LEAST], player[at.LOWEST], player[at.GOAL],
        plan.groups[player[at.GROUP], at.MAX_ROUNDS] - player[at.ROUNDS], player[at.LEAVES] - now,
    )  # fmt: skip


@portable
def _follow_house(plan: Plan, state: State) -> None:
    """Move the house's win through the window, and note its worst moment."""
    day = state.day
    win = bound = day[at.WIN]
    busy_pits = 0
    for pit in range(len(plan.pits)):
        swings, running, worst = state.swings[pit], 0, 0
        for index in range(state.pits[pit, at.DUE]):
            running += swings[index]
            worst = min(worst, running)
        day[at.WIN] += running
        bound += worst
        busy_pits += state.pits[pit, at.DUE] > 0
    # `bound` is as if every pit's worst moment came at once. Mostly that is no record anyway.
    if bound < day[at.WORST]:
        day[at.WORST] = bound if busy_pits == 1 else _worst_in_time_order(plan, state, win)
    for pit in range(len(plan.pits)):
        state.pits[pit, at.PLAYED] += state.pits[pit, at.DUE]


@portable
def _worst_in_time_order(plan: Plan, state: State, win: int) -> int:
    worst = state.day[at.WORST]
    while True:
        # The pit whose round ends next goes on alone, until another pit's round ends.
        first, first_ms, second_ms = NOBODY, UNLIMITED, UNLIMITED
        for pit in range(len(plan.pits)):
            if state.pits[pit, at.MERGED] < state.pits[pit, at.DUE]:
                ends_ms = _round_ends(plan, state, pit, state.pits[pit, at.MERGED] + 1)
                second_ms = min(second_ms, max(first_ms, ends_ms))
                if ends_ms < first_ms:
                    first, first_ms = pit, ends_ms
        if first == NOBODY:
            return worst
        index, due = state.pits[first, at.MERGED], state.pits[first, at.DUE]
        while index < due and first_ms <= second_ms:
            win += state.swings[first, index]
            if first_ms < second_ms:  # otherwise the instant is not over
                worst = min(worst, win)
            index, first_ms = index + 1, first_ms + plan.pits[first, at.PACE]
        state.pits[first, at.MERGED] = index


@portable
def _close_hour(plan: Plan, state: State, out: Output) -> bool:
    """Write the hour's rows, and say whether every table has closed."""
    day, all_closed = state.day, True
    for table in range(len(state.books)):
        book = state.books[table]
        if books.hour_is_over(book, day[at.NOW]):
            row = out.hours[:, day[at.HOUR_ROWS]]
            row[0] = day[at.REPLICATION]
            theo = books.write_hour(
                book, day[at.NOW], plan.edges, day[at.TAX_PARTS], day[at.TAX_WHOLE], row,
                day[at.TOTALS :],
            )  # fmt: skip
            out.hours_theo[day[at.HOUR_ROWS]] = theo
            state.theo[0] += theo
            day[at.HOUR_ROWS] += 1
        all_closed = all_closed and book[books.CLOSED] == 1
    return all_closed


@portable
def _close_floor(state: State, out: Output) -> None:
    """Write the rows of `players` and `runs`, in the order of `rows.COLUMNS`."""
    day, ended_ms, priced_out = state.day, 0, 0
    for number in range(len(state.players)):
        player, row = state.players[number], out.players[:, day[at.PLAYER_ROWS] + number]
        row[0], row[1], row[2], row[3] = (
            day[at.REPLICATION],
            number,
            player[at.GROUP],
            player[at.TABLE],
        )
        row[4], row[5], row[6], row[7] = 0, player[at.SAT], 0, player[at.LEFT]
        row[8], row[9], row[10] = player[at.START], player[at.BALANCE], player[at.ROUNDS]
        row[11], row[12] = player[at.HANDLE], player[at.REASON]
        ended_ms = max(ended_ms, player[at.LEFT])
        priced_out += player[at.REASON] == visits.PRICED_OUT
    row = out.runs[:, day[at.RUN_ROWS]]
    row[0], row[1], row[2], row[3] = day[at.REPLICATION], day[at.WORST], len(state.players), 0
    row[4], row[5], row[6] = priced_out, ended_ms, 0
    for total in range(books.TOTALS):
        row[7 + total] = day[at.TOTALS + total]
    out.runs_theo[day[at.RUN_ROWS]] = state.theo[0]
    day[at.PLAYER_ROWS] += len(state.players)
    day[at.RUN_ROWS] += 1
    day[at.REPLICATION] += 1
    day[at.UNDER_WAY] = 0

"""The kernel's inner loops: one player's wagers over the rounds of a window."""

from typing import Any

import numpy as np

from casino.core.compiled_streams import fill_choices, fill_picks, load, pick, save, step
from casino.core.money import MAX_TURNOVER_CENTS, breakage_of, scale
from casino.core.portable import Ints, portable, routine
from casino.core.random_values import draw
from casino.core.strategies import FRACTION, next_level, next_stake
from casino.core.visits import chips_to_buy
from casino.engines import books
from casino.engines.fast.layout import MODEST_CENTS, NONE, WINDOW_ROUNDS
from casino.games.dealing import deal, is_sampled

SAFE_TURNOVER = MAX_TURNOVER_CENTS - WINDOW_ROUNDS * MODEST_CENTS
OWN_DRAWS_AT_ONCE = 64  # more would be wasted on a player who is about to stop


@portable
def plays_on(player: Any) -> bool:
    return player.lowest <= player.balance < player.goal and player.rounds < player.last_round


@portable
def play_rounds(
    day: Any, pit: Any, group: Any, player: Any, bets: Any, numbers: Ints, book: Ints, due: int
) -> int:
    """Play up to `due` rounds, and say how many. A shared table has dealt them already."""
    due, program = min(due, player.last_round - player.rounds), numbers[pit.program_at :]
    if group.choice_bits:
        fill_choices(group.choice_bits, player.bets, day.picks, due)
    elif group.bets > 1:
        fill_picks(numbers[group.picker_at :], player.bets, day.picks, due)
    is_flat, played, dealt = group.flat_wins_at != NONE, 0, due if pit.shared else 0
    stake = numbers[group.flat_wins_at]
    while played < due and plays_on(player) and day.turnover <= MAX_TURNOVER_CENTS:
        before = player.balance
        is_steady = is_flat and before - player.wallet >= stake and day.turnover <= SAFE_TURNOVER
        draws_itself = is_steady and not pit.shared and is_sampled(program)
        end, reached, handle = played + 1 if is_flat and not is_steady else due, played, 0
        if not draws_itself:
            if dealt <= played:
                dealt = min(end, played + OWN_DRAWS_AT_ONCE)
                deal(program, player.draws, day.results[played:], dealt - played, day.work)
            end = min(end, dealt)
        if is_steady:
            wins = numbers[group.flat_wins_at : group.flat_wins_end]
            reached = _play_flat(
                day, pit, player, wins, group.bets, program[1:], draws_itself, played, end
            )
            handle = (reached - played) * stake
            _book(book, bets[group.first_bet], numbers, stake, reached - played)
            day.turnover += 2 * handle + player.balance - before
        if reached == played:
            # A flat player comes here for one wager: chips ran short, or the win is off the table.
            end = played + 1 if is_flat else end
            reached, handle = _play_any(day, pit, group, player, bets, numbers, book, played, end)
        book[books.PAID] += handle + player.balance - before
        player.rounds += reached - played
        player.handle += handle
        played = reached
    book[books.WAGERS] += played
    return played


@portable
def _book(book: Ints, bet: Any, numbers: Ints, stake: int, wagers: int) -> None:
    book[np.uint64(bet.slot)] += wagers * stake
    if bet.denominator > 1:
        breakage = numbers[bet.breakage_at : bet.breakage_end]
        book[books.BREAKAGE] += wagers * breakage_of(stake, bet.denominator, breakage)


@routine
def _play_flat(
    day: Any, pit: Any, player: Any, wins: Ints, bets: int, guided: Ints, draws_itself: bool,
    first: int, end: int,
) -> int:  # fmt: skip
    """While the stake cannot change, a wager is a look-up in the table of `layout._flat_wins`."""
    # One loop three times over: given constants, the compiler drops what each does not need.
    if not draws_itself:
        return _look_up(day, pit, player, wins, bets, guided, False, first, end)
    if bets == 1:
        return _look_up(day, pit, player, wins, 1, guided, True, first, end)
    return _look_up(day, pit, player, wins, max(bets, 2), guided, True, first, end)


@portable
def _look_up(
    day: Any, pit: Any, player: Any, wins: Ints, bets: int, guided: Ints, draws_itself: bool,
    first: int, end: int,
) -> int:  # fmt: skip
    lowest = max(player.lowest, player.wallet + wins[0])
    above, span = player.balance - lowest, np.uint64(player.goal - lowest)
    results, picks, swings, state = day.results, day.picks, pit.swings, load(player.draws)
    bits = guided[0]
    # Unsigned indices spare the test for a negative one, and make one test of the two bounds.
    index: Any = np.uint64(first)
    while index < np.uint64(end) and np.uint64(above) < span:
        if draws_itself:
            word, state = step(state)
            cell = pick(guided, bits, word)
        else:
            cell = results[index]
            if 1 + cell * bets >= len(wins):
                break
        if bets > 1:
            cell = cell * bets + picks[index]
        win = wins[np.uint64(1 + cell)]
        above -= win
        swings[index] += win
        index += np.uint64(1)
    save(player.draws, state)
    player.balance = above + lowest
    return int(np.int64(index))


@routine
def _play_any(
    day: Any, pit: Any, group: Any, player: Any, bets: Any, numbers: Ints, book: Ints, first: int,
    end: int,
) -> tuple[int, int]:  # fmt: skip
    """Gives the position reached and the handle."""
    strategy, balance, level = group.strategy, player.balance, player.level
    share, shares = numbers[group.share_at :], load(player.shares)
    room, handle, position = MAX_TURNOVER_CENTS - day.turnover, 0, first
    while position < end and player.lowest <= balance < player.goal:
        index = np.uint64(position)
        bet = bets[np.uint64(group.first_bet + (day.picks[index] if group.bets > 1 else 0))]
        part = 0
        if strategy == FRACTION:
            word, shares = step(shares)
            part = draw(share, word)
        stake = next_stake(
            strategy, player.unit, level, balance, player.least, player.most, part, group.whole,
            player.goal, bet.least_win, bet.denominator,
        )  # fmt: skip
        if stake > balance - player.wallet:
            chips = chips_to_buy(stake - (balance - player.wallet), player.buy_in, player.wallet)
            player.wallet -= chips
            book[books.DROP] += chips
            room -= chips
        returned = day.results[index]
        if bet.returns_at != NONE:
            returned = numbers[np.uint64(bet.returns_at + returned)]
        payout = scale(stake, returned, bet.denominator)
        if payout > room - stake:
            room = -1
            break
        room -= stake + payout
        level = next_level(strategy, level, stake, payout, balance, player.most)
        balance += payout - stake
        pit.swings[index] += stake - payout
        _book(book, bet, numbers, stake, 1)
        handle += stake
        position += 1
    day.turnover, player.balance, player.level = MAX_TURNOVER_CENTS - room, balance, level
    save(player.shares, shares)
    return position, handle

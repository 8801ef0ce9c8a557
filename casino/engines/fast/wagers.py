"""The kernel's inner loop: one player's wagers over a block of rounds."""

import numpy as np

from casino.core.compiled_streams import fill_picks, load, save, step
from casino.core.money import MAX_TURNOVER_CENTS, scale
from casino.core.portable import Ints, portable
from casino.core.random_values import draw
from casino.core.strategies import FLAT, FRACTION, next_level, next_stake
from casino.core.visits import chips_to_buy
from casino.engines import books
from casino.engines.fast import layout as at
from casino.engines.fast.layout import Plan, State


@portable
def play_block(plan: Plan, state: State, player: Ints, swings: Ints, count: int) -> int:
    """Play up to `count` of `state.results`, and give the number played."""
    group = plan.groups[player[at.GROUP]]
    if group[at.BETS] > 1:
        fill_picks(plan.numbers[group[at.PICKER] :], player[at.BETS_STREAM :], state.picks, count)
    # The same loop four times over: with constant arguments, the compiler drops what is not needed.
    strategy = group[at.STRATEGY]
    if strategy == FLAT and group[at.BETS] == 1:
        return _play(plan, state, player, swings, count, np.int64(FLAT), np.bool_(False))
    if strategy == FLAT:
        return _play(plan, state, player, swings, count, np.int64(FLAT), np.bool_(True))
    if strategy == FRACTION:
        return _play(plan, state, player, swings, count, np.int64(FRACTION), group[at.BETS] > 1)
    return _play(plan, state, player, swings, count, strategy, group[at.BETS] > 1)


@portable
def _play(
    plan: Plan, state: State, player: Ints, swings: Ints, count: int, strategy: Ints, picks: Ints
) -> int:
    group, book = plan.groups[player[at.GROUP]], state.books[player[at.TABLE]]
    bets, share = plan.bets[group[at.FIRST_BET] :], plan.values[player[at.GROUP], at.SHARE]
    unit, least, most = player[at.UNIT], player[at.LEAST], plan.pits[group[at.PIT], at.MAX_BET]
    lowest, goal, whole = player[at.LOWEST], player[at.GOAL], group[at.WHOLE]
    balance, wallet, level = player[at.BALANCE], player[at.WALLET], player[at.LEVEL]
    returns, denominator = bets[0, at.RETURNS], bets[0, at.DENOMINATOR]
    least_win, slot = bets[0, at.LEAST_WIN], bets[0, at.SLOT]
    shares, word = load(player[at.SHARES_STREAM :]), 0
    room = MAX_TURNOVER_CENTS - state.day[at.TURNOVER]
    played = handle = 0
    while played < count:
        index = np.uint64(played)  # unsigned indices spare the test for a negative one
        if picks:
            bet = bets[np.uint64(state.picks[index])]
            returns, denominator = bet[at.RETURNS], bet[at.DENOMINATOR]
            least_win, slot = bet[at.LEAST_WIN], bet[at.SLOT]
        part = 0
        if strategy == FRACTION:
            word, shares = step(shares)
            part = draw(share, word)
        stake = next_stake(
            strategy, unit, level, balance, least, most, part, whole, goal, least_win, denominator
        )
        if stake > balance - wallet:
            chips = chips_to_buy(stake - (balance - wallet), player[at.BUY_IN], wallet)
            wallet -= chips
            book[books.DROP] += chips
            room -= chips
        result = state.results[index]
        returned = result if returns < 0 else plan.numbers[np.uint64(returns + result)]
        payout = scale(stake, returned, denominator)
        room -= stake + payout
        if room < 0 or room > MAX_TURNOVER_CENTS:  # the second is the first, wrapped around
            state.day[at.TURNOVER] = MAX_TURNOVER_CENTS + 1
            return played
        level = next_level(strategy, level, stake, payout, balance, most)
        balance += payout - stake
        swings[index] += stake - payout
        handle += stake
        if picks:
            book[np.uint64(slot)] += stake
        played += 1
        if balance < lowest or balance >= goal:
            break
    if not picks:
        book[slot] += handle
    book[books.PAID] += handle + balance - player[at.BALANCE]
    book[books.WAGERS] += played
    state.day[at.TURNOVER] = MAX_TURNOVER_CENTS - room
    player[at.BALANCE], player[at.WALLET], player[at.LEVEL] = balance, wallet, level
    player[at.ROUNDS] += played
    player[at.HANDLE] += handle
    save(player[at.SHARES_STREAM :], shares)
    return played

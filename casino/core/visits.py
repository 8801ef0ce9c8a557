"""The rules of a visit: who can sit where, when chips are bought, and why the visit ends."""

from casino.core.portable import portable
from casino.core.strategies import BOLD, FLAT, FRACTION

REASONS = ("broke", "goal", "stop_loss", "rounds", "stay", "closing", "no_seat", "priced_out")
BROKE, GOAL, STOP_LOSS, ROUNDS, STAY, CLOSING, NO_SEAT, PRICED_OUT = range(len(REASONS))
PLAYING = -1

# What is drawn for a player on arrival. Each takes one word of the player's stream, in this order,
# so changing one leaves the others alone.
TRAITS = ("bankroll", "base", "goal", "stop_loss", "stay", "buy_in", "patience")
# A player has a random stream for each of these.
STREAM_USES = ("visit", "bets", "shares", "draws")

# An assumption: nobody sits where the minimum is more than this many times their usual stake.
PRICED_OUT_MULTIPLE = 3


@portable
def least_stake(strategy: int, base: int, min_bet: int) -> int:
    """The least that the player can stake here: a cent or more, unless they play for nothing."""
    return 0 if strategy == FLAT and base == 0 and min_bet == 0 else max(min_bet, 1)


@portable
def stake_unit(base: int, least: int) -> int:
    return max(base, least)


@portable
def lowest_balance(start: int, least: int, stop_loss: int) -> int:
    """Play goes on while the balance is at least this, and below the goal."""
    return max(least, start - stop_loss + 1)


@portable
def money_reason(balance: int, least: int, lowest: int, goal: int) -> int:
    if balance >= goal:
        return GOAL
    if balance < least:
        return BROKE
    return STOP_LOSS if balance < lowest else PLAYING


@portable
def door_reason(
    strategy: int, base: int, start: int, goal: int, stop_loss: int, rounds: int, stay: int,
    min_bet: int,
) -> int:  # fmt: skip
    """Why a newcomer would not sit at a table with this minimum, or PLAYING."""
    least = least_stake(strategy, base, min_bet)
    reason = money_reason(start, least, lowest_balance(start, least, stop_loss), goal)
    if reason != PLAYING:
        return reason
    if rounds == 0:
        return ROUNDS
    if stay == 0:
        return STAY
    has_usual_stake = strategy != FRACTION and strategy != BOLD
    return PRICED_OUT if has_usual_stake and min_bet > PRICED_OUT_MULTIPLE * base else PLAYING


@portable
def leaving_reason(
    balance: int, least: int, lowest: int, goal: int, rounds_left: int, stay_left_ms: int
) -> int:
    """Why a seated player stopped. Where several rules apply at once, the first here is named."""
    reason = money_reason(balance, least, lowest, goal)
    if reason != PLAYING:
        return reason
    if rounds_left == 0:
        return ROUNDS
    return STAY if stay_left_ms <= 0 else CLOSING


@portable
def chips_to_buy(shortfall: int, buy_in: int, wallet: int) -> int:
    """As many whole buy-ins as cover the shortfall, or all the cash that is left."""
    if buy_in >= wallet:
        return wallet
    return min(wallet, (shortfall + buy_in - 1) // buy_in * buy_in)

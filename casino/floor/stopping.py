"""What a player plans for a visit, and the reasons for which it ends."""

from enum import IntEnum

from casino.core.money import UNLIMITED
from casino.core.records import portable, record
from casino.floor.strategies import BOLD, FLAT, FRACTION, Strategy, least_stake

# An assumption: nobody sits where the minimum is more than this many times their usual stake.
PRICED_OUT_MULTIPLE = 3


class Reason(IntEnum):
    PLAYING = -1  # there is no reason to stop
    BROKE, GOAL, STOP_LOSS, ROUNDS, STAY, CLOSING, NO_SEAT, PRICED_OUT = range(8)


PLAYING, BROKE, GOAL, STOP_LOSS, ROUNDS, STAY, CLOSING, NO_SEAT, PRICED_OUT = Reason
REASONS = tuple(reason.name.lower() for reason in Reason if reason != PLAYING)


@record
class Plan:
    """A player's own values of their group's keys."""

    strategy: Strategy = FLAT
    bankroll: int = 0
    base: int = 0
    usual_stake: int = 0  # the base or, with a layout, the total that it first puts down
    goal: int = UNLIMITED
    stop_loss: int = UNLIMITED
    rounds: int = UNLIMITED
    stay_ms: int = UNLIMITED
    buy_in: int = UNLIMITED
    patience_ms: int = UNLIMITED


@portable
def lowest_balance(plan: Plan, least: int) -> int:
    """Play goes on while the balance is at least this, and below the goal."""
    return max(least, plan.bankroll - plan.stop_loss + 1)


@portable
def money_reason(balance: int, least: int, lowest: int, goal: int) -> Reason:
    if balance >= goal:
        return GOAL
    if balance < least:
        return BROKE
    return STOP_LOSS if balance < lowest else PLAYING


@portable
def limit_reason(rounds_left: int, stay_left_ms: int) -> Reason:
    if rounds_left <= 0:
        return ROUNDS
    return STAY if stay_left_ms <= 0 else PLAYING


@portable
def door_reason(plan: Plan, min_bet: int) -> Reason:
    """Why a newcomer would not sit at a table with this minimum, or PLAYING."""
    least = least_stake(plan.strategy, plan.usual_stake, min_bet)
    reason = money_reason(plan.bankroll, least, lowest_balance(plan, least), plan.goal)
    if reason == PLAYING:
        reason = limit_reason(plan.rounds, plan.stay_ms)
    has_usual_stake = plan.strategy != FRACTION and plan.strategy != BOLD
    if reason == PLAYING and has_usual_stake and min_bet > PRICED_OUT_MULTIPLE * plan.usual_stake:
        return PRICED_OUT
    return reason

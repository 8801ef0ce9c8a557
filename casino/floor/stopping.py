"""What a player plans for a visit, and the reasons for which it ends."""

from enum import IntEnum
from typing import NamedTuple

from casino.core.money import MAX_CENTS, MILLION, UNLIMITED, scale, scale_up
from casino.core.random_values import RandomValue
from casino.core.records import portable, record
from casino.floor.strategies import BOLD, FLAT, FRACTION, Strategy, least_stake

# Unless a group says otherwise, nobody sits where the minimum is more than this many times their
# usual stake. It is an assumption.
PRICED_OUT_MULTIPLE = 3
MOST_MULTIPLE = MILLION * MILLION  # in millionths, so that `scale` stays exact


class Reason(IntEnum):
    PLAYING = -1  # there is no reason to stop
    BROKE, GOAL, STOP_LOSS, ROUNDS, STAY, CLOSING, NO_SEAT, PRICED_OUT, CHOSE = range(9)


PLAYING, BROKE, GOAL, STOP_LOSS, ROUNDS, STAY, CLOSING, NO_SEAT, PRICED_OUT, CHOSE = Reason
REASONS = tuple(reason.name.lower() for reason in Reason if reason != PLAYING)


class StatedMoney(NamedTuple):
    """Cents or, if it is relative, millionths of another amount.

    That is the bankroll for a gain or a loss that ends a visit, and the usual stake for a player's
    *funds*: their bankroll and their buy-in.
    """

    amount: RandomValue
    is_relative: bool = False


@record
class Plan:
    """A player's own values of their group's keys."""

    # For the visit
    bankroll: int = 0
    goal: int = UNLIMITED
    stop_loss: int = UNLIMITED
    buy_in: int = UNLIMITED
    patience_ms: int = UNLIMITED
    priced_out_at: int = PRICED_OUT_MULTIPLE * MILLION
    # For one sitting
    strategy: Strategy = FLAT
    base: int = 0
    usual_stake: int = 0  # the base or, with a layout, the total that it first puts down
    outlay: int = 1  # `Terms.outlay`
    rounds: int = UNLIMITED
    stay_ms: int = UNLIMITED


@portable
def cents_of(stated: StatedMoney, drawn: int, whole: int) -> int:
    """Return a draw in cents, rounded up. `whole` is the amount to which it may be relative."""
    if not stated.is_relative:
        return drawn
    return max(1, scale_up(whole, min(drawn, MOST_MULTIPLE), MILLION))


@portable
def funds_cents(stated: StatedMoney, drawn: int, usual_stake: int) -> int:
    """Return a bankroll or a buy-in. A multiple stops at the most that a scenario could state."""
    return min(cents_of(stated, drawn, usual_stake), MAX_CENTS) if stated.is_relative else drawn


@portable
def lower_goal(goal: int, bankroll: int, win_goal: int) -> int:
    """Return the balance that meets `goal` or `win_goal`, whichever comes first."""
    return bankroll + min(win_goal, goal - bankroll)


@portable
def lowest_balance(plan: Plan, least: int) -> int:
    """Return the lowest balance with which play goes on."""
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
def is_priced_out(plan: Plan, min_bet: int) -> bool:
    if plan.strategy == FRACTION or plan.strategy == BOLD:  # they have no usual stake
        return False
    return min_bet > scale(plan.usual_stake, min(plan.priced_out_at, MOST_MULTIPLE), MILLION)


@portable
def door_reason(plan: Plan, balance: int, min_bet: int) -> Reason:
    """Return why a player would not sit down at a table with this minimum, or PLAYING."""
    least = least_stake(plan.strategy, plan.usual_stake, min_bet) * plan.outlay
    reason = money_reason(balance, least, lowest_balance(plan, least), plan.goal)
    if reason == PLAYING:
        reason = limit_reason(plan.rounds, plan.stay_ms)
    return PRICED_OUT if reason == PLAYING and is_priced_out(plan, min_bet) else reason

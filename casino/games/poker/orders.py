"""A way of playing, as the *order* in which a player would take a street's options.

An order is a byte, with two bits for each option's number and the first choice lowest. A street's
*plan* has one for each purse, amount already raised and situation. Where the purse or the amount
makes no difference, the plan has just one of it.
"""

from functools import cache

import numpy as np

from casino.core.records import inlined
from casino.games.cards.sets import Sets

OPTION_BITS, MOST_OPTIONS = 2, 4
ONE_OPTION = MOST_OPTIONS - 1
ORDERS = range(1 << OPTION_BITS * MOST_OPTIONS)


@inlined
def option_taken(order: int, allowed: int, errs: bool) -> int:
    """Return the first of the allowed options or, by mistake, the second."""
    for _ in range(MOST_OPTIONS):
        if allowed >> (order & ONE_OPTION) & 1:
            if not errs:
                break
            errs = False
        order >>= OPTION_BITS
    return order & ONE_OPTION


@inlined
def has_choice(allowed: int) -> bool:
    return allowed & (allowed - 1) != 0


@cache
def options_taken(allowed: int, errs: bool) -> Sets:
    """Return `option_taken` for every order."""
    return np.array([option_taken(order, allowed, errs) for order in ORDERS])


def by_worth(worths: Sets) -> Sets:
    """Return the orders in which the worth falls, given a row for each option."""
    options = np.argsort(-worths, axis=0, kind="stable")
    return np.asarray((1 << OPTION_BITS * np.arange(len(worths))) @ options, np.uint8)


def plan_for_two(takes_second: Sets) -> Sets:
    """Return the plan of a street with two options, whatever the purse and the amount raised."""
    return np.where(takes_second, np.uint8(1), np.uint8(1 << OPTION_BITS)).reshape(1, 1, -1)


def first_choices(plan: Sets) -> Sets:
    return plan & ONE_OPTION


def orders_in(plan: Sets, purse: int, raised: int) -> Sets:
    return np.asarray(plan[min(purse, len(plan) - 1), min(raised, plan.shape[1] - 1)])


def with_first(plan: Sets, options: Sets, count: int) -> Sets:
    """Return a plan with these of its `count` options moved to the front. `count` moves none."""
    moved = np.empty((count + 1, len(ORDERS)), np.uint8)
    for first, order in np.ndindex(moved.shape):
        listed = [order >> OPTION_BITS * place & ONE_OPTION for place in range(count)]
        listed.sort(key=first.__ne__)
        moved[first, order] = sum(each << OPTION_BITS * at for at, each in enumerate(listed))
    return np.asarray(moved[options, plan])

"""How many chips a player buys."""

from __future__ import annotations

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Ints


def chips_bought(plan: FloorPlan, group: Ints, short: Ints, cash: Ints) -> tuple[Ints, Ints]:
    """The least and the most that players buy, who are so far short and have so much cash.

    They buy as many buy-ins as cover the stake, while their cash lasts. A random buy-in is not
    stored, so only a fixed one settles the amount.
    """
    smallest = np.minimum(plan.least_buy_in[group], cash).clip(1)
    largest = np.minimum(plan.most_buy_in[group], cash).clip(1)
    is_fixed, whole_buy_ins = smallest == largest, -(-short // smallest) * smallest
    least = np.where(is_fixed, whole_buy_ins, np.maximum(short, smallest))
    most = np.where(is_fixed, whole_buy_ins, short + largest - 1)
    return np.minimum(least, cash) * (short > 0), np.minimum(most, cash) * (short > 0)

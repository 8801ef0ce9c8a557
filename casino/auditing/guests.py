"""What a guest buys in chips, and earns back in comps and rebates, by their group's terms."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Floats, Ints
from casino.auditing.sums import share_of


def chips_bought(plan: FloorPlan, group: Ints, short: Ints, cash: Ints) -> tuple[Ints, Ints]:
    """Return the least and the most that players buy, who are so far short and have this cash.

    They buy as many buy-ins as cover the stake, while their cash lasts. A random buy-in is not
    stored, so only a fixed one settles the amount.
    """
    smallest = np.minimum(plan.least_buy_in[group], cash).clip(1)
    largest = np.minimum(plan.most_buy_in[group], cash).clip(1)
    is_fixed, whole_buy_ins = smallest == largest, -(-short // smallest) * smallest
    least = np.where(is_fixed, whole_buy_ins, np.maximum(short, smallest))
    most = np.where(is_fixed, whole_buy_ins, short + largest - 1)
    spendable = np.where(short > 0, cash, 0)
    return np.minimum(least.clip(0), spendable), np.minimum(most.clip(0), spendable)


def given_back(plan: FloorPlan, group: Ints, theo: Floats, loss: Ints) -> dict[str, Ints]:
    """Return the comps and the rebate by column. Both round down, and neither is negative."""
    parts, whole = plan.comps[:, group]
    comps = np.floor(theo.clip(0) * parts / whole + 1e-6)  # floats miss whole amounts by less
    return {"comps_cents": comps.astype(np.int64), "rebate_cents": rebate_on(plan, group, loss)}


def rebate_on(plan: FloorPlan, group: Ints, loss: Ints) -> Ints:
    return share_of(loss.clip(0), *plan.rebate[:, group]).astype(np.int64)

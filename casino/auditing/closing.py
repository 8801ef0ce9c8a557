"""When each shift closed. Times are by day and shift."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Flags, Ints
from casino.auditing.visits import Visits
from casino.core.money import UNLIMITED
from casino.reading.values import HOUR_MS


def closing_times(plan: FloorPlan, last_stood: Ints, ended: Ints, house_broke_at: Ints) -> Ints:
    """Return when each shift closed. A broke house closes every table.

    A table with no closing time closes as its last player stands. One that players may move to
    waits for the last on the floor, who leaves as the day has `ended`. A table is seen to be done
    on the hour, so if the house goes broke before that, it closes then.
    """
    stood = last_stood.reshape(len(house_broke_at), len(plan.tables))
    stood = np.where(plan.takes_movers, ended[:, None], stood)[:, plan.table_of]
    seen_at = -(-np.maximum(stood, plan.opens + 1) // HOUR_MS) * HOUR_MS
    is_done = (plan.closes == UNLIMITED) & (seen_at < house_broke_at[:, None])
    closes = np.where(is_done, stood, plan.closes)
    return np.maximum(np.minimum(closes, house_broke_at[:, None]), plan.opens)


def unlogged_closing_times(plan: FloorPlan, batch: Batch, visits: Visits) -> tuple[Ints, Flags]:
    """Return when each shift closed, and the days on which the visits only bound that.

    On those days the time that `hours` claims is taken, as far as the bounds allow.
    """
    ended = visits.by_day["ended_ms"]
    earliest, latest = (
        closing_times(plan, stood, ended, broke_at)
        for stood, broke_at in zip(visits.last_stood, visits.house_broke_at, strict=True)
    )
    is_bounded = np.any(earliest != latest, axis=1) | np.not_equal(*visits.house_broke_at)
    if not is_bounded.any():
        return earliest, is_bounded
    claimed = _claimed_closings(plan, batch)
    # The floor closes at one time for all, and no table is open after it.
    broke_at = claimed.max(axis=1).clip(*visits.house_broke_at)
    stood = claimed.ravel().clip(*visits.last_stood)
    closes = closing_times(plan, stood, ended, broke_at)
    # Where the count changes, a table's open time does not tell when it closed.
    return np.where(plan.has_roster[plan.table_of], latest, closes), is_bounded


def _claimed_closings(plan: FloorPlan, batch: Batch) -> Ints:
    """Return when each day's tables had used up the open time in `hours`, or 0."""
    left = np.zeros((batch.days, len(plan.tables)), np.int64)
    for rows in batch.read("hours", "closing times"):
        table = plan.table_in(rows)
        np.add.at(left, (rows["day"], table), np.where(table >= 0, rows["open_ms"], 0))
    claimed = np.zeros_like(left)
    for table, opens, closes in zip(plan.table_of, plan.opens, plan.closes, strict=True):
        used = left[:, table].clip(0, closes - opens)
        claimed[used > 0, table] = opens + used[used > 0]
        left[:, table] -= used
    return claimed

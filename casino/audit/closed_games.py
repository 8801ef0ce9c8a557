"""Checks `found_closed` against the shifts of the pits at which each guest would have played."""

from __future__ import annotations

import numpy as np

from casino.audit.floor_plan import FloorPlan
from casino.audit.rows import Flags, Ints, Rows, never
from casino.core.money import MAX_CENTS
from casino.scenario.model import Group

PRICED_OUT_MULTIPLE = 3


class ClosedGames:
    def __init__(self, plan: FloorPlan) -> None:
        self._plan = plan
        self._shifts: dict[int, _Shifts] = {}  # by group

    def check(self, rows: Rows) -> None:
        is_turned_away, found_closed = rows.says("reason", "no_seat"), rows["found_closed"]
        groups = rows.numbered("group", self._plan.groups)
        must_see, may_see = np.zeros((2, len(rows)), bool)
        for number in np.unique(groups[is_turned_away]).tolist():
            group, own = self._plan.case.groups[number], is_turned_away & (groups == number)
            if number not in self._shifts:
                self._shifts[number] = _Shifts(group)
            shifts, arrived, left = self._shifts[number], rows["arrived_ms"], rows["left_ms"]
            least, most = _highest_minimum(group, rows["start_cents"][own])
            # Who comes and goes in the instant in which a pit opens may be just too early for it.
            in_time = left - ((arrived == left) & (left > 0))
            must_see[own] = shifts.any_open(least, arrived[own], in_time[own])
            may_see[own] = shifts.any_open(most, arrived[own], left[own])
        rows.require(
            never(found_closed & ~is_turned_away, "found_closed is set, but not as a turn-away"),
            never(found_closed & must_see, "found_closed is set, but one of their tables was open"),
            never(
                is_turned_away & ~found_closed & ~may_see,
                "found_closed is not set, but none of their tables was open",
            ),
        )


def _highest_minimum(group: Group, bankrolls: Ints) -> tuple[Ints, Ints]:
    """The least and the most that it can have been, since a guest's usual stake is not stored."""
    least = most = bankrolls
    if group.strategy.parameter == "base":
        least, most = (
            np.minimum(bankrolls, PRICED_OUT_MULTIPLE * _usual_stake(group, base))
            for base in group.traits.base.span
        )
    # Whoever looked for a seat accepted the lowest minimum.
    return least.clip(min(choice.pit.min_bet for choice in group.choices)), most


def _usual_stake(group: Group, base: int) -> int:
    """With a layout, what it first puts down: no odds, and come bets only if it has no other."""
    bets = [entry for entry in group.choices[0].layout if not entry.line]
    first = [entry for entry in bets if entry.name not in ("come", "dont_come")] or bets
    total = sum(entry.cents or max(1, int(entry.multiple * base)) for entry in first)
    return min(total, MAX_CENTS) if first else base


class _Shifts:
    """Those of one group's pits, in order of opening."""

    def __init__(self, group: Group) -> None:
        pits = [choice.pit for choice in group.choices if choice.pit.count]
        shifts = sorted((*shift, pit.min_bet) for pit in pits for shift in pit.shifts)
        self._opens, self._closes, self._min_bets = np.array(shifts, np.int64).reshape(-1, 3).T

    def any_open(self, highest_minimum: Ints, arrived: Ints, until: Ints) -> Flags:
        """For each guest: whether a pit within their means was open between the two times."""
        minimums, is_open = np.unique(self._min_bets), np.zeros(len(arrived), bool)
        accepted = minimums.searchsorted(highest_minimum, "right")
        for count in np.unique(accepted[accepted > 0]):
            closes = np.where(self._min_bets <= minimums[count - 1], self._closes, 0)
            last_closing = np.maximum.accumulate(np.append(0, closes))  # of the first so many
            own = accepted == count
            opened = self._opens.searchsorted(until[own], "right")
            is_open[own] = last_closing[opened] > arrived[own]
        return is_open

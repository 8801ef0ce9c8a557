"""Checks `found_closed` against the shifts of the pits at which each guest would have played."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Flags, Ints, Rows, never
from casino.core.money import MAX_CENTS, MILLION
from casino.scenario.group_model import Choice, Group


def check_found_closed(plan: FloorPlan, rows: Rows) -> None:
    is_turned_away, found_closed = rows.says("reason", "no_seat"), rows["found_closed"]
    groups = rows.numbered("group", plan.groups)
    # `players` does not say when a later search began, or what a user's process had opened.
    is_first = is_turned_away & rows.says("table", "") & (not plan.case.processes)
    is_first &= rows["arrived_ms"] >= 0  # nor where a guest from the warm-up was bound
    must_see, may_see = np.zeros(len(rows), bool), ~is_first
    for number in np.unique(groups[is_first]).tolist():
        group, own = plan.case.groups[number], is_first & (groups == number)
        arrived, left = rows["arrived_ms"][own], rows["left_ms"][own]
        # Who comes and goes in the instant in which a pit opens may be just too early for it.
        in_time = np.where((arrived == left) & (left > 0), left - 1, left)
        choices = [choice for choice in group.choices if choice.weight]
        for choice in choices:
            surely, perhaps = _accepts(group, choice, rows["start_cents"][own])
            surely |= len(choices) == 1 and choice.pit.min_bets.is_steady  # since they looked
            must_see[own] |= surely & _is_open(choice, arrived, in_time)
            may_see[own] |= perhaps & _is_open(choice, arrived, left)
    rows.require(
        never(found_closed & ~is_turned_away, "found_closed is set, but not as a turn-away"),
        never(found_closed & must_see, "found_closed is set, but one of their tables was open"),
        never(
            is_turned_away & ~found_closed & ~may_see,
            "found_closed is not set, but none of their tables was open",
        ),
    )


def _is_open(choice: Choice, arrived: Ints, until: Ints) -> Flags:
    """Return whether the pit had a table open at any time between the two."""
    opens, closes, _ = np.array([(-1, -1, 0), *choice.pit.open_spans()], np.int64).T
    return closes[opens.searchsorted(until, "right") - 1] > arrived


def _accepts(group: Group, choice: Choice, bankrolls: Ints) -> tuple[Flags, Flags]:
    """Return who surely would play at the pit, and who perhaps would. No base is stored."""
    policy, minimums = choice.policy, choice.pit.min_bets.values
    least = most = MAX_CENTS
    if policy.strategy.parameter == "base":
        bases, multiples = policy.base.span, group.traits.priced_out_at.span
        least = _usual_stake(choice, bases[0]) * multiples[0] // MILLION
        most = _usual_stake(choice, bases[1]) * multiples[1] // MILLION
    has_time = policy.rounds > 0 and policy.stay.span[0] > 0
    surely = (bankrolls >= max(1, *minimums)) & (least >= max(minimums) and has_time)
    return surely, (bankrolls >= min(minimums)) & (most >= min(minimums))


def _usual_stake(choice: Choice, base: int) -> int:
    """Return what a layout first puts down: the bets that a new table allows, but no odds."""
    bets = [entry for entry in choice.layout if not entry.line]
    first = [entry for entry in bets if entry.bets[0].terms.phases & 1] or bets
    total = sum(entry.cents or max(1, int(entry.multiple * base)) for entry in first)
    return min(total, MAX_CENTS) if first else base

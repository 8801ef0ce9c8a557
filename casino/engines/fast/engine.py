"""Drives the kernel in short calls, and hands its rows on as they fill."""

from collections.abc import Callable

from casino.core.money import MAX_TURNOVER_CENTS, too_much_money
from casino.engines.fast import layout as at
from casino.engines.fast.kernel import advance
from casino.engines.rows import Rows, Sink
from casino.scenario.model import Case


def play(
    case: Case, replications: range, sink: Sink, tick: Callable[[int], None] = lambda done: None
) -> None:
    """`sink` must be done with a block when it returns, since its memory is used again."""
    plan = at.make_plan(case)
    state = at.make_state(case, plan, replications)
    out, day, rows = at.make_output(state), state.day, Rows(case, "fast", sink)
    outputs = (
        ("hours", at.HOUR_ROWS, out.hours, out.hours_theo),
        ("players", at.PLAYER_ROWS, out.players, out.hours_theo[:0]),
        ("runs", at.RUN_ROWS, out.runs, out.runs_theo),
    )
    while (before := int(day[at.REPLICATION])) < replications.stop:
        advance(plan, state, out)
        if day[at.TURNOVER] > MAX_TURNOVER_CENTS:
            raise too_much_money(case.number, int(day[at.REPLICATION]))
        for table, filled, matrix, theo in outputs:
            if day[filled] >= at.OUTPUT_ROWS or day[at.REPLICATION] == replications.stop:
                rows.add(table, matrix[:, : day[filled]], theo_cents=theo[: day[filled]])
                day[filled] = 0
        tick(int(day[at.REPLICATION]) - before)

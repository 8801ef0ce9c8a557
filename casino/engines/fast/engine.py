"""Drives the kernel in short calls, and hands its rows on as they fill."""

from collections.abc import Callable

import numpy as np

from casino.core.money import MAX_TURNOVER_CENTS, too_much_money
from casino.engines.books import edges_of
from casino.engines.fast.kernel import advance
from casino.engines.fast.layout import OUTPUT_ROWS, make_day, make_floor, make_output
from casino.engines.rows import Rows, Sink
from casino.scenario.model import Case


def play(
    case: Case, replications: range, sink: Sink, tick: Callable[[int], None] = lambda done: None
) -> None:
    """`sink` must be done with a block when it returns, since its memory is used again."""
    floor, days, rows = make_floor(case), make_day(case, replications), Rows(case, "fast", sink)
    opening_books, edges, out = floor.books.copy(), np.array(edges_of(case)), make_output(floor)
    outputs = {
        "hours": (out.hours, out.hours_theo),
        "players": (out.players, np.zeros(0)),
        "runs": (out.runs, out.runs_theo),
    }
    day = days[0]
    while (before := int(day["replication"])) < replications.stop:
        advance(days, floor, opening_books, edges, out)
        reached = int(day["replication"])
        if day["turnover"] > MAX_TURNOVER_CENTS:
            raise too_much_money(case.number, reached)
        for table, (matrix, theo) in outputs.items():
            if day[table] >= OUTPUT_ROWS or reached == replications.stop:
                rows.add(table, matrix[:, : day[table]], theo_cents=theo[: day[table]])
                day[table] = 0
        tick(reached - before)

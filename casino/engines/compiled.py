"""What the two compiled engines share: their journal, and the loop that calls a kernel."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from casino.core.compiled.logs import CompiledLog, LogIsFull
from casino.core.compiled.memory import Copy
from casino.core.errors import RunError
from casino.engines.building import most_books
from casino.engines.meter import Meter
from casino.engines.rows import RowWriter, naming_overflow, new_journal
from casino.floor.journal import ROWS_AT_ONCE
from casino.floor.rows import Journal
from casino.scenario.model import Case
from casino.wording.keywords import mention

MOST_DRAWS = 2**25  # memory that is never written costs nothing


def compiled_journal(case: Case, logged: bool) -> Journal:
    """Return logs with room for what was left in them, one call's rows and the largest event."""
    players = sum(group.count for group in case.groups)
    moves = 2 * max(1, case.most_places)  # of one player in one round, with any jackpots
    largest_event = players + sum(
        pit.most_tables * (1 + most_books(pit)) + pit.seats * moves for pit in case.pits
    )
    rows = 2 * ROWS_AT_ONCE + largest_event + 8
    draws = CompiledLog(MOST_DRAWS if logged else 0)
    return new_journal(case, logged, partial(CompiledLog, rows), draws)


def drive(
    case: Case, floor: Copy, advance: Callable[[], int], writer: RowWriter, meter: Meter
) -> None:
    """Call a kernel until it is done. Short calls let Ctrl-C work, and keep the logs small.

    `advance` makes one call, and returns its rows for the meter.
    """
    try:
        with naming_overflow(case, lambda: floor.read("replication")):
            while floor.read("replication") < floor.read("end"):
                rows = advance()
                writer.write()
                early_ms = case.warm_up_ms if floor.read("is_warming_up") else 0
                meter.at(floor.read("replication"), floor.read("now") - early_ms, rows)
        writer.write(everything=True)
    except LogIsFull:
        raise RunError(
            f"one instant of case {case.number} has over {MOST_DRAWS:,} draws, too many for the "
            f"fast engine to log; use {mention('engine', 'events')} and "
            f"{mention('overwrite', True)}"
        ) from None

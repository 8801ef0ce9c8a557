"""The progress of a simulation that a user asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from casino.batch.watcher import Watcher
from casino.games.family import Tick
from casino.wording.amounts import duration

TRIAL_S, VERY_LONG_S = 1, 600


@contextmanager
def shown_progress(watcher: Watcher, noun: str, total: int) -> Iterator[Tick]:
    """Show a simulation's progress, and warn if its first second shows that it will be long."""
    began: float | None = None
    timed, is_judged = 0, False

    def tick(count: int) -> None:
        nonlocal began, timed, is_judged
        watcher.tick(count)
        if began is None:
            began = monotonic()  # not sooner, since the first plays may wait for the compiler
            return
        timed += count
        if timed and not is_judged and monotonic() - began >= TRIAL_S:
            is_judged, whole_s = True, (monotonic() - began) * total / timed
            if whole_s > VERY_LONG_S:
                watcher.warn(
                    f"{total:,} {noun} will take about {duration(1000 * whole_s)}. Ctrl-C stops "
                    "them; a hundredth as many would give ten times the standard error"
                )

    watcher.begin(0, total, noun)
    yield tick

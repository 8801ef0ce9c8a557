"""Turn-aways and waits for a seat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Estimate, Measured, Ratio, by_replication
from casino.analysis.means import WHOLE_VISITS
from casino.analysis.quantiles import quantiles
from casino.core.money import UNLIMITED
from casino.reading.values import HOUR_MS
from casino.store.reading import Run
from casino.store.tables import Block


@dataclass(frozen=True)
class Queues:
    """Shares are of all visits. Waits are those of the players who got a seat."""

    turned_away: Estimate
    priced_out: Estimate
    waited: Estimate
    mean_wait_ms: Estimate
    wait_95_ms: Estimate
    # The two kinds of turn-away. None for a run that does not tell them apart.
    found_full: Estimate | None = None
    found_closed: Estimate | None = None


def _visits(run: Run, case: int, warm_up_ms: int, more: str = "replication") -> Iterator[Block]:
    """Yield each visit's table and wait, and `more` columns."""
    arrivals = range(warm_up_ms, UNLIMITED)
    return run.scan("players", f"table waited_ms {more}", case, arrived_ms=arrivals)


def _seated(block: Block) -> NDArray[np.bool_]:
    return block["table"].map(bool, bool)


def queues(run: Run, case: int, warm_up_ms: int = 0) -> Queues:
    def measure(block: Block) -> Measured:
        seated, reason = _seated(block), block["reason"]
        waits = np.where(seated, block["waited_ms"], 0)
        refused = [reason.among([name]) for name in ("no_seat", "priced_out")]
        found_closed = block.get("found_closed", np.zeros_like(seated))
        return 0, [None, seated, *refused, found_closed, waits > 0, waits]

    away, full, closed, priced, waited, wait, at_once = (Ratio() for _ in range(7))
    days, tells_apart = run.replications[case], "found_closed" in run.schema("players").names
    more = "replication reason found_closed" if tells_apart else "replication reason"
    for sums in by_replication(_visits(run, case, warm_up_ms, more), 1, measure):
        visits, seated, no_seat, priced_out, found_closed, waiters, waits = sums[:, 0]
        away.add(no_seat, visits)
        full.add(no_seat - found_closed, visits)
        closed.add(found_closed, visits)
        priced.add(priced_out, visits)
        waited.add(waiters, visits)
        wait.add(waits, seated)
        at_once.add(seated - waiters, seated)
    return Queues(
        turned_away=away.share(days),
        priced_out=priced.share(days),
        waited=waited.share(days),
        mean_wait_ms=wait.estimate(days).not_below_zero(),
        wait_95_ms=_wait_95(run, case, warm_up_ms, at_once.estimate(days)),
        found_full=full.share(days) if tells_apart else None,
        found_closed=closed.share(days) if tells_apart else None,
    )


def found_closed_by_group(run: Run, case: int) -> Counter[str]:
    counts = Counter[str]()
    for block in run.scan("players", "group found_closed", case, arrived_ms=WHOLE_VISITS):
        groups = block["group"]
        found = np.bincount(groups.codes[block["found_closed"]], minlength=len(groups.names))
        counts.update(dict(zip(groups.names, found.tolist(), strict=True)))
    return counts


def _wait_95(run: Run, case: int, warm_up_ms: int, seated_at_once: Estimate) -> Estimate:
    """Estimate the 95% point. A day's waits go together, so daily shares give its interval."""
    if seated_at_once.low > 0.95:  # which spares five passes over the visits
        return Estimate(0) if seated_at_once.has_no_width else Estimate(0, 0, 0)

    def at(levels: list[float]) -> list[float]:
        found = quantiles(
            lambda: (b["waited_ms"][_seated(b)] for b in _visits(run, case, warm_up_ms, "")), levels
        )
        return [found[level].value for level in levels]

    def measure(block: Block) -> Measured:
        seated = _seated(block)
        return 0, [seated & (block["waited_ms"] <= wait), seated]

    (wait,), within = at([0.95]), Ratio()
    for sums in by_replication(_visits(run, case, warm_up_ms), 1, measure):
        within.add(*sums[:, 0])
    share = within.estimate(run.replications[case])
    if not share.has_interval or share.has_no_width:
        return Estimate(wait)
    margin = share.high - share.value  # Woodruff's method
    return Estimate(wait, *at([max(0, 0.95 - margin), min(1, 0.95 + margin)]))


def waits_by_hour(run: Run, case: int, hours: int, hours_a_step: int) -> list[Estimate]:
    """Return the mean wait of those who arrived in each step of time."""
    steps = -(-hours // hours_a_step)

    def measure(block: Block) -> Measured:
        step = np.minimum(block["arrived_ms"] // (HOUR_MS * hours_a_step), steps - 1)
        seated = _seated(block)
        return step, [block["waited_ms"] * seated, seated]

    waits = [Ratio() for _ in range(steps)]
    for sums in by_replication(_visits(run, case, 0), steps, measure):
        for step, wait in enumerate(waits):
            wait.add(*sums[:, step])
    return [wait.estimate(run.replications[case]).not_below_zero() for wait in waits]

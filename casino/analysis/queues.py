"""Turn-aways and waits for a seat."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Estimate, Measured, Ratio, by_replication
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


def _visits(run: Run, case: int, warm_up_ms: int, **within: range) -> Iterator[Block]:
    columns = "replication table reason waited_ms"
    return run.scan("players", columns, case, arrived_ms=range(warm_up_ms, UNLIMITED), **within)


def _seated(block: Block) -> NDArray[np.bool_]:
    return block["table"].map(bool, bool)


def queues(run: Run, case: int, warm_up_ms: int = 0) -> Queues:
    def measure(block: Block) -> Measured:
        seated, reason = _seated(block), block["reason"]
        waits = block["waited_ms"] * seated
        refused = [reason.map(name.__eq__, bool) for name in ("no_seat", "priced_out")]
        return 0, [None, seated, *refused, waits > 0, waits]

    away, priced, waited, wait = Ratio(), Ratio(), Ratio(), Ratio()
    for sums in by_replication(_visits(run, case, warm_up_ms), 1, measure):
        visits, seated, no_seat, priced_out, waiters, waits = sums[:, 0]
        away.add(no_seat, visits)
        priced.add(priced_out, visits)
        waited.add(waiters, visits)
        wait.add(waits, seated)
    days = run.replications[case]
    value, low, high = wait.estimate(days)
    mean_wait = Estimate(value, float(np.maximum(0, low)), high)
    shares = (ratio.share(days) for ratio in (away, priced, waited))
    return Queues(*shares, mean_wait, _wait_95(run, case, warm_up_ms))  # type: ignore[call-arg]


def _wait_95(run: Run, case: int, warm_up_ms: int) -> Estimate:
    """Waits on one day go together, so the interval comes from the share over it on each day."""

    def at(levels: list[float]) -> list[float]:
        found = quantiles(
            lambda: (b["waited_ms"][_seated(b)] for b in _visits(run, case, warm_up_ms)), levels
        )
        return [found[level].value for level in levels]

    (wait,), within = at([0.95]), Ratio()
    for sums in by_replication(
        _visits(run, case, warm_up_ms),
        1,
        lambda b: (0, [_seated(b) & (b["waited_ms"] <= wait), _seated(b)]),
    ):
        within.add(*sums[:, 0])
    share = within.estimate(run.replications[case])
    if not share.has_interval:
        return Estimate(wait)
    margin = share.high - share.value  # Woodruff's method
    return Estimate(wait, *at([max(0, 0.95 - margin), min(1, 0.95 + margin)]))


def waits_by_hour(run: Run, case: int, hours: int, hours_a_step: int) -> list[Estimate]:
    """The mean wait, by the time of arrival."""
    steps = -(-hours // hours_a_step)

    def measure(block: Block) -> Measured:
        step = np.minimum(block["arrived_ms"] // (HOUR_MS * hours_a_step), steps - 1)
        return step, [block["waited_ms"] * _seated(block), _seated(block)]

    waits = [Ratio() for _ in range(steps)]
    for sums in by_replication(_visits(run, case, 0), steps, measure):
        for step, wait in enumerate(waits):
            wait.add(*sums[:, step])
    return [wait.estimate(run.replications[case]) for wait in waits]

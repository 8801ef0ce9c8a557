"""The analyst's figures for each kind of table, from the `hours` table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import nan

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Estimate, Measured, Moments, Ratio, by_replication
from casino.core.money import UNLIMITED
from casino.reading.values import DAY_MS, HOUR_MS
from casino.store.reading import Run
from casino.store.tables import Block, first_hour

SUMS = (
    "rounds",
    "handle_cents",
    "drop_cents",
    "win_cents",
    "theo_cents",
    "cost_cents",
    "tax_cents",
    "profit_cents",
)


def _sums(
    run: Run, case: int, columns: list[str], warm_up_ms: int, hours_a_step: int, steps: int
) -> Iterator[NDArray[np.float64]]:
    """Sums by column, pit, step of time and replication."""
    pits = run.scenario.cases[case].pits
    numbers = {label: at for at, pit in enumerate(pits) for label in pit.labels}

    def measure(block: Block) -> Measured:
        step = np.minimum(block["hour"] // hours_a_step, steps - 1)
        return block["table"].map(lambda label: numbers.get(label, 0)) * steps + step, [
            block[c] for c in columns
        ]

    hours = range(first_hour(warm_up_ms), UNLIMITED)
    blocks = run.scan("hours", " ".join(["replication", "table", *columns]), case, hour=hours)
    for sums in by_replication(blocks, len(pits) * steps, measure):
        yield sums.reshape(len(columns), len(pits), steps, sums.shape[-1])


def pit_figures(run: Run, case: int, warm_up_ms: int = 0) -> dict[str, dict[str, Estimate]]:
    """By pit: occupancy, hold, and the mean a replication of each of SUMS."""
    pits, days = run.scenario.cases[case].pits, run.replications[case]
    columns = [*SUMS, "seat_ms", "open_ms"]
    moments = [{name: Moments() for name in SUMS} for _ in pits]
    ratios = [(Ratio(), Ratio()) for _ in pits]
    for sums in _sums(run, case, columns, warm_up_ms, UNLIMITED, 1):
        for at, pit in enumerate(pits):
            of = dict(zip(columns, sums[:, at, 0], strict=True))
            for name, each in moments[at].items():
                each.add(of[name])
            ratios[at][0].add(of["seat_ms"], of["open_ms"] * pit.seats)
            ratios[at][1].add(
                of["win_cents"], of["handle_cents" if pit.game.style.machine else "drop_cents"]
            )
    units, length = _units(run, case), _days_a_replication(run, case, warm_up_ms)
    return {
        pit.name: {
            "occupancy": occupancy.share(days),
            "hold": hold.estimate(days),
            **{name: each.pad(days).estimate for name, each in means.items()},
            "win_per_unit_per_day_cents": Estimate(
                *(
                    cents / (units[pit.name] * length or nan)
                    for cents in means["win_cents"].estimate
                )
            ),
        }
        for pit, means, (occupancy, hold) in zip(pits, moments, ratios, strict=True)
    }


def _units(run: Run, case: int) -> Counter[str]:
    """By pit: its tables, with any further ones that a user's process opened."""
    stated = run.scenario.cases[case]
    labels = {label for pit in stated.pits for label in pit.labels[: pit.most_tables]}
    for block in run.scan("hours", "table", case) if stated.processes else ():
        labels.update(block["table"].names[code] for code in np.unique(block["table"].codes))
    return Counter(stated.tables[label].name for label in labels)


def _days_a_replication(run: Run, case: int, warm_up_ms: int) -> float:
    """An opening of under 24 hours is one day's."""
    length_ms: float = run.scenario.cases[case].duration_ms
    if length_ms == UNLIMITED:
        ends = run.column("runs", "ended_ms", case)
        length_ms = sum(block.sum(dtype=float) for block in ends) / run.replications[case]
    kept_ms = max(0, length_ms - first_hour(warm_up_ms) * HOUR_MS)
    return kept_ms / min(max(length_ms, 1), DAY_MS)


def occupancy_by_hour(
    run: Run, case: int, hours: int, hours_a_step: int
) -> dict[str, list[Estimate]]:
    pits, steps = run.scenario.cases[case].pits, -(-hours // hours_a_step)
    ratios = [[Ratio() for _ in range(steps)] for _ in pits]
    for seat_ms, open_ms in _sums(run, case, ["seat_ms", "open_ms"], 0, hours_a_step, steps):
        for at, step in np.ndindex(len(pits), steps):
            ratios[at][step].add(seat_ms[at, step], open_ms[at, step] * pits[at].seats)
    days = run.replications[case]
    return {
        pit.name: [ratio.share(days).without_bound() for ratio in row]
        for pit, row in zip(pits, ratios, strict=True)
    }

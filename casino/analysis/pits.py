"""The analyst's figures for each kind of table, from the `hours` table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import (
    Estimate,
    Floats,
    Ints,
    Measured,
    Moments,
    Ratio,
    by_replication,
)
from casino.analysis.means import (
    EXPECTED_COLUMNS,
    EXPECTED_MEASURES,
    PROFIT_COLUMNS,
    expected_profit,
    means_of,
)
from casino.analysis.trust import Measure
from casino.core.money import UNLIMITED
from casino.reading.values import DAY_MS, HOUR_MS, HOURS_A_WEEK
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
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
    "meter_cents",
)
SUMS_AT_ONCE = 500_000


def _sums(
    run: Run,
    case: int,
    columns: list[str],
    steps: int = 1,
    step_of: Callable[[Ints], Ints] = np.zeros_like,
    **within: range,
) -> Iterator[Floats]:
    """Yield sums by column, pit, step of time and replication. `step_of` maps hours to steps."""
    pits = run.scenario.cases[case].pits
    numbers = {label: at for at, pit in enumerate(pits) for label in pit.labels}

    def measure(block: Block) -> Measured:
        pit = block["table"].map(lambda label: numbers.get(label, 0))
        step = np.minimum(step_of(block["hour"]), steps - 1)
        return pit * steps + step, [block[column] for column in columns]

    blocks = run.scan("hours", " ".join(["replication table hour", *columns]), case, **within)
    for sums in _gathered(by_replication(blocks, len(pits) * steps, measure)):
        yield sums.reshape(len(columns), len(pits), steps, sums.shape[-1])


def _gathered(parts: Iterator[Floats]) -> Iterator[Floats]:
    """Join the sums of many replications, since readers loop over the cells of each part."""
    held: list[Floats] = []
    size = 0
    for part in parts:
        held.append(part)
        if (size := size + part.size + 1) >= SUMS_AT_ONCE:
            yield np.concatenate(held, axis=-1)
            held, size = [], 0
    if held:
        yield np.concatenate(held, axis=-1)


def pit_figures(run: Run, case: int, warm_up_ms: int = 0) -> dict[str, dict[str, Estimate]]:
    """Return each pit's occupancy, hold, and mean of each of SUMS and EXPECTED_MEASURES."""
    means = means_of(run, case)
    pits, days = means.case.pits, means.replications
    columns = list(dict.fromkeys([*SUMS, *EXPECTED_COLUMNS, "seat_ms", "open_ms"]))
    moments = [defaultdict[str, Moments](Moments) for _ in pits]
    ratios = [(Ratio(), Ratio()) for _ in pits]
    for sums in _sums(run, case, columns, hour=range(first_hour(warm_up_ms), UNLIMITED)):
        for at, pit in enumerate(pits):
            of = dict(zip(columns, sums[:, at, 0], strict=True))
            # A calculation is of whole visits, so it cannot leave out their start.
            of |= means.expected_sums(of, () if warm_up_ms else [pit.name])
            for name in (*SUMS, *EXPECTED_MEASURES):
                moments[at][name].add(of[name])
            ratios[at][0].add(of["seat_ms"], of["open_ms"] * pit.seats)
            base = "handle_cents" if pit.game.style.machine else "drop_cents"
            ratios[at][1].add(of["win_cents"], of[base])
    tables, length = tables_used(run, means.case), _days_a_replication(run, case, warm_up_ms)

    def figures(at: int, pit: Pit) -> dict[str, Estimate]:
        own, sums, (taken, hold) = [pit.name], moments[at], ratios[at]
        found = {name: means.seen(name, sums[name].pad(days).estimate, own) for name in SUMS}
        for name, measure in EXPECTED_MEASURES.items():
            if warm_up_ms:
                judgement = means.trust.of(measure, pits=own)
            else:
                judgement = means.expected_judgement(name, own)
            found[f"{name}_cents"] = judgement.expected(sums[name].pad(days).estimate)
        of_hold = means.trust.of(Measure.WIN, pits=own).per(hold.bottom / days)._replace(most=1)
        unit_days = len(tables[pit.name]) * length or nan
        return {
            "occupancy": taken.share(days),
            "hold": of_hold.seen(hold.estimate(days)),
            **found,
            "win_per_unit_per_day_cents": found["win_cents"].times(1 / unit_days),
        }

    return {pit.name: figures(at, pit) for at, pit in enumerate(pits)}


def tables_used(run: Run, case: Case, **within: int) -> dict[str, list[str]]:
    """Return the labels of each pit's tables, with any spare ones that a user's process opened."""
    used = {label for pit in case.pits for label in pit.labels[: pit.most_tables]}
    if case.processes:
        for block in run.scan("hours", "table", case.number, **within):
            used.update(block["table"].names[code] for code in np.unique(block["table"].codes))
    return {pit.name: [label for label in pit.labels if label in used] for pit in case.pits}


def _days_a_replication(run: Run, case: int, warm_up_ms: int) -> float:
    """Return the days in a replication. An opening of under 24 hours counts as one day."""
    length_ms: float = run.scenario.cases[case].duration_ms
    if length_ms == UNLIMITED:
        ends = run.column("runs", "ended_ms", case)
        length_ms = sum(block.sum(dtype=float) for block in ends) / run.replications[case]
    kept_ms = max(0, length_ms - first_hour(warm_up_ms) * HOUR_MS)
    return kept_ms / min(max(length_ms, 1), DAY_MS)


def hours_played(run: Run, case: Case) -> int:
    """Return the hours until the last table of any replication closed, or its last player left."""
    ended = max(int(block.max()) for block in run.column("runs", "ended_ms", case.number))
    hours = max(1, -(-min(case.duration_ms, ended) // HOUR_MS))
    # Tables can stay open, and cost money, after the last player has left.
    later = run.column("hours", "hour", case.number, hour=range(hours, UNLIMITED))
    return max((int(block.max()) + 1 for block in later if len(block)), default=hours)


class PitHour(NamedTuple):
    open_tables: float  # the mean over the hour, and over all the replications
    occupancy: Estimate  # of the seats at those tables
    expected_profit: Estimate


def pit_hours(run: Run, case: Case, most_cells: int) -> dict[str, list[PitHour | None]]:
    """Return as many pits as fit, by hour from the opening, with None where one was never open.

    Where a replication lasts over a week, each hour of the week is the mean of its occurrences.
    A pit's cells add up to its expected profit, and have none if that is not sampled.
    """
    played = hours_played(run, case)
    hours = min(played, HOURS_A_WEEK)
    pits, weeks = case.pits[: most_cells // hours], np.bincount(np.arange(played) % hours)
    cells = {cell: (Ratio(), Moments()) for cell in np.ndindex(len(pits), hours)}
    columns = ["seat_ms", "open_ms", *PROFIT_COLUMNS]
    for sums in _sums(run, case.number, columns, hours, lambda hour: hour % HOURS_A_WEEK):
        of = dict(zip(columns, sums, strict=True))
        profits = expected_profit(case, of) / weeks[:, None]
        for cell, (taken, profit) in cells.items():
            taken.add(of["seat_ms"][cell], of["open_ms"][cell] * pits[cell[0]].seats)
            profit.add(profits[cell])

    means = means_of(run, case.number)
    trust, days = means.trust, means.replications

    def row(at: int, pit: Pit) -> Iterator[PitHour | None]:
        own, of_hours = [pit.name], [cells[at, hour] for hour in range(hours)]
        holds = trust.of(Measure.EXPECTED_PROFIT, pits=own).holds
        is_sampled = holds and not means.is_calculated(own)
        open_hours = max(1, sum(bool(taken.bottom) for taken, _ in of_hours))
        of_one_hour = trust.of(Measure.EXPECTED_PROFIT, pits=own, share=1 / open_hours)
        for (taken, profit), times in zip(of_hours, (weeks * days).tolist(), strict=True):
            tables = taken.bottom / (pit.seats * HOUR_MS * times)
            mean = profit.pad(days).estimate
            cents = of_one_hour.seen(mean) if is_sampled else Estimate(nan)
            yield PitHour(tables, taken.share(days).without_bound(), cents) if tables else None

    return {pit.name: list(row(at, pit)) for at, pit in enumerate(pits)}


def occupancy_by_hour(
    run: Run, case: int, hours: int, hours_a_step: int
) -> dict[str, list[Estimate]]:
    pits, steps = run.scenario.cases[case].pits, -(-hours // hours_a_step)
    ratios = [[Ratio() for _ in range(steps)] for _ in pits]
    columns = ["seat_ms", "open_ms"]
    for seat_ms, open_ms in _sums(run, case, columns, steps, lambda hour: hour // hours_a_step):
        for at, step in np.ndindex(len(pits), steps):
            ratios[at][step].add(seat_ms[at, step], open_ms[at, step] * pits[at].seats)
    days = run.replications[case]
    return {
        pit.name: [ratio.share(days).without_bound() for ratio in row]
        for pit, row in zip(pits, ratios, strict=True)
    }

"""Each case against a base case, as differences with intervals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, isnan, sqrt

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Estimate, Moments, around, heavy_tail
from casino.analysis.theo import why_theo_is_off
from casino.core.errors import ScenarioError
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.store.tables import Block

MEASURES = ("profit", "expected_profit", "win", "turned_away")
REPLICATIONS_AT_ONCE = 200_000
# A true difference of this many standard errors shows at the 5% level four times in five.
ERRORS_TO_SETTLE = 1.96 + 0.84


@dataclass(frozen=True)
class Difference:
    """A case's mean less the base's: cents a replication, or players for `turned_away`."""

    case: int
    measure: str
    estimate: Estimate
    needed: int | None  # replications that would settle an unclear difference of this size
    is_heavy_tailed: bool

    @property
    def is_clear(self) -> bool:
        return self.estimate.low > 0 or self.estimate.high < 0


def expected_profit(case: Case, runs: Block) -> NDArray[np.float64]:
    """It has the same mean as the profit and, where the theoretical win allows, less luck."""
    if why_theo_is_off(case):
        return runs["profit_cents"].astype(float)
    return profit_on_theo(case, runs)


def profit_on_theo(case: Case, books: Block) -> NDArray[np.float64]:
    return books["theo_cents"] * (1 - float(case.house.tax)) - books["cost_cents"]


def _measures(run: Run, case: int) -> Iterator[NDArray[np.float64]]:
    """By measure and replication, in pieces that line up with those of any other case."""
    for first in range(0, run.replications[case], REPLICATIONS_AT_ONCE):
        blocks = run.scan(
            "runs", "profit_cents theo_cents cost_cents win_cents turned_away", case,
            replication=range(first, first + REPLICATIONS_AT_ONCE),
        )  # fmt: skip
        yield np.hstack(
            [
                [
                    b["profit_cents"],
                    expected_profit(run.scenario.cases[case], b),
                    b["win_cents"],
                    b["turned_away"],
                ]
                for b in blocks
            ]
        )


def compare(run: Run, base: int = 0) -> list[Difference]:
    if len(run.replications) < 2:
        raise ScenarioError(
            "this run has only one case; give the scenario a 'sweep' to compare cases"
        )
    run.require(base)
    differences = []
    for case in sorted(run.replications.keys() - {base}):
        samples = [(Moments(), Moments(), Moments()) for _ in MEASURES]
        for ours, theirs in zip(_measures(run, case), _measures(run, base), strict=True):
            for moments, our, their in zip(samples, ours, theirs, strict=True):
                for sample, values in zip(moments, (our - their, our, their), strict=True):
                    sample.add(values)
        for measure, (paired, *apart) in zip(MEASURES, samples, strict=True):
            differences.append(
                _difference(case, measure, paired.mean, [paired] if run.scenario.paired else apart)
            )
    return differences


def _difference(case: int, measure: str, mean: float, samples: list[Moments]) -> Difference:
    """One sample of paired differences, or two independent ones by Welch's method."""
    days, variance = samples[0].count, sum(sample.variance for sample in samples)
    spread = sum(sample.variance**2 for sample in samples)
    freedom = (days - 1) * (variance**2 / spread if spread else 1)
    estimate = around(mean, sqrt(variance / days), freedom)
    needed = None
    if estimate.low <= 0 <= estimate.high and mean and not isnan(variance):
        needed = max(days + 1, ceil(variance * (ERRORS_TO_SETTLE / mean) ** 2))
        unit = 10 ** max(0, len(str(needed)) - 2)
        needed = -(-needed // unit) * unit
    return Difference(case, measure, estimate, needed, heavy_tail(samples, mean) is not None)

"""The check of coverage: how often intervals hold truths that are known apart from the simulator.

Usage: python benchmarks/intervals.py [--runs N] [--sizes N,N] [NAME ...]

It exits with 1 if any figure's intervals fall short, or if one has an impossible end.
"""

from __future__ import annotations

import argparse
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from math import isnan

import numpy as np
from known_truths import KNOWN, ROOTS, Known, KnownRoot
from scipy.stats import binom

import casino
from casino.analysis.comparison import compare
from casino.analysis.estimates import Estimate
from casino.analysis.groups import group_figures
from casino.analysis.pits import pit_figures
from casino.analysis.queues import waits_by_hour
from casino.analysis.summary import summarise
from casino.engines.calendar.engine import play
from casino.scenario.loading import load_scenario
from casino.scenario.model import Scenario
from casino.store.filters import Filters
from casino.store.manifest import Shard
from casino.store.reading import Run, RunInMemory
from casino.store.tables import Block, block_rows, select

SIZES = (20, 200, 2000)  # replications in a run
LEAST_COVERAGE = 0.9
# Coverage is measured with error. It falls short if luck would so seldom make it look so bad.
BAD_LUCK = 0.01
MOST_WAGERS = 100_000  # for each run asked for. A longer scenario gets fewer runs, down to these
FEWEST_RUNS = 50
REPLICATIONS_AT_ONCE = 10_000
SOLVING_WORK = "100ms"  # so little that most searches stop at the limit
SHARES = ("broke", "losing", "turned_away", "occupancy", "ahead", "priced_out", "waited")
NEVER_NEGATIVE = (*SHARES, "visits", "handle", "rebate", "jackpot", "liability", "wait_ms", "drop")


class Kept(RunInMemory):
    def add(self, table: str, block: Block) -> None:
        """An engine uses a block's memory again, so the rows are copied."""
        super().add(table, select(block, np.arange(block_rows(block))))


class Played(Run):
    """Some replications of every case, cut from a longer run in memory."""

    def __init__(self, scenario: Scenario, whole: list[RunInMemory], days: range) -> None:
        self._scenario, self._whole, self._days = scenario, whole, days
        self.shards = [
            Shard(c.number, days.start, len(days), "fast", False) for c in scenario.cases
        ]

    @property
    def scenario(self) -> Scenario:
        return self._scenario

    def _blocks(self, table: str, columns: list[str], filters: Filters) -> Iterator[Block]:
        (case,) = filters["case"]
        for block in self._whole[case]._blocks(table, [*columns, "replication"], filters):
            first, end = block["replication"].searchsorted([self._days.start, self._days.stop])
            if first < end:
                yield select(block, slice(first, end))


def runs_of(scenario: Scenario, size: int, runs: int) -> Iterator[Played]:
    """Every replication has streams of its own, so these are as independent as other seeds."""
    everything, at_once = range(runs * size), size * -(-REPLICATIONS_AT_ONCE // size)
    for days in (everything[first : first + at_once] for first in everything[::at_once]):
        whole = []
        for case in scenario.cases:
            shard = Shard(case.number, days.start, len(days), "fast", False)
            whole.append(Kept(scenario, shard))
            play(case, days, False, whole[-1])
        for first in days[::size]:
            yield Played(scenario, whole, range(first, first + size))


def figures_of(run: Run, wanted: Collection[str]) -> dict[str, Estimate]:
    """Return the figures that users see, in dollars, from the reducers that `wanted` needs."""
    if len(run.replications) > 1:
        found = {f"compare.{each.key}": each.estimate for each in compare(run)}
    else:
        summary = summarise(run, 0)
        found = {
            "win_cents": summary.total.win,
            "expected_win_cents": summary.total.expected,
            "median_win_cents": summary.median_win,
            "profit_cents": summary.profit,
            "expected_profit_cents": summary.expected_profit,
            "expected_result_cents": summary.expected_result,
            "reserve_99_cents": summary.reserve[0.99],
            "liability_cents": summary.liability,
            "losing": summary.losing,
            "broke": summary.broke,
            **summary.given_back,
            **(vars(summary.queues) if summary.queues else {}),
        }
        if "first_hour_wait_ms" in wanted:
            found["first_hour_wait_ms"] = waits_by_hour(run, 0, 2, 1)[0]
        if any("." in name for name in wanted):
            for owner, own in (pit_figures(run, 0) | group_figures(run, 0)).items():
                found |= {f"{owner}.{name}": each for name, each in own.items()}
    return {
        name.removesuffix("_cents"): each.times(0.01) if name.endswith("_cents") else each
        for name, each in found.items()
        if isinstance(each, Estimate)
    }


def is_impossible(name: str, estimate: Estimate) -> bool:
    value, low, high = estimate
    if low > value or high < value:
        return True
    if name.startswith("compare."):
        return False
    return (name.endswith(NEVER_NEGATIVE) and low < 0) or (name.endswith(SHARES) and high > 1)


@dataclass
class Coverage:
    """Of one scenario at one size. The counts are by figure."""

    runs: int
    given: Counter[str] = field(default_factory=Counter)
    held: Counter[str] = field(default_factory=Counter)
    impossible: set[str] = field(default_factory=set)

    @property
    def faults(self) -> list[str]:
        short = [
            f"{name} held in {self.held[name]} of {given}"
            for name, given in self.given.items()
            if binom.cdf(self.held[name], given, LEAST_COVERAGE) < BAD_LUCK
        ]
        return short + [f"{name} has an impossible end" for name in sorted(self.impossible)]

    def __str__(self) -> str:
        often = [name for name, given in self.given.items() if given >= self.runs / 2]
        if not often:
            return "none given"
        worst = min(often, key=lambda name: self.held[name] / self.given[name])
        return f"{self.held[worst] / self.given[worst]:.1%} of {self.given[worst]} ({worst})"


def coverage(known: Known, size: int, runs: int, seed: int = 1) -> Coverage:
    scenario, found = load_scenario(known.scenario, default_seed=seed), Coverage(runs)
    for run in runs_of(scenario, size, runs):
        figures = figures_of(run, known.truths)
        found.impossible |= {name for name, each in figures.items() if is_impossible(name, each)}
        for name, truth in known.truths.items():
            _, low, high = figures[name]
            if not (isnan(low) and isnan(high)):
                slack = known.accuracy + 1e-9 * abs(truth)
                found.given[name] += 1
                found.held[name] += not (truth + slack < low or truth - slack > high)
    return found


def root_coverage(known: KnownRoot, runs: int, work: str = SOLVING_WORK) -> Coverage:
    """Solve with each of many seeds. A search that gives no answer counts as a miss."""
    found = Coverage(runs)
    for seed in range(runs):
        solved = casino.solve(*known[:3], seed=seed, work=work, workers=1)
        found.given["answer"] += 1
        if answer := solved.answer:
            is_above = answer["low"] is None or answer["low"] <= known.truth
            is_below = answer["high"] is None or known.truth <= answer["high"]
            found.held["answer"] += is_above and is_below
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"of {', '.join([*KNOWN, *ROOTS])}".replace("%", "%%"),
    )
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--sizes", default=",".join(map(str, SIZES)))
    arguments, faults = parser.parse_args(), []
    warnings.simplefilter("ignore", UserWarning)  # the scenarios are odd on purpose
    totals: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(2, int))
    print("The figure whose intervals held least often, by replications in a run:")
    for name in arguments.names or [*KNOWN, *ROOTS]:
        if name in ROOTS:
            found = root_coverage(ROOTS[name], arguments.runs)
            faults += [f"{name}: {fault}" for fault in found.faults]
            print(f"{name:<28}", found, flush=True)
            continue
        known, cells = KNOWN[name](), []
        for seed, size in enumerate(map(int, arguments.sizes.split(",")), 1):
            affordable = MOST_WAGERS * arguments.runs // (size * known.wagers)
            found = coverage(known, size, min(arguments.runs, max(FEWEST_RUNS, affordable)), seed)
            totals[size] += found.held.total(), found.given.total()
            cells.append(f"{size}: {found!s:<38}")
            faults += [f"{name}, {size} replications: {fault}" for fault in found.faults]
        print(f"{name:<28}", *cells, flush=True)
    for size, (held, given) in totals.items():
        print(
            f"With {size:,} replications, {held / max(1, given):.1%} of {given:,} intervals held."
        )
    print(*faults or ["No figure fell short, and no end was impossible."], sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

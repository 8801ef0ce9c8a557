"""The check of `--precision`: how often a run whose size it chose holds a known truth.

Usage: python benchmarks/chosen_sizes.py [--runs N]

It exits with 1 if the intervals of any scenario fall short.
"""

from __future__ import annotations

import argparse
import sys
import warnings
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import known_truths
from intervals import BAD_LUCK, Kept
from known_truths import with_a_house_that_may_break
from scipy.stats import binom

from casino.analysis.estimates import Moments
from casino.analysis.means import means_of, totals
from casino.batch.precision import FIRST_PILOT, after_pilot, after_run, read_precision
from casino.engines.calendar.engine import play
from casino.scenario.loading import load_scenario
from casino.scenario.model import Scenario
from casino.store.manifest import Shard

ASKED = {
    "gambler's ruin": (known_truths.gamblers_ruin(5, 10), "5%"),
    "rebate": (known_truths.rebate(), "$1"),
    # These two are skewed. The house's bankroll keeps their means from being calculated.
    "martingale": (with_a_house_that_may_break(known_truths.system("martingale", 63, 20)), "10%"),
    "snowball": (with_a_house_that_may_break(known_truths.share_of_balance(20, 30)), "10%"),
}


class Tally(NamedTuple):
    runs: int
    held: int
    started_again: int
    median_size: float
    widest: float  # margin, as a share of the one asked for

    @property
    def falls_short(self) -> bool:
        return bool(binom.cdf(self.held, self.runs, 0.95) < BAD_LUCK or self.widest > 1)


def _played(scenario: Scenario, seed: str, size: int) -> Kept:
    run = Kept(scenario, Shard(0, 0, size, "fast", False))
    play(replace(scenario.cases[0], seed=seed), range(size), False, run)
    return run


def tally(name: str, runs: int) -> Tally:
    """Follow `casino run --precision` in memory, with each of so many seeds."""
    known, text = ASKED[name]
    scenario, precision = load_scenario(known.scenario), read_precision(text)
    truth = 100 * known.truths["expected_profit"]
    held, started_again, sizes, widest = 0, 0, [], 0.0
    for seed in range(runs):
        step = FIRST_PILOT
        while step.is_pilot:
            step = after_pilot(_played(scenario, f"{seed}/pilot", step.replications), precision, 0)
        run = _played(scenario, str(seed), step.replications)
        while more := after_run(run, precision):
            run, started_again = _played(scenario, str(seed), more.replications), started_again + 1
        profits = Moments()
        for piece in totals(run, 0):
            profits.add(piece["expected_profit"])
        judgement = means_of(run, 0).expected_judgement("expected_profit")
        value, low, high = judgement.expected(profits.estimate)
        held += low - 1e-6 <= truth <= high + 1e-6
        widest = max(widest, (high - low) / 2 / (precision.cents or precision.share * abs(value)))
        sizes.append(run.replications[0])
    return Tally(runs, held, started_again, median(sizes), widest)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs, falls_short = parser.parse_args().runs, False
    warnings.simplefilter("ignore", UserWarning)  # the scenarios are odd on purpose
    for name, (_, precision) in ASKED.items():
        found = tally(name, runs)
        falls_short |= found.falls_short
        print(
            f"{name}, to {precision}: {found.held} of {runs} intervals held, with a median of "
            f"{found.median_size:,.0f} replications; {found.started_again} started again",
            flush=True,
        )
    return falls_short


if __name__ == "__main__":
    sys.exit(main())

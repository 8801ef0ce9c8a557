"""The search, on responses whose crossings and noise are known."""

from math import exp, sqrt

import numpy as np
import pytest
from scipy.stats import binom

from casino.analysis.estimates import Estimate
from casino.solving.search import Search

LAST = 10_000


class Noisy:
    """A curve with normal noise, of which the share `paired` is the same at every position."""

    def __init__(self, curve, seed, sd=1.0, paired=1.0):
        self.curve, self.seed, self.sd, self.paired = curve, seed, sd, paired
        self.played, self.stages, self.has_piloted = 0, [], False

    def shortfall(self, position, replications):
        shared, own = (
            np.random.default_rng([self.seed, replications.start, *more]).normal()
            for more in ([], [position + 1])
        )
        error = self.sd / sqrt(len(replications))
        luck = sqrt(self.paired) * shared + sqrt(1 - self.paired) * own
        value = self.curve(position / LAST) + error * luck
        self.played += len(replications)
        self.stages[-1].add(replications)
        return Estimate(value, value - 1.96 * error, value + 1.96 * error)

    def seconds(self, position):
        return 1

    def most_replications(self, position):
        return 10**9

    def begin(self, stage, replications):
        self.stages.append(set())
        self.has_piloted |= stage == "pilot"


def crossings(response, work=1e8):
    search = Search(response, 0, LAST, work)
    return list(search.crossings(search.scan(1)))


CURVES = {
    "straight": lambda x: x - 0.37,
    "bent": lambda x: exp(-9 * x) - exp(-9 * 0.37),
    "a step beside a shelf": lambda x: -0.02 if x < 0.37 else 1,
    "flat at the crossing": lambda x: 20 * (x - 0.37) ** 3,
}


@pytest.mark.long_after(1)
@pytest.mark.parametrize("work", [1e5, 1e8])
@pytest.mark.parametrize("paired", [1, 0.3])
@pytest.mark.parametrize("shape", CURVES)
def test_the_interval_holds(shape, paired, work):
    runs, held = 200, 0
    for seed in range(runs):
        found = crossings(Noisy(CURVES[shape], seed, paired=paired), work)
        held += len(found) == 1 and found[0].low <= 3700 <= found[0].high
    assert held >= binom.ppf(0.001, runs, 0.95)


def test_it_reaches_the_aim_on_draws_that_no_earlier_stage_saw():
    response = Noisy(CURVES["straight"], 1)
    (found,) = crossings(response)
    assert 30 < found.high - found.low <= LAST / 100 and not found.is_limited
    assert response.has_piloted
    *earlier, (last,) = response.stages
    assert last == found.played.replications
    assert all(draws.stop <= last.start for stage in earlier for draws in stage)


def test_a_limit_on_work_leaves_a_wider_interval():
    response = Noisy(CURVES["straight"], 1)
    (found,) = crossings(response, work=50_000)
    assert found.is_limited and found.high - found.low > LAST / 100
    assert response.played < 1.3 * 50_000
    assert not response.has_piloted


def test_each_of_several_crossings_is_found():
    first, second = crossings(Noisy(lambda x: 9 * (x - 0.2) * (x - 0.7), 1))
    assert abs(first.position - 2000) < 100 and abs(second.position - 7000) < 100
    assert first.first_side == -second.first_side


def test_a_curve_that_only_touches_is_neither_a_crossing_nor_ruled_out():
    search = Search(Noisy(lambda x: 9 * (x - 0.5) ** 2, 1), 0, LAST, 1e5)
    scan = search.scan(1)
    assert not list(search.crossings(scan)) and search.near_misses(scan) == [(3750, 6250)]


def test_a_crossing_at_an_end_leaves_that_end_open():
    (found,) = crossings(Noisy(lambda x: x, 1))
    assert found.is_open_below and not found.is_open_above

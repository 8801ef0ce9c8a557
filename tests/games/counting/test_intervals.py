"""The interval of a mean whose wins have a heavy tail."""

import numpy as np

from casino.games.counting.intervals import HeavySample, mean_interval


def test_the_interval_holds_where_the_usual_one_does_not():
    random, held, usual = np.random.default_rng(1), 0, 0
    for _ in range(400):
        results, sample = random.lognormal(0, 2, 500), HeavySample()
        sample.add(results)
        found = mean_interval([(1, sample)])
        held += found["low"] <= np.exp(2) <= found["high"]
        usual += abs(results.mean() - np.exp(2)) <= 1.96 * results.std() / 500**0.5
    assert usual < 0.87 * 400 and held >= 0.93 * 400

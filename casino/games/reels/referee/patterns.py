"""Finds the best pattern on a one-line machine."""

from __future__ import annotations

import numpy as np

from casino.core.streams import Words
from casino.games.reels.stated import OneLineRules


def best_patterns(rules: OneLineRules, stops: Words, coins: int) -> Words:
    """Return the pay of each spin's best match, given a row of stops, from 0, for each reel.

    A stop such as `bar+7` counts as either symbol.
    """
    best = np.zeros(stops.shape[1], np.int64)
    for _, match, pays in rules.patterns:
        is_matched = np.ones(len(best), bool)
        for fitting, strip, shown in zip(match, rules.strips, stops, strict=True):
            if fitting is not None:
                fits = [any(symbol in fitting for symbol in stop.split("+")) for stop in strip]
                is_matched &= np.array(fits)[shown]
        best = np.maximum(best, is_matched * pays[coins - 1])
    return best

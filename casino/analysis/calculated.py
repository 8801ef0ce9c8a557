"""The groups of a case whose mean visit can be calculated, in place of being sampled."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.scenario.model import Case


class CalculatedGroup(NamedTuple):
    """Amounts are the house's, in cents a visit."""

    pit: str
    count: int
    win: float
    given_back: float  # in comps and rebates
    accuracy: float
    by_round: NDArray[np.float64]  # the win so far, from round 0


def calculated_groups(case: Case) -> dict[str, CalculatedGroup]:
    return {}


def mean_earnings(groups: list[CalculatedGroup]) -> NDArray[np.float64]:
    """Return the house's mean win so far, once every player has had each round."""
    rounds = max(len(each.by_round) for each in groups)
    curves = [
        each.count * np.pad(each.by_round, (0, rounds - len(each.by_round)), "edge")
        for each in groups
    ]
    return np.asarray(np.sum(curves, axis=0))

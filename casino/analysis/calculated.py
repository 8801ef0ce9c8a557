"""The groups of a case whose mean visit can be calculated, in place of being sampled."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from math import nan

import numpy as np
from numpy.typing import NDArray

from casino.exact.visit_means import Calculated, MeanVisit, mean_visit
from casino.scenario.model import Case, Group

ROUGH = 0.01  # a calculation whose error may be over this share is no better than a sound sample
MOST_ROUNDS = 1_000_000  # for which the mean earnings are listed


def calculated_groups(case: Case, unsampled: Collection[str]) -> dict[str, MeanVisit]:
    """Return all that can be calculated, provided that one of the `unsampled` groups can be.

    The books are kept by table, so a pit is calculated for all of its groups or for none.
    """
    present = [group for group in case.groups if group.count or group.arrivals]
    if not any(mean_visit(case, group) for group in present if group.name in unsampled):
        return {}
    visits = {group.name: mean_visit(case, group) for group in present}
    left_out = _pits_of(group for group in present if not visits[group.name])
    known = {name: visit for name, visit in visits.items() if visit}
    rough = {v.pit for v in known.values() if v.loss.error > ROUGH * abs(v.loss.value)}
    left_out |= rough - _pits_of(group for group in present if group.name in unsampled)
    return {name: visit for name, visit in known.items() if visit.pit not in left_out}


def _pits_of(groups: Iterable[Group]) -> set[str]:
    return {choice.pit.name for group in groups for choice in group.choices}


def given_back(visit: MeanVisit) -> Calculated:
    """Return the cents of comps and rebates in a visit, or NaN if they cannot be calculated."""
    if not (visit.comps and visit.rebate):
        return Calculated(nan)
    return Calculated(
        visit.comps.value + visit.rebate.value, visit.comps.error + visit.rebate.error
    )


def mean_earnings(case: Case, groups: dict[str, MeanVisit]) -> NDArray[np.float64] | None:
    """Return the house's mean win so far, once every player has had each round from 0."""
    present = {group.name for group in case.groups if group.count}
    if case.has_arrivals or not groups or groups.keys() != present:
        return None
    visits = groups.values()
    rounds = np.arange(min(MOST_ROUNDS, max(visit.rounds[-1] for visit in visits)) + 1)
    curves = [v.visits * np.interp(rounds, v.rounds, v.loss_by_round) for v in visits]
    return np.asarray(np.sum(curves, axis=0))

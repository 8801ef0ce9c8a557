"""The comps and the loss rebate that a visit has earned."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Ints
from casino.auditing.sums import share_of


def given_back(
    plan: FloorPlan, group: Ints, theo: NDArray[np.float64], loss: Ints
) -> dict[str, Ints]:
    """By column. Both round down, and neither is ever negative."""
    parts, whole = plan.comps[:, group]
    comps = np.floor(theo.clip(0) * parts / whole + 1e-6)  # floats miss whole amounts by less
    return {"comps_cents": comps.astype(np.int64), "rebate_cents": rebate_on(plan, group, loss)}


def rebate_on(plan: FloorPlan, group: Ints, loss: Ints) -> Ints:
    return share_of(loss.clip(0), *plan.rebate[:, group]).astype(np.int64)

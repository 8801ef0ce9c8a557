"""The one expected profit, for any rows of `hours` or `runs`."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from casino.scenario.model import Case
from casino.store.tables import Block

PROFIT_COLUMNS = ("expected_cents", "cost_cents", "rebate_cents", "expected_rebate_cents")


def expected_profit(case: Case, rows: Block) -> NDArray[np.float64]:
    """Return each row's profit with the luck taken out of its win and its rebates."""
    costs = rows["cost_cents"] - rows["rebate_cents"] + rows["expected_rebate_cents"]
    return np.asarray(rows["expected_cents"] * (1 - float(case.house.tax)) - costs, float)

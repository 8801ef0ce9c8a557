"""From the win to the profit, line by line."""

from __future__ import annotations

from collections import defaultdict

from casino.analysis.estimates import Estimate, Moments
from casino.analysis.means import means_of
from casino.store.reading import Run

# The lines that are a stored column, and those that are one with its sign changed.
TAKEN_IN = {"handle": "handle_cents", "win": "win_cents", "profit": "profit_cents"}
PAID_OUT = {
    "jackpots": "jackpot_cents",
    "meters": "meter_cents",
    "comps": "comps_cents",
    "rebates": "rebate_cents",
    "tax": "tax_cents",
}


def statement(run: Run, case: int) -> dict[str, Estimate]:
    """Return each line's mean in cents. What the house pays is negative, so the lines add up."""
    means, stored = means_of(run, case), [*TAKEN_IN.values(), *PAID_OUT.values()]
    sums: dict[str, Moments] = defaultdict(Moments)
    for block in run.scan("runs", " ".join([*stored, "cost_cents"]), case):
        for column in stored:
            sums[column].add(block[column])
        sums["payouts"].add(block["handle_cents"] - block["win_cents"] - block["jackpot_cents"])
        sums["tables"].add(block["cost_cents"] - block["comps_cents"] - block["rebate_cents"])
    lines = {line: means.seen(c, sums[c].estimate) for line, c in (TAKEN_IN | PAID_OUT).items()}
    lines |= {line: -lines[line] for line in PAID_OUT}
    of_handle, of_win = (
        means.seen_judgement(c, sums[c].mean) for c in ("handle_cents", "win_cents")
    )
    lines["payouts"] = -of_handle.beside(of_win).seen(sums["payouts"].estimate).at_least(0)
    lines["tables"] = -sums["tables"].estimate.not_below_zero()
    return lines

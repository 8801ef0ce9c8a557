"""From the win to the profit, line by line."""

from __future__ import annotations

from collections import defaultdict

from casino.analysis.estimates import Estimate, Moments
from casino.store.reading import Run

OWN_LINES = ("jackpot_cents", "comps_cents", "rebate_cents")  # format 1 has none of them


def statement(run: Run, case: int) -> dict[str, Estimate]:
    """Means a replication, in cents. What the house pays is negative, so the lines add up."""
    stored = [name for name in OWN_LINES if name in run.schema("runs").names]
    columns = " ".join(["handle_cents win_cents cost_cents tax_cents profit_cents", *stored])
    lines: dict[str, Moments] = defaultdict(Moments)
    for block in run.scan("runs", columns, case):
        handle, win = block["handle_cents"], block["win_cents"]
        jackpots, comps, rebates = (block.get(name, 0 * win) for name in OWN_LINES)
        amounts = {
            "handle": handle,
            "payouts": win + jackpots - handle,
            "jackpots": -jackpots,
            "win": win,
            "tables": comps + rebates - block["cost_cents"],
            "comps": -comps,
            "rebates": -rebates,
            "tax": -block["tax_cents"],
            "profit": block["profit_cents"],
        }
        for name, cents in amounts.items():
            lines[name].add(cents)
    return {name: moments.estimate for name, moments in lines.items()}

"""How each group of guests fared, from the `players` table."""

from __future__ import annotations

from collections import Counter

import numpy as np

from casino.analysis.estimates import Estimate, Measured, Moments, Ratio, by_replication
from casino.analysis.quantiles import Spread
from casino.core.tallies import added_up
from casino.store.reading import Run
from casino.store.tables import Block

SHARES = ("ahead", "broke", "turned_away", "priced_out")
END_LEVELS = (5, 25, 50, 75, 95)  # percent
GroupFigures = dict[str, Estimate | float]
STORED = ("handle_cents", "theo_cents", "comps_cents", "rebate_cents", "sittings")


def group_figures(run: Run, case: int) -> dict[str, GroupFigures]:
    """Means and shares are over all of a group's visits, also those without a bet."""
    names = [group.name for group in run.scenario.cases[case].groups]
    stored = [name for name in STORED if name in run.schema("players").names]
    nets, rounds = [Moments() for _ in names], [Counter[int]() for _ in names]
    ends = [Spread() for _ in names]

    def measure(block: Block) -> Measured:
        group, net = block["group"].map(names.index), block["end_cents"] - block["start_cents"]
        order, sizes = group.argsort(kind="stable"), np.bincount(group)
        for at, rows in enumerate(np.split(order, sizes.cumsum()[:-1])):
            if len(rows):
                nets[at].add(net[rows])
                ends[at].add(block["end_cents"][rows])
                seen, _, times = added_up(block["rounds"][rows], np.ones_like(rows))
                rounds[at].update(dict(zip(seen.tolist(), times.tolist(), strict=True)))
        broke, no_seat, priced_out = (
            block["reason"].map(reason.__eq__, bool)
            for reason in ("broke", "no_seat", "priced_out")
        )
        shares = net > 0, broke & (block["rounds"] > 0), no_seat, priced_out
        return group, [None, net, *shares, *(block[name] for name in stored)]

    columns = ["mean_net_cents", *SHARES, *(f"mean_{name}" for name in stored)]
    ratios, visits = (
        [{name: Ratio() for name in columns} for _ in names],
        [Moments() for _ in names],
    )
    read = " ".join(["replication group start_cents end_cents rounds reason", *stored])
    for counts, *sums in by_replication(run.scan("players", read, case), len(names), measure):
        for at, own in enumerate(ratios):
            visits[at].add(counts[at])
            for ratio, tops in zip(own.values(), sums, strict=True):
                ratio.add(tops[at], counts[at])
    days = run.replications[case]
    return {
        name: {
            "visits": visits[at].pad(days).estimate,
            **{
                n: r.share(days) if n in SHARES else r.estimate(days) for n, r in ratios[at].items()
            },
            "sd_net_cents": nets[at].variance ** 0.5,
            "median_rounds": _median(rounds[at]),
            **{f"end_{level}_cents": ends[at].at(level / 100) for level in END_LEVELS},
        }
        for at, name in enumerate(names)
    }


def _median(counts: Counter[int]) -> float:
    if not counts:
        return np.nan
    values, total = np.array(sorted(counts)), counts.total()
    reached = np.cumsum([counts[value] for value in values])
    return float(values[reached.searchsorted([(total + 1) // 2, total // 2 + 1])].mean())

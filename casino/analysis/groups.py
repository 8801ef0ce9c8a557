"""How each group of guests fared, from the `players` table."""

from __future__ import annotations

from collections import Counter

import numpy as np

from casino.analysis.estimates import Estimate, Measured, Moments, Ratio, by_replication
from casino.analysis.means import WHOLE_VISITS, Means, means_of
from casino.analysis.quantiles import QuantileSketch
from casino.analysis.trust import Measure
from casino.core.money import MAX_CENTS
from casino.core.tallies import added_up
from casino.scenario.group_model import Group
from casino.scenario.long_run import funds_span
from casino.store.reading import Run
from casino.store.tables import Block

SHARES = ("ahead", "broke", "turned_away", "priced_out")
END_LEVELS = (5, 25, 50, 75, 95)  # percent
GroupFigures = dict[str, Estimate | float]
STORED = ("handle_cents", "theo_cents", "comps_cents", "rebate_cents", "sittings", "expected_cents")


def group_figures(run: Run, case: int) -> dict[str, GroupFigures]:
    """Return each group's means and shares over all of its visits, also those without a bet."""
    names = [group.name for group in run.scenario.cases[case].groups]
    nets, rounds = [Moments() for _ in names], [Counter[int]() for _ in names]
    ends = [
        QuantileSketch(funds_span(group, group.traits.bankroll)[0])
        for group in run.scenario.cases[case].groups
    ]

    def measure(block: Block) -> Measured:
        group, net = block["group"].map(names.index), block["end_cents"] - block["start_cents"]
        order, sizes = group.argsort(kind="stable"), np.bincount(group)
        for at, rows in enumerate(np.split(order, sizes.cumsum()[:-1])):
            if len(rows):
                nets[at].add(net[rows])
                ends[at].add(block["end_cents"][rows])
                seen, _, times = added_up(block["rounds"][rows], np.ones_like(rows))
                rounds[at].update(dict(zip(seen.tolist(), times.tolist(), strict=True)))
        reason = block["reason"]
        broke = reason.among(["broke"]) & (block["rounds"] > 0)
        shares = net > 0, broke, reason.among(["no_seat"]), reason.among(["priced_out"])
        return group, [None, net, *shares, *(block[name] for name in STORED)]

    columns = ["mean_net_cents", *SHARES, *(f"mean_{name}" for name in STORED)]
    ratios = [{name: Ratio() for name in columns} for _ in names]
    visits = [Moments() for _ in names]
    read = " ".join(["replication group start_cents end_cents rounds reason", *STORED])
    blocks = run.scan("players", read, case, arrived_ms=WHOLE_VISITS)
    for counts, *sums in by_replication(blocks, len(names), measure):
        for at, own in enumerate(ratios):
            visits[at].add(counts[at])
            for ratio, tops in zip(own.values(), sums, strict=True):
                ratio.add(tops[at], counts[at])
    means = means_of(run, case)
    return {
        name: {
            **_estimates(means, means.case.groups[at], visits[at], ratios[at]),
            "sd_net_cents": nets[at].variance ** 0.5,
            "median_rounds": _median(rounds[at]),
            **{f"end_{level}_cents": ends[at].at(level / 100) for level in END_LEVELS},
        }
        for at, name in enumerate(names)
    }


def _estimates(
    means: Means, group: Group, visits: Moments, ratios: dict[str, Ratio]
) -> dict[str, Estimate]:
    days, own = means.replications, [group.name]
    _, richest = funds_span(group, group.traits.bankroll)
    count = visits.pad(days).estimate
    if means.case.processes:  # which may give a guest any bankroll
        richest = MAX_CENTS
    if group.arrivals or means.case.processes:
        count = count.not_below_zero()
    seen = {name: ratio.estimate(days) for name, ratio in ratios.items()}
    of_win, of_expected = (
        means.trust.of(measure, groups=own).per(count.value)._replace(most=richest)
        for measure in (Measure.WIN, Measure.EXPECTED_WIN)
    )
    expected = of_expected.expected(seen["mean_expected_cents"])
    if calculated := means.calculated.get(group.name):
        win, accuracy = calculated.loss
        expected = Estimate(win, win - accuracy, win + accuracy).at_most(of_expected.most)
    return {
        "visits": count,
        "expected_net_cents": -expected,
        "mean_net_cents": -of_win.seen(-seen["mean_net_cents"]),
        **{name: ratios[name].share(days) for name in SHARES},
        **{
            f"mean_{name}": means.seen(name, seen[f"mean_{name}"], groups=own, per=count.value)
            for name in STORED
            if name != "expected_cents"
        },
        "mean_expected_cents": expected,
    }


def _median(counts: Counter[int]) -> float:
    if not counts:
        return np.nan
    values, total = np.array(sorted(counts)), counts.total()
    reached = np.cumsum([counts[value] for value in values])
    return float(values[reached.searchsorted([(total + 1) // 2, total // 2 + 1])].mean())

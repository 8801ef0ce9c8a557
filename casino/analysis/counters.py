"""What a card counter wins, from the visits alone, so that no log is needed."""

from __future__ import annotations

from collections.abc import Callable
from math import isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Estimate, Ratio, by_replication
from casino.analysis.theo import counting_at
from casino.scenario.model import Case, Group
from casino.store.reading import Run
from casino.store.tables import Block

Floats = NDArray[np.float64]


class CounterFigures(NamedTuple):
    """From the player's side, in cents a round."""

    win: Estimate
    sd: Estimate
    rounds_to_overcome: Estimate  # one standard deviation; NaN unless they win


def counters(run: Run, case: Case) -> dict[str, CounterFigures]:
    """A visit that takes in other games too says nothing of counting, so it is left out."""
    return {
        group.name: _figures(run, case, group)
        for group in case.groups
        if counting_at(group) and (not group.moves or len(counting_at(group)) == len(group.choices))
    }


def _figures(run: Run, case: Case, group: Group) -> CounterFigures:
    tables = {label for pit in counting_at(group) for label in pit.labels}

    def per_round(of_visit: Callable[[Floats, Floats], Floats]) -> Estimate:
        def measure(block: Block) -> tuple[int, list[Floats]]:
            own = block["group"].map(group.name.__eq__, bool) & block["table"].map(
                tables.__contains__, bool
            )
            net, rounds = (block["end_cents"] - block["start_cents"]) * 1.0, block["rounds"] * 1.0
            return 0, [of_visit(net, rounds) * own, rounds * own]

        ratio, columns = Ratio(), "replication group table start_cents end_cents rounds"
        for sums in by_replication(run.scan("players", columns, case.number), 1, measure):
            ratio.add(*sums[:, 0])
        return ratio.estimate(days)

    days = run.replications[case.number]
    win = per_round(lambda net, _: net)
    if days < 2 or isnan(win.value):
        return CounterFigures(win, Estimate(nan), Estimate(nan))
    # A visit's variance is that of a round times its rounds.
    variance = per_round(lambda net, rounds: (net - win.value * rounds) ** 2 * days / (days - 1))
    sd = Estimate(*(sqrt(max(each, 0)) for each in variance))
    rounds = (
        variance.value / each**2 if each > 0 else nan for each in (win.value, win.high, win.low)
    )
    return CounterFigures(win, sd, Estimate(*rounds) if win.value > 0 else Estimate(nan))

"""What a card counter wins, from the visits alone, so that no log is needed."""

from collections.abc import Callable
from math import isnan, nan, sqrt
from typing import NamedTuple

import numpy as np

from casino.analysis.estimates import Estimate, Floats, Ratio, by_replication
from casino.analysis.means import WHOLE_VISITS, means_of
from casino.analysis.trust import Measure
from casino.scenario.group_model import Group
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.playing import counts_cards
from casino.store.reading import Run
from casino.store.tables import Block

COLUMNS = "replication group table start_cents end_cents rounds wagers expected_cents"


class CounterFigures(NamedTuple):
    """A counter's figures, from the player's side and in cents a round, watched or played."""

    win: Estimate  # expected
    sd: Estimate
    rounds_to_overcome: Estimate  # one standard deviation; NaN unless they win
    wagers: Estimate  # a round


def counting_at(group: Group) -> list[Pit]:
    return [choice.pit for choice in group.choices if counts_cards(choice)]


def counters(run: Run, case: Case) -> dict[str, CounterFigures]:
    """Return the figures of each group that counts, unless its visits take in other games too."""
    return {
        group.name: _figures(run, case, group)
        for group in case.groups
        if counting_at(group) and (not group.moves or len(counting_at(group)) == len(group.choices))
    }


def _figures(run: Run, case: Case, group: Group) -> CounterFigures:
    tables = {label for pit in counting_at(group) for label in pit.labels}
    days = run.replications[case.number]

    def per_round(of_visit: Callable[[Block], Floats]) -> Ratio:
        def measure(block: Block) -> tuple[int, list[Floats]]:
            own = block["group"].map(group.name.__eq__, bool)
            own &= block["table"].map(tables.__contains__, bool)
            return 0, [np.where(own, of_visit(block), 0), np.where(own, block["rounds"], 0)]

        ratio, visits = Ratio(), run.scan("players", COLUMNS, case.number, arrived_ms=WHOLE_VISITS)
        for sums in by_replication(visits, 1, measure):
            ratio.add(*sums[:, 0])
        return ratio

    def squared_luck(visits: Block) -> Floats:
        """Return each visit's squared luck, whose mean is a round's variance times its rounds."""
        net = visits["end_cents"] - visits["start_cents"]
        return np.asarray((net - win.value * visits["rounds"]) ** 2)

    trust, losses = means_of(run, case.number).trust, per_round(lambda b: b["expected_cents"])
    judgement = trust.of(Measure.EXPECTED_WIN, groups=[group.name]).per(losses.bottom / days)
    win = -judgement.expected(losses.estimate(days))
    wagers = per_round(lambda visits: visits["wagers"]).estimate(days).not_below_zero()
    if days < 2 or isnan(win.value):
        return CounterFigures(win, Estimate(nan), Estimate(nan), wagers)
    variance = per_round(squared_luck).estimate(days).not_below_zero()
    sd = Estimate(*map(sqrt, variance))
    wins = win.value, win.high, win.low
    rounds = (v / each**2 if each > 0 else nan for v, each in zip(variance, wins, strict=True))
    return CounterFigures(win, sd, Estimate(*rounds) if win.value > 0 else Estimate(nan), wagers)

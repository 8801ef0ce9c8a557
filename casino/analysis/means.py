"""A case's means to give: sampled where that holds, else calculated, else not at all."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from functools import cached_property
from math import inf, nan
from weakref import WeakKeyDictionary

import numpy as np

from casino.analysis.estimates import Estimate, Floats
from casino.analysis.trust import Judgement, Measure, Names, Trust, conducts_in
from casino.core.money import UNLIMITED
from casino.exact.visit_means import Calculated, MeanVisit, mean_visit
from casino.scenario.group_model import Group
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.store.tables import Block, select

REPLICATIONS_AT_ONCE = 200_000
WHOLE_VISITS = range(UNLIMITED)  # times of arrival; the guests of a warm-up came before 0
PROFIT_COLUMNS = ("expected_cents", "cost_cents", "rebate_cents", "expected_rebate_cents")
EXPECTED_COLUMNS = (*PROFIT_COLUMNS, "comps_cents")
EXPECTED_MEASURES = {
    "expected_win": Measure.EXPECTED_WIN,
    "expected_profit": Measure.EXPECTED_PROFIT,
}
NEVER_NEGATIVE = (
    "rounds",
    "sittings",
    "handle_cents",
    "drop_cents",
    "comps_cents",
    "rebate_cents",
    "jackpot_cents",
    "cost_cents",
)
ROUGH = 0.01  # a calculation whose error may be over this share is no better than a sound sample
MOST_ROUNDS = 1_000_000  # for which the mean earnings are listed


def expected_profit(case: Case, rows: Block) -> Floats:
    """Return the profit of rows of `hours` or `runs`, without the luck of win and rebates."""
    costs = rows["cost_cents"] - rows["rebate_cents"] + rows["expected_rebate_cents"]
    return np.asarray(rows["expected_cents"] * (1 - float(case.house.tax)) - costs, float)


class Means:
    """Amounts are in cents a replication. `pits` and `groups` narrow a figure to those named."""

    def __init__(self, run: Run, case: Case) -> None:
        self.case, self.replications = case, run.replications[case.number]
        self.trust = Trust(case, self.replications, conducts_in(run, case))
        self._corrected = run.corrected

    def after(self, replications: int) -> Means:
        """Return how the means would be given in a run of another size."""
        other = copy(self)
        other.replications, other.trust = replications, self.trust.after(replications)
        for cached in ("calculated", "calculated_pits"):
            vars(other).pop(cached, None)
        return other

    @cached_property
    def calculated(self) -> dict[str, MeanVisit]:
        """Return every group that can be calculated, if any group's mean cannot be sampled."""
        names = [group.name for group in self.case.groups]
        unsampled = [n for n in names if not self.trust.of(Measure.EXPECTED_WIN, groups=[n]).holds]
        if not unsampled and not self.trust.of(Measure.EXPECTED_WIN).holds:
            unsampled = names
        return calculated_groups(self.case, unsampled)

    @cached_property
    def calculated_pits(self) -> set[str]:
        return {each.pit for each in self.calculated.values()}

    def _calculated_at(self, pits: Names) -> list[MeanVisit]:
        return [g for g in self.calculated.values() if pits is None or g.pit in pits]

    def is_calculated(self, pits: Names = None) -> bool:
        return bool(self._calculated_at(pits))

    def calculated_win(self, pits: Names = None) -> float:
        return sum(each.visits * each.loss.value for each in self._calculated_at(pits))

    def expected_judgement(self, name: str, pits: Names = None) -> Judgement:
        """Judge one of EXPECTED_MEASURES. Calculated groups add only their accuracy."""
        sampled = [group.name for group in self.case.groups if group.name not in self.calculated]
        judgement = self.trust.of(EXPECTED_MEASURES[name], pits=pits, groups=sampled)
        if not (calculated := self._calculated_at(pits)):
            return judgement
        accuracy = sum(each.visits * each.loss.error for each in calculated)
        if name == "expected_profit":
            accuracy += sum(each.visits * given_back(each).error for each in calculated)
        return judgement._replace(allowance=judgement.allowance + accuracy, most=inf, least=-inf)

    def expected_sums(self, sums: Block, pits: Collection[str] | None = None) -> dict[str, Floats]:
        """Return EXPECTED_MEASURES by replication, from its sums of EXPECTED_COLUMNS at some pits.

        They must all be calculated pits, or none. A calculated pit keeps only its tables' cost.
        """
        if not (calculated := self._calculated_at(pits)):
            profit = expected_profit(self.case, sums)
            return {"expected_win": sums["expected_cents"], "expected_profit": profit}
        win = self.calculated_win(pits)
        returned = sum(each.visits * given_back(each).value for each in calculated)
        tables = sums["cost_cents"] - sums["comps_cents"] - sums["rebate_cents"]
        return {
            "expected_win": np.full(len(tables), win),
            "expected_profit": win * (1 - float(self.case.house.tax)) - returned - tables,
        }

    def seen_judgement(
        self, column: str, value: float, pits: Names = None, groups: Names = None
    ) -> Judgement:
        """Judge the mean of a stored column, which came to `value` a replication."""

        def of(measure: Measure) -> Judgement:
            return self.trust.of(measure, pits=pits, groups=groups)

        if column in ("win_cents", "profit_cents"):
            return of(Measure.WIN)
        if column == "tax_cents":
            tax = float(self.case.house.tax)
            return of(Measure.WIN).per(1 / tax) if tax else Judgement(may_be_constant=True)
        if column == "rebate_cents":
            return of(Measure.REBATE)
        if column == "jackpot_cents":
            return of(Measure.JACKPOTS)
        by_handle = of(Measure.HANDLE).in_step(value)
        if column == "meter_cents":
            of_jackpots = of(Measure.JACKPOTS)
            return of_jackpots.beside(by_handle) if self.case.jackpots else of_jackpots
        has_comps = any(g.comps for g in self.case.groups if groups is None or g.name in groups)
        if column == "cost_cents":
            return of(Measure.REBATE).beside(by_handle if has_comps else Judgement())
        if column == "comps_cents" and not has_comps:
            return Judgement(may_be_constant=True)
        return by_handle

    def seen(
        self,
        column: str,
        estimate: Estimate,
        pits: Names = None,
        groups: Names = None,
        per: float = 1,
    ) -> Estimate:
        """Return a stored column's mean a replication, or its share for each of `per` visits."""
        if column in self._corrected:
            return Estimate(nan)
        judgement = self.seen_judgement(column, estimate.value * per, pits, groups)
        given = judgement.per(per).seen(estimate)
        return given.at_least(0) if column in NEVER_NEGATIVE else given


_KNOWN: WeakKeyDictionary[Run, dict[int, Means]] = WeakKeyDictionary()


def means_of(run: Run, case: int) -> Means:
    """Return the case's means. All reducers share them, since a calculation may take a second."""
    known = _KNOWN.setdefault(run, {})
    if case not in known:
        known[case] = Means(run, run.scenario.cases[case])
    return known[case]


def totals(run: Run, case: int) -> Iterator[dict[str, Floats]]:
    """Yield each replication's totals, in pieces that line up with those of any other case.

    `expected_loss` is what the players lose on whole visits, which `visits` counts.
    """
    means, held = means_of(run, case), run.held(case)
    stored = {name: name for name in ("visits", "turned_away", "priced_out")}
    stored |= {"win": "win_cents", "profit": "profit_cents"}
    columns = [*stored.values(), *EXPECTED_COLUMNS]
    for first in range(0, len(held), REPLICATIONS_AT_ONCE):
        days = held[first : first + REPLICATIONS_AT_ONCE]
        blocks = run.scan("runs", " ".join(["replication", *columns]), case, replication=days)
        sums = _sums(blocks, columns, days)
        found = _expected(run, means, sums, days)
        found["expected_loss"] = found["expected_win"]
        if means.case.warm_up_ms:
            read = "replication expected_cents"
            visits = run.scan("players", read, case, replication=days, arrived_ms=WHOLE_VISITS)
            found["expected_loss"] = _sums(visits, ["expected_cents"], days)["expected_cents"]
        elif means.calculated and len(means.calculated) == len(means.case.groups):
            sums["visits"][:] = sum(each.visits for each in means.calculated.values())
        if "profit_cents" in run.corrected:
            sums["profit_cents"] *= nan
        yield found | {name: sums[column] for name, column in stored.items()}


def _expected(run: Run, means: Means, sums: Block, days: range) -> dict[str, Floats]:
    case, calculated = means.case, means.calculated_pits
    if len(calculated) in (0, len(case.pits)):
        return means.expected_sums(sums)
    labels = {label for label, pit in case.tables.items() if pit.name in calculated}
    columns = " ".join(["replication table", *EXPECTED_COLUMNS])
    hours = run.scan("hours", columns, case.number, replication=days)
    own = _sums((select(b, b["table"].among(labels)) for b in hours), EXPECTED_COLUMNS, days)
    sampled = means.expected_sums({name: sums[name] - own[name] for name in own}, pits=())
    return {name: each + sampled[name] for name, each in means.expected_sums(own).items()}


def _sums(blocks: Iterator[Block], columns: Collection[str], days: range) -> dict[str, Floats]:
    sums = {name: np.zeros(len(days)) for name in columns}
    for block in blocks:
        for name, own in sums.items():
            own += np.bincount(block["replication"] - days.start, block[name], len(days))
    return sums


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


def mean_earnings(case: Case, groups: dict[str, MeanVisit]) -> Floats | None:
    """Return the house's mean win so far, once every player has had each round from 0."""
    present = {group.name for group in case.groups if group.count}
    if case.has_arrivals or not groups or groups.keys() != present:
        return None
    visits = groups.values()
    rounds = np.arange(min(MOST_ROUNDS, max(visit.rounds[-1] for visit in visits)) + 1)
    curves = [v.visits * np.interp(rounds, v.rounds, v.loss_by_round) for v in visits]
    return np.asarray(np.sum(curves, axis=0))

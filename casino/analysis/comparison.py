"""Each case against a base case, as differences with intervals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import ceil, isnan, nan, sqrt

from casino.analysis.estimates import Estimate, Floats, Moments, Ratio, around, heavy_tail
from casino.analysis.means import EXPECTED_MEASURES, means_of, totals
from casino.analysis.summary import median_profit
from casino.analysis.trust import Judgement, Measure
from casino.core.errors import ScenarioError
from casino.core.money import UNLIMITED
from casino.scenario.model import Case
from casino.store.reading import Run

COUNTS = ("turned_away", "priced_out")  # of players; the other measures are in cents
MEANS = ("profit", "expected_profit", "win", "expected_win", *COUNTS, "expected_result")
# A true difference of this many standard errors shows at the 5% level four times in five.
ERRORS_TO_SETTLE = 1.96 + 0.84
# A difference whose standard error is below this share of it does not come from a few days.
WELL_SETTLED = 0.1
# Keys that change what the house keeps, and not how anyone plays.
BOOKKEEPING = ("cost_per_hour", "tax", "comps")


@dataclass(frozen=True)
class Difference:
    """A case's figure less the base's, a replication. The players' `expected_result` is a visit."""

    case: int
    measure: str
    estimate: Estimate
    needed: int | None  # replications that would settle an unclear difference of this size
    rests_on_rare_outcomes: bool  # and so has no interval
    replications: int

    @property
    def key(self) -> str:
        """Return the measure's name with its unit, as in JSON."""
        return self.measure if self.measure in COUNTS else f"{self.measure}_cents"

    @property
    def is_clear(self) -> bool:
        return self.estimate.low > 0 or self.estimate.high < 0


class _Side:
    def __init__(self, run: Run, case: int) -> None:
        self._run, self._means = run, means_of(run, case)
        self.case, self.median_profit = self._means.case, median_profit(run, case)
        loss, days = Ratio(), run.replications[case]
        for piece in totals(run, case):
            loss.add(piece["expected_loss"], piece["visits"])
        self._loss, self._visits = loss.estimate(days).value, loss.bottom / days

    def values(self) -> Iterator[dict[str, Floats]]:
        for piece in totals(self._run, self.case.number):
            # The delta method: these have the ratio as their mean, and its standard error.
            excess = piece["expected_loss"] - self._loss * piece["visits"]
            yield piece | {"expected_result": -self._loss - excess / (self._visits or nan)}

    def judgement(self, measure: str) -> Judgement:
        if measure in COUNTS:
            return Judgement()
        if measure == "expected_result":
            return self._means.expected_judgement("expected_win").per(self._visits)
        if measure in EXPECTED_MEASURES:
            return self._means.expected_judgement(measure)
        return self._means.trust.of(Measure.WIN)


def bases(run: Run, base: int = 0) -> dict[int, int]:
    """Return the case that each other is compared with: the base, under the same assumptions.

    Raise ScenarioError if there is nothing to compare.
    """
    run.require(base)
    alike: dict[str, list[int]] = {}
    for case in run.replications:
        alike.setdefault(str(run.scenario.cases[case].assumed), []).append(case)
    cases = alike[str(run.scenario.cases[base].assumed)]
    if len(cases) < 2:
        under = " under each assumption, and those are not compared" if len(alike) > 1 else ""
        raise ScenarioError(
            f"this run has only one case{under}; give the scenario 'cases' or a 'sweep' to compare"
        )
    at = cases.index(base)
    return {case: own[at] for own in alike.values() for case in own if case != own[at]}


def compare(run: Run, base: int = 0) -> list[Difference]:
    by_base = groupby(bases(run, base).items(), key=lambda pair: pair[1])
    return [each for own, pairs in by_base for each in against(run, own, dict(pairs))]


def against(run: Run, base: int, cases: Iterable[int]) -> list[Difference]:
    """Return each of these cases less the base, whatever they assume."""
    theirs = _Side(run, base)
    return [each for case in cases for each in _differences(run, _Side(run, case), theirs)]


def _differences(run: Run, ours: _Side, theirs: _Side) -> Iterator[Difference]:
    case, days, paired = ours.case.number, run.replications[ours.case.number], run.scenario.paired
    samples = {measure: (Moments(), Moments(), Moments()) for measure in MEANS}
    for our, their in zip(ours.values(), theirs.values(), strict=True):
        for measure, (gaps, own, other) in samples.items():
            gaps.add(our[measure] - their[measure])
            own.add(our[measure])
            other.add(their[measure])
    same_play = paired and _play_alike(ours.case, theirs.case)
    for measure, (gaps, *apart) in samples.items():
        judgement = ours.judgement(measure).beside(theirs.judgement(measure))
        if same_play and gaps.estimate.has_no_width:  # their luck cancels, however rare it is
            judgement = Judgement(may_be_constant=True)
        yield _difference(case, measure, gaps.mean, [gaps] if paired else apart, judgement)
    # To take the medians as independent is cautious for paired cases.
    medians = ours.median_profit.less_independent(theirs.median_profit)
    yield Difference(case, "median_profit", medians, None, False, days)


def _play_alike(ours: Case, theirs: Case) -> bool:
    same_whatever: tuple[str, ...] = BOOKKEEPING
    if ours.house.bankroll == UNLIMITED:
        same_whatever += ("loss_rebate",)
    own, other = ours.varied, theirs.varied
    changed = (path for path in own | other if own.get(path) != other.get(path))
    return all(path.rpartition(".")[2] in same_whatever for path in changed)


def _difference(
    case: int, measure: str, mean: float, samples: list[Moments], judgement: Judgement
) -> Difference:
    """Judge one sample of paired differences, or two independent ones by Welch's method."""
    days, variance = samples[0].count, sum(sample.variance for sample in samples)
    spread = sum(sample.variance**2 for sample in samples)
    freedom = (days - 1) * (variance**2 / spread if spread else 1)
    estimate = around(mean, sqrt(variance / days), freedom)
    is_expected = measure.startswith("expected_")
    estimate = judgement.expected(estimate) if is_expected else judgement.seen(estimate)
    # Two sound means may still differ only on rare days, which the scenario does not show.
    is_unsettled = sqrt(variance / days) > WELL_SETTLED * abs(mean)
    is_rare = not judgement.holds or (is_unsettled and heavy_tail(samples, mean) is not None)
    if is_rare:
        estimate = Estimate(estimate.value)
    needed = None
    is_unclear = estimate.low <= 0 <= estimate.high
    if is_unclear and abs(mean) > judgement.allowance and not isnan(variance):
        needed = max(days + 1, ceil(variance * (ERRORS_TO_SETTLE / mean) ** 2))
        unit = 10 ** max(0, len(str(needed)) - 2)
        needed = -(-needed // unit) * unit
    return Difference(case, measure, estimate, needed, is_rare, days)

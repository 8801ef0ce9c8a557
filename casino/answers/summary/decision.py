"""Which case is best under each combination of what is assumed, and what the others would cost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb, isnan, nan
from typing import Any, Literal, NamedTuple

from casino.analysis.comparison import against
from casino.analysis.estimates import Estimate
from casino.analysis.summary import Summary
from casino.answers.summary.standing import is_sound
from casino.scenario.case_labels import flow
from casino.scenario.model import Case
from casino.scenario.paths import is_for_the_house_to_choose, steps_of
from casino.store.reading import Run


class Outlook(NamedTuple):
    """One combination of what the house cannot choose, and its cases, one for each choice."""

    assumed: dict[str, Any]
    summaries: list[Summary]

    def differs_in(self, other: Outlook) -> frozenset[str]:
        return frozenset(p for p, value in self.assumed.items() if value != other.assumed[p])


def _chosen(case: Case) -> dict[str, Any]:
    """Return the settings that are the house's choice, as all those of a named case are."""
    return {
        path: value
        for path, value in case.settings.items()
        if case.name or is_for_the_house_to_choose(steps_of(path, case.definition))
    }


def outlooks_of(summaries: Sequence[Summary]) -> list[Outlook]:
    """Group the cases by what they assume. A swept value that is no choice counts as assumed."""
    assumed: dict[str, dict[str, Any]] = {}
    choices: dict[str, dict[str, Summary]] = {}
    for summary in summaries:
        case, chosen = summary.case, _chosen(summary.case)
        unchosen = {path: value for path, value in case.varied.items() if path not in chosen}
        assumed[key := flow(unchosen)] = unchosen
        choices.setdefault(key, {}).setdefault(case.name or flow(chosen), summary)
    return [Outlook(assumed[key], list(own.values())) for key, own in choices.items()]


@dataclass(frozen=True)
class Ranking:
    """The choices under one outlook. They are numbered alike under every outlook."""

    outlook: Outlook
    leader: int  # it has the highest expected profit, of those that are sound if any is
    costs: list[Estimate]  # the leader's expected profit less each choice's

    @cached_property
    def contenders(self) -> frozenset[int]:
        """Return the choices that are sound, and that the leader is not clearly ahead of."""
        pairs = enumerate(zip(self.outlook.summaries, self.costs, strict=True))
        return frozenset(at for at, (each, cost) in pairs if is_sound(each) and not cost.low > 0)

    @property
    def best(self) -> int | None:
        return self.leader if len(self.contenders) == 1 else None


class Decision:
    """The ranking of two or more choices under each outlook. Each must have an expected profit.

    A leader is picked from the results, so any two choices might have been compared. The intervals
    are therefore widened to hold for all such pairs together.
    """

    def __init__(self, run: Run, outlooks: Sequence[Outlook]) -> None:
        self._run, first = run, outlooks[0].summaries
        self.names = [s.case.name or s.case.in_words(_chosen(s.case)) for s in first]
        self.comparisons = len(outlooks) * comb(len(first), 2)
        self.rankings = list(map(self._rank, outlooks))

    def _rank(self, outlook: Outlook) -> Ranking:
        merits = [(is_sound(each), each.expected_profit.value) for each in outlook.summaries]
        leader = merits.index(max(merits))
        return Ranking(outlook, leader, [-gain for gain in self.gains(outlook, leader)])

    def gains(self, outlook: Outlook, base: int) -> list[Estimate]:
        """Return each choice's expected profit less the base's, or NaN if it cannot be trusted."""
        numbers = [summary.case.number for summary in outlook.summaries]
        gains = dict.fromkeys(numbers, Estimate(0, 0, 0))
        for each in against(self._run, numbers.pop(base), numbers):
            if each.measure == "expected_profit":
                widened = each.estimate.among(self.comparisons, each.replications - 1)
                gains[each.case] = Estimate(nan) if each.rests_on_rare_outcomes else widened
        return list(gains.values())

    @cached_property
    def never_behind(self) -> list[int]:
        """Return the choices that may be the best under every outlook."""
        return sorted(frozenset.intersection(*(each.contenders for each in self.rankings)))

    @property
    def best(self) -> int | None:
        """Return the choice, if any, that is clearly the best under every outlook."""
        bests = {ranking.best for ranking in self.rankings}
        return bests.pop() if len(bests) == 1 else None

    @property
    def verdict(self) -> Literal["best", "depends", "unclear"]:
        if self.best is not None:
            return "best"
        return "depends" if self.decided_by else "unclear"

    @cached_property
    def decided_by(self) -> list[str]:
        """Return the paths on which the best choice clearly depends.

        They are the fewest that must change to get from one outlook to another where no choice
        that might have been the best still can be.
        """
        rankings = [ranking for ranking in self.rankings if ranking.contenders]
        if not rankings or frozenset.intersection(*(each.contenders for each in rankings)):
            return []
        changes = {
            first.outlook.differs_in(second.outlook)
            for first, second in combinations(rankings, 2)
            if not first.contenders & second.contenders
        }
        least = [change for change in changes if not any(other < change for other in changes)]
        # With three choices or more, it may take several outlooks to rule them all out.
        least = least or [rankings[0].outlook.differs_in(each.outlook) for each in rankings]
        return [path for path in rankings[0].outlook.assumed if any(path in c for c in least)]

    def at_worst(self, choice: int) -> Ranking:
        """Return the ranking in which the choice costs most, or one where its cost is not known."""
        unknown = (each for each in self.rankings if isnan(each.costs[choice].value))
        return next(unknown, None) or max(self.rankings, key=lambda r: r.costs[choice].value)

    @cached_property
    def safest_first(self) -> list[int]:
        """Return the choices by what each costs at worst, with any unknown cost last."""
        worst = [self.at_worst(at).costs[at].value for at in range(len(self.names))]
        return sorted(range(len(worst)), key=lambda at: (isnan(worst[at]), worst[at]))

    def to_json(self) -> dict[str, Any]:
        def of_ranking(ranking: Ranking) -> dict[str, Any]:
            cases = [
                {
                    "case": summary.case.number,
                    "name": self.names[at],
                    "cost_cents": ranking.costs[at],
                    "may_be_best": at in ranking.contenders,
                }
                for at, summary in enumerate(ranking.outlook.summaries)
            ]
            return {"assumed": ranking.outlook.assumed, "best": name(ranking.best), "cases": cases}

        def name(choice: int | None) -> str | None:
            return None if choice is None else self.names[choice]

        return {
            "verdict": self.verdict,
            "best": name(self.best),
            "decided_by": self.decided_by,
            "comparisons": self.comparisons,
            "rankings": list(map(of_ranking, self.rankings)),
        }

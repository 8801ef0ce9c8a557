"""A decision in sentences and a table, and what is said of assumptions, which are not ranked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import isnan

from casino.answers.phrases import in_a_row, ranged
from casino.answers.summary import side_by_side, standing
from casino.answers.summary.decision import Decision, Outlook, Ranking
from casino.answers.summary.facts import Facts
from casino.scenario.case_labels import equations, flow
from casino.wording.text_table import TextTable

MOST_TOLD = 4  # of choices, and of outlooks. The table has them all


def _listed(words: Iterable[str]) -> str:
    return in_a_row(words, MOST_TOLD)


def _named(decision: Decision, *choices: int) -> str:
    return _listed(f'"{decision.names[choice]}"' for choice in choices)


def _if(outlook: Outlook) -> str:
    return f" if {equations(outlook.assumed)}" if outlook.assumed else ""


def verdict(decision: Decision) -> list[str]:
    """Say whether one case is best under every assumption and, if not, what decides."""
    rankings = decision.rankings
    if len(rankings) == 1:
        return [f"In expected profit, {_standing(decision, rankings[0])}."]
    if decision.best is not None:
        return [
            f"{_named(decision, decision.best)} is clearly best in expected profit under every "
            "assumption that was tried."
        ]
    if decision.decided_by:
        lead = (
            "No case is best under every assumption: the choice depends on "
            f"{_listed(decision.decided_by)}."
        )
    elif decision.never_behind:
        verb = "is" if len(decision.never_behind) == 1 else "are"
        lead = (
            "No case is clearly best under every assumption, but "
            f"{_named(decision, *decision.never_behind)} {verb} never clearly behind."
        )
    else:
        lead = "No case can be recommended under every assumption."
    if len({ranking.contenders for ranking in rankings}) == 1:
        return [lead, f"Under each of them, {_standing(decision, rankings[0])}."]
    if len(rankings) <= MOST_TOLD:
        each = (f"If {equations(r.outlook.assumed)}, {_standing(decision, r)}." for r in rankings)
        return [lead, *each]
    wins = Counter(ranking.best for ranking in rankings)
    unclear = wins.pop(None, 0)
    told = [f"{_named(decision, n)} under {times}" for n, times in wins.items() if n is not None]
    if unclear:
        told.append(f"none under {unclear}")
    return [lead, f"Of the {len(rankings)} that were tried, the clear best is {_listed(told)}."]


def _standing(decision: Decision, ranking: Ranking) -> str:
    if ranking.best is not None:
        return f"{_named(decision, ranking.best)} is clearly best"
    if not ranking.contenders:
        return "no case is a sound choice"
    return f"this run cannot tell apart {_named(decision, *sorted(ranking.contenders))}"


def consequences(decision: Decision) -> list[str]:
    """Say what each choice costs where it is most wrong, and which choices are not sound."""
    costs = [_cost(decision, choice) for choice in decision.safest_first]
    sentences = list(filter(None, costs))[:MOST_TOLD]
    if sentences and decision.comparisons > 1:
        sentences.append(
            "These intervals are wider than those of `casino compare`, so that all "
            f"{decision.comparisons:,} comparisons are right together 95 times in 100."
        )
    return [*sentences, *list(_flaws(decision))[:MOST_TOLD]]


def _cost(decision: Decision, choice: int) -> str:
    worst = decision.at_worst(choice)
    cost, period = worst.costs[choice], worst.outlook.summaries[choice].period
    name = _named(decision, choice)
    if isnan(cost.value):
        return f"What choosing {name} forgoes{_if(worst.outlook)} rests on rare outcomes."
    if cost.value <= 0:
        return ""
    is_often_behind = sum(each.costs[choice].value > 0 for each in decision.rankings) > 1
    return (
        f"{'At worst, choosing' if is_often_behind else 'Choosing'} {name} forgoes {ranged(cost)} "
        f"{period.each}{_if(worst.outlook)}."
    )


def _flaws(decision: Decision) -> Iterator[str]:
    """Yield a sentence on each choice that is not sound, for the first outlook where that is so."""
    for choice in range(len(decision.names)):
        for outlook in (ranking.outlook for ranking in decision.rankings):
            if flaw := standing.flaw(outlook.summaries[choice]):
                yield f"{_named(decision, choice)} is no sound choice{_if(outlook)}: {flaw}."
                break


def table(decision: Decision) -> TextTable:
    rows = []
    for ranking in decision.rankings:
        for at, summary in enumerate(ranking.outlook.summaries):
            row = {"Case": str(summary.case.number), "Choice": decision.names[at]}
            if ranking.outlook.assumed:
                row["If"] = equations(ranking.outlook.assumed)
            row["Expected profit"] = ranged(summary.expected_profit)
            row["Profit forgone"] = ranged(ranking.costs[at])
            if not standing.is_sound(summary):
                row["Profit forgone"] = "not sound"
            elif at == ranking.leader:
                row["Profit forgone"] = "best" if at == ranking.best else "leads, not clearly"
            rows.append(row)
    return TextTable.of(rows, labels=len(rows[0]) - 2)


def unranked(facts: Facts) -> list[str]:
    """Give the range of the profit over the outlooks, where there is no choice to be made."""
    first, paths = facts.summaries[0].case, _varying(facts.outlooks)
    if swept := [path for path in paths if path in first.settings]:
        sentences = [
            f"The house cannot choose {_listed(swept)}, so no value is ranked above another. To "
            "rank them all the same, name them under 'cases'."
        ]
    else:
        sentences = ["These cases differ only in what they assume, so none is ranked."]
    measure = side_by_side.ranking_column(facts)
    profits = [(measure.of(outlook.summaries[0]), outlook) for outlook in facts.outlooks]
    if not any(isnan(profit.value) for profit, _ in profits):
        profits.sort(key=lambda pair: pair[0].value)
        low, high = (
            f"{ranged(profit)} {outlook.summaries[0].period.each}{_if(outlook)}"
            for profit, outlook in (profits[0], profits[-1])
        )
        sentences.insert(0, f"The {measure.name.lower()} runs from {low} to {high}.")
    return sentences


def _varying(outlooks: Sequence[Outlook]) -> list[str]:
    first = outlooks[0]
    return [path for path in first.assumed if any(path in first.differs_in(o) for o in outlooks)]


def untested(outlooks: Sequence[Outlook]) -> list[str]:
    """Point out each assumption that changed no expected profit, though its values differ."""
    idle = []
    for path in _varying(outlooks):
        profits: dict[str, set[tuple[float, ...]]] = {}
        for outlook in outlooks:
            own = tuple(summary.expected_profit.value for summary in outlook.summaries)
            profits.setdefault(flow(outlook.assumed | {path: ""}), set()).add(own)
        if all(len(seen) == 1 and not isnan(sum(min(seen))) for seen in profits.values()):
            idle.append(path)
    return [f"The values of {_listed(idle)} made no difference to any profit."] if idle else []

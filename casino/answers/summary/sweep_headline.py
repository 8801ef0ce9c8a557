"""The headline of a sweep: which case is best for the house, at what cost, and for the players."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

from casino.analysis.summary import Summary
from casino.answers.phrases import in_a_row, ranged, share
from casino.answers.summary import decision_headline, side_by_side, standing
from casino.answers.summary.facts import Facts
from casino.answers.summary.reactions import never_react
from casino.answers.summary.side_by_side import (
    EXPECTED,
    PRICED_OUT,
    TURNED_AWAY,
    WAIT,
    SweepColumn,
)
from casino.scenario.paths import is_anybodys_choice, steps_of
from casino.wording.amounts import dollars

MOST_NAMED = 9
WIDE_GAP = 1.2  # between two reserves
UNTRUSTED = "The cases cannot be ranked, since not all have a profit that can be trusted."


def _named(summary: Summary) -> str:
    return f"{summary.case.number} ({summary.case.label})"


def _cases(summaries: Sequence[Summary]) -> str:
    """Return a phrase such as "case 2" or "cases 0, 1 and 3"."""
    numbers = [str(number) for number in sorted(each.case.number for each in summaries)]
    return f"{'case' if len(numbers) == 1 else 'cases'} {in_a_row(numbers, MOST_NAMED)}"


def _level_with(
    facts: Facts, first: Summary, others: Sequence[Summary], measure: str
) -> list[Summary]:
    """Return those of the others that `first` is not clearly ahead of."""
    differences = facts.differences(first.case.number)
    behind = {d.case for d in differences if d.measure == measure and d.estimate.high < 0}
    return [each for each in others if each is not first and each.case.number not in behind]


def winners(facts: Facts) -> list[Summary]:
    """Return each case that is sound and clearly ahead of the rest that assume the same."""
    if decision := facts.decision:
        return [r.outlook.summaries[r.best] for r in decision.rankings if r.best is not None]
    if not (facts.is_ranked and facts.is_sweep):
        return []
    first = facts.ranked[0]
    if side_by_side.ranking_column(facts) is not EXPECTED or not standing.is_sound(first):
        return []
    return [] if _level_with(facts, first, facts.ranked, facts.ranked_by) else [first]


def paragraphs(facts: Facts) -> list[str]:
    """Return the whole headline of a run that has several cases."""
    return list(filter(None, [for_the_house(facts), never_react(facts), for_the_players(facts)]))


def for_the_house(facts: Facts) -> str:
    if not facts.is_batch:
        return " ".join(_one_replication(facts.summaries))
    if decision := facts.decision:
        sentences = decision_headline.verdict(decision)
        if facts.is_ranked and decision.best is not None:
            sentences += _trade_off(facts.summaries, facts.summaries[decision.best], EXPECTED)
        sentences += [*_all_lose(facts), *decision_headline.consequences(decision)]
    elif facts.is_ranked:
        sentences = [*_ranking(facts), *_all_lose(facts)]
    else:
        has_choices = len(facts.outlooks[0].summaries) > 1
        sentences = [UNTRUSTED] if has_choices else decision_headline.unranked(facts)
        if broke := list(filter(standing.went_broke, facts.summaries)):
            sentences.append(f"The house went broke at times in {_cases(broke)}.")
    return " ".join([*sentences, *decision_headline.untested(facts.outlooks)])


def _one_replication(summaries: Sequence[Summary]) -> list[str]:
    name, amounts = "profit", [summary.profit.value for summary in summaries]
    if any(map(isnan, amounts)):  # an older run's rule for it has been corrected
        name, amounts = "win", [summary.total.win.value for summary in summaries]
    sentences = [
        f"Over the {len(amounts)} cases the house's {name} ran from {dollars(min(amounts))} to "
        f"{dollars(max(amounts))}."
    ]
    shares = [value for s in summaries if not isnan(value := TURNED_AWAY.of(s).value)]
    if any(shares):
        sentences.append(
            f"They turned away from {share(min(shares))} to {share(max(shares))} of their guests."
        )
    if broke := list(filter(standing.went_broke, summaries)):
        sentences.append(f"The house went broke in {_cases(broke)}.")
    return sentences


def _all_lose(facts: Facts) -> list[str]:
    profits = (summary.expected_profit for summary in facts.summaries)
    all_lose = all(profit.high < 0 for profit in profits)
    return ["The house is expected to lose money in every case."] if all_lose else []


def _gain_over_the_first(facts: Facts, best: Summary) -> str:
    """Return a sentence on how far the best case is ahead of the first, which is often today's."""
    first = facts.summaries[0]
    for each in facts.differences(best.case.number):
        if (each.case, each.measure) == (first.case.number, "expected_profit"):
            return f" That is {ranged(-each.estimate)} more than case {_named(first)}."
    return ""


def _ranking(facts: Facts) -> list[str]:
    measure, first = side_by_side.ranking_column(facts), facts.ranked[0]
    sound = [summary for summary in facts.ranked if standing.is_sound(summary)]
    name, sentences = measure.name.lower(), []

    def figure(summary: Summary) -> str:
        return f"{ranged(measure.of(summary))} {summary.period.each}"

    if any(isnan(measure.of(summary).value) for summary in facts.summaries):
        return [UNTRUSTED]
    if measure is not EXPECTED:
        sentences.append(
            "Not every case has a mean that can be trusted, so they are compared by the median "
            "profit, which does not say which earns most in the long run."
        )
    if not standing.is_sound(first):
        sentences.append(
            f"Case {_named(first)} has the highest {name}, {figure(first)}, but "
            f"{standing.flaw(first)}."
        )
    if not sound:
        return [*sentences, _none_is_sound(facts.summaries)]
    best = sound[0]
    if len(sound) == 1 and best is not first:
        sentences.append(
            f"Only case {_named(best)} serves its guests and never went broke. Its {name} is "
            f"{figure(best)}."
        )
    else:
        rivals = facts.ranked if best is first else sound
        level = _level_with(facts, best, rivals, facts.ranked_by)
        among = "" if best is first else "Of those that serve their guests and never went broke, "
        if level:
            verdict = (
                f"no case is clearly ahead in {name}: this run cannot tell apart "
                f"{_cases([best, *level])}. Case {_named(best)} has {figure(best)}."
            )
        else:
            others = "every other case" if best is first else "the rest of them"
            verdict = (
                f"case {_named(best)} has the highest {name} for the house, {figure(best)}, and "
                f"in that it is clearly ahead of {others}."
            )
            if best is first and measure is EXPECTED:
                verdict += _gain_over_the_first(facts, best)
        sentences.append(among + verdict if among else verdict[0].upper() + verdict[1:])
    sentences += _trade_off(facts.summaries, best, measure)
    if broke := [s for s in facts.summaries if standing.went_broke(s) and s is not first]:
        sentences.append(f"The house went broke at times in {_cases(broke)}.")
    return sentences


def _none_is_sound(summaries: Sequence[Summary]) -> str:
    busy = [summary for summary in summaries if not standing.is_empty(summary)]
    if not busy:
        return "No case can be recommended, since in each of them few guests or none place a bet."
    safest = min(busy, key=lambda summary: summary.house_broke.value)
    return (
        "No case can be recommended, since the house went broke in every one that serves its "
        f"guests. It did so least often in case {_named(safest)}: in "
        f"{standing.how_often_broke(safest)}."
    )


def _trade_off(summaries: Sequence[Summary], best: Summary, gain: SweepColumn) -> list[str]:
    """Say what the best case does worse than others that are sound and serve as many guests."""
    rivals = [s for s in summaries if standing.is_sound(s) and not standing.serves_fewer(s, best)]
    measures = side_by_side.columns(summaries)

    def least(measure: SweepColumn, among: Sequence[Summary]) -> Summary:
        return min(among, key=lambda s: (measure.of(s).value, -gain.of(s).value))

    by_rival: dict[int, tuple[Summary, list[SweepColumn]]] = {}
    for measure in measures:
        better = [s for s in rivals if _is_clearly_better(measure, s, best)]
        if measure.clause and better:
            rival = least(measure, better)
            by_rival.setdefault(rival.case.number, (rival, []))[1].append(measure)
    sentences: list[str] = []
    for rival, worse in by_rival.values():
        ours = " and ".join(m.clause.format(m.show(m.of(best).value)) for m in worse)
        theirs = " and ".join(side_by_side.cell(m, rival).partition(" (")[0] for m in worse)
        gap = dollars(gain.of(best).value - gain.of(rival).value)
        less = "which is expected to earn" if gain is EXPECTED else "whose median profit is"
        sentences.append(
            f"{'It also' if sentences else 'The trade-off: it'} {ours}, against {theirs} in case "
            f"{_named(rival)}, {less} {gap} less."
        )
    said = {measure for _, worse in by_rival.values() for measure in worse}
    unsaid = [m for m in (TURNED_AWAY, PRICED_OUT) if m not in said and m.of(best).value > 0]
    if unsaid:
        clauses = " and ".join(m.clause.format(share(m.of(best).value)) for m in unsaid)
        sentences.append(f"It {clauses}.")
    # A reserve takes many replications to settle, so a wide gap is told even if it is unclear.
    risk = measures[-1]
    safest = least(risk, rivals)
    our_risk, their_risk = risk.of(best).value, risk.of(safest).value
    if risk not in said and our_risk > WIDE_GAP * their_risk:
        sentences.append(
            f"It may carry more risk: its {risk.name.lower()} is {dollars(our_risk)}, against "
            f"{dollars(their_risk)} in case {safest.case.number}, though that could be luck."
        )
    return sentences


def _is_clearly_better(measure: SweepColumn, rival: Summary, best: Summary) -> bool:
    """Return whether the rival's interval lies below the best's. A share of 0 counts as exact."""
    if measure in (TURNED_AWAY, WAIT) and _only_prices_out(rival, best):
        return False
    theirs, ours = measure.of(rival), measure.of(best)
    is_apart = theirs.high < ours.low or (theirs.value == 0 and ours.low > 0)
    return is_apart and ours.value - theirs.value >= measure.worth_saying


def _only_prices_out(rival: Summary, best: Summary) -> bool:
    """Return whether the rival has its short queues only by sending even more guests home."""
    priced_out, turned_away = (
        measure.of(rival).value - measure.of(best).value for measure in (PRICED_OUT, TURNED_AWAY)
    )
    return priced_out >= PRICED_OUT.worth_saying and priced_out + turned_away >= 0


def _differ_only_by_choice(facts: Facts) -> bool:
    """Return whether the house or the players could choose among all the cases."""
    first, case = facts.outlooks[0], facts.summaries[0].case
    unchosen = {path for outlook in facts.outlooks for path in first.differs_in(outlook)}
    return all(
        path in case.settings and is_anybodys_choice(steps_of(path, case.definition))
        for path in unchosen
    )


def for_the_players(facts: Facts) -> str:
    """Say which case is best for the players, by true means only: medians flatter martingales."""
    sound = [summary for summary in facts.summaries if standing.is_sound(summary)]
    if not (facts.is_batch and sound and _differ_only_by_choice(facts)):
        return ""
    busiest = max(sound, key=standing.served)
    fair = [summary for summary in sound if not standing.serves_fewer(summary, busiest)]
    if len(fair) < 2 or any(isnan(summary.expected_result.value) for summary in fair):
        return ""
    best = max(fair, key=lambda summary: summary.expected_result.value)
    result = best.expected_result.value
    figure = f"an expected {'gain' if result > 0 else 'loss'} of {dollars(abs(result))} a visit"
    if any(group.comps or group.loss_rebate for each in fair for group in each.case.groups):
        figure += ", before comps and rebates"
    if level := _level_with(facts, best, fair, "expected_result"):
        text = (
            f"For the players no case is clearly best: this run cannot tell apart "
            f"{_cases([best, *level])}. In case {best.case.number} they have {figure}."
        )
    else:
        text = f"The players do best in case {_named(best)}, with {figure}."
    compared = {summary.case.number for summary in fair}
    left_out = [summary for summary in facts.summaries if summary.case.number not in compared]
    reasons = dict.fromkeys(
        "the house went broke" if standing.went_broke(summary) else "fewer of them get to bet"
        for summary in left_out
    )
    if left_out:
        text += f" That leaves out {_cases(left_out)}, where {' or '.join(reasons)}."
    return text

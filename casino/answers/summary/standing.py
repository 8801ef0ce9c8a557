"""Whether a case of a sweep may be held up as the better one."""

from __future__ import annotations

from casino.analysis.summary import Summary
from casino.wording.amounts import counted

LEAST_SERVED = 0.1  # a floor on which a smaller share of visits has a bet is as good as empty
WIDE_GAP_IN_SERVED = 0.05  # between two cases' shares of visits with a bet


def served(summary: Summary) -> float:
    """Return the share of visits with a bet."""
    if not summary.visits:  # the only guests, if any, are from the warm-up
        return 1 if summary.total.wagers else 0
    return summary.visits_with_a_bet / summary.visits


def is_empty(summary: Summary) -> bool:
    return served(summary) < LEAST_SERVED


def went_broke(summary: Summary) -> bool:
    return summary.house_broke.value > 0


def is_sound(summary: Summary) -> bool:
    return not (is_empty(summary) or went_broke(summary))


def serves_fewer(summary: Summary, other: Summary) -> bool:
    """Return whether clearly fewer guests bet, which cuts losses and queues but is no merit."""
    return served(summary) < served(other) - WIDE_GAP_IN_SERVED


def how_often_broke(summary: Summary) -> str:
    """Return a phrase such as "9 of 20 days"."""
    if summary.replications == 1:
        return f"this {summary.period.noun}"
    times = round(summary.house_broke.value * summary.replications)
    return f"{times:,} of {summary.period.counted(summary.replications)}"


def flaw(summary: Summary) -> str:
    """Return a clause that says why the case is not sound, or "" if it is."""
    if went_broke(summary):
        return f"its house went broke in {how_often_broke(summary)}"
    if not is_empty(summary):
        return ""
    if not summary.visits_with_a_bet:
        return "nobody placed a bet there"
    return f"only {summary.visits_with_a_bet:,} of its {counted(summary.visits, 'visit')} had a bet"


def flaws(*summaries: Summary) -> str:
    """Return what a reader must know before taking one of these cases for the better."""
    return "\n".join(
        f"Case {summary.case.number} is no sound choice: {flaw(summary)}."
        for summary in summaries
        if not is_sound(summary)
    )

"""The chapters on how each group of guests fared."""

from __future__ import annotations

from collections import Counter

from casino.analysis.queues import found_closed_by_group
from casino.answers.phrases import share
from casino.answers.summary.facts import CaseFacts
from casino.answers.summary.tables import (
    bankrolls_table,
    counters_table,
    results_table,
    worth_table,
)
from casino.figures.plots import Picture
from casino.report import panels
from casino.report.chapters.chapter import Chapter
from casino.wording.amounts import counted
from casino.wording.text_table import TextTable


def groups(facts: CaseFacts) -> Chapter | None:
    if not facts.summary.visits:
        return None
    tables = [
        worth_table(facts.groups, facts.summary),
        results_table(facts.groups, facts.summary),
        bankrolls_table(facts.groups),
    ]
    text = (
        "A result is what a player leaves with, less what they brought. Every visit counts, also "
        "one without a bet. SD is the standard deviation of one visit's result. The theoretical "
        "win is each first bet times its edge. An expected figure has the luck taken out."
    )
    if facts.case.jackpots:
        text += " It is a long-run one, which counts what goes on a meter as the players'."
    return Chapter("Results by group of guests", text, tables=tables)


def endings_by_group(facts: CaseFacts) -> dict[str, Counter[str]]:
    """Count the endings, with the two kinds of turn-away apart if the run tells them apart."""
    summary = facts.summary
    by_group = {group: ends.copy() for group, ends in summary.endings.items()}
    if summary.queues and summary.queues.found_closed:
        closed = found_closed_by_group(facts.run, summary.case.number)
        for group, ends in by_group.items():
            full = ends.pop("no_seat", 0) - closed[group]
            ends += Counter({"game full": full, "game closed": closed[group]})
    return by_group


def endings(facts: CaseFacts) -> Chapter | None:
    if not (visits := facts.summary.visits):
        return None
    by_group = {group: ends for group, ends in endings_by_group(facts).items() if ends}
    shown = list(by_group.items())[: panels.MOST_DRAWN]
    seen = [reason for reason in panels.ENDINGS if any(ends[reason] for _, ends in shown)]
    headers = ["Group", *(panels.ENDINGS[reason][0].capitalize() for reason in seen)]
    rows = [
        [group, *(share(ends[each] / ends.total()) if ends[each] else "none" for each in seen)]
        for group, ends in shown
    ]
    return Chapter(
        "How visits ended",
        f"Of {counted(visits, 'visit')} in all.{panels.left_out(len(by_group), 'groups')}",
        [Picture("endings", "How visits ended", panels.endings(by_group))],
        [TextTable(headers, rows)],
    )


def counters(facts: CaseFacts) -> Chapter | None:
    text = (
        "These figures are from the counter's side, and take in any rounds that they only watch. "
        "After the rounds to overcome one SD, the expected gain equals one standard deviation, so "
        "the counter is ahead five times in six."
    )
    table = counters_table(facts.summary)
    return Chapter("Card counters", text, tables=[table]) if table else None

"""The chapters on what the house earns, and how badly it can go."""

from __future__ import annotations

from collections.abc import Mapping
from math import isnan

import numpy as np

from casino.analysis.estimates import Estimate
from casino.analysis.statement import statement as lines_of
from casino.analysis.summary import Summary
from casino.answers.compare import comparison_table
from casino.answers.phrases import is_unsettled, ranged, settled, share
from casino.answers.summary import headline, standing
from casino.answers.summary.facts import CaseFacts
from casino.answers.summary.tables import games_table, risk_table
from casino.figures.plots import Picture
from casino.report import panels, terms
from casino.report.chapters.chapter import Chapter
from casino.wording.text_table import TextTable

DAYS_FOR_A_HISTOGRAM, HISTOGRAM_BINS = 10, 40
LINES = {
    "handle": "Handle",
    "payouts": "Paid to players",
    "jackpots": "Jackpots paid",
    "win": "Win",
    "meters": "Growth of the jackpots' meters",
    "tables": "Cost of open tables",
    "comps": "Comps",
    "rebates": "Loss rebates",
    "tax": "Tax",
    "profit": "Profit",
}
TOTALS = ("handle", "win", "profit")
INDENT = "\u2003"


def comparison(facts: CaseFacts) -> Chapter | None:
    first = next(s for s in facts.of_run.summaries if s.case.assumed == facts.case.assumed)
    base = first.case
    if facts.case is base or facts.summary.replications == 1:
        return None
    pairing = (
        "The cases share their random draws, so differences are paired by replication."
        if facts.run.scenario.paired
        else "The cases have independent random draws."
    )
    differences = facts.of_run.differences(0)
    flaws = standing.flaws(first, facts.summary)
    return Chapter(
        f"Against case {base.number}",
        f"This case less case {base.number} ({base.label}). {pairing} {flaws}".strip(),
        tables=[comparison_table(differences, facts.case.number, facts.of_run.period)],
    )


def statement(facts: CaseFacts) -> Chapter | None:
    summary, lines = facts.summary, lines_of(facts.run, facts.case.number)
    if not lines["handle"].value and not lines["profit"].value:
        return None
    if isnan(settled(lines["profit"], summary).value):
        text = (
            "The profit that was seen in this run cannot be trusted as a mean, so it is left out."
        )
        table = _expected_books(summary, lines["tables"])
    else:
        text = (
            "The win is the handle less what was paid out. The profit is the win less costs and "
            "tax."
        )
        if not (headline.has_costs(facts.case) or facts.case.jackpots):
            text += " This scenario gives none, so the two are the same."
        if any(line.value and isnan(settled(line, summary).value) for line in lines.values()):
            text += " A line with no interval is only what this run saw."
        table = _books(summary, lines)
    if summary.replications > 1 and not isnan(summary.expected_profit.value):
        text += f" {terms.EXPECTED_PROFIT}"
    return Chapter(
        "From win to profit", f"{text} {headline.meters(summary)}".strip(), tables=[table]
    )


def _books(summary: Summary, lines: Mapping[str, Estimate]) -> TextTable:
    handle = lines["handle"].value
    rows = [
        [
            label if name in TOTALS else INDENT + label,
            ranged(lines[name]),
            share(lines[name].value / handle if handle else np.nan),
        ]
        for name, label in LINES.items()
        if name in TOTALS or lines[name].value
    ]
    if summary.replications > 1 and not isnan(summary.expected_profit.value):
        expected = ranged(summary.expected_profit)
        rows.append(["Expected profit, with the luck taken out", expected, ""])
    each = f"Mean {summary.period.each}" if summary.replications > 1 else "Amount"
    return TextTable(["For the house", each, "Of the handle"], rows)


def _expected_books(summary: Summary, tables: Estimate) -> TextTable | None:
    win, profit = summary.total.expected, summary.expected_profit
    if isnan(profit.value):
        return None
    others = Estimate(profit.value - win.value - tables.value)
    costs = {LINES["tables"]: tables, "Comps, rebates and tax": others}
    rows = [
        ["Expected win", ranged(win)],
        *([INDENT + name, ranged(cents)] for name, cents in costs.items() if abs(cents.value) >= 1),
        ["Expected profit", ranged(profit)],
    ]
    return TextTable(["For the house", f"Mean {summary.period.each}"], rows)


def games(facts: CaseFacts) -> Chapter | None:
    summary = facts.summary
    text = f"The expected win is {headline.meaning_of_expected_win(summary)}."
    if facts.case.jackpots:
        text += " What goes on a jackpot's meter comes off it, but not off the actual win."
    if is_unsettled(summary):
        text += " An actual mean that rests on rare outcomes is not given."
    if summary.replications > 1:
        text += " Thin lines show 95% intervals."
    elif summary.total.luck_sd > 0:
        text += " Thin lines show one standard deviation of luck each way."
        if facts.case.jackpots:
            text += " They apply to the actual win less the change in the meters."
    drawn = panels.win_by_game(summary) if summary.total.handle else []
    return Chapter(
        "Actual against expected win",
        text + panels.left_out(len(summary.games), "games"),
        [Picture("win_by_game", "Win by game", drawn)],
        [games_table(summary)],
    )


def daily_results(facts: CaseFacts) -> Chapter | None:
    summary, period, drawn = facts.summary, facts.of_run.period, []
    if summary.replications < 2:
        return None
    text = (
        f"A reserve is the cash that covers the house's losses in a stated share of "
        f"{period.plural}. It covers the worst moment of each, not only its end."
    )
    if summary.replications >= DAYS_FOR_A_HISTOGRAM:
        low, high = (summary.win_quantiles[level].value for level in (0.01, 0.99))
        bins = min(HISTOGRAM_BINS, max(8, int(summary.replications**0.5)))
        if high == low:
            low, high, bins = low - 100, low + 100, 3
        edges = np.linspace(low, high, bins + 1)
        wins = facts.run.column("runs", "win_cents", facts.case.number)
        counts = np.sum([np.histogram(block, edges)[0] for block in wins], axis=0)
        drawn.append(panels.daily_wins(summary, counts / summary.replications, edges))
        if counts.sum() < summary.replications:
            text += " The figure leaves out up to 1% at each end; the table has the extremes."
    picture = Picture("daily_results", f"Results by {period.noun}", drawn)
    title = f"{picture.title}, and the reserve"
    return Chapter(title, text, [picture], [risk_table(summary)])

"""A run from the players' side, in sentences and tables."""

from __future__ import annotations

from collections.abc import Mapping
from math import isnan, nan
from typing import Any

from casino.analysis.estimates import Estimate
from casino.analysis.groups import END_LEVELS
from casino.analysis.summary import Summary
from casino.answers.phrases import NOT_GIVEN, amount, ranged, settled, share
from casino.wording.amounts import dollars
from casino.wording.text_table import TextTable

Groups = Mapping[str, Mapping[str, Any]]
GLOSS = (
    "A result is what a player leaves with, less what they brought. Every visit counts, also one "
    "without a bet. An expected figure has the luck taken out. With a jackpot it is a long-run "
    "one, which counts what goes on the meter as the players'. SD is the standard deviation of "
    "one visit's result."
)
WORTH = {
    "Handle a visit": "mean_handle_cents",
    "Expected win a visit": "mean_expected_cents",
    "Theoretical win a visit": "mean_theo_cents",
    "Comps a visit": "mean_comps_cents",
    "Rebate a visit": "mean_rebate_cents",
    "Turned away": "turned_away",
    "Priced out": "priced_out",
}


def _visited(groups: Groups) -> Groups:
    return {name: own for name, own in groups.items() if own["visits"].value}


def _chance(estimate: Estimate) -> str:
    if estimate.value in (0, 1):
        return "all" if estimate.value else "none"
    return ranged(estimate, share)


def results_table(groups: Groups, summary: Summary) -> TextTable | None:
    """Tabulate how the players did in one replication, or what they can expect from a batch."""
    heading, key = "Mean result", "mean_net_cents"
    if summary.replications > 1:
        heading, key = "Expected result", "expected_net_cents"
        if summary.case.jackpots:  # what goes on a meter is the players', whenever it is won
            heading = "Long-run result"

    def spread(own: Mapping[str, Any]) -> float:
        """Return the SD, or NaN if rare outcomes decide the mean, and so the SD all the more."""
        return nan if isnan(settled(own["mean_net_cents"], summary).value) else own["sd_net_cents"]

    rows = [
        {
            "Players' side": name,
            heading: ranged(own[key]),
            "SD": dollars(spread(own)),
            "Ahead": _chance(own["ahead"]),
            "Broke": _chance(own["broke"]),
            "Median rounds": amount(own["median_rounds"]),
        }
        for name, own in _visited(groups).items()
    ]
    return TextTable.of(rows).without_columns_of(NOT_GIVEN) if rows else None


def worth_table(groups: Groups, summary: Summary) -> TextTable | None:
    """Tabulate what a visit by each group is worth to the house."""
    visited = _visited(groups)
    columns = {
        name: key for name, key in WORTH.items() if any(own[key].value for own in visited.values())
    }

    def cell(estimate: Estimate, key: str) -> str:
        return ranged(settled(estimate, summary)) if key.endswith("_cents") else _chance(estimate)

    rows = [
        [name, ranged(own["visits"], amount), *(cell(own[key], key) for key in columns.values())]
        for name, own in visited.items()
    ]
    visits = "Visits" if summary.replications == 1 else f"Visits {summary.period.each}"
    table = TextTable(["House's side", visits, *columns], rows)
    return table.without_columns_of(NOT_GIVEN) if rows else None


def bankrolls_table(groups: Groups) -> TextTable | None:
    rows = [
        [name, *(dollars(own[f"end_{level}_cents"]) for level in END_LEVELS)]
        for name, own in _visited(groups).items()
    ]
    headers = ["Final bankroll", *("Median" if n == 50 else f"{n}% point" for n in END_LEVELS)]
    return TextTable(headers, rows) if rows else None

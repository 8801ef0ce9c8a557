"""A run from the players' side, in sentences and tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from casino.analysis.estimates import Estimate
from casino.analysis.groups import END_LEVELS
from casino.analysis.summary import Summary
from casino.analysis.theo import why_theo_is_off
from casino.report.phrases import amount, ranged, share
from casino.wording.amounts import dollars
from casino.wording.text_table import TextTable

Groups = Mapping[str, Mapping[str, Any]]
WIDE_GAP_IN_IDLE = 0.05  # between two cases' shares of visits without a bet
GLOSS = (
    "A result is what a player leaves with, less what they brought. Every visit counts, also one "
    "without a bet. SD is the standard deviation of one visit's result."
)
WORTH = {
    "Handle a visit": "mean_handle_cents",
    "Expected win a visit": "mean_theo_cents",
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


def results_table(groups: Groups) -> TextTable | None:
    rows = [
        [
            name,
            ranged(own["mean_net_cents"]),
            dollars(own["sd_net_cents"]),
            _chance(own["ahead"]),
            _chance(own["broke"]),
            amount(own["median_rounds"]),
        ]
        for name, own in _visited(groups).items()
    ]
    headers = ["Players' side", "Mean result", "SD", "Ahead", "Broke", "Median rounds"]
    return TextTable(headers, rows) if rows else None


def worth_table(groups: Groups, summary: Summary) -> TextTable | None:
    """The same groups from the house's side. A run in format 1 has only some of the figures."""
    visited = _visited(groups)
    columns = {
        name: key
        for name, key in WORTH.items()
        if any(key in own and own[key].value for own in visited.values())
    }
    rows = [
        [name, ranged(own["visits"], amount)]
        + [ranged(own[k]) if k.endswith("_cents") else _chance(own[k]) for k in columns.values()]
        for name, own in visited.items()
    ]
    visits = "Visits" if summary.replications == 1 else f"Visits {summary.period.each}"
    return TextTable(["House's side", visits, *columns], rows) if rows else None


def bankrolls_table(groups: Groups) -> TextTable | None:
    rows = [
        [name, *(dollars(own[f"end_{level}_cents"]) for level in END_LEVELS)]
        for name, own in _visited(groups).items()
    ]
    headers = ["Final bankroll", *("Median" if n == 50 else f"{n}% point" for n in END_LEVELS)]
    return TextTable(headers, rows) if rows else None


def _without_a_bet(summary: Summary) -> float:
    return 1 - summary.visits_with_a_bet / summary.visits


def best_for_players(summaries: list[Summary]) -> str:
    """By the expected win, since the real one has much more luck in it."""
    losses = {s.total.theo * s.replications / s.visits: s for s in reversed(summaries) if s.visits}
    is_off = any(why_theo_is_off(summary.case) for summary in summaries)
    if len(losses) < 2 or summaries[0].replications == 1 or is_off:
        return ""
    best, loss = losses[min(losses)], min(losses)
    case, noun = best.case, "loss" if loss >= 0 else "gain"
    # Who never gets to bet loses nothing, which is hardly doing well.
    idle, but = _without_a_bet(best), ""
    if idle > min(map(_without_a_bet, losses.values())) + WIDE_GAP_IN_IDLE:
        but = f" But {share(idle)} of visits there end without a bet."
    return (
        f"The house's gain is the players' loss: they do best in case {case.number} "
        f"({case.label}), with an expected {noun} of {dollars(abs(loss))} a visit.{but}"
    )

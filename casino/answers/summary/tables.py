"""One case's tables: the house's games, risk and queues, and how its guests fared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf, isnan, nan
from typing import Any

from casino.analysis.estimates import Estimate
from casino.analysis.groups import END_LEVELS
from casino.analysis.pits import pit_figures
from casino.analysis.summary import WIN_LEVELS, GameSummary, Summary, days_for
from casino.answers.phrases import (
    CUT_OFF,
    NOT_GIVEN,
    amount,
    ranged,
    settled,
    share,
    share_of,
    share_of_periods,
)
from casino.answers.summary.headline import has_costs
from casino.core.money import UNLIMITED
from casino.store.reading import Run
from casino.wording.amounts import counted, dollars, duration, stated_percent
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

Groups = Mapping[str, Mapping[str, Any]]
WORTH = {
    "Handle a visit": "mean_handle_cents",
    "Expected win a visit": "mean_expected_cents",
    "Theoretical win a visit": "mean_theo_cents",
    "Comps a visit": "mean_comps_cents",
    "Rebate a visit": "mean_rebate_cents",
    "Turned away": "turned_away",
    "Priced out": "priced_out",
}


def games_table(summary: Summary) -> TextTable | None:
    def row(name: str, game: GameSummary) -> list[str]:
        seen, play = settled(game.win, summary), [amount(game.wagers), dollars(game.handle)]
        # If no sample could give the expected win, none can give the amount of play behind it.
        if isnan(seen.value) and (game.is_calculated or isnan(game.expected.value)):
            play = [NOT_GIVEN, NOT_GIVEN]
        return [name, *play, ranged(seen), ranged(game.expected), dollars(game.luck_sd)]

    rows = [row(name, game) for name, game in summary.games.items()]
    if len(rows) > 1:
        rows.append(row("All games", summary.total))
    first = "Game" if summary.replications == 1 else f"Mean {summary.period.each}"
    win = "Win, before meters" if summary.case.jackpots else "Win"
    sd = "SD, after meters" if summary.case.jackpots else "SD of win"
    headers = [first, "Wagers", "Handle", win, "Expected win", sd]
    table = TextTable(headers, rows).without_columns_of(NOT_GIVEN)
    return table if len(table.headers) > 1 else None


def pits_table(run: Run, summary: Summary) -> TextTable | None:
    """Tabulate the pits, with the largest win first. There is none if the games say as much."""
    case, is_batch = summary.case, summary.replications > 1
    if len(case.pits) == 1 or (len(case.pits) == len(case.games) and not has_costs(case)):
        return None
    figures, rows = pit_figures(run, case.number), []
    first = f"Pit, {summary.period.each}" if is_batch else "Pit"
    wins = {pit: own["expected_win_cents"].value for pit, own in figures.items()}
    for pit in sorted(wins, key=lambda pit: inf if isnan(wins[pit]) else -wins[pit]):
        own, row = figures[pit], {first: pit}
        if not is_batch:
            row["Win, before meters" if case.jackpots else "Win"] = ranged(own["win_cents"])
        row["Expected win"] = ranged(own["expected_win_cents"])
        if has_costs(case) and is_batch:
            row["Expected profit"] = ranged(own["expected_profit_cents"])
        elif has_costs(case):
            row["Profit"] = ranged(own["profit_cents"])
        if case.has_arrivals:
            row["Seats taken"] = ranged(own["occupancy"], share)
        rows.append(row)
    table = TextTable.of(rows).without_columns_of(NOT_GIVEN)
    return table if len(table.headers) > 1 else None


def risk_table(summary: Summary, levels: Sequence[float] = WIN_LEVELS) -> TextTable:
    period = summary.period
    names = {0: f"Worst {period.noun} seen", 0.5: "Median win", 1: f"Best {period.noun} seen"}
    rows = [
        [names.get(level, f"Win, {level:.0%} quantile"), ranged(estimate)]
        for level, estimate in summary.win_quantiles.items()
        if level in levels
    ]
    lacking = [level for level in summary.reserve if summary.replications < days_for(level)]
    for level, estimate in summary.reserve.items():
        if level in lacking[1:] and level != summary.asked_reserve:
            continue  # the first has said that there are too few
        if level in summary.reserves_cut_off:
            text = CUT_OFF
        elif level in lacking:
            text = f"needs {days_for(level):,} replications"
            if level != summary.asked_reserve:
                text += f"; try {mention('reserve', stated_percent(level))}"
        else:
            text = ranged(estimate)
        rows.append([f"Reserve for {stated_percent(level)} of {period.plural}", text])
    if summary.case.house.bankroll != UNLIMITED:
        chance = share_of_periods(summary.house_broke, summary)
        rows.append(["Chance that the house goes broke", chance])
    return TextTable([f"The house in one {period.noun}", "Estimate"], rows)


def queue_table(summary: Summary, is_brief: bool = False) -> TextTable | None:
    if not (queues := summary.queues):
        return None
    full, closed, visits = queues.found_full, queues.found_closed, counted(summary.visits, "visit")
    if full and closed:
        shares = {"Turned away, game full": full, "Turned away, game closed": closed}
        if full.value > 0 and closed.value > 0:
            shares["Turned away in all"] = queues.turned_away
    else:
        shares = {"Turned away, game full or closed": queues.turned_away}
    if queues.priced_out.value > 0 or not is_brief:
        shares["Priced out"] = queues.priced_out
    waits = {"Mean wait of those who sat": queues.mean_wait_ms}
    if is_brief:
        shares = {name: each for name, each in shares.items() if each.value > 0}
        shares = shares or {"Turned away": queues.turned_away}
    else:
        shares["Waited, then sat"] = queues.waited
        waits["95th-percentile wait"] = queues.wait_95_ms
    rows = [
        *([name, share_of(estimate, visits)] for name, estimate in shares.items()),
        *([name, ranged(estimate, duration)] for name, estimate in waits.items()),
    ]
    return TextTable(["Seats", "Estimate"], rows)


def counters_table(summary: Summary) -> TextTable | None:
    def rounds(value: float) -> str:
        return f"{float(f'{value:.3g}'):,.0f}"

    watches = any(choice.watches for group in summary.case.groups for choice in group.choices)
    rows = [
        {
            "Counter": name,
            "Their win in 100 rounds": ranged(win.times(100)),
            "SD a round": "needs replications" if isnan(sd.value) else ranged(sd),
            "Rounds to overcome one SD": ranged(needed, rounds),
            "Wagers in 100 rounds": f"{100 * wagers.value:.1f}"
            if watches and not isnan(wagers.value)
            else "",
        }
        for name, (win, sd, needed, wagers) in summary.counters.items()
    ]
    return TextTable.of(rows).without_columns_of("") if rows else None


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

    # The headline's share is of those who bet, and so can be much higher.
    broke = "Broke, of all visits" if summary.visits_with_a_bet < summary.visits else "Broke"

    def spread(own: Mapping[str, Any]) -> float:
        """Return the SD, or NaN if rare outcomes decide the mean, and so the SD all the more."""
        return nan if isnan(settled(own["mean_net_cents"], summary).value) else own["sd_net_cents"]

    rows = [
        {
            "Players' side": name,
            heading: ranged(own[key]),
            "SD": dollars(spread(own)),
            "Ahead": _chance(own["ahead"]),
            broke: _chance(own["broke"]),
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

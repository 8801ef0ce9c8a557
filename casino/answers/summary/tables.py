"""One case's tables of games, risk, queues and card counters."""

from __future__ import annotations

from math import isnan

from casino.analysis.summary import GameSummary, Summary, days_for
from casino.answers.phrases import (
    CUT_OFF,
    NOT_GIVEN,
    amount,
    ranged,
    settled,
    share_of,
    share_of_periods,
)
from casino.core.money import UNLIMITED
from casino.wording.amounts import counted, dollars, duration
from casino.wording.text_table import TextTable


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
    headers = [first, "Wagers", "Handle", win, "Expected win", "SD of win"]
    table = TextTable(headers, rows).without_columns_of(NOT_GIVEN)
    return table if len(table.headers) > 1 else None


def risk_table(summary: Summary) -> TextTable:
    period = summary.period
    names = {0: f"Worst {period.noun} seen", 0.5: "Median win", 1: f"Best {period.noun} seen"}
    rows = [
        [names.get(level, f"Win, {level:.0%} quantile"), ranged(estimate)]
        for level, estimate in summary.win_quantiles.items()
    ]
    for level, estimate in summary.reserve.items():
        if level in summary.reserves_cut_off:
            text = CUT_OFF
        elif summary.replications < days_for(level):
            text = f"needs {days_for(level):,} replications"
        else:
            text = ranged(estimate)
        rows.append([f"Reserve for {level * 100:g}% of {period.plural}", text])
    if summary.case.house.bankroll != UNLIMITED:
        chance = share_of_periods(summary.house_broke, summary)
        rows.append(["Chance that the house goes broke", chance])
    return TextTable([f"The house in one {period.noun}", "Estimate"], rows)


def queue_table(summary: Summary) -> TextTable | None:
    if not (queues := summary.queues):
        return None
    full, closed, visits = queues.found_full, queues.found_closed, counted(summary.visits, "visit")
    if full and closed:
        shares = {"Turned away, game full": full, "Turned away, game closed": closed}
        if full.value > 0 and closed.value > 0:
            shares["Turned away in all"] = queues.turned_away
    else:
        shares = {"Turned away, game full or closed": queues.turned_away}
    shares |= {"Priced out": queues.priced_out, "Waited, then sat": queues.waited}
    rows = [
        *([name, share_of(estimate, visits)] for name, estimate in shares.items()),
        ["Mean wait of those who sat", ranged(queues.mean_wait_ms, duration)],
        ["95th-percentile wait", ranged(queues.wait_95_ms, duration)],
    ]
    return TextTable(["Seats", "Estimate"], rows)


def counters_table(summary: Summary) -> TextTable | None:
    def rounds(value: float) -> str:
        return f"{float(f'{value:.3g}'):,.0f}"

    rows = [
        {
            "Counter": name,
            "Their win in 100 rounds": ranged(win.times(100)),
            "SD a round": "needs replications" if isnan(sd.value) else ranged(sd),
            "Rounds to overcome one SD": ranged(needed, rounds),
        }
        for name, (win, sd, needed) in summary.counters.items()
    ]
    return TextTable.of(rows) if rows else None

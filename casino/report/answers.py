"""The figures of the reducers, put into sentences and tables."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

from casino.analysis.comparison import Difference
from casino.analysis.estimates import Estimate
from casino.analysis.periods import REPLICATION, VISIT, Period
from casino.analysis.summary import GameSummary, Summary, days_for
from casino.core.money import UNLIMITED
from casino.report import players_side, side_by_side
from casino.report.facts import Facts
from casino.report.phrases import Format, amount, ranged, share_of
from casino.scenario.model import Case
from casino.wording.amounts import counted, dollars, duration
from casino.wording.text_table import TextTable

EXPECTED_PROFIT = (
    "Expected profit uses the expected win in place of the actual one. It usually settles sooner."
)
MEASURES: dict[str, str] = {
    "profit": "Profit",
    "expected_profit": "Expected profit",
    "win": "Win",
    "turned_away": "Turn-aways",
}
GIVEN_BACK_NAMES = {
    "jackpot_cents": "Jackpots paid, which come out of the win",
    "comps_cents": "Comps, which are a cost",
    "rebate_cents": "Loss rebates, which are a cost",
}


def _share_of_periods(estimate: Estimate, summary: Summary) -> str:
    return share_of(estimate, summary.period.counted(summary.replications))


def _share_broke(summary: Summary) -> str:
    played = summary.visits_with_a_bet
    whole = counted(played, "visit") + " with a bet" * (played < summary.visits)
    return share_of(summary.broke, whole)


def gloss(facts: Facts) -> str:
    if facts.period != REPLICATION:
        meaning = f"A replication is one {facts.period.noun}."
    elif facts.has_one_duration:
        meaning = "A replication is one visit by every player, until the last has left."
    else:
        meaning = "A replication lasts as long as its case says."
    jackpots = ", less what it is due from a jackpot" * any(
        s.case.jackpots for s in facts.summaries
    )
    return (
        "Handle is the total staked. Win is what the house kept. Expected win is each bet as "
        f"first placed, times its exact edge{jackpots}. {meaning}"
    ) + " Ranges in brackets are 95% intervals." * (facts.summaries[0].replications > 1)


def key_figures(summary: Summary) -> list[tuple[str, ...]]:
    """Names, values and intervals."""
    figures = {"House win": ranged(summary.total.win), "Expected win": dollars(summary.total.theo)}
    if has_costs(summary.case):
        figures["Profit"] = ranged(summary.profit)
    if summary.replications > 1:
        figures[_losing(summary)] = _share_of_periods(summary.losing, summary)
    if not isnan((reserve := side_by_side.RESERVE.of(summary)).value):
        figures[side_by_side.RESERVE.name] = ranged(reserve)
    visits = counted(summary.visits, "visit")
    if summary.queues:
        figures["Turned away"] = share_of(summary.queues.turned_away, visits)
        figures["Mean wait"] = ranged(summary.queues.mean_wait_ms, duration)
    if (priced_out := side_by_side.PRICED_OUT.of(summary)).value > 0:
        figures["Priced out"] = share_of(priced_out, visits)
    # The table of groups counts every visit, so its share can be much lower.
    of_whom = ", of those who bet" * (summary.visits_with_a_bet < summary.visits)
    figures[f"Players broke{of_whom}"] = _share_broke(summary)
    return [(name, *text.rstrip(")").partition(" (")[::2]) for name, text in figures.items()]


def headline(summary: Summary) -> list[str]:
    total, days, period = summary.total, summary.replications, summary.period
    if days == 1:
        verb = "won" if total.win.value >= 0 else "lost"
        luck = (
            f", give or take {dollars(total.luck_sd)} (one standard deviation)"
            if total.luck_sd > 0
            else ""
        )
        sentences = [
            f"The house {verb} {dollars(abs(total.win.value))} on "
            f"{counted(int(total.wagers), 'wager')}.",
            f"On the bets that were placed, its expected win was {dollars(total.theo)}{luck}.",
        ]
    else:
        sentences = [
            f"Over {period.counted(days)} the house's mean win was {ranged(total.win)} "
            f"{period.each}, against an expected win of {dollars(total.theo)}.",
            f"{_losing(summary)}: {_share_of_periods(summary.losing, summary)}.",
        ]
    for column, estimate in summary.given_back.items():
        sentences.append(f"{GIVEN_BACK_NAMES[column]}: {ranged(estimate)}.")
    if has_costs(summary.case):
        sentences.append(f"Profit after costs and tax: {ranged(summary.profit)}.")
    if not isnan(summary.broke.value):
        sentences.append(f"Players who went broke: {_share_broke(summary)}.")
    return sentences


def _losing(summary: Summary) -> str:
    chance = f"Chance of a losing {summary.period.noun}"
    if summary.period == VISIT:  # that would be read as the player's loss
        chance = "Chance that the house loses on a visit"
    return chance + ", before costs" * has_costs(summary.case)


def has_costs(case: Case) -> bool:
    gives_back = any(group.comps or group.loss_rebate for group in case.groups)
    return bool(case.house.tax or gives_back or any(pit.cost_per_hour for pit in case.pits))


def games_table(summary: Summary) -> TextTable:
    single = summary.replications == 1
    has_luck = not isnan(summary.total.luck_sd)

    def row(name: str, game: GameSummary) -> list[str]:
        cells = [
            name,
            amount(game.wagers),
            dollars(game.handle),
            ranged(game.win),
            dollars(game.theo),
        ]
        return cells + [dollars(game.luck_sd)] * has_luck

    rows = [row(name, game) for name, game in summary.games.items()]
    first = "Game" if single else f"Mean {summary.period.each}"
    headers = [first, "Wagers", "Handle", "Win", "Expected win"]
    total = [row("All games", summary.total)] * (len(rows) > 1)
    return TextTable(headers + ["SD of win"] * has_luck, rows + total)


def risk_table(summary: Summary) -> TextTable:
    period = summary.period
    names = {0: f"Worst {period.noun} seen", 0.5: "Median win", 1: f"Best {period.noun} seen"}
    rows = [
        [names.get(level, f"Win, {level:.0%} quantile"), ranged(estimate)]
        for level, estimate in summary.win_quantiles.items()
    ]
    for level, estimate in summary.reserve.items():
        needs = f"needs {days_for(level):,} replications"
        text = needs if isnan(estimate.value) else ranged(estimate)
        rows.append([f"Reserve for {level * 100:g}% of {period.plural}", text])
    if summary.case.house.bankroll != UNLIMITED:
        chance = _share_of_periods(summary.house_broke, summary)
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
        [
            name,
            "n/a" if isnan(win.value) else ranged(Estimate(*(100 * each for each in win))),
            "needs replications" if isnan(sd.value) else ranged(sd),
            "n/a" if isnan(needed.value) else ranged(needed, rounds),
        ]
        for name, (win, sd, needed) in summary.counters.items()
    ]
    headers = ["Counter", "Their win in 100 rounds", "SD a round", "Rounds to overcome one SD"]
    return TextTable(headers, rows) if rows else None


def verdict(difference: Difference) -> str:
    value = difference.estimate.value
    if not difference.estimate.has_interval:
        return "one replication cannot tell; play more with --replications"
    if difference.is_clear:
        words = ("more", "fewer") if difference.measure == "turned_away" else ("higher", "lower")
        text = f"clearly {words[value < 0]}"
    elif difference.needed:
        text = f"no clear difference; about {difference.needed:,} replications would settle it"
    else:
        text = "no difference seen"
    return (
        text
        + " (but a few replications dominate, so this may mislead)" * difference.rests_on_rare_outcomes
    )


def comparison_table(differences: Sequence[Difference], case: int, period: Period) -> TextTable:
    rows = []
    for each in (each for each in differences if each.case == case):
        show: Format = (lambda v: f"{v:,.2f}") if each.measure == "turned_away" else dollars
        rows.append([MEASURES.get(each.measure, each.measure), verdict(each), ranged(each.estimate, show)])
    return TextTable(["For the house", "Verdict", f"Difference {period.each}"], rows, labels=2)


def best_case(facts: Facts) -> str:
    best = facts.best
    if best.replications == 1:
        wins = [summary.total.win.value for summary in facts.summaries]
        return (
            f"Over the {len(wins)} cases the house's win ran from {dollars(min(wins))} to "
            f"{dollars(max(wins))}. {side_by_side.turn_aways_seen(facts.summaries)}"
            "One replication a case cannot tell luck from a real difference."
        )
    lead = (
        f"Case {best.case.number} ({best.case.label}) has the highest expected profit for the house"
    )
    lead += f", {ranged(best.expected_profit)} {best.period.each}"
    differences = [d for d in facts.differences(best.case.number) if d.measure == "expected_profit"]
    rivals = [d for d in differences if not d.is_clear or d.rests_on_rare_outcomes]
    standing = "and in that it is clearly ahead of every other case"
    if rivals:
        names = ", ".join(str(rival.case) for rival in rivals[:10]) + ", ..." * (len(rivals) > 10)
        standing = f"but is not clearly ahead of case{'s' * (len(rivals) > 1)} {names}"
    return f"{lead}, {standing}. {side_by_side.trade_off(facts.summaries, best)}".strip()


def overview(facts: Facts) -> list[str | TextTable]:
    """What the terminal and a notebook show of a run, before its cautions."""
    parts: list[str | TextTable | None] = []
    for summary in facts.shown:
        parts += [summary.case.title, games_table(summary), "\n".join(headline(summary))]
        parts += [risk_table(summary) if summary.replications > 1 else None, queue_table(summary)]
        groups = facts.groups(summary.case.number)
        parts += [players_side.results_table(groups), players_side.bankrolls_table(groups)]
        parts.append(counters_table(summary))
    if len(facts.summaries) > 1:
        parts += [side_by_side.brief_table(facts.summaries), best_case(facts)]
        parts.append(players_side.best_for_players(facts.summaries))
    return [part for part in parts if part]

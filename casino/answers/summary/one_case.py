"""The figures of the reducers, put into sentences and tables."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan

from casino.analysis.comparison import COUNTS, Difference
from casino.analysis.estimates import Estimate
from casino.analysis.periods import REPLICATION, VISIT, Period
from casino.analysis.summary import GameSummary, Summary, days_for
from casino.answers.phrases import (
    CUT_OFF,
    NOT_GIVEN,
    Format,
    amount,
    is_unsettled,
    ranged,
    settled,
    share_of,
)
from casino.answers.summary import players_side, side_by_side, standing, sweep_headline
from casino.answers.summary.facts import Facts
from casino.core.money import UNLIMITED
from casino.scenario.model import Case
from casino.wording.amounts import counted, dollars, duration
from casino.wording.text_table import TextTable

EXPECTED_PROFIT = (
    "An expected figure is the true mean, with the luck taken out, so it usually settles sooner."
)
# In the order of the table of differences.
MEASURES: dict[str, str] = {
    "expected_profit": "Expected profit",
    "profit": "Profit",
    "expected_win": "Expected win",
    "win": "Win",
    "median_profit": "Median profit",
    "turned_away": "Guests turned away",
    "priced_out": "Guests priced out",
    "expected_result": "Players' expected result a visit",
}
DAYS_FOR_NINE_IN_TEN = 20  # with fewer, the 5% and 95% points are the worst and the best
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


def meaning_of_expected_win(summary: Summary) -> str:
    if summary.replications == 1:  # on another day, other bets would have been placed
        return "what the bets that were placed win on average"
    return "the true mean of the win, with the luck taken out"


def gloss(facts: Facts) -> str:
    if facts.period != REPLICATION:
        meaning = f"A replication is one {facts.period.noun}."
    elif facts.has_one_duration:
        meaning = "A replication is one visit by every player, until the last has left."
    else:
        meaning = "A replication lasts as long as its case says."
    expected = f"Expected win is {meaning_of_expected_win(facts.summaries[0])}"
    if any(summary.case.jackpots for summary in facts.summaries):
        expected += ", less what goes on the jackpots' meters"
    sentences = ["Handle is the total staked. Win is what the house kept.", f"{expected}.", meaning]
    if any(summary.is_calculated for summary in facts.summaries):
        sentences.append("Ranges in brackets are 95% intervals, or a calculated figure's accuracy.")
    elif facts.is_batch:
        sentences.append("Ranges in brackets are 95% intervals.")
    return " ".join(sentences)


def _expected_win(summary: Summary) -> str:
    expected = summary.total.expected
    played = [game for game in summary.games.values() if game.wagers]
    if not (summary.is_calculated and all(game.is_calculated for game in played)):
        return ranged(expected)
    accuracy = max(1, expected.high - expected.value, expected.value - expected.low)
    return f"{dollars(expected.value)} (calculated, to within {dollars(accuracy)})"


def _leads_with_the_median(summary: Summary) -> bool:
    """Whether even the expected win rests on rare outcomes, so that no day played is like it."""
    return is_unsettled(summary) and (summary.is_calculated or isnan(summary.total.expected.value))


def _range_of_wins(summary: Summary) -> tuple[str, str]:
    """How many of the replications it holds, and the range."""
    how_many, levels = "all", (0.0, 1.0)
    if summary.replications >= DAYS_FOR_NINE_IN_TEN:
        how_many, levels = "nine in ten", (0.05, 0.95)
    low, high = (dollars(summary.win_quantiles[level].value) for level in levels)
    return how_many, f"{low} to {high}"


def key_figures(summary: Summary) -> list[tuple[str, ...]]:
    """Names, values and intervals."""
    figures, period = {}, summary.period
    if summary.replications == 1:
        figures["House win"] = ranged(summary.total.win)
    elif _leads_with_the_median(summary):
        how_many, wins = _range_of_wins(summary)
        median = dollars(summary.median_win.value)
        figures[f"Median win {period.each}"] = f"{median} ({how_many} from {wins})"
    figures["Expected win"] = _expected_win(summary)
    if summary.replications > 1 and has_costs(summary.case):
        figures["Expected profit"] = ranged(summary.expected_profit)
    if has_costs(summary.case) or summary.case.jackpots:
        figures["Profit"] = ranged(settled(summary.profit, summary))
    elif summary.replications > 1:
        figures["Mean win"] = ranged(settled(summary.total.win, summary))
    if summary.liability:
        figures["Owed on jackpots at the close"] = ranged(summary.liability)
    if summary.replications > 1:
        figures[_losing(summary)] = _share_of_periods(summary.losing, summary)
    if standing.went_broke(summary):
        figures["House broke"] = _share_of_periods(summary.house_broke, summary)
    figures[side_by_side.RESERVE.name] = side_by_side.cell(side_by_side.RESERVE, summary)
    visits = counted(summary.visits, "visit")
    if summary.queues:
        figures["Turned away"] = share_of(summary.queues.turned_away, visits)
        figures["Mean wait"] = ranged(summary.queues.mean_wait_ms, duration)
    if (priced_out := side_by_side.PRICED_OUT.of(summary)).value > 0:
        figures["Priced out"] = share_of(priced_out, visits)
    # The table of groups counts every visit, so its share can be much lower.
    of_whom = ", of those who bet" if summary.visits_with_a_bet < summary.visits else ""
    figures[f"Players broke{of_whom}"] = _share_broke(summary)
    return [
        (name, *text.rstrip(")").partition(" (")[::2])
        for name, text in figures.items()
        if text != NOT_GIVEN
    ]


def lead(summary: Summary) -> list[str]:
    """The first sentences about a case: what the house earns, and whether it goes broke."""
    if summary.replications == 1:
        sentences = _one_replication(summary)
    elif _leads_with_the_median(summary):
        sentences = [_typical(summary), _true_mean(summary)]
    else:
        sentences = [_expected_and_seen(summary)]
        if is_unsettled(summary) and not summary.case.jackpots:
            sentences.append(_typical(summary))
    if standing.went_broke(summary):
        sentences.append(
            f"The house went broke in {standing.how_often_broke(summary)}, which closed the floor."
        )
    return sentences


def _one_replication(summary: Summary) -> list[str]:
    total = summary.total
    verb = "won" if total.win.value >= 0 else "lost"
    wagers = counted(int(total.wagers), "wager")
    sentences = [f"The house {verb} {dollars(abs(total.win.value))} on {wagers}."]
    if not isnan(expected := total.expected.value):
        luck = ""
        if total.luck_sd > 0:
            luck = f", give or take {dollars(total.luck_sd)} (one standard deviation)"
        sentences.append(
            f"On the bets that were placed, its expected win was {dollars(expected)}{luck}."
        )
    if simulated := [name for name, game in summary.case.games.items() if game.return_error]:
        sentences.append(
            f"The return of {' and '.join(simulated)} is simulated, so its real win stands in for "
            "an expected one."
        )
    return sentences


def _expected_and_seen(summary: Summary) -> str:
    period, seen = summary.period, settled(summary.total.win, summary)
    text = (
        f"Over {period.counted(summary.replications)} the house's expected win was "
        f"{_expected_win(summary)} {period.each}"
    )
    if summary.case.jackpots:  # the win itself still holds money that is owed
        return f"{text}, after what goes on the jackpots' meters."
    return f"{text}." if isnan(seen.value) else f"{text}, against a mean win of {ranged(seen)}."


def _typical(summary: Summary) -> str:
    period, median = summary.period, summary.median_win.value
    how_many, wins = _range_of_wins(summary)
    owed = ", before what went on the jackpots' meters" if summary.case.jackpots else ""
    return (
        f"In a typical {period.noun} the house {'won' if median >= 0 else 'lost'} "
        f"{dollars(abs(median))}{owed}. That is the median of "
        f"{period.counted(summary.replications)}; in {how_many} its win was from {wins}."
    )


def _true_mean(summary: Summary) -> str:
    if isnan(summary.total.expected.value):
        return "No mean can be given; the caution below says why."
    return f"Its expected win, the true mean, is {_expected_win(summary)} {summary.period.each}."


def meters(summary: Summary) -> str:
    """What the jackpots' meters did in this run, if there are any."""
    growth, liability = summary.meter_growth, summary.liability
    if not (growth and liability) or isnan(growth.value):
        return ""
    when = "In this run" if summary.replications == 1 else "On average in this run"
    return (
        f"{when} the jackpots' meters {'grew' if growth.value >= 0 else 'fell'} by "
        f"{dollars(abs(growth.value))}, and showed {dollars(liability.value)} at the close. The "
        "house owes that, so their growth comes off its profit."
    )


def headline(summary: Summary) -> list[str]:
    sentences = lead(summary)
    if summary.replications > 1:
        sentences.append(f"{_losing(summary)}: {_share_of_periods(summary.losing, summary)}.")
    if owed := meters(summary):
        sentences.append(owed)
    amounts = {
        GIVEN_BACK_NAMES[column]: settled(seen, summary)
        for column, seen in summary.given_back.items()
    }
    if has_costs(summary.case) and summary.replications > 1:
        amounts["Expected profit after costs and tax"] = summary.expected_profit
    if has_costs(summary.case) or summary.case.jackpots:
        amounts["Profit after costs and tax"] = settled(summary.profit, summary)
    sentences += [f"{name}: {ranged(e)}." for name, e in amounts.items() if not isnan(e.value)]
    if not isnan(summary.broke.value):
        sentences.append(f"Players who went broke: {_share_broke(summary)}.")
    return sentences


def _losing(summary: Summary) -> str:
    chance = f"Chance of a losing {summary.period.noun}"
    if summary.period == VISIT:  # that would be read as the player's loss
        chance = "Chance that the house loses on a visit"
    if summary.case.jackpots:
        return f"{chance}, before costs and meters"
    return f"{chance}, before costs" if has_costs(summary.case) else chance


def has_costs(case: Case) -> bool:
    gives_back = any(group.comps or group.loss_rebate for group in case.groups)
    return bool(case.house.tax or gives_back or any(pit.cost_per_hour for pit in case.pits))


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
    if difference.replications == 1:
        return "one replication cannot tell; play more with --replications"
    if difference.rests_on_rare_outcomes:
        return "cannot tell: it rests on rare outcomes"
    if difference.is_clear:
        more, less = ("more", "fewer") if difference.measure in COUNTS else ("higher", "lower")
        return f"clearly {less if value < 0 else more}"
    if difference.needed:
        return f"no clear difference; about {difference.needed:,} replications would settle it"
    if isnan(value):
        return "cannot tell"
    return "no clear difference" if value else "no difference seen"


def comparison_table(differences: Sequence[Difference], case: int, period: Period) -> TextTable:
    own = {each.measure: each for each in differences if each.case == case}
    if not any(each.rests_on_rare_outcomes for each in own.values()):
        del own["median_profit"]  # the means say more
    rows = []
    for each in (own[measure] for measure in MEASURES if measure in own):
        show: Format = (lambda v: f"{v:,.2f}") if each.measure in COUNTS else dollars
        figure = ranged(each.estimate, show)
        if each.rests_on_rare_outcomes and each.replications > 1:
            figure = NOT_GIVEN
        rows.append([MEASURES[each.measure], verdict(each), figure])
    return TextTable(["Measure", "Verdict", f"Difference {period.each}"], rows, labels=2)


def flaws(*summaries: Summary) -> str:
    """What a reader must know before taking one of these cases for the better."""
    return "\n".join(
        f"Case {summary.case.number} is no sound choice: {standing.flaw(summary)}."
        for summary in summaries
        if not standing.is_sound(summary)
    )


def overview(facts: Facts) -> list[str | TextTable]:
    """What the terminal and a notebook show of a run, before its cautions."""
    parts: list[str | TextTable | None] = []
    for summary in facts.shown:
        parts += [summary.case.title, "\n".join(headline(summary)), games_table(summary)]
        parts += [risk_table(summary) if summary.replications > 1 else None, queue_table(summary)]
        groups = facts.groups(summary.case.number)
        parts += [players_side.results_table(groups, summary), players_side.bankrolls_table(groups)]
        parts.append(counters_table(summary))
    if len(facts.summaries) > 1:
        parts.append(side_by_side.brief_table(facts.summaries))
        parts += [sweep_headline.for_the_house(facts), sweep_headline.for_the_players(facts)]
    return [part for part in parts if part]

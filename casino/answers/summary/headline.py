"""What one case earned, in sentences and key figures."""

from __future__ import annotations

from math import isnan

from casino.analysis.estimates import Estimate
from casino.analysis.periods import REPLICATION, VISIT
from casino.analysis.summary import Summary
from casino.answers.phrases import (
    NOT_GIVEN,
    is_unsettled,
    ranged,
    settled,
    share_of,
    share_of_periods,
)
from casino.answers.summary import side_by_side, standing
from casino.answers.summary.facts import Facts
from casino.scenario.model import Case
from casino.wording.amounts import counted, dollars, duration

DAYS_FOR_NINE_IN_TEN = 20  # with fewer, the 5% and 95% points are the worst and the best
GIVEN_BACK_NAMES = {
    "jackpot_cents": "Jackpots paid, which come out of the win",
    "comps_cents": "Comps, which are a cost",
    "rebate_cents": "Loss rebates, which are a cost",
}
# Each sentence follows the name of its column.
COLUMN_MEANINGS = {
    side_by_side.EXPECTED.name: "is the win with the luck taken out, less costs and tax",
    side_by_side.DEEPEST.name: "is the most that the house was down at any moment",
    side_by_side.TURNED_AWAY.name: "means that no seat came in time",
    side_by_side.PRICED_OUT.name: "means that the minimum bet was too high",
}


def _share_broke(summary: Summary) -> tuple[str, str]:
    """Return of whom it is a share, if that is not everyone, and the share who went broke."""
    played = summary.visits_with_a_bet
    of_whom = ", of those who bet" if played < summary.visits else ""
    if summary.broke.value == 0:
        return of_whom, f"none of {played:,}"
    return of_whom, share_of(summary.broke, counted(played, "player"))


def meaning_of_expected_win(summary: Summary) -> str:
    if summary.replications == 1:  # on another day, other bets would have been placed
        return "what the bets that were placed win on average"
    return "an estimate of the true mean win, with the luck taken out"


def gloss(facts: Facts) -> str:
    """Return the report's footnote, whose columns are explained elsewhere."""
    return " ".join([*_main_meanings(facts).values(), meaning_of_brackets(facts)]).strip()


def _main_meanings(facts: Facts) -> dict[str, str]:
    if facts.period != REPLICATION:
        replication = f"A replication is one {facts.period.noun}."
    elif facts.has_one_duration:
        replication = "A replication is one visit by every player, until the last has left."
    else:
        replication = "A replication lasts as long as its case says."
    expected = f"Expected win is {meaning_of_expected_win(facts.summaries[0])}"
    if any(summary.case.jackpots for summary in facts.summaries):
        expected += ", less what goes on the jackpots' meters"
    return {
        "handle": "Handle is the total staked.",
        "win": "Win is what the house kept.",
        "expected win": f"{expected}.",
        "replications?": replication,
    }


def meanings(facts: Facts) -> dict[str, str]:
    """Return the meanings of the words that a run's text may use, for `Topic.terms`."""
    columns = {name: f"{name} {meaning}." for name, meaning in COLUMN_MEANINGS.items()}
    covers = f"the house's worst moment in that share of {facts.period.plural}"
    return {
        **_main_meanings(facts),
        **columns,
        "reserve for": f"A reserve is the cash that covers {covers}.",
        "SD": "SD is the standard deviation, the usual size of the luck.",
    }


def meaning_of_brackets(facts: Facts) -> str:
    if any(summary.is_calculated for summary in facts.summaries):
        return "Ranges in brackets are 95% intervals, or a calculated figure's accuracy."
    return "Ranges in brackets are 95% intervals." if facts.is_batch else ""


def _expected_win(summary: Summary) -> str:
    expected = summary.total.expected
    played = [game for game in summary.games.values() if game.wagers]
    if not (summary.is_calculated and all(game.is_calculated for game in played)):
        return ranged(expected)
    accuracy = max(1, expected.high - expected.value, expected.value - expected.low)
    return f"{dollars(expected.value)} (calculated, to within {dollars(accuracy)})"


def _leads_with_the_median(summary: Summary) -> bool:
    """Return whether even the expected win rests on rare outcomes, so that no day is like it."""
    return is_unsettled(summary) and (summary.is_calculated or isnan(summary.total.expected.value))


def _range_of_wins(summary: Summary) -> tuple[str, str]:
    """Return how many of the replications the range of wins holds, and that range."""
    how_many, levels = "all", (0.0, 1.0)
    if summary.replications >= DAYS_FOR_NINE_IN_TEN:
        how_many, levels = "nine in ten", (0.05, 0.95)
    low, high = (dollars(summary.win_quantiles[level].value) for level in levels)
    return how_many, f"{low} to {high}"


def key_figures(summary: Summary) -> list[tuple[str, ...]]:
    """Return the name, value and interval of each figure on the report's first screen."""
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
        figures[side_by_side.profit_name(summary)] = ranged(settled(summary.profit, summary))
    elif summary.replications > 1:
        figures["Mean win"] = ranged(settled(summary.total.win, summary))
    if summary.liability:
        figures["Owed on jackpots at the close"] = ranged(summary.liability)
    if summary.replications > 1:
        figures[_losing(summary)] = share_of_periods(summary.losing, summary)
    if standing.went_broke(summary):
        figures["House broke"] = share_of_periods(summary.house_broke, summary)
    reserve = side_by_side.reserve_column(summary.asked_reserve or side_by_side.RESERVE_LEVEL)
    figures[reserve.name] = side_by_side.cell(reserve, summary)
    visits = counted(summary.visits, "visit")
    if summary.queues:
        figures["Turned away"] = share_of(summary.queues.turned_away, visits)
        figures["Mean wait"] = ranged(summary.queues.mean_wait_ms, duration)
    if (priced_out := side_by_side.PRICED_OUT.of(summary)).value > 0:
        figures["Priced out"] = share_of(priced_out, visits)
    of_whom, broke = _share_broke(summary)
    figures[f"Players broke{of_whom}"] = broke
    return [
        (name, *text.rstrip(")").partition(" (")[::2])
        for name, text in figures.items()
        if text != NOT_GIVEN
    ]


def lead(summary: Summary) -> list[str]:
    """Say what the house earns, and whether it goes broke."""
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


def _won_or_lost(cents: float) -> str:
    return f"{'won' if cents >= 0 else 'lost'} {dollars(abs(cents))}"


def _one_replication(summary: Summary) -> list[str]:
    total = summary.total
    wagers = counted(int(total.wagers), "wager")
    sentences = [f"The house {_won_or_lost(total.win.value)} on {wagers}."]
    # The expected win and its luck are net of the meters, so they must stand beside a win that is.
    if (growth := summary.meter_growth) and not isnan(growth.value):
        net = _won_or_lost(total.win.value - growth.value)
        sentences.append(f"Net of the change in the jackpots' meters, it {net}.")
    if not isnan(expected := total.expected.value):
        sentences.append(f"On the bets that were placed, its expected win was {dollars(expected)}.")
        if total.luck_sd > 0:
            luck = dollars(total.luck_sd)
            sentences.append(f"Luck moves the win by about {luck} (one standard deviation).")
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
    """Say what the jackpots' meters did in this run. The text is empty if there are none."""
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
        sentences.append(f"{_losing(summary)}: {share_of_periods(summary.losing, summary)}.")
    if owed := meters(summary):
        sentences.append(owed)
    amounts = {
        GIVEN_BACK_NAMES[column]: settled(seen, summary)
        for column, seen in summary.given_back.items()
    }
    sentences += [*_stated(amounts), *profits(summary)]
    if not isnan(summary.broke.value):
        of_whom, broke = _share_broke(summary)
        sentences.append(f"Players who went broke{of_whom}: {broke}.")
    return sentences


def profits(summary: Summary) -> list[str]:
    """Say what is left after costs and tax, if that is not simply the win."""
    amounts = {}
    if has_costs(summary.case) and summary.replications > 1:
        amounts["Expected profit after costs and tax"] = summary.expected_profit
    if has_costs(summary.case) or summary.case.jackpots:
        name = f"{side_by_side.profit_name(summary)} after costs and tax"
        amounts[name] = settled(summary.profit, summary)
    return _stated(amounts)


def _stated(amounts: dict[str, Estimate]) -> list[str]:
    return [f"{name}: {ranged(each)}." for name, each in amounts.items() if not isnan(each.value)]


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

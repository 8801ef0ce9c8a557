"""The chapters on how the money moved while the floor was open."""

from __future__ import annotations

from casino.analysis import courses
from casino.analysis.courses import Courses
from casino.analysis.rounds import Day
from casino.answers.summary.facts import CaseFacts
from casino.figures import plots
from casino.figures.plots import Picture, Plot, Scale, moment, shortened
from casino.report import panels
from casino.report.chapters.chapter import Chapter
from casino.wording.amounts import dollars
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

SWINGS_SHOWN, LONGEST_OUTCOME = 6, 24
MOST_UNLOGGED = 1000
BY_ROUND = (
    "A figure by round adds up each player's first round, then their second, whenever those were "
    "played. So its dips are not the house's at any moment: the deepest loss and the reserve go by "
    "the clock."
)


def _log_more() -> str:
    return f" Run with {mention('log', 100)} for a median and bands by round."


def _alone(facts: CaseFacts, day: Day) -> str:
    return f" This is replication {day.replication} alone." if facts.of_run.is_batch else ""


def _over(facts: CaseFacts, drawn: Courses, are_logged: bool) -> str:
    count, number = len(drawn.wins), facts.case.number
    there_are = len(facts.run.logged(number) if are_logged else facts.run.held(number))
    which = "all" if count == there_are else "the first"
    return f"{which} {count:,} {'logged replications' if are_logged else 'replications'}"


def _scale(facts: CaseFacts, last: int, by_round: bool) -> Scale:
    return panels.rounds_scale(last) if by_round else plots.clock_scale(facts.case.opening, last)


def _unlogged_days(facts: CaseFacts) -> range:
    return facts.run.held(facts.case.number)[:MOST_UNLOGGED]


def house_earnings(facts: CaseFacts) -> Chapter | None:
    if not facts.summary.total.handle:
        return None
    text, day = "What the players have lost so far, before costs and tax.", facts.day
    by_round: list[Plot] = []
    by_clock: list[Plot] = []
    if logged := facts.logged_courses:
        x = _scale(facts, logged.steps[-1], facts.is_by_round)
        plot = panels.house_courses(logged.steps, logged.house, x)
        (by_round if facts.is_by_round else by_clock).append(plot)
        text += f" The median and the bands are over {_over(facts, logged, True)}."
    elif facts.summary.replications > 1:
        hourly = courses.of_hours(facts.run, facts.case, _unlogged_days(facts))
        x = _scale(facts, max(hourly.steps[-1], day.house_by_time.x[-1] if day else 0), False)
        by_clock.append(panels.house_courses(hourly.steps, hourly.house, x, day))
        text += f" The median and the bands are over {_over(facts, hourly, False)}, on the hour."
    elif day:
        curve = day.house_by_time
        by_clock.append(panels.house_curve(curve, _scale(facts, curve.x[-1], False)))
    if day and facts.is_by_round and not logged:
        x = panels.rounds_scale(day.last_round())
        by_round.append(panels.house_curve(facts.curves.house, x))
        if facts.summary.replications > 1:
            text += f" The figure by round is of replication {day.replication} alone.{_log_more()}"
    if by_round:
        text += f" {BY_ROUND}"
    if facts.case.jackpots or any(group.loss_rebate for group in facts.case.groups):
        text += " Unlike these lines, the deepest loss and the reserve count meters and rebates."
    pictures = [Picture("house_earnings", "House earnings", by_round or by_clock)]
    if by_round and by_clock:
        pictures.append(Picture("house_earnings_by_hour", "House earnings by hour", by_clock))
    if (mean := facts.summary.mean_earnings) is not None and len(mean) > 1:
        title = "Mean house earnings, calculated"
        pictures.append(Picture("mean_earnings", title, [panels.mean_earnings(mean)]))
        text += " The calculated mean also counts the outcomes that are too rare to have been seen."
    return Chapter("House earnings", text, pictures) if by_round or by_clock else None


def customers(facts: CaseFacts) -> Chapter | None:
    """Plot the groups by round if all start together and there is a log, or else by the clock."""
    if not facts.summary.total.handle:
        return None
    run, case, day, logged = facts.run, facts.case, facts.day, facts.logged_courses
    names, title = [group.name for group in case.groups], "Each group's money"
    if facts.is_by_round and day:
        if logged:
            brought = courses.bankrolls(run, case, facts.logged_days)
            money = (brought[..., None] - logged.wins).swapaxes(0, 1)
            by_group = dict(zip(names, money, strict=False))
            x = panels.rounds_scale(logged.steps[-1])
            drawn = panels.group_courses(title, panels.MONEY, logged.steps, by_group, x)
            text = f"Each line is all the money of one group, as {_banded(facts, logged, True)}"
        else:
            drawn = panels.group_money(facts.curves.totals, panels.rounds_scale(day.last_round()))
            text = (
                "Each line is all the money of one group. A sharp rise is one player's large win; "
                f"a flat line means that everyone in the group has stopped.{_alone(facts, day)}"
            )
            if facts.of_run.is_batch:
                text += _log_more()
        picture = Picture("customers_pov", "Customers POV", drawn)
    else:
        picture, text = _results_by_clock(facts)
    return Chapter(picture.title, text + panels.left_out(len(names), "groups"), [picture])


def _banded(facts: CaseFacts, drawn: Courses, are_logged: bool) -> str:
    over = _over(facts, drawn, are_logged)
    return f"the median over {over}. Its band holds the middle 90% of them."


def _results_by_clock(facts: CaseFacts) -> tuple[Picture, str]:
    run, case, days = facts.run, facts.case, _unlogged_days(facts)
    text = "Each line is what one group has won so far"
    if drawn := facts.logged_courses:
        text += f", as {_banded(facts, drawn, True)}"
    elif len(days) == 1 and facts.day:
        drawn, text = courses.of_wagers(run, case, days, by_round=False), f"{text}."
    else:
        drawn = courses.of_visits(run, case, days)
        text += f", as {_banded(facts, drawn, False)}" if len(days) > 1 else "."
        text += " A visit's whole result is counted when the guest leaves."
    results = dict(zip((g.name for g in case.groups), -drawn.wins.swapaxes(0, 1), strict=False))
    x = _scale(facts, drawn.steps[-1], False)
    title = "Each group's result so far"
    made = panels.group_courses(title, "Result of the group ($)", drawn.steps, results, x)
    return Picture("group_results", title, made), text


def win_rate(facts: CaseFacts) -> Chapter | None:
    if not (day := facts.day) or not facts.is_by_round:
        return None
    text = "The house earns only from players who are still in, so its rate fades as they stop."
    drawn = [*panels.win_rate(day, facts.curves), *panels.still_in(day)]
    return Chapter(
        "Win rate by round",
        text + _alone(facts, day) + panels.left_out(len(facts.case.groups), "groups"),
        [Picture("win_rate", "Win rate by round", drawn)],
    )


def swings(facts: CaseFacts) -> Chapter | None:
    if not (day := facts.day):
        return None
    largest = day.swings(SWINGS_SHOWN)
    if len({abs(swing.win_cents) for swing in largest}) < 2:  # then no wager stands out
        return None
    rows = [
        {
            "Player": f"{swing.player} ({swing.group})",
            "Table": swing.table,
            "Bet": swing.bet,
            "Outcome": shortened(swing.outcome, LONGEST_OUTCOME),
            "Time": moment(facts.case.opening, swing.time_ms, day.ended_ms),
            "Round": f"{swing.round:,}",
            "Stake": dollars(swing.stake_cents),
            "House win": dollars(swing.win_cents),
        }
        for swing in largest
    ]
    text = f"The wagers that moved the most money, and who placed them.{_alone(facts, day)}"
    return Chapter("The largest swings", text, tables=[TextTable.of(rows, 4)])

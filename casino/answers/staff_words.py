"""A roster in words, as a grid, and as JSON."""

from __future__ import annotations

from collections.abc import Callable
from math import isnan

from casino.analysis.estimates import Estimate
from casino.analysis.periods import period_of
from casino.answers.phrases import amount, ranged, share
from casino.reading.values import DAY_MS, HOUR_MS
from casino.staffing.roster import Hour, Staffing
from casino.wording.amounts import clock, counted, dollars, duration, percent, weekday
from casino.wording.text_table import TextTable

MOST_HOURS_NAMED = 5
ROWS: dict[str, Callable[[float], str]] = {
    "Expected profit": dollars,
    "Profit": dollars,
    "Table-hours": amount,
    "Visits turned away": percent,
    "Mean wait": lambda ms: "-" * (ms < 0) + duration(abs(ms)),
}


def grid(staffing: Staffing, pit: str) -> tuple[list[str], list[str], list[list[str]]]:
    """The days, the hours of a day from the opening, and for each day the roster's times."""
    opening, times = staffing.scenario.cases[0].opening, list(staffing.roster[pit])
    rows = [times[at : at + 24] for at in range(0, len(times), 24)]
    has_days = " " in times[0]
    days = [weekday(opening.week_ms + at * DAY_MS) * has_days for at in range(len(rows))]
    return days, [clock(opening.clock_ms + at * HOUR_MS) for at in range(len(rows[0]))], rows


def marked(staffing: Staffing) -> set[tuple[str, str]]:
    return {(hour.table, hour.time) for hour in staffing.over_limit + staffing.out_of_reach}


def _grid_text(staffing: Staffing, pit: str) -> str:
    (days, hours, rows), counts, over = grid(staffing, pit), staffing.roster[pit], marked(staffing)
    width = max(2, len(str(max(counts.values()))))
    lines = [f"{pit}: tables open in each hour from {hours[0]}"]
    lines.append("    " + " ".join(hour[:2].rjust(width) for hour in hours))
    for day, times in zip(days, rows, strict=True):
        cells = (f"{counts[time]:>{width}}{'!' if (pit, time) in over else ' '}" for time in times)
        lines.append(f"{day:<4}{''.join(cells)}".rstrip())
    return "\n".join(lines)


def _named(hours: list[Hour]) -> str:
    worst = sorted(hours, key=lambda hour: -hour.turned_away.value)[:MOST_HOURS_NAMED]
    texts = [f"{h.table} at {h.time}, {ranged(h.turned_away, share)}" for h in worst]
    return "; ".join(texts) + "; ..." * (len(hours) > len(worst))


def _verdict(staffing: Staffing) -> list[str]:
    limit, lines = f"{100 * staffing.max_turnaway:g}%", []
    if hours := staffing.out_of_reach:
        lines.append(
            f"No roster can meet the limit of {limit}. In {counted(len(hours), 'hour')}, marked !, "
            f"too many are turned away with every table open: {_named(hours)}. Raise that pit's "
            "count, seats or opening hours, or the limit."
        )
    if hours := staffing.over_limit:
        lines.append(
            f"On the fresh draws, the roster was clearly over the limit of {limit} in "
            f"{counted(len(hours), 'hour')}, marked !: {_named(hours)}. Add a table there, or "
            "search with more --replications."
        )
    if lines:
        return lines
    above = sum(hour.turned_away.value > staffing.max_turnaway for hour in staffing.hours)
    line = f"On the fresh draws, no hour was clearly over the limit of {limit}."
    if above:
        hours_in_all = len(staffing.hours)
        line += f" In {above:,} of {hours_in_all:,} it was over by a margin that luck could give."
    return [line]


def _gain_in_words(gain: Estimate, each: str) -> str:
    if isnan(gain.value):
        return "These draws cannot tell what the roster does to the expected profit."
    if not gain.has_interval:
        return f"On these draws, the roster changed the expected profit by {ranged(gain)} {each}."
    verb = "raises" if gain.low > 0 else "lowers" if gain.high < 0 else "does not clearly change"
    return f"The roster {verb} the expected profit: {ranged(gain)} {each}."


def _pit_share(estimate: Estimate) -> str:
    if isnan(estimate.value):
        return "nobody came"
    return ranged(estimate.without_bound(), percent) if estimate.value else "none seen"


def parts(staffing: Staffing) -> list[str | TextTable]:
    scenario = staffing.scenario
    period, gain = period_of(scenario.cases[0]), staffing.gain.expected_profit_cents
    columns = staffing.as_given, staffing.with_roster, staffing.gain
    rows = [
        [name, *(ranged(figures[at], show) for figures in columns)]
        for at, (name, show) in enumerate(ROWS.items())
    ]
    for at, figures in enumerate(columns[:2], 1):
        rows[3][at] = _pit_share(figures.turned_away)
    pits = [[name, *map(_pit_share, both)] for name, both in staffing.turned_away.items()]
    cautions = [f"Caution: {caution}" for caution in staffing.cautions]
    return [
        f"{scenario.name}: a roster for {', '.join(staffing.roster)}, seed {scenario.seed}",
        *(_grid_text(staffing, pit) for pit in staffing.roster),
        TextTable([f"Mean {period.each}", "As given", "With the roster", "Difference"], rows),
        TextTable(["Turned away at", "As given", "With the roster"], pits),
        "\n".join([
            _gain_in_words(gain, period.each),
            *_verdict(staffing),
            *cautions,
        ]),
        f"Each trial of the search played {period.counted(staffing.search_replications)}. The "
        f"figures are from {staffing.replications:,} others, the same for both columns. Expected "
        "profit is the profit with its luck taken out. Ranges in brackets are 95% intervals.",
    ]  # fmt: skip


def as_json(staffing: Staffing) -> dict[str, object]:
    return {
        "name": staffing.scenario.name,
        "seed": staffing.scenario.seed,
        "seed_text": str(staffing.scenario.seed),  # JavaScript rounds a number of 20 digits
        **{key: value for key, value in vars(staffing).items() if key != "scenario"},
        "turned_away": {
            name: {"as_given": before, "with_roster": after}
            for name, (before, after) in staffing.turned_away.items()
        },
        "meets_limit": staffing.meets_limit,
    }

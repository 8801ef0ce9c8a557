"""Reads an entry under `tables`."""

from collections.abc import Callable, Mapping
from functools import partial

from casino.core.errors import quote
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.games.family import Playable, Style
from casino.reading import limits, values, weekdays
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.reading.values import DAY_MS, WEEK_MS
from casino.scenario import jackpots
from casino.scenario.pit_model import Pit, PitWeek, Progressive
from casino.scenario.schedules import DailyHours, Opening, Schedule, read_schedule
from casino.wording.amounts import clock, dollars, duration

MOST_COST_PER_HOUR = 10**9
NEXT_DAY = "next day"


def read_pit(
    section: Section,
    find_game: Callable[[Node], Playable],
    progressives: Mapping[str, Progressive | None],
    opening: Opening,
) -> Pit | None:
    """Return the pit, or None if it has no game. Problems are left in `section`."""
    name = section.node.key
    with section.noting():
        name = section.node.read_key(values.name)
    game = section.get("game", find_game, None)
    style = game.style if game else Style()
    seats = section.value("seats", values.whole(1, limits.SEATS), style.seats)
    hours = _read_hours(section, opening)
    opens_ms = min((shift.opens_ms for shift in hours.shifts(0, opening.duration_ms)), default=0)
    counts = section.read("count", lambda node: _read_counts(node, opening, opens_ms))
    first_table_ms = min((ms for ms, count in counts.steps if count), default=0)
    needed_ms = max(opens_ms, first_table_ms)
    min_bets, max_bets, max_total = _read_limits(section, style, opening, needed_ms)
    cost = section.parse("cost_per_hour", values.money)
    if cost > MOST_COST_PER_HOUR:
        section.complain("cost_per_hour", f"too large: the limit is {dollars(MOST_COST_PER_HOUR)}")
    jackpot = section.get("jackpot", lambda node: node.one_of(progressives, "jackpot"), None)
    if game and jackpot and (refusal := jackpots.refusal(jackpot, game)):
        section.complain("jackpot", refusal)
    usual_paces = dict(enumerate((style.pace_ms, *style.slower_paces_ms[: seats - 1]), 1))
    paces = section.get("pace", _read_paces, usual_paces)
    if game and (refusal := game.refusal_of(seats)):
        section.complain("seats" if "seats" in section else "game", refusal)
    section.tell_default("seats", f"the game's usual, {style.seats}")
    section.tell_default("pace", f"the game's usual, {duration(style.pace_ms)} a round")
    if style.price_cents:
        section.tell_default("min_bet", f"the game's stake, {dollars(style.price_cents)}")
    if not game:
        return None
    return Pit(
        name=name,
        game=game,
        counts=counts.simplified(opening.duration_ms),
        seats=seats,
        paces=paces,
        min_bets=min_bets.simplified(opening.duration_ms),
        max_bets=max_bets.simplified(opening.duration_ms),
        max_total=max_total,
        shifts=tuple(hours.shifts(0, opening.duration_ms)),
        cost_per_hour=cost,
        week=PitWeek(counts, min_bets, max_bets, hours),
        jackpot=jackpot,
    )


def _read_counts(node: Node, opening: Opening, needed_ms: int) -> Schedule[int]:
    week = read_schedule(node, values.whole(0, limits.TABLES), opening, needed_ms)
    counts = week.simplified(opening.duration_ms)
    if not counts.is_steady and opening.duration_ms == UNLIMITED:
        raise node.error("tables would open and close for ever; give the floor a 'duration'")
    if (len(counts.steps) - 1) * (opening.duration_ms // counts.period_ms) > limits.COUNT_CHANGES:
        raise node.error(
            f"the count changes too often: the limit is {limits.COUNT_CHANGES:,} times"
        )
    return week


def _read_limits(
    section: Section, style: Style, opening: Opening, needed_ms: int
) -> tuple[Schedule[int], Schedule[int], int]:
    """Read `min_bet`, `max_bet` and `max_total`. Drop a faulty maximum, lest stakes be blamed."""

    def read(node: Node) -> Schedule[int]:
        return read_schedule(node, values.money, opening, needed_ms)

    unlimited = Schedule.steady(UNLIMITED)
    max_bets = section.get("max_bet", read, unlimited)
    min_bets = section.get(
        "min_bet", read, Schedule.steady(min(style.price_cents, *max_bets.values))
    )
    for ms in sorted({0, *min_bets.changes(WEEK_MS), *max_bets.changes(WEEK_MS)}):
        if (least := min_bets.at(ms)) > (most := max_bets.at(ms)):
            time = opening.time(ms, with_day=WEEK_MS in (min_bets.period_ms, max_bets.period_ms))
            when = "" if min_bets.is_steady and max_bets.is_steady else f" at {time}"
            cause = f"min_bet {dollars(least)} is above max_bet {dollars(most)}"
            section.complain("min_bet", f"the minimum is above the maximum{when}: {cause}")
            max_bets = unlimited
            break
    max_total = section.value("max_total", values.money, UNLIMITED)
    if (least := max(min_bets.values)) > max_total:
        cause = f"min_bet {dollars(least)} is above max_total {dollars(max_total)}"
        section.complain("max_total", f"no bet or layout can ever meet these limits: {cause}")
        max_total = UNLIMITED
    steps = tuple((ms, min(most, max_total)) for ms, most in max_bets.steps)
    return min_bets, Schedule(steps, max_bets.period_ms), max_total


def _daily_time(text: str) -> int:
    if (moment := weekdays.moment(text)).days:
        raise ValueError(
            "a table's own hours come round each day, so they name no weekday; give its 'count' a "
            "schedule, such as {Fri 18:00: 2, Sat 04:00: 0}"
        )
    return moment.clock_ms


def _wait_to_open(opening: Opening, has_closing_time: bool, text: str) -> int:
    """Read a table's `opens` as the time from the floor's opening."""
    time = fold(text).removeprefix(NEXT_DAY).strip()
    clock_ms, says_next_day = _daily_time(time), time != fold(text)
    wait_ms, is_earlier = (clock_ms - opening.clock_ms) % DAY_MS, clock_ms < opening.clock_ms
    if says_next_day and (has_closing_time or not is_earlier):
        raise ValueError(
            f"{quote(NEXT_DAY)} is only for a table with no 'closes', and a time earlier than the "
            f"floor's {clock(opening.clock_ms)}; write 'opens: {time}'"
        )
    is_in_doubt = is_earlier and DAY_MS // 2 < wait_ms < opening.duration_ms
    if is_in_doubt and not (says_next_day or has_closing_time):
        raise ValueError(
            f"{time} is before the floor opens, at {clock(opening.clock_ms)}. If the table is open "
            f"from the start, drop its 'opens'; if it stays shut for {duration(wait_ms)}, write "
            f"'opens: {NEXT_DAY} {time}'"
        )
    return wait_ms


def _pace(text: str) -> int:
    """Read the time of a round, which may be written as rounds an hour."""
    if "/" in text or " per " in text:
        per_ms = values.rate(text)
        ms = round(1 / per_ms) if per_ms else 0
    else:
        ms = values.duration(text)
    if not 0 < ms <= limits.DURATION_MS:
        raise ValueError("a round takes some time, from 1ms up to a limit of 100 years")
    return ms


def _read_paces(node: Node) -> dict[int, int]:
    if node.is_mapping:
        return node.read_mapping(values.whole(1, limits.SEATS), lambda entry: entry.read(_pace))
    return {1: node.read(_pace)}


def _read_hours(section: Section, opening: Opening) -> DailyHours:
    closes = section.value("closes", _daily_time, None)
    opens = section.value("opens", partial(_wait_to_open, opening, "closes" in section), 0)
    length = UNLIMITED if closes is None else (closes - opening.clock_ms - opens) % DAY_MS or DAY_MS
    hours = DailyHours(opens, length)
    if not hours.shifts(0, opening.duration_ms):
        span = f"{clock(opening.clock_ms)} to {clock(opening.clock_ms + opening.duration_ms)}"
        hint = "; if it is open already, drop its 'opens'" if closes is None else ""
        section.complain("opens", f"this table never opens while the floor is open, {span}{hint}")
    return hours

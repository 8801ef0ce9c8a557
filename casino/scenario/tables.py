"""Reads an entry under `tables`."""

from __future__ import annotations

from collections.abc import Callable

from casino.core.money import UNLIMITED
from casino.floor.state import Shift
from casino.games.playable import Playable, Style
from casino.reading import limits, values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.reading.values import DAY_MS
from casino.scenario.model import Pit
from casino.wording.amounts import clock, dollars, duration

MOST_COST_PER_HOUR = 10**9


def read_pit(
    section: Section, find_game: Callable[[Node], Playable], opens_clock_ms: int, duration_ms: int
) -> Pit | None:
    """Problems are left in `section`. Without a game there is no pit."""
    name = section.node.key
    with section.noting():
        name = section.node.read_key(values.name)
    game = section.get("game", find_game, None)
    style = game.style if game else Style()
    seats = section.value("seats", values.whole(1, limits.SEATS), style.seats)
    max_bet = section.value("max_bet", values.money, UNLIMITED)
    min_bet = section.value("min_bet", values.money, min(style.price_cents, max_bet))
    if min_bet > max_bet:
        cause = f"min_bet {dollars(min_bet)} is above max_bet {dollars(max_bet)}"
        section.complain("min_bet", f"the minimum is above the maximum: {cause}")
        max_bet = UNLIMITED  # so that the players' stakes are not blamed as well
    max_total = section.value("max_total", values.money, UNLIMITED)
    if min_bet > max_total:
        cause = f"min_bet {dollars(min_bet)} is above max_total {dollars(max_total)}"
        section.complain("max_total", f"no bet or layout can ever meet these limits: {cause}")
        max_total = UNLIMITED
    cost = section.parse("cost_per_hour", values.money)
    if cost > MOST_COST_PER_HOUR:
        section.complain("cost_per_hour", f"too large: the limit is {dollars(MOST_COST_PER_HOUR)}")
    count = section.parse("count", values.whole(0, limits.TABLES))
    usual_paces = dict(enumerate((style.pace_ms, *style.slower_paces_ms[: seats - 1]), 1))
    paces = section.get("pace", _read_paces, usual_paces)
    if game and (refusal := game.refusal_of(seats)):
        section.complain("seats" if "seats" in section else "game", refusal)
    section.tell_default("seats", f"the game's usual, {style.seats}")
    section.tell_default("pace", f"the game's usual, {duration(style.pace_ms)} a round")
    if style.price_cents:
        section.tell_default("min_bet", f"the game's stake, {dollars(style.price_cents)}")
    shifts = _read_shifts(section, opens_clock_ms, duration_ms)
    if not game:
        return None
    bounds = min_bet, min(max_bet, max_total), max_total
    return Pit(name, game, count, seats, paces, *bounds, shifts, cost)


def _pace(text: str) -> int:
    """The time of a round, or rounds an hour."""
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


def _read_shifts(section: Section, opens_clock_ms: int, duration_ms: int) -> tuple[Shift, ...]:
    opens = (section.value("opens", values.clock, opens_clock_ms) - opens_clock_ms) % DAY_MS
    closes = section.value("closes", values.clock, None)
    if closes is None:
        spans = [(opens, duration_ms)]
    else:
        length = (closes - opens_clock_ms - opens) % DAY_MS or DAY_MS
        if duration_ms == UNLIMITED:  # nothing would end a daily round, so there is one shift
            starts = [opens - DAY_MS if opens + length > DAY_MS else opens]
        elif length == DAY_MS:
            starts, length = [0], duration_ms
        else:
            starts = list(range(opens - DAY_MS, duration_ms, DAY_MS))
        spans = [(max(start, 0), min(start + length, duration_ms)) for start in starts]
    shifts = tuple(Shift(*span) for span in spans if span[0] < span[1])
    if not shifts:
        hint = "; if it is open already, drop its 'opens'" * (closes is None)
        hours = f"{clock(opens_clock_ms)} to {clock(opens_clock_ms + duration_ms)}"
        section.complain("opens", f"this table never opens while the floor is open, {hours}{hint}")
    return shifts

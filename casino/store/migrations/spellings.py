"""Rewrites what an older release accepted, and this one refuses, so that it says the same outright.

Each step takes the whole definition of a case, as it was stored, and changes it in place. None of
them changes how the case is played.
"""

import json
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from casino.core.errors import ScenarioError
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.games.catalogue import KINDS
from casino.reading import values, weekdays
from casino.reading.tree import ABSENT, from_python
from casino.scenario import keys
from casino.scenario.schedules import Opening, read_schedule
from casino.scenario.tables import NEXT_DAY

Definition = dict[str, Any]
# Under these keys, `none` may be the name of a symbol or an item, or a value of the user's own.
NAMING_KEYS = ("when", "symbol", "symbols", "match", "groups", "score", "game", "behaviour")
SCHEDULED_KEYS = ("arrivals", "count", "min_bet", "max_bet")


def respelt(stored: Mapping[str, Any]) -> Definition:
    """Return a stored scenario with every step applied to each of its cases."""
    base = stored["scenario"]
    first, *_ = cases = [_respelt_case(base | case["differs"]) for case in stored["cases"]]
    return {
        **stored,
        "scenario": first,
        "cases": [
            written
            | {"differs": {k: case.get(k) for k in keys.CASE if case.get(k) != first.get(k)}}
            for written, case in zip(stored["cases"], cases, strict=True)
        ],
    }


def _respelt_case(stored: Definition) -> Definition:
    case = deepcopy(stored)
    _write_defaults_as_null(case)
    _name_monday(case)
    _say_next_day(case)
    _give_opening_values(case)
    _write_plain_weights(case)
    _drop_signs(case)
    _spell_out_games(case)
    _capitalise_plays(case)
    return case


def _get(mapping: Any, key: str) -> Any:
    """Return the value of a key however it is capitalised, or None if it has the default."""
    entries = mapping.items() if isinstance(mapping, dict) else ()
    value = next((value for written, value in entries if fold(written) == key), None)
    return None if isinstance(value, str) and fold(value) in ABSENT else value


def _put(mapping: Definition, key: str, value: Any) -> None:
    mapping[next((written for written in mapping if fold(written) == key), key)] = value


def _named(mapping: Any, key: str) -> list[Definition]:
    return list((_get(mapping, key) or {}).values())


def _is_from_python(game: Definition) -> bool:
    """Return whether the game is the stored table of a user's code, with names of their own."""
    return _get(game, "returns") is not None


def _entries(tree: Any, closed: tuple[str, ...]) -> Iterator[tuple[Definition, str]]:
    """Yield each mapping and key in the tree, except the `closed` keys and what is under them."""
    if isinstance(tree, list):
        for item in tree:
            yield from _entries(item, closed)
    elif isinstance(tree, dict):
        for key in [key for key in tree if fold(key) not in closed]:
            yield tree, key
            yield from _entries(tree[key], closed)


def _opening(case: Definition) -> Opening:
    opens, duration = weekdays.moment(_get(case, "opens") or "00:00"), _get(case, "duration")
    duration_ms = values.duration(duration) if duration else UNLIMITED
    return Opening(opens.clock_ms, next(iter(opens.days), None), duration_ms)


def _write_defaults_as_null(case: Definition) -> None:
    """Write `null` for `none` and `unlimited`, which used to stand for any default at all."""
    games = [game for game in _named(case, "games") if not _is_from_python(game)]
    others = [each for key in ("jackpots", "tables", "players") for each in _named(case, key)]
    for mapping, key in _entries([case.get("house"), *games, *others], NAMING_KEYS):
        word = fold(mapping[key]) if isinstance(mapping[key], str) else ""
        # These have always meant nothing by `none`: a layout's amounts, and a feature's symbols.
        means_nothing = fold(key) in ("wild", "scatter") or any(
            mapping is _get(each, "layout") for each in _bettors(case)
        )
        if word == "unlimited" or (word == "none" and not means_nothing):
            mapping[key] = "null"


def _bettors(case: Definition) -> list[Definition]:
    """Return the groups, and what each says under `at`."""
    return [each for group in _named(case, "players") for each in (group, *_named(group, "at"))]


def _capitalise_plays(case: Definition) -> None:
    """Capitalise the plays of a typed chart, in which `d` used to mean `D` even beside a `D`."""
    for bettor in _bettors(case):
        if isinstance(chart := _get(bettor, "play"), dict):
            for hand, row in chart.items():
                plays = row.split() if isinstance(row, str) else row
                chart[hand] = [play.upper() for play in plays]


def _schedules(case: Definition) -> list[Definition]:
    owners = [*_named(case, "tables"), *_named(case, "players")]
    stated = [_get(owner, key) for owner in owners for key in SCHEDULED_KEYS]
    return [schedule for schedule in stated if isinstance(schedule, dict)]


def _name_monday(case: Definition) -> None:
    """Name Monday in `opens`, since a floor that named no weekday used to open on one."""
    times = [time for schedule in _schedules(case) for time in schedule]
    opening = _opening(case)
    if opening.day is None and any(weekdays.moment(time).days for time in times):
        case["opens"] = opening.time(0)


def _say_next_day(case: Definition) -> None:
    """Write `next day` for a table that never closes, and opens earlier than the floor does."""
    for table in _named(case, "tables"):
        opens = _get(table, "opens")
        if opens and not _get(table, "closes") and values.clock(opens) < _opening(case).clock_ms:
            _put(table, "opens", f"{NEXT_DAY} {opens}")


def _give_opening_values(case: Definition) -> None:
    """Give each schedule a value for the opening: the one before it on the clock, as it was."""
    opening = _opening(case)
    never_shut = opening._replace(duration_ms=values.WEEK_MS)
    for schedule in _schedules(case):
        node = from_python(schedule, "schedule", float("inf"))
        try:
            read_schedule(node, str, opening)
        except ScenarioError:
            is_weekly = any(weekdays.moment(time).days for time in schedule)
            schedule[opening.time(0, is_weekly)] = read_schedule(node, str, never_shut).at(0)


def _write_plain_weights(case: Definition) -> None:
    """Scale shares to add up to 100%, as those that did not used to be scaled."""
    for mapping, key in _entries([case.get("house"), *_bettors(case)], ("behaviour", "at")):
        if fold(key) in ("table", "then", "bets", "choice") and isinstance(mapping[key], dict):
            weights = {name: values.ratio(text) for name, text in mapping[key].items()}
            total = sum(weights.values())
            mapping[key] = {name: str(weight / total) for name, weight in weights.items()}


def _drop_signs(case: Definition) -> None:
    """Drop the signs that were passed over: a plus in a `goal`, and a minus as in `straight:-1`."""
    own_games = list(filter(_is_from_python, _named(case, "games")))
    stated = fold(json.dumps(own_games, ensure_ascii=False))

    def bet(name: str) -> str:
        family, colon, member = name.partition(":")
        if not colon or fold(name) in stated:  # a game of the user's own may have a real minus
            return name
        return family + colon + re.sub(r"(^|[-\u2013/,]) *[-\u2013]+", r"\1", member.strip())

    def goal(value: Any) -> Any:
        return json.loads(re.sub(r'(?<=")([$ ]*)\+', r"\1", json.dumps(value)))

    for each in _bettors(case):
        if amount := _get(each, "goal"):
            _put(each, "goal", goal(amount))
        for key in ("bets", "layout"):
            if isinstance(bets := _get(each, key), dict):
                _put(each, key, {bet(name): value for name, value in bets.items()})
            elif bets:
                _put(each, key, list(map(bet, bets if isinstance(bets, list) else [bets])))


def _spell_out_games(case: Definition) -> None:
    """Say outright how each game was read, where its kind now refuses to guess."""
    for game in _named(case, "games"):
        kind = KINDS[fold(_get(game, "kind"))]
        spelt = kind.spell_out(from_python(game, "the stored scenario", float("inf")))
        game.clear()
        game.update({entry.key: entry.plain() for entry in spelt.entries.values()})
        # Where a spin or a hand could be read in two ways, the better one was always paid.
        if "pay_best" in kind.keys:
            game["pay_best"] = "true"

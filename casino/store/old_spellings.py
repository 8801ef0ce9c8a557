"""Rewrites what an older release accepted, and this one refuses, so that it says the same outright.

Each step takes the whole definition of a case, as it was stored, and changes it in place. None of
them changes how the case is played.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from casino.core.errors import ScenarioError, Where
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.games.pay_tables.own.bags import Source, read_bag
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
    """A stored scenario with every step applied to each of its cases."""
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
    for step in (
        _write_defaults_as_null,
        _name_monday,
        _say_next_day,
        _give_opening_values,
        _write_plain_weights,
        _drop_signs,
        _spell_out_draws,
        _pay_best,
        _capitalise_plays,
        _spell_out_conditions,
    ):
        step(case)
    return case


def _get(mapping: Any, key: str) -> Any:
    """Keys are stored as they were written. A value that stands for the default gives None."""
    entries = mapping.items() if isinstance(mapping, dict) else ()
    value = next((value for written, value in entries if fold(written) == key), None)
    return None if isinstance(value, str) and fold(value) in ABSENT else value


def _put(mapping: Definition, key: str, value: Any) -> None:
    mapping[next((written for written in mapping if fold(written) == key), key)] = value


def _named(mapping: Any, key: str) -> list[Definition]:
    return list((_get(mapping, key) or {}).values())


def _games(case: Definition, kind: str) -> list[Definition]:
    return [game for game in _named(case, "games") if fold(_get(game, "kind")) == kind]


def _entries(tree: Any, closed: tuple[str, ...]) -> Iterator[tuple[Definition, str]]:
    """Each mapping and key in the tree, but for the `closed` keys and what is under them."""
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
    """`none` and `unlimited` stood for any default, whether or not they were true of it."""
    games = [game for game in _named(case, "games") if game not in _games(case, "pay_table")]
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
    """The groups, and what each says under `at`."""
    return [each for group in _named(case, "players") for each in (group, *_named(group, "at"))]


def _capitalise_plays(case: Definition) -> None:
    """In a chart's row that was typed as one text, `d` stood for `D` even beside a `D`."""
    for chart in (_get(bettor, "play") for bettor in _bettors(case)):
        for hand, plays in chart.items() if isinstance(chart, dict) else ():
            chart[hand] = list(map(str.upper, plays.split() if isinstance(plays, str) else plays))


def _schedules(case: Definition) -> list[Definition]:
    owners = [*_named(case, "tables"), *_named(case, "players")]
    stated = [_get(owner, key) for owner in owners for key in SCHEDULED_KEYS]
    return [schedule for schedule in stated if isinstance(schedule, dict)]


def _name_monday(case: Definition) -> None:
    """A floor whose `opens` named no weekday opened on a Monday."""
    times = [time for schedule in _schedules(case) for time in schedule]
    opening = _opening(case)
    if opening.day is None and any(weekdays.moment(time).days for time in times):
        case["opens"] = opening.time(0)


def _say_next_day(case: Definition) -> None:
    """A table that opened earlier on the clock than the floor, and never closed, waited a night."""
    for table in _named(case, "tables"):
        opens = _get(table, "opens")
        if opens and not _get(table, "closes") and values.clock(opens) < _opening(case).clock_ms:
            _put(table, "opens", f"{NEXT_DAY} {opens}")


def _give_opening_values(case: Definition) -> None:
    """Where a schedule gave no value for the opening, the one before it on the clock held."""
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
    """Shares that did not add up to 100% were scaled, as weights are."""
    for mapping, key in _entries([case.get("house"), *_bettors(case)], ("behaviour", "at")):
        if fold(key) in ("table", "then", "bets", "choice") and isinstance(mapping[key], dict):
            weights = {name: values.ratio(text) for name, text in mapping[key].items()}
            total = sum(weights.values())
            mapping[key] = {name: str(weight / total) for name, weight in weights.items()}


def _drop_signs(case: Definition) -> None:
    """A plus before a `goal`, and a minus in a bet such as `straight:-1`, were passed over."""
    stated = fold(json.dumps(_games(case, "pay_table"), ensure_ascii=False))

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
                _put(each, key, list(map(bet, _listed(bets))))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _spell_out_draws(case: Definition) -> None:
    """A comparison fitted only numbers, and a draw could empty its bag without a word on that."""

    def numbers(words: Any, source: Source) -> list[str]:
        fitting = ((word, source.faces_that_fit(word)) for word in _listed(words))
        return [face for word, faces in fitting for face in ([word] if faces is None else faces)]

    def spell_out(draw: Definition, source: Source | None) -> None:
        if bag := _get(draw, "bag"):
            source = read_bag(from_python(bag, "bag", float("inf")))
            _put(draw, "replace", _get(draw, "replace") or str(source.is_replaced).lower())
        score, rulings = _get(draw, "score") or "item", _get(draw, "cases") or []
        if source and isinstance(score, dict):
            _put(score, "count", numbers(next(iter(score.values())), source))
        elif source and fold(score) == "item":
            for ruling in rulings:
                _put(ruling, "when", numbers(_get(ruling, "when") or "none", source))
        for holder in (draw, *rulings):
            if further := _get(holder, "draw"):
                spell_out(further, source)

    for game in _games(case, "draws"):
        spell_out(game, None)


def _spell_out_conditions(case: Definition) -> None:
    """A bridge bet's condition, such as `15 <= hcp(north) <= 17`, was taken literally."""
    from casino.games.bridge.scripts import spelled_out  # Lark is slow to import

    for game in _games(case, "bridge"):
        if condition := _get(game, "when"):
            _put(game, "when", spelled_out(condition, Where("the stored scenario")))


def _pay_best(case: Definition) -> None:
    """Where a spin or a hand could be read in two ways, the one that paid more was always paid."""
    for game in (*_games(case, "reels"), *_games(case, "video_poker")):
        game["pay_best"] = "true"

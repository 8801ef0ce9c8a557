"""The chapter on what the scenario takes for granted, with the defaults that it leaves alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from casino.answers.summary.facts import CaseFacts
from casino.core.names import fold
from casino.figures.plots import shortened
from casino.reading.section import Key
from casino.report.chapters.chapter import Chapter
from casino.scenario import keys
from casino.scenario.case_labels import flow, in_words
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.wording.amounts import counted, duration, exact_dollars
from casino.wording.text_table import TextTable

LONGEST_VALUE, MOST_ROWS = 200, 60
# The defaults that shape a result. The others only say that a feature is not used.
FLOOR_DEFAULTS = ("opens", "duration")
HOUSE_DEFAULTS = ("bankroll", "cashiers", "tax")
TABLE_DEFAULTS = ("count", "max_bet", "cost_per_hour")
GROUP_DEFAULTS = ("stake", "buy_in", "patience", "priced_out_at")
UNITS = {"priced_out_at": " times their stake"}


def _as_written(value: Any) -> Any:
    """Return the value without the hash that a run notes of a user's function."""
    if isinstance(value, list):
        return list(map(_as_written, value))
    if isinstance(value, dict):
        return {key: _as_written(item) for key, item in value.items() if key != "sha256"}
    return value


def _stated(part: str, stated: Mapping[str, Any], is_machine: bool = False) -> str:
    phrases = (in_words(part, key, value, is_machine) for key, value in stated.items())
    return "; ".join(shortened(phrase, LONGEST_VALUE) for phrase in phrases)


def _defaults(
    stated: Mapping[str, Any], known: Mapping[str, Key], names: Iterable[str]
) -> list[str]:
    """Name the defaults left alone. One that is no plain value is in its key's last brackets."""
    given, phrases = set(map(fold, stated)), []
    for name in (name for name in names if name not in given):
        default = known[name].default or re.findall(r"\((.*)\)$", known[name].meaning)[0]
        phrases.append(f"{name.replace('_', ' ')}: {default}{UNITS.get(name, '')}")
    return phrases


def _usual(pit: Pit, stated: Mapping[str, Any]) -> list[str]:
    """Name the seats, the pace and the minimum, where the game decides them."""
    paces = dict.fromkeys(map(duration, (min(pit.paces.values()), max(pit.paces.values()))))
    least = pit.min_bets.at(0)
    usual = {
        "seats": counted(pit.seats, "seat"),
        "pace": f"{' to '.join(paces)} a round",
        "min_bet": f"min bet: {exact_dollars(least) if least > 1 else 'none'}",
    }
    return [phrase for key, phrase in usual.items() if key not in map(fold, stated)]


def _warm_up(case: Case) -> str:
    if case.warm_up_ms:
        return (
            f" The floor was first played for a warm-up of {duration(case.warm_up_ms)}, so it "
            "starts with guests on it. What those guests bet from then on counts, but figures "
            "about whole visits leave them out."
        )
    return " There is no warm-up, so the floor starts empty." if case.has_arrivals else ""


def _secret_points(case: Case) -> str:
    if not any(jackpot.must_hit_by for jackpot in case.jackpots):
        return ""
    return (
        " A jackpot that must hit is as likely to be won at any amount up to its limit, and no "
        "guest comes or bets more because its meter is high."
    )


def assumptions(facts: CaseFacts) -> Chapter:
    case = facts.case
    parts = {fold(key): _as_written(value) for key, value in case.definition.items()}
    floor = {key: parts[key] for key in FLOOR_DEFAULTS if key in parts}
    house = parts.get("house") or {}
    rows = [
        ("The floor", _stated("", floor), _defaults(floor, keys.CASE, FLOOR_DEFAULTS)),
        ("The house", _stated("house", house), _defaults(house, keys.HOUSE, HOUSE_DEFAULTS)),
    ]
    pits, tables = {pit.name: pit for pit in case.pits}, []
    for name, stated in parts["tables"].items():
        pit = pits[name]
        defaults = _usual(pit, stated) + _defaults(stated, keys.TABLE, TABLE_DEFAULTS)
        tables.append((f"Pit {name}", _stated("tables", stated, pit.game.style.machine), defaults))
    groups = []
    for name, stated in parts["players"].items():
        has_bets = {"layout", "behaviour"} & set(map(fold, stated))
        shown = GROUP_DEFAULTS if has_bets else ("bets", *GROUP_DEFAULTS)
        defaults = _defaults(stated, keys.GROUP, shown)
        groups.append((f"Group {name}", _stated("players", stated), defaults))
    others: list[tuple[str, str, list[str]]] = [
        (f"{noun} {name}", _stated(part, own) if isinstance(own, dict) else flow(own), [])
        for part, noun in (("jackpots", "Jackpot"), ("games", "Game"))
        for name, own in (parts.get(part) or {}).items()
    ]
    others += [("Process", flow(own), []) for own in parts.get("processes") or ()]
    rows += [row for some in (tables, groups, others) for row in some[:MOST_ROWS]]
    text = (
        "A game's edge follows from its rules. The rest is assumed, and the results are only as "
        f"good as these assumptions.{_warm_up(case)}{_secret_points(case)} A long value is cut "
        "short; manifest.json has all of them."
    )
    if hidden := sum(len(some[MOST_ROWS:]) for some in (tables, groups, others)):
        text += f" It also has the {counted(hidden, 'further row')} that did not fit here."
    cells = [[name, stated, "; ".join(defaults)] for name, stated, defaults in rows]
    table = TextTable(["Part", "As the scenario states", "Left at the default"], cells, labels=3)
    return Chapter("What the scenario assumes", text, tables=[table])

"""What a path such as `tables.wheel.count` leads to in a case's definition, and who decides it."""

from collections.abc import Iterator, Mapping
from typing import Any

from casino.core.names import fold
from casino.games.catalogue import KINDS
from casino.reading.section import Key
from casino.scenario import keys

Steps = tuple[str, ...]
NAMED = ("games", "jackpots", "tables", "players")
# Of a group's keys. A cap on rounds is a rule that the house can make, as on the classic day.
THE_HOUSES = ("comps", "loss_rebate", "rounds")
# Of a group's keys, those that describe a crowd, and are no way for one guest to play.
OF_THE_CROWD = ("count", "arrivals", "patience", "priced_out_at")


def steps_of(path: str, definition: Mapping[str, Any]) -> Steps:
    """Return the path's folded keys. A name in the definition is one step, even if it has dots."""
    part, *rest = fold(path).split(".")
    entries = _folded(definition).get(part)
    if part in NAMED and isinstance(entries, dict):
        for length in range(len(rest), 1, -1):
            if (name := ".".join(rest[:length])) in map(fold, entries):
                return part, name, *rest[length:]
    return part, *rest


def meet(first: Steps, second: Steps) -> bool:
    """Return whether two paths reach one value, as they do if one leads on from the other."""
    return all(a == b or "*" in (a, b) for a, b in zip(first, second, strict=False))


def covers(outer: Steps, inner: Steps) -> bool:
    """Return whether `outer` reaches every value that `inner` does."""
    pairs = zip(outer, inner, strict=False)
    return len(outer) <= len(inner) and all(step in (other, "*") for step, other in pairs)


def is_for_the_house_to_choose(steps: Steps) -> bool:
    match steps:
        case ("players", _, key) | ("players", _, "at", *_, key):
            return key in THE_HOUSES
        case ("players", *_):
            return False
    return is_anybodys_choice(steps)


def is_anybodys_choice(steps: Steps) -> bool:
    """Return whether either the house or a guest could choose the value."""
    match steps:
        case ("players", _, key, *_):
            return key not in OF_THE_CROWD
        case ("house", "tax") | ("warm_up",) | ("fitted", *_):
            return False
    return True


def stated_value(path: str, definition: Mapping[str, Any]) -> Any:
    """Return the value at a path, or its default, or None if it has neither.

    A path with `*` gives the list of its values, unless they are all the same.
    """
    found = list(_values({"house": {}, **definition}, steps_of(path, definition), ()))
    if all(each == found[0] for each in found):
        return found[0] if found else None
    return ["null" if each is None else each for each in found]


def _values(value: Any, steps: Steps, above: Steps) -> Iterator[Any]:
    if not steps:
        yield value
        return
    if isinstance(value, list):
        value = {str(at): item for at, item in enumerate(value)}
    entries = _folded(value) if isinstance(value, dict) else {}
    for step in entries if steps[0] == "*" else steps[:1]:
        key = _keys_under(above, entries).get(step) if value is not None else None
        default = key.default if key and key.default else None
        yield from _values(entries.get(step, default), steps[1:], (*above, step))


def _keys_under(above: Steps, entries: Mapping[str, Any]) -> Mapping[str, Key]:
    match above:
        case ():
            return keys.CASE
        case ("house",):
            return keys.HOUSE
        case ("jackpots", _):
            return keys.JACKPOT
        case ("tables", _):
            return keys.TABLE
        case ("players", _):
            return keys.GROUP
        case ("games", _) if entries.get("kind") in KINDS:
            return KINDS[entries["kind"]].keys
    return {}


def _folded(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {fold(key): value for key, value in entries.items()}

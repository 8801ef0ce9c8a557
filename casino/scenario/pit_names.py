"""Finds the pits that a group names, outright or by a pattern such as `bank_*`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from fractions import Fraction

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.reading.tree import Node, gather
from casino.scenario.pit_model import Pit

Pits = Mapping[str, Pit | None]  # a faulty one is None


def _is_pattern(text: str, pits: Pits) -> bool:
    """Return whether the text is a pattern. A pit's own name never is, whatever signs it has."""
    return bool(re.search(r"[*?\[]", text)) and fold(text) not in map(fold, pits)


def _matches(pattern: Node, pits: Pits) -> list[str]:
    if found := [name for name in pits if fnmatchcase(fold(name), fold(pattern.text))]:
        return found
    raise pattern.error(f"no table matches {quote(pattern.text)}; {suggest(pattern.text, pits)}")


def weights_by_pit(
    weighted: list[tuple[Node, Fraction]], pits: Pits, is_shared: bool, words: Iterable[str] = ()
) -> dict[str, Fraction]:
    """Return the weight of each pit that is named, and of each of the other `words`.

    A pattern takes the pits that are not named outright or by an earlier pattern. If its weight
    `is_shared`, they divide it by their seats, and otherwise each has all of it.
    """
    known = {name: name for name in (*pits, *words)}

    def name_of(item: Node) -> str | None:
        return None if _is_pattern(item.text, pits) else item.one_of(known, "table")

    names = gather(name_of, (item for item, _ in weighted))
    taken, weights = set(names), defaultdict[str, Fraction](Fraction)
    for name, (item, weight) in zip(names, weighted, strict=True):
        if name is not None:
            weights[name] += weight
            continue
        if not (matches := [each for each in _matches(item, pits) if each not in taken]):
            raise item.error(
                f"{quote(item.text)} has no effect, as each table that it matches is named here "
                "already; remove it, or put it before the wider pattern"
            )
        taken.update(matches)
        for each, share in _shares_of_seats(matches, pits).items():
            weights[each] = weight * share if is_shared else weight
    return weights


def _shares_of_seats(names: list[str], pits: Pits) -> dict[str, Fraction]:
    """Return each pit's share of their seats when all tables are open, or equal shares of none."""
    seats = {name: pit.most_tables * pit.seats if (pit := pits[name]) else 0 for name in names}
    if not (total := sum(seats.values())):
        return dict.fromkeys(names, Fraction(1, len(names)))
    return {name: Fraction(count, total) for name, count in seats.items()}


def entries_by_pit(entries: Iterable[Node], pits: Pits) -> dict[str, list[Node]]:
    """Return the entries of an `at` that hold at each pit: its own, and then patterns in order."""
    known, found = {name: name for name in pits}, dict[str, list[Node]]()
    for entry in entries:
        key = Node(entry.key, entry.where)
        if _is_pattern(key.text, pits):
            for name in _matches(key, pits):
                found.setdefault(name, []).append(entry)
        else:
            found.setdefault(key.one_of(known, "table"), []).insert(0, entry)
    return found

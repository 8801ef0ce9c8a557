"""Finds the cause of two common slips: a key at the wrong depth, and a path that lacks a part."""

from collections.abc import Iterator, Mapping, Sequence

from casino.core.errors import Problem, quote
from casino.core.names import fold
from casino.reading.section import Key
from casino.reading.tree import Node
from casino.scenario import keys

TOP = keys.RUN | keys.CASE
# The parts whose entries have names of the user's, with the keys of each entry.
ENTRY_KEYS = {"tables": keys.TABLE, "players": keys.GROUP, "jackpots": keys.JACKPOT}


def misplaced(root: Node, problems: Sequence[Problem]) -> list[Problem]:
    """Return a problem for each key of a file that is at fault, and is known at another depth."""
    return [
        Problem(entry.where, f"{quote(entry.key)} belongs {home}; check its indentation")
        for entry, home in _strays(root)
        if entry.where.line
        and any(f"{each.where.path}.".startswith(f"{entry.where.path}.") for each in problems)
    ]


def _strays(root: Node) -> Iterator[tuple[Node, str]]:
    """Yield each entry that seems to be at the wrong depth, and where it belongs."""
    margin = "at the left margin"
    for key, entry in _unknown(root, TOP):
        homes = [f"under a name in '{part}'" for part, own in ENTRY_KEYS.items() if key in own]
        if key in keys.HOUSE:
            homes.append("under 'house'")
        if key.partition(".")[0] in keys.CASE:
            homes.append("under 'sweep', 'assumptions' or a name in 'cases'")
        if homes:
            yield entry, " or ".join(homes)
    for part, own in ENTRY_KEYS.items():
        for name, named in _under(root, part).items():
            if own.keys() & _under(named).keys():  # so it is an entry, whatever it is called
                yield from ((entry, margin) for key, entry in _unknown(named, own) if key in TOP)
            elif name in own:
                yield named, f"under a name in '{part}'"
            elif name in TOP:
                yield named, margin


def _unknown(node: Node, known: Mapping[str, Key]) -> Iterator[tuple[str, Node]]:
    """Yield the entries with unknown keys, less mere typos such as `table` for `tables`."""
    for key, entry in _under(node).items():
        if not known.keys() & {key, f"{key}s", key.removesuffix("s")}:
            yield key, entry


def _under(node: Node, *steps: str) -> dict[str, Node]:
    """Return the entries of the mapping that the steps lead to, if there is one."""
    entries = node.entries if node.is_mapping else {}
    if not steps:
        return entries
    return _under(entries[steps[0]], *steps[1:]) if steps[0] in entries else {}


def whole_paths(root: Node, path: str) -> Iterator[str]:
    """Yield what may be meant by a path that lacks its section or name, as `wheel.count` does."""
    *above, key = steps = fold(path).split(".")
    if not above and key in keys.HOUSE:
        yield f"house.{key}"
    for part, own in {**ENTRY_KEYS, "games": {}}.items():
        names = _under(root, part)
        if steps[0] in names and steps[0] not in TOP:
            yield f"{part}.{path}"
        elif key in own and key not in names and (above == [part] or not (above or key in TOP)):
            yield from (f"{part}.{named.key}.{key}" for named in names.values())

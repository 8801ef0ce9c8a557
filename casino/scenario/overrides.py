"""Changes values by path, for `--set` and `sweep`."""

from __future__ import annotations

from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import product
from math import prod
from typing import NamedTuple

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.games.catalogue import Catalogue
from casino.reading import limits
from casino.reading.tree import Node, gather
from casino.scenario import keys
from casino.scenario.table_sheets import with_tables_inline

NAMED = ("games", "jackpots", "tables", "players")


class Setting(NamedTuple):
    path: str
    value: Node

    def overlaps(self, other: Setting) -> bool:
        a, b = fold(self.path), fold(other.path)
        return a.count(".") == b.count(".") and (fnmatchcase(a, b) or fnmatchcase(b, a))


def apply(root: Node, setting: Setting, catalogue: Catalogue) -> Node:
    def within(node: Node, steps: list[str], above: tuple[str, ...]) -> Node:
        if not steps:
            return setting.value
        if above[:1] == ("games",) and len(above) == 2:
            node = catalogue.definition(node)
        if above == ("tables",):
            node = with_tables_inline(node)
        if isinstance(node.value, list) and steps[0] in map(str, range(len(node.value))):
            items, at = node.value.copy(), int(steps[0])
            items[at] = within(items[at], steps[1:], (*above, steps[0]))
            return replace(node, value=items, given=())
        if not node.is_mapping:
            raise setting.value.error(f"{'.'.join(above)} has no part {quote(steps[0])}")
        for key, rest in _matches(node, steps, above, setting):
            entry = node.entries.get(fold(key), replace(setting.value, value={}))
            node = node.with_entry(key, within(entry, rest, (*above, fold(key))))
        return node

    steps = setting.path.strip().split(".")
    if not all(steps) or len(steps) > limits.NESTING:
        raise setting.value.error(f"{quote(setting.path)} is not a path such as tables.wheel.count")
    return within(root, steps, ())


def _matches(
    node: Node, steps: list[str], above: tuple[str, ...], setting: Setting
) -> list[tuple[str, list[str]]]:
    """Return the keys that the path leads through next, each with the steps that remain."""
    if above == ("sweep",):
        return [(".".join(steps), [])]
    if steps[0] == "*" and node.entries:
        return [(entry.key, steps[1:]) for entry in node.entries.values()]
    for length in range(len(steps), 0, -1):  # a name may hold dots
        if entry := node.entries.get(fold(".".join(steps[:length]))):
            return [(entry.key, steps[length:])]
    if len(above) == 1 and above[0] in NAMED and len(steps) > 1:
        names = [entry.key for entry in node.entries.values()]
        cause = f"{quote(steps[0])} is not under '{above[0]}'; {suggest(steps[0], names)}"
        raise setting.value.error(cause)
    return [(steps[0], steps[1:])]


def sweep_cases(sweep: Node, fixed: list[Setting]) -> list[tuple[Setting, ...]]:
    """Return the settings of each case. A path that `--set` fixes is no longer swept."""

    def read(entry: Node) -> list[Setting]:
        if fold(entry.key.split(".")[0]) in keys.RUN:
            raise entry.error(f"{quote(entry.key)} is the same for all cases, and cannot be swept")
        return [Setting(entry.key, item) for item in entry.items]

    pinned = {fold(setting.path) for setting in fixed}
    axes = gather(read, [entry for key, entry in sweep.entries.items() if key not in pinned])
    if (cases := prod(map(len, axes))) > limits.CASES:
        raise sweep.error(f"too many cases: {cases:,}, where the limit is {limits.CASES:,}")
    return list(product(*axes))

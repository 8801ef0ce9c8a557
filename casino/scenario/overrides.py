"""Changes values by path, for `--set`, `sweep`, `cases` and `assumptions`."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from casino.core.errors import ScenarioError, offer, quote, suggest
from casino.core.names import fold
from casino.games.catalogue import Catalogue
from casino.reading import limits
from casino.reading.tree import Node
from casino.scenario.paths import NAMED
from casino.scenario.slips import whole_paths
from casino.scenario.table_sheets import with_tables_inline

BY_NAME = (*NAMED, "cases")
REMOVABLE = (*BY_NAME, "assumptions")


class Setting(NamedTuple):
    path: str
    value: Node


def apply(root: Node, setting: Setting, catalogue: Catalogue) -> Node:
    """Return the tree with the setting made. `null` for a whole pit or the like removes it."""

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
        if above[:1] == ("cases",) and node.value == "":  # as in `Today:`
            node = replace(node, value={})
        if not node.is_mapping:
            raise setting.value.error(f"{'.'.join(above)} has no part {quote(steps[0])}")
        for key, rest in _matches(node, steps, above, setting):
            if len(above) == 1 and above[0] in REMOVABLE and not rest and setting.value.is_absent:
                node = _without(node, key, above[0], setting)
            else:
                entry = node.entries.get(fold(key), replace(setting.value, value={}))
                node = node.with_entry(key, within(entry, rest, (*above, fold(key))))
        return node

    steps = setting.path.strip().split(".")
    if not all(steps) or len(steps) > limits.NESTING:
        raise setting.value.error(f"{quote(setting.path)} is not a path such as tables.wheel.count")
    # A mapping may be a new pit or group, whose name is free.
    if not setting.value.is_mapping and (meant := list(whole_paths(root, setting.path.strip()))):
        raise setting.value.error(f"{quote(setting.path)} is not a whole path; {offer(meant)}")
    return within(root, steps, ())


def _matches(
    node: Node, steps: list[str], above: tuple[str, ...], setting: Setting
) -> list[tuple[str, list[str]]]:
    """Return the keys that the path leads through next, each with the steps that remain."""
    if above in (("sweep",), ("assumptions",)):
        return [(".".join(steps), [])]
    if steps[0] == "*" and node.entries:
        return [(entry.key, steps[1:]) for entry in node.entries.values()]
    for length in range(len(steps), 0, -1):  # a name may hold dots
        if entry := node.entries.get(fold(".".join(steps[:length]))):
            return [(entry.key, steps[length:])]
    if len(above) == 1 and above[0] in BY_NAME and len(steps) > 1:
        raise _unknown(node, steps[0], above[0], setting)
    if len(above) == 2 and above[0] == "cases":  # whose keys are whole paths
        return [(".".join(steps), [])]
    return [(steps[0], steps[1:])]


def _without(node: Node, name: str, part: str, setting: Setting) -> Node:
    if fold(name) not in node.entries:
        raise _unknown(node, name, part, setting)
    kept = {key: entry for key, entry in node.entries.items() if key != fold(name)}
    return replace(node, value=kept, given=())


def _unknown(node: Node, name: str, part: str, setting: Setting) -> ScenarioError:
    names = [entry.key for entry in node.entries.values()]
    return setting.value.error(f"{quote(name)} is not under '{part}'; {suggest(name, names)}")

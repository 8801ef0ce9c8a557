"""The scenario with a roster as its counts: as it is written, and as it is then read back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from casino.scenario.group_model import Group
from casino.scenario.loading import restore, stored_form
from casino.scenario.model import Case, Scenario

WrittenRoster = Mapping[str, Mapping[str, int]]  # counts, by pit and time


def stated_with(scenario: Scenario, roster: WrittenRoster) -> dict[str, Any]:
    """Return the scenario's keys with the roster as its counts. They need no other file."""
    stated: dict[str, Any] = stored_form(scenario)["scenario"]
    tables = stated["tables"] = dict(stated["tables"])
    for name, keys in tables.items():
        if counts := roster.get(name.strip()):
            others = {key: value for key, value in keys.items() if key.casefold() != "count"}
            tables[name] = others | {"count": counts}
    return stated


def reweighted(scenario: Scenario, roster: WrittenRoster) -> Case:
    """Return the case with the weights that the roster gives its pits.

    The pits that match a pattern, such as `bank_*`, share its weight by their highest counts.
    """
    (case,) = scenario.cases
    stated = (value for group in case.definition["players"].values() for value in group.values())
    if not any(set(key) & set("*?[") for each in stated if isinstance(each, dict) for key in each):
        return case
    stored = stored_form(scenario) | {"scenario": stated_with(scenario, roster)}
    (read,) = restore(stored, scenario.name).cases
    groups = []
    for group, weights in zip(case.groups, map(_weights, read.groups), strict=True):
        unchosen = {"weight": 0, "onward": 0}
        choices = (each._replace(**weights.get(each.pit.name, unchosen)) for each in group.choices)
        groups.append(replace(group, choices=tuple(choices)))
    return replace(case, groups=tuple(groups))


def weighs_alike(first: Case, second: Case) -> bool:
    return list(map(_weights, first.groups)) == list(map(_weights, second.groups))


def _weights(group: Group) -> dict[str, dict[str, Any]]:
    return {each.pit.name: {"weight": each.weight, "onward": each.onward} for each in group.choices}

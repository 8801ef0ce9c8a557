"""What is solved: a case or a pair of cases, and which of them the varied key changes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.reading import values
from casino.reading.tree import Node, from_python
from casino.scenario.case_labels import flow
from casino.scenario.cases import read_case
from casino.scenario.loading import CaseTree
from casino.scenario.model import Case, Scenario
from casino.scenario.overrides import Setting, apply
from casino.solving.ranges import SHARE, KeyRange
from casino.wording.amounts import counted
from casino.wording.keywords import mention

BOTH = "both"
AS_GIVEN = "as given"  # the setting of the varied key, in a case that it does not change


@dataclass(frozen=True)
class Subject:
    """One case, or the two between which `gain` is measured."""

    scenario: Scenario
    trees: list[CaseTree]  # of all the scenario's cases
    cases: tuple[Case, ...]  # their settings leave out any list that the varied key replaces
    changed: tuple[int, ...]  # the places in `cases` of those that the key changes

    @property
    def assumed(self) -> dict[str, Any]:
        return dict(self.cases[0].assumed)

    def at(self, key_range: KeyRange, value: Node) -> tuple[Case, ...]:
        """Return the cases with this value of the key, numbered from 0 and on the same draws."""
        cases = []
        for number, case in enumerate(self.cases):
            root, catalogue, loader = self.trees[case.number]
            is_changed, seed = number in self.changed, str(self.scenario.seed)
            if is_changed:
                for setting in self._settings(case, key_range, value):
                    root = apply(root, setting, catalogue)
            # A comparison looks at the settings to see whether two cases play alike.
            own = value.text if is_changed else case.settings.get(key_range.path, AS_GIVEN)
            settings = {**case.settings, key_range.path: own}
            cases.append(read_case(root, catalogue, loader, number, settings, seed))
        return tuple(cases)

    def _settings(self, case: Case, key_range: KeyRange, value: Node) -> list[Setting]:
        if not key_range.scales_arrivals:
            return [Setting(key_range.path, value)]
        share = value.read(key_range.notation.read) / (100 if key_range.notation == SHARE else 1)
        settings = []
        for name, keys in case.definition["players"].items():
            path = f"players.{name}.arrivals"
            rates = next((each for key, each in keys.items() if fold(key) == "arrivals"), None)
            has_arrivals = any(g.arrivals for g in case.groups if g.name == name.strip())
            if has_arrivals and _replaces(key_range.path, path):
                settings.append(Setting(path, from_python(_scaled(rates, share), value.where.file)))
        if not settings:
            root, catalogue, _ = self.trees[case.number]
            apply(root, Setting(key_range.path, value), catalogue)  # it names a misspelt group
            raise value.error("there are no arrivals to take a share of; give rates, such as 40/h")
        return settings


def _scaled(rates: Any, share: Fraction) -> Any:
    """Return a share of a rate, or of a schedule of rates. A sheet has become one by now."""
    if isinstance(rates, dict):
        return {time: _scaled(rate, share) for time, rate in rates.items()}
    return f"{float(values.rate(rates) * values.HOUR_MS * share)}/h"


def _steps(path: str) -> list[str]:
    return fold(path).split(".")


def _replaces(varied: str, stated: str) -> bool:
    """Return whether a value at the first path leaves nothing of one at the second."""
    ours, theirs = _steps(varied), _steps(stated)
    pairs = zip(ours, theirs, strict=False)
    return len(ours) <= len(theirs) and all(our in ("*", their) for our, their in pairs)


def _touches(varied: str, stated: str) -> bool:
    return _replaces(varied, stated) or _replaces(stated, varied)


def _without(key_range: KeyRange, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that are left. A share of the arrivals replaces none."""
    if key_range.scales_arrivals:
        return dict(settings)
    return {path: each for path, each in settings.items() if not _replaces(key_range.path, path)}


def _distinct(cases: list[Case], key_range: KeyRange) -> list[Case]:
    """Return the cases that still differ once the varied key has replaced its list in a sweep."""
    kept: dict[str, Case] = {}
    for case in cases:
        settings = _without(key_range, case.settings)
        kept.setdefault(case.name or flow(settings), replace(case, settings=settings))
    return list(kept.values())


def subjects_of(
    scenario: Scenario,
    trees: list[CaseTree],
    key_range: KeyRange,
    is_gain: bool,
    chosen: str | None,
) -> list[Subject]:
    """Return a subject for each combination of assumptions and, but for `gain`, for each case."""
    by_assumed: dict[tuple[str, str], list[Case]] = {}
    for case in scenario.cases:
        left = _without(key_range, dict(case.assumed))
        trimmed = replace(case, assumed=tuple(left.items()))
        by_assumed.setdefault((flow(left), flow(dict(case.assumed))), []).append(trimmed)
    # Of the combinations that differ only in the varied key, one is enough.
    combinations = {left: cases for (left, _), cases in by_assumed.items()}
    is_assumption = not key_range.scales_arrivals and any(
        _touches(key_range.path, path) for path, _ in scenario.cases[0].assumed
    )
    subjects = []
    for cases in combinations.values():
        if is_gain:
            pair = _pair(cases, key_range)
            changed = _changed(pair, key_range, is_assumption or len(cases) > 2, chosen)
            subjects.append(Subject(scenario, trees, tuple(pair), changed))
        else:
            if chosen is not None and fold(chosen) != BOTH:
                cases = [cases[_place(cases, chosen)]]
            subjects += (Subject(scenario, trees, (c,), (0,)) for c in _distinct(cases, key_range))
    return subjects


def _pair(cases: list[Case], key_range: KeyRange) -> list[Case]:
    pair = cases if len(cases) == 2 else _distinct(cases, key_range)
    if len(pair) != 2:
        advice = "Give it two under 'cases'"
        if len(cases) > 2 and not cases[0].name:
            advice = f"Fix the other swept values with {mention('set')}"
        raise ScenarioError(
            "'gain' is the second case's expected profit less the first's, but the scenario has "
            f"{counted(len(cases), 'case')}. {advice}, or solve for 'expected_profit'"
        )
    return pair


def _changed(
    pair: list[Case], key_range: KeyRange, is_shared: bool, chosen: str | None
) -> tuple[int, ...]:
    """Return which of two cases the key changes.

    Unless the user chose, it changes the second alone if it is a part of the change itself, or the
    number of guests who come after the change. Any other key is a fact of both.
    """
    if chosen is not None:
        return (0, 1) if fold(chosen) == BOTH else (_place(pair, chosen),)
    first, second = (case.settings for case in pair)
    differing = (path for path in {*first, *second} if first.get(path) != second.get(path))
    is_the_change = any(_touches(key_range.path, path) for path in differing)
    is_guests = _steps(key_range.path)[0] == "players" and (
        key_range.key == "count" or "arrivals" in _steps(key_range.path)[2:]
    )
    return (1,) if (is_the_change or is_guests) and not is_shared else (0, 1)


def _place(cases: list[Case], chosen: str) -> int:
    """Return the place of the case with this name, or else this number."""
    names = [case.name or str(at) for at, case in enumerate(cases)]
    for known in (list(map(fold, names)), list(map(str, range(len(cases))))):
        if fold(chosen) in known:
            return known.index(fold(chosen))
    raise ScenarioError(f"unknown case {quote(chosen)}; {suggest(chosen, [*names, BOTH])}")

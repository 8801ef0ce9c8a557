"""Reads `sweep`, `cases` and `assumptions`, which say how each case differs from the scenario."""

import json
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from casino.core.errors import Problem, quote
from casino.core.money import MAX_CENTS
from casino.core.names import fold
from casino.floor.stopping import is_priced_out
from casino.games.catalogue import Catalogue
from casino.reading import limits, values
from casino.reading.section import Section
from casino.reading.tree import Node, gather
from casino.scenario import keys
from casino.scenario.case_labels import flow
from casino.scenario.group_model import Group
from casino.scenario.long_run import plan_of
from casino.scenario.model import Case
from casino.scenario.overrides import Setting, apply
from casino.scenario.paths import Steps, covers, meet, steps_of

Settings = tuple[Setting, ...]


class Variation(NamedTuple):
    """What makes one case: its name under `cases`, its own settings, and what it assumes."""

    name: str | None
    settings: Settings
    assumed: Settings = ()


class Variations:
    """The variations of a scenario's top level, to which the user's `fixed` settings are applied.

    Their faults go to the section. A path that is fixed is no longer swept or assumed.
    """

    def __init__(self, section: Section, fixed: Sequence[Setting]) -> None:
        self._section, self._fixed = section, fixed
        self._stated = {key: section[key].plain() for key in keys.CASE if key in section}
        self._swept = [
            entry
            for entry in self._entries("sweep")
            if not any(self._pins(setting.path, entry.key) for setting in fixed)
        ]
        self._assumed = [
            entry
            for entry in self._entries("assumptions")
            if not any(covers(self._steps(s.path), self._steps(entry.key)) for s in fixed)
        ]
        self._named = self._entries("cases")

    def _entries(self, key: str) -> list[Node]:
        return self._section.get(key, lambda node: list(node.entries.values()), [])

    def _steps(self, path: str) -> Steps:
        return steps_of(path, self._stated)

    def _pins(self, fixed: str, swept: str) -> bool:
        ours, theirs = self._steps(fixed), self._steps(swept)
        return len(ours) == len(theirs) and covers(ours, theirs)

    def read(self) -> list[Variation]:
        """Return a variation for each case, with those that assume the same next to each other."""
        if self._named and self._swept:
            raise self._section["cases"].error(
                "a scenario has either 'cases' or a 'sweep'. Give each choice a name under "
                "'cases', and move what is not known to 'assumptions'"
            )
        swept, assumed = gather(_read_axis, self._swept), gather(_read_assumption, self._assumed)
        named = gather(_read_named, self._named)
        gather(self._check_apart, self._assumed)
        gather(self._check_not_named, self._fixed)
        if (cases := prod(map(len, [*swept, *assumed])) * max(1, len(named))) > limits.CASES:
            key = next(key for key in ("sweep", "assumptions", "cases") if key in self._section)
            cause = f"too many cases: {cases:,}, where the limit is {limits.CASES:,}"
            raise self._section[key].error(cause)
        choices = named or [Variation(None, settings) for settings in product(*swept)]
        return [choice._replace(assumed=each) for each in product(*assumed) for choice in choices]

    def _check_apart(self, assumption: Node) -> None:
        """Refuse an assumption about a value that a case or the sweep also sets."""
        chosen = [("the sweep", entry) for entry in self._swept]
        for case in self._named:
            chosen += [(f"the case {quote(case.key)}", entry) for entry in _changes(case)]
        for owner, entry in chosen:
            if meet(self._steps(entry.key), self._steps(assumption.key)):
                line = f" on line {entry.where.line}" if entry.where.line else ""
                raise assumption.error(
                    f"{quote(assumption.key)} is assumed here, but {owner} sets "
                    f"{quote(entry.key)}{line}. A value is either chosen or assumed: remove one "
                    "of the two, or narrow the paths so that they reach different keys"
                )

    def _check_not_named(self, fixed: Setting) -> None:
        """Refuse to fix a value that a named case states: it could mean that case, or the rest."""
        if (steps := self._steps(fixed.path))[-1] == "may_move":  # a run may add this itself
            return
        for case in self._named:
            for entry in _changes(case):
                rest = steps[len(self._steps(entry.key)) :]
                if self._reaches(fixed, Setting(entry.key, entry)) and _states(entry, rest):
                    raise fixed.value.error(
                        f"the case {quote(case.key)} has its own {quote(entry.key)}, so say which "
                        f"case is meant: set cases.NAME.{fixed.path}"
                    )

    def _reaches(self, later: Setting, earlier: Setting) -> bool:
        """Return whether a setting changes a value that an earlier one has put in place."""
        ours, theirs = self._steps(later.path), self._steps(earlier.path)
        is_within = len(ours) > len(theirs) and not earlier.value.is_absent
        return meet(ours, theirs) and (is_within or len(ours) == len(theirs))

    def tree_of(self, variation: Variation, catalogue: Catalogue) -> Node:
        """Return the scenario as this case has it, with the user's settings made last."""
        tree, settings = self._section.node, [*variation.settings, *variation.assumed]
        for fixed in self._fixed:
            if any(self._reaches(fixed, earlier) for earlier in settings):
                settings.append(fixed)
        for setting in settings:
            tree = apply(tree, setting, catalogue)
        return tree

    def idle_assumptions(self, cases: Sequence[Case]) -> Iterator[Problem]:
        """Yield a problem for each assumption under whose values every case plays the same."""
        played = list(map(_what_is_played, cases)) if self._assumed else []
        for at, entry in enumerate(self._assumed):
            forms: dict[str, set[str]] = {}
            for case, form in zip(cases, played, strict=True):
                rest = [case.name, case.settings, case.assumed[:at], case.assumed[at + 1 :]]
                forms.setdefault(json.dumps(rest), set()).add(form)
            if len(entry.items) > 1 and all(len(own) == 1 for own in forms.values()):
                why = "every case plays the same under each of its values"
                if self._steps(entry.key)[-1] == "priced_out_at":
                    why = "no minimum prices anybody out under any of its values"
                cause = f"this assumption does nothing, as {why}; change the values, or remove it"
                yield Problem(entry.where, cause)


def _refuse_run_key(entry: Node, verb: str) -> None:
    if fold(entry.key.split(".")[0]) in keys.RUN:
        raise entry.error(f"{quote(entry.key)} is the same for all cases, and cannot be {verb}")


def _read_axis(entry: Node, verb: str = "swept") -> list[Setting]:
    _refuse_run_key(entry, verb)
    return [Setting(entry.key, item) for item in entry.items]


def _read_assumption(entry: Node) -> list[Setting]:
    settings = _read_axis(entry, "assumed")
    texts = [fold(flow(setting.value.plain())) for setting in settings]
    if len(set(texts)) < len(texts):
        repeated = max(texts, key=texts.count)
        raise entry.error(f"{quote(repeated)} is listed twice, which does nothing; remove one")
    return settings


def _changes(case: Node) -> list[Node]:
    if case.value == "":
        return []
    if not case.is_mapping:
        raise case.error(
            "a case is a mapping of paths to values, such as {tables.wheel.min_bet: 25}; write {} "
            "for one that changes nothing"
        )
    return list(case.entries.values())


def _states(node: Node, steps: Steps) -> bool:
    """Return whether the steps lead to a value that is written in the node."""
    if not steps or isinstance(node.value, str):
        return not steps
    parts = node.entries if node.is_mapping else {str(n): v for n, v in enumerate(node.items)}
    return any(_states(part, steps[1:]) for key, part in parts.items() if steps[0] in (key, "*"))


def _read_named(case: Node) -> Variation:
    changes = _changes(case)
    gather(lambda entry: _refuse_run_key(entry, "changed by one"), changes)
    return Variation(case.read_key(values.name), tuple(Setting(e.key, e) for e in changes))


def _what_is_played(case: Case) -> str:
    """Return the case's definition as text, less the parts that cannot bear on its play."""
    played: dict[str, Any] = {**case.definition, "fitted": None, "players": {}}
    played["games"] = [case.definition["games"].get(name) for name in case.games]
    for group, stated in zip(case.groups, case.definition["players"].values(), strict=True):
        if group.count or group.arrivals or case.processes:
            # A process may raise a minimum.
            idle = "" if case.processes or _may_be_priced_out(group) else "priced_out_at"
            played["players"][group.name] = {k: v for k, v in stated.items() if fold(k) != idle}
    return json.dumps(played)


def _may_be_priced_out(group: Group) -> bool:
    for choice in group.choices:
        meanest = plan_of(group, choice, MAX_CENTS, choice.policy.base.span[0])
        meanest.priced_out_at = group.traits.priced_out_at.span[0]
        if is_priced_out(meanest, max(choice.pit.min_bets.values)):
            return True
    return False

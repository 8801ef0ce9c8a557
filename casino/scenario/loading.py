"""Finds a scenario, applies the user's settings, and reads each of its cases."""

import filecmp
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from casino.core.errors import Problem, ScenarioError, Where, offer, quote, suggest
from casino.core.names import fold
from casino.core.streams import fresh_seed
from casino.games.catalogue import Catalogue
from casino.reading import limits, values
from casino.reading.notes import collecting_doubts, collecting_idle_keys, collecting_warnings, warn
from casino.reading.section import Section
from casino.reading.text import files_named_like
from casino.reading.tree import Node, from_python
from casino.reading.yaml_files import parse_value, read_yaml
from casino.scenario import keys
from casino.scenario.cases import read_case
from casino.scenario.code import Code, Loader, StoredLoader
from casino.scenario.examples import bundled
from casino.scenario.model import Case, Scenario
from casino.scenario.overrides import Setting, apply
from casino.scenario.slips import misplaced
from casino.scenario.variations import Variation, Variations
from casino.scenario.warnings import warnings_for
from casino.wording.keywords import command_name, mention, option_name

Source = str | os.PathLike[str] | Mapping[str, Any]


class CaseTree(NamedTuple):
    """What a case was read from, so that it can be read again with another value."""

    root: Node
    catalogue: Catalogue
    loader: Loader


def _typed_setting(text: str) -> Setting:
    path, equals, value = text.partition("=")
    source = f"{option_name('set')} {quote(text)}"
    if not equals:
        raise ScenarioError("write PATH=VALUE, such as players.*.rounds=500", Where(source))
    return Setting(path.strip(), parse_value(value, source))


def given_settings(given: Mapping[str, Any] | Sequence[str] | None) -> list[Setting]:
    """Read the option `set`, which has either values by path or texts such as `PATH=VALUE`."""
    if isinstance(given, Mapping):
        return [Setting(path, from_python(value, path)) for path, value in given.items()]
    texts = [given] if isinstance(given, str) else given or ()
    return [_typed_setting(str(text)) for text in texts]


def option_settings(**given: object) -> list[Setting]:
    """Return the settings made by options that are named after keys, such as `seed`."""
    return [
        Setting(key, from_python(value, option_name(key)))
        for key, value in given.items()
        if value is not None
    ]


def load_scenario(
    source: Source,
    settings: Sequence[Setting] = (),
    allow_python: bool = False,
    default_seed: int | None = None,
    trees: list[CaseTree] | None = None,
) -> Scenario:
    """Return the checked scenario. If `trees` is given, each case's is added to it."""
    problems: list[Problem] = []
    root = None
    try:
        with collecting_warnings() as warnings:
            root, stem = _open(source, problems)
            catalogue, loader = Catalogue(allow_python, problems), Loader(allow_python)
            scenario = _read(root, stem, list(settings), catalogue, loader, default_seed, trees)
    except ScenarioError as error:
        # A key at the wrong depth changes the meaning of its neighbours, so it is told alone.
        causes = misplaced(root, error.problems) if root else []
        raise ScenarioError([*problems, *(causes or error.problems)]) from None
    if problems:
        raise ScenarioError(problems)
    return replace(scenario, warnings=(*dict.fromkeys(warnings), *warnings_for(scenario)))


def refuse_sweep(scenario: Scenario, job: str) -> None:
    """Raise ScenarioError unless the scenario is one case. `job` is a noun, such as "a roster"."""
    first = scenario.cases[0]
    if len(names := dict.fromkeys(case.name for case in scenario.cases)) > 1:
        raise ScenarioError(
            f"{job} is for one case, but the scenario has {len(names)} under 'cases'. Add "
            f"{mention('set', {'cases': None})} for the values outside them, and give a case's "
            f"own with {mention('set')}"
        )
    if first.settings and first.name is None:
        raise ScenarioError(
            f"{job} is for one case, but the scenario sweeps {', '.join(first.settings)}. Give "
            f"each a value with {mention('set')}, or add {mention('set', {'sweep': None})} for the "
            "values outside the sweep"
        )
    if len(scenario.cases) > 1:
        raise ScenarioError(
            f"{job} is for one case, but the scenario has assumptions about "
            f"{', '.join(dict(first.assumed))}. Give each a value with {mention('set')}, or add "
            f"{mention('set', {'assumptions': None})} for the values outside them"
        )


def _open(source: Source, problems: list[Problem]) -> tuple[Node, str]:
    if not isinstance(source, str | os.PathLike):
        return from_python(source, "scenario"), "scenario"
    path, examples = Path(os.path.expanduser(source)), bundled()
    if not os.path.isfile(path):
        if fold(str(source)) in examples:
            own, path = path.with_suffix(".yaml"), examples[fold(str(source))]
            if own.is_file() and not filecmp.cmp(own, path, shallow=False):
                cause = f"{quote(str(source))} is the bundled scenario; for your file, write {own}"
                warn(Where(), cause)
        elif not os.path.exists(path) and len(path.parts) == 1:
            near = files_named_like(path)
            raise ScenarioError(
                f"no file in this folder, nor a bundled scenario, is called {quote(str(source))}; "
                f"{offer(near) if near else suggest(path.stem, examples)}"
            )
    return read_yaml(path, problems), path.stem


def _read(
    root: Node,
    stem: str,
    fixed: list[Setting],
    catalogue: Catalogue,
    loader: Loader,
    default_seed: int | None,
    trees: list[CaseTree] | None,
) -> Scenario:
    if "kind" in root.entries and "tables" not in root.entries:
        raise root.error(f"this is a game, not a scenario; try `{command_name('odds')}` on it")
    for setting in fixed:
        root = apply(root, setting, catalogue)
    with Section(root, keys.RUN | keys.CASE) as section:
        seed = section.value("seed", values.seed, default_seed)
        seed = fresh_seed() if seed is None else seed
        paired = section.parse("paired", values.boolean)
        variations = Variations(section, fixed)
        each_case = [Variation(None, ())]  # if they are faulty, so that other faults show too
        with section.noting():
            each_case = variations.read()
        cases: list[Case] = []
        doubts: list[dict[str, Problem]] = []
        idle_keys: list[dict[str, Problem]] = []
        faults: dict[Problem, list[str | None]] = {}
        for number, variation in enumerate(each_case):
            try:
                with collecting_doubts() as found, collecting_idle_keys() as idle:
                    doubts.append(found)
                    idle_keys.append(idle)
                    tree = variations.tree_of(variation, catalogue)
                    settings, case_seed = _plain(variation.settings), _seed(seed, paired, number)
                    case = read_case(tree, catalogue, loader, number, settings, case_seed)
                assumed = tuple(_plain(variation.assumed).items())
                cases.append(replace(case, name=variation.name, assumed=assumed))
                if trees is not None:
                    trees.append(CaseTree(tree, catalogue, loader))
            except ScenarioError as error:
                for problem in error.problems:
                    faults.setdefault(problem, []).append(variation.name)
        section.problems += _naming_their_cases(faults, {each.name for each in each_case})
        if not section.problems:
            shared = _in_every_case([a | b for a, b in zip(idle_keys, doubts, strict=True)])
            refused = [each for each in shared if any(each.cause in own for own in doubts)]
            section.problems += refused or variations.idle_assumptions(cases)
            for where, cause in shared:
                warn(where, cause)
        name = section.value("name", values.name, stem)
        replications = section.parse("replications", values.whole(1, limits.REPLICATIONS))
        return Scenario(name, seed, replications, paired, tuple(cases))


def _plain(settings: Sequence[Setting]) -> dict[str, Any]:
    return {setting.path: setting.value.plain() for setting in settings}


def _naming_their_cases(
    faults: Mapping[Problem, Sequence[str | None]], names: set[str | None]
) -> Iterator[Problem]:
    """Yield each fault, with the first named case that has it unless they all do."""
    for problem, (first, *others) in faults.items():
        if first is None or {first, *others} == names:
            yield problem
        else:
            yield problem._replace(cause=f"in the case {quote(first)}, {problem.cause}")


def _in_every_case(by_case: list[dict[str, Problem]]) -> list[Problem]:
    """Return the problems that all cases share, and warn of the rest: a sweep may idle a key."""
    shared = []
    for cause, problem in {c: p for found in by_case for c, p in found.items()}.items():
        if all(cause in found for found in by_case):
            shared.append(problem)
        else:
            warn(problem.where, f"in some cases, {cause}")
    return shared


def _seed(seed: int, paired: bool, case: int) -> str:
    return str(seed) if paired or not case else f"{seed}/{case}"


def stored_form(scenario: Scenario) -> dict[str, Any]:
    """Return the scenario as JSON. A case holds the top-level keys that differ from case 0's."""
    first = scenario.cases[0].definition
    return {
        "seed": str(scenario.seed),
        "scenario": {
            "name": scenario.name,
            "replications": scenario.replications,
            "paired": scenario.paired,
            **first,
        },
        "cases": [
            {
                **case.identity,
                "differs": {
                    key: case.definition.get(key)
                    for key in keys.CASE
                    # As text, since the order of a mapping matters, as among a chart's rules.
                    if json.dumps(case.definition.get(key)) != json.dumps(first.get(key))
                },
            }
            for case in scenario.cases
        ],
    }


def restore(
    stored: Mapping[str, Any], source: str, known: Mapping[tuple[str, str], Code] | None = None
) -> Scenario:
    """Return the scenario of a stored run, without opening any other file or running any code."""
    loader = StoredLoader(known or {})
    catalogue, base, seed = Catalogue(False, []), stored["scenario"], int(stored["seed"])
    cases = []
    for number, case in enumerate(stored["cases"]):
        root = from_python(base | case["differs"], source, float("inf"), as_text=True)
        case_seed = _seed(seed, base["paired"], number)
        read = read_case(root, catalogue, loader, number, case["settings"], case_seed)
        assumed = tuple(case.get("assumed", {}).items())
        cases.append(replace(read, name=case.get("name"), assumed=assumed))
    return Scenario(base["name"], seed, base["replications"], base["paired"], tuple(cases))

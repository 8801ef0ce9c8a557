"""Finds a scenario, applies the user's settings, and reads each of its cases."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from casino.core.errors import Problem, ScenarioError, Where, quote, suggest
from casino.core.names import fold
from casino.core.streams import fresh_seed
from casino.games.catalogue import Catalogue
from casino.reading import limits, values
from casino.reading.notes import collecting_doubts, collecting_warnings, warn
from casino.reading.section import Section
from casino.reading.tree import Node, from_python
from casino.reading.yaml_files import parse_value, read_yaml
from casino.scenario import keys
from casino.scenario.cases import read_case
from casino.scenario.code import Code, Loader, StoredLoader
from casino.scenario.examples import bundled
from casino.scenario.model import Case, Scenario
from casino.scenario.overrides import Setting, apply, sweep_cases
from casino.scenario.warnings import warnings_for
from casino.wording.keywords import command_name, mention, option_name

Source = str | os.PathLike[str] | Mapping[str, Any]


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
) -> Scenario:
    problems: list[Problem] = []
    try:
        with collecting_warnings() as warnings:
            root, stem = _open(source, problems)
            catalogue, loader = Catalogue(allow_python, problems), Loader(allow_python)
            scenario = _read(root, stem, list(settings), catalogue, loader, default_seed)
    except ScenarioError as error:
        raise ScenarioError([*problems, *error.problems]) from None
    if problems:
        raise ScenarioError(problems)
    return replace(scenario, warnings=(*dict.fromkeys(warnings), *warnings_for(scenario)))


def refuse_sweep(scenario: Scenario, job: str) -> None:
    """Raise ScenarioError if the scenario has a sweep. `job` is a noun, such as "a roster"."""
    if swept := scenario.cases[0].settings:
        raise ScenarioError(
            f"{job} is for one case, but the scenario sweeps {', '.join(swept)}. Give each a "
            f"value with {mention('set')}, or add {mention('set', {'sweep': None})} for the values "
            "outside the sweep"
        )


def _open(source: Source, problems: list[Problem]) -> tuple[Node, str]:
    if not isinstance(source, str | os.PathLike):
        return from_python(source, "scenario"), "scenario"
    path, examples = Path(os.path.expanduser(source)), bundled()
    if not os.path.isfile(path):
        if fold(str(source)) in examples:
            path = examples[fold(str(source))]
        elif not os.path.exists(path) and len(path.parts) == 1:
            hint = suggest(path.stem, examples)
            raise ScenarioError(
                f"no file or bundled scenario is called {quote(str(source))}; {hint}"
            )
    return read_yaml(path, problems), path.stem


def _read(
    root: Node,
    stem: str,
    fixed: list[Setting],
    catalogue: Catalogue,
    loader: Loader,
    default_seed: int | None,
) -> Scenario:
    if "kind" in root.entries and "tables" not in root.entries:
        raise root.error(f"this is a game, not a scenario; try `{command_name('odds')}` on it")
    for setting in fixed:
        root = apply(root, setting, catalogue)
    with Section(root, keys.RUN | keys.CASE) as section:
        seed = section.value("seed", values.seed, default_seed)
        seed = fresh_seed() if seed is None else seed
        paired = section.parse("paired", values.boolean)
        sweeps = section.get("sweep", lambda node: sweep_cases(node, fixed), [()])
        cases: list[Case] = []
        doubts: list[dict[str, Problem]] = []
        for number, swept in enumerate(sweeps):
            with section.noting(), collecting_doubts() as found:
                doubts.append(found)
                tree = root
                # Where both reach one value, what the user typed wins over the file's sweep.
                for setting in (*swept, *(s for s in fixed if any(map(s.overlaps, swept)))):
                    tree = apply(tree, setting, catalogue)
                settings = {setting.path: setting.value.plain() for setting in swept}
                case_seed = _seed(seed, paired, number)
                cases.append(read_case(tree, catalogue, loader, number, settings, case_seed))
        if not section.problems:
            section.problems += _in_every_case(doubts)
        name = section.value("name", values.name, stem)
        replications = section.parse("replications", values.whole(1, limits.REPLICATIONS))
        return Scenario(name, seed, replications, paired, tuple(cases))


def _in_every_case(doubts: list[dict[str, Problem]]) -> list[Problem]:
    """Return the doubts that all cases share, and warn of the rest: a sweep may idle a key."""
    shared = []
    for cause, problem in {c: p for found in doubts for c, p in found.items()}.items():
        if all(cause in found for found in doubts):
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
                "case": case.number,
                "settings": dict(case.settings),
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
        cases.append(read_case(root, catalogue, loader, number, case["settings"], case_seed))
    return Scenario(base["name"], seed, base["replications"], base["paired"], tuple(cases))

"""Reads what a user asks to have run, and writes the command that would run it again."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from casino.analysis.quantiles import size_for_both_ends
from casino.batch.precision import Precision, read_precision, rounded_up
from casino.core.errors import ScenarioError, quote
from casino.core.names import fold
from casino.options import RunOptions
from casino.reading import limits, values
from casino.reading.tree import from_python, option
from casino.scenario.loading import given_settings, load_scenario, option_settings
from casino.scenario.model import Scenario
from casino.scenario.overrides import Setting
from casino.store.manifest import Manifest, is_run, read_manifest
from casino.store.migrations.manifest import as_first_played, undrawn_arguments
from casino.wording.amounts import stated_percent
from casino.wording.commands import command_line
from casino.wording.keywords import mention, option_name

MOST_WORKERS = 1024


class Aim(NamedTuple):
    """What the user wants to know, from which the number of replications may follow."""

    precision: Precision | None
    reserve: float | None
    least: int  # the replications that the reserve needs, or 0 if the user gave a number


def requested_aim(request: RunOptions) -> Aim:
    precision = option("precision", request.precision, read_precision)
    reserve = option("reserve", request.reserve, _reserve_level)
    paths = [fold(setting.path) for setting in given_settings(request.set)]
    has_a_number = request.replications is not None or "replications" in paths
    if precision and has_a_number:
        raise ScenarioError(
            f"{mention('precision')} chooses the number of replications, so it does not go with "
            f"{mention('replications')}; leave out one of them"
        )
    least = rounded_up(size_for_both_ends(reserve)) if reserve and not has_a_number else 0
    return Aim(precision, reserve, least)


def _reserve_level(text: str) -> float:
    level = values.probability(text)
    if level == 1:
        raise ValueError(
            f"{quote(text)} cannot be sized, since a worse day than any seen may always come; "
            "write a level such as 99.99%"
        )
    if level < 0.5:
        meant = stated_percent(float(1 - level)) if level else "99.99%"
        raise ValueError(
            f"{quote(text)} is below 50%. The level is the share of days that the reserve covers; "
            f"did you mean {meant}?"
        )
    if float(level) == 1 or size_for_both_ends(float(level)) > limits.REPLICATIONS:
        raise ValueError(
            f"{quote(text)} is too high: it needs over {limits.REPLICATIONS:,} replications"
        )
    return float(level)


def run_to_resume(request: RunOptions) -> Path | None:
    """Return the folder of the run that is to be finished, if one was begun."""
    if request.resume and request.out is not None and is_run(out := Path(request.out)):
        return out
    return None


def requested_scenario(request: RunOptions, movers: Sequence[str] = ()) -> Scenario:
    """Load the scenario with the user's changes. A run that is resumed keeps its seed.

    `movers` are the groups whose behaviour has been seen to move.
    """
    option("workers", request.workers, values.whole(1, MOST_WORKERS))
    if request.resume and (request.overwrite or request.out is None):
        raise ScenarioError(
            f"{mention('resume', True)} needs the run's folder as {mention('out')}, and does not "
            f"go with {mention('overwrite', True)}"
        )
    settings = given_settings(request.set)
    settings += option_settings(seed=request.seed, replications=request.replications)
    if out := run_to_resume(request):
        stored = read_manifest(out)
        seed = int(stored.stored_scenario["seed"])
        settings += _moving(_stored_movers(stored)) + given_settings(undrawn_arguments(stored))
        scenario = load_scenario(request.scenario, settings, request.allow_python, seed)
        return as_first_played(scenario, stored, out)
    return load_scenario(request.scenario, settings + _moving(movers), request.allow_python)


def _stored_movers(run: Manifest) -> list[str]:
    groups = run.stored_scenario["scenario"]["players"]
    floors = [case["differs"].get("players", groups) for case in run.stored_scenario["cases"]]

    def may_move(group: dict[str, Any]) -> bool:
        code = group.get("behaviour")
        return isinstance(code, dict) and code.get("may_move") == "true"

    def is_mover(name: str) -> bool:
        own = [floor.get(name, {}) for floor in floors]
        coded = (group for group in own if isinstance(group.get("behaviour"), dict))
        return all(own) and may_move(groups[name]) and all(map(may_move, coded))

    return list(filter(is_mover, groups))


def _moving(groups: Sequence[str]) -> list[Setting]:
    return given_settings({f"players.{name}.behaviour.may_move": "true" for name in groups})


def logged_replications(request: RunOptions, scenario: Scenario) -> int:
    """Return how many replications of each case keep a full log."""
    if str(request.log).lower() == "all":
        return scenario.replications
    wanted = from_python(request.log, f"{option_name('log')} (a number, or all)")
    return min(scenario.replications, wanted.read(values.whole(0, limits.REPLICATIONS)))


def repeating_command(request: RunOptions, scenario: Scenario, aim: Aim) -> str:
    """Return the command that gives the same rows again, or the call if there is no file."""
    settings = given_settings(request.set)
    aims = {"precision": str(aim.precision)} if aim.precision else {}
    if aim.reserve:
        aims["reserve"] = stated_percent(aim.reserve)
    if not isinstance(request.scenario, str | os.PathLike):
        size = {} if aim.precision else {"replications": scenario.replications}
        keywords = {"seed": scenario.seed, **size, **aims, "log": request.log}
        given = ", ".join(f"{keyword}={value!r}" for keyword, value in keywords.items())
        if settings:
            given += f", set={ {path: node.plain() for path, node in settings} }"
        return f"casino.run(scenario, {given})"
    words = ["casino", "run", os.fspath(request.scenario), "--seed", str(scenario.seed)]
    if request.replications is not None:
        words += ["--replications", str(scenario.replications)]
    for keyword, text in aims.items():
        words += [f"--{keyword}", text]
    for path, node in settings:
        is_plain = node.is_text and node.text.replace(".", "").isalnum()
        value = node.text if is_plain else json.dumps(node.plain(), ensure_ascii=False)
        words += ["--set", f"{path}={value}"]
    if str(request.log) != "1":
        words += ["--log", str(request.log)]
    if request.engine != "auto":
        words += ["--engine", request.engine]
    if request.allow_python:
        words.append("--allow-python")
    return command_line(words)

"""Finds the code of a stored run again, so that it can be replayed."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from casino.core.errors import ScenarioError, Where
from casino.reading.tree import Node, function_name
from casino.scenario.code import Code, Found, Loader, hash_of
from casino.scenario.fingerprints import fingerprint
from casino.scenario.loading import restore
from casino.scenario.model import Scenario
from casino.store.reading import StoredRun

Given = Sequence[str | os.PathLike[str] | Callable[..., object]]  # files, and functions


def with_code(run: StoredRun, case: int, given: Given, allow_python: bool) -> Scenario:
    """A file is run only once its hash is known to be the stored one."""
    codes = run.scenario.cases[case].codes
    if all(code.function for code in codes) and not given:  # as just after `casino.run`
        return run.scenario
    loader = Loader(allow_python)
    known = {(code.sha256, code.name): _find(run, code, given, loader) for code in codes}
    return restore(run.manifest.stored_scenario, str(run.path), known)


def _find(run: StoredRun, code: Code, given: Given, loader: Loader) -> Found:
    changed = []
    for function in filter(callable, given):
        if function_name(function) == code.name:
            if fingerprint(function).sha256 == code.sha256:
                return Found(function, code.sha256)  # type: ignore[arg-type]
            changed.append(f"the function {code.name}")
    stored = run.manifest.code_files.get(code.sha256)
    files = [Path(each) for each in given if not callable(each)]
    for file in files or ([Path(stored)] if stored and os.path.isfile(stored) else []):
        if hash_of(file, Where("--code")) == code.sha256:
            where = Where(f"the replay needs {code.name} from {file}")
            return loader.from_file(Node(str(file), where), Node(code.name, where))
        changed.append(str(file))
    if changed:
        raise ScenarioError(
            f"cannot replay {run.path}: {changed[0]} has changed since the run, so it might play "
            f"another day. Give the code of {code.name} as it was then"
        )
    if stored:
        raise ScenarioError(
            f"the replay needs {code.name} from {stored}; name that file with --code"
        )
    raise ScenarioError(
        f"the replay needs the function {code.name}, which was given in a program; pass it there, "
        f"as in casino.replay(folder, replication, code={code.name})"
    )

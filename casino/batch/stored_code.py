"""Finds the code of a stored run again, and refuses code whose files have changed."""

import os
from collections.abc import Sequence
from pathlib import Path

from casino.core.errors import ScenarioError, Where
from casino.reading.tree import Node, function_name
from casino.scenario.code import Code, Function, Loader, from_program
from casino.scenario.code_files import hash_of, imported_hash
from casino.scenario.loading import restore
from casino.scenario.model import Scenario
from casino.store.files import real_path
from casino.store.manifest import Manifest
from casino.store.reading import StoredRun
from casino.store.sources import way_to
from casino.wording.keywords import mention, option_name

Given = Sequence[str | os.PathLike[str] | Function]  # files, and functions


def note_code(scenario: Scenario, manifest: Manifest, folder: Path) -> None:
    """Write down where the scenario's code is, and the files that it imports."""
    for code in (code for case in scenario.cases for code in case.codes):
        manifest.code_files[code.sha256] = code.path and way_to(Path(code.path), folder)
        if code.imports:
            manifest.code_imports.setdefault(code.sha256, {}).update(code.imports)


def with_code(run: StoredRun, case: int, given: Given, allow_python: bool) -> Scenario:
    """Return the run's scenario with the case's code. A file is run only if its hash is right."""
    codes = run.scenario.cases[case].codes
    if all(code.function for code in codes) and not given:  # as just after `casino.run`
        return run.scenario
    loader = Loader(allow_python)
    known = {(code.sha256, code.name): _find(run, code, given, loader) for code in codes}
    return restore(run.manifest.stored_scenario, str(run.path), known)


def refuse_changed_files(scenario: Scenario, earlier: Manifest, folder: Path) -> None:
    """Refuse to resume with code that has changed, and name the file that has."""
    hash_by_way = {way: sha256 for sha256, way in earlier.code_files.items()}
    for code in (code for case in scenario.cases for code in case.codes):
        is_known = code.sha256 in earlier.code_files
        then = code.sha256 if is_known else hash_by_way.get(way_to(Path(code.path), folder), "")
        changed = _changed_import(earlier.code_imports.get(then, {}), code.imports)
        if not changed and not is_known and earlier.code_files:
            changed = code.path or f"the function {code.name}"
        if changed:
            raise ScenarioError(
                f"cannot resume {folder}: it was started with other Python code, and {changed} "
                "has changed since. Put that back as it was, or run afresh with "
                f"{mention('overwrite', True)}"
            )


def _changed_import(then: dict[str, str], now: dict[str, str]) -> str | None:
    return next((name for name in then if now.get(name, then[name]) != then[name]), None)


def _find(run: StoredRun, code: Code, given: Given, loader: Loader) -> Code:
    changed, imports = [], run.manifest.code_imports.get(code.sha256, {})
    functions = [each for each in given if callable(each) and function_name(each) == code.name]
    # The hash only chooses among functions of one name. The second play shows any change.
    for found in sorted(map(from_program, functions), key=lambda each: each.sha256 != code.sha256):
        if not (name := _changed_import(imports, found.imports)):
            return found
        changed.append(name)
    way = run.manifest.code_files.get(code.sha256)
    stored = real_path(run.path / os.path.expanduser(way)) if way else None
    files = [Path(each) for each in given if not callable(each)]
    usual = [stored, Path(stored.name)] if stored else []  # the latter for a run that has moved
    for file in files or filter(os.path.isfile, usual):
        now = {name: imported_hash(file.parent / name) for name in imports}
        if imported := _changed_import(imports, now):
            changed.append(str(file.parent / imported))
        elif hash_of(file, Where(option_name("code"))) != code.sha256:
            changed.append(str(file))
        else:
            where = Where(f"the replay needs {code.name} from {file}")
            return loader.from_file(Node(str(file), where), Node(code.name, where))
    if changed:
        raise ScenarioError(
            f"cannot replay {run.path}: {changed[0]} has changed since the run, so it might play "
            f"another day. Give the code of {code.name} as it was then"
        )
    if stored:
        raise ScenarioError(
            f"the replay needs {code.name} from {stored}; name that file with {mention('code')}"
        )
    raise ScenarioError(
        f"the replay needs the function {code.name}, which was given in a program; pass it there, "
        f"as in casino.replay(folder, replication, code={code.name})"
    )

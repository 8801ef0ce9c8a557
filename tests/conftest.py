import json
import sys
from collections import Counter
from fractions import Fraction
from itertools import count
from pathlib import Path

import pytest
from helpers import DATA
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from projects import INPUTS

import casino
from casino.cli.main import main
from casino.core import kept
from casino.games.poker import solving

SLOW_TO_SOLVE = ("caribbean_stud", "ultimate_holdem", "gem_falls")  # each takes some seconds
PRINTING = (
    "run check odds deal tune ruin fit staff solve backtest compare audit replay examples".split()
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever of our modules have been imported, so even seeded
# examples would depend on the order of the tests. No setting turns that off.
providers.is_local_module_file = lambda path: False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `long_after(n)`, a test's first n cases are quick, and the others are `long`.

    So is any case that has a game of `SLOW_TO_SOLVE` as a parameter.
    """
    seen = Counter()
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if any(isinstance(each, str) and each in SLOW_TO_SOLVE for each in parameters):
            item.add_marker("long")
        if mark := item.get_closest_marker("long_after"):
            seen[item.function] += 1
            if seen[item.function] > mark.args[0]:
                item.add_marker("long")


@pytest.fixture(autouse=True)
def nothing_kept(monkeypatch):
    """A planted fault must neither reach the results on disk, nor be hidden by them."""

    def no_folder():
        raise OSError

    monkeypatch.setattr(kept, "_folder", no_folder)


@pytest.fixture(autouse=True)
def nothing_slow_solved(request, monkeypatch):
    def refuse(ante, plans):
        pytest.fail(f"a quick test must not solve {ante.kind}; mark it long")

    if not request.node.get_closest_marker("long"):
        monkeypatch.setattr(solving, "_cut_down", refuse)


@pytest.fixture(scope="session")
def reference():
    """Published and independently computed figures, by name."""
    entries = json.loads((DATA / "references.json").read_text())
    return {e["name"]: Fraction(e["exact"]) if "exact" in e else e["value"] for e in entries}


@pytest.fixture
def run(tmp_path):
    """`casino.run` into a new folder, seeded, in this process."""
    numbers = count()

    def run(scenario, **options):
        return casino.run(
            scenario, tmp_path / f"run{next(numbers)}", **{"seed": 1, "workers": 1, **options}
        )

    return run


class Finished:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def terminal(tmp_path, monkeypatch, capsys):
    """The command just as it is typed, in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def terminal(*arguments):
        monkeypatch.setattr(sys, "argv", ["casino", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_:
            main()
        return Finished(exit_.value.code, *capsys.readouterr())

    return terminal


@pytest.fixture
def cli(terminal):
    """The command with `--full`, for tests of what is said, wherever it would fit on a screen."""

    def cli(*arguments):
        words = list(map(str, arguments))
        name = words[: 2 if words[:1] == ["bridge"] else 1]
        if name and name[-1] in PRINTING:
            words.insert(len(name), "--full")
        return terminal(*words)

    return cli


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def project(cli, write, tmp_path):
    """The folder in which commands run, with the files of `projects.INPUTS` in it."""
    for name, text in INPUTS.items():
        write(name, text)
    return tmp_path


@pytest.fixture
def sheet(write):
    """Write a CSV file whose lines are divided by `|`, and return its path."""
    return lambda content: str(write("sheet.csv", content.replace("|", "\n")))

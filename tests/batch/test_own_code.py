"""Users' code from files and programs: leave to run it, its mistakes, its hash, and its workers."""

import json
import shlex
from functools import partial
from pathlib import Path

import pytest
from helpers import ROOT, one_table, same_rows

import casino
from casino.games.counting import watchdog

FLOOR = """
duration: 2h
opens: 18:00
tables: {t: {game: european_roulette, max_bet: 100}}
players: {p: {count: 2, bankroll: 500, %s}}
"""
BEHAVIOUR = FLOOR % "behaviour: {file: own.py, function: f}"
PROCESS = FLOOR % "stake: 5" + "processes: [{file: own.py, function: f}]"
STEADY = "open('ran', 'w').close()\ndef f(player, unit=500):\n    while True:\n        yield unit\n"


@pytest.mark.long_after(7)
@pytest.mark.parametrize(
    ("scenario", "line", "message"),
    [
        (BEHAVIOUR, "1 / 0", "ZeroDivisionError: division by zero"),
        (BEHAVIOUR, "yield 12.5", "a stake must be a whole number of cents, from 0 up, not 12.5"),
        (BEHAVIOUR, "yield -5", "not -5"),
        (BEHAVIOUR, "yield float('nan')", "not nan"),
        (BEHAVIOUR, "yield", "yield a stake in cents"),
        (BEHAVIOUR, "yield {'rde': 500}", "no bet 'rde'; did you mean 'red'"),
        (BEHAVIOUR, "yield x.move('bar')", "unknown table 'bar'"),
        (BEHAVIOUR, "x.balance_cents = 10**6", "AttributeError"),
        (BEHAVIOUR, "while True: yield x.move('t')", "never lets time pass"),
        (BEHAVIOUR, "while True: x.rounds", "it never yields"),
        (BEHAVIOUR, "raise SystemExit", "SystemExit"),
        (PROCESS, "[][1]", "IndexError"),
        (PROCESS, "while True: yield x.wait('0s')", "never lets time pass"),
        (PROCESS, "while True: x.win_cents", "it never yields"),
        (PROCESS, "yield 5", "yield an event"),
        (PROCESS, "yield x.wait(5)", "is not a duration with a unit"),
        (PROCESS, "x.pits['t'].count = -1", "count must be a whole number from 0 to 101"),
        (PROCESS, "x.pits['t'].win_cents = 0", "AttributeError"),
        (PROCESS, "x.pits['u']", "unknown table 'u'"),
        (PROCESS, "x.admit('q')", "unknown group 'q'"),
        (PROCESS, "x.record('a', 'b')", "must be a number"),
        (PROCESS, "x.pits['t'].min_bet_cents = 20_000; yield x.wait('1h')", "is above its maximum"),
    ],
)
def test_a_mistake_gives_one_message_and_an_incomplete_run(
    cli, write, monkeypatch, scenario, line, message
):
    monkeypatch.setattr(watchdog, "PATIENCE_S", 0.3 if "never yields" in message else 30)
    first = "yield 500" if scenario is BEHAVIOUR else "yield x.wait('1min')"
    write("own.py", f"def f(x):\n    {first}\n    {line}\n")
    finished = cli("run", write("s.yaml", scenario), "--allow-python", "--out", "r")
    (error,) = [each for each in finished.err.splitlines() if each.startswith("error:")]
    whose = "player 0 of p" if scenario is BEHAVIOUR else "the process f"
    assert finished.status == 1 and "own.py, line 3: " in error and message in error
    assert f"({whose}, at 18:01, 60,000 ms after opening, in replication 0)" in error
    assert json.loads(Path("r/manifest.json").read_text())["status"] == "incomplete"


@pytest.mark.parametrize(
    ("code", "keys", "message"),
    [
        ("def f(player:\n", "", "own.py, line 1: SyntaxError"),
        ("def g(player): yield 1\n", "", "own.py has no function 'f'"),
        ("def f(player): return 5\n", "", "must be a generator function"),
        ("def f(): yield 1\n", "", "must take one argument"),
        ("def f(player, unit): yield unit\n", "", "needs a value for 'unit'"),
        (
            "def f(player, unit=1): yield unit\n",
            ", unti: 5",
            "no parameter 'unti'; did you mean 'unit'",
        ),
        ("def f(player, unit: int): yield unit\n", ", unit: 2.5", "'2.5' is not a whole number"),
    ],
)
def test_code_that_cannot_start(cli, write, code, keys, message):
    write("own.py", code)
    finished = cli(
        "run",
        write("s.yaml", BEHAVIOUR.replace("function: f", f"function: f{keys}")),
        "--allow-python",
    )
    assert finished.status and message in finished.err


@pytest.mark.long
def test_a_mistake_on_a_worker_names_its_file(cli, write):
    write("own.py", "def f(x):\n    yield 1 / 0\n")
    options = "--allow-python", "--replications", 2, "--workers", 2
    finished = cli("run", write("s.yaml", BEHAVIOUR), *options)
    assert "own.py, line 2: ZeroDivisionError" in finished.err


def test_parameters_keep_their_types(run):
    seen = {}

    def f(player, a, b, c, d, e, g: str, h=1, **more):
        seen.update(a=a, b=b, c=c, d=d, e=e, g=g, h=h, **more)
        yield 1

    given = {
        "a": -3,
        "b": 1 / 12,
        "c": [1, "red", "00"],
        "d": {"x": True},
        "e": None,
        "g": "17",
        "h": 2.5,
        "Z": 0,
    }
    given |= {"i": ["7", "24"], "j": (1, len)}
    run(one_table("prime", behaviour={"function": f, **given}))
    assert seen == given


def test_parameters_from_a_file(cli, write):
    write("own.py", "def f(player, a, b: list[str], c=1, **d):\n    print(a, b, c, d)\n    yield 1")
    keys = "function: f, a: [-3, 25%, 00, red, null], b: [7, 24], c: 2.5, D: true"
    out = cli("run", write("s.yaml", BEHAVIOUR.replace("function: f", keys)), "--allow-python").out
    assert "[-3, 0.25, '00', 'red', None] ['7', '24'] 2.5 {'D': True}" in out


@pytest.mark.long
def test_the_files_that_it_imports_are_part_of_the_code(cli, write):
    write("sub/own.py", "import stakes\ndef f(player):\n    yield stakes.unit()")
    helper, scenario = (
        write("sub/stakes.py", "def unit(): return 500"),
        write("sub/s.yaml", BEHAVIOUR),
    )
    run = partial(cli, "run", scenario, "--allow-python", "--out", "r", "--replications", 2)
    assert run("--workers", 2).status == 0
    helper.write_text("def unit(): return 1000")
    assert "other Python code" in run("--resume").err
    assert run("--overwrite").status == 0
    assert set(casino.load("r").players().handle_cents) == {1000}


class Climber:
    def __init__(self, stakes):
        self.stakes = stakes

    def __call__(self, player):
        self.stakes.append(2 * self.stakes[-1])
        yield self.stakes[-1]


def test_an_object_starts_afresh_and_its_attributes_are_hashed(run):
    results = run(one_table("prime", count=3, behaviour=Climber([100])))
    assert list(results.players().handle_cents) == [200] * 3
    with pytest.raises(casino.ScenarioError, match="has changed"):
        casino.replay(results.path, 0, code=Climber([900]))


@pytest.mark.parametrize(
    "line", ["x.pits['t'].min_bet_cents = 20_000", "x.env.process(_ for _ in [5])"]
)
def test_the_right_one_of_two_processes_is_blamed(cli, write, line):
    write(
        "own.py",
        f"def f(x):\n    {line}\n    yield x.wait('1h')\ndef g(x):\n    yield x.wait('1h')",
    )
    scenario = PROCESS.replace("}]", "}, {file: own.py, function: g}]")
    error = cli("run", write("s.yaml", scenario), "--allow-python").err
    assert "own.py, line 2: " in error and "(the process f," in error


@pytest.mark.long_after(1)
@pytest.mark.parametrize("run", ["shared/r", "alice/study/r"])
def test_a_run_finds_its_code_without_naming_the_home_folder(
    cli, write, tmp_path, monkeypatch, run
):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "alice"))
    write("alice/study/own.py", STEADY)
    scenario = write("alice/study/s.yaml", BEHAVIOUR).absolute()
    assert cli("run", scenario, "--allow-python", "--out", run).status == 0
    assert cli("export", run, "--to", "csv").status == 0
    replay = partial(cli, "replay", "--replication", 0, "--allow-python", "--no-report")
    assert replay(tmp_path / run, "--out", "again").status == 0
    for file in (*Path(run).rglob("*.*"), Path("again/manifest.json")):
        assert b"alice" not in file.read_bytes(), file
    assert replay("again").status == 0
    command = json.loads(Path(run, "manifest.json").read_text())["command"]
    assert cli(*shlex.split(command)[1:], "--out", run, "--resume", "--no-report").status == 0


@pytest.mark.long
def test_code_is_found_after_a_move_and_by_an_older_runs_whole_path(cli, write, tmp_path):
    write("study/own.py", STEADY)
    cli("run", write("study/s.yaml", BEHAVIOUR), "--allow-python", "--out", "study/r")
    replay = partial(cli, "replay", "--replication", 0, "--allow-python", "--no-report")
    Path("study").rename("moved")
    assert replay("moved/r").status == 0
    manifest = Path("moved/r").rename("r") / "manifest.json"
    Path("moved").rename("far")
    assert "name that file with --code" in replay("r").err
    whole = json.dumps(str(tmp_path / "far" / "own.py"))
    manifest.write_text(manifest.read_text().replace('"../own.py"', whole))
    assert replay("r").status == 0
    Path("far/own.py").rename("own.py")
    assert replay("r").status == 0


@pytest.mark.long
def test_only_playing_needs_the_code_and_leave_to_run_it(cli, write):
    file, scenario = write("own.py", STEADY), write("s.yaml", BEHAVIOUR)
    for command in ("run", "check", "ruin", "staff"):
        assert "--allow-python" in cli(command, scenario).err
    assert not Path("ran").exists()
    finished = cli(
        "run", scenario, "--allow-python", "--out", "r", "--replications", 2, "--seed", 1
    )
    assert "your own code (f) cannot be compiled" in finished.err
    assert (
        "leave out --engine fast" in cli("run", scenario, "--allow-python", "--engine", "fast").err
    )
    Path("ran").unlink()

    replay = partial(cli, "replay", "r", "--replication", 1, "--no-report")
    assert "--allow-python" in replay().err
    file.write_text(STEADY.replace("500", "600"))
    assert "has changed since the run" in replay("--allow-python").err
    file.unlink()
    assert "name that file with --code" in replay("--allow-python").err
    assert [
        cli(*words).status
        for words in (("audit", "r"), ("report", "r"), ("export", "r", "--to", "csv"))
    ] == [0] * 3
    assert len(casino.load("r").players()) == 4 and not Path("ran").exists()
    moved = write("elsewhere/own.py", STEADY.replace("\n", "\r\n"))
    assert replay("--allow-python", "--code", moved).status == 0

    resume = partial(
        cli, "run", scenario, "--allow-python", "--out", "r", "--replications", 2, "--resume"
    )
    file.write_text(STEADY.replace("500", "600"))
    assert "other Python code" in resume().err
    file.write_text(STEADY)
    assert resume().status == 0


def from_a_notebook(source):
    """As a cell makes it: in no file, and in no module that a worker could import."""
    names = {"__name__": "__main__"}
    exec(compile(source, "<cell 3>", "exec"), names)
    return names["f"]


CELL = """
UNIT = 500
def more(n): return UNIT * n
def f(player, most=3):
    while True:
        yield more(int(player.random.integers(most)))
"""


@pytest.mark.long
def test_a_notebooks_function_on_workers_and_in_a_sweep(run):
    scenario = one_table("prime", count=3, rounds=20, behaviour=from_a_notebook(CELL))
    scenario["sweep"] = {"players.p.behaviour.most": [2, 9]}
    here, there = (run(scenario, replications=4, log="all", workers=n) for n in (1, 2))
    same_rows(here.path, there.path)
    wagers = here.wagers()
    assert wagers.groupby("case").stake_cents.max().tolist() == [500, 4000]
    assert list(wagers.query("case == 0").outcome) == list(wagers.query("case == 1").outcome)


def test_a_replay_needs_the_same_function(run, tmp_path):
    results = run(one_table("prime", rounds=20, behaviour=from_a_notebook(CELL)), replications=3)
    replay = partial(casino.replay, replication=2, out=tmp_path / "again", overwrite=True)
    assert len(replay(results).wagers()) == 20
    assert len(replay(results.path, code=from_a_notebook("\n" + CELL)).wagers()) == 20
    with pytest.raises(casino.ScenarioError, match="pass it there"):
        replay(results.path)
    for old, new in (("500", "600"), ("UNIT * n", "UNIT + n"), ("most=3", "most=4")):
        with pytest.raises(casino.ScenarioError, match=r"your code \(f\) no longer plays"):
            replay(results.path, code=from_a_notebook(CELL.replace(old, new)))


def test_a_shared_generator_is_refused_even_in_one_replication(run):
    f = from_a_notebook("import random\ndef f(player): yield random.randint(1, 9)")
    with pytest.raises(casino.ScenarioError, match="which the run's seed does not fix"):
        run(one_table("prime", behaviour=f))


@pytest.mark.long_after(2)
@pytest.mark.parametrize(
    "name", ["labouchere", "oscars_grind", "loss_chaser", "pit_boss", "tour_bus"]
)
def test_the_bundled_examples(run, name):
    results = run(name, replications=3, allow_python=True)
    visits, wagers = results.players(), results.wagers()
    assert casino.audit(results).ok
    chose = visits[visits.reason == "chose"].eval("end_cents - start_cents")
    if name == "labouchere":  # a line of 1, 2 and 3 units is worth six
        assert (chose == 3000).mean() > 0.7
    elif name == "oscars_grind":
        assert (wagers.stake_cents % 500 == 0).all() and wagers.stake_cents.max() > 2000
    elif name == "loss_chaser":
        assert len(chose) > 10 and (chose >= 0).all()
    elif name == "pit_boss":
        assert results.records().value.max() == results.hours().table.nunique() > 2
    else:
        assert results.records().value.sum() == (visits.group == "tourists").sum()


def test_each_example_is_short():
    assert all(
        len(file.read_text().splitlines()) < 25 for file in (ROOT / "scenarios").glob("*.py")
    )

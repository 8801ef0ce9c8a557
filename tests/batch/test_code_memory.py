"""A user's code gives the same rows however a run is cut, and a change to it is noticed."""

import json
import linecache
import os
import pickle
from functools import partial
from pathlib import Path

import pytest
from helpers import one_table, same_rows

import casino
from casino.batch.shards import play_shard
from casino.scenario.loading import load_scenario
from casino.store.manifest import Shard

CAPPED = """
STATE = {"cap": 1000}
def regulator(floor):
    yield floor.wait("10min")
    STATE["cap"] = 100
def guest(player):
    while True:
        yield STATE["cap"]
"""
CAPPED_FLOOR = """
duration: 1h
processes: [{file: %s, function: regulator}]
tables: {w: {game: european_roulette}}
players: {p: {count: 1, bankroll: 1000, bets: red, behaviour: {file: own.py, function: guest}}}
"""
FLOOR = """
tables: {t: {game: european_roulette}}
players: {p: {count: 2, bankroll: 500, bets: red, behaviour: {file: own.py, function: f}}}
"""
CAPPED_HANDLE = 10 * 1000 + 50 * 100  # a round a minute


def handles(folder):
    return list(casino.load(folder).runs().handle_cents)


def cell(source):
    """Return the names that a notebook's cell defines. Its text is kept as IPython keeps it."""
    names, file = {"__name__": "__main__"}, f"<cell {hash(source)}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), names)
    return names


@pytest.fixture
def play(cli):
    return partial(cli, "run", "s.yaml", "--allow-python", "--no-report", "--seed", 1, "--out")


@pytest.mark.long_after(1)
@pytest.mark.parametrize("workers", [1, 2])
def test_functions_share_their_globals_within_a_replication_only(play, write, workers):
    write("own.py", CAPPED)
    write("s.yaml", CAPPED_FLOOR % "own.py")
    assert play("r", "--replications", 5, "--workers", workers).status == 0
    assert handles("r") == [CAPPED_HANDLE] * 5


@pytest.mark.long_after(1)
@pytest.mark.parametrize("workers", [1, 2])
def test_two_files_share_a_package_that_both_import(play, write, workers):
    write("law/__init__.py", "")
    write("law/caps.py", "import law\nCAP = 1000\ndef cap(): return CAP")
    write("own.py", "from law.caps import cap\ndef guest(player):\n    while True: yield cap()")
    write(
        "other.py",
        "def regulator(floor):\n    import law.caps\n"
        "    yield floor.wait('10min')\n    law.caps.CAP = 100",
    )
    write("s.yaml", CAPPED_FLOOR % "other.py")
    finished = play("r", "--replications", 5, "--workers", workers)
    assert finished.status == 0, finished.err
    assert handles("r") == [CAPPED_HANDLE] * 5


# Each defines `bump`, which counts its calls: 1, 2, 3...
COUNTERS = {
    "global": "n = 0\ndef bump():\n global n\n n += 1\n return n",
    "new global": "def bump():\n global n\n try: n += 1\n except NameError: n = 1\n return n",
    "nested list": "S = {'a': ([],)}\ndef bump():\n S['a'][0].append(0)\n return len(S['a'][0])",
    "set": "S = set()\ndef bump():\n S.add(len(S))\n return len(S)",
    "bound method": "bump = [9, 8, 7, 6, 5, 4, 3, 2, 1].pop",
    "deque": "import collections\nbump = collections.deque(range(1, 99)).popleft",
    "counter": "import collections\nS = collections.Counter()\n"
    "def bump():\n S[0] += 1\n return S[0]",
    "closure": "def make():\n n = 0\n def bump():\n  nonlocal n\n  n += 1\n  return n\n"
    " return bump\nbump = make()",
    "default": "def bump(calls=[]):\n calls.append(0)\n return len(calls)",
    "attribute": "def bump():\n bump.n = getattr(bump, 'n', 0) + 1\n return bump.n",
    "class": "class S: n = 0\ndef bump():\n S.n += 1\n return S.n",
    "object": "import dataclasses\n@dataclasses.dataclass\nclass S:\n n: int = 0\n"
    " def bump(self):\n  self.n += 1\n  return self.n\nbump = S().bump",
    "slots": "class S: __slots__ = 'n',\ns = S()\ns.n = 0\ndef bump():\n s.n += 1\n return s.n",
    "namespace": "import types\ns = types.SimpleNamespace(n=0)\n"
    "def bump():\n s.n += 1\n return s.n",
    "array": "import numpy\nS = numpy.zeros(1, int)\ndef bump():\n S[0] += 1\n return int(S[0])",
    "abstract class": "import abc, enum\nclass One(enum.Enum): A = 1\nclass Base(abc.ABC):\n"
    " n = 0\n @abc.abstractmethod\n def step(self): ...\nclass S(Base):\n def step(self):\n"
    "  Base.n += One.A.value\n  return super().n\ndef bump(): return S().step()",
    "decorated": "import contextlib\nS = []\n@contextlib.contextmanager\ndef counting():\n"
    " S.append(0)\n yield len(S)\ndef bump():\n with counting() as n: return n",
    "cache": "import functools\n@functools.cache\ndef calls(): return []\n"
    "def bump():\n calls().append(0)\n return len(calls())",
}
BUMPING = "\ndef f(player):\n    yield 100 * bump()\n"


@pytest.mark.long_after(2)
@pytest.mark.parametrize("source", COUNTERS.values(), ids=COUNTERS)
def test_each_replication_starts_from_the_same_state(run, play, write, tmp_path, source):
    write("own.py", source + BUMPING)
    write("s.yaml", FLOOR)
    assert play("r", "--replications", 4, "--workers", 1).status == 0
    assert handles("r") == [100 + 200] * 4

    names = cell(source + BUMPING)
    scenario = one_table("prime", count=2, behaviour=names["f"])
    assert handles(run(scenario, replications=4).path) == [100 + 200] * 4
    assert names["bump"]() == 1

    scenario = one_table("prime", count=2, behaviour=cell(source + BUMPING)["f"])
    sent = pickle.loads(pickle.dumps(load_scenario(scenario).cases[0]))
    play_shard(sent, 0, Shard(0, 0, 3, "events", False), tmp_path / "shard")
    assert sent.codes[0].function.__globals__["bump"]() == 1


@pytest.mark.long
def test_a_notebooks_functions_share_their_globals_on_workers(run):
    names = cell(CAPPED)
    scenario = one_table("european_roulette", bankroll=1000, behaviour=names["guest"])
    scenario |= {"duration": "1h", "processes": [names["regulator"]]}
    here, there = (run(scenario, replications=4, workers=workers) for workers in (1, 2))
    assert handles(here.path) == [CAPPED_HANDLE] * 4
    same_rows(here.path, there.path)


def test_a_lone_replication_leaves_notes_but_nothing_that_alters_the_next_run(run):
    noting = cell("seen = []\ndef f(player):\n    seen.append(player.rounds)\n    yield 100")
    run(one_table("prime", count=2, behaviour=noting["f"]))
    assert noting["seen"] == [0, 0]
    for kind in "global", "array", "class":
        scenario = one_table("prime", count=2, behaviour=cell(COUNTERS[kind] + BUMPING)["f"])
        assert [handles(run(scenario).path) for _ in range(2)] == [[100 + 200]] * 2


def test_a_process_that_is_cut_off_ends_within_its_replication(play, write):
    lifted = "\n    try: yield floor.wait('9h')\n    finally: floor.record('ended', 1)\ndef guest"
    write("own.py", CAPPED.replace("\ndef guest", lifted))
    write("s.yaml", CAPPED_FLOOR % "own.py")
    assert play("r", "--replications", 3, "--workers", 1).status == 0
    assert list(casino.load("r").records().replication) == [0, 1, 2]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("import itertools\nS = itertools.count(1)\ndef bump(): return next(S)", "changes 'S'"),
        ("S = (n for n in range(1, 99))\ndef bump(): return next(S)", "floor.shared"),
        ("import pandas\nS = pandas.Series([0])\ndef bump():\n S[0] += 1\n return 1", "'S'"),
        ("import random\ndef bump(): return random.randint(1, 9)", "draws from 'random'"),
        ("from random import randint\ndef bump(): return randint(1, 9)", "player.random"),
        ("def bump():\n import random\n return random.randint(1, 9)", "draws from 'random'"),
        ("import numpy\ndef bump(): return numpy.random.randint(1, 9)", "'numpy.random'"),
        ("import random\nR = random.Random(1)\ndef bump(): return R.randint(1, 9)", "from 'R'"),
        (
            "import os\ndef bump():\n with open('n', 'a') as file: file.write('.')\n"
            " return os.path.getsize('n')",
            "does not play the same way twice",
        ),
    ],
)
def test_what_cannot_be_put_back_is_refused(play, write, source, advice):
    write("own.py", source + BUMPING)
    write("s.yaml", FLOOR)
    finished = play("r", "--replications", 3, "--workers", 1)
    assert finished.status == 2 and "own.py, line " in finished.err and advice in finished.err
    assert json.loads(Path("r/manifest.json").read_text())["status"] == "incomplete"


def test_what_is_only_read_is_accepted(play, write):
    source = (
        "import enum, logging, random, re, pandas, pathlib\n"
        "class Size(enum.IntEnum): ONE = 1\n"
        "T, LOG, WORD = pandas.DataFrame({'a': [2]}), logging.getLogger('x'), re.compile('a')\n"
        "HERE = pathlib.Path('.')\n"
        "def bump():\n LOG.debug(str(HERE), WORD.match('a'))\n"
        " return int(T.a[0] * T.loc[0, 'a']) * Size(1) * random.Random(1).randint(1, 1)"
    )
    write("own.py", source + BUMPING)
    write("s.yaml", FLOOR)
    assert play("r", "--replications", 3, "--workers", 1).status == 0
    assert handles("r") == [800] * 3


def test_a_lock_and_an_open_file_serve_one_worker_and_cannot_go_to_two(play, write):
    source = (
        "import threading\nLOCK, FILE = threading.Lock(), open('notes', 'w', buffering=1)\n"
        "def bump():\n with LOCK: print('.', file=FILE)\n return 1"
    )
    write("own.py", source + BUMPING)
    write("s.yaml", FLOOR)
    assert play("r", "--replications", 3, "--workers", 1).status == 0
    assert Path("notes").read_text().count(".") == 2 * (3 + 1)  # the last is played twice
    assert "use one worker" in play("two", "--replications", 3, "--workers", 2).err


@pytest.mark.parametrize(
    "method", ["def __getstate__(self): raise TypeError", "def __setstate__(self, state): 1 / 0"]
)
def test_an_object_that_cannot_be_copied_is_refused(play, write, method):
    write("own.py", f"class C:\n {method}\nc = C()\nc.n = 1\ndef bump(): return c.n" + BUMPING)
    write("s.yaml", FLOOR)
    finished = play("r", "--replications", 2, "--workers", 1)
    assert "own.py, line " in finished.err and "needs a copy of all that f uses" in finished.err


def test_a_generator_that_each_visit_would_copy_is_refused():
    f = cell("import random\ndef f(player, r=None): yield r.randint(1, 9)")
    behaviour = partial(f["f"], r=f["random"].Random(1))
    with pytest.raises(casino.ScenarioError, match="every visit would repeat"):
        casino.check(one_table("prime", behaviour=behaviour))


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "source",
    [
        "from stakes.deep.sizes import unit\ndef f(player): yield unit()",
        "def f(player):\n    from stakes.deep import sizes\n    yield sizes.unit()",
        "import importlib\nsizes = importlib.import_module('stakes.deep.sizes')\n"
        "def f(player): yield sizes.unit()",
    ],
)
def test_a_changed_file_of_a_package_is_named(cli, play, write, source):
    write("stakes/__init__.py", "")
    write("stakes/deep/sizes.py", "from .. import base\ndef unit(): return base.UNIT")
    base = write("stakes/base.py", "UNIT = 500")
    write("own.py", source)
    write("s.yaml", FLOOR)
    finished = play("r", "--replications", 2, "--workers", 1)
    assert finished.status == 0, finished.err
    resume = partial(play, "r", "--replications", 2, "--resume")
    replay = partial(cli, "replay", "r", "--replication", 1, "--allow-python", "--no-report")
    base.write_text("UNIT = 500\nUNUSED = 1")  # which no second play would show
    for finished in resume(), replay():
        assert finished.status == 2 and "base.py has changed" in finished.err
    base.write_text("UNIT = 500")
    assert (resume().status, replay().status) == (0, 0)


def test_a_changed_global_is_shown_by_playing_again(tmp_path):
    names = cell("STAKES = {'unit': 500}\ndef f(player): yield STAKES['unit']")
    scenario, out = one_table("prime", behaviour=names["f"]), tmp_path / "r"
    run = partial(casino.run, scenario, out, seed=1, replications=4, workers=1)
    run()
    next(out.glob("wagers/*")).unlink()
    manifest = (out / "manifest.json").read_bytes()
    names["STAKES"]["unit"] = 700
    with pytest.raises(casino.ScenarioError, match=r"cannot resume .* 700 for handle.* not 500"):
        run(resume=True)
    assert (out / "manifest.json").read_bytes() == manifest
    names["STAKES"]["unit"] = 500
    assert handles(run(resume=True).path) == [500] * 4
    names["STAKES"]["unit"] = 700
    with pytest.raises(casino.ScenarioError, match=r"cannot replay .* replication 2 has 700"):
        casino.replay(out, 2, code=names["f"], out=tmp_path / "again")
    assert not (tmp_path / "again").exists()


def test_resuming_notices_a_change_on_a_branch_that_was_never_taken(tmp_path):
    source = "RARE = 7\ndef f(player): yield RARE + 1 if player.rounds else 500"

    def run(source, **more):
        scenario = one_table("prime", behaviour=cell(source)["f"])
        return casino.run(scenario, tmp_path / "r", seed=1, replications=2, workers=1, **more)

    run(source)
    run(f"# a remark\n{source}", resume=True)
    for old, new in ("7", "8"), ("+", "-"):
        with pytest.raises(casino.ScenarioError, match="the function f has changed"):
            run(source.replace(old, new), resume=True)


def test_a_run_with_a_hash_of_another_kind_is_replayed(run, tmp_path):
    f = cell("def f(player): yield 500")["f"]
    results = run(one_table("prime", behaviour=f), replications=2)
    manifest = results.path / "manifest.json"
    (sha256,) = json.loads(manifest.read_text())["code_files"]
    manifest.write_text(manifest.read_text().replace(sha256, "0" * 64))
    assert handles(casino.replay(results.path, 1, code=f, out=tmp_path / "again").path) == [500]


@pytest.mark.long
def test_a_killed_worker_says_how_to_resume(play, write, cli):
    fatal = write("fatal", "")
    write(
        "own.py",
        f"import os\ndef f(player):\n    if os.path.exists({str(fatal.resolve())!r}):\n"
        f"        if os.getpid() != {os.getpid()}: os.kill(os.getpid(), 9)\n    yield 100",
    )
    write("s.yaml", FLOOR)
    finished = play("r", "--replications", 4, "--workers", 2)
    assert finished.status == 1
    assert "the run in r stopped because a worker process was killed (SIGKILL)" in finished.err
    assert "--allow-python --out r --resume" in finished.err
    options = ["--set", "duration=1h", "--workers", 2, "--allow-python", "--out", "roster.csv"]
    staffed = cli("staff", "s.yaml", *options)
    assert staffed.status == 1 and "a worker process was killed (SIGKILL)" in staffed.err
    fatal.unlink()
    assert play("r", "--replications", 4, "--workers", 1, "--resume").status == 0
    assert handles("r") == [200] * 4

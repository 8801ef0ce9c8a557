"""No command changes a file that it did not write, unless it is told to."""

import os
import random
import shutil
import stat
import sys
from pathlib import Path

import pytest
from projects import RUN, STAFF, contents

import casino
from casino.answers import staff
from casino.store.outputs import writing_outputs

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and permissions")
# Each command up to its output's path, the endings that it takes, and the files that it reads.
WRITERS = [
    (STAFF, [".csv", ".xlsx", ".json", ".yaml"], ["floor.yaml", "guests.csv"]),
    ("odds machine.yaml --par", [".csv", ".xlsx"], ["machine.yaml", "reels.csv"]),
    ("odds machine.yaml --plot", [".svg"], ["machine.yaml", "reels.csv"]),
    ("odds prime --simulate 9 --plot-average", [".svg"], []),
    ("odds blackjack --chart", [".csv"], []),
    ("tune machine.yaml --return 87.5% --out", [".yaml"], ["machine.yaml", "reels.csv"]),
    ("bridge deal deal.dl --boards 1 --pbn", [".pbn"], ["deal.dl"]),
    ("bridge odds deal.dl --simulate 9 --plot", [".svg"], ["deal.dl"]),
]


def changed(before):
    return {
        file.resolve()
        for file, data in before.items()
        if not file.is_file() or file.read_bytes() != data
    }


def another_way_to(file, name, chance):
    """A path that leads to the file. Where it is a link, it is called `name`."""
    way = chance.choice(["plain", "absolute", "round about", "link", "hard link", "folder link"])
    if way == "link":
        Path(name).symlink_to(file)
    elif way == "hard link":
        Path(name).hardlink_to(file)
    elif way == "folder link":
        Path(f"{name}.d").symlink_to(Path.cwd())
    paths = {
        "plain": file,
        "absolute": file.absolute(),
        "round about": Path("missing", "..", file),
        "folder link": Path(f"{name}.d", file),
    }
    return paths.get(way, Path(name))


@pytest.mark.long_after(1)
@posix
@pytest.mark.parametrize(("command", "endings", "inputs"), WRITERS, ids=[w[0] for w in WRITERS])
def test_no_command_changes_a_file_that_it_did_not_write(project, cli, command, endings, inputs):
    chance = random.Random(command)
    assert cli(*RUN, "--no-report").status == 0
    stored = sorted(contents("day"))
    for turn in range(24):
        ending, is_forced = chance.choice(endings), turn % 2 == 1
        mine = Path(f"mine{turn}{ending}")
        mine.write_bytes(chance.choice([b"", b"Summary,\n", b"% PBN 2.1\n", chance.randbytes(9)]))
        kept = [*map(Path, inputs), chance.choice(stored)]
        file = mine if turn < 4 else chance.choice(kept)
        path = another_way_to(file, f"link{turn}{ending}", chance)
        is_hard_link = path.exists() and path.resolve() != file.resolve()
        before = contents()
        finished = cli(*command.split(), path, *(["--overwrite"] if is_forced else []))
        # A hard link to a run's part is the user's own name, and replacing it spares the part.
        if is_forced and (file == mine or (file in stored and is_hard_link)):
            assert finished.status == 0, finished.err
            assert changed(before) == {path.resolve()}
        else:
            assert finished.status == 2, (path, finished.err)
            assert contents() == before


@pytest.mark.long_after(1)
@posix
@pytest.mark.parametrize(
    "command",
    [
        "run floor.yaml --workers 1 --no-report --overwrite",
        "run floor.yaml --workers 1 --no-report --resume",
        "replay day --replication 0 --no-report --overwrite",
        "export day --to csv",
    ],
)
def test_no_command_changes_a_folder_that_it_did_not_write(project, cli, write, command):
    chance = random.Random(command)
    assert cli(*RUN, "--no-report").status == 0
    for name in ("manifest.json", "runs.csv", "report.html", "runs/000000-000000.parquet"):
        write(f"site/{name}", "mine")
    folders = [".", "site", "day/runs", "day/wagers/more"]
    before = contents()
    for turn in range(30):
        folder, link = Path(chance.choice(folders)), Path(f"link{turn}")
        link.symlink_to(folder)
        out = chance.choice([folder, folder.absolute(), link, Path(f"new{turn}", "..", folder)])
        assert cli(*command.split(), "--out", out).status == 2, out
        link.unlink()
        assert contents() == before


@pytest.mark.long_after(3)
@pytest.mark.parametrize(("command", "endings", "inputs"), WRITERS, ids=[w[0] for w in WRITERS])
def test_its_own_file_is_replaced_until_somebody_changes_it(project, cli, command, endings, inputs):
    file = Path("new", "out" + endings[0])
    for _ in range(2):
        finished = cli(*command.split(), file)
        assert finished.status == 0, finished.err
    assert list(file.parent.iterdir()) == [file]
    copy = Path(shutil.copy2(file, file.with_stem("copy")))
    assert cli(*command.split(), copy).status == 2
    times, edited = file.stat(), file.read_bytes()[:-1] + b"?"
    file.write_bytes(edited)
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    refused = cli(*command.split(), file)
    assert refused.status == 2 and "--overwrite" in refused.err and file.read_bytes() == edited


@pytest.mark.parametrize(
    ("to", "name"), [("csv", "players.csv"), ("xlsx", "floor.xlsx"), ("mat", "floor.mat")]
)
def test_an_export_beside_the_scenario(project, cli, write, to, name):
    Path("guests.csv").rename("door.csv")  # a source would be refused even with --overwrite
    cli(*RUN, "--no-report", "--set", "players.guests.arrivals=door.csv")
    write(name, "mine")
    before = contents()
    refused = cli("export", "day", "--to", to, "--out", ".")
    assert refused.status == 2 and name in refused.err and contents() == before
    for folder in ("day/runs", "day/wagers/more", "day/.work"):
        assert cli("export", "day", "--to", to, "--out", folder, "--overwrite").status == 2
    assert contents() == before
    files = casino.export("day", to, ".", overwrite=True)
    assert changed(before) == {Path(name).resolve()}
    assert set(contents()) == {*before, *files}
    assert casino.export("day", to, ".") == files


def test_all_targets_are_checked_before_the_work(project, cli, monkeypatch):
    monkeypatch.setattr(staff, "find_roster", lambda *_: pytest.fail("the search began"))
    Path("folder.csv").mkdir()
    before = contents()
    for out, status in [("reels.csv", 2), ("folder.csv", 2), ("a.doc", 2), ("deal.dl/a.csv", 1)]:
        refused = cli(*STAFF.split(), out)
        assert refused.status == status and str(Path(out)) in refused.err
    odds = ["odds", "machine.yaml", "--simulate", 9, "--par", "par.csv", "--plot"]
    assert "a figure as 'a.doc'" in cli(*odds, "a.doc").err
    assert "two outputs" in cli(*odds, "a.png", "--plot-average", "A.png").err
    assert contents() == before


def test_the_python_functions_take_overwrite(project, write):
    for name, call in {
        "a.csv": lambda **more: casino.odds("machine.yaml", par="a.csv", **more),
        "a.yaml": lambda **more: casino.tune("machine.yaml", "87.5%", out="a.yaml", **more),
        "a.pbn": lambda **more: casino.bridge_deal(pbn="a.pbn", **more),
        "a.svg": lambda **more: casino.bridge_odds("deal.dl", simulate=9, plot="a.svg", **more),
        "a.json": lambda **more: casino.staff("floor.yaml", out="a.json", replications=2, **more),
    }.items():
        file = write(name, "mine")
        with pytest.raises(casino.ScenarioError, match="left alone"):
            call()
        assert file.read_text() == "mine"
        call(overwrite=True)
        assert file.read_text("utf-8") != "mine"


def test_without_a_cache_a_file_is_written_and_then_counts_as_the_users(project, cli, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "deal.dl"))
    assert [cli("odds", "machine.yaml", "--par", "par.csv").status for _ in range(2)] == [0, 2]


def test_a_file_that_appears_during_the_work_is_left_alone(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    writing = writing_outputs([first, second], False)
    with pytest.raises(casino.ScenarioError, match=r"b\.csv exists"), writing as outputs:
        outputs.write(first, b"ours")
        outputs.write(second, b"ours")
        second.write_text("mine")
    assert contents(tmp_path) == {second: b"mine"}


@posix
def test_a_replaced_file_keeps_its_link_and_its_permissions(project, cli, write):
    file = write("private/par.csv", "mine")
    file.chmod(0o600)
    Path("par.csv").symlink_to(file)
    assert cli("odds", "machine.yaml", "--par", "par.csv", "--overwrite").status == 0
    assert Path("par.csv").is_symlink() and b"Summary" in file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

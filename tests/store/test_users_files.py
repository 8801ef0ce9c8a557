"""No command changes a file that it did not write, unless it is told to, and never an input."""

import errno
import json
import os
import random
import re
import shutil
import stat
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from helpers import DATA, ROOT, same_rows

import casino
from casino.answers import export, staff
from casino.report.page import FIGURE_NAMES
from casino.store.outputs import Outputs, writing_outputs

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and permissions")

INPUTS = {
    "floor.yaml": """
duration: 2h
tables: {t: {game: prime, count: 2}}
players: {guests: {arrivals: guests.csv, bankroll: 100, stake: 5, rounds: 3}}
""",
    "guests.csv": "time,arrivals per hour\n00:00,6\n12:00,6\n",
    "machine.yaml": "kind: reels\nstrips: reels.csv\npatterns: [{match: [a, a, a], pays: [7]}]\n",
    "reels.csv": "Reel 1,Reel 2,Reel 3\n" + "a,a,a\nb,b,b\n" * 2,
    "deal.dl": "hcp(north) >= 15\n",
}
RUN = ["run", "floor.yaml", "--seed", 1, "--workers", 1, "--out", "day"]
STAFF = "staff floor.yaml --seed 1 --replications 2 --workers 1 --max-turnaway 50% --out"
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


@pytest.fixture
def project(cli, write, tmp_path):
    for name, text in INPUTS.items():
        write(name, text)
    return tmp_path


def contents(folder="."):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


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


@pytest.mark.parametrize("since", ["nothing", "edited", "run moved", "all moved", "replayed"])
def test_an_export_never_replaces_what_its_run_was_made_from(cli, write, tmp_path, since):
    for name in ("floor.yaml", "guests.csv"):
        write(f"study/{name}", INPUTS[name])
    folder, run = Path("study"), Path("study/day")
    assert cli("run", tmp_path / "study/floor.yaml", "--out", run, "--no-report").status == 0
    assert tmp_path.name not in str(json.loads((run / "manifest.json").read_text())["sources"])
    if since == "run moved":
        run = run.rename("day")
    elif since == "all moved":
        folder, run = folder.rename("moved"), Path("moved/day")
    elif since == "replayed":
        run = casino.replay(run, 0, out="again").path
    if since != "nothing":
        write(folder / "guests.csv", INPUTS["guests.csv"] + "13:00,9\n")
    before = contents()
    for flags in ([], ["--overwrite"]):
        refused = cli("export", run, "--to", "csv", "--out", folder, *flags)
        assert refused.status == 2 and "guests.csv is one of the files that the run" in refused.err
    assert contents() == before


@pytest.mark.long
@pytest.mark.parametrize(("version", "is_replayed"), [(1, False), (2, False), (1, True)])
def test_an_older_run_does_not_know_its_sheets_so_it_replaces_none(
    cli, write, version, is_replayed
):
    run = shutil.copytree(DATA / f"run_format_{version}", "old")
    if is_replayed:
        run = casino.replay(run, 0, out="again").path
    sheet = write("study/hours.csv", INPUTS["guests.csv"])
    before = contents()
    refused = cli("export", run, "--to", "csv", "--out", "study", "--overwrite")
    assert refused.status == 2 and "hours.csv may be one of the files" in refused.err
    assert contents() == before
    sheet.unlink()
    for _ in range(2):  # the second replaces its own files
        assert cli("export", run, "--to", "csv", "--out", "study").status == 0


def test_a_source_is_known_by_its_content_and_not_by_its_name(project, cli, write):
    cli(*RUN, "--no-report")
    write("copy/guests.csv", INPUTS["guests.csv"])
    write("other/guests.csv", "mine")
    for folder, status in [("copy", 2), ("other", 0)]:
        assert cli("export", "day", "--to", "csv", "--out", folder, "--overwrite").status == status


def test_where_the_sources_lie_is_no_part_of_a_runs_identity(project, cli):
    cli(*RUN, "--no-report")
    Path("guests.csv").rename("door.csv")
    moved = ["--set", "players.guests.arrivals=door.csv"]
    assert cli(*RUN, *moved, "--no-report", "--resume").status == 0


@pytest.mark.long
def test_the_report_of_an_earlier_release_needs_overwrite_once(cli, write):
    shutil.copytree(DATA / "run_format_2", "old")
    write("old/report.html", "as it was written then")
    refused = cli("report", "old")
    assert refused.status == 2 and "made this run, and kept no record" in refused.err
    assert cli("report", "old", "--overwrite").status == cli("report", "old").status == 0


def test_the_roster_that_a_scenario_reads_is_not_replaced_by_the_next(project, cli):
    assert cli(*STAFF.split(), "roster.csv").status == 0
    before = contents()
    refused = cli(*STAFF.split(), "roster.csv", "--set", "tables.t.count=roster.csv", "--overwrite")
    assert refused.status == 2 and "roster.csv is an input" in refused.err
    assert contents() == before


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


def test_run_overwrite_removes_only_what_it_wrote(project, cli, write):
    cli(*RUN)
    casino.export("day", "csv")
    casino.odds("prime", plot="day/figures/odds.svg")
    for name in ("export/notes.txt", "figures/mine.png", "export/summary.csv", "export/a/b.txt"):
        write(f"day/{name}", "mine")
    finished = cli(*RUN, "--overwrite", "--no-report")
    kept = ["export/a/b.txt", "export/notes.txt", "export/summary.csv"]
    kept = [Path("day", name) for name in (*kept, "figures/mine.png", "figures/odds.svg")]
    assert sorted(contents("day/export") | contents("day/figures")) == kept
    assert not Path("day/report.html").exists()
    assert finished.status == 0 and all(str(file) in finished.err for file in kept)


def test_run_overwrite_keeps_an_export_that_the_scenario_reads(project, cli):
    cli(*RUN, "--no-report")
    sheet = Path("day/export/door.csv")
    with writing_outputs([sheet], False, run=Path("day")) as outputs:
        outputs.write(sheet, INPUTS["guests.csv"].encode())
    again = [*RUN, "--overwrite", "--no-report"]
    assert cli(*again, "--set", f"players.guests.arrivals={sheet}").status == 0
    assert sheet.read_text() == INPUTS["guests.csv"]


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
def test_a_users_table_among_the_parts_is_not_removed(project, cli, write, flag):
    cli(*RUN, "--no-report")
    write("day/runs/mine.parquet", "mine")
    before = contents()
    refused = cli(*RUN, flag, "--no-report")
    assert refused.status == 2 and "mine.parquet" in refused.err and contents() == before


@pytest.mark.parametrize("name", [".work/notes.txt", ".workbook", ".lock", ".manifest.json.old"])
def test_a_folder_of_hidden_files_is_not_taken_for_a_run(project, cli, write, name):
    write(f"day/{name}", "mine")
    before = contents()
    assert cli(*RUN, "--overwrite").status == 2 and contents() == before


@pytest.mark.long
def test_a_report_leaves_an_edited_figure_even_after_the_run_has_moved(project, cli, monkeypatch):
    cli(*RUN)
    Path("day").rename("moved")
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "deal.dl"))  # so there is no cache
    assert cli("report", "moved").status == 0
    figure = Path("moved/figures/house_earnings.png")
    drawn = figure.read_bytes()
    figure.write_bytes(drawn + b"edited")
    before = contents()
    for command in (["report", "moved"], [*RUN[:-1], "moved", "--resume"]):
        refused = cli(*command)
        assert refused.status == 2 and str(figure) in refused.err and not refused.out
        assert contents() == before
    casino.load("moved").report(overwrite=True)
    assert figure.read_bytes() == drawn


def test_every_picture_of_the_report_is_a_known_figure():
    source = "".join(file.read_text("utf-8") for file in ROOT.glob("casino/report/**/*.py"))
    assert set(re.findall(r'\bPicture\(\s*"(\w+)"', source)) == set(FIGURE_NAMES)


def test_without_a_cache_a_file_is_written_and_then_counts_as_the_users(project, cli, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "deal.dl"))
    assert [cli("odds", "machine.yaml", "--par", "par.csv").status for _ in range(2)] == [0, 2]


def test_a_failure_halfway_leaves_the_earlier_export_whole(project, cli, monkeypatch):
    cli(*RUN, "--no-report")
    casino.export("day", "csv", "sheets")
    cli(*RUN, "--no-report", "--overwrite", "--seed", 2)
    before, write_csv = contents(), export.write_csv

    def write_until_full(path, rows):
        write_csv(path, rows)
        if path.name == "hours.csv":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(export, "write_csv", write_until_full)
    failed = cli("export", "day", "--to", "csv", "--out", "sheets")
    assert failed.status == 1 and f"{Path('sheets/hours.csv')}: No space" in failed.err
    assert contents() == before and not list(Path("sheets").glob(".*"))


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


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_folder_that_cannot_be_locked(project, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(FileLock, "acquire", failing(errno.ENOLCK))
        failed = cli(*RUN, "--no-report")
    assert failed.status == 1 and "cannot lock day" in failed.err
    assert os.strerror(errno.ENOLCK) in failed.err and "--resume" in failed.err
    assert cli(*RUN, "--no-report").status == 0


@pytest.mark.parametrize("syncs_that_work", [0, 1, 2, 8])
def test_a_folder_that_cannot_be_synced(project, cli, monkeypatch, syncs_that_work):
    syncs = [os.fsync] * syncs_that_work
    with monkeypatch.context() as patch:
        patch.setattr(
            os, "fsync", lambda file: (syncs.pop() if syncs else failing(errno.EIO))(file)
        )
        failed = cli(*RUN, "--no-report")
    assert failed.status == 1 and re.search(r"cannot sync \S*day", failed.err)
    assert os.strerror(errno.EIO) in failed.err
    hint = re.search(r"casino (run .* --resume)", failed.err)[1]
    assert cli(*hint.split(), "--no-report").status == 0
    cli(*RUN[:-1], "whole", "--no-report")
    same_rows("day", "whole")


def test_an_output_that_cannot_be_synced(project, cli, monkeypatch):
    cli(*RUN, "--no-report")
    before = contents()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", failing(errno.EIO))
        failed = cli("export", "day", "--to", "csv", "--out", "sheets")
    assert failed.status == 1 and contents() == before
    assert f"cannot sync sheets to its disk: {os.strerror(errno.EIO)}" in failed.err


def test_a_run_whose_report_fails_says_how_to_write_it(project, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Outputs, "write", failing(errno.ENOSPC))
        failed = cli(*RUN)
    assert failed.status == 1 and "To go on: casino report day" in failed.err
    assert cli("report", "day").status == 0

"""Windows' shell and open files, and what Finder and Explorer leave in folders."""

import errno
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import same_rows
from hypothesis import given
from hypothesis import strategies as st

import casino
from casino.store.folder import RunFolder
from casino.store.manifest import Manifest
from casino.wording import commands
from casino.wording.keywords import naming_flags

SMALL = ["run", "classic", "--set", "players.*.rounds=5", "--no-report"]
WORDS = st.lists(st.text("aé 1\"'\\&|<>^$`!*{},;=(~#"), min_size=1, max_size=4)
CLUTTER = [".DS_Store", "._manifest.json", "._000000-000000.parquet", "Thumbs.db", "desktop.ini"]


@contextmanager
def on_windows():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(commands, "sys", SimpleNamespace(platform="win32"))
        yield


def pasted_into_cmd(line):
    """The arguments, by Microsoft's rules in "Parsing C command-line arguments"."""
    assert not re.search("[&|<>^]", "".join(line.split('"')[::2])), "cmd.exe would act on that"
    words, word, inside = [], None, False
    while line:
        token = re.match(r'\\*"|.', line)[0]
        line = line[len(token) :]
        if token == " " and not inside:
            words, word = words + [word] * (word is not None), None
        elif not token.endswith('"'):
            word = (word or "") + token
        else:
            pairs, is_escaped = divmod(len(token) - 1, 2)
            word = (word or "") + "\\" * pairs
            if is_escaped:
                word += '"'
            elif inside and line.startswith('"'):
                word, line = word + '"', line[1:]
            else:
                inside = not inside
    return [*words, word]


@given(WORDS)
def test_cmd_exe_gets_the_words_back(words):
    assert pasted_into_cmd(r'a\\\"b "c d\\" "e""f"') == ['a\\"b', "c d\\", 'e"f']
    with on_windows():
        assert pasted_into_cmd(commands.command_line(words)) == words


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@given(WORDS)
def test_sh_gets_the_words_back(words):
    line = commands.command_line(words)
    shown = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], capture_output=True).stdout
    assert shown.decode().splitlines() == shlex.split(line) == words


def test_the_hint_resumes_the_same_run_in_cmd_exe(cli, monkeypatch):
    def stop(folder):
        raise KeyboardInterrupt

    job = [*SMALL, "--seed", 1, "--set", "players.*.bankroll={uniform: [$200, 900]}"]
    with on_windows(), monkeypatch.context() as stopping:
        stopping.setattr(RunFolder, "finish", stop)
        hint = re.search("To go on: (.*)", cli(*job, "--out", "Jo's R&D runs").err)[1]
    resumed = cli(*pasted_into_cmd(hint)[1:], "--no-report")
    assert resumed.status == 0 and "1 of 1 replications done" in resumed.err
    assert os.listdir() == ["Jo's R&D runs"]
    cli(*job, "--out", "whole")
    same_rows("Jo's R&D runs", "whole")


def test_a_command_stored_in_single_quotes_resumes_in_cmd_exe():
    manifest = Manifest({}, 1, [], r"casino run 'C:\my floors\a.yaml' --seed 1")
    with on_windows(), naming_flags(True):
        words = pasted_into_cmd(manifest.resume_command(Path("a b")))
    assert words[2:] == [r"C:\my floors\a.yaml", "--seed", "1", "--out", "a b", "--resume"]


@contextmanager
def held_open(file):
    """Windows neither moves, replaces nor deletes a file that is open."""

    def refusing(call):
        def refuse(*paths, **options):
            if file.name in (Path(path).name for path in paths) and Path(paths[-1]).exists():
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]))
            return call(*paths, **options)

        return refuse

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        yield


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "name",
    [
        "manifest.json",
        "report.html",
        "figures/house_earnings.png",
        "export/classic.xlsx",
        "runs/000000-000000.parquet",
    ],
)
def test_overwrite_changes_nothing_while_a_file_is_open(cli, name):
    cli(*SMALL, "--seed", 1, "--out", "run")
    casino.load("run").report()
    casino.export("run", "xlsx")
    before, again = contents("run"), [*SMALL, "--seed", 2, "--out", "run", "--overwrite"]
    with held_open(file := Path("run", name)):
        refused = cli(*again)
    assert refused.status == 1 and f"{file.name}: it is open in another program" in refused.err
    assert contents("run") == before
    assert cli(*again).status == 0 and casino.load("run").seed == 2


def test_export_changes_nothing_while_a_file_is_open(cli):
    for seed in (1, 2):
        cli(*SMALL, "--seed", seed, "--out", seed)
    cli("export", 1, "--to", "csv", "--out", "sheets")
    before = contents("sheets")
    with held_open(file := Path("sheets", "hours.csv")):
        refused = cli("export", 2, "--to", "csv", "--out", "sheets")
    assert refused.status == 1 and f"{file}: it is open in another program" in refused.err
    assert contents("sheets") == before


@pytest.mark.long
def test_a_report_names_the_open_file_and_not_its_draft(cli):
    cli(*SMALL, "--out", "run")
    with held_open(casino.load("run").report()):
        refused = cli("report", "run")
    assert "report.html: it is open" in refused.err and "draft" not in refused.err


@pytest.mark.long
def test_what_finder_and_explorer_leave_is_ignored(cli, write):
    def litter(*folders):
        for folder in folders:
            for name in CLUTTER:
                write(f"{folder}/{name}", b"\0\5\26\7")

    litter("run")
    assert cli(*SMALL, "--out", "run").status == 0
    wagers = casino.load("run").wagers()
    litter("run/wagers", "run/runs")
    assert casino.load("run").wagers().equals(wagers)
    assert cli("audit", "run").status == 0
    for flag in ("--resume", "--overwrite"):
        assert cli(*SMALL, "--out", "run", flag).status == 0
    litter("mine")
    write("mine/.notes", "not clutter")
    assert "is not a run folder" in cli(*SMALL, "--out", "mine").err

"""No fault loses finished work, or leaves a run that passes for complete."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import same_rows

import casino
from casino.batch import shards
from casino.store.parts import PartWriter

# Short shards, so that a run can be stopped between them.
COMMAND = (
    "from casino.batch import shards; shards.SHARD_S = 0.1; from casino.cli.main "
    "import main; main()"
)
JOB = ["run", "classic", "--seed", "1", "--replications", "60", "--log", "all", "--no-report"]
SMALL = [
    "run",
    "classic",
    "--set",
    "players.*.rounds=30",
    "--replications",
    "4",
    "--log",
    "all",
    "--no-report",
]

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


def start(*arguments, **options):
    command = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def finished_parts(folder):
    receipts = (json.loads(file.read_text()) for file in folder.glob(".work/receipts/*.json"))
    return {part[0]: (folder / part[0]).stat().st_ino for parts in receipts for part in parts}


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    return casino.run(
        "classic", tmp_path_factory.mktemp("whole"), seed=1, replications=60, log="all", workers=1
    ).path


@pytest.mark.long_after(1)
@posix
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_a_stopped_run_resumes(cli, tmp_path, uninterrupted, how, workers):
    out = tmp_path / "run"
    process = start(
        *JOB,
        "--out",
        out,
        "--workers",
        workers,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: finished_parts(out))
    children = psutil.Process(process.pid).children()
    os.killpg(process.pid, signal.SIGINT) if how == "Ctrl-C" else process.kill()
    _, errors = process.communicate(timeout=120)
    if how == "Ctrl-C":
        assert process.returncode == 130 and "--resume" in errors and "Traceback" not in errors
    wait_for(
        lambda: not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children)
    )
    kept = finished_parts(out)
    with pytest.raises(casino.ScenarioError, match="incomplete"):
        casino.load(out)
    assert cli("audit", out).status == 1
    assert cli(*JOB, "--out", out, "--resume", "--workers", 1).status == 0
    assert kept == {path: (out / path).stat().st_ino for path in kept}
    same_rows(out, uninterrupted)


@pytest.mark.long
@posix
def test_ctrl_c_as_the_workers_start(tmp_path):
    process = start(
        *JOB, "--out", tmp_path / "run", "--workers", 2,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip

    def is_importing(child):
        return "--process-name" in child.cmdline() and child.cpu_times().user > 0.02

    wait_for(lambda: any(map(is_importing, psutil.Process(process.pid).children())))
    os.killpg(process.pid, signal.SIGINT)
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 130 and "KeyboardInterrupt" not in output + errors


@pytest.mark.long
def test_a_second_writer_is_refused(cli, tmp_path):
    first = start(*JOB, "--replications", 5000, "--out", tmp_path / "run", "--workers", 1)
    try:
        wait_for((tmp_path / "run" / "manifest.json").exists)
        for flag in ("--resume", "--overwrite"):
            second = cli(*JOB, "--out", "run", flag)
            assert second.status == 2 and "another run is writing" in second.err
    finally:
        first.kill()
        first.communicate()


def test_a_full_disk_keeps_what_was_finished(cli, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_S", 1e-9)
    add = PartWriter.add

    def add_until_full(self, table, block):
        if block["replication"][0] == 2 and table == "players":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        add(self, table, block)

    with monkeypatch.context() as full:
        full.setattr(PartWriter, "add", add_until_full)
        failed = cli(*SMALL, "--out", "run")
    assert failed.status == 1 and "No space left" in failed.err and "--resume" in failed.err
    assert len(list(Path("run/wagers").iterdir())) == 2
    for change in (["--seed", 5], ["--set", "tables.slots.pace=7s"], ["--replications", 5]):
        refused = cli(*SMALL, "--out", "run", "--resume", *change)
        assert refused.status == 2 and "cannot resume" in refused.err
    resumed = cli(*SMALL, "--out", "run", "--resume")  # the stored seed holds
    assert resumed.status == 0 and "2 of 4" in resumed.err
    cli(*SMALL, "--out", "whole", "--seed", casino.load("run").seed)
    same_rows("run", "whole")


@pytest.mark.long
@posix
def test_a_write_that_the_system_cuts_short(cli, tmp_path, uninterrupted):
    import resource

    process = start(
        *JOB,
        "--out",
        tmp_path / "run",
        "--workers",
        1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 1 and "too large" in errors and "Traceback" not in errors
    assert cli("report", "run").status == 2
    assert cli(*JOB, "--out", "run", "--resume", "--workers", 1).status == 0
    same_rows("run", uninterrupted)


@pytest.mark.long
@posix
def test_a_read_only_folder(tmp_path):
    # Root ignores permissions, unless it gives up that power.
    drop = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    if drop and not shutil.which("setpriv"):
        pytest.skip("root cannot be held to permissions without setpriv")
    stored = casino.run("classic", tmp_path / "run", seed=1).path
    for folder in (tmp_path, stored):
        folder.chmod(0o555)

    def casino_command(*arguments):
        return subprocess.run(
            [*drop, sys.executable, "-m", "casino", *arguments], capture_output=True, text=True
        )

    for arguments in (["--out", tmp_path / "new"], ["--out", stored, "--overwrite"]):
        refused = casino_command(*SMALL, *arguments)
        assert (
            refused.returncode == 1
            and "Permission denied" in refused.stderr
            and "Traceback" not in refused.stderr
        )
    assert casino_command("audit", stored).returncode == 0


@pytest.mark.long_after(1)
@pytest.mark.parametrize("damage", ["missing", "cut short", "one byte"])
def test_a_damaged_part_is_named_and_can_be_played_again(cli, damage):
    for out in ("run", "whole"):
        cli(*SMALL, "--seed", 1, "--out", out)
    (part,) = Path("run/wagers").iterdir()
    data = bytearray(part.read_bytes())
    data[len(data) // 2] ^= 1
    part.unlink() if damage == "missing" else part.write_bytes(
        data[: -100 if damage == "cut short" else None]
    )
    with pytest.raises(casino.RunError, match=part.name):
        casino.load("run").wagers()
    for command in ("audit", "report"):
        failed = cli(command, "run")
        assert failed.status == 1 and part.name in failed.err
    assert cli(*SMALL, "--out", "run", "--resume").status == 0
    same_rows("run", "whole")


def test_a_stray_part_a_damaged_manifest_and_a_newer_format(cli):
    cli(*SMALL, "--out", "run")
    stray = Path(shutil.copy(next(Path("run/runs").iterdir()), "run/runs/copy.parquet"))
    assert "not a part of this run" in cli("report", "run").err
    stray.unlink()
    manifest = Path("run/manifest.json")
    text = manifest.read_text()
    manifest.write_text(text.replace('"format_version": 3', '"format_version": 4'))
    with pytest.raises(casino.ScenarioError, match="format version 4, which is newer"):
        casino.load("run")
    manifest.write_text(text[:200])
    assert "manifest is damaged" in cli("report", "run").err


def test_nothing_is_overwritten_unasked_and_only_a_run_ever(cli, write):
    assert cli(*SMALL, "--seed", 1, "--out", "run").status == 0
    notes = write("run/notes.txt", "mine")
    refused = cli(*SMALL, "--seed", 2, "--out", "run")
    assert refused.status == 2 and "--overwrite" in refused.err and casino.load("run").seed == 1
    assert (
        cli("run", "no_such", "--out", "run", "--overwrite").status == 2
        and casino.load("run").seed == 1
    )
    assert (
        cli(
            *SMALL, "--seed", 2, "--log", 0, "--engine", "events", "--out", "run", "--overwrite"
        ).status
        == 0
    )
    assert (casino.load("run").seed, len(casino.load("run").wagers()), notes.read_text()) == (
        2,
        0,
        "mine",
    )
    other = write("site/manifest.json", '{"format_version": 1}')
    assert cli(*SMALL, "--out", "site", "--overwrite").status == 2
    assert list(other.parent.iterdir()) == [other]


@pytest.mark.long
def test_a_damaged_or_unusable_compile_cache(tmp_path):
    def deals(cache):
        command = [
            sys.executable,
            "-m",
            "casino",
            "odds",
            "bridge",
            "--simulate",
            "50000",
            "--seed",
            "1",
            "--json",
        ]
        return subprocess.run(
            command,
            env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
            capture_output=True,
            check=True,
        ).stdout

    expected = deals(tmp_path)
    (code,) = tmp_path.rglob("*.nbc")
    compiled_at = code.stat().st_mtime_ns
    assert deals(tmp_path) == expected and code.stat().st_mtime_ns == compiled_at
    data = code.read_bytes()
    code.write_bytes(data[:500] + bytes(3000) + data[3500:])
    assert deals(tmp_path) == expected and code.read_bytes()[500:3500] != bytes(3000)
    assert deals(code / "under a file") == expected

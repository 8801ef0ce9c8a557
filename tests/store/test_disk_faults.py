"""A disk that is full, or cannot lock or sync, costs no file, and the error says how to go on."""

import errno
import os
import re
from pathlib import Path

import pytest
from filelock import FileLock
from helpers import same_rows
from projects import RUN, contents

import casino
from casino.answers import export
from casino.store.outputs import Outputs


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

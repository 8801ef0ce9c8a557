"""The audit and the exports say how far they have got, and the audit's memory stays flat."""

import gc
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager

import pytest
from helpers import layout_table, one_table

import casino
from casino.auditing.layouts import LayoutsAudit, Seat
from casino.auditing.run import audit
from casino.cli import progress
from casino.core.long_work import showing_long_work
from casino.store.reading import open_run


@pytest.fixture
def folder(tmp_path):
    floor = one_table("prime", count=3, rounds=25)
    casino.run(floor, seed=1, replications=4, out=tmp_path / "run", workers=1, engine="events")
    return tmp_path / "run"


def progress_of(work):
    """By noun: what was done, and the total."""
    done, totals = Counter(), {}

    @contextmanager
    def display(noun, total, at_once):
        totals[noun] = total
        yield lambda amount: done.update({noun: amount})

    with showing_long_work(display):
        work()
    return {noun: (done[noun], total) for noun, total in totals.items()}


def test_the_audit_counts_each_row_once(folder):
    rows = sum(part.rows for part in open_run(folder).manifest.parts)
    assert progress_of(lambda: audit(folder))["rows audited"] == (rows, rows)


@pytest.mark.parametrize(
    ("to", "noun", "total"),
    [
        ("csv", "rows of players exported", 12),
        ("xlsx", "rows of p exported", 26),
        ("mat", "variables written", 5),
    ],
)
def test_an_export_counts_to_its_end(folder, tmp_path, to, noun, total):
    shown = progress_of(lambda: casino.export(folder, to, tmp_path / "out"))
    assert shown[noun] == (total, total)


def test_work_is_shown_within_one_slow_step(monkeypatch):
    has_spoken = threading.Event()
    monkeypatch.setattr(progress, "FIRST_LINE_S", 0.01)
    monkeypatch.setattr(progress, "LONG_S", 0.005)
    monkeypatch.setattr(progress.Progress, "write_line", lambda self: has_spoken.set())
    with progress.when_long("steps", 1, at_once=False):
        assert has_spoken.wait(60)


def test_piped_progress_never_repeats_a_line(capsys):
    shown = progress.Progress("stages", 1, 2, is_brisk=True)
    shown.write_line()
    shown.write_line()
    assert capsys.readouterr().err == "1 of 2 stages (50%)\n"


def test_the_audit_lets_go_of_sittings_that_have_ended(tmp_path, monkeypatch):
    floor = layout_table("european_roulette", {"red": 5}, arrivals="30/h", rounds=2)
    results = casino.run(
        floor | {"duration": "5h"}, seed=1, out=tmp_path / "run", workers=1, engine="events"
    )
    held, finish = [], LayoutsAudit.finish

    def counting(self):
        held.append(sum(type(each) is Seat for each in gc.get_objects()))
        finish(self)

    monkeypatch.setattr(LayoutsAudit, "finish", counting)
    gc.collect()
    assert audit(tmp_path / "run").fault is None
    assert len(results.players()) > 100 and 0 < held[0] < 20


def test_a_python_game_that_shows_progress_is_not_blamed_for_it_and_loads_no_other_family(write):
    """It needs a process of its own, since Rich draws from `random` only as it first loads."""
    game = write(
        "die.py",
        "import casino\n"
        "game = casino.Game('die', lambda chance: chance.roll(), {'six': {6: '4 to 1'}})\n",
    )
    program = (
        "import sys; from casino.cli import main, progress; progress.LONG_S = 0\n"
        "try: main.main()\n"
        "finally: print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, "odds", str(game), "--allow-python"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "branches followed" in done.stderr
    unused = {"chardet", "casino.games.blackjack.game", "casino.games.reels.definition"}
    assert not unused & set(done.stdout.split())

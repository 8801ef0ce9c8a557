"""A user's own files in a run folder outlast a new run there, and a new report."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import DATA, ROOT
from projects import INPUTS, RUN, contents

import casino
from casino.report.page import FIGURE_NAMES
from casino.store.outputs import writing_outputs


@pytest.mark.long
def test_the_report_of_an_earlier_release_needs_overwrite_once(cli, write):
    shutil.copytree(DATA / "run_format_2", "old")
    write("old/report.html", "as it was written then")
    refused = cli("report", "old")
    assert refused.status == 2 and "made this run, and kept no record" in refused.err
    assert cli("report", "old", "--overwrite").status == cli("report", "old").status == 0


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

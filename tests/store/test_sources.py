"""No command replaces its own input, or a file that its run was made from."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import DATA
from projects import INPUTS, RUN, STAFF, contents

import casino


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


def test_the_roster_that_a_scenario_reads_is_not_replaced_by_the_next(project, cli):
    assert cli(*STAFF.split(), "roster.csv").status == 0
    before = contents()
    refused = cli(*STAFF.split(), "roster.csv", "--set", "tables.t.count=roster.csv", "--overwrite")
    assert refused.status == 2 and "roster.csv is an input" in refused.err
    assert contents() == before

"""`casino staff`."""

from __future__ import annotations

from pathlib import Path

from casino.cli import output
from casino.cli.progress import Progress
from casino.cli.running import ShownWatcher
from casino.scenario.loading import typed_settings as typed_settings
from casino.staffing import files, showing
from casino.staffing.roster import Question as Question
from casino.staffing.roster import find_roster


def answer(question: Question, out: Path | None, as_json: bool) -> None:
    if out:
        files.check_target(out, str(question.source))
    with Progress("replications") as progress:
        staffing = find_roster(question, ShownWatcher(progress))
    json_text = output.json_text(showing.as_json(staffing))
    if as_json:
        print(json_text)
    else:
        output.show(*showing.parts(staffing))
    if out:
        files.write_roster(staffing, out, json_text)
        output.note(f"wrote the roster to {out}")

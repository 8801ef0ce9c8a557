"""`casino staff`."""

from __future__ import annotations

import json
from pathlib import Path

from casino.batch.watcher import Watcher
from casino.questions.answer import Answer
from casino.staffing import files, showing
from casino.staffing.roster import Question as Question
from casino.staffing.roster import find_roster


def answer(question: Question, out: Path | None, watcher: Watcher) -> Answer:
    if out:
        files.check_target(out, str(question.source))
    staffing = find_roster(question, watcher)
    found = Answer(showing.as_json(staffing), showing.parts(staffing))
    if out:
        files.write_roster(staffing, out, json.dumps(found, indent=1))
        watcher.note(f"wrote the roster to {out}")
    return found

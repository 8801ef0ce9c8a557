"""`casino staff`."""

from __future__ import annotations

import json
from pathlib import Path

from casino.answers import roster_files, staff_words
from casino.answers.answer import Answer
from casino.batch.watcher import Watcher
from casino.staffing.roster import Question as Question
from casino.staffing.roster import find_roster
from casino.store.outputs import require_ending, writing_outputs


def answer(question: Question, out: Path | None, overwrite: bool, watcher: Watcher) -> Answer:
    require_ending(out, "a roster", roster_files.ENDINGS)
    with writing_outputs([out], overwrite, [question.source]) as outputs:
        staffing = find_roster(question, watcher)
        found = Answer(staff_words.as_json(staffing), staff_words.parts(staffing))
        if out:
            with outputs.draft(out) as draft:
                roster_files.write_roster(staffing, draft, json.dumps(found, indent=1))
    if out:
        watcher.note(f"wrote the roster to {out}")
    return found

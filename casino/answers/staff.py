"""`casino staff`."""

from __future__ import annotations

import json

from casino.answers import roster_files, staff_words
from casino.answers.answer import Answer
from casino.batch.watcher import Watcher
from casino.options import StaffOptions
from casino.staffing.roster import find_roster
from casino.store.outputs import require_ending, writing_outputs


def answer(question: StaffOptions, watcher: Watcher) -> Answer:
    out = question.out
    require_ending(out, "a roster", roster_files.ENDINGS)
    with writing_outputs([out], question.overwrite, [question.scenario]) as outputs:
        staffing = find_roster(question, watcher)
        found = Answer(staff_words.as_json(staffing), staff_words.parts(staffing))
        if out:
            with outputs.draft(out) as draft:
                roster_files.write_roster(staffing, draft, json.dumps(found, indent=1))
    if out:
        watcher.note(f"wrote the roster to {out}")
    return found

"""`casino export --to records`, which plays a stored run again, since no run stores sittings."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from casino.batch.in_memory import Trials
from casino.batch.second_play import check_late_insurance
from casino.batch.stored_code import with_code
from casino.batch.watcher import Watcher
from casino.core.errors import RunError
from casino.fitting.generating import FIRST_MONDAY, TOTALS, record_files, write_records
from casino.fitting.timeline import Timeline
from casino.options import ExportOptions, as_list
from casino.reading.values import WEEK_MS
from casino.scenario.model import Case
from casino.store.migrations.manifest import INSURANCE_WAS_LATE, refuse_old_rules
from casino.store.outputs import writing_outputs
from casino.store.reading import StoredRun


def export_records(
    run: StoredRun, request: ExportOptions, folder: Path, advice: str, watcher: Watcher
) -> tuple[list[Path], list[str]]:
    """Write the records of each case that the run holds, and return the files and any notes."""
    verb = "make records from"
    refuse_old_rules(run.manifest, run.path, verb, but=INSURANCE_WAS_LATE)
    cases, files, notes = [], [], list[str]()
    for at, number in enumerate(run.replications):
        notes += _notes(run.scenario.cases[number], run.replications[number])
        case = with_code(run, number, as_list(request.code), request.allow_python).cases[number]
        shards = [shard._replace(logged=False) for shard in run.shards if shard.case == number]
        check_late_insurance(run, case, shards, verb)
        cases.append(case)
        files.append(record_files(case, folder, f"_case{number}" if at else ""))
        if case.label:
            notes.append(f"{files[-1]['records'].name} is of case {number}: {case.label}")
    targets, total = (
        [file for own in files for file in own.values()],
        sum(run.replications.values()),
    )
    with (
        writing_outputs(targets, request.overwrite, run=run.path, advice=advice) as outputs,
        Trials("the export", watcher, total, request.workers) as trials,
    ):
        watcher.begin(0, total)
        for case, own in zip(cases, files, strict=True):
            with ExitStack() as stack:
                drafts = {kind: stack.enter_context(outputs.draft(own[kind])) for kind in own}
                check = partial(_check_against_stored, run, case.number)
                write_records(case, run.held(case.number), trials, drafts, check)
    return targets, list(dict.fromkeys(notes))


def _notes(case: Case, replications: int) -> Iterator[str]:
    weeks = Timeline(case).weeks  # which refuses a case that has no duration
    if replications > 1 and case.duration_ms < weeks * WEEK_MS:
        yield (
            f"the records begin in the week of {FIRST_MONDAY.astype('datetime64[D]')}. Each "
            "replication begins in a week of its own, so the floor is closed between them"
        )
    if case.warm_up_ms and not all(pit.game.style.machine for pit in case.pits):
        yield "the ratings of guests who are already playing start as their replication does"


def _check_against_stored(run: StoredRun, case: int, totals: pd.DataFrame) -> None:
    played = range(totals.index[0], totals.index[-1] + 1)
    blocks = list(run.scan("runs", " ".join(TOTALS), case, replication=played))
    for column in TOTALS:
        stored = np.concatenate([block[column] for block in blocks])
        for replication, then, now in zip(played, stored, totals[column], strict=True):
            if then != now:
                raise RunError(
                    f"no records were written: played again, replication {replication} of case "
                    f"{case} has {now} for {column}, not {then}. The run in {run.path} was made by "
                    f"casino-sim {run.manifest.version}. If it has code of your own, put that "
                    "back as it was; otherwise run it afresh"
                )

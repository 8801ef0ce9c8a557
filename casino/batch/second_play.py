"""Plays finished replications again, to show whether a user's code still gives the same rows."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from casino.batch.shards import Tick, play_shard
from casino.core.errors import RunError, ScenarioError
from casino.scenario.code import USE_OUR_RANDOM
from casino.scenario.code_copies import copy_of, names_of, parcel_of
from casino.scenario.model import Case, Scenario
from casino.store.manifest import Manifest, Part, Shard

COMPARED = {
    "runs": ("handle_cents", "wagers", "win_cents", "lowest_cents"),
    "players": ("player", "table", "left_ms", "end_cents", "rounds", "handle_cents"),
    "hours": ("hour", "table", "open_ms", "handle_cents"),
    "records": ("time_ms", "name", "value"),
}
MOST_BEFORE_RESUMING = 20  # replications of each case
Finished = Mapping[int, list[Part]]  # by shard


def refuse_changed_play(
    verb: str, case: Case, replications: range, folder: Path, parts: Iterable[Part]
) -> None:
    """Refuse unless the replications still give the rows that these parts hold."""
    if difference := _difference(case, replications, folder, parts):
        raise ScenarioError(
            f"cannot {verb} {folder}: {_names(case)} no longer plays as it did. {difference}. "
            "The code or something that it reads has changed, such as a global variable, a data "
            "file or a library, or it has randomness of its own. Put that back as it was, or run "
            "afresh"
        )


def check_before_resuming(
    scenario: Scenario, folder: Path, manifest: Manifest, finished: Finished
) -> None:
    """Play the start of the largest finished shard of each case."""
    by_size = sorted(finished, key=lambda number: (manifest.shards[number].size, number))
    for case, number in {manifest.shards[number].case: number for number in by_size}.items():
        if scenario.cases[case].codes:
            replications = manifest.shards[number].replications[:MOST_BEFORE_RESUMING]
            refuse_changed_play(
                "resume", scenario.cases[case], replications, folder, finished[number]
            )


def check_before_finishing(
    scenario: Scenario, folder: Path, manifest: Manifest, finished: Finished
) -> None:
    """Play the last replication of each set of functions, alone and in this process.

    That shows what no copy can prevent, such as a file that the code writes and reads back.
    """
    last_shards = {
        tuple((code.sha256, code.name) for code in scenario.cases[shard.case].codes): number
        for number, shard in enumerate(manifest.shards)
        if scenario.cases[shard.case].codes
    }
    for number in last_shards.values():
        shard = manifest.shards[number]
        case = scenario.cases[shard.case]
        if difference := _difference(case, shard.replications[-1:], folder, finished[number]):
            raise ScenarioError(
                f"{_names(case)} does not play the same way twice, so the run in {folder} is left "
                f"incomplete. {difference}. {USE_OUR_RANDOM} for chance, keep what must be "
                "remembered in floor.shared, and sort a set before going through it",
                case.codes[0].where,
            )


def play_keeping_notes(
    case: Case, number: int, shard: Shard, staging: Path, tick: Tick
) -> list[Part]:
    """Play a lone replication, and let a program keep what its functions collect, as in a list.

    A copy plays first. The program's own functions follow only if the copy has changed, and has
    shown by playing again that the change does no harm.
    """
    own = [replace(code, is_in_place=True) for code in case.codes]
    copy = case.with_codes(copy_of(parcel_of(own), own))
    before = parcel_of(copy.codes)
    parts = play_shard(copy, number, shard, staging, tick)
    with suppress(RunError, ScenarioError):  # code that fails a second time has been harmed
        has_changed = not parcel_of(copy.codes).is_like(before)
        if has_changed and not _difference(copy, shard.replications, staging, parts):
            _difference(case.with_codes(own), shard.replications, staging, parts)
    return parts


def _names(case: Case) -> str:
    return f"your code ({names_of(case.codes)})"


def _difference(case: Case, replications: range, folder: Path, parts: Iterable[Part]) -> str:
    """Play the replications again, and describe the first difference, if there is any."""
    shard = Shard(case.number, replications.start, len(replications), "events", False)
    stored = list(parts)
    with tempfile.TemporaryDirectory() as staging:
        played = play_shard(case, 0, shard, Path(staging))
        for table in COMPARED:
            then = _rows(folder, stored, table, replications)
            now = _rows(Path(staging), played, table, replications)
            for old, new in zip_longest(then, now):
                if old != new:
                    return _in_words(case, table, old, new)
    return ""


def _in_words(
    case: Case, table: str, old: tuple[Any, ...] | None, new: tuple[Any, ...] | None
) -> str:
    which = f"replication {min(row[0] for row in (old, new) if row)}"
    if case.settings:
        which += f" of case {case.number}"
    if not old or not new or old[0] != new[0]:
        return f"Played again, {which} has another number of rows in `{table}`"
    cells = zip(COMPARED[table], old[1:], new[1:], strict=True)
    column, was, is_now = next(cell for cell in cells if cell[1] != cell[2])
    return f"Played again, {which} has {is_now} for {column} in `{table}`, not {was}"


def _rows(folder: Path, parts: list[Part], table: str, replications: range) -> list[Any]:
    """Return the compared rows, in an order that does not depend on the shards."""
    rows: list[tuple[Any, ...]] = []
    for path in [folder / part.path for part in parts if part.table == table]:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(columns=["replication", *COMPARED[table]]):
                numbers = np.from_dlpack(batch["replication"])
                (wanted,) = np.nonzero(
                    (numbers >= replications.start) & (numbers < replications.stop)
                )
                if not len(wanted):
                    continue
                columns = batch[wanted[0] : wanted[-1] + 1].to_pydict()
                named = (columns[name] for name in ("replication", *COMPARED[table]))
                rows += (row for row in zip(*named, strict=True) if row[0] in replications)
    if table == "records":  # already in order. NaN would not equal itself
        return [(*row[:-1], _or_none(row[-1])) for row in rows]
    return sorted(rows)


def _or_none(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else value

"""Plays finished replications again, to show whether they still give the same rows."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from casino.batch.shards import play_shard
from casino.core.errors import RunError, ScenarioError, UnexpectedMove
from casino.core.long_work import long_work
from casino.engines.rows import Tick, no_tick
from casino.scenario.code import USE_OUR_RANDOM
from casino.scenario.code_copies import copy_of, names_of, parcel_of
from casino.scenario.model import Case, Scenario
from casino.store.filters import Allowed, passing
from casino.store.folder import RunFolder
from casino.store.manifest import Manifest, Part, Shard
from casino.store.migrations.manifest import (
    INSURANCE_WAS_LATE,
    refuse_old_rules,
    shared_by_counters,
)
from casino.store.reading import StoredRun, file_blocks
from casino.store.tables import row_tuples

COMPARED = {
    "runs": ("handle_cents", "wagers", "win_cents", "lowest_cents"),
    "players": ("player", "table", "left_ms", "end_cents", "rounds", "handle_cents"),
    "hours": ("hour", "table", "open_ms", "handle_cents"),
    "records": ("time_ms", "name", "value"),
}
# Insurance that is taken in one round and not in another can leave every total as it was.
MOVED_BY_INSURANCE = {
    "runs": COMPARED["runs"],
    "players": ("player", "left_ms", "end_cents", "handle_cents"),
    "hours": ("hour", "table", "handle_cents", "win_cents"),
    "wagers": ("time_ms", "table", "player", "stake_cents", "payout_cents"),
}
Compared = Mapping[str, tuple[str, ...]]  # the columns of each table
Row = tuple[Any, ...]
MOST_BEFORE_RESUMING = 20  # replications of each case


def check_before_replaying(run: StoredRun, case: Case, replication: int) -> None:
    """Raise ScenarioError unless the replication still gives its stored rows."""
    one = range(replication, replication + 1)
    files = _stored_files(run, case.number, one, COMPARED)
    _refuse_changed_play(f"replay {run.path}", case, one, files)


def check_late_insurance(run: StoredRun, case: Case, shards: Sequence[Shard], verb: str) -> None:
    """Raise ScenarioError if an older run's rule of insurance made a difference to these shards.

    It seldom does in a short replication. The wagers are compared only for a shard that is logged.
    """
    if INSURANCE_WAS_LATE not in run.old_rules or not (tables := shared_by_counters(case)):
        return
    with long_work("replications checked", sum(shard.size for shard in shards)) as tick:
        for shard in shards:
            compared = {
                t: own for t, own in MOVED_BY_INSURANCE.items() if shard.logged or t != "wagers"
            }
            files = _stored_files(run, shard.case, shard.replications, compared)
            if _shard_difference(case, shard, files, compared, tables, tick):
                refuse_old_rules(run.manifest, run.path, verb)


def _stored_files(run: StoredRun, case: int, replications: range, compared: Compared) -> list[Path]:
    filters = {"case": range(case, case + 1), "replication": replications}
    return [run.verified(part) for table in compared for part in run.parts(table, filters)]


def check_before_resuming(
    scenario: Scenario, folder: Path, manifest: Manifest, finished: Mapping[int, list[Part]]
) -> None:
    """Raise ScenarioError unless each case's largest finished shard still begins as it did."""
    by_size = sorted(finished, key=lambda number: (manifest.shards[number].size, number))
    for case, number in {manifest.shards[number].case: number for number in by_size}.items():
        if scenario.cases[case].codes:
            replications = manifest.shards[number].replications[:MOST_BEFORE_RESUMING]
            files = _files(folder, finished[number])
            _refuse_changed_play(f"resume {folder}", scenario.cases[case], replications, files)


def _refuse_changed_play(aim: str, case: Case, replications: range, files: list[Path]) -> None:
    if difference := _difference(case, replications, files):
        raise ScenarioError(
            f"cannot {aim}: your code ({names_of(case.codes)}) no longer plays as it did. "
            f"{difference}. The code or something that it reads has changed, such as a global "
            "variable, a data file, a library or the release of casino-sim, or it has randomness "
            "of its own. Put that back as it was, or run afresh"
        )


def check_before_finishing(scenario: Scenario, folder: RunFolder) -> None:
    """Play the last replication of each set of functions, alone and in this process.

    That shows what no copy can prevent, such as a file that the code writes and reads back.
    """
    last_shards = {
        tuple((code.sha256, code.name) for code in scenario.cases[shard.case].codes): number
        for number, shard in enumerate(folder.manifest.shards)
        if scenario.cases[shard.case].codes
    }
    for number in last_shards.values():
        shard, files = folder.manifest.shards[number], _files(folder.path, folder.finished[number])
        case = scenario.cases[shard.case]
        if difference := _difference(case, shard.replications[-1:], files):
            raise ScenarioError(
                f"your code ({names_of(case.codes)}) does not play the same way twice, so the run "
                f"in {folder.path} is left incomplete. {difference}. {USE_OUR_RANDOM} for chance, "
                "keep what must be remembered in floor.shared, and sort a set before going "
                "through it",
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
        if has_changed and not _difference(copy, shard.replications, _files(staging, parts)):
            _difference(case.with_codes(own), shard.replications, _files(staging, parts))
    return parts


def _files(folder: Path, parts: list[Part]) -> list[Path]:
    return [folder / part.path for part in parts]


def _difference(case: Case, replications: range, stored: list[Path]) -> str:
    """Play the replications again, and describe their first difference from the files, if any."""
    shard = Shard(case.number, replications.start, len(replications), "events", logged=False)
    return _shard_difference(case, shard, stored, COMPARED, frozenset(), no_tick)


def _shard_difference(
    case: Case,
    shard: Shard,
    stored: list[Path],
    compared: Compared,
    tables: frozenset[str],
    tick: Tick,
) -> str:
    """Do so for a shard. If any `tables` are named, rows that name another are passed over."""
    with tempfile.TemporaryDirectory() as staging:
        try:
            played = _files(Path(staging), play_shard(case, 0, shard, Path(staging), tick))
        except UnexpectedMove as move:
            return f"Played again, a guest of {move.group} moves, as none did before"
        for table, columns in compared.items():
            then, now = (_rows(files, table, columns, shard, tables) for files in (stored, played))
            for old, new in zip_longest(then, now):
                if old != new:
                    return _in_words(case, table, columns, old, new)
    return ""


def _in_words(
    case: Case, table: str, columns: Sequence[str], old: Row | None, new: Row | None
) -> str:
    which = f"replication {min(row[0] for row in (old, new) if row)}"
    if case.label:
        which += f" of case {case.number}"
    if not old or not new or old[0] != new[0]:
        return f"Played again, {which} has another number of rows in `{table}`"
    cells = zip(columns, old[1:], new[1:], strict=True)
    column, was, is_now = next(cell for cell in cells if cell[1] != cell[2])
    return f"Played again, {which} has {is_now} for {column} in `{table}`, not {was}"


def _rows(
    files: list[Path], table: str, compared: Sequence[str], shard: Shard, tables: frozenset[str]
) -> list[Row]:
    """Return the compared rows, in an order that does not depend on the shards."""
    columns, spans = ["replication", *compared], {"replication": shard.replications}
    filters = dict[str, Allowed](spans)
    if tables and "table" in columns:
        filters["table"] = tables
    own = (file for file in files if file.parent.name == table)
    blocks = (block for file in own for block in file_blocks(file, columns, spans))
    rows = row_tuples((passing(block, filters) for block in blocks), " ".join(columns))
    if table == "records":  # already in order. NaN would not equal itself
        return [(*row, None if math.isnan(value) else value) for *row, value in rows]
    return sorted(rows)

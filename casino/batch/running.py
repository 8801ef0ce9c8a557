"""Runs a scenario into a folder, and replays one replication of a stored run."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from casino.batch import cluster, second_play
from casino.batch.dispatch import WorkLost
from casino.batch.forecast import forecast, size_warnings
from casino.batch.request import logged_replications, repeating_command, requested_scenario
from casino.batch.shards import cut_shards, note_compiling, plan_job, why_not_compiled
from casino.batch.stored_code import note_code, refuse_changed_files, with_code
from casino.batch.watcher import Watcher
from casino.batch.workers import play_here, play_on_workers
from casino.core.errors import RunError, ScenarioError, UnexpectedMove
from casino.core.names import file_name
from casino.options import ReplayOptions, RunOptions, as_list
from casino.reading.notes import hearing_inputs
from casino.scenario.loading import stored_form
from casino.scenario.model import Scenario
from casino.store.files import is_same_file
from casino.store.folder import RunFolder, writing
from casino.store.manifest import Manifest, Shard, is_run, read_manifest
from casino.store.migrations.manifest import refuse_old_rules
from casino.store.reading import StoredRun
from casino.store.sources import marks_of
from casino.wording.commands import quoted
from casino.wording.keywords import mention

if TYPE_CHECKING:  # Dask is optional
    from distributed import Client


def new_folder(name: str) -> Path:
    stem = f"{file_name(name)}-{time.strftime('%Y%m%d-%H%M%S')}"
    Path("outputs").mkdir(exist_ok=True)
    for attempt in count(1):
        path = Path("outputs", stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path


def run_scenario(request: RunOptions, watcher: Watcher, movers: Sequence[str] = ()) -> StoredRun:
    """Play the scenario into its folder, or finish the run that stopped there.

    If a behaviour moves where no table waits for it, the run starts again with tables that do.
    """
    inputs: list[Path] = []
    with hearing_inputs(inputs.append):
        scenario = requested_scenario(request, movers)
    log = logged_replications(request, scenario)
    for warning in scenario.warnings:
        watcher.warn(warning)
    with cluster.connected(request.scheduler) if request.scheduler else nullcontext() as client:
        workers = cluster.thread_count(client) if client else request.workers
        shards, workers = _plan(request, scenario, log, workers, watcher)
        command = repeating_command(request, scenario)
        manifest = Manifest(stored_form(scenario), log, shards, command)
        out = new_folder(scenario.name) if request.out is None else Path(request.out)
        note_code(scenario, manifest, out)
        manifest.sources = marks_of(inputs, out)
        if request.resume and is_run(out):
            refuse_changed_files(scenario, read_manifest(out), out)
        check = partial(second_play.check_before_resuming, scenario, out)
        try:
            with (
                writing(out, manifest, request.resume, request.overwrite, inputs, check) as folder,
                _saying_how_to_go_on(manifest, out, watcher),
            ):
                _play_pending(scenario, folder, workers, client, watcher)
        except UnexpectedMove as move:
            if move.group in movers:  # a sweep overrules the setting
                raise
            again = replace(request, out=out, seed=scenario.seed, resume=False, overwrite=True)
            return run_scenario(again, watcher, [*movers, move.group])
    return StoredRun(out, scenario, spare_cores=workers > 1)


def _plan(
    request: RunOptions, scenario: Scenario, log: int, workers: int | None, watcher: Watcher
) -> tuple[list[Shard], int]:
    """Return the job's shards and how many workers play them, and warn of a slow or large job."""
    portions, workers = plan_job(scenario, log, request.engine, workers)
    if request.engine == "auto" and (reason := why_not_compiled(scenario)):
        watcher.note(reason)
    if not request.resume:
        job = forecast(scenario, portions, workers)
        for warning in size_warnings(scenario, job, request.engine):
            watcher.warn(warning)
    return cut_shards(portions, workers), workers


def _play_pending(
    scenario: Scenario, folder: RunFolder, workers: int, client: "Client | None", watcher: Watcher
) -> None:
    """Play the shards that the folder lacks, and mark it complete."""
    shards = folder.manifest.shards
    if not client:
        note_compiling(scenario, [shards[n] for n in folder.pending], watcher)
    watcher.begin(sum(shards[n].size for n in folder.finished), sum(each.size for each in shards))
    if client:
        cluster.play_on_cluster(scenario, folder, watcher.tick, client)
    elif (workers := min(workers, len(folder.pending))) > 1:
        play_on_workers(scenario, folder, watcher.tick, workers)
    else:
        play_here(scenario, folder, watcher.tick)
    if not folder.manifest.is_lone:
        second_play.check_before_finishing(scenario, folder)
    folder.finish()


@contextmanager
def _saying_how_to_go_on(manifest: Manifest, out: Path, watcher: Watcher) -> Iterator[None]:
    try:
        yield
    except WorkLost as error:
        raise RunError(
            f"the run in {out} stopped because {error}. Finished shards are kept. "
            f"To go on: {manifest.resume_command(out)}"
        ) from None
    except (KeyboardInterrupt, OSError):
        watcher.note(f"finished shards are kept. To go on: {manifest.resume_command(out)}")
        raise


def replay(run: StoredRun, request: ReplayOptions, watcher: Watcher) -> StoredRun:
    """Play one replication again, with its full log, and check that it is the same."""
    case, replication = request.case, request.replication
    out = None if request.out is None else Path(request.out)
    run.require(case, replication)
    refuse_old_rules(run.manifest, run.path, "replay")
    if out and is_same_file(out, run.path):
        raise ScenarioError(f"a replay needs a folder of its own; choose another {mention('out')}")
    scenario = with_code(run, case, as_list(request.code), request.allow_python)
    if scenario.cases[case].codes:
        second_play.check_before_replaying(run, scenario.cases[case], replication)
    out = out or new_folder(f"{scenario.name}-replay")
    alone = replace(scenario, cases=(scenario.cases[case],), replications=1)
    (portion,), _ = plan_job(alone, log=1, engine="auto", workers=1)
    shards = [portion.shard._replace(first=replication)]
    source = quoted(str(run.path))
    command = f"casino replay {source} --case {case} --replication {replication}"
    manifest = Manifest(run.manifest.stored_scenario, 1, shards, command)
    note_code(alone, manifest, out)
    manifest.sources = run.manifest.sources
    with writing(out, manifest, resume=False, overwrite=request.overwrite) as folder:
        note_compiling(scenario, shards, watcher)
        watcher.begin(0, 1)
        play_here(scenario, folder, watcher.tick)
        folder.finish()
    again = StoredRun(out, scenario)
    for column in ("wagers", "handle_cents", "win_cents", "lowest_cents"):
        first, second = (
            next(r.column("runs", column, case, replication=replication)) for r in (run, again)
        )
        if first[0] != second[0]:
            raise RunError(
                f"the replay in {out} differs from the stored run: {column} is {second[0]}, not "
                f"{first[0]}. The run was made by casino-sim {run.manifest.version}"
            )
    return again

"""Runs a scenario into a folder, and replays one replication of a stored run."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from casino.batch import cluster, second_play
from casino.batch.dispatch import WorkLost
from casino.batch.forecast import Forecast, forecast, size_warnings
from casino.batch.precision import FIRST_PILOT, NextPlay, Precision, after_pilot, after_run
from casino.batch.request import (
    Aim,
    logged_replications,
    repeating_command,
    requested_aim,
    requested_scenario,
    run_to_resume,
)
from casino.batch.shards import cut_shards, note_compiling, plan_job, why_not_compiled
from casino.batch.stored_code import note_code, refuse_changed_files, with_code
from casino.batch.watcher import Watcher
from casino.batch.workers import play_here, play_on_workers
from casino.core.errors import RunError, ScenarioError, UnexpectedMove
from casino.core.money import UNLIMITED
from casino.core.names import file_name
from casino.options import ReplayOptions, RunOptions, as_list
from casino.reading.notes import hearing_inputs
from casino.scenario.loading import stored_form
from casino.scenario.model import Scenario
from casino.store.files import is_same_file
from casino.store.folder import RunFolder, refuse_unusable, writing
from casino.store.manifest import Manifest, Shard, read_manifest
from casino.store.migrations.manifest import INSURANCE_WAS_LATE, refuse_old_rules
from casino.store.reading import StoredRun
from casino.store.sources import marks_of
from casino.wording import roughly
from casino.wording.commands import quoted
from casino.wording.keywords import mention

if TYPE_CHECKING:  # Dask is optional
    from distributed import Client

QUIET_PILOT_S = 3  # a shorter one is not announced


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
    aim, inputs = requested_aim(request), list[Path]()
    with hearing_inputs(inputs.append):
        scenario = requested_scenario(request, movers)
    for warning in scenario.warnings:
        watcher.warn(warning)
    with cluster.connected(request.scheduler) if request.scheduler else nullcontext() as client:
        job = _RunJob(request, scenario, aim, inputs, client, watcher)
        try:
            return job.run()
        except UnexpectedMove as move:
            floors = ({group.name for group in case.groups} for case in scenario.cases)
            # A case may overrule the setting, or add a group that the setting cannot reach.
            if move.group in movers or move.group not in set.intersection(*floors):
                raise
            again = replace(job.request, seed=scenario.seed)
            return run_scenario(again, watcher, [*movers, move.group])


@dataclass
class _RunJob:
    """The work of one `casino run`: any pilots, and then the run itself."""

    request: RunOptions  # once the folder is the run's own, it asks to play there afresh
    scenario: Scenario
    aim: Aim
    inputs: list[Path]
    client: "Client | None"
    watcher: Watcher

    def run(self) -> StoredRun:
        cases, precision = self.scenario.cases, self.aim.precision
        if self.aim.reserve and any(case.house.bankroll != UNLIMITED for case in cases):
            self.watcher.note(
                "a reserve that is larger than the house's bankroll cannot be seen. If it may be, "
                f"add {mention('set', {'house.bankroll': None})}"
            )
        run = self._play(self._first_size())
        while precision and (more := self._shortfall(run, precision)):
            self.watcher.note(
                f"{run.scenario.replications:,} replications fell short of {precision}, so the run "
                "starts again with more"
            )
            run = self._play(more)
        return run

    def _first_size(self) -> NextPlay:
        request, aim = self.request, self.aim
        if not aim.precision:
            return NextPlay(max(self.scenario.replications, aim.least))
        if out := run_to_resume(request):
            return NextPlay(read_manifest(out).stored_scenario["scenario"]["replications"])
        # These refusals would otherwise come only after the pilots.
        logged_replications(request, self.scenario)
        if request.out is not None:
            refuse_unusable(Path(request.out), may_hold_a_run=request.overwrite)
        play = FIRST_PILOT
        while play.is_pilot:
            with self._pilot(play) as pilot:
                play = after_pilot(pilot, aim.precision, aim.least)
        return play

    def _shortfall(self, run: StoredRun, precision: Precision) -> NextPlay | None:
        try:
            return after_run(run, precision)
        except ScenarioError as error:
            raise RunError(f"the run in {run.path} is complete, but {error}") from None

    @contextmanager
    def _pilot(self, play: NextPlay) -> Iterator[StoredRun]:
        """Play on draws that no run uses, into a folder that lasts as long as the block."""
        cases = tuple(replace(case, seed=f"{case.seed}/pilot") for case in self.scenario.cases)
        scenario = replace(self.scenario, replications=play.replications, cases=cases)
        shards, workers = self._plan(scenario, 0, play)
        # A cluster tells jobs apart by the stored form.
        stored = stored_form(scenario) | {"seed": f"{scenario.seed}/pilot"}
        manifest = Manifest(stored, 0, shards, repeating_command(self.request, scenario, self.aim))
        go_on = "repeat the command"
        if self.request.out is not None and not self.request.overwrite:
            go_on = manifest.resume_command(Path(self.request.out))
        with TemporaryDirectory(prefix="casino-pilot-", ignore_cleanup_errors=True) as place:
            try:
                folder = RunFolder(Path(place), manifest, {})
                self._play_pending(scenario, folder, workers, "pilot replications")
                folder.finish()
                yield StoredRun(folder.path, scenario)
            except WorkLost as error:
                raise RunError(f"the pilot stopped because {error}. To go on: {go_on}") from None
            except KeyboardInterrupt:
                self.watcher.note(f"only a pilot was played, and none is kept. To go on: {go_on}")
                raise

    def _play(self, play: NextPlay) -> StoredRun:
        request, aim = self.request, self.aim
        scenario = replace(self.scenario, replications=play.replications)
        log = logged_replications(request, scenario)
        shards, workers = self._plan(scenario, log, play)
        command = repeating_command(request, scenario, aim)
        manifest = Manifest(stored_form(scenario), log, shards, command, reserve=aim.reserve)
        manifest.precision = str(aim.precision) if aim.precision else None
        out = new_folder(scenario.name) if request.out is None else Path(request.out)
        note_code(scenario, manifest, out)
        manifest.sources = marks_of(self.inputs, out)
        if run_to_resume(request):
            refuse_changed_files(scenario, read_manifest(out), out)
        check = partial(second_play.check_before_resuming, scenario, out)
        with (
            writing(out, manifest, request.resume, request.overwrite, self.inputs, check) as folder,
            _saying_how_to_go_on(manifest, out, self.watcher),
        ):
            self.request = replace(request, out=out, resume=False, overwrite=True)
            self._play_pending(scenario, folder, workers, "replications")
            if not folder.manifest.is_lone:
                second_play.check_before_finishing(scenario, folder)
            folder.finish()
        return StoredRun(out, scenario, spare_cores=workers > 1)

    def _plan(self, scenario: Scenario, log: int, play: NextPlay) -> tuple[list[Shard], int]:
        """Return the shards and how many workers play them, and tell of a slow or large job."""
        request = self.request
        workers = cluster.thread_count(self.client) if self.client else request.workers
        portions, workers = plan_job(scenario, log, request.engine, workers)
        if request.engine == "auto" and not play.is_pilot and (why := why_not_compiled(scenario)):
            self.watcher.note(why)
        if not run_to_resume(request):
            job = forecast(scenario, portions, workers)
            if self.aim.precision or self.aim.least:
                self._announce(play, job)
            for warning in size_warnings(scenario, job, request.engine):
                self.watcher.warn(warning)
        return cut_shards(portions, workers), workers

    def _announce(self, play: NextPlay, job: Forecast) -> None:
        """Say how many replications were chosen, and how long they will take."""
        cases, seconds = self.scenario.cases, job.seconds
        if play.seconds_each and any(case.codes for case in cases):  # only play shows what it does
            seconds = play.replications * play.seconds_each / job.workers
        size = f"{play.replications:,} replications"
        if len(cases) > 1:
            size += f" of each of {len(cases):,} cases"
        if not play.is_pilot:
            self.watcher.note(f"playing {size}, which will take about {roughly.time(seconds)}")
        elif seconds > QUIET_PILOT_S:
            self.watcher.note(
                f"to choose the number, a pilot first plays {size}, which will take about "
                f"{roughly.time(seconds)}"
            )

    def _play_pending(self, scenario: Scenario, folder: RunFolder, workers: int, noun: str) -> None:
        """Play the shards that the folder lacks."""
        shards, watcher = folder.manifest.shards, self.watcher
        if not self.client:
            note_compiling(scenario, [shards[n] for n in folder.pending], watcher)
        done = sum(shards[n].size for n in folder.finished)
        watcher.begin(done, sum(each.size for each in shards), noun)
        if self.client:
            cluster.play_on_cluster(scenario, folder, watcher.tick, self.client)
        elif (workers := min(workers, len(folder.pending))) > 1:
            play_on_workers(scenario, folder, watcher.tick, workers)
        else:
            play_here(scenario, folder, watcher.tick)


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
    refuse_old_rules(run.manifest, run.path, "replay", but=INSURANCE_WAS_LATE)
    if out and is_same_file(out, run.path):
        raise ScenarioError(f"a replay needs a folder of its own; choose another {mention('out')}")
    scenario = with_code(run, case, as_list(request.code), request.allow_python)
    alone = replace(scenario, cases=(scenario.cases[case],), replications=1)
    (portion,), _ = plan_job(alone, log=1, engine="auto", workers=1)
    shards = [portion.shard._replace(first=replication)]
    as_stored = shards[0]._replace(logged=replication in run.logged(case))
    verb = f"replay replication {replication} of"
    second_play.check_late_insurance(run, scenario.cases[case], [as_stored], verb)
    if scenario.cases[case].codes:
        second_play.check_before_replaying(run, scenario.cases[case], replication)
    out = out or new_folder(f"{scenario.name}-replay")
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

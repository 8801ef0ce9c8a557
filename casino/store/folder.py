"""A run folder while it is being written: one writer, and no moment at which it lies."""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from casino.core.errors import ScenarioError
from casino.core.version import SAME_ROWS_AS
from casino.store.files import (
    LOCK,
    RECORD,
    WORK,
    is_clutter,
    is_same_file,
    part_files,
    real_path,
    refuse_open,
)
from casino.store.manifest import (
    FILE_NAME,
    Manifest,
    Part,
    file_hash,
    is_run,
    read_manifest,
    sync,
    write_atomically,
)
from casino.store.migrations.columns import in_format, schemas_of
from casino.store.migrations.manifest import migrated
from casino.store.parts import PartWriter
from casino.store.tables import SCHEMAS
from casino.store.written import is_as_written
from casino.wording.keywords import mention

REPORT, FIGURES, EXPORT = "report.html", "figures", "export"
PART_NAME = r"(\d{6,}-\d{6,}|empty)\.parquet"
Check = Callable[[Manifest, dict[int, list[Part]]], None]


class RunFolder:
    """A shard counts as finished once its parts are in place and its receipt is written."""

    def __init__(self, path: Path, manifest: Manifest, finished: dict[int, list[Part]]) -> None:
        self.path, self.manifest, self.finished = path, manifest, finished
        self._schemas = schemas_of(manifest.format_version)
        self._receipts = path / WORK / "receipts"
        self._receipts.mkdir(parents=True, exist_ok=True)
        for shard, parts in finished.items():
            self._write_receipt(shard, parts)
        manifest.write(path)
        for table in self._schemas:
            (path / table).mkdir(exist_ok=True)
        for file in _stale_parts(path, finished):
            file.unlink()
        _remove(path / WORK / "staging")
        (path / WORK / "staging").mkdir()

    @property
    def pending(self) -> list[int]:
        return [shard for shard in range(len(self.manifest.shards)) if shard not in self.finished]

    def new_staging(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.path / WORK / "staging")).absolute()

    def publish(self, shard: int, staging: Path, parts: list[Part]) -> None:
        parts = [in_format(self.manifest.format_version, staging, part) for part in parts]
        for part in parts:
            (staging / part.path).replace(self.path / part.path)
        for table in {part.table for part in parts}:
            sync(self.path / table)
        if shard >= 0:
            self._write_receipt(shard, parts)
        self.finished[shard] = parts
        shutil.rmtree(staging)

    def _write_receipt(self, shard: int, parts: list[Part]) -> None:
        write_atomically(self._receipts / f"{shard}.json", json.dumps(parts).encode())

    def finish(self) -> None:
        # A reader needs one part, even an empty one, to learn a table's columns.
        filled = {part.table for parts in self.finished.values() for part in parts}
        with PartWriter(staging := self.new_staging(), -1) as writer:
            for table in self._schemas.keys() - filled:
                writer.begin(table)
        self.publish(-1, staging, writer.parts)
        parts = sorted(part for parts in self.finished.values() for part in parts)
        replace(self.manifest, complete=True, parts=parts).write(self.path)
        _remove(self.path / WORK)


@contextmanager
def writing(
    path: Path,
    manifest: Manifest,
    resume: bool,
    overwrite: bool,
    inputs: Collection[Path] = (),
    check: Check | None = None,
) -> Iterator[RunFolder]:
    """Lock the folder, and yield it ready for the shards that it lacks.

    `inputs` are the files that the command has read, none of which is removed.
    `check` sees the finished shards of a run to be resumed, before anything in it is changed.
    """
    _refuse_foreign(path)
    path.mkdir(parents=True, exist_ok=True)
    with _locked(path):
        try:
            _refuse_occupied(path, may_hold_a_run=resume or overwrite)
            if resume and is_run(path):
                folder = _resumed(path, manifest, check)
            else:
                _clear(path, inputs)
                folder = RunFolder(path, manifest, {})
        except OSError as error:
            go_on = "repeat the command" if overwrite else manifest.resume_command(path)
            file = error.filename2 or error.filename or path
            cause = f"{file}: {error.strerror}" if error.strerror else error
            raise type(error)(
                f"{cause}\nNothing was played. Once that is put right: {go_on}"
            ) from error
        yield folder


def refuse_unusable(path: Path, may_hold_a_run: bool) -> None:
    """Raise ScenarioError, before any work is done, if `writing` would refuse what is there."""
    _refuse_foreign(path)
    _refuse_occupied(path, may_hold_a_run)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ScenarioError(f"another run is writing to {path}; wait for it to end") from None
    except (OSError, NotImplementedError) as error:  # the latter on a disk that has no locks
        raise OSError(
            f"cannot lock {path} against other runs: {getattr(error, 'strerror', None) or error}\n"
            "Nothing was played. Repeat the command once that is put right, or with "
            f"{mention('out')} on another disk. To {mention('resume')} a run there, "
            "copy its folder first"
        ) from error
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(path)
        raise
    finally:
        shutil.rmtree(path / WORK / "staging", ignore_errors=True)  # frees a full disk
        with suppress(OSError):
            (path / LOCK).unlink()
        lock.release()


def _refuse_occupied(path: Path, may_hold_a_run: bool) -> None:
    if is_run(path) and not may_hold_a_run:
        raise ScenarioError(
            f"{path} already holds a run. Choose another {mention('out')}, add "
            f"{mention('resume', True)} to finish it, or add "
            f"{mention('overwrite', True)} to replace it"
        )
    for file in sorted(_stale_parts(path, {})):
        if not re.fullmatch(PART_NAME, file.name):
            raise ScenarioError(
                f"{file} is not a part of this run, and would be counted; move it out"
            )


def _resumed(path: Path, manifest: Manifest, check: Check | None) -> RunFolder:
    earlier = read_manifest(path)
    _refuse_changes(path, earlier, manifest)
    finished = _intact_shards(path, earlier)
    if check:
        check(earlier, finished)
    refuse_open([path / FILE_NAME, *_stale_parts(path, finished)])
    earlier.sources |= manifest.sources
    earlier.code_files = manifest.code_files  # the run or its code may have moved
    return RunFolder(path, replace(earlier, complete=False, parts=[]), finished)


def _clear(path: Path, inputs: Collection[Path]) -> None:
    """Remove what the product made from the earlier run, and nothing else."""
    made = [
        file
        for file in _report_and_exports(path)
        if is_as_written(file, path)
        and not file.is_symlink()
        and not any(is_same_file(file, source) for source in inputs)
    ]
    refuse_open([path / FILE_NAME, *_stale_parts(path, {}), *made])
    for file in (*made, path / RECORD, path / WORK):
        _remove(file)
    for name in (FIGURES, EXPORT):
        with suppress(OSError):  # it still holds something of the user's
            (path / name).rmdir()


def _report_and_exports(path: Path) -> list[Path]:
    files = [path / REPORT, *(path / FIGURES).rglob("*"), *(path / EXPORT).rglob("*")]
    return sorted(file for file in files if file.is_file() and not is_clutter(file))


def left_over(path: Path) -> list[Path]:
    """Return the files among a run's report and exports that are not known to be made from it."""
    return [file for file in _report_and_exports(path) if not is_as_written(file, path)]


def _stale_parts(path: Path, finished: dict[int, list[Part]]) -> set[Path]:
    kept = {path / part.path for parts in finished.values() for part in parts}
    return {file for table in SCHEMAS for file in part_files(path / table)} - kept


def _refuse_foreign(path: Path) -> None:
    place = real_path(path)  # a path through a folder that is yet to be made may lead anywhere
    for above in place.parents:
        if above.name.casefold() in (*SCHEMAS, FIGURES, EXPORT, WORK) and is_run(above.parent):
            raise ScenarioError(
                f"{path} lies within the files of a run; choose another {mention('out')}"
            )
    if not place.exists() or is_run(place):
        return
    if not place.is_dir() or not all(map(_is_from_a_false_start, place.iterdir())):
        raise ScenarioError(
            f"{path} exists and is not a run folder, so nothing in it is touched; choose "
            f"another {mention('out')}"
        )


def _is_from_a_false_start(file: Path) -> bool:
    """Return whether the system, or a run stopped before it had a manifest, may have left it."""
    if file.name == WORK:
        return file.is_dir() and all(each.is_dir() for each in file.rglob("*"))
    if file.name == LOCK:
        return file.is_file() and not file.stat().st_size
    return is_clutter(file) or bool(re.fullmatch(rf"\.{FILE_NAME}\.\d+\.draft", file.name))


def _refuse_changes(path: Path, earlier: Manifest, wanted: Manifest) -> None:
    earlier, _ = migrated(earlier, path)
    sizes = {sum(shard.size for shard in run.shards) for run in (earlier, wanted)}
    is_same_job = earlier.fingerprint == wanted.fingerprint and len(sizes) == 1  # not a replay
    is_same_aim = (earlier.precision, earlier.reserve) == (wanted.precision, wanted.reserve)
    if is_same_job and is_same_aim and earlier.version in SAME_ROWS_AS:
        return
    seed = earlier.stored_scenario["seed"]
    if seed != wanted.stored_scenario["seed"]:
        change = f"a different seed, {seed}"
    elif earlier.version not in SAME_ROWS_AS:
        change = f"casino-sim {earlier.version}"
    elif not is_same_aim:
        change = f"a different {mention('precision')} or {mention('reserve')}"
    else:
        change = f"a different scenario, number of replications or {mention('log')}"
    raise ScenarioError(
        f"cannot resume {path}: it was started with {change}. Its command was: {earlier.command}"
    )


def _intact_shards(path: Path, manifest: Manifest) -> dict[int, list[Part]]:
    claimed: dict[int, list[Part]] = defaultdict(list)
    for part in manifest.parts:
        claimed[part.shard].append(part)
    claimed.pop(-1, None)
    receipts = [] if manifest.complete else (path / WORK / "receipts").glob("*.json")
    for receipt in receipts:
        with suppress(ValueError, TypeError):  # a damaged receipt only means playing it again
            claimed[int(receipt.stem)] = [Part(*part) for part in json.loads(receipt.read_bytes())]
    return {
        shard: parts
        for shard, parts in claimed.items()
        if all((path / p.path).is_file() and file_hash(path / p.path) == p.sha256 for p in parts)
    }


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

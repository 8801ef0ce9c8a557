"""Puts a command's output files in place, and never at the cost of a file of the user's."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from casino.core.errors import Problem, ScenarioError, Where, quote
from casino.options import File
from casino.reading.notes import hearing_inputs
from casino.store import written
from casino.store.files import LOCK, RECORD, WORK, is_same_file, real_path, refuse_open
from casino.store.manifest import FILE_NAME, UNKNOWN_SOURCES, is_run, read_manifest, sync
from casino.store.sources import marks_of
from casino.store.tables import SCHEMAS
from casino.wording.keywords import mention

PICTURE_ENDINGS = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".eps", ".ps", ".tif", ".tiff", ".webp")


def another_name() -> str:
    """Return the usual advice for a file that is in the way."""
    return f"Choose another name, or add {mention('overwrite', True)} to replace it"


class Outputs:
    """The files that one command writes. It comes from `writing_outputs`."""

    def __init__(
        self, targets: list[Path], overwrite: bool, run: Path | None, advice: str, stack: ExitStack
    ) -> None:
        self._targets, self._overwrite, self._run, self._advice = targets, overwrite, run, advice
        self._stack = stack
        self._marks: set[str] = set()  # of the run's sources
        with suppress(ScenarioError):  # a damaged run can still be replaced
            self._marks = read_manifest(run).sources if run else set()
        self._inputs: set[Path] = set()
        self._drafts: dict[Path, Path] = {}  # by target

    @contextmanager
    def draft(self, file: File) -> Iterator[Path]:
        """Yield the path at which to write the target: the same name, in a hidden folder."""
        if (target := Path(file)) not in self._targets:
            raise ValueError(f"{target} was not checked before the work began")
        with _explaining(target):
            folder = real_path(target).parent
            folder.mkdir(parents=True, exist_ok=True)
            hidden = self._stack.enter_context(TemporaryDirectory(dir=folder, prefix=".draft-"))
            draft = Path(hidden, target.name)
            yield draft
            sync(draft, target.parent)
        self._drafts[target] = draft

    def write(self, target: File, content: bytes) -> None:
        with self.draft(target) as draft:
            draft.write_bytes(content)

    def _protect(self, *sources: Path) -> None:
        """Remember these inputs, and raise ScenarioError if one of them is a target."""
        self._inputs.update(sources)
        for source in sources:
            for target in self._targets:
                if is_same_file(source, target):
                    raise ScenarioError(
                        f"{target} is an input of this command, so it is left alone, even with "
                        f"{mention('overwrite', True)}. Choose another name for the output"
                    )

    def _check(self, targets: Sequence[Path]) -> None:
        self._protect(*self._inputs)
        places: set[str] = set()
        for target in targets:
            # Names that differ only in case are one file on Windows and macOS.
            if (place := str(real_path(target)).casefold()) in places:
                raise ScenarioError(f"{target} is named for two outputs; give each its own name")
            places.add(place)
            _refuse_unfit(target)
        self._refuse_sources(targets)
        if not self._overwrite:
            self._refuse_foreign(targets)
        for target in targets:
            _refuse_unwritable(target)
        refuse_open(map(real_path, targets))

    def _refuse_sources(self, targets: Sequence[Path]) -> None:
        if not self._run:
            return
        made_from = f"one of the files that the run in {self._run} was made from"
        for target in targets:
            is_outside = not real_path(target).is_relative_to(real_path(self._run))
            if self._marks & marks_of([target], self._run):
                cause = f"is {made_from}, or a copy of one"
            elif UNKNOWN_SOURCES in self._marks and is_outside and self._is_foreign(target):
                cause = f"may be {made_from}, of which an earlier release kept no record"
            else:
                continue
            raise ScenarioError(
                f"{target} {cause}, so it is left alone, even with {mention('overwrite', True)}. "
                "Choose another place for the output, or move that file away"
            )

    def _is_foreign(self, target: Path) -> bool:
        return real_path(target).exists() and not written.is_as_written(target, self._run)

    def _refuse_foreign(self, targets: Sequence[Path]) -> None:
        cause = "exists, and is not known to be as casino-sim wrote it, so it is left alone"
        foreign = list(filter(self._is_foreign, targets))
        problems = [Problem(Where(), f"{target} {cause}. {self._advice}") for target in foreign]
        if foreign and UNKNOWN_SOURCES in self._marks:
            why = "an earlier release made this run, and kept no record of the files that it wrote"
            problems.append(Problem(Where(), f"{why}. Once replaced, a file is known"))
        if problems:
            raise ScenarioError(problems)

    def _publish(self) -> None:
        self._check(list(self._drafts))  # again, since the work may have taken hours
        for target, draft in self._drafts.items():
            written.remember(target, draft, self._run)
            place = real_path(target)  # so that a link stays a link
            with _explaining(target):
                if place.exists():
                    shutil.copymode(place, draft)
                draft.replace(place)
        for folder in {real_path(target).parent for target in self._drafts}:
            with _explaining(folder):
                sync(folder)


@contextmanager
def writing_outputs(
    targets: Iterable[File | None],
    overwrite: bool,
    sources: Iterable[object] = (),
    run: Path | None = None,
    advice: str = "",
) -> Iterator[Outputs]:
    """Check the targets, let the work be done, and then put all that it wrote in place.

    No file that is read meanwhile can be a target. `sources` are the command's arguments that may
    name such files, which are then refused at once. `run` is the folder that the files are made
    from, if any, whose own sources are as safe. `advice` ends the refusal of a file that only
    --overwrite would replace.
    """
    named = [Path(target) for target in targets if target is not None]
    with ExitStack() as stack:
        outputs = Outputs(named, overwrite, run, advice or another_name(), stack)
        outputs._protect(*(Path(each) for each in sources if isinstance(each, str | os.PathLike)))
        outputs._check(named)
        with hearing_inputs(outputs._protect):
            yield outputs
        outputs._publish()


def require_ending(target: File | None, noun: str, endings: Sequence[str]) -> None:
    if target is not None and Path(target).suffix.lower() not in endings:
        raise ScenarioError(
            f"cannot write {noun} as {quote(Path(target).name)}; use {', '.join(endings)}"
        )


def _refuse_unfit(target: Path) -> None:
    place = real_path(target)
    if os.path.lexists(place) and not place.is_file():
        kind = "a folder" if place.is_dir() else "not an ordinary file"
        raise ScenarioError(f"{target} is {kind}, so it is left alone. Choose another name")
    for above in (place, *place.parents):
        is_stored_name = above.name.casefold() in (*SCHEMAS, FILE_NAME, RECORD, LOCK, WORK)
        if is_stored_name and is_run(above.parent):
            raise ScenarioError(
                f"{target} lies within the stored files of the run in {above.parent}, which are "
                f"left alone, even with {mention('overwrite', True)}. Choose another place"
            )


def _refuse_unwritable(target: Path) -> None:
    place = real_path(target)
    folder = next(above for above in place.parents if above.exists())
    if not folder.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(target))
    if not os.access(folder, os.W_OK) or (place.exists() and not os.access(place, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(target))


@contextmanager
def _explaining(target: Path) -> Iterator[None]:
    """Make a system error name the user's file rather than its draft, and say how to go on."""
    try:
        yield
    except OSError as error:
        cause = f"{target}: {os.strerror(error.errno)}" if error.errno else str(error)
        raise type(error)(f"{cause}\nOnce that is put right, write it again") from error

"""manifest.json: what was run, in which shards, and the parts that hold the result."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from casino.core.errors import ScenarioError, Where
from casino.core.version import __version__
from casino.store.files import refuse_open, without_home
from casino.store.tables import FORMAT_VERSION, SCHEMAS
from casino.wording.commands import quoted, requoted
from casino.wording.keywords import ON_COMMAND_LINE

FILE_NAME = "manifest.json"
FORMAT = "casino-sim run"
UNKNOWN_SOURCES = "unknown"  # in place of the marks that an earlier release did not keep


class Shard(NamedTuple):
    """Replications of one case that are played, and published, together."""

    case: int
    first: int
    size: int
    engine: str
    logged: bool

    @property
    def replications(self) -> range:
        return range(self.first, self.first + self.size)


class Part(NamedTuple):
    path: str  # within the run folder
    shard: int  # -1 for the part that stands in an empty table
    rows: int
    bytes: int
    sha256: str

    @property
    def table(self) -> str:
        return self.path.partition("/")[0]


@dataclass
class Manifest:
    stored_scenario: dict[str, Any]  # seed, scenario and cases
    log: int
    shards: list[Shard]
    command: str
    complete: bool = False
    parts: list[Part] = field(default_factory=list)
    version: str = __version__
    format_version: int = FORMAT_VERSION
    # By hash: the way from the run to the user's code, or nothing for a function from a program.
    code_files: dict[str, str] = field(default_factory=dict)
    # By the same hash: each file that the code imports from its folder or below, with its hash.
    code_imports: dict[str, dict[str, str]] = field(default_factory=dict)
    # The marks of the files that the run was made from. See `casino.store.sources`.
    sources: set[str] = field(default_factory=set)
    # Of an older run, once migrated: each column that was only derived, or whose rule has since
    # been corrected, with the reason. A name means that column of every table, unless it has a dot.
    corrected: dict[str, str] = field(default_factory=dict)
    # What the user asked to know, such as "2%" and 0.9999. Neither changes a replication's rows.
    precision: str | None = None
    reserve: float | None = None

    def __post_init__(self) -> None:
        # A setting stays as it was typed, since the stored scenario has it so.
        start, mark, settings = self.command.partition(
            " --set " if " --set " in self.command else ", set="
        )
        self.command = without_home(start) + mark + settings

    @property
    def fingerprint(self) -> str:
        """Return a hash that is the same for any two runs that ask for the same rows."""
        return text_hash(json.dumps([self.stored_scenario, self.log]))

    @property
    def is_lone(self) -> bool:
        """Return whether the run is of one replication in all."""
        return len(self.shards) == 1 and self.shards[0].size == 1

    def resume_command(self, folder: Path) -> str:
        """Return how to finish the run that stopped in this folder."""
        if self.command.startswith("casino replay "):
            return f"repeat {requoted(self.command) if ON_COMMAND_LINE.get() else 'the replay'}"
        if self.command.startswith("casino run ") and ON_COMMAND_LINE.get():
            return f"{requoted(self.command)} --out {quoted(str(folder))} --resume"
        call = self.command if self.command.startswith("casino.") else "the run"
        return f"repeat {call} with out={str(folder)!r} and resume=True"

    def write(self, folder: Path) -> None:
        content = {
            "format": FORMAT,
            "format_version": self.format_version,
            "package_version": self.version,
            "status": "complete" if self.complete else "incomplete",
            "command": self.command,
            "log": self.log,
            **({"precision": self.precision} if self.precision else {}),
            **({"reserve": self.reserve} if self.reserve else {}),
            **self.stored_scenario,
            **({"code_files": self.code_files} if self.code_files else {}),
            **({"code_imports": self.code_imports} if self.code_imports else {}),
            "sources": sorted(self.sources),
            "shards": [shard._asdict() for shard in self.shards],
            "parts": [part._asdict() for part in self.parts],
        }
        write_atomically(folder / FILE_NAME, json.dumps(content, indent=1).encode())


def is_run(folder: Path) -> bool:
    try:
        return json.loads((folder / FILE_NAME).read_bytes())["format"] == FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        return False


def read_manifest(folder: Path) -> Manifest:
    where = Where(str(folder / FILE_NAME))
    try:
        content = json.loads((folder / FILE_NAME).read_bytes())
        if (version := int(content["format_version"])) > FORMAT_VERSION:
            raise ScenarioError(
                f"this run has format version {version}, which is newer than this casino-sim "
                f"{__version__} can read ({FORMAT_VERSION}); upgrade casino-sim",
                where,
            )
        if version < 1:
            raise ValueError(f"there is no format version {version}")
        parts = [Part(**part) for part in content["parts"]]
        for part in parts:
            if not re.fullmatch(rf"({'|'.join(SCHEMAS)})/[\w-]+\.parquet", part.path):
                raise ValueError(f"no part can be called {part.path!r}")
        if (reserve := content.get("reserve")) is not None and not 0 < reserve < 1:
            raise ValueError(f"there is no reserve for {reserve}")
        return Manifest(
            stored_scenario={key: content[key] for key in ("seed", "scenario", "cases")},
            log=content["log"],
            shards=[Shard(**shard) for shard in content["shards"]],
            command=content["command"],
            complete=content["status"] == "complete",
            parts=parts,
            version=content["package_version"],
            format_version=version,
            code_files=dict(content.get("code_files", {})),
            code_imports=dict(content.get("code_imports", {})),
            sources=set(content.get("sources", [UNKNOWN_SOURCES])),
            precision=content.get("precision"),
            reserve=reserve,
        )
    except ScenarioError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise ScenarioError(f"{folder} is not a run folder: it has no {FILE_NAME}") from None
    except (ValueError, KeyError, TypeError) as error:
        cause = f"the manifest is damaged, or is not that of a run ({error!r})"
        raise ScenarioError(cause, where._replace(line=getattr(error, "lineno", 0))) from None


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def text_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def write_atomically(path: Path, data: bytes) -> None:
    refuse_open([path])
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(data)
        sync(draft, path.parent)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def sync(path: Path, folder: Path | None = None) -> None:
    """Make a file, or the renames into a folder, survive a power cut. Errors name the `folder`."""
    if path.is_dir() and os.name != "posix":  # Windows has no such call
        return
    handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(handle)
    except OSError as error:
        cause = error.strerror or error
        raise OSError(f"cannot sync {folder or path} to its disk: {cause}") from error
    finally:
        os.close(handle)

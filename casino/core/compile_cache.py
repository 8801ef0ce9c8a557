"""Where compiled code is kept, and for how long. A run can ask this before it loads Numba.

Each installation has a folder, and each function a folder within that. New code takes the place of
the function's old code there, so no installation's compile removes what another is using.
"""

import hashlib
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
COMPILED_LAYERS = ("core", "games", "floor", "engines")
SEAL = "seal"  # written last: the hash of the sources, and that of a folder's compiled files
ORIGIN = "origin"  # the path of an installation's package, written whenever its cache is used
# A package that seems gone may be on another computer with the same home folder, so it gets a day.
KEPT_DAYS, KEPT_DAYS_IF_GONE = 30, 1


def cache_folder(function_name: str) -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    root = (Path(chosen) if chosen else Path.home() / ".cache") / "casino-sim"
    installation = str(PACKAGE), sys.prefix, os.environ.get("NUMBA_BOUNDSCHECK", "")
    return root / f"compiled-{_short_hash(ascii(installation).encode())}" / function_name


def is_cached(function_name: str) -> bool:
    try:
        return (cache_folder(function_name) / SEAL).read_bytes().startswith(_sources_hash())
    except (OSError, RuntimeError):  # no seal, no home folder, or one that cannot be read
        return False


def note_use(folder: Path) -> None:
    """Make the place for a function's folder, and mark its installation as in use."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    (folder.parent / ORIGIN).write_bytes(bytes(PACKAGE))


def is_sealed(folder: Path) -> bool:
    """Return whether a function's folder holds undamaged code, made from today's sources."""
    return (folder / SEAL).is_file() and (folder / SEAL).read_bytes() == _seal_of(folder)


def seal(folder: Path) -> None:
    """Seal a function's new code, and remove the caches that no installation uses any more."""
    (folder / SEAL).write_bytes(_seal_of(folder))
    for other in folder.parents[1].iterdir():
        with suppress(OSError):  # it is not a cache, or another process is removing it
            if _is_abandoned(other):
                shutil.rmtree(other)  # which refuses a link
                Path(f"{other}.lock").unlink(missing_ok=True)


def _is_abandoned(folder: Path) -> bool:
    """Return whether this is a cache that has long been unused. One that lacks its mark raises."""
    if re.fullmatch(r"compiled-[0-9a-f]{16}", folder.name):
        is_gone = not os.path.exists((folder / ORIGIN).read_bytes())
        used_at = (folder / ORIGIN).stat().st_mtime  # read last, as the file is empty while written
        return time.time() - used_at > 86_400 * (KEPT_DAYS_IF_GONE if is_gone else KEPT_DAYS)
    if re.fullmatch(r"\w+-[0-9a-f]{16}", folder.name):
        # Earlier releases kept a folder here for each build, and read its seal at each use.
        sealed = (folder / SEAL).stat()
        return time.time() - max(sealed.st_atime, sealed.st_mtime) > 86_400 * KEPT_DAYS
    return False


def _seal_of(folder: Path) -> bytes:
    code = b"".join(file.read_bytes() for file in sorted(folder.rglob("*.nb?")))
    return _sources_hash() + _short_hash(code).encode()


@cache
def _sources_hash() -> bytes:
    """Hash all that a kernel may call. Numba watches only the kernel's own file."""
    return _short_hash((version("numba") + _COMPILED_SOURCES).encode()).encode()


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _hash_of(*folders: str) -> str:
    files = [file for folder in folders for file in sorted((PACKAGE / folder).rglob("*.py"))]
    return _short_hash(b"".join(map(Path.read_bytes, files)))


# These are read as the package loads, since an upgrade can change its files while it runs.
SOURCES, _COMPILED_SOURCES = _hash_of(""), _hash_of(*COMPILED_LAYERS)

"""Where compiled code is kept. This needs no Numba, so a run can ask before it loads that."""

import hashlib
import os
from functools import cache
from importlib.metadata import version
from pathlib import Path

COMPILED_LAYERS = ("core", "games", "floor", "engines")
SEAL = "seal"  # written last: the hash of a folder's compiled files


def cache_folder(function_name: str) -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    root = (Path(chosen) if chosen else Path.home() / ".cache") / "casino-sim"
    return root / f"{function_name}-{_sources_hash()}"


def is_cached(function_name: str) -> bool:
    try:
        return (cache_folder(function_name) / SEAL).is_file()
    except (OSError, RuntimeError):  # no home folder, or one that cannot be read
        return False


@cache
def _sources_hash() -> str:
    """Hash all that a kernel may call. Numba watches only the kernel's own file."""
    package = Path(__file__).parents[1]
    compiler = version("numba") + os.environ.get("NUMBA_BOUNDSCHECK", "")
    digest = hashlib.sha256(compiler.encode())
    for layer in COMPILED_LAYERS:
        for file in sorted((package / layer).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]

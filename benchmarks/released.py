"""The release against which the speed of large floors is measured."""

from __future__ import annotations

import compileall
import shutil
import subprocess
import sys
from pathlib import Path

from measuring import HERE

COMMIT = "3ce63fe"


class Release:
    """A copy of the release in a scratch folder, taken from git unless a checkout is given."""

    def __init__(self, scratch: Path, checkout: Path | None) -> None:
        self._folder = scratch / COMMIT
        if checkout:
            shutil.copytree(checkout, self._folder, ignore=shutil.ignore_patterns(".*", "outputs"))
        else:
            archive = scratch / f"{COMMIT}.tar"
            subprocess.run(["git", "archive", "-o", archive, COMMIT], cwd=HERE.parent, check=True)
            shutil.unpack_archive(archive, self._folder)
        # Both are timed with their bytecode, as pip installs them, whatever the environment says.
        for root in (self._folder, HERE.parent):
            compileall.compile_dir(root / "casino", quiet=1)

    def of(self, command: tuple[object, ...]) -> tuple[object, ...]:
        """Return a `casino` command as the release runs it, with a compile cache of its own."""
        places = f"PYTHONPATH={self._folder}", f"NUMBA_CACHE_DIR={self._folder / 'cache'}"
        return "env", *places, sys.executable, "-P", *command[1:]

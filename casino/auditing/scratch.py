"""Arrays that grow with a replication, kept in temporary files so that memory does not grow.

Such an array is used like any other, but never as a whole, since that would bring all of it into
memory. Index it with the rows of a block, or with one of `Scratch.windows`.
"""

import mmap
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import DTypeLike, NDArray

WINDOW = 65_536  # entries
MOST_IN_MEMORY = 2**23  # bytes of one array


class Scratch:
    def __init__(self) -> None:
        self._maps = WeakSet[mmap.mmap]()

    def zeros(self, size: int, dtype: DTypeLike = np.int64) -> NDArray[Any]:
        """Return an array of zeros. Raise OSError if the temporary folder has no room for it."""
        length = size * np.dtype(dtype).itemsize
        if length <= MOST_IN_MEMORY:
            return np.zeros(size, dtype)
        self._maps.add(mapped := _mapped_file(length))
        return np.frombuffer(mapped, dtype)

    def columns(
        self, count: int, size: int, dtype: DTypeLike = np.int64, fill: int = 0
    ) -> NDArray[Any]:
        """Return so many arrays. They are interleaved, so that an entry's figures lie together."""
        entries = self.zeros(size * count, dtype).reshape(size, count)
        if fill:
            for window in self.windows(size):
                entries[window] = fill
        return entries.T

    def windows(self, stop: int, start: int = 0) -> Iterator[NDArray[np.int64]]:
        """Yield the positions in this range a window at a time, with a release between windows."""
        for first in range(start, stop, WINDOW):
            if first > start:
                self.release()
            yield np.arange(first, min(first + WINDOW, stop))

    def release(self) -> None:
        """Give back the memory of every file. What is used again comes back by itself."""
        if sys.platform != "win32":  # which has no such call, and takes it back when it is short
            for mapped in self._maps:
                mapped.madvise(mmap.MADV_DONTNEED)


def _mapped_file(length: int) -> mmap.mmap:
    """Return a file of zeros, which the system removes with its map, however the process ends."""
    with tempfile.TemporaryFile() as file:
        try:
            file.truncate(length)
            if sys.platform == "linux":  # a disk that filled up later would kill the process
                os.posix_fallocate(file.fileno(), 0, length)
        except OSError as error:
            raise OSError(
                f"the audit cannot keep its temporary files in {tempfile.gettempdir()}: "
                f"{error.strerror}. Set TMPDIR to a folder that has more room"
            ) from error
        mapped = mmap.mmap(file.fileno(), length)
    if sys.platform != "win32":  # reading ahead would bring in megabytes around each entry
        mapped.madvise(mmap.MADV_RANDOM)
    return mapped

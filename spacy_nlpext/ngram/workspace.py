"""Working arrays for training, in memory or, past the budget, in temporary files.

The same code runs on both. It goes through the arrays in the ranges that a `Workspace` hands
out, and the pages of the files are given back to the system after each range.
"""

import mmap
import os
import re
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from ..core.arrays import Array
from ..core.errors import NlpextError
from ..core.paths import PathLike

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_MIN_BYTES = 10**6
_CHUNK_IN_MEMORY = 1 << 17  # so that one step's output is still in the cache for the next


def parse_size(size: int | str) -> int:
    """Return a memory budget in bytes, given as bytes or as in ``"500MB"`` or ``"2G"``."""
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?\s*", str(size).lower())
    n_bytes = int(float(match[1]) * _UNITS[match[2]]) if match else 0
    if n_bytes < _MIN_BYTES:
        raise NlpextError(f"memory must be a size of 1MB or more, such as 500MB; got {size!r}")
    return n_bytes


class Workspace:
    """Allocates arrays, and cuts work on them into pieces that fit `budget` bytes."""

    def __init__(self, budget: int, needed: int, folder: PathLike | None = None) -> None:
        self.on_disk = needed > budget
        self.folder = folder
        #: How many items to take in one step of a pass from start to end.
        self.chunk = budget // 400 if self.on_disk else _CHUNK_IN_MEMORY
        #: How many items of 4 bytes, in up to three arrays, may be read in any order.
        self.window = budget // 60 if self.on_disk else 1 << 62
        #: How many tokens to sort at once.
        self.shard = budget // 200 if self.on_disk else 1 << 62
        self._maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()

    def zeros(self, size: int, dtype: npt.DTypeLike) -> Array:
        """Return an array of zeros. Its file, if it has one, goes when the array does."""
        if not self.on_disk or not size:
            return np.zeros(size, dtype)
        n_bytes = size * np.dtype(dtype).itemsize
        with tempfile.TemporaryFile(dir=self.folder) as file:
            file.truncate(n_bytes)
            if hasattr(os, "posix_fallocate"):  # a full disk is then an error, not a SIGBUS
                os.posix_fallocate(file.fileno(), 0, n_bytes)
            mapped = mmap.mmap(file.fileno(), n_bytes)
        self._maps.add(mapped)
        return np.frombuffer(mapped, dtype)

    def release(self) -> None:
        """Give back the pages of the files. What was written to them stays."""
        if hasattr(mmap, "MADV_DONTNEED"):
            for mapped in self._maps:
                mapped.madvise(mmap.MADV_DONTNEED)

    def chunks(self, start: int, stop: int) -> Iterator[slice]:
        """Cut a range into chunks."""
        for first in range(start, stop, self.chunk):
            yield slice(first, min(first + self.chunk, stop))
            self.release()

    def parent_ranges(self, children: Array, limit: int) -> Iterator[tuple[int, int]]:
        """Cut parents into ranges that, with their children, have about `limit` nodes."""
        parents = range(len(children))
        first = 0
        while first < len(children) - 1:
            most = first + int(children[first]) + limit
            last = bisect_right(parents, most, first + 2, key=lambda i: i + int(children[i])) - 1
            yield first, last
            self.release()
            first = last

"""Calling the kernels: buffers, caches and batches. It knows nothing of special tokens."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, utf8_many
from ..core.errors import LimitError, NlpextError
from ..core.kernel import bind
from .kernels import encode as columns
from .kernels.cache import ENTRY_WORDS, PADDING, QUEUE_LENGTH, copy_entries
from .kernels.cells import NO_ROOM
from .kernels.encode import NO_UNKNOWN, OUT_FULL, encode_segments
from .program import Program, check_growth
from .spec import Spec
from .tables import Tables

#: Offsets are 32-bit.
MAX_TEXT_BYTES = 1 << 30
#: Chunks in each thread's cache, at 64 bytes each.
CACHE_ENTRIES = 1 << 17
_SMALL_JOB_BYTES = 200_000
_SHORT_TEXT_BYTES = 1 << 14
# For one word, calling the kernel costs more than its work. So this many are also kept as lists.
_MAX_WORDS, _WORD_BYTES = 1 << 14, 24
_HUGE_PAGE = 1 << 21
_USUAL_CELLS = 1 << 17
_PADDING = "\0" * PADDING


class Encoded(NamedTuple):
    """The pieces of several texts, end to end."""

    #: The ids (int32).
    ids: Array
    #: Text i has ``ids[bounds[i]:bounds[i + 1]]`` (int64).
    bounds: Array
    #: Each piece's characters within its text (int32). None unless offsets were asked for.
    starts: Any = None
    ends: Any = None


def _empty_cache(n_entries: int) -> Array:
    """Return a cache that starts where a cache line does or, if it is large, a huge page."""
    n_words = ENTRY_WORDS * n_entries
    alignment = _HUGE_PAGE if 4 * n_words > _HUGE_PAGE else 64
    memory = np.zeros(n_words + alignment // 4, np.uint32)
    return memory[-memory.ctypes.data % alignment // 4 :][:n_words]


class _Workspace:
    """One thread's cache and buffers. Memory that it never touches costs nothing."""

    def __init__(self, tables: Tables, is_large: bool) -> None:
        self._tables = tables
        #: How many more bytes of text it takes before the cache gets its full size.
        self.allowance: float = math.inf if is_large else _SMALL_JOB_BYTES
        self._cache = _empty_cache(CACHE_ENTRIES if is_large else CACHE_ENTRIES // 8)
        self.resize(_USUAL_CELLS)
        self.text = np.zeros(_SHORT_TEXT_BYTES + PADDING, np.uint8)
        self.segments = np.array([[0, 0, 1, 0, 0]], np.int64)
        self.out = np.empty((3, _SHORT_TEXT_BYTES), np.int32)
        # Python reads and writes these faster than it does arrays.
        self.text_view, self.segment_view = self.text.data, self.segments[0].data
        self.ids_view = self.out[0].data

    def resize(self, n_cells: int) -> None:
        self.n_cells = n_cells
        cells, scratch = np.empty((2, n_cells), np.int64), np.empty(2 * n_cells, np.int64)
        queue, random = np.zeros((2, QUEUE_LENGTH), np.int64), np.zeros(1, np.uint64)
        own = self._cache, queue, random, cells, scratch, np.empty(n_cells)
        self.arrays = (*self._tables.arrays, *own)
        self.encode_short: Callable[[], int] | None = None

    def enlarge_cache(self) -> None:
        """Move to a cache of full size, whose page faults a small job would not repay."""
        small, self._cache, self.allowance = self._cache, _empty_cache(CACHE_ENTRIES), math.inf
        copy_entries(small, small.view(np.uint8), self._cache)
        self.resize(self.n_cells)

    def bind(self) -> Callable[[], int]:
        """Fix the kernel's arguments for short texts, so that no call checks their types again."""
        arguments = (self.text, self.segments, self.out, True, 0.0, *self.arrays)
        self.encode_short = bind(encode_segments, *arguments)
        return self.encode_short


class Encoder:
    """Encodes plain text. Any number of threads may use one; each gets a cache of its own."""

    def __init__(self, spec: Spec, program: Program) -> None:
        self.tables = Tables(spec, program)
        self._idle: list[_Workspace] = []
        self._words: dict[bytes, list[int]] = {}

    def clear_cache(self) -> None:
        """Forget every word, and free the memory."""
        self._idle, self._words = [], {}

    def encode_short(self, text: str, as_arrays: bool = False) -> Any:
        """Return one text's ids, with as little work around the kernel as can be.

        They come as a list, or with their starts and ends as an array of three rows. None
        means that the text needs `encode`.
        """
        try:
            if type(text) is str and len(text) > _SHORT_TEXT_BYTES:
                return None
            data = text.encode()
        except UnicodeEncodeError:
            return None
        except AttributeError:
            kind = type(text).__name__
            raise TypeError(
                f"expected a string, got {kind}: for several, use encode_many"
            ) from None
        size = len(data)
        is_word = size <= _WORD_BYTES and not as_arrays
        if is_word and (known := self._words.get(data)):
            return known.copy()
        if size > _SHORT_TEXT_BYTES:
            return None
        work = self._borrow(size)
        work.text_view[:size] = data
        work.segment_view[columns.END] = size
        n = (work.encode_short or work.bind())()
        result: Any = work.out[:, :n].copy() if as_arrays else work.ids_view[:n].tolist()
        self._idle.append(work)
        if n < 0:
            return None
        if is_word:
            if len(self._words) >= _MAX_WORDS:
                self._words = {}
            self._words[data] = result.copy()
        return result

    def encode(
        self,
        texts: Sequence[str],
        offsets: bool = False,
        sampling: float = 0.0,
        seeds: Any = 0,
        opening: Array | None = None,
    ) -> Encoded:
        """Encode texts. `seeds` and `opening` (whether it starts a document) go by text."""
        if len(texts) == 1 and not sampling and opening is None:
            rows = self.encode_short(texts[0], True)
            if rows is not None:
                spans = (rows[1], rows[2]) if offsets else ()
                return Encoded(rows[0], np.array((0, rows.shape[1]), np.int64), *spans)
        data, bounds = utf8_many([*texts, _PADDING])
        segments = np.empty((len(texts), 5), np.int64)
        segments[:, columns.START], segments[:, columns.END] = bounds[:-2], bounds[1:-1]
        segments[:, columns.OPENS], segments[:, columns.SEED] = (
            1 if opening is None else opening,
            seeds,
        )
        if len(data) > MAX_TEXT_BYTES and np.diff(bounds).max() > MAX_TEXT_BYTES:
            raise LimitError(f"a text holds at most {MAX_TEXT_BYTES:,} bytes: cut it into parts")
        work = self._borrow(len(data))
        out = np.empty((3, len(data) + len(texts)), np.int32)
        while (n := encode_segments(data, segments, out, offsets, sampling, *work.arrays)) < 0:
            if n == NO_ROOM:
                check_growth(work.n_cells / 4 / len(data))
                work.resize(4 * work.n_cells)
            elif n == OUT_FULL:
                out = np.empty((3, 2 * out.shape[1]), np.int32)
            elif n == NO_UNKNOWN:
                raise NlpextError("the vocabulary cannot spell this text, and has no unknown piece")
        if work.n_cells > _USUAL_CELLS:
            work.resize(_USUAL_CELLS)
        self._idle.append(work)
        bounds = bounds[:-1]
        bounds[1:] = segments[:, columns.N_PIECES]
        if offsets:
            ids, starts, ends = out[:, :n].copy()
            return Encoded(ids, bounds, starts, ends)
        return Encoded(out[0, :n].copy(), bounds)

    def _borrow(self, n_bytes: int) -> _Workspace:
        try:
            work = self._idle.pop()
        except IndexError:
            work = _Workspace(self.tables, n_bytes > _SMALL_JOB_BYTES)
        work.allowance -= n_bytes
        if work.allowance < 0:
            work.enlarge_cache()
        return work

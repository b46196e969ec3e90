"""The texts of a batch of Docs, from their tokens' hashes. ``doc.text`` is far slower."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arrays import Array, code_points
from ..core.kernel import kernel
from ..core.machine import scale_hash
from .kernels.wide import copy_fields

#: The columns of `tokens` (int64, n × 4).
HASH, START, SPACED, LENGTH = range(4)

_MAX_WORDS = 1 << 16
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SPARE = 8  # code points are copied eight at a time


class TextBuilder:
    """Joins tokens into texts, with a bounded cache from hashes to words.

    A hash means the same word in any memory zone, so the cache never goes stale.
    """

    _points: Array
    _n_words: int
    _n_points: int

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return TextBuilder, ()

    def __call__(
        self, tokens: Array, bounds: Array, look_up: Callable[[Array], list[str]]
    ) -> tuple[str, Array]:
        """Return the texts of the Docs whose tokens these are, joined, and their offsets.

        `look_up` gives the words of the tokens at some positions.
        """
        rows, offsets = np.empty((2, len(tokens)), np.int64), np.zeros(len(bounds), np.int64)
        with self._lock:
            if self._n_words > _MAX_WORDS or 4 * (self._n_words + len(tokens)) > 3 * len(
                self._table
            ):
                self._forget(len(tokens))
            n_new = _find(tokens, bounds, self._table, self._n_points, rows, offsets)
            if n_new:
                self._learn(rows[1, :n_new], look_up)
            points = np.empty(offsets[-1] + _SPARE, np.uint32)
            _write(tokens, rows[0], self._points, points)
        return str(points[:-_SPARE].data, "utf-32-le", "surrogatepass"), offsets

    def _learn(self, places: Array, look_up: Callable[[Array], list[str]]) -> None:
        try:
            new = code_points("".join(look_up(places)))
            start, self._n_points = self._n_points, self._n_points + len(new)
            if self._n_points + _SPARE > len(self._points):
                self._points = np.append(self._points, np.empty(self._n_points + _SPARE, np.uint32))
            self._points[start : self._n_points] = new
            self._n_words += len(places)
        except BaseException:  # the table already points at the words that did not come
            self._forget(0)
            raise

    def _forget(self, n_tokens: int) -> None:
        # Each row: a hash, and where its word starts in `_points`, which is never 0.
        self._table = np.zeros((2 * (_MAX_WORDS + n_tokens), 2), np.int64)
        self._points = np.empty(1 + _SPARE, np.uint32)
        self._n_words, self._n_points = 0, 1


@kernel(_nrt=False)
def _find(
    tokens: Array, bounds: Array, table: Array, n_points: int, rows: Array, offsets: Array
) -> int:
    """Write where each token's word starts, and which tokens are new; return how many are."""
    n_new = 0
    for doc in range(len(bounds) - 1):
        offsets[doc + 1] = offsets[doc]
        for i in range(bounds[doc], bounds[doc + 1]):
            slot = scale_hash(np.uint64(tokens[i, HASH]) * _MIX, len(table))
            while table[slot, 0] != tokens[i, HASH] and table[slot, 1]:
                slot = slot + 1 if slot + 1 < len(table) else 0
            if not table[slot, 1]:
                table[slot, 0], table[slot, 1], rows[1, n_new] = tokens[i, HASH], n_points, i
                n_new, n_points = n_new + 1, n_points + tokens[i, LENGTH]
            rows[0, i] = table[slot, 1]
            offsets[doc + 1] += tokens[i, LENGTH] + tokens[i, SPACED]
    return n_new


@kernel(_nrt=False)
def _write(tokens: Array, sources: Array, known: Array, points: Array) -> None:
    at = 0
    for i in range(len(tokens)):
        for j in range(0, tokens[i, LENGTH], _SPARE):
            copy_fields(known, sources[i] + j, points, at + j, 0, -1, 0)
        at += tokens[i, LENGTH]
        points[at] = 32
        at += tokens[i, SPACED]

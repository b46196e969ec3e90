"""Scoring one sentence, with as little work around the kernel as can be.

The kernels take both `trie` and `kenlm` of `Backend.arrays`. Numba compiles only the branch of
the one that is not None.
"""

from collections.abc import Callable
from functools import cached_property
from operator import not_
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.kernel import bind, kernel
from ..core.strings import find_string
from .kenlm_format import BOS_ID, EOS_ID
from .kenlm_scoring import find_words as find_kenlm_words
from .kenlm_scoring import score_block as score_kenlm_block
from .scoring import WORD_SCORE, score_block, work_for
from .tokenizers import split_at_spaces
from .vocabulary import BOS, EOS, UNK

MAX_BYTES = 1 << 12
MAX_WORDS = MAX_BYTES // 2


@kernel(_nrt=False)
def _score_words(
    trie: Any,
    kenlm: Any,
    buffers: Any,
    chars: Array,
    starts: Array,
    ends: Array,
    bos: bool,
    eos: bool,
) -> tuple[float, int]:
    ids, scores, lengths, work = buffers
    n_words, total = len(starts), 0.0
    first, last = 1 - bos, n_words + 1 + eos
    block = ids[first:last], scores[first:last], lengths[first:last]
    if trie is not None:
        slots, text, offsets, data, layout = trie
        ids[0], ids[n_words + 1] = BOS, EOS
        for i in range(n_words):
            ids[i + 1] = max(UNK, find_string(slots, text, offsets, chars, starts[i], ends[i]))
        if first < last:
            score_block(data, layout, block[0], block[1], block[2], work)
        for i in range(1, last):
            total += scores[i]
    if kenlm is not None:
        ids[0], ids[n_words + 1] = kenlm[2][BOS_ID], kenlm[2][EOS_ID]
        find_kenlm_words(kenlm, chars, starts, ends, ids[1:], work[0])
        score_kenlm_block(kenlm, block[0], block[1], block[2], work)
        for i in range(1, last):
            total = np.float32(total) + scores[i]
    return total, last - 1


@kernel(_nrt=False)
def _score_line(
    trie: Any,
    kenlm: Any,
    buffers: Any,
    chars: Array,
    bounds: Array,
    size: int,
    bos: bool,
    eos: bool,
) -> tuple[float, int]:
    zero = int(np.int64(0))  # a literal would compile what it is passed to twice
    n = split_at_spaces(chars, zero, size, bounds, zero)
    return _score_words(trie, kenlm, buffers, chars, bounds[0][:n], bounds[1][:n], bos, eos)


class SentenceScorer:
    """One thread's buffers, bound to a model's arrays, so that a call allocates nothing.

    Both ways to score return the sentence's total and how many scores it is the sum of.
    """

    def __init__(self, model_arrays: tuple[Any, Any]) -> None:
        size = MAX_WORDS + 2
        self._chars = np.zeros(MAX_BYTES, np.uint8)
        words = [np.empty(size, kind) for kind in (np.int32, np.float32, np.uint8)]
        self._fixed = *model_arrays, (*words, work_for(size))
        self._all_scores = words[1]
        self._arrays = [array[1:] for array in words]
        # Python reads and writes these faster than it does arrays.
        self.text = self._chars.data
        self._ids, self._scores, self._lengths = (array.data for array in self._arrays)

    @cached_property
    def score_line(self) -> Callable[[int, bool, bool], tuple[float, int]]:
        """``score_line(size, bos, eos)`` splits the UTF-8 at the start of `text` at whitespace."""
        bounds = np.empty((2, MAX_WORDS + 2), np.int64)
        return bind(_score_line, *self._fixed, self._chars, bounds, then=(0, True, True))

    @cached_property
    def score_words(self) -> Callable[[Array, Array, Array, bool, bool], tuple[float, int]]:
        """``score_words(data, starts, ends, bos, eos)`` takes `MAX_WORDS` tokens or fewer."""
        places = np.empty(0, np.int64)
        return bind(_score_words, *self._fixed, then=(self._chars, places, places, True, True))

    def words(self, n: int) -> list[tuple[float, int, bool]]:
        """Return the last run's score, n-gram length and whether it is unknown, for each word."""
        unknown = map(not_, self._ids[:n].tolist())  # UNK is 0
        return list(
            zip(self._scores[:n].tolist(), self._lengths[:n].tolist(), unknown, strict=True)
        )

    def marked_scores(self, n: int) -> Array:
        """Return the last run's scores (float32), after that of ``<s>``."""
        return self._all_scores[: n + 1].copy()

    def records(self, n: int) -> Array:
        """Return the same as an array of `WORD_SCORE`."""
        records = np.empty(n, WORD_SCORE)
        self._fill(records.view(np.uint8))
        return records

    @cached_property
    def _fill(self) -> Callable[[Array], None]:
        return bind(_fill_records, *self._arrays, then=(self._chars,))


@kernel(_nrt=False)
def _fill_records(ids: Array, scores: Array, lengths: Array, records: Array) -> None:
    """Write the bytes of `WORD_SCORE` records."""
    for i in range(len(records) // 6):
        bits = np.float32(scores[i]).view(np.uint32)
        for j in range(4):
            records[6 * i + j] = bits >> 8 * j
        records[6 * i + 4], records[6 * i + 5] = lengths[i], ids[i] == UNK

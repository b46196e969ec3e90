"""Counting n-grams by external merge sort: each shard gives a sorted run, and runs are merged.

A run is a stream of blocks of sorted rows (uint32): `order` word ids, then a count. There is a
row for each position of the corpus, so the shorter n-grams are the prefixes of the rows. A row
that reaches the end of its sentence is filled up with ``</s>``.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import prefetch
from .vocabulary import EOS

_AHEAD = 24
_BLOCK = 1 << 15


@kernel(_nrt=False)
def _make_keys(
    ids: Array, places: Array, first: int, last: int, word_bits: int, rank_bits: int, keys: Array
) -> None:
    for rank in range(len(places)):
        prefetch(ids, places[min(rank + _AHEAD, len(places) - 1)] + first)
        key = 0
        for i in range(places[rank] + first, places[rank] + last):
            key = key << word_bits | ids[i]
        keys[rank] = key << rank_bits | rank


@kernel(_nrt=False)
def _reorder(places: Array, keys: Array, mask: int) -> None:
    for i in range(len(keys)):
        prefetch(places, keys[min(i + _AHEAD, len(keys) - 1)] & mask)
        keys[i] = places[keys[i] & mask]
    for i in range(len(keys)):
        places[i] = keys[i]


def sort_ngrams(ids: Array, places: Array, length: int) -> None:
    """Sort `places` (uint32), stably, by the `length` ids (uint32) that start at each.

    This is a radix sort whose digits are as many words as fit beside a rank in 64 bits, so
    that NumPy's vectorised sort does the work.
    """
    word_bits, rank_bits = max(1, int(ids.max(initial=0)).bit_length()), len(places).bit_length()
    step = (63 - rank_bits) // word_bits
    keys = np.empty(len(places), np.int64)
    for last in range(length, 0, -step):
        _make_keys(ids, places, max(0, last - step), last, word_bits, rank_bits, keys)
        keys.sort()
        _reorder(places, keys, (1 << rank_bits) - 1)


@kernel(_nrt=False)
def _gather(ids: Array, places: Array, rows: Array) -> int:
    order, n_rows = rows.shape[1] - 1, 0
    for i in range(len(places)):
        prefetch(ids, places[min(i + _AHEAD, len(places) - 1)])
        word, same = np.uint32(0), n_rows > 0
        for j in range(order):
            following = ids[places[i] + j]
            word = word if word == EOS else following
            rows[n_rows, j] = word
            same &= word == rows[max(n_rows - 1, 0), j]
        rows[n_rows, order] = 0
        n_rows += not same
        rows[n_rows - 1, order] += 1
    return n_rows


def count_run(ids: Array, order: int) -> Iterator[Array]:
    """Count a shard. Its last ``order - 1`` ids (uint32) only complete the rows before them."""
    places = np.arange(len(ids) - order + 1, dtype=np.uint32)
    # What follows a sentence's end is sorted on too, which does no harm to the order of the rest.
    sort_ngrams(ids, places, order)
    for start in range(0, len(places), _BLOCK):
        rows = np.empty((min(_BLOCK, len(places) - start), order + 1), np.uint32)
        yield rows[: _gather(ids, places[start : start + _BLOCK], rows)]


@kernel(_nrt=False)
def _merge(left: Array, right: Array, rows: Array) -> tuple[int, int, int]:
    """Merge until one side runs out. Return the rows taken from each, and the rows written."""
    order = rows.shape[1] - 1
    i = j = n_rows = 0
    while i < len(left) and j < len(right):
        k = 0
        while k < order - 1 and left[i, k] == right[j, k]:
            k += 1
        takes_left, takes_right = left[i, k] <= right[j, k], right[j, k] <= left[i, k]
        for k in range(order):
            rows[n_rows, k] = left[i, k] if takes_left else right[j, k]
        rows[n_rows, order] = left[i, order] * takes_left + right[j, order] * takes_right
        i, j, n_rows = i + takes_left, j + takes_right, n_rows + 1
    return i, j, n_rows


def merge_runs(runs: Sequence[Iterable[Array]]) -> Iterator[Array]:
    """Merge one or more runs, holding a block or two of each at a time."""
    if len(runs) == 1:
        yield from runs[0]
        return
    lefts, rights = merge_runs(runs[: len(runs) // 2]), merge_runs(runs[len(runs) // 2 :])
    left, right = next(lefts, None), next(rights, None)
    while left is not None and right is not None:
        rows = np.empty((min(len(left) + len(right), _BLOCK), left.shape[1]), np.uint32)
        n_left, n_right, n_rows = _merge(left[: _BLOCK // 2], right[: _BLOCK // 2], rows)
        yield rows[:n_rows]
        left = left[n_left:] if n_left < len(left) else next(lefts, None)
        right = right[n_right:] if n_right < len(right) else next(rights, None)
    yield from (block for block in (left, right) if block is not None)
    yield from lefts
    yield from rights

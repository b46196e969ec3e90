"""For byte-level BPE, a hash table of the short words that are one piece.

Walking the trie waits for memory at nearly every letter of a rare word. This waits once, and can
be fetched ahead. A row of `wholes` (uint64, n × 2) is zero, or holds a word's bytes, each one
higher and the first lowest, and above `_MAX_BYTES` of them its id plus one.
"""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.machine import load_word, prefetch, scale_hash
from ...core.trie import NONE
from .cells import SYMBOL, inlined, inner, int64

#: The answer for a word of a kind that the table does not hold.
NOT_HELD = -2
_MAX_BYTES = 13
_ID_SHIFT = np.uint64(8 * (_MAX_BYTES - 8))
_TAIL = (np.uint64(1) << _ID_SHIFT) - np.uint64(1)
_MASKS = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
_ONES, _MIX = np.uint64(0x0101010101010101), np.uint64(0x9E3779B97F4A7C15)


@inlined()
def _home(head: Any, tail: Any, wholes: Array) -> int:
    return scale_hash((head ^ head >> np.uint64(31) ^ tail * _MIX) * _MIX, len(wholes))


@inlined()
def expect_whole(text: Array, at: int, length: int, wholes: Array) -> None:
    """Start fetching the row of a word in UTF-8, which is read 16 bytes at a time."""
    head = load_word(text, at) + _ONES & load_word(_MASKS, min(length, 8))
    tail = load_word(text, at + 8) + _ONES & load_word(_MASKS, min(max(length - 8, 0), 8))
    prefetch(wholes, 2 * _home(head, tail, wholes))


@inner()
def _search(word: Array, wholes: Array) -> tuple[int, Any, Any]:
    """Return the row that holds a word, the empty one for it or `NOT_HELD`, and its two halves."""
    head = tail = np.uint64(0)
    if len(word) > _MAX_BYTES or not len(wholes):
        return int64(NOT_HELD), head, tail
    seen = 0
    for i in range(len(word) - 1, -1, -1):
        byte = (word[np.uint64(i)] & SYMBOL) + 1
        tail = tail << np.uint64(8) | head >> np.uint64(56)
        head, seen = head << np.uint64(8) | np.uint64(byte), seen | byte
    row = _home(head, tail, wholes)
    while wholes[row, 0] and (wholes[row, 0] != head or wholes[row, 1] & _TAIL != tail):
        row = row + 1 if row + 1 < len(wholes) else 0
    return row if seen < 256 else NOT_HELD, head, tail


@inlined()
def find_whole(word: Array, wholes: Array) -> int:
    """Return the piece that a word's cells become, `NONE` or `NOT_HELD`."""
    row = _search(word, wholes)[0]
    return row if row < 0 else int64(wholes[row, 1] >> _ID_SHIFT) - 1


@kernel(_nrt=False)
def add_wholes(symbols: Array, offsets: Array, ids: Array, wholes: Array) -> None:
    """Enter the words whose id is not `NONE`. The table has more rows than there are words."""
    for i in range(len(ids)):
        row, head, tail = _search(symbols[offsets[i] : offsets[i + 1]], wholes)
        if row >= 0 and ids[i] != NONE:
            wholes[row, 0], wholes[row, 1] = head, np.uint64(ids[i] + 1) << _ID_SHIFT | tail

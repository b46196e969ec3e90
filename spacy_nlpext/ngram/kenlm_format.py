"""The layout of KenLM's binary files, format version 5 (Heafield, 2011).

A file is a header, a table of the words' hashes, the n-grams, and usually the words themselves.
The n-grams are in linear probing hash tables, or in a bit-packed trie that runs from an n-gram's
last word to its first. A trie's weights may be quantised, and the high bits of its pointers may
be in an array apart (Raj and Whittaker, 2003).

Only the header is read here. Every table is checked to lie within the file, and the kernels
clamp each index that they read from one.
"""

import struct
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from .trie import BACKOFF, CHILDREN, MAX_ORDER, PROB, WORD

MAGIC = b"mmap lm "
#: The field after those of a `Trie`: the first byte and the length of the array of high bits,
#: and how many low bits a node holds itself.
HIGH_BITS = 4
#: The items of `KenlmLayout.vocabulary`.
IS_PROBING, TABLE, TABLE_SIZE, N_WORDS, BOS_ID, EOS_ID = range(6)
#: The bytes of a 64-bit hash with a word's id, or with the probability of a longest n-gram.
SHORT_ENTRY = 12

_VERSION_LINE = b"mmap lm http://kheafield.com/code format version 5\n"
# After that line come test values, which differ if the machine's byte order or types did.
_START = struct.pack("<56s3f3IQ", _VERSION_LINE, 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
_PARAMETERS = struct.Struct("<B3xfI?3xI")
_PROBING, _REST_PROBING, _TRIE, _QUANT_TRIE, _ARRAY_TRIE, _QUANT_ARRAY_TRIE = range(6)
_MAX_CODE_BITS = 25
_FLOAT, _UNSIGNED_FLOAT, _POINTER = 32, 31, 57


class KenlmLayout(NamedTuple):
    """Where the parts of a file are."""

    #: How many n-grams there are of each length.
    sizes: tuple[int, ...]
    #: int64 (level, field, 4), as `Trie.layout`. For a hash table, `WORD` gives its first byte,
    #: the bytes of an entry, nothing, and the number of entries.
    levels: Array
    #: int64. The ids of the markers are left for the caller to look up.
    vocabulary: Array
    #: The byte at which the words start, each ending in a null; None if they were left out.
    words: int | None


def read_layout(data: Array) -> KenlmLayout:
    """Return the layout of a file's bytes (uint8), or raise `ValueError` with the cause."""
    start = data[: len(_START)].tobytes()
    if b"incomplete" in start:
        raise ValueError("build_binary did not finish writing it")
    if len(start) == len(_START) and start != _START:
        raise ValueError(
            "it is not in format version 5 for little-endian machines: build it again from its "
            "ARPA file, or load that"
        )
    order, multiplier, kind, has_words, version = _unpack(_PARAMETERS.format, data, len(_START))
    if kind > _QUANT_ARRAY_TRIE or version != (kind >= _TRIE):
        raise ValueError(f"its data structure (type {kind}, version {version}) is not known")
    if not 2 <= order <= MAX_ORDER:
        raise ValueError(f"its order must be from 2 to {MAX_ORDER}, and is {order}")
    end = len(_START) + _PARAMETERS.size
    sizes = _unpack(f"<{order}Q", data, end)
    if max(sizes) > 8 * len(data) or sizes[0] >= 1 << 31 or not 1 <= multiplier < 1e3:
        raise ValueError("its header gives sizes that the file cannot hold")
    levels, end = np.zeros((order, HIGH_BITS + 1, 4), np.int64), _aligned(end + 8 * order)
    if kind < _TRIE:
        n_words, table_size = _unpack("<4xI", data, end)[0], _n_buckets(sizes[0], multiplier)
        ngrams = end + 8 + SHORT_ENTRY * table_size
        last = _lay_out_hash_tables(levels, ngrams, sizes, multiplier, kind == _REST_PROBING)
    else:
        (table_size,) = _unpack("<Q", data, end)
        n_words = table_size + 1  # <unk> has no hash
        last = _lay_out_trie(levels, data, end + 8 + 8 * sizes[0], sizes, kind)
    if last > len(data):
        raise ValueError(f"it is cut short: it has {len(data):,} bytes, and needs {last:,}")
    if not 1 <= n_words <= sizes[0] + 1 or (has_words and data[last:][:6].tobytes() != b"<unk>\0"):
        raise ValueError("its words are not where its header puts them")
    vocabulary = np.array([kind < _TRIE, end + 8, table_size, n_words, 0, 0], np.int64)
    return KenlmLayout(sizes, levels, vocabulary, last if has_words else None)


def _unpack(form: str, data: Array, at: int) -> tuple[int, ...]:
    if at + struct.calcsize(form) > len(data):
        raise ValueError("it is cut short")
    return struct.unpack_from(form, data.data, at)


def _aligned(byte: int) -> int:
    return byte + -byte % 8


def _n_buckets(n_entries: int, multiplier: float) -> int:
    return max(n_entries + 1, int(np.float32(multiplier) * np.float32(n_entries)))


def _lay_out_hash_tables(
    levels: Array, end: int, sizes: tuple[int, ...], multiplier: float, has_rest_costs: bool
) -> int:
    """Fill `levels` for tables that start at the byte `end`, and return where they end."""
    weights = 12 if has_rest_costs else 8
    for level, size in enumerate(sizes):
        stride = weights if level == 0 else 8 + weights if level + 1 < len(sizes) else SHORT_ENTRY
        n_entries = _n_buckets(size, multiplier) if level else size + 1
        levels[level, WORD] = end, stride, 0, n_entries
        end += stride * n_entries
    return end


def _lay_out_trie(levels: Array, data: Array, end: int, sizes: tuple[int, ...], kind: int) -> int:
    """Fill `levels` for a trie that starts at the byte `end`, and return where it ends."""
    top = len(sizes) - 1
    weights = {PROB: _UNSIGNED_FLOAT, BACKOFF: _FLOAT}
    if kind in (_QUANT_TRIE, _QUANT_ARRAY_TRIE):
        version, prob_bits, backoff_bits = _unpack("<3B", data, end)
        if version != 2 or not all(1 <= n <= _MAX_CODE_BITS for n in (prob_bits, backoff_bits)):
            raise ValueError("its quantisation is not known")
        weights, end = {BACKOFF: backoff_bits, PROB: prob_bits}, end + 8
        for level in range(1, top + 1):
            for field in (PROB, BACKOFF)[: 1 + (level < top)]:
                levels[level, field, 3] = end
                end += 4 << weights[field]
    for field, bit, width in ((PROB, 0, _FLOAT), (BACKOFF, 32, _FLOAT), (CHILDREN, 64, _POINTER)):
        levels[0, field, :3] = 8 * end + bit, 128, (1 << width) - 1
    end += 16 * (sizes[0] + 2)
    levels[:, WORD, 3], levels[:-1, CHILDREN, 3] = sizes, sizes[1:]

    is_compressed = kind in (_ARRAY_TRIE, _QUANT_ARRAY_TRIE) and top > 1
    version, max_high_bits = _unpack("<2B", data, end) if is_compressed else (0, 0)
    if version:
        raise ValueError("its pointer compression is not known")
    for level in range(1, top + 1):
        widths = {WORD: sizes[0].bit_length()} | (weights if level < top else {PROB: weights[PROB]})
        if level < top:
            widths[CHILDREN] = _low_bits(sizes[level] + 1, sizes[level + 1], max_high_bits)
            if is_compressed:
                length = (sizes[level + 1] >> widths[CHILDREN]) + 1
                levels[level, HIGH_BITS, :3] = _aligned(end) + 8, length, widths[CHILDREN]
                end += 8 * (1 + length) + 7
        bit, stride = 8 * end, sum(widths.values())
        for field, width in widths.items():
            levels[level, field, :3] = bit, stride, (1 << width) - 1
            bit += width
        end += ((sizes[level] + 1) * stride + 7) // 8 + 8
    return end


def _low_bits(n_pointers: int, largest: int, max_high_bits: int) -> int:
    """Return how many bits of a pointer stay in its node: KenLM picks the smallest file."""
    bits = largest.bit_length()
    choices = range(min(bits, max_high_bits) + 1)
    return bits - min(choices, key=lambda high: 64 * (largest >> bits - high) - n_pointers * high)

"""The word cache, and the loops that do most of the encoding by reading it.

Text is taken in chunks: a word with the spaces before it and the punctuation around it. If
the model allows, the punctuation after a word is a chunk of its own, which halves their number.
Text without spaces is cut between any two characters at which the model's `cuts` allow it.

The cache (uint32, 16 to an entry) never grows and needs no clearing: a chunk has a home and three
places beside it, and when all are taken it replaces what is at home. An entry fills
one line of the processor's cache: the chunk's bytes, filled up to 32 with 0xFF (which UTF-8
never holds); seven pieces (id, start, end); and the numbers of pieces and characters.

`text` (uint8) must go on for `PADDING` bytes after its last segment, because it is read many
bytes at a time. `out` (int32, 3 × capacity) holds the pieces' ids, starts and ends.
"""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.machine import bytes_within, load_word, prefetch, scale_hash, trailing_zeros
from ...text.characters import character_at
from .cells import BOUNDARY, inlined, inner, int64
from .wholes import expect_whole
from .wide import copy_fields, equals_filled

PADDING = 68
ID_BITS = 22
ENTRY_WORDS = 16
#: The length of each row of a `queue` (int64, 2 × this): where chunks end, and their entries.
QUEUE_LENGTH = 512
#: The least room in which `find_ends` finds anything.
MIN_LENGTH = 72
#: Starts and ends that only the cache needs go round the first columns of `out`, by this mask.
#: Writing them in their places would wait for memory at each new word.
RING = 15
#: What starts a chunk after an ASCII letter, if the model allows. `_chunk_starts` finds these.
#: The apostrophe is not among them, as some patterns keep it in the word.
CHUNK_MARKS = '\t\n!"#$%&()*+,-./:;?' + "".join(map(chr, range(0x2010, 0x2028)))

#: `cuts` (uint8) is empty, or three tables end to end: each character's class; by two classes, a
#: cut's safety; and by two bytes, the safety that a cut between them must exceed.
SAFETY = BOUNDARY + 8
THRESHOLDS = SAFETY + (1 << 16)

# With `cuts`, the search for spaces goes no further than this, so that it stays linear.
_MAX_SCAN = 1 << 12
_MAX_BYTES, _MAX_PIECES = 31, 7
_PIECES, _COUNTS = 8, 15
_WAYS = 4
_POSITION_BITS = 5
# Row n, of 32 bytes, is 0xFF from byte n on.
_FILL = (255 - 255 * np.tri(_MAX_BYTES + 1, k=-1)).astype(np.uint8).ravel()
_MIX_HEAD, _MIX_TAIL = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


@inlined()
def _chunk_starts(text: Array, at: int, at_marks: int) -> Any:
    """Return a bit for each of the 64 bytes after `at`: whether a chunk starts there."""
    found = bytes_within(text, at, 0x21, 0xFF) & bytes_within(text, at + 1, 0x20, 0x20)
    if at_marks:
        letters = bytes_within(text, at, 0x41, 0x5A) | bytes_within(text, at, 0x61, 0x7A)
        plain = bytes_within(text, at + 1, 0x21, 0x26) | bytes_within(text, at + 1, 0x28, 0x2F)
        plain |= bytes_within(text, at + 1, 0x3A, 0x3B)
        plain |= bytes_within(text, at + 1, 0x3F, 0x3F) | bytes_within(text, at + 1, 0x09, 0x0A)
        # The dashes, quotation marks and dots from U+2010 to U+2027.
        typeset = bytes_within(text, at + 1, 0xE2, 0xE2) & bytes_within(text, at + 2, 0x80, 0x80)
        typeset &= bytes_within(text, at + 3, 0x90, 0xA7)
        found |= letters & (plain | typeset)
    return found


@inner()
def find_ends(text: Array, at: int, end: int, at_marks: int, ends: Array) -> int:
    """Write where the next chunks end, as many as fit, and return their number."""
    n = 0
    while at < end and n + MIN_LENGTH <= len(ends):
        found = _chunk_starts(text, at, at_marks)
        if end - at <= 64:
            found &= (np.uint64(1) << np.uint64(end - at - 1)) - np.uint64(1)
        while found:
            for _ in range(8):  # writing a few too many is quicker than a branch for each
                ends[np.uint64(n)] = at + 1 + trailing_zeros(found)
                n += found != 0
                found &= found - np.uint64(1)
        at += 64
    ends[n] = end
    return n + (at >= end)


@inlined()
def _home(text: Array, at: int, length: int, cache: Array) -> int:
    fill = load_word(_FILL, 32 * min(length, 8))
    head, tail = load_word(text, at) | fill, load_word(text, at + max(length - 8, 0)) | fill
    mixed = (head + np.uint64(length)) * _MIX_HEAD ^ tail * _MIX_TAIL
    return ENTRY_WORDS * scale_hash(mixed, len(cache) // ENTRY_WORDS)


@inlined()
def _place_for(cache: Array, home: int) -> int:
    for way in range(_WAYS):
        if not cache[(home ^ way * ENTRY_WORDS) + _COUNTS]:
            return home ^ way * ENTRY_WORDS
    return home


@inlined()
def _find_cuts(text: Array, at: int, end: int, cuts: Array, ends: Array, n: int) -> int:
    """Add to the `n` in `ends`, a character at a time. Return their new number."""
    point, at = character_at(text, at, end)
    left = int64(cuts[np.uint64(point)])
    while at < end and n + 1 < len(ends):
        ends[np.uint64(n)] = at
        pair = int64(text[np.uint64(at - 1)]) << 8 | text[np.uint64(at)]
        point, at = character_at(text, at, end)
        right = int64(cuts[np.uint64(point)])
        safe = cuts[np.uint64(SAFETY + (left << 8 | right))] > cuts[np.uint64(THRESHOLDS + pair)]
        n += safe | (point == 32) & (pair >> 8 > 32)
        left = right
    ends[n] = end
    return n + (at >= end)


@inner()
def queue_chunks(
    text: Array,
    at: int,
    end: int,
    at_marks: int,
    cuts: Array,
    cache: Array,
    wholes: Array,
    queue: Array,
) -> int:
    """Find the next chunks, and start fetching their entries: the wait for them then overlaps.

    Their rows of `wholes` are fetched too, unless that is empty.
    """
    limit = min(end, at + _MAX_SCAN) if len(cuts) else end
    n = find_ends(text, at, limit, at_marks, queue[0])
    n -= n > 1 and queue[0, n - 1] == limit and limit < end
    i, longest = int64(0), _MAX_BYTES if len(cuts) else end
    while i < n:
        length = queue[0, np.uint64(i)] - at
        if length > longest:
            n, longest = _find_cuts(text, at, end, cuts, queue[0], i), end
            continue
        queue[1, np.uint64(i)] = entry = _home(text, at, length, cache)
        prefetch(cache, entry)
        if len(wholes):
            expect_whole(text, at, length, wholes)
        at, i = at + length, i + 1
    return n


@inlined()
def read_cached(
    text: Array,
    at: int,
    queue: Array,
    i: int,
    n_queued: int,
    cache: Array,
    out: Array,
    n: int,
    position: int,
    spans: bool,
) -> tuple[int, int, int, int]:
    """Write the pieces of queued chunks until one is not cached, or `out` is nearly full.

    Takes and returns the byte, the chunk, the number of pieces and the character reached.
    """
    capacity = out.shape[1]
    while i < n_queued and n + _MAX_PIECES < capacity:
        stop, entry = queue[0, np.uint64(i)], queue[1, np.uint64(i)]
        if stop - at > _MAX_BYTES:
            break
        home, way = entry, 0
        while not equals_filled(text, at, _FILL, 32 * (stop - at), cache, entry):
            way += 1
            if way == _WAYS or not cache[np.uint64(entry + _COUNTS)]:
                return at, i, n, position
            entry = home ^ way * ENTRY_WORDS
        copy_fields(cache, entry + _PIECES, out, n, 0, (1 << ID_BITS) - 1, 0)
        if spans:
            for row in (1, 2):
                shift = ID_BITS + _POSITION_BITS * (row - 1)
                copy_fields(cache, entry + _PIECES, out, row * capacity + n, shift, 31, position)
        counts = int64(cache[np.uint64(entry + _COUNTS)])
        at, i, n, position = stop, i + 1, n + (counts & 0xFF), position + (counts >> 8)
    return at, i, n, position


@inlined()
def remember(
    chunk: Array,
    cache: Array,
    home: int,
    out: Array,
    first: int,
    last: int,
    position: int,
    n_characters: int,
    ring: int,
) -> None:
    """Cache the pieces from `first` to `last` as those of a chunk, if they fit."""
    if len(chunk) > _MAX_BYTES or last - first > _MAX_PIECES:
        return
    entry = _place_for(cache, home)
    for i in range(_PIECES):
        cache[entry + i] = load_word(chunk, 4 * i) | load_word(_FILL, 32 * len(chunk) + 4 * i)
    for i in range(last - first):
        column = first + i & ring
        span = (out[2, column] - position) << _POSITION_BITS | out[1, column] - position
        cache[entry + _PIECES + i] = span << ID_BITS | out[0, first + i]
    cache[entry + _COUNTS] = n_characters << 8 | last - first


@kernel(_nrt=False)
def copy_entries(old: Array, old_bytes: Array, new: Array) -> None:
    """Fill a cache from a smaller one, given also as uint8."""
    for source in range(0, len(old), ENTRY_WORDS):
        if old[source + _COUNTS]:
            length = trailing_zeros(bytes_within(old_bytes, 4 * source, 0xFF, 0xFF))
            entry = _place_for(new, _home(old_bytes, 4 * source, length, new))
            for i in range(ENTRY_WORDS):
                new[entry + i] = old[source + i]


@kernel(_nrt=False)
def find_chunks(text: Array, offsets: Array, ends: Array) -> int:
    """Write where each chunk of the texts ends, and return how many. `ends` has room to spare."""
    n = int64(0)
    for i in range(len(offsets) - 1):
        if offsets[i] < offsets[i + 1]:
            n += find_ends(text, offsets[i], offsets[i + 1], int64(0), ends[n:])
    return n

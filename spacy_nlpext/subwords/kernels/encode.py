"""From text to ids: read the cache, and take each chunk that it lacks through the model.

A chunk is encoded apart from its neighbours. That gives the ids of the whole text as long as
no step and no piece reaches across a space, which `chunking` checks for each model, and the
chunk does not end in one once it is normalised, which is checked here.
"""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .cache import MIN_LENGTH, RING, find_ends, queue_chunks, read_cached, remember
from .calls import call_algorithm
from .cells import NO_ROOM, START_SHIFT, SYMBOL, end_of, inner, int64, utf8_of, word_end
from .steps import FIRST, LAST, OPENING, is_one_word, run_steps
from .wholes import NOT_HELD, find_whole
from .words import (
    ALGORITHM,
    AT_PUNCTUATION,
    BYTE_IDS,
    FALLBACK,
    FLOAT32_SUMS,
    FUSE,
    MARGIN,
    MAX_CHUNKED,
    POSITION,
    TOTAL,
    UNK_ID,
    whole_piece,
)

#: Failures besides `NO_ROOM`: `out` is too small, or there is no piece for the unknown.
OUT_FULL, NO_UNKNOWN = -2, -3
#: The columns of `segments` (int64): its bytes, whether it opens a text, its random seed, and,
#: as the result, how many pieces there are up to its end.
START, END, OPENS, SEED, N_PIECES = range(5)
#: For BPE, `shortcuts` (uint8) is 1 for a piece that a word spelt like it becomes, and this for
#: one that even dropout leaves whole. For other algorithms it is empty.
ALWAYS_WHOLE = 2

# The spacing of single-precision numbers at SentencePiece's highest running score. A path that
# wins by less than this for each symbol depends on the text before it, so it is not cached.
_ROUNDING = 2.0**-7
# After a call's misses reach one for so many rows, reading a table through is quicker than
# waiting for its rows one by one, provided that it fits in the processor's cache.
_ROWS_A_MISS, _MAX_FETCHED_ROWS = 200, 1 << 19
# `wholes` is fetched ahead while there is a miss for every so many pieces.
_PIECES_A_MISS = 64


@inner()
def _fetch_tables(nodes: Array, merges: Array) -> int:
    """Read every line of the tables, and return a sum so that the reads are not compiled away."""
    total = 0
    for i in range(0, len(nodes) if len(nodes) <= _MAX_FETCHED_ROWS else 0, 5):
        total += nodes[i, 0]
    for i in range(0, len(merges) if len(merges) <= _MAX_FETCHED_ROWS else 0, 4):
        total += merges[i, 0]
    return total


@inner()
def write_path(
    word: Array, path: Array, settings: Array, out: Array, n: int, position: int, ring: int
) -> int:
    """Add a word's pieces to the `n` in `out`, replacing its unknowns. Return the new number.

    The start and end of piece i go to column ``i & ring``.
    """
    start, after_unknown = 0, False
    for entry in path:
        piece, end = entry >> 32, entry & POSITION
        if piece < 0 and settings[FALLBACK]:
            packed, width = utf8_of(word[start] & SYMBOL)
        elif piece < 0 and settings[UNK_ID] < 0:
            return NO_UNKNOWN
        else:
            packed, width = -1, 1
        if n + width > out.shape[1]:
            return OUT_FULL
        if piece < 0 and packed < 0 and after_unknown and settings[FUSE]:
            out[2, n - 1 & ring] = position + end_of(word[end - 1])
            width = 0
        for i in range(width):
            stand_in = UNK_ID if packed < 0 else BYTE_IDS + (packed >> 8 * i & 0xFF)
            out[0, n] = piece if piece >= 0 else settings[stand_in]
            out[1, n & ring] = position + (word[start] >> START_SHIFT)
            out[2, n & ring] = position + end_of(word[end - 1])
            n += 1
        start, after_unknown = end, piece < 0
    return n


@kernel(_nrt=False)
def encode_segments(
    text: Array,
    segments: Array,
    out: Array,
    spans: bool,
    sampling: float,
    classes: Array,
    steps: Array,
    data: Array,
    codes: Array,
    nodes: Array,
    merges: Array,
    scores: Array,
    shortcuts: Array,
    wholes: Array,
    cuts: Array,
    one_word: Array,
    settings: Array,
    cache: Array,
    queue: Array,
    random: Array,
    cells: Array,
    scratch: Array,
    floats: Array,
) -> int:
    """Encode segments of `text` into `out`; return the number of pieces, or a failure.

    Starts and ends count characters within the segment, and are complete only with `spans`.
    `sampling` is BPE's dropout, Unigram's alpha, or 0. `scratch` (int64)
    is twice as long as a row of `cells`, and `floats` (float64) as long.
    """
    n, n_misses, at_marks = int64(0), 0, settings[AT_PUNCTUATION]
    float32_sums = settings[FLOAT32_SUMS] != 0 and not sampling
    cuts = cuts[: 0 if sampling else len(cuts)]  # dropout acts on whole words
    walked, homes = nodes[: 0 if len(wholes) else len(nodes)], merges[: len(merges) // 2]
    ring = -1 if spans else RING
    for segment in range(len(segments)):
        begin, end = segments[segment, START], segments[segment, END]
        chunked = end - begin <= settings[MAX_CHUNKED]
        random[0] = segments[segment, SEED]
        at, position, summed, floats[TOTAL] = begin, int64(0), n, 0.0
        chunk = n_queued = int64(0)
        while at < end:
            if chunk == n_queued and chunked:
                ahead = wholes[: len(wholes) if n_misses * _PIECES_A_MISS > n else 0]
                n_queued = queue_chunks(text, at, end, at_marks, cuts, cache, ahead, queue)
                chunk = int64(0)
            # A cached chunk is known to be a text's first one by its lack of a space.
            cached = chunked and not sampling
            if at == begin:
                cached = cached and segments[segment, OPENS] != 0 and text[at] != 32
            if cached:
                at, chunk, n, position = read_cached(
                    text, at, queue, chunk, n_queued, cache, out, n, position, spans
                )
                if chunk == n_queued:
                    continue

            stop, entry = queue[0, chunk] if chunked else end, queue[1, chunk]
            chunk, n_misses = chunk + 1, n_misses + 1
            if n_misses == (len(walked) + len(homes)) // _ROWS_A_MISS:
                scratch[0] = _fetch_tables(walked, homes)
            row, n_cells, n_characters = int64(0), stop - at, stop - at
            is_ready = is_one_word(text[at:stop], one_word, cells)
            while not is_ready:
                place = FIRST | OPENING * segments[segment, OPENS] if at == begin else 0
                row, n_cells, n_characters, is_open = run_steps(
                    text[at:stop], place | LAST * (stop == end), classes, steps, data, cells
                )
                if n_cells == NO_ROOM:
                    return NO_ROOM
                cached = cached and not is_open
                if not is_open or stop == end:
                    break
                # Growing by half each time keeps the work linear.
                find_ends(
                    text,
                    min(stop + (stop - at) // 2, end - 1),
                    end,
                    at_marks,
                    queue[0, :MIN_LENGTH],
                )
                stop, n_queued = queue[0, 0], chunk

            first, start, path = n, int64(0), cells[1 - row]
            while start < n_cells:
                word = cells[row][start : word_end(cells[row], start, n_cells)]
                start += len(word) + 1
                if not len(word):
                    continue
                piece = NOT_HELD if sampling else find_whole(word, wholes)
                if piece == NOT_HELD:
                    piece = whole_piece(word, codes, nodes) if len(shortcuts) else -1
                    piece = piece if piece >= 0 and shortcuts[piece] > (sampling > 0) else -1
                if piece >= 0:
                    m, path[0] = 1, piece << 32 | len(word)
                else:
                    for i in range(summed if float32_sums else n, n):
                        floats[TOTAL] = np.float32(floats[TOTAL] + scores[out[0, i]])
                    m = call_algorithm(
                        settings[ALGORITHM],
                        (word, codes, nodes, merges, scores, settings, scratch, floats, sampling,
                         random, path),
                    )  # fmt: skip
                    if float32_sums and floats[MARGIN] <= _ROUNDING * len(word):
                        cached = False
                n = summed = write_path(word, path[:m], settings, out, n, position, ring)
                if n < 0:
                    return n
            if cached:
                remember(text[at:stop], cache, entry, out, first, n, position, n_characters, ring)
            at, position = stop, position + n_characters
        segments[segment, N_PIECES] = n
    return n

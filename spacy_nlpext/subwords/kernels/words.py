"""The algorithms that turn one word into pieces: BPE, WordPiece and Unigram.

All take the same arguments. They read a word's cells, write its `path` and return how many pieces
it has. An entry of a path is ``id << 32 | end``: a piece, or `UNKNOWN`, and the cell at which it
ends. `codes` and `nodes` are a trie of the pieces, and `settings` (int64) is indexed by the names
below. `scratch` (int64) has room for 8n + 8 numbers, and `floats` (float64) for 2n + 4.
"""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ...core.machine import bit_length, choose, load_word, scale_hash
from ...core.trie import NONE, ROOT, code_of, step, value_at
from .calls import call_algorithm
from .cells import END_OF_WORD, SYMBOL, inlined, inner, int64, uniform

UNKNOWN = NONE
POSITION = (1 << 32) - 1

#: The algorithm's address; the unknown piece's id or -1; whether a run of unknowns is one piece;
#: the node from which a word's later pieces are matched; whether `END_OF_WORD` can stand alone;
#: the longest word that WordPiece takes; whether scores are summed over the whole text in single
#: precision; the longest segment that is taken chunk by chunk; whether chunks also end at
#: punctuation; whether unknown characters become bytes; and the ids of those 256 bytes.
ALGORITHM, UNK_ID, FUSE, CONTINUING, END_ALONE, MAX_WORD, FLOAT32_SUMS, MAX_CHUNKED = range(8)
AT_PUNCTUATION, FALLBACK, BYTE_IDS = range(8, 11)
#: In `floats`, Unigram keeps the text's score so far, and by how much the word's path beats its
#: closest rival, which is 0 if it has an unknown piece.
TOTAL, MARGIN = 0, 1

#: A row of the merge table is ``left << 32 | right`` (or `EMPTY`) and ``rank << 32 | result``.
#: A pair lies in its home row or the next, unless the key at home is marked `CROWDED`. Homes lie
#: in the first half. The last of `FILTER_SHARE` parts has a bit set for each pair, by its hash:
#: that is small enough to stay in the processor's cache, and turns away most other pairs.
FILTER_SHARE = 64
EMPTY, CROWDED = 1 << 61, 1 << 62
MERGE_HASH = np.uint64(0x9E3779B97F4A7C15)
_NO_MERGE = (1 << 63) - 1
_RANK = ~POSITION
_REBASE_ABOVE = 100_000.0  # where SentencePiece brings its running score back to zero


@inlined()
def _merge_of(merges: Array, left: int, right: int) -> int:
    """Look a pair up. Whether it merges follows no pattern, so most look-ups take no jump."""
    key = left << 32 | right
    hashed, n_filter_rows = np.uint64(key) * MERGE_HASH, len(merges) // FILTER_SHARE
    bit, vacant = scale_hash(hashed, 128 * n_filter_rows), len(merges) - n_filter_rows - 2
    may_merge = int64(load_word(merges, 2 * (vacant + 2) + (bit >> 6))) >> (bit & 63) & 1
    slot = np.uint64(choose(may_merge != 0, scale_hash(hashed, len(merges) // 2), vacant))
    if merges[slot, 0] & CROWDED:
        while merges[slot, 0] & ~CROWDED != key and merges[slot, 0] != EMPTY:
            slot += np.uint64(1)
    else:
        slot += np.uint64(merges[slot, 0] != key)
    return choose(merges[slot, 0] & ~CROWDED == key, merges[slot, 1], _NO_MERGE)


@inlined()
def _set_merge(tree: Array, i: int, merge: int) -> None:
    """Enter the merge at position `i` in a tournament of ``rank << 32 | position``."""
    node, best = np.uint64(len(tree) // 2 + i), merge & _RANK | i
    while node > 1:
        tree[node] = best
        best = min(best, tree[node ^ np.uint64(1)])
        node >>= np.uint64(1)
    tree[1] = best


@inlined()
def whole_piece(word: Array, codes: Array, nodes: Array) -> int:
    """Return the piece that spells a word, or `NONE`."""
    node = int64(ROOT)
    for cell in word:
        node = step(nodes, node, code_of(codes, cell & SYMBOL))
        if node == NONE:
            return NONE
    return value_at(nodes, node)


@inner()
def bpe(
    word: Array,
    codes: Array,
    nodes: Array,
    merges: Array,
    _scores: Array,
    settings: Array,
    scratch: Array,
    _floats: Array,
    dropout: float,
    random: Array,
    path: Array,
) -> int:
    """Apply the best merge, the leftmost of equals, until none is left (Sennrich et al. 2016).

    With `dropout`, each merge is passed over with that probability in each round (Provilkov
    et al. 2020). Takes O(n log n) time.
    """
    n = i = int64(0)
    while i < len(word):
        node = int64(settings[CONTINUING] if i else ROOT)
        joined = i + 2 == len(word) and word[i + 1] & SYMBOL == END_OF_WORD
        for _ in range(2 if joined and not settings[END_ALONE] else 1):
            node = NONE if node == NONE else step(nodes, node, code_of(codes, word[i] & SYMBOL))
            i += 1
        piece = UNKNOWN if node == NONE else value_at(nodes, node)
        path[n] = piece << 32 | i
        n += piece != UNKNOWN or settings[UNK_ID] >= 0 or settings[FALLBACK] != 0
    if n < 2:
        return n

    # A tree of even depth, and an unknown symbol at n as both ends' neighbour, spare jumps.
    size, none = 1 << bit_length(n), int64(_NO_MERGE)
    tree, rest = scratch[: 2 * size], scratch[2 * size :]
    offers, after, before = rest[: n + 1], rest[n + 1 : 2 * n + 2], rest[2 * n + 2 : 3 * n + 3]
    passed = rest[3 * n + 3 :]
    path[n] = UNKNOWN << 32
    for i in range(n):
        after[i], before[i] = i + 1, i - 1 if i else n
        offers[i] = _merge_of(merges, path[i] >> 32, path[i + 1] >> 32)
    for i in range(size):
        tree[size + i] = choose(i < n, offers[min(i, n)], none) & _RANK | i
    for i in range(size - 1, 0, -1):
        tree[i] = min(tree[2 * i], tree[2 * i + 1])
    n_passed = 0
    while tree[1] < _NO_MERGE & _RANK:
        i = tree[1] & POSITION
        if dropout and uniform(random) < dropout:
            passed[n_passed] = i
            n_passed += 1
            _set_merge(tree, i, none)
            continue
        while n_passed:
            n_passed -= 1
            _set_merge(tree, passed[n_passed], offers[passed[n_passed]])
        gone = after[i]
        piece, left, right = offers[i] & POSITION, before[i], after[gone]
        path[i], after[i], before[right] = piece << 32 | path[gone] & POSITION, right, i
        offers[i] = _merge_of(merges, piece, path[right] >> 32)
        offers[left] = _merge_of(merges, path[left] >> 32, piece)
        _set_merge(tree, gone, none)
        _set_merge(tree, i, offers[i])
        _set_merge(tree, left, offers[left])
    m = i = int64(0)
    while i < n:
        path[m] = path[i]
        m, i = m + 1, after[i]
    return m


@inner()
def wordpiece(
    word: Array,
    codes: Array,
    nodes: Array,
    _merges: Array,
    _scores: Array,
    settings: Array,
    _scratch: Array,
    _floats: Array,
    _sampling: float,
    _random: Array,
    path: Array,
) -> int:
    """Take the longest piece each time (Wu et al. 2016). If none fits, the word is unknown."""
    stranded = len(word) - 1 if word[-1] & SYMBOL == END_OF_WORD and not settings[END_ALONE] else 0
    n = start = 0
    while start < len(word):
        node, end, piece = int64(settings[CONTINUING] if start else ROOT), start, UNKNOWN
        for i in range(start, len(word) if node != NONE else start):
            node = step(nodes, node, code_of(codes, word[i] & SYMBOL))
            if node == NONE:
                break
            if value_at(nodes, node) != NONE and i + 1 != stranded:
                end, piece = i + 1, value_at(nodes, node)
        if piece == UNKNOWN or len(word) > settings[MAX_WORD]:
            path[0] = UNKNOWN << 32 | len(word)
            return 1
        path[n] = piece << 32 | end
        n, start = n + 1, end
    return n


@inner()
def unigram(
    word: Array,
    codes: Array,
    nodes: Array,
    _merges: Array,
    scores: Array,
    settings: Array,
    back: Array,
    floats: Array,
    alpha: float,
    random: Array,
    path: Array,
) -> int:
    """Find the likeliest path (Kudo 2018) or, given `alpha`, draw one by probability ** alpha.

    The last of `scores` is an unknown character's. With `FLOAT32_SUMS`, sums go on from
    ``floats[TOTAL]`` and round as SentencePiece's do.
    """
    n, single = len(word), settings[FLOAT32_SUMS] and not alpha
    best, margins = floats[2 : n + 3], floats[n + 3 : 2 * n + 4]
    for i in range(n + 1):
        best[i] = -np.inf
    best[0], frontier = floats[TOTAL] if single else 0.0, 0
    for start in range(n):
        base = best[start]
        if single and abs(base) > _REBASE_ABOVE:
            for i in range(start, frontier + 1):
                best[i] = np.float32(best[i] - base)
            base = 0.0
        node = int64(ROOT)
        for end in range(start + 1, n + 1):
            node = step(nodes, node, code_of(codes, word[end - 1] & SYMBOL))
            piece = UNKNOWN if node == NONE else value_at(nodes, node)
            if piece != UNKNOWN or end == start + 1:
                frontier, total = max(frontier, end), base + scores[piece]
                if alpha:
                    # Keeping each edge by its share of the weight so far draws from all paths.
                    total = base + alpha * scores[piece]
                    high, low = max(total, best[end]), min(total, best[end])
                    best[end] = high + np.log1p(np.exp(low - high))
                    wins = uniform(random) < np.exp(total - best[end])
                else:
                    total = np.float64(np.float32(total)) if single else total
                    wins, gap = total > best[end], abs(total - best[end])
                    margins[end] = gap if wins else min(margins[end], gap)
                    best[end] = max(total, best[end])
                if wins:
                    back[end] = piece << 32 | start
            if node == NONE:
                break
    m, end, margin = 0, n, np.inf
    while end:
        margin = min(margin, margins[end] if back[end] >= 0 else 0.0)
        path[m] = back[end] & _RANK | end
        m, end = m + 1, back[end] & POSITION
    for i in range(m // 2):
        path[i], path[m - 1 - i] = path[m - 1 - i], path[i]
    floats[TOTAL], floats[MARGIN] = best[n], margin
    return m


@kernel(_nrt=False)
def encode_words(
    symbols: Array,
    offsets: Array,
    codes: Array,
    nodes: Array,
    merges: Array,
    scores: Array,
    settings: Array,
    scratch: Array,
    floats: Array,
    random: Array,
    paths: Array,
    bounds: Array,
) -> None:
    """Write the paths of words end to end, and where each ends to ``bounds[1:]``."""
    for i in range(len(offsets) - 1):
        word, path = symbols[offsets[i] : offsets[i + 1]], paths[bounds[i] :]
        floats[TOTAL] = 0
        bounds[i + 1] = bounds[i] + call_algorithm(
            settings[ALGORITHM],
            (word, codes, nodes, merges, scores, settings, scratch, floats, 0.0, random, path),
        )

"""The kernels that score with one of KenLM's binary files.

`model` is the file's bytes, then the `levels` and `vocabulary` of its `KenlmLayout`. Ids are as
in `scoring`. KenLM looks an n-gram up from its last word backwards. Here a block of words does
so a level at a time, so that their waits for memory overlap. Weights are added in KenLM's order
and in float32, so the scores are the same to the last bit.
"""

from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import load_word, prefetch
from .kenlm_format import HIGH_BITS, IS_PROBING, N_WORDS, SHORT_ENTRY, TABLE, TABLE_SIZE
from .scoring import BLOCK, N_WORK_ROWS
from .trie import BACKOFF, CHILDREN, PROB, WORD, fetch, field_of, read, weight

_MURMUR, _MURMUR_SHIFT = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)
_CONTEXT_FACTOR, _WORD_FACTOR = np.uint64(8978948897894561157), np.uint64(17894857484156487943)
_HALF, _LOW_HALF, _SIGN = np.uint64(32), (1 << 32) - 1, 1 << 31
_AHEAD = 16
# The rows of the work array, by a word's place. For the longest n-gram found so far they hold the
# range of those that extend it to the left (in a hash table: its hash, and 1 if there are any),
# and its back-off weight as bits. `_KEPT` is the length of the longest that a later word can use.
_FIRST, _END, _BACKOFF, _KEPT = range(4)
# Then the places whose n-gram was found at this level, those being searched for, and each search's
# next node and the range of word ids that is left.
_FOUND, _OPEN, _AT, _LOWEST, _HIGHEST = range(4, 9)


@kernel(_nrt=False, forceinline=True)
def _murmur(chars: Array, start: int, end: int) -> Any:
    """Return the MurmurHash64A (Appleby, 2008) of some bytes, with the seed 0."""
    hashed, tail_start = np.uint64(end - start) * _MURMUR, end - (end - start & 7)
    for i in range(start, tail_start, 8):
        mixed = load_word(chars, i) * _MURMUR
        hashed = (hashed ^ (mixed ^ mixed >> _MURMUR_SHIFT) * _MURMUR) * _MURMUR
    if tail_start < end:
        tail = np.uint64(0)
        if tail_start + 8 <= len(chars):
            tail = load_word(chars, tail_start) & np.uint64((1 << 8 * (end - tail_start)) - 1)
        else:
            for i in range(tail_start, end):
                tail |= np.uint64(chars[i]) << np.uint64(8 * (i - tail_start))
        hashed = (hashed ^ tail) * _MURMUR
    hashed = (hashed ^ hashed >> _MURMUR_SHIFT) * _MURMUR
    return hashed ^ hashed >> _MURMUR_SHIFT


@kernel(_nrt=False, forceinline=True)
def _probe(data: Array, base: int, stride: int, size: int, slot: int, key: Any) -> int:
    """Return the first byte of a key's entry in a linear probing table, or 0 if it has none."""
    for _ in range(size):
        found = load_word(data, base + slot * stride)
        if found == key:
            return base + slot * stride
        if not found:
            break
        slot = slot + 1 if slot + 1 < size else 0
    return 0


@kernel(_nrt=False, forceinline=True)
def _pivot(first: int, end: int, lowest: int, highest: int, wanted: int) -> int:
    """Return where an interpolation search looks next, among values that are spread evenly."""
    return min(
        first + int((wanted - lowest + 0.5) / (highest - lowest + 1) * (end - first)), end - 1
    )


@kernel(_nrt=False)
def find_words(
    model: Any, chars: Array, starts: Array, ends: Array, ids: Array, work: Array
) -> None:
    """Write each word's id (int32), which is 0 for an unknown one. `work` is int64, one a word."""
    data, _, vocabulary = model
    base, size, is_probing = vocabulary[TABLE], vocabulary[TABLE_SIZE], vocabulary[IS_PROBING]
    for i in range(len(starts) + _AHEAD):
        if i < len(starts):
            key = _murmur(chars, starts[i], ends[i])
            work[i] = key
            if is_probing:
                prefetch(data, base + SHORT_ENTRY * np.int64(key % np.uint64(size)))
        if i < _AHEAD:
            continue
        key, word = np.uint64(work[i - _AHEAD]), 0
        if is_probing:
            entry = _probe(data, base, SHORT_ENTRY, size, int(np.int64(key % np.uint64(size))), key)
            word = int(np.int64(load_word(data, entry + 4) >> _HALF)) if entry else 0
        else:
            first, end, lowest, highest = 0, size, 0, _LOW_HALF
            while first < end and not word:
                at = _pivot(first, end, lowest, highest, int(np.int64(key >> _HALF)))
                found = load_word(data, base + 8 * at)
                if found < key:
                    first, lowest = at + 1, int(np.int64(found >> _HALF))
                elif found > key:
                    end, highest = at, int(np.int64(found >> _HALF))
                else:
                    word = at + 1
        ids[i - _AHEAD] = word if word < vocabulary[N_WORDS] else 0


@kernel(_nrt=False, forceinline=True)
def _pointer(data: Array, levels: Array, level: int, node: int) -> int:
    """Return where a node's children start in the next level of a trie."""
    base, length, n_low_bits, _ = field_of(levels, level, HIGH_BITS)
    high = 0
    while length > 1:  # the last item of the array that is not above the node
        half = length >> 1
        high += half * (load_word(data, base + 8 * (high + half)) <= np.uint64(node))
        length -= half
    children = field_of(levels, level, CHILDREN)
    return min(high << n_low_bits | read(data, children, node), children[3])


@kernel(_nrt=False, forceinline=True)
def _take(model: Any, level: int, node: int, i: int, scores: Array, work: Array) -> None:
    """Make an n-gram the longest found for the word at `i`. In a hash table, `node` is a byte."""
    data, levels, vocabulary = model
    is_top = level == len(levels) - 1
    if vocabulary[IS_PROBING]:
        if is_top:  # its entry ends with the probability, and the file may too
            weights = np.int64(load_word(data, node + 4) >> _HALF)
        else:
            weights = np.int64(load_word(data, node + 8 * (level > 0)))
        prob, backoff = np.uint32(weights).view(np.float32), int(weights >> 32 & _LOW_HALF)
        work[_END, i] = not weights & _SIGN  # the sign of the probability is a flag
    else:
        prob, backoff = weight(data, field_of(levels, level, PROB), node), 0
        if not is_top:
            stored = np.float32(weight(data, field_of(levels, level, BACKOFF), node))
            backoff = int(np.int64(stored.view(np.uint32)))
            work[_FIRST, i] = _pointer(data, levels, level, node)
            work[_END, i] = _pointer(data, levels, level, node + 1)
    scores[i], work[_BACKOFF, i] = -abs(prob), backoff
    if not is_top and backoff != _SIGN:  # -0.0 marks an n-gram that is nobody's context
        work[_KEPT, i] = level + 1


@kernel(_nrt=False)
def _search_tables(model: Any, level: int, ids: Array, n_open: int, work: Array) -> int:
    """Look for the open n-grams. List those found, each with its entry in `_AT`."""
    data, levels, _ = model
    base, stride, _, size = field_of(levels, level, WORD)
    for i in work[_OPEN, :n_open]:
        word = max(ids[i - level], ~ids[i - level])
        key = np.uint64(work[_FIRST, i]) * _CONTEXT_FACTOR ^ np.uint64(word + 1) * _WORD_FACTOR
        work[_FIRST, i], work[_AT, i] = key, key % np.uint64(size)
        prefetch(data, base + stride * work[_AT, i])
        prefetch(data, base + stride * (work[_AT, i] + 3))
    n_found = 0
    for i in work[_OPEN, :n_open]:
        work[_AT, i] = _probe(data, base, stride, size, work[_AT, i], np.uint64(work[_FIRST, i]))
        work[_FOUND, n_found] = i
        n_found += work[_AT, i] > 0
    return n_found


@kernel(_nrt=False)
def _search_trie(model: Any, level: int, ids: Array, n_open: int, work: Array) -> int:
    """As `_search_tables`, with interpolation searches that take each step together."""
    data, levels, vocabulary = model
    words, n_found = field_of(levels, level, WORD), 0
    for i in work[_OPEN, :n_open]:
        work[_LOWEST, i], work[_HIGHEST, i] = 0, vocabulary[N_WORDS]
    while n_open:
        n_left = 0
        for i in work[_OPEN, :n_open]:
            wanted = max(ids[i - level], ~ids[i - level])
            first, end = work[_FIRST, i], work[_END, i]
            work[_AT, i] = _pivot(first, end, work[_LOWEST, i], work[_HIGHEST, i], wanted)
            fetch(data, words, work[_AT, i])
            work[_OPEN, n_left] = i
            n_left += first < end
        n_open = 0
        for i in work[_OPEN, :n_left]:
            wanted, word = max(ids[i - level], ~ids[i - level]), read(data, words, work[_AT, i])
            is_above = word > wanted
            work[_FIRST + is_above, i] = work[_AT, i] + 1 - is_above
            work[_LOWEST + is_above, i] = word + 1 - 2 * is_above
            work[_FOUND, n_found], work[_OPEN, n_open] = i, i
            n_found, n_open = n_found + (word == wanted), n_open + (word != wanted)
    return n_found


@kernel(_nrt=False)
def score_block(model: Any, ids: Array, scores: Array, lengths: Array, work: Array) -> None:
    """Score a few hundred words, as `scoring.score_block` does."""
    _, levels, vocabulary = model
    is_probing, zero = vocabulary[IS_PROBING], int(np.int64(0))  # a literal would compile twice
    base, stride, _, _ = field_of(levels, zero, WORD)
    unigrams = field_of(levels, zero, PROB)
    for i in range(len(ids)):
        word = max(ids[i], ~ids[i])
        prefetch(model[0], base + stride * word if is_probing else (unigrams[0] >> 3) + 16 * word)
    for i in range(len(ids)):
        word = max(ids[i], ~ids[i])
        work[_FIRST, i], work[_KEPT, i], work[_FOUND, i], lengths[i] = word, 0, i, 1
        _take(model, zero, base + stride * word if is_probing else word, i, scores, work)
    n_found = len(ids)
    for level in range(1, len(levels)):
        n_open = 0
        for context in work[_FOUND, :n_found]:
            i = context + 1
            if i < len(ids) and ids[i] >= 0:
                scores[i] += np.uint32(work[_BACKOFF, context]).view(np.float32)
                work[_OPEN, n_open] = i
                n_open += (lengths[i] == level) & (
                    work[_END, i] > work[_FIRST, i] * (1 - is_probing)
                )
        if is_probing:
            n_found = _search_tables(model, level, ids, n_open, work)
        else:
            n_found = _search_trie(model, level, ids, n_open, work)
        for i in work[_FOUND, :n_found]:
            _take(model, level, work[_AT, i], i, scores, work)
            lengths[i] = level + 1


@kernel(_nrt=False)
def score_blocks(model: Any, ids: Array, scores: Array, lengths: Array, work: Array) -> None:
    """Score any number of words, as `scoring.score_blocks` does."""
    for stop in range(len(ids), 0, -BLOCK):
        start = max(0, stop - BLOCK - len(model[1]) + 1)
        score_block(model, ids[start:stop], scores[start:stop], lengths[start:stop], work)


@kernel
def advance(model: Any, before: Array, word: int, after: Array) -> tuple[Any, int]:
    """As `scoring.advance`. A state holds the ids of the last words, the latest first."""
    n_context = 0
    while n_context < len(model[1]) - 1 and 0 <= before[n_context] < model[2][N_WORDS]:
        n_context += 1
    size = n_context + 1
    ids, scores = np.empty(size, np.int32), np.empty(size, np.float32)
    lengths, work = np.empty(size, np.uint8), np.empty((N_WORK_ROWS, size + 1), np.int64)
    for i in range(n_context):
        ids[i] = before[n_context - 1 - i]
    ids[n_context] = word
    score_block(model, ids, scores, lengths, work)
    for i in range(len(after)):
        after[i] = ids[n_context - i] if i < work[_KEPT, n_context] else -1
    return scores[n_context], lengths[n_context]

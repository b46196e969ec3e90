"""The kernels that score word ids with a `Trie`.

Ids (int32) lie end to end. One that has no context, such as a sentence's ``<s>``, is stored as
its complement ``~id``. A word's score is that of the longest n-gram that ends in it, plus the
back-off weights of the longer contexts (Katz, 1987).
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import bit_length, choose, prefetch
from .trie import (
    BACKOFF,
    CHILDREN,
    PROB,
    WORD,
    children_of,
    fetch,
    field_of,
    read,
    read_bits,
    size_of,
    weight,
)

#: What `full_scores` tells of a word.
WORD_SCORE = np.dtype([("log_prob", np.float32), ("ngram_length", np.uint8), ("oov", np.bool_)])

BLOCK = 512  # words searched together: what they fetch must stay in the first caches
_MAX_STEPS = 32
_LINE_BITS = 512
# With more steps to go, a search reads what many others do; with fewer, it stays in one line.
_COLD_STEPS = (6, 10)
# The rows of the work array. A search looks for the word at `_PLACE` under the context `_NODE`,
# among the nodes from `_FIRST` to `_REACH` further on. The next four rows hold the searches in
# order of length: their place again, the word, and the bits at which their range starts and ends.
N_WORK_ROWS = 10
_PLACE, _NODE, _FIRST, _REACH, _SOURCE, _WANTED, _AT, _END, _N_LONGER, _BEST = range(N_WORK_ROWS)


@kernel(_nrt=False, forceinline=True)
def _start_searches(
    data: Array, layout: Array, level: int, ids: Array, scores: Array, n_searches: int, work: Array
) -> int:
    """Add each context's back-off and find its children. Return the longest search's steps.

    `_N_LONGER` gets, for each number of steps, how many searches need more.
    """
    place, node, first, reach = work[_PLACE], work[_NODE], work[_FIRST], work[_REACH]
    children, backoffs = field_of(layout, level, CHILDREN), field_of(layout, level, BACKOFF)
    n_longer, spread = work[_N_LONGER], 0
    for steps in range(_MAX_STEPS + 1):
        n_longer[steps] = 0
    for a in range(n_searches):
        i = np.uint64(place[a])
        scores[i] += weight(data, backoffs, node[a])
        start, n_children = children_of(data, children, node[a])
        # Ids rise from 0, so a word is among the first id + 1: few, if the word is common.
        further = min(n_children - 1, ids[i])
        first[a], reach[a] = start, further
        n_longer[np.uint64(bit_length(max(further, 0)))] += 1
        spread |= max(further, 0)
    n_before = 0
    for steps in range(bit_length(spread), -1, -1):
        n_longer[steps], n_before = n_before, n_before + n_longer[steps]
    return bit_length(spread)


@kernel(_nrt=False, forceinline=True)
def _search(data: Array, words: Any, ids: Array, n_searches: int, most: int, work: Array) -> None:
    """Move each search to the last word of its range that is not above the one wanted.

    The binary searches take each step together, so that their waits for memory overlap. The
    longest are put first, which makes those still open at any step a prefix.
    """
    base, stride, mask, _ = words
    place, first, reach, n_longer = work[_PLACE], work[_FIRST], work[_REACH], work[_N_LONGER]
    source, wanted, at, end = work[_SOURCE], work[_WANTED], work[_AT], work[_END]
    for a in range(n_searches):
        further = max(reach[a], 0)
        steps = bit_length(further)
        k = np.uint64(n_longer[np.uint64(steps)])
        n_longer[np.uint64(steps)] += 1
        bit = base + first[a] * stride
        # The first word to look at, and two cache lines that hold all of a short range.
        prefetch(data, bit + (stride << steps >> 1) >> 3)
        prefetch(data, bit >> 3)
        prefetch(data, bit + min(further * stride, _LINE_BITS) >> 3)
        source[k], wanted[k] = place[a], ids[np.uint64(place[a])] | reach[a] >> 63  # -1: no range
        at[k], end[k] = bit, bit + further * stride
    for steps in range(most, 0, -1):
        jump = stride << steps - 1
        for j in range(n_longer[steps]):
            probe = min(at[j] + jump, end[j])
            at[j] = choose(read_bits(data, probe, mask) <= wanted[j], probe, at[j])
            if _COLD_STEPS[0] <= steps <= _COLD_STEPS[1]:
                prefetch(data, min(at[j] + (jump >> 1), end[j]) >> 3)


@kernel(_nrt=False)
def score_block(
    data: Array, layout: Array, ids: Array, scores: Array, lengths: Array, work: Array
) -> None:
    """Score a few hundred words a level at a time, without branching on what is found."""
    place, node, best = work[_PLACE], work[_NODE], work[_BEST]
    source, wanted, at = work[_SOURCE], work[_WANTED], work[_AT]
    unigrams = field_of(layout, 0, PROB)
    for i in range(len(ids)):
        word = max(ids[i], ~ids[i])
        fetch(data, unigrams, word)
        place[i], node[i], best[i], scores[i], lengths[i] = i + 1, word, word, 0, 1
    n_searches = len(ids) - 1
    for level in range(1, len(layout)):
        words, probs = field_of(layout, level, WORD), field_of(layout, level, PROB)
        most = _start_searches(data, layout, level - 1, ids, scores, n_searches, work)
        _search(data, words, ids, n_searches, most, work)
        children = field_of(layout, level, CHILDREN)
        base, stride, mask, _ = words
        n_found = 0
        for k in range(n_searches):
            place[np.uint64(n_found)], node[np.uint64(n_found)] = source[k], at[k]
            n_found += read_bits(data, at[k], mask) == wanted[k]
        per_bit, n_searches = 1 / stride, 0
        for k in range(n_found):
            found, child = np.uint64(place[k]), int((node[k] - base) * per_bit + 0.5)
            fetch(data, probs, child)
            fetch(data, children, child + 1)
            best[found], scores[found], lengths[found] = child, 0, level + 1
            following = place[k] + 1
            place[np.uint64(n_searches)], node[np.uint64(n_searches)] = following, child
            n_searches += following < len(ids)
        if not n_searches:
            break
    for i in range(len(ids)):
        prob = weight(data, field_of(layout, lengths[i] - 1, PROB), best[i])
        scores[i] = prob if ids[i] < 0 else prob + scores[i]


def work_for(n_words: int) -> Array:
    """Return the work array for a block of this many words and their context."""
    return np.empty((N_WORK_ROWS, n_words + _MAX_STEPS + 1), np.int64)


@kernel(_nrt=False)
def score_blocks(
    data: Array, layout: Array, ids: Array, scores: Array, lengths: Array, work: Array
) -> None:
    """Score any number of words, `BLOCK` at a time."""
    # From the end, as a block starts with the context of its first word and scores that wrongly.
    for stop in range(len(ids), 0, -BLOCK):
        start = max(0, stop - BLOCK - len(layout) + 1)
        score_block(data, layout, ids[start:stop], scores[start:stop], lengths[start:stop], work)


def in_blocks(score: Callable[..., None], ids: Array) -> tuple[Array, Array]:
    """Call a `score_blocks` that is bound to its model, and return the scores and lengths."""
    scores, lengths = np.empty(len(ids), np.float32), np.empty(len(ids), np.uint8)
    score(ids, scores, lengths, work_for(min(len(ids), BLOCK)))
    return scores, lengths


def score_ids(data: Array, layout: Array, ids: Array) -> tuple[Array, Array]:
    """Return each id's log10 probability (float32) and the length of its n-gram (uint8)."""
    return in_blocks(partial(score_blocks, data, layout), ids)


@kernel(_nrt=False)
def sum_sentences(
    scores: Array, starts: Array, ends: Array, in_float32: bool, totals: Array
) -> None:
    """Write the sum of each range of scores to `totals` (float64)."""
    for sentence in range(len(totals)):
        total, rounded = 0.0, np.float32(0)
        for i in range(starts[sentence], ends[sentence]):
            total, rounded = total + scores[np.uint64(i)], rounded + scores[np.uint64(i)]
        totals[sentence] = rounded if in_float32 else total


@kernel(_nrt=False)
def advance(data: Array, layout: Array, before: Any, word: int, after: Any) -> tuple[Any, int]:
    """Score a word after a state, and write the next state. Return as `score_ids` does.

    A state (int64) holds the node of the last word, of the last two, and so on; -1 for those
    that are absent or cannot affect a later score. The two states may be one array.
    """
    top = len(layout) - 1
    score, length = np.float32(0), 0
    for level in range(len(after) - 1, top - 1, -1):
        after[level] = -1
    for level in range(top, -1, -1):
        node = word if level == 0 else -1
        context = before[level - 1] if level else -1
        if 0 <= context < size_of(layout, level - 1):
            words = field_of(layout, level, WORD)
            low, span = children_of(data, field_of(layout, level - 1, CHILDREN), context)
            span = min(span, word + 1)
            while span > 1:
                half = span >> 1
                low = choose(read(data, words, low + half) <= word, low + half, low)
                span -= half
            if span and read(data, words, low) == word:
                node = low
            elif not length:
                score += weight(data, field_of(layout, level - 1, BACKOFF), context)
        if node >= 0 and not length:
            score += weight(data, field_of(layout, level, PROB), node)
            length = level + 1
        if level < top:
            matters = node >= 0 and (
                children_of(data, field_of(layout, level, CHILDREN), node)[1] > 0
                or weight(data, field_of(layout, level, BACKOFF), node) != 0
            )
            after[level] = node if matters else -1
    return score, length

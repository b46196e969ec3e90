"""The word and character n-grams of texts, counted under 64-bit hashes.

Case and width are folded (NFKC). A word is a run of letters and digits, one symbol (``+``, an
emoji) or one character of a script written without spaces, so Chinese needs no segmenter.
Character n-grams stay inside a word padded with a space at each end; in a run of Chinese they
are 1 to 3 characters long.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..core.arrays import Array, code_points, offsets_of
from ..core.kernel import kernel
from ..core.keytable import probe
from ..core.unicode import class_table
from .chinese import HAN

_GAP, _LETTER, _SYMBOL, _UNSPACED = range(4)
_CLASSES = {
    _LETTER: r"\p{L}\p{N}\p{M}",
    _SYMBOL: r"\p{S}",
    _UNSPACED: HAN + r"\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}",
    _GAP: r"\p{Variation_Selector}",
}
# The planes from here on hold only ideographs, tags and private use.
_TABLE_END = 0x20000
_IDEOGRAPHS_END = 0x40000
_MAX_UNSPACED_LENGTH = 3
_SEED = np.uint64(0xCBF29CE484222325)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_ONE = np.uint64(1)


class TermCounts(NamedTuple):
    """The distinct terms of each text, in order of first occurrence, words before characters."""

    #: Hashes (uint64). The lowest bit is set for a character n-gram.
    keys: Array
    #: Occurrences (int32).
    counts: Array
    #: Where each text's terms start, then their total (int64).
    offsets: Array


def fold(text: str) -> str:
    """Fold case and width: ``Ｃafé`` gives ``café``."""
    return normalize("NFKC", text).casefold()


def count_terms(
    texts: Sequence[str],
    word_ngrams: tuple[int, int] | None,
    char_ngrams: tuple[int, int] | None,
    punctuation: bool = False,
) -> TermCounts:
    """Count the n-grams whose length is in these ranges. `punctuation` makes marks words."""
    folded = list(map(fold, texts))
    offsets = np.array([0, len(folded[0])]) if len(folded) == 1 else offsets_of(folded)
    ranges = (*(word_ngrams or (1, 0)), *(char_ngrams or (1, 0)))
    points = code_points("".join(folded))
    return TermCounts(*_count(points, offsets, _classes(punctuation), *ranges))


def count_token_terms(
    words: Array, offsets: Array, ngrams: tuple[int, int]
) -> tuple[TermCounts, Array]:
    """Count the n-grams of texts whose tokens are hashes (uint64). A hash of 0 is stepped over.

    Also return where each term stands in its text, as a first token and the one after its last
    (int32 ``[terms, 2]``): the first of the places where it steps over least.
    """
    keys, counts, starts, places = _count_tokens(words, offsets, *ngrams)
    return TermCounts(keys, counts, starts), places


@cache
def _classes(punctuation: bool) -> Array:
    marks = (_SYMBOL if punctuation else _GAP, r"\p{P}")
    return class_table([*_CLASSES.items(), marks], _TABLE_END, _GAP)


@kernel
def _class_of(point: int, classes: Array) -> int:
    if point < _TABLE_END:
        return classes[point]
    return _UNSPACED if point < _IDEOGRAPHS_END else _GAP


@kernel
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _MULTIPLIER
    return state ^ (state >> np.uint64(29))


@kernel
def _word_grams(
    points: Array, classes: Array, low: int, high: int, words: Array, out: Array
) -> int:
    """Write the keys of a text's word n-grams to `out`, and return how many there are."""
    n_words = 0
    before = _GAP
    for point in points:
        kind = _class_of(point, classes)
        if kind == _LETTER and before == _LETTER:
            words[n_words - 1] = _mix(words[n_words - 1], np.uint64(point))
        elif kind != _GAP:
            words[n_words] = _mix(_SEED, np.uint64(point))
            n_words += 1
        before = kind
    size = 0
    for start in range(n_words):
        state = _MULTIPLIER
        for length in range(1, min(high, n_words - start) + 1):
            state = _mix(state, words[start + length - 1])
            if length >= low:
                out[size] = state & ~_ONE
                size += 1
    return size


@kernel
def _char_grams(points: Array, classes: Array, low: int, high: int, out: Array, size: int) -> int:
    """Write the keys of a text's character n-grams to ``out[size:]``, and return the new size."""
    end = 0
    while end < len(points):
        start = end
        kind = _class_of(points[start], classes)
        while end < len(points) and _class_of(points[end], classes) == kind:
            end += 1
        if kind == _GAP:
            continue
        pad, shortest, longest = (
            (0, 1, _MAX_UNSPACED_LENGTH) if kind == _UNSPACED else (1, low, high)
        )
        for first in range(start - pad, end + pad):
            state = _SEED
            for last in range(first, min(first + longest, end + pad)):
                state = _mix(state, np.uint64(points[last] if start <= last < end else 32))
                if last - first + 1 >= shortest:
                    out[size] = state | _ONE
                    size += 1
    return size


@kernel
def _count(
    points: Array,
    offsets: Array,
    classes: Array,
    word_low: int,
    word_high: int,
    char_low: int,
    char_high: int,
) -> tuple[Array, Array, Array]:
    # A word of one character, with its padding, has at most six n-grams.
    per_point = word_high + (max(char_high + 3, 6) if char_high else 0)
    longest = 0
    for i in range(len(offsets) - 1):
        longest = max(longest, offsets[i + 1] - offsets[i])
    words = np.empty(longest, np.uint64)
    found = np.empty(longest * per_point, np.uint64)
    slots = np.empty(4 * len(found) + 1, np.int32)
    keys = np.empty(len(points) * per_point, np.uint64)
    counts = np.empty(len(keys), np.int32)
    starts = np.zeros(len(offsets), np.int64)
    size = 0
    for i in range(len(offsets) - 1):
        text = points[offsets[i] : offsets[i + 1]]
        n_found = _word_grams(text, classes, word_low, word_high, words, found)
        if char_high:
            n_found = _char_grams(text, classes, char_low, char_high, found, n_found)
        n_slots = 1
        while n_slots < 2 * n_found:
            n_slots *= 2
        for slot in range(n_slots):
            slots[slot] = -1
        for j in range(n_found):
            slot = probe(found[j], keys, slots, n_slots - 1)
            if slots[slot] < 0:
                slots[slot] = size
                keys[size] = found[j]
                counts[size] = 0
                size += 1
            counts[slots[slot]] += 1
        starts[i + 1] = size
    return keys[:size], counts[:size], starts


@kernel
def _count_tokens(
    words: Array, offsets: Array, low: int, high: int
) -> tuple[Array, Array, Array, Array]:
    per_token, longest = high - low + 1, 0
    for i in range(len(offsets) - 1):
        longest = max(longest, offsets[i + 1] - offsets[i])
    kept = np.empty(longest, np.int32)
    slots = np.empty(4 * longest * per_token + 1, np.int32)
    keys = np.empty(len(words) * per_token, np.uint64)
    counts, places = np.empty(len(keys), np.int32), np.empty((len(keys), 2), np.int32)
    starts = np.zeros(len(offsets), np.int64)
    size = 0
    for i in range(len(offsets) - 1):
        text, n_kept, n_slots = words[offsets[i] : offsets[i + 1]], 0, 1
        for token in range(len(text)):
            kept[n_kept] = token
            n_kept += text[token] != 0
        while n_slots < 2 * n_kept * per_token:
            n_slots *= 2
        for slot in range(n_slots):
            slots[slot] = -1
        for start in range(n_kept):
            state = _MULTIPLIER
            for end in range(start, min(start + high, n_kept)):
                state = _mix(state, text[kept[end]])
                if end - start + 1 < low:
                    continue
                slot = probe(state & ~_ONE, keys, slots, n_slots - 1)
                if slots[slot] < 0:
                    slots[slot], keys[size], counts[size] = size, state & ~_ONE, 0
                    size += 1
                term, first, after = slots[slot], kept[start], kept[end] + 1
                if not counts[term] or after - first < places[term, 1] - places[term, 0]:
                    places[term, 0], places[term, 1] = first, after
                counts[term] += 1
        starts[i + 1] = size
    return keys[:size], counts[:size], starts, places[:size]

"""How alike two words are, by their vectors, their letters and the word lists."""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from .cosines import dot
from .words import COMMON, FUNCTION, NOUN_SHIFT, NUMBER, WHEN, WHERE, WHY, WordTable

#: From this similarity up, two words count as one.
SYNONYM = 0.8
MIN_STEM = 4
_MIN_SHARED_LETTERS = 0.7
_WITH_NOUNS = WHEN | WHERE | WHY


def best_matches(
    asked: WordTable, ours: Array, stored_ids: Array, stored: WordTable, theirs: Array
) -> tuple[Array, Array]:
    """Return the similarity of each asked word's best match, and of each stored word's."""
    table = np.empty((len(ours), len(theirs)), np.float32)
    best, back = np.empty(len(ours), np.float32), np.empty(len(theirs), np.float32)
    write_similarities(asked, ours, stored_ids, stored, theirs, table, best, back)
    return best, back


@kernel(fastmath=True, _nrt=False)
def write_similarities(
    asked: WordTable,
    ours: Array,
    stored_ids: Array,
    stored: WordTable,
    theirs: Array,
    table: Array,
    best: Array,
    back: Array,
) -> None:
    """Write each asked word's similarity with each stored one, and the rows' and columns' maxima.

    It is the cosine, or for a rare word that looks like a slip or an inflection, the share of
    letters in common. A function word matches only itself, but "when" also matches "hours".
    """
    back[: len(theirs)] = 0
    for i in range(len(ours)):
        word, row, most = np.uint32(ours[i]), table[i], np.float32(0)
        same, flags = stored_ids[word], asked.flags[word]
        if flags & FUNCTION and not flags & (_WITH_NOUNS | _WITH_NOUNS << NOUN_SHIFT):
            for j in range(len(theirs)):
                value = np.float32(theirs[j] == same)
                row[j], most, back[j] = value, max(most, value), max(back[j], value)
            best[i] = most
            continue
        vector, letters = asked.vectors[word], asked.letters[word]
        scale, place = asked.contrasts[word, 0], asked.contrasts[word, 1]
        for j in range(len(theirs)):
            other, value = np.uint32(theirs[j]), np.float32(0)
            other_flags = stored.flags[other]
            if same == other:
                value = np.float32(1)
            elif _asks_for(flags, other_flags):
                value = np.float32(SYNONYM)
            elif not (flags | other_flags) & FUNCTION:
                value = dot(vector, stored.vectors[other])
                is_rare = not flags & (other_flags & COMMON | NUMBER)
                if is_rare and letters[0] == stored.letters[other, 0]:
                    start, end, longer = shared_letters(letters, stored.letters[other])
                    if start + end >= max(_MIN_SHARED_LETTERS * longer, MIN_STEM):
                        value = max(value, np.float32((start + end) / (longer + 0.1)))
                if (
                    scale
                    and scale == stored.contrasts[other, 0]
                    and place == stored.contrasts[other, 1]
                ):
                    value = np.float32(1)  # largest and biggest
            row[j], most, back[j] = value, max(most, value), max(back[j], value)
        best[i] = most


@kernel(_nrt=False)
def _asks_for(one: int, other: int) -> bool:
    """Tell from two words' flags whether either is a question word that asks for the other."""
    return (one & other >> NOUN_SHIFT | other & one >> NOUN_SHIFT) & _WITH_NOUNS > 0


@kernel(_nrt=False)
def shared_letters(one: Array, other: Array) -> tuple[int, int, int]:
    """Return how many letters two words share at the start and at the end, and the longer's."""
    n = m = start = end = 0
    for i in range(len(one)):
        n, m = n + (one[i] > 0), m + (other[i] > 0)
    while start < min(n, m) and one[start] == other[start]:
        start += 1
    while start + end < min(n, m) and one[n - 1 - end] == other[m - 1 - end]:
        end += 1
    return start, end, max(n, m)

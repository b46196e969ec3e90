"""Building a `Trie` from lists of n-grams in any order."""

from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import LimitError
from ..core.kernel import kernel
from ..core.machine import prefetch
from .runs import sort_ngrams
from .trie import Level, Trie

MAX_WORDS = 4_000_000_000  # in the rows of one level, which are sorted by uint32 places
_REPEATED, _NO_CONTEXT = 1, 2
_AHEAD = 16


class MisplacedError(ValueError):
    """An n-gram that has no place in the trie. The message completes a sentence about it."""

    def __init__(self, cause: str, row: int) -> None:
        super().__init__(cause)
        self.row = row


@kernel(_nrt=False)
def _arrange(
    contexts: Array,
    context_order: Array,
    children: Array,
    rows: Array,
    order: Array,
    weights: Array,
    level: Level,
) -> tuple[int, Any]:
    """Fill a level, and the `children` of its contexts. Return a fault and its row.

    Both lists are read through the orders that sort them, which saves a copy of each.
    """
    length, node = contexts.shape[1], 0
    for parent in range(len(contexts)):
        prefetch(contexts, length * context_order[min(parent + _AHEAD, len(contexts) - 1)])
        children[parent], context = node, context_order[parent]
        while node < len(rows):
            row, j = order[node], 0
            while j < length and rows[row, j] == contexts[context, j]:
                j += 1
            if j < length:
                break
            if node > children[parent] and rows[row, length] == level.words[node - 1]:
                return _REPEATED, row
            level.words[node] = rows[row, length]
            level.probs[node], level.backoffs[node] = weights[row, 0], weights[row, 1]
            soon = order[min(node + _AHEAD, len(rows) - 1)]
            prefetch(rows, (length + 1) * soon)
            prefetch(rows, (length + 1) * soon + length)
            prefetch(weights, 2 * soon)
            node += 1
    children[len(contexts)] = node
    if node < len(rows):
        return _NO_CONTEXT, order[node]
    return 0, np.uint32(0)


def sorted_order(rows: Array) -> Array:
    """Return the order (uint32) that sorts rows of ids (uint32), stably."""
    if rows.size > MAX_WORDS:
        raise LimitError(f"the n-grams of one order may hold {MAX_WORDS:,} words")
    places = np.arange(0, rows.size, rows.shape[1], dtype=np.uint32)
    sort_ngrams(rows.reshape(-1), places, rows.shape[1])
    places //= rows.shape[1]
    return places


class Assembler:
    """Takes the n-grams of each length in turn, starting with one unigram for every id."""

    def __init__(self) -> None:
        self._levels: list[Level] = []
        self._contexts = np.empty((1, 0), np.uint32), np.zeros(1, np.uint32)

    def add(self, rows: Array, weights: Array) -> None:
        """Add rows of ids (uint32), each with its log probability and back-off (float32)."""
        order = sorted_order(rows)
        words, children = np.empty(len(rows), np.uint32), np.empty(len(rows) + 1, np.uint32)
        probs, backoffs = np.empty((2, len(rows)), np.float32)
        level = Level(words, probs, backoffs, children)
        parents = self._levels[-1].children if self._levels else np.empty(2, np.uint32)
        fault, row = _arrange(*self._contexts, parents, rows, order, weights, level)
        if fault:
            cause = "is listed twice" if fault == _REPEATED else "has a context that is not listed"
            raise MisplacedError(cause, row)
        self._levels.append(level)
        self._contexts = rows, order

    def finish(self) -> Trie:
        """Return the trie."""
        return Trie.from_levels(self._levels)

"""Building a trie of counts from sorted n-grams, and linking each n-gram to its suffix.

The links give Kneser-Ney its continuation counts, and each n-gram its lower-order estimate.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import choose, prefetch
from .vocabulary import EOS, Vocabulary
from .workspace import Workspace


class CountLevel(NamedTuple):
    """The n-grams of one length, arranged as in a `Trie` (all uint32)."""

    words: Array
    counts: Array
    children: Array


@kernel(_nrt=False)
def _append(
    rows: Array, previous: Array, sizes: Array, words: Array, counts: Array, children: Array
) -> None:
    """Add rows to the levels, which are the rows of the last three arrays."""
    order = len(previous)
    for row in range(len(rows)):
        word, count = rows[row, 0], rows[row, order]
        while sizes[0] <= word:  # a unigram's node is its id, whether or not it occurs
            children[0, sizes[0]] = sizes[1]
            sizes[0] += 1
        counts[0, word] += count
        is_new = word != previous[0]
        previous[0] = word
        for level in range(1, order):
            if word == EOS:
                break
            word = rows[row, level]
            is_new |= word != previous[level]
            previous[level] = word
            node = np.uint64(sizes[level])
            words[level, node] = word
            if level + 1 < order:
                children[level, node] = sizes[level + 1]
            sizes[level] += is_new
            counts[level, np.uint64(sizes[level] - 1)] += count


def build_levels(
    run: Iterable[Array], order: int, vocabulary: Vocabulary, workspace: Workspace
) -> list[CountLevel]:
    """Return the counts of a sorted run's n-grams and of all their prefixes, as a trie."""
    n_words = len(vocabulary.table)
    room = max(vocabulary.n_tokens, n_words) + 1
    words, counts, children = (
        workspace.zeros(order * room, np.uint32).reshape(order, room) for _ in range(3)
    )
    sizes, previous = np.zeros(order + 1, np.int64), np.full(order, -1, np.int64)
    n_rows = 0
    for rows in run:
        _append(rows, previous, sizes, words, counts, children)
        n_rows += len(rows)
        if n_rows * order > workspace.chunk:
            workspace.release()
            n_rows = 0
    children[0, sizes[0] : n_words] = sizes[1]
    words[0, :n_words] = np.arange(n_words)
    sizes[0] = n_words
    children[np.arange(order), sizes[:-1]] = sizes[1:]
    return [
        CountLevel(words[level, :size], counts[level, :size], children[level, : size + 1])
        for level, size in enumerate(sizes[:-1])
    ]


@kernel(_nrt=False, forceinline=True)
def find_child(words: Array, low: int, span: int, word: int) -> int:
    """Return the last of `span` nodes from `low` whose word is not above `word`, or `low`."""
    while span > 1:
        half = span >> 1
        low = choose(words[np.uint64(low + half)] <= word, low + half, low)
        span -= half
    return low


@kernel(_nrt=False)
def _link(
    children: Array,
    parent_links: Array,
    words: Array,
    links: Array,
    lowest: int,
    lower_children: Array,
    lower_words: Array,
    extensions: Array,
) -> None:
    """Link the children of some parents, if the parent's own link is in a window.

    The suffix of ``a b c`` is the child ``c`` of the suffix of ``a b``. The window starts at
    the node `lowest`, whose children start at ``lower_children[0]``.
    """
    n_parents, n_lower = len(parent_links), len(lower_children) - 1
    for parent in range(n_parents):
        prefetch(lower_children, parent_links[min(parent + 32, n_parents - 1)] - lowest)
        soon = parent_links[min(parent + 16, n_parents - 1)] - lowest
        if 0 <= soon < n_lower:
            middle = np.int64(lower_children[soon]) + np.int64(lower_children[soon + 1]) >> 1
            prefetch(lower_words, middle)
            prefetch(extensions, middle)
        suffix = parent_links[parent] - lowest
        if 0 <= suffix < n_lower:
            low = first = int(np.int64(lower_children[suffix]))
            for node in range(children[parent], children[parent + 1]):
                high = min(lower_children[suffix + 1], first + words[node] + 1)  # ids rise from 0
                low = find_child(lower_words, low, high - low, words[node])
                links[node] = low
                extensions[low] += 1


def link_suffixes(
    levels: Sequence[CountLevel], workspace: Workspace
) -> tuple[list[Array], list[Array]]:
    """Return each node's suffix in the level below, and how many nodes have it as their suffix.

    Both are uint32 arrays by level. The top level has none of the second.
    """
    links = [np.zeros(len(levels[0].words), np.uint32)]
    extensions = [workspace.zeros(len(level.words), np.uint32) for level in levels[:-1]]
    if len(levels) > 1:
        links.append(levels[1].words)
        for part in workspace.chunks(0, len(links[1])):
            np.add.at(extensions[0], links[1][part], np.uint32(1))
    for depth in range(2, len(levels)):
        lowest, lower, level = levels[depth - 2 : depth + 1]
        links.append(workspace.zeros(len(level.words), np.uint32))
        for low, high in workspace.parent_ranges(lowest.children, workspace.window):
            for first, last in workspace.parent_ranges(lower.children, workspace.chunk):
                _link(
                    lower.children[first : last + 1],
                    links[depth - 1][first:last],
                    level.words,
                    links[depth],
                    low,
                    lowest.children[low : high + 1],
                    lower.words,
                    extensions[depth - 1],
                )
    return links, extensions

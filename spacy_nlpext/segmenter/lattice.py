"""The word lattice of one text, and the paths that the dictionary modes take through it.

An edge is a row of start, end and lexicon entry (int32). Edges are sorted by start, then end.
The smallest piece at each place is always an edge, with the entry `UNKNOWN` if it is no word, so
a path exists. A path is written into `cuts`, one flag for each character: a word ends with it.
"""

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.machine import choose
from ..core.trie import NONE, ROOT, code_of, expect_pair, step, value_at
from .protect import HARD_BREAK, JOINED

UNKNOWN = 0
START, END, ENTRY = range(3)
# A big trie is not in the processor's cache, so its nodes are fetched this many characters early.
_PREFETCH_DISTANCE = 10


@kernel
def find_edges(codes: Array, nodes: Array, folded: Array, gaps: Array) -> Array:
    """Return every word of a trie in a text, as far as the gaps allow it."""
    n = len(folded)
    edges = np.empty((2 * n + 64, 3), np.int32)
    while True:
        count = start = 0
        last_row = len(edges) - 1
        while start < n:
            if start + _PREFETCH_DISTANCE + 1 < n:
                expect_pair(codes, nodes, folded, start + _PREFETCH_DISTANCE)
            piece_end = start + 1
            while gaps[piece_end] == JOINED:
                piece_end += 1
            piece = np.uint64(min(count, last_row))
            edges[piece, START], edges[piece, END], edges[piece, ENTRY] = start, piece_end, UNKNOWN
            count += 1
            node = ROOT
            for end in range(start + 1, n + 1):
                node = step(nodes, node, code_of(codes, folded[np.uint64(end - 1)]))
                if node == NONE:
                    break
                entry, gap = value_at(nodes, node), gaps[np.uint64(end)]
                # Written whether or not it is a word, which spares a branch that is hard to guess.
                row = choose(end == piece_end, piece, np.uint64(min(count, last_row)))
                edges[row, START], edges[row, END] = start, end
                edges[row, ENTRY] = max(entry, UNKNOWN)
                count += (entry != NONE) & (gap != JOINED) & (end > piece_end)
                if gap == HARD_BREAK:
                    break
            start = piece_end
        if count <= last_row:
            return edges[:count]
        edges = np.empty((count + 1, 3), np.int32)


@kernel(_nrt=False)
def cut_forward(codes: Array, nodes: Array, folded: Array, gaps: Array, cuts: Array) -> None:
    """Forward MaxMatch: take the longest word from the left. It needs no lattice."""
    start = 0
    while start < len(folded):
        if start + _PREFETCH_DISTANCE + 2 < len(folded):
            expect_pair(codes, nodes, folded, start + _PREFETCH_DISTANCE)
            expect_pair(codes, nodes, folded, start + _PREFETCH_DISTANCE + 1)
        longest, node = start + 1, ROOT
        for end in range(start + 1, len(folded) + 1):
            node = step(nodes, node, code_of(codes, folded[np.uint64(end - 1)]))
            if node == NONE:
                break
            gap = gaps[np.uint64(end)]
            longest = choose((value_at(nodes, node) != NONE) & (gap != JOINED), end, longest)
            if gap == HARD_BREAK:
                break
        while gaps[np.uint64(longest)] == JOINED:
            longest += 1
        cuts[np.uint64(longest - 1)] = True
        start = longest


@kernel
def cut_backward(edges: Array, cuts: Array) -> None:
    """Backward MaxMatch: take the longest word from the right."""
    earliest = np.empty(len(cuts) + 1, np.int32)
    for edge in range(len(edges) - 1, -1, -1):
        earliest[edges[edge, END]] = edges[edge, START]
    end = len(cuts)
    while end > 0:
        cuts[end - 1] = True
        end = earliest[end]


@kernel
def cut_bidirectional(forward: Array, cuts: Array) -> None:
    """Bidirectional MaxMatch: wherever the two paths part, keep the backward one in `cuts`
    unless the forward one has fewer words, or as many and fewer of one character."""
    start = extra_words = extra_singles = 0
    for i in range(len(cuts)):
        extra_words += int(forward[i]) - int(cuts[i])
        extra_singles += int(forward[i] and (i == start or forward[i - 1]))
        extra_singles -= int(cuts[i] and (i == start or cuts[i - 1]))
        if forward[i] and cuts[i]:
            if extra_words < 0 or (extra_words == 0 and extra_singles < 0):
                for j in range(start, i):
                    cuts[j] = forward[j]
            start, extra_words, extra_singles = i + 1, 0, 0


@kernel
def cheapest_paths(edges: Array, costs: tuple[Array, ...], n: int) -> tuple[Array, Array]:
    """Return the cost of the best path to each gap (float64), and that path's last edge.

    Both have a column for each array of entries' `costs`.
    """
    totals, last_edges = np.empty((n + 1, len(costs))), np.empty((n + 1, len(costs)), np.int32)
    for gap in range(n + 1):
        for path in range(len(costs)):
            totals[gap, path] = np.inf if gap else 0.0
    for edge in range(len(edges)):
        start, end = np.uint64(edges[edge, START]), np.uint64(edges[edge, END])
        entry = np.uint64(edges[edge, ENTRY])
        for path in range(len(costs)):
            total, best = totals[start, path] + costs[path][entry], totals[end, path]
            last_edges[end, path] = choose(total < best, edge, last_edges[end, path])
            totals[end, path] = min(total, best)
    return totals, last_edges


@kernel
def cut_unigram(edges: Array, costs: Array, cuts: Array) -> None:
    """Take the likeliest path, given each entry's negative log probability."""
    end = len(cuts)
    last_edges = cheapest_paths(edges, (costs,), end)[1]
    while end > 0:
        cuts[end - 1] = True
        end = edges[last_edges[end, 0], START]

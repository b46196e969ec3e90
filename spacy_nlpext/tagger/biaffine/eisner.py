"""The best projective dependency tree with one root, by the algorithm of Eisner (1996)."""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel


@kernel
def best_trees(scores: Array, lengths: Array) -> Array:
    """Return each word's head in the tree whose arcs score highest. The root heads itself.

    Args:
        scores: float32 ``[sentences, words, words]``, the score of each dependent with each head.
            The diagonal holds each word's score as the root.
        lengths: int64, the number of words in each sentence, at least 1.

    Returns:
        int64 ``[sentences, words]``, with 0 past a sentence's end.
    """
    size = scores.shape[1]
    heads = np.zeros((len(lengths), size), np.int64)
    # Both charts are indexed by a span's head and by its other end.
    complete, incomplete = np.zeros((size, size), np.float32), np.zeros((size, size), np.float32)
    complete_at, incomplete_at = np.zeros((size, size), np.int64), np.zeros((size, size), np.int64)
    for row in range(len(lengths)):
        arcs, length = scores[row], lengths[row]
        for width in range(1, length):
            for start in range(length - width):
                end = start + width
                best, best_at = _best_sum(complete[start, start:end], complete[end, start + 1 :])
                for head, edge, first in ((start, end, start + 1), (end, start, start)):
                    incomplete[head, edge] = best + arcs[edge, head]
                    incomplete_at[head, edge] = start + best_at
                    children = incomplete[head, first : first + width]
                    top, top_at = _best_sum(children, complete[first:, edge])
                    complete[head, edge], complete_at[head, edge] = top, first + top_at
        totals = complete[:length, 0] + complete[:length, length - 1] + np.diag(arcs)[:length]
        root = int(np.argmax(totals))
        heads[row, root] = root
        spans = [(root, 0), (root, length - 1)]
        while spans:
            head, edge = spans.pop()
            if head != edge:
                child = complete_at[head, edge]
                heads[row, child], at = head, incomplete_at[head, child]
                spans.append((child, edge))
                spans.append((min(head, child), at))
                spans.append((max(head, child), at + 1))
    return heads


@kernel
def _best_sum(left: Array, right: Array) -> tuple[float, int]:
    """Return the largest ``left[i] + right[i]``, and its i."""
    best, best_at = left[0] + right[0], 0
    for i in range(1, len(left)):
        if left[i] + right[i] > best:
            best, best_at = left[i] + right[i], i
    return best, best_at

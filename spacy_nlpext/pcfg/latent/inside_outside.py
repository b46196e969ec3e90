"""Inside and outside scores of subcategories over a forest, for training and for parsing alike.

A treebank is a forest with one edge into each node. Each node keeps its inside scores scaled to a
maximum of 1, and its outside scores so that the two multiply to posteriors: nothing underflows.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel

#: In place of a rule: an edge that passes its child on as it is, and one that emits a word.
IDENTITY, LEXICAL = -1, -2
#: The node that stands for no child. It has one subcategory and no edges.
NO_CHILD = 0
_F = np.float32


class Forest(NamedTuple):
    """Nodes, children before parents, and the edges into them. All arrays are int64."""

    symbols: Array
    #: The edges into node v are ``starts[v]:starts[v + 1]``.
    starts: Array
    #: Each edge's rule, left child, right child and, if lexical, row of emissions.
    edges: Array
    #: Each sentence's goal node.
    roots: Array


class Parameters(NamedTuple):
    """One latent grammar."""

    #: Each symbol's number of subcategories (int64).
    sizes: Array
    #: Where each rule's ``[parent, left, right]`` block starts in `probs` (int64).
    offsets: Array
    probs: Array  # float32
    #: P(word | subcategory) / P(word | tag) for each row of the lexicon: float32 ``[rows, width]``.
    emissions: Array


class Inside(NamedTuple):
    """The result of an inside pass."""

    #: float32 ``[nodes, width]``.
    scores: Array
    #: The log of what each node's scores were divided by (float64).
    scales: Array
    #: What each edge's product of scaled scores is multiplied by (float32).
    factors: Array


def inside(forest: Forest, grammar: Parameters, weights: Array) -> Inside:
    """Sum over derivations. `weights` (float64) adds to each edge's log score; -inf removes it."""
    n_nodes, width = len(forest.symbols), grammar.emissions.shape[1]
    found = Inside(np.zeros((n_nodes, width), _F), np.zeros(n_nodes), np.zeros(len(weights), _F))
    _inside(forest, grammar, weights, found, np.empty(width * width, _F))
    return found


def outside(
    forest: Forest, grammar: Parameters, below: Inside, gradients: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """Return the outside scores and each edge's posterior.

    The gradients of the log likelihood are added to `gradients`, which is shaped like `probs` and
    `emissions`. A gradient times its parameter is an expected count.
    """
    above, posteriors = np.zeros_like(below.scores), np.zeros_like(below.factors)
    above[forest.roots, 0] = 1
    gradients = gradients or (np.empty(0, _F), np.empty((0, 0), _F))
    scratch = np.empty((2, above.shape[1] ** 2), _F)
    _outside(forest, grammar, below, above, posteriors, *gradients, scratch)
    return above, posteriors


@kernel(fastmath=True, _nrt=False)
def _pair_up(left: Array, n_left: int, right: Array, n_right: int, out: Array) -> None:
    for b in range(n_left):
        row = out[b * n_right :]
        for c in range(n_right):
            row[c] = left[b] * right[c]


# Not all of fastmath: the scales may be -inf.
@kernel(fastmath={"reassoc", "contract", "nsz"}, _nrt=False)
def _inside(forest: Forest, grammar: Parameters, weights: Array, out: Inside, pairs: Array) -> None:
    symbols, starts, edges, _ = forest
    sizes, offsets, probs, emissions = grammar
    scores, scales, factors = out
    scores[NO_CHILD, 0] = 1
    for node in range(1, len(symbols)):
        own, size, top = scores[node], sizes[symbols[node]], -np.inf
        for e in range(starts[node], starts[node + 1]):
            top = max(top, weights[e] + scales[edges[e, 1]] + scales[edges[e, 2]])
        for e in range(starts[node], starts[node + 1]):
            rule, left, right = edges[e, 0], edges[e, 1], edges[e, 2]
            gap = weights[e] + scales[left] + scales[right] - top
            if not gap > -30:
                continue
            factors[e] = factor = _F(math.exp(gap))
            if rule < 0:
                source = scores[left] if rule == IDENTITY else emissions[edges[e, 3]]
                for a in range(size):
                    own[a] += factor * source[a]
                continue
            n_left, n_right = sizes[symbols[left]], sizes[symbols[right]]
            _pair_up(scores[left], n_left, scores[right], n_right, pairs)
            for a in range(size):
                block, total = probs[offsets[rule] + a * n_left * n_right :], _F(0)
                for m in range(n_left * n_right):
                    total += block[m] * pairs[m]
                own[a] += factor * total
        most = _F(1e-30)
        for a in range(size):
            most = max(most, own[a])
        for a in range(size):
            own[a] /= most
        for e in range(starts[node], starts[node + 1]):
            factors[e] /= most
        scales[node] = top + math.log(most)


@kernel(fastmath=True, _nrt=False)
def _outside(
    forest: Forest,
    grammar: Parameters,
    below: Inside,
    above: Array,
    posteriors: Array,
    rule_slopes: Array,
    emission_slopes: Array,
    scratch: Array,
) -> None:
    symbols, starts, edges, _ = forest
    sizes, offsets, probs, emissions = grammar
    scores, pairs, passed = below.scores, scratch[0], scratch[1]
    learning = len(rule_slopes) > 0
    for node in range(len(symbols) - 1, 0, -1):
        own, size = above[node], sizes[symbols[node]]
        for e in range(starts[node], starts[node + 1]):
            rule, left, right, factor = edges[e, 0], edges[e, 1], edges[e, 2], below.factors[e]
            if factor == 0:
                continue
            if rule < 0:
                source = scores[left] if rule == IDENTITY else emissions[edges[e, 3]]
                for a in range(size):
                    posteriors[e] += factor * own[a] * source[a]
                    if rule == IDENTITY:
                        above[left, a] += factor * own[a]
                    elif learning:
                        emission_slopes[edges[e, 3], a] += factor * own[a]
                continue
            n_left, n_right = sizes[symbols[left]], sizes[symbols[right]]
            n_pairs = n_left * n_right
            if learning:
                _pair_up(scores[left], n_left, scores[right], n_right, pairs)
            for m in range(n_pairs):
                passed[m] = 0
            for a in range(size):
                if own[a] * scores[node, a] < 1e-7:
                    continue
                weight, block = factor * own[a], probs[offsets[rule] + a * n_pairs :]
                for m in range(n_pairs):
                    passed[m] += weight * block[m]
                if learning:
                    slope = rule_slopes[offsets[rule] + a * n_pairs :]
                    for m in range(n_pairs):
                        slope[m] += weight * pairs[m]
            right_scores, right_above = scores[right], above[right]
            for b in range(n_left):
                row, left_score, total = passed[b * n_right :], scores[left, b], _F(0)
                for c in range(n_right):
                    total += row[c] * right_scores[c]
                    right_above[c] += row[c] * left_score
                above[left, b] += total
                posteriors[e] += total * left_score

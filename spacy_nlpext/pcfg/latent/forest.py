"""The packed parse forest of a batch over the pruned chart, and its Viterbi trees.

A cell has bottom nodes, made by a binary rule or a word, and top nodes, made from those by a
chain. Where the scorer's own best tree needs a rule that training never saw, it takes the glue
rule, so each sentence has a tree.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel
from ..scorer.model import OpenChart
from .inside_outside import IDENTITY, LEXICAL, NO_CHILD, Forest

#: What an edge comes from. The source of a binary edge is a cell; of the others, a choice.
BINARY, CHAIN, TAG, GOAL = range(4)
_NO_RULE = -3


class RuleIndex(NamedTuple):
    """The rules by their children. All arrays are int64, and the glue rule comes after them."""

    #: Those with children (b, c) are ``starts[b * symbols + c]`` up to the next entry.
    starts: Array
    parents: Array
    #: `Inventory.chain_ends`.
    chains: Array
    goal: int


def index_rules(rules: Array, chains: Array, goal: int) -> RuleIndex:
    """Index rules that are sorted by their children."""
    pairs = rules[:, 1] * (goal + 1) + rules[:, 2]
    starts = np.searchsorted(pairs, np.arange((goal + 1) ** 2 + 1))
    return RuleIndex(starts, rules[:, 0].copy(), chains, goal)


def build_forest(chart: OpenChart, index: RuleIndex) -> Forest:
    """Return the forest. Its edges have two more columns: their kind and their source."""
    n_sentences = len(chart.offsets) - 1
    n_nodes = 1 + 2 * (len(chart.chains.values) + len(chart.tags.values)) + n_sentences
    tops = np.empty((np.diff(chart.offsets).max() + 1,) * 2 + (2,), np.int64)
    room = 2 * n_nodes
    while True:
        symbols, starts = np.empty(n_nodes, np.int64), np.zeros(n_nodes + 1, np.int64)
        edges, roots = np.empty((room, 6), np.int64), np.empty(n_sentences, np.int64)
        _build(chart, index, Forest(symbols, starts, edges, roots), tops)
        used = roots[-1] + 1
        if starts[used] <= room:
            return Forest(symbols[:used], starts[: used + 1], edges[: starts[used]], roots)
        room = starts[used]


@kernel(_nrt=False)
def _find_rule(index: RuleIndex, parent: int, left: int, right: int, needed: bool) -> int:
    pair = left * (index.goal + 1) + right
    for rule in range(index.starts[pair], index.starts[pair + 1]):
        if index.parents[rule] == parent:
            return rule
    return len(index.parents) if needed else _NO_RULE


@kernel(inline="always")
def _add_edge(
    forest: Forest, node: int, rule: int, left: int, right: int, kind: int, source: int
) -> None:
    """Add an edge into the node being built. Past the end of the array, only count it."""
    if rule != _NO_RULE:
        e, edges = forest.starts[node + 1], forest.edges
        forest.starts[node + 1] = e + 1
        if e < len(edges):
            edges[e, 0], edges[e, 1], edges[e, 2] = rule, left, right
            edges[e, 3], edges[e, 4], edges[e, 5] = 0, kind, source


@kernel(_nrt=False)
def _open_node(forest: Forest, first: int, node: int, symbol: int) -> bool:
    """Start a node, unless one from `first` on has the same symbol."""
    for other in range(first, node):
        if forest.symbols[other] == symbol:
            return False
    forest.symbols[node], forest.starts[node + 1] = symbol, forest.starts[node]
    return True


@kernel(_nrt=False)
def _add_bottoms(
    chart: OpenChart, index: RuleIndex, forest: Forest, tops: Array, cell: int, first: int
) -> int:
    """Add a cell's bottom nodes from `first` on, the scorer's best first. Return the next node."""
    sentence, i, j, _, best_split = chart.cells[cell]
    symbols, node = forest.symbols, first
    if j == i + 1:
        word = chart.offsets[sentence] + i
        for choice in range(chart.tags.starts[word], chart.tags.starts[word + 1]):
            _open_node(forest, first, node, chart.tags.values[choice])
            _add_edge(forest, node, LEXICAL, NO_CHILD, NO_CHILD, TAG, choice)
            node += 1
        return node
    for choice in range(chart.chains.starts[cell], chart.chains.starts[cell + 1]):
        symbol = index.chains[chart.chains.values[choice], 1]
        if not _open_node(forest, first, node, symbol):
            continue
        for k in range(i + 1, j):
            for left in range(tops[i, k, 0], tops[i, k, 1]):
                for right in range(tops[k, j, 0], tops[k, j, 1]):
                    firsts = node == first and left == tops[i, k, 0] and right == tops[k, j, 0]
                    needed = firsts and k == best_split
                    rule = _find_rule(index, symbol, symbols[left], symbols[right], needed)
                    _add_edge(forest, node, rule, left, right, BINARY, cell)
        node += forest.starts[node + 1] > forest.starts[node]
    return node


@kernel(_nrt=False)
def _add_tops(
    chart: OpenChart, index: RuleIndex, forest: Forest, cell: int, first_bottom: int, first: int
) -> int:
    """Add a cell's top nodes from `first` on, the scorer's best first. Return the next node."""
    is_word = chart.cells[cell, 2] == chart.cells[cell, 1] + 1
    choices = range(chart.chains.starts[cell], chart.chains.starts[cell + 1])
    symbols, node = forest.symbols, first
    for leader in choices:
        for led in range(first_bottom, first):
            top, _, length = index.chains[chart.chains.values[leader]]
            symbol = top if length else symbols[led]
            if not _open_node(forest, first, node, symbol):
                continue
            for choice in choices:
                top, bottom, length = index.chains[chart.chains.values[choice]]
                for child in range(first_bottom, first):
                    fits = is_word or bottom == symbols[child]
                    if not fits or symbol != (top if length else symbols[child]):
                        continue
                    rule = IDENTITY
                    if length + is_word > 1:
                        is_best = choice == chart.chains.starts[cell] and child == first_bottom
                        needed = is_best and chart.cells[cell, 4] > 0
                        rule = _find_rule(index, symbol, symbols[child], index.goal, needed)
                    _add_edge(forest, node, rule, child, NO_CHILD, CHAIN, choice)
            node += forest.starts[node + 1] > forest.starts[node]
    return node


@kernel(_nrt=False)
def _build(chart: OpenChart, index: RuleIndex, forest: Forest, tops: Array) -> None:
    """`tops` is scratch for the range of each span's top nodes."""
    forest.symbols[NO_CHILD] = index.goal
    node = forest.starts[0] + 1  # not a literal, for which Numba would compile each callee again
    for cell in range(len(chart.cells)):
        sentence, i, j, _, _ = chart.cells[cell]
        n = chart.offsets[sentence + 1] - chart.offsets[sentence]
        if j == i + 1:  # the first cell that starts here
            for end in range(j, n + 1):
                tops[i, end, 0] = tops[i, end, 1] = 0
        tops[i, j, 0] = _add_bottoms(chart, index, forest, tops, cell, node)
        tops[i, j, 1] = node = _add_tops(chart, index, forest, cell, node, tops[i, j, 0])
        if j - i == n:
            _open_node(forest, node, node, index.goal)
            for child in range(tops[i, j, 0], node):
                needed = child == tops[i, j, 0]
                rule = _find_rule(index, index.goal, forest.symbols[child], index.goal, needed)
                _add_edge(forest, node, rule, child, NO_CHILD, GOAL, cell)
            forest.roots[sentence] = node
            node += 1


def best_derivations(forest: Forest, scores: Array) -> tuple[Array, Array]:
    """Return each edge's best total of `scores` (float64), and the best trees' edges.

    Those are in pre-order, sentence after sentence.
    """
    totals, best = np.empty_like(scores), np.zeros(len(forest.symbols), np.int64)
    chosen, stack = np.empty_like(best), np.empty_like(best)
    return totals, chosen[: _viterbi(forest, scores, totals, best, stack, chosen)]


@kernel(_nrt=False)
def _viterbi(
    forest: Forest, scores: Array, totals: Array, best: Array, stack: Array, chosen: Array
) -> int:
    for node in range(1, len(best)):
        best[node] = forest.starts[node]
        for e in range(forest.starts[node], forest.starts[node + 1]):
            totals[e] = scores[e]
            for child in (forest.edges[e, 1], forest.edges[e, 2]):
                totals[e] += 0.0 if child == NO_CHILD else totals[best[child]]
            if totals[e] > totals[best[node]]:
                best[node] = e
    used = 0
    for root in forest.roots:
        stack[0], depth = root, 1
        while depth:
            depth -= 1
            chosen[used] = e = best[stack[depth]]
            used += 1
            for child in (forest.edges[e, 2], forest.edges[e, 1]):
                if child != NO_CHILD:
                    stack[depth] = child
                    depth += 1
    return used

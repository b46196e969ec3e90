"""A treebank as the rules that it uses and as forests for EM."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ..binarize import Binarized
from .inside_outside import LEXICAL, NO_CHILD, Forest

# Small forests keep their scores in the processor's cache.
_MAX_FOREST_NODES = 4_000


class TreebankForests(NamedTuple):
    """The rules and forests that EM fits a latent grammar to."""

    n_symbols: int
    #: Each rule's parent, left child and right child, sorted by the children: int64
    #: ``[rules, 3]``. A unary rule has the goal for its right child.
    rules: Array
    rule_counts: Array
    forests: list[Forest]


def treebank_forests(treebank: Binarized, emission_rows: Array) -> TreebankForests:
    """Turn trees into nodes: a cell's bottom, its top if that is another, and each goal."""
    inventory, (left, right) = treebank.inventory, treebank.children.T
    goal, is_word = inventory.goal, left < 0
    top, bottom, length = inventory.chain_ends()[treebank.cells[:, 2]].T
    bottom[is_word] = treebank.tags
    has_unary = length + is_word > 1
    is_root = np.zeros(len(left), bool)
    is_root[treebank.cell_offsets[1:] - 1] = True
    n_nodes = 1 + has_unary.astype(np.int64) + is_root
    bottoms = 1 + np.cumsum(n_nodes) - n_nodes
    tops = bottoms + has_unary
    roots = tops[is_root] + 1

    symbols = np.full(1 + n_nodes.sum(), goal, np.int64)
    symbols[bottoms], symbols[tops[has_unary]] = bottom, top[has_unary]
    edges = np.full((len(symbols), 4), NO_CHILD, np.int64)
    edges[bottoms[~is_word], 1:3] = tops[treebank.children[~is_word]]
    edges[tops[has_unary], 1] = bottoms[has_unary]
    edges[roots, 1] = roots - 1
    edges[bottoms[is_word], 0], edges[bottoms[is_word], 3] = LEXICAL, emission_rows

    ruled = np.flatnonzero(edges[:, 1] != NO_CHILD)
    shape = (goal + 1,) * 3
    codes = np.ravel_multi_index((*symbols[edges[ruled, 1:3].T], symbols[ruled]), shape)
    unique, edges[ruled, 0], counts = np.unique(codes, return_inverse=True, return_counts=True)
    left, right, parent = np.unravel_index(unique, shape)

    forests = []
    ends = roots[np.diff(roots // _MAX_FOREST_NODES, append=-1) != 0]
    for before, last in pairwise([0, *ends.tolist()]):
        # The goal before a forest's first node serves as its NO_CHILD.
        own = edges[before + 1 : last + 1].copy()
        own[:, 1:3] = np.maximum(own[:, 1:3] - before, NO_CHILD)
        starts = np.concatenate([[0], np.arange(len(own) + 1)])
        own_roots = roots[(before < roots) & (roots <= last)] - before
        forests.append(Forest(symbols[before : last + 1], starts, own, own_roots))
    return TreebankForests(goal + 1, np.stack([parent, left, right], 1), counts, forests)

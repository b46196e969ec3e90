"""A batch of trees as arrays, so that a pattern is tested on all their nodes at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Array
from ..heads import head_position
from ..tree import Tree

NO_PARENT = -1


class Nodes:
    """The nodes and words of some trees, a row each, in pre-order. All arrays are int64."""

    def __init__(self, names: Sequence[str], labels: Array, past: Array, parent: Array) -> None:
        #: The distinct labels and words, and each row's place among them.
        self.names, self.labels = names, labels
        #: Each row's first row past its descendants, and its parent.
        self.past, self.parent = past, parent
        self.rows = np.arange(len(labels))

    @classmethod
    def of_trees(cls, trees: Sequence[Tree]) -> tuple["Nodes", list[Tree | str]]:
        """Return the table of some trees, and the node or word in each row."""
        items: list[Tree | str] = []
        parents: list[int] = []
        # Each item on the stack lies above its parent's row.
        stack: list[Any] = [part for tree in reversed(trees) for part in (NO_PARENT, tree)]
        while stack:
            item = stack.pop()
            parents.append(stack.pop())
            if not isinstance(item, str):
                row = len(items)
                for child in item.children[::-1]:
                    stack += row, child
            items.append(item)
        texts = [item if isinstance(item, str) else item.label for item in items]
        names = list(set(texts))
        ids = dict(zip(names, range(len(names)), strict=True))
        labels = np.fromiter(map(ids.__getitem__, texts), np.int64, len(texts))
        parent, last = np.array(parents, np.int64), np.arange(len(items))
        children = np.flatnonzero(parent != NO_PARENT)
        np.maximum.at(last, parent[children], children)
        return cls(names, labels, _ends_of_paths(last) + 1, parent), items

    @cached_property
    def root(self) -> Array:
        """The top of each row's tree."""
        return np.maximum.accumulate(np.where(self.parent == NO_PARENT, self.rows, 0))

    @cached_property
    def start(self) -> Array:
        """How many leaves come before each row. A last value counts them all."""
        return np.concatenate([[0], np.cumsum(self.past == self.rows + 1)])

    @cached_property
    def end(self) -> Array:
        """How many leaves come before the end of each row."""
        return self.start[self.past]

    @cached_property
    def rank(self) -> Array:
        """Each row's place among its sisters, from 1."""
        order = np.argsort(self.parent, kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = self.rows - np.searchsorted(self.parent[order], self.parent[order]) + 1
        return ranks

    @cached_property
    def rank_from_end(self) -> Array:
        """Each row's place among its sisters, from -1 for the last."""
        return self.rank - np.bincount(self.parent + 1)[self.parent + 1] - 1

    @cached_property
    def is_head(self) -> Array:
        """Whether each row holds its parent's head word (bool)."""
        is_head = (self.rank == 1) & (self.rank_from_end == -1)
        sisters: dict[int, list[int]] = {}
        rows = np.flatnonzero(~is_head & (self.parent != NO_PARENT))
        for row, parent in zip(rows.tolist(), self.parent[rows].tolist(), strict=True):
            sisters.setdefault(parent, []).append(row)
        labels = [self.names[label] for label in self.labels.tolist()]
        for parent, children in sisters.items():
            position = head_position(labels[parent], [labels[child] for child in children])
            is_head[children[position]] = True
        return is_head

    def climb(self, passes: Array) -> Array:
        """Return where each row ends up if it moves to its parent for as long as it `passes`."""
        moves = passes & (self.parent != NO_PARENT)
        return _ends_of_paths(np.where(moves, self.parent, self.rows))


def _ends_of_paths(steps: Array) -> Array:
    """Return where each row's steps lead: to a row that steps to itself."""
    while not np.array_equal(further := steps[steps], steps):
        steps = further
    return steps

"""The parts of a pattern. Each filters and extends a table of partial matches, as a join does.

A table is int64. Its row is one partial match: the caller's number for it, the node under test,
and then the node of each name, or UNBOUND.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...core.arrays import Array, ranges
from ...core.errors import LimitError
from .nodes import Nodes
from .relations import Relation

ORIGIN, NODE, FIRST_NAME = range(3)
UNBOUND = -1
#: The pairs of nodes that one relation may try in one batch of trees.
MAX_PAIRS = 5_000_000

_FUNCTION_TAGS = re.compile(r"(?<=[^-])[-=].+")


class Condition(Protocol):
    """Something that must hold of a node."""

    #: Whether it sets or reads a name. If not, it depends on the node alone.
    has_names: bool

    def apply(self, nodes: Nodes, table: Array) -> Array:
        """Return a row for each way in which it holds for a row of `table`."""


@dataclass(frozen=True)
class Label:
    """The labels or words that a node may have."""

    accepts: Callable[[str], object]
    is_negated: bool = False
    #: Whether ``NP-SBJ-1`` counts as ``NP``.
    is_basic: bool = False

    def mask(self, nodes: Nodes) -> Array:
        """Say whether each row has such a label (bool)."""
        names = nodes.names
        if self.is_basic:
            names = [
                _FUNCTION_TAGS.sub("", name) if "-" in name or "=" in name else name
                for name in names
            ]
        accepted = np.fromiter(map(bool, map(self.accepts, names)), bool, len(names))
        return (accepted != self.is_negated)[nodes.labels]


@dataclass
class Name:
    """Gives the node a name, or asks that it be a named node or have that node's label."""

    column: int
    #: ``bind``, ``same node`` or ``same label``.
    use: str
    has_names: bool = True

    def apply(self, nodes: Nodes, table: Array) -> Array:
        own, named = table[:, NODE], table[:, self.column]
        if self.use == "same node":
            return table[own == named]
        if self.use == "same label":
            return table[(named != UNBOUND) & (nodes.labels[own] == nodes.labels[named])]
        table = table.copy()
        table[:, self.column] = own
        return table


class AllOf:
    """Holds if each part does, from left to right."""

    def __init__(self, parts: Sequence[Condition]) -> None:
        self.parts, self.has_names = parts, any(part.has_names for part in parts)

    def apply(self, nodes: Nodes, table: Array) -> Array:
        for part in self.parts:
            table = part.apply(nodes, table)
        return table


class AnyOf(AllOf):
    """Holds if one part does."""

    def apply(self, nodes: Nodes, table: Array) -> Array:
        return distinct(np.concatenate([part.apply(nodes, table) for part in self.parts]))


class Not:
    """Holds if its part does not."""

    def __init__(self, part: Condition) -> None:
        self.part, self.has_names = part, part.has_names

    def apply(self, nodes: Nodes, table: Array) -> Array:
        fails = np.ones(len(table), bool)
        fails[self.part.apply(nodes, _numbered(table))[:, ORIGIN]] = False
        return table[fails]


class Maybe(Not):
    """Always holds, and sets the names of its part where that holds."""

    def apply(self, nodes: Nodes, table: Array) -> Array:
        return np.concatenate([self.part.apply(nodes, table), super().apply(nodes, table)])


class Related:
    """Holds if the node stands in a relation to one that has a label and meets a condition."""

    def __init__(self, relation: Relation, label: Label, condition: Condition) -> None:
        self.relation, self.label, self.condition = relation, label, condition
        self.has_names = condition.has_names

    def apply(self, nodes: Nodes, table: Array) -> Array:
        targets = np.flatnonzero(self.label.mask(nodes))
        if not self.has_names:
            targets = np.sort(self.condition.apply(nodes, table_of(targets, 0))[:, NODE])
        low, high = np.searchsorted(targets, self.relation.scope(nodes, table[:, NODE]))
        counts = high - low
        if counts.sum() > MAX_PAIRS:
            raise LimitError(
                f"the pattern needs more than {MAX_PAIRS:,} pairs of nodes to be tried at once: "
                "give its nodes narrower labels, or name fewer of them"
            )
        sources, targets = np.repeat(np.arange(len(table)), counts), targets[ranges(low, counts)]
        holds = self.relation.test(nodes, table[sources, NODE], targets)
        sources = sources[holds]
        if not self.has_names:
            return table[np.bincount(sources, minlength=len(table)) > 0]
        moved = table[sources]
        moved[:, ORIGIN], moved[:, NODE] = sources, targets[holds]
        found = self.condition.apply(nodes, moved)
        found[:, :FIRST_NAME] = table[found[:, ORIGIN], :FIRST_NAME]
        return distinct(found)


def table_of(rows: Array, n_names: int) -> Array:
    """Return the table that has these nodes under test, with no name set."""
    table = np.full((len(rows), FIRST_NAME + n_names), UNBOUND, np.int64)
    table[:, ORIGIN] = table[:, NODE] = rows
    return table


def distinct(table: Array) -> Array:
    """Return a table's rows in order, each once."""
    table = table[np.lexsort(table.T[::-1])]
    is_new = np.ones(len(table), bool)
    is_new[1:] = (table[1:] != table[:-1]).any(1)
    return table[is_new]


def _numbered(table: Array) -> Array:
    table = table.copy()
    table[:, ORIGIN] = np.arange(len(table))
    return table

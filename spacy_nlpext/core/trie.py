"""A double-array trie (Aoe 1989) over integer symbols: code points, bytes or token ids.

A kernel takes a trie's two arrays, ``codes`` and ``nodes``, and walks it from `ROOT`::

    node = step(nodes, node, code_of(codes, symbol))    # NONE if no key goes on this way
    value = value_at(nodes, node)                       # NONE if no key ends here

A trie never changes once it is built.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt

from .arrays import Array, code_points_many, texts_of
from .errors import ModelError
from .kernel import kernel
from .machine import prefetch
from .record import Record

ROOT = 0
NONE = -1
#: Symbols index a table, so they must stay below this.
MAX_SYMBOL = 1 << 26

# The columns of `Trie.nodes`. A node's child for a code lies at its base plus that code.
_BASE, _PARENT, _VALUE = 0, 1, 2


@kernel(inline="always")
def code_of(codes: Array, symbol: int) -> int:
    """Return a symbol's code, or 0, which leads nowhere, if no key holds the symbol."""
    return codes[min(np.uint64(symbol), np.uint64(len(codes) - 1))]


@kernel(inline="always")
def step(nodes: Array, node: int, code: int) -> int:
    """Return the child of a node (which may not be `NONE`), or `NONE`."""
    # Unsigned indices spare Numba's test for negative ones.
    child = nodes[np.uint64(node), _BASE] + code
    return child if nodes[np.uint64(child), _PARENT] == node else NONE


@kernel(inline="always")
def value_at(nodes: Array, node: int) -> int:
    """Return the value of the key that ends at a node (which may not be `NONE`), or `NONE`."""
    return nodes[np.uint64(node), _VALUE]


@kernel(_nrt=False, forceinline=True)
def expect_pair(codes: Array, nodes: Array, symbols: Array, start: int) -> None:
    """Start fetching the node that two symbols lead to from the root, for a walk soon to come."""
    first = nodes[ROOT, _BASE] + code_of(codes, symbols[np.uint64(start)])
    second = nodes[np.uint64(first), _BASE] + code_of(codes, symbols[np.uint64(start + 1)])
    prefetch(nodes, 3 * second + _PARENT)


@kernel(inline="always")
def longest_match(
    codes: Array, nodes: Array, node: int, symbols: Array, start: int, end: int
) -> tuple[int, int]:
    """Follow ``symbols[start:end]`` from a node; return the longest key's end and its value.

    With no match, the result is ``(start, NONE)``.
    """
    match_end, match_value = start, NONE
    for position in range(start, end):
        node = step(nodes, node, code_of(codes, symbols[np.uint64(position)]))
        if node == NONE:
            break
        value = value_at(nodes, node)
        if value != NONE:
            match_end, match_value = position + 1, value
    return match_end, match_value


@dataclass(frozen=True, eq=False)
class Trie:
    """Keys (sequences of symbols), each with a value of 0 or more."""

    #: Each symbol's code (int32), from 1 for the commonest. The last entry is always 0.
    codes: Array
    #: Each node's base, parent and value (int32, n × 3).
    nodes: Array

    @classmethod
    def build(cls, symbols: Array, offsets: Array, values: npt.ArrayLike | None = None) -> Self:
        """Build from keys laid out as in `core.arrays`, in any order.

        A key's value is its index unless `values` is given. Of equal keys, the last one counts.
        """
        n_keys = len(offsets) - 1
        key_values = np.arange(n_keys) if values is None else np.asarray(values, np.int64)
        if len(key_values) != n_keys or not _all_below(key_values, 1 << 31):
            raise ValueError("a trie takes one value for each key, from 0 to 2**31 - 1")
        if not _all_below(symbols, MAX_SYMBOL):
            raise ValueError(f"a trie's symbols must lie from 0 to {MAX_SYMBOL - 1}")
        counts = np.bincount(symbols.astype(np.int64))
        used = np.flatnonzero(counts)
        codes = _code_table(used[np.argsort(-counts[used], kind="stable")])
        parents, edge_codes, key_nodes = _edges(codes[symbols], offsets, len(used) + 1)

        n_children = np.bincount(parents, minlength=len(parents) + 1)
        # Wide nodes go first, and the narrow ones then fill the gaps that they leave.
        order = np.argsort(-n_children, kind="stable")[: np.count_nonzero(n_children)]
        bases = _place(order, np.cumsum(n_children) - n_children, n_children, edge_codes)
        slots = np.append(ROOT, bases[parents] + edge_codes)

        nodes = np.full((bases.max() + len(used) + 1, 3), NONE, np.int32)
        nodes[:, _BASE] = 0
        nodes[slots, _BASE] = bases
        nodes[slots[1:], _PARENT] = slots[parents]
        nodes[slots[key_nodes], _VALUE] = key_values
        return cls(codes, nodes)

    @classmethod
    def from_strings(cls, keys: Sequence[str], values: npt.ArrayLike | None = None) -> Self:
        """Build a trie over the code points of strings."""
        return cls.build(*code_points_many(keys), values)

    def __len__(self) -> int:
        return int(np.count_nonzero(self.values != NONE))

    @property
    def alphabet(self) -> Array:
        """The symbols in the order of their codes (int32)."""
        used = np.flatnonzero(self.codes)
        return used[np.argsort(self.codes[used])].astype(np.int32)

    @property
    def values(self) -> Array:
        """Each node's value, or `NONE`: a view that `find_nodes` indexes."""
        return self.nodes[:, _VALUE]

    def with_values(self, replacements: Array) -> Self:
        """Return a copy in which each value v is ``replacements[v]``; `NONE` drops the key."""
        trie = type(self)(self.codes, self.nodes.copy())
        trie.values[:] = np.append(replacements, NONE)[self.values]
        return trie

    def find_nodes(self, symbols: Array, offsets: Array) -> Array:
        """Return the node that each sequence leads to from the root, or `NONE` (int32)."""
        return _walk(self.codes, self.nodes, symbols.astype(np.uint32, copy=False), offsets)

    def lookup(self, symbols: Array, offsets: Array) -> Array:
        """Return the value of each sequence, or `NONE` if it is not a key (int32)."""
        found = self.find_nodes(symbols, offsets)
        return np.where(found == NONE, found, self.values[found])

    def items(self) -> tuple[Array, Array, Array]:
        """Return the symbols (uint32), offsets and values of all keys, in no set order."""
        bases, parents, values = self.nodes.T
        ends = np.flatnonzero(values != NONE)
        self._check_paths(ends)
        levels = []
        lengths = np.zeros(len(ends), np.int64)
        keys, at = np.flatnonzero(ends != ROOT), ends[ends != ROOT]
        while len(at):
            levels.append((keys, at - bases[parents[at]]))
            lengths[keys] += 1
            goes_on = parents[at] != ROOT
            keys, at = keys[goes_on], parents[at][goes_on]
        offsets = np.append(0, np.cumsum(lengths))
        symbols, alphabet = np.empty(offsets[-1], np.uint32), self.alphabet
        for height, (keys, codes) in enumerate(levels, 1):
            symbols[offsets[keys + 1] - height] = alphabet[codes - 1]
        return symbols, offsets, values[ends]

    def strings(self) -> dict[str, int]:
        """Return the keys of a trie over code points, with their values."""
        symbols, offsets, values = self.items()
        return dict(zip(texts_of(symbols, offsets), values.tolist(), strict=True))

    def to_record(self) -> Record:
        """Return the trie, for `Record.add_part`."""
        return Record(arrays={"alphabet": self.alphabet, "nodes": self.nodes})

    @classmethod
    def from_record(cls, record: Record, n_values: int = 1 << 31) -> Self:
        """Load a trie whose values are below `n_values`. No walk can leave its arrays."""
        alphabet = record.array("alphabet", np.int32, within=(0, MAX_SYMBOL))
        nodes = record.array("nodes", np.int32, (None, 3), within=(NONE, 1 << 31))
        bases, parents, values = nodes.T
        if not len(nodes) or not _all_below(bases, len(nodes) - len(alphabet)):
            raise ValueError("a node of the trie points outside it")
        if parents[ROOT] != NONE or parents.max() >= len(nodes) or values.max() >= n_values:
            raise ValueError("a node of the trie has a parent or value out of range")
        codes = _code_table(alphabet)
        if np.count_nonzero(codes) != len(alphabet):
            raise ValueError("the trie's alphabet holds a symbol twice")
        return cls(codes, nodes)

    def _check_paths(self, ends: Array) -> None:
        """Raise unless these nodes lead up to the root. A walk down needs no such check."""
        bases, parents, _ = self.nodes.T
        codes = np.arange(len(parents)) - bases[parents]
        # A node with no proper edge leads to a last entry, which leads nowhere else.
        above = np.append(np.where((codes > 0) & (codes <= self.codes.max()), parents, NONE), NONE)
        above[ROOT] = ROOT
        for _ in range(len(above).bit_length() + 1):
            if (above[ends] == ROOT).all():
                return
            above = above[above]
        raise ModelError("the model is damaged: a word of its trie does not lead to the root")


def _all_below(array: Array, limit: int) -> bool:
    return not len(array) or bool(array.min() >= 0 and array.max() < limit)


def _code_table(alphabet: Array) -> Array:
    codes = np.zeros(int(alphabet.max(initial=0)) + 2, np.int32)
    codes[alphabet] = np.arange(1, len(alphabet) + 1)
    return codes


def _edges(codes: Array, offsets: Array, n_codes: int) -> tuple[Array, Array, Array]:
    """Number the nodes breadth first, so that edge i leads to node i + 1.

    Returns each edge's parent and code, sorted by both, and the node at which each key ends.
    """
    lengths = np.diff(offsets)
    key_nodes = np.zeros(len(lengths), np.int64)
    levels = [np.empty(0, np.int64)]
    keys = np.flatnonzero(lengths)
    n_nodes = 1
    while len(keys):
        depth = len(levels)
        pairs = key_nodes[keys] * n_codes + codes[offsets[keys] + depth - 1]
        edges, edge_of_key = np.unique(pairs, return_inverse=True)
        key_nodes[keys] = n_nodes + edge_of_key
        n_nodes += len(edges)
        levels.append(edges)
        keys = keys[lengths[keys] > depth]
    parents, edge_codes = np.divmod(np.concatenate(levels), n_codes)
    return parents, edge_codes, key_nodes


@kernel
def _place(order: Array, first_edges: Array, n_children: Array, codes: Array) -> Array:
    """Give each node a base at which all its children find free slots, trying 64 at a time."""
    one = np.uint64(1)
    bases = np.zeros(len(n_children), np.int64)
    taken = np.zeros(1024, np.uint64)
    cursor = width = 0
    for node in order:
        first, last = first_edges[node], first_edges[node] + n_children[node] - 1
        # Where a node did not fit, another as wide seldom does: one pass serves each width.
        if n_children[node] != width:
            cursor, width = 0, n_children[node]
        base = max(cursor - codes[first], 0)
        while True:
            needed = (base + codes[last]) // 64 + 3
            if needed > len(taken):
                grown = np.zeros(2 * needed, np.uint64)
                for word in range(len(taken)):
                    grown[word] = taken[word]
                taken = grown
            fits = ~np.uint64(0)
            for edge in range(first, last + 1):
                word, bit = (base + codes[edge]) >> 6, np.uint64((base + codes[edge]) & 63)
                fits &= ~(taken[word] >> bit | taken[word + 1] << one << (np.uint64(63) - bit))
                if not fits:
                    break
            if fits:
                break
            base += 64
        while not fits & one:
            fits >>= one
            base += 1
        for edge in range(first, last + 1):
            taken[(base + codes[edge]) >> 6] |= one << np.uint64((base + codes[edge]) & 63)
        bases[node] = base
        cursor = base + codes[first]
    return bases


@kernel
def _walk(codes: Array, nodes: Array, symbols: Array, offsets: Array) -> Array:
    found = np.empty(len(offsets) - 1, np.int32)
    for key in range(len(found)):
        node = ROOT
        for position in range(offsets[key], offsets[key + 1]):
            node = step(nodes, node, code_of(codes, symbols[position]))
            if node == NONE:
                break
        found[key] = node
    return found

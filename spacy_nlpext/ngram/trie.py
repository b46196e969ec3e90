"""A back-off model as a bit-packed trie in one array, which can be mapped from a file.

Level 0 holds the unigrams, where a word's node is its id. Level ``k`` holds the n-grams of
``k + 1`` words, sorted by context and then by last word. A node has four fields: that word, its
log10 probability, its log10 back-off weight, and where its children start in the next level.

Reading a field clamps whatever serves as an index, so no content of the array can send a
kernel out of bounds, and loading need not scan it. The layout follows from the sizes alone.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ..core.arrays import Array
from ..core.errors import ModelError
from ..core.kernel import kernel
from ..core.machine import load_word, prefetch
from ..core.record import Record

MAX_ORDER = 10
MAX_CODE_BITS = 16
WORD, PROB, BACKOFF, CHILDREN = range(4)
#: Item ``i`` of a field is the bits `mask` at ``base + i * stride``. `extra` is the size of
#: the level for `WORD` and of the next for `CHILDREN`, or where a weight's codebook starts.
_BASE, _STRIDE, _MASK, _EXTRA = range(4)
_FLOAT_BITS = 32
_CHUNK = 1 << 18


@kernel(_nrt=False, forceinline=True)
def field_of(layout: Array, level: int, field: int) -> tuple[int, int, int, int]:
    """Return how to read a field: the argument `place` of the other kernels."""
    row = layout[level, field]
    return row[_BASE], row[_STRIDE], row[_MASK], row[_EXTRA]


@kernel(_nrt=False, forceinline=True)
def size_of(layout: Array, level: int) -> int:
    """Return how many nodes a level has."""
    return layout[level, WORD, _EXTRA]


@kernel(_nrt=False, forceinline=True)
def read_bits(data: Array, bit: int, mask: int) -> int:
    """Return the number that starts at a bit of the array."""
    return int(np.int64(load_word(data, bit >> 3))) >> (bit & 7) & mask


@kernel(_nrt=False, forceinline=True)
def read(data: Array, place: Any, node: int) -> int:
    """Return a node's field as a number."""
    return read_bits(data, place[_BASE] + node * place[_STRIDE], place[_MASK])


@kernel(_nrt=False, forceinline=True)
def fetch(data: Array, place: Any, node: int) -> None:
    """Start fetching a node's field from memory."""
    prefetch(data, place[_BASE] + node * place[_STRIDE] >> 3)


@kernel(_nrt=False, forceinline=True)
def weight(data: Array, place: Any, node: int) -> Any:
    """Return a node's `PROB` or `BACKOFF` (float32)."""
    bits: Any = read(data, place, node)
    if place[_EXTRA]:
        bits = np.int64(load_word(data, place[_EXTRA] + 4 * bits))
    return np.uint32(bits).view(np.float32)


@kernel(_nrt=False, forceinline=True)
def children_of(data: Array, place: Any, node: int) -> tuple[int, int]:
    """Return a node's first child and how many it has, given the place of `CHILDREN`."""
    last = min(read(data, place, node + 1), place[_EXTRA])
    first = min(read(data, place, node), last)
    return first, last - first


@kernel(_nrt=False)
def _get(data: Array, layout: Array, level: int, field: int, start: int, out: Array) -> None:
    place = field_of(layout, level, field)
    for i in range(len(out)):
        out[i] = read(data, place, start + i)


@kernel(_nrt=False)
def _put(words: Array, base: int, stride: int, values: Array) -> None:
    for i in range(len(values)):
        bit = np.uint64(base + i * stride)
        value, at, shift = np.uint64(values[i]), bit >> np.uint64(6), bit & np.uint64(63)
        words[at] |= value << shift
        words[at + np.uint64(1)] |= value >> np.uint64(1) >> (np.uint64(63) - shift)


class Level(NamedTuple):
    """One level unpacked. The top level's `backoffs` and `children` are not read."""

    words: Array  #: uint32
    probs: Array  #: float32
    backoffs: Array  #: float32
    children: Array  #: uint32, one more than there are nodes


class Trie:
    """The packed array (`data`, uint8) and how to read it (`layout`, int64)."""

    def __init__(
        self,
        sizes: Sequence[int],
        bits: tuple[int, int] | None = None,
        allocate: Callable[..., Array] = np.zeros,
    ) -> None:
        """Make room for levels of these sizes, with weights as floats or as codes of `bits`."""
        self.sizes = tuple(sizes)
        self.bits = bits
        self.order = len(sizes)
        self.layout, n_bytes = _lay_out(self.sizes, bits)
        self.data = allocate(n_bytes, np.uint8)
        #: Gives back the pages of `data`, if training put it in a file to save memory.
        self.release: Callable[[], None] = lambda: None

    @classmethod
    def from_levels(cls, levels: Sequence[Level]) -> Self:
        """Pack levels, with their weights as floats."""
        trie = cls([len(level.probs) for level in levels])
        for depth, level in enumerate(levels):
            for field, values in enumerate(level):
                trie.put(depth, field, 0, values)
        return trie

    def put(self, level: int, field: int, start: int, values: Array) -> None:
        """Write a field (uint32 or float32) of the nodes from `start` on. It must still be zero."""
        base, stride, mask, _ = self.layout[level, field].tolist()
        if mask:
            values = np.ascontiguousarray(values).view(np.uint32)
            _put(self.data.view(np.uint64), base + start * stride, stride, values)

    def get(self, level: int, field: int, start: int = 0, stop: int | None = None) -> Array:
        """Return a field of a range of nodes: uint32, or float32 for the weights."""
        if stop is None:
            stop = self.sizes[level] + (field == CHILDREN)
        if (level, field) == (0, WORD):
            return np.arange(start, stop, dtype=np.uint32)
        values = np.empty(stop - start, np.uint32)
        _get(self.data, self.layout, level, field, start, values)
        if field in (PROB, BACKOFF):
            codebook = self.codebook(level, field)
            return values.view(np.float32) if codebook is None else codebook[values]
        limit = self.sizes[0] - 1 if field == WORD else self.layout[level, field, _EXTRA]
        falls = field == CHILDREN and (values[1:] < values[:-1]).any()
        if falls or values.max(initial=0) > limit:
            raise ModelError("the n-gram model is damaged: its n-grams point to the wrong places")
        return values

    def codebook(self, level: int, field: int) -> Array | None:
        """Return the values (float32) that a quantised weight's codes stand for."""
        _, _, mask, start = self.layout[level, field].tolist()
        return self.data[start : start + 4 * (mask + 1)].view(np.float32) if start else None

    def ngrams(self, level: int) -> Iterator[tuple[int, Array]]:
        """Yield a level's n-grams in chunks: the first node, and rows of word ids (uint32)."""
        words = [self.get(depth, WORD) for depth in range(level + 1)]
        children = [self.get(depth, CHILDREN) for depth in range(level)]
        for start in range(0, self.sizes[level], _CHUNK):
            nodes = np.arange(start, min(start + _CHUNK, self.sizes[level]), dtype=np.uint32)
            rows = np.empty((len(nodes), level + 1), np.uint32)
            for depth in range(level, -1, -1):
                rows[:, depth] = words[depth][nodes]
                if depth:
                    nodes = parents_of(children[depth - 1], nodes)
            yield start, rows

    def to_record(self) -> Record:
        """Return the sizes and the packed array."""
        return Record({"sizes": self.sizes, "bits": self.bits}, {"data": self.data})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the trie over a stored array, which must have the length that its sizes give."""
        sizes, bits = record.meta["sizes"], record.meta["bits"]
        if not all(type(n) is int for n in [*sizes, *(bits or ())]):
            raise ValueError("its sizes are not whole numbers")
        if not 1 <= len(sizes) <= MAX_ORDER or not all(0 <= n < 1 << 32 for n in sizes):
            raise ValueError("its numbers of n-grams are out of range")
        if bits is not None and not all(1 <= n <= MAX_CODE_BITS for n in bits):
            raise ValueError("its quantisation is out of range")
        return cls(sizes, bits and tuple(bits), lambda n, kind: record.array("data", kind, (n,)))


def parents_of(children: Array, nodes: Array) -> Array:
    """Return the parents (uint32) of nodes (uint32), given where each parent's children start."""
    return np.searchsorted(children[1:-1], nodes, "right").astype(np.uint32)


def _lay_out(sizes: Sequence[int], bits: tuple[int, int] | None) -> tuple[Array, int]:
    """Return the layout (level, field, 4) and the number of bytes that it covers."""
    layout = np.zeros((len(sizes), 4, 4), np.int64)
    end = 64  # in bits; a codebook at byte 0 would read as none
    for level, size in enumerate(sizes):
        prob_bits, backoff_bits = bits if bits and level else (_FLOAT_BITS, _FLOAT_BITS)
        widths = {PROB: prob_bits}
        layout[level, WORD, _EXTRA] = size
        if level + 1 < len(sizes):
            widths |= {BACKOFF: backoff_bits, CHILDREN: sizes[level + 1].bit_length()}
            layout[level, CHILDREN, _EXTRA] = sizes[level + 1]
        for field in (PROB, BACKOFF):
            if widths.get(field, _FLOAT_BITS) < _FLOAT_BITS:
                layout[level, field, _EXTRA] = end // 8
                end += _FLOAT_BITS << widths[field]
        # Words lie apart from the rest, so that a search reads as few cache lines as it can.
        for group in ({WORD: sizes[0].bit_length()} if level else {}, widths):
            stride, base = sum(group.values()), end
            for field, width in group.items():
                layout[level, field, :_EXTRA] = base, stride, (1 << width) - 1
                base += width
            end += -(-stride * (size + 1) // 64) * 64
    return layout, end // 8 + 16  # reads and writes reach past the last item

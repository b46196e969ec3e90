"""A hash table from byte strings to ids, for kernels that work on slices of UTF-8 text.

Ids count from 0 in order of arrival. A slot holds a key and an id. A string of up to seven
bytes is its own key, so most words are found with one memory access; a longer one is keyed by
its hash and then compared in full, so a look-up is always exact.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from .arrays import Array, utf8_many
from .kernel import kernel
from .machine import choose, load_word, prefetch, scale_hash
from .record import Record

_MIX = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_AHEAD = 16  # how many strings ahead a batch fetches its slots
_GROUP = 256


@kernel(_nrt=False, forceinline=True)
def _key(data: Array, start: int, end: int) -> Any:
    """Return a string's key, which is never 0. Up to 16 bytes, no jump depends on its length."""
    length, head, tail = end - start, np.uint64(0), np.uint64(0)
    if start + 8 <= len(data):
        head, tail = load_word(data, start), load_word(data, max(start, end - 8))
    else:
        for i in range(length):
            head |= np.uint64(data[start + i]) << np.uint64(8 * i)
    mixed = (head ^ np.uint64(length)) * _MIX
    for i in range(start + 8, end - 8, 8):
        mixed = (mixed ^ mixed >> np.uint64(29) ^ load_word(data, i)) * _MIX
    mixed = (mixed ^ mixed >> np.uint64(29) ^ tail) * _MIX
    short = head & (np.uint64(1) << np.uint64(8 * (length & 7))) - np.uint64(1)
    return choose(
        length < 8, short | np.uint64(length + 1) << np.uint64(56), mixed >> np.uint64(8) | _LONG
    )


@kernel(_nrt=False, forceinline=True)
def _home(slots: Array, key: Any) -> int:
    return scale_hash((key ^ key >> np.uint64(31)) * _MIX, len(slots))


@kernel(_nrt=False, forceinline=True)
def _same(text: Array, first: int, last: int, data: Array, start: int, end: int) -> bool:
    """Compare two strings, the second of eight bytes or more."""
    if last - first != end - start:
        return False
    for i in range(0, end - start - 8, 8):
        if load_word(text, first + i) != load_word(data, start + i):
            return False
    return load_word(text, last - 8) == load_word(data, end - 8)


@kernel(_nrt=False, forceinline=True)
def _slot(
    slots: Array, text: Array, offsets: Array, key: Any, data: Array, start: int, end: int
) -> int:
    """Return the slot that holds a string, or the empty one where it belongs."""
    slot = _home(slots, key)
    while slots[slot, 0]:
        if slots[slot, 0] == key:
            if key < _LONG:
                break
            found = np.int64(slots[slot, 1]) - 1
            if _same(text, offsets[found], offsets[found + 1], data, start, end):
                break
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@kernel(_nrt=False, forceinline=True)
def find_string(
    slots: Array, text: Array, offsets: Array, data: Array, start: int, end: int
) -> int:
    """Return the id of ``data[start:end]``, or -1. The first three are `StringTable.arrays`."""
    slot = _slot(slots, text, offsets, _key(data, start, end), data, start, end)
    return int(np.int64(slots[slot, 1]) - 1)


@kernel(_nrt=False)
def _find_all(
    slots: Array,
    text: Array,
    offsets: Array,
    data: Array,
    starts: Array,
    ends: Array,
    work: Array,
    ids: Array,
) -> None:
    """Look strings up in groups. Most are short and in their first slot; the rest go last."""
    keys, homes, others = work[0], work[1], work[2]
    for first in range(0, len(starts), len(keys)):
        n_keys, n_others = min(len(keys), len(starts) - first), 0
        for k in range(n_keys):
            keys[k] = _key(data, starts[np.uint64(first + k)], ends[np.uint64(first + k)])
            homes[k] = _home(slots, keys[k])
            prefetch(slots, 2 * np.int64(homes[k]))
        for k in range(n_keys):
            found = np.int64(slots[homes[k], 1]) - 1
            ids[np.uint64(first + k)], others[np.uint64(n_others)] = found, k
            prefetch(offsets, choose(keys[k] < _LONG, 0, found))
            n_others += (slots[homes[k], 0] != keys[k]) | (keys[k] >= _LONG)
        for j in range(n_others):
            prefetch(text, offsets[ids[np.uint64(first) + others[j]]])
        for j in range(n_others):
            i = np.uint64(first) + others[j]
            slot = _slot(slots, text, offsets, keys[others[j]], data, starts[i], ends[i])
            ids[i] = np.int64(slots[slot, 1]) - 1


@kernel(_nrt=False)
def _add_all(
    slots: Array,
    text: Array,
    offsets: Array,
    size: int,
    data: Array,
    starts: Array,
    ends: Array,
    ids: Array,
) -> tuple[int, int]:
    """Add strings until the table is full. Return how many were taken, and the new size."""
    for i in range(len(starts)):
        if i + _AHEAD < len(starts):
            prefetch(slots, 2 * _home(slots, _key(data, starts[i + _AHEAD], ends[i + _AHEAD])))
        start, end = starts[i], ends[i]
        key = _key(data, start, end)
        slot = _slot(slots, text, offsets, key, data, start, end)
        if not slots[slot, 0]:
            used = offsets[size]
            if size + 1 == len(offsets) or used + end - start > len(text):
                return i, size
            for j in range(end - start):
                text[used + j] = data[start + j]
            size += 1
            offsets[size] = used + end - start
            slots[slot, 0], slots[slot, 1] = key, size
        ids[i] = np.int64(slots[slot, 1]) - 1
    return len(starts), size


@kernel(_nrt=False)
def _is_safe(slots: Array, size: int) -> bool:
    """Say whether every id is that of a string, and empty slots are left to end a search."""
    n_used, largest = 0, np.uint64(0)
    for i in range(len(slots)):
        n_used += slots[i, 0] != 0
        largest = max(largest, slots[i, 1])
    return n_used == size and largest == size


class StringTable:
    """Distinct byte strings, numbered from 0. Threads may share one that no longer grows.

    Strings come as `data` (uint8) with `starts` and `ends` (int64), which are not checked.
    """

    def __init__(self, n_strings: int = 256, n_bytes: int = 4096) -> None:
        """Start empty, with room for this much; it grows as needed."""
        self._slots = np.zeros((2 * n_strings + 1, 2), np.uint64)  # key, id + 1
        self._text = np.zeros(n_bytes, np.uint8)
        self._offsets = np.zeros(n_strings + 1, np.int64)
        self._size = 0

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> Self:
        """Return a table of these strings. A repeat keeps its first id."""
        return cls.from_packed(*utf8_many(strings))

    @classmethod
    def from_packed(cls, data: Array, offsets: Array) -> Self:
        """Return a table of strings that lie end to end, as `packed` gives them."""
        table = cls(len(offsets) - 1, len(data))
        table.add(data, offsets[:-1], offsets[1:])
        return table

    def __len__(self) -> int:
        return self._size

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        """What a kernel passes to `find_string`. Adding strings may replace them."""
        return self._slots, self._text, self._offsets

    def packed(self) -> tuple[Array, Array]:
        """Return the strings end to end (uint8) in order of id, and their offsets (int64)."""
        return self._text[: self._offsets[self._size]], self._offsets[: self._size + 1]

    def add(self, data: Array, starts: Array, ends: Array) -> Array:
        """Return each slice's id (int32), adding those that are new. `np.bincount` counts them."""
        starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
        ids = np.empty(len(starts), np.int32)
        done = 0
        while True:
            taken, self._size = _add_all(
                *self.arrays, self._size, data, starts[done:], ends[done:], ids[done:]
            )
            done += taken
            if done == len(ids):
                return ids
            self._grow(int(ends[done] - starts[done]))

    def find(self, data: Array, starts: Array, ends: Array) -> Array:
        """Return each slice's id (int32), or -1 for one that is not in the table."""
        ids = np.empty(len(starts), np.int32)
        starts, ends = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
        _find_all(*self.arrays, data, starts, ends, np.empty((3, _GROUP), np.uint64), ids)
        return ids

    def find_strings(self, strings: Sequence[str]) -> Array:
        """Return each string's id (int32), or -1."""
        data, offsets = utf8_many(strings)
        return self.find(data, offsets[:-1], offsets[1:])

    def byte_strings(self) -> list[bytes]:
        """Return the strings in order of id."""
        data, offsets = self.packed()
        joined = data.tobytes()
        return [joined[start:end] for start, end in pairwise(offsets.tolist())]

    def strings(self) -> list[str]:
        """Return the strings in order of id, decoded from UTF-8."""
        return [string.decode("utf-8", "surrogatepass") for string in self.byte_strings()]

    def to_record(self, *, ready: bool = False) -> Record:
        """Return the strings. If `ready`, add the slots: 40 bytes a string, and no rebuilding."""
        data, offsets = self.packed()
        if ready:
            table = self.from_packed(data, offsets)  # with no room to spare
            return Record(arrays=dict(zip(("slots", "text", "offsets"), table.arrays, strict=True)))
        return Record(arrays={"text": data, "lengths": np.diff(offsets).astype(np.int32)})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the table that `to_record` stored."""
        data = record.array("text", np.uint8)
        if "slots" in record.arrays:
            table = cls(0, 0)
            table._text, table._offsets = data, record.offsets("offsets", len(data))
            table._size = len(table._offsets) - 1
            table._slots = record.array("slots", np.uint64, (2 * table._size + 1, 2))
            if not record.verified and not _is_safe(table._slots, table._size):
                raise ValueError("the slots do not fit the strings")
            return table
        lengths = record.array("lengths", np.int32, within=(0, len(data) + 1))
        offsets = np.append(0, np.cumsum(lengths, dtype=np.int64))
        if offsets[-1] != len(data):
            raise ValueError("the strings do not fit their lengths")
        table = cls.from_packed(data, offsets)
        if len(table) != len(lengths):
            raise ValueError("a string is listed twice")
        return table

    def _grow(self, n_bytes: int) -> None:
        """Make room for one more string of this length, and for as many again as are held."""
        data, offsets = self.packed()
        StringTable.__init__(self, 2 * self._size + 256, 2 * len(data) + n_bytes + 4096)
        self.add(data, offsets[:-1], offsets[1:])

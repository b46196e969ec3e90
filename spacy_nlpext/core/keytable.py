"""Dense ids for 64-bit keys, such as the hashes of features."""

import numpy as np

from .arrays import Array
from .kernel import kernel
from .machine import choose, prefetch

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 256


class KeyTable:
    """Numbers keys in the order they were added. Lookups may run in several threads."""

    def __init__(self, keys: Array | None = None) -> None:
        #: The key of each id (uint64).
        self.keys: Array = np.empty(0, np.uint64)
        self._slots: Array = np.full(16, -1, np.int32)
        if keys is not None:
            self.add(keys)
            if len(self) != len(keys):
                raise ValueError("the keys of a table must differ")

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def arrays(self) -> tuple[Array, Array]:
        """The `keys` and `slots` that a kernel passes to `probe`."""
        return self.keys, self._slots

    def copy(self) -> "KeyTable":
        """Return a table that can grow without changing this one."""
        table = KeyTable()
        table.keys, table._slots = self.keys, self._slots.copy()
        return table

    def add(self, keys: Array) -> Array:
        """Return the id of each key (int32), giving the next ids to those that are new."""
        ids, self.keys, self._slots = _add(keys, self.keys, self._slots)
        return ids

    def find(self, keys: Array) -> Array:
        """Return the id of each key (int32), or -1."""
        if not len(self):
            return np.full(len(keys), -1, np.int32)
        return _find(keys, self.keys, self._slots)


@kernel
def _home(key: np.uint64) -> np.int64:
    return np.int64((key * _GOLDEN) >> np.uint64(32))


@kernel
def probe(key: np.uint64, keys: Array, slots: Array, mask: int) -> int:
    """Return the slot that holds the place of `key` in `keys`, or the free one (-1) for it."""
    slot = _home(key) & mask
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@kernel
def _find(wanted: Array, keys: Array, slots: Array) -> Array:
    """Probe for a block of keys in rounds, with no branch, so that the waits for memory overlap."""
    ids, pending = np.empty(len(wanted), np.int32), np.empty(_BLOCK, np.uint64)
    for start in range(0, len(wanted), _BLOCK):
        n_pending, distance = min(len(wanted) - start, _BLOCK), 0
        for j in range(n_pending):
            pending[j] = start + j
            prefetch(slots, _home(wanted[start + j]) & (len(slots) - 1))
        while n_pending:
            for j in range(n_pending):
                i = pending[j]
                ids[i] = slots[np.uint64((_home(wanted[i]) + distance) & (len(slots) - 1))]
                prefetch(keys, ids[i])
            n_left = 0
            for j in range(n_pending):
                i = pending[np.uint64(n_left)] = pending[j]
                is_taken = ids[i] >= 0
                n_left += is_taken & (keys[np.uint64(choose(is_taken, ids[i], 0))] != wanted[i])
            n_pending, distance = n_left, distance + 1
    return ids


@kernel
def _add(added: Array, old: Array, slots: Array) -> tuple[Array, Array, Array]:
    size = len(old)
    keys = np.empty(size + len(added), np.uint64)
    for i in range(size):
        keys[i] = old[i]
    ids = np.empty(len(added), np.int32)
    for i in range(len(added)):
        slot = probe(added[i], keys, slots, len(slots) - 1)
        if slots[slot] < 0:
            slots[slot] = size
            keys[size] = added[i]
            size += 1
        ids[i] = slots[slot]
        if 2 * size > len(slots):
            slots = np.full(2 * len(slots), -1, np.int32)
            for j in range(size):
                slots[probe(keys[j], keys, slots, len(slots) - 1)] = j
    return ids, keys[:size].copy(), slots

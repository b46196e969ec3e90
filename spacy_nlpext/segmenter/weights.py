"""A trained CRF's weights, packed so that a feature costs one read of eight bytes.

Features are found by a perfect hash with a pilot for each bucket (PTHash: Pibiri and Trani 2021).
A slot holds a feature's 32-bit key and, above it, a byte for each of the four labels.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.errors import ModelError
from ..core.kernel import kernel
from ..core.record import Record

N_LABELS = 4
_LOW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)


@dataclass(frozen=True, eq=False)
class Weights:
    """Label scores by feature key. A key that is absent scores nothing."""

    pilots: Array
    slots: Array
    #: The score that one step of a stored byte stands for.
    unit: float

    @classmethod
    def pack(cls, keys: Array, weights: Array) -> Self:
        """Pack distinct keys (uint32) and their weights (keys × 4)."""
        # Only differences between labels matter, so the least of each row can be 0.
        raised = weights - weights.min(axis=1, keepdims=True)
        unit = float(raised.max(initial=1e-3)) / 255
        steps = np.rint(raised / unit).astype(np.uint8).view("<u4")[:, 0].astype(np.uint64)
        rows = (steps << _HALF | keys)[steps != 0]
        n_buckets, n_slots = len(rows) // 3 + 1, len(rows) * 9 // 8 + 64
        buckets = _buckets(rows, n_buckets)
        sizes = np.bincount(buckets, minlength=n_buckets)
        rows = rows[np.argsort(buckets, kind="stable")]
        pilots, slots = np.zeros(n_buckets, np.uint16), np.zeros(n_slots, np.uint64)
        _place(rows, np.argsort(-sizes, kind="stable"), np.cumsum(sizes), sizes, pilots, slots)
        return cls(pilots, slots, unit)

    def unpack(self) -> tuple[Array, Array]:
        """Return the keys and their weights (float32), each row summing to 0."""
        rows = self.slots[self.slots >> _HALF != 0]
        if len(np.unique(rows & _LOW)) < len(rows):
            raise ModelError("the segmenter is damaged: two of its features have one key")
        steps = (rows >> _HALF).astype("<u4").view(np.uint8).reshape(-1, N_LABELS)
        weights = steps * np.float32(self.unit)
        return rows.astype(np.uint32), weights - weights.mean(axis=1, keepdims=True)

    def to_record(self) -> Record:
        """Return the table, for `Record.add_part`."""
        return Record({"unit": self.unit}, {"pilots": self.pilots, "slots": self.slots})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Load what `to_record` gave. Any pilot leads to a slot, so none needs checking."""
        pilots, slots = record.array("pilots", np.uint16), record.array("slots", np.uint64)
        if not len(pilots) or not len(slots) or not 1e-6 < record.meta["unit"] < 100:
            raise ValueError("the table of weights is empty, or its unit is out of range")
        return cls(pilots, slots, float(record.meta["unit"]))


@kernel(inline="always")
def _scale(mixed: np.uint32, size: int) -> np.uint64:
    """Map the low 32 bits of a hash onto ``range(size)``."""
    return np.uint64(np.uint32(mixed)) * np.uint64(np.uint32(size)) >> _HALF


@kernel(inline="always")
def _bucket(key: np.uint32, n_buckets: int) -> np.uint64:
    return _scale(key * np.uint32(0x2C1B3C6D), n_buckets)


@kernel(inline="always")
def _slot(key: np.uint32, pilot: int, n_slots: int) -> np.uint64:
    mixed = np.uint32(key ^ np.uint32(pilot * np.uint32(0x9E3779B1)))
    return _scale(mixed * np.uint32(0x85EBCA6B), n_slots)


@kernel(_nrt=False)
def look_up(pilots: Array, slots: Array, keys: Array, places: Array, found: Array) -> None:
    """Write the slot in which each key would be. `places` (uint32) is room to work in.

    Each step is a loop of its own, so that the arithmetic is vectorised and the reads overlap.
    """
    for i in range(len(keys)):
        places[i] = _bucket(keys[i], len(pilots))
    for i in range(len(keys)):
        places[i] = pilots[places[i]]
    for i in range(len(keys)):
        places[i] = _slot(keys[i], places[i], len(slots))
    for i in range(len(keys)):
        found[i] = slots[places[i]]


@kernel(inline="always")
def lanes(slot: np.uint64, key: np.uint32) -> np.uint64:
    """Return a key's four bytes as the 16-bit lanes of a uint64, ready to be summed."""
    steps = slot >> _HALF if slot & _LOW == key else np.uint64(0)
    return (steps | steps << np.uint64(24)) & np.uint64(0x00FF00FF00FF00FF)


@kernel(inline="always")
def lane(total: np.uint64, label: int) -> int:
    """Return one label's share of a sum of `lanes`."""
    return int(np.int64(total >> np.uint64(32 * (label & 1) + 8 * (label & 2))) & 0xFFFF)


@kernel
def _buckets(rows: Array, n_buckets: int) -> Array:
    buckets = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        buckets[i] = _bucket(np.uint32(rows[i]), n_buckets)
    return buckets


@kernel
def _place(
    rows: Array, order: Array, ends: Array, sizes: Array, pilots: Array, slots: Array
) -> None:
    """Find each bucket a pilot that sends its keys to free slots, the fullest bucket first."""
    for bucket in order:
        first = placed = ends[bucket] - sizes[bucket]
        while placed < ends[bucket]:
            slot = _slot(np.uint32(rows[placed]), pilots[bucket], len(slots))
            if not slots[slot]:
                slots[slot] = rows[placed]
                placed += 1
                continue
            for row in range(first, placed):
                slots[_slot(np.uint32(rows[row]), pilots[bucket], len(slots))] = 0
            placed = first
            pilots[bucket] += 1
            if not pilots[bucket]:
                raise RuntimeError("no pilot places this bucket: its keys are not distinct")

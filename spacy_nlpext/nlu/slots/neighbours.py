"""Nearest-neighbour scores for slots, as in StructShot (Yang and Katiyar 2020).

With few examples, a word's nearest labelled word says more than a linear model can learn.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.arrays import Array, unit_length
from ...core.record import Record

#: The most units that are kept of one entity, and of those outside any slot.
_MAX_INSIDE, _MAX_OUTSIDE = 100, 2000
#: A score is this many times a difference of cosines, plus the bias, which favours recall.
_WEIGHT, _BIAS = 16.0, 3.0
_BATCH_UNITS = 2048


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The vectors of the training examples' units, grouped by the CRF's block of their entity."""

    mean: Array
    #: Centred and of length 1 (float32).
    vectors: Array
    #: Where each block's vectors start (int64). Block 0 holds the units outside any slot.
    starts: Array

    @classmethod
    def train(cls, vectors: Array, blocks: Array, n_blocks: int, seed: int) -> Self:
        """Keep a sample of the units of each block."""
        order = np.random.default_rng(seed).permutation(len(blocks))
        kept = [
            order[blocks[order] == block][: _MAX_INSIDE if block else _MAX_OUTSIDE]
            for block in range(n_blocks)
        ]
        mean = vectors.mean(axis=0)
        sample = unit_length(vectors[np.concatenate(kept)] - mean)
        rounded = sample.astype(np.float16).astype(np.float32)
        return cls(mean, rounded, np.cumsum([0, *map(len, kept)]))

    def scores(self, vectors: Array) -> Array:
        """Return how much nearer each unit is to each block than to block 0 (float32)."""
        nearest = np.zeros((len(vectors), len(self.starts) - 1), np.float32)
        filled = np.flatnonzero(np.diff(self.starts))
        for start in range(0, len(vectors), _BATCH_UNITS):
            rows = slice(start, start + _BATCH_UNITS)
            cosines = unit_length(vectors[rows] - self.mean) @ self.vectors.T
            nearest[rows, filled] = np.maximum.reduceat(cosines, self.starts[filled], axis=1)
        return _WEIGHT * (nearest - nearest[:, :1]) + np.float32(_BIAS)

    def to_record(self) -> Record:
        """Return the neighbours, for `Record.add_part`."""
        return Record(arrays={**vars(self), "vectors": self.vectors.astype(np.float16)})

    @classmethod
    def from_record(cls, record: Record, width: int, n_blocks: int) -> Self:
        """Load what `to_record` gave, for this many blocks and vectors this wide."""
        vectors = record.array("vectors", np.float16, (None, width), finite=True)
        return cls(
            record.array("mean", np.float32, (width,), finite=True),
            vectors.astype(np.float32),
            record.offsets("starts", len(vectors), n_blocks),
        )

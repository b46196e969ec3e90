"""One-versus-rest linear SVMs over sparse rows and dense vectors side by side.

They are trained by dual coordinate descent on the squared hinge (Hsieh et al. 2008), all classes
in one pass. There is no bias: a class's own examples should score 1 or more and the others 0 or
less. So a text unlike any example scores 0, whether there is one class or a thousand.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array
from ..core.kernel import kernel
from ..core.progress import track
from ..core.record import Record
from ..text.tfidf import Rows

_MAX_EPOCHS = 30
_TOLERANCE = 0.02
_MIN_WEIGHT = 1e-3


@dataclass(frozen=True, eq=False)
class Svm:
    """A weight for each column and class (float32)."""

    sparse: Array
    dense: Array

    @classmethod
    def train(
        cls,
        rows: Rows,
        width: int,
        vectors: Array,
        classes: Array,
        n_classes: int,
        *,
        cost: float,
        seed: int,
    ) -> Self:
        """Learn each row's class (int64). A row of class -1 is an example against them all.

        Where a row may have several, `classes` marks them: bool ``[rows, classes]``.
        """
        targets = classes if classes.ndim == 2 else classes[:, None] == np.arange(n_classes)
        sparse = np.zeros((width, n_classes), np.float32)
        dense = np.zeros((vectors.shape[1], n_classes), np.float32)
        alphas = np.zeros((len(classes), n_classes), np.float32)
        generator = np.random.default_rng(seed)
        for _ in track(range(_MAX_EPOCHS), "Fitting the classifier"):
            order = generator.permutation(len(classes))
            if (
                _epoch(rows, vectors, targets, order, sparse, dense, alphas, 0.5 / cost)
                < _TOLERANCE
            ):
                break
        # Most weights are next to nothing, and a stored model leaves those out.
        sparse[np.abs(sparse) < _MIN_WEIGHT] = 0
        sparse[:] = sparse.astype(np.float16)
        return cls(sparse, dense)

    def mixed_with(self, dense: Array, share: float) -> Self:
        """Return a model in which other dense weights give this share of each score."""
        sparse = ((1 - share) * self.sparse).astype(np.float16).astype(np.float32)
        return type(self)(sparse, np.ascontiguousarray((1 - share) * self.dense + share * dense))

    def scores(self, rows: Rows, vectors: Array) -> Array:
        """Return each class's score for each row (float32)."""
        return _scores(rows, vectors, self.sparse, self.dense)

    def to_record(self) -> Record:
        """Return the weights, for `Record.add_part`."""
        used = self.sparse != 0
        values = self.sparse[used].astype(np.float16)
        return Record(arrays={"used": np.packbits(used, 1), "values": values, "dense": self.dense})

    @classmethod
    def from_record(cls, record: Record, width: int, vector_width: int, n_classes: int) -> Self:
        """Load what `to_record` gave."""
        bits = record.array("used", np.uint8, (width, -(-n_classes // 8)))
        used = np.unpackbits(bits, 1, n_classes).view(bool)
        sparse = np.zeros((width, n_classes), np.float32)
        sparse[used] = record.array("values", np.float16, (int(used.sum()),), finite=True)
        return cls(
            sparse, record.array("dense", np.float32, (vector_width, n_classes), finite=True)
        )


@kernel(fastmath=True)
def _score(rows: Rows, vectors: Array, row: int, sparse: Array, dense: Array, out: Array) -> None:
    for c in range(len(out)):
        out[c] = 0
    for i in range(rows.indptr[row], rows.indptr[row + 1]):
        column, value = np.uint64(rows.indices[i]), rows.data[i]
        for c in range(len(out)):
            out[c] += value * sparse[column, c]
    for d in range(len(dense)):
        value = vectors[row, d]
        for c in range(len(out)):
            out[c] += value * dense[d, c]


@kernel
def _scores(rows: Rows, vectors: Array, sparse: Array, dense: Array) -> Array:
    scores = np.empty((len(vectors), sparse.shape[1]), np.float32)
    for row in range(len(scores)):
        _score(rows, vectors, row, sparse, dense, scores[row])
    return scores


@kernel(fastmath=True)
def _epoch(
    rows: Rows,
    vectors: Array,
    targets: Array,
    order: Array,
    sparse: Array,
    dense: Array,
    alphas: Array,
    ridge: float,
) -> float:
    """Visit each row once, and return the root mean square of the largest violations."""
    steps = np.empty(sparse.shape[1], np.float32)
    violations = 0.0
    for row in order:
        _score(rows, vectors, row, sparse, dense, steps)
        curvature = ridge
        for i in range(rows.indptr[row], rows.indptr[row + 1]):
            curvature += rows.data[i] * rows.data[i]
        for d in range(len(dense)):
            curvature += vectors[row, d] * vectors[row, d]
        largest = 0.0
        for c in range(len(steps)):
            is_own = targets[row, c]
            gradient = (steps[c] - 1 if is_own else -steps[c]) + ridge * alphas[row, c]
            change = max(-gradient / curvature, -alphas[row, c])
            alphas[row, c] += change
            steps[c] = change if is_own else -change
            largest = max(largest, abs(change) * curvature)
        violations += largest * largest
        if largest:
            for i in range(rows.indptr[row], rows.indptr[row + 1]):
                column, value = np.uint64(rows.indices[i]), rows.data[i]
                for c in range(len(steps)):
                    sparse[column, c] += value * steps[c]
            for d in range(len(dense)):
                value = vectors[row, d]
                for c in range(len(steps)):
                    dense[d, c] += value * steps[c]
    return np.sqrt(violations / len(order))

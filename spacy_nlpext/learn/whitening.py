"""A metric learned from few examples: within-class covariance normalization (Hatch et al. 2006).

Directions in which the examples of one class differ, such as politeness, come to count for less.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.arrays import Array, unit_length
from ..core.record import Record

#: Added to the covariance's eigenvalues, whose mean is 1.
_SHRINKAGE = 8.0


@dataclass(frozen=True, eq=False)
class Whitening:
    """Centres vectors, multiplies them by a matrix, and brings them to length 1 (float32)."""

    mean: Array
    matrix: Array

    @classmethod
    def fit(cls, vectors: Array, classes: Array, n_classes: int) -> Self:
        """Learn from vectors and their classes. Those of class -1 count only in the mean."""
        from scipy.linalg import cholesky, get_lapack_funcs

        inside, own = vectors[classes >= 0], classes[classes >= 0]
        residuals = inside - class_means(inside, own, n_classes)[own]
        covariance = residuals.T @ residuals
        covariance *= len(covariance) / max(np.trace(covariance), 1e-3)
        covariance[np.diag_indices_from(covariance)] += _SHRINKAGE
        inverse, _ = get_lapack_funcs("trtri", [covariance])(cholesky(covariance))
        # It is stored in half precision.
        return cls(vectors.mean(axis=0), inverse.astype(np.float16).astype(np.float32, order="C"))

    def transform(self, vectors: Array) -> Array:
        """Return the vectors in the learned space."""
        return unit_length((vectors - self.mean) @ self.matrix)

    def to_record(self) -> Record:
        """Return the metric, for `Record.add_part`."""
        return Record(arrays={"mean": self.mean, "matrix": self.matrix.astype(np.float16)})

    @classmethod
    def from_record(cls, record: Record, width: int) -> Self:
        """Load what `to_record` gave, for vectors this wide."""
        matrix = record.array("matrix", np.float16, (width, width), finite=True)
        mean = record.array("mean", np.float32, (width,), finite=True)
        return cls(mean, matrix.astype(np.float32))


def class_means(vectors: Array, classes: Array, n_classes: int) -> Array:
    """Return each class's mean vector, its prototype. That of a class with no vector is zero."""
    members = (classes == np.arange(n_classes)[:, None]).astype(np.float32)
    return members @ vectors / np.maximum(members.sum(axis=1, keepdims=True), 1)

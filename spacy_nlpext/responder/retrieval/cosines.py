"""Features from the vectors of a question and of its candidates' stored questions.

A raw cosine means little alone: in a store about one subject, everything is near everything. So
cosines are taken about the store's mean.
"""

import numpy as np

from ...core.arrays import Array

#: The cosine with a candidate's nearest question, and with the mean of its near ones.
FEATURES = ("nearest", "centroid")
#: It keeps a small store from taking what two of its questions share for typical.
_PRIOR_SIZE = 10


def store_mean(vectors: Array) -> Array:
    """Return the mean of a store's vectors, shrunk towards zero."""
    return vectors.sum(0) / np.float32(len(vectors) + _PRIOR_SIZE)


def centred_cosines(asked: Array, stored: Array, present: Array, mean: Array) -> Array:
    """Return the `FEATURES` as float32 ``[n, k, features]``.

    Args:
        asked: Unit vectors, ``[n, width]``.
        stored: Those of each candidate's nearest questions, ``[n, k, questions, width]``.
        present: Which of those are not padding, ``[n, k, questions]``.
        mean: What `store_mean` gave.
    """
    asked, stored = asked - mean, (stored - mean) * present[..., None]
    nearest = np.where(present, cosines(asked[:, None, None], stored), -1).max(2)
    is_single = stored.shape[2] == 1
    return np.stack([nearest, nearest if is_single else cosines(asked[:, None], stored.sum(2))], 2)


def cosines(vectors: Array, others: Array) -> Array:
    """Return cosines along the last axis, broadcasting the rest."""
    products = np.einsum("...w,...w->...", vectors, others)
    squares = [np.einsum("...w,...w->...", one, one) for one in (vectors, others)]
    return products / np.sqrt(np.maximum(squares[0] * squares[1], 1e-12))

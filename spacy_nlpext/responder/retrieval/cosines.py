"""Features from the vectors of a question and of its candidates' stored questions.

A raw cosine means little alone: in a store about one subject, everything is near everything. So
cosines are taken about the store's mean.
"""

import numpy as np

from ...core.arrays import Array
from ...core.kernel import kernel

#: The question's cosine with a candidate's nearest question, with the mean of its near ones, with
#: its answer, and with its topic, which is those questions and the answer together. Then how alike
#: those questions are, and how well another candidate's topic explains what this one's leaves over.
FEATURES = ("nearest", "centroid", "answer", "topic", "tightness", "residual")
_N_FEATURES = len(FEATURES)
#: It keeps a small store from taking what two of its questions share for typical.
_PRIOR_SIZE = 10
#: The tightness of a candidate with one question.
_USUAL_TIGHTNESS = 0.5
_MIN_RESIDUAL = 0.05


def store_mean(vectors: Array) -> Array:
    """Return the mean of a store's vectors, shrunk towards zero."""
    return vectors.sum(0) / np.float32(len(vectors) + _PRIOR_SIZE)


@kernel(fastmath=True)
def centred_cosines(
    asked: Array,
    stored: Array,
    sizes: Array,
    answers: Array,
    shares: Array,
    mean: Array,
    n_rivals: int,
) -> Array:
    """Return the `FEATURES` as float32 ``[n, k, features]``.

    Args:
        asked: Unit vectors, ``[n, width]``.
        stored: Those of each candidate's nearest questions, ``[n, k, questions, width]``.
        sizes: How many of those are not padding, ``[n, k]``.
        answers: Those of the candidates' answers, ``[n, k, width]``.
        shares: What each answer weighs in its topic, beside a question.
        mean: What `store_mean` gave.
        n_rivals: Only the first so many candidates explain what another leaves over.
    """
    n_candidates, width = stored.shape[1], len(mean)
    out = np.zeros((len(asked), n_candidates, _N_FEATURES), np.float32)
    space = np.empty((n_candidates + 2, width), np.float32)
    ours, one, topics = space[0], space[1], space[2:]
    for n in range(len(asked)):
        _centre(asked[n], mean, ours)
        for k in range(n_candidates):
            topic, own, size = topics[k], out[n, k], sizes[n, k]
            topic[:], own[0] = 0, -1
            for place in range(size):
                _centre(stored[n, k, place], mean, one)
                own[0] = max(own[0], dot(ours, one))
                for d in range(width):
                    topic[d] += one[d]
            square = dot(topic, topic)
            own[1] = dot(ours, topic) / np.sqrt(square + 1e-12)
            own[4] = (square - size) / (size * (size - 1)) if size > 1 else _USUAL_TIGHTNESS
            _centre(answers[n, k], mean, one)
            own[2] = dot(ours, one)
            for d in range(width):
                topic[d] += shares[n, k] * one[d]
            normalize(topic)
            own[3] = dot(ours, topic)
        for k in range(n_candidates):
            cosine = out[n, k, 3]
            length = np.sqrt(max(1 - cosine**2, _MIN_RESIDUAL))
            for other in range(min(n_rivals, n_candidates)):
                if other != k:
                    left = out[n, other, 3] - cosine * dot(topics[k], topics[other])
                    out[n, k, 5] = max(out[n, k, 5], left / length)
    return out


@kernel(fastmath=True, _nrt=False)
def _centre(vector: Array, mean: Array, out: Array) -> None:
    for d in range(len(out)):
        out[d] = vector[d] - mean[d]
    normalize(out)


@kernel(fastmath=True, _nrt=False)
def normalize(vector: Array) -> None:
    """Scale a vector to length 1, in place."""
    scale = np.float32(1 / np.sqrt(dot(vector, vector) + 1e-12))
    for d in range(len(vector)):
        vector[d] *= scale


@kernel(fastmath=True, _nrt=False)
def dot(one: Array, other: Array) -> np.float32:
    """Return the inner product of two vectors."""
    total = np.float32(0)
    for d in range(len(one)):
        total += one[d] * other[d]
    return total

"""The distribution of the next word, and sampling from it."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.arrays import Array
from ..core.errors import ModelError
from .backends import Backend
from .state import State
from .vocabulary import UNK

_MAX_SHARPNESS = 1e12  # already picks only the best, and overflows no float32


def sample_ids(
    backend: Backend, state: State, temperature: float, rng: np.random.Generator
) -> Iterator[int]:
    """Yield known words until ``</s>`` is drawn, moving `state` along."""
    sharpness = min(math.log(10) / temperature, _MAX_SHARPNESS)
    while True:
        scores = backend.next_scores(state)
        scores[[UNK, backend.bos]] = -np.inf
        best = scores.max()
        if best == -np.inf:
            return
        if not best < np.inf:
            raise ModelError("the n-gram model is damaged: a weight is not a number")
        reach = np.cumsum(np.exp((scores - best) * sharpness), dtype=float)
        word = int(np.searchsorted(reach, rng.random() * reach[-1], "right"))
        if word == backend.eos:
            return
        yield word
        backend.advance(state.nodes, word, state.nodes)


def best_next(backend: Backend, state: State, n: int | None) -> tuple[Array, Array]:
    """Return the `n` likeliest next ids but ``<s>``, and their scores. Ties go to the lower id."""
    scores = backend.next_scores(state)
    scores[backend.bos] = -np.inf
    ids = np.arange(len(scores))
    if n is not None and 0 < n < len(scores):
        ids = np.flatnonzero(scores >= np.partition(scores, -n)[-n])
    ids = ids[ids != backend.bos]
    ids = ids[np.argsort(-scores[ids], kind="stable")][:n]
    return ids, scores[ids]

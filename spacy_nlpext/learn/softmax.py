"""Scores as probabilities."""

import numpy as np

from ..core.arrays import Array


def softmax(scores: Array, floor: float | None = None) -> Array:
    """Turn scores into probabilities along the last axis.

    A score is taken to be at most ``-floor`` below the best. That keeps clear of subnormal
    numbers, which are slow.
    """
    odds = scores - scores.max(-1, keepdims=True)
    if floor is not None:
        np.maximum(odds, floor, out=odds)
    odds = np.exp(odds)
    odds /= odds.sum(-1, keepdims=True)
    return odds

"""The rules that turn pairs' scores into kept pairs.

- ``any``: each pair is kept or not by itself.
- ``all``: every pair is kept.
- ``best``: each child picks one head, or none at a score of 0.
- ``some``: as ``any``, and each child also keeps its best head.
"""

import numpy as np
from scipy.special import expit

from ..core.arrays import Array


def decide(rule: str, scores: Array, children: Array, threshold: float) -> tuple[Array, Array]:
    """Return which pairs to keep, and each pair's probability, given each pair's child."""
    if rule == "all":
        return np.ones(len(scores), bool), np.ones_like(scores)
    probabilities = expit(scores)
    if rule == "any":
        return probabilities > threshold, probabilities
    tops, lasts = (
        np.full(children.max() + 1, -np.inf, scores.dtype),
        np.full(children.max() + 1, -1),
    )
    np.maximum.at(tops, children, scores)
    [tied] = np.nonzero(scores == tops[children])
    np.maximum.at(lasts, children[tied], tied)
    is_best = np.arange(len(scores)) == lasts[children]
    if rule == "some":
        return is_best | (probabilities > threshold), probabilities
    tops = np.maximum(tops, 0)
    odds = np.exp(scores - tops[children])
    totals = np.bincount(children, odds) + np.exp(-tops)
    return is_best & (probabilities > threshold), (odds / totals[children]).astype(scores.dtype)

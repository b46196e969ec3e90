"""From scores to probabilities: Platt and temperature scaling, over any number of features.

Each fit is the maximum a posteriori estimate under a Gaussian prior, so that a handful of
held-out examples cannot move the weights far from values that suit most data.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from .softmax import softmax

_TINY = 1e-9
_N_BINS = 10


class Prior(NamedTuple):
    """Each weight's mean and standard deviation. One with a positive mean cannot go below 0."""

    means: Sequence[float]
    deviations: Sequence[float]


def sigmoid(logits: Array) -> Array:
    """The logistic function. It stays below 1, so that a threshold of 1 refuses everything."""
    return 0.5 + (0.5 - _TINY) * np.tanh(logits / 2)


def logit(probabilities: Array) -> Array:
    """The inverse of `sigmoid`, finite at 0 and 1."""
    return np.log(probabilities + _TINY) - np.log(1 - probabilities + _TINY)


def with_bias(scores: Array) -> Array:
    """Return ``[scores, 2]`` features for Platt scaling: each score, and a constant 1."""
    return np.stack([np.ravel(scores), np.ones(np.size(scores))], 1)


def fit_logistic(
    features: Array,
    truths: Array,
    prior: Prior,
    *,
    sample_weights: Array | float = 1.0,
    noise: float = 0.0,
) -> Array:
    """Fit weights so that ``sigmoid(features @ weights)`` is the probability of being true.

    Args:
        features: ``[examples, weights]``. For a bias, include a constant column.
        truths: bool ``[examples]``.
        prior: The prior of the weights.
        sample_weights: How many examples each one counts for.
        noise: The share of true examples that are taken to be labelled false.

    Returns:
        The weights (float64).
    """

    def loss(weights: Array) -> tuple[float, Array]:
        claimed = sigmoid(features @ weights)
        likelihoods = np.where(truths, claimed, 1 - (1 - noise) * claimed) + _TINY
        slopes = np.where(truths, -1, 1 - noise) * claimed * (1 - claimed) / likelihoods
        return -(sample_weights * np.log(likelihoods)).sum(), (sample_weights * slopes) @ features

    return _minimize(loss, prior)


def fit_softmax(features: Array, truths: Array, prior: Prior) -> Array:
    """Fit weights so that ``softmax(features @ weights)`` gives each candidate's probability.

    Args:
        features: ``[examples, candidates, weights]``.
        truths: bool ``[examples, candidates]``. An example with no true candidate is ignored.
        prior: The prior of the weights.

    Returns:
        The weights (float64).
    """
    usable = truths.any(axis=1)
    features, truths = features[usable], truths[usable]

    def loss(weights: Array) -> tuple[float, Array]:
        claimed = softmax(features @ weights, floor=-50)
        right = (claimed * truths).sum(axis=1, keepdims=True)
        return -np.log(right).sum(), np.tensordot(claimed * (1 - truths / right), features, 2)

    return _minimize(loss, prior)


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float | None:
    """Return the expected calibration error (Naeini, Cooper and Hauskrecht 2015), if any data."""
    if not len(confidences):
        return None
    claimed = np.array(confidences)
    bins = np.minimum(claimed * _N_BINS, _N_BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, claimed - np.array(right))).sum() / len(claimed))


def _minimize(loss: Callable[[Array], tuple[float, Array]], prior: Prior) -> Array:
    from scipy.optimize import minimize

    means, deviations = np.array(prior, np.float64)

    def total(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        distances = (weights - means) / deviations
        return value + distances @ distances / 2, gradient + distances / deviations

    bounds = [(0 if mean > 0 else None, None) for mean in means]
    return minimize(total, means, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-8).x

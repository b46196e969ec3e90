"""The probability that a candidate is a right answer, learned from named features.

The model is logistic regression, with an optional layer of ReLU units beside the linear term. It is
fitted by L-BFGS on the log loss, a proper scoring rule, so its output is a calibrated probability.
Candidates that exclude each other share a softmax with "none of them", whose logit is 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from ..bundled import bundled_path
from ..core.arrays import Array
from ..core.record import Record
from ..core.storage import Stored

_MAX_LOGIT = 600


@dataclass(frozen=True, eq=False)
class ConfidenceModel(Stored):
    """Turns rows of features into probabilities."""

    kind = "confidence"

    #: The names of the columns.
    features: tuple[str, ...]
    #: float32 ``[features + 1, 1 + units]``. The last row is the bias, the first column is linear.
    weights: Array
    #: The weight of each ReLU unit: float32 ``[units]``.
    output: Array

    @classmethod
    @cache
    def bundled(cls, name: str) -> Self:
        """Load ``bundled/confidence-NAME.nlpext``, once."""
        return cls.from_disk(bundled_path(f"confidence-{name}"))

    @classmethod
    def fit(
        cls,
        features: Sequence[str],
        rows: Array,
        is_right: Array,
        sample_weights: Array | None = None,
        *,
        groups: Array | None = None,
        n_units: int = 0,
        l2: float = 1e-4,
        n_iterations: int = 200,
        seed: int = 0,
    ) -> Self:
        """Fit a model to ``[candidates, features]`` rows. `l2` applies to standardized features.

        `groups` numbers each row's question from 0, if at most one candidate of each is right.
        `sample_weights` then has a weight for each question.
        """
        from scipy.optimize import minimize

        asked = np.arange(len(rows)) if groups is None else groups
        shares = np.ones(asked.max() + 1) if sample_weights is None else sample_weights
        shares, labels = shares / shares.sum(), np.asarray(is_right, float)
        mean, scale = rows.mean(0), np.maximum(rows.std(0), 1e-3)
        inputs = np.column_stack([(rows - mean) / scale, np.ones(len(rows))]).astype(np.float32)
        shape = (len(features) + 1, 1 + n_units)

        def unpack(flat: Array) -> tuple[Array, Array]:
            weights, output = np.split(flat.astype(np.float32), [shape[0] * shape[1]])
            return weights.reshape(shape), output

        def loss_and_gradient(flat: Array) -> tuple[float, Array]:
            weights, output = unpack(flat)
            sums = inputs @ weights
            hidden = np.maximum(sums[:, 1:], 0)
            logits = (sums[:, 0] + hidden @ output).astype(float)
            odds = np.exp(np.minimum(logits, _MAX_LOGIT))
            totals = 1 + np.bincount(asked, odds, len(shares))
            loss = shares @ np.log(totals) - (shares[asked] * labels) @ logits
            errors = (shares[asked] * (odds / totals[asked] - labels)).astype(np.float32)
            by_sum = np.column_stack([errors, errors[:, None] * output * (hidden > 0)])
            gradient = np.append(inputs.T @ by_sum, errors @ hidden)
            decayed = flat.copy()
            decayed[(shape[0] - 1) * shape[1]] = 0  # the linear term's bias
            return loss + l2 / 2 * decayed @ decayed, gradient + l2 * decayed

        start = np.random.default_rng(seed).normal(0, 0.1, shape[0] * shape[1] + n_units)
        options = {"maxiter": n_iterations}
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
        weights, output = unpack(best.x)
        weights[:-1] /= scale[:, None]
        weights[-1] -= mean @ weights[:-1]
        return cls(tuple(features), weights, output)

    def for_features(self, features: Sequence[str]) -> Self:
        """Return the same model for rows with these columns, which must include its own."""
        if missing := set(self.features).difference(features):
            raise ValueError(f"the weights need a feature that this release lacks: {min(missing)}")
        weights = np.zeros((len(features) + 1, self.weights.shape[1]), np.float32)
        weights[[*map(features.index, self.features), -1]] = self.weights
        return type(self)(tuple(features), weights, self.output)

    def logits(self, rows: Array) -> Array:
        """Return the log-odds of rows whose last axis holds the `features`, in their order."""
        sums = rows @ self.weights[:-1] + self.weights[-1]
        return sums[..., 0] + np.maximum(sums[..., 1:], 0) @ self.output

    def predict(self, rows: Array) -> Array:
        """Return the probability of each row."""
        return (1 + np.tanh(self.logits(rows) / 2)) / 2

    def to_record(self) -> Record:
        """Return the names and the weights."""
        arrays = {"weights": self.weights, "output": self.output}
        return Record({"features": list(self.features)}, arrays)

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        features = tuple(record.meta["features"])
        output = record.array("output", np.float32, finite=True)
        shape = (len(features) + 1, len(output) + 1)
        return cls(features, record.array("weights", np.float32, shape, finite=True), output)

"""From scores to probabilities, by a scale and a shift that are fitted on held-out texts."""

from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array
from ..learn.softmax import softmax

#: What suits most data, and how far from it a fit may stray cheaply: the scale, then the shift.
_MEANS, _DEVIATIONS = np.array([6.0, -3.0]), np.array([3.0, 2.0])


class Calibration(NamedTuple):
    """A softmax over the labels, or with `multi_label` a logistic for each."""

    multi_label: bool
    scale: float
    shift: float

    @classmethod
    def fit(cls, scores: Array, targets: Array, multi_label: bool) -> Self:
        """Find the likeliest scale and shift for scores and their labels ``[texts, labels]``."""
        from scipy.optimize import minimize

        def loss(weights: Array) -> float:
            claimed = cls(multi_label, *weights).probabilities(scores)
            truths = np.where(targets, claimed, 1 - claimed) if multi_label else claimed[targets]
            return (
                -np.log(truths + 1e-9).sum() + (((weights - _MEANS) / _DEVIATIONS) ** 2).sum() / 2
            )

        best = minimize(
            loss, _MEANS, method="L-BFGS-B", bounds=[(0.1, None), (None, None)], tol=1e-6
        )
        return cls(multi_label, *best.x.tolist())

    def probabilities(self, scores: Array) -> Array:
        """Return each label's probability for each text (float64)."""
        logits = self.scale * scores.astype(np.float64) + self.shift
        if self.multi_label:
            return 0.5 + 0.5 * np.tanh(logits / 2)
        return softmax(logits)

"""From scores to probabilities, by a scale and a shift that are fitted on held-out texts."""

from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Array
from ..learn.calibration import Prior, fit_logistic, fit_softmax, sigmoid, with_bias
from ..learn.softmax import softmax

#: The prior of the scale and of the shift.
_PRIOR = Prior([6.0, -3.0], [3.0, 2.0])
_MIN_SCALE = 0.1


class Calibration(NamedTuple):
    """A softmax over the labels, or with `multi_label` a logistic for each."""

    multi_label: bool
    scale: float
    shift: float

    @classmethod
    def fit(cls, scores: Array, targets: Array, multi_label: bool) -> Self:
        """Find the likeliest scale and shift for scores and their labels ``[texts, labels]``."""
        features = with_bias(scores)
        if multi_label:
            scale, shift = fit_logistic(features, targets.ravel(), _PRIOR).tolist()
        else:
            scale, shift = fit_softmax(features.reshape(*scores.shape, 2), targets, _PRIOR).tolist()
        return cls(multi_label, max(scale, _MIN_SCALE), shift)

    def probabilities(self, scores: Array) -> Array:
        """Return each label's probability for each text (float64)."""
        logits = self.scale * scores.astype(np.float64) + self.shift
        return sigmoid(logits) if self.multi_label else softmax(logits)
